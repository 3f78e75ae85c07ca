//! Invents numbers to test: weighted sums of numbers and truths, and counts of tests.

use std::sync::Arc;

use itertools::Itertools;
use scale_core::{Bits, Comparison, Evaluate, Feature, Network, Number, Quantity, Sum};
use scale_ltu::Numbers;
use scale_select::{Candidate, Length, Pool, Prices, Scale, Search, Sketch};

use super::define::{Best, improve, improve_exactly};
use super::knowledge::Knowledge;
use super::target::{Target, usable};

/// The most numbers, and the most truths, from which a sum is made.
const MOST_NUMBERS: usize = 1024;
const MOST_TRUTHS: usize = 192;
/// A sum is offered if, alone, it costs no more than this many times the best sketch so far.
const NEARLY: f64 = 1.4;
/// How often sums are sought: first widely, then on the rows that the other inputs leave to them.
const REFITS: usize = 3;
/// The most numbers whose differences are added.
const SALIENT: usize = 8;

/// Something that a sum may weigh.
enum Operand<'a> {
    /// A scale, with its values as floats from its least.
    Number(&'a Scale, Vec<f64>),
    Truth(&'a Candidate),
}

impl Operand<'_> {
    fn value(&self, row: usize) -> f64 {
        match self {
            Operand::Number(scale, values) => values.get(scale.ranks[row] as usize).copied().unwrap_or(f64::NAN),
            Operand::Truth(candidate) => f64::from(u8::from(candidate.column.get(row))),
        }
    }

    fn sum(&self) -> Sum {
        match self {
            Operand::Number(scale, _) => scale.sum.clone(),
            Operand::Truth(candidate) => vec![(1, Quantity::Truth(candidate.feature.clone().into()))],
        }
    }
}

impl Target<'_> {
    /// Adds to the pool the sums and counts that say much of `labels`, and returns the best sketch met on the way.
    pub fn reckon(&mut self, knowledge: &Knowledge, labels: &Bits, incumbent: Sketch) -> Sketch {
        let search = Search::new(usable(&self.pool, self.id, knowledge), labels, self.prices);
        let mut best = Best::new(&search, incumbent);
        // A sum that was found for another label of a choice may serve this one too.
        if self.examples.values.len() > 2 {
            improve_exactly(&search, &mut best);
        }
        if best.errors == 0 && best.sketch.inputs.len() <= 3 {
            return best.sketch;
        }
        let mut found = Pool::new(vec![labels.clone(), !labels]);
        let mut columns = knowledge.columns(&mut self.frame);
        let mut offer = |found: &mut Pool, sum: Sum, length: Length| {
            let known = |candidate: &Candidate| candidate.cut.as_ref().is_some_and(|cut| cut.0.sum == sum);
            let is_new = !search.candidates.iter().copied().chain(&found.candidates).any(known);
            if is_new {
                found.add_scale(Scale::new(sum.clone(), &columns.sum(&sum)), length);
            }
            is_new
        };
        let operands = Operands::new(&search, 1.0);
        for (sum, length) in differences(&search, &best.sketch, &knowledge.network) {
            offer(&mut found, sum, length);
        }
        let mut regions = operands.regions(&search, &best.sketch);
        for _ in 0..REFITS {
            let sums = regions.iter().filter_map(|rows| operands.sum(rows, NEARLY * best.price)).collect_vec();
            if sums.into_iter().filter(|(sum, length)| offer(&mut found, sum.clone(), *length)).count() == 0 {
                break;
            }
            improve(&Search::new(found.candidates.iter().collect(), labels, self.prices), &mut best);
            let all = search.candidates.iter().copied().chain(&found.candidates).collect();
            improve(&Search::new(all, labels, self.prices), &mut best);
            regions = left_to_sums(&best.sketch, labels.len()).into_iter().filter(|_| best.errors > 0).collect();
        }
        if (best.errors > 0 || best.sketch.inputs.len() > 3)
            && let Some((sum, length, sketch)) = count(&search)
        {
            best.consider(&search, sketch);
            offer(&mut found, sum, length);
        }
        self.pool.candidates.extend(found.candidates);
        best.sketch
    }
}

/// What sums are made from: the numbers, then the truths.
pub struct Operands<'a> {
    labels: &'a Bits,
    prices: Prices,
    all: Vec<Operand<'a>>,
    pub numeric: usize,
    lengths: Vec<Length>,
}

impl<'a> Operands<'a> {
    /// Leaves out the numbers that are unknown in more than the share `gaps` of the examples.
    pub fn new(search: &Search<'a>, gaps: f64) -> Operands<'a> {
        let len = search.labels.len();
        let unknown = |scale: &Scale| scale.ranks.iter().filter(|&&rank| rank == Scale::UNKNOWN).count() as f64;
        let known = |(operand, _): &(Operand, Length)| !matches!(operand, Operand::Number(scale, _) if scale.has_unknown && unknown(scale) > gaps * len as f64);
        let (all, lengths): (Vec<Operand>, Vec<Length>) = operands(search).into_iter().filter(known).unzip();
        let numeric = all.iter().filter(|operand| matches!(operand, Operand::Number(..))).count();
        Operands { labels: search.labels, prices: search.prices, all, numeric, lengths }
    }

    /// The same, with each truth dearer by so many bits.
    pub fn with_truths_dearer(mut self, bits: f64) -> Operands<'a> {
        self.lengths[self.numeric..].iter_mut().for_each(|length| length.bits += bits);
        self
    }

    /// An operand on one row, or NaN.
    pub fn value(&self, operand: usize, row: usize) -> f64 {
        self.all[operand].value(row)
    }

    pub fn with_numbers<T>(&self, work: impl FnOnce(&Numbers) -> T) -> T {
        work(&Numbers {
            value: &|operand, row| self.value(operand, row),
            label: &|row| self.labels.get(row),
            prices: &self.lengths.iter().map(|&length| self.prices.of(length)).collect_vec(),
            exceptions: &|errors| self.prices.exceptions(errors as usize),
        })
    }

    /// The sum of some weighted operands or its negative, and the length of its terms.
    pub fn spelled(&self, weights: &[(usize, i64)]) -> (Sum, Length) {
        let terms = weights.iter().flat_map(|&(at, weight)| {
            self.all[at].sum().into_iter().map(move |(factor, quantity)| (weight * factor, quantity))
        });
        (gathered(terms), weights.iter().map(|&(at, _)| self.lengths[at]).sum())
    }

    /// Where to seek a sum: on all rows, on those that plain tests leave open, and on one side of a band.
    fn regions(&self, search: &Search, incumbent: &Sketch) -> Vec<Vec<usize>> {
        if self.numeric < 2 {
            return Vec::new();
        }
        let all = (0..self.labels.len()).collect_vec();
        let open = [true, false].into_iter().filter_map(|answer| left_open(search, incumbent, answer));
        let halves = [true, false].map(|inside| self.with_numbers(|n| n.half_of_band(&all, self.numeric, inside)));
        [all].into_iter().chain(open).chain(halves.into_iter().flatten()).collect()
    }

    /// A sum that tells the labels apart on some rows for less than `ceiling`.
    fn sum(&self, rows: &[usize], ceiling: f64) -> Option<(Sum, Length)> {
        let trues = rows.iter().filter(|&&row| self.labels.get(row)).count();
        let ceiling = ceiling.min(self.prices.exceptions(trues.min(rows.len() - trues)));
        let found = self.with_numbers(|numbers| numbers.sum(rows, ceiling))?;
        let (sum, length) = self.spelled(&found.weights);
        let length = length + Length::bits(found.bits);
        let pays = self.prices.total(length, found.errors as usize) < ceiling;
        let numbers = found.weights.iter().filter(|term| term.0 < self.numeric).count();
        (pays && sum.len() > 1 && 2 * numbers >= found.weights.len()).then_some((sum, length))
    }
}

/// The differences among the few numbers that matter most, for tables too wide to have offered all differences.
fn differences(search: &Search, incumbent: &Sketch, network: &Network) -> Vec<(Sum, Length)> {
    let scales = search.candidates.iter().filter_map(|candidate| Some(&*candidate.cut.as_ref()?.0));
    let plain =
        scales.filter(|scale| matches!(scale.sum[..], [(1, Quantity::Number(_))])).dedup_by(|a, b| a.sum == b.sum);
    let plain = plain.collect_vec();
    if plain.len() <= SALIENT {
        return Vec::new();
    }
    let mut tests = incumbent.inputs.iter().map(|input| &input.0.feature).collect_vec();
    let mut used = Vec::new();
    tests.iter().for_each(|test| {
        test.each_concept(&mut |id| used.extend(Some(id).filter(|id| id.index() < network.concepts.len())))
    });
    let parts = network.beneath(used).unwrap_or_default().into_iter().filter(|&id| network[id].invented);
    tests.extend(parts.flat_map(|id| network[id].definition.features()));
    tests.extend(search.select(&[]).into_iter().map(|at| &search.candidates[at].feature));
    let cut =
        |test: &Feature| plain.iter().position(|scale| matches!(test, Feature::Compare(sum, ..) if *sum == scale.sum));
    let salient = tests.into_iter().filter_map(cut).unique().take(SALIENT).sorted().map(|at| plain[at]);
    let overlap = |(a, b): &(&Scale, &Scale)| a.values.first() < b.values.last() && b.values.first() < a.values.last();
    let difference = |(a, b): (&Scale, &Scale)| vec![b.sum[0].clone(), (-1, a.sum[0].1.clone())];
    salient.tuple_combinations().filter(overlap).map(|pair| (difference(pair), Length::literal(7.0))).collect()
}

/// The rows on which a sketch's sums decide its answer, if its other inputs decide some.
fn left_to_sums(sketch: &Sketch, len: usize) -> Option<Vec<usize>> {
    let is_sum = |at: &usize| sketch.inputs[*at].0.cut.as_ref().is_some_and(|cut| cut.0.sum.len() > 1);
    let sums = (0..sketch.inputs.len()).rev().filter(is_sum);
    let [with, without] =
        [true, false].map(|answer| sums.clone().fold(sketch.clone(), |rest, at| rest.without(at, answer)).answers(len));
    Some(with.without(&without).ones().collect_vec()).filter(|rows| (1..len).contains(&rows.len()))
}

/// Each quantity once, and most weights positive.
fn gathered(terms: impl Iterator<Item = (i64, Quantity)>) -> Sum {
    let sorted = terms.sorted_by(|a, b| a.1.cmp(&b.1));
    let merged = sorted.coalesce(|a, b| if a.1 == b.1 { Ok((a.0 + b.0, a.1)) } else { Err((a, b)) });
    let sum: Sum = merged.filter(|term| term.0 != 0).collect();
    let lean = 2 * sum.iter().map(|term| term.0.signum()).sum::<i64>() + sum.first().map_or(0, |term| term.0.signum());
    sum.into_iter().map(|(weight, quantity)| (weight * lean.signum(), quantity)).collect()
}

/// The rows that pass the tests which nearly every example labelled `answer` passes, if those tests rule out many.
fn left_open(search: &Search, incumbent: &Sketch, answer: bool) -> Option<Vec<usize>> {
    let (all, unit) = (Bits::all(search.labels.len()), incumbent.unit());
    let mut open = all.where_is(&search.cover(answer).answers(all.len()), answer);
    let others = |rows: &Bits| rows.where_is(search.labels, !answer).count();
    let narrows = |open: &Bits| others(open) > 0 && 4 * others(open) < 3 * others(&all);
    // Where labels are wrong no test is passed by all, but the best sketch so far shows which come near.
    if !narrows(&open) && !unit.needs_all(answer) {
        let required = incumbent.inputs.iter().filter(|input| unit.required(answer).any(|r| *r.0 == input.0.feature));
        open = required.fold(all.clone(), |rows, (c, weight)| rows.where_is(&c.column, (*weight > 0) == answer));
    }
    narrows(&open).then(|| open.ones().collect())
}

/// The numbers, then the truths. A difference stands as one number where it is tiny beside its parts, as between two
/// timestamps: neither part would be chosen alone. Facts, counts and distances within one object are left out,
/// as they read better in rules.
fn operands<'a>(search: &Search<'a>) -> Vec<(Operand<'a>, Length)> {
    let span = |scale: &Scale| scale.values[scale.values.len() - 1].distance(scale.values[0]).to_f64();
    let cuts =
        search.candidates.iter().copied().filter_map(|candidate| Some((&candidate.cut.as_ref()?.0, candidate.length)));
    let scales = cuts.unique_by(|(scale, _)| Arc::as_ptr(scale)).collect_vec();
    let dwarfs = |part: &Quantity, whole: &Scale| {
        scales
            .iter()
            .any(|(scale, _)| matches!(&scale.sum[..], [(_, only)] if only == part) && span(scale) > 4.0 * span(whole))
    };
    let plain = |scale: &Scale| match &scale.sum[..] {
        [(_, Quantity::Distance(a, b))] => a.var() != b.var(),
        [(_, quantity)] => quantity.body().is_none(),
        [(1, first), (-1, _)] => dwarfs(first, scale),
        _ => false,
    };
    let numbers = scales.iter().filter(|(scale, _)| plain(scale)).take(MOST_NUMBERS).map(|&(scale, length)| {
        let values = scale.values.iter().map(|value| value.distance(scale.values[0]).to_f64()).collect();
        let bits = length.bits - 0.6 * ((scale.values.len() - 1) as f64).log2();
        (Operand::Number(scale, values), Length { bits, ..length })
    });
    let truths = search.candidates.iter().filter(|c| match &c.feature {
        Feature::Holds(atom) => atom.predicate.concept().is_some(),
        feature => !matches!(feature, Feature::Compare(..) | Feature::Exists(_)),
    });
    let truths = truths.sorted_by(|a, b| a.length.bits.total_cmp(&b.length.bits)).take(MOST_TRUTHS);
    numbers.chain(truths.map(|&candidate| (Operand::Truth(candidate), candidate.length))).collect()
}

/// A count of tests, its length, and the sketch that accepts the counts at which most labels are true.
fn count(search: &Search) -> Option<(Sum, Length, Sketch)> {
    let mut literals = search.telling_count()?;
    if 2 * literals.iter().filter(|literal| literal.1).count() < literals.len() {
        literals.iter_mut().for_each(|literal| literal.1 = !literal.1);
    }
    let truth = |&(at, sign): &(usize, bool)| {
        (if sign { 1 } else { -1 }, Quantity::Truth(search.candidates[at].feature.clone().into()))
    };
    let sum: Sum = literals.iter().map(truth).collect();
    let lowest: i64 = sum.iter().map(|term| term.0.min(0)).sum();
    let length = literals.iter().map(|&(at, _)| search.candidates[at].length).sum::<Length>() + Length::bits(2.0);
    let cells = (lowest..).zip(search.by_count(&literals));
    let accepted = cells.filter(|(_, cell)| cell.split.positives > cell.split.negatives).enumerate();
    let tests = accepted.map(|(at, (count, cell))| {
        let feature = Feature::Compare(sum.clone(), Comparison::Equal, Number::Whole(count));
        // The tests are named once, however many counts are accepted.
        (Candidate::new(feature, cell.rows.into(), if at == 0 { length } else { Length::bits(2.0) }), false)
    });
    let sketch = Sketch::rule(false, tests);
    Some((sum, length, sketch))
}
