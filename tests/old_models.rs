//! Models saved in version 1 of the format keep opening, and keep their meaning.
//!
//! The files in `fixtures` stand for users' models. If a change breaks them, it needs a new version of the format.

use scale::Model;
use scale_core::wide::{Decoding, Link, Place, Reading, Source, SourceKind, Step, Template, View, Way, Wide};
use scale_core::*;

use crate::{Desk, repository};

/// A network with every kind of feature, quantity, domain, status and reason.
fn every_kind() -> Network {
    let (a, b, x) = (Var::Arg(0), Var::Arg(1), Var::Local(0));
    let (size, on) = (|var| Property::Attribute(var, "size".into()), Predicate::Fact("on".into()));
    let constant = Term::Constant(Box::new("floor".into()));
    let quantified = Quantified { locals: vec![Domain::Anything], body: Feature::atom(on.clone(), [a, x]), sign: true };
    let sum = vec![
        (2, Quantity::Number(size(a))),
        (-1, Quantity::Distance(size(a), size(b))),
        (3, Quantity::Truth(Box::new(Feature::Unknown(size(b))))),
        (1, Quantity::Count(Box::new(quantified.clone()))),
        (1, Quantity::Mappings { body: Box::new(Feature::atom(on.clone(), [a, b])), arity: 2, among: vec![a, b] }),
    ];
    let features = [
        Feature::Holds(Atom { predicate: on.clone(), terms: [Term::Var(a), constant].into_iter().collect() }),
        Feature::atom(Predicate::Closure(Box::new(on)), [a, b]),
        Feature::Is(Property::Scene("wet".into()), true.into()),
        Feature::Is(size(a), 2.5.into()),
        Feature::identical(a, b),
        Feature::Compare(sum.clone(), Comparison::AtLeast, 4.into()),
        Feature::Compare(sum[..1].to_vec(), Comparison::AtMost, Number::Real(0.5)),
        Feature::Compare(sum[3..].to_vec(), Comparison::Equal, 1.into()),
        Feature::Between(Box::new([size(a), size(b), Property::Scene("size".into())])),
        Feature::Exists(Box::new(quantified)),
    ];
    let (mut network, domains) = (Network::default(), vec![Domain::Type("block".into()), Domain::Objects]);
    let base = network.push(Concept::new("base", domains.clone(), Unit::at_least(3, features.map(|f| (f, true)))));
    let units = vec![Unit::all([(Feature::concept(base, [1, 0]), false)]), Unit::constant(true)];
    let definition = Definition::Choice(Choice { values: vec!["high".into(), "low".into()], units });
    let choice = network.push(Concept { definition, ..Concept::new("choice", domains.clone(), Unit::constant(true)) });
    let reasons = [Reason::OneClass, Reason::Contradictions(2), Reason::TooFewExamples, Reason::WrongLabels];
    let more =
        [Reason::RestsOn("base".into()), Reason::MissingStep(3), Reason::Stopped, Reason::GaveUp, Reason::Streak];
    for (at, reason) in reasons.into_iter().chain(more).enumerate() {
        let unit = Unit::all([(Feature::atom(Predicate::Chosen(choice, 1), [a, b]), true)]);
        let tallies = vec![Tally { answer: 1, score: 0, right: 8, total: 9 }];
        network.push(Concept {
            meaning: Some("a reason".into()),
            invented: at == 0,
            status: [Status::Approximate, Status::Unlearned][at % 2],
            reason: Some(reason),
            support: Support { examples: 20, positives: 9, errors: 1, tallies },
            ..Concept::new(format!("c{at}"), domains.clone(), unit)
        });
    }
    network
}

/// A sequence, a tree and a choice over pairs, with every kind of source and reading among them.
fn every_wide_kind() -> Network {
    let (tag, head) = (ConceptId(0), ConceptId(1));
    let source = |kind| Source { kind, values: vec!["do".into(), "go".into()] };
    let views = [View::Whole, View::Lower, View::Prefix(2), View::Suffix(2), View::Shape, View::Band];
    let mut sources = Vec::from(views.map(|view| source(SourceKind::Attribute("form".into(), view))));
    sources.push(source(SourceKind::Scene("title".into(), View::Words)));
    let step = |arg, link, way| Place { arg, path: vec![Step { link, way }] };
    let next = |arg, way| step(arg, Link::Fact("next".into()), way);
    let of_one = (0..7).map(|source| Reading::At(next(0, Way::Forward), source)).collect();
    let (first, last) = (next(0, Way::First), next(1, Way::Last));
    let of_two = vec![Reading::Side(first.clone(), last.clone()), Reading::Offset(first, last), Reading::Between(0, 3)];
    let of_tree = vec![Reading::At(step(1, Link::Tree(head), Way::First), 7), Reading::Alike(7, 1), Reading::Kin(head)];

    let concept = |name: &str, arity, values: &[&str], sources, readings: Vec<Reading>, decoding| {
        let template =
            |reading| Template { readings: vec![reading], keys: vec![1], ends: vec![1], weights: vec![(0, 5)] };
        let (values, templates) =
            (values.iter().map(|&v| v.into()).collect(), readings.into_iter().map(template).collect());
        let wide = Wide { values, observed: name.into(), chain: Some("next".into()), sources, templates, decoding };
        let definition = Definition::Wide(Box::new(wide));
        Concept { definition, ..Concept::new(name, vec![Domain::Objects; arity], Unit::constant(true)) }
    };
    let with_tags = [sources.clone(), vec![source(SourceKind::Answer(tag))]].concat();
    let concepts = vec![
        concept("tag", 1, &["do", "go"], sources.clone(), of_one, Decoding::Sequence(vec![1, -2, 3, 0])),
        concept("head", 2, &[], sources, of_two, Decoding::Tree),
        concept("role", 2, &["object", "subject"], with_tags, of_tree, Decoding::Each),
    ];
    Network { concepts }
}

fn fixture(name: &str) -> std::path::PathBuf {
    repository().join(format!("tests/fixtures/{name}-v1.scale"))
}

#[test]
#[ignore = "writes the fixtures, which is right only while no user has a model of this version"]
fn write_fixtures() {
    for (name, network) in [("features", every_kind()), ("wide", every_wide_kind())] {
        Model::new(network, Default::default()).unwrap().save(fixture(name)).unwrap();
    }
    let desk = Desk::new();
    desk.copy("domains/shop");
    desk.ok("learn shop --target orders.late -o model");
    std::fs::write(fixture("shop"), desk.read("model")).unwrap();
}

#[test]
fn every_kind_of_definition_keeps_its_encoding() {
    assert_eq!(Model::load(fixture("features")).unwrap().network(), &every_kind());
    assert_eq!(Model::load(fixture("wide")).unwrap().network(), &every_wide_kind());
}

#[test]
fn a_model_of_linked_tables_keeps_its_answers() {
    let desk = Desk::new();
    desk.copy("tests/fixtures");
    desk.copy("domains/shop");
    assert_eq!(desk.json("test fixtures/shop-v1.scale shop")[0]["errors"], 0);
}
