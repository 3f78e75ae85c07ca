//! The examples at which a search for clauses is aimed: those that some inputs still cannot tell apart.

use scale_core::Bits;
use scale_select::{Bindings, Entropy};

/// Sets of examples that hold both labels. A clause is worth what it tells within them.
#[derive(Clone, Debug, PartialEq)]
pub struct Focus(Vec<Bits>);

impl Focus {
    /// The most mixed of the cells into which `columns` divide the examples.
    pub fn new(columns: &[&Bits], labels: &Bits) -> Focus {
        let bits = |cell: &Bits| bits(cell, labels);
        let mut cells = vec![Bits::all(labels.len())];
        for column in columns {
            cells = cells.iter().flat_map(|cell| [true, false].map(|sign| cell.where_is(column, sign))).collect();
            cells.retain(|cell| bits(cell) > 0.0);
            cells.sort_by(|a, b| bits(b).total_cmp(&bits(a)).then_with(|| a.words().cmp(b.words())));
        }
        cells.truncate(Bindings::CELLS);
        Focus(cells)
    }

    /// The bits that the labels take within it.
    pub fn bits(&self, labels: &Bits) -> f64 {
        self.0.iter().map(|cell| bits(cell, labels)).sum()
    }

    /// The number of its examples.
    pub fn size(&self) -> usize {
        self.0.iter().map(Bits::count).sum()
    }

    /// At most `size` examples with their groups, in order of group. The rarer groups are kept whole.
    pub fn sample(&self, labels: &Bits, size: usize) -> Vec<(u8, u32)> {
        let groups: Vec<Bits> =
            self.0.iter().flat_map(|cell| [false, true].map(|l| cell.where_is(labels, l))).collect();
        let sizes: Vec<usize> = groups.iter().map(Bits::count).collect();
        let taken = |most: usize| sizes.iter().map(|&count| count.min(most)).sum::<usize>();
        let most = (1..=size).collect::<Vec<_>>().partition_point(|&most| taken(most) <= size);
        let mut sample = Vec::new();
        for (group, rows) in (0..).zip(&groups) {
            let mut rows: Vec<u32> = rows.ones().map(|row| row as u32).collect();
            if rows.len() > most {
                rows.select_nth_unstable_by_key(most, |&row| scrambled(row));
                rows.truncate(most);
                rows.sort_unstable();
            }
            sample.extend(rows.into_iter().map(|row| (group, row)));
        }
        sample
    }
}

fn bits(cell: &Bits, labels: &Bits) -> f64 {
    let positives = cell.count_and(labels);
    Entropy::default().of(positives as u32, (cell.count() - positives) as u32)
}

/// Spreads numbers evenly, without the period that a stride would have.
pub fn scrambled(number: u32) -> u32 {
    number.wrapping_add(1).wrapping_mul(0x9e37_79b9)
}
