//! The chores of the workspace, run as `cargo xtask`. No user of the library needs them.
//!
//! An experiment is one file under `experiments/`. It takes the shared [`Options`] and fills a [`Report`], which is
//! printed as it grows and saved as JSON, SVG plots and a page.

pub mod bench;
pub mod compare;
pub mod experiments;
pub mod fuzz;
pub mod material;
pub mod options;
pub mod overview;
pub mod program;
pub mod regress;
pub mod report;
pub mod score;
pub mod sweep;
pub mod synthetic;
pub mod teaching;
pub mod usage;

pub use options::Options;
pub use report::{Cell, Plot, Report, Table};
