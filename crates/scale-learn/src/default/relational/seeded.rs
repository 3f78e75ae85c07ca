//! The best short rule that covers one true example and no false one, by branch and bound.
//!
//! Some test of the rule must reject each false example, so the search branches on the tests that reject the nearest
//! miss. That finds rules none of whose tests tells anything alone, which a beam passes over.

use itertools::Itertools;
use scale_core::Bits;
use scale_select::{Literal, Search};

/// The most tests of a rule, and the most that are considered: the cheapest.
const LONGEST: usize = 4;
const MOST_TESTS: usize = 192;
/// The most false examples that are ranked by how near they come.
const RANKED: usize = 256;
/// The work allowed, in about a nanosecond each.
const BUDGET: usize = 150_000;

/// The value of the best rule so far, and its tests.
pub type Found = (f64, Option<Vec<Literal>>);

struct Branching<'a> {
    /// The tests that the seed passes, each with all the examples that pass it.
    tests: Vec<(Literal, Bits)>,
    wanted: Bits,
    unwanted: Bits,
    /// Some false examples, first those that the fewest tests reject.
    nearest: Vec<usize>,
    value: &'a dyn Fn(&[Literal], usize) -> f64,
    best: &'a mut Found,
    work: usize,
}

/// Looks for a better rule than `best` that covers `seed`, and returns the work done. A rule's `value` follows from
/// its tests and the number of true examples in `left` that it covers, and falls with each further test.
pub fn improve(
    search: &Search,
    left: &Bits,
    seed: usize,
    price: &dyn Fn(Literal) -> f64,
    value: &dyn Fn(&[Literal], usize) -> f64,
    best: &mut Found,
) -> usize {
    let (wanted, unwanted) = (left & search.labels, !search.labels);
    let passed = search.candidates.iter().enumerate().map(|(at, candidate)| (at, candidate.column.get(seed)));
    let tests = passed.sorted_by(|&a, &b| price(a).total_cmp(&price(b))).filter_map(|(at, sign)| {
        let rows = left.where_is(&search.candidates[at].column, sign);
        (value(&[(at, sign)], rows.count_and(&wanted)) > best.0).then_some(((at, sign), rows))
    });
    let tests = tests.take(MOST_TESTS).collect_vec();
    let ranked = unwanted.ones().step_by(unwanted.count().div_ceil(RANKED).max(1));
    let nearest =
        ranked.sorted_by_cached_key(|&row| tests.iter().filter(|test| !test.1.get(row)).count()).collect_vec();
    let prepared = tests.len() * nearest.len() + search.candidates.len() * (40 + left.words().len());
    let mut branching = Branching { tests, wanted, unwanted, nearest, value, best, work: 0 };
    let all = (0..branching.tests.len()).collect_vec();
    (2..=LONGEST).for_each(|room| branching.extend(&mut Vec::new(), left, &all, room));
    prepared + branching.work
}

impl Branching<'_> {
    /// Tries each way to complete `rule`, which covers `rows`, by at most `room` of the `open` tests.
    fn extend(&mut self, rule: &mut Vec<Literal>, rows: &Bits, open: &[usize], room: usize) {
        let (wanted, unwanted) = (rows & &self.wanted, rows & &self.unwanted);
        let Some(miss) = self.nearest.iter().copied().find(|&row| unwanted.get(row)).or(unwanted.ones().next()) else {
            return;
        };
        self.work += 100 + 2 * open.len();
        let (mut rest, mut steps) = (Vec::new(), Vec::new());
        for &at in open {
            let (literal, passing) = &self.tests[at];
            if passing.get(miss) {
                rest.push(at);
                continue;
            }
            self.work += 15 + rows.words().len();
            let wrong = passing.count_and(&unwanted);
            if wrong == 0 || room > 1 {
                rule.push(*literal);
                let value = (self.value)(rule, passing.count_and(&wanted));
                if value > self.best.0 && wrong == 0 {
                    *self.best = (value, Some(rule.clone()));
                } else if value > self.best.0 {
                    steps.push((value, at));
                }
                rule.pop();
            }
        }
        // A later branch leaves out the tests of the earlier ones, which have met it already.
        steps.sort_by(|a, b| a.0.total_cmp(&b.0));
        rest.extend(steps.iter().map(|step| step.1));
        for (value, at) in steps.into_iter().rev() {
            rest.pop();
            if value > self.best.0 && self.work < BUDGET {
                rule.push(self.tests[at].0);
                self.extend(rule, &(rows & &self.tests[at].1), &rest, room - 1);
                rule.pop();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use scale_core::{ConceptId, Feature};
    use scale_select::{Candidate, Length, Prices};

    use super::*;

    #[test]
    fn it_finds_the_rule_that_trying_every_rule_finds() {
        let column = |bit: u32| Bits::from_fn(128, |row| row >> bit & 1 == 1);
        let candidate =
            |bit| Candidate::new(Feature::concept(ConceptId(bit), []), column(bit).into(), Length::literal(0.0));
        let (candidates, all) = ((0..7).map(candidate).collect_vec(), Bits::all(128));
        let labels = &(&column(1) ^ &column(3)) ^ &(&column(4) & &column(6));
        let search = Search::new(candidates.iter().collect(), &labels, Prices::new(128, 64, 7));
        let value = |rule: &[Literal], covered: usize| covered as f64 - rule.len() as f64;
        for seed in labels.ones() {
            let rules =
                (1..=LONGEST).flat_map(|length| (0..7).map(|at| (at, seed >> at & 1 == 1)).combinations(length));
            let values = rules.filter_map(|rule| {
                let rows =
                    rule.iter().fold(all.clone(), |rows, &(at, sign)| rows.where_is(&candidates[at].column, sign));
                (!rows.without(&labels).any()).then(|| value(&rule, rows.count()))
            });
            let mut best = (f64::NEG_INFINITY, None);
            improve(&search, &all, seed, &|_| 1.0, &value, &mut best);
            assert_eq!(Some(best.0), values.reduce(f64::max));
        }
    }
}
