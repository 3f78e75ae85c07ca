//! The options that every experiment takes.

use std::ops::Range;
use std::path::{Path, PathBuf};

/// The options that every experiment takes.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct Options {
    /// How many seeds to run [default: 1, or 3 with --full]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub seeds: Option<u64>,
    /// The folder for the JSON, the plots and the page [default: target/experiments/NAME]
    #[arg(long, global = true, value_name = "FOLDER")]
    pub out: Option<PathBuf>,
    /// Your own data, in place of the built-in data
    #[arg(long, global = true, value_name = "PATH")]
    pub data: Option<PathBuf>,
    /// Add seeds, ablations and sweeps
    #[arg(long, global = true)]
    pub full: bool,
}

impl Options {
    /// The seeds to run.
    pub fn seeds(&self) -> Range<u64> {
        0..self.seeds.unwrap_or(if self.full { 3 } else { 1 })
    }

    /// Where the experiment of that name saves its results.
    pub fn folder(&self, name: &str) -> PathBuf {
        self.out.clone().unwrap_or_else(|| workspace().join("target/experiments").join(name))
    }

    /// Fails if `--data` was given, for an experiment that would otherwise ignore it.
    pub fn refuse_data(&self) -> anyhow::Result<()> {
        anyhow::ensure!(self.data.is_none(), "this experiment makes its own data and does not take --data");
        Ok(())
    }
}

/// The root of the workspace.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}
