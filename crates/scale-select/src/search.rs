//! One question put to a pool: which candidates explain these labels?

use std::cell::{Cell as Counter, OnceCell};

use scale_core::Bits;

use crate::cell::Tiles;
use crate::{Candidate, Cell, Entropy, Prices, Sketch, Split};

/// Candidates, labels and prices. Its methods are the ways of choosing inputs.
pub struct Search<'a> {
    /// What may be used.
    pub candidates: Vec<&'a Candidate>,
    /// The examples labelled true.
    pub labels: &'a Bits,
    /// What definitions and exceptions cost.
    pub prices: Prices,
    pub(crate) entropy: Entropy,
    pub(crate) all: Cell,
    /// Each candidate's true and false examples among all.
    pub(crate) splits: Vec<Split>,
    tiles: OnceCell<Option<Tiles>>,
    scored: Counter<u64>,
}

impl<'a> Search<'a> {
    /// A search among `candidates` for a definition of `labels`.
    pub fn new(candidates: Vec<&'a Candidate>, labels: &'a Bits, prices: Prices) -> Search<'a> {
        let all = Cell::new(Bits::all(labels.len()), labels);
        let scored = Counter::new((candidates.len() * labels.len()) as u64);
        Search {
            splits: all.splits(&candidates),
            candidates,
            labels,
            prices,
            entropy: Entropy::default(),
            all,
            tiles: OnceCell::new(),
            scored,
        }
    }

    /// The values of candidates on examples that have been counted so far.
    pub fn scored(&self) -> u64 {
        self.scored.get()
    }

    /// For each candidate, the examples of `cell` of which it holds.
    pub fn count(&self, cell: &Cell) -> Vec<Split> {
        if cell.split == self.all.split {
            return self.splits.clone();
        }
        let rows = u64::from(cell.split.positives + cell.split.negatives);
        self.scored.set(self.scored.get() + rows * self.candidates.len() as u64);
        match self.tiles.get_or_init(|| Tiles::new(&self.candidates)) {
            Some(tiles) => tiles.splits(cell),
            None => cell.splits(&self.candidates),
        }
    }

    /// The examples that a sketch gets wrong.
    pub fn errors(&self, sketch: &Sketch) -> usize {
        (&sketch.answers(self.labels.len()) ^ self.labels).count()
    }

    /// The price of a sketch with its exceptions.
    pub fn price(&self, sketch: &Sketch) -> f64 {
        self.prices.total(sketch.length(), self.errors(sketch))
    }

    /// The commonest label, as a sketch.
    pub fn constant(&self) -> Sketch {
        Sketch::constant(self.all.split.positives > self.all.split.negatives)
    }

    pub(crate) fn bits(&self, split: Split) -> f64 {
        self.entropy.of(split.positives, split.negatives)
    }
}
