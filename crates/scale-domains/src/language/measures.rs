//! Tag accuracy, chunk F1 and relation F1.

use std::collections::BTreeSet;
use std::ops::Range;

use scale_core::{Data, Label, Name, Network, ObjectId, Tuples, World};
use scale_eval::Evaluator;
use scale_eval::wide::Chains;

use super::{CHUNK, DEPREL, HEAD, TAGS};

/// The relations that are scored: subject, object and oblique. A subtype such as `nsubj:pass` counts as its type.
pub const RELATIONS: [&str; 3] = ["nsubj", "obj", "obl"];

/// How what was found compares with what was wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Matches {
    /// How many were both.
    pub right: usize,
    /// How many were found.
    pub found: usize,
    /// How many were wanted.
    pub wanted: usize,
}

impl Matches {
    fn of<T: Ord>(found: &BTreeSet<T>, wanted: &BTreeSet<T>) -> Matches {
        Matches { right: found.intersection(wanted).count(), found: found.len(), wanted: wanted.len() }
    }

    /// The harmonic mean of precision and recall. Where each token has one label, this is the accuracy.
    pub fn f1(self) -> f64 {
        2.0 * self.right as f64 / (self.found + self.wanted).max(1) as f64
    }
}

/// A network's results on each task that it and the test data both have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Measures {
    /// Tokens with their tags.
    pub tags: Option<Matches>,
    /// Chunks with their types and both their ends.
    pub chunks: Option<Matches>,
    /// Tokens in one of the [`RELATIONS`], with the relation and the head.
    pub relations: Option<Matches>,
}

impl Measures {
    /// Measures `network` on the labels of `test`. It sees the words, and the tags only if they are `given` and the
    /// world has observed them.
    pub fn new(network: &Network, test: &Data, tags_given: bool) -> Measures {
        let names = test.concepts.iter().map(|examples| &examples.name);
        let hidden: Vec<&Name> = names.filter(|name| !(tags_given && TAGS.contains(&&***name))).collect();
        let world = &test.world.without(&hidden);
        let exam = Exam { network, test, world, evaluator: Evaluator::new(world) };
        let tags = TAGS.iter().find_map(|name| exam.labels(name));
        let labelled = |labels: Vec<Option<Name>>| (0..).zip(labels).filter_map(|(at, l)| Some((at, l?))).collect();
        let tags = tags.map(|labels| labels.map::<_, BTreeSet<(u32, Name)>>(labelled));
        Measures { tags: tags.map(|[a, b]| Matches::of(&a, &b)), chunks: exam.chunks(), relations: exam.relations() }
    }
}

struct Exam<'a> {
    network: &'a Network,
    test: &'a Data,
    world: &'a World,
    evaluator: Evaluator<'a>,
}

impl Exam<'_> {
    /// For each labelled token, the answer to a choice, and then the label.
    fn labels(&self, name: &str) -> Option<[Vec<Option<Name>>; 2]> {
        let (id, examples) = (self.network.find(name)?, self.test.concept(name)?);
        let text = |label: Label| if let Label::Choice(text) = label { Some(text) } else { None };
        let [mut found, mut wanted] = [(); 2].map(|()| vec![None; self.world.object_count()]);
        for (row, answer) in self.evaluator.answers(self.network, id, &examples.tuples).into_iter().enumerate() {
            let token = examples.tuples.places[0][row] as usize;
            found[token] = text(self.network[id].definition.label(answer.answer));
            wanted[token] = examples.label(row).cloned().and_then(text);
        }
        Some([found, wanted])
    }

    fn chunks(&self) -> Option<Matches> {
        let (labels, sentences) = (self.labels(CHUNK)?, Chains::new(self.world, Some("next")));
        let [found, wanted] = labels.each_ref().map(|labels| {
            let of =
                |tokens: &[ObjectId]| chunks(tokens.iter().map(|&at| labels[at as usize].as_deref().unwrap_or("O")));
            let spans = sentences.iter().flat_map(|tokens| of(tokens).into_iter().map(move |chunk| (tokens[0], chunk)));
            spans.map(|(first, (span, kind))| (first, span.start, span.end, kind)).collect::<BTreeSet<_>>()
        });
        Some(Matches::of(&found, &wanted))
    }

    fn relations(&self) -> Option<Matches> {
        let (id, heads) = (self.network.find(HEAD)?, self.test.concept(HEAD)?);
        let scored = |label: Option<Name>| {
            RELATIONS.iter().position(|r| label.as_ref().and_then(|l| l.split(':').next()) == Some(r))
        };
        let [found, wanted] = self.labels(DEPREL)?.map(|labels| labels.into_iter().map(scored).collect::<Vec<_>>());
        let mut pairs = Tuples::new(2);
        for token in (0..found.len() as ObjectId).filter(|&token| found[token as usize].is_some()) {
            let scene = self.world.scene_of(token);
            self.world
                .objects(scene)
                .filter(|&other| other != token)
                .for_each(|head| pairs.push(scene, &[token, head]));
        }
        let link = |tuples: &Tuples, row: usize, relations: &[Option<usize>]| {
            relations[tuples.places[0][row] as usize].map(|relation| (tuples.args(row), relation))
        };
        let answers = self.evaluator.answers(self.network, id, &pairs);
        let found =
            (0..pairs.len()).filter(|&row| answers[row].answer == 1).filter_map(|row| link(&pairs, row, &found));
        let wanted = heads.truths().ones().filter_map(|row| link(&heads.tuples, row, &wanted)).collect();
        Some(Matches::of(&found.collect(), &wanted))
    }
}

/// The span and type of each chunk of a sentence, as conlleval reads `B-`, `I-` and `O` labels: an `I-` that continues
/// no chunk of its type starts one.
pub fn chunks<'a>(labels: impl IntoIterator<Item = &'a str>) -> Vec<(Range<usize>, &'a str)> {
    let mut chunks: Vec<(Range<usize>, &str)> = Vec::new();
    for (at, label) in labels.into_iter().enumerate() {
        match (label.split_once('-'), chunks.last_mut()) {
            (Some(("I", kind)), Some((span, open))) if span.end == at && *open == kind => span.end += 1,
            (Some((_, kind)), _) => chunks.push((at..at + 1, kind)),
            (None, _) => {}
        }
    }
    chunks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chunk_ends_where_its_type_changes_or_another_begins() {
        let labels = ["B-NP", "B-NP", "I-NP", "I-VP", "O", "I-VP", "I-VP"];
        assert_eq!(chunks(labels), [(0..1, "NP"), (1..3, "NP"), (3..4, "VP"), (5..7, "VP")]);
        assert_eq!(Matches { right: 3, found: 4, wanted: 6 }.f1(), 0.6);
    }
}
