//! `scale why` and `scale ask`.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::process::Stdio;

use serde_json::Value as Json;

use crate::{Desk, blocks, repository};

fn with_plants() -> Desk {
    let desk = Desk::new();
    for name in ["plants.why", "plants.jsonl"] {
        desk.write(name, fs::read(repository().join("domains").join(name)).unwrap());
    }
    desk
}

#[test]
fn why_teaches_a_theory_and_refines_it_from_examples() {
    let desk = with_plants();
    let taught = &desk.json("why plants.why --scenes 1000")[0];
    assert_eq!(taught["lessons"].as_array().unwrap().last().unwrap()["error"], 0.0);
    assert_eq!(desk.json("why plants.why plants.jsonl")[0]["rules"], taught["rules"]);
    assert!(desk.ok("why plants.why plants.jsonl").contains("ivy14 in study: SCORCHES"));
}

#[test]
fn why_reads_a_table_and_points_at_a_faulty_line() {
    let desk = Desk::new();
    desk.write("t.why", "class wet. default class dry.\nfirst RAIN.\nRAIN => wet.\nOUTSIDE(x) <- place(x) = yard.\n");
    desk.write("t.csv", "place,state\nyard,wet\nhall,dry\nyard,wet\nloft,dry\n");
    assert!(desk.ok("why t.why t.csv").contains("rule wet if OUTSIDE."));
    desk.write("bad.why", "class wet.\nfirst RAIN.\nRAIN => wet if OUTSIDE.\n");
    assert!(desk.fails(1, "why bad.why").contains("bad.why:3: \"OUTSIDE\" has no clause"));
}

/// A desk with all the scenes, one example in twelve, and the model learned from them.
fn with_few_labels() -> Desk {
    let (desk, mut numbers) = (Desk::new(), 0..);
    let mut lines = blocks(0..30);
    lines.retain(|line| numbers.next().is_some_and(|number| number % 12 == 0) || line.contains("objects"));
    desk.write("train.jsonl", lines.join("\n"));
    desk.ok("learn train.jsonl -o model");
    desk
}

fn cases(text: &str) -> Vec<String> {
    let records = text.lines().map(|line| serde_json::from_str::<Json>(line).unwrap());
    records
        .filter(|it| it["concept"].is_string())
        .map(|it| format!("{}{}{}", it["concept"], it["scene"], it["args"]))
        .collect()
}

#[test]
fn ask_proposes_new_examples_on_any_number_of_threads() {
    let desk = with_few_labels();
    let text = desk.ok("ask model train.jsonl --count 60 --threads 1");
    assert_eq!(text, desk.ok("ask model train.jsonl --count 60 --threads 3"));
    let asked = BTreeSet::from_iter(cases(&text));
    assert_eq!(asked.len(), 60);
    assert!(cases(&String::from_utf8(desk.read("train.jsonl")).unwrap()).iter().all(|known| !asked.contains(known)));
    desk.write("asked.jsonl", text);
    assert!(desk.json("predict model asked.jsonl train.jsonl")[0]["prediction"].is_boolean());
}

#[test]
fn an_interview_appends_each_answer_and_never_repeats_one() {
    let desk = with_few_labels();
    let interview = |replies: &str| {
        let mut command = desk.command("ask model train.jsonl --count 5 --interactive");
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(replies.as_bytes()).unwrap();
        String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap()
    };
    assert!(interview("y\nwhat?\nskip\nNo\n").contains("colour = "));
    let first = String::from_utf8(desk.read("answers.jsonl")).unwrap();
    assert_eq!(first.lines().map(|line| line.contains("\"label\":true")).collect::<Vec<_>>(), [true, false]);
    desk.write("answers.jsonl", first.trim_end());
    interview("n\nn\nn\nq\n");
    assert_eq!(BTreeSet::from_iter(cases(&String::from_utf8(desk.read("answers.jsonl")).unwrap())).len(), 5);
    desk.ok("learn train.jsonl answers.jsonl -o model");

    desk.write("notes.txt", "milk");
    assert!(desk.fails(1, "ask model train.jsonl --interactive --answers notes.txt").contains("notes.txt:1"));
    assert_eq!(desk.read("notes.txt"), b"milk");
}

#[test]
fn ask_names_the_empty_cells_of_a_table_and_holds_no_interview() {
    let desk = Desk::new();
    desk.write("t.csv", "id,size,big\na,1,no\nb,2,no\nc,8,yes\nd,9,yes\ne,5,\n");
    desk.ok("learn t.csv -o model");
    assert!(desk.ok("ask model t.csv").trim_end().ends_with(r#""args":["e"]}"#));
    assert!(desk.fails(2, "ask model t.csv --interactive").contains("cannot be learned from together"));
}
