//! The seam at which formats plug in. A format is one module with a [`Format`] constant, listed in [`FORMATS`].

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use scale_core::{Data, Examples, Label};
use serde_json::value::RawValue;

use crate::{Error, Schema};

/// The formats of this build. A path is read by the first that recognises it.
pub const FORMATS: &[Format] = &[
    #[cfg(feature = "prolog")]
    crate::prolog::POPPER,
    #[cfg(feature = "prolog")]
    crate::prolog::ALEPH,
    #[cfg(feature = "tables")]
    crate::table::CSV,
    #[cfg(feature = "tables")]
    crate::table::TSV,
    #[cfg(feature = "conll")]
    crate::conll::CONLLU,
    #[cfg(feature = "conll")]
    crate::conll::CONLL2000,
    // Recognises anything, so it comes last.
    crate::jsonl::FORMAT,
];

/// One kind of input.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// Its name, as `--input-format` takes it.
    pub name: &'static str,
    /// Whether a file or folder looks like this format, by its name or by the names in it.
    pub recognises: fn(&Path) -> bool,
    /// Reads all the paths of a request.
    pub read: fn(&Request) -> Result<Dataset, Error>,
}

impl Format {
    /// The format of that name.
    pub fn named(name: &str) -> Option<Format> {
        FORMATS.iter().find(|format| format.name == name).copied()
    }

    /// The format that a path implies.
    pub fn of(path: &Path) -> Format {
        FORMATS.iter().find(|format| (format.recognises)(path)).copied().unwrap_or(crate::jsonl::FORMAT)
    }
}

/// What the data is wanted for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    /// Learning: every example has a label.
    #[default]
    Learn,
    /// Scoring a model: every example has a label.
    Test,
    /// Answering: every case is an example, and its label is not looked at.
    Predict,
    /// Anything else: there may be no examples, and each has a label or not.
    Inspect,
}

impl Purpose {
    /// Whether an example without a label is of no use.
    pub fn needs_labels(self) -> bool {
        matches!(self, Purpose::Learn | Purpose::Test)
    }
}

/// What to read, and how.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Files or folders. `-` is standard input.
    pub paths: Vec<PathBuf>,
    /// Their format, unless it follows from the paths.
    pub format: Option<Format>,
    /// What the data is wanted for.
    pub purpose: Purpose,
    /// How the training data of the model in hand was read. This data is read the same way.
    pub schema: Schema,
    /// What the user says of tables.
    pub tables: TableOptions,
}

/// What a user may say of tables. A column is `COLUMN`, or `TABLE.COLUMN` among linked tables.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TableOptions {
    /// The columns to learn.
    pub targets: Vec<String>,
    /// The columns to leave out.
    pub ignore: Vec<String>,
    /// The columns that name their rows.
    pub keys: Vec<String>,
    /// Foreign keys, each as `TABLE.COLUMN=OTHER`.
    pub links: Vec<String>,
    /// Columns to read as categories, whatever their cells look like.
    pub categories: Vec<String>,
    /// How to read `1,234` and `1.234` where no other number of the file tells.
    pub decimal_mark: Option<DecimalMark>,
    /// How to read `01/02/2024` where no other date of the file tells.
    pub date_order: Option<DateOrder>,
}

/// What stands between the whole part of a number and its fraction. The other mark groups thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// What comes first in a date that ends in its year.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    /// `31/01/2024`
    DayFirst,
    /// `01/31/2024`
    MonthFirst,
}

impl Request {
    /// A request for `paths`, with nothing else said.
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>, purpose: Purpose) -> Request {
        Request { paths: paths.into_iter().map(Into::into).collect(), purpose, ..Request::default() }
    }

    /// Reads the data.
    pub fn read(&self) -> Result<Dataset, Error> {
        let first = self.paths.first().ok_or_else(|| Error::in_file(Path::new("data"), "no file was given"))?;
        let format = self.format.unwrap_or_else(|| Format::of(first));
        if let Some(odd) = self.paths.iter().find(|path| self.format.is_none() && Format::of(path).name != format.name)
        {
            let (first, name) = (first.display(), format.name);
            return Err(Error::in_file(odd, format!("is not {name}, as {first} is: give files of one format")));
        }
        let mut dataset = (format.read)(self)?;
        if dataset.schema == Schema::default() {
            dataset.schema = self.schema.clone();
        }
        if dataset.schema.tables.is_empty() && self.tables != TableOptions::default() {
            return Err(Error::in_file(
                first,
                format!("is read as {}, but options for tables were given", format.name),
            ));
        }
        if dataset.data.concepts.is_empty() && dataset.form.is_none() && self.purpose != Purpose::Inspect {
            return Err(Error::in_file(first, "there are no examples"));
        }
        Ok(dataset)
    }
}

/// What a format reads.
#[derive(Default)]
pub struct Dataset {
    /// The scenes and examples.
    pub data: Data,
    /// How they were read, to be kept with a model.
    pub schema: Schema,
    /// What the reader inferred or left out, a sentence each, to be said aloud.
    pub notes: Vec<String>,
    /// The `id` of each example that has one, by its position.
    pub ids: BTreeMap<u32, Box<RawValue>>,
    /// The input itself, in a format that `predict` prints back with the answers filled in.
    pub form: Option<Box<dyn Form>>,
}

impl From<Data> for Dataset {
    fn from(data: Data) -> Dataset {
        Dataset { data, ..Dataset::default() }
    }
}

/// A model's answer to one example.
#[derive(Clone, Copy, Debug)]
pub struct Prediction<'a> {
    /// The examples of the concept that was asked.
    pub examples: &'a Examples,
    /// The example's row among them.
    pub row: usize,
    /// The answer.
    pub label: &'a Label,
    /// The probability that the answer is right.
    pub probability: f64,
}

/// An input with blanks to fill in.
pub trait Form: Send + Sync {
    /// Writes the input with `predictions`, which has one for each example, in the order in which they were read.
    fn fill(&self, predictions: &[Prediction], out: &mut dyn Write) -> io::Result<()>;
}
