//! Invents the parts of a disjunction, where no single unit fits.

use scale_core::{Bits, Domain};
use scale_select::{Candidate, Length, Search, Sketch};

use super::define::{Best, improve};
use super::draft::Inventions;

/// What making up a concept costs beyond its tests.
pub const INVENTION: Length = Length { literals: 0, bits: 2.0 };

/// A candidate that stands for a sketch: its one input, or else an invented concept.
pub fn invented(sketch: Sketch, len: usize, domains: &[Domain], inventions: &mut Inventions) -> (Candidate, bool) {
    if let [(only, weight)] = sketch.inputs.as_slice() {
        return (only.clone(), *weight > 0);
    }
    let (column, length) = (sketch.answers(len).into(), sketch.length() + INVENTION);
    (Candidate::new(inventions.add(domains, &sketch.tidied().unit()), column, length), true)
}

/// Covers each label by rules, and tries the rules as a disjunction and as inputs beside the plain candidates.
pub fn disjunctions(search: &Search, domains: &[Domain], inventions: &mut Inventions, best: &mut Best) {
    let len = search.labels.len();
    let mut parts = Vec::new();
    for answer in [true, false] {
        let shared = search.cover(answer);
        for base in [Sketch::constant(answer), shared].into_iter().take(2) {
            let rows = Bits::all(len).where_is(&base.answers(len), answer);
            if !base.inputs.is_empty() && rows.count() == len {
                continue;
            }
            let rules: Vec<_> =
                search.covering(answer, rows).into_iter().map(|r| invented(r, len, domains, inventions)).collect();
            if rules.is_empty() {
                continue;
            }
            parts.extend(rules.iter().map(|rule| rule.0.clone()).filter(|part| part.length.literals > 1));
            // Some rule applies exactly when not all of them fail.
            let any = Sketch::rule(!answer, rules.into_iter().map(|(part, sign)| (part, !sign)));
            if base.inputs.is_empty() {
                best.consider(search, search.pruned(any, !answer));
            } else if any.inputs.len() > 1 {
                let (part, sign) = invented(if answer { any } else { any.negated() }, len, domains, inventions);
                let whole = if answer { base.and(part, sign) } else { base.negated().and(part, sign).negated() };
                best.consider(search, search.pruned(whole, answer));
            }
        }
    }
    if !parts.is_empty() {
        let candidates = search.candidates.iter().copied().chain(&parts).collect();
        improve(&Search::new(candidates, search.labels, search.prices), best);
    }
}
