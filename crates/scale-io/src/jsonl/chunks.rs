//! Cuts a stream into chunks of whole lines.

use std::io::Read;
use std::path::Path;

use memchr::{memchr_iter, memrchr};

use crate::{Error, text};

/// The bytes read at a time: few enough to stay in a core's cache beside their records.
const CHUNK: usize = 1 << 18;

/// The most bytes of one line.
const MAX_LINE: usize = 1 << 29;

/// Some whole lines.
#[derive(Default)]
pub struct Chunk {
    /// Its first `len` bytes count. The rest is kept, as making it anew would mean zeroing it.
    bytes: Vec<u8>,
    len: usize,
    first_line: u32,
}

impl Chunk {
    /// Each line with its number.
    pub fn lines(&self, path: &Path) -> Result<impl Iterator<Item = (u32, &str)> + use<'_>, Error> {
        let text = text::decode(&self.bytes[..self.len], path, self.first_line)?;
        let ends = memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
        let lines = ends.scan(0, move |start, end| Some(&text[std::mem::replace(start, end + 1)..end]));
        Ok((self.first_line..).zip(lines))
    }
}

pub struct Chunks<'a, R> {
    path: &'a Path,
    bytes: R,
    /// The start of a line that the last chunk did not finish.
    rest: Vec<u8>,
    line: u32,
    ended: bool,
}

impl<'a, R: Read> Chunks<'a, R> {
    pub fn new(path: &'a Path, bytes: R) -> Self {
        Chunks { path, bytes, rest: Vec::new(), line: 1, ended: false }
    }

    pub fn ended(&self) -> bool {
        self.ended
    }

    /// Replaces `chunk` with the next lines, or with none at the end.
    pub fn fill(&mut self, chunk: &mut Chunk) -> Result<(), Error> {
        let mut filled = self.rest.len();
        chunk.bytes.splice(..filled.min(chunk.bytes.len()), self.rest.drain(..));
        (chunk.first_line, chunk.len) = (self.line, 0);
        while !self.ended && (chunk.len == 0 || filled < CHUNK / 2) {
            if filled > MAX_LINE {
                let cause = format!("the line is longer than the limit of {} MiB", MAX_LINE >> 20);
                return Err(Error::at_line(self.path, self.line, cause));
            }
            chunk.bytes.resize(chunk.bytes.len().max(filled + CHUNK), 0);
            let space = &mut chunk.bytes[filled..filled + CHUNK];
            let count = self.bytes.read(space).map_err(|cause| Error::in_file(self.path, cause))?;
            chunk.len = memrchr(b'\n', &space[..count]).map_or(chunk.len, |at| filled + at + 1);
            filled += count;
            self.ended = count == 0;
        }
        if self.ended {
            chunk.len = filled;
        }
        self.rest.extend(&chunk.bytes[chunk.len..filled]);
        let lines = self.line as usize + memchr_iter(b'\n', &chunk.bytes[..chunk.len]).count();
        self.line = i32::try_from(lines).map_err(|_| Error::in_file(self.path, "has more than 2³¹ lines"))? as u32;
        Ok(())
    }
}
