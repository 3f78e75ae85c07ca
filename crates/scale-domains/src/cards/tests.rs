//! The declared truth against each game's rules, written out a second time in the plain way.

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use scale_core::Scene;

use super::*;
use crate::formula::Args;
use crate::truth::Truth;
use crate::{Options, world_of};

/// The curriculum's truth in one scene.
struct Asked<'a> {
    curriculum: &'a Curriculum,
    truth: Truth<'a>,
    /// The scene's cards, by their place in it.
    cards: Vec<Card>,
}

impl Asked<'_> {
    fn holds(&self, name: &str, cards: &[Card]) -> bool {
        let mut args = Args::default();
        for (place, card) in args.iter_mut().zip(cards) {
            *place = self.cards.iter().position(|own| own == card).unwrap() as u8;
        }
        self.truth.holds(self.curriculum.concept(name).unwrap().node, &args)
    }

    /// The cards of which a concept of one argument holds.
    fn all(&self, name: &str) -> BTreeSet<Card> {
        self.cards.iter().copied().filter(|&card| self.holds(name, &[card])).collect()
    }
}

/// Deals seeded scenes, and checks each against what its dealer knows of it.
fn each_deal<T>(count: usize, deal: impl Fn(&mut Scene, &mut ChaCha8Rng) -> T, mut check: impl FnMut(&Asked, T)) {
    let (curriculum, mut rng) = (curriculum(), ChaCha8Rng::seed_from_u64(1));
    for _ in 0..count {
        let mut scene = Scene::new("deal");
        let dealt = deal(&mut scene, &mut rng);
        let world = world_of([scene]).unwrap();
        let mut truth = Truth::new(&curriculum.theory, &world);
        truth.load(0);
        let mut cards = Vec::from_iter(Card::deck().filter(|card| world.object(0, &card.to_string().into()).is_some()));
        cards.sort_by_key(Card::to_string);
        check(&Asked { curriculum: &curriculum, truth, cards }, dealt);
    }
}

fn is_straight(ranks: impl IntoIterator<Item = u8>) -> bool {
    let ranks = Vec::from_iter(BTreeSet::from_iter(ranks));
    ranks.len() == 5 && (ranks[4] - ranks[0] == 4 || ranks == [1, 10, 11, 12, 13])
}

#[test]
fn poker_hands_and_draws_agree_with_counting() {
    let (mut rng, mut seen) = (ChaCha8Rng::seed_from_u64(2), BTreeSet::new());
    each_deal(300, hands::poker, |asked, ()| {
        for _ in 0..6 {
            let hand: Vec<Card> = asked.cards.choose_multiple(&mut rng, 5).copied().collect();
            let ranks = || hand.iter().map(|card| card.rank);
            let mut shape = Vec::from_iter((1..=13).map(|rank| ranks().filter(|&own| own == rank).count()));
            shape.sort_unstable_by(|a, b| b.cmp(a));
            let (straight, flush) = (is_straight(ranks()), hand.iter().all(|card| card.suit == hand[0].suit));
            let outs = (1..=13).filter(|&rank| is_straight(ranks().take(4).chain([rank]))).count();
            for (name, arity, expected) in [
                ("high_card", 5, shape[0] == 1 && !straight && !flush),
                ("one_pair", 5, shape[..2] == [2, 1]),
                ("two_pair", 5, shape[..2] == [2, 2]),
                ("three_of_a_kind", 5, shape[..2] == [3, 1]),
                ("straight", 5, straight),
                ("flush", 5, flush),
                ("full_house", 5, shape[..2] == [3, 2]),
                ("four_of_a_kind", 5, shape[0] == 4),
                ("straight_flush", 5, straight && flush),
                ("royal_flush", 5, straight && flush && ranks().all(|rank| rank == 1 || rank >= 10)),
                ("gutshot_draw", 4, outs == 1),
                ("open_ended_draw", 4, outs == 2),
            ] {
                assert_eq!(asked.holds(name, &hand[..arity]), expected, "{name} of {hand:?}");
                seen.extend(expected.then_some(name));
            }
        }
    });
    assert_eq!(seen.len(), 12, "{seen:?}");
}

/// The best total of a hand, and whether an ace counts eleven in it.
fn total(hand: &[Card]) -> (u8, bool) {
    let hard = hand.iter().map(|card| card.rank.min(10)).sum();
    let soft = hard <= 11 && hand.iter().any(|card| card.rank == 1);
    (if soft { hard + 10 } else { hard }, soft)
}

/// The chart of basic strategy, against a two to a ten and then an ace: hit, stand, double, split or surrender.
fn chart(hand: &[Card], upcard: Card) -> u8 {
    let pair = (hand[0].rank == hand[1].rank).then_some(hand[0].rank);
    let row = match (pair, total(hand)) {
        (Some(1 | 8), _) => "PPPPPPPPPP",
        (Some(2 | 3 | 7), _) => "PPPPPPHHHH",
        (Some(4), _) => "HHHPPHHHHH",
        (Some(6), _) => "PPPPPHHHHH",
        (Some(9), _) => "PPPPPSPPSS",
        (_, (13 | 14, true)) => "HHHDDHHHHH",
        (_, (15 | 16, true)) => "HHDDDHHHHH",
        (_, (17, true)) => "HDDDDHHHHH",
        (_, (18, true)) => "SDDDDSSHHH",
        (_, (..=8, _)) => "HHHHHHHHHH",
        (_, (9, _)) => "HDDDDHHHHH",
        (_, (10, _)) => "DDDDDDDDHH",
        (_, (11, _)) => "DDDDDDDDDH",
        (_, (12, _)) => "HHSSSHHHHH",
        (_, (13 | 14, _)) => "SSSSSHHHHH",
        (_, (15, _)) => "SSSSSHHHRH",
        (_, (16, _)) => "SSSSSHHRRR",
        _ => "SSSSSSSSSS",
    };
    row.as_bytes()[usize::from(upcard.rank.min(10) + 8) % 10]
}

#[test]
fn blackjack_agrees_with_adding_up_and_with_the_chart_for_all_ranks() {
    let one_suit = |scene: &mut Scene, _: &mut ChaCha8Rng| {
        hands::describe("blackjack", &Vec::from_iter(Card::deck().take(13)), scene);
    };
    each_deal(1, one_suit, |asked, ()| {
        for number in 0..13usize.pow(4) {
            let hand = [0, 1, 2, 3].map(|place| asked.cards[number / 13usize.pow(place) % 13]);
            let ([two, three, four], play) = ([2, 3, 4].map(|count| total(&hand[..count])), chart(&hand[..2], hand[2]));
            for (name, arity, expected) in [
                ("blackjack", 2, two.0 == 21),
                ("hard_16", 2, two == (16, false)),
                ("soft_18", 2, two == (18, true)),
                ("dealer_hits", 2, two.0 < 17),
                ("three_soft", 3, three.1),
                ("three_hard_21", 3, three == (21, false)),
                ("three_bust", 3, three.0 > 21),
                ("dealer_hits_three", 3, three.0 < 17),
                ("dealer_stands_three", 3, (17..=21).contains(&three.0)),
                ("four_bust", 4, four.0 > 21),
                ("should_hit", 3, play == b'H'),
                ("should_stand", 3, play == b'S'),
                ("should_double", 3, play == b'D'),
                ("should_split", 3, play == b'P'),
                ("should_surrender", 3, play == b'R'),
            ] {
                assert_eq!(asked.holds(name, &hand[..arity]), expected, "{name} of {hand:?}");
            }
        }
    });
}

#[test]
fn freecell_agrees_with_the_layout() {
    let deal = |scene: &mut Scene, rng: &mut ChaCha8Rng| {
        let layout = freecell::Layout::deal(rng);
        layout.describe(scene);
        layout
    };
    each_deal(150, deal, |asked, layout| {
        let (movable, won) = (BTreeSet::from_iter(layout.movable()), layout.foundations == [13; 4]);
        let height = |suit: Suit| layout.foundations[suit as usize];
        let is_safe = |card: &Card| {
            let unneeded = |suit: Suit| suit.is_red() == card.suit.is_red() || height(suit) + 1 >= card.rank;
            height(card.suit) + 1 == card.rank && (card.rank <= 2 || Suit::ALL.into_iter().all(unneeded))
        };
        assert_eq!(asked.all("safe_to_foundation"), movable.iter().copied().filter(is_safe).collect());
        assert_eq!([asked.holds("game_won", &[]), asked.holds("game_lost", &[])], [won, !won && movable.is_empty()]);
        assert_eq!(asked.all("movable"), movable);
    });
}

#[test]
fn hearts_agrees_with_the_game() {
    let deal = |scene: &mut Scene, rng: &mut ChaCha8Rng| {
        let game = hearts::Game::deal(rng);
        game.describe(scene);
        game
    };
    each_deal(300, deal, |asked, game| {
        assert_eq!(asked.all("legal_play"), game.legal().into_iter().collect());
        let winner = game.winning().filter(|_| game.trick.len() == 4);
        assert_eq!(asked.all("takes_trick"), winner.map(|at| game.trick[at]).into_iter().collect());
    });
}

#[test]
fn every_concept_gets_both_labels_and_each_game_rests_only_on_the_base() {
    let curriculum = curriculum();
    let data = curriculum.data(&Options { scenes: 800, examples: 8, ..Options::default() }).unwrap();
    assert_eq!(data.concepts.len(), curriculum.concepts().len());
    for examples in &data.concepts {
        assert!((1..examples.len()).contains(&examples.truths().count()), "{}", examples.name);
    }
    for concept in curriculum.concepts() {
        for below in concept.prerequisites.iter().map(|&at| &curriculum.concepts()[at]) {
            assert!(below.section == concept.section || !GAMES.contains(&&*below.section), "{}", concept.name);
        }
    }
}
