//! Columns of bits, one bit a row.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, Not};

use multiversion::multiversion;

/// A set of rows. Bits past the last row are always zero.
///
/// ```
/// use scale_core::Bits;
///
/// let even = Bits::from_fn(10, |row| row % 2 == 0);
/// let small = Bits::from_fn(10, |row| row < 4);
/// assert_eq!((&even & &small).ones().collect::<Vec<_>>(), [0, 2]);
/// assert_eq!(even.count_and(&!&small), 3);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bits {
    words: Vec<u64>,
    len: usize,
}

impl Bits {
    /// `len` rows, all false.
    pub fn none(len: usize) -> Bits {
        Bits { words: vec![0; len.div_ceil(64)], len }
    }

    /// `len` rows, all true.
    pub fn all(len: usize) -> Bits {
        Bits::from_words(vec![u64::MAX; len.div_ceil(64)], len)
    }

    /// The first `len` bits of `words`, lowest bit first.
    #[inline]
    pub fn from_words(mut words: Vec<u64>, len: usize) -> Bits {
        words.resize(len.div_ceil(64), 0);
        if let Some(last) = words.last_mut().filter(|_| !len.is_multiple_of(64)) {
            *last &= (1 << (len % 64)) - 1;
        }
        Bits { words, len }
    }

    /// The rows for which `test` holds. It is asked about each row once, in order.
    #[inline]
    pub fn from_fn(len: usize, mut test: impl FnMut(usize) -> bool) -> Bits {
        let word = |start: usize| (start..len.min(start + 64)).fold(0, |w, row| w | u64::from(test(row)) << (row % 64));
        Bits { words: (0..len).step_by(64).map(word).collect(), len }
    }

    /// The items for which `test` holds.
    #[inline]
    pub fn from_slice<T>(items: &[T], mut test: impl FnMut(&T) -> bool) -> Bits {
        let word = |chunk: &[T]| chunk.iter().enumerate().fold(0, |w, (at, item)| w | u64::from(test(item)) << at);
        Bits { words: items.chunks(64).map(word).collect(), len: items.len() }
    }

    /// The given rows out of `len`.
    pub fn from_rows(len: usize, rows: impl IntoIterator<Item = usize>) -> Bits {
        let mut bits = Bits::none(len);
        rows.into_iter().for_each(|row| bits.insert(row));
        bits
    }

    /// The number of rows, true or false.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no rows at all.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The bits, 64 rows a word.
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// Whether `row` is true.
    #[inline]
    pub fn get(&self, row: usize) -> bool {
        self.words[row / 64] >> (row % 64) & 1 == 1
    }

    /// Makes `row` true.
    #[inline]
    pub fn insert(&mut self, row: usize) {
        debug_assert!(row < self.len);
        self.words[row / 64] |= 1 << (row % 64);
    }

    /// The 64 rows from `start` as one word, with zeros past the end.
    #[inline]
    pub fn word_at(&self, start: usize) -> u64 {
        let word = |at: usize| u128::from(self.words.get(at).copied().unwrap_or(0));
        ((word(start / 64 + 1) << 64 | word(start / 64)) >> (start % 64)) as u64
    }

    /// Whether some row is true.
    pub fn any(&self) -> bool {
        self.words.iter().any(|&word| word != 0)
    }

    /// The number of true rows.
    pub fn count(&self) -> usize {
        count_and(&self.words, &self.words)
    }

    /// The number of rows true in both.
    pub fn count_and(&self, other: &Bits) -> usize {
        count_and(&self.words, &other.words)
    }

    /// The true rows, in order.
    pub fn ones(&self) -> impl Iterator<Item = usize> + '_ {
        self.words.iter().enumerate().flat_map(|(at, &word)| {
            std::iter::successors((word != 0).then_some(word), |w| Some(w & (w - 1)).filter(|&rest| rest != 0))
                .map(move |w| at * 64 + w.trailing_zeros() as usize)
        })
    }

    /// The rows true here and false in `other`.
    pub fn without(&self, other: &Bits) -> Bits {
        self.zip(other, |a, b| a & !b)
    }

    /// The rows true here on which `other` equals `sign`.
    pub fn where_is(&self, other: &Bits, sign: bool) -> Bits {
        if sign { self & other } else { self.without(other) }
    }

    /// A new column whose row `i` is this one's row `rows[i]`.
    pub fn pick(&self, rows: &[u32]) -> Bits {
        Bits::from_slice(rows, |&row| self.get(row as usize))
    }

    /// Exchanges the rows and columns of a square of bits, by swapping ever smaller quadrants.
    pub fn transpose(square: &mut [u64; 64]) {
        let mut low = u64::MAX;
        for width in [32, 16, 8, 4, 2, 1] {
            low ^= low << width;
            for pair in square.chunks_exact_mut(2 * width) {
                let (upper, lower) = pair.split_at_mut(width);
                for (a, b) in upper.iter_mut().zip(lower) {
                    let swapped = (*a >> width ^ *b) & low;
                    (*a, *b) = (*a ^ swapped << width, *b ^ swapped);
                }
            }
        }
    }

    fn zip(&self, other: &Bits, combine: impl Fn(u64, u64) -> u64) -> Bits {
        debug_assert_eq!(self.len, other.len);
        Bits { words: self.words.iter().zip(&other.words).map(|(&a, &b)| combine(a, b)).collect(), len: self.len }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vpopcntdq", "x86_64+avx2+popcnt", "x86_64+popcnt"))]
fn count_and(a: &[u64], b: &[u64]) -> usize {
    a.iter().zip(b).map(|(a, b)| (a & b).count_ones() as usize).sum()
}

macro_rules! operator {
    ($trait:ident $method:ident $op:tt $(, $assign_trait:ident $assign:ident)?) => {
        impl $trait for &Bits {
            type Output = Bits;

            fn $method(self, other: &Bits) -> Bits {
                self.zip(other, |a, b| a $op b)
            }
        }

        $(impl $assign_trait<&Bits> for Bits {
            fn $assign(&mut self, other: &Bits) {
                self.words.iter_mut().zip(&other.words).for_each(|(a, b)| a.$assign(b));
            }
        })?
    };
}

operator!(BitAnd bitand &, BitAndAssign bitand_assign);
operator!(BitOr bitor |, BitOrAssign bitor_assign);
operator!(BitXor bitxor ^);

impl Not for &Bits {
    type Output = Bits;

    fn not(self) -> Bits {
        Bits::from_words(self.words.iter().map(|word| !word).collect(), self.len)
    }
}

impl AsRef<Bits> for Bits {
    fn as_ref(&self) -> &Bits {
        self
    }
}

impl FromIterator<bool> for Bits {
    fn from_iter<I: IntoIterator<Item = bool>>(rows: I) -> Bits {
        Bits::from_slice(&rows.into_iter().collect::<Vec<_>>(), |&row| row)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn transposing_exchanges_rows_and_columns() {
        let square: [u64; 64] = std::array::from_fn(|row| (row as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let mut turned = square;
        Bits::transpose(&mut turned);
        assert!(itertools::iproduct!(0..64, 0..64).all(|(a, b)| square[a] >> b & 1 == turned[b] >> a & 1));
    }

    #[test]
    fn operations_agree_with_one_row_at_a_time() {
        for len in [0, 1, 63, 64, 65, 700] {
            let (a, b) = (|row: usize| row.is_multiple_of(3), |row: usize| row * row % 7 < 3);
            let (x, y) = (Bits::from_fn(len, a), Bits::from_fn(len, b));
            assert_eq!(x.count_and(&y), (0..len).filter(|&row| a(row) && b(row)).count());
            assert_eq!(!&x, (0..len).map(|row| !a(row)).collect());
            assert!(x.without(&y).ones().eq((0..len).filter(|&row| a(row) && !b(row))));
            for start in 0..len {
                let expected = Bits::from_fn(64, |at| start + at < len && b(start + at));
                assert_eq!(y.word_at(start), expected.words()[0]);
            }
        }
    }
}
