//! Tables of bindings: some examples, extended by the variables that a sequence of joins brings in.

use std::hash::BuildHasher;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use scale_core::{Bits, Domain, Feature, Tuples};
use scale_eval::{Frame, Sweep};
use scale_select::{Bindings, Length, Slot, Sort};

use super::focus::scrambled;
use super::{Scope, choosing};

/// A kind is listed if a scene has no more of it than this, on average. Otherwise it is swept.
const LISTED: usize = 12;
/// A table keeps at least this many examples.
const FEWEST: usize = 24;
/// The most variables of a clause.
const MOST_VARIABLES: usize = 24;

/// What a detour costs beyond another join.
const DETOUR_BITS: f64 = 3.0;

/// A way to bring in new variables.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Join {
    /// The fresh places of a link.
    Link(usize, Vec<Slot>),
    /// Any object of a kind.
    Any(usize),
}

/// A test of the variables of a table, each of which is an `Arg`.
#[derive(Clone, Debug)]
pub struct Test {
    pub feature: Feature,
    pub column: Arc<Bits>,
    pub length: Length,
}

#[derive(Clone)]
pub struct Table {
    /// The joins that made it, each with the tests that were passed just before it.
    pub path: Vec<(Vec<(Test, bool)>, Join)>,
    /// The bits that it takes to choose each of those joins.
    pub join_bits: Vec<f64>,
    pub sorts: Vec<Arc<Sort>>,
    /// The first variable of the last join.
    pub first_new: usize,
    pub frame: Frame,
    /// The rows of the frame that stand for a binding.
    pub rows: Bits,
    pub bindings: Bindings,
    pub tests: Vec<Test>,
    /// The joins that may follow.
    pub onward: Vec<Join>,
    /// For each variable, a digest of how it was reached, whatever the order of the joins.
    origins: Vec<u64>,
    /// The group of each example, and the example of each listed row.
    groups: Vec<u8>,
    owners: Vec<u32>,
    /// The row of the table before it that each listed row extends.
    parents: Vec<u32>,
}

impl Table {
    /// The table of some examples, each with its group.
    pub fn root(scope: &Scope, sample: &[(u8, u32)]) -> Table {
        let (groups, rows): (Vec<u8>, Vec<u32>) = sample.iter().copied().unzip();
        Table {
            path: Vec::new(),
            join_bits: Vec::new(),
            sorts: scope.sorts.clone(),
            first_new: 0,
            frame: Frame::new(scope.tuples.pick(&rows)),
            rows: Bits::all(rows.len()),
            bindings: Bindings::new(groups.iter().map(|&group| (group, 1))),
            tests: Vec::new(),
            onward: Vec::new(),
            origins: (0..scope.sorts.len() as u64).collect(),
            owners: (0..rows.len() as u32).collect(),
            parents: Vec::new(),
            groups,
        }
    }

    pub fn domains(&self) -> Vec<Domain> {
        self.sorts.iter().map(|sort| sort.domain.clone()).collect()
    }

    /// What it takes to choose one of its tests, less the price of a literal of the concept's own pool.
    pub fn choosing(&self, scope: &Scope) -> Length {
        Length::bits(choosing(self.tests.iter().map(|test| test.length.bits)) - scope.literal)
    }

    fn bits_of(&self, scope: &Scope, join: &Join) -> f64 {
        let bits = |join| if scope.is_detour(join) { DETOUR_BITS } else { 0.0 };
        choosing(self.onward.iter().map(bits)) + bits(join)
    }

    /// Whether its rows are listed, and each join after the first starts from a variable that is no argument.
    pub fn is_chain(&self, scope: &Scope) -> bool {
        let is_new = |slot: &Slot| matches!(slot, Slot::Bound(var) if usize::from(*var) >= scope.sorts.len());
        let follows = |(_, join): &(_, Join)| matches!(join, Join::Link(_, slots) if slots.iter().any(is_new));
        self.frame.sweep().is_none() && self.path.iter().skip(1).all(follows)
    }

    /// A digest of the joins with one more, which is the same for every order of them.
    pub fn digest(&self, join: &Join) -> u64 {
        self.origins.iter().fold(self.origin(join, None), |sum, origin| sum.wrapping_add(*origin))
    }

    fn origin(&self, join: &Join, place: Option<usize>) -> u64 {
        let origin = |slot: &Slot| if let Slot::Bound(var) = slot { self.origins[usize::from(*var)] + 1 } else { 0 };
        let shape = match join {
            Join::Link(link, slots) => (*link, slots.iter().map(origin).collect()),
            Join::Any(kind) => (*kind, Vec::new()),
        };
        FxBuildHasher.hash_one((shape, place.unwrap_or(0))) >> 1
    }

    /// The bindings that pass some tests, extended by a join. Where that would make more than `limit` rows, or words if
    /// it sweeps, it keeps fewer examples. Its tests are still to be found.
    pub fn joined(&self, scope: &Scope, passed: Vec<(Test, bool)>, join: &Join, limit: usize) -> Option<Table> {
        let passing = passed.iter().fold(self.rows.clone(), |rows, (test, sign)| rows.where_is(&test.column, *sign));
        let owner = |row: usize| self.owners[self.frame.sweep().map_or(row, |s| s.owners()[row / 64] as usize)];
        let mut share = u32::MAX;
        let (frame, parents, kept) = loop {
            let kept = Bits::from_fn(self.groups.len(), |example| scrambled(example as u32 ^ 0x5555) <= share);
            (share == u32::MAX || kept.count() >= FEWEST).then_some(())?;
            let rows: Vec<u32> =
                passing.ones().filter(|&row| kept.get(owner(row) as usize)).map(|r| r as u32).collect();
            let tuples =
                self.frame.sweep().map_or_else(|| self.frame.tuples().pick(&rows), |sweep| sweep.list(&rows).0);
            match extended(scope, tuples, join, limit) {
                Some((frame, parents)) => {
                    break (frame, parents.iter().map(|&at| rows[at as usize]).collect_vec(), kept);
                }
                None => share /= 2,
            }
        };
        let numbers: Vec<usize> = kept.ones().collect();
        let owners = parents.iter().map(|&row| owner(row as usize));
        let owners: Vec<u32> = match share {
            u32::MAX => owners.collect(),
            _ => owners.map(|owner| numbers.partition_point(|&kept| kept < owner as usize) as u32).collect(),
        };
        let groups: Vec<u8> = numbers.iter().map(|&example| self.groups[example]).collect();
        let mut counts = vec![0; groups.len()];
        match frame.sweep() {
            Some(sweep) => sweep.owners().iter().for_each(|&row| counts[owners[row as usize] as usize] += 64),
            None => owners.iter().for_each(|&owner| counts[owner as usize] += 1),
        }
        let new = scope.new_sorts(join);
        let origins = (0..new.len()).map(|place| self.origin(join, Some(place + 1)));
        let table = Table {
            rows: frame.sweep().map_or_else(|| Bits::all(frame.len()), |sweep| sweep.over(new[0].members())),
            bindings: Bindings::new(groups.iter().copied().zip(counts)),
            origins: self.origins.iter().copied().chain(origins).collect(),
            path: self.path.iter().cloned().chain([(passed, join.clone())]).collect(),
            join_bits: [&self.join_bits[..], &[self.bits_of(scope, join)]].concat(),
            sorts: [&self.sorts[..], &new].concat(),
            first_new: self.sorts.len(),
            tests: Vec::new(),
            onward: Vec::new(),
            frame,
            groups,
            owners,
            parents,
        };
        (table.sorts.len() <= MOST_VARIABLES && table.rows.any() && !table.repeats()).then_some(table)
    }

    /// Whether the last join only found again what was already bound.
    fn repeats(&self) -> bool {
        let (old, new) = self.frame.tuples().places.split_at(self.first_new);
        !new.is_empty() && new.iter().all(|objects| old.contains(objects))
    }

    /// Takes over the tests and the joins of the table that this one extends.
    pub fn inherit(&mut self, parent: &Table) {
        self.onward.clone_from(&parent.onward);
        for test in &parent.tests {
            let listed = test.column.pick(&self.parents);
            let column = self.frame.sweep().map(|sweep| sweep.under(&listed)).unwrap_or(listed);
            self.add(Test { column: column.into(), ..test.clone() });
        }
    }

    /// Adds a test, unless it is the same on every binding.
    pub fn add(&mut self, test: Test) {
        if (1..self.rows.count()).contains(&self.rows.count_and(&test.column)) {
            self.tests.push(test);
        }
    }
}

/// The rows of a join, and the row that each listed one extends.
fn extended(scope: &Scope, tuples: Tuples, join: &Join, limit: usize) -> Option<(Frame, Vec<u32>)> {
    let world = scope.knowledge.world;
    match join {
        Join::Link(link, slots) => {
            scope.links[*link].join(slots, &tuples, limit).map(|(tuples, parents)| (Frame::new(tuples), parents))
        }
        Join::Any(kind) => {
            (Sweep::size(world, &tuples) <= limit / 16).then_some(())?;
            let (sort, all) = (&scope.kinds[*kind].1, (0..tuples.len() as u32).collect());
            let frame = Frame::swept(world, tuples);
            if sort.size() > LISTED * world.scene_count() {
                return Some((frame, all));
            }
            let sweep = frame.sweep()?;
            let (tuples, parents) = sweep.list(&sweep.over(sort.members()).ones().map(|row| row as u32).collect_vec());
            Some((Frame::new(tuples), parents))
        }
    }
}
