//! What the top-down evaluator costs on deep networks and in large scenes, counted in tests of features.

use std::sync::Arc;

use scale_core::{Concept, DataBuilder, Domain, Feature, Network, Predicate, Scene, Unit, Var, World};
use scale_eval::{Evaluator, TopDown};

/// People numbered from 0, each the parent of the next.
fn lineage(people: i32) -> Arc<World> {
    let mut scene = Scene::new("lineage");
    for person in 1..people {
        scene.fact("parent", [person - 1, person]);
    }
    let mut builder = DataBuilder::new();
    builder.scene(scene);
    builder.finish().unwrap().world
}

fn parent(a: Var, b: Var) -> Feature {
    Feature::atom(Predicate::Fact("parent".into()), [a, b])
}

#[test]
fn a_deep_chain_needs_no_deep_stack_and_is_walked_about_once() {
    let (world, mut network) = (lineage(3), Network::default());
    let mut feature = parent(Var::Arg(0), Var::Arg(1));
    for level in 0..10_000 {
        let unit = Unit::all([(feature.clone(), true), (feature.map_args(&[1, 0]), false)]);
        feature =
            Feature::concept(network.push(Concept::new(format!("c{level}"), vec![Domain::Anything; 2], unit)), [0, 1]);
    }
    let (top, mut top_down) = (network.ids().last().unwrap(), TopDown::new(&world, &network));
    assert_eq!([[0, 1], [0, 2]].map(|args| top_down.answer(top, 0, &args)), [1, 0]);
    assert!(top_down.evaluations() < 100_000, "{}", top_down.evaluations());
    assert_eq!(Evaluator::new(&world).answers(&network, top, &scale_core::Tuples::one(0, &[0, 1]))[0].answer, 1);
}

#[test]
fn quantified_variables_are_bound_through_facts() {
    let (world, mut network) = (lineage(20_000), Network::default());
    let steps = [(0, 2), (2, 3), (3, 1)].map(|(a, b)| (parent(Var::Arg(a), Var::Arg(b)), true));
    let path = network.push(Concept::new("path", vec![Domain::Anything; 4], Unit::all(steps)));
    let body = Feature::atom(Predicate::Concept(path), [Var::Arg(0), Var::Arg(1), Var::Local(0), Var::Local(1)]);
    let unit = Unit::all([(Feature::exists(vec![Domain::Anything; 2], body, true), true)]);
    let great = network.push(Concept::new("great_grandparent", vec![Domain::Anything; 2], unit));
    let body = Feature::atom(Predicate::Concept(great), [Var::Arg(0), Var::Local(0)]);
    let has_one = Feature::exists(vec![Domain::Anything], body, true);

    let mut top_down = TopDown::new(&world, &network);
    assert_eq!([7, 19_996, 19_997].map(|person| top_down.holds(&has_one, 0, &[person])), [true, true, false]);
    assert!(top_down.evaluations() < 50, "{}", top_down.evaluations());
}
