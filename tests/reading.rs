//! `show`, `explain` and `query`.

use serde_json::json;

use crate::Desk;

#[test]
fn query_and_explain_agree_with_predict() {
    let desk = Desk::with_model();
    let examples = String::from_utf8(desk.read("train.jsonl")).unwrap();
    let examples = examples.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let answered = examples.filter(|line| line["concept"].is_string()).zip(desk.json("predict model train.jsonl"));
    let mut expected: Vec<String> = answered
        .filter(|(example, answer)| example["concept"] == "beats" && answer["prediction"] == true)
        .map(|(example, _)| json!([example["scene"], example["args"]]).to_string())
        .collect();
    expected.sort();
    let found = desk.json("query model train.jsonl beats(?,?)");
    assert_eq!(found.iter().map(|line| json!([line["scene"], line["args"]]).to_string()).collect::<Vec<_>>(), expected);

    let [scene, a, b] = [&found[0]["scene"], &found[0]["args"][0], &found[0]["args"][1]].map(|v| v.as_str().unwrap());
    let explain =
        |question: &str| desk.json(&format!("explain model train.jsonl {question} --scene {scene}")).remove(0);
    assert_eq!(explain(&format!("beats({a},{b})"))["prediction"], true);
    let reversed = explain(&format!("beats({b},'{a}')"));
    assert_eq!((&reversed["prediction"], reversed["because"].as_array().unwrap().len()), (&json!(false), 1));
    assert!(
        desk.ok(&format!("query model train.jsonl beats({a},?) --scene {scene}"))
            .contains(&format!("beats({a},{b})\n"))
    );
    assert_eq!(desk.ok("query model train.jsonl beats(?x,?x)"), "");
}

#[test]
fn a_bad_question_gets_its_cause_and_the_nearest_name() {
    let desk = Desk::with_model();
    for (status, call, expected) in [
        (1, "query model train.jsonl Baets(?,?)", r#"no concept "Baets"; the nearest is "beats""#),
        (1, "show model winer", r#"the nearest is "winner""#),
        (1, "query model train.jsonl beats(bb2,?)", r#"no object "bb2"; the nearest is "b2""#),
        (1, "query model train.jsonl winner --scene t17", r#"no scene "t17"; the nearest is "s17""#),
        (1, "query model train.jsonl beats(b1)", "beats takes 2 arguments, not 1"),
        (2, "query model train.jsonl beats(b1,b2", "closing bracket is missing"),
        (2, "query model train.jsonl beats(\"b1,b2)", "not closed"),
        (2, "explain model train.jsonl beats(b1,?) --scene s1", "scale query"),
        (2, "explain model train.jsonl beats(b1,b2)", "fits 30 scenes"),
        (2, "explain model train.jsonl --scene s1 beats(b1,?)", "scale query"),
        (2, "query model beats(b1,?)", "give the data"),
        (2, "show model train.jsonl", "--format prolog"),
    ] {
        let message = desk.fails(status, call);
        assert!(message.contains(expected), "{call}: {message}");
    }
}

#[test]
fn choices_rows_and_numbers_can_be_asked_about() {
    let desk = Desk::new();
    let size = |weight| if weight < 10 { "small" } else { "large" };
    desk.write(
        "t.csv",
        (0..40).fold("weight,size\n".to_owned(), |rows, at| format!("{rows}{},{}\n", at % 20, size(at % 20))),
    );
    desk.ok("learn t.csv -o table");
    assert!(desk.ok("explain table t.csv size(15)").starts_with("size(15) = large\n"));
    assert_eq!(desk.ok("query table t.csv size(?)=small").lines().count(), 20);
    assert_eq!(desk.json("query table t.csv size(3)")[0]["value"], "small");

    let example = |n: i32| json!({ "concept": "a(big) one", "args": [n], "label": n > 20 }).to_string();
    let lines: Vec<String> = (0..40).map(example).chain([json!({ "scene": "s", "objects": {} }).to_string()]).collect();
    desk.write("n.jsonl", lines.join("\n"));
    desk.ok("learn n.jsonl -o numbers");
    for question in ["a(big) one(1000.5)", r#""a(big)\u{20}one" (1000.5)"#] {
        let output = desk.command("explain numbers n.jsonl").arg(question).output().unwrap();
        assert!(output.stdout.starts_with(br#""a(big) one"(1000.5) is true"#), "{output:?}");
    }
}

#[test]
fn show_writes_every_format() {
    let desk = Desk::with_model();
    for (call, expected) in [
        ("winner", "winner(A) if for some B: beats(A,B)\n"),
        ("--format json", r#""status": "exact""#),
        ("winner --format dot", r#"[label="beats","#),
        ("--format svg", ">winner</text>"),
        ("--format html", "3 concepts: 3 exact."),
        ("--format prolog train.jsonl", "\nobject(s29, b3).\n"),
        ("beats --format prolog train.jsonl --scene s4", "\nscene(s4).\n"),
    ] {
        assert!(desk.ok(&format!("show model {call}")).contains(expected), "{call}");
    }
}
