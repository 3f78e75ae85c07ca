//! Derives every fact that the rules imply: stratum by stratum, joining each new fact once.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use scale_core::{Number, Symbol, Symbols};
use smallvec::SmallVec;

use super::base::{Base, Table};
use super::rule::{Expression, Goal, Operand, Rule};

/// The most facts that the rules may derive.
pub const MAX_DERIVED: usize = 2_000_000;
/// The most facts that their joins may try.
pub const MAX_STEPS: usize = 200_000_000;

type Row = SmallVec<[Symbol; 4]>;

/// The rule that cannot be evaluated, and why.
pub type Fault = (usize, String);

/// Adds what `rules` imply to `base`, and returns the number of new facts.
pub fn evaluate(base: &mut Base, rules: &[Rule]) -> Result<usize, Fault> {
    let mut engine = Engine { known: FxHashMap::default(), indexes: FxHashMap::default(), steps: 0, derived: 0 };
    for stratum in strata(base, rules)? {
        let mut joined: Option<Vec<usize>> = None;
        loop {
            let sizes: Vec<usize> = base.tables.iter().map(|table| table.len).collect();
            if joined.as_ref() == Some(&sizes) {
                break;
            }
            for &at in &stratum {
                let news = |(place, goal): (usize, &Goal)| match (goal, &joined) {
                    (&Goal::Call(table, _), Some(old)) => Some((place, old[table]..sizes[table])),
                    _ => None,
                };
                let news = rules[at].body.iter().enumerate().filter_map(news).filter(|new| !new.1.is_empty());
                for new in news.map(Some).chain(joined.is_none().then_some(None)) {
                    engine.apply(base, &rules[at], new).map_err(|cause| (at, cause))?;
                }
            }
            engine.steps += sizes.len() + stratum.len();
            joined = Some(sizes);
        }
    }
    Ok(engine.derived)
}

/// The rules in groups that call one another, each after the groups that it calls.
fn strata(base: &Base, rules: &[Rule]) -> Result<Vec<Vec<usize>>, Fault> {
    let calls = |rule: &Rule| {
        let mut calls = Vec::new();
        rule.body.iter().for_each(|goal| goal.each_call(false, &mut |table, negated| calls.push((table, negated))));
        calls
    };
    let mut graph = petgraph::graphmap::DiGraphMap::<usize, (), rustc_hash::FxBuildHasher>::default();
    for rule in rules {
        graph.add_node(rule.table);
        graph.extend(calls(rule).into_iter().map(|(table, _)| (rule.table, table)));
    }
    let groups = petgraph::algo::kosaraju_scc(&graph);
    let mut group_of = vec![0; base.tables.len()];
    groups.iter().enumerate().for_each(|(at, tables)| tables.iter().for_each(|&table| group_of[table] = at));
    let mut strata = vec![Vec::new(); groups.len()];
    for (at, rule) in rules.iter().enumerate() {
        for (table, is_negated) in calls(rule) {
            let (name, is_recursive) = (base.indicator(table), group_of[table] == group_of[rule.table]);
            if !base.tables[table].is_defined {
                return Err((at, format!("it calls {name}, which the background does not define")));
            } else if is_recursive && is_negated {
                return Err((at, format!("it depends on itself through the negation of {name}")));
            } else if is_recursive && rule.body.iter().any(|goal| matches!(goal, Goal::Is(..))) {
                return Err((at, "it makes new numbers in a recursion".into()));
            }
        }
        strata[group_of[rule.table]].push(at);
    }
    Ok(strata.into_iter().filter(|stratum| !stratum.is_empty()).collect())
}

/// The rows of a table that have each constant in one place.
#[derive(Default)]
struct Index {
    rows: FxHashMap<Symbol, Vec<u32>>,
    len: usize,
}

struct Engine {
    /// The facts of each table that a rule adds to.
    known: FxHashMap<usize, FxHashSet<Row>>,
    /// An index for each place of each table that a rule calls.
    indexes: FxHashMap<usize, Vec<Index>>,
    steps: usize,
    derived: usize,
}

impl Engine {
    /// Adds what a rule derives: from everything, or with one of its calls held to some new facts.
    fn apply(&mut self, base: &mut Base, rule: &Rule, new: Option<(usize, Range<usize>)>) -> Result<(), String> {
        rule.body.iter().for_each(|goal| goal.each_call(false, &mut |table, _| self.index(table, &base.tables[table])));
        let table = &base.tables[rule.table];
        let known =
            self.known.entry(rule.table).or_insert_with(|| (0..table.len).map(|r| table.row(r).into()).collect());
        let (mut goals, mut rows) = (rule.body.iter().collect_vec(), Vec::<Row>::new());
        new.iter().for_each(|(place, _)| goals[..=*place].rotate_right(1));
        let (tables, symbols, values) = (&base.tables[..], &mut *base.symbols, vec![None; rule.variables]);
        let mut join = Join { tables, symbols, indexes: &self.indexes, values, steps: &mut self.steps };
        let room = MAX_DERIVED - self.derived;
        let is_full = join.any(&goals, new.map(|new| new.1), &mut |join| {
            let row: Row = rule.head.iter().map(|&arg| join.value(arg).expect("the body binds the head")).collect();
            if known.insert(row.clone()) {
                rows.push(row);
            }
            rows.len() > room
        })?;
        if is_full {
            return Err(format!("the rules derive more than the limit of {MAX_DERIVED} facts"));
        }
        self.derived += rows.len();
        rows.iter().for_each(|row| base.tables[rule.table].push(row));
        Ok(())
    }

    fn index(&mut self, at: usize, table: &Table) {
        let indexes = self.indexes.entry(at).or_insert_with(|| (0..table.arity).map(|_| Index::default()).collect());
        for (place, index) in indexes.iter_mut().enumerate() {
            for row in std::mem::replace(&mut index.len, table.len)..table.len {
                index.rows.entry(table.row(row)[place]).or_default().push(row as u32);
            }
        }
    }
}

/// A depth-first search for the values of a rule's variables.
struct Join<'a> {
    tables: &'a [Table],
    symbols: &'a mut Symbols,
    indexes: &'a FxHashMap<usize, Vec<Index>>,
    values: Vec<Option<Symbol>>,
    steps: &'a mut usize,
}

/// Is shown each solution, and says whether to stop.
type Found<'f> = &'f mut dyn FnMut(&Join) -> bool;

impl Join<'_> {
    fn value(&self, operand: Operand) -> Option<Symbol> {
        match operand {
            Operand::Variable(at) => self.values[at],
            Operand::Constant(symbol) => Some(symbol),
        }
    }

    fn bound(&self, operand: Operand) -> Symbol {
        self.value(operand).expect("a goal comes after those that bind what it needs")
    }

    fn number(&self, expression: &Expression) -> Result<Number, String> {
        match expression {
            Expression::Operand(operand) => {
                let value = &self.symbols[self.bound(*operand)];
                value
                    .number()
                    .ok_or_else(|| format!("it does arithmetic on {:?}, which is no number", value.to_string()))
            }
            Expression::Apply(operation, args) => {
                let first = self.number(&args[0])?;
                let second = args.get(1).map_or(Ok(first), |second| self.number(second))?;
                operation(first, second).ok_or_else(|| format!("its arithmetic has no result for {first} and {second}"))
            }
        }
    }

    /// Whether `found` stops at some solution of `goals`, the first of which may be held to some rows.
    fn any(&mut self, goals: &[&Goal], rows: Option<Range<usize>>, found: Found) -> Result<bool, String> {
        let Some((goal, rest)) = goals.split_first() else { return Ok(found(self)) };
        let holds = match goal {
            Goal::Call(table, args) => return self.call(*table, args, rows, rest, found),
            Goal::Unify(pair) => {
                let value = self.value(pair[0]).unwrap_or_else(|| self.bound(pair[1]));
                return self.matching(pair, &[value; 2], rest, found);
            }
            Goal::Is(result, expression) => {
                let value = self.number(expression)?;
                let value = self.symbols.number(value);
                return self.matching(&[*result], &[value], rest, found);
            }
            Goal::Not(inner) => !self.any(&inner.iter().collect::<SmallVec<[_; 4]>>(), None, &mut |_| true)?,
            Goal::Test(test, [a, b]) => test(&self.symbols[self.bound(*a)], &self.symbols[self.bound(*b)]),
            Goal::Compare(wanted, [a, b]) => wanted(self.number(a)?.cmp(&self.number(b)?)),
        };
        Ok(holds && self.any(rest, None, found)?)
    }

    fn call(
        &mut self,
        at: usize,
        args: &[Operand],
        rows: Option<Range<usize>>,
        rest: &[&Goal],
        found: Found,
    ) -> Result<bool, String> {
        let (table, indexes) = (&self.tables[at], &self.indexes[&at]);
        let listed = args.iter().zip(indexes).filter_map(|(&arg, index)| {
            Some(index.rows.get(&self.value(arg)?).map_or(&[][..], Vec::as_slice)).filter(|_| rows.is_none())
        });
        let listed = listed.min_by_key(|rows| rows.len());
        for row in rows.unwrap_or(0..listed.map_or(table.len, <[u32]>::len)) {
            if self.matching(args, table.row(listed.map_or(row, |listed| listed[row] as usize)), rest, found)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Goes on to `rest` with `args` bound to `row`, if they can be.
    fn matching(&mut self, args: &[Operand], row: &[Symbol], rest: &[&Goal], found: Found) -> Result<bool, String> {
        *self.steps += 1;
        if *self.steps > MAX_STEPS {
            return Err(format!("the rules take more than the limit of {MAX_STEPS} steps"));
        }
        let mut fresh = SmallVec::<[usize; 8]>::new();
        let matches = args.iter().zip(row).all(|(&arg, &symbol)| match arg {
            Operand::Variable(at) if self.values[at].is_none() => {
                self.values[at] = Some(symbol);
                fresh.push(at);
                true
            }
            _ => self.value(arg) == Some(symbol),
        });
        let stops = matches && self.any(rest, None, found)?;
        fresh.into_iter().for_each(|at| self.values[at] = None);
        Ok(stops)
    }
}
