//! The thesis's bottom-up evaluation (Table 3.1), and its cost beside that of evaluating everything top-down.

mod links;

use rustc_hash::{FxHashMap, FxHashSet};
use scale_core::{ConceptId, Domain, Network, NetworkError, ObjectId, SceneId, Term, Var, World};
use smallvec::{SmallVec, smallvec};

use crate::TopDown;
use links::{Link, links};

type Args = SmallVec<[ObjectId; 5]>;

/// Starts from the ground concepts on a few objects, the focus of attention, and climbs only the links whose input
/// *improves* the concept above: is evidence that it is true.
///
/// It finds the part of a network that bears on the focus. It is no way to answer: a concept that it never reaches may
/// still be true.
#[derive(Clone, Debug)]
pub struct BottomUp<'a> {
    /// Whether one object may fill two places. It may not by default.
    pub repeats: bool,
    /// Whether a concept that quantifies is evaluated even when nothing in the focus improves it. Not by default.
    pub always_quantified: bool,
    network: &'a Network,
    order: Vec<ConceptId>,
    inputs: Vec<Vec<Link>>,
    /// For each concept, its readers and the place of the link among their inputs.
    outputs: Vec<Vec<(ConceptId, usize)>>,
}

/// The objects under consideration.
#[derive(Clone, Copy, Debug)]
pub struct Focus<'a> {
    /// The scenes.
    pub world: &'a World,
    /// The scene that holds the objects.
    pub scene: SceneId,
    /// The objects. Repeats count once.
    pub objects: &'a [ObjectId],
}

/// The columns of the thesis's Tables 3.2 and 3.3.
///
/// Evaluating a concept calls every input, and a quantifier tries every object. The input that a climb arrives by is
/// passed up, not called again. A transitive closure counts as one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Calls {
    /// Evaluations of a concept on a tuple, when none is remembered.
    pub uncached: u64,
    /// The distinct ones among them.
    pub cached: u64,
    /// The concepts never evaluated.
    pub unevaluated: usize,
}

/// How a tuple was arrived at.
#[derive(Clone, Copy, Debug, Default)]
struct Arrivals {
    /// The number of paths from the ground.
    paths: u64,
    /// The calls that were spared by passing an input up.
    spared: u64,
}

/// For each concept, the tuples on which it is evaluated for its own sake.
type Visits = Vec<FxHashMap<Args, Arrivals>>;

impl<'a> BottomUp<'a> {
    /// Indexes the links of a network.
    pub fn new(network: &'a Network) -> Result<BottomUp<'a>, NetworkError> {
        let order = network.bottom_up()?;
        let inputs: Vec<Vec<Link>> = network.concepts.iter().map(links).collect();
        let mut outputs = vec![Vec::new(); inputs.len()];
        for (reader, links) in network.ids().zip(&inputs) {
            links.iter().enumerate().for_each(|(at, link)| outputs[link.input.index()].push((reader, at)));
        }
        Ok(BottomUp { repeats: false, always_quantified: false, network, order, inputs, outputs })
    }

    /// Whether each concept is evaluated, on the way up or as an input of one that is; and how many tuples were visited.
    pub fn reached(&self, focus: Focus) -> (Vec<bool>, u64) {
        let visits = self.climb(focus, &vec![0; self.order.len()]);
        let mut reached: Vec<bool> = visits.iter().map(|tuples| !tuples.is_empty()).collect();
        for id in self.order.iter().rev() {
            if reached[id.index()] {
                self.inputs[id.index()].iter().for_each(|link| reached[link.input.index()] = true);
            }
        }
        (reached, visits.iter().map(|tuples| tuples.len() as u64).sum())
    }

    /// The cost of bottom-up evaluation.
    pub fn calls(&self, focus: Focus) -> Calls {
        let costs = self.costs(focus);
        self.count(focus, &self.climb(focus, &costs), &costs)
    }

    /// The cost of evaluating every concept top-down on every binding from the focus.
    pub fn top_down_calls(&self, focus: Focus) -> Calls {
        self.count(focus, &self.start(focus, |_| true), &self.costs(focus))
    }

    /// One visit to every binding of each chosen concept.
    fn start(&self, focus: Focus, chosen: impl Fn(&[Link]) -> bool) -> Visits {
        let mut visits = vec![FxHashMap::default(); self.order.len()];
        for id in self.network.ids().filter(|id| chosen(&self.inputs[id.index()])) {
            let open = smallvec![None; self.network[id].arity()];
            let once = Arrivals { paths: 1, spared: 0 };
            visits[id.index()].extend(complete(open, &self.choices(focus, id), self.repeats).map(|args| (args, once)));
        }
        visits
    }

    /// Table 3.1's recursion, taken a concept at a time so that paths that meet are followed once and counted.
    fn climb(&self, focus: Focus, costs: &[u64]) -> Visits {
        let quantifies = |links: &[Link]| links.iter().any(|link| !link.locals.is_empty());
        let mut visits = self.start(focus, |links| links.is_empty() || self.always_quantified && quantifies(links));
        let mut top_down = TopDown::new(focus.world, self.network);
        for &id in self.order.iter().filter(|id| !self.outputs[id.index()].is_empty()) {
            let answered = |(args, arrivals): (&Args, &Arrivals)| {
                (args.clone(), arrivals.paths, top_down.answer(id, focus.scene, args))
            };
            let answers: Vec<_> = visits[id.index()].iter().map(answered).collect();
            for &(reader, at) in &self.outputs[id.index()] {
                let (link, choices) = (&self.inputs[reader.index()][at], self.choices(focus, reader));
                for (args, paths, _) in answers.iter().filter(|(.., answer)| link.improves(*answer)) {
                    let bound = map_up(link, args, choices.len(), focus);
                    for above in bound.into_iter().flat_map(|bound| complete(bound, &choices, self.repeats)) {
                        let arrivals = visits[reader.index()].entry(above).or_default();
                        arrivals.paths = arrivals.paths.saturating_add(*paths);
                        arrivals.spared = arrivals.spared.saturating_add(paths.saturating_mul(costs[id.index()]));
                    }
                }
            }
        }
        visits
    }

    /// The objects of the focus that fit each place of a concept.
    fn choices(&self, focus: Focus, id: ConceptId) -> Vec<Args> {
        let fitting = |domain| {
            let mut objects: Args = within(focus.world, domain, focus.objects.iter().copied()).collect();
            objects.sort_unstable();
            objects.dedup();
            objects
        };
        self.network[id].domains.iter().map(fitting).collect()
    }

    /// The calls that one uncached evaluation of each concept makes, itself included.
    fn costs(&self, focus: Focus) -> Vec<u64> {
        let mut costs = vec![0u64; self.order.len()];
        for id in &self.order {
            let calls = |link: &Link| {
                let sizes = link.locals.iter().map(|domain| focus.scene_members(domain).len() as u64);
                sizes.fold(costs[link.input.index()], u64::saturating_mul)
            };
            costs[id.index()] = self.inputs[id.index()].iter().map(calls).fold(1, u64::saturating_add);
        }
        costs
    }

    fn count(&self, focus: Focus, visits: &Visits, costs: &[u64]) -> Calls {
        let each = visits.iter().zip(costs).flat_map(|(tuples, &cost)| {
            tuples.values().map(move |arrivals| arrivals.paths.saturating_mul(cost).saturating_sub(arrivals.spared))
        });
        let mut called: Vec<FxHashSet<Args>> = visits.iter().map(|tuples| tuples.keys().cloned().collect()).collect();
        let (mut cached, mut unevaluated) = (0, 0);
        for id in self.order.iter().rev() {
            let tuples = std::mem::take(&mut called[id.index()]);
            cached += tuples.len() as u64;
            unevaluated += usize::from(tuples.is_empty());
            for link in &self.inputs[id.index()] {
                let members: Vec<Args> = link.locals.iter().map(|domain| focus.scene_members(domain)).collect();
                for locals in complete(smallvec![None; members.len()], &members, true) {
                    called[link.input.index()].extend(tuples.iter().filter_map(|a| map_down(link, a, &locals, focus)));
                }
            }
        }
        Calls { uncached: each.fold(0, u64::saturating_add), cached, unevaluated }
    }
}

impl Focus<'_> {
    fn scene_members(&self, domain: &Domain) -> Args {
        within(self.world, domain, self.world.objects(self.scene)).collect()
    }
}

fn within(world: &World, domain: &Domain, objects: impl Iterator<Item = ObjectId>) -> impl Iterator<Item = ObjectId> {
    objects.filter(|&object| domain.includes(&world.domain_of(object)))
}

type Partial = SmallVec<[Option<ObjectId>; 5]>;

/// Every way to fill the open places from their choices.
fn complete(bound: Partial, choices: &[Args], repeats: bool) -> impl Iterator<Item = Args> + use<> {
    let mut tuples = vec![Args::new()];
    for (place, choices) in bound.iter().zip(choices) {
        let options = if place.is_some() { place.as_slice() } else { choices };
        let extend = |tuple: &Args, next: ObjectId| tuple.iter().copied().chain([next]).collect();
        let pairs = itertools::iproduct!(&tuples, options).filter(|(tuple, next)| repeats || !tuple.contains(next));
        tuples = pairs.map(|(tuple, &next)| extend(tuple, next)).collect();
    }
    tuples.into_iter()
}

/// The reader's arguments that an input's tuple binds, unless the link cannot produce that tuple.
fn map_up(link: &Link, args: &[ObjectId], arity: usize, focus: Focus) -> Option<Partial> {
    let mut bound: Partial = smallvec![None; arity];
    let fits = link.terms.iter().zip(args).all(|(term, &object)| match term {
        Term::Var(Var::Arg(at)) => *bound[usize::from(*at)].get_or_insert(object) == object,
        Term::Var(Var::Local(_)) => true,
        Term::Constant(name) => focus.world.object(focus.scene, name) == Some(object),
    });
    fits.then_some(bound)
}

/// The input's tuple, unless the link names a constant that the scene lacks.
fn map_down(link: &Link, args: &[ObjectId], locals: &[ObjectId], focus: Focus) -> Option<Args> {
    let object = |term: &Term| match term {
        Term::Var(Var::Arg(at)) => Some(args[usize::from(*at)]),
        Term::Var(Var::Local(at)) => Some(locals[usize::from(*at)]),
        Term::Constant(name) => focus.world.object(focus.scene, name),
    };
    link.terms.iter().map(object).collect()
}
