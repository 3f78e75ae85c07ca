//! Evaluates wide units.
//!
//! A [`Sheet`] turns readings into keys for many tuples at once; learners use it too. [`WideEvaluator`] adds up the
//! keys' weights and decodes each concept once for a whole world.

mod chains;
mod key_map;
mod scorer;
mod sheet;
#[cfg(test)]
mod tests;
mod weighing;

use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use scale_core::wide::{Decoding, Wide};
use scale_core::{Choice, ConceptId, Label, Name, Network, ObjectId, Tuples, Value, World};

pub use chains::{Chains, rows_of};
pub use key_map::KeyMap;
use scorer::{Decoded, Scorer};
pub use sheet::{Lower, Sheet};
pub use weighing::Weighing;

/// A concept, and the observations that are hidden from it and from all beneath it.
type Question = (ConceptId, Option<Name>);

/// Answers wide concepts in one world, and remembers what it decoded. Making one costs nothing.
#[derive(Debug, Default)]
pub struct WideEvaluator {
    runs: Mutex<FxHashMap<Question, Arc<Run>>>,
    unaided: bool,
}

/// What is known of one question so far.
#[derive(Debug, Default)]
struct Run {
    observations: OnceLock<Vec<Option<u32>>>,
    scorer: OnceLock<Scorer>,
    decoded: OnceLock<Decoded>,
}

impl WideEvaluator {
    /// An evaluator from which every observation is hidden.
    pub fn unaided() -> WideEvaluator {
        WideEvaluator { unaided: true, ..WideEvaluator::default() }
    }

    /// What concepts above read of a tree, or of a wide concept of one argument: see [`Lower`].
    pub fn everywhere(&self, world: &World, network: &Network, id: ConceptId) -> Arc<[u32]> {
        Asking::new(self, world, network, id, false).decoded().answers.clone()
    }

    /// A wide concept's answer on each tuple, with its lead over the next best.
    pub fn answers(&self, world: &World, network: &Network, id: ConceptId, tuples: &Tuples) -> Vec<(u32, i64)> {
        let [open, hidden] = [false, true].map(|hide| Asking::new(self, world, network, id, hide));
        let wide = open.wide();
        if wide.decoding != Decoding::Tree && tuples.arity() != 1 {
            let sums = open.scorer().sums(wide, tuples);
            return sums
                .chunks_exact(wide.outputs())
                .map(|row| Choice::winner(row.iter().map(|&s| s.into())))
                .collect();
        }
        let answer = |(row, &object): (usize, &ObjectId)| {
            let decoded = if open.is_observed(object) { hidden.decoded() } else { open.decoded() };
            let (answer, lead) = (decoded.answers[object as usize], decoded.leads[object as usize].into());
            let linked = |parents: &Vec<ObjectId>| u32::from(answer == parents[row] && answer != object);
            (tuples.places.get(1).map_or(answer, linked), lead)
        };
        tuples.places[0].iter().enumerate().map(answer).collect()
    }

    /// Drops what was computed from the concepts that are `stale`.
    pub fn forget(&mut self, stale: &dyn Fn(ConceptId) -> bool) {
        self.runs.get_mut().expect("no thread panics with the lock").retain(|(id, _), _| !stale(*id));
    }
}

/// One question, with all that is needed to work on it.
struct Asking<'a> {
    evaluator: &'a WideEvaluator,
    world: &'a World,
    network: &'a Network,
    question: Question,
    run: Arc<Run>,
}

impl<'a> Asking<'a> {
    fn new(evaluator: &'a WideEvaluator, world: &'a World, network: &'a Network, id: ConceptId, hide: bool) -> Self {
        let hidden = network[id].definition.wide().filter(|_| hide).map(|wide| wide.observed.clone());
        Asking::about(evaluator, world, network, (id, hidden))
    }

    fn about(evaluator: &'a WideEvaluator, world: &'a World, network: &'a Network, question: Question) -> Self {
        let mut runs = evaluator.runs.lock().expect("no thread panics with the lock");
        Asking { evaluator, world, network, run: runs.entry(question.clone()).or_default().clone(), question }
    }

    fn wide(&self) -> &'a Wide {
        self.network[self.question.0].definition.wide().expect("a wide unit reads only wide concepts")
    }

    fn is_observed(&self, object: ObjectId) -> bool {
        self.observations()[object as usize].is_some()
    }

    fn observations(&self) -> &[Option<u32>] {
        let hidden = || self.evaluator.unaided || self.question.1.as_ref() == Some(&self.wide().observed);
        self.run.observations.get_or_init(|| match hidden() {
            true => vec![None; self.world.object_count()],
            false => observations(self.world, self.wide()),
        })
    }

    fn scorer(&self) -> &Scorer {
        let lower = |id| {
            let below = Asking::about(self.evaluator, self.world, self.network, (id, self.question.1.clone()));
            below.decoded().answers.clone()
        };
        self.run.scorer.get_or_init(|| Scorer::new(self.world, self.wide(), &lower))
    }

    fn decoded(&self) -> &Decoded {
        self.run.decoded.get_or_init(|| match self.observations().iter().copied().collect::<Option<Arc<[u32]>>>() {
            Some(answers) => Decoded { leads: vec![0; answers.len()], answers },
            None => self.scorer().decode(self.world, self.wide(), self.observations()),
        })
    }
}

/// The answer, or the parent, that was observed of each object.
fn observations(world: &World, wide: &Wide) -> Vec<Option<u32>> {
    let mut observations = vec![None; world.object_count()];
    if wide.decoding == Decoding::Tree {
        for (child, parent) in chains::pairs(world, Some(&wide.observed)) {
            observations[child as usize].get_or_insert(parent);
        }
    } else if let Some(column) = world.attributes().get(&wide.observed) {
        let mut by_code = vec![None; column.code_count()];
        for answer in 0..wide.answer_count() as u32 {
            let value = match wide.label(answer) {
                Label::Truth(truth) => Value::Boolean(truth),
                Label::Choice(text) => Value::Text(text),
            };
            column.encode(&value).into_iter().for_each(|code| by_code[code as usize] = Some(answer));
        }
        column.rows().for_each(|object| observations[object as usize] = by_code[column.code(object) as usize]);
    }
    observations
}
