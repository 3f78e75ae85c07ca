//! Chooses the examples that teach a learner most.
//!
//! A [`Teacher`] knows the truth, through an [`Oracle`](scale_core::Oracle). It takes prerequisites first, and shows any
//! [`Learner`](scale_core::Learner) one positive example of each concept followed by the near misses that it gets wrong.
//! An [`Asker`] does not know the truth. It finds the definitions that the labels so far have not ruled out, and
//! proposes the examples on which they disagree, for a person to label.
//!
//! ```
//! use scale_core::{Concept, DataBuilder, Domain, Feature, Network, Property, Scene, Unit, Var};
//! use scale_teach::Asker;
//!
//! let mut bowl = Scene::new("bowl");
//! for (name, colour, shape) in [
//!     ("apple", "red", "round"),
//!     ("bean", "green", "long"),
//!     ("cherry", "red", "round"),
//!     ("lime", "green", "round"),
//!     ("pod", "green", "long"),
//! ] {
//!     bowl.object(name).set("colour", colour).set("shape", shape);
//! }
//! let mut builder = DataBuilder::new();
//! builder.scene(bowl);
//! builder.example("liked", "bowl", ["apple"], true);
//! builder.example("liked", "bowl", ["bean"], false);
//! let data = builder.finish()?;
//!
//! // "Red" fits both labels, but so does "round". Only the lime tells them apart.
//! let red = Feature::Is(Property::Attribute(Var::Arg(0), "colour".into()), "red".into());
//! let network = Network { concepts: vec![Concept::new("liked", vec![Domain::Objects], Unit::all([(red, true)]))] };
//! let questions = Asker::default().ask(&network, &data, 1);
//! assert_eq!(data.world.name(questions[0].args[0]), "lime".into());
//! # Ok::<(), scale_core::DataError>(())
//! ```

mod ask;
mod committee;
mod probes;
mod rivals;
mod study;
mod teacher;
#[cfg(test)]
mod tests;

pub use ask::{Asker, Question};
pub use teacher::{Course, Teacher, Topic};
