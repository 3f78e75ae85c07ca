//! The options that say how to read data, and reading it.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use itertools::Itertools;
use scale::Model;
use scale_io::{Dataset, DateOrder, DecimalMark, FORMATS, Format, Purpose, Request, TableOptions};

use crate::terminal;

/// How to read the data of any subcommand.
#[derive(clap::Args)]
pub struct Reading {
    /// The format of the data [default: follows from the path]
    #[arg(long, value_name = "FORMAT", value_parser = formats())]
    input_format: Option<Format>,
    /// In a table, the decimal mark, where its numbers leave that open
    #[arg(long, value_name = "MARK", value_parser = either(["point", "comma"], [DecimalMark::Point, DecimalMark::Comma]))]
    decimal: Option<DecimalMark>,
    /// In a table, how to read 01/02/2024, where its dates leave that open
    #[arg(long, value_name = "ORDER", value_parser = either(["dmy", "mdy"], [DateOrder::DayFirst, DateOrder::MonthFirst]))]
    dates: Option<DateOrder>,
}

fn either<T: Copy + Send + Sync + 'static>(
    words: [&'static str; 2],
    values: [T; 2],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(words).map(move |word| values[usize::from(word == words[1])])
}

fn formats() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(FORMATS.iter().map(|format| format.name))
        .try_map(|name| Format::named(&name).ok_or("there is no such format"))
}

impl Reading {
    /// Reads data the way that the model's training data was read.
    pub fn read(&self, paths: &[PathBuf], model: &Model, purpose: Purpose) -> anyhow::Result<Dataset> {
        let dataset = self.fulfil(Request { schema: model.schema().clone(), ..Request::new(paths, purpose) })?;
        let mut absent = scale_io::attributes_read(model.network());
        absent.retain(|&name| !dataset.data.world.attributes().contains_key(name));
        if !absent.is_empty() {
            let names = absent.iter().take(10).map(|name| format!("{name:?}")).join(", ");
            terminal::note(format!("the model reads {names}, which no object has here: every test of it is false"));
        }
        Ok(dataset)
    }

    /// Reads data, and says aloud what the reader inferred.
    pub fn fulfil(&self, request: Request) -> anyhow::Result<Dataset> {
        let tables = TableOptions { decimal_mark: self.decimal, date_order: self.dates, ..request.tables };
        let dataset = Request { format: self.input_format, tables, ..request }.read()?;
        dataset.notes.iter().for_each(terminal::note);
        let data = &dataset.data;
        let (scenes, concepts, examples) = (data.world.scene_count(), data.concepts.len(), data.example_count());
        tracing::info!(scenes, concepts, examples, "read the data");
        Ok(dataset)
    }
}
