//! How well a definition fits its examples, and why not better.

use serde::{Deserialize, Serialize};

use crate::Name;

/// How a definition stands against its training examples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Status {
    /// It fits every example.
    Exact,
    /// It fits some, and better than the commonest label does.
    Approximate,
    /// There is no definition beyond the commonest label.
    Unlearned,
}

/// Why a concept is not exact. It holds kinds and counts, never examples, so that a model can be shared.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reason {
    /// Every example has the same label.
    OneClass,
    /// This many tuples were given with different labels.
    Contradictions(u32),
    /// The examples are too few to choose among definitions.
    TooFewExamples,
    /// The errors are scattered as wrong labels would be.
    WrongLabels,
    /// It rests on this concept, which is not exact itself.
    RestsOn(Name),
    /// Nothing known tells this many examples from others with another label: a step is missing.
    MissingStep(u32),
    /// Learning was stopped, by a time limit or by the user.
    Stopped,
    /// An online recipe reached its cap on examples, or ran out of inputs to try.
    GaveUp,
    /// An online recipe called it learned after a streak of right answers, although it still makes errors.
    Streak,
}

/// How often the answer was right at one score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// The answer: 0 or 1 for a unit, the value's index for a choice.
    pub answer: u32,
    /// The lowest score of this band: the unit's distance from changing its answer, or the winner's lead.
    pub score: i64,
    /// The examples in the band that it got right.
    pub right: u32,
    /// The examples in the band.
    pub total: u32,
}

/// The evidence for a definition.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Support {
    /// The examples it was learned from.
    pub examples: u32,
    /// Those labelled true; zero for a choice.
    pub positives: u32,
    /// Those it gets wrong.
    pub errors: u32,
    /// Bands sorted by answer and score. Within an answer, the share that was right rises with the score.
    pub tallies: Vec<Tally>,
}

impl Support {
    /// Pools `(answer, score, was right)` for each example into bands, by isotonic regression.
    pub fn calibrate(outcomes: impl IntoIterator<Item = (u32, i64, bool)>) -> Vec<Tally> {
        let mut counts = rustc_hash::FxHashMap::<(u32, i64), (u32, u32)>::default();
        for (answer, score, right) in outcomes {
            let count = counts.entry((answer, score)).or_default();
            *count = (count.0 + u32::from(right), count.1 + 1);
        }
        let mut tallies: Vec<Tally> = Vec::new();
        for ((answer, score), (right, total)) in itertools::sorted(counts) {
            let mut band = Tally { answer, score, right, total };
            while let Some(lower) = tallies.pop_if(|lower| lower.answer == answer && !lower.is_worse_than(&band)) {
                band = Tally { right: lower.right + band.right, total: lower.total + band.total, ..lower };
            }
            tallies.push(band);
        }
        tallies
    }

    /// The probability that `answer`, given with `score`, is right.
    pub fn probability(&self, answer: u32, score: i64) -> f64 {
        let mut bands = self.tallies.iter().filter(|tally| tally.answer == answer);
        let first = bands.next();
        let band = bands.take_while(|tally| tally.score <= score).last().or(first);
        let (right, total) =
            band.map_or((self.examples.saturating_sub(self.errors), self.examples), |t| (t.right, t.total));
        (f64::from(right) + 1.0) / (f64::from(total) + 2.0)
    }
}

impl Tally {
    fn is_worse_than(&self, other: &Tally) -> bool {
        u64::from(self.right) * u64::from(other.total) < u64::from(other.right) * u64::from(self.total)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn probability_follows_the_counts_and_rises_with_the_score() {
        let band = |score, right, total| (0..total).map(move |at| (1, score, at < right));
        let outcomes = band(0, 70, 100).chain(band(1, 50, 100)).chain(band(2, 98, 98));
        let support = Support { tallies: Support::calibrate(outcomes), ..Support::default() };
        assert!((support.probability(1, 1) - 0.6).abs() < 0.01);
        assert_eq!(support.probability(1, 0), support.probability(1, 1));
        assert_eq!(support.probability(1, 9), 0.99);
    }
}
