//! The ways in which rule learners are known to fail, and what an imperfect teacher is told.

use serde_json::{Value as Json, json};

use crate::Desk;

/// A number below `range` that looks random, for each row and column.
pub fn draw(row: u64, column: u64, range: u64) -> u64 {
    let mix = |x: u64| (x ^ x >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mix(mix(mix(row * 64 + column + 1))) >> 32) % range
}

pub fn csv(header: &str, rows: impl IntoIterator<Item = String>) -> String {
    std::iter::once(header.into()).chain(rows).map(|row| row + "\n").collect()
}

/// Two numbers below 20 and a colour, followed by what `more` makes of them.
fn things(header: &str, rows: std::ops::Range<u64>, more: impl Fn(u64, u64, &str, u64) -> String) -> String {
    let row = |n| {
        let (a, b, colour) = (draw(n, 0, 20), draw(n, 1, 20), ["red", "green", "blue"][draw(n, 2, 3) as usize]);
        format!("{a},{b},{colour},{}", more(a, b, colour, n))
    };
    csv(&format!("a,b,colour,{header}"), rows.map(row))
}

impl Desk {
    /// A desk with a `model` learned from `train.csv`, and what `learn` said of its concepts.
    pub fn taught(table: &str, options: &str) -> (Desk, Json) {
        let desk = Desk::new();
        desk.write("train.csv", table);
        let concepts = desk.json(&format!("learn train.csv -o model {options}"))[0]["concepts"].take();
        (desk, concepts)
    }

    fn rule(&self, concept: &str) -> String {
        self.ok(&format!("show model {concept}")).lines().next().unwrap().into()
    }

    fn answers(&self, table: &str) -> Vec<Json> {
        self.write("new.csv", table);
        self.json("predict model new.csv").iter().map(|line| line["prediction"].clone()).collect()
    }
}

fn finding<'a>(concept: &'a Json, kind: &str) -> &'a Json {
    &concept["findings"].as_array().unwrap().iter().find(|finding| finding["kind"] == kind).expect(kind)["cases"]
}

fn reason(concept: &Json) -> &str {
    concept["reason"].as_str().unwrap()
}

fn two_targets(rows: std::ops::Range<u64>) -> String {
    things("big,top", rows, |a, b, colour, _| {
        let big = a >= 10 && colour != "red";
        format!("{big},{}", big && b < 8)
    })
}

#[test]
fn a_second_target_leaves_the_first_alone_and_reuses_it() {
    let (alone, _) = Desk::taught(&two_targets(0..400), "--target big --ignore top");
    let (both, _) = Desk::taught(&two_targets(0..400), "--target big --target top");
    assert_eq!(alone.rule("big"), "big(A) if A.a ≥ 10 and A.colour ≠ red");
    assert_eq!([both.rule("big"), both.rule("top")], [alone.rule("big"), "top(A) if big(A) and A.b ≤ 7".into()]);
}

#[test]
fn an_identifier_does_not_beat_a_conjunction() {
    let label = |n: &u64| draw(*n, 0, 20) >= 10 && draw(*n, 1, 20) < 10;
    let sorted = (0..300).filter(label).chain((0..300).filter(|n| !label(n)));
    let row = |(at, n): (usize, u64)| {
        format!("{},{},{},{at},r{at},{}", draw(n, 0, 20), draw(n, 1, 20), 7 * at + 1000, label(&n))
    };
    let (desk, _) = Desk::taught(&csv("a,b,ticket,row_id,note,t", sorted.enumerate().map(row)), "");
    assert_eq!(desk.rule("t"), "t(A) if A.a ≥ 10 and A.b ≤ 9");
}

#[test]
fn a_number_that_never_repeats_is_used_where_nothing_else_will_do() {
    let (desk, _) = Desk::taught(&things("day,t", 0..200, |_, _, _, n| format!("{n},{}", n >= 120)), "");
    assert_eq!(desk.rule("t"), "t(A) if A.day ≥ 120");
}

#[test]
fn a_coincidence_does_not_beat_a_conjunction() {
    let row = |a, b, _: &str, n| {
        let label = a >= 10 && b < 10;
        format!("{},{label}", label != (n % 40 == 7))
    };
    assert_eq!(Desk::taught(&things("nearly,t", 0..400, row), "").0.rule("t"), "t(A) if A.a ≥ 10 and A.b ≤ 9");
}

#[test]
fn a_rule_may_name_a_constant() {
    let (desk, foods) = (Desk::new(), ["tea", "jam", "rye", "cod"]);
    let likes = |n| foods.iter().zip(0..).filter(move |(_, at)| draw(n, *at, 2) == 0).map(|pair| *pair.0);
    let facts: Vec<Json> = (0..60).flat_map(|n| likes(n).map(move |food| json!([format!("p{n}"), food]))).collect();
    let objects: Json = (0..60).map(|n| (format!("p{n}"), json!({}))).collect();
    let example = |n| json!({ "concept": "sweet", "args": [format!("p{n}")], "label": likes(n).any(|f| f == "jam") });
    let scene = json!({ "scene": "s", "objects": objects, "facts": { "likes": facts } });
    desk.write("train.jsonl", csv(&scene.to_string(), (0..60).map(|n| example(n).to_string())));
    desk.ok("learn train.jsonl -o model");
    assert_eq!(desk.rule("sweet"), "sweet(A) if likes(A,jam)");
}

#[test]
fn a_constant_column_and_an_empty_one_change_nothing() {
    let (desk, _) = Desk::taught(&things("one,word,none,t", 0..200, |a, _, _, _| format!("1,same,,{}", a >= 5)), "");
    assert_eq!(desk.rule("t"), "t(A) if A.a ≥ 5");
    assert_eq!(desk.answers("a,one,word,none\n9,2,other,4\n"), ["true"]);
}

#[test]
fn a_new_category_is_none_of_the_old_and_columns_come_in_any_order() {
    let (desk, _) = Desk::taught(&two_targets(0..400), "--target big --ignore top");
    assert_eq!(desk.answers("colour,b,a\nmauve,1,15\nred,15,15\nmauve,15,1\n"), ["true", "false", "false"]);
}

#[test]
fn keys_in_another_order_give_the_same_model() {
    let desk = Desk::new();
    for (name, swapped) in [("one", false), ("other", true)] {
        let object = |mut pairs: Vec<String>| {
            pairs.rotate_left(usize::from(swapped));
            format!("{{{}}}", pairs.join(","))
        };
        let records = |n| {
            let (x, y, scene) = (draw(n, 0, 9), draw(n, 1, 9), format!(r#""scene":"s{n}""#));
            let thing = object(vec![format!(r#""x":{x}"#), format!(r#""twin":{x}"#), format!(r#""y":{y}"#)]);
            let example = format!(r#""concept":"c","args":["o"],"label":{}"#, x > 3 && y < 6);
            [object(vec![scene.clone(), format!(r#""objects":{{"o":{thing}}}"#)]), object(vec![scene, example])]
        };
        desk.write(&format!("{name}.jsonl"), csv("", (0..150).flat_map(records)));
        desk.ok(&format!("learn {name}.jsonl -o {name}"));
    }
    assert!(desk.read("one") == desk.read("other"));
}

#[test]
fn names_that_differ_in_case_spaces_or_accents_stay_apart() {
    let names = ["cafe", "Cafe", "café", "ca fe"];
    let row = |n| {
        let cells = [0, 1, 2, 3].map(|column| draw(n, column, 4) as usize);
        format!("{},{}", cells.map(|at| names[at]).join(","), cells[1] == 2 && cells[3] != 1)
    };
    let header = format!("{},t", names.join(","));
    let (desk, concepts) = Desk::taught(&csv(&header, (0..300).map(row)), "");
    assert_eq!((&concepts[0]["status"], &concepts[0]["inputs"]), (&json!("exact"), &json!(2)));
    desk.write("new.csv", csv(&header, (300..500).map(row)));
    assert_eq!(desk.json("test model new.csv")[0]["errors"], 0);
}

#[test]
fn ties_fall_the_same_way_in_every_run_and_order() {
    let row = |n| format!("{0},{0},{0},{1}", draw(n, 0, 9), draw(n, 0, 9) > 4);
    let (first, _) = Desk::taught(&csv("p,q,r,t", (0..100).map(row)), "--threads 1");
    for (header, threads) in [("r,q,p,t", 2), ("q,r,p,t", 3), ("p,q,r,t", 4)] {
        let (again, _) = Desk::taught(&csv(header, (0..100).rev().map(row)), &format!("--threads {threads}"));
        assert!(again.read("model") == first.read("model"));
    }
}

#[test]
fn nanosecond_timestamps_keep_their_last_digit() {
    const EPOCH: u64 = 1_700_000_000_000_000_000;
    let row = |n: u64| {
        let (at, start, took) = (EPOCH + n % 40, EPOCH + draw(n, 0, 1 << 31) * 1_000_003, n * 7 % 30);
        format!("{at},{start},{},{},{}", start + took, at > EPOCH + 20, took >= 11)
    };
    let (desk, _) = Desk::taught(&csv("at,start,end,after,slow", (0..240).map(row)), "--target after --target slow");
    assert_eq!(desk.rule("after"), "after(A) if A.at ≥ 1700000000000000021");
    assert_eq!(desk.rule("slow"), "slow(A) if A.end − A.start ≥ 11");
}

#[test]
fn a_missing_value_is_not_zero() {
    let cell = |n| ["", "?", "NA", "0", "-3", "4"][draw(n, 0, 6) as usize];
    let row = |n| format!("{},{},{}", cell(n), ["0", "-3"].contains(&cell(n)), cell(n).parse::<i8>().is_err());
    let (desk, _) = Desk::taught(&csv("x,low,blank", (0..200).map(row)), "--target low --target blank");
    assert_eq!(desk.answers("x,y\n,1\n0,1\n"), ["false", "true", "true", "false"]);
}

#[test]
fn wrong_labels_are_listed_and_set_the_probability_but_bend_no_rule() {
    let flipped = |n| draw(n, 9, 10) == 0;
    let (desk, concepts) =
        Desk::taught(&things("t", 0..1500, |a, b, _, n| ((a >= 8 && b < 12) != flipped(n)).to_string()), "");
    assert_eq!(desk.rule("t"), "t(A) if A.a ≥ 8 and A.b ≤ 11");
    let lines: Json = (0..1500).filter(|&n| flipped(n)).map(|n| format!("train.csv:{}", n + 2)).collect();
    assert_eq!(finding(&concepts[0], "suspects"), &lines);
    let answers = desk.json("predict model train.csv");
    let mean = answers.iter().map(|line| line["probability"].as_f64().unwrap()).sum::<f64>() / 1500.0;
    assert!((mean - 0.9).abs() < 0.02, "{mean}");
}

#[test]
fn each_concept_that_is_not_exact_says_why() {
    let said = |table: &str| Desk::taught(table, "").1[0].take();
    assert!(reason(&said(&things("t", 0..30, |_, _, _, _| "yes".into()))).contains("only one class"));

    let torn = said(&csv("x,t", (0..100).map(|n| format!("{n},{}", n >= 50)).chain(["7,true".into()])));
    assert!(reason(&torn).contains("contradict"));
    assert_eq!(finding(&torn, "contradictions"), &json!(["train.csv:9 and train.csv:102"]));

    let few = said("x,y,t\n1,5,no\n1,6,no\n8,9,yes\n9,9,yes\n");
    assert_eq!(finding(&few, "rivals"), &json!(["A.y ≥ 7"]));

    let hidden = said(&things("c,t", 0..600, |a, _, _, n| format!("{n}.5,{}", a >= 10 && draw(n, 9, 3) > 0)));
    assert!(reason(&hidden).contains("a step is missing"), "{hidden}");
    assert!(finding(&hidden, "indistinguishable")[0].as_str().unwrap().contains(" and train.csv:"));
}

#[test]
fn a_concept_says_which_weak_one_it_rests_on() {
    let row = |a, b, colour: &str, n| {
        let weak = a >= 8 && b < 15 && colour != "red" && draw(n, 9, 5) > 0;
        format!("{n}.5,{},{weak},{}", draw(n, 5, 3), weak && draw(n, 5, 3) > 0)
    };
    let (_, concepts) = Desk::taught(&things("c,d,weak,upper", 0..900, row), "--target weak --target upper");
    assert!(reason(&concepts[1]).contains("rests on weak"), "{concepts}");
}

#[test]
fn a_few_contrary_examples_keep_the_old_definition_and_many_replace_it() {
    let (desk, _) = Desk::taught(&two_targets(0..400), "--target big --target top");
    let before = desk.rule("big");
    let lesson = |rows| {
        desk.write("new.csv", things("big", 0..rows, |a, _, _, _| (a >= 4).to_string()));
        desk.json("learn new.csv --from model -o model")[0]["concepts"][0].take()
    };
    assert!(finding(&lesson(12), "kept")[0].as_str().unwrap().starts_with("new.csv:"));
    assert_eq!(desk.rule("big"), before);
    assert_eq!(finding(&lesson(900), "replaced"), &json!(["top"]));
    assert_eq!(desk.rule("big"), "big(A) if A.a ≥ 4");
}

#[test]
fn a_later_table_builds_on_targets_that_it_lacks() {
    let (desk, _) = Desk::taught(&two_targets(0..400), "--target big --target top");
    desk.write(
        "new.csv",
        things("next", 400..600, |a, b, colour, _| (a >= 10 && colour != "red" && b >= 13).to_string()),
    );
    desk.ok("learn new.csv --from model -o model");
    assert_eq!(desk.rule("next"), "next(A) if big(A) and A.b ≥ 13");
}
