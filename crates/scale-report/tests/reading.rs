//! Rules and proofs, word for word.

use scale_core::Comparison::{AtLeast, AtMost, Equal};
use scale_core::Var::{Arg, Local};
use scale_core::*;
use scale_eval::TopDown;
use scale_report::{feature_text, proof_json, proof_text, rule_text, unit_text};

fn fact<const N: usize>(name: &str, vars: [Var; N]) -> Feature {
    Feature::atom(Predicate::Fact(name.into()), vars)
}

fn attribute(arg: u8, name: &str) -> Property {
    Property::Attribute(Arg(arg), name.into())
}

/// A unit over the facts `a(A)`, `b(A)` and so on.
fn weighted(weights: &[i32], threshold: i64) -> Unit {
    let input = |(name, &weight): (char, &i32)| Input { feature: fact(&name.to_string(), [Arg(0)]), weight };
    Unit { inputs: ('a'..).zip(weights).map(input).collect(), threshold }
}

#[test]
fn a_unit_reads_as_the_plainest_thing_that_it_is() {
    for (weights, threshold, expected) in [
        (&[3, -2][..], 2, "a(A) and not b(A)"),
        (&[3, 2], 2, "a(A) or b(A)"),
        (&[2, 1, 1], 3, "a(A) and (b(A) or c(A))"),
        (&[2, 1, 1], 2, "a(A) or (b(A) and c(A))"),
        (&[5, 4, -3], 3, "at least 2 of (a(A), b(A), not c(A))"),
        (&[5, 1], 4, "a(A)"),
        (&[2, 1, 1, 1], 3, "2·[a(A)] + [b(A)] + [c(A)] + [d(A)] ≥ 3"),
        (&[1], 2, "false"),
    ] {
        assert_eq!(unit_text(&Network::default(), &weighted(weights, threshold), 1), expected);
    }
}

#[test]
fn features_read_as_people_write_them() {
    let file = |weight, arg| (weight, Quantity::Number(attribute(arg, "file")));
    let difference =
        |comparison, bound| Feature::Compare(vec![file(-1, 0), file(1, 1)], comparison, Number::from_f64(bound));
    let truth = |weight, name| (weight, Quantity::Truth(Box::new(fact(name, [Arg(0)]))));
    let quantified =
        |sign| Quantified { locals: vec![Domain::Type("square".into())], body: fact("near", [Arg(0), Local(0)]), sign };
    let pairs =
        Quantity::Mappings { body: Box::new(fact("same", [Arg(0), Arg(1)])), arity: 2, among: vec![Arg(0), Arg(1)] };
    for (feature, sign, expected) in [
        (difference(AtLeast, 2.0), true, "B.file − A.file ≥ 2"),
        (difference(AtMost, -2.5), true, "A.file − B.file ≥ 2.5"),
        (difference(AtLeast, 0.0), true, "A.file ≤ B.file"),
        (difference(AtLeast, f64::MIN_POSITIVE), true, "A.file < B.file"),
        (difference(AtMost, -f64::MIN_POSITIVE), true, "B.file < A.file"),
        (difference(AtLeast, 2.0), false, "not (B.file − A.file ≥ 2)"),
        (Feature::Compare(vec![file(-1, 0)], AtLeast, (-3).into()), true, "A.file ≤ 3"),
        (
            Feature::Compare(vec![truth(1, "a"), truth(1, "b"), truth(-1, "c")], Equal, 1.into()),
            true,
            "exactly 2 of (a(A), b(A), not c(A))",
        ),
        (Feature::Exists(quantified(true).into()), true, "for some square C: near(A,C)"),
        (Feature::Exists(quantified(true).into()), false, "for no square C: near(A,C)"),
        (Feature::Exists(quantified(false).into()), false, "for all square C: near(A,C)"),
        (
            Feature::Compare(vec![(1, Quantity::Count(quantified(true).into()))], AtLeast, 2.into()),
            false,
            "for fewer than 2 square C: near(A,C)",
        ),
        (Feature::Compare(vec![(1, pairs)], Equal, 2.into()), true, "for all (C,D) among A,B: same(C,D)"),
        (Feature::Is(attribute(0, "petal length"), "B".into()), false, r#"A."petal length" ≠ "B""#),
        (Feature::Is(attribute(0, "code"), "12".into()), true, r#"A.code = "12""#),
        (Feature::Is(Property::Scene("holiday".into()), true.into()), false, "not scene.holiday"),
        (Feature::Unknown(attribute(1, "age")), false, "B.age is known"),
    ] {
        assert_eq!(feature_text(&Network::default(), &feature, sign, 2), expected);
    }
}

#[test]
fn choices_read_as_a_rule_a_value() {
    let rule = |units: Vec<Unit>| {
        let mut concept = Concept::new("size", vec![Domain::Objects], Unit::constant(false));
        let values = ["small", "large", "huge"][..units.len()].iter().map(|&value| value.into()).collect();
        concept.definition = Definition::Choice(Choice { values, units });
        rule_text(&Network { concepts: vec![concept] }, ConceptId(0))
    };
    assert_eq!(
        rule(vec![Unit::constant(false), weighted(&[1, 1], 2)]),
        "size(A) = large if a(A) and b(A), otherwise small"
    );
    // The first value wins a tie, so it needs only to draw level with the default.
    assert_eq!(
        rule(vec![weighted(&[1, 1], 2), Unit::constant(false)]),
        "size(A) = small if a(A) or b(A), otherwise large"
    );
    assert_eq!(
        rule(vec![Unit::constant(false), weighted(&[1], 1), weighted(&[-1, 1], 1)]),
        "size(A) = the first met of\n    large if a(A)\n    huge if not a(A) and b(A)\n    otherwise small"
    );
    // With both inputs, the later value has a margin to spare.
    assert_eq!(
        rule(vec![Unit::constant(false), weighted(&[1], 1), weighted(&[1, 1], 1)]),
        "size(A) = the best met of\n    large if a(A)\n    huge if a(A) or b(A)\n    otherwise small"
    );
    assert_eq!(
        rule(vec![weighted(&[-3, 12], 20), weighted(&[2], -1)]),
        "size(A) = the value with the most points\n    small starts at -20\n        +12  b(A)\n         -3  a(A)\n    \
         large starts at 1\n         +2  a(A)"
    );
}

#[test]
fn an_invented_conjunction_is_written_out_as_an_alternative_but_named_as_a_conjunct() {
    let (mut network, domains) = (Network::default(), vec![Domain::Objects]);
    let both = network.push(Concept { invented: true, ..Concept::new("both", domains.clone(), weighted(&[1, 1], 2)) });
    let inputs = [(Feature::concept(both, [0]), true), (fact("c/1", [Arg(0)]), true)];
    let any = network.push(Concept::new("any", domains.clone(), Unit::any(inputs.clone())));
    let all = network.push(Concept::new("all", domains, Unit::all(inputs)));
    let shown = |id| scale_report::text(&network, &scale_report::with_inventions(&network, [id]));
    assert_eq!(shown(any), "any(A) if (a(A) and b(A)) or c(A)\n");
    assert_eq!(shown(all), "all(A) if both(A) and c(A)\nboth(A) if a(A) and b(A)\n    # invented\n");
}

/// `grandmother` and `only_sons`, each over an invented conjunction, and `older_kin` over a closure.
fn family() -> (std::sync::Arc<World>, Network) {
    let mut scene = Scene::new("family");
    scene.object("ann").set("sex", "female").set("age", 70);
    scene.object("bob").set("sex", "male");
    scene.object("cat").set("sex", "female").set("age", 9);
    scene.fact("parent", ["ann", "bob"]).fact("parent", ["bob", "cat"]);
    let mut builder = DataBuilder::new();
    builder.scene(scene);

    let mut network = Network::default();
    let mut define = |name: &str, arity, literals: Vec<(Feature, bool)>| {
        let concept = Concept::new(name, vec![Domain::Objects; arity], Unit::all(literals));
        network.push(Concept { invented: name.starts_with("via"), ..concept })
    };
    let some = |id, vars: &[Var]| {
        Feature::exists(vec![Domain::Objects], Feature::atom(Predicate::Concept(id), vars.to_vec()), true)
    };
    let parent = |a, b| (fact("parent", [Arg(a), Arg(b)]), true);
    let male = define("male", 1, vec![(Feature::Is(attribute(0, "sex"), "male".into()), true)]);
    let via = define("via_child", 3, vec![parent(0, 2), parent(2, 1)]);
    define(
        "grandmother",
        2,
        vec![(Feature::concept(male, [0]), false), (some(via, &[Arg(0), Arg(1), Local(0)]), true)],
    );
    let via = define("via_daughter", 2, vec![parent(0, 1), (Feature::concept(male, [1]), false)]);
    define("only_sons", 1, vec![(some(via, &[Arg(0), Local(0)]), false)]);
    let ancestor = Feature::atom(Predicate::Closure(Box::new(Predicate::Fact("parent".into()))), [Arg(0), Arg(1)]);
    let old = Feature::Compare(vec![(1, Quantity::Number(attribute(0, "age")))], AtLeast, 60.into());
    define("old_ancestor", 2, vec![(ancestor, true), (old, true)]);
    (builder.finish().unwrap().world, network)
}

#[test]
fn invented_concepts_are_written_out_and_shortfalls_are_explained() {
    let (_, mut network) = family();
    let male = &mut network[ConceptId(0)];
    (male.status, male.reason, male.support.examples, male.support.errors) =
        (Status::Approximate, Some(Reason::Stopped), 9, 1);
    let taught = scale_report::with_inventions(&network, network.ids().filter(|&id| !network[id].invented));
    let expected = "\
male(A) if A.sex = male
    # approximate: right on 8 of 9 examples
    # learning was stopped early; learn again with more time
grandmother(A,B) if not male(A) and (for some C: parent(A,C) and parent(C,B))
only_sons(A) if for all B with parent(A,B): male(B)
old_ancestor(A,B) if parent+(A,B) and A.age ≥ 60
";
    assert_eq!(scale_report::text(&network, &taught), expected);
}

#[test]
fn proofs_give_witnesses_counterexamples_paths_and_values() {
    let (world, network) = family();
    let trace =
        |name, args: &[u32], depth| TopDown::new(&world, &network).trace(network.find(name).unwrap(), 0, args, depth);
    let traces = [
        trace("grandmother", &[0, 2], 9),
        trace("grandmother", &[1, 0], 1),
        trace("grandmother", &[0, 0], 9),
        trace("only_sons", &[1], 9),
        trace("old_ancestor", &[0, 2], 9),
        trace("old_ancestor", &[1, 2], 9),
    ];
    let expected = "\
grandmother(ann,cat) is true
├─ not male(ann)
│  └─ ann.sex ≠ male   # ann.sex is female
└─ for some C: parent(ann,C) and parent(C,cat)   # C is bob
   ├─ parent(ann,bob)
   └─ parent(bob,cat)
grandmother(bob,ann) is false
└─ male(bob)   # more beneath
grandmother(ann,ann) is false
└─ for no C: parent(ann,C) and parent(C,ann)   # the nearest C is bob
   └─ not parent(bob,ann)
only_sons(bob) is false
└─ for some B: parent(bob,B) and not male(B)   # B is cat
   ├─ parent(bob,cat)
   └─ not male(cat)
      └─ cat.sex ≠ male   # cat.sex is female
old_ancestor(ann,cat) is true
├─ parent+(ann,cat)
│  ├─ parent(ann,bob)
│  └─ parent(bob,cat)
└─ ann.age ≥ 60   # ann.age is 70
old_ancestor(bob,cat) is false
└─ not (bob.age ≥ 60)   # bob.age is unknown
";
    assert_eq!(traces.iter().map(|trace| proof_text(&world, &network, trace)).collect::<String>(), expected);

    let json: serde_json::Value = serde_json::from_str(&proof_json(&world, &network, &traces[0])).unwrap();
    assert_eq!((&json["prediction"], &json["args"][1]), (&true.into(), &"cat".into()));
    assert_eq!(json["because"][1]["where"]["C"], "bob");
    assert_eq!(json["because"][1]["because"][1]["statement"], "parent(bob,cat)");
}

#[test]
fn a_unit_that_only_compares_a_sum_lists_its_terms_as_inputs() {
    let sum = vec![(2, Quantity::Number(attribute(0, "age"))), (-1, Quantity::Truth(Box::new(fact("a", [Arg(0)]))))];
    let unit = Unit::all([(Feature::Compare(sum, AtLeast, 3.into()), true)]);
    let network = Network { concepts: vec![Concept::new("old", vec![Domain::Objects], unit)] };
    let json: serde_json::Value = serde_json::from_str(&scale_report::json(&network, &[ConceptId(0)])).unwrap();
    assert_eq!(json["concepts"][0]["inputs"], serde_json::json!(["A.age", "a(A)"]));
    assert_eq!(json["concepts"][0]["definition"], "old(A) if 2·A.age − [a(A)] ≥ 3");
}
