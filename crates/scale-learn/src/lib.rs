//! The training loops.

mod control;
mod outcome;

pub use control::{Control, Progress};
pub use outcome::{Finding, FindingKind, Outcome, Work};
