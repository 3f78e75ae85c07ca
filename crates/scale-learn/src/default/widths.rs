//! Decides which concepts get wide units, and learns those before the rest.
//!
//! A concept that looks wide is first given to the search for small units, on a sample. It keeps a small unit that
//! fits all its examples, or that does nearly as well as the wide unit does on held-out ones: a rule can be read.

use std::borrow::Cow;
use std::time::Instant;

use itertools::Itertools;
use scale_core::{Data, Examples, Name, Network};
use scale_eval::Evaluator;

use super::DefaultRecipe;
use super::schedule::Run;
use crate::wide::{WideLearner, demote, is_wide};
use crate::{Control, Finding, FindingKind, Outcome, Work};

/// About how many examples of each concept are sampled, and how many of its mistakes are then added.
const SAMPLE: usize = 300;

/// A small unit that gets less than this share wrong is tried again, with some of its mistakes.
const NEARLY: f64 = 0.05;

/// The share of a small unit's errors that a wide unit must stay under to take its place.
const CLEARLY: f64 = 0.75;

/// The most tries.
const TRIES: usize = 4;

/// Learns the wide concepts of `data`, and hands the others to `small`, which may build on them.
pub fn learn(recipe: &DefaultRecipe, data: &Data, small: impl Fn(&DefaultRecipe, &Data) -> Outcome) -> Outcome {
    let started = Instant::now();
    let is_open = |examples: &Examples| {
        let earlier = recipe.from.as_ref().and_then(|network| Some(&network[network.find(&examples.name)?].support));
        earlier.is_none_or(|support| examples.len() > (support.examples - support.errors) as usize)
    };
    let candidates = data.concepts.iter().filter(|all| is_wide(&data.world, all) && is_open(all)).collect_vec();
    if candidates.is_empty() {
        return small(recipe, data);
    }
    let (mut network, mut work, mut findings) = (recipe.from.clone().unwrap_or_default(), Work::default(), Vec::new());
    let data = &without_observations(data, &candidates);
    let errors = small_errors(recipe, data, &candidates);
    let (wide, errors): (Vec<_>, Vec<_>) = candidates.into_iter().zip(errors).filter(|(_, errors)| *errors > 0).unzip();
    for examples in &wide {
        if let Some(earlier) = network.find(&examples.name) {
            demote(&mut network, earlier);
            findings.push(Finding { concept: examples.name.clone(), kind: FindingKind::Replaced });
        }
    }
    let (stop, earlier) = (|| recipe.control.expired(started), network.concepts.len());
    WideLearner { world: &data.world, seed: recipe.seed, stop: &stop }.learn(&wide, &mut network, &mut work);
    let mut kept = Vec::new();
    for (examples, errors) in wide.iter().zip(errors) {
        match network.find(&examples.name).map(|id| (id, &network[id].support)) {
            Some((id, held_out))
                if CLEARLY * errors as f64 * f64::from(held_out.examples)
                    <= f64::from(held_out.errors) * examples.len() as f64 =>
            {
                demote(&mut network, id);
            }
            found => kept.extend(found.map(|_| &examples.name)),
        }
    }
    let needed = network.beneath(network.ids().filter(|&id| id.index() < earlier || !network[id].invented));
    let network = network.select(&needed.expect("drafts prevent cycles").into_iter().sorted().collect_vec());
    let rest = data.filter(|examples, _| !kept.contains(&&examples.name));
    let mut outcome = small(&DefaultRecipe { from: Some(network), ..recipe.after(started) }, &rest);
    outcome.work += work;
    outcome.findings.extend(findings);
    outcome
}

/// The data without the attributes and facts that give away the answers of `candidates`.
fn without_observations<'d>(data: &'d Data, candidates: &[&Examples]) -> Cow<'d, Data> {
    let is_observed =
        |name: &&Name| data.world.attributes().contains_key(*name) || data.world.relations().contains_key(*name);
    match &candidates.iter().map(|examples| &examples.name).filter(is_observed).collect_vec()[..] {
        [] => Cow::Borrowed(data),
        names => Cow::Owned(Data { world: data.world.without(names).into(), ..data.clone() }),
    }
}

/// How many examples of each candidate a small unit gets wrong that was learned from a sample.
fn small_errors(recipe: &DefaultRecipe, data: &Data, candidates: &[&Examples]) -> Vec<usize> {
    let recipe = DefaultRecipe { control: Control { progress: None, ..recipe.control.clone() }, ..recipe.clone() };
    let mut samples = data.concepts.iter().map(sample).collect_vec();
    let mut fewest = vec![usize::MAX; candidates.len()];
    for _ in 0..TRIES {
        let concepts = data.concepts.iter().zip(&samples).map(|(examples, rows)| examples.pick(rows)).collect();
        let sampled = Data { world: data.world.clone(), concepts, sources: Vec::new() };
        let (network, mut again) = (Run::new(&recipe, &sampled).glance().network, false);
        let evaluator = Evaluator::new(&data.world);
        for (examples, fewest) in candidates.iter().zip(&mut fewest) {
            let wrong = mistakes(&evaluator, &network, examples);
            *fewest = wrong.len().min(*fewest);
            if *fewest > 0 && (wrong.len() as f64) < NEARLY * examples.len() as f64 {
                let rows = &mut samples[data.concepts.partition_point(|other| other.name < examples.name)];
                *rows = rows.iter().copied().merge(spread(&wrong, SAMPLE)).dedup().collect();
                again = true;
            }
        }
        if !again {
            break;
        }
    }
    fewest
}

fn mistakes(evaluator: &Evaluator, network: &Network, examples: &Examples) -> Vec<u32> {
    let id = network.find(&examples.name).expect("a run defines every concept that it is given");
    let answers = evaluator.answers(network, id, &examples.tuples);
    let is_wrong = |&row: &usize| Some(&network[id].definition.label(answers[row].answer)) != examples.label(row);
    (0..examples.len()).filter(is_wrong).map(|row| row as u32).collect()
}

/// Rows of each label in proportion, but at least a few.
fn sample(examples: &Examples) -> Vec<u32> {
    let rows = (0..examples.len() as u32).collect_vec();
    let by_label = rows.chunk_by(|&a, &b| examples.labels[a as usize] == examples.labels[b as usize]);
    let least = SAMPLE.div_ceil(8 * examples.values.len());
    by_label.flat_map(|rows| spread(rows, least.max(SAMPLE * rows.len() / examples.len()))).collect()
}

/// About `count` of the rows, evenly spaced.
fn spread(rows: &[u32], count: usize) -> impl Iterator<Item = u32> {
    rows.iter().copied().step_by((rows.len() / count).max(1))
}
