//! Fits small integer weights to counted patterns of boolean inputs, tolerating errors.

use crate::logistic::logistic;

/// The largest weight tried.
const HEAVIEST: i32 = 24;

/// One combination of input values, with the number of examples of each label that have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pattern {
    /// Bit `i` is the value of input `i`.
    pub inputs: u32,
    /// Examples labelled true.
    pub positives: u32,
    /// Examples labelled false.
    pub negatives: u32,
}

/// A unit over numbered inputs. An input that it does not need has weight zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fit {
    /// The weight of each input.
    pub weights: Vec<i32>,
    /// The least sum that makes it true.
    pub threshold: i64,
    /// The examples that it gets wrong.
    pub errors: u32,
}

/// The cheapest unit found over `inputs` inputs, by the caller's `price`.
///
/// Logistic regression gives a direction, which is rounded at several scales and polished one weight at a time. Then
/// the weakest input is dropped and the rest fitted again, for as long as that pays.
///
/// ```
/// use scale_ltu::{Fit, Pattern, fit};
///
/// // True when at least two of the first three inputs are; the fourth is irrelevant.
/// let pattern = |inputs: u32| {
///     let truth = (inputs & 0b111).count_ones() >= 2;
///     Pattern { inputs, positives: truth.into(), negatives: (!truth).into() }
/// };
/// let patterns: Vec<_> = (0..16).map(pattern).collect();
/// let price = |unit: &Fit| f64::from(10 * unit.errors as i32 + unit.weights.iter().map(|w| w.abs()).sum::<i32>());
/// assert_eq!(fit(&patterns, 4, &price), Fit { weights: vec![1, 1, 1, 0], threshold: 2, errors: 0 });
/// ```
pub fn fit(patterns: &[Pattern], inputs: usize, price: &dyn Fn(&Fit) -> f64) -> Fit {
    let mut best = priced(patterns, vec![0; inputs], price);
    let mut active: Vec<usize> = (0..inputs).collect();
    let mut misses = 0;
    while !active.is_empty() && misses < 2 {
        let merged = merge(patterns, active.iter().fold(0, |mask, at| mask | 1 << at));
        let direction = regress(&merged, &active, inputs);
        let found = round(&merged, &direction, price);
        misses = if found.0 < best.0 { 0 } else { misses + 1 };
        if found.0 < best.0 {
            best = found;
        }
        let unused = active.len() - active.iter().filter(|&&at| best.1.weights[at] != 0).count();
        if unused > 0 && misses == 0 {
            active.retain(|&at| best.1.weights[at] != 0);
        } else if best.1.errors == 0 && best.1.weights.iter().all(|weight| weight.abs() <= 1) && active.len() <= 4 {
            break;
        } else {
            let weakest =
                (0..active.len()).min_by(|&a, &b| direction[active[a]].abs().total_cmp(&direction[active[b]].abs()));
            active.remove(weakest.unwrap_or(0));
        }
    }
    best.1
}

/// The patterns with only the inputs in `mask`, those that become alike added together.
pub fn merge(patterns: &[Pattern], mask: u32) -> Vec<Pattern> {
    let mut merged: Vec<Pattern> = patterns.iter().map(|p| Pattern { inputs: p.inputs & mask, ..*p }).collect();
    merged.sort_unstable_by_key(|pattern| pattern.inputs);
    merged.dedup_by(|next, kept| {
        let alike = next.inputs == kept.inputs;
        if alike {
            kept.positives += next.positives;
            kept.negatives += next.negatives;
        }
        alike
    });
    merged
}

/// Real weights for the active inputs. Counts are damped, so that a rare pattern is fitted as well as a common one.
fn regress(patterns: &[Pattern], active: &[usize], inputs: usize) -> Vec<f64> {
    let rows: Vec<f64> = patterns.iter().flat_map(|p| active.iter().map(|at| f64::from(p.inputs >> at & 1))).collect();
    let damped =
        |p: &Pattern| [p.negatives, p.positives].map(|n| f64::from(n) / f64::from(p.positives + p.negatives).sqrt());
    let counts: Vec<[f64; 2]> = patterns.iter().map(damped).collect();
    let mut direction = vec![0.0; inputs];
    active.iter().zip(logistic(&rows, active.len(), &counts, 0.003)).for_each(|(&at, weight)| direction[at] = weight);
    direction
}

type Priced = (f64, Fit);

fn round(patterns: &[Pattern], direction: &[f64], price: &dyn Fn(&Fit) -> f64) -> Priced {
    let largest = direction.iter().fold(f64::MIN_POSITIVE, |most, weight| weight.abs().max(most));
    let fewest: u32 = patterns.iter().map(|pattern| pattern.positives.min(pattern.negatives)).sum();
    let mut best =
        priced(patterns, direction.iter().map(|&w| if w == 0.0 { 0 } else { w.signum() as i32 }).collect(), price);
    for heaviest in 1..=HEAVIEST {
        let weights = direction.iter().map(|weight| (weight / largest * f64::from(heaviest)).round() as i32);
        let found = priced(patterns, weights.collect(), price);
        if found.0 < best.0 {
            best = found;
        }
        if best.1.errors == fewest {
            break;
        }
    }
    polish(patterns, best, price)
}

/// Moves one weight at a time, by one or to zero, while that makes the unit cheaper.
fn polish(patterns: &[Pattern], mut best: Priced, price: &dyn Fn(&Fit) -> f64) -> Priced {
    let (mut at, mut unchanged) = (0, 0);
    while unchanged < best.1.weights.len() {
        let weight = best.1.weights[at];
        unchanged += 1;
        for other in [0, weight - 1, weight + 1].into_iter().filter(|other| weight != 0 && other.abs() <= HEAVIEST) {
            let mut weights = best.1.weights.clone();
            weights[at] = other;
            let found = priced(patterns, weights, price);
            if found.0 < best.0 {
                (best, unchanged) = (found, 0);
            }
        }
        at = (at + 1) % best.1.weights.len();
    }
    best
}

/// These weights under the threshold that makes the fewest errors: among equals, the cheapest.
fn priced(patterns: &[Pattern], weights: Vec<i32>, price: &dyn Fn(&Fit) -> f64) -> Priced {
    let lowest: i32 = weights.iter().map(|&weight| weight.min(0)).sum();
    let span: i32 = weights.iter().map(|weight| weight.abs()).sum();
    let (mut changes, mut errors) = (vec![0i64; span as usize + 1], 0);
    for pattern in patterns {
        let sum: i32 = weights.iter().enumerate().map(|(at, w)| w * (pattern.inputs >> at & 1) as i32).sum();
        changes[(sum - lowest) as usize] += i64::from(pattern.positives) - i64::from(pattern.negatives);
        errors += i64::from(pattern.negatives);
    }
    let mut by_threshold = vec![errors];
    changes.iter().for_each(|change| by_threshold.push(by_threshold[by_threshold.len() - 1] + change));
    let fewest = by_threshold.iter().copied().min().unwrap_or(errors);
    let mut fit = Fit { weights, threshold: 0, errors: fewest as u32 };
    let mut best = (f64::INFINITY, 0);
    for (threshold, _) in (i64::from(lowest)..).zip(by_threshold).filter(|(_, errors)| *errors == fewest) {
        fit.threshold = threshold;
        let cost = price(&fit);
        if cost < best.0 {
            best = (cost, threshold);
        }
    }
    (best.0, Fit { threshold: best.1, ..fit })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn price(unit: &Fit) -> f64 {
        let weights = unit.weights.iter().filter(|&&w| w != 0).map(|w| 10.0 + f64::from(w.abs()).log2());
        weights.sum::<f64>() + 8.0 * f64::from(unit.errors)
    }

    fn table(inputs: usize, wrong: u32, truth: impl Fn(u32) -> bool) -> Vec<Pattern> {
        let counts = |inputs| if truth(inputs) { (20 - wrong, wrong) } else { (wrong, 20 - wrong) };
        (0..1 << inputs)
            .map(|inputs| Pattern { inputs, positives: counts(inputs).0, negatives: counts(inputs).1 })
            .collect()
    }

    #[test]
    fn every_unit_of_four_small_weights_is_recovered() {
        for code in 0..7i32.pow(4) {
            let weights = [0, 1, 2, 3].map(|at| code / 7i32.pow(at) % 7 - 3);
            let sum = |inputs: u32| (0..4).map(|at| weights[at] * (inputs >> at & 1) as i32).sum::<i32>();
            assert_eq!(fit(&table(4, 0, |inputs| sum(inputs) > code % 3), 4, &price).errors, 0, "{weights:?}");
        }
    }

    #[test]
    fn wrong_labels_do_not_bend_a_conjunction() {
        let found = fit(&table(5, 3, |inputs| inputs & 0b111 == 0b101), 5, &price);
        assert_eq!((found.weights, found.threshold), (vec![1, -1, 1, 0, 0], 2));
    }
}
