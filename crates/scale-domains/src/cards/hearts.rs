//! Moments of hearts from seeded legal play, as one player sees them.

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;
use scale_core::Scene;

use super::{Card, Suit};

const PLAYERS: usize = 4;
const TWO_OF_CLUBS: Card = Card { rank: 2, suit: Suit::Clubs };

/// A game in progress.
pub(super) struct Game {
    hands: [Vec<Card>; PLAYERS],
    pub trick: Vec<Card>,
    taken: Vec<Card>,
    /// Whose turn it is. When the trick is complete, it is the one who led.
    player: usize,
}

fn costs_points(card: &Card) -> bool {
    card.suit == Suit::Hearts || *card == Card { rank: 12, suit: Suit::Spades }
}

impl Game {
    /// A deal that is often lopsided, so that voids and hands of nothing but points come up.
    fn new(rng: &mut ChaCha8Rng) -> Game {
        let (mut deck, skew) = (Card::shuffled(rng), [0, 0, 30, 80, 400][rng.random_range(0..5)]);
        let mut pulls = Suit::ALL.map(|_| rng.random_range(0..=skew));
        pulls[Suit::Hearts as usize] = skew;
        let pull = |card: &Card| pulls[if costs_points(card) { Suit::Hearts } else { card.suit } as usize];
        deck.sort_by_cached_key(|card| pull(card) + rng.random_range(0..52));
        let mut hands = std::array::from_fn(|player| deck[13 * player..][..13].to_vec());
        hands.shuffle(rng);
        let player = hands.iter().position(|hand: &Vec<Card>| hand.contains(&TWO_OF_CLUBS)).expect("all are dealt");
        Game { hands, trick: Vec::new(), taken: Vec::new(), player }
    }

    /// The cards that the player may play.
    pub fn legal(&self) -> Vec<Card> {
        let hand = &self.hands[self.player];
        let only = |keep: &dyn Fn(&Card) -> bool| {
            Some(hand.iter().copied().filter(keep).collect::<Vec<_>>()).filter(|cards| !cards.is_empty())
        };
        let bound = match self.trick[..] {
            [_, _, _, _] => Some(Vec::new()),
            [] if self.taken.is_empty() => Some(vec![TWO_OF_CLUBS]),
            [] if self.taken.iter().any(|card| card.suit == Suit::Hearts) => None,
            [] => only(&|card| card.suit != Suit::Hearts),
            [led, ..] => only(&|card| card.suit == led.suit)
                .or_else(|| only(&|card| !costs_points(card)).filter(|_| self.taken.is_empty())),
        };
        bound.unwrap_or_else(|| hand.clone())
    }

    /// The place in the trick of the highest card of the suit that was led.
    pub fn winning(&self) -> Option<usize> {
        let followers = (0..self.trick.len()).filter(|&at| self.trick[at].suit == self.trick[0].suit);
        followers.max_by_key(|&at| (self.trick[at].rank + 11) % 13)
    }

    /// Plays a card, or gathers a complete trick.
    fn step(&mut self, rng: &mut ChaCha8Rng) {
        if let Some(&card) = self.legal().choose(rng) {
            self.hands[self.player].retain(|&held| held != card);
            self.trick.push(card);
            self.player = (self.player + 1) % PLAYERS;
        } else {
            self.player = (self.player + self.winning().unwrap_or(0)) % PLAYERS;
            self.taken.append(&mut self.trick);
        }
    }

    /// A random moment, often in the first tricks, where the exceptions to the rules lie.
    pub fn deal(rng: &mut ChaCha8Rng) -> Game {
        let (mut game, tricks) = (Game::new(rng), [1, 3, 13, 13][rng.random_range(0..4)]);
        (0..rng.random_range(0..(PLAYERS + 1) * tricks)).for_each(|_| game.step(rng));
        game
    }

    pub fn describe(&self, scene: &mut Scene) {
        scene.attributes.set("game", "hearts");
        for (player, hand) in self.hands.iter().enumerate() {
            for card in hand {
                card.add_to(scene).set("place", if player == self.player { "hand" } else { "unseen" });
            }
        }
        for (turn, card) in (1..).zip(&self.trick) {
            card.add_to(scene).set("place", "trick").set("turn", turn);
        }
        for card in &self.taken {
            card.add_to(scene).set("place", "taken");
        }
    }
}

pub(super) fn deal(scene: &mut Scene, rng: &mut ChaCha8Rng) {
    Game::deal(rng).describe(scene);
}
