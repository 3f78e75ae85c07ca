//! How many inputs to remove at once.

/// The best removal when a given number of inputs is left.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Step {
    /// k: how many inputs to remove at once.
    pub remove: usize,
    /// E: how many draws are expected to fail before one holds no relevant input.
    pub failures: f64,
    /// The expected cost of removing every irrelevant input from here on.
    pub cost: f64,
}

/// The cheapest sequence of removals, for a known number of relevant inputs.
#[derive(Clone, Debug)]
pub struct Schedule {
    relevant: usize,
    /// Indexed by the number of irrelevant inputs left.
    steps: Vec<Step>,
}

impl Schedule {
    /// Plans for up to `inputs` inputs, where training on `m` of them costs `cost(m)`. It takes quadratic time.
    pub fn new(inputs: usize, relevant: usize, cost: impl Fn(usize) -> f64) -> Schedule {
        let mut steps = vec![Step::default()];
        for irrelevant in 1..=inputs.saturating_sub(relevant) {
            let left = relevant + irrelevant;
            let mut chance = 1.0;
            let options = (1..=irrelevant).map(|remove| {
                chance *= (irrelevant + 1 - remove) as f64 / (left + 1 - remove) as f64;
                let cost = cost(left - remove) / chance + steps[irrelevant - remove].cost;
                Step { remove, failures: 1.0 / chance - 1.0, cost }
            });
            // Among costs that differ only by rounding, the smaller removal wins.
            let best = options.reduce(|best, next| if next.cost < best.cost * (1.0 - 1e-12) { next } else { best });
            steps.extend(best);
        }
        Schedule { relevant, steps }
    }

    /// The number of relevant inputs that it assumes.
    pub fn relevant(&self) -> usize {
        self.relevant
    }

    /// The step to take with `left` inputs, unless all of those are relevant or they are more than was planned for.
    pub fn step(&self, left: usize) -> Option<Step> {
        self.steps.get(left.checked_sub(self.relevant)?).copied().filter(|step| step.remove > 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_optima_for_a_linear_cost() {
        for (inputs, relevant, remove, cost) in
            [(100, 1, 99, 100.0), (100, 2, 49, 406.0), (100, 5, 20, 1276.6), (10, 5, 1, 105.7)]
        {
            let step = Schedule::new(inputs, relevant, |m| m as f64).step(inputs).unwrap();
            assert_eq!(step.remove, remove, "{inputs} inputs, {relevant} relevant");
            assert!((step.cost - cost).abs() < 0.06, "{step:?}");
        }
    }

    #[test]
    fn nothing_is_removed_when_all_are_relevant() {
        assert_eq!(Schedule::new(4, 4, |m| m as f64).step(4), None);
        assert_eq!(Schedule::new(4, 9, |m| m as f64).step(4), None);
    }
}
