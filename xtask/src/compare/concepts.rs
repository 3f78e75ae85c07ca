//! The figures of each concept in each run, for analyses that the tables do not make.

use serde::Serialize;

use super::Comparison;
use crate::score::weights;

#[derive(Serialize)]
struct Row<'a> {
    recipe: &'a str,
    seed: usize,
    concept: &'a str,
    depth: Option<u32>,
    accuracy: f64,
    weights: Option<usize>,
    examples_to_master: Option<f64>,
    /// For an online recipe, the concept's own examples until it passed the learned test.
    examples_to_learned: Option<u64>,
}

/// One line of JSON for each concept of each run.
pub(super) fn lines(comparison: &Comparison) -> anyhow::Result<String> {
    let mut lines = String::new();
    for entry in comparison.recipes.iter().chain(&comparison.variants) {
        for (seed, run) in entry.runs.iter().enumerate() {
            let network = &run.outcome.network;
            for (concept, &accuracy) in &run.accuracies().0 {
                let row = Row {
                    recipe: &entry.name,
                    seed,
                    concept,
                    depth: comparison.depths.get(concept).copied(),
                    accuracy,
                    weights: network.find(concept).map(|id| weights(&network[id])),
                    examples_to_master: run.examples_to_master(concept),
                    examples_to_learned: run.milestones.iter().find(|m| m.name == *concept).map(|m| m.used),
                };
                lines += &(serde_json::to_string(&row)? + "\n");
            }
        }
    }
    Ok(lines)
}
