//! Evaluates a SCALE network.
//!
//! The [`Evaluator`] answers many tuples at once. It computes a feature as a bit column over a [`Frame`], sweeps
//! quantified variables 64 objects to a word, and binds them by joins wherever facts confine them.
//!
//! ```
//! use scale_core::{Concept, DataBuilder, Domain, Feature, Network, Predicate, Scene, Unit, Var};
//! use scale_eval::Evaluator;
//!
//! let mut family = Scene::new("family");
//! family.object("ann");
//! family.object("bob");
//! family.fact("parent", ["ann", "bob"]);
//! let mut builder = DataBuilder::new();
//! builder.scene(family);
//! builder.example("has_child", "family", ["ann"], true);
//! let data = builder.finish()?;
//!
//! let parent = Feature::atom(Predicate::Fact("parent".into()), [Var::Arg(0), Var::Local(0)]);
//! let unit = Unit::all([(Feature::exists(vec![Domain::Objects], parent, true), true)]);
//! let mut network = Network::default();
//! let has_child = network.push(Concept::new("has_child", vec![Domain::Objects], unit));
//!
//! let answers = Evaluator::new(&data.world).answers(&network, has_child, &data.concepts[0].tuples);
//! assert_eq!(answers[0].answer, 1);
//! # Ok::<(), scale_core::DataError>(())
//! ```

mod attributes;
mod bottom_up;
mod closure;
mod columns;
mod conjunction;
mod evaluator;
mod frame;
mod join;
mod quantify;
mod query;
mod solutions;
mod summary;
mod tables;
mod top_down;
mod trace;
pub mod wide;

pub use bottom_up::{BottomUp, Calls, Focus};
pub use evaluator::{Answer, Columns, Evaluator};
pub use frame::{Frame, Sweep};
pub use solutions::Solutions;
pub use top_down::TopDown;
pub use trace::{Omitted, Step, Trace};
