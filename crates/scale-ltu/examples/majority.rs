//! Fits a unit to a truth table, with no scenes or concepts: `cargo run -p scale-ltu --example majority`.

use scale_ltu::{Fit, Pattern, fit};

fn main() {
    // A motion passes with three of five votes, and the first member has two of them.
    let patterns = (0..16u8).map(|votes| {
        let passes = votes.count_ones() + u32::from(votes & 1) >= 3;
        Pattern { inputs: votes.into(), positives: passes.into(), negatives: (!passes).into() }
    });
    let unit = fit(&patterns.collect::<Vec<_>>(), 4, &|unit: &Fit| f64::from(unit.errors));
    println!("weights {:?}, threshold {}, {} errors", unit.weights, unit.threshold, unit.errors);
}
