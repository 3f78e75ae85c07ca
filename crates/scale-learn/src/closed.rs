//! Learns from true tuples alone, taking all others to be false without listing them.
//!
//! The first false examples are drawn: near misses of the true ones, and tuples at random. After that each definition
//! is asked for tuples that it accepts. Any that the data does not list is false, and the concept is learned again.

mod space;

use std::time::Instant;

use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use scale_core::{Data, Examples, Network, Origin, Reason, Status, Support, Tuples, World};
use scale_eval::Evaluator;
use tracing::debug;

use self::space::{Space, Tuple};
use crate::{Control, DefaultRecipe, Finding, FindingKind, Outcome, Work};

/// The most times that the concepts are learned.
const ROUNDS: usize = 6;
/// The false examples drawn for each true one, and besides those.
const DRAWN: (usize, usize) = (2, 400);
/// The most false examples drawn for one concept.
const MOST_DRAWN: usize = 1 << 16;
/// The most tuples named in a finding.
const NAMED: usize = 20;
/// Where an example comes from that the data does not list.
const PRESUMED: Origin = Origin { source: u32::MAX, line: 0 };

/// Defines a concept anew so that it holds of all its true examples, if some relation does.
pub type Tightest = fn(&World, &Network, &Examples, &Control) -> Option<Network>;

/// One concept that is true or false, with its examples so far.
struct Closed<'d> {
    /// Its place among the concepts of the data.
    place: usize,
    space: Space<'d>,
    examples: Examples,
    listed: FxHashSet<Tuple>,
    /// The tuples of all its examples.
    seen: FxHashSet<Tuple>,
    random: ChaCha8Rng,
    /// Whether it has been given counterexamples to a definition that already had errors.
    is_corrected: bool,
}

/// Runs the recipe on the data and on false examples. A choice has no false tuples, and is learned as it is.
pub fn learn(recipe: &DefaultRecipe, data: &Data, tightest: Tightest) -> Outcome {
    let (started, world) = (Instant::now(), &*data.world);
    let places = data.concepts.iter().positions(|examples| !examples.is_choice() && examples.truths().any());
    let mut concepts: Vec<Closed> =
        places.collect_vec().into_par_iter().map(|place| Closed::new(data, place, recipe.seed)).collect();
    let (mut work, mut last) = (Work::default(), None::<(Outcome, Vec<Vec<Tuple>>)>);
    for round in 1..=ROUNDS {
        let mut all = data.clone();
        concepts.iter().for_each(|concept| all.concepts[concept.place] = concept.examples.clone());
        let outcome = DefaultRecipe { closed_world: false, ..recipe.after(started) }.run(&all);
        work += outcome.work;
        // A round that was cut short knows less than the one before it.
        if let (true, Some((earlier, _))) = (outcome.stopped, &mut last) {
            earlier.stopped = true;
            break;
        }
        let (evaluator, network) = (Evaluator::new(world), &outcome.network);
        let unlisted: Vec<_> = concepts.par_iter_mut().map(|concept| concept.unlisted(&evaluator, network)).collect();
        let goes_on = round < ROUNDS && !recipe.control.expired(started);
        let corrections = concepts.iter_mut().zip(&unlisted).filter(|_| goes_on);
        let added: usize = corrections.map(|(concept, tuples)| concept.correct(network, tuples)).sum();
        debug!(round, added, "checked against the closed world");
        last = Some((outcome, unlisted));
        if added == 0 {
            break;
        }
    }
    let (mut outcome, unlisted) = last.expect("there is at least one round");
    outcome.findings.retain_mut(|finding| keeps_to_listed(&mut finding.kind));
    for (concept, mut unlisted) in concepts.iter_mut().zip(unlisted) {
        let is_lost = !outcome.stopped && concept.is_lost(world, &outcome.network);
        let loosened = is_lost.then(|| tightest(world, &outcome.network, &concept.examples, &recipe.control)).flatten();
        if let Some(mut network) = loosened {
            let id = network.find(&concept.examples.name).expect("it has just been defined");
            network[id].reason = Some(Reason::TooFewExamples);
            unlisted = concept.unlisted(&Evaluator::new(world), &network);
            outcome.network = network;
            let is_stale = |f: &Finding| f.concept == concept.examples.name || matches!(f.kind, FindingKind::Rivals(_));
            outcome.findings.retain(|finding| !is_stale(finding));
        } else if unlisted.is_empty() {
            continue;
        }
        concept.report(world, unlisted, &mut outcome);
    }
    Outcome { work, ..outcome }
}

/// Drops the cases that have no place in a file, and says whether the finding still has any.
fn keeps_to_listed(kind: &mut FindingKind) -> bool {
    match kind {
        FindingKind::Suspects(origins) | FindingKind::Kept(origins) => {
            origins.retain(|&origin| origin != PRESUMED);
            !origins.is_empty()
        }
        FindingKind::Contradictions(pairs) | FindingKind::Indistinguishable(pairs) => {
            pairs.retain(|&(a, b)| a != PRESUMED && b != PRESUMED);
            !pairs.is_empty()
        }
        _ => true,
    }
}

impl<'d> Closed<'d> {
    fn new(data: &'d Data, place: usize, seed: u64) -> Closed<'d> {
        let (examples, mut random) = (&data.concepts[place], ChaCha8Rng::seed_from_u64(seed));
        random.set_stream(place as u64);
        let tuple = |row| space::tuple(&examples.tuples, row);
        let listed: FxHashSet<Tuple> = examples.truths().ones().map(tuple).collect();
        let space = Space::new(data, examples);
        let drawn = space.draw((DRAWN.0 * listed.len() + DRAWN.1).min(MOST_DRAWN), &listed, &mut random);
        let (seen, examples) = ((0..examples.len()).map(tuple).collect(), examples.clone());
        let mut closed = Closed { place, space, examples, listed, seen, random, is_corrected: false };
        closed.add(&drawn, usize::MAX);
        closed
    }

    /// Makes false examples of at most `most` tuples that are new, and returns their number.
    fn add(&mut self, tuples: &[Tuple], most: usize) -> usize {
        let before = self.examples.len();
        for tuple in tuples.iter().filter(|&tuple| self.seen.insert(tuple.clone())).take(most) {
            self.examples.tuples.push(tuple[0], &tuple[1..]);
            self.examples.labels.push(0);
            self.examples.origins.push(PRESUMED);
            self.examples.positions.push(u32::MAX);
        }
        self.examples = self.examples.sorted();
        self.examples.len() - before
    }

    /// Tuples that its definition accepts though they are not listed, at random.
    fn unlisted(&mut self, evaluator: &Evaluator, network: &Network) -> Vec<Tuple> {
        let Some(id) = network.find(&self.examples.name) else { return Vec::new() };
        let mut found = self.space.accepted(evaluator, network, id, &self.examples.tuples, &mut self.random);
        found.retain(|tuple| !self.listed.contains(tuple));
        found.shuffle(&mut self.random);
        found
    }

    /// Adds counterexamples, and returns their number. Where no definition avoids them, more would only drown the
    /// true examples.
    fn correct(&mut self, network: &Network, unlisted: &[Tuple]) -> usize {
        let is_exact = network.find(&self.examples.name).is_some_and(|id| network[id].status == Status::Exact);
        if !is_exact && std::mem::replace(&mut self.is_corrected, true) {
            return 0;
        }
        self.add(unlisted, (self.listed.len() / 4).max(16))
    }

    /// Whether its definition misses most of the true examples.
    fn is_lost(&self, world: &World, network: &Network) -> bool {
        let (Some(id), rows) = (network.find(&self.examples.name), self.examples.truths()) else { return false };
        let tuples = self.examples.tuples.pick(&rows.ones().map(|row| row as u32).collect_vec());
        let found = Evaluator::new(world).answers(network, id, &tuples).into_iter().filter(|given| given.answer == 1);
        2 * found.count() < tuples.len()
    }

    /// Makes the concept's counts and status say that it accepts `unlisted`, and names some of those.
    fn report(&mut self, world: &World, mut unlisted: Vec<Tuple>, outcome: &mut Outcome) {
        let Some(id) = outcome.network.find(&self.examples.name) else { return };
        self.add(&unlisted, MOST_DRAWN);
        let (examples, answers) =
            (&self.examples, Evaluator::new(world).answers(&outcome.network, id, &self.examples.tuples));
        let outcomes = || {
            answers
                .iter()
                .zip(&examples.labels)
                .map(|(given, &label)| (given.answer, given.score, given.answer == label))
        };
        let (concept, errors) = (&mut outcome.network[id], outcomes().filter(|outcome| !outcome.2).count() as u32);
        let (positives, tallies) = (examples.truths().count() as u32, Support::calibrate(outcomes()));
        concept.support = Support { examples: examples.len() as u32, positives, errors, tallies };
        if errors == 0 {
            (concept.status, concept.reason) = (Status::Exact, None);
            return;
        } else if concept.definition.features().next().is_some() {
            concept.status = Status::Approximate;
        }
        if matches!(concept.reason, None | Some(Reason::MissingStep(_))) {
            concept.reason = Some(Reason::MissingStep(errors));
        }
        unlisted.truncate(NAMED);
        let mut named = Tuples::new(examples.arity());
        unlisted.iter().sorted().for_each(|tuple| named.push(tuple[0], &tuple[1..]));
        outcome.findings.push(Finding { concept: examples.name.clone(), kind: FindingKind::Unlisted(named) });
    }
}
