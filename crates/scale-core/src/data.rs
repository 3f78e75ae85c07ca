//! Examples of concepts, beside the world they speak of.

use std::fmt;
use std::sync::Arc;

use crate::{Bits, Name, Tuples, World};

/// What an example says, or what a concept answers.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Label {
    /// The concept holds or does not.
    Truth(bool),
    /// One of a choice's values.
    Choice(Name),
}

impl From<bool> for Label {
    fn from(truth: bool) -> Self {
        Label::Truth(truth)
    }
}

impl From<&str> for Label {
    fn from(value: &str) -> Self {
        Label::Choice(value.into())
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Label::Truth(truth) => truth.fmt(f),
            Label::Choice(value) => value.fmt(f),
        }
    }
}

/// A teacher's declaration that a concept quantifies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Quantifier {
    /// ∃
    Exists,
    /// ∀
    Forall,
}

/// Where a record came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    /// An index into [`Data::sources`].
    pub source: u32,
    /// The line, from 1.
    pub line: u32,
}

/// The examples of one concept.
///
/// Rows are sorted by label, scene and arguments, so they do not depend on the order of the input. Repeats are kept.
#[derive(Clone, Debug)]
pub struct Examples {
    /// The concept's name.
    pub name: Name,
    /// What the concept says, for reports. No learner reads it.
    pub meaning: Option<Name>,
    /// The declared quantifier.
    pub quantifier: Option<Quantifier>,
    /// The possible labels, sorted: false and true, or the values of a choice.
    pub values: Vec<Label>,
    /// The scene and arguments of each example.
    pub tuples: Tuples,
    /// Each example's index into `values`, or [`Examples::UNLABELLED`].
    pub labels: Vec<u32>,
    /// Where each example came from.
    pub origins: Vec<Origin>,
    /// Each example's place among the examples of all concepts, in the order given.
    pub positions: Vec<u32>,
}

impl Examples {
    /// The label of an example that only asks.
    pub const UNLABELLED: u32 = u32::MAX;

    /// The number of examples.
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// The number of arguments.
    pub fn arity(&self) -> usize {
        self.tuples.arity()
    }

    /// Whether the labels are the values of a choice.
    pub fn is_choice(&self) -> bool {
        matches!(self.values.first(), Some(Label::Choice(_)))
    }

    /// The label of one example.
    pub fn label(&self, row: usize) -> Option<&Label> {
        self.values.get(self.labels[row] as usize)
    }

    /// The examples labelled with `values[value]`.
    pub fn with_label(&self, value: u32) -> Bits {
        Bits::from_slice(&self.labels, |&label| label == value)
    }

    /// The examples labelled true.
    pub fn truths(&self) -> Bits {
        self.with_label(1)
    }

    /// Only the given rows, which should be in order.
    pub fn pick(&self, rows: &[u32]) -> Examples {
        fn pick<T: Copy>(column: &[T], rows: &[u32]) -> Vec<T> {
            rows.iter().map(|&row| column[row as usize]).collect()
        }
        Examples {
            name: self.name.clone(),
            meaning: self.meaning.clone(),
            quantifier: self.quantifier,
            values: self.values.clone(),
            tuples: self.tuples.pick(rows),
            labels: pick(&self.labels, rows),
            origins: pick(&self.origins, rows),
            positions: pick(&self.positions, rows),
        }
    }

    /// The same examples with their rows back in canonical order, for use after adding some.
    pub fn sorted(&self) -> Examples {
        let mut rows: Vec<u32> = (0..self.len() as u32).collect();
        let first = |row: usize| self.tuples.places.first().map_or(self.tuples.scenes[row], |place| place[row]);
        let keys: Vec<u64> = (0..self.len()).map(|r| u64::from(self.labels[r]) << 32 | u64::from(first(r))).collect();
        rows.sort_unstable_by(|&a, &b| {
            let (a, b) = (a as usize, b as usize);
            keys[a].cmp(&keys[b]).then_with(|| self.tuples.compare(a, b)).then(a.cmp(&b))
        });
        self.pick(&rows)
    }
}

/// A world and the examples that refer to it.
#[derive(Clone, Debug, Default)]
pub struct Data {
    /// The scenes. Subsets of the examples share them.
    pub world: Arc<World>,
    /// The examples of each concept, sorted by the concept's name.
    pub concepts: Vec<Examples>,
    /// The names of the files, or whatever else the records came from.
    pub sources: Vec<Name>,
}

impl Data {
    /// The examples of the concept of that name.
    pub fn concept(&self, name: &str) -> Option<&Examples> {
        self.concepts.binary_search_by(|examples| (*examples.name).cmp(name)).ok().map(|at| &self.concepts[at])
    }

    /// The number of examples of all concepts.
    pub fn example_count(&self) -> usize {
        self.concepts.iter().map(Examples::len).sum()
    }

    /// The same world, with only the examples that `keep` accepts, and without the concepts left with none.
    pub fn filter(&self, mut keep: impl FnMut(&Examples, usize) -> bool) -> Data {
        let subset = |examples: &Examples| {
            let rows: Vec<u32> = (0..examples.len() as u32).filter(|&row| keep(examples, row as usize)).collect();
            (!rows.is_empty()).then(|| examples.pick(&rows))
        };
        let concepts = self.concepts.iter().filter_map(subset).collect();
        Data { world: self.world.clone(), concepts, sources: self.sources.clone() }
    }

    /// An origin as `file:line`.
    pub fn locate(&self, origin: Origin) -> String {
        locate(&self.sources, origin)
    }
}

pub(crate) fn locate(sources: &[Name], origin: Origin) -> String {
    match sources.get(origin.source as usize) {
        Some(source) => format!("{source}:{}", origin.line),
        None => format!("record {}", origin.line),
    }
}
