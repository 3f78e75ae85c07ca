//! Fits one linear threshold unit to given inputs.
//!
//! [`fit`] finds small integer weights for counted patterns of inputs, exactly where it can and with the fewest
//! exceptions otherwise. [`Perceptron`] is the thesis's online learner, which says when it has learned and when it
//! never will.
//!
//! ```
//! use scale_ltu::{Fit, Pattern, fit};
//!
//! // True when the first input holds and the second does not.
//! let pattern = |inputs| Pattern { inputs, positives: u32::from(inputs == 0b01), negatives: u32::from(inputs != 0b01) };
//! let unit = fit(&[0, 1, 2, 3].map(pattern), 2, &|unit: &Fit| f64::from(unit.errors));
//! assert_eq!((unit.weights, unit.threshold), (vec![1, -1], 1));
//! ```

mod fit;
mod linear;
mod logistic;
mod perceptron;
mod rounding;
mod softmax;
pub mod wide;

pub use fit::{Fit, Pattern, fit, merge};
pub use linear::{Boundary, Numbers};
pub use logistic::logistic;
pub use perceptron::{Limits, Perceptron, Verdict, learned_after, unlearnable_after};
pub use rounding::IntegerSum;
pub use softmax::{Softmax, Term};
