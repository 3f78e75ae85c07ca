//! Says a test by the name of the concept that was taught for it.

use rustc_hash::FxHashMap;
use scale_core::{ConceptId, Definition, Feature, Network, Property, Status, Unit, Var};

/// Replaces each test that is, word for word, the whole definition of an exact concept by that concept. Concepts
/// learned in the same round could not yet see each other, so this is what builds `both_white` on `white`.
pub fn fold(network: &mut Network, definitions: impl Iterator<Item = ConceptId>) {
    let mut named = FxHashMap::<Feature, (ConceptId, Vec<u8>, bool)>::default();
    for id in network.ids().rev() {
        if let (Definition::Unit(unit), Status::Exact, false) =
            (&network[id].definition, network[id].status, network[id].invented)
            && let [input] = unit.inputs.as_slice()
            && unit.needs_all(true)
            && !matches!(input.feature, Feature::Holds(_) | Feature::Same(Property::Identity(_), _))
            && let (test, order) = canonical(&input.feature)
            && order.len() == network[id].arity()
        {
            named.insert(test, (id, order, input.weight > 0));
        }
    }
    for id in definitions {
        let Definition::Unit(mut unit) = network[id].definition.clone() else { continue };
        if unit.inputs.len() < 2 {
            continue;
        }
        for input in &mut unit.inputs {
            let (test, order) = canonical(&input.feature);
            let Some((concept, places, sign)) = named.get(&test) else { continue };
            let mut args = vec![0; order.len()];
            places.iter().zip(order).for_each(|(&place, arg)| args[usize::from(place)] = arg);
            input.feature = Feature::concept(*concept, args);
            if !sign {
                unit.threshold -= i64::from(input.weight);
                input.weight = -input.weight;
            }
        }
        network[id].definition = Definition::Unit(unit);
    }
}

/// The feature with its arguments numbered in order of appearance, and which argument each of those was.
fn canonical(feature: &Feature) -> (Feature, Vec<u8>) {
    let mut order = Vec::new();
    feature.each_var(&mut |var| match var {
        Var::Arg(at) if !order.contains(&at) => order.push(at),
        _ => {}
    });
    let renumber = |var| order.iter().position(|&at| Var::Arg(at) == var).map_or(var, |at| Var::Arg(at as u8));
    (feature.rename(&renumber), order)
}

/// Where a taught concept says no more than an invented one, gives it the invention's definition and its users.
pub fn dissolve(network: &mut Network) {
    let mut heirs = FxHashMap::<ConceptId, ConceptId>::default();
    for id in network.ids().filter(|&id| !network[id].invented) {
        if let Definition::Unit(unit) = &network[id].definition
            && let [used] = network[id].definition.uses()[..]
            && network[used].invented
            && network[used].arity() == network[id].arity()
            && *unit == Unit::all([(Feature::concept(used, 0..network[id].arity() as u8), true)])
        {
            heirs.entry(used).or_insert(id);
        }
    }
    for (&invented, &heir) in &heirs {
        network[heir].definition = network[invented].definition.clone();
    }
    for id in network.ids().filter(|_| !heirs.is_empty()) {
        network[id].definition.renumber(&|used| heirs.get(&used).copied().unwrap_or(used));
    }
}
