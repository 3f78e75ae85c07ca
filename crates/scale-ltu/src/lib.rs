//! Fits one linear threshold unit to given inputs.

mod perceptron;

pub use perceptron::{Limits, Perceptron, Verdict, learned_after, unlearnable_after};
