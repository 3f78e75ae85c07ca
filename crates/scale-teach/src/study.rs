//! A network beside the examples that it was learned from.

use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashSet;
use scale_core::{ConceptId, Data, Examples, Network, ObjectId, SceneId, Tuples, World};
use scale_eval::{Columns, Evaluator, Frame};
use scale_select::Fact;
use smallvec::SmallVec;

/// A scene and some of its objects.
pub(crate) type Tuple = (SceneId, SmallVec<[ObjectId; 5]>);

pub(crate) fn tuple(tuples: &Tuples, row: usize) -> Tuple {
    (tuples.scenes[row], tuples.places.iter().map(|place| place[row]).collect())
}

pub(crate) fn table<'a>(arity: usize, rows: impl IntoIterator<Item = &'a Tuple>) -> Tuples {
    let mut tuples = Tuples::new(arity);
    rows.into_iter().for_each(|(scene, args)| tuples.push(*scene, args));
    tuples
}

/// What the searches for probes and for rivals share.
pub(crate) struct Study<'a> {
    pub world: &'a World,
    pub network: &'a Network,
    pub evaluator: Evaluator<'a>,
    pub facts: Vec<Fact<'a>>,
    /// Only the labelled examples.
    pub data: Data,
    /// The concepts that read each concept.
    users: Vec<Vec<ConceptId>>,
    /// The arities at which some example has one object in two places.
    repeating: FxHashSet<usize>,
    seed: u64,
}

impl<'a> Study<'a> {
    pub fn new(network: &'a Network, data: &'a Data, seed: u64) -> Study<'a> {
        let mut users = vec![Vec::new(); network.concepts.len()];
        for id in network.ids() {
            network[id].definition.uses().into_iter().for_each(|used| users[used.index()].push(id));
        }
        let repeats = |examples: &&Examples| {
            let mut pairs = examples.tuples.places.iter().tuple_combinations();
            pairs.any(|(a, b): (&Vec<_>, &Vec<_>)| a.iter().zip(b).any(|(a, b)| a == b))
        };
        Study {
            world: &data.world,
            network,
            evaluator: Evaluator::new(&data.world),
            facts: Fact::all(&data.world),
            data: data.filter(|examples, row| examples.label(row).is_some()),
            users,
            repeating: data.concepts.iter().filter(repeats).map(Examples::arity).collect(),
            seed,
        }
    }

    pub fn columns<'f>(&'f self, frame: &'f mut Frame) -> Columns<'f> {
        self.evaluator.columns(self.network, frame)
    }

    /// A concept's labelled examples, if it has any.
    pub fn examples(&self, id: ConceptId) -> Option<&Examples> {
        self.data.concept(&self.network[id].name).filter(|examples| examples.arity() == self.network[id].arity())
    }

    /// A concept and all that rest on it.
    pub fn above(&self, id: ConceptId) -> FxHashSet<ConceptId> {
        let (mut above, mut stack) = (FxHashSet::default(), vec![id]);
        while let Some(id) = stack.pop() {
            if above.insert(id) {
                stack.extend(&self.users[id.index()]);
            }
        }
        above
    }

    /// Whether one object fills two places in some example with this many.
    pub fn repeats(&self, arity: usize) -> bool {
        self.repeating.contains(&arity)
    }

    /// A concept's own random stream, so that threads decide nothing. It changes as labels are added.
    pub fn random(&self, id: ConceptId) -> ChaCha8Rng {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream((self.data.example_count() as u64) << 24 ^ u64::from(id.0));
        random
    }
}
