//! Screens thousands of features against one set of examples at once.
//!
//! The features are stored transposed: each tuple has one bit for every feature. Adding up the rows of some tuples
//! with bit-sliced counters then counts 512 features in a few instructions a row.

use std::sync::Arc;

use multiversion::multiversion;
use scale_core::Bits;

/// The words of one row of a block: one cache line.
const WORDS: usize = 8;
const LANES: usize = 64 * WORDS;
/// Binary digits in each counter.
const DIGITS: usize = 12;

type Row = [u64; WORDS];

/// Columns over a fixed set of tuples.
#[derive(Clone, Debug, Default)]
pub struct Screen {
    columns: Vec<Arc<Bits>>,
    /// For each 512 columns, one row a tuple.
    blocks: Vec<Vec<Row>>,
}

impl Screen {
    /// The most pairs of tuples in one comparison.
    pub const MOST_PAIRS: usize = (1 << (DIGITS - 1)) - 1;

    /// The columns, in the order added.
    pub fn columns(&self) -> &[Arc<Bits>] {
        &self.columns
    }

    /// Adds columns, all of the same length.
    pub fn extend(&mut self, columns: impl IntoIterator<Item = Arc<Bits>>) {
        let first_group = self.columns.len() / 64;
        self.columns.extend(columns);
        let words = self.columns.first().map_or(0, |column| column.words().len());
        self.blocks.resize_with(self.columns.len().div_ceil(LANES), || vec![[0; WORDS]; 64 * words]);
        for (group, columns) in self.columns.chunks(64).enumerate().skip(first_group) {
            for (word, rows) in self.blocks[group / WORDS].chunks_mut(64).enumerate() {
                let mut square = [0; 64];
                square.iter_mut().zip(columns).for_each(|(bits, column)| *bits = column.words()[word]);
                Bits::transpose(&mut square);
                rows.iter_mut().zip(square).for_each(|(row, bits)| row[group % WORDS] = bits);
            }
        }
    }

    /// The columns from `first` on that hold of the first tuples of `pairs` more often than of the second, or less
    /// often, by at least `least`. Each comes with that difference, without its sign.
    pub fn differing(&self, pairs: &[(u32, u32)], first: usize, least: u32) -> Vec<(u32, usize)> {
        assert!(pairs.len() <= Screen::MOST_PAIRS);
        let (mut found, even) = (Vec::new(), pairs.len() as u32);
        for (block, rows) in self.blocks.iter().enumerate().skip(first / LANES) {
            let digits = count(rows, pairs);
            for word in 0..WORDS {
                let high = at_least(&digits, word, even + least);
                let mut lanes = if least <= even { high | !at_least(&digits, word, even - least + 1) } else { high };
                while lanes != 0 {
                    let lane = lanes.trailing_zeros();
                    lanes &= lanes - 1;
                    let count: u32 = (0..DIGITS).map(|at| ((digits[at][word] >> lane & 1) << at) as u32).sum();
                    found.push((count.abs_diff(even), block * LANES + word * 64 + lane as usize));
                }
            }
        }
        found.retain(|(_, column)| (first..self.columns.len()).contains(column));
        found
    }
}

fn at_least(digits: &[Row; DIGITS], word: usize, bound: u32) -> u64 {
    let start = if bound >> DIGITS == 0 { u64::MAX } else { return 0 };
    (0..DIGITS).fold(start, |ok, at| if bound >> at & 1 == 1 { ok & digits[at][word] } else { ok | digits[at][word] })
}

/// For each lane, the first tuples of which it holds plus the second of which it does not.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn count(rows: &[Row], pairs: &[(u32, u32)]) -> [Row; DIGITS] {
    /// Adds two rows to a digit, and returns the carry.
    #[inline(always)]
    fn add(digit: &mut Row, a: Row, b: Row) -> Row {
        let mut carry = [0; WORDS];
        for at in 0..WORDS {
            let odd = a[at] ^ b[at];
            carry[at] = a[at] & b[at] | odd & digit[at];
            digit[at] ^= odd;
        }
        carry
    }
    let mut digits = [[0; WORDS]; DIGITS];
    for four in pairs.chunks(4) {
        let mut twos = [[0; WORDS]; 4];
        for (two, &(first, second)) in twos.iter_mut().zip(four) {
            let mut opposite = rows[second as usize];
            opposite.iter_mut().for_each(|word| *word = !*word);
            *two = add(&mut digits[0], rows[first as usize], opposite);
        }
        let fours = [add(&mut digits[1], twos[0], twos[1]), add(&mut digits[1], twos[2], twos[3])];
        let mut carry = add(&mut digits[2], fours[0], fours[1]);
        for digit in &mut digits[3..] {
            carry = add(digit, carry, [0; WORDS]);
        }
    }
    digits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn screening_finds_what_counting_each_column_finds() {
        let column = |seed: usize| Arc::new(Bits::from_fn(300, |row| (row * 31 + seed * 17) * (row + seed) % 101 < 50));
        let mut screen = Screen::default();
        screen.extend((0..70).map(column));
        screen.extend((70..700).map(column));
        let pairs: Vec<(u32, u32)> = (0..203).map(|at| (at * 7 % 300, at * at % 300)).collect();
        for (first, least) in [(0, 1), (0, 15), (600, 8), (0, 250)] {
            let difference = |column: &Bits| {
                let holds = |row: u32| i32::from(column.get(row as usize));
                pairs.iter().map(|&(a, b)| holds(a) - holds(b)).sum::<i32>().unsigned_abs()
            };
            let all = (first..700).map(|at| (difference(&screen.columns()[at]), at));
            assert_eq!(
                screen.differing(&pairs, first, least),
                all.filter(|found| found.0 >= least).collect::<Vec<_>>()
            );
        }
    }
}
