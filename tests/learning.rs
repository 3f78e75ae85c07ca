//! Learning, predicting and testing on JSON Lines.

use std::fs::File;

use serde_json::{Value as Json, json};

use crate::{Desk, blocks};

#[test]
fn predictions_on_unseen_scenes_are_right_and_in_input_order() {
    let desk = Desk::with_model();
    let mut records: Vec<Json> = blocks(100..120).iter().map(|line| serde_json::from_str(line).unwrap()).collect();
    let mut expected = Vec::new();
    for (at, record) in records.iter_mut().enumerate().filter(|(_, record)| record.get("concept").is_some()) {
        record["id"] = json!({ "at": at });
        expected.push([record["id"].clone(), record["concept"].clone(), record["label"].take()]);
    }
    desk.write("blind.jsonl", records.iter().map(|record| format!("{record}\n")).collect::<String>());
    let lines = desk.json("predict model blind.jsonl");
    let given: Vec<_> = lines.iter().map(|line| ["id", "concept", "prediction"].map(|key| line[key].clone())).collect();
    assert_eq!(given, expected);
    assert!(lines.iter().all(|line| (0.9..1.0).contains(&line["probability"].as_f64().unwrap())));
}

#[test]
fn the_model_depends_on_neither_order_nor_files_nor_threads() {
    let (desk, mut lines) = (Desk::with_model(), blocks(0..30));
    lines.sort_by_key(|line| std::cmp::Reverse(line.clone()));
    desk.write("a.jsonl", lines[..500].join("\r\n"));
    desk.write("b.jsonl", format!("\u{feff}{}", lines[500..].join("\n\n")));
    for threads in [1, 3] {
        let mut learn = desk.command(&format!("learn b.jsonl - -o again --threads {threads}"));
        assert!(learn.stdin(File::open(desk.path("a.jsonl")).unwrap()).output().unwrap().status.success());
        assert!(desk.read("again") == desk.read("model"));
    }
}

#[test]
fn test_and_learn_point_at_the_wrong_label() {
    let (desk, mut lines) = (Desk::with_model(), blocks(0..30));
    assert!(lines[2].contains("larger"));
    lines[2] = lines[2].replace("false", "true");
    desk.write("noisy.jsonl", lines.join("\n"));
    let weakest = &desk.json("test model noisy.jsonl")[0]["concepts"][0];
    assert_eq!(
        [&weakest["name"], &weakest["errors"], &weakest["precision"]],
        [&json!("larger"), &json!(1), &json!(1.0)]
    );
    assert_eq!(weakest["wrong"][0]["line"], 3);
    assert!(desk.ok("test model noisy.jsonl").contains("noisy.jsonl:3: larger(b0,b0) in s0 is labelled true"));
    assert!(desk.ok("learn noisy.jsonl -o noisy").contains("    noisy.jsonl:3\n"));
}

#[test]
fn folds_score_every_example_once() {
    let scores = &Desk::with_model().json("learn train.jsonl --folds 3")[0]["cross_validation"];
    assert_eq!(scores["examples"], 30 * 36);
    assert!(scores["accuracy"].as_f64().unwrap() > 0.99);
}

#[test]
fn a_later_lesson_keeps_what_was_known() {
    let desk = Desk::with_model();
    let lesson = blocks(30..60).into_iter().filter(|line| line.contains("objects") || line.contains("winner"));
    desk.write("lesson.jsonl", lesson.map(|line| line.replace("winner", "champion") + "\n").collect::<String>());
    desk.ok("learn lesson.jsonl --from model -o wiser");
    assert_eq!(desk.json("test wiser train.jsonl lesson.jsonl")[0]["errors"], 0);
}

#[test]
fn a_run_out_of_time_says_so_and_leaves_a_model_that_answers() {
    let desk = Desk::with_model();
    for recipe in ["default", "paper", "stl"] {
        let output = desk.run(&format!("learn train.jsonl -o early --time-limit 0 --recipe {recipe}"));
        assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("time limit"), "{recipe}");
        assert_eq!(desk.json("predict early train.jsonl").len(), 30 * 36);
    }
}
