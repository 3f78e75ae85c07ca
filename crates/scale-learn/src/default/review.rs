//! Second looks at committed definitions.

use rustc_hash::FxHashSet;
use scale_core::ConceptId;

use super::crowd::LENIENT;
use super::schedule::{AMPLE, Run, could_pay, is_final, is_sure};
use super::target::{Effort, Stage, Target};

/// A definition is replaced at most this often.
const REVISIONS: u32 = 6;
/// Errors cast doubt on this many layers beneath them.
const SUSPECT_DEPTH: u32 = 2;
/// A committed concept's errors cast that doubt this often.
const COMPLAINTS: u32 = 2;

impl Run<'_> {
    /// Reviews the definitions that errors point to: those that have them, and those beneath a draft that nearly fits.
    pub fn repair(&mut self) -> bool {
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
            wanted.iter().partition(|&&at| self.is_crowded() && self.noise.forgives(&self.targets[at], LENIENT));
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
    pub fn polish(&mut self) -> bool {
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
    pub fn revise(&mut self, effort: Effort, wanted: impl Fn(&Run, &Target) -> bool) -> bool {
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
}
