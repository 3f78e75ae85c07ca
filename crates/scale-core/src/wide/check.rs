//! Checks a wide unit that came from outside.

use super::{Decoding, Reading, SourceKind, Template, Wide};
use crate::validate::{Checked, finite, require};
use crate::{ConceptId, Network};

/// The longest path of a reading.
const MAX_STEPS: usize = 8;

impl Wide {
    /// Checks that the unit can be evaluated on `arity` arguments within `network`.
    pub(crate) fn check(&self, network: &Network, arity: usize) -> Checked {
        require(self.values.len() <= Wide::MAX_VALUES, "has too many values")?;
        require(self.templates.len() <= Wide::MAX_TEMPLATES, "has too many templates")?;
        require(self.sources.len() <= Wide::MAX_TEMPLATES * Wide::MAX_READINGS, "has too many sources")?;
        let decodable = match &self.decoding {
            Decoding::Each => true,
            Decoding::Sequence(steps) => {
                arity == 1 && steps.len() == self.outputs().pow(2) && steps.iter().all(|&s| i16::try_from(s).is_ok())
            }
            Decoding::Tree => arity == 2 && self.values.is_empty(),
        };
        require(decodable, "cannot be decoded as it says")?;
        let lower =
            |id: ConceptId| network.concepts.get(id.index()).and_then(|c| Some((c.definition.wide()?, c.arity())));
        for source in &self.sources {
            source.values.iter().try_for_each(|value| finite(value.number()))?;
            if let SourceKind::Answer(id) = source.kind {
                let fits =
                    lower(id).is_some_and(|(wide, arity)| arity == 1 && wide.answer_count() == source.values.len());
                require(fits, "reads answers that no wide concept gives")?;
            }
        }
        let is_tree = |id| lower(id).is_some_and(|(wide, _)| wide.decoding == Decoding::Tree);
        require(self.trees_read().all(is_tree), "follows the links of something that is no tree")?;
        self.readings().try_for_each(|reading| self.check_reading(reading, arity))?;
        self.templates.iter().try_for_each(|template| self.check_template(template))
    }

    fn check_reading(&self, reading: &Reading, arity: usize) -> Checked {
        require(reading.source().is_none_or(|source| usize::from(source) < self.sources.len()), "lacks a source")?;
        require(reading.places().iter().all(|place| place.path.len() <= MAX_STEPS), "follows too long a path")?;
        let bound = match *reading {
            Reading::Alike(_, arg) => arity >= 2 && arg < 2,
            Reading::Between(..) | Reading::Kin(_) => arity >= 2,
            _ => reading.places().iter().all(|place| usize::from(place.arg) < arity),
        };
        require(bound, "uses a variable that nothing binds")
    }

    fn check_template(&self, Template { readings, keys, ends, weights }: &Template) -> Checked {
        let range = readings.iter().try_fold(1u64, |range, r| range.checked_mul(r.radix(&self.sources).into()));
        require(readings.len() <= Wide::MAX_READINGS && range.is_some(), "has too large a template")?;
        require(keys.is_sorted_by(|a, b| a < b) && keys.last().copied() < range, "has keys out of order or range")?;
        let rows =
            ends.len() == keys.len() && ends.is_sorted() && ends.last().map_or(0, |&end| end as usize) == weights.len();
        require(rows, "has weights that belong to no key")?;
        let ordered = |(&start, &end): (&u32, &u32)| {
            let row = &weights[start as usize..end as usize];
            row.is_sorted_by(|a, b| a.0 < b.0) && row.last().is_none_or(|last| usize::from(last.0) < self.outputs())
        };
        require([0].iter().chain(ends).zip(ends).all(ordered), "weighs an answer twice, or one that it does not have")
    }
}
