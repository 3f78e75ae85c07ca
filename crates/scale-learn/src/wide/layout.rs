//! How a concept's objects are strung together, and whether that and their attributes make it a wide problem.

use itertools::{Itertools, iproduct};
use scale_core::wide::Wide;
use scale_core::{Bits, Column, Examples, Name, ObjectId, Relation, World};
use scale_select::wide::{Evidence, recurring_texts};

/// The fewest examples of a wide concept, and values of one of its attributes: along a chain, where whole values tell
/// the label, and where their parts do.
const CHAINED: (usize, usize) = (500, 33);
const WHOLE: (usize, usize) = (2000, 200);
const PARTED: (usize, usize) = (200, 100);

/// The share of the labels' bits that an attribute must save to tell them, and the fewest that are more than chance.
const TELLING: f64 = 0.1;
const LEAST_BITS: f64 = 30.0;

/// The most examples on which that is measured.
const SAMPLE: usize = 10_000;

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

/// Whether a concept is a wide problem from the start: its objects have a category with very many values that recur,
/// which lie along a chain or tell the label; or texts whose words or ends tell more of it than whole texts do.
/// Identifiers do not recur, however often their objects do.
pub fn is_wide(world: &World, examples: &Examples) -> bool {
    let texts = |column: &Column| column.code_count() - column.number_codes().end as usize >= CHAINED.1;
    let rich = world.attributes().iter().filter(|(name, column)| **name != examples.name && texts(column));
    let rich = rich.map(|(_, column)| column).collect_vec();
    if rich.is_empty() || examples.arity() == 0 || examples.values.len() > Wide::MAX_VALUES {
        return false;
    }
    let rows = (0..examples.len()).filter(|&row| examples.labels[row] != Examples::UNLABELLED).collect_vec();
    if rows.len() < PARTED.0 || rows.iter().map(|&row| examples.labels[row]).all_equal() {
        return false;
    }
    let objects = Bits::from_rows(world.object_count(), examples.tuples.places.iter().flatten().map(|&o| o as usize));
    let recurs = |column: &Column, (least, values): (usize, usize)| {
        rows.len() >= least && recurring_texts(column, objects.ones().map(|object| object as u32)) >= values
    };
    let tells = |column: &Column, place: &Vec<ObjectId>| {
        let sample = rows.iter().step_by(rows.len().div_ceil(SAMPLE)).map(|&row| (place[row], examples.labels[row]));
        let Evidence { texts, labels, whole, parts } = Evidence::new(column, &sample.collect_vec());
        let telling = TELLING * labels;
        (whole >= telling && recurs(column, WHOLE)) || (texts >= PARTED.1 && parts - whole >= telling.max(LEAST_BITS))
    };
    (rich.iter().any(|column| recurs(column, CHAINED)) && Layout::new(world, examples, &[]).chain.is_some())
        || iproduct!(rich, &examples.tuples.places).any(|(column, place)| tells(column, place))
}
