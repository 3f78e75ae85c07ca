//! The chores of the workspace, run as `cargo xtask`. No user of the library needs them.
//!
//! An experiment is one file under `experiments/`. It takes the shared [`Options`] and fills a [`Report`], which is
//! printed as it grows and saved as JSON, SVG plots and a page.

pub mod experiments;
pub mod options;
pub mod report;

pub use options::Options;
pub use report::{Cell, Plot, Report, Table};
