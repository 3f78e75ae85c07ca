//! Linear threshold units, and choices among them.

use serde::{Deserialize, Serialize};

use crate::{Feature, Name};

/// A weighted feature.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Input {
    /// What is read.
    pub feature: Feature,
    /// What it adds when it holds.
    pub weight: i32,
}

/// A linear threshold unit: true when the weights of the inputs that hold add up to at least the threshold.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Unit {
    /// The weighted features.
    pub inputs: Vec<Input>,
    /// The least sum that makes it true.
    pub threshold: i64,
}

impl Unit {
    /// The unit that always gives one answer.
    pub fn constant(answer: bool) -> Unit {
        Unit { inputs: Vec::new(), threshold: i64::from(!answer) }
    }

    /// True when at least `needed` of the features equal their signs.
    pub fn at_least(needed: usize, literals: impl IntoIterator<Item = (Feature, bool)>) -> Unit {
        let input = |(feature, sign)| Input { feature, weight: if sign { 1 } else { -1 } };
        let mut unit = Unit { inputs: literals.into_iter().map(input).collect(), threshold: 0 };
        unit.threshold = unit.lowest_sum() + needed as i64;
        unit
    }

    /// True when every feature equals its sign.
    pub fn all(literals: impl IntoIterator<Item = (Feature, bool)>) -> Unit {
        let unit = Unit::at_least(0, literals);
        Unit { threshold: unit.highest_sum(), ..unit }
    }

    /// True when some feature equals its sign.
    pub fn any(literals: impl IntoIterator<Item = (Feature, bool)>) -> Unit {
        Unit::at_least(1, literals)
    }

    /// The unit that always answers the opposite.
    pub fn negated(&self) -> Unit {
        let inputs = self.inputs.iter().map(|i| Input { feature: i.feature.clone(), weight: -i.weight }).collect();
        Unit { inputs, threshold: 1 - self.threshold }
    }

    /// The least that the inputs can add up to.
    pub fn lowest_sum(&self) -> i64 {
        self.inputs.iter().map(|input| i64::from(input.weight.min(0))).sum()
    }

    /// The most that the inputs can add up to.
    pub fn highest_sum(&self) -> i64 {
        self.inputs.iter().map(|input| i64::from(input.weight.max(0))).sum()
    }

    /// The sum less the threshold: the unit is true when this is not negative.
    pub fn margin(&self, mut holds: impl FnMut(&Feature) -> bool) -> i64 {
        self.inputs.iter().filter(|i| holds(&i.feature)).map(|i| i64::from(i.weight)).sum::<i64>() - self.threshold
    }

    /// Each feature with the value that favours a true answer.
    pub fn literals(&self) -> impl Iterator<Item = (&Feature, bool)> {
        self.inputs.iter().map(|input| (&input.feature, input.weight > 0))
    }

    /// The features that must have the value beside them for the unit to give `answer`.
    pub fn required(&self, answer: bool) -> impl Iterator<Item = (&Feature, bool)> {
        let slack = if answer { self.highest_sum() - self.threshold } else { self.threshold - 1 - self.lowest_sum() };
        let decisive = self.inputs.iter().filter(move |input| i64::from(input.weight).abs() > slack.max(0));
        decisive.map(move |input| (&input.feature, (input.weight > 0) == answer))
    }

    /// Whether it gives `answer` exactly when every input favours that: a conjunction for true, a disjunction for false.
    pub fn needs_all(&self, answer: bool) -> bool {
        let possible = if answer { self.highest_sum() >= self.threshold } else { self.lowest_sum() < self.threshold };
        possible && self.required(answer).count() == self.inputs.len()
    }
}

/// One unit a value. The answer is the value whose unit has the largest margin, and among equals the first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// The values, as the training data spelled them.
    pub values: Vec<Name>,
    /// The unit of each.
    pub units: Vec<Unit>,
}

impl Choice {
    /// The index of the winner among the units' margins, and its lead over the runner-up.
    pub fn winner(margins: impl IntoIterator<Item = i64>) -> (u32, i64) {
        let (mut winner, mut best, mut second) = (0, i64::MIN, i64::MIN);
        for (at, margin) in (0..).zip(margins) {
            second = second.max(margin.min(best));
            if margin > best {
                (winner, best) = (at, margin);
            }
        }
        (winner, if second == i64::MIN { 0 } else { best - second })
    }
}
