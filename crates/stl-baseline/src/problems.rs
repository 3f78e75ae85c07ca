//! STL's two problems, reconstructed: card stackability, and two clumps of ones.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scale_core::{Data, DataBuilder, Scene};

/// How the concepts of one card are taught.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Once: `spade(A)`.
    FirstOrder,
    /// Once for each card of the pair, as STL needs: `spade_1(A,B)` and `spade_2(A,B)`.
    Propositional,
}

type OfCard = (&'static str, fn(i32) -> bool);
type OfPair = (&'static str, fn(i32, i32) -> bool);

const OF_CARD: [OfCard; 6] = [
    ("spade", |card| suit(card) == 0),
    ("heart", |card| suit(card) == 1),
    ("club", |card| suit(card) == 2),
    ("diamond", |card| suit(card) == 3),
    ("black", |card| !red(card)),
    ("red", red),
];

const OF_PAIR: [OfPair; 13] = [
    ("both_spades", |a, b| (suit(a), suit(b)) == (0, 0)),
    ("both_hearts", |a, b| (suit(a), suit(b)) == (1, 1)),
    ("both_clubs", |a, b| (suit(a), suit(b)) == (2, 2)),
    ("both_diamonds", |a, b| (suit(a), suit(b)) == (3, 3)),
    ("red_black", |a, b| red(a) && !red(b)),
    ("black_red", |a, b| !red(a) && red(b)),
    ("same_suit", |a, b| suit(a) == suit(b)),
    ("colours_differ", |a, b| red(a) != red(b)),
    ("lower", |a, b| step(a, b) > 0),
    ("two_lower", |a, b| step(a, b) > 1),
    ("one_lower", |a, b| step(a, b) == 1),
    ("column_stackable", |a, b| step(a, b) == 1 && red(a) != red(b)),
    ("bank_stackable", |a, b| step(a, b) == 1 && suit(a) == suit(b)),
];

fn suit(card: i32) -> i32 {
    card / 13
}

fn red(card: i32) -> bool {
    suit(card) % 2 == 1
}

fn step(a: i32, b: i32) -> i32 {
    b % 13 - a % 13
}

/// Whether two cards stack in solitaire, taught through suits, colours and ranks, with `examples` examples a concept.
///
/// A card has only an `index` from 0 to 51 and a `rank`, so hearts and clubs must be built on other suits. A third of
/// the examples are drawn from the true tuples, and the rest from all.
pub fn stackability(form: Form, examples: usize, seed: u64) -> Data {
    let (mut deck, mut builder, mut rng) = (Scene::new("deck"), DataBuilder::new(), ChaCha8Rng::seed_from_u64(seed));
    (0..52).for_each(|card| _ = deck.object(format!("c{card}")).set("index", card).set("rank", card % 13));
    builder.scene(deck);
    let mut teach = |name: &str, arity: usize, holds: &dyn Fn(&[i32]) -> bool| {
        let all = (0..arity).map(|_| 0..52).multi_cartesian_product().collect_vec();
        let positives = all.iter().filter(|cards| holds(cards)).cloned().collect_vec();
        let pools = [&positives, &all, &all].into_iter().cycle().take(examples);
        for cards in pools.filter_map(|pool| pool.choose(&mut rng)) {
            builder.example(name, "deck", cards.iter().map(|card| format!("c{card}")), holds(cards));
        }
    };
    for (name, holds) in OF_CARD {
        match form {
            Form::FirstOrder => teach(name, 1, &|cards| holds(cards[0])),
            Form::Propositional => {
                (0..2).for_each(|at| teach(&format!("{name}_{}", at + 1), 2, &|cards| holds(cards[at])))
            }
        }
    }
    OF_PAIR.iter().for_each(|(name, holds)| teach(name, 2, &|cards| holds(cards[0], cards[1])));
    builder.finish().expect("every example names cards of the deck")
}

/// Whether a string of `bits` bits has two or more runs of ones, taught through "a run starts at bit i".
///
/// There are `examples` strings, each an example of every concept. Neighbouring bits differ at about three places.
pub fn two_clumps(bits: usize, examples: usize, seed: u64) -> Data {
    let (mut strings, mut builder, mut rng) =
        (Scene::new("strings"), DataBuilder::new(), ChaCha8Rng::seed_from_u64(seed));
    for name in (0..examples).map(|at| format!("s{at}")) {
        let (mut previous, mut clumps) = (false, 0);
        for at in 0..bits {
            let bit = previous != rng.random_bool((3.0 / bits as f64).min(0.5));
            strings.object(&*name).set(format!("x{at}"), bit);
            builder.example(&format!("start_{at}"), "strings", [&*name], bit && !previous);
            (previous, clumps) = (bit, clumps + usize::from(bit && !previous));
        }
        strings.object(&*name);
        builder.example("two_clumps", "strings", [&*name], clumps >= 2);
    }
    builder.scene(strings);
    builder.finish().expect("every example names a string")
}
