//! Multinomial logistic regression over boolean inputs that come and go, fitted one weight at a time.

use std::sync::Arc;

use scale_core::Bits;

/// The penalty on each squared weight.
const RIDGE: f64 = 1.0;
/// The furthest that a weight moves in one step.
const STRIDE: f64 = 1.5;
/// No label counts as less likely than this, so that a few surprises do not outweigh all other rows.
const FLOOR: f64 = 0.02;

/// What one input adds to the log-odds of one class.
#[derive(Clone, Debug)]
pub struct Term {
    /// The caller's number for the input.
    pub input: usize,
    /// The class.
    pub class: usize,
    /// What it adds.
    pub weight: f64,
    /// The rows on which the input holds.
    rows: Arc<[u32]>,
    /// The curvature of the loss along this weight, at its last step.
    curvature: f64,
}

/// Log-odds for each class on each row. Rows that are not taught are scored, but move no weight.
///
/// ```
/// use scale_core::Bits;
/// use scale_ltu::Softmax;
///
/// let labels: Vec<u32> = (0..90).map(|row| row / 30).collect();
/// let mut model = Softmax::new(&labels, 3, &Bits::all(90));
/// model.add(0, 2, (60..90).collect());
/// (0..30).for_each(|_| model.sweep());
/// assert!(model.chance(2, 89) > 0.8 && (model.chance(0, 0) - 0.5).abs() < 0.05);
/// ```
#[derive(Clone, Debug)]
pub struct Softmax<'a> {
    labels: &'a [u32],
    taught: Vec<f64>,

    /// The exponential of each class's log-odds on each row, and their total on each row.
    odds: Vec<Vec<f64>>,
    totals: Vec<f64>,
    /// Each class's log-odds where no input holds.
    pub biases: Vec<f64>,
    /// The weights.
    pub terms: Vec<Term>,
}

impl<'a> Softmax<'a> {
    /// The model that knows only how common each of `classes` labels is on the `taught` rows.
    pub fn new(labels: &'a [u32], classes: usize, taught: &Bits) -> Softmax<'a> {
        let mut counts = vec![0.1; classes];
        taught.ones().for_each(|row| counts[labels[row] as usize] += 1.0);
        Softmax {
            labels,

            taught: (0..labels.len()).map(|row| f64::from(u8::from(taught.get(row)))).collect(),
            odds: counts.iter().map(|&count| vec![count; labels.len()]).collect(),
            totals: vec![counts.iter().sum(); labels.len()],
            biases: counts.iter().map(|count| count.ln()).collect(),
            terms: Vec::new(),
        }
    }

    /// The probability of a class on a row.
    #[inline]
    pub fn chance(&self, class: usize, row: usize) -> f64 {
        (self.odds[class][row] / self.totals[row]).clamp(0.0, 1.0)
    }

    /// By how much each taught row asks for more of a class: between −1 and 1.
    pub fn residuals(&self, class: usize) -> Vec<f64> {
        (0..self.labels.len()).map(|row| self.residual(class, row)).collect()
    }

    #[inline]
    fn residual(&self, class: usize, row: usize) -> f64 {
        self.taught[row] * (f64::from(u8::from(self.labels[row] as usize == class)) - self.chance(class, row))
    }

    /// The sums of the positive and of the negative residuals of a class on some rows.
    pub fn pulls(&self, class: usize, rows: &[u32]) -> [f64; 2] {
        let residuals = rows.iter().map(|&row| self.residual(class, row as usize));
        residuals.fold([0.0; 2], |[up, down], residual| [up + residual.max(0.0), down - residual.min(0.0)])
    }

    /// The bits that the labels of some rows take.
    pub fn loss(&self, rows: &Bits) -> f64 {
        rows.ones().map(|row| -self.chance(self.labels[row] as usize, row).max(FLOOR).log2()).sum()
    }

    /// Fits the weight in a class of an input that holds on `rows`, whether or not it has one already.
    pub fn add(&mut self, input: usize, class: usize, rows: Arc<[u32]>) {
        let known = self.terms.iter().position(|term| (term.input, term.class) == (input, class));
        let at = known.unwrap_or_else(|| {
            self.terms.push(Term { input, class, weight: 0.0, rows, curvature: 0.0 });
            self.terms.len() - 1
        });
        for _ in 0..6 {
            if self.step(at).abs() < 0.3 {
                break;
            }
        }
        self.step_bias(class);
    }

    /// Moves every weight and bias once towards its best value.
    pub fn sweep(&mut self) {
        for at in 0..self.terms.len() {
            self.step(at);
        }
        self.sweep_biases();
    }

    /// Drops the terms that save fewer bits than `price` asks of them.
    pub fn prune(&mut self, price: impl Fn(&Term) -> f64) {
        let saving = |term: &Term| term.weight.powi(2) * (term.curvature + RIDGE) / (2.0 * std::f64::consts::LN_2);
        self.reweigh(|term| if saving(term) < price(term) { 0.0 } else { term.weight });
    }

    /// Rounds every weight to a multiple of `1 / points`, and fits the biases to that.
    pub fn round(&mut self, points: f64) {
        self.reweigh(|term| (term.weight * points).round() / points);
        (0..4).for_each(|_| self.sweep_biases());
    }

    fn reweigh(&mut self, weight: impl Fn(&Term) -> f64) {
        for mut term in std::mem::take(&mut self.terms) {
            let new = weight(&term);
            if new != term.weight {
                self.shift(term.class, term.rows.iter().map(|&row| row as usize), new - term.weight);
                term.weight = new;
            }
            self.terms.extend((new != 0.0).then_some(term));
        }
    }

    /// The totals are added up afresh, so that rounding errors cannot grow.
    fn sweep_biases(&mut self) {
        self.totals.fill(0.0);
        self.odds.iter().for_each(|odds| self.totals.iter_mut().zip(odds).for_each(|(total, odds)| *total += odds));
        (usize::from(self.odds.len() == 2)..self.odds.len()).for_each(|class| self.step_bias(class));
    }

    fn step(&mut self, at: usize) -> f64 {
        let Term { class, weight, rows, .. } = self.terms[at].clone();
        let rows = rows.iter().map(|&row| row as usize);
        let (slope, curvature) = self.derivatives(class, rows.clone());
        let change = ((slope - RIDGE * weight) / (curvature + RIDGE)).clamp(-STRIDE, STRIDE);
        self.terms[at].curvature = curvature;
        if change.abs() > 0.003 {
            self.shift(class, rows, change);
            self.terms[at].weight += change;
        }
        change
    }

    fn step_bias(&mut self, class: usize) {
        let (slope, curvature) = self.derivatives(class, 0..self.labels.len());
        let change = (slope / (curvature + 1.0)).clamp(-STRIDE, STRIDE);
        self.shift(class, 0..self.labels.len(), change);
        self.biases[class] += change;
    }

    fn derivatives(&self, class: usize, rows: impl Iterator<Item = usize>) -> (f64, f64) {
        rows.map(|row| self.residual(class, row))
            .fold((0.0, 0.0), |(slope, curve), r| (slope + r, curve + r.abs() * (1.0 - r.abs())))
    }

    fn shift(&mut self, class: usize, rows: impl Iterator<Item = usize>, change: f64) {
        let (odds, growth) = (&mut self.odds[class], change.exp_m1());
        for row in rows {
            let added = odds[row] * growth;
            odds[row] += added;
            self.totals[row] += added;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chances_match_the_weights_and_the_taught_counts() {
        let labels: Vec<u32> = (0..9000).map(|row| if row % 2 == 0 { row / 2 % 3 } else { row / 2 % 5 % 3 }).collect();
        let mut model = Softmax::new(&labels, 3, &Bits::from_fn(9000, |row| row < 6000));
        model.add(0, 2, (1..9000).step_by(2).collect());
        (0..30).for_each(|_| model.sweep());
        let odds = |class: usize| (model.biases[class] + if class == 2 { model.terms[0].weight } else { 0.0 }).exp();
        assert!((model.chance(2, 8999) - odds(2) / (0..3).map(odds).sum::<f64>()).abs() < 1e-9);
        assert!((model.chance(2, 8999) - 0.2).abs() < 0.01 && (model.chance(2, 8998) - 1.0 / 3.0).abs() < 0.01);
    }
}
