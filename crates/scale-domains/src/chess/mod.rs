//! Chess, from the geometry of the board to legal moves, tactics and strategy.
//!
//! A scene has 64 objects of type `square`, named `a1` to `h8`, with nothing but what a FEN says: each has a `file`, a
//! `rank`, a `piece` and a `side`, `castling_right` where a rook still has it, and `passed_over` on the en passant
//! square. The scene's `turn` is `white` or `black`.
//!
//! ```
//! use scale_core::{Label, Oracle};
//! use scale_domains::chess;
//!
//! let board = chess::parse_fen("6rk/5Npp/8/8/8/8/8/K7 b - -")?;
//! let world = chess::world([&board]);
//! let king = world.object(0, &"h8".into()).unwrap();
//! assert_eq!(chess::curriculum().label(&world, "smothered_mate", 0, &[king]), Some(Label::Truth(true)));
//! # Ok::<(), chess::PositionError>(())
//! ```

mod analysis;
mod fen;
mod pgn;
mod picture;
mod play;
mod puzzles;
mod record;
mod scene;
mod setup;

pub use analysis::{Analyst, Finding};
pub use cozy_chess::{Board, Color, Move, Square};
pub use fen::{PositionError, move_text, parse_fen};
pub use picture::{diagram, drawing};
pub use play::{after, moves, squares_of};
pub use record::{Format, Record, read};
pub use scene::{object, scene, square, world};

use crate::Curriculum;

const CONCEPTS: &str = concat!(
    include_str!("board.concepts"),
    include_str!("rules.concepts"),
    include_str!("tactics.concepts"),
    include_str!("strategy.concepts"),
);

/// The chess curriculum, on positions from seeded play.
pub fn curriculum() -> Curriculum {
    let make_scene: crate::SceneMaker = |scene, rng| scene::describe(&play::position(rng), scene);
    Curriculum::new(CONCEPTS, &[], make_scene).expect("the built-in declarations are well formed")
}

#[cfg(test)]
mod tests;
