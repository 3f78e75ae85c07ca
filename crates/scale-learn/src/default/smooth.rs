//! Where labels shade into one another: one sum of many numbers, fitted to their odds rather than to their errors.

use itertools::Itertools;
use rayon::prelude::*;
use scale_core::{Bits, Evaluate};
use scale_ltu::Boundary;
use scale_select::{Candidate, Cut, Length, Scale, Search, Sketch};

use super::arithmetic::Operands;

/// A sum is also fitted without the numbers that are unknown in more than this share of the examples.
const GAPS: f64 = 0.02;
/// Terms come cheap in a smooth sum. Truths are many and mostly idle, so they cost this much more.
const TRUTH_BITS: f64 = 24.0;

/// A sum's sketch, and the answers that sums fitted without them gave to the examples of each fold.
pub struct Smooth {
    pub sketch: Sketch,
    pub held_out: Bits,
}

/// The sum that does best on the examples of `folds`, each left out in turn.
pub fn smooth(search: &Search, folds: &[Bits], columns: &mut dyn Evaluate) -> Option<Smooth> {
    let operands = |gaps| Operands::new(search, gaps).with_truths_dearer(TRUTH_BITS);
    let (all, labels) = (operands(1.0), search.labels);
    let known = Some(operands(GAPS)).filter(|known| known.numeric < all.numeric);
    let tried = [Some(all), known].into_iter().flatten().filter(|operands| operands.numeric > 1).map(|operands| {
        let answers = folds.par_iter().map(|held| Some(&Fitted::new(&operands, labels, &!held)?.answers() & held));
        let answers = answers.collect::<Option<Vec<Bits>>>()?;
        Some((answers.iter().fold(Bits::none(labels.len()), |all, answers| &all | answers), operands))
    });
    let errors = |answers: &Bits| folds.iter().map(|held| (answers ^ labels).count_and(held)).sum::<usize>();
    let (held_out, operands) = tried.flatten().min_by_key(|(answers, _)| errors(answers))?;
    let sketch = Fitted::new(&operands, labels, &Bits::all(labels.len()))?.sketch(&operands, columns)?;
    Some(Smooth { sketch, held_out })
}

struct Fitted {
    boundary: Boundary,
    /// The rows on which the sum reaches its bound, and those on which it is unknown.
    above: Bits,
    unknown: Bits,
    /// The answer where it is unknown.
    otherwise: bool,
}

impl Fitted {
    fn new(operands: &Operands, labels: &Bits, taught: &Bits) -> Option<Fitted> {
        let boundary = operands.with_numbers(|numbers| numbers.boundary(&taught.ones().collect_vec()))?;
        let sum = |row| boundary.weights.iter().map(|&(at, weight)| weight as f64 * operands.value(at, row)).sum();
        let sums: Vec<f64> = (0..labels.len()).map(sum).collect();
        let unknown = Bits::from_slice(&sums, |sum| sum.is_nan());
        let voters = Some(&unknown & taught).filter(Bits::any).unwrap_or_else(|| taught.clone());
        let otherwise = 2 * voters.count_and(labels) > voters.count();
        Some(Fitted { above: Bits::from_slice(&sums, |&sum| sum >= boundary.bound), boundary, unknown, otherwise })
    }

    fn answers(&self) -> Bits {
        if self.otherwise { &self.above | &self.unknown } else { self.above.clone() }
    }

    /// A test of the sum that is false where it is unknown, with a little room to fall on a round number.
    fn sketch(&self, operands: &Operands, columns: &mut dyn Evaluate) -> Option<Sketch> {
        let (sum, length) = operands.spelled(&self.boundary.weights);
        let scale = Scale::new(sum.clone(), &columns.sum(&sum));
        let ranks = |rows: &Bits| rows.ones().map(|row| scale.ranks[row]).minmax().into_option();
        let (trues, falses) = (ranks(&self.above)?, ranks(&(!&self.above).without(&self.unknown))?);
        let rising = trues.1 > falses.1;
        let (first, room) = (if rising { trues.0 } else { falses.0 }, scale.values.len() as u32 / 400);
        let (below, above) = (first.checked_sub(1)?.saturating_sub(room), (first + room).min(trues.1.max(falses.1)));
        let cut = Cut { below, above, upper: rising != self.otherwise };
        let (feature, column) = (scale.feature(cut), scale.column(cut).into());
        let test = Candidate { feature, column, length: length + Length::bits(8.0), cut: Some((scale.into(), cut)) };
        Some(Sketch::rule(true, [(test, !self.otherwise)]))
    }
}
