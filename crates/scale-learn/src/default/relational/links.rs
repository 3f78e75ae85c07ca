//! The relations that clauses may join: facts, their unions and closures, and concepts that facts confine.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scale_core::{Concept, Domain, Feature, Predicate, Relation, Tuples, Unit, Var};
use scale_select::{Link, Signature, Sort};

use crate::Control;
use crate::default::knowledge::Knowledge;

/// A derived link may have this many tuples for each object and fact of the world.
const GROWTH: usize = 8;
/// Facts of one kind are united in pairs if there are no more than this.
const MOST_UNITED: usize = 4;
/// The most facts that are taken in both directions, and the most closures.
const MOST_DERIVED: usize = 12;
/// What a union costs beyond a plain test, and a closure.
const UNION_BITS: f64 = 4.0;
const CLOSURE_BITS: f64 = 5.0;

/// Made when the first concept needs it, and brought up to date before each search.
#[derive(Default)]
pub struct Links<'w> {
    /// The hold on the run, and when it began.
    watch: Option<(&'w Control, Instant)>,
    given: Option<Vec<Link<'w>>>,
    /// Unions and closures of facts, as plain inputs.
    derived: Vec<Signature>,
    /// For each offer, its link and its closure.
    offered: Vec<(Option<Link<'w>>, Option<Signature>)>,
    /// The errors that each search ended with, by a digest of all that it was given.
    searched: Mutex<FxHashMap<u64, usize>>,
}

impl<'w> Links<'w> {
    /// Reads the offers that are new, and drops those withdrawn.
    pub fn update(knowledge: &mut Knowledge<'w>, control: &'w Control, started: Instant) {
        let mut links = Links { watch: Some((control, started)), ..std::mem::take(&mut knowledge.links) };
        if links.given.is_none() {
            links.read_facts(knowledge);
        }
        let known = &*knowledge;
        links.offered.par_extend(known.offers[links.offered.len()..].par_iter().map(|offer| {
            let link = match offer.signatures.as_slice() {
                [only] if !known.network[offer.concept].invented && only.domains.len() > 1 => listed(known, only),
                _ => None,
            };
            let closure = link.as_ref().and_then(closure);
            (link, closure)
        }));
        let withdrawn = links.offered.iter_mut().zip(&known.offers).filter(|(_, offer)| offer.signatures.is_empty());
        withdrawn.for_each(|(entry, _)| *entry = (None, None));
        knowledge.links = links;
    }

    /// Whether the run should end now.
    pub fn expired(&self) -> bool {
        self.watch.is_some_and(|(control, started)| control.expired(started))
    }

    /// What earlier searches came to.
    pub fn searched(&self) -> MutexGuard<'_, FxHashMap<u64, usize>> {
        self.searched.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Every link.
    pub fn all(&self) -> impl Iterator<Item = &Link<'w>> {
        self.given.iter().flatten().chain(self.offered.iter().filter_map(|entry| entry.0.as_ref()))
    }

    /// The unions and closures, which no other effort offers.
    pub fn derived(&self) -> impl Iterator<Item = &Signature> {
        self.derived.iter().chain(self.offered.iter().filter_map(|entry| entry.1.as_ref()).take(MOST_DERIVED))
    }

    /// Whether the offer with this index has a link.
    pub fn has_offer(&self, at: usize) -> bool {
        self.offered.get(at).is_some_and(|entry| entry.0.is_some())
    }

    fn read_facts(&mut self, knowledge: &mut Knowledge<'w>) {
        let world = knowledge.world;
        let fact =
            |(name, relation)| Link::new(world, Predicate::Fact(Clone::clone(name)), Cow::Borrowed(relation), 0.0);
        let mut given: Vec<Link<'w>> = world.relations().iter().filter_map(fact).collect();
        let sorts = given.iter_mut().flat_map(|link| &mut link.sorts).filter(|sort| sort.is_quantity);
        sorts.for_each(|sort| Arc::make_mut(sort).is_quantity = is_quantity(knowledge, sort));
        // These enter the network now so that they can be evaluated. Like any invention, they leave it if unused.
        for (domains, unit) in unions(&given) {
            let id = knowledge.add(Concept { invented: true, ..Concept::new("", domains.clone(), unit) });
            let union =
                Signature { predicate: Predicate::Concept(id), domains, symmetries: Vec::new(), bits: UNION_BITS };
            given.extend(listed(knowledge, &union));
            self.derived.push(union);
        }
        let closures: Vec<Signature> = given.iter().filter_map(closure).take(MOST_DERIVED).collect();
        given.extend(closures.iter().filter_map(|closure| listed(knowledge, closure)));
        self.derived.extend(closures);
        self.given = Some(given);
    }
}

/// Whether a sort's numbers measure something, and are not the names of what some fact is about.
pub fn is_quantity(knowledge: &Knowledge, sort: &Sort) -> bool {
    sort.is_quantity && !knowledge.facts.iter().any(|fact| fact.sorts[0].identifies(sort))
}

/// The link of a predicate, if facts confine it and its tuples are not too many.
fn listed<'w>(knowledge: &Knowledge, signature: &Signature) -> Option<Link<'w>> {
    let (world, arity) = (knowledge.world, signature.domains.len());
    let atom = Feature::atom(signature.predicate.clone(), (0..arity as u8).map(Var::Arg));
    (knowledge.evaluator.confined(&knowledge.network, &atom, true) == atom.args()).then_some(())?;
    let facts: usize = world.relations().values().map(|relation| relation.tuples().len()).sum();
    let scenes = Tuples { scenes: (0..world.scene_count() as u32).collect(), places: Vec::new() };
    let (domains, limit) = (vec![Domain::Anything; arity], GROWTH * (facts + world.object_count()));
    let tuples =
        knowledge.evaluator.solve_within(&knowledge.network, &[(atom, true)], &scenes, &domains, limit)?.tuples;
    let cells: Vec<_> = (0..tuples.len()).flat_map(|row| tuples.places.iter().map(move |place| place[row])).collect();
    Link::new(world, signature.predicate.clone(), Cow::Owned(Relation::new(arity, &cells)), signature.bits)
}

/// The closure of a binary link, if two of its steps lead somewhere that one does not.
fn closure(link: &Link) -> Option<Signature> {
    let steps = Some(&*link.relation).filter(|relation| relation.arity() == 2)?;
    let onward = |step: &[u32]| {
        steps.with(0, step[1]).take(64).any(|next| next[1] != step[0] && !steps.contains(&[step[0], next[1]]))
    };
    let spread = steps.tuples().step_by(steps.tuples().len().div_ceil(1024));
    (link.sorts[0].meets(&link.sorts[1]) && spread.into_iter().any(onward)).then(|| Signature {
        predicate: Predicate::Closure(link.predicate.clone().into()),
        domains: link.sorts.iter().map(|sort| sort.domain.clone()).collect(),
        symmetries: Vec::new(),
        bits: link.bits + CLOSURE_BITS,
    })
}

/// Unions of binary facts between the same kinds of thing, and of a fact with its own reverse.
fn unions(facts: &[Link]) -> Vec<(Vec<Domain>, Unit)> {
    let atom = |link: &Link, order: [u8; 2]| (Feature::atom(link.predicate.clone(), order.map(Var::Arg)), true);
    let is_inward = |link: &Link| link.sorts[0].meets(&link.sorts[1]);
    let alike = |a: &Link, b: &Link| match is_inward(a) && is_inward(b) {
        true => a.sorts.iter().cartesian_product(&b.sorts).any(|(a, b)| a.meets(b)),
        false => a.sorts.iter().zip(&b.sorts).all(|(a, b)| a.meets(b)),
    };
    let binary = || facts.iter().filter(|link| link.sorts.len() == 2);
    let mut kinds: Vec<Vec<&Link>> = Vec::new();
    for link in binary() {
        match kinds.iter_mut().find(|kind| alike(kind[0], link)) {
            Some(kind) => kind.push(link),
            None => kinds.push(vec![link]),
        }
    }
    let mut groups: Vec<Vec<&Link>> = Vec::new();
    for kind in kinds {
        groups.extend(kind.iter().copied().combinations(2).filter(|_| kind.len() <= MOST_UNITED));
        groups.extend((kind.len() > 2).then_some(kind));
    }
    let domains = |links: &[&Link], places: &[usize]| {
        let all = links.iter().cartesian_product(places).map(|(link, &place)| link.sorts[place].domain.clone());
        all.reduce(wider).expect("a union has members")
    };
    let united = groups.iter().take(MOST_DERIVED).map(|links| {
        (vec![domains(links, &[0]), domains(links, &[1])], Unit::any(links.iter().map(|link| atom(link, [0, 1]))))
    });
    let one_way = |link: &&Link| link.relation.tuples().take(64).all(|t| !link.relation.contains(&[t[1], t[0]]));
    let few = binary().filter(|link| is_inward(link)).count() <= MOST_UNITED;
    let undirected = binary().filter(|link| few && is_inward(link)).filter(one_way);
    let both_ways = |link| (vec![domains(&[link], &[0, 1]); 2], Unit::any([atom(link, [0, 1]), atom(link, [1, 0])]));
    united.chain(undirected.map(both_ways)).collect()
}

fn wider(a: Domain, b: Domain) -> Domain {
    match (a.includes(&b), b.includes(&a)) {
        (true, _) => a,
        (_, true) => b,
        _ => Domain::Objects,
    }
}
