//! A learned model.

use std::path::Path;

use scale_core::Network;
use scale_io::{ModelFile, Schema};

/// Definitions of concepts, ready to answer. It holds no training examples, so it can be shared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    file: ModelFile,
}

impl Model {
    /// Reads a model, and checks that it can be evaluated.
    pub fn load(path: impl AsRef<Path>) -> Result<Model, scale_io::Error> {
        Ok(Model { file: ModelFile::load(path.as_ref())? })
    }

    /// Writes the model. An older file is replaced only once the new one is complete.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), scale_io::Error> {
        self.file.save(path.as_ref())
    }

    /// The definitions.
    pub fn network(&self) -> &Network {
        &self.file.network
    }

    /// How the training data was read.
    pub fn schema(&self) -> &Schema {
        &self.file.schema
    }
}
