//! `scale learn`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::{bail, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use scale::Model;
use scale_core::Data;
use scale_io::{Purpose, Request, TableOptions, text};
use scale_learn::{Control, DefaultRecipe, Outcome, PaperRecipe};

use crate::Common;
use crate::input::Reading;
use crate::summary::Summary;
use crate::terminal::{self, WrongCall};

/// Learn every concept of the data, and save the model
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  scale learn train.jsonl -o model.scale
  scale learn loans.csv --target approved -o loans.scale --folds 10
  scale learn exports/ --target orders.late -o orders.scale
  scale learn lesson2.jsonl --from model.scale -o wiser.scale

Ctrl-C ends the run and keeps the best model so far.")]
pub struct Args {
    /// Files or folders of examples; - is standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Where to save the model
    #[arg(short, long, value_name = "MODEL", required_unless_present = "folds")]
    output: Option<PathBuf>,
    /// How to learn
    #[arg(long, value_enum, default_value_t)]
    recipe: Recipe,
    /// Fixes every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Stop learning after this long, and keep the best model so far
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// Keep all that this model knows, and build on it
    #[arg(long, value_name = "OLD_MODEL")]
    from: Option<PathBuf>,
    /// Take a concept to be false of every tuple not listed as true
    #[arg(long)]
    closed_world: bool,
    /// Also report accuracy cross-validated over K folds
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(2..))]
    folds: Option<u32>,
    /// List every concept and every case, however many
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    tables: Tables,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Tables")]
struct Tables {
    /// A column to learn; TABLE.COLUMN among linked tables [default: the last]
    #[arg(long, value_name = "COLUMN")]
    target: Vec<String>,
    /// A column to leave out
    #[arg(long, value_name = "COLUMN")]
    ignore: Vec<String>,
    /// A column to read as categories, whatever its cells look like
    #[arg(long, value_name = "COLUMN")]
    category: Vec<String>,
    /// The column that names a table's rows [default: inferred]
    #[arg(long, value_name = "COLUMN")]
    key: Vec<String>,
    /// A foreign key and the table that it refers to; leave OTHER out to say that it is none [default: inferred]
    #[arg(long, value_name = "TABLE.COLUMN=OTHER")]
    link: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Recipe {
    /// Finds inputs, quantifiers and missing steps by description length
    #[default]
    Default,
    /// The thesis as published: online perceptrons; quantifiers must be declared
    Paper,
    /// The baseline that the thesis compares with
    Stl,
}

fn seconds(text: &str) -> anyhow::Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

pub fn run(args: Args, common: &Common) -> anyhow::Result<()> {
    if args.recipe != Recipe::Default && (args.from.is_some() || args.closed_world) {
        bail!(WrongCall("--from and --closed-world need the default recipe".into()));
    }
    args.output.iter().try_for_each(|output| check_output(output, &args.data))?;
    let (started, old) = (Instant::now(), args.from.as_ref().map(Model::load).transpose()?);
    let dataset = args.reading.fulfil(args.request(old.as_ref()))?;
    let data = &dataset.data;
    let sources: Vec<PathBuf> = data.sources.iter().map(|source| PathBuf::from(&**source)).collect();
    args.output.iter().try_for_each(|output| check_output(output, &sources))?;

    let control = interruptible(args.time_limit);
    let mut outcome = args.learn(data, old.as_ref(), &control, "learning");
    outcome.network.take_meanings(data);
    let model = Model::new(std::mem::take(&mut outcome.network), dataset.schema.clone())?;
    args.output.iter().try_for_each(|output| model.save(output))?;
    let seconds = started.elapsed().as_secs_f64();
    let interrupted = || control.stop.load(Ordering::Relaxed);
    if outcome.stopped {
        let cause = if interrupted() { "interrupted" } else { "stopped at the time limit" };
        terminal::note(format!("{cause}: the model is the best so far"));
    }

    let fold = |data: &Data| Some(args.learn(data, old.as_ref(), &control, "folds").network).filter(|_| !interrupted());
    let scores = args.folds.map(|folds| scale::cross_validate(data, folds as usize, args.seed, fold)).transpose()?;
    match &scores {
        Some(None) => terminal::note("interrupted: the folds were not finished"),
        Some(_) if args.closed_world => terminal::note("the folds score only the tuples that the data lists"),
        _ => {}
    }
    let folds = args.folds.zip(scores.flatten());
    let summary = Summary { model: &model, data, outcome: &outcome, seconds, folds, all: args.all };
    terminal::print(|out| if common.json { terminal::json_line(out, &summary.json()) } else { summary.write(out) })
}

impl Args {
    fn request(&self, old: Option<&Model>) -> Request {
        let Tables { target, ignore, category, key, link } = &self.tables;
        let [targets, ignore, categories, keys, links] = [target, ignore, category, key, link].map(Vec::clone);
        Request {
            schema: old.map(|old| old.schema().clone()).unwrap_or_default(),
            tables: TableOptions { targets, ignore, categories, keys, links, ..TableOptions::default() },
            ..Request::new(&self.data, Purpose::Learn)
        }
    }

    fn learn(&self, data: &Data, old: Option<&Model>, control: &Control, title: &'static str) -> Outcome {
        let bar = progress_bar(title, data.concepts.len());
        let shown = bar.clone();
        let progress = Arc::new(move |defined: usize, all: usize| {
            shown.set_length(all as u64);
            shown.set_position(defined as u64);
        });
        let (seed, control) = (self.seed, Control { progress: Some(progress), ..control.clone() });
        let from = old.map(|old| old.network().clone());
        match self.recipe {
            Recipe::Default => DefaultRecipe { seed, closed_world: self.closed_world, from, control }.run(data),
            Recipe::Paper => PaperRecipe { seed, control, ..PaperRecipe::default() }.run(data),
            Recipe::Stl => PaperRecipe { seed, control, ..stl_baseline::recipe() }.run(data),
        }
    }
}

/// A bar on standard error if that is a terminal with no log on it. It is cleared when dropped.
fn progress_bar(title: &'static str, concepts: usize) -> ProgressBar {
    let bar = ProgressBar::new(concepts as u64).with_finish(ProgressFinish::AndClear).with_message(title);
    if bar.is_hidden() || tracing::enabled!(tracing::Level::INFO) {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} concepts, {elapsed}");
    bar.set_style(style.expect("the template is valid"));
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}

/// A control that the first Ctrl-C stops. The second ends the program.
fn interruptible(time_limit: Option<Duration>) -> Control {
    let control = Control { time_limit, ..Control::default() };
    let stop = control.stop.clone();
    let handler = move || {
        if stop.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    };
    match ctrlc::set_handler(handler) {
        Ok(()) => tracing::info!("learning; Ctrl-C keeps the best model so far"),
        Err(cause) => terminal::note(format!("Ctrl-C will not keep the model: {cause}")),
    }
    control
}

/// Refuses, before the work is done, a path where the model cannot go or where it would replace data.
fn check_output(output: &Path, inputs: &[PathBuf]) -> anyhow::Result<()> {
    let shown = output.display();
    let folder = output.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    ensure!(folder.is_dir(), "{shown}: there is no folder {}", folder.display());
    ensure!(!output.is_dir(), "{shown}: this is a folder: name a file for the model");
    ensure!(!text::is_standard_input(output), "the model goes to a file, not to standard output");
    let Some(existing) = output.canonicalize().ok().filter(|path| path.is_file()) else { return Ok(()) };
    let is_output = |input: &PathBuf| {
        let input = if text::is_standard_input(input) { Path::new("/dev/stdin") } else { input };
        input.canonicalize().is_ok_and(|input| input == existing)
    };
    ensure!(!inputs.iter().any(is_output), "{shown}: the output is also an input, and was left as it is");
    let is_data = text::has_extension(&existing, &["jsonl", "csv", "tsv", "pl", "b", "f", "n", "conllu"]);
    ensure!(!is_data || Model::load(output).is_ok(), "{shown}: the output is a data file, and was left as it is");
    Ok(())
}
