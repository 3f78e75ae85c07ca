//! What can go wrong in using a model.

use scale_core::{DataError, NetworkError};

/// Any failure of this crate.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A file cannot be read or written.
    #[error(transparent)]
    File(#[from] scale_io::Error),
    /// A record does not fit the rest of the data, or does not fit the model.
    #[error(transparent)]
    Data(#[from] DataError),
    /// A network cannot be evaluated.
    #[error(transparent)]
    Network(#[from] NetworkError),
    /// A question names something that is not there.
    #[error("{0}")]
    Question(String),
    /// A question is malformed, or too open for what is asked of it.
    #[error("{0}")]
    Wording(String),
}
