//! Invents what lies between a concept and its relations: conjunctions under a quantifier or a count, and closures.
//!
//! A [`Focus`] picks the examples that the best sketch cannot tell apart. [`explore`] finds clauses that tell them
//! apart, the clauses join the pool, and the unit is searched for again. Description length decides what stays.

mod clause;
mod explore;
mod focus;
mod links;
mod survey;
mod table;

use std::sync::Arc;

use rustc_hash::FxHashSet;
use scale_core::{Bits, ConceptId, Domain, Evaluate, Feature, Predicate, Tuples};
use scale_eval::{Frame, Sweep};
use scale_select::{
    Bindings, Candidate, Kind, Length, Level, Link, Pool, Prices, Proposal, Search, Signature, Slot, Sort,
};

use self::clause::Clause;
use self::explore::Exploration;
use self::focus::Focus;
pub use self::links::Links;
use self::table::Join;
use super::define::{Best, improve};
use super::draft::Inventions;
use super::invent;
use super::knowledge::Knowledge;

/// The most searches for clauses that one set of labels gets, and the most in a row that may find nothing better.
const MOST_FOCI: usize = 12;
const PATIENCE: usize = 3;
/// The examples on which a closure is tried first.
const SCREENED: usize = 48;
/// A variable ranges over a whole scene only if that takes no more words than this, on average.
const SCENE_WORDS: usize = 4;
/// The most concepts, besides the links, that are tried on a new variable.
const MOST_CONCEPTS: usize = 256;
/// The most kinds of object that a variable may range over.
const MOST_KINDS: usize = 8;

/// What one concept's clauses may be made of.
pub struct Scope<'a> {
    knowledge: &'a Knowledge<'a>,
    tuples: &'a Arc<Tuples>,
    /// What each argument takes.
    sorts: Vec<Arc<Sort>>,
    links: Vec<&'a Link<'a>>,
    /// The concepts on offer that are no links.
    unlinked: Vec<&'a Signature>,
    derived: Vec<&'a Signature>,
    kinds: Vec<(&'a Kind, Arc<Sort>)>,
    prices: Prices,
}

impl<'a> Scope<'a> {
    /// All that is known, less what rests on concept `id`, whose examples are `tuples`.
    pub fn new(knowledge: &'a Knowledge<'a>, id: ConceptId, tuples: &'a Arc<Tuples>, prices: Prices) -> Scope<'a> {
        let (world, above) = (knowledge.world, knowledge.above([id]));
        let allowed = |predicate: &Predicate| {
            predicate.concept().is_none_or(|used| !above.contains(&used) && knowledge.inventors.get(&used) != Some(&id))
        };
        let unlinked = knowledge.offers.iter().enumerate().filter(|(at, _)| !knowledge.links.has_offer(*at));
        // In a lone scene, an object that no fact ties to the arguments is the same for every example.
        let is_small = Sweep::size(world, tuples) <= SCENE_WORDS * tuples.len();
        let sweeps = is_small && (world.scene_count() > 1 || world.relations().is_empty() && tuples.arity() > 1);
        let kind = |kind: &'a Kind| {
            let members: Vec<u32> = world.members(&kind.domain).ones().map(|object| object as u32).collect();
            (kind, Arc::new(Sort::of(world, &members)))
        };
        Scope {
            sorts: tuples.places.iter().map(|objects| Arc::new(Sort::of(world, objects))).collect(),
            links: knowledge.links.all().filter(|link| allowed(&link.predicate)).collect(),
            unlinked: unlinked
                .flat_map(|(_, offer)| &offer.signatures)
                .filter(|s| allowed(&s.predicate))
                .take(MOST_CONCEPTS)
                .collect(),
            derived: knowledge.links.derived().filter(|signature| allowed(&signature.predicate)).collect(),
            kinds: knowledge.kinds.iter().take(if sweeps { MOST_KINDS } else { 0 }).map(kind).collect(),
            knowledge,
            tuples,
            prices,
        }
    }

    /// What the variables of a join take.
    fn new_sorts(&self, join: &Join) -> Vec<Arc<Sort>> {
        match join {
            Join::Any(kind) => vec![self.kinds[*kind].1.clone()],
            Join::Link(link, slots) => {
                let places = slots.iter().zip(&self.links[*link].sorts);
                places.filter(|(slot, _)| **slot == Slot::Fresh).map(|(_, sort)| sort.clone()).collect()
            }
        }
    }

    /// What it costs to choose one of so many tests, beyond the price of a literal of the concept's own pool.
    fn choosing(&self, tests: usize) -> Length {
        let literal = self.prices.of(Length::literal(0.0)) / self.prices.of(Length::bits(1.0));
        Length::bits(((2.0 * tests.max(1) as f64).log2() - literal).max(0.0))
    }

    /// The unions and closures of the arguments. A closure is dear, so it must first tell something on a few examples.
    fn derived_candidates(&self, labels: &Bits, is_thorough: bool) -> Vec<Candidate> {
        let (mut pool, mut frame, domains) = (Pool::default(), Frame::new(self.tuples.clone()), self.domains());
        let (groups, rows): (Vec<u8>, Vec<u32>) = Focus::new(&[], labels).sample(labels, SCREENED).into_iter().unzip();
        let (mut few, bindings) = (Frame::new(self.tuples.pick(&rows)), Bindings::new(groups.iter().map(|&g| (g, 1))));
        let is_small = labels.len() * self.knowledge.world.object_count() <= 1 << 18;
        let mut tells = |feature: &Feature| {
            is_small || bindings.gain(&bindings.hits(&self.knowledge.columns(&mut few).column(feature))) > 4.0
        };
        let offered = self.derived.iter().filter(|s| is_thorough || is_small || s.predicate.concept().is_none());
        for proposal in offered.flat_map(|derived| derived.proposals(&domains, Level::Direct, &|_| false)) {
            if matches!(&proposal, Proposal::Feature(feature, _) if !self.expired() && tells(feature)) {
                pool.offer(&mut self.knowledge.columns(&mut frame), proposal);
            }
        }
        pool.candidates
    }

    fn expired(&self) -> bool {
        self.knowledge.links.expired()
    }

    fn domains(&self) -> Vec<Domain> {
        self.sorts.iter().map(|sort| sort.domain.clone()).collect()
    }

    /// Looks for a cheaper sketch: quickly, with one join, or thoroughly, with several and with disjunctions.
    pub fn improve(&self, search: &Search, is_thorough: bool, inventions: &mut Inventions, best: &mut Best) {
        if self.links.is_empty() && self.kinds.is_empty() {
            return;
        }
        let mut found = self.derived_candidates(search.labels, is_thorough);
        found.extend(
            best.sketch.inputs.iter().map(|input| input.0.clone()).filter(|c| inventions.is_read_by(&c.feature)),
        );
        let mut hunt = Hunt { scope: self, plain: search, found, known: FxHashSet::default(), inventions, best };
        if !hunt.found.is_empty() {
            hunt.refit(false);
        }
        let (depth, most, patience) = if is_thorough { (3, MOST_FOCI, PATIENCE) } else { (1, 2, 2) };
        let (mut tried, mut idle) = (Vec::new(), 0);
        while tried.len() < most && idle < if hunt.best.errors == 0 { 1 } else { patience } && !hunt.is_done() {
            let is_new = |focus: &Focus| focus.size() > 0 && !tried.contains(focus);
            let Some(focus) = foci(&hunt.search(), hunt.best).into_iter().find(is_new) else { return };
            let (before, exploration) = (hunt.best.price, Exploration::new(self, &focus, search.labels, depth));
            let mut is_wider = hunt.admit(exploration.clauses());
            if is_wider && exploration.is_conclusive() {
                hunt.refit(false);
            }
            is_wider |= !hunt.is_done() && hunt.admit(exploration.polished());
            if is_wider && !hunt.is_done() {
                hunt.refit(is_thorough);
            }
            idle = if hunt.best.price < before - 1.0 { 0 } else { idle + 1 };
            tried.push(focus);
        }
    }
}

/// The clauses found so far for one set of labels, and the best sketch over them.
struct Hunt<'a> {
    scope: &'a Scope<'a>,
    plain: &'a Search<'a>,
    found: Vec<Candidate>,
    known: FxHashSet<(Vec<(Feature, bool)>, bool)>,
    inventions: &'a mut Inventions,
    best: &'a mut Best,
}

impl Hunt<'_> {
    fn search(&self) -> Search<'_> {
        wider(self.plain, &self.found)
    }

    fn is_done(&self) -> bool {
        self.best.is_exact_within(4) || self.scope.expired()
    }

    /// Makes candidates of the clauses that are new, and says whether there were any.
    fn admit(&mut self, clauses: Vec<Clause>) -> bool {
        let before = self.found.len();
        for clause in clauses.into_iter().flat_map(Clause::parts).filter(|clause| self.known.insert(clause.key())) {
            self.found.extend(clause.candidates(self.scope, self.inventions));
        }
        self.found.len() > before
    }

    fn refit(&mut self, with_parts: bool) {
        let search = wider(self.plain, &self.found);
        improve(&search, self.best);
        if with_parts && !self.best.is_exact_within(4) {
            invent::disjunctions(&search, &self.scope.domains(), self.inventions, self.best);
        }
    }
}

fn wider<'a>(plain: &Search<'a>, found: &'a [Candidate]) -> Search<'a> {
    Search::new(plain.candidates.iter().copied().chain(found).collect(), plain.labels, plain.prices)
}

/// Where to look next, the likeliest first: within the answers of the best sketch, everywhere, and within the cells of
/// the most telling candidates.
fn foci(search: &Search, best: &Best) -> Vec<Focus> {
    let labels = search.labels;
    let telling: Vec<&Bits> = search.select(&[]).into_iter().map(|at| &*search.candidates[at].column).collect();
    let first = move |count: usize| Focus::new(&telling[..count.min(telling.len())], labels);
    [Focus::new(&[&best.sketch.answers(labels.len())], labels)].into_iter().chain([0, 3, 1, 6].map(first)).collect()
}
