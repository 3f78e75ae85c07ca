//! Frames: tables of bindings that remember their columns.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use scale_core::{Bits, ConceptId, Feature, ObjectId, Property, Tuples, World};

/// Rows of variable bindings, with every column computed on them so far.
///
/// A frame either lists its rows, or *sweeps*: it follows each listed row by every object of its scene as one more
/// variable, 64 objects to a word. A swept frame has rows that stand for nothing; [`Sweep::valid`] masks them out.
#[derive(Clone, Debug)]
pub struct Frame {
    pub(crate) rows: Rows,
    pub(crate) cache: FxHashMap<Feature, Arc<Bits>>,
    /// The numbers of properties, kept for small frames until they are released.
    pub(crate) floats: FxHashMap<Property, Arc<[f64]>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Rows {
    /// The rows, and their sweep once a quantifier has needed it.
    Listed(Arc<Tuples>, Option<Box<Frame>>),
    /// The sweep, the listed frame beneath it, and the indexes into shared tables made so far.
    Swept(Arc<Sweep>, Box<Frame>, FxHashMap<(u64, bool), Vec<u32>>),
}

/// The layout of a swept frame: one word, or *block*, for each 64 objects that follow a listed row.
#[derive(Debug)]
pub struct Sweep {
    pub(crate) tuples: Arc<Tuples>,
    pub(crate) owners: Vec<u32>,
    pub(crate) bases: Vec<ObjectId>,
    valid: Bits,
    /// Whether each listed row has exactly one block.
    one_each: bool,
}

impl Sweep {
    pub(crate) fn new(world: &World, tuples: Arc<Tuples>) -> Sweep {
        let room = || Vec::with_capacity(tuples.len());
        let (mut owners, mut bases, mut valid) = (room(), room(), Vec::with_capacity(tuples.len()));
        for (row, &scene) in (0..).zip(&tuples.scenes) {
            let objects = world.objects(scene);
            let mut base = objects.start;
            while base < objects.end {
                owners.push(row);
                bases.push(base);
                valid.push(u64::MAX >> 64u32.saturating_sub(objects.end - base));
                base += 64;
            }
        }
        let one_each = owners.len() == tuples.len() && owners.iter().zip(0..).all(|(&owner, at)| owner == at);
        Sweep { valid: Bits::from_words(valid, owners.len() * 64), tuples, owners, bases, one_each }
    }

    /// The number of blocks that sweeping `tuples` would take.
    pub fn size(world: &World, tuples: &Tuples) -> usize {
        tuples.scenes.iter().map(|&scene| world.objects(scene).len().div_ceil(64)).sum()
    }

    /// The rows that stand for an object.
    pub fn valid(&self) -> &Bits {
        &self.valid
    }

    /// The listed row that each block follows.
    pub fn owners(&self) -> &[u32] {
        &self.owners
    }

    /// The listed rows that some row of `column` follows. `column` must lie within [`Sweep::valid`].
    pub fn any(&self, column: &Bits) -> Bits {
        if self.one_each {
            return Bits::from_slice(column.words(), |&word| word != 0);
        }
        let hits = self.owners.iter().zip(column.words()).filter(|(_, word)| **word != 0);
        Bits::from_rows(self.tuples.len(), hits.map(|(&owner, _)| owner as usize))
    }

    /// The rows whose swept object is in `objects`.
    pub fn over(&self, objects: &Bits) -> Bits {
        let words = self.bases.iter().zip(self.valid.words()).map(|(&base, v)| objects.word_at(base as usize) & v);
        self.column(words.collect())
    }

    /// The rows that follow a listed row in `rows`.
    pub fn under(&self, rows: &Bits) -> Bits {
        self.column(self.owners.iter().map(|&owner| 0u64.wrapping_sub(rows.get(owner as usize).into())).collect())
    }

    pub(crate) fn column(&self, words: Vec<u64>) -> Bits {
        Bits::from_words(words, self.valid.len())
    }

    /// The given valid rows written out, and the listed row that each follows.
    pub fn list(&self, rows: &[u32]) -> (Tuples, Vec<u32>) {
        let owners: Vec<u32> = rows.iter().map(|&row| self.owners[row as usize / 64]).collect();
        let mut tuples = self.tuples.pick(&owners);
        tuples.places.push(rows.iter().map(|&row| self.bases[row as usize / 64] + row % 64).collect());
        (tuples, owners)
    }
}

impl Frame {
    /// A frame that lists its rows.
    pub fn new(tuples: impl Into<Arc<Tuples>>) -> Frame {
        Frame { rows: Rows::Listed(tuples.into(), None), cache: FxHashMap::default(), floats: FxHashMap::default() }
    }

    /// The frame that follows each of `tuples` by every object of its scene.
    pub fn swept(world: &World, tuples: impl Into<Arc<Tuples>>) -> Frame {
        Frame::of_sweep(Arc::new(Sweep::new(world, tuples.into())))
    }

    pub(crate) fn of_sweep(sweep: Arc<Sweep>) -> Frame {
        let listed = Box::new(Frame::new(sweep.tuples.clone()));
        Frame {
            rows: Rows::Swept(sweep, listed, FxHashMap::default()),
            cache: FxHashMap::default(),
            floats: FxHashMap::default(),
        }
    }

    /// The listed rows: for a swept frame, those beneath it.
    pub fn tuples(&self) -> &Arc<Tuples> {
        match &self.rows {
            Rows::Listed(tuples, _) => tuples,
            Rows::Swept(sweep, ..) => &sweep.tuples,
        }
    }

    /// The layout, if the frame sweeps.
    pub fn sweep(&self) -> Option<&Arc<Sweep>> {
        if let Rows::Swept(sweep, ..) = &self.rows { Some(sweep) } else { None }
    }

    /// The length of its columns.
    pub fn len(&self) -> usize {
        self.sweep().map_or(self.tuples().len(), |sweep| sweep.valid.len())
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of variables.
    pub fn arity(&self) -> usize {
        self.tuples().arity() + usize::from(self.sweep().is_some())
    }

    /// Frees the sweep that its quantifiers shared, which is 64 times the size of its own columns.
    pub fn release(&mut self) {
        self.floats = FxHashMap::default();
        if let Rows::Listed(_, sweep) = &mut self.rows {
            *sweep = None;
        }
    }

    /// Drops the columns computed from the concepts that are `stale`.
    pub fn forget(&mut self, stale: &dyn Fn(ConceptId) -> bool) {
        self.release();
        self.cache.retain(|feature, _| !reads_any(feature, stale));
        if let Rows::Swept(_, listed, _) = &mut self.rows {
            listed.forget(stale);
        }
    }
}

pub(crate) fn reads_any(feature: &Feature, stale: &dyn Fn(ConceptId) -> bool) -> bool {
    let mut found = false;
    feature.each_concept(&mut |id| found |= stale(id));
    found
}

/// The true rows of a column, as numbers.
pub(crate) fn row_numbers(column: &Bits) -> Vec<u32> {
    let mut rows = Vec::with_capacity(column.count());
    column.ones().for_each(|row| rows.push(row as u32));
    rows
}
