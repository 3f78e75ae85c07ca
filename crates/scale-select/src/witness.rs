//! The search for a conjunction of tests that some binding passes in the examples of one label, and none in the others.

use std::cell::Cell as Counter;

use scale_core::Bits;

use crate::{Bindings, Hits, Literal};

/// The most tests in one conjunction.
const LONGEST: usize = 6;

/// Tests that a binding must all pass.
#[derive(Clone, Debug)]
pub struct Conjunction {
    /// The tests.
    pub literals: Vec<Literal>,
    /// The bindings that pass them.
    pub rows: Bits,
    /// The bits that it saves, less the price of its tests.
    pub score: f64,
    /// Whether it is the number of such bindings that tells, and not whether there is one.
    pub is_counted: bool,
}

/// Tests as columns over bindings.
pub struct Witnesses<'a> {
    bindings: &'a Bindings,
    rows: &'a Bits,
    tests: Vec<(&'a Bits, f64)>,
    words: Counter<usize>,
}

/// One more literal for a conjunction: the score with it, and its hits.
type Step = (f64, Literal, Hits);

impl<'a> Witnesses<'a> {
    /// A search among `tests`, each a column and a price, over those of the bindings that are in `rows`.
    pub fn new(bindings: &'a Bindings, rows: &'a Bits, tests: Vec<(&'a Bits, f64)>) -> Witnesses<'a> {
        Witnesses { bindings, rows, tests, words: Counter::new(0) }
    }

    /// The words counted so far.
    pub fn work(&self) -> usize {
        self.words.get()
    }

    /// The conjunctions met by a beam of this width, best first. Those that cannot score above `floor` are not extended.
    pub fn beam(&self, width: usize, is_counted: bool, mut floor: f64) -> Vec<Conjunction> {
        let mut found = vec![self.conjunction(Vec::new(), is_counted)];
        let (mut level, mut best, mut idle) = (0..1, found[0].score, 0);
        while !level.is_empty() && found[level.start].literals.len() < LONGEST && idle < 2 {
            floor = floor.max(best);
            let mut steps = Vec::new();
            for at in level.clone().filter(|&at| self.promise(&found[at]) > floor) {
                steps.extend(self.steps(&found[at], width).into_iter().map(|step| (step, at)));
            }
            steps.sort_by(|a, b| b.0.0.total_cmp(&a.0.0));
            for ((_, literal, _), at) in steps {
                let next = self.conjunction([&found[at].literals[..], &[literal]].concat(), is_counted);
                if found.len() < level.end + width && found.iter().all(|known| known.rows != next.rows) {
                    found.push(next);
                }
            }
            level = level.end..found.len();
            let top = found.get(level.start).map_or(best, |top| top.score);
            (best, idle) = if top > best { (top, 0) } else { (best, idle + 1) };
        }
        found.sort_by(|a, b| b.score.total_cmp(&a.score));
        found[0] = self.pruned(found[0].clone());
        found
    }

    /// Narrows the bindings as fast as it can while nearly every example with this label keeps one, and then drops the
    /// tests that were not needed. This finds conjunctions none of whose parts tells anything alone.
    pub fn narrowest(&self, label: bool) -> Conjunction {
        let wanted = |hits: &Hits| hits.iter().skip(label.into()).step_by(2).sum::<u32>();
        let others = self.bindings.labelled(!label, self.rows.len());
        let mut current = self.conjunction(Vec::new(), false);
        while current.literals.len() < 2 * LONGEST {
            let (left, kept) = (&current.rows & &others, wanted(&self.bindings.hits(&current.rows)));
            let (count, mut best) = (left.count(), (0.05, None));
            self.count_pass();
            for (at, (column, price)) in self.tests.iter().enumerate().filter(|_| count > 0) {
                let inside = left.count_and(column);
                let narrowing = [count - inside, inside].map(|rest| ((count + 1) as f32 / (rest + 1) as f32).ln());
                if f64::from(narrowing[0].max(narrowing[1])) > best.0 {
                    for (side, hits) in self.bindings.split(&current.rows, column).iter().enumerate() {
                        let share = f64::from(wanted(hits)) / f64::from(kept.max(1));
                        let worth = f64::from(narrowing[side]) * share.powi(8) - 0.002 * price;
                        best = if share >= 0.75 && worth > best.0 { (worth, Some((at, side == 1))) } else { best };
                    }
                }
            }
            let Some(literal) = best.1 else { break };
            current = self.conjunction([&current.literals[..], &[literal]].concat(), false);
        }
        self.improved(self.pruned(current))
    }

    /// Adds tests, and exchanges one for another, for as long as the score rises.
    pub fn improved(&self, mut best: Conjunction) -> Conjunction {
        let mut at = 0;
        while at <= best.literals.len() {
            // Adding comes first: an exchange may prune away a conjunction that lacked only one test.
            let rest = self.without(&best, at.checked_sub(1).unwrap_or(best.literals.len()));
            let step = self.steps(&rest, 1).pop().filter(|step| step.0 > best.score + 1e-6);
            at += 1;
            if let Some((_, literal, _)) = step {
                (best, at) =
                    (self.pruned(self.conjunction([&rest.literals[..], &[literal]].concat(), best.is_counted)), 0);
            }
        }
        best
    }

    /// The conjunction of these tests.
    pub fn conjunction(&self, literals: Vec<Literal>, is_counted: bool) -> Conjunction {
        let rows = literals.iter().fold(self.rows.clone(), |rows, &(at, sign)| rows.where_is(self.tests[at].0, sign));
        let gain = match is_counted {
            true => self.bindings.counted(&rows).0,
            false => self.bindings.gain(&self.bindings.hits(&rows)),
        };
        Conjunction { score: gain - self.price(&literals), literals, rows, is_counted }
    }

    fn without(&self, conjunction: &Conjunction, at: usize) -> Conjunction {
        let rest = conjunction.literals.iter().enumerate().filter(|(other, _)| *other != at);
        self.conjunction(rest.map(|(_, &literal)| literal).collect(), conjunction.is_counted)
    }

    fn pruned(&self, mut best: Conjunction) -> Conjunction {
        loop {
            let shorter = (0..best.literals.len()).map(|at| self.without(&best, at));
            match shorter.max_by(|a, b| a.score.total_cmp(&b.score)) {
                Some(shorter) if shorter.score >= best.score => best = shorter,
                _ => return best,
            }
        }
    }

    fn price(&self, literals: &[Literal]) -> f64 {
        literals.iter().map(|&(at, sign)| self.tests[at].1 * if sign { 1.0 } else { 1.15 }).sum()
    }

    /// The most that an extension could score.
    fn promise(&self, conjunction: &Conjunction) -> f64 {
        let next = self.tests.first().map_or(f64::INFINITY, |test| 0.7 * test.1);
        self.bindings.bound(&self.bindings.hits(&conjunction.rows)) - self.price(&conjunction.literals) - next
    }

    fn count_pass(&self) {
        self.words.set(self.words.get() + self.tests.len() * (self.rows.words().len() + 16));
    }

    /// The best literals to add, each with other hits, best first.
    fn steps(&self, from: &Conjunction, count: usize) -> Vec<Step> {
        let (paid, before, mut best) = (self.price(&from.literals), self.bindings.hits(&from.rows), Vec::<Step>::new());
        self.count_pass();
        for (at, (column, _)) in self.tests.iter().enumerate() {
            let sides = self.bindings.split(&from.rows, column);
            for (sign, hits) in
                [(true, sides[1]), (false, sides[0])].into_iter().filter(|_| !sides.contains(&Hits::default()))
            {
                let (gain, hits) = match from.is_counted {
                    true => self.bindings.counted(&from.rows.where_is(column, sign)),
                    false => (self.bindings.gain(&hits), hits),
                };
                let score = gain - paid - self.price(&[(at, sign)]);
                if hits != before && (best.len() < count || score > best[count - 1].0) {
                    best.retain(|known| known.2 != hits || known.0 >= score);
                    if best.iter().all(|known| known.2 != hits) {
                        best.insert(best.partition_point(|known| known.0 >= score), (score, (at, sign), hits));
                        best.truncate(count);
                    }
                }
            }
        }
        if from.is_counted {
            self.words.set(self.words.get() + 2 * self.tests.len() * self.bindings.examples());
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_finds_the_tests_that_one_binding_must_pass_together() {
        // Each example has 20 bindings of six bits. Only the true ones have a binding with bits 1 and 4 and without 2.
        let passes = |bits: usize| bits & 0b10110 == 0b10010;
        let random = |row: usize| (row.wrapping_mul(0x9e37_79b9) >> 9 ^ row.wrapping_mul(row) >> 5) & 63;
        let bits = |row: usize| match random(row) {
            bits if row >= 2000 && row % 20 == 7 => bits & !0b100 | 0b10010,
            bits if row < 2000 && passes(bits) => bits ^ [2, 4, 16][row % 3],
            bits => bits,
        };
        let columns: Vec<Bits> = (0..6).map(|at| Bits::from_fn(4000, |row| bits(row) >> at & 1 == 1)).collect();
        let (bindings, rows) = (Bindings::new((0..200).map(|at| (u8::from(at >= 100), 20))), Bits::all(4000));
        let search = Witnesses::new(&bindings, &rows, columns.iter().map(|column| (column, 4.0)).collect());
        let mut found = search.narrowest(true).literals;
        found.sort_unstable();
        assert_eq!(found, [(1, true), (2, false), (4, true)]);
        let start = search.conjunction(vec![(1, true), (4, true)], false);
        assert_eq!(search.improved(start).literals.len(), 3);
    }
}
