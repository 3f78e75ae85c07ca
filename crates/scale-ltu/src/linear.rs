//! A short weighted sum of numbers that tells two labels apart: forward selection, then rounding.

use std::f64::consts::LN_2;

use crate::logistic::{logistic, solve};
use crate::rounding::{Case, IntegerSum, fewest_errors, nearest, rounded};

/// The most terms in a sum.
const MOST_TERMS: usize = 12;
/// The most rows in one regression.
const ROWS: usize = 2048;
/// The most numbers among which a band is sought.
const BAND_TERMS: usize = 24;

/// Numbers on labelled rows, from which a sum may be made.
///
/// ```
/// use scale_ltu::Numbers;
///
/// let value = |term: usize, row: usize| (row * [7, 13, 29][term] % [31, 37, 41][term]) as f64;
/// let label = |row: usize| 3.0 * value(0, row) - 2.0 * value(2, row) >= 4.0;
/// let numbers = Numbers { value: &value, label: &label, prices: &[8.0; 3], exceptions: &|errors| 8.0 * errors };
/// let sum = numbers.sum(&(0..900).collect::<Vec<_>>(), f64::INFINITY).unwrap();
/// assert_eq!((sum.weights, sum.errors), (vec![(0, 3), (2, -2)], 0.0));
/// ```
pub struct Numbers<'a> {
    /// A term's value on a row, or NaN where it is unknown.
    pub value: &'a dyn Fn(usize, usize) -> f64,
    /// A row's label.
    pub label: &'a dyn Fn(usize) -> bool,
    /// The bits that naming each term takes.
    pub prices: &'a [f64],
    /// The bits that so many errors take.
    pub exceptions: &'a dyn Fn(f64) -> f64,
}

/// A weighted sum, and the value from which a true label is the likelier.
#[derive(Clone, Debug, PartialEq)]
pub struct Boundary {
    /// Each term, and its weight.
    pub weights: Vec<(usize, i64)>,
    /// The value.
    pub bound: f64,
}

/// How dear a term is, as a share of its price, and how strongly weights are shrunk.
#[derive(Clone, Copy)]
struct Penalty {
    share: f64,
    ridge: f64,
}

/// For a sum that may be the very rule behind the labels, and for one that only estimates their odds.
const SHARP: Penalty = Penalty { share: 0.7, ridge: 1e-3 };
const SMOOTH: Penalty = Penalty { share: 0.12, ridge: 7.0 };

/// A logistic regression on some standardised columns.
struct Regression {
    terms: Vec<usize>,
    weights: Vec<f64>,
    chances: Vec<f64>,
    /// The bits for the labels and for most of the terms' price.
    price: f64,
}

impl Numbers<'_> {
    /// The cheapest sum of two or more terms found for `rows`, if it promises to cost less than `ceiling`. Rows on
    /// which it is unknown do not count.
    pub fn sum(&self, rows: &[usize], ceiling: f64) -> Option<IntegerSum> {
        let terms = Some(self.select(&self.balanced(rows), SHARP).terms).filter(|terms| terms.len() > 1)?;
        let case = |&row: &usize| Case {
            values: terms.iter().map(|&term| (self.value)(term, row)).collect(),
            label: (self.label)(row),
            count: 1.0,
        };
        let mut cases: Vec<Case> = rows.iter().map(case).filter(|c| c.values.iter().all(|x| x.is_finite())).collect();
        let prices: Vec<f64> = terms.iter().map(|&term| self.prices[term]).collect();
        let (errors, direction) = sharpened(&mut cases, terms.len(), &|errors| (self.exceptions)(errors) < ceiling)?;
        ((self.exceptions)(errors) + 0.7 * prices.iter().sum::<f64>() < ceiling).then_some(())?;
        let mut sum = rounded(&thinned(cases), &direction, &prices, self.exceptions)?;
        sum.weights.iter_mut().for_each(|(at, _)| *at = terms[*at]);
        sum.weights.sort_unstable();
        Some(sum)
    }

    /// The sum of two or more terms that best gives the odds of the labels on `rows`, with weights short enough to read.
    pub fn boundary(&self, rows: &[usize]) -> Option<Boundary> {
        let sample = self.balanced(rows);
        let fit = Some(self.select(&sample, SMOOTH)).filter(|fit| fit.terms.len() > 1)?;
        let deviation =
            |&term: &usize| moments(&sample.iter().map(|&row| (self.value)(term, row)).collect::<Vec<_>>()).1;
        let deviations: Vec<f64> = fit.terms.iter().map(deviation).collect();
        let direction: Vec<f64> = fit.weights.iter().zip(&deviations).map(|(weight, spread)| weight / spread).collect();
        let rounded = nearest(&deviations, &direction)?.into_iter().map(|weight| weight as i64);
        let weights: Vec<(usize, i64)> = fit.terms.into_iter().zip(rounded).filter(|term| term.1 != 0).collect();
        let sum = |row: usize| weights.iter().map(|&(term, weight)| weight as f64 * (self.value)(term, row)).sum();
        let known =
            rows.iter().map(|&row| (sum(row), counts((self.label)(row)))).filter(|case: &(f64, _)| case.0.is_finite());
        let (sums, labels): (Vec<f64>, Vec<_>) = known.unzip();
        let (mean, deviation) = moments(&sums);
        let line = logistic(&standardised(sums), 1, &labels, SHARP.ridge);
        (line[0] > 0.0 && weights.len() > 1).then(|| Boundary { weights, bound: mean - deviation * line[1] / line[0] })
    }

    /// If the rows labelled `inside` lie in a narrow band of some sum of the first `terms` terms, the rows on one side
    /// of the band's middle. On those, one threshold is enough.
    pub fn half_of_band(&self, rows: &[usize], terms: usize, inside: bool) -> Option<Vec<usize>> {
        let terms = terms.min(BAND_TERMS);
        let known = |row: &usize| (0..terms).all(|term| (self.value)(term, *row).is_finite());
        let sample: Vec<usize> = self.balanced(rows).into_iter().filter(known).collect();
        let [band, rest] = [inside, !inside]
            .map(|label| -> Vec<usize> { sample.iter().copied().filter(|&row| (self.label)(row) == label).collect() });
        (terms > 1 && band.len() > 4 * terms && rest.len() > 4 * terms).then_some(())?;
        let column = |term, rows: &[usize]| -> Vec<f64> { rows.iter().map(|&row| (self.value)(term, row)).collect() };
        let moments: Vec<(f64, f64)> = (0..terms).map(|term| moments(&column(term, &band))).collect();
        let standard = |term: usize, row| ((self.value)(term, row) - moments[term].0) / moments[term].1;
        let [narrow, wide]: [Vec<f64>; 2] = [&band, &rest].map(|rows| {
            let columns: Vec<Vec<f64>> = (0..terms).map(|t| rows.iter().map(|&r| standard(t, r)).collect()).collect();
            let product = |at: usize| dot(&columns[at / terms], &columns[at % terms]) / rows.len() as f64;
            (0..terms * terms).map(|at| product(at) + if at % (terms + 1) == 0 { 1e-9 } else { 0.0 }).collect()
        });
        let direction = widest_ratio(&wide, &narrow, terms)?;
        let above = |&row: &usize| (0..terms).map(|term| direction[term] * standard(term, row)).sum::<f64>() > 0.0;
        let beyond = rest.iter().filter(|row| above(row)).count();
        let two_sided = (rest.len() / 20..rest.len() - rest.len() / 20).contains(&beyond);
        two_sided.then(|| rows.iter().copied().filter(above).collect())
    }

    /// Evenly spread rows of each label.
    fn balanced(&self, rows: &[usize]) -> Vec<usize> {
        let (trues, falses): (Vec<usize>, Vec<usize>) = rows.iter().partition(|&&row| (self.label)(row));
        [trues, falses].iter().flat_map(|rows| spread(rows, ROWS / 2)).copied().collect()
    }

    /// Adds the term that promises most while that pays, then drops those that the later ones made idle.
    fn select(&self, rows: &[usize], penalty: Penalty) -> Regression {
        let column = |term| standardised(rows.iter().map(|&row| (self.value)(term, row)).collect());
        let columns: Vec<Vec<f64>> = (0..self.prices.len()).map(column).collect();
        let labels: Vec<bool> = rows.iter().map(|&row| (self.label)(row)).collect();
        let regress = |terms| self.regress(terms, &columns, &labels, penalty);
        let (mut best, mut trial) = (regress(Vec::new()), None::<Regression>);
        while best.terms.len() < MOST_TERMS {
            let last = trial.as_ref().unwrap_or(&best);
            let Some(term) = self.most_promising(last, &columns, &labels, penalty) else { break };
            match regress([&last.terms[..], &[term]].concat()) {
                longer if longer.price < best.price => (best, trial) = (longer, None),
                longer if trial.is_none() => trial = Some(longer),
                _ => break,
            }
        }
        while best.terms.len() > 2 {
            let size = |at: &usize| best.weights[*at].abs();
            let mut terms = best.terms.clone();
            terms.remove((0..terms.len()).min_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or(0));
            match regress(terms) {
                shorter if shorter.price < best.price => best = shorter,
                _ => break,
            }
        }
        best
    }

    fn regress(&self, terms: Vec<usize>, columns: &[Vec<f64>], labels: &[bool], penalty: Penalty) -> Regression {
        let rows: Vec<f64> = (0..labels.len()).flat_map(|row| terms.iter().map(move |&t| columns[t][row])).collect();
        let width = terms.len();
        let weights =
            logistic(&rows, width, &labels.iter().map(|&label| counts(label)).collect::<Vec<_>>(), penalty.ridge);
        let chance = |row: usize| 1.0 / (1.0 + (-dot(&rows[row * width..][..width], &weights) - weights[width]).exp());
        let chances: Vec<f64> = (0..labels.len()).map(chance).collect();
        let bits = chances.iter().zip(labels).map(|(&p, &label)| -(if label { p } else { 1.0 - p }).max(1e-4).log2());
        let price = bits.sum::<f64>()
            + penalty.ridge * dot(&weights[..width], &weights) / (2.0 * LN_2)
            + penalty.share * terms.iter().map(|&term| self.prices[term]).sum::<f64>();
        Regression { terms, weights, chances, price }
    }

    /// The term with the best score test beyond its price: its slope, over the curvature that the others leave it.
    fn most_promising(
        &self,
        fit: &Regression,
        columns: &[Vec<f64>],
        labels: &[bool],
        penalty: Penalty,
    ) -> Option<usize> {
        let roots: Vec<f64> = fit.chances.iter().map(|p| (p * (1.0 - p) + 1e-6).sqrt()).collect();
        let misses: Vec<f64> = fit.chances.iter().zip(labels).map(|(p, &label)| counts(label)[1] - p).collect();
        let weighted = |column: &[f64]| -> Vec<f64> { column.iter().zip(&roots).map(|(x, root)| x * root).collect() };
        let mut basis: Vec<Vec<f64>> = Vec::new();
        for mut axis in [roots.clone()].into_iter().chain(fit.terms.iter().map(|&term| weighted(&columns[term]))) {
            for other in &basis {
                let along = dot(&axis, other);
                axis.iter_mut().zip(other).for_each(|(x, y)| *x -= along * y);
            }
            basis.push(normalised(axis));
        }
        let gain = |term: usize| {
            let axis = weighted(&columns[term]);
            let whole = dot(&axis, &axis);
            let left = whole - basis.iter().map(|other| dot(&axis, other).powi(2)).sum::<f64>();
            let gain = dot(&misses, &columns[term]).powi(2) / (2.0 * LN_2 * (left + penalty.ridge));
            (left > 1e-7 * whole && !fit.terms.contains(&term))
                .then_some((gain - penalty.share * self.prices[term], term))
        };
        (0..columns.len()).rev().filter_map(gain).max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
    }
}

/// The direction with the fewest errors, from regressions on ever fewer cases nearest the boundary: far ones say
/// little of where it lies, and wrong labels among them bend it. Leaves the nearest cases first.
fn sharpened(cases: &mut [Case], width: usize, hopeful: &dyn Fn(f64) -> bool) -> Option<(f64, Vec<f64>)> {
    let (mut best, mut window) = (None::<(f64, Vec<f64>)>, cases.len());
    while window > if best.is_some() { 24 * width } else { width } {
        let near: Vec<&Case> = spread(&cases[..window], ROWS).collect();
        let column = |at: usize| moments(&near.iter().map(|case| case.values[at]).collect::<Vec<_>>());
        let moments: Vec<(f64, f64)> = (0..width).map(column).collect();
        let rows = near.iter().flat_map(|case| case.values.iter().zip(&moments).map(|(x, m)| (x - m.0) / m.1));
        let labels: Vec<_> = near.iter().map(|case| counts(case.label)).collect();
        let weights = logistic(&rows.collect::<Vec<_>>(), width, &labels, 1e-6);
        let direction: Vec<f64> = weights.iter().zip(&moments).map(|(weight, m)| weight / m.1).collect();
        let (errors, bound) = fewest_errors(cases, &direction);
        if best.as_ref().is_none_or(|best| errors < best.0) {
            cases.sort_by_cached_key(|case| (dot(&case.values, &direction) - bound).abs().to_bits());
            best = Some((errors, direction));
        }
        window = if errors == 0.0 || !hopeful(0.6 * errors) { 0 } else { window / 2 };
    }
    best
}

/// The first cases, and a few of the rest that each count for many.
fn thinned(mut cases: Vec<Case>) -> Vec<Case> {
    let far = cases.split_off(cases.len().min(ROWS));
    let count = (far.len() as f64 / ROWS as f64).max(1.0);
    cases.extend(spread(&far, ROWS).map(|case| Case { count, ..case.clone() }));
    cases
}

/// The direction along which `wide` most exceeds `narrow`, by power iteration, if it does so several times over.
fn widest_ratio(wide: &[f64], narrow: &[f64], size: usize) -> Option<Vec<f64>> {
    let times = |matrix: &[f64], x: &[f64]| -> Vec<f64> { matrix.chunks(size).map(|row| dot(row, x)).collect() };
    let start: Vec<f64> = (0..size).map(|at| ((at + 2) as f64).sqrt()).collect();
    let direction = (0..16).fold(start, |x, _| normalised(solve(&mut narrow.to_vec(), times(wide, &x))));
    let variance = |matrix| dot(&times(matrix, &direction), &direction);
    (variance(wide) > 3.0 * variance(narrow)).then_some(direction)
}

fn spread<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    let count = items.len().min(most);
    (0..count).map(move |at| &items[at * items.len() / count])
}

fn counts(label: bool) -> [f64; 2] {
    if label { [0.0, 1.0] } else { [1.0, 0.0] }
}

/// The mean and the deviation of the known values. The deviation of a constant is taken as one.
pub(crate) fn moments(values: &[f64]) -> (f64, f64) {
    let known = || values.iter().filter(|x| x.is_finite());
    let count = known().count().max(1) as f64;
    let mean = known().sum::<f64>() / count;
    let deviation = (known().map(|x| (x - mean).powi(2)).sum::<f64>() / count).sqrt();
    (mean, if deviation.is_normal() { deviation } else { 1.0 })
}

/// Unknown values become the mean.
fn standardised(mut values: Vec<f64>) -> Vec<f64> {
    let (mean, deviation) = moments(&values);
    values.iter_mut().for_each(|x| *x = if x.is_finite() { (*x - mean) / deviation } else { 0.0 });
    values
}

fn normalised(mut vector: Vec<f64>) -> Vec<f64> {
    let norm = dot(&vector, &vector).sqrt().max(f64::MIN_POSITIVE);
    vector.iter_mut().for_each(|x| *x /= norm);
    vector
}

/// Over the length of `a`, in eight lanes so that it vectorises.
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b[..a.len()].as_chunks::<8>());
    let lanes = a.iter().zip(b).fold([0.0; 8], |sums, (a, b)| std::array::from_fn(|at| sums[at] + a[at] * b[at]));
    lanes.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}
