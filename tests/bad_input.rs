//! Bad input gets its file, line and cause, a failing status, and harms no file.

use std::fs::File;

use crate::{Desk, blocks};

#[test]
fn bad_data_leaves_the_old_model_as_it_was() {
    let desk = Desk::with_model();
    let (model, scene) = (desk.read("model"), &blocks(0..1)[0]);
    for (line, cause) in [
        (&br#"{"concept":"c","args":["b9"],"label":true}"#[..], "no object \"b9\""),
        (br#"{"concept":"c","args":["b0"]}"#, "no \"label\""),
        (br#"{"concept":"c","ar"#, "ends in the middle"),
        (b"{\"scene\":\"caf\xe9\"}", "UTF-8"),
    ] {
        desk.write("bad.jsonl", [scene.as_bytes(), b"\n", line].concat());
        let message = desk.fails(1, "learn bad.jsonl -o model");
        assert!(message.starts_with("error: bad.jsonl:2: ") && message.contains(cause), "{message}");
    }
    desk.write("empty.jsonl", "");
    desk.write("scenes.jsonl", scene);
    assert!(desk.fails(1, "learn train.jsonl empty.jsonl -o model").contains("empty.jsonl: the file is empty"));
    assert!(desk.fails(1, "learn scenes.jsonl -o model").contains("no examples"));
    assert!(desk.fails(1, "learn absent.jsonl -o model").contains("absent.jsonl: "));
    assert!(desk.read("model") == model);
}

#[test]
fn a_stray_name_in_a_fact_and_a_file_of_another_format_are_pointed_out() {
    let desk = Desk::new();
    let scene = r#"{"scene":"s","objects":{"a":{},"b":{}},"facts":{"on":[["a","b"],["b","a"],["a","a"],["b","B "]]}}"#;
    desk.write("a.jsonl", [scene, r#"{"concept":"c","args":["a"],"label":true}"#].join("\n"));
    let notes = String::from_utf8(desk.run("learn a.jsonl -o model").stderr).unwrap();
    assert!(notes.contains(r#"argument 2 of "on" is no object in 1 of 4 facts, such as "B ""#), "{notes}");
    desk.write("train.txt", "The DT B-NP\n");
    assert!(desk.fails(1, "learn train.txt -o model").contains("--input-format"));
}

#[test]
fn the_output_never_replaces_data() {
    let desk = Desk::with_model();
    let data = desk.read("train.jsonl");
    desk.write("lessons", &data);
    assert!(desk.fails(1, "learn lessons -o ./lessons").contains("also an input"));
    assert!(desk.fails(1, "learn lessons -o train.jsonl").contains("a data file"));
    assert!(desk.fails(1, "learn lessons -o nowhere/model").contains("no folder"));
    if cfg!(target_os = "linux") {
        let redirected = desk.command("learn - -o lessons").stdin(File::open(desk.path("lessons")).unwrap()).output();
        assert_eq!(redirected.unwrap().status.code(), Some(1));
    }
    assert!(desk.read("lessons") == data && desk.read("train.jsonl") == data);
}

#[test]
fn a_damaged_model_is_refused() {
    let desk = Desk::with_model();
    let model = desk.read("model");
    desk.write("cut", &model[..model.len() - 1]);
    desk.write("future", [&model[..8], &[2], &model[9..]].concat());
    assert!(desk.fails(1, "show cut").contains("cut: the model is damaged"));
    assert!(desk.fails(1, "predict future train.jsonl").contains("version 2"));
    assert!(desk.fails(1, "test train.jsonl model").contains("not a SCALE model"));
}

#[test]
fn an_example_that_does_not_fit_the_model_is_named() {
    let desk = Desk::with_model();
    for (command, example, cause) in [
        ("predict", r#"{"concept":"loser","args":["b0"]}"#, "no concept \"loser\""),
        ("predict", r#"{"concept":"beats","args":["b0"]}"#, "arity 1 here, but 2 in the model"),
        ("test", r#"{"concept":"winner","args":["b0"],"label":"yes"}"#, "text labels here"),
    ] {
        desk.write("odd.jsonl", format!("{}\n{example}", blocks(0..1)[0]));
        let message = desk.fails(1, &format!("{command} model odd.jsonl"));
        assert!(message.contains("odd.jsonl:2: ") && message.contains(cause), "{message}");
    }
}

#[test]
fn a_wrong_call_ends_with_status_two() {
    let desk = Desk::new();
    for (call, named) in [
        ("learn a.jsonl", "--output"),
        ("learn a.jsonl -o m --folds 1", "--folds"),
        ("learn a.jsonl -o m --threads 0", "--threads"),
        ("learn a.jsonl -o m --time-limit NaN", "--time-limit"),
        ("learn a.jsonl -o m --recipe paper --closed-world", "--closed-world"),
        ("predict m a --input-format xml", "jsonl"),
    ] {
        assert!(desk.fails(2, call).contains(named), "{call}");
    }
}
