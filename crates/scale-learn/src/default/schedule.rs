//! The outer loop: which concepts to search, how hard, and which definitions to commit first.
//!
//! Each round makes the least effort that lets some concept settle, commits the cheapest settled definitions and offers
//! them to the rest. Only when nothing settles at any effort are the best approximations committed.

use std::time::Instant;

use rayon::prelude::*;
use scale_core::{Concept, ConceptId, Data, Unit};
use scale_select::{Length, Vocabulary};
use tracing::debug;

use super::catalogue::Catalogue;
use super::draft::Draft;
use super::knowledge::Knowledge;
use super::lessons::Lessons;
use super::noise::Noise;
use super::relational::Links;
use super::target::{Effort, Stage, Target};
use super::{DefaultRecipe, diagnose};
use crate::{Control, Outcome};

/// With this many examples, a short exact definition is taken to be right.
pub const AMPLE: usize = 400;
/// Invention is tried on this many waiting concepts at a time: those closest to a definition.
pub const INVENTORS: usize = 48;

/// A short draft is built on while it misses at most one in this many of the rarer labels.
pub const STRICT: usize = 60;

/// Among no more concepts than this, even a handful of examples is worth every effort.
const FEW: usize = 16;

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
        let concepts: Vec<_> = taught.iter().map(|(_, examples)| *examples).collect();
        let known = knowledge.network.concepts.len() + taught.iter().filter(|(id, _)| id.is_none()).count();
        let (catalogue, vocabularies): (_, Vec<_>) = rayon::join(
            || Catalogue::new(&concepts, known),
            || concepts.par_iter().map(|examples| Vocabulary::new(&data.world, &examples.tuples)).collect(),
        );
        let mut target = |((id, examples), vocabulary): ((Option<ConceptId>, &'d scale_core::Examples), Vocabulary)| {
            let concept = Concept::new(examples.name.clone(), vocabulary.domains.clone(), Unit::constant(false));
            let mut target = Target::new(id.unwrap_or_else(|| knowledge.add(concept)), examples, vocabulary);
            if id.is_some() {
                knowledge.network[target.id].domains.clone_from(&target.vocabulary.domains);
                target.relearned = true;
            }
            target
        };
        let mut targets: Vec<Target> = taught.into_iter().zip(vocabularies).map(&mut target).collect();

        if let Some((catalogue, views)) = catalogue {
            targets.iter_mut().zip(views).for_each(|(target, views)| target.views = views);
            knowledge.catalogue = Some(catalogue);
        }
        let noise = Noise { trusted: true, ..Noise::default() };
        Run { knowledge, targets, lessons, noise, rounds: 0, control: &recipe.control, started }
    }

    pub fn finish(mut self) -> Outcome {
        self.commit(self.waiting().filter(|&at| self.targets[at].has_one_class()).collect());
        self.search(Effort::Direct, &self.waiting().collect::<Vec<_>>());
        if !self.noise.trusted {
            self.targets.iter_mut().for_each(Target::reconsider);
        }
        while !self.expired() && self.round() {
            self.rounds += 1;
            self.control.report(self.targets.len() - self.waiting().count(), self.targets.len());
        }
        let (control, started) = (self.control, self.started);
        self.score(&|| control.expired(started));
        let stopped = self.expired();
        while self.commit(self.waiting().collect()) {}
        diagnose::conclude(self, stopped)
    }

    /// Takes only what is found with little effort, and for the other concepts their best drafts.
    pub fn glance(mut self) -> Outcome {
        while !self.expired() && (self.settle(Effort::Direct, true) || self.settle(Effort::Quantified, false)) {}
        while self.commit(self.waiting().collect()) {}
        diagnose::conclude(self, false)
    }

    pub fn expired(&self) -> bool {
        self.control.expired(self.started)
    }

    pub fn waiting(&self) -> impl Iterator<Item = usize> {
        (0..self.targets.len()).filter(|&at| self.targets[at].stage == Stage::Waiting)
    }

    /// Commits or revises something, unless nothing is left to do.
    fn round(&mut self) -> bool {
        let mut inventive = [Effort::Derived, Effort::Relational, Effort::Inventive, Effort::Chained];
        if self.knowledge.facts.is_empty() {
            // With no facts to join, a new variable ranges over whole scenes, which is the dearer search.
            inventive.swap(1, 2);
        }
        (if self.is_crowded() { self.advance() || self.unblock() } else { self.settle(Effort::Direct, true) })
            || self.settle(Effort::Quantified, true)
            || self.settle(Effort::Quantified, false)
            || self.settle(Effort::Tolerant, false)
            || self.repair()
            || self.forgive(STRICT)
            || inventive.into_iter().any(|effort| self.settle(effort, false))
            || self.approximate()
            || self.polish()
            || inventive.into_iter().any(|effort| {
                self.revise(effort, |run, target| {
                    !run.noise.explains(target) && could_pay(target) || !run.is_crowded() && target.draft.is_patchy()
                })
            })
    }

    /// Whether a target has so few examples, beside so many concepts, that a harder search would find only coincidences.
    pub fn is_starved(&self, target: &Target) -> bool {
        self.targets.len() > FEW && target.prices.is_discounted()
    }

    /// Whether the errors of a target are no more than the wrong labels that many concepts share.
    pub fn is_drowned(&self, at: usize) -> bool {
        self.targets.len() > FEW && self.noise.drowns(&self.targets[at])
    }

    /// Searches for those of the `wanted` targets that would see something new, and returns them.
    pub fn search(&mut self, effort: Effort, wanted: &[usize]) -> Vec<usize> {
        let is_due = |target: &Target| {
            target.is_due(&self.knowledge, effort)
                && (effort < Effort::Derived || !self.is_starved(target) && !self.noise.drowns(target))
        };
        let due: Vec<usize> = wanted.iter().copied().filter(|&at| is_due(&self.targets[at])).collect();
        if !due.is_empty() {
            debug!(?effort, concepts = due.len(), "searching");
            self.knowledge.stock(effort.level());
            if effort.joins() {
                Links::update(&mut self.knowledge, self.control, self.started);
            }
            let Run { knowledge, targets, noise, control, started, .. } = self;
            each(targets, &due).for_each(|target| {
                if !control.expired(*started) {
                    target.search(knowledge, effort, *noise, &|| control.expired(*started));
                }
                if !target.changed && target.polished && !target.views.is_empty() {
                    target.rest();
                }
            });
            self.noise = Noise::estimate(&self.targets);
        }
        due
    }

    /// The waiting targets, those whose drafts explain most of their labels first, each with the share left.
    fn closest(&self) -> Vec<(f64, usize)> {
        let share = |target: &Target| match target.draft.length.literals {
            0 => 1.0,
            _ => target.draft.price(&target.prices) / Draft::commonest(target.examples).price(&target.prices),
        };
        let mut waiting: Vec<(f64, usize)> = self.waiting().map(|at| (share(&self.targets[at]), at)).collect();
        waiting.sort_by(|a, b| a.0.total_cmp(&b.0));
        waiting
    }

    /// Commits the waiting drafts whose errors the labels explain: those beyond doubt, or else the shortest.
    fn settle(&mut self, effort: Effort, only_sure: bool) -> bool {
        let mut wanted: Vec<usize> = self.waiting().collect();
        if effort >= Effort::Derived {
            wanted = self.closest().into_iter().take(INVENTORS).map(|(_, at)| at).collect();
        }
        self.search(effort, &wanted);
        self.commit_settled(only_sure)
    }

    pub fn commit_settled(&mut self, only_sure: bool) -> bool {
        let mut settled: Vec<usize> = self.waiting().filter(|&at| self.noise.explains(&self.targets[at])).collect();
        let size = |at: usize| self.targets[at].draft.length.literals;
        let shortest = settled.iter().map(|&at| size(at)).min().unwrap_or(0);
        settled.retain(|&at| if only_sure { is_sure(&self.targets[at]) } else { size(at) <= shortest + shortest / 3 });
        self.commit(settled)
    }

    /// Commits the short drafts that miss only a few examples.
    pub fn forgive(&mut self, share: usize) -> bool {
        self.commit(self.waiting().filter(|&at| self.noise.forgives(&self.targets[at], share)).collect())
    }

    /// Commits the best quarter of the drafts that invention could not settle, or all if none says anything.
    fn approximate(&mut self) -> bool {
        let mut waiting = self.closest();
        if waiting.first().is_some_and(|best| best.0 < 1.0) {
            waiting.truncate(waiting.len().min(2 * INVENTORS).div_ceil(4));
        }
        self.commit(waiting.into_iter().map(|(_, at)| at).collect())
    }
}

/// The targets at these places, in parallel and in their own order.
pub fn each<'t, 'd>(
    targets: &'t mut [Target<'d>],
    places: &[usize],
) -> impl IndexedParallelIterator<Item = &'t mut Target<'d>> {
    let mut wanted = vec![false; targets.len()];
    places.iter().for_each(|&at| wanted[at] = true);
    let chosen: Vec<_> =
        targets.iter_mut().zip(wanted).filter_map(|(target, wanted)| wanted.then_some(target)).collect();
    chosen.into_par_iter().with_max_len(1)
}

/// Whether a draft is so short beside its evidence that waiting for a better one would gain nothing.
pub fn is_sure(target: &Target) -> bool {
    let (prices, draft) = (&target.prices, &target.draft);
    let evidence = prices.exceptions(target.baseline()) - prices.exceptions(draft.errors);
    let longest = if draft.errors == 0 { 5 } else { 3 };
    draft.length.literals <= 1 || draft.length.literals <= longest && prices.of(draft.length) <= 0.2 * evidence
}

/// Whether a draft's exceptions, or its own length, cost enough to pay for an invention.
pub fn could_pay(target: &Target) -> bool {
    let (prices, draft) = (&target.prices, &target.draft);
    prices.exceptions(draft.errors) > prices.of(Length { literals: 3, bits: 0.0 }) || draft.length.literals > 6
}

/// Whether a committed definition is not worth reviewing.
pub fn is_final(target: &Target) -> bool {
    target.draft.errors == 0 && target.draft.length.literals <= 2 && is_sure(target) && target.examples.len() >= AMPLE
}
