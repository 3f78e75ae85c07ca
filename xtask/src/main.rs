//! The `cargo xtask` command line.

use clap::Parser;
use xtask::Options;
use xtask::experiments::Experiment;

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
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Experiment { experiment, options } => experiment.run(&options),
    }
}
