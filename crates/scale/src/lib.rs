//! Learns many readable first-order concepts at once from one unordered stream of examples.

mod model;

pub use model::Model;
pub use scale_core::{Data, DataBuilder, Label, Network, Scene, Value};
pub use {scale_eval as eval, scale_io as io, scale_learn as learn};
