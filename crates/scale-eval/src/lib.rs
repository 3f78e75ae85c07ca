//! Evaluates a network.

mod top_down;

pub use top_down::TopDown;
