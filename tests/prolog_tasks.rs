//! Tasks written for Popper and Aleph, missing steps, and data that lists only what is true.

use serde_json::Value as Json;

use crate::Desk;

/// A number below `end` that depends only on `seed`.
fn draw(seed: usize, end: usize) -> usize {
    let mixed = (seed as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 33) as usize % end
}

/// The facts of some trains of three cars, and each train's label by a rule over its cars: long, closed, and weight.
fn trains(
    numbers: std::ops::Range<usize>,
    rule: fn([(bool, bool, usize); 3]) -> bool,
) -> (String, Vec<(String, bool)>) {
    let mut facts = String::new();
    let mut train = |train: usize| {
        let cars = [0, 1, 2].map(|at| {
            let (car, seed) = (format!("c{train}_{at}"), 9 * train + 3 * at);
            let (long, closed, weight) = (draw(seed, 2) == 0, draw(seed + 1, 2) == 0, 10 * draw(seed + 2, 40));
            let (length, roof) = (if long { "long" } else { "short" }, if closed { "closed" } else { "open" });
            facts += &format!("has_car({train}, {car}). {length}({car}). {roof}({car}). weight({car}, {weight}).\n");
            (long, closed, weight)
        });
        (format!("east({train})"), rule(cars))
    };
    let examples = numbers.map(&mut train).collect();
    (facts, examples)
}

impl Desk {
    fn task(&self, folder: &str, facts: &str, examples: &[(String, bool)]) {
        std::fs::create_dir(self.path(folder)).unwrap();
        let line = |(atom, label): &(String, bool)| format!("{}({atom}).\n", if *label { "pos" } else { "neg" });
        self.write(&format!("{folder}/bk.pl"), facts);
        self.write(&format!("{folder}/exs.pl"), examples.iter().map(line).collect::<String>());
    }

    fn predictions(&self, path: &str) -> Vec<bool> {
        self.json(&format!("predict model {path}")).iter().map(|line| line["prediction"] == true).collect()
    }

    fn concepts(&self) -> Vec<Json> {
        serde_json::from_str::<Json>(&self.ok("show model --format json")).unwrap()["concepts"]
            .as_array()
            .unwrap()
            .clone()
    }
}

fn labels(examples: &[(String, bool)]) -> Vec<bool> {
    examples.iter().map(|example| example.1).collect()
}

#[test]
fn rules_over_cars_hold_of_trains_that_were_not_seen() {
    type Cars = [(bool, bool, usize); 3];
    let rules: [fn(Cars) -> bool; 3] = [
        |cars| cars.iter().any(|car| car.0 && car.1),
        |cars| cars.iter().any(|car| car.0 && car.2 >= 200),
        |cars| cars.iter().filter(|car| car.1).count() >= 2,
    ];
    for rule in rules {
        let (desk, (facts, seen), (new_facts, new)) = (Desk::new(), trains(0..300, rule), trains(300..400, rule));
        desk.task("old", &facts, &seen);
        desk.task("new", &new_facts, &new);
        desk.ok("learn old -o model");
        assert_eq!(desk.predictions("new"), labels(&new), "{}", desk.ok("show model"));
    }
}

#[test]
fn the_number_of_a_train_is_no_evidence() {
    let (desk, (facts, mut examples)) = (Desk::new(), trains(0..100, |_| true));
    examples[50..].iter_mut().for_each(|example| example.1 = false);
    desk.task("sorted", &facts, &examples);
    desk.ok("learn sorted -o model");
    assert_ne!(desk.concepts().last().unwrap()["status"], "exact", "{}", desk.ok("show model"));
}

#[test]
fn an_aleph_task_loads_its_files_and_is_answered_positives_first() {
    let (desk, (facts, examples)) = (Desk::new(), trains(0..60, |cars| cars.iter().any(|car| car.0 && car.1)));
    let atoms = |label| examples.iter().filter(move |e| e.1 == label).map(|e| format!("{}.\r\n", e.0));
    desk.write("cars.pl", facts);
    desk.write("t.b", ":- modeh(1, east(+train)).\n:- [cars].\nvan(T) :- has_car(T, C), long(C), \\+ open(C).\n");
    desk.write("t.f", atoms(true).collect::<String>());
    desk.write("t.n", atoms(false).collect::<String>());
    assert!(desk.ok("learn t.b -o model --folds 3").contains("100.0%"));
    assert!(desk.ok("show model").starts_with("east(A) if van(A)\n"));
    assert_eq!(desk.predictions("t.b"), [vec![true; atoms(true).count()], vec![false; atoms(false).count()]].concat());
    assert!(desk.fails(1, "learn t.b -o cars.pl").contains("left as it is"));
    desk.write("cars.pl", "open(c1).\nfirst([H|_], H).\n");
    assert!(desk.fails(1, "learn t.b -o model").contains("cars.pl:2: `first([H|_], H).` is not Datalog"));
}

#[test]
fn many_short_rules_are_learned_from_few_examples_of_each() {
    // Each button moves the lights in its own way.
    let moves = [("a", [1, 0, 2]), ("b", [0, 2, 1]), ("c", [2, 1, 0])];
    let (desk, lights, mut facts, mut examples) = (Desk::new(), ["p", "q", "r"], String::new(), Vec::new());
    for state in 0..96 {
        let (button, from) = moves[state % 3];
        let is_on = |light: usize| (state / 3) >> light & 1 == 1;
        facts += &format!("does({state}, {button}).\n");
        facts.extend((0..3).filter(|&light| is_on(light)).map(|light| format!("on({state}, {}).\n", lights[light])));
        examples.extend((0..3).map(|light| (format!("next({state}, {})", lights[light]), is_on(from[light]))));
    }
    desk.task("seen", &facts, &examples[..216]);
    desk.task("new", &facts, &examples[216..]);
    desk.ok("learn seen -o model");
    assert_eq!(desk.predictions("new"), labels(&examples[216..]), "{}", desk.ok("show model"));
}

/// A family in which person `n` is a child of person `n / 2`, and every pair of people with its label.
fn family(concept: &str, size: usize, holds: fn(usize, usize) -> bool) -> (String, Vec<(String, bool)>) {
    let fact = |n: usize| format!("{}(p{}, p{n}).\n", ["mother", "father"][draw(n / 2, 2)], n / 2);
    let pairs = (1..=size).flat_map(|a| (1..=size).map(move |b| (format!("{concept}(p{a}, p{b})"), holds(a, b))));
    ((2..=size).map(fact).collect(), pairs.collect())
}

fn is_ancestor(a: usize, b: usize) -> bool {
    (1..16).any(|generations| b >> generations == a)
}

#[test]
fn a_closed_world_gives_rules_that_are_right_on_every_tuple() {
    let rules: [fn(usize, usize) -> bool; 3] = [|a, b| b / 4 == a, is_ancestor, |a, b| a != b && a / 2 == b / 2];
    for holds in rules {
        let (desk, (facts, all)) = (Desk::new(), family("kin", 70, holds));
        desk.task("listed", &facts, &all.iter().filter(|example| example.1).cloned().collect::<Vec<_>>());
        desk.task("all", &facts, &all);
        desk.ok("learn listed --closed-world -o model");
        assert!(desk.predictions("all") == labels(&all), "{}", desk.ok("show model"));
        assert_eq!(desk.concepts().last().unwrap()["status"], "exact");
    }
}

#[test]
fn a_list_that_is_far_from_complete_gets_the_tightest_rule_and_is_told_so() {
    let (desk, (facts, all)) = (Desk::new(), family("ancestor", 15, is_ancestor));
    desk.task(
        "listed",
        &facts,
        &["ancestor(p1, p9)", "ancestor(p3, p12)", "ancestor(p2, p5)"].map(|a| (a.into(), true)),
    );
    desk.task("all", &facts, &all);
    assert!(desk.ok("learn listed --closed-world -o model").contains("which are not listed"));
    assert!(desk.predictions("all") == labels(&all), "{}", desk.ok("show model"));
    assert_eq!(desk.concepts().last().unwrap()["status"], "approximate");
}
