//! The concept graph, arranged in layers.

use itertools::Itertools;
use scale_core::{ConceptId, Network};

/// How many times the layers are sorted, upwards and downwards in turn.
const SWEEPS: usize = 9;

/// The given concepts by depth, the shallowest first, with each near those that it is linked to.
pub(crate) fn layers(network: &Network, concepts: &[ConceptId]) -> Vec<Vec<ConceptId>> {
    let depths = network.depths();
    let by_depth = concepts.iter().copied().sorted_by_key(|&id| (depths[id.index()], &network[id].name)).collect_vec();
    let mut layers = by_depth.chunk_by(|a, b| depths[a.index()] == depths[b.index()]).map(<[_]>::to_vec).collect_vec();
    let mut neighbours = vec![Vec::new(); depths.len()];
    for (used, user) in edges(network, concepts) {
        neighbours[used.index()].push(user);
        neighbours[user.index()].push(used);
    }
    let mut places = vec![0.0; depths.len()];
    layers.iter().for_each(|layer| place(layer, &mut places));
    for _ in 0..SWEEPS {
        for layer in &mut layers {
            let pull = |id: &ConceptId| match &neighbours[id.index()][..] {
                [] => f64::INFINITY,
                linked => linked.iter().map(|other| places[other.index()]).sum::<f64>() / linked.len() as f64,
            };
            layer.sort_by(|a, b| pull(a).total_cmp(&pull(b)));
            place(layer, &mut places);
        }
        layers.reverse();
    }
    layers.sort_by_key(|layer| depths[layer[0].index()]);
    layers
}

/// Spreads a layer evenly between 0 and 1.
fn place(layer: &[ConceptId], places: &mut [f64]) {
    layer.iter().enumerate().for_each(|(at, id)| places[id.index()] = (at as f64 + 0.5) / layer.len() as f64);
}

/// Each use of one of the given concepts by another, as `(used, user)`.
pub(crate) fn edges(network: &Network, concepts: &[ConceptId]) -> Vec<(ConceptId, ConceptId)> {
    let shown = scale_core::Bits::from_rows(network.concepts.len(), concepts.iter().map(|id| id.index()));
    let uses = |&user: &ConceptId| network[user].definition.uses().into_iter().map(move |used| (used, user));
    concepts.iter().flat_map(uses).filter(|(used, _)| shown.get(used.index())).collect()
}
