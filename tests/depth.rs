//! A chain of 10,000 concepts overflows no stack.

use scale::{Model, Network};
use scale_core::{Concept, ConceptId, Domain, Feature, Property, Unit, Var};
use serde_json::json;

use crate::Desk;

const DEPTH: u32 = 10_000;

/// `c0(A,B)` says that A is lit. Each later concept reads the one before: with its arguments exchanged, or now and then
/// through a quantifier. So the last one holds just in a scene where something is lit.
fn chain() -> Model {
    let mut network = Network::default();
    for at in 0..DEPTH {
        let feature = match at.checked_sub(1).map(ConceptId) {
            None => Feature::Is(Property::Attribute(Var::Arg(0), "lit".into()), true.into()),
            Some(below) if at % 1000 > 1 => Feature::concept(below, [1, 0]),
            Some(below) => {
                let body = Feature::atom(scale_core::Predicate::Concept(below), [Var::Local(0), Var::Arg(1)]);
                Feature::exists(vec![Domain::Objects], body, true)
            }
        };
        network.push(Concept::new(format!("c{at}"), vec![Domain::Objects; 2], Unit::all([(feature, true)])));
    }
    Model::new(network, Default::default()).unwrap()
}

fn desk() -> Desk {
    let (desk, mut lines) = (Desk::new(), String::new());
    for (scene, lit) in [("day", true), ("night", false)] {
        lines += &format!("{}\n", json!({"scene": scene, "objects": {"a": {"lit": false}, "b": {"lit": lit}}}));
        lines += &format!("{}\n", json!({"concept": "c9999", "scene": scene, "args": ["a", "a"], "label": lit}));
    }
    desk.write("data.jsonl", lines);
    chain().save(desk.path("model")).unwrap();
    desk
}

#[test]
fn a_deep_chain_answers() {
    let desk = desk();
    let answers = desk.json("predict model data.jsonl");
    assert_eq!([&answers[0]["prediction"], &answers[1]["prediction"]], [true, false]);
    assert!(desk.ok("test model data.jsonl").contains("100"));
    assert_eq!(desk.json("query model data.jsonl c9999(a,?)").len(), 2);
    for json in ["", "--json"] {
        assert!(desk.ok(&format!("explain model data.jsonl c9999(a,a) --scene day {json}")).contains("c9998"));
    }
}

#[test]
fn a_deep_chain_is_shown() {
    let desk = desk();
    for format in ["text", "json", "dot", "prolog", "html"] {
        assert!(desk.ok(&format!("show model --format {format}")).contains("c9999"), "{format}");
    }
    assert!(desk.ok("show model c9999").contains("c9998"));
}

#[test]
fn a_deep_chain_is_asked_about_and_built_on() {
    let desk = desk();
    assert_eq!(desk.ok("ask model data.jsonl --count 1").lines().count(), 1);
    desk.ok("learn data.jsonl --from model -o wiser");
    assert_eq!(Model::load(desk.path("wiser")).unwrap().network().depths().into_iter().max(), Some(DEPTH));
}
