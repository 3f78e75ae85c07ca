//! Tables, alone and linked.

use serde_json::Value as Json;

use crate::Desk;
use crate::failures::{csv, draw};

/// Rows in which `large` is a threshold and `grade` builds on it.
fn table(rows: impl Iterator<Item = usize>, separator: &str) -> String {
    let row = |n: usize| {
        let (size, colour) = (n % 10, ["red", "green", "blue"][n % 3]);
        let grade = if size < 5 {
            "C"
        } else if colour == "red" {
            "A"
        } else {
            "B"
        };
        format!("{n},{size}.5,{colour},{},{grade}\n", if size < 5 { "No" } else { "Yes" })
    };
    format!("id,size,colour,large,grade\n{}", rows.map(row).collect::<String>()).replace(',', separator)
}

#[test]
fn a_table_comes_back_with_its_targets_filled_in() {
    let desk = Desk::new();
    desk.write("train.csv", table(0..200, ","));
    desk.ok("learn train.csv --target large --target grade -o model");
    desk.write("new.csv", "Colour,size\nred,8\nblue,7.5\nviolet,1\n");
    let filled = "Colour,size,large,grade\nred,8,Yes,A\nblue,7.5,Yes,B\nviolet,1,No,C\n";
    assert_eq!(desk.ok("predict model new.csv"), filled);
    let answers: Vec<_> = desk.json("predict model new.csv").iter().map(|line| line["prediction"].clone()).collect();
    assert_eq!(answers, ["Yes", "A", "Yes", "B", "No", "C"]);
    assert!(desk.ok("test model train.csv").contains("label \\ answer   A   B    C"));
    desk.write("short.csv", "colour\nred\n");
    assert!(desk.fails(1, "predict model short.csv").contains("no column \"size\""));
}

#[test]
fn a_spreadsheets_file_gives_the_same_model() {
    let desk = Desk::new();
    desk.write("clean.csv", table(0..200, ","));
    let saved = table((0..200).rev(), "; ").replace('.', ",").replace('\n', "\r\n");
    desk.write("Saved.CSV", format!("\u{feff}Grades;;;;\r\n;;;;\r\n{saved};;;;\r\n"));
    let said = desk.run("learn clean.csv --ignore large -o clean").stderr;
    assert!(String::from_utf8(said).unwrap().contains("the last column, \"grade\""));
    desk.ok("learn Saved.CSV --ignore large -o saved");
    assert!(desk.read("clean") == desk.read("saved"));
}

#[test]
fn rules_cross_linked_tables() {
    let desk = Desk::new();
    desk.copy("domains/shop");
    let said = String::from_utf8(desk.run("learn shop --target orders.late -o model").stderr).unwrap();
    assert!(said.contains("customer_id refers to customers"), "{said}");
    let orders = String::from_utf8(desk.read("shop/orders.csv")).unwrap();
    desk.write("shop/orders.csv", orders.replace(",yes\n", ",\n").replace(",no\n", ",\n"));
    assert!(desk.ok("predict model shop") == orders, "{}", desk.ok("show model"));
}

/// Rows of six numbers below `range`, labelled by `label`, which also gets the row's number.
fn numbers<L: ToString>(rows: std::ops::Range<u64>, range: u64, label: impl Fn([i64; 6], u64) -> L) -> String {
    let row = |n| {
        let cells = [0, 1, 2, 3, 4, 5].map(|column| draw(n, column, range) as i64);
        format!("{},{}", cells.map(|cell| cell.to_string()).join(","), label(cells, n).to_string())
    };
    csv("a,b,c,d,e,f,t", rows.map(row))
}

/// The accuracy on new rows of what is learned from so many, and the inputs of all its units.
fn held_out<L: ToString>(rows: u64, range: u64, label: impl Fn([i64; 6], u64) -> L) -> (f64, usize) {
    let (desk, _) = Desk::taught(&numbers(0..rows, range, &label), "");
    desk.write("new.csv", numbers(rows..rows + 1000, range, &label));
    let shown: Json = serde_json::from_str(&desk.ok("show model --format json")).unwrap();
    let inputs = shown["concepts"].as_array().unwrap().iter().map(|c| c["inputs"].as_array().unwrap().len()).sum();
    (desk.json("test model new.csv")[0]["accuracy"].as_f64().unwrap(), inputs)
}

#[test]
fn missing_steps_are_invented() {
    assert_eq!(held_out(800, 10, |[a, b, c, d, ..], _| a > 5 && b > 3 || c < 3 && d < 6), (1.0, 5), "disjunction");
    assert_eq!(held_out(800, 10, |[a, b, ..], _| (a > 4) != (b > 4)).0, 1.0, "exclusive or");
    assert_eq!(held_out(800, 2, |[a, b, c, d, ..], _| (a + b + c + d) % 2 == 1), (1.0, 2), "parity");
    assert_eq!(held_out(800, 20, |[a, b, ..], _| (a - b).abs() <= 3), (1.0, 2), "band");
    assert_eq!(held_out(800, 10, |[a, b, c, ..], _| 3 * a - 2 * b + c >= 9), (1.0, 3), "sum");
    assert_eq!(held_out(800, 20, |[a, b, c, ..], _| 2 * a + 3 * b >= 40 && c < 13), (1.0, 2), "sum beside a test");
    assert_eq!(held_out(300, 3, |cells, _| cells.iter().filter(|&&x| x == 0).count() == 2), (1.0, 6), "count");
}

#[test]
fn a_choice_is_a_list_whose_rules_need_not_repeat_those_above() {
    let label = |[a, b, c, d, ..]: [i64; 6], _| match () {
        () if a >= 8 => "w",
        () if b >= 7 => "x",
        () if c >= 6 && d >= 3 => "y",
        () => "z",
    };
    assert_eq!(held_out(800, 10, label), (1.0, 4));
}

#[test]
fn labels_that_shade_into_one_another_get_nearly_the_best_accuracy() {
    // No rule can be right on more than 85.6% of these.
    let label = |[a, b, c, d, ..]: [i64; 6], n| a + b + c - d + draw(n, 9, 100) as i64 >= 150;
    let (accuracy, inputs) = held_out(600, 100, label);
    assert!(accuracy > 0.82 && inputs == 4, "{accuracy} with {inputs} inputs");
}

#[test]
fn a_scorecard_serves_where_no_list_does_and_its_probabilities_hold() {
    let label = |cells: [i64; 6], n| {
        let points = |at: usize| i64::from(cells[at] > 4) + i64::from(cells[(at + 1) % 6] < 3);
        let score = |at: usize| 1000 * points(at) + draw(n, 9 + at as u64, 1200) as i64;
        ["u", "v", "w", "x", "y", "z"][(0..6).max_by_key(|&at| score(at)).unwrap()]
    };
    let (desk, _) = Desk::taught(&numbers(0..1500, 10, label), "");
    assert!(desk.ok("show model").contains("most points"));
    desk.write("new.csv", numbers(2000..4000, 10, label));
    let accuracy = desk.json("test model new.csv")[0]["accuracy"].as_f64().unwrap();
    let promised: f64 = desk.json("predict model new.csv").iter().map(|l| l["probability"].as_f64().unwrap()).sum();
    assert!(accuracy > 0.55 && (promised / 2000.0 - accuracy).abs() < 0.04, "{accuracy} {promised}");
}

#[test]
fn a_rare_exception_is_found_in_a_table_too_large_to_search() {
    let table = numbers(0..100_000, 100, |[a, b, c, ..], _| a >= 50 || b == 0 && c == 99);
    assert_eq!(Desk::taught(&table, "").1[0]["errors"], 0);
}

#[test]
fn an_answer_does_not_depend_on_the_other_rows_of_the_file() {
    let round = |[a, b, ..]: [i64; 6], _| (a - 500).pow(2) + (b - 500).pow(2) < 120_000;
    let (desk, _) = Desk::taught(&numbers(0..400, 1000, round), "");
    desk.write("few.csv", numbers(0..20, 1000, round));
    assert!(desk.ok("predict model train.csv").starts_with(&desk.ok("predict model few.csv")));
}

#[test]
fn letters_have_an_order_and_padded_numbers_are_pointed_out() {
    let desk = Desk::new();
    let row = |n| format!("{},0{},{}", char::from(b'A' + draw(n, 0, 7) as u8), draw(n, 1, 9), draw(n, 0, 7) < 3);
    desk.write("train.csv", csv("grade,zip,t", (0..200).map(row)));
    let output = desk.run("learn train.csv -o model");
    assert!(String::from_utf8(output.stdout).unwrap().contains("t(A) if A.grade_as_number ≤ 3"));
    assert!(String::from_utf8(output.stderr).unwrap().contains("--category"));
}

#[test]
fn an_accent_matches_however_it_is_encoded() {
    let row = |n: usize| ["Zürich,yes", "Zurich,no", "Bern,no"][n % 3].to_string();
    let (desk, _) = Desk::taught(&csv("cité,t", (0..60).map(row)), "");
    desk.write("new.csv", "cite\u{301}\nZu\u{308}rich\n");
    assert_eq!(desk.ok("predict model new.csv"), "cite\u{301},t\nZu\u{308}rich,yes\n");
}
