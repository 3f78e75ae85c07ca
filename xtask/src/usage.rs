//! The time and memory that this process and other programs use.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::Context;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde::{Deserialize, Serialize};

/// What a program used.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Usage {
    /// User and system seconds.
    pub cpu: f64,
    /// Seconds by the clock.
    pub wall: f64,
    /// The most resident memory, in MiB.
    pub mib: f64,
}

/// Why a program gave no result.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Failure {
    /// It was stopped after this many CPU seconds.
    Stopped(u64),
    /// It failed, with these last words.
    Failed(String),
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Failure::Stopped(seconds) => write!(f, "stopped at {seconds} CPU seconds"),
            Failure::Failed(cause) => write!(f, "failed: {cause}"),
        }
    }
}

impl std::error::Error for Failure {}

fn cpu_of(usage: &nix::sys::resource::Usage) -> f64 {
    (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6
}

/// The result of `work`, and the CPU seconds that this process spent meanwhile on all its threads.
pub fn cpu_time<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let now = || cpu_of(&getrusage(UsageWho::RUSAGE_SELF).expect("a process may ask about itself"));
    let (before, result) = (now(), work());
    (result, now() - before)
}

/// One run of a program, to be measured.
///
/// A child's peak memory starts from its parent's, so a fresh `xtask measure` stands between the two.
#[derive(clap::Args, Clone, Debug)]
pub struct Job {
    /// Stop it after this many CPU seconds
    #[arg(long)]
    limit: u64,
    /// Keep its standard output in this file
    #[arg(long)]
    output: Option<PathBuf>,
    /// The program and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Job {
    /// A run of `program` that is stopped after `limit` CPU seconds.
    pub fn new(program: impl Into<OsString>, limit: u64) -> Job {
        Job { limit, output: None, command: vec![program.into()] }
    }

    /// Adds an argument.
    pub fn arg(self, arg: impl Into<OsString>) -> Job {
        self.args([arg])
    }

    /// Adds arguments.
    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Job {
        self.command.extend(args.into_iter().map(Into::into));
        self
    }

    /// Runs it, and throws its output away.
    pub fn run(&self) -> anyhow::Result<Result<Usage, Failure>> {
        let mut measure = Command::new(std::env::current_exe()?);
        measure.args(["measure", "--limit", &self.limit.to_string()]);
        self.output.iter().for_each(|path| _ = measure.arg("--output").arg(path));
        let done = measure.arg("--").args(&self.command).stderr(Stdio::inherit()).output()?;
        serde_json::from_slice(&done.stdout).with_context(|| format!("cannot measure {:?}", self.command))
    }

    /// Runs it, and reads its output as JSON.
    pub fn json<T: serde::de::DeserializeOwned>(self) -> anyhow::Result<Result<(T, Usage), Failure>> {
        let file = tempfile::NamedTempFile::new()?;
        let usage = Job { output: Some(file.path().into()), ..self }.run()?;
        let text = std::fs::read(file.path())?;
        Ok(usage.and_then(|usage| match serde_json::from_slice(&text) {
            Ok(result) => Ok((result, usage)),
            Err(cause) => Err(Failure::Failed(format!("its output is not as expected: {cause}"))),
        }))
    }

    /// Runs it as the only child of this process, and prints what it used. This is `xtask measure`.
    pub fn measure(&self) -> anyhow::Result<()> {
        rlimit::Resource::CORE.set(0, 0)?;
        rlimit::Resource::CPU.set(self.limit, self.limit + 1)?;
        let output = self.output.as_ref().map(std::fs::File::create).transpose()?.map_or(Stdio::null(), Stdio::from);
        let started = Instant::now();
        let done = Command::new(&self.command[0]).args(&self.command[1..]).stdout(output).output();
        let (wall, used) = (started.elapsed().as_secs_f64(), getrusage(UsageWho::RUSAGE_CHILDREN)?);
        let mib = used.max_rss() as f64 / if cfg!(target_os = "macos") { 1024.0 * 1024.0 } else { 1024.0 };
        let result = match done {
            Ok(done) if done.status.success() => Ok(Usage { cpu: cpu_of(&used), wall, mib }),
            Ok(done) if done.status.signal() == Some(nix::libc::SIGXCPU) => Err(Failure::Stopped(self.limit)),
            Ok(done) => {
                let said = String::from_utf8_lossy(&done.stderr);
                let cause = said.lines().find(|line| line.starts_with("error")).or(said.trim().lines().last());
                Err(Failure::Failed(cause.map_or(done.status.to_string(), String::from)))
            }
            Err(cause) => Err(Failure::Failed(format!("{}: {cause}", self.command[0].display()))),
        };
        println!("{}", serde_json::to_string(&result)?);
        Ok(())
    }
}
