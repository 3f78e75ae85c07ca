//! The training loops: recipes that turn examples into a network of concepts.
//!
//! [`DefaultRecipe`] chooses definitions by description length, and invents the steps that no example teaches.
//! [`PaperRecipe`] is the thesis as published.
//!
//! ```
//! use scale_core::{DataBuilder, Scene, Status};
//! use scale_learn::DefaultRecipe;
//!
//! let (mut family, mut builder) = (Scene::new("family"), DataBuilder::new());
//! let person = |at: usize| format!("p{at}");
//! for at in 1..40 {
//!     family.object(person(at));
//!     if at > 1 {
//!         family.fact("parent", [person(at / 2), person(at)]);
//!     }
//!     if at > 3 {
//!         builder.example("grandparent", "family", [person(at / 4), person(at)], true);
//!     }
//! }
//! builder.scene(family);
//!
//! let network = DefaultRecipe { closed_world: true, ..DefaultRecipe::default() }.run(&builder.finish()?).network;
//! assert_eq!(network[network.find("grandparent").unwrap()].status, Status::Exact);
//! # Ok::<(), scale_core::DataError>(())
//! ```

mod closed;
mod control;
mod default;
mod outcome;
pub mod paper;
pub mod wide;

pub use control::{Control, Progress};
pub use default::DefaultRecipe;
pub use outcome::{Finding, FindingKind, Outcome, Work};
pub use paper::PaperRecipe;
