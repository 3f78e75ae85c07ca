//! Reads data for SCALE, and saves and loads its models.

mod error;
mod format;
pub mod jsonl;
mod model_file;
mod output;
pub mod text;

pub use error::Error;
pub use format::{Dataset, FORMATS, Form, Format, Prediction, Purpose, Request, TableOptions};
pub use model_file::{ModelFile, Schema};
pub use output::write_atomically;
