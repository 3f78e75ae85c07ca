//! Faults and limits of theory files.

use itertools::Itertools;
use rand::{Rng, SeedableRng};
use scale_why::Theory;

const PLANTS: &str = include_str!("../../../domains/plants.why");

fn fault(text: &str) -> String {
    format!("class C. first F.\n{text}").parse::<Theory>().unwrap_err().to_string()
}

#[test]
fn a_fault_names_its_line() {
    for (text, expected) in [
        ("A(x) <- a(x)\nB(x) <- b(x).", "line 2: expected `.`, found \"B\""),
        ("\nF => C if A.", "line 3: \"A\" has no clause"),
        ("F => D.", "line 2: \"D\" is not declared with `class`"),
        ("G => C.", "line 2: \"G\" has no cause"),
        ("F -> G.\nG -> H.\nH -> G.", "line 3: \"G\" depends on itself"),
        ("A(x) <- B(x).\nB(x) <- not A(x).", "line 3: \"A\" depends on itself"),
        ("A(x) <- a(x).\nB(x) <- A(x, y).", "line 3: \"A\" has 2 arguments here but 1 earlier"),
        ("A(x) <- m(x) < 0,4.", "line 2: expected a condition such as p(x), found \"4\""),
        ("A(x) <- m(x) < 4kg.", "line 2: \"4kg\" is not a number"),
        ("A(x) <- m(x) != a | b.", "line 2: several values may follow only a plain `=`"),
        ("A(x) <- m(x) = \"open.", "line 2: the quotation does not end"),
        ("A(x, x) <- a(x).", "line 2: the arguments of \"A\" must be different variables"),
        ("a(x) <- b(x).", "line 2: expected a predicate in capitals"),
        ("F => C if not A.", "line 2: expected the bare name of a predicate"),
        ("A(x) <- ((a(x))).", "line 2: expected a condition"),
        ("prototype scene: with gone.", "line 2: \"gone\" has no prototype"),
        ("prototype scene: n(x) = 9..1.", "line 2: a range goes from low to high"),
        ("prototype scene weight 0.", "line 2: expected a whole number above zero"),
        ("default class D.\ndefault class E.", "line 3: there is a default class already"),
    ] {
        assert!(fault(text).starts_with(expected), "{text:?} gave {:?}", fault(text));
    }
}

#[test]
fn limits_are_enforced() {
    let lines = |count: usize, line: &dyn Fn(usize, usize) -> String| (0..count).map(|n| line(n, n + 1)).join("\n");
    for (text, expected) in [
        (lines(3000, &|a, b| format!("P{a}(x) <- P{b}(x).")) + "P3000(x) <- p(x).", "nested more than 64 deep"),
        (lines(3000, &|a, b| format!("N{a} -> N{b}.")), "nested more than 64 deep"),
        (lines(60, &|a, b| format!("N{a} -> N{b}. N{a} -> N{b}.")) + "F -> N0. N60 => C.", "more than 4096 paths"),
        (lines(40, &|a, b| format!("prototype g{a}: with g{b}, with g{b}.")) + "prototype g40.", "10000 parts"),
        (
            format!("A(x) <- {}.", lines(40, &|n, _| format!("a{n}(x) = p | q")).replace('\n', ",")),
            "operationalisations",
        ),
        (format!("A(x) <- f({}).", (0..9).map(|n| format!("v{n}")).join(",")), "more than 8 variables"),
        (" ".repeat(5 << 20), "longer than"),
    ] {
        assert!(fault(&text).contains(expected), "{}", fault(&text));
    }
}

#[test]
fn a_clause_that_tries_too_many_bindings_is_stopped() {
    let objects = (0..20).map(|n| format!("n(o{n}) = 1")).join(", ");
    let text = format!("class C.\nA(x) <- n(a) = n(b), n(c) = n(d), n(e) = n(f).\nprototype scene: {objects}.");
    let error = text.parse::<Theory>().unwrap().sample(1, 0).unwrap_err();
    assert!(error.to_string().starts_with("line 2: gave up"), "{error}");
}

#[test]
fn line_endings_and_spacing_do_not_matter() {
    let target = PLANTS.parse::<Theory>().unwrap().target();
    for (old, new) in [("\n", "\r\n"), ("\n", "\r"), (" ", "\u{a0}\t"), (" -> ", "->"), (" <- ", "<-")] {
        assert_eq!(PLANTS.replace(old, new).parse::<Theory>().unwrap().target(), target);
    }
}

#[test]
fn a_damaged_theory_is_read_or_refused_without_panic() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let readable = (0..1000).filter_map(|_| {
        let mut text = PLANTS.to_string();
        let at = random.random_range(0..text.len() - 12);
        let filler = ["", ".", "(", ")", "é", "-", "\"", "..", "x", ", ", "1e999"][random.random_range(0..11)];
        text.replace_range(at..at + random.random_range(0..12), filler);
        text.parse::<Theory>().ok()?.sample(2, 0).ok()
    });
    assert!((100..900).contains(&readable.count()));
}
