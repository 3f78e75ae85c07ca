//! The vocabulary that every SCALE crate shares.
//!
//! A [`World`] holds scenes of objects, with attributes and facts. [`Data`] adds labelled examples of concepts. A
//! [`Network`] defines each concept as a threshold [`Unit`] over [`Feature`]s, which test attributes, facts and other
//! concepts. Learners see a feature as a column of [`Bits`] over a concept's examples.
//!
//! ```
//! use scale_core::{DataBuilder, Scene};
//!
//! let mut family = Scene::new("family");
//! family.object("ann").set("sex", "female");
//! family.object("bob").set("sex", "male");
//! family.fact("parent", ["ann", "bob"]);
//!
//! let mut builder = DataBuilder::new();
//! builder.scene(family);
//! builder.example("mother", "family", ["ann", "bob"], true);
//! builder.example("mother", "family", ["bob", "ann"], false);
//! let data = builder.finish()?;
//! assert_eq!(data.concept("mother").unwrap().truths().count(), 1);
//! # Ok::<(), scale_core::DataError>(())
//! ```

mod bits;
mod builder;
mod column;
mod counter;
mod data;
mod feature;
mod network;
mod scene;
mod support;
mod traits;
mod tuples;
mod unit;
mod validate;
mod value;
pub mod wide;
mod world;

pub use bits::Bits;
pub use builder::{DataBuilder, DataError, Example, ExampleRecord, SceneRecord, Symbol, Symbols};
pub use column::{Code, Column, UNKNOWN};
pub use counter::Counter;
pub use data::{Data, Examples, Label, Origin, Quantifier};
pub use feature::{Atom, Comparison, Domain, Feature, Predicate, Property, Quantified, Quantity, Sum, Term, Var};
pub use network::{Concept, ConceptId, Definition, Network, NetworkError};
pub use scene::{Attributes, Scene};
pub use support::{Reason, Status, Support, Tally};
pub use traits::{Evaluate, Learner, Oracle};
pub use tuples::Tuples;
pub use unit::{Choice, Input, Unit};
pub use value::{Name, Number, Value};
pub use world::{ObjectId, Relation, SceneId, World};

/// The most arguments that a taught concept may have.
pub const MAX_ARITY: usize = 5;

/// The most arguments that a fact or an invented concept may have.
pub const MAX_VARIABLES: usize = 32;
