//! Sets of examples split by label, against which candidates are counted.

use multiversion::multiversion;
use scale_core::Bits;

use crate::Candidate;

/// The number of true and of false examples in some set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Split {
    /// Those labelled true.
    pub positives: u32,
    /// Those labelled false.
    pub negatives: u32,
}

impl Split {
    /// The examples of this set that are not in its `part`.
    pub fn less(self, part: Split) -> Split {
        Split { positives: self.positives - part.positives, negatives: self.negatives - part.negatives }
    }

    /// Whether it holds both labels.
    pub fn is_mixed(self) -> bool {
        self.positives > 0 && self.negatives > 0
    }
}

/// A set of rows, stored so that counting skips its empty words.
#[derive(Clone, Debug)]
enum Mask {
    Run { start: usize, words: Vec<u64> },
    Scattered(Vec<(u32, u64)>),
}

impl Mask {
    fn new(rows: &Bits) -> Mask {
        let words = rows.words();
        let filled: Vec<(u32, u64)> = (0..).zip(words.iter().copied()).filter(|(_, word)| *word != 0).collect();
        match (filled.first(), filled.last()) {
            (Some(&(first, _)), Some(&(last, _))) if filled.len() >= 8 && 2 * filled.len() as u32 > last - first => {
                Mask::Run { start: first as usize, words: words[first as usize..=last as usize].to_vec() }
            }
            _ => Mask::Scattered(filled),
        }
    }

    /// Its words that are not empty, each with its place.
    fn filled(&self) -> Vec<(u32, u64)> {
        match self {
            Mask::Run { start, words } => (*start as u32..).zip(words.iter().copied()).collect(),
            Mask::Scattered(words) => words.clone(),
        }
    }

    #[inline(always)]
    fn count(&self, column: &[u64]) -> u32 {
        match self {
            Mask::Run { start, words } => {
                words.iter().zip(&column[*start..]).map(|(a, b)| u64::from((a & b).count_ones())).sum::<u64>() as u32
            }
            Mask::Scattered(words) => words.iter().map(|&(at, word)| (word & column[at as usize]).count_ones()).sum(),
        }
    }
}

/// A set of examples.
#[derive(Clone, Debug)]
pub struct Cell {
    /// Its rows.
    pub rows: Bits,
    /// How many there are of each label.
    pub split: Split,
    positives: Mask,
    negatives: Mask,
}

impl Cell {
    /// The given rows, of which those in `labels` are true.
    pub fn new(rows: Bits, labels: &Bits) -> Cell {
        let (positives, negatives) = (&rows & labels, rows.without(labels));
        let split = Split { positives: positives.count() as u32, negatives: negatives.count() as u32 };
        Cell { rows, split, positives: Mask::new(&positives), negatives: Mask::new(&negatives) }
    }

    /// For each candidate, the examples of this cell of which it holds.
    pub fn splits(&self, candidates: &[&Candidate]) -> Vec<Split> {
        splits(self, candidates)
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vpopcntdq", "x86_64+avx2+popcnt", "x86_64+popcnt"))]
fn splits(cell: &Cell, candidates: &[&Candidate]) -> Vec<Split> {
    let mut splits = Vec::with_capacity(candidates.len());
    for candidate in candidates {
        let words = candidate.column.words();
        splits.push(Split { positives: cell.positives.count(words), negatives: cell.negatives.count(words) });
    }
    splits
}

/// The candidates counted at once.
const LANES: usize = 16;

/// Short columns, interleaved so that one instruction counts the same word of several candidates.
pub(crate) struct Tiles {
    /// For each group of candidates, each word of their columns.
    words: Vec<[u64; LANES]>,
    width: usize,
    candidates: usize,
}

impl Tiles {
    /// Longer columns fill the vector registers unaided, and are not worth copying.
    const LONGEST: usize = 128;

    pub fn new(candidates: &[&Candidate]) -> Option<Tiles> {
        let width =
            Some(candidates.first()?.column.words().len()).filter(|width| (1..=Tiles::LONGEST).contains(width))?;
        let mut words = vec![[0; LANES]; width * candidates.len().div_ceil(LANES)];
        for (tile, group) in words.chunks_mut(width).zip(candidates.chunks(LANES)) {
            for (lane, candidate) in group.iter().enumerate() {
                tile.iter_mut().zip(candidate.column.words()).for_each(|(lanes, &word)| lanes[lane] = word);
            }
        }
        Some(Tiles { words, width, candidates: candidates.len() })
    }

    /// As [`Cell::splits`].
    pub fn splits(&self, cell: &Cell) -> Vec<Split> {
        tiled_splits(self, &cell.positives.filled(), &cell.negatives.filled())
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vpopcntdq", "x86_64+avx2+popcnt", "x86_64+popcnt"))]
fn tiled_splits(tiles: &Tiles, positives: &[(u32, u64)], negatives: &[(u32, u64)]) -> Vec<Split> {
    #[inline(always)]
    fn count(tile: &[[u64; LANES]], mask: &[(u32, u64)]) -> [u64; LANES] {
        let mut counts = [0; LANES];
        for &(at, word) in mask {
            let lanes = &tile[at as usize];
            for lane in 0..LANES {
                counts[lane] += u64::from((lanes[lane] & word).count_ones());
            }
        }
        counts
    }
    let mut splits = vec![Split::default(); tiles.candidates.next_multiple_of(LANES)];
    for (tile, splits) in tiles.words.chunks(tiles.width).zip(splits.chunks_exact_mut(LANES)) {
        let (positives, negatives) = (count(tile, positives), count(tile, negatives));
        for lane in 0..LANES {
            splits[lane] = Split { positives: positives[lane] as u32, negatives: negatives[lane] as u32 };
        }
    }
    splits.truncate(tiles.candidates);
    splits
}

#[cfg(test)]
mod tests {
    use scale_core::{ConceptId, Feature};

    use super::*;
    use crate::Length;

    #[test]
    fn dense_and_scattered_cells_count_as_a_plain_loop_does() {
        let (label, holds) = (|row: usize| row > 700, |row: usize| row * row % 11 < 5);
        let candidate =
            Candidate::new(Feature::concept(ConceptId(0), []), Bits::from_fn(3000, holds).into(), Length::default());
        for step in [1, 3, 200, 5000] {
            let cell = Cell::new(Bits::from_rows(3000, (0..3000).step_by(step)), &Bits::from_fn(3000, label));
            let count = |sign| (0..3000).step_by(step).filter(|&row| holds(row) && label(row) == sign).count() as u32;
            let expected = Split { positives: count(true), negatives: count(false) };
            assert_eq!(cell.splits(&[&candidate]), [expected]);
            assert_eq!(Tiles::new(&[&candidate; 19]).unwrap().splits(&cell), [expected; 19]);
        }
    }
}
