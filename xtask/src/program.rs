//! The `scale` program, measured as a user runs it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::ensure;
use scale::Model;
use serde::Deserialize;

use crate::options::workspace;
use crate::usage::{Failure, Job, Usage};

/// Which build of the program to measure.
#[derive(clap::Args, Clone, Debug)]
pub struct Choice {
    /// Measure this program [default: build the workspace's]
    #[arg(long, value_name = "PATH")]
    scale: Option<PathBuf>,
}

impl Choice {
    /// The program, built first if none was given.
    pub fn program(&self) -> anyhow::Result<Program> {
        if let Some(path) = &self.scale {
            ensure!(path.is_file(), "--scale {}: there is no such file", path.display());
            return Ok(Program(path.canonicalize()?));
        }
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        let built = cargo.args(["build", "--release", "--package", "scale"]).current_dir(workspace()).status()?;
        ensure!(built.success(), "the program does not build");
        Ok(Program(std::env::current_exe()?.with_file_name("../release/scale")))
    }
}

/// The path of the program.
pub struct Program(PathBuf);

/// One run of `scale learn`.
pub struct Learned {
    /// What it learned.
    pub model: Model,
    /// What it used, reading and saving included.
    pub usage: Usage,
    /// The units that it fitted or trained.
    pub hypotheses: u64,
}

#[derive(Deserialize)]
struct Summary {
    work: Work,
}

#[derive(Deserialize)]
struct Work {
    hypotheses: u64,
}

impl Program {
    /// A run on so many threads, which is stopped after `limit` CPU seconds.
    pub fn job(&self, threads: usize, limit: u64) -> Job {
        Job::new(&self.0, limit).args(["--threads", &threads.to_string()])
    }

    /// Learns a file by a recipe, on one thread.
    pub fn learn(&self, train: &Path, recipe: &str, limit: u64) -> anyhow::Result<Result<Learned, Failure>> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("model.scale");
        let job = self.job(1, limit).args(["learn", "--json", "--recipe", recipe, "-o"]).arg(&path).arg(train);
        Ok(match job.json()? {
            Ok((Summary { work }, usage)) => {
                Ok(Learned { model: Model::load(&path)?, usage, hypotheses: work.hypotheses })
            }
            Err(failure) => Err(failure),
        })
    }
}
