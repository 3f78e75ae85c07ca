//! The outer loop: which concepts to search, how hard, and which definitions to commit first.
//!
//! Each round makes the least effort that lets some concept settle, commits the cheapest settled definitions and offers
//! them to the rest. Only when nothing settles at any effort are the best approximations committed.

use std::time::Instant;

use rayon::prelude::*;
use scale_core::{Concept, ConceptId, Data, Unit};
use scale_select::Vocabulary;
use tracing::{debug, info};

use super::draft::Draft;
use super::knowledge::Knowledge;
use super::lessons::Lessons;
use super::noise::Noise;
use super::target::{Effort, Stage, Target};
use super::{DefaultRecipe, diagnose, tighten};
use crate::{Control, Outcome};

/// A definition is replaced at most this often.
const REVISIONS: u32 = 6;

pub struct Run<'d> {
    pub knowledge: Knowledge<'d>,
    pub targets: Vec<Target<'d>>,
    pub lessons: Lessons,
    pub noise: Noise,
    pub rounds: u64,
    control: &'d Control,
    started: Instant,
}

impl<'d> Run<'d> {
    pub fn new(recipe: &'d DefaultRecipe, data: &'d Data) -> Run<'d> {
        let started = Instant::now();
        let mut knowledge = Knowledge::new(&data.world, recipe.from.clone().unwrap_or_default());
        let (lessons, taught) = Lessons::sort(&mut knowledge, data);
        let vocabularies: Vec<_> =
            taught.par_iter().map(|(_, examples)| Vocabulary::new(&data.world, &examples.tuples)).collect();
        let mut target = |((id, examples), vocabulary): ((Option<ConceptId>, &'d scale_core::Examples), Vocabulary)| {
            let concept = Concept::new(examples.name.clone(), vocabulary.domains.clone(), Unit::constant(false));
            let mut target = Target::new(id.unwrap_or_else(|| knowledge.add(concept)), examples, vocabulary);
            if id.is_some() {
                knowledge.network[target.id].domains.clone_from(&target.vocabulary.domains);
                target.relearned = true;
            }
            target
        };
        let targets = taught.into_iter().zip(vocabularies).map(&mut target).collect();
        Run { knowledge, targets, lessons, noise: Noise::default(), rounds: 0, control: &recipe.control, started }
    }

    pub fn finish(mut self) -> Outcome {
        self.commit(self.waiting().filter(|&at| self.targets[at].has_one_class()).collect());
        while !self.expired() && self.round() {
            self.rounds += 1;
            self.control.report(self.targets.len() - self.waiting().count(), self.targets.len());
        }
        let stopped = self.expired();
        while self.commit(self.waiting().collect()) {}
        diagnose::conclude(self, stopped)
    }

    fn expired(&self) -> bool {
        self.control.expired(self.started)
    }

    fn waiting(&self) -> impl Iterator<Item = usize> {
        (0..self.targets.len()).filter(|&at| self.targets[at].stage == Stage::Waiting)
    }

    /// Commits or revises something, unless nothing is left to do.
    fn round(&mut self) -> bool {
        self.settle(Effort::Direct, true)
            || self.settle(Effort::Quantified, true)
            || self.settle(Effort::Quantified, false)
            || self.review(Effort::Quantified)
            || Effort::ALL[2..].iter().any(|&effort| self.settle(effort, false))
            || self.approximate()
            || self.review(Effort::ALL[Effort::ALL.len() - 1])
    }

    fn search(&mut self, effort: Effort, wanted: impl Fn(&Target) -> bool + Sync) {
        let Run { knowledge, targets, noise, control, started, .. } = self;
        let due: Vec<_> =
            targets.iter_mut().filter(|target| target.is_due(knowledge, effort) && wanted(target)).collect();
        debug!(?effort, concepts = due.len(), "searching");
        due.into_par_iter().with_max_len(1).for_each(|target| {
            if !control.expired(*started) {
                target.search(knowledge, effort, noise.first_error);
            }
        });
        self.noise = Noise::estimate(&self.targets);
    }

    /// Commits the waiting drafts whose errors the labels explain: those beyond doubt, or else the cheapest.
    fn settle(&mut self, effort: Effort, only_sure: bool) -> bool {
        self.search(effort, |target| target.stage == Stage::Waiting);
        let mut settled: Vec<usize> = self.waiting().filter(|&at| self.noise.explains(&self.targets[at])).collect();
        let size = |at: usize| self.targets[at].draft.length.literals;
        let shortest = settled.iter().map(|&at| size(at)).min().unwrap_or(0);
        settled.retain(|&at| if only_sure { is_sure(&self.targets[at]) } else { size(at) <= shortest + shortest / 3 });
        self.commit(settled)
    }

    /// Commits the waiting drafts that explain most of their labels: the best quarter.
    fn approximate(&mut self) -> bool {
        let share = |target: &Target| {
            target.draft.price(&target.prices) / Draft::commonest(target.examples).price(&target.prices)
        };
        let mut waiting: Vec<(f64, usize)> = self.waiting().map(|at| (share(&self.targets[at]), at)).collect();
        waiting.sort_by(|a, b| a.0.total_cmp(&b.0));
        let hopeless = waiting.first().is_some_and(|best| best.0 >= 1.0);
        waiting.truncate(if hopeless { waiting.len() } else { waiting.len().div_ceil(4) });
        self.commit(waiting.into_iter().map(|(_, at)| at).collect())
    }

    /// Searches again for the committed concepts that might now be said better, and replaces those that can.
    fn review(&mut self, effort: Effort) -> bool {
        let noise = self.noise;
        self.search(effort, |target| match target.stage {
            Stage::Committed(revisions) if revisions < REVISIONS && !target.has_one_class() => {
                !is_final(target) && (effort <= Effort::Quantified || !noise.explains(target))
            }
            _ => false,
        });
        let committed = |at: &usize| self.targets[*at].stage != Stage::Waiting && self.targets[*at].changed;
        self.commit((0..self.targets.len()).filter(committed).collect())
    }

    /// Puts these targets' drafts into the network, and brings everything that rests on them up to date.
    fn commit(&mut self, mut chosen: Vec<usize>) -> bool {
        let targets = &self.targets;
        chosen.sort_by_key(|&at| (targets[at].draft.length.literals, at));
        let (knowledge, expired) = (&self.knowledge, self.expired());
        let narrow = |target: &Target| match target.draft.only_sketch().filter(|_| !expired) {
            Some(sketch) => Draft::of_two(tighten::tightened(target, knowledge, sketch.clone()), target.examples),
            None => target.draft.clone(),
        };
        let narrowed: Vec<Draft> = chosen.par_iter().with_max_len(1).map(|&at| narrow(&targets[at])).collect();
        let revised: Vec<ConceptId> =
            chosen.iter().zip(narrowed).filter_map(|(&at, draft)| self.adopt(at, draft)).collect();
        if !revised.is_empty() {
            let stale = self.knowledge.above(revised);
            self.knowledge.refresh(&stale);
            let knowledge = &self.knowledge;
            self.targets.par_iter_mut().for_each(|target| target.refresh(knowledge, &stale));
        }
        self.offer(&chosen);
        !chosen.is_empty()
    }

    /// Defines one target by its `narrowed` draft. Returns the concept if that replaced a definition.
    fn adopt(&mut self, at: usize, mut narrowed: Draft) -> Option<ConceptId> {
        let (knowledge, target) = (&mut self.knowledge, &mut self.targets[at]);
        let (id, replaces) = (target.id, target.stage != Stage::Waiting || target.relearned);
        if replaces {
            let above = knowledge.above([id]);
            if narrowed.features().any(|feature| target.inventions.reads(feature, &|used| above.contains(&used))) {
                target.withdraw();
                return None;
            }
        }
        for (_, sketch) in narrowed.sketches.iter_mut().chain(&mut target.draft.sketches) {
            for (candidate, _) in &mut sketch.inputs {
                target
                    .inventions
                    .realise(&mut candidate.feature, &mut |domains, unit| knowledge.invent(id, domains, unit));
            }
        }
        let definition = narrowed.definition(target.examples);
        let same = definition == knowledge.network[id].definition;
        let inputs = definition.features().count();
        info!(
            concept = &*target.examples.name,
            inputs,
            errors = narrowed.errors,
            round = self.rounds,
            replaces,
            "defined"
        );
        knowledge.define(id, definition);
        target.keep();
        (replaces && !same).then_some(id)
    }

    /// Offers newly committed concepts to the others, and lets those rest that will not be searched again.
    fn offer(&mut self, chosen: &[usize]) {
        let mut is_chosen = vec![false; self.targets.len()];
        chosen.iter().for_each(|&at| is_chosen[at] = self.targets[at].stage == Stage::Committed(0));
        let knowledge = &self.knowledge;
        let fresh = self.targets.par_iter_mut().zip(is_chosen).filter(|(_, chosen)| *chosen).map(|(target, _)| {
            let symmetries = knowledge.symmetries(target.id, &mut target.frame);
            target.frame.release();
            if is_final(target) || target.has_one_class() {
                target.rest();
            }
            (target.id, symmetries)
        });
        for (id, symmetries) in fresh.collect::<Vec<_>>() {
            self.knowledge.offer(id, symmetries);
        }
    }
}

/// Whether a draft is so short beside its evidence that waiting for a better one would gain nothing.
fn is_sure(target: &Target) -> bool {
    let (prices, draft) = (&target.prices, &target.draft);
    let evidence = prices.exceptions(target.baseline()) - prices.exceptions(draft.errors);
    let longest = if draft.errors == 0 { 5 } else { 3 };
    draft.length.literals <= 1 || draft.length.literals <= longest && prices.of(draft.length) <= 0.2 * evidence
}

/// Whether a committed definition is not worth reviewing.
fn is_final(target: &Target) -> bool {
    target.draft.errors == 0 && target.draft.length.literals <= 2 && is_sure(target) && target.examples.len() >= 400
}
