//! Where nothing fits exactly: integer points for tests and invented rules, as many as held-out examples call for.
//!
//! One card is grown on all the examples, in step with others that each leave a fifth out. The examples left out say
//! when to stop, whether the card beats the definition found by description length, and how sure each score is.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scale_core::{Bits, Choice, ConceptId, Definition, Evaluate, Examples, Label, Quantity, Support, Tally};
use scale_eval::Answer;
use scale_ltu::Softmax;
use scale_select::{Candidate, Length, Pool, Rule, Scale, Search, Sketch};
use tracing::debug;

use super::card::{Card, Material};
use super::draft::Draft;
use super::invent::invented;
use super::knowledge::Knowledge;
use super::noise::is_scattered;
use super::schedule::Run;
use super::smooth::{Smooth, smooth};
use super::target::{Effort, Target, usable};

const FOLDS: usize = 5;
/// No more folds are left out than it takes to hold this many examples.
const HELD: usize = 2500;
/// A card is judged by the logarithm of its held-out loss, plus this times the root of its inputs for each example.
/// Fewer examples than [`HELD`] count as that many.
const BREVITY: f64 = 0.3;
/// Growth ends after this many stages without a better card, or at this many searches.
const PATIENCE: usize = 4;
const MOST_SEARCHES: usize = 2500;
/// The points that one unit of log-odds may be worth. The first is taken that adds little to the loss.
const POINTS: [f64; 7] = [1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 10.0];
const ROUNDING_LOSS: f64 = 1.015;
/// A draft is taken to have fitted this many examples by chance for each bit of its length: beside a sum, and
/// beside a card, which is harder to read.
const OPTIMISM: [f64; 2] = [0.25, 0.12];
/// Each draft is charged this share of the examples, times the root of its size.
const WORTH: f64 = 0.0005;
/// So many errors would show a pattern if they had one.
const MANY: usize = 150;
/// The most values of a difference whose distance is also offered.
const SMALL_RANGE: usize = 32;

type Expired<'a> = &'a (dyn Fn() -> bool + Sync);

impl Run<'_> {
    /// Gives a scorecard to each inexact concept that it serves better, the lower concepts first. A concept on which an
    /// exact one rests is left as it is, and so are all in a crowd.
    pub fn score(&mut self, expired: Expired) {
        if self.knowledge.catalogue.is_some() {
            return;
        }
        let network = &self.knowledge.network;
        let exact = self.targets.iter().filter(|target| target.draft.errors == 0).map(|target| target.id);
        let mut waiting = vec![None; network.concepts.len()];
        (0..).zip(&self.targets).for_each(|(at, target)| waiting[target.id.index()] = Some(at));
        network.beneath(exact).unwrap_or_default().into_iter().for_each(|id| waiting[id.index()] = None);
        for id in network.bottom_up().unwrap_or_default().into_iter().take_while(|_| !expired()) {
            let Some(at) = waiting[id.index()] else { continue };
            let explained = self.noise.explains(&self.targets[at]);
            let may_change = |used: ConceptId| waiting.get(used.index()).is_some_and(Option::is_some);
            if !self.is_drowned(at) && self.targets[at].score(&self.knowledge, explained, &may_change, expired) {
                self.commit(vec![at]);
            }
            waiting[id.index()] = None;
        }
    }
}

/// A draft for inexact labels, and how often its like was right on examples that were left out.
struct Estimate {
    draft: Draft,
    tallies: Vec<Tally>,
    /// Its weights and tests.
    size: usize,
}

impl Estimate {
    /// The errors to be expected among `len` new examples.
    fn expected(&self, len: usize) -> f64 {
        let (right, held) =
            self.tallies.iter().fold((0, 0), |sums, tally| (sums.0 + tally.right, sums.1 + tally.total));
        f64::from(held - right) / f64::from(held.max(1)) * len as f64
    }
}

impl Target<'_> {
    /// Takes a scorecard or a smooth sum as its draft if that does better, and says whether it did.
    fn score(
        &mut self,
        knowledge: &Knowledge,
        explained: bool,
        may_change: &dyn Fn(ConceptId) -> bool,
        expired: Expired,
    ) -> bool {
        let (examples, errors, len) = (self.examples, self.draft.errors, self.examples.len());
        let may_be_right = explained || self.draft.length.literals > 0 && errors > MANY && is_scattered(&self.draft);
        if errors <= 2 || may_be_right && self.pattern_in_errors(knowledge) <= 0.0 {
            return false;
        }
        self.gather(knowledge, Effort::Direct);
        let distances = self.distances(knowledge);
        let all = usable(&self.pool, self.id, knowledge).into_iter().chain(&distances.candidates);
        // What has several tests was fitted to the examples that are held out, too.
        let fit = all.filter(|c| c.length.literals <= 1 && !self.inventions.reads(&c.feature, may_change));
        let candidates = fit.unique_by(|candidate| &candidate.column).collect();
        let material =
            Material { candidates, labels: &examples.labels, classes: examples.values.len(), prices: self.prices };
        let folds =
            (0..(HELD * FOLDS).div_ceil(len).min(FOLDS)).map(|fold| Bits::from_fn(len, |row| row % FOLDS == fold));
        let folds = folds.collect_vec();
        let sum = summed(&material, &folds, examples, &mut knowledge.columns(&mut self.frame));
        let price = |expected: f64, size: usize| expected + WORTH * (size as f64).sqrt() * len as f64;
        let before = |optimism: f64| {
            price(errors as f64 + optimism * self.prices.of(self.draft.length), self.draft.length.literals as usize)
        };
        // Few cards make less than half the errors, and none is grown beyond the size that this would pay for.
        let most = ((before(OPTIMISM[1]) - 0.5 * errors as f64) / price(0.0, 1)).powi(2) as usize;
        let card = carded(&material, &folds, examples, (most, expired), &mut |rule| {
            invented(Sketch::rule(true, rule), len, &self.vocabulary.domains, &mut self.inventions)
        });
        // Anything that does better than the commonest label is worth reading.
        let is_blank = self.draft.length.literals == 0;
        // A card stopped growing where it was luckiest on the examples held out, so it must win by more than luck.
        let luck = 0.5 * card.expected(len).sqrt();
        let card = (card.draft.errors < errors).then_some((luck, OPTIMISM[1], card));
        let better =
            sum.map(|sum| (0.0, OPTIMISM[0], sum)).into_iter().chain(card).filter_map(|(luck, optimism, found)| {
                let expected = found.expected(len);
                debug!(concept = &*examples.name, size = found.size, expected, before = errors, "held out");
                Some((price(expected + luck, found.size), found))
                    .filter(|priced| priced.0 < before(optimism) || is_blank && expected + luck < errors as f64)
            });
        let Some((_, best)) = better.min_by(|a, b| a.0.total_cmp(&b.0)) else { return false };
        (self.draft, self.changed, self.held_out) = (best.draft, true, Some(best.tallies));
        true
    }

    /// The distances between small whole numbers whose difference is in the pool and takes either sign.
    fn distances(&mut self, knowledge: &Knowledge) -> Pool {
        let cuts = self.pool.candidates.iter().filter_map(|c| Some((&c.cut.as_ref()?.0, c.length)));
        let (mut found, mut columns) = (Pool::default(), knowledge.columns(&mut self.frame));
        for (scale, length) in cuts.unique_by(|(scale, _)| Arc::as_ptr(scale)) {
            if let [(1, Quantity::Number(a)), (-1, Quantity::Number(b))] = &scale.sum[..]
                && let [low, .., high] = scale.values[..]
                && scale.values.len() <= SMALL_RANGE
                && (low..high).contains(&0.into())
            {
                let sum = vec![(1, Quantity::Distance(b.clone(), a.clone()))];
                found.add_scale(Scale::new(sum.clone(), &columns.sum(&sum)), Length { bits: 2.0, ..length });
            }
        }
        found
    }
}

/// A smooth sum, for two labels.
fn summed(material: &Material, folds: &[Bits], examples: &Examples, columns: &mut dyn Evaluate) -> Option<Estimate> {
    let labels = (material.classes == 2).then(|| examples.truths())?;
    let Smooth { sketch, held_out } =
        smooth(&Search::new(material.candidates.clone(), &labels, material.prices), folds, columns)?;
    let draft = Draft::of_two(sketch, examples);
    let swapped = draft.definition(examples).label(0) != examples.values[0];
    let outcome = |row| (u32::from(held_out.get(row) != swapped), 0, held_out.get(row) == labels.get(row));
    let tallies = Support::calibrate(folds.iter().flat_map(Bits::ones).map(outcome));
    Some(Estimate { size: draft.length.literals as usize, draft, tallies })
}

/// A card, whose conjunctions `name` turns into inputs and the signs that they must have.
fn carded(
    material: &Material,
    folds: &[Bits],
    examples: &Examples,
    limits: (usize, Expired),
    name: &mut dyn FnMut(Rule) -> (Candidate, bool),
) -> Estimate {
    let mut cards = grown(material, folds, limits);
    let points = points(&cards[0].model, examples);
    cards.par_iter_mut().for_each(|card| card.model.round(points));
    let blank = |threshold| Sketch { inputs: Vec::new(), threshold };
    let mut sketches = (0..).zip(thresholds(&cards[0].model, points).into_iter().map(blank)).collect_vec();
    let mut named = FxHashMap::default();
    for term in &cards[0].model.terms {
        let (input, sign) = named.entry(term.input).or_insert_with(|| name(cards[0].rules[term.input].0.clone()));
        let (sketch, weight) = (&mut sketches[term.class].1, (term.weight * points).round() as i32);
        sketch.threshold -= if *sign { 0 } else { i64::from(weight) };
        sketch.inputs.push((input.clone(), if *sign { weight } else { -weight }));
    }
    let draft = Draft::new(sketches, examples);
    Estimate {
        tallies: held_out(&cards[1..], points, &draft.definition(examples), examples),
        draft,
        size: cards[0].inputs(),
    }
}

/// The card taught all the examples, then those that each leave a fold out, all at the best stage of their growth,
/// which ends at about the `most` inputs.
fn grown<'a>(material: &'a Material<'a>, folds: &[Bits], (most, expired): (usize, Expired)) -> Vec<Card<'a>> {
    let none = Bits::none(material.labels.len());
    let mut cards = [&none].into_iter().chain(folds).map(|held| Card::new(material, held.clone())).collect_vec();
    let mut best = (f64::INFINITY, cards.clone());
    let (mut searches, mut idle) = (0, 0);
    while idle < PATIENCE && searches < MOST_SEARCHES && cards[0].inputs() < most && !expired() {
        let stage = (searches / 6).max(material.classes / 2);
        cards.par_iter_mut().with_max_len(1).for_each(|card| card.grow(stage, expired));
        let loss: f64 = cards[1..].iter().map(|card| card.model.loss(&card.held)).sum();
        let price = (loss + 1.0).ln() + BREVITY * (cards[0].inputs() as f64 / none.len().max(HELD) as f64).sqrt();

        (searches, idle) = (searches + stage, idle + 1);
        if price < best.0 - 1e-3 {
            (best, idle) = ((price, cards.clone()), 0);
        }
    }
    best.1.par_iter_mut().for_each(|card| (0..6).for_each(|_| card.model.sweep()));
    best.1
}

/// The fewest points to a unit of log-odds at which rounding costs little.
fn points(model: &Softmax, examples: &Examples) -> f64 {
    let all = Bits::all(examples.len());
    let ceiling = ROUNDING_LOSS * model.loss(&all) + 1.0;
    let suffices = |points: &f64| {
        let mut rounded = model.clone();
        rounded.round(*points);
        rounded.loss(&all) <= ceiling
    };
    POINTS.into_iter().skip(if examples.values.len() > 2 { 2 } else { 0 }).find(suffices).unwrap_or(10.0)
}

/// Each label's threshold. Of two labels the first is the default, which has no inputs and never reaches its own.
fn thresholds(model: &Softmax, points: f64) -> Vec<i64> {
    let highest = model.biases.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    match model.biases[..] {
        [first, second] => vec![1, ((first - second) * points).ceil() as i64],
        _ => model.biases.iter().map(|bias| ((highest - bias) * points).round() as i64).collect(),
    }
}

/// How often each answer and score was right on examples that were left out, in the terms of `definition`.
fn held_out(cards: &[Card], points: f64, definition: &Definition, examples: &Examples) -> Vec<Tally> {
    let place = |answer| examples.values.binary_search(&definition.label(answer)).unwrap_or(0);
    let labels: Vec<usize> = (0..examples.values.len() as u32).map(place).collect();
    let mut outcomes = Vec::new();
    for card in cards {
        let mut margins = thresholds(&card.model, points).iter().map(|t| vec![-t; examples.len()]).collect_vec();
        for term in &card.model.terms {
            let weight = (term.weight * points).round() as i64;
            card.rules[term.input].1.iter().for_each(|&row| margins[term.class][row as usize] += weight);
        }
        for row in card.held.ones() {
            let (answer, score) = match (&examples.values[0], &labels[..]) {
                (Label::Truth(_), _) => {
                    let Answer { answer, score } = Answer::of_margin(margins[1][row]);
                    (answer, score)
                }
                (_, [1, 0]) => Choice::winner([-1, -1 - margins[1][row]]),
                _ => Choice::winner(labels.iter().map(|&label| margins[label][row])),
            };
            outcomes.push((answer, score, labels[answer as usize] == examples.labels[row] as usize));
        }
    }
    Support::calibrate(outcomes)
}
