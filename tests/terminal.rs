//! Help, pipes, signals and hostile names.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::{Desk, blocks};

#[test]
fn every_command_has_examples_and_completions() {
    let desk = Desk::new();
    let (help, completions) = (desk.ok("--help"), desk.ok("completions bash"));
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<&str> =
        listed.filter_map(|line| line.split_whitespace().next()).filter(|c| *c != "help").collect();
    assert!(commands.contains(&"learn"));
    for command in commands {
        assert!(desk.ok(&format!("{command} --help")).contains(&format!("  scale {command} ")), "{command}");
        assert!(completions.contains(&format!("scale,{command})")), "{command}");
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let desk = Desk::with_model();
    desk.write("t.csv", format!("a,y\n{}", "1,no\n2,yes\n".repeat(20_000)));
    desk.ok("learn t.csv -o table");
    for call in ["predict model train.jsonl --json", "predict table t.csv", "test model train.jsonl", "show model"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = desk.command(call).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""), "{call}");
    }
}

#[test]
fn names_never_reach_the_terminal_as_escapes() {
    let desk = Desk::new();
    let hostile = |name: &str| format!("{name}\\u001b[2J\\u009b\\u202e");
    let mut lines = blocks(0..30);
    lines[2] = lines[2].replace("false", "true");
    let text =
        ["larger", "b0", "s0", "size"].iter().fold(lines.join("\n"), |text, name| text.replace(name, &hostile(name)));
    desk.write("a\x1b.jsonl", text);
    desk.write("t.csv", "a\x1b,y\x1b\n1,x\x1b\n2,z\n");
    for call in [
        "learn a\x1b.jsonl -o model -v",
        "test model a\x1b.jsonl",
        "predict model a\x1b.jsonl",
        "predict model b\x1b.jsonl",
        "learn t.csv -o table",
        "test table t.csv",
    ] {
        let output = desk.run(call);
        let shown = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(shown.contains("\\u{1b}") && !shown.contains(['\x1b', '\u{9b}', '\u{202e}']), "{call:?}: {shown:?}");
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_the_model() {
    let desk = Desk::with_model();
    // So many folds last until the signal comes.
    let mut learn = desk.command("learn train.jsonl -o kept --folds 600 -v");
    let mut child = learn.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(log.any(|line| line.contains("Ctrl-C")));
    assert!(
        std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success()
    );
    assert!(log.filter(|line| line.starts_with("interrupted")).count() > 0);
    assert!(child.wait().unwrap().success());
    assert_eq!(desk.json("predict kept train.jsonl").len(), 30 * 36);
}
