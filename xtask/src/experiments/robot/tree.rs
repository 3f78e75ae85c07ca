//! A decision tree on scenes flattened around one object.

use std::collections::BTreeMap;

use itertools::Itertools;
use scale_core::{Bits, ObjectId, Value, World};

/// Each object's numbers: its attributes, how many objects each fact links it to, and the sums of their attributes. A
/// category counts one under its value.
pub fn flatten(world: &World, object: ObjectId) -> BTreeMap<String, f64> {
    let mut row = BTreeMap::new();
    let mut add = |prefix: &str, object: ObjectId| {
        *row.entry(prefix.to_string()).or_default() += 1.0;
        for (name, value) in world.attributes().iter().filter_map(|(name, column)| Some((name, column.value(object)?)))
        {
            let (key, number) = match value {
                Value::Number(number) => (format!("{prefix}.{name}"), number.to_f64()),
                other => (format!("{prefix}.{name}={other}"), 1.0),
            };
            *row.entry(key).or_default() += number;
        }
    };
    add("self", object);
    for (name, fact) in world.relations().iter().filter(|(_, fact)| fact.arity() == 2) {
        (0..2).for_each(|place| {
            fact.with(place, object).for_each(|tuple| add(&format!("{name}{place}"), tuple[1 - place]))
        });
    }
    row
}

/// A tree grown by Gini impurity until its leaves are pure.
pub enum Tree {
    Leaf(bool),
    /// The column, its threshold, and the trees for at most and for above that.
    Split(usize, f64, Box<[Tree; 2]>),
}

impl Tree {
    pub fn grow(columns: &[Vec<f64>], labels: &Bits, rows: &[usize]) -> Tree {
        let positives = rows.iter().filter(|&&row| labels.get(row)).count();
        let splits = columns.iter().enumerate().filter(|_| (1..rows.len()).contains(&positives));
        let splits = splits.filter_map(|(at, column)| Some((best_cut(column, labels, rows, positives)?, at)));
        let Some(((_, threshold), at)) = splits.min_by(|a, b| a.0.0.total_cmp(&b.0.0)) else {
            return Tree::Leaf(2 * positives > rows.len());
        };
        let (low, high): (Vec<usize>, Vec<usize>) = rows.iter().partition(|&&row| columns[at][row] <= threshold);
        Tree::Split(at, threshold, [low, high].map(|rows| Tree::grow(columns, labels, &rows)).into())
    }

    pub fn answer(&self, columns: &[Vec<f64>], row: usize) -> bool {
        match self {
            Tree::Leaf(answer) => *answer,
            Tree::Split(at, threshold, sides) => {
                sides[usize::from(columns[*at][row] > *threshold)].answer(columns, row)
            }
        }
    }
}

/// The least impurity of any cut of a column, and its threshold.
fn best_cut(column: &[f64], labels: &Bits, rows: &[usize], positives: usize) -> Option<(f64, f64)> {
    let impurity = |positives: usize, all: usize| (positives * (all - positives)) as f64 / all as f64;
    let sorted = rows.iter().map(|&row| (column[row], labels.get(row))).sorted_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut below = 0;
    let cuts = (1..).zip(sorted.tuple_windows()).filter_map(|(count, ((value, label), (next, _)))| {
        below += usize::from(label);
        let left = impurity(below, count) + impurity(positives - below, rows.len() - count);
        (value < next).then_some((left, value.midpoint(next)))
    });
    cuts.min_by(|a, b| a.0.total_cmp(&b.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_finds_a_box() {
        let columns = [(0..100).map(|n| f64::from(n % 10)).collect(), (0..100).map(|n| f64::from(n / 10)).collect()];
        let labels = Bits::from_fn(100, |n| (3..7).contains(&(n % 10)) && n >= 50);
        let tree = Tree::grow(&columns, &labels, &(0..100).filter(|n| n % 7 != 0).collect_vec());
        assert_eq!(Bits::from_fn(100, |row| tree.answer(&columns, row)), labels);
    }
}
