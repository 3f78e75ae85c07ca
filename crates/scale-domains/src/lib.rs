//! Curricula for SCALE: concepts whose truth is known, seeded scenes, examples that teach them, and exact scores.
//!
//! A [`Curriculum`] is a text of declarations and a function that makes scenes. From these it draws [`Data`] for a
//! learner, answers as an [`Oracle`], and scores a learned network on every tuple of any scenes. Each built-in
//! domain is a module behind a cargo feature of its name.
//!
//! ```
//! use rand::Rng;
//! use scale_domains::{Curriculum, Options};
//!
//! let concepts = "
//! base taller(A, B): A is taller than B
//!     height(A) > height(B)
//! rule tallest(A): nobody is taller than A
//!     no X: taller(X, A)
//! ";
//! let curriculum = Curriculum::new(concepts, &[], |scene, rng| {
//!     for name in ["ann", "bob", "cy"] {
//!         scene.object(name).set("height", rng.random_range(150..200));
//!     }
//! })?;
//! let data = curriculum.data(&Options { scenes: 50, examples: 40, ..Options::default() })?;
//! assert_eq!(data.concept("tallest").unwrap().len(), 40);
//! # Ok::<(), scale_domains::Error>(())
//! ```
//!
//! [`Data`]: scale_core::Data
//! [`Oracle`]: scale_core::Oracle

#[cfg(feature = "cards")]
pub mod cards;
mod census;
#[cfg(feature = "chess")]
pub mod chess;
mod concept;
mod curriculum;
mod error;
mod formula;
mod jsonl;
#[cfg(feature = "language")]
pub mod language;
mod parse;
mod sample;
mod score;
mod situation;
mod table;
mod translate;
mod truth;

pub use concept::{Declaration, Kind};
pub use curriculum::{Curriculum, Options, SceneMaker, Split, world_of};
pub use error::Error;
pub use jsonl::write_jsonl;
pub use score::{Mistake, Score};
pub use situation::{Function, Situation};

/// The most objects that a curriculum's scene may have.
pub const MAX_OBJECTS: usize = 64;
