//! Finds the few known concepts worth offering to a target, where so many are known that offering all would be
//! quadratic.
//!
//! Each known concept is evaluated once, on every tuple that any example mentions. A target then pairs true with false
//! examples that its inputs so far cannot tell apart, and a [`Screen`] names the concepts that do tell them apart.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scale_core::{Bits, Domain, Evaluate, Examples, Feature, Quantified, Tuples, Var};
use scale_eval::{Frame, Sweep};
use scale_select::{Candidate, Length, Level, Proposal, Screen, Signature};

use super::knowledge::{Knowledge, SWEPT_WORDS};

/// With fewer concepts than this, every one is offered to every other.
const CROWD: usize = 200;
/// With fewer than this, it is also so unless the examples of different concepts share their tuples.
const THRONG: usize = 600;
/// Concepts with more arguments have too many mappings to be catalogued.
pub const ARITY: usize = 3;
/// The most bits in all its columns.
const MOST_BITS: usize = 1 << 32;

/// The fewest tuples that are worth a thread.
const SHORTEST_PART: usize = 1024;

/// The features of one arity at one level.
#[derive(Default)]
struct Shelf {
    screen: Screen,
    /// For each column: its feature, the bits that it costs, the offer behind it and what its arguments take.
    entries: Vec<(Feature, f64, usize, Vec<Domain>)>,
}

/// Every tuple of one arity, and the features evaluated on them.
struct Section {
    tuples: Tuples,
    /// The tuples in parts, which are evaluated in parallel.
    frames: Vec<Frame>,
    shelves: [Shelf; 2],
}

pub struct Catalogue {
    sections: Vec<Section>,
    /// For each level, how many offers have been shelved.
    read: [usize; 2],
}

/// Where a target's examples lie in the catalogue under one mapping of its arguments.
pub struct View {
    mapping: Vec<u8>,
    rows: Vec<u32>,
    /// For each level, how many columns have been screened.
    screened: [usize; 2],
    /// The columns already in the target's pool, with their level.
    taken: Vec<(usize, usize)>,
}

impl View {
    /// Forgets what was screened and taken, for a target whose pool was emptied.
    pub fn reset(&mut self) {
        (self.screened, self.taken) = ([0; 2], Vec::new());
    }
}

impl Catalogue {
    /// A catalogue for these concepts, and each one's views of it, unless they are too few or it would be too large.
    pub fn new(concepts: &[&Examples], known: usize) -> Option<(Catalogue, Vec<Vec<View>>)> {
        (known >= CROWD).then_some(())?;
        let examples: usize = concepts.iter().map(|examples| examples.len()).sum();
        let most_tuples = if known >= THRONG { MOST_BITS / known } else { examples / 2 };
        let mut tuples: Vec<Tuples> = (1..=ARITY).map(Tuples::new).collect();
        let mut numbers = vec![FxHashMap::<[u32; ARITY], u32>::default(); ARITY];
        let mut all_views = Vec::new();
        for examples in concepts {
            let arity = if examples.arity() <= ARITY { examples.arity() } else { 0 };
            let view = |mapping: Vec<u8>| {
                let (tuples, numbers) = (&mut tuples[mapping.len() - 1], &mut numbers[mapping.len() - 1]);
                let number = |row: usize| {
                    let mut key = [0; ARITY];
                    key.iter_mut().zip(&mapping).for_each(|(o, &at)| *o = examples.tuples.places[usize::from(at)][row]);
                    *numbers.entry(key).or_insert_with(|| {
                        tuples.push(examples.tuples.scenes[row], &key[..mapping.len()]);
                        tuples.len() as u32 - 1
                    })
                };
                View { rows: (0..examples.len()).map(number).collect(), mapping, screened: [0; 2], taken: Vec::new() }
            };
            all_views.push((1..=arity).flat_map(|size| (0..arity as u8).permutations(size)).map(view).collect());
            (tuples.iter().map(Tuples::len).sum::<usize>() <= most_tuples).then_some(())?;
        }

        let section = |tuples: Tuples| {
            let rows = (0..tuples.len() as u32).collect_vec();
            let part = rows.len().div_ceil(rayon::current_num_threads()).next_multiple_of(64).max(SHORTEST_PART);
            let frames = rows.chunks(part).map(|rows| Frame::new(tuples.pick(rows))).collect();
            Section { tuples, frames, shelves: Default::default() }
        };
        Some((Catalogue { sections: tuples.into_iter().map(section).collect(), read: [0; 2] }, all_views))
    }

    /// Whether a predicate reaches targets through the catalogue.
    pub fn lists(signature: &Signature) -> bool {
        (1..=ARITY).contains(&signature.domains.len())
    }

    /// Evaluates what has been offered since the last call, up to one level.
    pub fn stock(&mut self, knowledge: &Knowledge, level: Level) {
        for level in
            (0..=(level as usize).min(1)).filter(|&level| self.read[level] < knowledge.offers.len()).collect_vec()
        {
            let first = std::mem::replace(&mut self.read[level], knowledge.offers.len());
            self.sections
                .par_iter_mut()
                .filter(|section| !section.frames.is_empty())
                .for_each(|section| section.stock(knowledge, first, level));
        }
    }

    /// Drops the cached columns of concepts that have changed. Their entries lapse with their offers.
    pub fn forget(&mut self, stale: &dyn Fn(scale_core::ConceptId) -> bool) {
        self.sections.iter_mut().flat_map(|section| &mut section.frames).for_each(|frame| frame.forget(stale));
    }

    /// At most `count` new candidates that best tell apart the true and the false example of each pair, among those
    /// not yet screened or, if `again`, among all.
    pub fn shortlist(&self, knowledge: &Knowledge, asker: Asker, pairs: &[(u32, u32)], again: bool) -> Vec<Candidate> {
        // So many standard deviations that only a few of all the concepts reach them by chance.
        let significance = (2.0 * (2.0 * knowledge.network.concepts.len() as f64).ln()).sqrt() - 0.8;
        let least = (significance * (pairs.len() as f64 / 2.0).sqrt()).ceil().min(pairs.len() as f64).max(1.0) as u32;
        let mut found = Vec::new();
        for (at, view) in asker.views.iter_mut().enumerate() {
            let rows: Vec<_> = pairs.iter().map(|&(a, b)| (view.rows[a as usize], view.rows[b as usize])).collect();
            for (level, shelf) in
                self.sections[view.mapping.len() - 1].shelves.iter().enumerate().take(asker.level as usize + 1)
            {
                let first = std::mem::replace(&mut view.screened[level], shelf.entries.len());
                let differing = shelf.screen.differing(&rows, if again { 0 } else { first }, least);
                found.extend(differing.into_iter().map(|(by, column)| (std::cmp::Reverse(by), level, at, column)));
            }
        }
        found.sort_unstable();
        let mut candidates = Vec::new();
        for (_, level, at, column) in found {
            let view = &mut asker.views[at];
            let shelf = &self.sections[view.mapping.len() - 1].shelves[level];
            let (feature, bits, offer, domains) = &shelf.entries[column];
            let offer = &knowledge.offers[*offer];
            let fits =
                domains.iter().zip(&view.mapping).all(|(domain, &at)| domain.meets(&asker.domains[usize::from(at)]));
            if fits
                && !offer.signatures.is_empty()
                && (asker.allows)(offer.concept)
                && !view.taken.contains(&(level, column))
            {
                view.taken.push((level, column));
                let column = shelf.screen.columns()[column].pick(&view.rows).into();
                candidates.push(Candidate::new(feature.map_args(&view.mapping), column, Length::literal(*bits)));
                if candidates.len() == asker.count {
                    break;
                }
            }
        }
        candidates
    }
}

/// The target that wants a shortlist.
pub struct Asker<'a> {
    pub views: &'a mut [View],
    pub domains: &'a [Domain],
    pub allows: &'a dyn Fn(scale_core::ConceptId) -> bool,
    pub level: Level,
    pub count: usize,
}

impl Section {
    fn stock(&mut self, knowledge: &Knowledge, first: usize, level: usize) {
        let tuples = &self.tuples;
        let blocks = Sweep::size(knowledge.world, tuples);
        let affordable = |quantified: &Quantified| knowledge.affordable(quantified, tuples, blocks, SWEPT_WORDS[0]);
        let (shelf, args) = (&mut self.shelves[level], vec![Domain::Anything; tuples.arity()]);
        let shelved = shelf.entries.len();
        for (at, offer) in knowledge.offers.iter().enumerate().skip(first) {
            for signature in offer.signatures.iter().filter(|signature| Catalogue::lists(signature)) {
                for proposal in signature.proposals(&args, Level::ALL[level], &affordable) {
                    let Proposal::Feature(feature, bits) = proposal else { continue };
                    if let Some(domains) = in_order(&feature, signature, args.len()) {
                        shelf.entries.push((feature, bits, at, domains));
                    }
                }
            }
        }
        let entries = &shelf.entries[shelved..];
        let evaluated = |frame: &mut Frame| {
            let mut columns = knowledge.columns(frame);
            let found = entries.iter().map(|entry| columns.column(&entry.0)).collect_vec();
            frame.release();
            found
        };
        let parts: Vec<_> = self.frames.par_iter_mut().map(evaluated).collect();
        let joined = |at: usize| match parts.as_slice() {
            [whole] => whole[at].clone(),
            _ => {
                Bits::from_words(parts.iter().flat_map(|part| part[at].words()).copied().collect(), tuples.len()).into()
            }
        };
        shelf.screen.extend((0..entries.len()).map(joined));
    }
}

/// What each argument of a feature takes, if it reads all `arity` of them and meets them in order. Views supply the
/// other orders.
fn in_order(feature: &Feature, signature: &Signature, arity: usize) -> Option<Vec<Domain>> {
    let body = if let Feature::Exists(quantified) = feature { &quantified.body } else { feature };
    let Feature::Holds(atom) = body else { return None };
    let places = atom.terms.iter().zip(&signature.domains);
    let args =
        places.filter_map(|(term, domain)| if let Var::Arg(at) = term.var()? { Some((at, domain)) } else { None });
    let (order, domains): (Vec<u8>, Vec<&Domain>) = args.unique_by(|arg| arg.0).unzip();
    order.into_iter().eq(0..arity as u8).then(|| domains.into_iter().cloned().collect())
}

/// Pairs of a true and a false example that agree on every one of `inputs`, no example twice.
pub fn lookalike_pairs(inputs: &[&Bits], labels: &Bits) -> Vec<(u32, u32)> {
    let mut cells = vec![Bits::all(labels.len())];
    for input in inputs {
        let parts = cells.iter().flat_map(|cell| [true, false].map(|sign| cell.where_is(input, sign)));
        cells = parts.filter(|cell| (1..cell.count()).contains(&cell.count_and(labels))).collect();
    }
    let mut pairs = Vec::new();
    for cell in cells {
        let (trues, falses) = (&cell & labels, cell.without(labels));
        pairs.extend(trues.ones().zip(falses.ones()).map(|(a, b)| (a as u32, b as u32)));
    }
    let stride = pairs.len().div_ceil(Screen::MOST_PAIRS).max(1);
    pairs.into_iter().step_by(stride).collect()
}
