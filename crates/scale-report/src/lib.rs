//! Shows what a network knows: as rules that people read, and in forms that other programs load.
//!
//! ```
//! use scale_core::{Concept, Domain, Feature, Network, Predicate, Unit, Var};
//!
//! let threatens = |to| Feature::atom(Predicate::Fact("threatens".into()), [Var::Arg(0), Var::Arg(to)]);
//! let same = Feature::identical(Var::Arg(1), Var::Arg(2));
//! let unit = Unit::all([(threatens(1), true), (threatens(2), true), (same, false)]);
//! let mut network = Network::default();
//! let fork = network.push(Concept::new("fork", vec![Domain::Objects; 3], unit));
//!
//! let rule = scale_report::rule_text(&network, fork);
//! assert_eq!(rule, "fork(A,B,C) if threatens(A,B) and threatens(A,C) and B ≠ C");
//! ```

mod json;
mod layers;
mod logic;
mod names;
mod page;
mod phrase;
mod picture;
mod prolog;
mod proof;
mod reason;
mod rules;
mod sums;
mod wide;

pub use json::{json, value_json};
pub use names::{name_text, safe, value_text};
pub use page::{Page, html};
pub use picture::{dot, svg};
pub use prolog::{ReportError, prolog, prolog_scene};
pub use proof::{proof_json, proof_text};
pub use reason::{reason_text, status_text};
pub use rules::{feature_text, rule_text, text, unit_text, with_inventions};
