//! The `cargo xtask` command line.

use clap::Parser;
use xtask::experiments::Experiment;
use xtask::{Options, regress};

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
    /// Rerun each domain small, and fail if a figure is worse than the recorded one.
    Regress(regress::Args),
    /// Feed mutated files to the parsers and the model loader, under a cap on memory.
    Fuzz(xtask::fuzz::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Experiment { experiment, options } => experiment.run(&options),
        Task::Regress(args) => regress::run(&args),
        Task::Fuzz(args) => xtask::fuzz::run(&args),
    }
}
