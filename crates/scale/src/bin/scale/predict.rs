//! `scale predict`.

mod lines;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use itertools::Itertools;
use scale::{Model, Prediction};
use scale_io::{Form, Purpose};

use crate::input::Reading;
use crate::{Common, terminal};

/// Answer each example, whatever its label; a table comes back with its targets filled in
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  scale predict model.scale questions.jsonl --json
  scale predict loans.scale applications.csv > decided.csv")]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// Files or folders of examples; - is standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: Args, common: &Common) -> anyhow::Result<()> {
    let model = Model::load(&args.model)?;
    let dataset = args.reading.read(&args.data, &model, Purpose::Predict)?;
    let predictions = model.predict(&dataset.data)?;
    tracing::info!("answered");
    terminal::print(|out| match dataset.form.as_ref().filter(|_| !common.json) {
        Some(form) if io::stdout().is_terminal() => show_form(&**form, &predictions, out),
        Some(form) => form.fill(&predictions, out),
        None => lines::write(&model, &dataset, &predictions, common.json, out),
    })
}

/// A file gets the cells as they are, but a terminal would obey some of them.
fn show_form(form: &dyn Form, predictions: &[Prediction], out: &mut dyn Write) -> io::Result<()> {
    let mut filled = Vec::new();
    form.fill(predictions, &mut filled)?;
    let text = String::from_utf8_lossy(&filled);
    text.lines().try_for_each(|line| writeln!(out, "{}", line.split('\t').map(scale_report::safe).format("\t")))
}
