//! Finds the separator and the header of a file, from its first lines.

use std::path::Path;

use csv::{ByteRecord, ReaderBuilder, Terminator};
use itertools::Itertools;
use scale_core::Name;

use crate::{Error, text};

/// The rows looked at.
const SAMPLE: usize = 100;

/// The most columns of a table.
const MAX_COLUMNS: usize = 1 << 14;

/// How a file is laid out.
#[derive(Clone, Debug)]
pub struct Layout {
    pub separator: u8,
    /// What ends a line. A carriage return before a line feed is trimmed like a space.
    pub terminator: u8,
    /// The number of rows above the header that are not blank.
    pub titles: usize,
    /// The names of the columns, up to the last that has one.
    pub header: Vec<Name>,
}

impl Layout {
    pub fn of(head: &[u8], path: &Path) -> Result<Layout, Error> {
        if head.contains(&0) {
            return Err(Error::in_file(path, "this is not text: save the table as CSV, in UTF-8"));
        }
        let terminator = if head.contains(&b'\n') || !head.contains(&b'\r') { b'\n' } else { b'\r' };
        let sampled = |separator| {
            let layout = Layout { separator, terminator, titles: 0, header: Vec::new() };
            let records = layout.parser().from_reader(head).into_byte_records().map_while(Result::ok);
            (records.filter(|record| filled(record) > 0).take(SAMPLE).collect_vec(), layout)
        };
        // Among equals the last wins: a comma is the likeliest to stand within a cell.
        let candidates = b",|;\t".map(sampled).into_iter();
        let (sample, layout) =
            candidates.max_by_key(|(rows, layout)| (regularity(rows), layout.splits(rows))).expect("there are four");
        let titles = titles(&sample);
        let header = sample.get(titles).ok_or_else(|| Error::in_file(path, "the file is empty"))?;
        let line = header.position().map_or(1, |position| position.line()) as u32;
        let name = |cell| text::decode(cell, path, line).map(|name| Name::from(super::rows::clean(name)));
        let mut header = header.iter().map(name).collect::<Result<Vec<_>, _>>()?;
        while header.pop_if(|name| name.is_empty()).is_some() {}
        check(&header).map_err(|cause| Error::at_line(path, line, cause))?;
        Ok(Layout { titles, header, ..layout })
    }

    pub fn parser(&self) -> ReaderBuilder {
        let mut parser = ReaderBuilder::new();
        parser.delimiter(self.separator).terminator(Terminator::Any(self.terminator));
        parser.has_headers(false).flexible(true).buffer_capacity(1 << 16);
        parser
    }

    /// Whether this separator divides any row. A table of one column counts as separated by commas.
    fn splits(&self, rows: &[ByteRecord]) -> bool {
        self.separator == b',' || rows.iter().any(|row| row.len() > 1)
    }
}

fn is_filled(cell: &[u8]) -> bool {
    !String::from_utf8_lossy(cell).trim().is_empty()
}

fn filled(row: &ByteRecord) -> usize {
    row.iter().filter(|cell| is_filled(cell)).count()
}

/// The most rows that have the same number of cells, if that is more than one.
fn regularity(rows: &[ByteRecord]) -> usize {
    let widths = rows.iter().map(ByteRecord::len).filter(|&width| width > 1);
    widths.counts().into_values().max().unwrap_or(0)
}

/// The number of leading rows that fill too few of the table's columns to be its header.
fn titles(rows: &[ByteRecord]) -> usize {
    let columns = rows.iter().flat_map(|row| row.iter().positions(is_filled));
    let used = columns.counts().into_values().filter(|&count| count >= 2).count();
    let lacks_only_index = |row: &ByteRecord| filled(row) + 1 == used && !is_filled(&row[0]);
    let is_title = |row: &&ByteRecord| filled(row) < used && filled(row) <= 2.max(used / 2) && !lacks_only_index(row);
    Some(rows.iter().take_while(is_title).count()).filter(|&titles| titles + 1 < rows.len()).unwrap_or(0)
}

fn check(header: &[Name]) -> Result<(), String> {
    const ADVICE: &str = "the first row must name the columns, each differently";
    let names = || header.iter().filter(|name| !name.is_empty());
    // Columns may be named by rising whole numbers, such as years.
    let numbers = names().filter_map(|name| name.replace(',', ".").parse::<f64>().ok()).collect_vec();
    let rising = numbers.is_sorted() && numbers.iter().all(|number| number.fract() == 0.0);
    if header.is_empty() {
        Err(ADVICE.into())
    } else if header.len() > MAX_COLUMNS {
        Err(format!("there are {} columns, and the most is {MAX_COLUMNS}", header.len()))
    } else if let Some(name) = names().duplicates().next() {
        Err(format!("two columns are named {name:?}: {ADVICE}"))
    } else if 2 * numbers.len() >= header.len() && !rising {
        Err(format!("this row holds numbers, not a header: {ADVICE}"))
    } else {
        Ok(())
    }
}
