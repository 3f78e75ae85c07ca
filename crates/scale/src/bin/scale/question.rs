//! The concepts, scenes and objects that a user names on the command line.

use anyhow::anyhow;
use scale_core::{ConceptId, Network};

/// The concept of that name.
pub fn concept(network: &Network, name: &str) -> anyhow::Result<ConceptId> {
    let known = network.concepts.iter().map(|concept| concept.name.to_string());
    network.find(name).ok_or_else(|| anyhow!("the model has no concept {name:?}{}", hint(name, known)))
}

/// The end of a message about a misspelt name, which offers the nearest of the `known` ones.
fn hint(name: &str, known: impl Iterator<Item = String>) -> String {
    let distance = |known: &String| strsim::osa_distance(&name.to_lowercase(), &known.to_lowercase());
    known.min_by_key(distance).map_or_else(String::new, |nearest| format!("; the nearest is {nearest:?}"))
}
