//! Wide units from end to end, on the generated corpus.

use std::sync::LazyLock;

use itertools::Itertools;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scale_core::wide::{Decoding, Reading, Wide};
use scale_core::{Data, DataBuilder, Definition, Example, Label, Network, Scene, Status, Value};
use scale_domains::language::{CHUNK, HEAD, Measures, corpus};
use scale_eval::{Evaluator, TopDown};
use scale_learn::DefaultRecipe;
use scale_learn::wide::is_wide;

static TRAIN: LazyLock<Data> = LazyLock::new(|| corpus(0, 300));
static TEST: LazyLock<Data> = LazyLock::new(|| corpus(1, 100));
static JOINT: LazyLock<Network> = LazyLock::new(|| learn(&TRAIN));

fn learn(data: &Data) -> Network {
    DefaultRecipe::default().run(data).network
}

/// The same sentences, each changed by `edit`, which is given the tag of each token, with only the named concepts.
fn rewritten(data: &Data, concepts: &[&str], edit: impl Fn(&mut Scene, &[(Value, Value)])) -> DataBuilder {
    let (world, tags, mut builder) = (&data.world, data.concept("tag").unwrap(), DataBuilder::new());
    let tag_of = (0..tags.len()).map(|row| (tags.tuples.places[0][row], tags.label(row).unwrap().to_string()));
    let tag_of = tag_of.sorted().map(|(token, tag)| (world.name(token), Value::from(tag))).collect_vec();
    for at in 0..world.scene_count() as u32 {
        let (mut scene, tokens) = (Scene::new(world.scene_name(at).clone()), world.objects(at));
        for token in tokens.clone() {
            scene.object(world.name(token)).set("form", world.attributes()["form"].value(token).unwrap());
        }
        tokens.clone().tuple_windows().for_each(|(a, b)| _ = scene.fact("next", [world.name(a), world.name(b)]));
        edit(&mut scene, &tag_of[tokens.start as usize..tokens.end as usize]);
        builder.scene(scene);
    }
    for examples in concepts.iter().map(|name| data.concept(name).unwrap()) {
        for row in (0..examples.len()).rev() {
            let args = examples.tuples.args(row).into_iter().map(|token| world.name(token)).collect();
            let (scene, label) = (world.scene_name(examples.tuples.scenes[row]), examples.label(row).cloned());
            let example =
                Example { concept: examples.name.clone(), scene: Some(scene.clone()), args, label, quantifier: None };
            builder.example_at(example, examples.origins[row]);
        }
    }
    builder
}

fn observe_tags(scene: &mut Scene, tags: &[(Value, Value)]) {
    tags.iter().for_each(|(token, tag)| _ = scene.object(token.clone()).set("tag", tag.clone()));
}

fn answers(network: &Network, data: &Data, concept: &str) -> Vec<scale_eval::Answer> {
    Evaluator::new(&data.world).answers(network, network.find(concept).unwrap(), &data.concept(concept).unwrap().tuples)
}

#[test]
fn every_task_is_learned_from_words_alone() {
    JOINT.validate().unwrap();
    let Measures { tags, chunks, relations } = Measures::new(&JOINT, &TEST, false);
    let scores = [tags, chunks, relations].map(|matches| matches.unwrap().f1());
    assert!(scores[0] > 0.93 && scores[1] > 0.88 && scores[2] > 0.75, "{scores:?}");
    assert_eq!(JOINT[JOINT.find(HEAD).unwrap()].definition.wide().unwrap().decoding, Decoding::Tree);
}

#[test]
fn an_observation_helps_other_concepts_and_never_its_own() {
    let plain = rewritten(&TEST, &["tag", HEAD], |_, _| ()).finish().unwrap();
    let observed = rewritten(&TEST, &["tag", HEAD], observe_tags).finish().unwrap();
    assert_eq!(answers(&JOINT, &observed, "tag"), answers(&JOINT, &plain, "tag"));
    let errors = |data: &Data| {
        let labels = &data.concept(HEAD).unwrap().labels;
        answers(&JOINT, data, HEAD).iter().zip(labels).filter(|(given, label)| given.answer != **label).count()
    };
    assert!(errors(&observed) < errors(&plain));
}

#[test]
fn neither_observations_nor_order_nor_threads_change_what_is_learned() {
    let plain = TRAIN.filter(|examples, _| ["tag", CHUNK].contains(&&*examples.name));
    let observed = rewritten(&TRAIN, &[CHUNK, "tag"], observe_tags).finish().unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    assert!(pool.install(|| learn(&observed)) == learn(&plain));
}

#[test]
fn a_concept_with_a_small_exact_unit_keeps_it() {
    let mut builder = rewritten(&TRAIN, &["tag"], |_, _| ());
    for token in 0..TRAIN.world.object_count() as u32 {
        let form = TRAIN.world.attributes()["form"].value(token).unwrap().to_string();
        let scene = TRAIN.world.scene_name(TRAIN.world.scene_of(token));
        builder.example("article", scene, [TRAIN.world.name(token)], form == "a" || form == "the");
    }
    let network = learn(&builder.finish().unwrap());
    let [article, tag] = ["article", "tag"].map(|name| &network[network.find(name).unwrap()]);
    assert_eq!((article.status, article.definition.features().count()), (Status::Exact, 2));
    assert!(tag.definition.wide().is_some());
}

#[test]
fn a_small_unit_builds_on_a_wide_choice() {
    let (mut builder, tags) = (rewritten(&TRAIN, &["tag"], |_, _| ()), TRAIN.concept("tag").unwrap());
    for row in (0..tags.len()).step_by(tags.len() / 150) {
        let (token, scene) = (tags.tuples.places[0][row], TRAIN.world.scene_name(tags.tuples.scenes[row]));
        builder.example("verb", scene, [TRAIN.world.name(token)], tags.label(row).unwrap().to_string() == "VERB");
    }
    let network = learn(&builder.finish().unwrap());
    network.validate().unwrap();
    assert_eq!(scale_report::rule_text(&network, network.find("verb").unwrap()), "verb(A) if tag(A) = VERB");
}

/// Rows whose label follows from the ending of a `word` that takes `words` values. Each is listed three times.
fn table(rows: i64, words: i64) -> Data {
    let (mut scene, mut builder) = (Scene::new("table"), DataBuilder::new());
    for row in 0..rows {
        let word = row * 7 % words;
        scene.object(row).set("word", format!("w{word}"));
        (0..3).for_each(|_| builder.example("low", "table", [row], word % 100 % 7 < 3));
    }
    builder.scene(scene);
    builder.finish().unwrap()
}

#[test]
fn recurring_categories_are_wide_and_identifiers_are_not() {
    let (identifiers, categories) = (table(3000, 3000), table(3000, 600));
    assert!(!is_wide(&identifiers.world, &identifiers.concepts[0]));
    let network = learn(&categories);
    let given = answers(&network, &identifiers, "low").into_iter().map(|given| given.answer).collect_vec();
    assert_eq!(given, identifiers.concepts[0].labels);
}

/// Tickets whose `text` is eight common words and one on a topic, and whose `sender` is a name that never recurs.
fn tickets(seed: u64, count: usize) -> Data {
    let (mut scene, mut builder, mut random) =
        (Scene::new("desk"), DataBuilder::new(), ChaCha8Rng::seed_from_u64(seed));
    let spelled = |n: u32| n.to_string().bytes().map(|digit| char::from(digit + b'a' - b'0')).collect::<String>();
    for id in 0..count as i64 {
        let (topic, origin, size) = (random.random_range(0..30), random.random_range(0..12), random.random_range(0..9));
        let mut words = (0..8).map(|_| spelled(random.random_range(100..300))).collect_vec();
        words.insert(random.random_range(0..8), spelled(topic).to_uppercase() + "x,");
        let sender = spelled(random.random()) + &spelled(500 + origin);
        scene.object(id).set("text", words.join(" ")).set("sender", sender).set("size", size);
        builder.example("team", "desk", [id], ["billing", "sales", "support"][topic as usize % 3]);
        builder.example("abroad", "desk", [id], origin % 2 == 0);
        builder.example("large", "desk", [id], (size > 4) != random.random_bool(0.1));
    }
    builder.scene(scene);
    builder.finish().unwrap()
}

#[test]
fn the_words_and_ends_of_texts_that_never_recur_are_read_where_they_tell() {
    let (network, test) = (learn(&tickets(0, 900)), tickets(1, 200));
    for name in ["team", "abroad"] {
        let labels = &test.concept(name).unwrap().labels;
        let right = answers(&network, &test, name).iter().zip(labels).filter(|(a, b)| a.answer == **b).count();
        assert!(right >= 194, "{name}: {right} of 200");
    }
    assert!(network[network.find("large").unwrap()].definition.wide().is_none());
    let (team, first) = (network.find("team").unwrap(), [0]);
    let proof =
        scale_report::proof_text(&test.world, &network, &TopDown::new(&test.world, &network).trace(team, 0, &first, 1));
    assert!(proof.contains("words(0.text) include "), "{proof}");
}

#[test]
fn an_explanation_weighs_the_answer_above_its_rival() {
    let (id, tags) = (JOINT.find("tag").unwrap(), TEST.concept("tag").unwrap());
    let mut top_down = TopDown::new(&TEST.world, &JOINT);
    for (row, given) in answers(&JOINT, &TEST, "tag").iter().enumerate().step_by(37) {
        let trace = top_down.trace(id, tags.tuples.scenes[row], &tags.tuples.args(row), 3);
        let weighing = trace.steps[0].weighing.as_ref().unwrap();
        let own: i32 = weighing.inputs.iter().map(|input| input.2).sum();
        assert!(i64::from(own + weighing.neighbours.iter().map(|side| side.2).sum::<i32>()) >= given.score);
        let Label::Choice(rival) = JOINT[id].definition.label(weighing.rival) else { panic!("a tag is a choice") };
        assert!(scale_report::proof_text(&TEST.world, &JOINT, &trace).contains(&format!("over {rival}:")));
    }
    assert!(scale_report::rule_text(&JOINT, id).contains("to ADV if "));
}

#[test]
fn a_damaged_wide_unit_is_refused() {
    type Damage = fn(&mut Wide);
    let faults: [(Damage, &str); 6] = [
        (|wide| wide.decoding = Decoding::Tree, "cannot be decoded"),
        (|wide| wide.sources.clear(), "lacks a source"),
        (|wide| wide.templates[1].readings.push(Reading::Between(0, 0)), "nothing binds"),
        (|wide| wide.templates[1].keys[0] = u64::MAX, "out of order"),
        (|wide| _ = wide.templates[1].weights.pop(), "belong to no key"),
        (|wide| wide.templates[1].weights[0].0 = 999, "does not have"),
    ];
    for (damage, fault) in faults {
        let (mut network, id) = (JOINT.clone(), JOINT.find("tag").unwrap());
        let Definition::Wide(wide) = &mut network[id].definition else { panic!("tags are wide") };
        damage(wide);
        assert!(network.validate().unwrap_err().to_string().contains(fault), "{fault}");
    }
}
