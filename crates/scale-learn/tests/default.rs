//! The default recipe on small made-up curricula whose truth is known.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scale_core::{Data, DataBuilder, Label, Network, Scene};
use scale_eval::Evaluator;
use scale_learn::DefaultRecipe;

fn learned(data: &Data, threads: usize) -> Network {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| DefaultRecipe::default().run(data).network)
}

/// The concepts that get some example of `test` wrong.
fn faulty(network: &Network, test: &Data) -> Vec<String> {
    let evaluator = Evaluator::new(&test.world);
    let is_faulty = |examples: &&scale_core::Examples| {
        let answers = evaluator.answers(network, network.find(&examples.name).unwrap(), &examples.tuples);
        answers.iter().zip(&examples.labels).any(|(given, &label)| given.answer != label)
    };
    test.concepts.iter().filter(is_faulty).map(|examples| examples.name.to_string()).collect()
}

fn uses(network: &Network, concept: &str) -> Vec<String> {
    let used = network[network.find(concept).unwrap()].definition.uses();
    let mut names: Vec<_> = used.into_iter().map(|id| network[id].name.to_string()).collect();
    names.sort();
    names
}

/// Shelves of five books, with four layers of concepts over them and this share of wrong labels.
fn shelves(seed: u64, wrong: f64) -> Data {
    let (mut rng, mut data) = (ChaCha8Rng::seed_from_u64(seed), DataBuilder::new());
    for shelf in 0..300 {
        let books: [(i64, usize); 5] = std::array::from_fn(|_| (rng.random_range(0..9), rng.random_range(0..3)));
        let (name, book) = (format!("s{shelf}"), |at: usize| format!("b{at}"));
        let mut scene = Scene::new(name.as_str());
        for (at, &(height, colour)) in books.iter().enumerate() {
            scene.object(book(at)).set("height", height).set("colour", ["red", "green", "blue"][colour]);
        }
        data.scene(scene);
        let hides = |a: usize, b: usize| books[a].0 > books[b].0 && books[a].1 != books[b].1;
        let hidden = |b: usize| (0..5).any(|a| hides(a, b));
        for a in 0..5 {
            let b = rng.random_range(0..5);
            let mut say = |concept, args: &[usize], truth: bool| {
                data.example(concept, name.as_str(), args.iter().map(|&at| book(at)), truth != rng.random_bool(wrong));
            };
            say("taller", &[a, b], books[a].0 > books[b].0);
            say("hides", &[a, b], hides(a, b));
            say("hidden", &[a], hidden(a));
            say("red", &[a], books[a].1 == 0);
            say("stands_out", &[a], !hidden(a) && books[a].1 != 0);
        }
    }
    data.finish().unwrap()
}

#[test]
fn layers_and_a_quantifier_are_found() {
    let network = learned(&shelves(0, 0.0), 2);
    assert_eq!(faulty(&network, &shelves(1, 0.0)), [""; 0]);
    assert_eq!(uses(&network, "hides"), ["taller"]);
    assert_eq!(uses(&network, "hidden"), ["hides"]);
    assert_eq!(uses(&network, "stands_out"), ["hidden", "red"]);
}

#[test]
fn wrong_labels_bend_no_rule() {
    let noisy = shelves(0, 0.1);
    let network = learned(&noisy, 2);
    assert_eq!(faulty(&network, &shelves(1, 0.0)), [""; 0]);
    assert_eq!(network, learned(&noisy, 1));
}

/// Forty stacks of six concepts, each the majority of the one below it and two attributes.
fn stacks(seed: u64) -> Data {
    let (mut rng, mut data, mut scene) = (ChaCha8Rng::seed_from_u64(seed), DataBuilder::new(), Scene::new("all"));
    for object in (0..2200).map(|at| format!("o{at}")) {
        let bits: [bool; 41] = std::array::from_fn(|_| rng.random());
        for (at, &bit) in bits.iter().enumerate() {
            scene.object(object.as_str()).set(format!("a{at}"), bit);
        }
        for stack in 0..40 {
            let mut below = bits[stack];
            for layer in 1..=6 {
                let [x, y] = [2 * layer - 1, 2 * layer].map(|step| bits[(stack + step * (stack + 1)) % 41]);
                below = u8::from(below) + u8::from(x) + u8::from(!y) >= 2;
                if rng.random_ratio(1, 5) {
                    data.example(&format!("c{stack}_{layer}"), "all", [object.as_str()], below);
                }
            }
        }
    }
    data.scene(scene);
    data.finish().unwrap()
}

#[test]
fn a_crowd_is_learned_through_the_catalogue_alike_on_any_number_of_threads() {
    let data = stacks(0);
    let network = learned(&data, 1);
    assert_eq!(faulty(&network, &stacks(1)), [""; 0]);
    assert_eq!(uses(&network, "c7_6"), ["c7_5"]);
    assert_eq!(network, learned(&data, 3));
}

/// Boxes sorted into grades by size and, if `fragile`, a concept built on one grade.
fn graded(sizes: std::ops::Range<i64>, copies: i64, fragile: bool) -> Data {
    let (mut data, mut scene) = (DataBuilder::new(), Scene::new("all"));
    for (size, copy) in itertools::iproduct!(sizes, 0..copies) {
        let (name, glass) = (format!("b{size}_{copy}"), copy % 2 == 0);
        scene.object(name.as_str()).set("size", size).set("glass", glass);
        // The later lesson moves one bound, and has most examples in another grade.
        let grade = if size < 3 {
            "small"
        } else if size < if fragile { 6 } else { 7 } {
            "medium"
        } else {
            "large"
        };
        data.example("grade", "all", [name.as_str()], Label::Choice(grade.into()));
        if fragile {
            data.example("fragile", "all", [name.as_str()], glass && grade == "medium");
        }
    }
    data.scene(scene);
    data.finish().unwrap()
}

#[test]
fn what_rests_on_a_value_follows_it_when_its_choice_is_relearned() {
    let earlier = learned(&graded(0..9, 20, true), 1);
    assert_eq!(uses(&earlier, "fragile"), ["grade"]);
    for sizes in [0..30, 0..7, 3..9, 6..9] {
        let later = graded(sizes.clone(), 100, false);
        let network = DefaultRecipe { from: Some(earlier.clone()), ..Default::default() }.run(&later).network;
        network.validate().unwrap();
        let tuples = &later.concepts[0].tuples;
        let answers = Evaluator::new(&later.world).answers(&network, network.find("fragile").unwrap(), tuples);
        let medium = sizes.filter(|size| (3..7).contains(size)).count();
        assert_eq!(answers.iter().filter(|given| given.answer == 1).count(), 50 * medium);
    }
}

#[test]
fn a_serial_number_beats_a_list_of_names() {
    let (mut data, mut scene) = (DataBuilder::new(), Scene::new("street"));
    for number in 0..30 {
        scene.object(format!("house{number}")).set("number", number).set("floors", number % 3);
        (0..20).for_each(|_| data.example("flooded", "street", [format!("house{number}")], number < 9));
    }
    data.scene(scene);
    assert_eq!(learned(&data.finish().unwrap(), 1).concepts[0].definition.features().count(), 1);
}
