//! Reads data for SCALE, and saves and loads its models.
//!
//! A [`Request`] reads files in any of the [`FORMATS`] into a [`Dataset`]. JSON Lines is always there, and each other
//! format is behind a cargo feature. A [`ModelFile`] holds a network, and the [`Schema`] by which its data was read.
//!
//! ```
//! let data = scale_io::jsonl::parse(
//!     r#"{"scene":"family","objects":{"ann":{"age":31},"bob":{}},"facts":{"parent":[["ann","bob"]]}}
//!        {"concept":"mother","args":["ann","bob"],"label":true}"#,
//! )?;
//! assert_eq!(data.concept("mother").unwrap().arity(), 2);
//!
//! let refusal = scale_io::jsonl::parse(r#"{"concept":"mother","args":["eve"]}"#).unwrap_err();
//! assert_eq!(refusal.to_string(), r#"text:1: there is no object "eve""#);
//! # Ok::<(), scale_io::Error>(())
//! ```

#[cfg(feature = "conll")]
pub mod conll;
mod error;
mod format;
pub mod jsonl;
mod model_file;
mod output;
#[cfg(feature = "prolog")]
pub mod prolog;
mod schema;
#[cfg(feature = "tables")]
mod table;
pub mod text;

pub use error::Error;
pub use format::{Dataset, DateOrder, DecimalMark, FORMATS, Form, Format, Prediction, Purpose, Request, TableOptions};
pub use model_file::ModelFile;
pub use output::write_atomically;
pub use schema::{Schema, attributes_read};
