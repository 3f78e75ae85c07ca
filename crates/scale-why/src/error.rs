//! What can go wrong.

use scale_core::DataError;

/// A theory that cannot be read, or data on which it cannot run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A fault in the text of a theory.
    #[error("line {line}: {cause}")]
    Theory {
        /// The line, from 1.
        line: u32,
        /// What is wrong there.
        cause: String,
    },
    /// An example that does not fit the theory.
    #[error(transparent)]
    Data(#[from] DataError),
    /// Scenes were asked of a theory that cannot make any.
    #[error("the theory has no `prototype scene`, so it needs examples to learn from")]
    NoPrototypes,
    /// No example speaks of any class of the theory; these are its classes.
    #[error("no example has a class of the theory ({0}) as its concept or its label")]
    NoExamples(String),
}

impl Error {
    pub(crate) fn at(line: u32, cause: impl Into<String>) -> Error {
        Error::Theory { line, cause: cause.into() }
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
