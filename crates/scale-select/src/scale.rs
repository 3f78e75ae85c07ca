//! Numbers, and where to cut them.

use scale_core::{Bits, Comparison, Feature, Number, Quantity, Sum};

/// A weighted sum's value on each example, by rank.
#[derive(Clone, Debug)]
pub struct Scale {
    /// What is measured.
    pub sum: Sum,
    /// The values that occur, in order.
    pub values: Vec<Number>,
    /// Each example's index into `values`, or [`Scale::UNKNOWN`].
    pub ranks: Vec<u32>,
    /// Whether some example has no value.
    pub has_unknown: bool,
}

/// A threshold on a [`Scale`], between the ranks `below` and `above`, which are as close as the examples force them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cut {
    /// The highest rank that must fall below it.
    pub below: u32,
    /// The lowest rank that must fall above it.
    pub above: u32,
    /// Whether the feature holds above it, or below.
    pub upper: bool,
}

impl Scale {
    /// The rank of an example that has no value.
    pub const UNKNOWN: u32 = u32::MAX;

    /// Ranks the value of `sum` on each example.
    pub fn new(sum: Sum, numbers: &[Option<Number>]) -> Scale {
        let (values, ranks) = rank_small(numbers).unwrap_or_else(|| rank(numbers));
        Scale { sum, values, ranks, has_unknown: numbers.contains(&None) }
    }

    /// The same values and cuts, on only some of the examples.
    pub fn pick(&self, rows: &[u32]) -> Scale {
        let ranks = rows.iter().map(|&row| self.ranks[row as usize]).collect();
        Scale { sum: self.sum.clone(), values: self.values.clone(), ranks, has_unknown: self.has_unknown }
    }

    /// The rows on which a cut's feature holds.
    pub fn column(&self, cut: Cut) -> Bits {
        let first = self.first_above(cut);
        let (from, count) = if cut.upper { (first, self.values.len() as u32 - first) } else { (0, first) };
        Bits::from_slice(&self.ranks, |rank| rank.wrapping_sub(from) < count)
    }

    /// The rows at or above each of `firsts`, which are sorted ranks.
    pub fn columns_above(&self, firsts: &[u32]) -> Vec<Bits> {
        let mut bands = vec![firsts.len(); self.values.len()];
        firsts.iter().enumerate().for_each(|(band, &first)| bands[first as usize..].fill(band));
        let mut columns = vec![Bits::none(self.ranks.len()); firsts.len() + 1];
        for (row, &rank) in self.ranks.iter().enumerate() {
            columns[bands.get(rank as usize).copied().unwrap_or(firsts.len())].insert(row);
        }
        columns.pop();
        for band in (1..columns.len()).rev() {
            let (lower, upper) = columns.split_at_mut(band);
            lower[band - 1] |= &upper[0];
        }
        columns
    }

    /// The lowest rank on the upper side of a cut's bound.
    pub fn first_above(&self, cut: Cut) -> u32 {
        let bound = self.bound(cut);
        self.values.partition_point(|&value| if cut.upper { value < bound } else { value <= bound }) as u32
    }

    /// The test that a cut stands for.
    pub fn feature(&self, cut: Cut) -> Feature {
        match (self.sum.as_slice(), self.bound(cut), cut.upper) {
            ([(1, Quantity::Count(quantified))], Number::Whole(1), true) => Feature::Exists(quantified.clone()),
            (_, bound, true) => Feature::Compare(self.sum.clone(), Comparison::AtLeast, bound),
            (_, bound, false) => Feature::Compare(self.sum.clone(), Comparison::AtMost, bound),
        }
    }

    /// The roundest number near the middle of the gap. Where a difference changes sign, the cut is at zero.
    fn bound(&self, cut: Cut) -> Number {
        let (low, high) = (self.values[cut.below as usize], self.values[cut.above as usize]);
        let zero = Number::Whole(0);
        if (self.sum.len() > 1 || matches!(self.sum[0].1, Quantity::Count(_))) && low <= zero && zero <= high {
            let counts = self.sum.iter().all(|(_, quantity)| quantity.body().is_some());
            let least = if counts { Number::Whole(1) } else { Number::Real(f64::MIN_POSITIVE) };
            return match cut.upper {
                true if low == zero => least,
                false if high == zero => zero.add_scaled(-1, least),
                _ => zero,
            };
        }
        let fits =
            |bound: &Number| if cut.upper { low < *bound && *bound <= high } else { low <= *bound && *bound < high };
        roundest(low, high).find(fits).unwrap_or(if cut.upper { high } else { low })
    }

    /// The cut that makes the fewest errors when the feature should hold on the `wanted` ones of `rows`.
    pub fn best_cut(&self, rows: &Bits, wanted: &Bits, upper: bool) -> Option<Cut> {
        let known = rows.ones().filter(|&row| self.ranks[row] != Scale::UNKNOWN);
        let mut sorted: Vec<(u32, bool)> = known.map(|row| (self.ranks[row], wanted.get(row) == upper)).collect();
        sorted.sort_unstable();
        let (mut errors, mut best) = (0i64, None);
        for pair in sorted.windows(2) {
            errors += if pair[0].1 { 1 } else { -1 };
            let rank = (errors, std::cmp::Reverse(pair[1].0 - pair[0].0));
            if pair[0].0 != pair[1].0 && best.is_none_or(|(known, _)| rank < known) {
                best = Some((rank, Cut { below: pair[0].0, above: pair[1].0, upper }));
            }
        }
        best.map(|(_, cut)| cut)
    }
}

/// Numbers in the middle of the gap from `low` to `high`, the roundest first.
fn roundest(low: Number, high: Number) -> impl Iterator<Item = Number> {
    let gap = high.distance(low).to_f64();
    let top = gap.log10().clamp(-300.0, 300.0).ceil() as i32 + 1;
    (top - 4..=top).rev().filter_map(move |digits| match (low, high) {
        (Number::Whole(low), Number::Whole(high)) => {
            let (step, middle) =
                (10i128.checked_pow(digits.try_into().ok()?)?, (i128::from(low) + i128::from(high)) / 2);
            let near = (middle + step / 2).div_euclid(step) * step;
            ((near - middle).abs() as f64 <= gap * 0.5).then_some(Number::Whole(near.try_into().ok()?))
        }
        _ => {
            let (middle, power) = (low.to_f64().midpoint(high.to_f64()), 10f64.powi(digits.abs()));
            let near = if digits < 0 { (middle * power).round() / power } else { (middle / power).round() * power };
            ((near - middle).abs() <= gap * 0.501).then_some(Number::from_f64(near))
        }
    })
}

/// Ranks whole numbers of a short range by counting.
fn rank_small(numbers: &[Option<Number>]) -> Option<(Vec<Number>, Vec<u32>)> {
    const RANGE: i64 = 512;
    let Some(Number::Whole(first)) = numbers.iter().flatten().next() else { return None };
    let lowest = first.checked_sub(RANGE / 2)?;
    let mut slots = [Scale::UNKNOWN; RANGE as usize + 1];
    let mut ranks = Vec::with_capacity(numbers.len());
    for number in numbers {
        let slot = match number {
            None => RANGE,
            Some(Number::Whole(n)) => n.checked_sub(lowest).filter(|slot| (0..RANGE).contains(slot))?,
            Some(Number::Real(_)) => return None,
        };
        slots[slot as usize] = 0;
        ranks.push(slot as u32);
    }
    let mut values = Vec::new();
    for (slot, rank) in (0..RANGE).zip(&mut slots).filter(|(_, rank)| **rank == 0) {
        *rank = values.len() as u32;
        values.push(Number::Whole(lowest + slot));
    }
    slots[RANGE as usize] = Scale::UNKNOWN;
    ranks.iter_mut().for_each(|rank| *rank = slots[*rank as usize]);
    Some((values, ranks))
}

fn rank(numbers: &[Option<Number>]) -> (Vec<Number>, Vec<u32>) {
    let mut sorted: Vec<(Number, u32)> = numbers.iter().zip(0..).filter_map(|(n, row)| Some(((*n)?, row))).collect();
    sorted.sort_unstable_by_key(|pair| pair.0);
    let (mut values, mut ranks) = (Vec::new(), vec![Scale::UNKNOWN; numbers.len()]);
    for run in sorted.chunk_by(|a, b| a.0 == b.0) {
        run.iter().for_each(|&(_, row)| ranks[row as usize] = values.len() as u32);
        values.push(run[0].0);
    }
    (values, ranks)
}

#[cfg(test)]
mod tests {
    use scale_core::{Property, Var};

    use super::*;

    fn scale(numbers: &[Option<Number>]) -> Scale {
        Scale::new(vec![(1, Quantity::Number(Property::Identity(Var::Arg(0))))], numbers)
    }

    #[test]
    fn counting_ranks_as_sorting_does() {
        let numbers: Vec<_> = (0..200).map(|n| (n % 9 != 0).then_some(Number::Whole(n * n % 37 - 9))).collect();
        assert_eq!(rank_small(&numbers), Some(rank(&numbers)));
    }

    #[test]
    fn a_cut_falls_on_a_round_number_in_the_gap() {
        let bound = |low: f64, high: f64, upper| {
            scale(&[low, high].map(|x| Some(Number::from_f64(x)))).bound(Cut { below: 0, above: 1, upper })
        };
        assert_eq!(bound(4.0, 5.0, true), Number::Whole(5));
        assert_eq!(bound(4.0, 5.0, false), Number::Whole(4));
        assert_eq!(bound(973.0, 1041.0, true), Number::Whole(1000));
        assert_eq!(bound(0.28, 0.33, true), Number::Real(0.3));
    }

    #[test]
    fn columns_match_their_cuts() {
        let scale = scale(&(0..100).map(|n| (n % 7 != 0).then_some(Number::Whole(n % 10))).collect::<Vec<_>>());
        let cut = |above: u32| scale.column(Cut { below: above - 1, above, upper: true });
        assert_eq!(scale.columns_above(&[2, 5, 9]), [cut(2), cut(5), cut(9)]);
    }
}
