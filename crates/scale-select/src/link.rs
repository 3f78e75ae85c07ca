//! Links: relations through which a clause reaches new variables.

use std::borrow::Cow;
use std::sync::Arc;

use itertools::Itertools;
use scale_core::{Bits, Code, Domain, ObjectId, Predicate, Relation, Tuples, World};

/// The most names in a place whose objects a rule may name.
const MOST_NAMES: usize = 48;

/// The objects that a variable or a place can take.
#[derive(Clone, Debug)]
pub struct Sort {
    /// The narrowest domain that holds them.
    pub domain: Domain,
    /// The codes of their names, in order, if they are so few and so often used that a rule might name one.
    pub names: Vec<Code>,
    members: Bits,
    size: usize,
    is_numeric: bool,
}

impl Sort {
    /// The sort of the objects in a column.
    pub fn of(world: &World, objects: &[ObjectId]) -> Sort {
        let members = Bits::from_rows(world.object_count(), objects.iter().map(|&object| object as usize));
        let distinct: Vec<ObjectId> = members.ones().map(|object| object as ObjectId).collect();
        let codes = || distinct.iter().map(|&object| world.names().code(object));
        let mut names: Vec<Code> = codes().unique().take(MOST_NAMES + 1).sorted().collect();
        if names.len() > MOST_NAMES || 2 * names.len() > objects.len() {
            names.clear();
        }
        let domain = world.common_domain(&distinct);
        let is_numeric = domain == Domain::Anything && codes().all(|c| world.names().number_codes().contains(&c));
        Sort { domain, names, size: distinct.len(), members, is_numeric }
    }

    /// Its objects.
    pub fn members(&self) -> &Bits {
        &self.members
    }

    /// The number of its objects.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Whether the two hold the same kind of thing. Small numbers turn up everywhere, so numbers must overlap widely.
    pub fn meets(&self, other: &Sort) -> bool {
        let shared = self.members.count_and(&other.members);
        let by_chance = self.is_numeric && other.is_numeric && shared < 16 && 4 * shared < self.size.max(other.size);
        shared > 0 && !by_chance
    }
}

/// What fills one place of a [`Link`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slot {
    /// A new variable.
    Fresh,
    /// A variable that is already bound.
    Bound(u8),
    /// The object with this index among the [`Sort::names`] of the place.
    Named(u8),
}

/// A predicate with all its true tuples.
#[derive(Clone, Debug)]
pub struct Link<'w> {
    /// The predicate.
    pub predicate: Predicate,
    /// Its true tuples.
    pub relation: Cow<'w, Relation>,
    /// What occurs in each place.
    pub sorts: Vec<Arc<Sort>>,
    /// The bits that it costs beyond a plain test.
    pub bits: f64,
}

impl<'w> Link<'w> {
    /// The most places of a link.
    pub const WIDEST: usize = 16;

    /// The link of a predicate, unless it has no tuples or too many places.
    pub fn new(world: &World, predicate: Predicate, relation: Cow<'w, Relation>, bits: f64) -> Option<Link<'w>> {
        (relation.arity() <= Link::WIDEST && relation.tuples().len() > 0).then_some(())?;
        let sort = |place: usize| Sort::of(world, &relation.tuples().map(|tuple| tuple[place]).collect::<Vec<_>>());
        let sorts = (0..relation.arity()).map(sort).map(Arc::new).collect();
        Some(Link { predicate, relation, sorts, bits })
    }

    /// The mean number of tuples that share an object in `place`.
    pub fn fan(&self, place: usize) -> f64 {
        self.relation.tuples().len() as f64 / self.sorts[place].size as f64
    }

    /// Extends each row by the fresh places of every tuple that agrees with it on the bound ones, of which there must
    /// be some. Returns the rows and the row that each extends, or `None` past `limit` of them.
    pub fn join(&self, slots: &[Slot], tuples: &Tuples, limit: usize) -> Option<(Tuples, Vec<u32>)> {
        let column = |(place, slot): (usize, &Slot)| match slot {
            Slot::Bound(var) => Some((place, &tuples.places[usize::from(*var)])),
            _ => None,
        };
        let bound: Vec<_> = slots.iter().enumerate().filter_map(column).collect();
        let &(entry, objects) = bound.iter().max_by_key(|(place, _)| self.sorts[*place].size)?;
        let fresh: Vec<usize> = slots.iter().positions(|slot| *slot == Slot::Fresh).collect();
        let (mut parents, mut places, mut scanned) = (Vec::new(), vec![Vec::new(); fresh.len()], 0);
        for (row, &object) in objects.iter().enumerate() {
            let found = self.relation.with(entry, object);
            scanned += found.len();
            (parents.len() <= limit && scanned <= 64 * limit).then_some(())?;
            for tuple in found.filter(|tuple| bound.iter().all(|(place, objects)| tuple[*place] == objects[row])) {
                parents.push(row as u32);
                places.iter_mut().zip(&fresh).for_each(|(objects, &place)| objects.push(tuple[place]));
            }
        }
        (parents.len() <= limit).then_some(())?;
        let mut joined = tuples.pick(&parents);
        joined.places.extend(places);
        Some((joined, parents))
    }
}
