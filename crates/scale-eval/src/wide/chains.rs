//! Objects strung together by a functional fact.

use std::ops::Range;

use scale_core::wide::Wide;
use scale_core::{ObjectId, Tuples, World};

/// Every object of a world, each in one chain. An object that the fact does not mention is a chain of one.
///
/// Where the fact gives an object two successors or two predecessors, the first counts. A cycle is cut before its first
/// object.
#[derive(Clone, Debug)]
pub struct Chains {
    order: Vec<ObjectId>,
    starts: Vec<usize>,
    positions: Vec<u32>,
    chain_of: Vec<u32>,
}

impl Chains {
    /// The chains along a fact of two arguments.
    pub fn new(world: &World, fact: Option<&str>) -> Chains {
        let count = world.object_count();
        let (mut next, mut follows) = (vec![None; count], vec![false; count]);
        for (from, to) in pairs(world, fact) {
            if next[from as usize].is_none() && !follows[to as usize] {
                (next[from as usize], follows[to as usize]) = (Some(to), true);
            }
        }
        let (positions, chain_of) = (vec![u32::MAX; count], vec![0; count]);
        let mut chains = Chains { order: Vec::with_capacity(count), starts: vec![0], positions, chain_of };
        let objects = || 0..count as ObjectId;
        objects().filter(|&object| !follows[object as usize]).for_each(|first| chains.follow(first, &next));
        objects().for_each(|in_cycle| chains.follow(in_cycle, &next));
        chains
    }

    fn follow(&mut self, first: ObjectId, next: &[Option<ObjectId>]) {
        let mut at = Some(first);
        while let Some(object) = at.filter(|&object| self.positions[object as usize] == u32::MAX) {
            self.positions[object as usize] = self.order.len() as u32;
            self.chain_of[object as usize] = self.starts.len() as u32;
            self.order.push(object);
            at = next[object as usize];
        }
        if self.starts.last() != Some(&self.order.len()) {
            self.starts.push(self.order.len());
        }
    }

    /// Every object, chain after chain.
    pub fn order(&self) -> &[ObjectId] {
        &self.order
    }

    /// The objects of each chain.
    pub fn iter(&self) -> impl Iterator<Item = &[ObjectId]> {
        self.starts.windows(2).map(|ends| &self.order[ends[0]..ends[1]])
    }

    /// The chains, cut into pieces that each hold one tree.
    pub fn pieces(&self) -> impl Iterator<Item = &[ObjectId]> {
        self.iter().flat_map(|chain| chain.chunks(Wide::LONGEST_TREE))
    }

    /// An object's index in [`Chains::order`].
    #[inline]
    pub fn position(&self, object: ObjectId) -> usize {
        self.positions[object as usize] as usize
    }

    /// How many steps lead from one object to another, if both exist and are in one chain.
    #[inline]
    pub fn offset(&self, from: ObjectId, to: ObjectId) -> Option<i64> {
        let together = self.chain_of.get(from as usize)? == self.chain_of.get(to as usize)?;
        together.then(|| self.position(to) as i64 - self.position(from) as i64)
    }

    /// The object that is `steps` on from another in its chain.
    pub fn neighbour(&self, object: ObjectId, steps: isize) -> Option<ObjectId> {
        let other = *self.order.get(self.position(object).checked_add_signed(steps)?)?;
        self.offset(object, other).map(|_| other)
    }

    /// The positions strictly between two objects of one chain.
    #[inline]
    pub fn between(&self, a: ObjectId, b: ObjectId) -> Range<usize> {
        let (first, last) = (self.position(a).min(self.position(b)), self.position(a).max(self.position(b)));
        if self.offset(a, b).is_some() && first < last { first + 1..last } else { 0..0 }
    }
}

/// The true pairs of a fact of two arguments.
pub(super) fn pairs<'w>(world: &'w World, fact: Option<&str>) -> impl Iterator<Item = (ObjectId, ObjectId)> + use<'w> {
    let relation = fact.and_then(|fact| world.relations().get(fact)).filter(|relation| relation.arity() == 2);
    relation.into_iter().flat_map(|relation| relation.tuples()).map(|pair| (pair[0], pair[1]))
}

/// The rows that decoding weighs in each of the `groups`: its objects, or for a tree every pair of them, child first.
pub fn rows_of(world: &World, groups: &[&[ObjectId]], tree: bool) -> Tuples {
    let mut rows = Tuples::new(1 + usize::from(tree));
    for &group in groups {
        if tree {
            for &child in group {
                rows.places[0].extend(std::iter::repeat_n(child, group.len()));
                rows.places[1].extend(group);
            }
        } else {
            rows.places[0].extend(group);
        }
        rows.scenes.resize(rows.places[0].len(), world.scene_of(group[0]));
    }
    rows
}
