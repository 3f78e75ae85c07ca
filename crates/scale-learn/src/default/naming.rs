//! Names invented concepts for what they say.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use scale_core::{Comparison, Concept, Feature, Name, Network, Predicate, Property, Quantity, Unit, Value};

/// The most characters taken from a definition.
const LONGEST: usize = 48;

/// Names each invented concept that has no name yet. The network must list concepts after all that they use.
pub fn name_inventions(network: &mut Network) {
    let mut taken: FxHashSet<Name> = network.concepts.iter().map(|concept| concept.name.clone()).collect();
    for id in network.ids() {
        let Concept { invented: true, name, definition, .. } = &network[id] else { continue };
        if let (true, [unit]) = (name.is_empty(), definition.units()) {
            let stem = stem(network, unit);
            let numbered = (2..).map(|number| format!("{stem}_{number}"));
            let free =
                [stem.clone()].into_iter().chain(numbered).map(Name::from).find(|name| taken.insert(name.clone()));
            network[id].name = free.expect("the numbers never run out");
        }
    }
}

fn stem(network: &Network, unit: &Unit) -> String {
    let joint = if unit.needs_all(true) {
        "_and_"
    } else if unit.needs_all(false) {
        "_or_"
    } else {
        "_plus_"
    };
    let mut stem = String::new();
    for (feature, sign) in unit.literals() {
        let word = format!("{}{}", if sign { "" } else { "not_" }, word(network, feature));
        if !stem.is_empty() && stem.chars().count() + word.chars().count() > LONGEST {
            return stem + "_etc";
        }
        stem += if stem.is_empty() { "" } else { joint };
        stem.extend(word.chars().take(LONGEST).map(|c| if c.is_alphanumeric() { c } else { '_' }));
    }
    stem
}

fn word(network: &Network, feature: &Feature) -> String {
    match feature {
        Feature::Holds(atom) => predicate(network, &atom.predicate),
        Feature::Is(of, Value::Boolean(true)) => property(of).into(),
        Feature::Is(Property::Identity(_), value) => format!("is_{value}"),
        Feature::Is(of, value) => format!("{}_{value}", property(of)),
        Feature::Unknown(of) => format!("unknown_{}", property(of)),
        Feature::Same(Property::Identity(_), _) => "same".into(),
        Feature::Same(of, _) => format!("same_{}", property(of)),
        Feature::Between(three) => format!("{}_between", property(&three[1])),
        Feature::Exists(quantified) => format!("some_{}", word(network, &quantified.body)),
        Feature::Compare(sum, comparison, _) => {
            let measured = |(_, quantity): &(i64, Quantity)| match quantity.body() {
                Some(body) => word(network, body),
                None => property(quantity.properties()[0]).into(),
            };
            let level = match comparison {
                Comparison::AtLeast => "high",
                Comparison::AtMost => "low",
                Comparison::Equal => "set",
            };
            let gap = if sum.len() > 1 || matches!(sum[0].1, Quantity::Distance(..)) { "_gap" } else { "" };
            format!("{level}_{}{gap}", sum.iter().map(measured).unique().take(2).join("_"))
        }
    }
}

fn predicate(network: &Network, of: &Predicate) -> String {
    match of {
        Predicate::Fact(name) => name.to_string(),
        Predicate::Concept(id) => network[*id].name.to_string(),
        Predicate::Chosen(id, value) => format!("{}_{}", network[*id].name, network[*id].definition.label(*value)),
        Predicate::Closure(step) => format!("{}_chain", predicate(network, step)),
    }
}

fn property(property: &Property) -> &str {
    match property {
        Property::Attribute(_, name) | Property::Scene(name) => name,
        Property::Identity(_) => "value",
    }
}
