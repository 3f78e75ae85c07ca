//! Evaluates a network.

mod top_down;
pub mod wide;

pub use top_down::TopDown;
