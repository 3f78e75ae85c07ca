//! SWI-Prolog, running the exported program, answers as the evaluator does.

#[path = "../../scale-eval/tests/random/mod.rs"]
mod random;
mod tools;

use std::process::Command;

use itertools::Itertools;
use random::Random;
use scale_core::*;
use scale_eval::Evaluator;

/// Prints each question's answer as character codes, and counts solutions with every argument unbound.
const DRIVER: &str = "
term(text(Codes), Atom) :- !, atom_codes(Atom, Codes).
term(Number, Number).
ask(Concept, Scene, Args) :-
    maplist(term, [Concept, Scene|Args], [C, S|A]),
    forall(answer(C, S, A, Answer), ( atom_codes(Answer, Codes), print(Codes) )), nl.
solutions(Concept, Arity) :-
    term(Concept, C), length(Args, Arity), aggregate_all(count, holds(C, _, Args), Count), print(Count), nl.
";

fn codes(text: &str) -> String {
    format!("[{}]", text.chars().map(u32::from).join(","))
}

/// A name as a term that needs no quoting, so that the exporter's own quoting is what is tested.
fn term(value: &Value) -> String {
    value.text().map_or_else(|| value.to_string(), |text| format!("text({})", codes(text)))
}

/// Asks every concept about some tuples, and those of few arguments about all.
fn check(world: &World, network: &Network, case: &str, mut tuples: impl FnMut(usize) -> Tuples) {
    let evaluator = Evaluator::new(world);
    let scenes = Tuples { scenes: (0..world.scene_count() as u32).collect(), places: Vec::new() };
    let mut questions = Vec::new();
    for id in network.ids() {
        let (concept, name) = (&network[id], term(&network[id].name.clone().into()));
        let (arity, tuples) = (concept.arity(), tuples(concept.arity()));
        for (row, answer) in evaluator.answers(network, id, &tuples).into_iter().enumerate() {
            let scene = term(&world.scene_name(tuples.scenes[row]).clone().into());
            let args = tuples.args(row).into_iter().map(|object| term(&world.name(object))).join(",");
            let expected = codes(&concept.definition.label(answer.answer).to_string());
            questions.push((format!("ask({name},{scene},[{args}])"), expected));
        }
        if arity < 3 && concept.definition.values().is_empty() {
            let (feature, new) = (Feature::concept(id, 0..arity as u8), vec![Domain::Anything; arity]);
            let count = evaluator.solve(network, &feature, true, &scenes, &new).parents.len();
            questions.push((format!("solutions({name},{arity})"), count.to_string()));
        }
    }
    let mut program = scale_report::prolog(network, &network.ids().collect_vec()).unwrap();
    program.extend(scenes.scenes.iter().map(|&scene| scale_report::prolog_scene(world, scene)));
    program += DRIVER;
    program.extend(questions.iter().map(|(question, _)| format!("question({question}).\n")));
    let printed = run(&program);
    assert_eq!(printed.lines().count(), questions.len(), "{case}");
    for ((question, expected), line) in questions.iter().zip(printed.lines()) {
        assert_eq!(line, expected, "{case}: {question}");
    }
}

fn run(program: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.pl");
    std::fs::write(&path, program).unwrap();
    let goal = "forall(question(Question), Question)";
    let output = Command::new("swipl").args(["-q", "-g", goal, "-t", "halt"]).arg(&path).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "", "the program loads and runs without a warning");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn every_kind_of_feature_answers_the_same() {
    if tools::is_missing("swipl") {
        return;
    }
    for seed in 0..std::env::var("SCALE_SEEDS").map_or(10, |seeds| seeds.parse().unwrap()) {
        let mut random = Random::new(seed, [6, 4, 0, 7, 3][seed as usize % 5], 30);
        let (world, network) = (random.world.clone(), random.network.clone());
        check(&world, &network, &format!("seed {seed}"), |arity| random.tuples(arity, 12));
    }
}

#[test]
fn odd_names_stay_names() {
    if tools::is_missing("swipl") {
        return;
    }
    let (mut builder, mut network) = (DataBuilder::new(), Network::default());
    let mut scene = Scene::new("it's\n:- halt(3).");
    for (name, next) in tools::ODD_NAMES.into_iter().circular_tuple_windows() {
        scene.object(name).set(name, next).set("type", name);
        scene.fact(name, [name, next]);
        let terms = [Term::Var(Var::Local(0)), Term::Constant(Box::new(next.into()))].into_iter().collect();
        let fact = Feature::Holds(Atom { predicate: Predicate::Fact(name.into()), terms });
        let unit = Unit::all([
            (Feature::Is(Property::Attribute(Var::Arg(0), name.into()), next.into()), true),
            (Feature::Is(Property::Identity(Var::Arg(0)), name.into()), true),
            (Feature::exists(vec![Domain::Type(name.into())], fact, true), true),
        ]);
        let id = network.push(Concept::new(name, vec![Domain::Objects], unit));
        let units = vec![Unit::constant(false), Unit::all([(Feature::concept(id, [0]), true)])];
        let choice = network.push(Concept::new(format!("{name} choice"), vec![Domain::Objects], Unit::constant(false)));
        network[choice].definition = Definition::Choice(Choice { values: vec![name.into(), next.into()], units });
    }
    builder.scene(scene);
    let world = builder.finish().unwrap().world;
    let everyone = Tuples { scenes: vec![0; world.object_count()], places: vec![world.objects(0).collect()] };
    check(&world, &network, "odd names", |_| everyone.clone());
}
