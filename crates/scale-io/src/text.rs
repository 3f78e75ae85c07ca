//! Opens files as text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Error;

pub(crate) const NOT_UTF8: &str = "this is not UTF-8 text: save the file as UTF-8";

/// The most bytes of a file that is read whole.
const MAX_TEXT: usize = 1 << 29;

/// Whether a path stands for standard input.
pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// The bytes of a file, or of standard input for `-`, without a byte-order mark. Marked UTF-16 comes as UTF-8.
pub fn open(path: &Path) -> Result<impl Read + Send + Sync + use<>, Error> {
    let bytes: Box<dyn Read + Send + Sync> = match is_standard_input(path) {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(path).map_err(|cause| Error::in_file(path, cause))?),
    };
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes))
}

/// The whole text of a file, or of standard input for `-`.
pub fn read(path: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    open(path)?.take(MAX_TEXT as u64 + 1).read_to_end(&mut bytes).map_err(|cause| Error::in_file(path, cause))?;
    if bytes.len() > MAX_TEXT {
        return Err(Error::in_file(path, format!("is larger than the limit of {} MiB", MAX_TEXT >> 20)));
    }
    decode(&bytes, path, 1).map(str::to_owned)
}

/// The text of some lines of a file, from `first_line` on.
pub(crate) fn decode<'a>(bytes: &'a [u8], path: &Path, first_line: u32) -> Result<&'a str, Error> {
    str::from_utf8(bytes).map_err(|fault| {
        let before = memchr::memchr_iter(b'\n', &bytes[..fault.valid_up_to()]).count();
        Error::at_line(path, first_line as usize + before, NOT_UTF8)
    })
}

/// Whether the path ends in one of `extensions`, in any letter case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}
