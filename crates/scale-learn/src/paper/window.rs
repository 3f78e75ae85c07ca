//! Scores the candidates of an unlearnable predicate over a run of examples (Table 3.4).

use std::hash::{BuildHasher, Hash};

use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use scale_core::{Bits, Evaluate, Feature};
use scale_select::Detector;

use super::candidates::Candidate;

/// The counts so far. It keeps no example.
#[derive(Default)]
pub struct Window {
    pub examples: u64,
    pub positives: u64,
    /// For each candidate that is being scored, the counts of each mapping.
    scores: Vec<Vec<Score>>,
}

#[derive(Clone, Copy, Default)]
struct Score {
    detector: Detector,
    /// A hash of its values, to tell which mappings have always agreed.
    values: u64,
}

impl Window {
    /// Scores the candidates on some `rows` of a batch, and returns how many values that read.
    pub fn count(&mut self, candidates: &[Candidate], columns: &mut impl Evaluate, rows: &Bits, truths: &Bits) -> u64 {
        let positives = rows.where_is(truths, true);
        let (examples, targets, mut read) = (rows.count() as u64, positives.count() as u64, 0);
        self.scores.resize(candidates.len(), Vec::new());
        for (candidate, scores) in candidates.iter().zip(&mut self.scores).filter(|(c, _)| c.awaits.is_none()) {
            scores.resize(candidate.features.len(), Score::default());
            for (feature, score) in candidate.features.iter().zip(scores) {
                let held = rows.where_is(&columns.column(feature), true);
                let (inputs, both) = (held.count() as u64, held.count_and(&positives) as u64);
                score.detector += Detector::from_counts(examples, inputs, targets, both);
                score.values = hash((score.values, held.words()));
                read += examples;
            }
        }
        read
    }

    /// Removes the candidate with the best mapping, and among equals the one learned first. It returns all its
    /// mappings, but only one of those that always agreed, as the 120 of a poker hand do.
    pub fn take_best(self, candidates: &mut Vec<Candidate>) -> Option<Vec<Feature>> {
        let best = |at: usize| Some((self.scores[at].iter().map(|s| s.detector.best()).max()?, std::cmp::Reverse(at)));
        let (_, std::cmp::Reverse(at)) = (0..self.scores.len()).filter_map(best).max()?;
        let scored = candidates.remove(at).features.into_iter().zip(&self.scores[at]);
        Some(scored.unique_by(|(_, score)| score.values).map(|(feature, _)| feature).collect())
    }
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}
