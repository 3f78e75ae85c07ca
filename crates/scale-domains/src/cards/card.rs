//! A playing card, and its object in a scene.

use std::fmt;

use rand::Rng;
use rand::seq::SliceRandom;
use scale_core::{Attributes, Scene, World};

/// A suit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Suit {
    /// ♠
    Spades,
    /// ♥
    Hearts,
    /// ♣
    Clubs,
    /// ♦
    Diamonds,
}

impl Suit {
    /// Every suit.
    pub const ALL: [Suit; 4] = [Suit::Spades, Suit::Hearts, Suit::Clubs, Suit::Diamonds];

    /// Its name, in the plural.
    pub fn name(self) -> &'static str {
        ["spades", "hearts", "clubs", "diamonds"][self as usize]
    }

    pub(super) fn is_red(self) -> bool {
        matches!(self, Suit::Hearts | Suit::Diamonds)
    }
}

/// A card. Its name is its rank and the first letter of its suit, such as `As`, `7d` or `Th`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Card {
    /// From 1 for the ace to 13 for the king.
    pub rank: u8,
    /// Its suit.
    pub suit: Suit,
}

impl Card {
    /// All 52.
    pub fn deck() -> impl Iterator<Item = Card> {
        Suit::ALL.into_iter().flat_map(|suit| (1..=13).map(move |rank| Card { rank, suit }))
    }

    pub(super) fn shuffled(rng: &mut impl Rng) -> Vec<Card> {
        let mut deck: Vec<Card> = Card::deck().collect();
        deck.shuffle(rng);
        deck
    }

    /// Adds it to a scene, and returns its attributes so that it can be given a place.
    pub(super) fn add_to(self, scene: &mut Scene) -> &mut Attributes {
        let attributes = scene.object(self.to_string());
        attributes.set(World::TYPE, "card").set("rank", i32::from(self.rank)).set("suit", self.suit.name())
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rank = "?A23456789TJQK".chars().nth(self.rank.into()).unwrap_or('?');
        write!(f, "{rank}{}", &self.suit.name()[..1])
    }
}
