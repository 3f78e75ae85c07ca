//! The training loops.

mod control;
mod default;
mod outcome;
pub mod paper;
pub mod wide;

pub use control::{Control, Progress};
pub use default::DefaultRecipe;
pub use outcome::{Finding, FindingKind, Outcome, Work};
pub use paper::PaperRecipe;
