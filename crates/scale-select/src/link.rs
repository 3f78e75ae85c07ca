//! Links: relations through which a clause reaches new variables.

use std::borrow::Cow;
use std::sync::Arc;

use itertools::Itertools;
use scale_core::{Bits, Code, Domain, Number, ObjectId, Predicate, Relation, Tuples, World};

/// The most names in a place whose objects a rule may name.
const MOST_NAMES: usize = 48;

/// The objects that a variable or a place can take.
#[derive(Clone, Debug)]
pub struct Sort {
    /// The narrowest domain that holds them.
    pub domain: Domain,
    /// The codes of their names, in order, if they are so few and so often used that a rule might name one.
    pub names: Vec<Code>,
    /// Whether they are numbers that measure something, and so can be compared. Others only name things.
    pub is_quantity: bool,
    members: Bits,
    size: usize,
    /// Its numbers, if it has any.
    numbers: Option<Bits>,
    /// Whether they are what some fact is about: they fill its first place, and others fill the rest.
    is_subject: bool,
}

impl Sort {
    /// The sort of the objects in a column.
    pub fn of(world: &World, objects: &[ObjectId]) -> Sort {
        let members = Bits::from_rows(world.object_count(), objects.iter().map(|&object| object as usize));
        let distinct: Vec<ObjectId> = members.ones().map(|object| object as ObjectId).collect();
        let (size, code) = (distinct.len(), |object: &ObjectId| world.names().code(*object));
        let mut names: Vec<Code> = distinct.iter().map(code).unique().take(MOST_NAMES + 1).sorted().collect();
        if names.len() > MOST_NAMES || 2 * names.len() > objects.len() {
            names.clear();
        }
        let numbers = distinct.iter().filter(|object| world.names().number_codes().contains(&code(object)));
        let numbers = Some(Bits::from_rows(members.len(), numbers.map(|&object| object as usize))).filter(Bits::any);
        // Whether a number is also declared as an object is no reason for a rule to pass it over.
        let domain = match world.common_domain(&distinct) {
            Domain::Objects if numbers.is_some() => Domain::Anything,
            domain => domain,
        };
        let is_numeric = domain == Domain::Anything && numbers.as_ref() == Some(&members);
        let is_dense = || spread(world, &distinct).is_some_and(|spread| spread <= 2 * size as u64);
        let is_quantity = is_numeric && size > 2 && !(size == objects.len() && size > 16 && is_dense());
        Sort { domain, names, is_quantity, size, members, numbers, is_subject: false }
    }

    /// The sort of each place of a relation.
    pub fn of_places(world: &World, relation: &Relation) -> Vec<Sort> {
        let sort = |place: usize| Sort::of(world, &relation.tuples().map(|tuple| tuple[place]).collect::<Vec<_>>());
        let mut sorts: Vec<Sort> = (0..relation.arity()).map(sort).collect();
        if let [first, rest @ ..] = &mut sorts[..] {
            let is_alike = |other: &Sort| 2 * other.members.count_and(&first.members) >= first.size.max(other.size);
            first.is_subject = first.size > 1 && !matches!(rest, [only] if is_alike(only));
            first.is_quantity &= !first.is_subject || rest.is_empty();
        }
        sorts
    }

    /// Whether its numbers name things, and most of those of `other` are the same ones.
    pub fn identifies(&self, other: &Sort) -> bool {
        let shared = self.members.count_and(&other.members);
        self.is_subject && !self.is_quantity && 2 * shared > other.size && !self.meets_by_chance(other, shared)
    }

    /// Its objects.
    pub fn members(&self) -> &Bits {
        &self.members
    }

    /// The number of its objects.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Whether the two hold the same kind of thing.
    pub fn meets(&self, other: &Sort) -> bool {
        let shared = self.members.count_and(&other.members);
        shared > 0 && !self.meets_by_chance(other, shared)
    }

    /// Small numbers turn up everywhere: a few scores or coordinates are also the lowest of many identifiers.
    fn meets_by_chance(&self, other: &Sort, shared: usize) -> bool {
        let (few, many) = if self.size <= other.size { (self, other) } else { (other, self) };
        let Some(numbers) = &many.numbers else { return false };
        let (lowest, is_lopsided) = match few.is_subject {
            true => (16, few.size <= 8 && many.size >= 32),
            false => (many.size / 2, many.size >= few.size * if many.is_subject { 2 } else { 3 }),
        };
        is_lopsided && numbers.ones().take(lowest).filter(|&number| few.members.get(number)).count() == shared
    }
}

/// How far the last of some objects lies from the first, if all are whole numbers.
fn spread(world: &World, objects: &[ObjectId]) -> Option<u64> {
    let whole =
        |&object: &ObjectId| if let Some(Number::Whole(n)) = world.names().number(object) { Some(n) } else { None };
    let (low, high) = objects.iter().map(whole).minmax().into_option()?;
    Some(high?.abs_diff(low?))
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
        let sorts = Sort::of_places(world, &relation).into_iter().map(Arc::new).collect();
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

#[cfg(test)]
mod tests {
    use scale_core::{DataBuilder, Scene};

    use super::*;

    #[test]
    fn numbers_that_name_things_are_told_from_numbers_that_measure() {
        let mut scene = Scene::new("game");
        for state in 0..40 {
            scene.fact("score", [state, state % 7]).fact("next", [state % 7, state % 7 + 1]);
            scene.fact("won", [state % 12, 100]);
        }
        let mut builder = DataBuilder::new();
        builder.scene(scene);
        let world = builder.finish().unwrap().world;
        let [score, next, won] = ["score", "next", "won"].map(|name| Sort::of_places(&world, &world.relations()[name]));
        assert!(!score[0].is_quantity && score[1].is_quantity && next[0].is_quantity);
        assert!(score[1].meets(&next[0]) && score[0].meets(&won[0]));
        assert!(!score[0].meets(&score[1]) && !score[0].meets(&next[0]));
    }
}
