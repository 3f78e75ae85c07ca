//! Narrows a definition that fits its examples but accepts far more than they suggest.
//!
//! If the true examples were drawn from the tuples that the definition accepts, some would fail any test that many of
//! those tuples fail. So a test that every true example passes, while many accepted tuples do not, belongs in the
//! definition: it is added when the bits that it saves in naming the true examples outweigh its price. This matters
//! most beneath a quantifier, which turns one tuple wrongly accepted among thousands into a wrong answer.

use itertools::Itertools;
use scale_core::{Bits, Evaluate, Feature, Tuples};
use scale_eval::{Frame, Solutions};
use scale_select::{Candidate, Search, Sketch};
use tracing::trace;

use super::knowledge::Knowledge;
use super::target::{Target, usable};

/// Sampling stops once it has this many accepted tuples.
const ENOUGH: usize = 700;
/// The most rows that a step of sampling may hold.
const LIMIT: usize = 1 << 15;
/// Or once it has drawn this many groups.
const GROUPS: usize = 300;
/// The bits that a test must save beyond its price.
const MARGIN: f64 = 2.0;

/// An input is a patch if no more true examples than this need it, and dropping it saves this many bits.
const PATCHED: usize = 2;
const FLOOD: f64 = 30.0;
/// A sample must hold this many tuples that a test rejects, before it says anything of those that it leaves out.
const REJECTED: usize = 3;

/// Tuples that a definition accepts, in groups that each agree with one true example on the scene or on all but one
/// argument.
struct Sample {
    frame: Frame,
    groups: Vec<u32>,
    /// The tuples that the definition still accepts.
    accepted: Bits,
    /// The share of the true examples' groups that it left out.
    unseen: f64,
    /// Whether it holds only some of the tuples of its groups.
    thinned: bool,
}

/// The target's sketch with the tests added that its true examples call for.
pub fn tightened(target: &Target, knowledge: &Knowledge, mut sketch: Sketch) -> Sketch {
    let (len, labels) = (target.examples.len(), target.examples.truths());
    let answers = sketch.answers(len);
    let positives = &answers & &labels;
    let invents = sketch.inputs.iter().any(|input| target.inventions.is_read_by(&input.0.feature));
    if target.examples.is_choice() || sketch.inputs.is_empty() || invents || target.examples.arity() == 0 {
        return sketch;
    }
    sketch = without_patches(target, knowledge, sketch, &labels);
    let search = Search::new(usable(&target.pool, target.id, knowledge), &positives, target.prices);
    let is_new =
        |(at, _): &(usize, bool)| !sketch.inputs.iter().any(|input| input.0.feature == search.candidates[*at].feature);
    // Tuples of many objects are seldom drawn evenly, so there a test of only some arguments proves little.
    let arity = target.examples.arity();
    let whole = |candidate: &Candidate| arity <= 3 || candidate.feature.args().count_ones() as usize == arity;
    let plain = |(at, _): &(usize, bool)| search.candidates[*at].length.bits < 4.0 && whole(search.candidates[*at]);
    let wrong = answers.without(&labels).count() as u32;
    let keepers: Vec<(&Candidate, bool)> = search
        .keepers(true, wrong.min(2))
        .filter(is_new)
        .filter(plain)
        .map(|(at, sign)| (search.candidates[at], sign))
        .collect();
    if keepers.is_empty() {
        return sketch;
    }
    let mut samples = samples(target, knowledge, &sketch, &positives);
    let original = sketch.inputs.len();
    loop {
        let mut best = (MARGIN, None);
        for &(candidate, sign) in &keepers {
            let saved =
                samples.iter_mut().map(|sample| sample.saving(knowledge, &candidate.feature, sign)).fold(0.0, f64::max);
            if saved * positives.count() as f64 > best.0 {
                let narrowed = sketch.and(candidate.clone(), sign);
                let price =
                    |sketch: &Sketch| target.prices.total(sketch.length(), (&sketch.answers(len) ^ &labels).count());
                let gain = saved * positives.count() as f64 - (price(&narrowed) - price(&sketch));
                best = if gain > best.0 { (gain, Some((narrowed, candidate, sign))) } else { best };
            }
        }
        let Some((narrowed, candidate, sign)) = best.1 else { break };
        trace!(concept = &*target.examples.name, test = ?candidate.feature, sign, bits = best.0, "tightened");
        samples.iter_mut().for_each(|sample| sample.narrow(knowledge, &candidate.feature, sign));
        sketch = narrowed;
    }
    if sketch.inputs.len() > original { without_implied(target, knowledge, sketch, &positives) } else { sketch }
}

/// Drops each input that lets in only a true example or two, but with them a flood of other tuples.
fn without_patches(target: &Target, knowledge: &Knowledge, mut sketch: Sketch, labels: &Bits) -> Sketch {
    let len = labels.len();
    let price = |sketch: &Sketch| target.prices.total(sketch.length(), (&sketch.answers(len) ^ labels).count());
    for at in (0..sketch.inputs.len()).rev() {
        let (narrower, positives) = (sketch.without(at, false), &sketch.answers(len) & labels);
        let lost = positives.without(&narrower.answers(len)).count();
        if lost <= PATCHED && 10 * lost < positives.count() {
            let saving = |sample: &mut Sample| {
                let kept = knowledge.columns(&mut sample.frame).unit(&narrower.unit());
                sample.saving_of(&(&kept & &sample.accepted))
            };
            let saved = samples(target, knowledge, &sketch, &positives).iter_mut().map(saving).fold(0.0, f64::max);
            if saved * positives.count() as f64 > price(&narrower) - price(&sketch) + FLOOD {
                sketch = narrower;
            }
        }
    }
    sketch
}

/// Drops each test that the others have made idle, on the examples and on what the definition accepts.
fn without_implied(target: &Target, knowledge: &Knowledge, mut sketch: Sketch, positives: &Bits) -> Sketch {
    let len = target.examples.len();
    for at in (0..sketch.inputs.len()).rev() {
        let (looser, (candidate, weight)) = (sketch.without(at, true), &sketch.inputs[at]);
        if sketch.unit().needs_all(true) && looser.answers(len) == sketch.answers(len) {
            let mut samples = samples(target, knowledge, &looser, positives);
            if !samples.is_empty()
                && samples.iter_mut().all(|s| s.saving(knowledge, &candidate.feature, *weight > 0) == 0.0)
            {
                sketch = looser;
            }
        }
    }
    sketch
}

/// Whole scenes where they are many and small enough; otherwise each argument in turn, the others held.
fn samples(target: &Target, knowledge: &Knowledge, sketch: &Sketch, positives: &Bits) -> Vec<Sample> {
    let rows: Vec<u32> = positives.ones().map(|row| row as u32).collect();
    let all: Vec<usize> = (0..target.examples.arity()).collect();
    let sample = |free: &[usize]| Sample::draw(target, knowledge, sketch, &rows, free);
    match (all.len() <= 3).then(|| sample(&all)).flatten() {
        Some(whole) => vec![whole],
        None => all.iter().filter(|_| all.len() > 1).filter_map(|&place| sample(&[place])).collect(),
    }
}

impl Sample {
    /// Frees some places of true examples, spread evenly, and takes ever more examples until there are enough tuples.
    fn draw(target: &Target, knowledge: &Knowledge, sketch: &Sketch, rows: &[u32], free: &[usize]) -> Option<Sample> {
        let (tuples, unit) = (target.tuples(), sketch.unit());
        let held: Vec<usize> = (0..tuples.arity()).filter(|place| !free.contains(place)).collect();
        let order: Vec<usize> = held.iter().chain(free).copied().collect();
        let mapping: Vec<u8> =
            (0..tuples.arity()).map(|place| order.iter().position(|&p| p == place).unwrap_or(0) as u8).collect();
        let goals: Vec<(Feature, bool)> =
            unit.required(true).map(|(feature, sign)| (feature.map_args(&mapping), sign)).collect();
        let domains: Vec<_> = free.iter().map(|&place| target.vocabulary.domains[place].clone()).collect();
        let mut bound =
            Tuples { scenes: tuples.scenes.clone(), places: held.iter().map(|&p| tuples.places[p].clone()).collect() };
        let mut seeds = rows.to_vec();
        seeds.dedup_by(|a, b| bound.compare(*a as usize, *b as usize).is_eq());
        bound = bound.pick(&seeds);
        let (mut found, mut groups) = (Tuples::new(tuples.arity()), Vec::new());
        let (spread, mut drawn) = (spread(bound.len(), GROUPS), 0);
        let mut thinned = false;
        while drawn < spread.len() && (found.len() < ENOUGH || drawn < 4) {
            let batch = &spread[drawn..spread.len().min(drawn + (3 * drawn).clamp(1, 48))];
            let solved =
                knowledge.evaluator.solve_within(&knowledge.network, &goals, &bound.pick(batch), &domains, LIMIT);
            let Some(Solutions { tuples: mut more, mut parents }) = solved else { break };
            if !unit.needs_all(true) {
                let mut frame = Frame::new(Tuples {
                    places: mapping.iter().map(|&at| more.places[usize::from(at)].clone()).collect(),
                    scenes: more.scenes.clone(),
                });
                let rows: Vec<u32> = knowledge.columns(&mut frame).unit(&unit).ones().map(|row| row as u32).collect();
                (more, parents) = (more.pick(&rows), rows.iter().map(|&row| parents[row as usize]).collect());
            }
            let kept = itertools::sorted(self::spread(more.len(), (ENOUGH / 4).max(ENOUGH.min(8 * batch.len()))))
                .collect::<Vec<_>>();
            for &row in &kept {
                let args = more.args(row as usize);
                found.push(
                    more.scenes[row as usize],
                    &mapping.iter().map(|&at| args[usize::from(at)]).collect::<Vec<_>>(),
                );
            }
            groups.extend(kept.iter().map(|&row| drawn as u32 + parents[row as usize]));
            (drawn, thinned) = (drawn + batch.len(), thinned || kept.len() < more.len());
        }
        let mut frame = Frame::new(found);
        let mut accepted = knowledge.columns(&mut frame).unit(&unit);
        // If no example has one object in two places, the true ones were not drawn from tuples that have.
        let repeats = |tuples: &Tuples, a: usize, b: usize| {
            Bits::from_fn(tuples.len(), |row| tuples.places[a][row] == tuples.places[b][row])
        };
        for (a, b) in (0..tuples.arity()).tuple_combinations().filter(|&(a, b)| !repeats(tuples, a, b).any()) {
            accepted = accepted.without(&repeats(frame.tuples(), a, b));
        }
        (drawn > 0).then_some(Sample {
            frame,
            groups,
            accepted,
            unseen: 1.0 - drawn as f64 / bound.len() as f64,
            thinned,
        })
    }

    /// The bits that a test saves in naming one true example within its group, at a cautious estimate. It is zero only
    /// for a test that rejects nothing.
    fn saving(&mut self, knowledge: &Knowledge, feature: &Feature, sign: bool) -> f64 {
        let kept = self.accepted.where_is(&knowledge.columns(&mut self.frame).column(feature), sign);
        self.saving_of(&kept)
    }

    fn saving_of(&self, kept: &Bits) -> f64 {
        match self.accepted.count() - kept.count() {
            0 => return 0.0,
            rejected if rejected < REJECTED && (self.thinned || self.unseen > 0.0) => return f64::MIN_POSITIVE,
            _ => {}
        }
        let mut counts = vec![(0u32, 0u32); self.groups.last().map_or(0, |&last| last as usize + 1)];
        for row in self.accepted.ones() {
            let count = &mut counts[self.groups[row] as usize];
            *count = (count.0 + 1, count.1 + u32::from(kept.get(row)));
        }
        counts.retain(|count| count.0 > 0);
        let savings: Vec<f64> =
            counts.iter().map(|&(all, kept)| (f64::from(all) / f64::from(kept.max(1))).log2()).collect();
        let (groups, rows) = (savings.len() as f64, self.accepted.count() as f64);
        let mean = savings.iter().sum::<f64>() / groups;
        let scatter = savings.iter().map(|saving| (saving - mean).powi(2)).sum::<f64>() / groups;
        let variance = self.unseen * scatter / groups + if self.thinned { 1.5 * mean / rows } else { 0.0 };
        (mean - 1.5 * variance.sqrt()).max(f64::MIN_POSITIVE)
    }

    fn narrow(&mut self, knowledge: &Knowledge, feature: &Feature, sign: bool) {
        self.accepted = self.accepted.where_is(&knowledge.columns(&mut self.frame).column(feature), sign);
    }
}

/// At most `count` of the numbers below `len`, scattered so that each prefix of them is spread evenly.
fn spread(len: usize, count: usize) -> Vec<u32> {
    let scattered = |at: &u32| at.wrapping_add(1).wrapping_mul(0x9e37_79b9);
    let mut all: Vec<u32> = (0..len as u32).collect();
    if count < len {
        all.select_nth_unstable_by_key(count, scattered);
        all.truncate(count);
    }
    all.sort_unstable_by_key(scattered);
    all
}
