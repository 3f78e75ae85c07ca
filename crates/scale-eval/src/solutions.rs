//! The rows that a join finds.

use scale_core::{Bits, ObjectId, Tuples};

use crate::frame::row_numbers;

/// Rows that extend given ones by further variables. They are distinct, and grouped in the order of their parents.
#[derive(Clone, Debug, Default)]
pub struct Solutions {
    /// The given variables, then the new.
    pub tuples: Tuples,
    /// The given row that each extends.
    pub parents: Vec<u32>,
}

impl Solutions {
    pub(crate) fn of(bound: &Tuples) -> Solutions {
        Solutions { tuples: bound.clone(), parents: (0..bound.len() as u32).collect() }
    }

    pub(crate) fn extending(bound: &Tuples, parents: Vec<u32>, new: Vec<Vec<ObjectId>>) -> Solutions {
        let mut tuples = bound.pick(&parents);
        tuples.places.extend(new);
        Solutions { tuples, parents }
    }

    pub(crate) fn pick(&self, rows: &[u32]) -> Solutions {
        Solutions {
            tuples: self.tuples.pick(rows),
            parents: rows.iter().map(|&row| self.parents[row as usize]).collect(),
        }
    }

    /// Solutions that extend these, with the parents of these.
    pub(crate) fn then(&self, next: Solutions) -> Solutions {
        Solutions { parents: next.parents.iter().map(|&row| self.parents[row as usize]).collect(), tuples: next.tuples }
    }

    pub(crate) fn keep(self, rows: &Bits) -> Solutions {
        if rows.count() == rows.len() { self } else { self.pick(&row_numbers(rows)) }
    }

    pub(crate) fn append(&mut self, other: Solutions) {
        self.parents.extend(other.parents);
        self.tuples.scenes.extend(other.tuples.scenes);
        self.tuples.places.iter_mut().zip(other.tuples.places).for_each(|(place, more)| place.extend(more));
    }

    /// Sorted by parent, without repeats. The first `bound` variables follow from the parent.
    pub(crate) fn distinct(self, bound: usize) -> Solutions {
        let new = &self.tuples.places[bound..];
        let key =
            |row: usize| u64::from(self.parents[row]) << 32 | u64::from(new.first().map_or(0, |place| place[row]));
        let rest = |row: u32| new.iter().skip(1).map(move |place| place[row as usize]);
        let mut rows: Vec<(u64, u32)> = (0..self.parents.len()).map(|row| (key(row), row as u32)).collect();
        rows.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| rest(a.1).cmp(rest(b.1))));
        rows.dedup_by(|a, b| a.0 == b.0 && rest(a.1).eq(rest(b.1)));
        self.pick(&rows.iter().map(|row| row.1).collect::<Vec<_>>())
    }
}
