//! Rules that each cover part of a concept: the raw material of invented disjunctions.

use scale_core::Bits;

use crate::cell::Tiles;
use crate::{Cell, Length, Literal, Search, Sketch, Split};

/// The most rules in one covering.
const MOST_RULES: usize = 48;
/// The first literals tried for each rule.
const STARTS: usize = 4;
/// The most words counted in search of a pair of literals that only tell together.
const PAIR_WORDS: usize = 1 << 24;

impl Search<'_> {
    /// Conjunctions that between them cover the examples labelled `answer` among `rows`, found one after another.
    /// Each is returned as a sketch that is true where it applies.
    pub fn covering(&self, answer: bool, mut rows: Bits) -> Vec<Sketch> {
        let mut rules = Vec::new();
        while rules.len() < MOST_RULES {
            let within = Cell::new(rows, self.labels);
            let Some(rule) = self.best_rule(&within, answer) else { break };
            let applies = Bits::all(self.labels.len()).where_is(&rule.answers(self.labels.len()), answer);
            rows = within.rows.without(&applies);
            rules.push(if answer { rule } else { rule.negated() });
        }
        rules
    }

    fn best_rule(&self, within: &Cell, answer: bool) -> Option<Sketch> {
        within.split.is_mixed().then_some(())?;
        let from = |start: &[Literal]| {
            let rule =
                start.iter().fold(Sketch::constant(answer), |rule, &literal| self.extended(rule, literal, answer));
            let rule = self.trimmed(self.purified(rule, within, answer), within, answer);
            (self.saving(&rule, within, answer), rule)
        };
        let best = |rules: Vec<(f64, Sketch)>| {
            rules.into_iter().rev().max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > 0.0).map(|best| best.1)
        };
        let starts = self.next_literals(within, Split::default(), answer, STARTS);
        best(starts.iter().map(|(_, literal)| from(&[*literal])).collect())
            .or_else(|| best(self.telling_pair(within).iter().map(|pair| from(pair)).collect()))
    }

    /// Adds the literal of the highest information gain, as FOIL does, until the rule is pure or nothing pays.
    fn purified(&self, mut rule: Sketch, within: &Cell, answer: bool) -> Sketch {
        let wanted = |split: Split| f64::from(if answer { split.positives } else { split.negatives });
        let purity =
            |split: Split| ((wanted(split) + 0.1) / (f64::from(split.positives + split.negatives) + 0.2)).log2();
        while rule.inputs.len() < 12 {
            let covered = Cell::new(within.rows.where_is(&rule.answers(self.labels.len()), answer), self.labels);
            if !covered.split.is_mixed() {
                break;
            }
            let (before, mut best) = (purity(covered.split), (0.0, None));
            for (at, holds) in self.count(&covered).into_iter().enumerate() {
                let price = 0.1 * self.prices.of(self.candidates[at].length);
                for (sign, kept) in [(true, holds), (false, covered.split.less(holds))] {
                    if wanted(kept) * -before - price > best.0 {
                        let gain = wanted(kept) * (purity(kept) - before) - price - if sign { 0.0 } else { 0.01 };
                        best = if gain > best.0 { (gain, Some((at, sign))) } else { best };
                    }
                }
            }
            let Some(literal) = best.1 else { break };
            rule = self.extended(rule, literal, answer);
        }
        rule.refined(&within.rows, self.labels)
    }

    /// Drops the literals that cost more than they save.
    fn trimmed(&self, mut rule: Sketch, within: &Cell, answer: bool) -> Sketch {
        let mut saving = self.saving(&rule, within, answer);
        while rule.inputs.len() > 1 {
            let shorter = (0..rule.inputs.len()).map(|at| rule.without(at, answer));
            let scored = shorter.map(|rule| (self.saving(&rule, within, answer), rule));
            let Some(best) = scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 >= saving) else { break };
            (saving, rule) = (best.0, best.1.refined(&within.rows, self.labels));
        }
        rule
    }

    /// The bits that a rule saves as one of several: an example that it wrongly covers is an exception for good,
    /// while one that it leaves may yet be covered.
    fn saving(&self, rule: &Sketch, within: &Cell, answer: bool) -> f64 {
        let covered = within.rows.where_is(&rule.answers(self.labels.len()), answer);
        let (size, positives) = (covered.count(), covered.count_and(self.labels));
        let right = if answer { positives } else { size - positives };
        let all = f64::from(within.split.positives + within.split.negatives);
        let share = f64::from(if answer { within.split.positives } else { within.split.negatives }) / all;
        let by_chance = -(right as f64) * share.log2() - (size - right) as f64 * (1.0 - share).log2();
        let exceptions = self.entropy.of(right as u32, (size - right) as u32);
        let wrong = (size - right) as f64;
        if 2 * right <= size {
            f64::NEG_INFINITY
        } else {
            by_chance - 2.0 * exceptions.min(wrong * 8.0) - 0.7 * self.prices.of(rule.length())
        }
    }

    /// Starts for rules from the two candidates whose exclusive or says most, where neither says anything alone.
    fn telling_pair(&self, within: &Cell) -> Vec<[Literal; 2]> {
        let count = self.candidates.len().min((2 * PAIR_WORDS / within.rows.words().len().max(32)).isqrt());
        let singles = self.count(within);
        let tiles = Tiles::new(&self.candidates[..count]);
        let (positives, negatives) = (i64::from(within.split.positives), i64::from(within.split.negatives));
        // How far a set leans to the true examples. It adds up over the parts of a set.
        let lean = |split: Split| i64::from(split.positives) * negatives - i64::from(split.negatives) * positives;
        let mut best = (0, None);
        for first in 0..count {
            let inside = Cell::new(&within.rows & &self.candidates[first].column, self.labels);
            let splits =
                tiles.as_ref().map_or_else(|| inside.splits(&self.candidates[..first]), |tiles| tiles.splits(&inside));
            for (second, (&both, &single)) in splits.iter().zip(&singles[..first]).enumerate() {
                let either = (lean(inside.split) + lean(single) - 2 * lean(both)).abs();
                if either > best.0 {
                    best = (either, Some((first, second, both)));
                }
            }
        }
        let best = best.1.filter(|&(first, second, both)| {
            let (only_first, only_second) = (singles[first].less(both), singles[second].less(both));
            let neither = within.split.less(singles[first]).less(only_second);
            let apart: f64 = [both, only_first, only_second, neither].map(|part| self.bits(part)).iter().sum();
            self.bits(within.split) - apart > 1.5 * self.prices.of(Length::literal(0.0))
        });
        let signs = itertools::iproduct!([true, false], [true, false]);
        best.map_or(Vec::new(), |(first, second, _)| signs.map(|(a, b)| [(first, a), (second, b)]).collect())
    }
}
