//! Every reading that a concept's templates may be made of.

use itertools::{Itertools, iproduct};
use scale_core::wide::{Link, Place, Reading, Source, SourceKind, Step, Symbol, View, Way, Wide};
use scale_core::{ConceptId, Name};

use super::Conjunction;

/// The most values of a lower concept that are counted between two arguments.
const COUNTED: usize = 14;

/// What a concept may read.
#[derive(Clone, Debug, Default)]
pub struct Menu {
    /// The readings, without repeats.
    pub readings: Vec<Reading>,
    radices: Vec<u64>,
    /// The readings of words. Each is a template of its own from the start, and part of no other.
    words: Vec<usize>,
}

impl Menu {
    /// The templates that a search starts from: a bias, and the words of each text.
    pub fn start(&self) -> Vec<Conjunction> {
        [Vec::new()].into_iter().chain(self.words.iter().take(Wide::MAX_TEMPLATES / 4).map(|&at| vec![at])).collect()
    }

    /// The readings of `sources` at each of `arity` arguments, at its neighbours along `chain`, and where the other
    /// functional facts, `links`, lead from it.
    pub fn offer(&mut self, all: &[Source], sources: &[u16], arity: u8, chain: Option<&Name>, links: &[Name]) {
        for (&at, arg) in iproduct!(sources, 0..arity) {
            let kind = &all[usize::from(at)].kind;
            let reach = match kind {
                SourceKind::Scene(..) => 0,
                SourceKind::Answer(_) => 3,
                SourceKind::Attribute(_, View::Prefix(_) | View::Words) => 0,
                SourceKind::Attribute(_, View::Suffix(_)) => 1,
                SourceKind::Attribute(..) => 2,
            };
            let linked =
                links.iter().filter(|_| reach > 0).map(|name| vec![step(Link::Fact(name.clone()), Way::Forward)]);
            let paths = along(chain, reach.min(4usize.saturating_sub(arity.into()))).into_iter().chain(linked);
            self.add(all, paths.map(|path| Reading::At(Place { arg, path }, at)));
        }
        if chain.is_some() && arity >= 2 {
            let [a, b] = [0, 1].map(|arg| Place { arg, path: Vec::new() });
            self.add(all, [Reading::Offset(a.clone(), b.clone()), Reading::Side(a, b)]);
        }
    }

    /// The readings of what lies between two arguments in a chain, by a lower concept's `answers` about all objects.
    pub fn offer_between(&mut self, all: &[Source], source: u16, answers: &[u32]) {
        let commonest = answers.iter().counts().into_iter().map(|(answer, count)| (count, *answer)).k_largest(COUNTED);
        self.add(all, commonest.map(|(_, answer)| Reading::Between(source, Source::FIRST + answer as Symbol)));
        self.add(all, [0, 1].map(|arg| Reading::Alike(source, arg)));
    }

    /// The readings of `sources` at each argument's relatives in a lower concept's tree.
    pub fn offer_tree(&mut self, all: &[Source], sources: &[u16], arity: u8, tree: ConceptId) {
        let [up, first, last] = [Way::Forward, Way::First, Way::Last].map(|way| step(Link::Tree(tree), way));
        let paths = [vec![&up], vec![&first], vec![&last], vec![&up, &up], vec![&up, &first], vec![&up, &last]];
        let whole = |at: &&u16| {
            let kind = &all[usize::from(**at)].kind;
            matches!(kind, SourceKind::Answer(_) | SourceKind::Attribute(_, View::Whole | View::Lower))
        };
        for (arg, path) in iproduct!(0..arity, &paths[..if arity == 1 { 6 } else { 3 }]) {
            let (own, place) =
                (Place { arg, path: Vec::new() }, Place { arg, path: path.iter().copied().cloned().collect() });
            self.add(all, sources.iter().filter(whole).map(|&at| Reading::At(place.clone(), at)));
            self.add(all, [Reading::Side(own.clone(), place.clone()), Reading::Offset(own, place)]);
        }
        self.add(all, (arity >= 2).then_some(Reading::Kin(tree)));
    }

    /// Adds those of `readings` that are new.
    pub fn add(&mut self, sources: &[Source], readings: impl IntoIterator<Item = Reading>) {
        for reading in readings {
            if !self.readings.contains(&reading) {
                let is_words = reading.source().is_some_and(|source| sources[usize::from(source)].is_words());
                self.words.extend(is_words.then_some(self.readings.len()));
                self.radices.push(reading.radix(sources).into());
                self.readings.push(reading);
            }
        }
    }

    /// The readings of a template.
    pub fn readings_of(&self, template: &Conjunction) -> Vec<Reading> {
        template.iter().map(|&at| self.readings[at].clone()).collect()
    }

    /// The templates one change away from `template`: with a reading more or fewer, or with one in place of another.
    pub(super) fn neighbours(&self, template: &Conjunction) -> Vec<Conjunction> {
        let with = |base: &[usize], new: usize| base.iter().copied().chain([new]).sorted().dedup().collect_vec();
        let mut found = (0..self.readings.len()).map(|new| with(template, new)).collect_vec();
        for &old in template {
            let rest = template.iter().copied().filter(|&at| at != old).collect_vec();
            let similar = (0..self.readings.len()).filter(|&new| is_similar(&self.readings[old], &self.readings[new]));
            found.extend(similar.map(|new| with(&rest, new)));
            found.push(rest);
        }
        let fits =
            |t: &Conjunction| t.iter().try_fold(1u64, |range, &at| range.checked_mul(self.radices[at])).is_some();
        let is_plain = |template: &Conjunction| !template.iter().any(|at| self.words.contains(at));
        found.retain(|template| template.len() <= Wide::MAX_READINGS && fits(template) && is_plain(template));
        found
    }
}

/// Whether two readings differ only in their place, or only in what they read there.
fn is_similar(a: &Reading, b: &Reading) -> bool {
    a.source() == b.source() || (!a.places().is_empty() && a.places() == b.places())
}

fn step(link: Link, way: Way) -> Step {
    Step { link, way }
}

/// The empty path, and those of up to `reach` steps either way along a chain.
fn along(chain: Option<&Name>, reach: usize) -> Vec<Vec<Step>> {
    let paths = iproduct!(chain, 1..=reach, [Way::Forward, Way::First]);
    let paths = paths.map(|(name, steps, way)| vec![step(Link::Fact(name.clone()), way); steps]);
    std::iter::once(Vec::new()).chain(paths).collect()
}
