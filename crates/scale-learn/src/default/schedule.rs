//! The outer loop: which concepts to search, how hard, and which definitions to commit first.
//!
//! Each round makes the least effort that lets some concept settle, commits the cheapest settled definitions and offers
//! them to the rest. Only when nothing settles at any effort are the best approximations committed.

use std::time::Instant;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use scale_core::{Concept, ConceptId, Data, Unit};
use scale_select::{Length, Vocabulary};
use tracing::{debug, info};

use super::catalogue::Catalogue;
use super::draft::Draft;
use super::knowledge::Knowledge;
use super::lessons::Lessons;
use super::noise::Noise;
use super::relational::Links;
use super::target::{Effort, Stage, Target};
use super::{DefaultRecipe, diagnose, tighten};
use crate::{Control, Outcome};

/// A definition is replaced at most this often.
const REVISIONS: u32 = 6;
/// With this many examples, a short exact definition is taken to be right.
pub const AMPLE: usize = 400;
/// Errors cast doubt on this many layers beneath them.
const SUSPECT_DEPTH: u32 = 2;
/// A committed concept's errors cast that doubt this often.
const COMPLAINTS: u32 = 2;
/// Invention is tried on this many waiting concepts at a time: those closest to a definition.
const INVENTORS: usize = 48;

/// A short draft is built on while it misses at most one in this many of the rarer labels.
const STRICT: usize = 60;
/// The same in a crowd, where errors that come from below are common and searching all that wait is dear.
const LENIENT: usize = 12;

/// In a crowd, a draft that this many searches have not bettered is unlikely to be bettered by waiting.
const PATIENCE: u32 = 4;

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

    fn expired(&self) -> bool {
        self.control.expired(self.started)
    }

    fn waiting(&self) -> impl Iterator<Item = usize> {
        (0..self.targets.len()).filter(|&at| self.targets[at].stage == Stage::Waiting)
    }

    /// Commits or revises something, unless nothing is left to do.
    fn round(&mut self) -> bool {
        let inventive = || Effort::ALL.into_iter().filter(|&effort| effort >= Effort::Inventive);
        (if self.is_crowded() { self.advance() || self.unblock() } else { self.settle(Effort::Direct, true) })
            || self.settle(Effort::Quantified, true)
            || self.settle(Effort::Quantified, false)
            || self.settle(Effort::Tolerant, false)
            || self.repair()
            || self.forgive(STRICT)
            || inventive().any(|effort| self.settle(effort, false))
            || self.approximate()
            || self.polish()
            || inventive()
                .any(|effort| self.revise(effort, |run, target| !run.noise.explains(target) && could_pay(target)))
    }

    /// Whether a target has so few examples, beside so many concepts, that a harder search would find only coincidences.
    fn is_starved(&self, target: &Target) -> bool {
        self.targets.len() > FEW && target.prices.is_discounted()
    }

    /// Whether the errors of a target are no more than the wrong labels that many concepts share.
    pub fn is_drowned(&self, at: usize) -> bool {
        self.targets.len() > FEW && self.noise.drowns(&self.targets[at])
    }

    fn is_crowded(&self) -> bool {
        self.knowledge.catalogue.is_some()
    }

    /// A round in a crowd, where some concept can always be learned, so none can wait for a general standstill: the longer
    /// a draft has stood, the harder it is searched and the more it is forgiven.
    fn advance(&mut self) -> bool {
        self.search(Effort::Direct, &self.waiting().collect::<Vec<_>>());
        let stalled = |at: &usize| {
            let target = &self.targets[*at];
            target.stalled >= PATIENCE && target.is_near() && target.examined[0].is_none()
        };
        self.search(Effort::Patient, &self.waiting().filter(stalled).collect::<Vec<_>>());
        let ripe = |at: &usize| {
            let target = &self.targets[*at];
            let plain = target.draft.length.literals <= 4 || target.stalled > PATIENCE;
            self.noise.explains(target) && (is_sure(target) && plain || target.stalled >= 2 * PATIENCE)
                || target.stalled >= 2 * PATIENCE && self.noise.forgives(target, STRICT)
        };
        self.commit(self.waiting().filter(ripe).collect())
    }

    /// In a crowd, most concepts wait only for a few that are nearly learned. Tries harder for just those.
    fn unblock(&mut self) -> bool {
        let confused = |target: &Target| {
            target.lookalikes.as_ref().map_or(usize::MAX, |pairs| 1000 * pairs.len() / target.baseline().max(1))
        };
        let mut nearest: Vec<usize> = self.waiting().collect();
        nearest.sort_by_key(|&at| confused(&self.targets[at]));
        nearest.truncate(INVENTORS.max(nearest.len() / 8));
        let mut try_harder = |effort, share| {
            self.search(effort, &nearest);
            self.commit_settled(true) || self.commit_settled(false) || self.forgive(share)
        };
        try_harder(Effort::Patient, STRICT)
            || try_harder(Effort::Patient, LENIENT)
            || try_harder(Effort::Tolerant, LENIENT)
    }

    /// Searches for those of the `wanted` targets that would see something new, and returns them.
    fn search(&mut self, effort: Effort, wanted: &[usize]) -> Vec<usize> {
        let is_due = |target: &Target| {
            target.is_due(&self.knowledge, effort)
                && (effort < Effort::Inventive || !self.is_starved(target) && !self.noise.drowns(target))
        };
        let due: Vec<usize> = wanted.iter().copied().filter(|&at| is_due(&self.targets[at])).collect();
        if !due.is_empty() {
            debug!(?effort, concepts = due.len(), "searching");
            self.knowledge.stock(effort.level());
            if effort >= Effort::Relational {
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
        if effort >= Effort::Inventive {
            wanted = self.closest().into_iter().take(INVENTORS).map(|(_, at)| at).collect();
        }
        self.search(effort, &wanted);
        self.commit_settled(only_sure)
    }

    fn commit_settled(&mut self, only_sure: bool) -> bool {
        let mut settled: Vec<usize> = self.waiting().filter(|&at| self.noise.explains(&self.targets[at])).collect();
        let size = |at: usize| self.targets[at].draft.length.literals;
        let shortest = settled.iter().map(|&at| size(at)).min().unwrap_or(0);
        settled.retain(|&at| if only_sure { is_sure(&self.targets[at]) } else { size(at) <= shortest + shortest / 3 });
        self.commit(settled)
    }

    /// Commits the short drafts that miss only a few examples.
    fn forgive(&mut self, share: usize) -> bool {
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

    /// Reviews the definitions that errors point to: those that have them, and those beneath a draft that nearly fits.
    fn repair(&mut self) -> bool {
        let near = |target: &&Target| {
            !self.noise.explains(target)
                && 4 * target.draft.errors <= target.baseline() + 4 * self.noise.expected(target)
        };
        let mut suspects = FxHashSet::default();
        let heard = |target: &&Target| {
            let insistent = target.stage == Stage::Waiting && !self.is_crowded();
            !self.is_starved(target) && target.complaints < if insistent { 3 * COMPLAINTS } else { COMPLAINTS }
        };
        let mut complainants = Vec::new();
        for (at, target) in self.targets.iter().enumerate().filter(|(_, target)| near(target) && heard(target)) {
            complainants.push(at);
            suspects.insert(target.id);
            for feature in target.draft.features().filter(|feature| !target.inventions.is_read_by(feature)) {
                feature.each_concept(&mut |id| self.suspect(id, SUSPECT_DEPTH, &mut suspects));
            }
        }
        complainants.into_iter().for_each(|at| self.targets[at].complaints += 1);
        let wanted = self.reviewable(|target| suspects.contains(&target.id));
        let (plain, wanted): (Vec<usize>, Vec<usize>) =
            wanted.iter().partition(|&&at| self.is_crowded() && self.targets[at].draft.errors == 0);
        let due = [self.search(Effort::Patient, &plain), self.search(Effort::Tolerant, &wanted)].concat();
        self.commit(due)
    }

    /// Adds a concept and those a few layers beneath it. A layer that only wraps one input does not count.
    fn suspect(&self, id: ConceptId, layers: u32, suspects: &mut FxHashSet<ConceptId>) {
        let definition = &self.knowledge.network[id].definition;
        let layers = layers - u32::from(definition.features().count() > 1);
        if suspects.insert(id) && layers > 0 {
            definition.uses().into_iter().for_each(|used| self.suspect(used, layers, suspects));
        }
    }

    /// Looks once for a shorter way to say each exact definition, and for a better way to say each of the others.
    fn polish(&mut self) -> bool {
        let wanted = self.reviewable(|target| !target.polished || !self.noise.explains(target) && could_pay(target));
        let untried: Vec<usize> = wanted
            .iter()
            .copied()
            .filter(|&at| !self.targets[at].polished && self.targets[at].examples.len() < AMPLE)
            .collect();
        wanted.iter().for_each(|&at| self.targets[at].polished = true);
        self.search(Effort::Direct, &wanted);
        let is_short = |target: &Target| {
            let longest = if target.examples.len() >= AMPLE && is_sure(target) { 5 } else { 3 };
            self.noise.explains(target) && target.draft.length.literals <= longest
        };
        self.search(
            Effort::Quantified,
            &wanted.iter().copied().filter(|&at| !is_short(&self.targets[at])).collect::<Vec<_>>(),
        );
        let chosen =
            wanted.into_iter().filter(|at| self.targets[*at].changed || untried.binary_search(at).is_ok()).collect();
        self.commit(chosen)
    }

    /// Searches again for some committed concepts, and replaces the definitions that can be bettered.
    fn revise(&mut self, effort: Effort, wanted: impl Fn(&Run, &Target) -> bool) -> bool {
        let mut due = self.search(effort, &self.reviewable(|target| wanted(self, target)));
        due.retain(|&at| self.targets[at].changed);
        self.commit(due)
    }

    fn reviewable(&self, wanted: impl Fn(&Target) -> bool) -> Vec<usize> {
        let open = |target: &Target| matches!(target.stage, Stage::Committed(revisions) if revisions < REVISIONS);
        let reviewable =
            |target: &Target| open(target) && !target.has_one_class() && !is_final(target) && wanted(target);
        (0..self.targets.len()).filter(|&at| reviewable(&self.targets[at])).collect()
    }

    /// Puts these targets' drafts into the network, and brings everything that rests on them up to date. Says whether
    /// anything changed.
    pub fn commit(&mut self, mut chosen: Vec<usize>) -> bool {
        let targets = &self.targets;
        chosen.sort_by_key(|&at| (targets[at].draft.length.literals, at));
        let fresh: Vec<usize> = chosen.iter().copied().filter(|&at| targets[at].stage == Stage::Waiting).collect();
        let (knowledge, expired) = (&self.knowledge, self.expired());
        let narrow =
            |target: &Target| match target.draft.only_sketch().filter(|_| !expired && target.held_out.is_none()) {
                Some(sketch) => Draft::of_two(tighten::tightened(target, knowledge, sketch.clone()), target.examples),
                None => target.draft.clone(),
            };
        let narrowed: Vec<Draft> = chosen.par_iter().with_max_len(1).map(|&at| narrow(&targets[at])).collect();
        let revised: Vec<ConceptId> =
            chosen.iter().zip(narrowed).filter_map(|(&at, draft)| self.adopt(at, draft)).collect();
        let changed = !revised.is_empty() || !fresh.is_empty();
        if !revised.is_empty() {
            let stale = self.knowledge.above(revised);
            self.knowledge.refresh(&stale);
            let knowledge = &self.knowledge;
            self.targets.par_iter_mut().for_each(|target| target.refresh(knowledge, &stale));
        }
        self.offer(&fresh);
        if self.is_crowded() {
            each(&mut self.targets, &chosen).filter(|target| !target.changed).for_each(Target::rest);
        }
        changed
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
                // The scale would go on naming the invention by its number in the draft.
                candidate.cut.take_if(|_| target.inventions.is_read_by(&candidate.feature));
                target
                    .inventions
                    .realise(&mut candidate.feature, &mut |domains, unit| knowledge.invent(id, domains, unit));
            }
        }
        let definition = narrowed.definition(target.examples);
        let same = definition == knowledge.network[id].definition;
        if !same {
            let (concept, inputs) = (&*target.examples.name, definition.features().count());
            info!(concept, inputs, errors = narrowed.errors, round = self.rounds, replaces, "defined");
        }
        knowledge.define(id, definition);
        target.keep(!same);
        (replaces && !same).then_some(id)
    }

    /// Offers newly committed concepts to the others, and lets those rest that will not be searched again.
    fn offer(&mut self, fresh: &[usize]) {
        let knowledge = &self.knowledge;
        let committed = each(&mut self.targets, fresh).filter(|target| target.stage != Stage::Waiting).map(|target| {
            let symmetries = knowledge.symmetries(target.id, &mut target.frame);
            target.frame.release();
            if is_final(target) || target.has_one_class() {
                target.rest();
            }
            (target.id, symmetries)
        });
        for (id, symmetries) in committed.collect::<Vec<_>>() {
            self.knowledge.offer(id, symmetries);
        }
    }
}

/// The targets at these places, in parallel and in their own order.
fn each<'t, 'd>(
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
fn is_sure(target: &Target) -> bool {
    let (prices, draft) = (&target.prices, &target.draft);
    let evidence = prices.exceptions(target.baseline()) - prices.exceptions(draft.errors);
    let longest = if draft.errors == 0 { 5 } else { 3 };
    draft.length.literals <= 1 || draft.length.literals <= longest && prices.of(draft.length) <= 0.2 * evidence
}

/// Whether a draft's exceptions, or its own length, cost enough to pay for an invention.
fn could_pay(target: &Target) -> bool {
    let (prices, draft) = (&target.prices, &target.draft);
    prices.exceptions(draft.errors) > prices.of(Length { literals: 3, bits: 0.0 }) || draft.length.literals > 6
}

/// Whether a committed definition is not worth reviewing.
fn is_final(target: &Target) -> bool {
    target.draft.errors == 0 && target.draft.length.literals <= 2 && is_sure(target) && target.examples.len() >= AMPLE
}
