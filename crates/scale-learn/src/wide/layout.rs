//! How a concept's objects are strung together, and whether that and their attributes make it a wide problem.

use itertools::Itertools;
use scale_core::wide::Wide;
use scale_core::{Bits, Column, Examples, Name, Relation, World};
use scale_select::wide::recurring_texts;

/// The fewest examples of a wide concept, and recurring values of one of its attributes: without a chain, and with one.
const LEAST: [(usize, usize); 2] = [(2000, 200), (500, 33)];

/// The functional facts around a concept's first argument.
#[derive(Clone, Debug)]
pub(super) struct Layout {
    /// The fact that strings most of them into chains, of three objects or more on average.
    pub chain: Option<Name>,
    /// The other facts that lead from an object to at most one.
    pub links: Vec<Name>,
}

impl Layout {
    /// Looks at every fact but the `hidden` ones.
    pub fn new(world: &World, examples: &Examples, hidden: &[Name]) -> Layout {
        let ends = |relation: &Relation, place: usize| {
            let ends = Bits::from_rows(world.object_count(), relation.tuples().map(|pair| pair[place] as usize));
            (ends.count() == relation.tuples().len()).then_some(ends)
        };
        let binary =
            world.relations().iter().filter(|(name, relation)| relation.arity() == 2 && !hidden.contains(name));
        let functional = binary.filter_map(|(name, fact)| Some((name, ends(fact, 0)?, ends(fact, 1)))).collect_vec();
        let objects = &examples.tuples.places[0];
        let strung = functional.iter().rev().filter_map(|(name, from, to)| {
            let (followed, inner) =
                (objects.iter().filter(|&&object| from.get(object as usize)), from.count_and(to.as_ref()?));
            Some((followed.count(), *name)).filter(|(count, _)| 2 * count >= objects.len() && 2 * inner >= from.count())
        });
        let chain = strung.max_by_key(|(count, _)| *count).map(|(_, name)| name.clone());
        let links = functional.iter().map(|(name, ..)| (*name).clone()).filter(|name| Some(name) != chain.as_ref());
        Layout { links: links.collect(), chain }
    }
}

/// Whether a concept is a wide problem from the start: it has many examples, and their objects have a category with
/// very many values that recur. Identifiers do not recur, however often their objects do.
pub fn is_wide(world: &World, examples: &Examples) -> bool {
    let labelled = examples.labels.iter().filter(|&&label| label != Examples::UNLABELLED);
    let (count, varied) = (labelled.clone().count(), !labelled.clone().all_equal());
    let texts = |column: &Column| column.code_count() - column.number_codes().end as usize >= LEAST[1].1;
    let rich =
        world.attributes().iter().filter(|(name, column)| **name != examples.name && texts(column)).collect_vec();
    if rich.is_empty() || examples.arity() == 0 || examples.values.len() > Wide::MAX_VALUES || !varied {
        return false;
    }
    let objects = Bits::from_rows(world.object_count(), examples.tuples.places.iter().flatten().map(|&o| o as usize));
    let recurring = rich.iter().map(|(_, column)| recurring_texts(column, objects.ones().map(|object| object as u32)));
    let (least_examples, least_values) = LEAST[usize::from(Layout::new(world, examples, &[]).chain.is_some())];
    count >= least_examples && recurring.max() >= Some(least_values)
}
