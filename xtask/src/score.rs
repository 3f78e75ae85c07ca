//! The measures of a network that experiments share.

use std::collections::BTreeMap;

use scale::Model;
use scale_core::{Concept, Data, Feature, Name, Network};

/// The balanced accuracy at which a concept counts as mastered.
pub const MASTERED: f64 = 0.99;

/// The balanced accuracy of each concept on test examples.
#[derive(Clone, Debug, Default)]
pub struct Accuracies(pub BTreeMap<Name, f64>);

impl Accuracies {
    /// Scores every concept of `test`. One that the network lacks scores zero.
    pub fn of(network: &Network, test: &Data) -> anyhow::Result<Accuracies> {
        let mut all: BTreeMap<Name, f64> = test.concepts.iter().map(|examples| (examples.name.clone(), 0.0)).collect();
        let known = Data {
            concepts: test.concepts.iter().filter(|e| network.find(&e.name).is_some()).cloned().collect(),
            ..test.clone()
        };
        let scores = Model::new(network.clone(), Default::default())?.test(&known)?;
        all.extend(scores.iter().map(|score| (score.concept.clone(), score.balanced_accuracy())));
        Ok(Accuracies(all))
    }

    /// Whether the concept of that name is mastered.
    pub fn masters(&self, concept: &str) -> bool {
        self.0.get(concept).is_some_and(|&accuracy| accuracy >= MASTERED)
    }

    /// The number of concepts mastered.
    pub fn mastered(&self) -> usize {
        self.0.values().filter(|&&accuracy| accuracy >= MASTERED).count()
    }

    /// The mean over the concepts.
    pub fn mean(&self) -> f64 {
        mean(self.0.values().copied())
    }
}

/// The weights in a concept's definition: one for each input, and one for each term of an input that is a sum.
pub fn weights(concept: &Concept) -> usize {
    let terms = |feature: &Feature| if let Feature::Compare(sum, ..) = feature { sum.len() } else { 1 };
    concept.definition.features().map(terms).sum()
}

/// The weights of all concepts, invented ones included.
pub fn size(network: &Network) -> usize {
    network.concepts.iter().map(weights).sum()
}

/// The mean, which is NaN for no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    crate::report::Spread::of(values).mean
}

/// The median, which is NaN for no values.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).map_or(f64::NAN, |upper| upper.midpoint(values[(values.len() - 1) / 2]))
}
