//! Reads data for SCALE, and saves and loads its models.

mod error;
mod format;
pub mod jsonl;
mod model_file;
mod output;
mod schema;
#[cfg(feature = "tables")]
mod table;
pub mod text;

pub use error::Error;
pub use format::{Dataset, DateOrder, DecimalMark, FORMATS, Form, Format, Prediction, Purpose, Request, TableOptions};
pub use model_file::ModelFile;
pub use output::write_atomically;
pub use schema::Schema;
