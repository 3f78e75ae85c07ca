//! Draws the tuples that teach a concept.
//!
//! A *case* is one way in which a single condition decides a concept: it holds thanks to that condition, or is a
//! lookalike that fails only that one. Every case is sought in every scene until it has its share, so rare cases are
//! as well represented as the scenes allow. What is drawn for a concept is also offered to those built on it, and is
//! kept wherever it decides them too: that is how `legal_move` meets each way for an en passant capture to fail.

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;
use rustc_hash::{FxHashMap, FxHashSet};
use scale_core::{SceneId, World};

use crate::formula::{Args, Body, Count, Formula, Literal, Theory};
use crate::table::any_member;
use crate::truth::Truth;

/// The most tuples that a concept offers upwards in one scene.
const OFFERS: usize = 24;

/// Why a tuple was drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Source {
    /// It is one of the concept's own cases.
    Case,
    /// It is a case of a concept further down.
    Inherited,
    /// It is a true tuple with one argument changed, or with its arguments in another order.
    NearMiss,
    /// It meets all but two of the conditions of a conjunction, and may fail both.
    Partial,
    Random,
}

impl Source {
    /// The percentage of a concept's examples that come from here with this label, if there are enough.
    fn share(self, label: bool) -> u32 {
        match (self, label) {
            (Source::Case, _) => 22,
            (Source::Inherited, _) => 15,
            (Source::NearMiss | Source::Partial, false) => 12,
            (Source::Random, false) => 6,
            (Source::NearMiss | Source::Partial | Source::Random, true) => 3,
        }
    }
}

/// A tuple with its true label.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Draw {
    pub scene: SceneId,
    pub args: Args,
    pub label: bool,
    source: Source,
    /// The case, numbered across all concepts.
    case: u32,
}

/// Where to look for one node's examples.
#[derive(Default)]
struct Plan {
    cases: Vec<(u32, Formula)>,
    /// The cases of its conditions, where they decide it. Left to inheritance, those of a rare concept are missed.
    lower_cases: Vec<(u32, Formula)>,
    pivots: Vec<(Literal, Formula)>,
}

/// Draws examples from scenes.
pub(crate) struct Sampler<'a> {
    theory: &'a Theory,
    plans: Vec<Plan>,
    /// The number of examples wanted of a concept in each scene.
    pace: f64,
}

impl<'a> Sampler<'a> {
    pub fn new(theory: &'a Theory, pace: f64) -> Sampler<'a> {
        let mut numbers = 1..;
        let mut plan = |formula: &Formula| {
            let (pivots, mut cases) = (formula.pivots(), vec![formula.clone()]);
            cases.extend(cases_of(formula));
            cases.extend(twin_failures(theory, formula));
            cases.sort();
            cases.dedup();
            let lower = pivots.iter().flat_map(|(literal, context)| lower_cases(theory, literal, context)).collect();
            let mut number = |cases: Vec<Formula>| cases.into_iter().zip(&mut numbers).map(|(c, n)| (n, c)).collect();
            Plan { cases: number(cases), lower_cases: number(lower), pivots }
        };
        let plans = theory.nodes.iter().map(|node| match &node.body {
            Body::Concept(concept) => plan(&concept.formula),
            _ => Plan::default(),
        });
        Sampler { theory, plans: plans.collect(), pace }
    }

    /// The draws of each node from some of a world's scenes.
    pub fn draw(&self, world: &World, scenes: &[SceneId], rng: ChaCha8Rng) -> Vec<Vec<Draw>> {
        let nodes = self.plans.len();
        let (truth, pools, offers) =
            (Truth::new(self.theory, world), vec![Pool::default(); nodes], vec![vec![]; nodes]);
        let mut walk = Walk { sampler: self, truth, rng, pools, offers, wanted: 0.0 };
        for &scene in scenes {
            walk.truth.load(scene);
            walk.wanted += self.pace;
            (0..nodes).for_each(|node| walk.visit(node));
        }
        walk.pools.into_iter().map(|pool| pool.draws).collect()
    }
}

/// For each literal, the two cases in which it alone decides a formula.
fn cases_of(formula: &Formula) -> impl Iterator<Item = Formula> + use<> {
    formula.pivots().into_iter().flat_map(|(literal, context)| {
        let literal = Formula::Literal(literal);
        [literal.negated(), literal].map(|part| Formula::all([part, context.clone()]))
    })
}

/// The cases of the concept that a literal reads, each within a `context`.
fn lower_cases(theory: &Theory, literal: &Literal, context: &Formula) -> Vec<Formula> {
    let Body::Concept(concept) = &theory.nodes[literal.node].body else { return Vec::new() };
    let is_compound = concept.formula.parts().1.len() > 1;
    let within = |case: Formula| Formula::all([case.renamed(&literal.vars), context.clone()]);
    let mut cases: Vec<Formula> = cases_of(&concept.formula).filter(|_| is_compound).map(within).collect();
    cases.sort();
    cases.dedup();
    cases
}

/// Where a conjunction asks one concept of two tuples, the cases in which both fail for the same reason. Without them
/// a learner may test the reason on one side only, and infer the other from a likeness between the two.
fn twin_failures(theory: &Theory, formula: &Formula) -> Vec<Formula> {
    let Formula::All(parts) = formula else { return Vec::new() };
    let twins = parts.windows(2).enumerate().find_map(|(at, pair)| match pair {
        [Formula::Literal(a), Formula::Literal(b)] if a.node == b.node && a.sign && b.sign => Some((at, [a, b])),
        _ => None,
    });
    let Some((at, twins)) = twins else { return Vec::new() };
    let Body::Concept(concept) = &theory.nodes[twins[0].node].body else { return Vec::new() };
    let both_fail = |(literal, context): (Literal, Formula)| {
        let failure = Formula::all([Formula::Literal(literal).negated(), context]);
        let others = parts[..at].iter().chain(&parts[at + 2..]).cloned();
        Formula::all(twins.map(|twin| failure.renamed(&twin.vars)).into_iter().chain(others))
    };
    concept.formula.pivots().into_iter().map(both_fail).collect()
}

#[derive(Clone, Default)]
struct Pool {
    draws: Vec<Draw>,
    counts: FxHashMap<(Source, u32), u32>,
}

impl Pool {
    fn count(&self, source: Source, case: u32) -> f64 {
        self.counts.get(&(source, case)).map_or(0.0, |&count| f64::from(count))
    }
}

/// A pass through some scenes.
struct Walk<'a> {
    sampler: &'a Sampler<'a>,
    truth: Truth<'a>,
    rng: ChaCha8Rng,
    pools: Vec<Pool>,
    /// What each node drew in this scene, with the case that it shows.
    offers: Vec<Vec<(u32, Args)>>,
    /// The number of examples wanted of a concept from the scenes so far.
    wanted: f64,
}

impl Walk<'_> {
    fn visit(&mut self, node: usize) {
        self.offers[node].clear();
        match &self.sampler.theory.nodes[node].body {
            Body::Concept(_) => {
                self.inherit(node);
                self.draw_cases(node);
                self.draw_partial(node);
                self.draw_others(node);
            }
            Body::Count(count) => self.offers[node] = self.decisive_witnesses(count, node),
            Body::Test(_) | Body::Among(_) | Body::Function(_) | Body::Given(_) => {}
        }
    }

    fn keep(&mut self, node: usize, args: Args, source: Source, case: u32) {
        let (scene, label) = (self.truth.situation().scene, self.truth.holds(node, &args));
        self.pools[node].draws.push(Draw { scene, args, label, source, case });
        *self.pools[node].counts.entry((source, case)).or_default() += 1;
    }

    /// How many more draws of one kind to try in this scene, to keep up a share of the examples.
    fn arrears(&self, node: usize, source: Source, case: u32, share: f64) -> usize {
        let most = 2.0 + (self.sampler.pace * share).ceil();
        (self.wanted * share - self.pools[node].count(source, case)).ceil().clamp(0.0, most) as usize
    }

    fn draw_cases(&mut self, node: usize) {
        let (concept, ranges) = (self.sampler.theory.definition(node), self.truth.ranges(node));
        let plan = &self.sampler.plans[node];
        let own =
            plan.cases.iter().map(|case| (case, Source::Case, if case.1 == concept.formula { 0.5 } else { 0.25 }));
        let lower = plan.lower_cases.iter().map(|case| (case, Source::Inherited, 0.03));
        for ((case, formula), source, share) in own.chain(lower) {
            for _ in 0..self.arrears(node, source, *case, share) {
                let found = self.truth.draw(&[&concept.scope, formula], concept.domains.len(), &ranges, &mut self.rng);
                let Some(args) = found.filter(|&args| !self.offers[node].contains(&(*case, args))) else { break };
                self.keep(node, args, source, *case);
                self.offers[node].push((*case, args));
            }
        }
    }

    /// Completes the tuples of the concept's conditions in such a way that they decide it.
    fn inherit(&mut self, node: usize) {
        let (concept, all) = (self.sampler.theory.definition(node), self.truth.ranges(node));
        for (literal, context) in &self.sampler.plans[node].pivots {
            for at in 0..self.offers[literal.node].len() {
                let ((case, offered), mut ranges) = (self.offers[literal.node][at], all);
                literal.vars.iter().zip(offered).for_each(|(&var, object)| ranges[usize::from(var)] &= 1 << object);
                let found = self.truth.draw(&[&concept.scope, context], concept.domains.len(), &ranges, &mut self.rng);
                let Some(args) = found else { continue };
                if self.arrears(node, Source::Inherited, case, 0.04) > 0 {
                    self.keep(node, args, Source::Inherited, case);
                }
                self.offers[node].push((case, args));
            }
        }
        if self.offers[node].len() > OFFERS {
            self.offers[node].sort_by_cached_key(|&(case, _)| self.pools[node].count(Source::Inherited, case) as u32);
            self.offers[node].truncate(OFFERS);
        }
    }

    /// The tuples of a count for which what its concept drew is the deciding witness, or would have been.
    fn decisive_witnesses(&self, count: &Count, node: usize) -> Vec<(u32, Args)> {
        let counted = self.sampler.theory.nodes[node].arity;
        let decisive = |&(case, tuple): &(u32, Args)| {
            let mut args = count.body.unbind(&tuple)?;
            let offered = args[counted];
            let others = self.truth.situation().objects().filter(|&object| {
                args[counted] = object;
                object != offered && self.truth.holds(count.body.node, &count.body.bind(&args))
            });
            let tied = others.take(count.needed).count() == count.needed - 1;
            args[counted] = 0;
            tied.then_some((case, args))
        };
        self.offers[count.body.node].iter().filter_map(decisive).collect()
    }

    fn draw_partial(&mut self, node: usize) {
        let (concept, ranges) = (self.sampler.theory.definition(node), self.truth.ranges(node));
        let Formula::All(parts) = &concept.formula else { return };
        for _ in 0..self.arrears(node, Source::Partial, 0, 0.3) {
            let mut kept: Vec<&Formula> = parts.iter().collect();
            kept.shuffle(&mut self.rng);
            kept.truncate(parts.len().saturating_sub(2).max(1));
            kept.push(&concept.scope);
            if let Some(args) = self.truth.draw(&kept, concept.domains.len(), &ranges, &mut self.rng) {
                self.keep(node, args, Source::Partial, 0);
            }
        }
    }

    fn draw_others(&mut self, node: usize) {
        let (concept, ranges) = (self.sampler.theory.definition(node), self.truth.ranges(node));
        for _ in 0..self.arrears(node, Source::Random, 0, 0.4) {
            let found = self.truth.draw(&[&concept.scope], concept.domains.len(), &ranges, &mut self.rng);
            let Some(args) = found else { return };
            self.keep(node, args, Source::Random, 0);
        }
        for _ in 0..self.arrears(node, Source::NearMiss, 0, 0.3) {
            if let Some(args) = self.near_miss(node).filter(|args| self.truth.in_scope(node, args)) {
                self.keep(node, args, Source::NearMiss, 0);
            }
        }
    }

    fn near_miss(&mut self, node: usize) -> Option<Args> {
        let (arity, table) = (self.sampler.theory.nodes[node].arity, self.truth.table(node));
        let mut args = table.any_tuple(&mut self.rng).filter(|_| arity > 0)?;
        let place = self.rng.random_range(0..arity);
        match self.rng.random_range(0..10) {
            0 if arity > 1 => args[..arity].shuffle(&mut self.rng),
            1 if arity > 1 => args[place] = args[(place + self.rng.random_range(1..arity)) % arity],
            2..4 => args[place] = table.any_tuple(&mut self.rng)?[self.rng.random_range(0..arity)],
            4..7 => {
                // An object that meets one of the conditions in some other way, such as the other king.
                let (literal, _) = self.sampler.plans[node].pivots.choose(&mut self.rng)?;
                let (other, at) =
                    (self.truth.table(literal.node).any_tuple(&mut self.rng)?, place % literal.vars.len().max(1));
                args[usize::from(*literal.vars.get(at)?)] = other[at];
            }
            _ => args[place] = any_member(self.truth.ranges(node)[place], &mut self.rng)?,
        }
        Some(args)
    }
}

/// Up to `wanted` different draws: each source has its share, which its cases take in turns.
pub(crate) fn choose(mut draws: Vec<Draw>, wanted: usize, rng: &mut ChaCha8Rng) -> Vec<Draw> {
    draws.shuffle(rng);
    sort_by_turn(&mut draws, |draw| (draw.source, draw.label, draw.case), |_, turn| turn);
    sort_by_turn(
        &mut draws,
        |draw| (draw.source, draw.label, 0),
        |d, turn| (100 * turn + 50) / d.source.share(d.label),
    );
    let mut seen = FxHashSet::default();
    draws.into_iter().filter(|draw| seen.insert((draw.scene, draw.args))).take(wanted).collect()
}

/// Sorts by a function of each draw and of how many of its group come before it.
fn sort_by_turn(draws: &mut [Draw], group: fn(&Draw) -> (Source, bool, u32), key: fn(&Draw, u32) -> u32) {
    let mut turns = FxHashMap::<_, u32>::default();
    let turn = |draw: &Draw| (key(draw, *turns.entry(group(draw)).and_modify(|turn| *turn += 1).or_default()), *draw);
    let mut keyed: Vec<(u32, Draw)> = draws.iter().map(turn).collect();
    keyed.sort_by_key(|&(key, _)| key);
    draws.iter_mut().zip(keyed).for_each(|(place, (_, draw))| *place = draw);
}
