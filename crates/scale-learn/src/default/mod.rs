//! The default recipe: learn what is learnable now, by description length, and build on it.

mod arithmetic;
mod card;
mod catalogue;
mod choice;
mod commit;
mod crowd;
mod define;
mod diagnose;
mod draft;
mod fold;
mod gather;
mod invent;
mod knowledge;
mod lessons;
mod naming;
mod noise;
mod relational;
mod review;
mod sample;
mod schedule;
mod scorecard;
mod serials;
mod smooth;
mod target;
mod tighten;
mod triage;
mod widths;

use std::time::Instant;

use scale_core::{Data, Examples, Learner, Network};

use crate::{Control, Outcome};

/// Learns every concept of a data set from its examples alone, and finds their layering.
///
/// The same examples give the same network whatever their order, and on any number of threads.
#[derive(Clone, Default)]
pub struct DefaultRecipe {
    /// Seeds the sampling of false tuples under `closed_world`. Nothing else is random.
    pub seed: u64,
    /// Takes each concept to be false of every tuple not listed as true.
    pub closed_world: bool,
    /// An earlier network to keep and build on.
    pub from: Option<Network>,
    /// Progress and stopping.
    pub control: Control,
}

impl DefaultRecipe {
    /// The same recipe, for a further search within a run that began at `started`.
    pub(crate) fn after(&self, started: Instant) -> DefaultRecipe {
        DefaultRecipe { control: self.control.after(started), ..self.clone() }
    }

    /// Learns, and says what it cost and what the user should look at. Examples without a label are passed over.
    pub fn run(&self, data: &Data) -> Outcome {
        let labelled = |examples: &Examples, row: usize| examples.labels[row] != Examples::UNLABELLED;
        if data.concepts.iter().any(|examples| examples.labels.contains(&Examples::UNLABELLED)) {
            return self.run(&data.filter(labelled));
        } else if self.closed_world {
            return crate::closed::learn(self, data, relational::tightest);
        }
        let search = |recipe: &DefaultRecipe, data: &Data| schedule::Run::new(recipe, data).finish();
        let sampled = |recipe: &DefaultRecipe, data: &Data| sample::learn(recipe, data, search);
        widths::learn(self, data, |recipe, data| serials::learn(recipe, data, sampled))
    }
}

impl Learner for DefaultRecipe {
    fn learn(&self, data: &Data) -> Network {
        self.run(data).network
    }
}
