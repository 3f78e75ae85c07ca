//! The traits through which the independent crates meet.

use std::sync::Arc;

use crate::{Bits, Data, Feature, Label, Network, Number, ObjectId, Quantity, SceneId, World};

/// Answers features on a fixed table of tuples, a whole column at a time.
pub trait Evaluate {
    /// The rows on which a feature holds.
    fn column(&mut self, feature: &Feature) -> Arc<Bits>;

    /// A weighted sum on each row, or `None` where it is unknown.
    fn sum(&mut self, sum: &[(i64, Quantity)]) -> Vec<Option<Number>>;
}

/// Turns examples into a network.
pub trait Learner {
    /// Learns every concept of `data`.
    fn learn(&self, data: &Data) -> Network;
}

/// Knows the truth about a domain.
pub trait Oracle {
    /// The true label of a concept on objects of a scene, or `None` if there is no such example.
    fn label(&self, world: &World, concept: &str, scene: SceneId, args: &[ObjectId]) -> Option<Label>;
}
