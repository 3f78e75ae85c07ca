//! The tightest relation that holds of every true example, for where those are only some of what is true.

use std::time::Instant;

use itertools::Itertools;
use scale_core::{Definition, Examples, Network, Unit, World};
use scale_eval::Frame;
use scale_select::{Candidate, Level, Pool, Prices};

use super::clause::Clause;
use super::explore::Exploration;
use super::focus::Focus;
use super::{Links, Scope};
use crate::Control;
use crate::default::draft::Inventions;
use crate::default::knowledge::Knowledge;
use crate::default::naming::name_inventions;

/// A relation must save this many bits in naming the true examples.
const LEAST_SAVING: f64 = 4.0;

/// The network with one concept defined anew: by the fact, closure or clause that ties all its arguments together,
/// holds of every true example and of few others, and is the cheapest such. Nothing may rest on the concept.
pub fn tightest(world: &World, network: &Network, examples: &Examples, control: &Control) -> Option<Network> {
    let (id, labels, mut frame) =
        (network.find(&examples.name)?, examples.truths(), Frame::new(examples.tuples.clone()));
    let (mut knowledge, mut pool, mut inventions) =
        (Knowledge::new(world, network.clone()), Pool::default(), Inventions::default());
    (knowledge.above([id]).len() == 1).then_some(())?;
    Links::update(&mut knowledge, control, Instant::now());
    for proposal in knowledge.facts.iter().flat_map(|fact| fact.proposals(world, &examples.tuples, Level::Direct)) {
        pool.offer(&mut knowledge.columns(&mut frame), proposal);
    }
    let prices = Prices::new(examples.len(), labels.count(), pool.candidates.len());
    let (scope, focus) = (Scope::new(&knowledge, id, frame.tuples(), prices), Focus::new(&[], &labels));
    let clauses = Exploration::new(&scope, &focus, &labels, 3, 1.0).clauses().into_iter().flat_map(Clause::parts);
    pool.candidates.extend(clauses.flat_map(|clause| clause.candidates(&scope, &mut inventions)));
    pool.candidates.extend(scope.derived_candidates(&labels, true));
    let saving = |c: &Candidate| labels.count() as f64 * (labels.len() as f64 / c.column.count() as f64).log2();
    let price = |candidate: &Candidate| prices.of(candidate.length) - saving(candidate);
    let covers = |candidate: &Candidate| {
        let ties_all = candidate.feature.args().count_ones() as usize == examples.arity();
        let is_tight =
            2 * candidate.column.count() <= labels.len() + labels.count() && saving(candidate) >= LEAST_SAVING;
        ties_all && is_tight && !labels.without(&candidate.column).any()
    };
    let mut feature = pool.candidates.into_iter().filter(covers).min_by(|a, b| price(a).total_cmp(&price(b)))?.feature;
    inventions.realise(&mut feature, &mut |domains, unit| knowledge.invent(id, domains, unit));
    knowledge.define(id, Definition::Unit(Unit::all([(feature, true)])));
    let network = &knowledge.network;
    let taught = network.ids().filter(|&id| !network[id].invented).sorted_by_key(|&id| &network[id].name);
    let mut network = network.select(&network.beneath(taught).ok()?);
    name_inventions(&mut network);
    Some(network)
}
