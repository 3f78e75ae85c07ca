//! Streams the bindings that make a feature true, in order and in bounded memory.

use itertools::Itertools;
use scale_core::{Domain, Feature, Network, Tuples};

use crate::Evaluator;

/// The most rows that a join may hold before the question is split.
const BATCH: usize = 1 << 17;

impl Evaluator<'_> {
    /// The solutions of [`Evaluator::solve`] for a true feature, in batches that are found as they are asked for. They
    /// come in the order of the rows of `bound`, and then of the new variables' objects.
    pub fn stream<'a>(
        &'a self,
        network: &'a Network,
        feature: &Feature,
        bound: Tuples,
        new: &'a [Domain],
    ) -> impl Iterator<Item = Tuples> + use<'a> {
        self.stream_within(network, feature, bound, new, BATCH)
    }

    /// As [`Evaluator::stream`], with joins of at most `batch` rows.
    pub fn stream_within<'a>(
        &'a self,
        network: &'a Network,
        feature: &Feature,
        bound: Tuples,
        new: &'a [Domain],
        batch: usize,
    ) -> impl Iterator<Item = Tuples> + use<'a> {
        let (goals, given, mut waiting) = ([(feature.clone(), true)], bound.arity(), vec![bound]);
        std::iter::from_fn(move || {
            loop {
                let rows = waiting.pop()?;
                let open = &new[rows.arity() - given..];
                let limit = if open.is_empty() { usize::MAX } else { batch };
                if let Some(found) = self.solve_within(network, &goals, &rows, open, limit) {
                    let mut order = (0..found.parents.len() as u32).collect_vec();
                    let parent = |row: u32| found.parents[row as usize];
                    order
                        .sort_by(|&a, &b| parent(a).cmp(&parent(b)).then(found.tuples.compare(a as usize, b as usize)));
                    return Some(found.tuples.pick(&order));
                }
                let rows = if rows.len() > 1 { rows } else { self.extended(&rows, &open[0]) };
                let numbers = (0..rows.len() as u32).collect_vec();
                waiting.extend(numbers.chunks(rows.len().div_ceil(8).max(1)).rev().map(|part| rows.pick(part)));
            }
        })
    }

    /// Each row followed by every member of a domain.
    fn extended(&self, rows: &Tuples, domain: &Domain) -> Tuples {
        let (members, mut extended) = (self.world().members(domain), Tuples::new(rows.arity() + 1));
        for (row, &scene) in rows.scenes.iter().enumerate() {
            for object in self.world().objects(scene).filter(|&object| members.get(object as usize)) {
                extended.push(scene, &[rows.args(row), vec![object]].concat());
            }
        }
        extended
    }
}
