//! Text in aligned columns.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

/// Rows of cells, under a header.
pub struct Grid {
    rows: Vec<Vec<String>>,
    /// The number of leading columns that hold words and go to the left. The others hold numbers.
    words: usize,
}

impl Grid {
    pub fn new(words: usize, header: impl IntoIterator<Item = impl ToString>) -> Grid {
        let mut grid = Grid { rows: Vec::new(), words };
        grid.row(header);
        grid
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        self.rows.push(cells.into_iter().map(|cell| scale_report::safe(&cell.to_string()).into_owned()).collect());
    }

    pub fn write(&self, indent: &str, out: &mut dyn Write) -> io::Result<()> {
        let width = |column: usize| self.rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..self.rows[0].len()).map(width).collect();
        for row in &self.rows {
            let pad = |(column, cell): (usize, &String)| {
                let space = " ".repeat(widths[column] - cell.width());
                if column < self.words { format!("{cell}{space}") } else { format!("{space}{cell}") }
            };
            writeln!(out, "{indent}{}", row.iter().enumerate().map(pad).collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}

/// A share in percent. Only all is 100.0%, and only none is 0.0%.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * if share > 0.0 && share < 1.0 { share.clamp(0.001, 0.999) } else { share })
}

/// `1 thing`, or `2 things`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Writes the first `limit` items, and says how many are left.
pub fn write_some<T>(
    out: &mut dyn Write,
    items: &[T],
    limit: usize,
    indent: &str,
    mut write: impl FnMut(&mut dyn Write, &T) -> io::Result<()>,
) -> io::Result<()> {
    items.iter().take(limit).try_for_each(|item| write(out, item))?;
    write_rest(out, items.len(), limit, indent)
}

/// Says how many of `count` items are past `limit`.
pub fn write_rest(out: &mut dyn Write, count: usize, limit: usize, indent: &str) -> io::Result<()> {
    if count > limit { writeln!(out, "{indent}and {} more, which --all lists", count - limit) } else { Ok(()) }
}
