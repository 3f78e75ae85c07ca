//! Scenes and examples as JSON Lines.
//!
//! A file is read a few chunks at a time. Each thread parses its chunk into records, in symbols of its own, and the
//! builder takes the records in file order. So memory stays near the size of the [`Data`], whatever the file's size.

mod chunks;
mod record;

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use scale_core::{Column, Data, DataBuilder, Name, Origin, Symbol};

use self::chunks::{Chunk, Chunks};
use self::record::Parser;
use crate::{Dataset, Error, Format, Purpose, Request, text};

/// The format.
pub const FORMAT: Format = Format { name: "jsonl", recognises: |_| true, read: read_request };

/// The most notes of one kind.
const NOTES: usize = 5;

/// Reads scenes and examples from files. Examples need no labels.
pub fn read(paths: &[impl AsRef<Path>]) -> Result<Data, Error> {
    Ok(read_request(&Request::new(paths.iter().map(AsRef::as_ref), Purpose::Inspect))?.data)
}

/// Reads scenes and examples from text in memory. Examples need no labels.
pub fn parse(text: &str) -> Result<Data, Error> {
    let mut reader = Reader::new(Purpose::Inspect);
    reader.read(Path::new("text"), text.as_bytes())?;
    Ok(reader.finish()?.data)
}

/// One of a column's texts, if every one of them spells a number.
pub fn quoted_number(column: &Column) -> Option<Name> {
    let codes = column.number_codes().end..column.code_count() as u32;
    let mut texts = codes.filter_map(|code| column.decode(code)?.text().cloned());
    let is_number = |text: &Name| text.trim().parse().is_ok_and(f64::is_finite);
    texts.next().filter(|first| is_number(first) && texts.all(|text| is_number(&text)))
}

fn read_request(request: &Request) -> Result<Dataset, Error> {
    let mut reader = Reader::new(request.purpose);
    request.paths.iter().try_for_each(|path| reader.read(path, text::open(path)?))?;
    reader.finish()
}

struct Reader {
    builder: DataBuilder,
    workers: Vec<Worker>,
    ids: BTreeMap<u32, Box<serde_json::value::RawValue>>,
    /// Each key of a scene that was ignored, and where it was first seen.
    ignored: BTreeMap<String, String>,
}

struct Worker {
    chunk: Chunk,
    parser: Parser,
    /// The builder's symbol for each of the parser's.
    translation: Vec<Symbol>,
}

impl Reader {
    fn new(purpose: Purpose) -> Reader {
        let worker = |_| Worker { chunk: Chunk::default(), parser: Parser::new(purpose), translation: Vec::new() };
        let workers = (0..rayon::current_num_threads().min(16)).map(worker).collect();
        Reader { builder: DataBuilder::new(), workers, ids: BTreeMap::new(), ignored: BTreeMap::new() }
    }

    fn read(&mut self, path: &Path, bytes: impl std::io::Read) -> Result<(), Error> {
        let source = self.builder.source(path.display().to_string());
        let (mut chunks, mut records) = (Chunks::new(path, bytes), 0);
        while !chunks.ended() {
            self.workers.iter_mut().try_for_each(|worker| chunks.fill(&mut worker.chunk))?;
            let parsed: Vec<_> = self.workers.par_iter_mut().map(|worker| worker.parse(path, source)).collect();
            records += parsed.into_iter().sum::<Result<usize, Error>>()?;
            self.gather(path);
        }
        if records == 0 { Err(Error::in_file(path, "the file is empty")) } else { Ok(()) }
    }

    fn gather(&mut self, path: &Path) {
        for Worker { parser, translation, .. } in &mut self.workers {
            let new = &parser.symbols.values()[translation.len()..];
            translation.extend(new.iter().map(|value| self.builder.symbols().value(value)));
            let translate = |symbol: Symbol| translation[symbol.index()];
            for mut scene in parser.scenes.drain(..) {
                scene.translate(translate);
                self.builder.scene_record(scene);
            }
            let first = self.builder.example_count();
            self.ids.extend(parser.ids.drain(..).map(|(at, id)| (first + at, id)));
            for example in &mut parser.examples {
                example.translate(translate);
                self.builder.example_record(example);
            }
            parser.examples.clear();
            for (key, line) in parser.ignored.drain(..) {
                self.ignored.entry(key).or_insert_with(|| format!("{}:{line}", path.display()));
            }
        }
    }

    fn finish(self) -> Result<Dataset, Error> {
        drop(self.workers);
        let note = |(key, place)| format!("{place}: ignoring {key:?}: a scene has objects, attributes and facts");
        let data = self.builder.finish()?;
        let quoted =
            data.world.attributes().iter().chain(data.world.scene_attributes()).filter_map(|(name, column)| {
                let text = quoted_number(column)?;
                Some(format!(
                    "attribute {name:?} has numbers in quotes, such as {text:?}, which are read as categories"
                ))
            });
        let notes = self.ignored.into_iter().take(NOTES).map(note).chain(quoted.take(NOTES)).collect();
        Ok(Dataset { ids: self.ids, notes, ..data.into() })
    }
}

impl Worker {
    /// Parses the chunk, and counts its records.
    fn parse(&mut self, path: &Path, source: u32) -> Result<usize, Error> {
        let mut records = 0;
        for (line, text) in self.chunk.lines(path)?.filter(|(_, text)| !text.trim_ascii_start().is_empty()) {
            self.parser.parse(text, Origin { source, line }).map_err(|cause| Error::at_line(path, line, cause))?;
            records += 1;
        }
        Ok(records)
    }
}
