//! `scale predict`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use itertools::Itertools;
use rayon::prelude::*;
use scale::{Model, Prediction};
use scale_core::MAX_ARITY;
use scale_io::{Dataset, Form, Purpose};
use serde::Serialize;
use serde_json::value::RawValue;
use smallvec::SmallVec;

use crate::grid::percent;
use crate::input::Reading;
use crate::spelling::{Plain, case};
use crate::{Common, terminal};

/// The lines that one thread writes at a time.
const LINES: usize = 2048;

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

#[derive(Serialize)]
struct Line<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a RawValue>,
    concept: &'a str,
    scene: &'a str,
    args: SmallVec<[Plain; MAX_ARITY]>,
    prediction: Plain,
    probability: f64,
}

pub fn run(args: Args, common: &Common) -> anyhow::Result<()> {
    let model = Model::load(&args.model)?;
    let dataset = args.reading.read(&args.data, &model, Purpose::Predict)?;
    let predictions = model.predict(&dataset.data)?;
    tracing::info!("answered");
    let write_line = if common.json { write_json } else { write_text };
    let lines = |predictions: &[Prediction]| {
        let mut text = Vec::with_capacity(128 * predictions.len());
        predictions.iter().try_for_each(|prediction| write_line(&mut text, &model, &dataset, prediction)).map(|()| text)
    };
    terminal::print(|out| match dataset.form.as_ref().filter(|_| !common.json) {
        Some(form) if io::stdout().is_terminal() => show_form(&**form, &predictions, out),
        Some(form) => form.fill(&predictions, out),
        None => predictions.chunks(LINES * rayon::current_num_threads()).try_for_each(|batch| {
            let texts: Vec<_> = batch.par_chunks(LINES).map(lines).collect();
            texts.into_iter().try_for_each(|text| out.write_all(&text?))
        }),
    })
}

/// A file gets the cells as they are, but a terminal would obey some of them.
fn show_form(form: &dyn Form, predictions: &[Prediction], out: &mut dyn Write) -> io::Result<()> {
    let mut filled = Vec::new();
    form.fill(predictions, &mut filled)?;
    let text = String::from_utf8_lossy(&filled);
    text.lines().try_for_each(|line| writeln!(out, "{}", line.split('\t').map(scale_report::safe).format("\t")))
}

fn write_json(out: &mut Vec<u8>, model: &Model, dataset: &Dataset, prediction: &Prediction) -> io::Result<()> {
    let (&Prediction { examples, row, label, probability }, world) = (prediction, &dataset.data.world);
    let line = Line {
        id: id(dataset, prediction),
        concept: &examples.name,
        scene: world.scene_name(examples.tuples.scenes[row]),
        args: examples.tuples.places.iter().map(|place| Plain(world.name(place[row]))).collect(),
        prediction: Plain::label(model.schema().spell(&examples.name, label)),
        probability,
    };
    serde_json::to_writer(&mut *out, &line)?;
    out.write_all(b"\n")
}

fn write_text(out: &mut Vec<u8>, model: &Model, dataset: &Dataset, prediction: &Prediction) -> io::Result<()> {
    let &Prediction { examples, row, label, probability } = prediction;
    let case = case(&dataset.data.world, &examples.name, examples.tuples.scenes[row], &examples.tuples.args(row));
    let answer = Plain::label(model.schema().spell(&examples.name, label)).text();
    id(dataset, prediction).iter().try_for_each(|id| write!(out, "{} ", scale_report::safe(id.get())))?;
    writeln!(out, "{case}: {answer} ({})", percent(probability))
}

fn id<'a>(dataset: &'a Dataset, prediction: &Prediction) -> Option<&'a RawValue> {
    dataset.ids.get(&prediction.examples.positions[prediction.row]).map(|id| &**id)
}
