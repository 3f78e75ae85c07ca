//! The ways in which a curriculum can be misdeclared or misused.

use scale_core::{DataError, Name};

use crate::MAX_OBJECTS;

/// A curriculum that cannot be read, or a request that it cannot meet.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// A declaration is malformed.
    #[error("line {line}: {cause}")]
    Declaration {
        /// The line on which it starts, from 1.
        line: usize,
        /// What is wrong with it.
        cause: String,
    },
    /// A concept was asked for that the curriculum does not declare.
    #[error("the curriculum has no concept {0:?}")]
    UnknownConcept(String),
    /// A scene is too large for the tables of truth.
    #[error("scene {0:?} has more than {MAX_OBJECTS} objects")]
    LargeScene(Name),
    /// The share of wrong labels is no probability.
    #[error("the share of wrong labels must be from 0 to 1, not {0}")]
    Noise(f64),
    /// The scenes do not fit together.
    #[error(transparent)]
    Scenes(#[from] DataError),
}
