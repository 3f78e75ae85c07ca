//! Models saved in version 1 of the format keep opening, and keep their meaning.
//!
//! The files in `fixtures` stand for users' models. If a change breaks them, it needs a new version of the format.

use scale::Model;
use scale_core::*;

use crate::repository;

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
    let more = [Reason::RestsOn("base".into()), Reason::MissingStep(3), Reason::Stopped, Reason::GaveUp];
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

#[test]
fn every_kind_of_feature_keeps_its_encoding() {
    let model = Model::load(repository().join("tests/fixtures/features-v1.scale")).unwrap();
    assert_eq!(model.network(), &every_kind());
}
