//! A few cards for poker or blackjack, dealt from part of the deck so that rare hands come up often.

use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand_chacha::ChaCha8Rng;
use scale_core::{Name, Scene};

use super::{Card, Suit};

/// One more than a hand, so that each hand has near misses and no rule can rest on what else is in the scene.
const POKER_CARDS: usize = 6;
const BLACKJACK_CARDS: usize = 7;

/// A scene of poker with these cards, which must all differ.
pub fn poker_scene(name: impl Into<Name>, cards: &[Card]) -> Scene {
    let mut scene = Scene::new(name);
    describe("poker", cards, &mut scene);
    scene
}

pub(super) fn describe(game: &str, cards: &[Card], scene: &mut Scene) {
    scene.attributes.set("game", game);
    for card in cards {
        card.add_to(scene);
    }
}

/// Adds cards from the rest of the deck until there are `count`, preferring those that are `wanted`.
fn fill(cards: &mut Vec<Card>, count: usize, wanted: impl Fn(&Card) -> bool, rng: &mut ChaCha8Rng) {
    let mut rest = Card::shuffled(rng);
    rest.retain(|card| !cards.contains(card));
    rest.sort_by_key(|card| !wanted(card));
    cards.extend(rest.into_iter().take(count.saturating_sub(cards.len())));
}

pub(super) fn poker(scene: &mut Scene, rng: &mut ChaCha8Rng) {
    let (mut cards, suit) = (Vec::new(), Suit::ALL[rng.random_range(0..4)]);
    let suited = [0.0, 0.0, 0.7, 1.0][rng.random_range(0..4)];
    match rng.random_range(0..10) {
        0..3 => {
            let kinds = rng.random_range(2..=4);
            let ranks = (1..=13).choose_multiple(rng, kinds);
            fill(&mut cards, POKER_CARDS - 1, |card| ranks.contains(&card.rank), rng);
        }
        3..8 => {
            // Some of these runs go round the corner, from the king through the ace to the two, and are no straights.
            let low = [rng.random_range(0..13), rng.random_range(0..13), 0, 9][rng.random_range(0..4)];
            for rank in low..low + 5 {
                let suit = if rng.random_bool(suited) { suit } else { Suit::ALL[rng.random_range(0..4)] };
                cards.push(Card { rank: rank % 13 + 1, suit });
            }
        }
        8 => fill(&mut cards, POKER_CARDS - 1, |card| card.suit == suit, rng),
        _ => fill(&mut cards, POKER_CARDS - 1, |_| true, rng),
    }
    let (near, kind) = (*cards.choose(rng).expect("five cards are dealt"), rng.random_range(0..4));
    let wanted =
        |card: &Card| [card.suit == suit, card.rank == near.rank, card.rank.abs_diff(near.rank) < 4, true][kind];
    fill(&mut cards, POKER_CARDS, wanted, rng);
    describe("poker", &cards, scene);
}

pub(super) fn blackjack(scene: &mut Scene, rng: &mut ChaCha8Rng) {
    let (mut cards, paired) = (Vec::new(), rng.random_range(1..=10));
    fill(&mut cards, 2 * rng.random_range(0..2), |card| card.rank == paired, rng);
    let with_ace = cards.len() + rng.random_range(0..2);
    fill(&mut cards, with_ace, |card| card.rank == 1, rng);
    let highest = [4, 9, 13, 13, 13][rng.random_range(0..5)];
    fill(&mut cards, BLACKJACK_CARDS - 1, |card| card.rank <= highest, rng);
    fill(&mut cards, BLACKJACK_CARDS, |_| true, rng);
    describe("blackjack", &cards, scene);
}
