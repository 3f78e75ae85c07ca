//! Tables of results.

use std::fmt;

use itertools::Itertools;
use serde::Serialize;

/// One figure over several runs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Spread {
    /// The mean.
    pub mean: f64,
    /// The sample standard deviation: zero for one run.
    pub deviation: f64,
    /// The figure of each run.
    pub values: Vec<f64>,
}

impl Spread {
    /// Summarises the figure of each run.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Spread {
        let values: Vec<f64> = values.into_iter().collect();
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let squares = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>();
        Spread { mean, deviation: (squares / (values.len().max(2) - 1) as f64).sqrt(), values }
    }
}

/// One entry of a [`Table`]. The JSON keeps numbers unrounded.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Cell {
    /// Words.
    Text(String),
    /// A number, shown to three digits or as a whole number.
    Number(f64),
    /// A share from 0 to 1, shown as a percentage.
    Percent(f64),
    /// A number over several runs, shown as mean ± deviation.
    Spread(Spread),
    /// A share over several runs.
    PercentSpread(Spread),
}

impl Cell {
    /// A number over several runs.
    pub fn spread(values: impl IntoIterator<Item = f64>) -> Cell {
        Cell::Spread(Spread::of(values))
    }

    /// A share over several runs.
    pub fn percent_spread(values: impl IntoIterator<Item = f64>) -> Cell {
        Cell::PercentSpread(Spread::of(values))
    }
}

/// A number to three digits, or as a whole number with its thousands apart.
pub(super) fn number(value: f64) -> String {
    if !value.is_finite() {
        return "-".into();
    }
    if value.fract() != 0.0 && value.abs() < 100.0 {
        return format!("{value:.*}", (2.0 - value.abs().log10().floor()).min(6.0) as usize);
    }
    let digits: Vec<char> = format!("{:.0}", value.abs()).chars().collect();
    let grouped = digits.rchunks(3).rev().map(String::from_iter).join(",");
    if value < 0.0 { format!("-{grouped}") } else { grouped }
}

fn percent(share: f64) -> String {
    if share.is_finite() { format!("{:.2}%", 100.0 * share) } else { "-".into() }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let both = |spread: &Spread, show: fn(f64) -> String| match spread.values.len() {
            0 | 1 => show(spread.mean),
            _ => format!("{} ± {}", show(spread.mean), show(spread.deviation)),
        };
        f.pad(&match self {
            Cell::Text(text) => scale_report::safe(text).into_owned(),
            Cell::Number(value) => number(*value),
            Cell::Percent(share) => percent(*share),
            Cell::Spread(spread) => both(spread, number),
            Cell::PercentSpread(spread) => both(spread, percent),
        })
    }
}

macro_rules! cell_from {
    ($variant:ident: $($source:ty => $convert:expr),*) => {$(
        impl From<$source> for Cell {
            fn from(source: $source) -> Cell {
                Cell::$variant($convert(source))
            }
        }
    )*};
}

cell_from!(Text: &str => String::from, String => String::from);
cell_from!(Number: f64 => f64::from, u32 => f64::from, i32 => f64::from, u64 => |n| n as f64, usize => |n| n as f64);

/// A row of anything that converts to a [`Cell`].
#[macro_export]
macro_rules! row {
    ($($cell:expr),* $(,)?) => { [$($crate::Cell::from($cell)),*] };
}

/// A titled table. It prints as Markdown.
#[derive(Clone, Debug, Serialize)]
pub struct Table {
    pub(super) title: String,
    pub(super) columns: Vec<String>,
    pub(super) rows: Vec<Vec<Cell>>,
}

impl Table {
    /// A table with no rows.
    pub fn new(title: impl Into<String>, columns: impl IntoIterator<Item = impl Into<String>>) -> Table {
        Table { title: title.into(), columns: columns.into_iter().map(Into::into).collect(), rows: Vec::new() }
    }

    /// Adds a row, which has a cell for each column.
    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        let cells: Vec<Cell> = cells.into_iter().collect();
        assert_eq!(cells.len(), self.columns.len(), "a row of {:?}", self.title);
        self.rows.push(cells);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header: Vec<Cell> = self.columns.iter().cloned().map(Cell::Text).collect();
        let width = |at: usize| self.rows.iter().chain([&header]).map(|row| row[at].to_string().chars().count()).max();
        let widths: Vec<usize> = (0..header.len()).map(|at| width(at).unwrap_or(0).max(3)).collect();
        let rule: Vec<Cell> = widths.iter().map(|&width| Cell::Text("-".repeat(width))).collect();
        writeln!(f, "{}\n", self.title)?;
        for row in [&header, &rule].into_iter().chain(&self.rows) {
            let pad = |(cell, &width): (&Cell, &usize)| match cell {
                Cell::Text(_) => format!("{cell:<width$}"),
                _ => format!("{cell:>width$}"),
            };
            writeln!(f, "| {} |", row.iter().zip(&widths).map(pad).join(" | "))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_three_digits() {
        let shown = [0.012345, 1.5, 99.44, 100.4, 1234567.0, -1000.0, 0.0, f64::NAN].map(number);
        assert_eq!(shown, ["0.0123", "1.50", "99.4", "100", "1,234,567", "-1,000", "0", "-"]);
    }

    #[test]
    fn a_table_prints_as_markdown_with_the_spread() {
        let mut table = Table::new("Title", ["recipe", "size"]);
        table.row(row!["paper", Cell::spread([1.0, 2.0, 3.0])]);
        assert_eq!(table.to_string(), "Title\n\n| recipe | size  |\n| ------ | ----- |\n| paper  | 2 ± 1 |\n");
    }
}
