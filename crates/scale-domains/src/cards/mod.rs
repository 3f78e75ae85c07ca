//! Four card games over shared concepts of suit, colour and rank: freecell, poker, blackjack and hearts.
//!
//! A scene is a moment of one game, which its attribute `game` names. Its objects, of type `card`, have a `rank` from
//! 1 for the ace to 13 for the king and a `suit`. In freecell and hearts they also have a `place`: in a freecell column
//! with its `column` and `height`, and in a trick with its `turn`.
//!
//! ```
//! use scale_core::{Label, Oracle};
//! use scale_domains::cards::{self, Card, Suit};
//!
//! let hand = [1, 10, 11, 12, 13].map(|rank| Card { rank, suit: Suit::Clubs });
//! let world = scale_domains::world_of([cards::poker_scene("deal", &hand)])?;
//! let label = cards::curriculum().label(&world, "royal_flush", 0, &[3, 1, 4, 0, 2]);
//! assert_eq!(label, Some(Label::Truth(true)));
//! # Ok::<(), scale_domains::Error>(())
//! ```

mod card;
mod freecell;
mod hands;
mod hearts;
#[cfg(test)]
mod tests;

pub use card::{Card, Suit};
pub use hands::poker_scene;
use rand::Rng;

use crate::{Curriculum, SceneMaker};

/// The sections of the curriculum that are games. The one other section is their base.
pub const GAMES: [&str; 4] = ["Freecell", "Poker", "Blackjack", "Hearts"];

const CONCEPTS: &str = concat!(
    include_str!("base.concepts"),
    include_str!("freecell.concepts"),
    include_str!("poker.concepts"),
    include_str!("blackjack.concepts"),
    include_str!("hearts.concepts"),
);

const DEALERS: [SceneMaker; GAMES.len()] = [freecell::deal, hands::poker, hands::blackjack, hearts::deal];

/// The cards curriculum, on seeded deals of all four games.
pub fn curriculum() -> Curriculum {
    let make_scene: SceneMaker = |scene, rng| DEALERS[rng.random_range(0..DEALERS.len())](scene, rng);
    Curriculum::new(CONCEPTS, &[], make_scene).expect("the built-in declarations are well formed")
}
