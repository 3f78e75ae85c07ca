//! Sets of a scene's objects, and relations among them, as bits.

use rand::Rng;
use rand::seq::IndexedRandom;
use scale_core::MAX_ARITY;

use crate::formula::Args;

/// A set of a scene's objects: bit `i` for the object in place `i`.
pub(crate) type Objects = u64;

/// The members of a set, in order.
#[inline]
pub(crate) fn members(mut set: Objects) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let first = (set != 0).then(|| set.trailing_zeros() as u8)?;
        set &= set - 1;
        Some(first)
    })
}

/// The members of a set that pass a test.
#[inline]
pub(crate) fn subset(set: Objects, mut test: impl FnMut(u8) -> bool) -> Objects {
    members(set).fold(0, |kept, object| kept | Objects::from(test(object)) << object)
}

/// A random member of a set.
pub(crate) fn any_member(set: Objects, rng: &mut impl Rng) -> Option<u8> {
    members(set).nth(rng.random_range(0..set.count_ones().max(1)) as usize)
}

/// The true tuples of a relation: for each binding of all places but the last, the objects in the last.
#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    arity: usize,
    objects: usize,
    /// Empty until a tuple is true.
    rows: Vec<Objects>,
    /// The bindings whose rows are not empty.
    filled: Vec<Args>,
    /// The objects that occur in each place.
    places: [Objects; MAX_ARITY],
}

impl Table {
    /// Makes it the empty relation.
    pub fn reset(&mut self, arity: usize, objects: usize) {
        (self.arity, self.objects) = (arity, objects);
        self.rows.clear();
        self.filled.clear();
        self.places = Default::default();
    }

    pub fn arity(&self) -> usize {
        self.arity
    }

    #[inline]
    fn last(&self) -> usize {
        self.arity.saturating_sub(1)
    }

    #[inline]
    fn index(&self, args: &Args) -> usize {
        args[..self.last()].iter().fold(0, |index, &object| index * self.objects + usize::from(object))
    }

    /// The objects that complete `args` in the last place.
    #[inline]
    pub fn row(&self, args: &Args) -> Objects {
        self.rows.get(self.index(args)).copied().unwrap_or(0)
    }

    #[inline]
    pub fn contains(&self, args: &Args) -> bool {
        self.row(args) >> args[self.last()] & 1 == 1
    }

    /// The `candidates` that occur in each of the places that `vars` gives to `var`.
    #[inline]
    pub fn occurring(&self, vars: &[u8], var: usize, candidates: Objects) -> Objects {
        let places = vars.iter().zip(self.places).filter(|&(&other, _)| usize::from(other) == var);
        places.fold(if self.filled.is_empty() { 0 } else { candidates }, |left, (_, objects)| left & objects)
    }

    /// The `candidates` that make a true tuple, given the tuples that objects 0 and 1 would make.
    #[inline]
    pub fn gather(&self, [zero, one]: [Args; 2], candidates: Objects) -> Objects {
        let (start, bit) = (self.index(&zero), zero[self.last()]);
        let (stride, shift) = (self.index(&one) - start, one[self.last()] - bit);
        subset(candidates, |object| self.rows[start + stride * usize::from(object)] >> (bit + shift * object) & 1 == 1)
    }

    /// Adds the tuples that complete `args` with each of `objects` in the last place.
    pub fn extend(&mut self, args: &Args, objects: Objects) {
        if objects == 0 {
            return;
        }
        self.rows.resize(self.objects.pow(self.last() as u32), 0);
        let index = self.index(args);
        if self.rows[index] == 0 {
            self.filled.push(*args);
            (0..self.last()).for_each(|place| self.places[place] |= 1 << args[place]);
        }
        self.places[self.last()] |= objects;
        self.rows[index] |= objects;
    }

    pub fn insert(&mut self, args: &Args) {
        self.extend(args, 1 << args[self.last()]);
    }

    pub fn count(&self) -> u64 {
        self.count_shared(self)
    }

    /// The number of tuples that are in both tables.
    pub fn count_shared(&self, other: &Table) -> u64 {
        self.filled.iter().map(|args| u64::from((self.row(args) & other.row(args)).count_ones())).sum()
    }

    /// A random true tuple.
    pub fn any_tuple(&self, rng: &mut impl Rng) -> Option<Args> {
        let mut args = *self.filled.choose(rng)?;
        args[self.last()] = any_member(self.row(&args), rng)?;
        Some(args)
    }

    /// Each row that is not empty, after its binding of the other places.
    pub fn rows(&self) -> impl Iterator<Item = (&Args, Objects)> {
        self.filled.iter().map(|args| (args, self.row(args)))
    }

    pub fn tuples(&self) -> impl Iterator<Item = Args> {
        self.filled.iter().flat_map(move |&(mut args)| {
            members(self.row(&args)).map(move |object| {
                args[self.last()] = object;
                args
            })
        })
    }
}
