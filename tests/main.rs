//! End-to-end tests: the `scale` program, run as a user runs it.

mod bad_input;
mod dependencies;
mod depth;
mod failures;
mod games;
mod learning;
mod old_models;
mod prolog_tasks;
mod reading;
mod tables;
mod teaching;
mod terminal;
mod tutorial;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value as Json, json};

/// A scratch folder in which the program runs.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Desk {
        Desk(tempfile::tempdir().unwrap())
    }

    /// A desk with `train.jsonl` and the `model` learned from it.
    fn with_model() -> Desk {
        let desk = Desk::new();
        desk.write("train.jsonl", blocks(0..30).join("\n"));
        desk.ok("learn train.jsonl -o model");
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Copies the files of a folder of the repository into a folder of the same name.
    fn copy(&self, folder: &str) {
        let (from, to) = (repository().join(folder), self.0.path().join(Path::new(folder).file_name().unwrap()));
        fs::create_dir(&to).unwrap();
        for entry in from.read_dir().unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }

    /// The program with these arguments, which are split at spaces.
    fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_scale"));
        command.args(args.split_whitespace()).current_dir(self.0.path());
        command
    }

    fn run(&self, args: &str) -> Output {
        self.command(args).output().unwrap()
    }

    /// The standard output of a run that must succeed.
    fn ok(&self, args: &str) -> String {
        let output = self.run(args);
        assert!(output.status.success(), "scale {args}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Each line that a run prints with `--json`.
    fn json(&self, args: &str) -> Vec<Json> {
        self.ok(&format!("{args} --json")).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The standard error of a run that must end with `status` and print no result.
    fn fails(&self, status: i32, args: &str) -> String {
        let output = self.run(args);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(status), 0), "scale {args}");
        String::from_utf8(output.stderr).unwrap()
    }
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Scenes of four blocks, each followed by its examples of three concepts that build on one another.
fn blocks(scenes: std::ops::Range<u64>) -> Vec<String> {
    let mut lines = Vec::new();
    for at in scenes {
        let draw =
            |block: u64, salt: u64| (at * 8 + block * 2 + salt + 1).pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40;
        let (size, colour) =
            (|block| draw(block, 0) % 6, |block| ["red", "green", "blue"][draw(block, 1) as usize % 3]);
        let (scene, name) = (format!("s{at}"), |block: u64| format!("b{block}"));
        let objects: Json = (0..4).map(|b| (name(b), json!({ "size": size(b), "colour": colour(b) }))).collect();
        lines.push(json!({ "scene": scene, "objects": objects }));
        let beats = |a, b| size(a) > size(b) && colour(a) == colour(b);
        let mut example = |concept: &str, args: &[u64], label: bool| {
            let args: Json = args.iter().map(|&block| name(block)).collect();
            lines.push(json!({ "concept": concept, "scene": scene, "args": args, "label": label }));
        };
        for a in 0..4 {
            example("winner", &[a], (0..4).any(|b| beats(a, b)));
            for b in 0..4 {
                example("larger", &[a, b], size(a) > size(b));
                example("beats", &[a, b], beats(a, b));
            }
        }
    }
    lines.iter().map(Json::to_string).collect()
}
