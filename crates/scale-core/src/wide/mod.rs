//! Wide, sparse units: thousands of small weights, for concepts that no small unit fits.
//!
//! A [`Wide`] unit is a list of [`Template`]s. Each template takes a few [`Reading`]s of a tuple, such as "the last
//! three letters of this object's `form`" and "the `tag` of the object before it", and looks their values up in a sparse
//! table of weights. The sums are turned into answers by a [`Decoding`].

mod check;
mod decode;
mod reading;

use serde::{Deserialize, Serialize};

pub use decode::{best_path, best_tree, lead, path_margins};
pub use reading::{Link, Place, Reading, Source, SourceKind, Step, Symbol, View, Way};

use crate::{ConceptId, Label, Name};

/// How sums of weights become answers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Decoding {
    /// Each tuple takes the answer with the largest sum, and among equals the first.
    Each,
    /// The objects of a chain take the answers with the largest total. This holds the weight of each answer after
    /// each other, a row for each earlier answer.
    Sequence(Vec<i32>),
    /// The concept links each object of a chain but one to another. It holds of the links of the heaviest tree in which
    /// no two links cross. A pair of one object twice weighs that object as the root.
    Tree,
}

/// A conjunction of readings, with weights for the combinations of values that earned any.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Template {
    /// What is read. With none, the template is a bias.
    pub readings: Vec<Reading>,
    /// The combinations, sorted: the readings' symbols as the digits of one number, the first the most significant.
    pub keys: Vec<u64>,
    /// Where the weights of each key end.
    pub ends: Vec<u32>,
    /// Each weight, after the output that it adds to.
    pub weights: Vec<(u16, i16)>,
}

impl Template {
    /// The weights of `keys[at]`.
    #[inline]
    pub fn row(&self, at: usize) -> &[(u16, i16)] {
        let start = at.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.weights[start as usize..self.ends[at] as usize]
    }

    /// The weights of a combination.
    pub fn lookup(&self, key: u64) -> &[(u16, i16)] {
        self.keys.binary_search(&key).map_or(&[], |at| self.row(at))
    }

    /// The symbol of each reading in a key.
    pub fn symbols(&self, sources: &[Source], mut key: u64) -> Vec<Symbol> {
        let mut symbols = vec![0; self.readings.len()];
        for (symbol, reading) in symbols.iter_mut().zip(&self.readings).rev() {
            let radix = u64::from(reading.radix(sources));
            (*symbol, key) = ((key % radix) as Symbol, key / radix);
        }
        symbols
    }
}

/// A wide unit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wide {
    /// The values of a choice. Without any, the answers are false and true.
    pub values: Vec<Name>,
    /// The attribute, or for a tree the fact, that gives the answer where it was observed. Concepts above read the
    /// observation; the unit's own answer about an observed object is found with every such observation hidden.
    pub observed: Name,
    /// The fact that strings objects into chains, each object to the next.
    pub chain: Option<Name>,
    /// The values that the readings tell apart.
    pub sources: Vec<Source>,
    /// The weights.
    pub templates: Vec<Template>,
    /// How sums become answers.
    pub decoding: Decoding,
}

impl Wide {
    /// The most objects in one tree. A longer chain is cut into pieces.
    pub const LONGEST_TREE: usize = 128;

    /// The most values of a wide choice.
    pub const MAX_VALUES: usize = 256;

    /// The most readings in a template.
    pub const MAX_READINGS: usize = 5;

    /// The most templates in a unit.
    pub const MAX_TEMPLATES: usize = 256;

    /// The number of sums that a tuple has: one for each answer, or for a tree just one.
    pub fn outputs(&self) -> usize {
        if self.decoding == Decoding::Tree { 1 } else { self.answer_count() }
    }

    /// The number of possible answers.
    pub fn answer_count(&self) -> usize {
        if self.values.is_empty() { 2 } else { self.values.len() }
    }

    /// The label that an answer's index stands for.
    pub fn label(&self, answer: u32) -> Label {
        self.values.get(answer as usize).map_or(Label::Truth(answer == 1), |value| Label::Choice(value.clone()))
    }

    /// The number of weights in all templates.
    pub fn weight_count(&self) -> usize {
        self.templates.iter().map(|template| template.weights.len()).sum()
    }

    /// Every reading of every template.
    pub fn readings(&self) -> impl Iterator<Item = &Reading> {
        self.templates.iter().flat_map(|template| &template.readings)
    }

    /// The concepts whose answers it reads, possibly with repeats.
    pub fn answers_read(&self) -> impl Iterator<Item = ConceptId> {
        let answer = |source: &Source| if let SourceKind::Answer(id) = source.kind { Some(id) } else { None };
        self.sources.iter().filter_map(answer)
    }

    /// The trees whose links it follows, possibly with repeats.
    pub fn trees_read(&self) -> impl Iterator<Item = ConceptId> {
        self.readings().flat_map(Reading::trees)
    }

    /// Replaces the number of each concept that it reads.
    pub fn renumber(&mut self, renumber: &dyn Fn(ConceptId) -> ConceptId) {
        for source in &mut self.sources {
            if let SourceKind::Answer(id) = &mut source.kind {
                *id = renumber(*id);
            }
        }
        self.templates.iter_mut().flat_map(|t| &mut t.readings).for_each(|reading| reading.renumber(renumber));
    }
}
