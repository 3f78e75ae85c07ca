//! All that the online learner remembers between examples.

use std::collections::BTreeMap;
use std::time::Instant;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scale_core::{Concept, Data, Examples, Label, Name, Network};
use scale_ltu::Verdict;

use super::predicate::{Phase, Predicate, Target};
use super::window::Window;
use super::{Batch, PaperRecipe, Selection, raw};
use crate::Work;

/// A run of the paper recipe that the caller feeds, one [`Batch`] of examples after another.
///
/// A concept's types and raw inputs are taken from the scenes of the first batch that has examples of it, so those
/// should show the range of each attribute.
pub struct Session {
    pub(super) recipe: PaperRecipe,
    /// The frozen predicates, in the order in which they froze.
    pub(super) network: Network,
    pub(super) predicates: Vec<Predicate>,
    /// The predicates of each concept: one, or one for each value of a choice.
    pub(super) concepts: BTreeMap<Name, Vec<usize>>,
    pub(super) work: Work,
    pub(super) rng: ChaCha8Rng,
    started: Instant,
}

/// When a predicate passed the learned test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Milestone {
    /// Its name.
    pub name: Name,
    /// The examples of all concepts presented until then.
    pub presented: u64,
    /// The examples of its own that it had trained or scored on, leaving out those that passed while it slept.
    pub used: u64,
}

impl Session {
    /// A learner that knows nothing.
    pub fn new(recipe: PaperRecipe) -> Session {
        let (network, predicates, concepts, work) = Default::default();
        let rng = ChaCha8Rng::seed_from_u64(recipe.seed);
        Session { recipe, network, predicates, concepts, work, rng, started: Instant::now() }
    }

    /// Readies the labelled examples of `data` to be presented. Those whose number of arguments or kind of label differs
    /// from an earlier batch's are left out, with a warning.
    pub fn open<'a>(&'a mut self, data: &'a Data) -> Batch<'a> {
        Batch::new(self, data)
    }

    /// What the run has cost so far.
    pub fn work(&self) -> Work {
        self.work
    }

    /// The predicates learned so far, in the order of their first examples.
    pub fn milestones(&self) -> impl Iterator<Item = &Milestone> {
        self.predicates.iter().filter_map(|predicate| predicate.milestone.as_ref())
    }

    /// Whether every predicate is finished or has nothing left to try, or the run has met a limit.
    pub fn is_over(&self) -> bool {
        let idle = !self.predicates.is_empty() && !(0..self.predicates.len()).any(|at| self.is_active(at));
        idle || self.work.examples >= self.cap() || self.is_stopped()
    }

    pub(super) fn cap(&self) -> u64 {
        self.recipe.max_examples.saturating_mul(self.concepts.len().max(1) as u64)
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.recipe.control.expired(self.started)
    }

    #[inline]
    pub(super) fn is_active(&self, at: usize) -> bool {
        self.predicates[at].is_active(self.network.concepts.len())
    }

    /// The predicates that learn from these examples, which are created if they are new.
    pub(super) fn predicates_of(&mut self, data: &Data, examples: &Examples) -> Vec<usize> {
        let mut own = self.concepts.remove(&examples.name).unwrap_or_default();
        let clashes = own.first().map(|&at| &self.predicates[at].target).is_some_and(|target| {
            target.domains.len() != examples.arity() || matches!(target.label, Label::Choice(_)) != examples.is_choice()
        });
        for label in examples.values.iter().filter(|&label| !clashes && *label != Label::Truth(false)) {
            if !own.iter().any(|&at| self.predicates[at].target.label == *label) {
                own.push(self.create(data, examples, label));
            }
        }
        self.concepts.insert(examples.name.clone(), own.clone());
        if clashes {
            tracing::warn!(concept = ?examples.name, "left out examples that differ in form from earlier ones");
            own.clear();
        }
        own
    }

    fn create(&mut self, data: &Data, examples: &Examples, label: &Label) -> usize {
        let mut name = examples.name.clone();
        if examples.is_choice() {
            name = format!("{name}_is_{label}").into();
            while data.concept(&name).is_some() || self.predicates.iter().any(|other| other.target.name == name) {
                name = format!("{name}_").into();
            }
        }
        let domains: Vec<_> = examples.tuples.places.iter().map(|place| data.world.common_domain(place)).collect();
        let sources = raw::sources(&data.world, &domains, &examples.tuples);
        let (concept, quantifier) = (examples.name.clone(), examples.quantifier);
        let target = Target { concept, label: label.clone(), name, domains, quantifier };
        self.predicates.push(Predicate::new(target, sources, &data.world, &self.recipe));
        self.predicates.len() - 1
    }

    /// Moves a predicate on when its attempt has ended.
    pub(super) fn conclude(&mut self, at: usize, verdict: Verdict) {
        self.work.hypotheses += 1;
        let predicate = &mut self.predicates[at];
        if predicate.milestone.is_none() && verdict == Verdict::Unlearnable {
            predicate.give_up();
            return self.seek_inputs(at);
        }
        let (name, presented, used) = (predicate.target.name.clone(), self.work.examples, predicate.used);
        predicate.milestone.get_or_insert(Milestone { name: name.clone(), presented, used });
        if !predicate.prune(verdict, &self.recipe, self.rng.random()) {
            tracing::debug!(concept = ?name, presented, used, "learned and pruned");
            let id = self.network.push(Concept::new(name, predicate.target.domains.clone(), predicate.unit()));
            predicate.freeze(id);
            self.recipe.control.report(self.network.concepts.len(), self.predicates.len());
        }
    }

    /// Starts a sleeping predicate's search for more inputs.
    pub(super) fn seek_inputs(&mut self, at: usize) {
        let predicate = &mut self.predicates[at];
        predicate.catch_up(&self.network, &self.recipe);
        if self.recipe.selection == Selection::Everything {
            let features = predicate.candidates.drain(..).flat_map(|candidate| candidate.features).collect();
            predicate.widen(features, &self.recipe);
        } else if !predicate.candidates.is_empty() {
            predicate.phase = Phase::Selecting(Window::default());
        }
    }
}
