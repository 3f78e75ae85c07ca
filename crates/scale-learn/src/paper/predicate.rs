//! One predicate's life: it trains, selects inputs when it cannot learn, and prunes them once it has.

use scale_core::{ConceptId, Domain, Feature, Label, Name, Network, Quantifier, Unit, World};
use scale_ltu::Verdict;
use scale_rve::Elimination;

use super::attempt::Attempt;
use super::candidates::{Candidate, Signature, facts};
use super::raw::Source;
use super::window::Window;
use super::{Milestone, PaperRecipe};

/// What a predicate does with its next example.
pub enum Phase {
    Training(Attempt),
    Selecting(Window),
    /// It has no candidate left, and waits for the network to grow.
    Asleep,
    /// It is learned, and a copy trains on fewer inputs (Table 3.6).
    Pruning(Attempt, Box<Elimination>),
    /// It is pruned, and has joined the network for good.
    Frozen(ConceptId),
}

/// What a predicate is asked to learn: a concept, or one value of a choice.
pub struct Target {
    pub concept: Name,
    pub label: Label,
    /// Its name in the network.
    pub name: Name,
    pub domains: Vec<Domain>,
    pub quantifier: Option<Quantifier>,
}

pub struct Predicate {
    pub target: Target,
    pub phase: Phase,
    pub candidates: Vec<Candidate>,
    /// The examples that it has trained on or scored candidates on.
    pub used: u64,
    pub milestone: Option<Milestone>,
    sources: Vec<Source>,
    /// How many of the network's concepts it has been offered.
    offered: usize,
    /// The best unit so far and its streak, which is endless once it is learned.
    best: (u64, Unit),
}

impl Predicate {
    pub fn new(target: Target, sources: Vec<Source>, world: &World, recipe: &PaperRecipe) -> Predicate {
        let (phase, best) =
            (Phase::Training(Attempt::new(sources.iter(), &*recipe.limits)), (0, Unit::constant(false)));
        let mut predicate =
            Predicate { target, phase, candidates: Vec::new(), used: 0, milestone: None, sources, offered: 0, best };
        facts(world).for_each(|fact| predicate.offer_quantified(&fact, recipe));
        predicate
    }

    /// Whether its examples can change anything, with so many concepts in the network.
    #[inline]
    pub fn is_active(&self, known: usize) -> bool {
        match self.phase {
            Phase::Frozen(_) => false,
            Phase::Asleep => self.offered < known,
            _ => true,
        }
    }

    /// Its best unit so far.
    pub fn unit(&self) -> Unit {
        match &self.phase {
            Phase::Training(attempt) if attempt.best_streak() > self.best.0 => attempt.best(),
            _ => self.best.1.clone(),
        }
    }

    /// Makes candidates of the concepts learned since it last looked.
    pub fn catch_up(&mut self, network: &Network, recipe: &PaperRecipe) {
        for id in network.ids().skip(self.offered) {
            let signature = Signature::of(network, id);
            self.offer(signature.features(&self.target.domains, recipe.mappings), recipe.bottom_up.then_some(id));
            self.offer_quantified(&signature, recipe);
        }
        self.offered = network.concepts.len();
    }

    /// Quantified inputs are evaluated top-down, so they do not wait to be reached.
    fn offer_quantified(&mut self, signature: &Signature, recipe: &PaperRecipe) {
        if let Some(quantifier) = self.target.quantifier.filter(|_| recipe.quantifiers) {
            self.offer(signature.quantified(&self.target.domains, recipe.mappings, quantifier), None);
        }
    }

    fn offer(&mut self, features: Vec<Feature>, awaits: Option<ConceptId>) {
        self.candidates.extend((!features.is_empty()).then_some(Candidate { features, awaits }));
    }

    /// Starts again from zero weights with more inputs, or sleeps if there are none.
    pub fn widen(&mut self, features: Vec<Feature>, recipe: &PaperRecipe) {
        self.phase = Phase::Asleep;
        if !features.is_empty() {
            self.sources.extend(features.into_iter().map(Source::Test));
            self.phase = Phase::Training(Attempt::new(self.sources.iter(), &*recipe.limits));
        }
    }

    /// Ends an attempt that could not learn from all the inputs.
    pub fn give_up(&mut self) {
        if let Phase::Training(attempt) = std::mem::replace(&mut self.phase, Phase::Asleep)
            && attempt.best_streak() > self.best.0
        {
            self.best = (attempt.best_streak(), attempt.best());
        }
    }

    /// Ends the attempt that learned, or one on fewer inputs, and starts the next. It says whether there is a next.
    pub fn prune(&mut self, verdict: Verdict, recipe: &PaperRecipe, seed: u64) -> bool {
        let (attempt, elimination) = match std::mem::replace(&mut self.phase, Phase::Asleep) {
            Phase::Training(attempt) => {
                (attempt, recipe.pruning.map(|strategy| Box::new(Elimination::new(self.sources.len(), strategy, seed))))
            }
            Phase::Pruning(attempt, mut elimination) => {
                elimination.report(verdict == Verdict::Learned);
                (attempt, Some(elimination))
            }
            _ => unreachable!("only an attempt has a verdict"),
        };
        if verdict == Verdict::Learned {
            self.best = (u64::MAX, attempt.current());
        }
        let Some(elimination) = elimination else { return false };
        let Some(trial) = elimination.trial() else { return false };
        self.phase =
            Phase::Pruning(Attempt::new(trial.iter().map(|&at| &self.sources[at]), &*recipe.limits), elimination);
        true
    }

    /// Lets go of all that learning needed.
    pub fn freeze(&mut self, id: ConceptId) {
        (self.phase, self.sources, self.candidates) = (Phase::Frozen(id), Vec::new(), Vec::new());
    }
}
