//! The plainest logic that says exactly what a threshold unit says.

use std::cmp::Reverse;

use scale_core::{Feature, Unit};

/// A formula over tests of some kind.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Logic<T> {
    /// A test has this value.
    Literal(T, bool),
    /// Every part holds. With none, it is true.
    All(Vec<Logic<T>>),
    /// Some part holds. With none, it is false.
    Any(Vec<Logic<T>>),
    /// The positive points of the parts that hold add up to at least this.
    Points(Vec<(i128, Logic<T>)>, i128),
}

impl<T> Logic<T> {
    /// What `unit` says, given what each of its features says.
    pub fn of_unit<'a>(unit: &'a Unit, mut read: impl FnMut(&'a Feature) -> Logic<T>) -> Logic<T> {
        Logic::threshold(unit.inputs.iter().map(|i| (i.weight.into(), read(&i.feature))), unit.threshold.into())
    }

    /// That the weights of the parts that hold add up to at least `needed`.
    pub fn threshold(parts: impl IntoIterator<Item = (i128, Logic<T>)>, mut needed: i128) -> Logic<T> {
        let mut positive = Vec::new();
        for (weight, part) in parts.into_iter().filter(|part| part.0 != 0) {
            needed -= weight.min(0);
            positive.push((weight.abs(), part.signed(weight > 0)));
        }
        Logic::peel(positive, needed)
    }

    /// Takes off the parts that are needed, or else those that suffice, for as long as there are any.
    fn peel(parts: Vec<(i128, Logic<T>)>, needed: i128) -> Logic<T> {
        let slack = parts.iter().map(|part| part.0).sum::<i128>() - needed;
        if needed <= 0 || slack < 0 {
            return Logic::All(Vec::new()).signed(needed <= 0);
        }
        let all = parts.iter().any(|part| part.0 > slack);
        let decides = |points: i128| if all { points > slack } else { points >= needed };
        let (taken, rest): (Vec<_>, Vec<_>) = parts.into_iter().partition(|part| decides(part.0));
        if taken.is_empty() {
            return Logic::points(rest, needed);
        }
        let rest = Logic::peel(rest, if all { needed - taken.iter().map(|part| part.0).sum::<i128>() } else { needed });
        Logic::join(all, taken.into_iter().map(|part| part.1).chain([rest]))
    }

    /// Gives every part one point if only their number matters.
    fn points(mut parts: Vec<(i128, Logic<T>)>, needed: i128) -> Logic<T> {
        let mut weights: Vec<i128> = parts.iter().map(|part| part.0).collect();
        weights.sort_unstable();
        let reaches = |some: &[i128]| some.iter().sum::<i128>() >= needed;
        let enough = (1..=weights.len()).find(|&count| reaches(&weights[..count])).unwrap_or(weights.len());
        if reaches(&weights[weights.len() + 1 - enough..]) {
            parts.sort_by_key(|part| Reverse(part.0));
            return Logic::Points(parts, needed);
        }
        Logic::Points(parts.into_iter().map(|part| (1, part.1)).collect(), enough as i128)
    }

    /// A conjunction or a disjunction, flattened.
    pub fn join(all: bool, parts: impl IntoIterator<Item = Logic<T>>) -> Logic<T> {
        let mut flat = Vec::new();
        for part in parts {
            match (all, part) {
                (true, Logic::All(inner)) | (false, Logic::Any(inner)) => flat.extend(inner),
                (_, part) => flat.push(part),
            }
        }
        match flat.len() {
            1 => flat.remove(0),
            _ if all => Logic::All(flat),
            _ => Logic::Any(flat),
        }
    }

    /// The formula itself, or its negation.
    pub fn signed(self, sign: bool) -> Logic<T> {
        let negate = |parts: Vec<Logic<T>>| parts.into_iter().map(|part| part.signed(false)).collect();
        match self {
            _ if sign => self,
            Logic::Literal(test, value) => Logic::Literal(test, !value),
            Logic::All(parts) => Logic::Any(negate(parts)),
            Logic::Any(parts) => Logic::All(negate(parts)),
            Logic::Points(parts, needed) => {
                let total: i128 = parts.iter().map(|part| part.0).sum();
                Logic::Points(parts.into_iter().map(|(w, part)| (w, part.signed(false))).collect(), total - needed + 1)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    fn holds(logic: &Logic<usize>, row: u32) -> bool {
        match logic {
            Logic::Literal(at, value) => (row >> at & 1 == 1) == *value,
            Logic::All(parts) => parts.iter().all(|part| holds(part, row)),
            Logic::Any(parts) => parts.iter().any(|part| holds(part, row)),
            Logic::Points(parts, needed) => {
                parts.iter().filter(|part| holds(&part.1, row)).map(|part| part.0).sum::<i128>() >= *needed
            }
        }
    }

    #[test]
    fn every_small_unit_keeps_its_truth_table() {
        for weights in (0..4).map(|_| [-3, -1, 0, 1, 2, 5]).multi_cartesian_product() {
            for needed in -7..9 {
                let parts = weights.iter().enumerate().map(|(at, &weight)| (weight, Logic::Literal(at, true)));
                let logic = Logic::threshold(parts, needed);
                let negation = logic.clone().signed(false);
                for row in 0..16 {
                    let truth = (0..4).filter(|at| row >> at & 1 == 1).map(|at| weights[at]).sum::<i128>() >= needed;
                    assert_eq!((holds(&logic, row), holds(&negation, row)), (truth, !truth), "{weights:?} {needed}");
                }
            }
        }
    }
}
