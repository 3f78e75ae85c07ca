//! A choice among many labels as a decision list: each rule need only tell its label from those not yet taken.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use scale_core::{Bits, Examples, Feature, Sum};
use scale_select::{Candidate, Length, Prices, Scale, Search, Sketch};

use super::define::{Best, improve};
use super::draft::Draft;
use super::invent::invented;
use super::knowledge::Knowledge;
use super::target::{Target, usable};

/// Every label is tried for each place in the list if examples times labels are no more than this. Otherwise only
/// the best few are, and only if their rules leave less than [`HOPELESS`] unexplained.
const SMALL: usize = 1 << 13;
const TRIED: usize = 2;
const HOPELESS: f64 = 0.7;

/// A label with its best rule so far.
struct Entry {
    label: u32,
    rule: Sketch,
    /// The price of the rule with its exceptions, over that of no rule.
    share: f64,
}

impl Target<'_> {
    /// Puts the labels in order, starting from the sketch of each against all the rest.
    pub fn listed(&mut self, knowledge: &Knowledge, rivals: &[Sketch]) -> Draft {
        let (examples, len) = (self.examples, self.examples.len());
        let inputs = rivals.iter().flat_map(|rival| &rival.inputs).map(|input| &input.0);
        let candidates = usable(&self.pool, self.id, knowledge).into_iter().chain(inputs).unique_by(|c| &c.feature);
        let (rules, left) = in_order(&candidates.collect_vec(), rivals, examples, self.prices);
        let unlisted = (0..rivals.len() as u32).filter(|label| rules.iter().all(|rule| rule.0 != *label));
        let unlisted = unlisted.sorted_by_key(|&label| std::cmp::Reverse(left.count_and(&examples.with_label(label))));
        let mut sketches = unlisted.map(|label| (label, Sketch::constant(false))).collect_vec();
        // The first among equal margins wins. So the default, which is first, wins when no rule is met, and a rule
        // after the first must have no margin to spare.
        let listed = rules.into_iter().enumerate().map(|(at, (label, rule))| {
            if at == 0 || rule.unit().highest_sum() == rule.threshold {
                return (label, rule);
            }
            (label, Sketch::rule(true, [invented(rule, len, &self.vocabulary.domains, &mut self.inventions)]))
        });
        sketches.splice(1..1, listed);
        Draft::new(sketches, examples)
    }
}

/// The rules, the most telling first, and the examples that meet none. At least one label is left without a rule.
fn in_order(
    candidates: &[&Candidate],
    rivals: &[Sketch],
    examples: &Examples,
    prices: Prices,
) -> (Vec<(u32, Sketch)>, Bits) {
    let len = examples.len();
    let entry = |(label, rule): (u32, &Sketch)| {
        let labels = examples.with_label(label);
        let errors = (&rule.answers(len) ^ &labels).count();
        Entry { label, rule: rule.clone(), share: share(prices, rule, errors, &labels) }
    };
    let mut open = (0..).zip(rivals).map(entry).collect_vec();
    let (mut rules, mut left) = (Vec::<(u32, Sketch)>::new(), Bits::all(len));
    let mut exact = 0;
    while open.len() > 1 {
        open.sort_by(|a, b| a.share.total_cmp(&b.share));
        let small = left.count() * open.len() <= SMALL;
        if !rules.is_empty() && (small || open[0].share < HOPELESS) {
            let rest = Rest::new(candidates, &open, &rules, &left);
            open.iter_mut().take(if small { usize::MAX } else { TRIED }).for_each(|e| rest.refit(e, examples, exact));
            open.sort_by(|a, b| a.share.total_cmp(&b.share));
        }
        if open[0].share >= 1.0 {
            break;
        }
        let Entry { label, rule, .. } = open.remove(0);
        let taken = &left & &rule.answers(len);
        exact += u32::from(taken == &left & &examples.with_label(label));
        left = left.without(&taken);
        rules.push((label, rule));
    }
    (rules, left)
}

fn share(prices: Prices, rule: &Sketch, errors: usize, labels: &Bits) -> f64 {
    let rarer = labels.count().min(labels.len() - labels.count());
    if rule.inputs.is_empty() || rarer == 0 {
        return 1.0;
    }
    prices.total(rule.length(), errors) / prices.exceptions(rarer)
}

/// The examples that no rule has taken yet, and the candidates over just those.
struct Rest {
    rows: Vec<u32>,
    candidates: Vec<Candidate>,
    /// Each of those over all the examples.
    whole: Vec<Candidate>,
    places: FxHashMap<Feature, usize>,
}

impl Rest {
    fn new(candidates: &[&Candidate], open: &[Entry], rules: &[(u32, Sketch)], left: &Bits) -> Rest {
        let rows = left.ones().map(|row| row as u32).collect_vec();
        let named = rules.iter().flat_map(|rule| &rule.1.inputs).filter_map(|input| long_sum(&input.0)).collect_vec();
        let inputs = open.iter().flat_map(|entry| &entry.rule.inputs).map(|input| &input.0);
        let mut whole = candidates.iter().copied().chain(inputs).unique_by(|c| &c.feature).cloned().collect_vec();
        // A sum that an earlier rule spells out need not be paid for again.
        let repeats = whole.iter_mut().filter(|candidate| long_sum(candidate).is_some_and(|sum| named.contains(&sum)));
        repeats.for_each(|candidate| candidate.length = Length::literal(2.0));
        let mut scales = FxHashMap::<*const Scale, Arc<Scale>>::default();
        let picked = |candidate: &Candidate| {
            let cut = candidate.cut.as_ref().map(|(scale, cut)| {
                (scales.entry(Arc::as_ptr(scale)).or_insert_with(|| scale.pick(&rows).into()).clone(), *cut)
            });
            Candidate { column: candidate.column.pick(&rows).into(), cut, ..candidate.clone() }
        };
        let candidates = whole.iter().map(picked).collect();
        let places = whole.iter().map(|candidate| candidate.feature.clone()).zip(0..).collect();
        Rest { rows, candidates, whole, places }
    }

    /// Looks for a label's cheapest rule on these examples, after so many rules that were `exact`.
    fn refit(&self, entry: &mut Entry, examples: &Examples, exact: u32) {
        let labels = examples.with_label(entry.label).pick(&self.rows);
        let mut prices = Prices::new(labels.len(), labels.count(), self.candidates.len());
        // Each rule that needed no exception makes the first more of a surprise.
        prices.first_error = 2.0 * f64::from(exact + 1).log2();
        let varies = |candidate: &&Candidate| (1..labels.len()).contains(&candidate.column.count());
        let search = Search::new(self.candidates.iter().filter(varies).collect(), &labels, prices);
        let picked = |(c, weight): &(Candidate, i32)| (self.candidates[self.places[&c.feature]].clone(), *weight);
        let earlier = Sketch { inputs: entry.rule.inputs.iter().map(picked).collect(), ..entry.rule };
        let mut best = Best::new(&search, Sketch::constant(false));
        if labels.any() {
            if let Some(answer) = [true, false].into_iter().find(|&answer| earlier.unit().needs_all(answer)) {
                best.consider(&search, search.pruned(earlier.clone(), answer));
            }
            best.consider(&search, earlier);
            improve(&search, &mut best);
        }
        entry.share = share(prices, &best.sketch, best.errors, &labels);
        let inputs = best.sketch.inputs.iter().map(|(input, weight)| (self.widened(input), *weight)).collect();
        entry.rule = Sketch { inputs, threshold: best.sketch.threshold };
    }

    /// An input over all the examples. A cut may have moved since it was picked.
    fn widened(&self, input: &Candidate) -> Candidate {
        let moved = input.cut.as_ref().and_then(|(scale, cut)| {
            let is_same = |c: &Candidate| c.cut.as_ref().is_some_and(|other| Arc::ptr_eq(&other.0, scale));
            self.whole[self.candidates.iter().position(is_same)?].moved(*cut)
        });
        moved.unwrap_or_else(|| self.whole[self.places[&input.feature]].clone())
    }
}

fn long_sum(candidate: &Candidate) -> Option<&Sum> {
    match &candidate.feature {
        Feature::Compare(sum, ..) if sum.len() > 1 && candidate.length.literals > 1 => Some(sum),
        _ => None,
    }
}
