//! The `cargo xtask` command line.

use clap::Parser;
use xtask::experiments::Experiment;
use xtask::{Options, bench, regress, usage};

/// The program's allocator, so that times here compare with the program's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Experiments, regression runs and benchmarks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run one experiment: print its tables, and save them with JSON, plots and a page.
    Experiment {
        #[command(subcommand)]
        experiment: Experiment,
        #[command(flatten)]
        options: Options,
    },
    /// Time every command and library call, beside the time to parse its input.
    Bench(bench::Args),
    /// Rerun each domain small, and fail if a figure is worse than the recorded one.
    Regress(regress::Args),
    /// Feed mutated files to the parsers and the model loader, under a cap on memory.
    Fuzz(xtask::fuzz::Args),
    #[command(hide = true)]
    Measure(usage::Job),
    #[command(hide = true)]
    Parse(bench::Parse),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Experiment { experiment, options } => experiment.run(&options),
        Task::Bench(args) => bench::run(&args),
        Task::Measure(job) => job.measure(),
        Task::Parse(parse) => parse.run(),
        Task::Regress(args) => regress::run(&args),
        Task::Fuzz(args) => xtask::fuzz::run(&args),
    }
}
