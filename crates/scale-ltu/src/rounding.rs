//! Rounds the real weights of a sum to integers that a person can read.

use crate::linear::{dot, moments};

/// No weight is heavier than this.
const HEAVIEST: f64 = 1e15;
/// The cosine from which a rounding is as good as the estimate that it stands for.
const CLOSE: f64 = 0.99;

/// A weighted sum that is higher on the rows labelled true.
#[derive(Clone, Debug, PartialEq)]
pub struct IntegerSum {
    /// Each term, and its weight.
    pub weights: Vec<(usize, i64)>,
    /// The bits that the weights take.
    pub bits: f64,
    /// The rows that its best threshold gets wrong; an estimate where there are many rows.
    pub errors: f64,
}

/// A row's values, standing for `count` rows.
#[derive(Clone)]
pub(crate) struct Case {
    pub values: Vec<f64>,
    pub label: bool,
    pub count: f64,
}

/// The fewest errors of any threshold on a weighted sum, and that threshold.
pub(crate) fn fewest_errors(cases: &[Case], weights: &[f64]) -> (f64, f64) {
    let signed = |case: &Case| (dot(&case.values, weights), if case.label { case.count } else { -case.count });
    let mut sums: Vec<(f64, f64)> = cases.iter().map(signed).collect();
    sums.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut errors: f64 = cases.iter().filter(|case| !case.label).map(|case| case.count).sum();
    let mut best = (errors, sums.first().map_or(0.0, |first| first.0));
    for run in sums.chunk_by(|a, b| a.0 == b.0) {
        errors += run.iter().map(|sum| sum.1).sum::<f64>();
        best = if errors < best.0 { (errors, run[0].0) } else { best };
    }
    (best.0.round().max(0.0), best.1)
}

/// The integers near `direction` that cost least with their terms' `prices` and their errors.
pub(crate) fn rounded(
    cases: &[Case],
    direction: &[f64],
    prices: &[f64],
    exceptions: &dyn Fn(f64) -> f64,
) -> Option<IntegerSum> {
    let priced = |weights: Vec<f64>| {
        let named: f64 = weights.iter().zip(prices).filter(|(weight, _)| **weight != 0.0).map(|pair| pair.1).sum();
        (named + bits(&weights) + exceptions(fewest_errors(cases, &weights).0), weights)
    };
    let cheaper = |a: &(f64, Vec<f64>), b: &(f64, Vec<f64>)| a.0.total_cmp(&b.0);
    let deviation = |at: usize| moments(&cases.iter().map(|case| case.values[at]).collect::<Vec<_>>()).1;
    let deviations: Vec<f64> = (0..direction.len()).map(deviation).collect();
    let mut best = roundings(&deviations, direction).into_iter().map(|rounding| priced(rounding.1)).min_by(cheaper)?;
    for _ in 0..16 {
        let Some(next) = neighbours(&best.1).map(priced).min_by(cheaper).filter(|next| next.0 < best.0) else { break };
        best = next;
    }
    let weights = best.1.iter().map(|&weight| weight as i64).enumerate().filter(|term| term.1 != 0).collect();
    Some(IntegerSum { weights, bits: bits(&best.1), errors: fewest_errors(cases, &best.1).0 })
}

/// The shortest integers that point nearly along `direction`, for terms that vary by `deviations`.
pub(crate) fn nearest(deviations: &[f64], direction: &[f64]) -> Option<Vec<f64>> {
    roundings(deviations, direction).into_iter().find(|rounding| rounding.0 >= CLOSE).map(|rounding| rounding.1)
}

/// Roundings at many scales and to several digits, each with the cosine of its angle to `direction`. Each lies closer
/// than all shorter ones.
fn roundings(deviations: &[f64], direction: &[f64]) -> Vec<(f64, Vec<f64>)> {
    let effects = |weights: &[f64]| -> Vec<f64> { weights.iter().zip(deviations).map(|(w, d)| w * d).collect() };
    let wanted = effects(direction);
    let closeness = |weights: &[f64]| {
        let effects = effects(weights);
        dot(&effects, &wanted) / (dot(&effects, &effects) * dot(&wanted, &wanted)).sqrt()
    };
    let lightest = direction.iter().map(|weight| weight.abs()).fold(f64::INFINITY, f64::min);
    let scales = (-90..240).map(|step| 1.02f64.powi(step)).chain((1..=32).chain([100, 1000, 10_000]).map(f64::from));
    let mut all: Vec<(f64, f64, Vec<f64>)> = scales
        .flat_map(|scale| (1..=6).map(move |digits| (scale / lightest, digits)))
        .map(|(scale, digits)| direction.iter().map(|weight| significant(weight * scale, digits)).collect::<Vec<_>>())
        .filter(|weights| weights.iter().all(|weight| weight.abs() <= HEAVIEST))
        .map(|weights| (bits(&weights), closeness(&weights), weights))
        .filter(|rounding| rounding.1.is_finite())
        .collect();
    all.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.total_cmp(&a.1)));
    let mut closest = 0.0;
    all.retain(|rounding| rounding.1 > closest && std::mem::replace(&mut closest, rounding.1) >= 0.0);
    all.into_iter().map(|rounding| (rounding.1, rounding.2)).collect()
}

/// The weights with one of them dropped, or moved by one in its last digit or in the next.
fn neighbours(weights: &[f64]) -> impl Iterator<Item = Vec<f64>> {
    weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0).flat_map(move |(at, &weight)| {
        let unit = weight.abs() / mantissa(weight);
        let changes = [-weight, unit, -unit, unit / 10.0, -unit / 10.0].into_iter().filter(|step| step.abs() >= 1.0);
        changes.map(move |change| [&weights[..at], &[weight + change], &weights[at + 1..]].concat())
    })
}

/// The nearest integer with at most so many significant digits.
fn significant(weight: f64, digits: i32) -> f64 {
    let unit = 10f64.powi((weight.abs().max(1.0).log10().floor() as i32 + 1 - digits).max(0));
    (weight / unit).round() * unit
}

/// An integer without its sign and its trailing zeros.
fn mantissa(weight: f64) -> f64 {
    let mut digits = weight.abs() as u64;
    while digits >= 10 && digits.is_multiple_of(10) {
        digits /= 10;
    }
    digits as f64
}

fn bits(weights: &[f64]) -> f64 {
    let one = |&w: &f64| 1.0 + 1.5 * mantissa(w).log2() + if mantissa(w) < w.abs() { 3.5 } else { 0.0 };
    weights.iter().filter(|weight| **weight != 0.0).map(one).sum()
}
