//! The online perceptron, and the tests that call it learned or unlearnable.

/// The thesis's l(n): a unit of `inputs` inputs is learned once more than this many answers in a row were right.
pub fn learned_after(inputs: usize) -> u64 {
    if inputs < 5 { 1282 } else { (2525.33 / (inputs as f64 - 3.0) + 191.04).round() as u64 }
}

/// The thesis's u(n): a unit is unlearnable once this many updates in a row took no weight to a new extreme.
///
/// The published curve is negative for one input and tiny for two, so it is floored at 50.
pub fn unlearnable_after(inputs: usize) -> u64 {
    let n = inputs as f64;
    let published = if inputs < 15 { 15.0 * n - 20.0 } else { 716.57 / n.ln() - 71.831 };
    published.round().max(50.0) as u64
}

/// When a [`Perceptron`] is learned, and when it is unlearnable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Learned needs a streak of right answers longer than this.
    pub streak: u64,
    /// The streak must also hold this many examples of each class, or a rare concept is "learned" as always false.
    pub each_class: u64,
    /// Unlearnable after this many updates in a row that take no weight to a new extreme.
    pub stall: u64,
    /// Unlearnable at the first mistake after this many examples.
    pub budget: u64,
}

impl Limits {
    /// l(n) and u(n), with 30 examples of each class and no budget.
    pub fn thesis(inputs: usize) -> Limits {
        Limits { streak: learned_after(inputs), each_class: 30, stall: unlearnable_after(inputs), budget: u64::MAX }
    }
}

/// Where training stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Neither test has fired.
    Training,
    /// The streak of right answers is long enough.
    Learned,
    /// The weights only cycle, or the budget is spent.
    Unlearnable,
}

/// A perceptron with whole weights, trained one example at a time.
///
/// An example is its non-zero inputs, as `(index, value)`. The answer is true when the weighted sum is at least 1; give
/// it an input that is always on for a bias. A mistake adds or subtracts each input, rounded, so scale real inputs up.
///
/// ```
/// use scale_ltu::{Limits, Perceptron, Verdict};
///
/// let verdict = |target: fn(bool, bool) -> bool| {
///     let mut unit = Perceptron::new(3, Limits::thesis(2));
///     let rows = [(false, false), (false, true), (true, false), (true, true)].into_iter().cycle();
///     let mut verdicts = rows.map(|(a, b)| unit.train([(0, a.into()), (1, b.into()), (2, 1.0)], target(a, b)));
///     verdicts.find(|&verdict| verdict != Verdict::Training)
/// };
/// assert_eq!(verdict(|a, b| a && b), Some(Verdict::Learned));
/// assert_eq!(verdict(|a, b| a != b), Some(Verdict::Unlearnable));
/// ```
#[derive(Clone, Debug)]
pub struct Perceptron {
    limits: Limits,
    weights: Vec<i64>,
    /// The lowest and highest value that each weight has had.
    extremes: Vec<(i64, i64)>,
    /// The false and the true examples in the current streak.
    streak: [u64; 2],
    stall: u64,
    seen: u64,
    /// The longest streak that has ended, and the weights that made it.
    pocket: (u64, Vec<i64>),
}

impl Perceptron {
    /// A perceptron of `width` weights, all zero.
    pub fn new(width: usize, limits: Limits) -> Perceptron {
        let (weights, extremes) = (vec![0; width], vec![(0, 0); width]);
        Perceptron { limits, pocket: (0, weights.clone()), weights, extremes, streak: [0; 2], stall: 0, seen: 0 }
    }

    /// The current weights.
    pub fn weights(&self) -> &[i64] {
        &self.weights
    }

    /// The longest streak so far, and the weights that made it.
    pub fn best(&self) -> (u64, &[i64]) {
        if self.streak() >= self.pocket.0 { (self.streak(), &self.weights) } else { (self.pocket.0, &self.pocket.1) }
    }

    /// The number of right answers since the last mistake.
    pub fn streak(&self) -> u64 {
        self.streak[0] + self.streak[1]
    }

    /// The number of updates since a weight last reached a new extreme.
    pub fn stall(&self) -> u64 {
        self.stall
    }

    /// Its answer to an example.
    #[inline]
    pub fn answer(&self, inputs: impl IntoIterator<Item = (usize, f64)>) -> bool {
        inputs.into_iter().map(|(at, value)| self.weights[at] as f64 * value).sum::<f64>() >= 1.0
    }

    /// Answers an example, and corrects the weights if that was a mistake.
    #[inline]
    pub fn train(&mut self, inputs: impl IntoIterator<Item = (usize, f64)> + Clone, label: bool) -> Verdict {
        self.seen += 1;
        if self.answer(inputs.clone()) == label {
            self.streak[usize::from(label)] += 1;
            let balanced = self.streak.iter().all(|&count| count >= self.limits.each_class);
            return if balanced && self.streak() > self.limits.streak { Verdict::Learned } else { Verdict::Training };
        }
        self.end_streak();
        self.update(inputs, if label { 1 } else { -1 });
        let hopeless = self.stall >= self.limits.stall || self.seen > self.limits.budget;
        if hopeless { Verdict::Unlearnable } else { Verdict::Training }
    }

    fn end_streak(&mut self) {
        if self.streak() > self.pocket.0 {
            self.pocket.0 = self.streak();
            self.pocket.1.copy_from_slice(&self.weights);
        }
        self.streak = [0; 2];
    }

    fn update(&mut self, inputs: impl IntoIterator<Item = (usize, f64)>, direction: i64) {
        self.stall += 1;
        inputs.into_iter().for_each(|(at, value)| {
            let weight =
                self.weights[at].saturating_add(((value + 0.5f64.copysign(value)) as i64).saturating_mul(direction));
            let (lowest, highest) = self.extremes[at];
            if weight < lowest || weight > highest {
                self.extremes[at] = (lowest.min(weight), highest.max(weight));
                self.stall = 0;
            }
            self.weights[at] = weight;
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_curves_have_their_published_values() {
        assert_eq!([4, 5, 10, 50].map(learned_after), [1282, 1454, 552, 245]);
        assert_eq!([0, 1, 2, 14, 15, 1000].map(unlearnable_after), [50, 50, 50, 190, 193, 50]);
    }

    /// Trains on a concept that is true of one example in 2,000, exactly when its one input is on.
    fn rare(limits: Limits) -> Perceptron {
        let mut unit = Perceptron::new(2, limits);
        let mut labels = (1..).map(|at| at % 2000 == 0);
        labels.find(|&label| unit.train([(0, label.into()), (1, 1.0)], label) == Verdict::Learned);
        unit
    }

    #[test]
    fn a_rare_concept_is_learned_only_with_the_guard_on_classes() {
        let positive = [(0, 1.0), (1, 1.0)];
        assert!(!rare(Limits { each_class: 0, ..Limits::thesis(1) }).answer(positive));
        assert!(rare(Limits::thesis(1)).answer(positive));
    }

    #[test]
    fn a_budget_ends_training_at_the_next_mistake() {
        let mut unit = Perceptron::new(1, Limits { budget: 10, stall: u64::MAX, ..Limits::thesis(0) });
        let ended = (1..).find(|at| unit.train([(0, 1.0)], at % 2 == 1) == Verdict::Unlearnable);
        assert_eq!(ended, Some(11));
    }

    #[test]
    fn the_weights_of_the_longest_streak_are_kept() {
        let mut unit = Perceptron::new(1, Limits::thesis(0));
        for label in [true, true, true, true, false] {
            unit.train([(0, 1.0)], label);
        }
        assert_eq!((unit.best(), unit.weights()), ((3, &[1][..]), &[0][..]));
    }
}
