//! Reads data for SCALE, and saves and loads its models.

mod error;
pub mod jsonl;
mod model_file;
mod output;

pub use error::Error;
pub use model_file::{ModelFile, Schema};
pub use output::write_atomically;
