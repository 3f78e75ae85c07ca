//! WHY (Neri and Saitta, 1993) learns classification rules from a causal model and a handful of examples.
//!
//! A [`Theory`] has a causal model, whose paths lead from first causes to classes, and a phenomenological part, whose
//! clauses tie abstract predicates to what can be observed. Deduction finds all that holds of a [`Case`], and abduction
//! the paths that explain its classes. The model may lack some conditions; examples supply them, in one of three ways:
//!
//! - a [`Teacher`] who knows the missing conditions picks examples, one at a time, for a [`Learner`];
//! - [`learn_batch`] learns in one step from the examples at hand;
//! - [`refine`] corrects rules that an expert wrote.
//!
//! ```
//! use scale_why::{Teacher, Theory};
//!
//! let theory: Theory = "
//!     class BURNS.
//!     default class SAFE.
//!     first SPARK.
//!     SPARK -> FLAME if FUEL hidden DRY.   # the learner does not know that fuel must be dry
//!     FLAME => BURNS.
//!
//!     FUEL(x) <- material(x) = wood | paper.
//!     DRY(x) <- moisture(x) < 20.
//!     SMALL(x) <- size(x) < 5.
//!     prototype scene: material(x) = wood | paper | stone, moisture(x) = 0..50, size(x) = 1..9.
//! ".parse()?;
//!
//! let (pool, test) = (theory.sample(100, 1)?, theory.sample(100, 2)?);
//! let course = Teacher::default().teach(&theory, &pool.cases, &test.cases);
//! assert_eq!(theory.describe(&course.knowledge.rules[0]), "BURNS if FUEL, DRY");
//! assert_eq!(course.settled(|lesson| lesson.error), Some(2));
//! # Ok::<(), scale_why::Error>(())
//! ```

mod case;
mod causal;
mod clause;
mod deduction;
mod error;
mod explain;
mod forest;
mod knowledge;
mod learn;
mod parse;
mod prototype;
mod refine;
mod select;
mod teach;
mod theory;

pub use case::{Case, Labels};
pub use causal::Path;
pub use deduction::Deduction;
pub use error::Error;
pub use explain::{Explanation, Ground, Proof, Reason};
pub use forest::{Branch, Forest, Tree};
pub use knowledge::{Knowledge, abstract_error, rho};
pub use learn::{Hypothesis, Learner, Standing};
pub use prototype::{FOCUS, Sample};
pub use refine::{Refinement, Revision, learn_batch, refine};
pub use select::Purpose;
pub use teach::{Course, Lesson, Order, Teacher};
pub use theory::{ClassId, PredicateId, Rule, Theory};

/// The limits past which a theory is refused.
pub mod limits {
    pub use crate::causal::MAX_PATHS;
    pub use crate::clause::MAX_VARIABLES;
    pub use crate::deduction::MAX_BINDINGS;
    pub use crate::parse::{MAX_BYTES, MAX_CLAUSES, MAX_DEPTH, MAX_LITERALS, MAX_NAMES};
    pub use crate::prototype::MAX_PARTS;
}
