//! Tables, alone and linked.

use crate::Desk;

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
