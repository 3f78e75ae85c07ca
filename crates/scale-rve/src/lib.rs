//! Randomized variable elimination (Stracuzzi and Utgoff, 2004): removes the inputs that a learner can do without.
//!
//! When most inputs are irrelevant, a random handful of them is probably all irrelevant, so one training run can
//! remove many. A [`Schedule`] gives the best size for that handful. [`eliminate`] runs the search for any learner that
//! can say whether it succeeds on a subset of its inputs; [`Elimination`] is the same search one trial at a time, for a
//! learner that is online.
//!
//! ```
//! use scale_rve::{Strategy, eliminate};
//!
//! // Stands for "train on these columns, and say whether the error is still acceptable".
//! let mut runs = 0;
//! let learns = |columns: &[usize]| {
//!     runs += 1;
//!     columns.contains(&17) && columns.contains(&512)
//! };
//! assert_eq!(eliminate(1000, Strategy::default(), 0, learns), [17, 512]);
//! assert!(runs < 500); // removing one at a time takes 1,000
//! ```

mod elimination;
mod estimate;
mod schedule;

pub use elimination::{Elimination, Strategy, eliminate};
pub use estimate::{Constants, ConstantsError};
pub use schedule::{Schedule, Step};
