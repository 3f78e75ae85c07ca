//! Rows that each bind some variables for one example, and what a set of them says about the labels.

use multiversion::multiversion;
use scale_core::Bits;

use crate::Entropy;

/// Counts from this up are not told apart.
const MOST_COUNTED: usize = 63;

/// A number for each group of examples. Group `2 × cell + label` holds the examples of one cell with one label.
pub type Hits = [u32; 2 * Bindings::CELLS];

/// The rows of one group: from its first word on, the bits that end an example's rows and the bits before those.
#[derive(Clone, Debug, Default)]
struct Group {
    first: usize,
    words: Vec<(u64, u64)>,
}

/// Which rows belong to which example. The rows of an example are consecutive, and so are the examples of a group.
#[derive(Clone)]
pub struct Bindings {
    groups: Vec<Group>,
    /// The group of each example, and the end of its rows.
    ends: Vec<(u8, u32)>,
    sizes: Hits,
    entropy: Entropy,
}

impl Bindings {
    /// The most cells into which the examples may be divided.
    pub const CELLS: usize = 6;

    /// From the group and the number of rows of each example, in order.
    pub fn new(examples: impl IntoIterator<Item = (u8, usize)>) -> Bindings {
        let (mut groups, mut ends, mut sizes, mut row) = (Vec::<Group>::new(), Vec::new(), Hits::default(), 0);
        for (group, rows) in examples {
            let at = usize::from(group);
            groups.resize_with(groups.len().max(at + 1), || Group { first: row / 64, words: Vec::new() });
            let (Group { first, words }, end) = (&mut groups[at], row + rows);
            while row < end {
                let (bit, count) = (row % 64, (64 - row % 64).min(end - row));
                words.resize(words.len().max(row / 64 - *first + 1), (0, 0));
                let last = u64::from(row + count == end) << (bit + count - 1);
                let word = &mut words[row / 64 - *first];
                *word = (word.0 | last, word.1 | (u64::MAX >> (64 - count) << bit) & !last);
                row += count;
            }
            sizes[at] += 1;
            ends.push((group, end as u32));
        }
        Bindings { groups, ends, sizes, entropy: Entropy::default() }
    }

    /// The number of examples.
    pub fn examples(&self) -> usize {
        self.ends.len()
    }

    /// For each group, the examples that have one of `rows`.
    pub fn hits(&self, rows: &Bits) -> Hits {
        self.split(rows, rows)[1]
    }

    /// For each group, the examples that have one of `rows` outside `column`, and those that have one inside it.
    pub fn split(&self, rows: &Bits, column: &Bits) -> [Hits; 2] {
        split(&self.groups, rows.words(), column.words())
    }

    /// All the rows of the examples with this label, out of `len`.
    pub fn labelled(&self, label: bool, len: usize) -> Bits {
        let mut rows = vec![0; len.div_ceil(64)];
        for group in self.groups.iter().skip(label.into()).step_by(2) {
            rows[group.first..].iter_mut().zip(&group.words).for_each(|(word, (ends, inner))| *word |= ends | inner);
        }
        Bits::from_words(rows, len)
    }

    /// The bits saved, within the cells, by knowing which examples are among the `hits`.
    pub fn gain(&self, hits: &Hits) -> f64 {
        let cells = self.sizes.chunks_exact(2).zip(hits.chunks_exact(2)).take(self.groups.len().div_ceil(2));
        cells.map(|(all, hit)| self.saved(all, hit[0], hit[1])).sum()
    }

    /// The bits that the labels take within the cells, which is the most that can be saved.
    pub fn entropy(&self) -> f64 {
        self.sizes.chunks_exact(2).map(|all| self.entropy.of(all[1], all[0])).sum()
    }

    /// The most that any subset of the `hits` could gain.
    pub fn bound(&self, hits: &Hits) -> f64 {
        let cells = self.sizes.chunks_exact(2).zip(hits.chunks_exact(2));
        cells.map(|(all, hit)| self.saved(all, hit[0], 0).max(self.saved(all, 0, hit[1]))).sum()
    }

    #[inline]
    fn saved(&self, all: &[u32], negatives: u32, positives: u32) -> f64 {
        let of = |positives, negatives| self.entropy.of(positives, negatives);
        of(all[1], all[0]) - of(positives, negatives) - of(all[1] - positives, all[0] - negatives)
    }

    /// The best gain from having at least so many of `rows`, over all numbers from two, with its hits.
    pub fn counted(&self, rows: &Bits) -> (f64, Hits) {
        let words = rows.words();
        let (mut histogram, mut most) = ([Hits::default(); MOST_COUNTED + 1], 0);
        let (mut word, mut whole, mut before) = (0, 0, 0);
        for &(group, end) in &self.ends {
            while word < end as usize / 64 {
                (word, whole) = (word + 1, whole + words[word].count_ones());
            }
            let upto = whole + words.get(word).map_or(0, |last| (last & ((1 << (end % 64)) - 1)).count_ones());
            let count = ((upto - before) as usize).min(MOST_COUNTED);
            histogram[count][usize::from(group)] += 1;
            (before, most) = (upto, most.max(count));
        }
        let (mut hits, mut best) = (Hits::default(), (0.0, Hits::default()));
        for examples in histogram[..=most].iter().skip(2).rev() {
            hits.iter_mut().zip(examples).for_each(|(hit, more)| *hit += more);
            let gain = self.gain(&hits);
            best = if gain > best.0 { (gain, hits) } else { best };
        }
        best
    }

    /// The group and the rows of each example.
    pub fn spans(&self) -> impl Iterator<Item = (u8, std::ops::Range<usize>)> {
        self.ends
            .iter()
            .scan(0, |start, &(group, end)| Some((group, std::mem::replace(start, end as usize)..end as usize)))
    }
}

/// Adding ones to all but the last row of an example carries into the last exactly when one of them is set.
#[multiversion(targets("x86_64+bmi1+popcnt", "x86_64+popcnt"))]
fn split(groups: &[Group], rows: &[u64], column: &[u64]) -> [Hits; 2] {
    let mut hits = [Hits::default(); 2];
    for (at, group) in groups.iter().enumerate() {
        let (mut carries, mut counts) = ([0u128; 2], [0; 2]);
        for ((&(ends, inner), row), word) in group.words.iter().zip(&rows[group.first..]).zip(&column[group.first..]) {
            for (side, set) in [row & !word, row & word].into_iter().enumerate() {
                let sum = u128::from(set & inner) + u128::from(inner) + carries[side];
                carries[side] = sum >> 64;
                counts[side] += ((sum as u64 | set) & ends).count_ones();
            }
        }
        (hits[0][at], hits[1][at]) = counts.into();
    }
    hits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn carries_find_the_examples_that_a_plain_loop_finds() {
        let examples: Vec<(u8, usize)> =
            (0..300).map(|at| ((at / 70) as u8, [0, 1, 3, 64, 2, 150, 0][at % 7])).collect();
        let bindings = Bindings::new(examples.iter().copied());
        let len = examples.iter().map(|example| example.1).sum();
        for rarity in [2, 17, 131] {
            let (rows, column) =
                (Bits::from_fn(len, |row| row * row % rarity == 1), Bits::from_fn(len, |row| row % 3 == 0));
            let mut expected = [Hits::default(); 2];
            for ((group, mut span), side) in bindings.spans().flat_map(|span| [(span.clone(), 0), (span, 1)]) {
                let hit = span.any(|row| rows.get(row) && column.get(row) == (side == 1));
                expected[side][usize::from(group)] += u32::from(hit);
            }
            assert_eq!(bindings.split(&rows, &column), expected);
        }
    }

    #[test]
    fn counting_finds_the_number_that_parts_the_labels() {
        let bindings = Bindings::new((0..40).map(|at| (u8::from(at >= 20), at % 5 + at / 20 * 5)));
        let (gain, hits) = bindings.counted(&Bits::all(180));
        assert_eq!((gain.round(), &hits[..2]), (40.0, &[0, 20][..]));
    }
}
