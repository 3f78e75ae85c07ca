//! Stream-to-Layers (Utgoff and Stracuzzi, 2002), the forerunner of SCALE, as the SCALE thesis describes it.
//!
//! STL is the online loop of [`PaperRecipe`] with four things changed: units are propositions, an unlearnable unit
//! takes *every* learned unit as an input, the learned and unlearnable tests come from sample complexity, and inputs
//! are removed one at a time. All else is shared, so that a comparison measures those four and nothing more.
//!
//! The thesis gives neither the bound nor its constants: [`sample_complexity`] is a guess.
//!
//! ```
//! use scale_core::Status;
//!
//! let data = stl_baseline::two_clumps(6, 200, 0);
//! let network = stl_baseline::recipe().run(&data).network;
//! let top = &network[network.find("two_clumps").unwrap()];
//! assert_eq!(top.status, Status::Exact);
//! assert!(!top.definition.uses().is_empty());
//! ```

mod problems;

use std::sync::Arc;

use scale_learn::PaperRecipe;
use scale_learn::paper::{Limits, Mappings, Selection, Strategy};

pub use problems::{Form, stackability, two_clumps};

/// The error that a learned unit may have. It is a guess.
pub const EPSILON: f64 = 0.01;

/// The chance that it has more. It is a guess.
pub const DELTA: f64 = 0.01;

/// How many times the bound a unit may train for. The bound says how many examples pin a consistent unit down, not
/// how many a perceptron needs to find one, so this guess errs in STL's favour.
pub const PATIENCE: u64 = 4;

/// The examples that suffice for a threshold unit: (d ln 1/ε + ln 1/δ) / ε, where the VC dimension d is `inputs` + 1.
pub fn sample_complexity(inputs: usize) -> u64 {
    (((inputs + 1) as f64 * EPSILON.recip().ln() + DELTA.recip().ln()) / EPSILON).ceil() as u64
}

/// Learned after that many right answers in a row; unlearnable at a mistake after [`PATIENCE`] times as many.
pub fn limits(inputs: usize) -> Limits {
    let examples = sample_complexity(inputs);
    Limits { streak: examples, budget: PATIENCE * examples, stall: u64::MAX, ..Limits::thesis(inputs) }
}

/// STL. Set its seed, its cap on examples or its control as for any [`PaperRecipe`].
pub fn recipe() -> PaperRecipe {
    PaperRecipe {
        limits: Arc::new(limits),
        selection: Selection::Everything,
        bottom_up: false,
        pruning: Some(Strategy::OneAtATime),
        mappings: Mappings::Identity,
        quantifiers: false,
        ..PaperRecipe::default()
    }
}
