//! The paper recipe on small problems whose answers are known.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use itertools::{Itertools, iproduct};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scale_core::{Concept, Data, DataBuilder, Example, Feature, Label, Network, Origin, Quantifier, Reason};
use scale_core::{Scene, Status};
use scale_eval::Evaluator;
use scale_learn::paper::{Mappings, Selection, Session};
use scale_learn::{Control, PaperRecipe};

/// Scenes of six things with a size and a colour. `largest` quantifies; `tied` and `rises` need several mappings.
fn things(seed: u64) -> Data {
    let (mut rng, mut builder) = (ChaCha8Rng::seed_from_u64(seed), DataBuilder::new());
    for name in (0..20).map(|at| format!("s{at}")) {
        let (mut scene, size): (_, [i32; 6]) = (Scene::new(&*name), std::array::from_fn(|_| rng.random_range(0..4)));
        for (at, size) in size.iter().enumerate() {
            scene.object(format!("t{at}")).set("size", *size).set("colour", ["red", "blue"][rng.random_range(0..2)]);
        }
        builder.scene(scene);
        let mut teach = |concept: &str, args: &[usize], label: Label, quantifier| {
            let args = args.iter().map(|at| format!("t{at}").into()).collect();
            let (concept, scene) = (concept.into(), Some(name.as_str().into()));
            builder.example_at(Example { concept, scene, args, label: Some(label), quantifier }, Origin::default());
        };
        for (a, b) in iproduct!(0..6, 0..6) {
            let c = rng.random_range(0..6);
            teach("smaller", &[a, b], (size[a] < size[b]).into(), None);
            teach("tied", &[a, b], (size[a] == size[b]).into(), None);
            teach("rises", &[a, b, c], (size[a] < size[b] && size[b] < size[c]).into(), None);
        }
        for a in 0..6 {
            teach("largest", &[a], size.iter().all(|&other| other <= size[a]).into(), Some(Quantifier::Forall));
            teach("band", &[a], ["low", "middle", "middle", "high"][size[a] as usize].into(), None);
        }
    }
    builder.finish().unwrap()
}

fn concept<'a>(network: &'a Network, name: &str) -> &'a Concept {
    &network[network.find(name).unwrap()]
}

/// The concepts of `data` on which the network makes a mistake.
fn wrong(network: &Network, data: &Data) -> Vec<String> {
    let evaluator = Evaluator::new(&data.world);
    let is_wrong = |examples: &&scale_core::Examples| {
        let id = network.find(&examples.name).unwrap();
        let mut answers = evaluator.answers(network, id, &examples.tuples).into_iter().enumerate();
        answers.any(|(row, answer)| examples.label(row) != Some(&network[id].definition.label(answer.answer)))
    };
    data.concepts.iter().filter(is_wrong).map(|examples| examples.name.to_string()).collect()
}

/// One object for each pair of bits, and a concept with the label that `target` gives it.
fn bits(target: impl Fn(bool, bool) -> bool) -> Data {
    let (mut scene, mut builder) = (Scene::new("s"), DataBuilder::new());
    for (a, b) in iproduct!([false, true], [false, true]) {
        scene.object(format!("{a}{b}")).set("a", a).set("b", b);
        builder.example("target", "s", [format!("{a}{b}")], target(a, b));
    }
    builder.scene(scene);
    builder.finish().unwrap()
}

#[test]
fn mappings_quantifiers_and_choices_are_learned_from_a_replayed_file() {
    let outcome = PaperRecipe::default().run(&things(0));
    assert_eq!(wrong(&outcome.network, &things(1)), [""; 0]);
    assert!(outcome.network.concepts.iter().all(|concept| concept.status == Status::Exact));
    assert_eq!(outcome.network, PaperRecipe::default().run(&things(0)).network);
    assert_ne!(outcome.work, PaperRecipe { seed: 1, ..PaperRecipe::default() }.run(&things(0)).work);
}

#[test]
fn an_endless_stream_ends_once_all_is_learned() {
    let outcome = PaperRecipe::default().stream((1..).map(things));
    assert_eq!(wrong(&outcome.network, &things(0)), [""; 0]);
    assert!(!outcome.stopped);
}

#[test]
fn opening_a_batch_again_does_not_change_what_is_learned() {
    let recipe = PaperRecipe { order: scale_learn::paper::Order::AsGiven, ..PaperRecipe::default() };
    let (replayed, streamed) = (recipe.run(&things(0)), recipe.stream(std::iter::repeat(things(0))));
    assert_eq!(replayed.network, streamed.network);
}

#[test]
fn each_ablation_loses_what_that_part_gives() {
    let (data, recipe) = (things(0), PaperRecipe::default);
    let run = |recipe: PaperRecipe| recipe.run(&data).network;
    assert_eq!(wrong(&run(PaperRecipe { quantifiers: false, ..recipe() }), &data), ["largest"]);
    let remaps = |network: Network| {
        let mut found = false;
        concept(&network, "tied").definition.features().for_each(|feature| {
            feature.walk(&mut |f| found |= matches!(f, Feature::Holds(atom) if !atom.terms.is_sorted()));
        });
        found
    };
    assert!(remaps(run(recipe())) && !remaps(run(PaperRecipe { mappings: Mappings::Identity, ..recipe() })));
    let unselective = PaperRecipe { selection: Selection::Everything, bottom_up: false, ..recipe() };
    assert_eq!(wrong(&run(unselective), &data), [""; 0]);
    // No concept depends on colour. One unit's weights for it can be zero by chance, but not those of all.
    let reads_colour = |network: Network| format!("{network:?}").contains("colour");
    assert!(reads_colour(run(PaperRecipe { pruning: None, ..recipe() })));
    assert!(!reads_colour(run(recipe())));
}

#[test]
fn a_concept_that_is_not_learned_says_why() {
    let standing = |recipe: PaperRecipe, data: Data| {
        let Concept { status, reason, .. } = recipe.run(&data).network.concepts.remove(0);
        (status, reason)
    };
    let recipe = PaperRecipe::default;
    assert_eq!(standing(recipe(), bits(|a, b| a && b)), (Status::Exact, None));
    assert_eq!(standing(recipe(), bits(|a, b| a != b)).1, Some(Reason::GaveUp));
    assert_eq!(standing(recipe(), bits(|_, _| true)), (Status::Unlearned, Some(Reason::OneClass)));
    let control = Control { stop: Arc::new(AtomicBool::new(true)), ..Control::default() };
    let stopped = standing(PaperRecipe { control, ..recipe() }, bits(|a, _| a));
    assert_eq!(stopped, (Status::Unlearned, Some(Reason::Stopped)));
}

#[test]
fn the_cap_on_examples_is_kept_and_no_data_is_no_network() {
    let data = things(0);
    assert_eq!(PaperRecipe { max_examples: 100, ..PaperRecipe::default() }.run(&data).work.examples, 500);
    assert!(PaperRecipe::default().run(&Data::default()).network.concepts.is_empty());
    assert!(PaperRecipe::default().stream([Data::default(), Data::default()]).network.concepts.is_empty());
}

#[test]
fn a_concept_is_learned_after_those_that_it_needs() {
    let (data, mut session) = (things(0), Session::new(PaperRecipe::default()));
    assert!(!session.open(&data).replay(u64::MAX));
    let order = session.milestones().sorted_by_key(|milestone| milestone.presented).map(|m| &*m.name).collect_vec();
    let place = |name| order.iter().position(|&learned| learned == name).unwrap();
    assert!(place("smaller") < place("tied") && place("smaller") < place("largest"));
}
