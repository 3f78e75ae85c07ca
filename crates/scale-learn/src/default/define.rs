//! The cheapest single unit over given candidates.

use scale_ltu::{Fit, Pattern, fit, merge};
use scale_select::{Candidate, Entropy, Length, Search, Sketch};

/// The cheapest of several sketches; the first among equals.
pub struct Best {
    pub sketch: Sketch,
    pub price: f64,
    pub errors: usize,
    /// How many were considered.
    pub tried: u64,
}

impl Best {
    pub fn new(search: &Search, sketch: Sketch) -> Best {
        let errors = search.errors(&sketch);
        Best { price: search.prices.total(sketch.length(), errors), errors, sketch, tried: 0 }
    }

    /// Takes `sketch` if it is cheaper, and says whether it was.
    pub fn consider(&mut self, search: &Search, sketch: Sketch) -> bool {
        self.tried += 1;
        let other = Best { tried: self.tried, ..Best::new(search, sketch) };
        let cheaper = other.price < self.price - 1e-6;
        if cheaper {
            *self = other;
        }
        cheaper
    }

    /// Whether it fits every example with at most this many tests.
    pub fn is_exact_within(&self, literals: u32) -> bool {
        self.errors == 0 && self.sketch.length().literals <= literals
    }
}

/// The most inputs tried for a unit that must fit every example.
pub const EXACT_INPUTS: usize = 8;

/// Tries only what might fit every example, which is much less work where nothing yet does.
pub fn improve_exactly(search: &Search, best: &mut Best) {
    for answer in [true, false] {
        best.consider(search, search.cover(answer));
    }
    if !best.is_exact_within(3)
        && let (selected, true) = search.select_up_to(&[], EXACT_INPUTS)
    {
        weigh(search, selected.into_iter().map(|at| search.candidates[at]).collect(), best);
    }
}

/// Tries exact conjunctions and disjunctions, then weighted units, then rules with exceptions.
pub fn improve(search: &Search, best: &mut Best) {
    for answer in [true, false] {
        best.consider(search, search.cover(answer));
    }
    if best.is_exact_within(3) {
        return;
    }
    let selected: Vec<&Candidate> = search.select(&[]).into_iter().map(|at| search.candidates[at]).collect();
    weigh(search, selected, best);
    if best.errors > 0 {
        for answer in [true, false] {
            best.consider(search, search.conjunction(answer, true));
        }
    }
    while 50 * best.errors <= search.labels.len() && reselect(search, best) {}
}

/// The inputs of a sketch that is exact only by a long or uneven sum, or nearly exact, without one or a few of them.
/// Greedy selection often takes a stand-in first, and then needs light inputs to patch it.
pub fn remainders(sketch: &Sketch, errors: usize) -> Vec<Vec<&Candidate>> {
    let mut inputs: Vec<_> = sketch.inputs.iter().collect();
    inputs.sort_by_key(|input| -input.1.abs());
    let (count, uneven) = (inputs.len(), inputs.first().is_some_and(|input| input.1.abs() > 1));
    if !(2..=EXACT_INPUTS).contains(&count) || errors == 0 && count < 5 && !uneven {
        return Vec::new();
    }
    let without = |end: usize, left_out: usize| (0..end).filter(|&at| at != left_out).map(|at| &inputs[at].0).collect();
    let ends = (count.saturating_sub(2).max(3).min(count)..=count)
        .flat_map(|end| (0..end).map(move |left_out| (end, left_out)));
    ends.map(|(end, left_out)| without(end, left_out)).collect()
}

/// Selects afresh beside each of the best sketch's [`remainders`], and says whether that gave a cheaper one.
fn reselect(search: &Search, best: &mut Best) -> bool {
    let (sketch, price) = (best.sketch.clone(), best.price);
    let most = sketch.inputs.len() + usize::from(best.errors > 0);
    for mut kept in remainders(&sketch, best.errors) {
        let columns: Vec<_> = kept.iter().map(|input| &*input.column).collect();
        if let (selected, true) = search.select_up_to(&columns, most.min(kept.len() + 2)) {
            kept.extend(selected.into_iter().map(|at| search.candidates[at]));
            weigh(search, kept, best);
        }
    }
    best.price < price
}

/// Fits weights to `inputs`, unless even a table over them could not beat the best so far.
pub fn weigh(search: &Search, inputs: Vec<&Candidate>, best: &mut Best) {
    let (inputs, patterns) = needed(search, &inputs);
    let fewest: u32 = patterns.iter().map(|pattern| pattern.positives.min(pattern.negatives)).sum();
    let has_cuts = inputs.iter().any(|input| input.cut.is_some());
    if inputs.is_empty() || !has_cuts && search.prices.total(Length::literal(0.0), fewest as usize) >= best.price {
        return;
    }
    let price = |fit: &Fit| {
        let used = inputs.iter().zip(&fit.weights).filter(|(_, weight)| **weight != 0).map(|(input, _)| input.length);
        let length = used.sum::<Length>() + Length::of_weights(fit.weights.iter().copied(), fit.threshold);
        search.prices.total(length, fit.errors as usize)
    };
    let found = fit(&patterns, inputs.len(), &price);
    let used = inputs.iter().zip(found.weights).filter(|(_, weight)| *weight != 0);
    let sketch =
        Sketch { inputs: used.map(|(&input, weight)| (input.clone(), weight)).collect(), threshold: found.threshold };
    best.consider(search, sketch.refined(&scale_core::Bits::all(search.labels.len()), search.labels));
}

/// The patterns of some columns, with the labels that each has.
pub fn patterns(columns: &[&scale_core::Bits], labels: &scale_core::Bits) -> Vec<Pattern> {
    let mut rows = vec![0u32; labels.len()];
    for (at, column) in columns.iter().chain([&labels]).enumerate() {
        for (chunk, word) in rows.chunks_mut(64).zip(column.words()) {
            chunk.iter_mut().enumerate().for_each(|(bit, row)| *row |= ((word >> bit) as u32 & 1) << at);
        }
    }
    let mut counts = vec![0u32; 2 << columns.len()];
    rows.iter().for_each(|&row| counts[row as usize] += 1);
    let (negatives, positives) = counts.split_at(1 << columns.len());
    let all = (0..).zip(positives.iter().zip(negatives)).map(|(inputs, (&positives, &negatives))| Pattern {
        inputs,
        positives,
        negatives,
    });
    all.filter(|pattern| pattern.positives + pattern.negatives > 0).collect()
}

/// The inputs that still tell something beside all the others, and their patterns.
fn needed<'a>(search: &Search, inputs: &[&'a Candidate]) -> (Vec<&'a Candidate>, Vec<Pattern>) {
    let columns = |inputs: &[&'a Candidate]| inputs.iter().map(|input| &*input.column).collect::<Vec<_>>();
    let (entropy, mut table) = (Entropy::default(), patterns(&columns(inputs), search.labels));
    let bits = |table: &[Pattern]| table.iter().map(|p| entropy.of(p.positives, p.negatives)).sum::<f64>();
    let mut mask = (1u32 << inputs.len()) - 1;
    for (at, input) in inputs.iter().enumerate() {
        let merged = merge(&table, mask & !(1 << at));
        if bits(&merged) - bits(&table) < 0.25 * search.prices.of(input.length) {
            (table, mask) = (merged, mask & !(1 << at));
        }
    }
    let kept: Vec<usize> = (0..inputs.len()).filter(|at| mask >> at & 1 == 1).collect();
    table
        .iter_mut()
        .for_each(|p| p.inputs = kept.iter().enumerate().map(|(to, from)| (p.inputs >> from & 1) << to).sum());
    (kept.into_iter().map(|at| inputs[at]).collect(), table)
}
