//! `cargo xtask bench`: times every path, through the program and the library, beside merely parsing its input.

mod formats;
mod inputs;
mod work;

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use scale_io::{Format, Purpose, Request, TableOptions};

use self::inputs::{Input, Kind, Size};
use self::work::Timing;
use crate::program::{Choice, Program};
use crate::usage::{Failure, Job, Usage, cpu_time};
use crate::{Cell, Options, Report, Table, row};

/// A timing is the best of up to this many runs, or of as many as fit in `PATIENCE` seconds.
const RUNS: usize = 7;
const PATIENCE: f64 = 0.3;

/// Its options.
#[derive(clap::Args)]
pub struct Args {
    /// The inputs [default: all]
    #[arg(long, value_delimiter = ',')]
    only: Vec<Kind>,
    /// Also time this folder's train.jsonl and test.jsonl; may be repeated
    #[arg(long, value_name = "FOLDER")]
    data: Vec<PathBuf>,
    /// Make the large inputs ten times as large, with 10,000 concepts in the tower and the chain
    #[arg(long)]
    full: bool,
    /// The CPU seconds after which a command is stopped
    #[arg(long, value_name = "SECONDS", default_value_t = 120, value_parser = clap::value_parser!(u64).range(1..))]
    limit: u64,
    /// The folder for the JSON and the page [default: target/experiments/bench]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Write the inputs to this folder, and keep them
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
    #[command(flatten)]
    scale: Choice,
}

/// Runs the benchmarks. It fails if a command does, but not if a target is missed.
pub fn run(args: &Args) -> anyhow::Result<()> {
    let out = Options { out: args.out.clone(), ..Options::default() }.folder("bench");
    let mut report = Report::new("Every path, beside the time to parse its input", out)?;
    let (bench, scratch) = (Bench { program: args.scale.program()?, limit: args.limit }, tempfile::tempdir()?);
    one_thread()?;
    let (folder, large) =
        (args.keep.as_deref().unwrap_or(scratch.path()), if args.full { Size::Full } else { Size::Large });
    let kinds = if args.only.is_empty() && args.data.is_empty() { Kind::value_variants() } else { &args.only };
    let made = kinds.iter().flat_map(|kind| [Size::Small, large].map(|size| (kind, size)));
    let made = made.filter_map(|(kind, size)| kind.make(size, folder).transpose());
    let mut targets = Table::new("Targets", ["work", "input", "target", "measured", "met"]);
    let mut failures = 0;
    for input in made.chain(args.data.iter().map(|folder| Ok(Input::of_folder(folder)))) {
        let input = input?;
        eprintln!("{}", input.name);
        let timings = work::time(&bench, &input, &scratch.path().join("model.scale"))?;
        failures += timings.iter().filter(|timing| matches!(timing.program, Some(Err(_)))).count();
        report.table(table(&input, &timings));
        add_targets(&input, &timings, &mut targets);
    }
    report.table(targets);
    report.text(format!(
        "Times are CPU milliseconds on one thread, the best of up to {RUNS} runs. \"Parse\" is a process that reads \
         the same files into memory with SCALE's own reader, and ends. \"Program\" is the whole command, and \"ratio\" \
         is program over parse. \"Library\" is the call alone, on data that is already read. Saving and loading stand \
         beside writing and reading the model's bytes. Start-up and two threads are timed by the clock."
    ));
    report.save()?;
    anyhow::ensure!(failures == 0, "{failures} commands gave no result");
    Ok(())
}

fn one_thread() -> anyhow::Result<()> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?)
}

fn table(input: &Input, timings: &[Timing]) -> Table {
    let title = format!("{}: {} to learn, {} to answer", input.name, bytes(&input.train), bytes(&input.test));
    let mut table = Table::new(title, ["work", "parse", "library", "program", "ratio", "MiB"]);
    let milliseconds = |seconds: Option<f64>| Cell::from(1e3 * seconds.unwrap_or(f64::NAN));
    for timing in timings {
        let (program, mib) = match &timing.program {
            Some(Err(failure)) => (failure.to_string().into(), f64::NAN),
            Some(Ok(usage)) => (milliseconds(Some(usage.cpu)), usage.mib),
            None => (milliseconds(None), f64::NAN),
        };
        let parse = milliseconds(Some(timing.parse));
        table.row(row![timing.work, parse, milliseconds(timing.library), program, timing.ratio(), mib]);
    }
    table
}

fn bytes(path: &Path) -> String {
    let own = |path: &Path| path.metadata().map_or(0, |file| file.len());
    let size = path.read_dir().map_or_else(|_| own(path), |files| files.flatten().map(|file| own(&file.path())).sum());
    format!("{} kB", Cell::from(size as f64 / 1e3))
}

fn add_targets(input: &Input, timings: &[Timing], targets: &mut Table) {
    let find = |work| timings.iter().find(|timing| timing.work == work);
    let wall = |work| Some(find(work)?.program.clone()?.ok()?.wall);
    let mut add = |work: &str, target: &str, measured: f64, met: bool| {
        targets.row(row![work, &*input.name, target, measured, if met { "yes" } else { "NO" }]);
    };
    if let Some(seconds) = wall(work::LEARN).filter(|_| input.ten_lines) {
        add("learn, with start-up", "under 20 ms", 1e3 * seconds, seconds < 0.02);
    }
    for timing in [work::PREDICT, work::PREDICT_JSON].into_iter().filter_map(find) {
        add(timing.work, "at most 2 × parse", timing.ratio(), timing.ratio() <= 2.0);
    }
    if let Some((one, two)) = wall(work::LEARN).zip(wall(work::TWO_THREADS)) {
        add("learn, two threads", "1.7 × as fast", one / two, one / two >= 1.7);
    }
}

/// How things are timed.
struct Bench {
    program: Program,
    limit: u64,
}

impl Bench {
    /// The least that a command uses.
    fn command(&self, job: &Job) -> anyhow::Result<Result<Usage, Failure>> {
        let first = job.run()?;
        let Ok(mut best) = first else { return Ok(first) };
        for _ in 1..runs(best.cpu) {
            let next = job.run()??;
            best = Usage { cpu: best.cpu.min(next.cpu), wall: best.wall.min(next.wall), mib: best.mib.min(next.mib) };
        }
        Ok(Ok(best))
    }

    /// The CPU seconds of a process that only parses.
    fn parse(&self, parse: &Parse) -> anyhow::Result<f64> {
        let options = [("--input-format", &parse.input_format), ("--target", &parse.target)];
        let options = options.into_iter().filter_map(|(name, value)| Some(format!("{name}={}", value.as_ref()?)));
        let job = Job::new(std::env::current_exe()?, self.limit).arg("parse").args(options);
        let job = job.args(parse.model.iter().flat_map(|path| [Path::new("--model"), path]));
        Ok(self.command(&job.arg(&parse.path).arg(&parse.work))??.cpu)
    }
}

fn runs(seconds: f64) -> usize {
    RUNS.min((PATIENCE / seconds) as usize)
}

/// The least CPU seconds that a call takes.
fn call<T>(mut work: impl FnMut() -> anyhow::Result<T>) -> anyhow::Result<f64> {
    let mut once = || {
        let (result, seconds) = cpu_time(&mut work);
        std::hint::black_box(result).map(|_| seconds)
    };
    let first = once()?;
    (1..runs(first)).try_fold(first, |best, _| Ok(best.min(once()?)))
}

/// The reading that a command starts with, and nothing more. This is `xtask parse`.
#[derive(clap::Args, Clone)]
pub struct Parse {
    path: PathBuf,
    /// The command whose reading it is
    work: String,
    #[arg(long)]
    input_format: Option<String>,
    #[arg(long)]
    target: Option<String>,
    /// The model, which says how to read a table
    #[arg(long)]
    model: Option<PathBuf>,
}

impl Parse {
    fn read(&self) -> anyhow::Result<scale_io::Dataset> {
        let purpose = match &*self.work {
            "learn" => Purpose::Learn,
            "predict" => Purpose::Predict,
            "test" => Purpose::Test,
            _ => Purpose::Inspect,
        };
        let model = self.model.as_deref().map(scale_io::ModelFile::load).transpose()?;
        let request = Request {
            format: self.input_format.as_deref().and_then(Format::named),
            schema: model.map(|model| model.schema).unwrap_or_default(),
            tables: TableOptions { targets: self.target.iter().cloned().collect(), ..TableOptions::default() },
            ..Request::new([&self.path], purpose)
        };
        Ok(request.read()?)
    }

    /// Reads the input.
    pub fn run(&self) -> anyhow::Result<()> {
        one_thread()?;
        match &*self.work {
            "analyse" => _ = std::hint::black_box(scale_domains::chess::read(&self.path)?),
            _ => _ = std::hint::black_box(self.read()?),
        }
        Ok(())
    }
}
