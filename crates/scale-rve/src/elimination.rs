//! The search itself.

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use crate::estimate::Estimate;
use crate::{Constants, Schedule};

/// How inputs are chosen for removal. Each ends by trying to remove every remaining input singly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Strategy {
    /// RVE, for when this many inputs are known to be relevant.
    Known(usize),
    /// RVErS, which estimates that number as it goes.
    Search(Constants),
    /// No random draws: only the single removals, from the last input to the first.
    OneAtATime,
}

impl Default for Strategy {
    fn default() -> Strategy {
        Strategy::Search(Constants::default())
    }
}

/// The inputs, among `0..inputs`, that are left once all that `learns` can do without are removed.
///
/// `learns` is given a sorted subset, and says whether the learner succeeds on it. The whole set is taken to succeed.
pub fn eliminate(inputs: usize, strategy: Strategy, seed: u64, mut learns: impl FnMut(&[usize]) -> bool) -> Vec<usize> {
    let mut elimination = Elimination::new(inputs, strategy, seed);
    while let Some(trial) = elimination.trial() {
        let learned = learns(trial);
        elimination.report(learned);
    }
    elimination.kept
}

/// An elimination under way: train on [`trial`](Self::trial), then [`report`](Self::report), until there is no trial.
///
/// The cost of training is taken to be proportional to the number of inputs.
#[derive(Clone, Debug)]
pub struct Elimination {
    kept: Vec<usize>,
    trial: Option<Vec<usize>>,
    /// Present while removals are random.
    estimate: Option<Estimate>,
    schedule: Schedule,
    /// Whether each input has failed a removal on its own.
    needed: Vec<bool>,
    rng: ChaCha8Rng,
}

impl Elimination {
    /// Starts from the inputs `0..inputs`.
    pub fn new(inputs: usize, strategy: Strategy, seed: u64) -> Elimination {
        let estimate = match strategy {
            Strategy::Known(relevant) => Some(Estimate::new(Constants::default(), relevant, relevant)),
            Strategy::Search(constants) => Some(Estimate::new(constants, 0, inputs)),
            Strategy::OneAtATime => None,
        };
        let mut elimination = Elimination {
            kept: (0..inputs).collect(),
            trial: None,
            estimate,
            schedule: Schedule::new(0, 0, |_| 0.0),
            needed: vec![false; inputs],
            rng: ChaCha8Rng::seed_from_u64(seed),
        };
        elimination.draw();
        elimination
    }

    /// The inputs not yet removed, sorted.
    pub fn kept(&self) -> &[usize] {
        &self.kept
    }

    /// The inputs to train on next, sorted, or `None` when the search is over.
    pub fn trial(&self) -> Option<&[usize]> {
        self.trial.as_deref()
    }

    /// Takes the outcome of the current trial, and draws the next.
    pub fn report(&mut self, learned: bool) {
        let Some(trial) = self.trial.take() else { return };
        let expected = self.schedule.step(self.kept.len()).map_or(0.0, |step| step.failures);
        if learned {
            self.kept = trial;
            self.estimate.iter_mut().for_each(|estimate| estimate.succeeded(expected, self.kept.len()));
        } else {
            if let [only] = without(&self.kept, &trial)[..] {
                self.needed[only] = true;
            }
            self.estimate.take_if(|estimate| !estimate.failed(expected));
        }
        self.draw();
    }

    fn draw(&mut self) {
        let open: Vec<usize> = self.kept.iter().copied().filter(|&input| !self.needed[input]).collect();
        let mut removed: Vec<usize> = match self.handful() {
            Some(size) => open.choose_multiple(&mut self.rng, size).copied().collect(),
            None => open.last().copied().into_iter().collect(),
        };
        removed.sort_unstable();
        self.trial = (!removed.is_empty()).then(|| without(&self.kept, &removed));
    }

    /// How many inputs the next random draw removes, while there are such draws.
    fn handful(&mut self) -> Option<usize> {
        let relevant = self.estimate.as_ref()?.relevant();
        if relevant != self.schedule.relevant() {
            self.schedule = Schedule::new(self.kept.len(), relevant, |inputs| inputs as f64);
        }
        let step = self.schedule.step(self.kept.len());
        self.estimate.take_if(|_| step.is_none());
        step.map(|step| step.remove)
    }
}

fn without(inputs: &[usize], sorted: &[usize]) -> Vec<usize> {
    inputs.iter().copied().filter(|input| sorted.binary_search(input).is_err()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is left, and the sum of the sizes of all trials.
    fn run(inputs: usize, relevant: &[usize], strategy: Strategy, seed: u64) -> (Vec<usize>, usize) {
        let mut cost = 0;
        let kept = eliminate(inputs, strategy, seed, |trial| {
            cost += trial.len();
            relevant.iter().all(|input| trial.contains(input))
        });
        (kept, cost)
    }

    #[test]
    fn every_strategy_keeps_exactly_the_relevant_inputs() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        for (seed, inputs) in (0..).zip(0..40) {
            for count in [0, inputs.min(1), inputs / 3, inputs] {
                let mut relevant = rand::seq::index::sample(&mut rng, inputs, count).into_vec();
                relevant.sort_unstable();
                for strategy in [Strategy::default(), Strategy::Known(count), Strategy::Known(2), Strategy::OneAtATime]
                {
                    assert_eq!(run(inputs, &relevant, strategy, seed).0, relevant, "{strategy:?}");
                }
            }
        }
    }

    #[test]
    fn random_removal_is_far_cheaper_than_single_removal() {
        let cost = |strategy| (0..10).map(|seed| run(300, &[3, 100, 250], strategy, seed).1).sum::<usize>();
        assert!(cost(Strategy::Known(3)) * 10 < cost(Strategy::OneAtATime));
        assert!(cost(Strategy::default()) * 2 < cost(Strategy::OneAtATime));
    }

    #[test]
    fn one_of_two_redundant_inputs_survives() {
        let kept = eliminate(20, Strategy::default(), 1, |trial| trial.contains(&4) || trial.contains(&9));
        assert!(kept == [4] || kept == [9], "{kept:?}");
    }
}
