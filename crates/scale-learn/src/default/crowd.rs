//! Rounds among so many concepts that they meet through the catalogue.

use super::schedule::{INVENTORS, Run, STRICT, is_sure};
use super::target::{Effort, Target};

/// As [`STRICT`], but in a crowd, where errors that come from below are common and searching all that wait is dear.
pub const LENIENT: usize = 12;
/// In a crowd, a draft that this many searches have not bettered is unlikely to be bettered by waiting.
const PATIENCE: u32 = 4;

impl Run<'_> {
    pub fn is_crowded(&self) -> bool {
        self.knowledge.catalogue.is_some()
    }

    /// A round in a crowd, where some concept can always be learned, so none can wait for a general standstill: the longer
    /// a draft has stood, the harder it is searched and the more it is forgiven.
    pub fn advance(&mut self) -> bool {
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
    pub fn unblock(&mut self) -> bool {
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
}
