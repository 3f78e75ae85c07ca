//! Figures 3.3 and 3.4: the streaks from which the thesis fitted l(n) and u(n), measured again.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scale_ltu::{Limits, Perceptron, learned_after, unlearnable_after};

use crate::report::Spread;
use crate::{Options, Plot, Report, Table, row};

const INPUTS: [usize; 11] = [2, 3, 5, 8, 10, 12, 15, 20, 30, 50, 100];

/// The thesis's number of targets of each kind.
const TARGETS: usize = 50;

/// A threshold function of random bits.
struct Target {
    weights: Vec<f64>,
    /// If not, the target is the exclusive or of the first bit and a threshold function of the rest.
    separable: bool,
}

impl Target {
    fn label(&self, bits: u128) -> bool {
        let sum = |from: usize| -> f64 {
            (from..self.weights.len()).map(|at| self.weights[at] * ((bits >> at & 1) as f64 - 0.5)).sum()
        };
        if self.separable { sum(0) > 0.0 } else { (sum(1) > 0.0) != (bits & 1 == 1) }
    }
}

/// The longest streak of right answers that a mistake ended, and the longest run of updates with no new extreme.
fn longest_runs(inputs: usize, separable: bool, examples: u64, rng: &mut ChaCha8Rng) -> (f64, f64) {
    let target = Target { weights: (0..inputs).map(|_| rng.random_range(-1.0..1.0)).collect(), separable };
    let mut unit = Perceptron::new(inputs + 1, Limits::thesis(inputs));
    let (mut streak, mut stall) = (0, 0);
    for _ in 0..examples {
        let bits = rng.random::<u128>() | 1 << inputs;
        let before = unit.streak();
        unit.train((0..=inputs).map(|at| (at, (bits >> at & 1) as f64)), target.label(bits));
        if unit.streak() == 0 {
            (streak, stall) = (streak.max(before), stall.max(unit.stall()));
        }
    }
    (streak as f64, stall as f64)
}

/// The thesis's 99% level: the mean and 2.33 standard deviations.
fn level(values: impl Iterator<Item = f64>) -> f64 {
    let spread = Spread::of(values);
    spread.mean + 2.33 * spread.deviation
}

pub fn run(options: &Options, report: &mut Report) -> anyhow::Result<()> {
    let examples = if options.full { 100_000 } else { 10_000 };
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    // For each n: l(n), the streaks of inseparable and of separable targets, u(n), and the stalls of separable ones.
    let rows = INPUTS.map(|n| {
        let [hard, easy] = [false, true]
            .map(|separable| (0..TARGETS).map(|_| longest_runs(n, separable, examples, &mut rng)).collect::<Vec<_>>());
        let [hard_streak, easy_streak] = [&hard, &easy].map(|runs| level(runs.iter().map(|run| run.0)));
        let stall = level(easy.iter().map(|run| run.1));
        [learned_after(n) as f64, hard_streak, easy_streak, unlearnable_after(n) as f64, stall]
    });
    let names = ["l(n)", "streak, inseparable", "streak, separable", "u(n)", "stall, separable"];
    let mut table = Table::new("Figures 3.3 and 3.4: l(n) and u(n)", ["n"].into_iter().chain(names));
    for (n, values) in INPUTS.iter().zip(rows) {
        let [l, hard, easy, u, stall] = values.map(|value| value.round() as u64);
        table.row(row![*n, l, hard, easy, u, stall]);
    }
    report.table(table);
    report.text(format!(
        "l(n) and u(n) are the thesis's fitted curves. Ours are its 99% level (mean + 2.33 deviations) of the longest run \
         in {examples} examples, over {TARGETS} random targets. A streak counts only if a mistake ended it."
    ));
    let plot = |title, y, columns: &[usize]| {
        let line = |at: usize| INPUTS.iter().zip(rows).map(move |(&n, values)| (n as f64, values[at]));
        columns.iter().fold(Plot::new(title, "inputs", y).log_x(), |plot, &at| plot.line(names[at], line(at)))
    };
    report.plot(plot("Figure 3.3", "right answers in a row", &[0, 1, 2]).log_y())?;
    report.plot(plot("Figure 3.4", "updates in a row with no new extreme", &[3, 4]))
}
