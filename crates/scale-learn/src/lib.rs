//! The training loops.

mod control;
mod outcome;
pub mod paper;

pub use control::{Control, Progress};
pub use outcome::{Finding, FindingKind, Outcome, Work};
pub use paper::PaperRecipe;
