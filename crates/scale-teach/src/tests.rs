//! The teacher and the asker, on shelves of blocks whose truth is known.

use itertools::{Itertools, iproduct};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scale_core::{Data, DataBuilder, Label, Learner, Network, ObjectId, Oracle, Scene, SceneId, World};
use scale_eval::Evaluator;
use scale_learn::DefaultRecipe;

use crate::{Asker, Course, Question, Teacher, Topic};

/// Each concept with its arity and its prerequisite, the highest first.
const CONCEPTS: [(&str, usize, &str); 4] =
    [("crushed", 1, "crushes"), ("crushes", 2, "larger"), ("larger", 2, ""), ("heavy", 1, "")];

struct Blocks;

impl Oracle for Blocks {
    fn label(&self, world: &World, concept: &str, scene: SceneId, args: &[ObjectId]) -> Option<Label> {
        let read = |name: &str, object: ObjectId| world.attributes()[name].value(object);
        let larger = |a, b| read("size", a) > read("size", b);
        let heavy = |a| read("stuff", a) == Some("iron".into());
        let crushes = |a, b| larger(a, b) && heavy(a) && !heavy(b);
        Some(Label::Truth(match (concept, args) {
            ("heavy", &[a]) => heavy(a),
            ("larger", &[a, b]) => larger(a, b),
            ("crushes", &[a, b]) => crushes(a, b),
            ("crushed", &[b]) => world.objects(scene).any(|a| crushes(a, b)),
            _ => return None,
        }))
    }
}

/// Every tuple of 60 shelves of four blocks, with its label.
fn shelves(seed: u64) -> Data {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut scene = |number: u32| {
        let mut scene = Scene::new(format!("s{number:02}"));
        for name in ["a", "b", "c", "d"] {
            let stuff = ["iron", "oak", "cork"][random.random_range(0..3)];
            scene.object(name).set("size", random.random_range(0..6)).set("stuff", stuff);
        }
        scene
    };
    let (mut bare, mut builder) = (DataBuilder::new(), DataBuilder::new());
    for scene in (0..60).map(&mut scene) {
        bare.scene(scene.clone());
        builder.scene(scene);
    }
    let world = bare.finish().unwrap().world;
    for (scene, (concept, arity, _)) in iproduct!(0..60, CONCEPTS) {
        for args in (0..arity).map(|_| world.objects(scene)).multi_cartesian_product() {
            let label = Blocks.label(&world, concept, scene, &args).unwrap();
            builder.example(concept, world.scene_name(scene), args.iter().map(|&object| world.name(object)), label);
        }
    }
    builder.finish().unwrap()
}

fn errors(network: &Network, data: &Data) -> usize {
    let evaluator = Evaluator::new(&data.world);
    let wrong = |examples: &scale_core::Examples| {
        let answers = evaluator.answers(network, network.find(&examples.name).unwrap(), &examples.tuples);
        answers.iter().zip(&examples.labels).filter(|(given, label)| given.answer != **label).count()
    };
    data.concepts.iter().map(wrong).sum()
}

fn topics() -> Vec<Topic> {
    CONCEPTS.map(|(name, _, below)| Topic { name: name.into(), prerequisites: vec![below.into()] }).into()
}

fn in_lessons(teacher: &Teacher, topics: &[Topic]) -> Course {
    let learn = |known, lesson: &Data| DefaultRecipe { from: Some(known), ..DefaultRecipe::default() }.learn(lesson);
    teacher.teach_in_lessons(learn, &Blocks, &shelves(0), topics)
}

#[test]
fn a_course_starts_each_concept_with_a_positive_after_its_prerequisite() {
    let teacher = Teacher::default();
    let afresh = teacher.teach(&DefaultRecipe::default(), &Blocks, &shelves(0), &topics());
    for course in [afresh, in_lessons(&teacher, &topics())] {
        assert!(course.unmastered.is_empty() && course.data.example_count() <= 40 * CONCEPTS.len());
        assert_eq!(errors(&course.network, &shelves(1)), 0);
        let starts = CONCEPTS.map(|(name, ..)| {
            let examples = course.data.concept(name).unwrap();
            let first = examples.positions.iter().position_min().unwrap();
            assert_eq!(examples.labels[first], 1, "{name}");
            examples.positions[first]
        });
        assert!(starts[2] < starts[1] && starts[1] < starts[0], "{starts:?}");
    }
}

#[test]
fn a_course_ends_at_its_limit_in_a_circle_and_without_cases() {
    let mut topics = topics();
    topics[2].prerequisites.push("crushed".into());
    topics.push(Topic { name: "unheard_of".into(), prerequisites: Vec::new() });
    let course = in_lessons(&Teacher { most_examples: 2, ..Teacher::default() }, &topics);
    assert!(course.data.concepts.iter().all(|examples| examples.len() <= 2));
    assert!(course.unmastered.contains(&"crushes".into()) && course.unmastered.contains(&"unheard_of".into()));
}

#[test]
fn asked_labels_teach_everything_and_none_is_asked_twice() {
    let (all, mut random) = (shelves(0), ChaCha8Rng::seed_from_u64(0));
    let question = |examples: &scale_core::Examples, row: usize| Question {
        concept: examples.name.clone(),
        scene: examples.tuples.scenes[row],
        args: examples.tuples.args(row).to_vec(),
    };
    let mut known = rustc_hash::FxHashSet::default();
    for examples in &all.concepts {
        known.extend((0..6).map(|_| question(examples, random.random_range(0..examples.len()))));
    }
    let mut wrong = Vec::new();
    for _ in 0..9 {
        let data = all.filter(|examples, row| known.contains(&question(examples, row)));
        let network = DefaultRecipe::default().learn(&data);
        wrong.push(errors(&network, &shelves(1)));
        let asked = Asker::default().ask(&network, &data, 24);
        assert_eq!(asked.into_iter().filter(|question| known.insert(question.clone())).count(), 24);
    }
    assert!(wrong[0] > 0 && wrong[8] == 0, "{wrong:?}");
}
