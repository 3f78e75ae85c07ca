//! Conjunctions that tolerate exceptions, grown one literal at a time.

use scale_core::Bits;

use crate::length::NEGATION;
use crate::{Cell, Length, Search, Sketch, Split};

/// The most literals in one conjunction.
const LONGEST: usize = 24;

/// A candidate and the value that it must have.
pub type Literal = (usize, bool);

impl Search<'_> {
    /// The literals that best sort the examples of `covered` into those labelled `answer` and those that join the
    /// `rejected`, each with the bits that it saves beyond its price, best first.
    pub fn next_literals(&self, covered: &Cell, rejected: Split, answer: bool, count: usize) -> Vec<(f64, Literal)> {
        let before = self.bits(covered.split) + self.bits(rejected);
        let all = u64::from(covered.split.positives + covered.split.negatives);
        let mut best: Vec<(f64, Literal)> = Vec::new();
        for (at, holds) in self.count(covered).into_iter().enumerate() {
            let size = u64::from(holds.positives + holds.negatives);
            let richer = u64::from(holds.positives) * all > u64::from(covered.split.positives) * size;
            let sign = richer == answer;
            let kept = if sign { holds } else { covered.split.less(holds) };
            let lost = covered.split.less(kept);
            let rest = Split {
                positives: rejected.positives + lost.positives,
                negatives: rejected.negatives + lost.negatives,
            };
            let length = self.candidates[at].length + Length::bits(if sign == answer { 0.0 } else { NEGATION });
            let gain = before - self.bits(kept) - self.bits(rest) - self.prices.of(length);
            if size > 0 && size < all && (best.len() < count || gain > best[count - 1].0) {
                best.insert(best.partition_point(|known| known.0 >= gain), (gain, (at, sign)));
                best.truncate(count);
            }
        }
        best
    }

    /// Adds literals to `rule`, a rule for `answer`, for as long as they nearly pay on the examples of `within`.
    pub fn grow(&self, mut rule: Sketch, within: &Cell, answer: bool) -> Sketch {
        while rule.inputs.len() < LONGEST {
            let covered = Cell::new(within.rows.where_is(&rule.answers(self.labels.len()), answer), self.labels);
            if !covered.split.is_mixed() {
                break;
            }
            let best = self.next_literals(&covered, within.split.less(covered.split), answer, 1);
            let slack = 0.4 * self.prices.of(Length::literal(0.0));
            let Some(&(_, literal)) = best.first().filter(|best| best.0 > -slack) else { break };
            rule = self.extended(rule, literal, answer);
        }
        rule
    }

    /// A rule for `answer` with one more literal.
    pub fn extended(&self, rule: Sketch, (at, sign): Literal, answer: bool) -> Sketch {
        let candidate = self.candidates[at].clone();
        if answer { rule.and(candidate, sign) } else { rule.negated().and(candidate, sign).negated() }
    }

    /// The cheapest conjunction found for `answer`: grown, pruned, then regrown without each literal in turn.
    pub fn conjunction(&self, answer: bool, thorough: bool) -> Sketch {
        let all = Bits::all(self.labels.len());
        let settle = |start| {
            let rule = self.pruned(self.grow(start, &self.all, answer).refined(&all, self.labels), answer);
            (self.price(&rule), rule)
        };
        let (mut best, mut at) = (settle(Sketch::constant(answer)), 0);
        while thorough && (2..=8).contains(&best.1.inputs.len()) && at < best.1.inputs.len() {
            let found = settle(best.1.without(at, answer));
            at = if found.0 < best.0 - 1e-6 { 0 } else { at + 1 };
            if at == 0 {
                best = found;
            }
        }
        best.1
    }
}
