use std::collections::BTreeSet;

use itertools::{Itertools, iproduct};
use scale_core::{Data, Value};

use super::parse;

fn facts(data: &Data, name: &str) -> Vec<String> {
    let tuples = data.world.relations().get(name).into_iter().flat_map(|relation| relation.tuples());
    tuples.map(|tuple| tuple.iter().map(|&object| data.world.name(object)).join(" ")).sorted().collect()
}

fn derived(background: &str, name: &str) -> Vec<String> {
    facts(&parse(background, "").unwrap(), name)
}

fn refusal(background: &str) -> String {
    parse(background, "").unwrap_err().to_string()
}

#[test]
fn constants_are_read_as_prolog_reads_them() {
    for (written, read) in [
        ("'it''s'", "it's"),
        (r"'a\nb\x41\\u00e9'", "a\nbAé"),
        ("'plain'", "plain"),
        ("été", "été"),
        ("-0.117", "-0.117"),
        ("1.5e3", "1500"),
        ("1e-2", "0.01"),
        ("1_000", "1000"),
        ("0xff", "255"),
        ("0'a", "97"),
        ("1700000000000000001", "1700000000000000001"),
        ("f( a , 'B c', [1, 2|[3]] )", "f(a,'B c',[1,2,3])"),
        ("a-1", "-(a,1)"),
        ("1-(2)*3", "-(1,*(2,3))"),
        ("'50% /* of */ it.'", "50% /* of */ it."),
        ("\"text\"", "\"text\""),
        ("[]", "[]"),
        ("table", "table"),
        ("-", "-"),
    ] {
        assert_eq!(derived(&format!("% a comment\np({written}). /* another */ q(a).% last"), "p"), [read]);
    }
}

#[test]
fn constants_that_differ_in_prolog_stay_apart() {
    assert_eq!(derived("p(f(a)). p('f(a)'). p('''f(a)'''). p(1). p('1'). p(a). p('A'). p(\"a\").", "p").len(), 8);
}

#[test]
fn one_name_may_have_several_arities() {
    let data = parse("shape(circle). shape(c1, circle). sunny.", "").unwrap();
    assert_eq!([facts(&data, "shape/1"), facts(&data, "shape")], [["circle"], ["c1 circle"]]);
    assert!(data.world.scene_attributes().contains_key("sunny"));
}

#[test]
fn lists_and_compound_terms_can_be_looked_into() {
    let data = parse("ring(d1, [a, b]). at(w(3, 4)). has(D, X) :- ring(D, L), member(X, L).", "").unwrap();
    assert_eq!(facts(&data, "has"), ["d1 a", "d1 b"]);
    assert_eq!(facts(&data, "arg"), ["1 w(3,4) 3", "2 w(3,4) 4"]);
    assert_eq!(derived("ring(d1, [a]). member(ann, club).", "member"), ["ann club"]);
}

#[test]
fn rules_may_negate_compare_and_compute() {
    let people = "age(ann, 31). age(bob, 7). age(eve, 18). pet(bob, rex). :- dynamic banned/1.\n";
    for (rule, expected) in [
        ("p(X) :- A >= 18, age(X, A), \\+ banned(X).", &["ann", "eve"][..]),
        ("p(X) :- age(X, _), not(pet(X, _)).", &["ann", "eve"]),
        ("p(X) :- age(X, A), \\+ (age(_, B), B > A).", &["ann"]),
        ("p(X) :- age(X, A), (A < 10 ; X = ann).", &["ann", "bob"]),
        ("p(X, Y) :- pet(X, _), age(Y, _), X \\= Y.", &["bob ann", "bob eve"]),
        ("p(N) :- age(_, A), N is -A mod 5 + A / 2.", &["11", "19.5", "6.5"]),
        ("p(X) :- age(X, _), \\+ q(X). q(X) :- r(X). r(X) :- pet(X, _). r(ann).", &["eve"]),
    ] {
        assert_eq!(derived(&format!("{people}{rule}"), "p"), expected, "{rule}");
    }
}

#[test]
fn recursion_derives_what_a_plain_loop_derives() {
    for seed in 1..20usize {
        let edges = (0..18).map(|at| (at * at * seed % 13, (at * 7 + seed) % 13)).collect_vec();
        let mut paths: BTreeSet<_> = edges.iter().copied().collect();
        for _ in 0..4 {
            let known = paths.clone();
            paths.extend(iproduct!(&known, &known).filter(|(a, b)| a.1 == b.0).map(|(a, b)| (a.0, b.1)));
        }
        let expected = paths.iter().map(|(a, b)| format!("{a} {b}")).sorted().collect_vec();
        let edges = edges.iter().map(|(a, b)| format!("e({a},{b}).")).join(" ");
        for step in ["e(X,Y), p(Y,Z)", "p(X,Y), e(Y,Z)", "p(X,Y), p(Y,Z)", "q(Y,X), e(Y,Z)"] {
            let rules = format!("p(X,Z) :- {step}. p(X,Y) :- e(X,Y). q(Y,X) :- p(X,Y).");
            assert_eq!(derived(&format!("{rules} {edges}"), "p"), expected, "{step}");
        }
    }
}

#[test]
fn a_clause_that_is_not_datalog_is_named() {
    for (clause, cause) in [
        ("tail([_|T], T).", "a variable inside a list"),
        ("likes(X, cake).", "no fact binds its variable X"),
        ("geq(A, B) :- A >= B.", "no fact binds its variable A"),
        ("p(X) :- \\+ n(X).", "no fact binds its variable X"),
        ("p(X) :- n(X), !.", "a cut"),
        ("p(L) :- n(X), atom_length(X, L).", "calls atom_length/2"),
        ("p(X) :- n(X), \\+ p(X).", "negation of p/1"),
        ("n(Y) :- n(X), Y is X + 1.", "new numbers in a recursion"),
        ("p(Y) :- n(X), Y is X // 0.", "no result"),
        ("s --> [a].", "no plain clause"),
        (":- assertz(n(2)).", "would change the facts"),
        (":- [other].", "loads a file"),
    ] {
        let said = refusal(&format!("n(1).\n{clause}"));
        assert!(said.starts_with(&format!("bk.pl:2: `{clause}`")) && said.contains(cause), "{said}");
    }
}

#[test]
fn bad_syntax_is_refused_with_its_line() {
    assert_eq!(refusal("p(a).\np(b)\n\np(c)."), "bk.pl:2: expected a full stop before \"p(\"");
    assert_eq!(refusal("p(a).\rp(b"), "bk.pl:2: expected \")\" before the end of the file");
    assert_eq!(refusal("p('a).\np('b')."), "bk.pl:1: this quote is not closed on its line");
    assert_eq!(refusal("p(a).\n/* p(b)."), "bk.pl:2: this comment is never closed");
    assert!(refusal(&"p(".repeat(100_000)).contains("nested deeper"));
    assert!(refusal(&format!("p({}1).", "1+".repeat(100_000))).contains("operators"));
    assert!(parse("", "pos(f(X)).").unwrap_err().to_string().starts_with("exs.pl:1: `pos(f(X)).` is no example"));
}

#[test]
fn modes_and_declared_operators_are_read() {
    let modes = ":- modeb(*, load(+car, #shape, -int)), set(i, 2). :- op(700, xfx, [likes]). ann likes tea.";
    assert_eq!(derived(modes, "likes"), ["ann tea"]);
}

#[test]
fn numbers_are_objects_only_where_facts_describe_them() {
    let data = parse("piece(1, a). piece(2, b).", "pos(f(1, 50)). neg(f(2, 70)).").unwrap();
    assert_eq!(data.world.values(0).collect_vec(), [Value::from(50), Value::from(70)]);
}
