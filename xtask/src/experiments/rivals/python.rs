//! The virtual environment in which the rivals run.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, ensure};

use crate::options::workspace;

/// The Python of an environment that has `bench/requirements.txt`. It is made once, and again when that file changes.
pub fn set_up() -> anyhow::Result<PathBuf> {
    let (folder, requirements) = (workspace().join("target/rivals"), workspace().join("bench/requirements.txt"));
    let (python, installed) = (folder.join("bin/python"), folder.join("installed.txt"));
    let wanted = fs::read(&requirements).with_context(|| requirements.display().to_string())?;
    if !python.is_file() || !fs::read(&installed).is_ok_and(|installed| installed == wanted) {
        eprintln!("Setting up the rivals' libraries in {}", folder.display());
        run("python3 -m venv", Command::new("python3").args(["-m", "venv"]).arg(&folder))?;
        let install = ["-m", "pip", "install", "--quiet", "--requirement"];
        run("pip install", Command::new(&python).args(install).arg(&requirements))?;
        fs::write(&installed, wanted)?;
    }
    Ok(python)
}

fn run(name: &str, command: &mut Command) -> anyhow::Result<()> {
    let advice = || format!("`{name}` failed: it needs Python 3.11 or later, or else give --python");
    ensure!(command.stdout(std::io::stderr()).status().with_context(advice)?.success(), advice());
    Ok(())
}
