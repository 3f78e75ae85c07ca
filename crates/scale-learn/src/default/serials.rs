//! Keeps a serial number from standing in for a rule.
//!
//! In data that was numbered after it was sorted by label, one cut of that number fits every example. Such a column
//! looks just like a time, which may well matter. So it is used only if the examples cannot be fitted as well without.

use std::time::Instant;

use itertools::Itertools;
use scale_core::{Column, Data, Feature, Name, Network, Number, Property, UNKNOWN};

use super::DefaultRecipe;
use crate::Outcome;

/// Fewer objects may all differ by chance, and more are not copied for a second search.
const OBJECTS: std::ops::Range<usize> = 16..1 << 18;
/// The inputs by which definitions without serial numbers may be longer, for each one that they replace.
const LONGER: usize = 12;

/// Runs `search`, and again without the serial numbers that its definitions read.
pub fn learn(recipe: &DefaultRecipe, data: &Data, search: impl Fn(&DefaultRecipe, &Data) -> Outcome) -> Outcome {
    let (started, world) = (Instant::now(), &data.world);
    let mut first = search(recipe, data);
    let serials = world.attributes().iter().filter(|(_, column)| is_serial(column)).map(|(name, _)| name);
    let serials = serials.filter(|name| recipe.from.as_ref().is_none_or(|old| reads(old, &[name]) == 0)).collect_vec();
    if serials.is_empty() || serials.len() == world.attributes().len() || first.stopped {
        return first;
    }
    let uses = reads(&first.network, &serials);
    if uses == 0 {
        return first;
    }
    let mut second = search(&recipe.after(started), &Data { world: world.without(&serials).into(), ..data.clone() });
    first.work += second.work;
    second.work = first.work;
    let errors = |outcome: &Outcome| outcome.network.concepts.iter().map(|c| c.support.errors as usize).sum::<usize>();
    let inputs = |of: &Outcome| of.network.concepts.iter().flat_map(|c| c.definition.features()).count();
    let suffices = errors(&second) <= errors(&first) && inputs(&second) <= inputs(&first) + LONGER * uses;
    // Naming the objects one by one is a worse way to say the same as their numbers.
    let is_name = |feature: &&Feature| matches!(feature, Feature::Is(Property::Identity(_), _));
    let names = |of: &Outcome| of.network.concepts.iter().flat_map(|c| c.definition.features()).filter(is_name).count();
    if suffices && names(&second) <= names(&first) && !second.stopped { second } else { first }
}

/// Whether it gives many objects a whole number each, and no two the same.
fn is_serial(column: &Column) -> bool {
    let numbers = column.number_codes();
    OBJECTS.contains(&numbers.len())
        && numbers.clone().all(|code| matches!(column.decode_number(code), Some(Number::Whole(_))))
        && column.rows().filter(|&row| column.code(row) != UNKNOWN).count() == numbers.len()
}

/// The number of tests that read one of some attributes and nothing else.
fn reads(network: &Network, names: &[&Name]) -> usize {
    let mut count = 0;
    for feature in network.concepts.iter().flat_map(|concept| concept.definition.features()) {
        feature.walk(&mut |test| {
            let is_named = |of: &&Property| matches!(of, Property::Attribute(_, name) if names.contains(&name));
            count += usize::from(matches!(&test.properties()[..], [only] if is_named(only)));
        });
    }
    count
}
