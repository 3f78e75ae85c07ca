//! SCALE as published: online, one example at a time, keeping none.

mod attempt;
mod batch;
mod candidates;
mod predicate;
mod raw;
mod session;
mod snapshot;
mod window;

use std::sync::Arc;

use scale_core::{Data, Learner, Network};

pub use batch::Batch;
pub use scale_ltu::Limits;
pub use scale_rve::{Constants, Strategy};
pub use session::{Milestone, Session};

use crate::{Control, Outcome};

/// The thesis's training loop (Table 3.7). Each of its parts can be changed or removed.
///
/// ```
/// use scale_core::{DataBuilder, Scene, Status};
/// use scale_learn::PaperRecipe;
///
/// let (mut line, mut builder) = (Scene::new("line"), DataBuilder::new());
/// for x in 0..12 {
///     line.object(format!("p{x}")).set("x", x);
///     builder.example("low", "line", [format!("p{x}")], x < 4);
///     builder.example("middle", "line", [format!("p{x}")], (4..8).contains(&x));
/// }
/// builder.scene(line);
///
/// let network = PaperRecipe::default().run(&builder.finish()?).network;
/// let (low, middle) = (network.find("low").unwrap(), network.find("middle").unwrap());
/// assert_eq!(network[middle].status, Status::Exact);
/// assert_eq!(network[middle].definition.uses(), [low]);
/// # Ok::<(), scale_core::DataError>(())
/// ```
#[derive(Clone)]
pub struct PaperRecipe {
    /// Seeds the order of the examples and the removals.
    pub seed: u64,
    /// The learned and unlearnable tests for a unit of so many inputs: l(n) and u(n) by default.
    pub limits: Arc<dyn Fn(usize) -> Limits + Send + Sync>,
    /// How an unlearnable unit gets more inputs.
    pub selection: Selection,
    /// Whether only the predicates that bottom-up evaluation reaches are scored. If not, all are.
    pub bottom_up: bool,
    /// How a learned unit sheds inputs, if it does.
    pub pruning: Option<Strategy>,
    /// The argument mappings under which a predicate is offered.
    pub mappings: Mappings,
    /// Whether declared quantifiers are heeded.
    pub quantifiers: bool,
    /// The order of the examples within a batch.
    pub order: Order,
    /// The run ends once this many examples have been presented for each concept, on average.
    pub max_examples: u64,
    /// Progress, and stopping early.
    pub control: Control,
}

/// How an unlearnable unit gets more inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    /// The one predicate with the best s+ or s− (Table 3.4).
    Best {
        /// The fewest examples that are scored.
        window: u64,
        /// The fewest true examples among them.
        positives: u64,
    },
    /// Every learned predicate, as in STL.
    Everything,
}

/// The argument mappings under which a predicate is offered to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mappings {
    /// Every mapping that uses no argument twice.
    Injective,
    /// Every mapping.
    Repeats,
    /// Only the first arguments in their order: a proposition, with no first-order reuse.
    Identity,
}

/// The order of the examples within a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Shuffled by the seed, so that the order of the input does not matter.
    Shuffled,
    /// As the examples' `positions` have it.
    AsGiven,
}

impl Default for PaperRecipe {
    fn default() -> PaperRecipe {
        PaperRecipe {
            seed: 0,
            limits: Arc::new(Limits::thesis),
            selection: Selection::Best { window: 500, positives: 30 },
            bottom_up: true,
            pruning: Some(Strategy::default()),
            mappings: Mappings::Injective,
            quantifiers: true,
            order: Order::Shuffled,
            max_examples: 4_000_000,
            control: Control::default(),
        }
    }
}

impl PaperRecipe {
    /// Replays finite data until nothing can change, or up to the cap on examples.
    pub fn run(&self, data: &Data) -> Outcome {
        let mut session = Session::new(self.clone());
        let mut batch = session.open(data);
        batch.replay(u64::MAX);
        batch.outcome()
    }

    /// Presents each example of a stream of batches once, and drops each batch before taking the next but one.
    ///
    /// The stream may be endless: the run ends after a batch that leaves nothing to train, or at the cap on examples.
    /// The outcome's counts of errors are from the last batch. [`Session`] leaves the loop to the caller.
    pub fn stream(&self, batches: impl IntoIterator<Item = Data>) -> Outcome {
        let (mut session, mut batches) = (Session::new(self.clone()), batches.into_iter().peekable());
        while let Some(data) = batches.next() {
            let mut batch = session.open(&data);
            batch.present();
            if batch.session().is_over() || batches.peek().is_none() {
                return batch.outcome();
            }
        }
        Outcome::default()
    }
}

impl Learner for PaperRecipe {
    fn learn(&self, data: &Data) -> Network {
        self.run(data).network
    }
}
