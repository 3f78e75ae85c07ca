//! Learns from very many examples by searching a sample and checking on all.
//!
//! What the check finds wrong joins the sample for another search: every mistake if they are few, and otherwise the
//! examples in each region where most answers are wrong. So a rare exception is found although no sample holds it.

use std::hash::{BuildHasher, Hash};
use std::time::Instant;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;
use scale_core::{Bits, Data, Examples, Network, Reason, Status, Support, World};
use scale_eval::{Answer, Evaluator, Frame};
use scale_select::{Level, Pool, Prices, Search, Vocabulary};
use tracing::debug;

use super::DefaultRecipe;
use crate::{Finding, FindingKind, Outcome, Work};

/// About how many examples of a concept are searched.
const SAMPLE: usize = 1 << 15;
/// The most mistakes that are added to a sample at once.
const ADDED: usize = 1 << 11;
/// The most searches.
const TRIES: usize = 6;
/// The examples answered at a time, which bounds the memory that margins take.
const CHUNK: usize = 1 << 14;

/// A definition's answers on all the examples of a concept.
struct Check {
    answers: Vec<Answer>,
    wrong: Bits,
}

/// Runs `search` on the data, or on samples of the concepts that have very many examples.
pub fn learn(recipe: &DefaultRecipe, data: &Data, search: impl Fn(&DefaultRecipe, &Data) -> Outcome) -> Outcome {
    let started = Instant::now();
    let is_new = |examples: &Examples| recipe.from.as_ref().is_none_or(|old| old.find(&examples.name).is_none());
    let is_large = |at: &usize| data.concepts[*at].len() > SAMPLE * 3 / 2 && is_new(&data.concepts[*at]);
    let large = (0..data.concepts.len()).filter(is_large).collect_vec();
    if large.is_empty() {
        return search(recipe, data);
    }
    let all = || large.iter().map(|&at| &data.concepts[at]);
    let mut samples = all().map(|examples| drawn(examples, &Bits::all(examples.len()), SAMPLE)).collect_vec();
    let (mut best, mut work) = (None::<(usize, Outcome, Vec<Check>)>, Work::default());
    for _ in 0..TRIES {
        let sampled = |(at, examples): (usize, &Examples)| match large.binary_search(&at) {
            Ok(place) => examples.pick(&numbers(&samples[place])),
            Err(_) => examples.clone(),
        };
        let concepts = data.concepts.iter().enumerate().map(sampled).collect();
        let outcome = search(
            &recipe.after(started),
            &Data { world: data.world.clone(), concepts, sources: data.sources.clone() },
        );
        let checks = all().map(|examples| Check::new(&data.world, &outcome.network, examples)).collect_vec();
        let errors: usize = checks.iter().map(|check| check.wrong.count()).sum();
        debug!(errors, sampled = samples.iter().map(Bits::count).sum::<usize>(), "checked on all examples");
        work += outcome.work;
        let before = samples.clone();
        // Mistakes among few are worth a second look even when one search made no fewer.
        let hopeful = best.as_ref().is_none_or(|best| errors < best.0 || errors < ADDED / 8);
        for ((sample, check), examples) in samples.iter_mut().zip(&checks).zip(all()) {
            if hopeful && !recipe.control.expired(started) {
                *sample |= &check.instructive(&data.world, examples);
            }
        }
        if best.as_ref().is_none_or(|best| errors < best.0) {
            best = Some((errors, outcome, checks));
        }
        if samples == before {
            break;
        }
    }
    let (_, mut outcome, checks) = best.expect("there is at least one search");
    all().zip(checks).for_each(|(examples, check)| check.record(examples, &mut outcome));
    Outcome { work, ..outcome }
}

impl Check {
    fn new(world: &World, network: &Network, examples: &Examples) -> Check {
        let id = network.find(&examples.name).expect("a run defines every concept that it is given");
        let (evaluator, rows) = (Evaluator::new(world), (0..examples.len() as u32).collect_vec());
        let answer = |rows: &[u32]| evaluator.answers(network, id, &examples.tuples.pick(rows));
        let answers: Vec<Answer> = rows.par_chunks(CHUNK).flat_map_iter(answer).collect();
        let label = |answer| examples.values.binary_search(&network[id].definition.label(answer)).ok();
        let labels = (0..examples.values.len() as u32).map(label).collect_vec();
        let is_wrong = |row: usize| labels[answers[row].answer as usize] != Some(examples.labels[row] as usize);
        Check { wrong: Bits::from_fn(examples.len(), is_wrong), answers }
    }

    /// The examples from which another search would learn something.
    fn instructive(&self, world: &World, examples: &Examples) -> Bits {
        if self.wrong.count() <= ADDED {
            return self.wrong.clone();
        }
        let rights = !&self.wrong;
        let rows = numbers(&(&drawn(examples, &self.wrong, SAMPLE) | &drawn(examples, &rights, SAMPLE)));
        let (tuples, wrong) = (examples.tuples.pick(&rows), self.wrong.pick(&rows));
        let (evaluator, network) = (Evaluator::new(world), Network::default());
        let (mut pool, proposals) = (Pool::new(Vec::new()), Vocabulary::new(world, &tuples).proposals(Level::Direct));
        let mut frame = Frame::new(tuples);
        proposals.into_iter().for_each(|proposal| pool.offer(&mut evaluator.columns(&network, &mut frame), proposal));
        let prices = Prices::new(rows.len(), wrong.count(), pool.candidates.len());
        let rules = Search::new(pool.candidates.iter().collect(), &wrong, prices).covering(true, Bits::all(rows.len()));
        let (mut all, mut found) = (Frame::new(examples.tuples.clone()), Bits::none(examples.len()));
        for rule in rules {
            let stands_for =
                |seen: &Bits, all: &Bits| rule.answers(rows.len()).count_and(seen) * all.count() / seen.count().max(1);
            if stands_for(&wrong, &self.wrong) > stands_for(&!&wrong, &rights) {
                let region = evaluator.columns(&network, &mut all).unit(&rule.unit());
                if region.count_and(&self.wrong) > 2 * region.count_and(&rights) + 16 {
                    found |= &drawn(examples, &region, ADDED / 4);
                }
            }
        }
        found
    }

    /// Makes a concept's counts, status and findings speak of all its examples.
    fn record(self, examples: &Examples, outcome: &mut Outcome) {
        let Some(id) = outcome.network.find(&examples.name) else { return };
        let (concept, errors) = (&mut outcome.network[id], self.wrong.count() as u32);
        let outcomes = self.answers.iter().enumerate().map(|(row, a)| (a.answer, a.score, !self.wrong.get(row)));
        concept.support = Support {
            examples: examples.len() as u32,
            positives: if examples.is_choice() { 0 } else { examples.truths().count() as u32 },
            errors,
            tallies: Support::calibrate(outcomes),
        };
        if concept.status == Status::Exact && errors > 0 {
            concept.status = Status::Approximate;
        }
        let is_stray = matches!(concept.reason, None | Some(Reason::WrongLabels | Reason::OneClass));
        if errors > 0 && is_stray && !outcome.stopped {
            concept.reason = Some(Reason::WrongLabels);
            outcome.findings.retain(|f| f.concept != examples.name || !matches!(f.kind, FindingKind::Suspects(_)));
            let kind = FindingKind::Suspects(self.wrong.ones().map(|row| examples.origins[row]).sorted().collect());
            outcome.findings.push(Finding { concept: examples.name.clone(), kind });
        } else if errors > 0 && is_stray {
            concept.reason = Some(Reason::Stopped);
        } else if let Some(Reason::MissingStep(count)) = &mut concept.reason {
            *count = errors;
        }
    }
}

/// About `count` of some rows, by a hash of their objects. Objects are numbered without regard to the order of the
/// input, and concepts over the same objects get the same ones.
fn drawn(examples: &Examples, rows: &Bits, count: usize) -> Bits {
    let mix = |hash: u64, number: u32| scrambled((hash, number));
    let tuples = &examples.tuples;
    let hash = |row: usize| tuples.places.iter().map(|place| place[row]).fold(mix(0, tuples.scenes[row]), mix);
    let all = rows.count() as u64;
    Bits::from_rows(rows.len(), rows.ones().filter(|&row| ((hash(row) >> 32) * all) >> 32 < count as u64))
}

fn scrambled(value: impl Hash) -> u64 {
    let hash = FxBuildHasher.hash_one(value);
    (hash ^ hash >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn numbers(rows: &Bits) -> Vec<u32> {
    rows.ones().map(|row| row as u32).collect()
}
