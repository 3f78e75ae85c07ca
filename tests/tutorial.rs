//! The tutorial's commands print what the tutorial says. `UPDATE_TUTORIAL=1` writes what they print into it.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::{Desk, repository};

/// What a shell command prints on standard output, with the program on its path.
fn printed(folder: &Path, command: &str) -> String {
    let program = Path::new(env!("CARGO_BIN_EXE_scale")).parent().unwrap().to_owned();
    let path = env::join_paths([program].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    let output = Command::new("sh").args(["-c", command]).env("PATH", path).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_tutorial_is_true() {
    let (desk, page) = (Desk::new(), repository().join("docs/tutorial.md"));
    for file in repository().join("docs/tutorial").read_dir().unwrap().map(Result::unwrap) {
        fs::copy(file.path(), desk.0.path().join(file.file_name())).unwrap();
    }
    let (written, mut replayed) = (fs::read_to_string(&page).unwrap(), String::new());
    let mut in_console = false;
    for line in written.lines() {
        let command = line.strip_prefix("$ ").filter(|_| in_console);
        in_console = if line.starts_with("```") { line == "```console" } else { in_console };
        if !in_console || command.is_some() || line == "```console" {
            replayed += &format!("{line}\n");
        }
        if let Some(command) = command {
            // What `learn` prints holds a time, so the tutorial leaves it out.
            let output = printed(desk.0.path(), command);
            replayed += if command.starts_with("scale learn") { "" } else { &output };
        }
    }
    if env::var_os("UPDATE_TUTORIAL").is_some() {
        fs::write(page, replayed).unwrap();
    } else {
        assert!(written == replayed, "the commands now print:\n{replayed}");
    }
}
