//! The options that say how to read data, and reading it.

use std::path::PathBuf;

use anyhow::anyhow;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use itertools::Itertools;
use scale::Model;
use scale_core::World;
use scale_io::text::has_extension;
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
        let request = Request { format: self.input_format, tables, ..request };
        let is_json =
            request.paths.iter().all(|path| self.input_format.unwrap_or_else(|| Format::of(path)).name == "jsonl");
        let is_guessed = self.input_format.is_none()
            && !request.paths.iter().any(|path| has_extension(path, &["jsonl", "json", "ndjson"]));
        let dataset =
            request.read().map_err(|error| match is_json && is_guessed && error.cause.contains("not JSON") {
                true => anyhow!("{error}\nit was read as JSON Lines; --input-format names another format"),
                false => error.into(),
            })?;
        dataset.notes.iter().for_each(terminal::note);
        if is_json {
            strays(&dataset.data.world).take(10).for_each(terminal::note);
        }
        let data = &dataset.data;
        let (scenes, concepts, examples) = (data.world.scene_count(), data.concepts.len(), data.example_count());
        tracing::info!(scenes, concepts, examples, "read the data");
        Ok(dataset)
    }
}

/// A note on each place of a fact that has objects but for a few texts, which may be misspelt names.
fn strays(world: &World) -> impl Iterator<Item = String> {
    let has_values = world.declared().count() < world.object_count();
    let facts = world.relations().iter().filter(move |_| has_values);
    facts.flat_map(|(name, fact)| (0..fact.arity()).map(move |place| (name, fact, place))).filter_map(
        |(name, fact, place)| {
            let values =
                fact.tuples().map(|tuple| tuple[place]).filter(|&object| !world.declared().get(object as usize));
            let (count, all) = (values.clone().count(), fact.tuples().len());
            let first = values.take_while(|_| 4 * count <= all).find_map(|value| world.name(value).text().cloned())?;
            let (place, rest) = (place + 1, "it is read as a category value");
            Some(format!(
                "argument {place} of {name:?} is no object in {count} of {all} facts, such as {first:?}: {rest}"
            ))
        },
    )
}
