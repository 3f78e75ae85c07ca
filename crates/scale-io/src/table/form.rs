//! Prints tables back with their targets filled in.

use std::borrow::Cow;
use std::io::{self, Write};

use csv::{StringRecord, WriterBuilder};
use itertools::Itertools;
use scale_core::Name;

use super::rows::{Source, clean};
use super::sheet::Sheet;
use super::{names, numbers};
use crate::{DecimalMark, Form, Prediction, Schema};

/// The tables that have targets.
pub struct Blanks {
    tables: Vec<Blank>,
    schema: Schema,
}

struct Blank {
    files: Vec<Source>,
    /// The first file's columns, and then the targets that it lacks.
    header: Vec<Name>,
    /// The place of each target in the header.
    targets: Vec<usize>,
}

impl Blanks {
    /// Shares the text of the tables that have targets, which must have been kept.
    pub fn of(sheets: &[Sheet], schema: &Schema) -> Blanks {
        let blank = |sheet: &Sheet| {
            let mut header = sheet.files[0].layout.header.clone();
            let place = |field: &super::sheet::Field| {
                field.places.first().copied().unwrap_or_else(|| {
                    header.push(field.name.clone());
                    header.len() - 1
                })
            };
            let targets = sheet.targets().map(place).collect();
            Blank { files: sheet.files.iter().map(Source::kept).collect(), header, targets }
        };
        let tables = sheets.iter().filter(|sheet| sheet.targets().next().is_some()).map(blank).collect();
        Blanks { tables, schema: schema.clone() }
    }
}

impl Form for Blanks {
    fn fill(&self, predictions: &[Prediction], out: &mut dyn Write) -> io::Result<()> {
        let mut answers = predictions.iter().map(|p| self.schema.spell(&p.examples.name, p.label).to_string());
        for (at, table) in self.tables.iter().enumerate() {
            out.write_all(if at > 0 { b"\n" } else { b"" })?;
            table.fill(&mut answers, out).map_err(|fault| match fault.into_kind() {
                csv::ErrorKind::Io(fault) => fault,
                other => io::Error::other(format!("{other:?}")),
            })?;
        }
        Ok(())
    }
}

impl Blank {
    fn fill(&self, answers: &mut dyn Iterator<Item = String>, out: &mut dyn Write) -> csv::Result<()> {
        let mut writer = WriterBuilder::new().delimiter(self.files[0].layout.separator).from_writer(out);
        writer.write_record(self.header.iter().map(|name| inert(name).into_owned()))?;
        let mut row = StringRecord::new();
        for file in &self.files {
            let (own, mut rows) = (&file.layout.header, file.kept_rows());
            let place = |(at, name): (usize, &Name)| {
                if own.get(at) == Some(name) { Some(at) } else { names::find(own.iter().map(|n| &**n), name) }
            };
            let places = self.header.iter().enumerate().map(place).collect_vec();
            while rows.next(&mut row).map_err(io::Error::other)?.is_some() {
                let filled = answers.take(self.targets.len()).collect_vec();
                for (at, place) in places.iter().enumerate() {
                    let answer =
                        self.targets.iter().position(|&target| target == at).and_then(|target| filled.get(target));
                    let cell = answer.map(|answer| &**answer).or(place.map(|place| clean(&row[place])));
                    writer.write_field(&*inert(cell.unwrap_or("")))?;
                }
                writer.write_record(None::<&[u8]>)?;
            }
        }
        Ok(writer.flush()?)
    }
}

/// A cell that no spreadsheet takes for a formula: unless it is a number, an apostrophe goes before `=`, `+`, `-` or `@`.
fn inert(cell: &str) -> Cow<'_, str> {
    let is_number = || {
        numbers::plain(cell, true).is_some()
            || [DecimalMark::Point, DecimalMark::Comma].iter().any(|&mark| numbers::parse(cell, mark).is_some())
    };
    let active = cell.starts_with(['=', '+', '-', '@', '\t', '\r', '＝', '＋', '－', '＠']) && cell != "-";
    if active && !is_number() { format!("'{cell}").into() } else { cell.into() }
}
