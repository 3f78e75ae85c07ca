//! Invents what lies between a concept and its relations: conjunctions under a quantifier or a count, and closures.
//!
//! A [`Focus`] picks the examples that the best sketch cannot tell apart. [`explore`] finds clauses that tell them
//! apart, the clauses join the pool, and the unit is searched for again. Description length decides what stays.

mod clause;
mod explore;
mod focus;
mod hunt;
mod links;
mod seeded;
mod survey;
mod table;
mod theory;
mod tightest;

use std::hash::BuildHasher;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use scale_core::{Bits, ConceptId, Domain, Evaluate, Feature, Predicate, Tuples};
use scale_eval::{Frame, Sweep};
use scale_select::{
    Bindings, Candidate, Kind, Length, Level, Link, Pool, Prices, Proposal, Search, Signature, Slot, Sort,
};

use self::focus::Focus;
use self::hunt::Hunt;
pub use self::links::Links;
use self::table::Join;
pub use self::tightest::tightest;
use super::define::Best;
use super::draft::Inventions;
use super::knowledge::Knowledge;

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
    /// The bits of a literal of the concept's own pool. A literal of a clause is chosen among fewer, and costs less.
    literal: f64,
    /// Tells the concept, and the offers that it can use, from others.
    digest: u64,
}

impl<'a> Scope<'a> {
    /// All that is known, less what rests on concept `id`, whose examples are `tuples`.
    pub fn new(knowledge: &'a Knowledge<'a>, id: ConceptId, tuples: &'a Arc<Tuples>, prices: Prices) -> Scope<'a> {
        let (world, above) = (knowledge.world, knowledge.above([id]));
        let allowed = |predicate: &Predicate| {
            predicate.concept().is_none_or(|used| !above.contains(&used) && knowledge.inventors.get(&used) != Some(&id))
        };
        let unlinked = knowledge.offers.iter().enumerate().filter(|(at, _)| !knowledge.links.has_offer(*at));
        let is_small = Sweep::size(world, tuples) <= SCENE_WORDS * tuples.len();
        let sweeps = is_small && knowledge.may_sweep(tuples);
        let kind = |kind: &'a Kind| {
            let members: Vec<u32> = world.members(&kind.domain).ones().map(|object| object as u32).collect();
            (kind, Arc::new(Sort::of(world, &members)))
        };
        let sort = |objects: &Vec<u32>| {
            let mut sort = Sort::of(world, objects);
            sort.is_quantity = links::is_quantity(knowledge, &sort);
            Arc::new(sort)
        };
        let usable = knowledge.offers.iter().positions(|offer| offer.signatures.iter().any(|s| allowed(&s.predicate)));
        Scope {
            digest: FxBuildHasher.hash_one((id, usable.collect_vec())),
            literal: prices.of(Length::literal(0.0)) / prices.of(Length::bits(1.0)),
            sorts: tuples.places.iter().map(sort).collect(),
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

    /// The bits of a length, before any discount.
    fn bits(&self, length: Length) -> f64 {
        f64::from(length.literals) * self.literal + length.bits
    }

    /// Whether a join leads from a category back to everything that has it, and so to the objects of other examples.
    fn is_detour(&self, join: &Join) -> bool {
        let Join::Link(link, slots) = join else { return false };
        let (link, places) = (self.links[*link], |fresh| slots.iter().positions(move |s| (*s == Slot::Fresh) == fresh));
        let Some(entry) = places(false).max_by_key(|&place| link.sorts[place].size()) else { return false };
        let leads_back =
            |sort: &Sort| sort.size() > link.sorts[entry].size() && self.sorts.iter().any(|arg| arg.meets(sort));
        !link.sorts[entry].names.is_empty() && places(true).any(|place| leads_back(&link.sorts[place]))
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
        let digest = FxBuildHasher.hash_one((self.digest, search.labels, search.candidates.len(), is_thorough));
        let is_settled = self.knowledge.links.searched().get(&digest).is_some_and(|&errors| best.errors <= errors);
        if !is_settled {
            Hunt::new(self, search, is_thorough, inventions, best).run();
            self.knowledge.links.searched().insert(digest, best.errors);
        }
    }
}

/// The bits that it takes to go on, and to choose among things that each cost so many further bits.
fn choosing(further: impl Iterator<Item = f64>) -> f64 {
    1.0 + further.map(|bits| (-bits).exp2()).sum::<f64>().max(1.0).log2()
}
