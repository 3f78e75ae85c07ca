//! Combines tests and clauses into a theory: a few rules, any of which makes the concept true.
//!
//! A theory is priced by what it takes to write it down. Each test is chosen among those that differ, and the order
//! of tests and of rules says nothing. So many short rules can pay where they would not as the inputs of a unit.

use std::cell::Cell as Counter;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use scale_core::Bits;
use scale_select::{Cell, Length, Literal, Search, Sketch, Split};
use tracing::trace;

use super::clause::DENIAL_BITS;
use super::{Scope, choosing, seeded};
use crate::default::define::Best;
use crate::default::draft::Inventions;
use crate::default::invent::invented;

/// The most rules of a theory, and the most tests of a rule.
const MOST_RULES: usize = 32;
const LONGEST: usize = 6;
/// The rules of each length that are extended.
const BEAM: usize = 6;
/// The work, in about a nanosecond each, after which no further rule of a theory is sought.
const BUDGET: usize = 8_000_000;
/// How many true examples a false one outweighs when a rule covers it: a theory with exceptions is grown for each.
const STRICTNESS: [f64; 2] = [3.0, 1.2];
/// The shares of an exception's price at which a true example is valued: an exact theory is grown for each.
const GREED: [f64; 2] = [1.0, 0.4];
/// An exact theory whose rules each explain several examples is charged this share of its size, if any other leaves
/// this many errors. Wrong labels would each need a rule of their own.
const SYSTEMATIC: (f64, usize) = (0.6, 8);
/// The share of a test's further bits that it pays in a rule. Rules name constants more often than units do.
const FURTHER: f64 = 0.6;
/// The bits by which labels are likelier to be clean than to have a few errors.
const CLEAN_BITS: f64 = 5.0;

#[derive(Clone)]
struct Rule {
    literals: Vec<Literal>,
    rows: Bits,
}

struct Theorist<'a> {
    search: Search<'a>,
    /// What each candidate costs in a rule.
    bits: Vec<f64>,
    work: Counter<usize>,
}

/// Offers `best` the cheapest theory found, and says whether it was taken. Sets `certain` to the examples of the
/// strongest rule without exceptions, if that pays for itself.
pub fn improve(
    scope: &Scope,
    search: &Search,
    inventions: &mut Inventions,
    best: &mut Best,
    certain: &mut Option<Bits>,
) -> bool {
    let theorist = Theorist::new(scope, search, inventions);
    let first = theorist.covering(f64::INFINITY, GREED[0], best);
    let pays = |rule: &&Rule| theorist.price(std::slice::from_ref(*rule)) < theorist.price(&[]);
    *certain = first.first().filter(pays).map(|rule| rule.rows.clone());
    let Some((price, theory)) = theorist.cheapest(first, best) else { return false };
    let (errors, len) = (theorist.errors(&theory), search.labels.len());
    let literals =
        theory.iter().flat_map(|rule| &rule.literals).map(|l| theorist.search.candidates[l.0].length.literals);
    let is_better = errors < best.errors || literals.sum::<u32>() <= best.sketch.length().literals;
    // Among so many theories, one may well explain some of a few errors by chance.
    let margin = if errors > 0 && best.errors < SYSTEMATIC.1 { 2.0 * CLEAN_BITS } else { 0.0 };
    if theory.is_empty() || price + margin >= best.price || !is_better {
        return false;
    }
    let sketch = |rule: &Rule| {
        Sketch::rule(true, rule.literals.iter().map(|&(at, sign)| (theorist.search.candidates[at].clone(), sign)))
    };
    let mut sketch = match theory.as_slice() {
        [only] => sketch(only),
        rules => {
            let parts = rules.iter().map(|rule| invented(sketch(rule), len, &scope.domains(), inventions));
            Sketch::rule(false, parts.map(|(part, sign)| (part, !sign)))
        }
    };
    // The inputs share what the theory saves over their own lengths.
    let saved = (search.price(&sketch) - price).max(0.0) / search.prices.of(Length::bits(1.0));
    let whole = scope.bits(sketch.length());
    sketch.inputs.iter_mut().for_each(|(input, _)| input.length.bits -= saved * scope.bits(input.length) / whole);
    best.consider(search, sketch)
}

/// The bits that it takes to put `count` things in order.
fn ordering(count: usize) -> f64 {
    (2..=count).map(|factor| (factor as f64).log2()).sum()
}

impl<'a> Theorist<'a> {
    fn new(scope: &Scope, search: &Search<'a>, inventions: &Inventions) -> Theorist<'a> {
        let mut candidates = search.candidates.clone();
        candidates.sort_by(|a, b| scope.bits(a.length).total_cmp(&scope.bits(b.length)));
        let mut seen = FxHashSet::<&Bits>::default();
        candidates.retain(|&candidate| seen.insert(&candidate.column));
        let is_plain = |at: &usize| !inventions.is_read_by(&candidates[*at].feature);
        let plain = (0..candidates.len()).filter(is_plain).collect_vec();
        let choice = choosing(plain.iter().map(|&at| FURTHER * candidates[at].length.bits.max(0.0)));
        let mut bits = candidates.iter().map(|candidate| scope.bits(candidate.length)).collect_vec();
        plain.into_iter().for_each(|at| bits[at] = choice + FURTHER * candidates[at].length.bits.max(0.0));
        Theorist { search: Search::new(candidates, search.labels, search.prices), bits, work: Counter::new(0) }
    }

    fn rule(&self, literals: Vec<Literal>) -> Rule {
        let narrow = |rows: Bits, &(at, sign): &Literal| rows.where_is(&self.search.candidates[at].column, sign);
        Rule { rows: literals.iter().fold(Bits::all(self.search.labels.len()), narrow), literals }
    }

    fn literal_bits(&self, (at, sign): Literal) -> f64 {
        self.bits[at] + if sign { 0.0 } else { DENIAL_BITS }
    }

    fn rule_bits(&self, literals: &[Literal]) -> f64 {
        1.0 + literals.iter().map(|&literal| self.literal_bits(literal)).sum::<f64>() - ordering(literals.len())
    }

    /// The price of a theory without its exceptions.
    fn size(&self, theory: &[Rule]) -> f64 {
        let bits = theory.iter().map(|rule| self.rule_bits(&rule.literals)).sum::<f64>() - ordering(theory.len());
        self.search.prices.of(Length::bits(bits))
    }

    fn errors(&self, theory: &[Rule]) -> usize {
        let mut covered = Bits::none(self.search.labels.len());
        theory.iter().for_each(|rule| covered |= &rule.rows);
        (&covered ^ self.search.labels).count()
    }

    fn price(&self, theory: &[Rule]) -> f64 {
        match (self.size(theory), self.errors(theory)) {
            (size, 0) => size - (CLEAN_BITS - self.search.prices.first_error).clamp(0.0, size.max(0.0) / 2.0),
            (size, errors) => size + self.search.prices.exceptions(errors),
        }
    }

    /// The cheapest theory found, with its price. `first` is one whose rules have no exceptions.
    fn cheapest(&self, first: Vec<Rule>, best: &Best) -> Option<(f64, Vec<Rule>)> {
        let mut theories = vec![first];
        if self.errors(&theories[0]) == 0 && theories[0].len() > 2 {
            theories.push(self.covering(f64::INFINITY, GREED[1], best));
            theories.push(theories.concat());
        }
        let fitting = theories.iter().filter(|theory| self.errors(theory) == 0).map(|theory| self.trimmed(theory));
        let exact = fitting.min_by(|a, b| self.size(a).total_cmp(&self.size(b)));
        if exact.as_ref().is_none_or(|exact| exact.len() > 2) {
            theories.extend(STRICTNESS.map(|strictness| self.covering(strictness, 1.0, best)));
        }
        let all = theories.iter().flatten().unique_by(|rule| &rule.rows).cloned().collect_vec();
        theories.retain(|theory| exact.is_none() || self.errors(theory) > 0);
        let settled = theories.into_iter().chain(exact.clone()).map(|theory| self.settled(theory, &all));
        let cheapest = settled.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let errors = if cheapest.0 < best.price { self.errors(&cheapest.1) } else { best.errors };
        trace!(price = cheapest.0, errors, exact = ?exact.as_ref().map(|rules| (rules.len(), self.size(rules))), "theories");
        let systematic = exact.filter(|exact| errors >= SYSTEMATIC.1 && self.is_systematic(exact));
        let discounted = systematic.map(|exact| (SYSTEMATIC.0 * self.size(&exact), exact));
        Some(discounted.filter(|exact| exact.0 < cheapest.0).unwrap_or(cheapest))
    }

    /// The examples that one rule of a theory covers and no other does.
    fn own(theory: &[Rule], at: usize) -> usize {
        let others = theory.iter().enumerate().filter(|(other, _)| *other != at);
        others.fold(theory[at].rows.clone(), |rows, (_, rule)| rows.without(&rule.rows)).count()
    }

    fn is_systematic(&self, theory: &[Rule]) -> bool {
        5 * (0..theory.len()).filter(|&at| Theorist::own(theory, at) < 2).count() <= theory.len()
    }

    /// An exact theory without the rules that the others make idle, of which the dearest for what they cover go first.
    fn trimmed(&self, theory: &[Rule]) -> Vec<Rule> {
        let cost = |rule: &Rule| self.rule_bits(&rule.literals) / (rule.rows.count() as f64).sqrt();
        let mut theory = theory.iter().sorted_by(|a, b| cost(a).total_cmp(&cost(b))).cloned().collect_vec();
        for at in (0..theory.len()).rev() {
            if Theorist::own(&theory, at) == 0 {
                theory.remove(at);
            }
        }
        theory
    }

    /// Rules found one after another, each for the true examples that those before it leave.
    fn covering(&self, strictness: f64, greed: f64, best: &Best) -> Vec<Rule> {
        let (labels, errors) = (self.search.labels, best.errors.div_ceil(2).max(1));
        let worth = greed * self.search.prices.exceptions(errors) / errors as f64;
        let (mut theory, mut left, end) = (Vec::new(), Bits::all(labels.len()), self.work.get() + BUDGET);
        while left.count_and(labels) > 0 && theory.len() < MOST_RULES && self.work.get() < end {
            let Some((value, rule)) = self.best_rule(&left, worth, strictness) else { break };
            let is_hopeless = match strictness.is_finite() {
                true => value < -worth,
                false => {
                    self.size(&theory) * if best.errors < SYSTEMATIC.1 { 1.0 } else { SYSTEMATIC.0 }
                        > best.price + 2.0 * CLEAN_BITS
                }
            };
            if is_hopeless {
                break;
            }
            left = left.without(&rule.rows);
            theory.push(rule);
        }
        theory
    }

    /// The rule that saves most on the examples in `left`, if each true one is `worth` so many bits.
    fn best_rule(&self, left: &Bits, worth: f64, strictness: f64) -> Option<(f64, Rule)> {
        let (labels, scale) = (self.search.labels, self.search.prices.of(Length::bits(1.0)));
        let purity = |split: Split| (split.positives as f32 / (split.positives + split.negatives) as f32).log2();
        let base = purity(Cell::new(left.clone(), labels).split);
        let (mut beam, mut best) = (vec![self.rule(Vec::new())], (f64::NEG_INFINITY, None));
        for length in 1..=LONGEST {
            let mut steps = Vec::<(f64, Split, usize, Literal)>::new();
            for (from, parent) in beam.iter().enumerate() {
                let cell = Cell::new(left & &parent.rows, labels);
                let paid = self.rule_bits(&parent.literals) - (length as f64).log2();
                self.work.set(self.work.get() + 300 + self.bits.len() * (8 + labels.words().len() / 2));
                for (at, holds) in self.search.count(&cell).into_iter().enumerate() {
                    for (literal, kept) in [((at, true), holds), ((at, false), cell.split.less(holds))] {
                        let (price, wanted) = (scale * (paid + self.literal_bits(literal)), f64::from(kept.positives));
                        if kept.positives == 0
                            || kept.negatives == cell.split.negatives
                            || worth * wanted - price <= best.0
                        {
                            continue;
                        }
                        let lost = if kept.negatives == 0 { 0.0 } else { strictness * f64::from(kept.negatives) };
                        if worth * (wanted - lost) - price > best.0 {
                            best = (worth * (wanted - lost) - price, Some([&parent.literals[..], &[literal]].concat()));
                        }
                        let rank = wanted * f64::from(purity(kept) - base) - 0.5 * price;
                        if kept.negatives > 0 && (steps.len() < 3 * BEAM || rank > steps[3 * BEAM - 1].0) {
                            steps.insert(steps.partition_point(|step| step.0 >= rank), (rank, kept, from, literal));
                            steps.truncate(3 * BEAM);
                        }
                    }
                }
            }
            let promising = steps.iter().filter(|step| worth * f64::from(step.1.positives) > best.0);
            let rules =
                promising.map(|&(.., from, literal)| self.rule([&beam[from].literals[..], &[literal]].concat()));
            beam = rules.unique_by(|rule| left & &rule.rows).take(BEAM).collect();
        }
        if strictness.is_infinite() {
            let wanted = (left & labels).ones().collect_vec();
            for &seed in [wanted[0], wanted[wanted.len() / 2]].iter().dedup() {
                let price = |literal| scale * self.literal_bits(literal);
                let value =
                    |literals: &[Literal], covered: usize| worth * covered as f64 - scale * self.rule_bits(literals);
                self.work.set(self.work.get() + seeded::improve(&self.search, left, seed, &price, &value, &mut best));
            }
        }
        best.1.map(|literals| (best.0, self.rule(literals)))
    }

    /// Drops rules and tests, and adds `others`, for as long as that makes the theory cheaper. Returns its price too.
    fn settled(&self, mut theory: Vec<Rule>, others: &[Rule]) -> (f64, Vec<Rule>) {
        let (mut price, mut is_changed) = (self.price(&theory), true);
        while std::mem::take(&mut is_changed) {
            // Puts some rule, or none, in place of the rules in a range.
            let mut attempt = |theory: &mut Vec<Rule>, range: std::ops::Range<usize>, rule: Option<Rule>| {
                let new = range.start..range.start + usize::from(rule.is_some());
                let old = theory.splice(range, rule).collect_vec();
                let other = self.price(theory);
                let is_cheaper = other < price - 1e-6;
                if is_cheaper {
                    (price, is_changed) = (other, true);
                } else {
                    theory.splice(new, old);
                }
                is_cheaper
            };
            for at in (0..theory.len()).rev() {
                if attempt(&mut theory, at..at + 1, None) {
                    continue;
                }
                for place in (0..theory[at].literals.len()).rev() {
                    let rest = [&theory[at].literals[..place], &theory[at].literals[place + 1..]].concat();
                    _ = !rest.is_empty() && attempt(&mut theory, at..at + 1, Some(self.rule(rest)));
                }
            }
            others.iter().for_each(|rule| _ = attempt(&mut theory, 0..0, Some(rule.clone())));
        }
        (price, theory)
    }
}
