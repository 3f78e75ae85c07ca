//! The conjunction on which a model's residuals lean most to one side: the next line of a scorecard.

use itertools::Itertools;
use scale_core::Bits;

use crate::{Candidate, Cell, Cut, Length, Prices};

/// Residuals are rounded to this many binary digits, so that adding them up is counting.
const DIGITS: usize = 3;
const LEVELS: f64 = ((1 << DIGITS) - 1) as f64;
/// The most literals in one conjunction.
const LONGEST: usize = 6;
/// The most of its price that a literal must save. Held-out examples decide how many conjunctions stay.
const THRIFT: f64 = 0.5;
/// The places at which a cut is tried when it is moved.
const PLACES: usize = 128;
/// The candidates for a conjunction's later literals, where there are several times as many.
const SHORTLIST: usize = 256;

/// Candidates, each with the value that it must have.
pub type Rule = Vec<(Candidate, bool)>;

/// The sums of the positive and of the negative residuals on some rows.
type Pulls = [f64; 2];

/// About the bits that one more weight saves on rows whose residuals pull so far up and down.
pub fn saving([up, down]: Pulls) -> f64 {
    2.0 * ((up + 0.25).sqrt() - (down + 0.25).sqrt()).powi(2) / std::f64::consts::LN_2
}

/// The rows on which every literal holds, out of `len`.
pub fn coverage<'c>(literals: impl IntoIterator<Item = &'c (Candidate, bool)>, len: usize) -> Bits {
    literals.into_iter().fold(Bits::all(len), |rows, (candidate, sign)| rows.where_is(&candidate.column, *sign))
}

/// What a model still gets wrong about one label.
pub struct Residuals<'a> {
    candidates: &'a [&'a Candidate],
    prices: Prices,
    residuals: Vec<f64>,
    positive: Bits,
    /// Each binary digit of the residuals' sizes.
    digits: [Bits; DIGITS],
    total: Pulls,
    /// The share of its price that a literal must save.
    thrift: f64,
}

impl<'a> Residuals<'a> {
    /// Takes one residual a row, between −1 and 1. Rounding is dithered, by a sequence that `phase` shifts.
    pub fn new(candidates: &'a [&'a Candidate], prices: Prices, residuals: Vec<f64>, phase: usize) -> Residuals<'a> {
        let dither =
            |row: usize| f64::from(((row + 7919 * phase) as u32).wrapping_mul(0x9e37_79b9) >> 8) / 16_777_216.0;
        let sizes: Vec<u8> = residuals.iter().zip(0..).map(|(r, row)| (r.abs() * LEVELS + dither(row)) as u8).collect();
        let digits = std::array::from_fn(|digit| Bits::from_slice(&sizes, |size| size >> digit & 1 == 1));
        let positive = Bits::from_slice(&residuals, |&residual| residual > 0.0);
        let mut this = Residuals { candidates, prices, residuals, positive, digits, total: [0.0; 2], thrift: THRIFT };
        this.total = this.pulls(&Bits::all(sizes.len()));
        this
    }

    /// The same, where a literal need save no more than about `bits`.
    pub fn content_with(self, bits: f64) -> Residuals<'a> {
        Residuals { thrift: (bits / self.prices.of(Length::literal(2.0))).min(THRIFT), ..self }
    }

    /// The best conjunction grown from the best single literal or from one of `starts`, and the bits that it saves.
    pub fn best(&self, starts: Vec<Rule>) -> Option<(f64, Rule)> {
        let (first, _) = self.next_literal(&Bits::all(self.residuals.len()), &mut self.candidates.to_vec())?.1;
        let firsts = [true, false].map(|sign| vec![(first.clone(), sign)]);
        let grown = firsts.into_iter().chain(starts).map(|start| self.grown(start));
        let (_, best) = grown.rev().max_by(|a, b| a.0.total_cmp(&b.0))?;
        let best = (0..best.len()).fold(best, |rule, at| self.with_cut_moved(rule, at));
        Some((self.gain(self.pulls(&coverage(&best, self.residuals.len()))), best))
    }

    /// Adds literals, some of which may pay only with the next, and drops those that they make idle.
    fn grown(&self, mut rule: Rule) -> (f64, Rule) {
        let (mut best, mut idle) = ((self.worth(&rule), rule.clone()), 0);

        let mut shortlist = self.candidates.to_vec();
        for _ in 0..2 * LONGEST {
            let next = (rule.len() < LONGEST && idle <= 1)
                .then(|| self.next_literal(&coverage(&rule, self.residuals.len()), &mut shortlist));
            let Some((gain, (candidate, sign))) = next.flatten() else { break };
            let mut worth = gain - self.price(&rule);
            rule.push((candidate.clone(), sign));
            for at in (0..rule.len() - 1).rev() {
                let literal = rule.remove(at);
                match self.worth(&rule) {
                    shorter if shorter >= worth => worth = shorter,
                    _ => rule.insert(at, literal),
                }
            }
            idle += 1;
            if worth > best.0 + 1e-6 {
                (best, idle) = ((worth, rule.clone()), 0);
            }
        }
        best
    }

    /// The literal that saves most beyond its price when it narrows `rows`. Of very many `candidates`, only the most
    /// telling are left for the next.
    fn next_literal(&self, rows: &Bits, candidates: &mut Vec<&'a Candidate>) -> Option<(f64, (&'a Candidate, bool))> {
        let (mut sums, mut within) = (vec![[0u32; 2]; candidates.len()], [0; 2]);
        for (digit, column) in self.digits.iter().enumerate() {
            let cell = Cell::new(rows & column, &self.positive);
            let add = |sum: &mut [u32; 2], split: crate::Split| {
                *sum = [sum[0] + (split.positives << digit), sum[1] + (split.negatives << digit)];
            };
            add(&mut within, cell.split);
            sums.iter_mut().zip(cell.splits(candidates)).for_each(|(sum, split)| add(sum, split));
        }
        let divides = sums.into_iter().enumerate().filter(|(_, holds)| *holds != within && *holds != [0; 2]);
        let rated = divides.map(|(at, holds)| {
            let gain = |kept: [u32; 2]| self.gain(kept.map(|sum| f64::from(sum) * (1.0 / LEVELS)));
            let (with, without) = (gain(holds), gain([within[0] - holds[0], within[1] - holds[1]]));
            (with.max(without) - self.thrift * self.prices.of(candidates[at].length), at, with + 1e-9 >= without)
        });
        let mut rated: Vec<(f64, usize, bool)> = rated.collect();
        let order = |a: &(f64, usize, bool), b: &(f64, usize, bool)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        let best = rated.iter().copied().min_by(order).map(|(worth, at, sign)| (worth, (candidates[at], sign)));
        if rated.len() > 3 * SHORTLIST {
            rated.select_nth_unstable_by(SHORTLIST, order);
            *candidates =
                rated[..SHORTLIST].iter().map(|rated| rated.1).sorted_unstable().map(|at| candidates[at]).collect();
        }
        best
    }

    /// Moves a cut among many values to where it clearly saves more, and leaves it room to fall on a round number.
    fn with_cut_moved(&self, mut rule: Rule, at: usize) -> Rule {
        let (candidate, sign) = &rule[at];
        let Some((scale, cut)) = candidate.cut.as_ref().filter(|(scale, _)| scale.values.len() > 24) else {
            return rule;
        };
        let width = scale.values.len().div_ceil(PLACES);
        let mut places = vec![[0.0; 2]; scale.values.len().div_ceil(width) + 1];
        let unknown = places.len() - 1;
        for row in coverage(rule[..at].iter().chain(&rule[at + 1..]), self.residuals.len()).ones() {
            let residual = self.residuals[row];
            places[(scale.ranks[row] as usize / width).min(unknown)][usize::from(residual < 0.0)] += residual.abs();
        }
        let sum = |a: Pulls, b: &Pulls| [a[0] + b[0], a[1] + b[1]];
        let gain = |first: usize| {
            let side = if cut.upper == *sign { &places[first..unknown] } else { &places[..first] };
            self.gain(side.iter().fold(if *sign { [0.0; 2] } else { places[unknown] }, sum))
        };
        let now = ((scale.first_above(*cut) as usize + width / 2) / width).clamp(1, unknown - 1);
        let best = (1..unknown).map(|first| (gain(first), first)).max_by(|a, b| a.0.total_cmp(&b.0));
        let first = best.filter(|best| best.0 > gain(now) + 2.0).map_or(now, |best| best.1) * width;
        let (below, above) = (first - 1 - width / 2, (first + width / 2).min(scale.values.len() - 1));
        let moved = candidate.moved(Cut { below: below as u32, above: above as u32, upper: cut.upper });
        let before = self.worth(&rule);
        let old = moved.map(|moved| std::mem::replace(&mut rule[at].0, moved));
        if let Some(old) = old.filter(|_| self.worth(&rule) < before - 1.0 - 0.01 * before.abs()) {
            rule[at].0 = old;
        }
        rule
    }

    fn pulls(&self, rows: &Bits) -> Pulls {
        let sum = |rows: Bits| self.digits.iter().zip(0..).map(|(d, at)| rows.count_and(d) << at).sum::<usize>();
        [true, false].map(|sign| sum(rows.where_is(&self.positive, sign)) as f64 * (1.0 / LEVELS))
    }

    /// The bits saved by a weight on some rows, with the bias free to follow.
    #[inline]
    fn gain(&self, pulls: Pulls) -> f64 {
        saving(pulls) + saving([self.total[0] - pulls[0], self.total[1] - pulls[1]].map(|pull| pull.max(0.0)))
    }

    fn price(&self, rule: &Rule) -> f64 {
        self.thrift * self.prices.of(rule.iter().map(|literal| literal.0.length).sum::<Length>())
    }

    fn worth(&self, rule: &Rule) -> f64 {
        self.gain(self.pulls(&coverage(rule, self.residuals.len()))) - self.price(rule)
    }
}

#[cfg(test)]
mod tests {
    use scale_core::{ConceptId, Feature};

    use super::*;

    #[test]
    fn counted_residuals_match_their_sums_and_show_the_conjunction() {
        let column = |bit: u32| Bits::from_fn(4096, |row| row >> bit & 1 == 1).into();
        let candidate = |bit| Candidate::new(Feature::concept(ConceptId(bit), []), column(bit), Length::literal(0.0));
        let candidates: Vec<Candidate> = (0..8).map(candidate).collect();
        let candidates: Vec<&Candidate> = candidates.iter().collect();
        let values = (0..4096).map(|row| if row & 0b1010 == 0b0010 { 0.6 } else { -0.2 }).collect();
        let residuals = Residuals::new(&candidates, Prices::new(4096, 1024, 8), values, 0);
        assert!(residuals.total.iter().all(|sum| (sum - 614.4).abs() < 3.0), "{:?}", residuals.total);
        let (_, rule) = residuals.best(Vec::new()).unwrap();
        assert_eq!(coverage(&rule, 4096), candidates[1].column.without(&candidates[3].column));
    }
}
