//! `scale data` and `scale chess analyse`.

use serde_json::Value as Json;

use crate::Desk;

const FORK: &str = "r3k3/2N5/8/8/8/8/8/4K3 b - - 3 41";

fn json_lines(text: &str) -> Vec<Json> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_curriculum_is_the_same_on_any_number_of_threads_and_is_learned() {
    let desk = Desk::new();
    for threads in [1, 3] {
        desk.ok(&format!(
            "data cards -o {threads} --concept column_stackable --scenes 130 --examples 200 --threads {threads}"
        ));
    }
    assert_eq!(desk.read("1/train.jsonl"), desk.read("3/train.jsonl"));
    desk.ok("learn 1/train.jsonl -o model");
    assert!(desk.ok("show model lower").contains("# A is lower than B, with the ace low"));
    let predictions = json_lines(&desk.ok("predict model 1/test.jsonl --json"));
    let test = json_lines(&String::from_utf8(desk.read("1/test.jsonl")).unwrap());
    let labels = test.iter().filter_map(|line| line.get("label"));
    assert!(predictions.len() > 5000 && labels.eq(predictions.iter().map(|line| &line["prediction"])));
}

#[test]
fn analysis_reports_what_the_model_learned_in_every_format() {
    let desk = Desk::new();
    desk.ok("data chess -o chess --concept checks --scenes 150 --examples 300");
    desk.ok("learn chess/train.jsonl -o model");

    let found = json_lines(&desk.ok(&format!("chess analyse model {FORK} --json")));
    let threats = found.iter().filter(|line| line["concept"] == "threatens").map(|line| line["args"].to_string());
    assert_eq!(threats.collect::<Vec<_>>(), [r#"["c7","a8"]"#, r#"["c7","e8"]"#]);
    assert!(found.iter().all(|line| line["fen"] == FORK && line["concept"] != "fork"), "fork was not taught");

    let text = desk.ok(&format!("chess analyse model {FORK} --trace"));
    assert!(text.contains("checks(c7,e8)  c7 gives check to the king on e8\n    ├─"), "{text}");

    desk.write("game.pgn", "[White \"<b>A\"]\n[Black \"B\"]\n\n1. e4 f5 {so?} (1... e5) 2. Qh5+ *\n");
    let page = desk.ok("chess analyse model game.pgn --format html");
    assert_eq!(page.matches("<svg").count(), 4);
    assert!(page.contains("&lt;b&gt;A - B, after Qh5+") && page.contains(">checks(h5,e8)</text>"), "{page}");

    desk.write("puzzles.csv", "PuzzleId,FEN,Moves\np1,4k3/8/8/8/8/8/8/R3K3 b - - 0 1,e8d8 a1a8\n");
    let checks = json_lines(&desk.ok("chess analyse model puzzles.csv --json --concept checks"));
    assert_eq!((checks.len(), &checks[0]["record"], &checks[0]["move"]), (1, &"p1".into(), &"Ra8+".into()));
}
