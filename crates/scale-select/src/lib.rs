//! Proposes and ranks inputs.

mod detection;

pub use detection::{Detection, Detector};
