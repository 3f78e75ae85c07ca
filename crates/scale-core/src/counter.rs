//! Adding up bit columns, 64 rows at a time.

use crate::{Bits, Unit};

/// One counter a row, stored as one column for each binary digit.
#[derive(Clone, Debug)]
pub struct Counter {
    digits: Vec<Vec<u64>>,
    len: usize,
}

impl Counter {
    /// `len` counters at zero.
    pub fn new(len: usize) -> Counter {
        Counter { digits: Vec::new(), len }
    }

    /// Adds `weight` to each row that is true in `column`.
    pub fn add(&mut self, column: &Bits, weight: u32) {
        for lowest in (0..u32::BITS as usize).filter(|digit| weight >> digit & 1 == 1) {
            let mut carry = column.words().to_vec();
            for digit in lowest.. {
                if carry.iter().all(|&word| word == 0) {
                    break;
                }
                if self.digits.len() <= digit {
                    self.digits.resize(digit + 1, vec![0; carry.len()]);
                }
                self.digits[digit].iter_mut().zip(&mut carry).for_each(|(sum, c)| (*sum, *c) = (*sum ^ *c, *sum & *c));
            }
        }
    }

    /// The rows whose count is at least `bound`.
    pub fn at_least(&self, bound: i64) -> Bits {
        if bound > 0 && bound.ilog2() as usize >= self.digits.len() {
            return Bits::none(self.len);
        }
        let mut reached = vec![u64::MAX; self.len.div_ceil(64)];
        for (at, digit) in self.digits.iter().enumerate() {
            let needed = bound.max(0) >> at & 1 == 1;
            reached.iter_mut().zip(digit).for_each(|(r, d)| *r = if needed { *r & d } else { *r | d });
        }
        Bits::from_words(reached, self.len)
    }

    /// Every row's count.
    pub fn counts(&self) -> Vec<i64> {
        let mut counts = vec![0; self.len];
        for (at, digit) in self.digits.iter().enumerate() {
            for (chunk, word) in counts.chunks_mut(64).zip(digit) {
                chunk.iter_mut().enumerate().for_each(|(bit, count)| *count |= ((word >> bit & 1) << at) as i64);
            }
        }
        counts
    }
}

impl Unit {
    /// The unit's answer on `len` rows, given the column of each input.
    pub fn apply(&self, len: usize, columns: &[impl AsRef<Bits>]) -> Bits {
        let literals = || self.inputs.iter().zip(columns).map(|(input, column)| (input.weight, column.as_ref()));
        let Some(answer) = [true, false].into_iter().find(|&answer| self.needs_all(answer)) else {
            return self.count(len, columns).at_least(self.threshold.saturating_sub(self.lowest_sum()));
        };
        let mut all = vec![u64::MAX; len.div_ceil(64)];
        for (weight, column) in literals() {
            let flip = if (weight > 0) == answer { 0 } else { u64::MAX };
            all.iter_mut().zip(column.words()).for_each(|(word, bits)| *word &= bits ^ flip);
        }
        if !answer {
            all.iter_mut().for_each(|word| *word = !*word);
        }
        Bits::from_words(all, len)
    }

    /// The unit's margin on `len` rows, given the column of each input.
    pub fn margins(&self, len: usize, columns: &[impl AsRef<Bits>]) -> Vec<i64> {
        let offset = self.lowest_sum().saturating_sub(self.threshold);
        self.count(len, columns).counts().into_iter().map(|count| count.saturating_add(offset)).collect()
    }

    /// The sum above [`Unit::lowest_sum`].
    fn count(&self, len: usize, columns: &[impl AsRef<Bits>]) -> Counter {
        let mut counter = Counter::new(len);
        for (input, column) in self.inputs.iter().zip(columns) {
            match input.weight {
                0.. => counter.add(column.as_ref(), input.weight.unsigned_abs()),
                _ => counter.add(&!column.as_ref(), input.weight.unsigned_abs()),
            }
        }
        counter
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use crate::{Bits, ConceptId, Feature, Input, Unit};

    #[test]
    fn units_over_columns_agree_with_their_margins_row_by_row() {
        let columns: Vec<_> = (0..4).map(|bit| Arc::new(Bits::from_fn(100, |row| row >> bit & 1 == 1))).collect();
        for weights in [[1, 1, 1, 1], [1, -1, -1, 1], [5, -3, 2, 0], [-9, -1, 70, 3]] {
            for threshold in -12..76 {
                let input = |(at, weight)| Input { feature: Feature::concept(ConceptId(at), []), weight };
                let unit = Unit { inputs: (0..).zip(weights).map(input).collect(), threshold };
                let margin = |row: usize| (0..4).map(|i| i64::from(weights[i]) * (row as i64 >> i & 1)).sum::<i64>();
                assert_eq!(unit.apply(100, &columns), Bits::from_fn(100, |row| margin(row) >= threshold));
                assert!(unit.margins(100, &columns).into_iter().eq((0..100).map(|row| margin(row) - threshold)));
            }
        }
    }
}
