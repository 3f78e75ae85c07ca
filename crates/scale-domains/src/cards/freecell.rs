//! Layouts of freecell, from the opening deal to the won game.

use rand::Rng;
use rand_chacha::ChaCha8Rng;
use scale_core::Scene;

use super::{Card, Suit};

const COLUMNS: usize = 8;
const CELLS: usize = 4;

/// Where every card lies.
pub(super) struct Layout {
    /// The highest rank on each suit's foundation.
    pub foundations: [u8; 4],
    pub cells: Vec<Card>,
    /// Each column, from its first card to its exposed one.
    pub columns: [Vec<Card>; COLUMNS],
}

fn stacks_on(card: Card, below: Card) -> bool {
    card.rank + 1 == below.rank && card.suit.is_red() != below.suit.is_red()
}

impl Layout {
    /// Foundations at about one level, some cells filled, and the rest in columns that are partly in sequence.
    fn random(rng: &mut ChaCha8Rng) -> Layout {
        let level = [0, rng.random_range(0..6), rng.random_range(0..16)][rng.random_range(0..3)];
        let foundations = Suit::ALL.map(|_| (level + rng.random_range(-2..=2i8)).clamp(0, 13) as u8);
        let mut rest = Card::shuffled(rng);
        rest.retain(|card| card.rank > foundations[card.suit as usize]);
        let cells = rest.split_off(rest.len().saturating_sub(rng.random_range(0..=CELLS + 1).min(CELLS)));
        let (used, tidiness) = (COLUMNS - [0, 0, 0, 1, 1, 2][rng.random_range(0..6)], rng.random_range(0.0..0.9));
        let (mut columns, first) = (<[Vec<Card>; COLUMNS]>::default(), rng.random_range(0..COLUMNS));
        for dealt in 0..rest.len() {
            let column = &mut columns[(first + if dealt < used { dealt } else { rng.random_range(0..used) }) % COLUMNS];
            let last = column.last().filter(|_| rng.random_bool(tidiness));
            let next = last.and_then(|&last| rest.iter().position(|&card| stacks_on(card, last)));
            column.push(rest.swap_remove(next.unwrap_or(0)));
        }
        Layout { foundations, cells, columns }
    }

    /// The cards that have a legal move.
    pub fn movable(&self) -> impl Iterator<Item = Card> {
        let exposed = || self.columns.iter().filter_map(|column| column.last().copied());
        exposed().chain(self.cells.iter().copied()).filter(move |&card| {
            self.foundations[card.suit as usize] + 1 == card.rank
                || self.cells.len() < CELLS && !self.cells.contains(&card)
                || self.columns.iter().any(|column| column.last().is_none_or(|&last| stacks_on(card, last)))
        })
    }

    /// A random layout. One in four is not won and has at most one movable card, which is rare by chance.
    pub fn deal(rng: &mut ChaCha8Rng) -> Layout {
        let most = [0, 1, 52, 52, 52, 52, 52, 52][rng.random_range(0..8)];
        loop {
            let layout = Layout::random(rng);
            let is_won = layout.cells.is_empty() && layout.columns.iter().all(Vec::is_empty);
            if layout.movable().count() <= most && (most > 1 || !is_won) {
                return layout;
            }
        }
    }

    pub fn describe(&self, scene: &mut Scene) {
        scene.attributes.set("game", "freecell");
        for card in Card::deck().filter(|card| card.rank <= self.foundations[card.suit as usize]) {
            card.add_to(scene).set("place", "foundation");
        }
        for card in &self.cells {
            card.add_to(scene).set("place", "cell");
        }
        for (column, cards) in (1..).zip(&self.columns) {
            for (height, card) in (1..).zip(cards) {
                card.add_to(scene).set("place", "column").set("column", column).set("height", height);
            }
        }
    }
}

pub(super) fn deal(scene: &mut Scene, rng: &mut ChaCha8Rng) {
    Layout::deal(rng).describe(scene);
}
