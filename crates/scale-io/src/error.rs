//! What can go wrong with a file.

use std::fmt::Display;
use std::path::Path;

use scale_core::DataError;

/// A file that cannot be read or written: where, and why.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct Error {
    /// The file, and the line if there is one.
    pub place: String,
    /// What is wrong there.
    pub cause: String,
}

impl Error {
    /// A fault of a whole file.
    pub fn in_file(path: &Path, cause: impl Display) -> Error {
        Error { place: path.display().to_string(), cause: cause.to_string() }
    }

    /// A fault on one line of a file.
    pub fn at_line(path: &Path, line: impl Display, cause: impl Display) -> Error {
        Error { place: format!("{}:{line}", path.display()), cause: cause.to_string() }
    }
}

impl From<DataError> for Error {
    fn from(DataError { place, cause }: DataError) -> Error {
        Error { place, cause }
    }
}
