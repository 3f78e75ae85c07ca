//! Tests that matter by how many of them hold: "exactly two of these", or an odd number.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use scale_core::{Bits, Feature};

use crate::parity::parity;
use crate::{Candidate, Cell, Literal, Search, Split};

/// The most tests considered, the plainest first, and the most rows of each label.
const MOST_TESTS: usize = 160;
const ROWS: usize = 768;
/// The most tests in a count, and the number of counts kept at each length.
const LONGEST: usize = 12;
const BEAM: usize = 8;
/// More are kept while the words counted at each length stay below this.
const BEAM_WORK: usize = 1 << 12;
/// The bits by which a peak or a trough must stand out on each side.
const RELIEF: f64 = 4.0;

/// A count, with the bits that it and the labels given it take.
type Priced = (f64, Vec<Literal>);

impl Search<'_> {
    /// Three or more literals whose count says much of the labels, and says what no one threshold on it could.
    pub fn telling_count(&self) -> Option<Vec<Literal>> {
        let spread = |rows: Bits| rows.ones().step_by(rows.count().div_ceil(ROWS).max(1)).collect_vec();
        let rows = [self.labels.clone(), !self.labels].into_iter().flat_map(spread).map(|row| row as u32).collect_vec();
        let labels = self.labels.pick(&rows);
        let picked = |&at: &usize| {
            let Candidate { feature, column, length, .. } = self.candidates[at];
            Candidate::new(feature.clone(), column.pick(&rows).into(), *length)
        };
        let among = |tests: Vec<usize>| {
            let candidates = tests.iter().map(picked).collect_vec();
            let (bits, found) = Search::new(candidates.iter().collect(), &labels, self.prices).best_count()?;
            Some((bits, found.into_iter().map(|(at, sign)| (tests[at], sign)).collect()))
        };
        // A comparison of two properties says more alone than a test of either, and so would crowd those out.
        let tests = self.plain_tests();
        let single = tests.iter().copied().filter(|&at| self.candidates[at].feature.properties().len() < 2).collect();
        let found = [single, tests].into_iter().dedup().filter_map(among);
        found.min_by(|a: &Priced, b| a.0.total_cmp(&b.0)).map(|best| best.1)
    }

    /// For each number from zero, the rows on which so many of the literals hold.
    pub fn by_count(&self, literals: &[Literal]) -> Vec<Cell> {
        let mut levels = vec![self.all.rows.clone()];
        for &(at, sign) in literals {
            let mut raised = Bits::none(self.labels.len());
            for level in &mut levels {
                let rising = level.where_is(&self.candidates[at].column, sign);
                *level = &level.without(&rising) | &std::mem::replace(&mut raised, rising);
            }
            levels.push(raised);
        }
        levels.into_iter().map(|rows| Cell::new(rows, self.labels)).collect()
    }

    /// Tests that do no arithmetic and have no quantifier, with different columns.
    fn plain_tests(&self) -> Vec<usize> {
        let plain = |at: &usize| match &self.candidates[*at].feature {
            Feature::Compare(sum, ..) => sum.len() == 1 && sum[0].1.properties().len() == 1,
            feature => !matches!(feature, Feature::Exists(_)),
        };
        let bits = |at: &usize| self.candidates[*at].length.bits;
        let sorted = (0..self.candidates.len()).filter(plain).sorted_by(|a, b| bits(a).total_cmp(&bits(b)));
        sorted.unique_by(|&at| &self.candidates[at].column).take(MOST_TESTS).sorted().collect()
    }

    fn best_count(&self) -> Option<Priced> {
        let width = (BEAM_WORK / (self.candidates.len() * self.labels.words().len()).max(1)).clamp(BEAM, 16 * BEAM);
        let columns = self.candidates.iter().map(|candidate| &*candidate.column).collect_vec();
        let odd = parity(&columns, self.labels).map(|tests| tests.into_iter().map(|at| (at, true)).collect_vec());
        let mut found: Vec<Priced> = odd.into_iter().map(|literals| self.priced(literals)).collect();
        let mut beam = vec![self.priced(Vec::new())];
        let (ceiling, mut lowest) = (beam[0].0 - 8.0, (beam[0].0, 0));
        for length in 1..=LONGEST {
            let longer = beam.iter().flat_map(|(_, literals)| self.extensions(literals));
            let mut seen = FxHashSet::default();
            let sorted = longer.sorted_by(|a, b| a.0.total_cmp(&b.0)).filter(|count| seen.insert(count.1.clone()));
            beam = sorted.take(width).collect();
            found.extend(beam.iter().take(3).filter(|_| length >= 3).cloned());
            match beam.first() {
                Some(best) if best.0 < lowest.0 => lowest = (best.0, length),
                _ if length >= (lowest.1 + 3).max(7) => break,
                _ => {}
            }
        }
        let best = found.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        (best.0 < ceiling && self.turns(&best.1)).then_some(best)
    }

    fn priced(&self, literals: Vec<Literal>) -> Priced {
        let bits: f64 = self.by_count(&literals).iter().map(|cell| self.bits(cell.split)).sum();
        (bits + literals.iter().map(|&(at, _)| self.price_in_count(at)).sum::<f64>(), literals)
    }

    fn price_in_count(&self, at: usize) -> f64 {
        0.6 * self.prices.of(self.candidates[at].length)
    }

    /// The best counts with one more literal. Each is sorted and starts with a plain test, so that equal counts look so.
    fn extensions(&self, literals: &[Literal]) -> Vec<Priced> {
        let cells = self.by_count(literals);
        let holds = cells.iter().map(|cell| self.count(cell)).collect_vec();
        let paid: f64 = literals.iter().map(|&(at, _)| self.price_in_count(at)).sum();
        let price = |(at, sign): Literal| {
            let (mut bits, mut raised) = (paid + self.price_in_count(at), Split::default());
            for (cell, holds) in cells.iter().zip(&holds) {
                let rising = if sign { holds[at] } else { cell.split.less(holds[at]) };
                bits += self.bits(joined(cell.split.less(rising), std::mem::replace(&mut raised, rising)));
            }
            (bits + self.bits(raised), (at, sign))
        };
        let unused = (0..self.candidates.len()).filter(|at| literals.iter().all(|literal| literal.0 != *at));
        let best = unused.cartesian_product([true, false]).map(price);
        let longer = |(bits, literal)| {
            let all = literals.iter().copied().chain([literal]).sorted().collect_vec();
            (bits, all.iter().map(|&(at, sign)| (at, sign == all[0].1)).collect())
        };
        best.k_smallest_by(BEAM, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).map(longer).collect()
    }

    /// Whether the share of true labels clearly rises and falls again, or falls and rises, as the count grows.
    fn turns(&self, literals: &[Literal]) -> bool {
        let splits = self.by_count(literals).iter().map(|cell| cell.split).collect_vec();
        let rise = |from: &[Split], to: Split| {
            let from = from.iter().copied().fold(Split::default(), joined);
            let relief = self.bits(joined(from, to)) - self.bits(from) - self.bits(to);
            (relief > RELIEF).then_some(to.positives * from.negatives > from.positives * to.negatives)
        };
        (1..splits.len() - 1).any(|at| {
            let left = rise(&splits[..at], splits[at]);
            left.is_some() && left == rise(&splits[at + 1..], splits[at])
        })
    }
}

fn joined(a: Split, b: Split) -> Split {
    Split { positives: a.positives + b.positives, negatives: a.negatives + b.negatives }
}
