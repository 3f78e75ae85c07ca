//! Finds the ways in which a link holds of the rows of a table, from the tuples that touch them.
//!
//! Only patterns that occur are ever made, so the work follows the data and not the number of possible patterns.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use scale_core::{Bits, Tuples, World};

use crate::{Link, Slot, Sort};

/// The most patterns taken from one tuple.
const MOST_A_TUPLE: usize = 64;
/// The most patterns of one link.
const MOST_PATTERNS: usize = 512;
/// The most tuples looked at from one place and variable.
const MOST_TUPLES: f64 = 100_000.0;
/// In a key, each place takes a byte: 0 is fresh, a variable counts from 1, and a name from here.
const FIRST_NAME: u8 = 64;

/// The ways in which one link holds.
#[derive(Debug, Default)]
pub struct Patterns {
    /// Each pattern, and the rows of which it holds for some objects in its fresh places.
    pub found: Vec<(Vec<Slot>, Bits)>,
    /// Patterns with one bound place, whose tuples were too many to look through.
    pub skipped: Vec<Vec<Slot>>,
    /// The tuples and patterns that were looked at.
    pub work: usize,
}

impl Link<'_> {
    /// The patterns that hold of some row of `tuples` and bind a variable from `first_new` on.
    pub fn patterns(&self, world: &World, tuples: &Tuples, sorts: &[Arc<Sort>], first_new: usize) -> Patterns {
        let fitting = |place: &Arc<Sort>| (0..sorts.len()).filter(|&var| place.meets(&sorts[var])).collect();
        let mut open: Vec<Vec<usize>> = self.sorts.iter().map(fitting).collect();
        let mut entries: Vec<usize> = (0..self.sorts.len()).collect();
        entries.sort_by_key(|&place| std::cmp::Reverse(self.sorts[place].size()));
        let (mut patterns, mut columns) = (Patterns::default(), Columns::default());
        // Each pattern is found from the first of its bound places, which has the fewest tuples an object.
        for place in entries {
            while open.iter().flatten().any(|&var| var >= first_new) && !self.is_hub(place) {
                let Some(var) = open[place].pop() else { break };
                let reaches_new = |other: usize| other != place && open[other].iter().any(|&var| var >= first_new);
                if self.fan(place) * tuples.len() as f64 > MOST_TUPLES.max(2.0 * tuples.len() as f64) {
                    let slot = |at| if at == place { Slot::Bound(var as u8) } else { Slot::Fresh };
                    patterns.skipped.extend((var >= first_new).then(|| (0..open.len()).map(slot).collect()));
                } else if var >= first_new || (0..open.len()).any(reaches_new) {
                    patterns.work +=
                        Scan { link: self, world, tuples, open: &open, first_new }.run(place, var, &mut columns);
                }
            }
        }
        let slots = |key: u128| key.to_le_bytes()[..self.sorts.len()].iter().map(|&byte| slot(byte)).collect();
        patterns.found = columns.found.into_iter().map(|(key, column)| (slots(key), column)).collect();
        patterns
    }

    /// Whether a place holds a few categories, each shared by many tuples. To enter by it says no more than to name one.
    fn is_hub(&self, place: usize) -> bool {
        let sort = &self.sorts[place];
        let is_category = sort.size() <= 8 || sort.domain == scale_core::Domain::Anything;
        is_category && self.fan(place) > 12.0 && self.sorts.iter().any(|other| other.size() > sort.size())
    }
}

fn slot(byte: u8) -> Slot {
    match byte {
        0 => Slot::Fresh,
        FIRST_NAME.. => Slot::Named(byte - FIRST_NAME),
        _ => Slot::Bound(byte - 1),
    }
}

#[derive(Default)]
struct Columns {
    found: Vec<(u128, Bits)>,
    places: FxHashMap<u128, usize>,
}

impl Columns {
    #[inline]
    fn mark(&mut self, key: u128, row: usize, len: usize) {
        if let Some(&at) = self.places.get(&key) {
            self.found[at].1.insert(row);
        } else if self.found.len() < MOST_PATTERNS {
            self.places.insert(key, self.found.len());
            self.found.push((key, Bits::from_rows(len, [row])));
        }
    }
}

/// A pattern in the making: its key, the variables that it binds, and its number of names.
type Partial = (u128, u64, u8);

struct Scan<'a> {
    link: &'a Link<'a>,
    world: &'a World,
    tuples: &'a Tuples,
    /// The variables that may still fill each place.
    open: &'a [Vec<usize>],
    first_new: usize,
}

impl Scan<'_> {
    /// Marks every pattern that has `var` in `entry`, and returns the work done.
    fn run(&self, entry: usize, var: usize, columns: &mut Columns) -> usize {
        let (mut partials, mut work) = (Vec::<Partial>::new(), self.tuples.len());
        let start = ((var as u128 + 1) << (8 * entry), 1 << var, 0);
        let fixed = |place: usize| self.open[place].is_empty() && self.link.sorts[place].names.len() < 2;
        let is_plain = (0..self.open.len()).all(|place| place == entry || fixed(place));
        for (row, &object) in self.tuples.places[var].iter().enumerate() {
            let found = self.link.relation.with(entry, object);
            if found.len() > 0 && var >= self.first_new {
                columns.mark(start.0, row, self.tuples.len());
            }
            for tuple in found.take(if is_plain { 0 } else { MOST_TUPLES as usize / 16 }) {
                partials.clear();
                partials.push(start);
                for (place, &object) in tuple.iter().enumerate().filter(|(place, _)| *place != entry) {
                    self.fill(place, object, row, &mut partials);
                }
                work += tuple.len() + partials.len();
                for partial in partials[1..].iter().filter(|partial| partial.1 >> self.first_new != 0) {
                    columns.mark(partial.0, row, self.tuples.len());
                }
            }
        }
        work
    }

    /// Adds, beside each pattern that leaves `place` fresh, those that bind or name its object.
    #[inline]
    fn fill(&self, place: usize, object: u32, row: usize, partials: &mut Vec<Partial>) {
        let before = partials.len();
        let mut add = |byte: u8, vars: u64, names: u8| {
            for at in 0..before {
                let (key, bound, named) = partials[at];
                if partials.len() < MOST_A_TUPLE && bound & vars == 0 && named + names <= 2 {
                    partials.push((key | u128::from(byte) << (8 * place), bound | vars, named + names));
                }
            }
        };
        for &var in self.open[place].iter().filter(|&&var| self.tuples.places[var][row] == object) {
            add(var as u8 + 1, 1 << var, 0);
        }
        let names = &self.link.sorts[place].names;
        if names.len() > 1
            && let Ok(at) = names.binary_search(&self.world.names().code(object))
        {
            add(FIRST_NAME + at as u8, 0, 1);
        }
    }
}
