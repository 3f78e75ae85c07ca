//! The `scale` program. Each subcommand is one module with its `Args` and a `run`.

mod ask;
mod chess;
mod completions;
mod data;
mod explain;
mod grid;
mod input;
mod learn;
mod predict;
mod query;
mod question;
mod scores;
mod show;
mod spelling;
mod summary;
mod terminal;
mod test;
mod why;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tracing::Level;

/// Learns readable rules for many concepts at once, from labelled examples in any order.
#[derive(Parser)]
#[command(name = "scale", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

const EXAMPLES: &str = "\
Examples:
  scale learn train.jsonl -o model.scale
  scale show model.scale
  scale test model.scale test.jsonl";

/// The options of every subcommand.
#[derive(clap::Args)]
#[command(next_help_heading = "General")]
struct Common {
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
    /// The number of threads [default: one a core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Log what is being done to standard error; twice for more
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    verbose: u8,
}

#[derive(Subcommand)]
enum Command {
    Learn(learn::Args),
    Predict(predict::Args),
    Test(test::Args),
    Show(show::Args),
    Explain(explain::Args),
    Query(query::Args),
    Data(data::Args),
    Ask(ask::Args),
    Chess(chess::Args),
    Why(why::Args),
    Completions(completions::Args),
}

fn run(Cli { command, common }: Cli) -> anyhow::Result<()> {
    let level = [Level::WARN, Level::INFO, Level::DEBUG].get(usize::from(common.verbose)).unwrap_or(&Level::TRACE);
    let timer = tracing_subscriber::fmt::time::uptime();
    tracing_subscriber::fmt().with_max_level(*level).with_timer(timer).with_writer(std::io::stderr).init();
    rayon::ThreadPoolBuilder::new()
        .num_threads(common.threads.map_or(0, usize::from))
        .use_current_thread()
        .build_global()?;
    match command {
        Command::Learn(args) => learn::run(args, &common),
        Command::Predict(args) => predict::run(args, &common),
        Command::Test(args) => test::run(args, &common),
        Command::Explain(args) => explain::run(args, &common),
        Command::Query(args) => query::run(args, &common),
        Command::Show(args) => show::run(args, &common),
        Command::Data(args) => data::run(args, &common),
        Command::Ask(args) => ask::run(args),
        Command::Chess(args) => chess::run(args, &common),
        Command::Why(args) => why::run(args, &common),
        Command::Completions(args) => completions::run(args),
    }
}

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => terminal::fail(&error),
    }
}
