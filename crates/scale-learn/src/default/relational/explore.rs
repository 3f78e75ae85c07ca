//! The search over joins: which new variables are worth bringing in, and what to ask of them.
//!
//! Tables are made one join deeper at a time on a small sample, within a budget of work. The best are then made again
//! on many more examples and searched more widely.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use scale_core::{Bits, Evaluate, Feature};
use scale_select::{Conjunction, Cut, Length, Scale, Slot, Witnesses};

use super::Scope;
use super::clause::Clause;
use super::focus::Focus;
use super::table::{Join, Table, Test};

/// The examples on which tables are compared, and the most rows of such a table.
const SAMPLE: (usize, usize) = (256, 1 << 14);
/// The same for the best tables.
const LARGE_SAMPLE: (usize, usize) = (4096, 1 << 17);
/// The work, in about a nanosecond each, allowed for the tables of one, two and three joins.
const BUDGETS: [usize; 3] = [60_000_000, 15_000_000, 15_000_000];
/// Where the labels take fewer bits than this, few joins could pay, and the work is cut in proportion.
const FULL_STAKE: f64 = 120.0;
/// The most clauses of one test that are taken for what they may tell beside others.
const SIMPLE: usize = 14;
/// The tables of one depth that are extended, and the tables that are searched again.
const EXTENDED: usize = 8;
const POLISHED: usize = 3;
/// The clauses taken from each of those.
const CLAUSES: usize = 8;
/// On a sample a test is charged this share of its price, since it gains more on all the examples.
const LENIENCY: f64 = 0.8;

/// A table with its best conjunctions, whose scores allow for the price of its joins.
struct Explored {
    table: Table,
    found: Vec<Conjunction>,
}

impl Explored {
    fn score(&self) -> f64 {
        self.found[0].score
    }

    fn clause(&self, scope: &Scope, conjunction: &Conjunction) -> Clause {
        Clause::new(scope, &self.table, conjunction)
    }

    fn best_tests(&self) -> Vec<(Test, bool)> {
        self.found[0].literals.iter().map(|&(at, sign)| (self.table.tests[at].clone(), sign)).collect()
    }
}

/// The best tables for one focus, best first.
pub struct Exploration<'a> {
    scope: &'a Scope<'a>,
    focus: &'a Focus,
    labels: &'a Bits,
    best: Vec<Rc<Explored>>,
    /// The best tables of one join and of two.
    first: Vec<Rc<Explored>>,
}

impl<'a> Exploration<'a> {
    /// Tries tables of at most `depth` joins on a sample of the focus, with `zeal` times the usual work.
    pub fn new(scope: &'a Scope, focus: &'a Focus, labels: &'a Bits, depth: usize, zeal: f64) -> Exploration<'a> {
        let mut root = Table::root(scope, &focus.sample(labels, SAMPLE.0));
        root.survey(scope);
        let mut level = vec![Rc::new(Explored { table: root, found: Vec::new() })];
        let (mut best, mut floor) = (Vec::<Rc<Explored>>::new(), 0.0);
        let (stake, mut first) = ((Focus::new(&[], labels).bits(labels) / FULL_STAKE).clamp(0.1, 1.0), Vec::new());
        for (joins, &budget) in BUDGETS[..depth].iter().enumerate() {
            let share = stake * if joins == 0 { stake.min(zeal.max(1.0)) } else { zeal };
            level = deeper(scope, &level, (share * budget as f64) as usize, &mut floor);
            best.extend(level.iter().cloned());
            first.extend(level.iter().filter(|_| joins < 2).cloned());
        }
        best.retain(|explored| explored.score() > 0.0);
        best.sort_by(|a, b| b.score().total_cmp(&a.score()));
        best.truncate(EXTENDED);
        Exploration { scope, focus, labels, best, first }
    }

    /// Whether the best clause tells this share of all that the sample has to tell.
    pub fn tells(&self, share: f64) -> bool {
        self.best.first().map(Rc::as_ref).is_some_and(|Explored { table, found }| {
            let (bindings, hits) = (&table.bindings, table.bindings.hits(&found[0].rows));
            bindings.gain(&hits) >= share * bindings.entropy()
        })
    }

    /// Whether the best clause compares a number, whose bound a wider search may move.
    pub fn has_bounds(&self) -> bool {
        let is_bound = |(test, _): &(Test, bool)| matches!(test.feature, Feature::Compare(..));
        self.best.first().is_some_and(|explored| explored.best_tests().iter().any(is_bound))
    }

    /// The best clause of each table.
    pub fn clauses(&self) -> Vec<Clause> {
        self.best.iter().map(|explored| explored.clause(self.scope, &explored.found[0])).collect()
    }

    /// The most telling clauses that follow a chain of joins to one test, whether or not they pay for themselves.
    pub fn simple(&self) -> Vec<Clause> {
        let mut found = Vec::new();
        for Explored { table, .. } in self.first.iter().map(Rc::as_ref).filter(|e| e.table.is_chain(self.scope)) {
            let paid = self.scope.prices.of(Clause::length_of_path(self.scope, table) + table.choosing(self.scope));
            let is_simple = |test: &Test| test.length.bits < 2.0 && test.feature.args() >> table.first_new != 0;
            for (at, test) in table.tests.iter().enumerate().filter(|(_, test)| is_simple(test)) {
                let gain = table.bindings.gain(&table.bindings.hits(&test.column));
                found.extend((gain > 0.5).then_some((
                    gain - 0.5 * (paid + self.scope.prices.of(test.length)),
                    table,
                    at,
                )));
            }
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        let clause = |(score, table, at)| {
            let only = Conjunction { literals: vec![(at, true)], rows: Bits::default(), score, is_counted: false };
            Clause::new(self.scope, table, &only)
        };
        found.into_iter().take(SIMPLE).map(clause).collect()
    }

    /// The clauses that a wider search finds in the best tables, on more examples.
    pub fn polished(&self) -> Vec<Clause> {
        let (scope, mut clauses) = (self.scope, Vec::new());
        let large = Table::root(scope, &self.focus.sample(self.labels, LARGE_SAMPLE.0));
        let close = self.best.iter().take(POLISHED).filter(|explored| explored.score() > 0.6 * self.best[0].score());
        for Explored { table, .. } in close.map(Rc::as_ref).take_while(|_| !scope.expired()) {
            let is_whole = table.bindings.examples() == self.focus.size();
            let table = if is_whole { Some(table.clone()) } else { remade(scope, &large, table) };
            let Some(polished) = table.map(|table| polished(scope, table)) else { continue };
            let worthy = polished.found.iter().take(CLAUSES).filter(|conjunction| conjunction.score > 0.0);
            clauses.extend(worthy.map(|conjunction| polished.clause(scope, conjunction)));
        }
        clauses
    }
}

/// The best tables with one more join. `floor` is the best score so far.
fn deeper(scope: &Scope, level: &[Rc<Explored>], budget: usize, floor: &mut f64) -> Vec<Rc<Explored>> {
    let mut steps = Vec::new();
    for (rank, parent) in level.iter().enumerate() {
        let rows = parent.table.rows.count() as f64;
        let cost = |join| {
            (rank + 2) as f64 * (rows * fan(scope, join) + 1000.0) * if scope.is_detour(join) { 8.0 } else { 1.0 }
        };
        steps.extend(parent.table.onward.iter().map(|join| (cost(join), parent, join)));
    }
    steps.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut seen, mut found, mut work) = (FxHashSet::default(), Vec::<Rc<Explored>>::new(), 0);
    for (_, parent, join) in steps {
        if work > budget || scope.expired() {
            break;
        }
        let is_large = parent.table.rows.count() as f64 * fan(scope, join) > SAMPLE.1 as f64;
        let passed = if is_large && !parent.found.is_empty() { parent.best_tests() } else { Vec::new() };
        if passed.is_empty() && !seen.insert(parent.table.digest(join)) {
            continue;
        }
        work += 10_000 + 20 * parent.table.rows.count();
        let Some(mut table) = parent.table.joined(scope, passed, join, SAMPLE.1) else { continue };
        let paid = LENIENCY * scope.prices.of(Clause::length_of_path(scope, &table));
        if table.bindings.bound(&table.bindings.hits(&table.rows)) - paid <= *floor {
            continue;
        }
        table.inherit(&parent.table);
        work += 50_000 + table.survey(scope);
        let (conjunctions, counted) = search(scope, &table, 2, *floor + paid);
        work += 3 * counted;
        let explored = Explored { table, found: conjunctions };
        *floor = floor.max(explored.score());
        found.insert(found.partition_point(|known| known.score() >= explored.score()), Rc::new(explored));
        found.truncate(EXTENDED);
    }
    found
}

/// About how many rows a join makes of one, and more for a link that costs more.
fn fan(scope: &Scope, join: &Join) -> f64 {
    match join {
        Join::Any(kind) => scope.kinds[*kind].1.size() as f64 / scope.knowledge.world.scene_count() as f64,
        Join::Link(link, slots) => {
            let link = scope.links[*link];
            let bound = || (0..slots.len()).filter(|&place| slots[place] != Slot::Fresh);
            let least = bound().map(|place| link.fan(place)).fold(f64::INFINITY, f64::min);
            (least / bound().count() as f64).max(1.0) * (1.0 + link.bits / 4.0)
        }
    }
}

/// The best conjunctions of a table, and the words counted.
fn search(scope: &Scope, table: &Table, width: usize, floor: f64) -> (Vec<Conjunction>, usize) {
    let choosing = table.choosing(scope);
    let price = |test: &Test| LENIENCY * scope.prices.of(test.length + choosing);
    let tests = table.tests.iter().map(|test| (&*test.column, price(test))).collect();
    let witnesses = Witnesses::new(&table.bindings, &table.rows, tests);
    let (is_wide, rows) = (width > 2, table.rows.count() / table.bindings.examples());
    let mut found = witnesses.beam(width, false, floor);
    if is_wide {
        found.push(witnesses.improved(found[0].clone()));
    }
    if rows >= 6 || is_wide && rows >= 2 {
        found.extend([true, false].map(|label| witnesses.narrowest(label)));
    }
    if rows >= 2 && (table.path.len() == 1 || is_wide) {
        let extra = LENIENCY * scope.prices.of(Length::bits(Clause::COUNT_BITS));
        let counted = witnesses.beam(width.div_ceil(3), true, floor + extra).into_iter().take(2);
        found.extend(counted.map(|conjunction| Conjunction { score: conjunction.score - extra, ..conjunction }));
    }
    let paid = LENIENCY * scope.prices.of(Clause::length_of_path(scope, table));
    found.iter_mut().for_each(|conjunction| conjunction.score -= paid);
    found.sort_by(|a, b| b.score.total_cmp(&a.score));
    (found, witnesses.work())
}

/// The same joins on other examples.
fn remade(scope: &Scope, root: &Table, like: &Table) -> Option<Table> {
    let mut table = root.clone();
    for (passed, join) in &like.path {
        let mut columns = scope.knowledge.columns(&mut table.frame);
        let again =
            |(test, sign): &(Test, bool)| (Test { column: columns.column(&test.feature), ..test.clone() }, *sign);
        let passed = passed.iter().map(again).collect();
        let mut next = table.joined(scope, passed, join, LARGE_SAMPLE.1)?;
        next.inherit(&table);
        next.survey(scope);
        table = next;
    }
    table.join_bits.clone_from(&like.join_bits);
    Some(table)
}

/// A wide search, and another once the bounds of its best conjunction have been moved to where they do best.
fn polished(scope: &Scope, mut table: Table) -> Explored {
    let mut found = search(scope, &table, 6, f64::NEG_INFINITY).0;
    for _ in 0..2 {
        // The best may owe a test to a bound that is slightly off, and then a shorter one shows where it belongs.
        let shorter = found.iter().filter(|other| other.literals.len() < found[0].literals.len()).take(1);
        let places = found.iter().take(1).chain(shorter).flat_map(|c| (0..c.literals.len()).map(move |at| (c, at)));
        let moved: Vec<Test> =
            places.filter_map(|(conjunction, at)| moved(scope, &mut table, conjunction, at)).collect();
        if moved.is_empty() {
            break;
        }
        table.tests.extend(moved);
        found = search(scope, &table, 3, f64::NEG_INFINITY).0;
    }
    Explored { table, found }
}

/// One comparison of a conjunction with a better bound, if there is one.
fn moved(scope: &Scope, table: &mut Table, conjunction: &Conjunction, at: usize) -> Option<Test> {
    let (test, sign) = conjunction.literals[at];
    let Test { feature: Feature::Compare(sum, comparison, _), length, .. } = table.tests[test].clone() else {
        return None;
    };
    (comparison != scale_core::Comparison::Equal && table.frame.sweep().is_none()).then_some(())?;
    let numbers = scope.knowledge.columns(&mut table.frame).sum(&sum);
    let (scale, upper) = (Scale::new(sum, &numbers), comparison == scale_core::Comparison::AtLeast);
    let others = conjunction.literals.iter().filter(|literal| literal.0 != test);
    let rows = others.fold(table.rows.clone(), |rows, &(at, sign)| rows.where_is(&table.tests[at].column, sign));
    let gain = |column: &Bits| match (conjunction.is_counted, rows.where_is(column, sign)) {
        (true, rows) => table.bindings.counted(&rows).0,
        (false, rows) => table.bindings.gain(&table.bindings.hits(&rows)),
    };
    // Ever finer grids of ranks around the best so far.
    let (mut low, mut high, mut best) =
        (1, scale.values.len() as u32 - 1, (gain(&table.tests[test].column) + 0.5, None));
    while high - low >= 16 || best.1.is_some() && high > low {
        let step = (high - low).div_ceil(32);
        let firsts: Vec<u32> = (low..=high).step_by(step as usize).collect();
        let known = scale.columns_above(&[0]).remove(0);
        let columns =
            scale.columns_above(&firsts).into_iter().map(|above| if upper { above } else { known.without(&above) });
        let gains: Vec<f64> = columns.map(|column| gain(&column)).collect();
        let top = gains.iter().copied().fold(0.0, f64::max);
        let first = gains.iter().position(|&gain| gain == top)?;
        let last = first + gains[first..].iter().take_while(|&&gain| gain == top).count() - 1;
        if top >= best.0 {
            best = (top, Some(Cut { below: firsts[first] - 1, above: firsts[last], upper }));
        }
        if step == 1 {
            break;
        }
        let middle = firsts[(first + last) / 2];
        (low, high) = (middle.saturating_sub(step.max(8)).max(low), (middle + step.max(8)).min(high));
    }
    best.1.map(|cut| Test { feature: scale.feature(cut), column: scale.column(cut).into(), length })
}
