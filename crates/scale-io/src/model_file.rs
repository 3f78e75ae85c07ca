//! The model file: a magic number, a version, a length, a checksum, and the contents in bincode.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use bincode::config::standard;
use bincode::error::DecodeError;
use scale_core::Network;
use serde::{Deserialize, Serialize};

use crate::{Error, Schema, write_atomically};

const MAGIC: &[u8; 8] = b"\x89SCALE\r\n";
const VERSION: u32 = 1;
const HEADER: usize = MAGIC.len() + 3 * size_of::<u32>();

/// The most bytes of contents.
const LIMIT: usize = 1 << 28;

/// All that a model file holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelFile {
    /// The definitions.
    pub network: Network,
    /// How the training data was read.
    pub schema: Schema,
}

impl ModelFile {
    /// Reads a model, and checks that it can be evaluated.
    pub fn load(path: &Path) -> Result<ModelFile, Error> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take((HEADER + LIMIT + 1) as u64).read_to_end(&mut bytes));
        read.map_err(|cause| Error::in_file(path, cause))?;
        ModelFile::from_bytes(&bytes).map_err(|cause| Error::in_file(path, cause))
    }

    /// Writes the model. An older file is replaced only once the new one is complete.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        write_atomically(path, &self.to_bytes().map_err(|cause| Error::in_file(path, cause))?)
    }

    /// The bytes of the file, or why there can be none.
    pub fn to_bytes(&self) -> Result<Vec<u8>, String> {
        let contents = bincode::serde::encode_to_vec(self, standard()).map_err(|cause| cause.to_string())?;
        if contents.len() > LIMIT {
            return Err(format!("the model is larger than the limit of {} MiB", LIMIT >> 20));
        }
        let fields = [VERSION, contents.len() as u32, crc32fast::hash(&contents)].map(u32::to_le_bytes);
        Ok([MAGIC, fields.as_flattened(), &contents].concat())
    }

    /// The model that the bytes of a file hold, or why they hold none.
    pub fn from_bytes(bytes: &[u8]) -> Result<ModelFile, String> {
        let damaged = |cause: &dyn std::fmt::Display| format!("the model is damaged: {cause}");
        let contents = contents(bytes)?;
        // Room for a text is taken before it is read, so a small file must not be able to claim a long one.
        let decode = match contents.len() {
            ..=0xffff => decode::<{ 8 << 16 }>,
            0x10000..=0x3f_ffff => decode::<{ 8 << 22 }>,
            _ => decode::<{ 8 * LIMIT }>,
        };
        let (model, length) = decode(contents).map_err(|cause| damaged(&cause))?;
        if length != contents.len() {
            return Err(damaged(&"bytes follow its end"));
        }
        model.network.validate().map_err(|cause| damaged(&cause))?;
        Ok(model)
    }
}

/// The limit counts each number at its size in memory, which is up to eight times its size in the file.
fn decode<const MOST: usize>(contents: &[u8]) -> Result<(ModelFile, usize), DecodeError> {
    bincode::serde::borrow_decode_from_slice(contents, standard().with_limit::<MOST>())
}

fn contents(bytes: &[u8]) -> Result<&[u8], String> {
    if !bytes.starts_with(MAGIC) {
        return Err("this is not a SCALE model".into());
    }
    let (header, contents) = bytes.split_at_checked(HEADER).ok_or("the model is damaged: it is cut short")?;
    let field = |at: usize| u32::from_le_bytes(header[MAGIC.len()..].as_chunks().0[at]);
    let (version, length, checksum) = (field(0), field(1), field(2));
    if version != VERSION {
        Err(format!("the model has format version {version}, and this program reads version {VERSION}"))
    } else if contents.len() < length as usize {
        Err("the model is damaged: it is cut short".into())
    } else if contents.len() > length as usize || crc32fast::hash(contents) != checksum {
        Err("the model is damaged: its checksum does not match".into())
    } else {
        Ok(contents)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_file_gets_no_room_for_a_long_text() {
        // One concept, whose name is said to take 2³⁰ bytes.
        let contents = [1, 252, 0, 0, 0, 64];
        let fields = [VERSION, contents.len() as u32, crc32fast::hash(&contents)].map(u32::to_le_bytes);
        let refusal = ModelFile::from_bytes(&[MAGIC, fields.as_flattened(), &contents].concat()).unwrap_err();
        assert_eq!(refusal, format!("the model is damaged: {}", DecodeError::LimitExceeded));
    }
}
