//! Cuts a file into rows, and refuses those that do not fit its header.

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use csv::StringRecord;
use scale_core::Name;

use super::layout::Layout;
use crate::{Error, text};

/// The bytes in which the header must lie.
const HEAD: usize = 1 << 20;

/// A row that is put after the last. If it does not come back as a row, a quote was left open.
const END: &str = "\0\0";

/// A file whose header has been read.
pub struct Source {
    pub path: PathBuf,
    /// Its place among all the files.
    pub number: u32,
    pub layout: Layout,
    head: Arc<[u8]>,
    rest: Option<Box<dyn Read + Send + Sync>>,
}

impl Source {
    pub fn open(path: PathBuf, number: u32) -> Result<Source, Error> {
        let (mut rest, mut head) = (text::open(&path)?, Vec::new());
        (&mut rest).take(HEAD as u64).read_to_end(&mut head).map_err(|cause| Error::in_file(&path, cause))?;
        let whole_lines = if head.len() < HEAD { Some(head.len()) } else { memchr::memrchr2(b'\n', b'\r', &head) };
        let end =
            whole_lines.ok_or_else(|| Error::at_line(&path, 1, "the header is longer than the limit of 1 MiB"))?;
        let layout = Layout::of(&head[..end], &path)?;
        Ok(Source { path, number, layout, head: head.into(), rest: Some(Box::new(rest)) })
    }

    /// The file's name without its extension.
    pub fn stem(&self) -> Name {
        self.path.file_stem().unwrap_or(self.path.as_os_str()).to_string_lossy().into()
    }

    /// Takes the whole file into memory, so that its rows can be read again.
    pub fn keep(&mut self) -> Result<(), Error> {
        let mut all = self.head.to_vec();
        let read = self.rest.take().map(|mut rest| rest.read_to_end(&mut all));
        read.transpose().map_err(|cause| Error::in_file(&self.path, cause))?;
        self.head = all.into();
        Ok(())
    }

    /// Another handle on a file that was kept.
    pub fn kept(&self) -> Source {
        Source { path: self.path.clone(), layout: self.layout.clone(), head: self.head.clone(), rest: None, ..*self }
    }

    /// The rows below the header.
    pub fn rows(&mut self) -> Rows<'_> {
        let rest = self.rest.take().unwrap_or_else(|| Box::new(std::io::empty()));
        self.rows_before(rest)
    }

    /// The rows of a file that was kept.
    pub fn kept_rows(&self) -> Rows<'_> {
        self.rows_before(Box::new(std::io::empty()))
    }

    fn rows_before(&self, rest: Box<dyn Read + Send>) -> Rows<'_> {
        let terminator = [self.layout.terminator];
        let end = Cursor::new([&terminator, END.as_bytes(), &terminator].concat());
        let bytes: Box<dyn Read + Send> = Box::new(Cursor::new(self.head.clone()).chain(rest).chain(end));
        let parser = self.layout.parser().from_reader(bytes);
        Rows { path: &self.path, layout: &self.layout, parser, seen: 0, notes: Vec::new() }
    }
}

pub struct Rows<'a> {
    path: &'a Path,
    layout: &'a Layout,
    parser: csv::Reader<Box<dyn Read + Send>>,
    /// The number of rows so far that are not blank.
    seen: usize,
    /// The rows that were passed over.
    pub notes: Vec<String>,
}

impl Rows<'_> {
    /// Reads the next row, which has a cell for each column of the header, and gives the line on which it starts.
    pub fn next(&mut self, row: &mut StringRecord) -> Result<Option<u32>, Error> {
        let (titles, header) = (self.layout.titles, &self.layout.header);
        while let Some(line) = self.next_filled(row)? {
            self.seen += 1;
            let mut note = |what| self.notes.push(format!("{}:{line}: passed over {what}", self.path.display()));
            if self.seen <= titles {
                note("a title above the header");
            } else if self.seen == titles + 1 {
            } else if row.len() < header.len() || row.iter().skip(header.len()).any(|cell| !clean(cell).is_empty()) {
                let cause = format!("the header names {} columns, but this row has {}", header.len(), row.len());
                return Err(Error::at_line(self.path, line, cause));
            } else if header.len() > 1 && header.iter().zip(&*row).all(|(name, cell)| **name == *clean(cell)) {
                note("a repeat of the header");
            } else {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    fn next_filled(&mut self, row: &mut StringRecord) -> Result<Option<u32>, Error> {
        loop {
            let read = self.parser.read_record(row);
            let (end, terminator) = (self.parser.position(), self.layout.terminator);
            // The parser counts line feeds, and passes over empty lines before a row, so count back from the row's end.
            let breaks = memchr::memchr_iter(b'\n', row.as_slice().as_bytes()).count() as u64;
            let line = if terminator == b'\n' { end.line().saturating_sub(1 + breaks) } else { end.record() };
            match read {
                Err(fault) if fault.is_io_error() => return Err(Error::in_file(self.path, fault)),
                Err(_) => return Err(Error::at_line(self.path, line, text::NOT_UTF8)),
                Ok(false) => return Ok(None),
                Ok(true) if row.as_slice() == END => {}
                Ok(true) if self.parser.is_done() || row.as_slice().trim_end_matches(['\n', '\r']).ends_with(END) => {
                    return Err(Error::at_line(self.path, line + 1, "a quote opens in this row and never closes"));
                }
                Ok(true) if row.iter().all(|cell| cell.trim().is_empty()) => {}
                Ok(true) => return Ok(Some(line.min(u32::MAX.into()) as u32)),
            }
        }
    }
}

/// A cell without the spaces around it, and without the quotes that a space before them hid from the parser.
#[inline]
pub fn clean(cell: &str) -> &str {
    match cell.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => cell,
        [b' ', ..] => cell.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell).trim(),
        _ => cell.trim(),
    }
}
