//! The truth of every concept in one scene, as tables, and searches among them.

use std::ops::ControlFlow;

use rand::Rng;
use rustc_hash::FxHashMap;
use scale_core::{Domain, Feature, MAX_ARITY, SceneId, World};
use smallvec::SmallVec;

use crate::formula::{Among, Args, Body, Count, Formula, Literal, Node, Theory};
use crate::table::{Objects, Table, any_member, members, subset};
use crate::{MAX_OBJECTS, Situation};

/// The objects that each variable of a search may take.
pub(crate) type Ranges = [Objects; MAX_ARITY];

/// The tables of a theory in one scene after another. A table is rebuilt only when something that it reads changes.
pub(crate) struct Truth<'a> {
    theory: &'a Theory,
    situation: Situation<'a>,
    known: Known,
}

/// What is known of the last scene. It borrows nothing, so it can be kept for a scene of another world.
#[derive(Debug)]
pub(crate) struct Known {
    /// Each attribute's value for the scene, then for each object.
    values: Vec<Vec<f64>>,
    domains: Vec<(Domain, Objects)>,
    tables: Vec<Table>,
    loaded: bool,
}

/// Whether a node has a table. Wide tests and functions are asked of too few of their tuples to repay one.
fn is_tabled(node: &Node) -> bool {
    match node.body {
        Body::Concept(_) | Body::Count(_) | Body::Given(_) => true,
        Body::Test(_) => node.arity <= 2,
        Body::Among(_) | Body::Function(_) => false,
    }
}

impl<'a> Truth<'a> {
    /// Tables that say nothing until a scene is loaded.
    pub fn new(theory: &'a Theory, world: &'a World) -> Truth<'a> {
        let mut domains = vec![(Domain::Anything, 0)];
        for node in &theory.nodes {
            if let Body::Concept(definition) = &node.body {
                domains.extend(definition.domains.iter().map(|domain| (domain.clone(), 0)));
            }
        }
        domains.sort();
        domains.dedup();
        let (values, tables) = (vec![Vec::new(); theory.attributes.len()], vec![Table::default(); theory.nodes.len()]);
        Truth::resume(theory, world, Known { values, domains, tables, loaded: false })
    }

    /// Goes on from the tables of the same theory in another scene.
    pub fn resume(theory: &'a Theory, world: &'a World, known: Known) -> Truth<'a> {
        Truth { theory, situation: Situation { world, scene: 0 }, known }
    }

    pub fn suspend(self) -> Known {
        self.known
    }

    /// Moves to a scene.
    pub fn load(&mut self, scene: SceneId) {
        self.load_with(scene, &mut |_, _| unreachable!("a curriculum defines all its nodes"));
    }

    /// Moves to a scene, where `give` fills the tables of the features that the theory leaves to others.
    pub fn load_with(&mut self, scene: SceneId, give: &mut dyn FnMut(&Feature, &mut Table)) {
        self.situation.scene = scene;
        let recast = self.load_domains() | !std::mem::replace(&mut self.known.loaded, true);
        let altered = self.load_values();
        let mut changed = Vec::with_capacity(self.known.tables.len());
        for (at, node) in self.theory.nodes.iter().enumerate() {
            let stale = match &node.body {
                Body::Concept(concept) => reads(&concept.formula, &changed) || reads(&concept.scope, &changed),
                Body::Test(test) => test.sides.iter().any(|side| side.reads(&|attribute| altered[attribute])),
                Body::Count(count) => changed[count.body.node],
                Body::Among(among) => changed[among.groups[0].node],
                Body::Function(_) | Body::Given(_) => true,
            };
            changed.push(recast || stale);
            if changed[at] && is_tabled(node) {
                let mut table = std::mem::take(&mut self.known.tables[at]);
                table.reset(node.arity, self.situation.objects().len());
                self.fill(at, &mut table, give);
                self.known.tables[at] = table;
            }
        }
    }

    fn load_domains(&mut self) -> bool {
        let (situation, mut changed) = (self.situation, false);
        let everything = situation.objects().fold(0, |set, object| set | 1 << object);
        for (domain, objects) in &mut self.known.domains {
            let now = subset(everything, |object| situation.is_member(domain, object));
            changed |= std::mem::replace(objects, now) != now;
        }
        changed
    }

    fn load_values(&mut self) -> Vec<bool> {
        let situation = self.situation;
        let load = |(attribute, values): (&String, &mut Vec<f64>)| {
            let owners = std::iter::once(None).chain(situation.objects().map(Some));
            let before = std::mem::replace(values, owners.map(|owner| situation.read(attribute, owner)).collect());
            !before.into_iter().map(f64::to_bits).eq(values.iter().copied().map(f64::to_bits))
        };
        self.theory.attributes.iter().zip(&mut self.known.values).map(load).collect()
    }

    fn fill(&self, at: usize, table: &mut Table, give: &mut dyn FnMut(&Feature, &mut Table)) {
        let arity = self.theory.nodes[at].arity;
        match &self.theory.nodes[at].body {
            Body::Concept(concept) => {
                let both = [&concept.scope, &concept.formula];
                self.each_row(&both, arity, &self.ranges(at), |args, row| table.extend(args, row));
            }
            Body::Count(count) => self.project(count, arity, table),
            Body::Given(feature) => give(feature, table),
            Body::Test(_) | Body::Among(_) | Body::Function(_) => {
                let everything = [self.members(&Domain::Anything); MAX_ARITY];
                self.each_row(&[], arity, &everything, |args, row| {
                    table.extend(args, subset(row, |object| self.compute(at, &with_last(args, arity, object))));
                });
            }
        }
    }

    fn project(&self, count: &Count, arity: usize, table: &mut Table) {
        let mut witnesses = FxHashMap::<Args, usize>::default();
        for mut args in self.known.tables[count.body.node].tuples().filter_map(|tuple| count.body.unbind(&tuple)) {
            args[arity] = 0;
            if count.needed == 1 || *witnesses.entry(args).and_modify(|seen| *seen += 1).or_insert(1) == count.needed {
                table.insert(&args);
            }
        }
    }

    pub fn situation(&self) -> Situation<'a> {
        self.situation
    }

    /// The true tuples of a concept.
    pub fn table(&self, node: usize) -> &Table {
        &self.known.tables[node]
    }

    fn members(&self, domain: &Domain) -> Objects {
        self.known.domains.iter().find(|(known, _)| known == domain).map_or(0, |&(_, objects)| objects)
    }

    /// What the arguments of a concept range over.
    pub fn ranges(&self, node: usize) -> Ranges {
        let domains = &self.theory.definition(node).domains;
        std::array::from_fn(|place| domains.get(place).map_or(0, |domain| self.members(domain)))
    }

    /// Whether a concept is taught of these arguments at all.
    pub fn in_scope(&self, node: usize, args: &Args) -> bool {
        let (concept, ranges) = (self.theory.definition(node), self.ranges(node));
        (0..concept.domains.len()).all(|place| ranges[place] >> args[place] & 1 == 1)
            && self.satisfies(&concept.scope, args)
    }

    /// The objects of `row` that complete `args` to a tuple that is within `ranges` and satisfies `scope`.
    pub fn admitted(&self, scope: &Formula, arity: usize, ranges: &Ranges, args: &Args, row: Objects) -> Objects {
        let Some(last) = arity.checked_sub(1) else { return self.filter(scope, 0, args, row) };
        let fits = (0..last).all(|place| ranges[place] >> args[place] & 1 == 1);
        self.filter(scope, arity, args, if fits { row & ranges[last] } else { 0 })
    }

    /// The number of tuples of which a concept is taught.
    pub fn scope_size(&self, node: usize) -> u64 {
        let (concept, ranges, mut size) = (self.theory.definition(node), self.ranges(node), 0);
        if concept.scope == Formula::All(Vec::new()) {
            return ranges[..concept.domains.len()].iter().map(|range| u64::from(range.count_ones())).product();
        }
        self.each_row(&[&concept.scope], concept.domains.len(), &ranges, |_, row| size += u64::from(row.count_ones()));
        size
    }

    #[inline]
    pub fn holds(&self, node: usize, args: &Args) -> bool {
        if is_tabled(&self.theory.nodes[node]) {
            self.known.tables[node].contains(args)
        } else {
            self.compute(node, args)
        }
    }

    fn compute(&self, node: usize, args: &Args) -> bool {
        let read =
            |attribute: usize, owner: Option<u8>| self.known.values[attribute][owner.map_or(0, |o| usize::from(o) + 1)];
        match &self.theory.nodes[node] {
            Node { body: Body::Test(test), .. } => test.holds(args, &read),
            Node { body: Body::Among(Among { needed, groups }), .. } => {
                let table = &self.known.tables[groups[0].node];
                groups.iter().filter(|group| table.contains(&group.bind(args))).count() >= *needed
            }
            Node { body: Body::Function(function), arity } => function(self.situation, &args[..*arity]),
            _ => self.known.tables[node].contains(args),
        }
    }

    /// Whether a formula holds of a whole tuple.
    pub fn satisfies(&self, formula: &Formula, args: &Args) -> bool {
        self.filter(formula, MAX_ARITY + 1, args, 1) == 1
    }

    /// The `candidates` for the last of `bound` variables with which the formula may still hold.
    fn filter(&self, formula: &Formula, bound: usize, args: &Args, candidates: Objects) -> Objects {
        let filter = |part: &Formula, candidates: Objects| match part {
            _ if candidates == 0 => 0,
            Formula::Literal(literal) => self.filter_literal(literal, bound, args, candidates),
            _ => self.filter(part, bound, args, candidates),
        };
        match formula {
            Formula::Literal(_) => filter(formula, candidates),
            Formula::All(parts) => parts.iter().fold(candidates, |left, part| filter(part, left)),
            Formula::Any(parts) => parts.iter().fold(0, |kept, part| kept | filter(part, candidates & !kept)),
            Formula::AtLeast(needed, parts) => {
                // Entry n holds the candidates for which at least n of the parts so far may hold.
                let mut reached = SmallVec::<[Objects; 8]>::from_elem(0, needed + 1);
                reached[0] = candidates;
                for (done, part) in parts.iter().enumerate() {
                    let open = reached[needed.saturating_sub(parts.len() - done)] & !reached[*needed];
                    let kept = filter(part, open);
                    (0..*needed).rev().for_each(|count| reached[count + 1] |= reached[count] & kept);
                }
                reached[*needed]
            }
        }
    }

    #[inline]
    fn filter_literal(&self, literal: &Literal, bound: usize, args: &Args, candidates: Objects) -> Objects {
        let table = is_tabled(&self.theory.nodes[literal.node]).then(|| &self.known.tables[literal.node]);
        let occurring = |table: &Table| table.occurring(&literal.vars, bound.wrapping_sub(1), candidates);
        let with = |object| literal.bind(&with_last(args, bound, object));
        let holding = match table {
            Some(table) if literal.needs > bound && literal.sign => occurring(table),
            _ if literal.needs > bound => return candidates,
            _ if literal.needs < bound || bound == 0 => {
                candidates * u64::from(self.holds(literal.node, &literal.bind(args)))
            }
            Some(table) if literal.ends_with_newest => table.row(&literal.bind(args)),
            Some(table) => table.gather([with(0), with(1)], occurring(table)),
            None => subset(candidates, |object| self.compute(literal.node, &with(object))),
        };
        candidates & if literal.sign { holding } else { !holding }
    }

    /// Calls `visit` with the tuples that satisfy all the formulas, a row of last arguments at a time.
    fn each_row(&self, formulas: &[&Formula], arity: usize, ranges: &Ranges, mut visit: impl FnMut(&Args, Objects)) {
        let _ =
            Search { truth: self, formulas, arity, ranges }.run(0, Args::default(), &mut |_| 0, &mut |args, row| {
                visit(args, row);
                ControlFlow::<()>::Continue(())
            });
    }

    /// A random tuple that satisfies all the formulas, if there is one.
    pub fn draw(&self, formulas: &[&Formula], arity: usize, ranges: &Ranges, rng: &mut impl Rng) -> Option<Args> {
        let search = Search { truth: self, formulas, arity, ranges };
        let pick = &mut |among| if among > 1 { rng.random_range(0..among) } else { 0 };
        let found = search.run(0, Args::default(), pick, &mut |args, row| ControlFlow::Break((*args, row)));
        let (args, row) = found.break_value()?;
        Some(with_last(&args, arity, any_member(row, rng)?))
    }
}

fn reads(formula: &Formula, changed: &[bool]) -> bool {
    match formula {
        Formula::Literal(literal) => changed[literal.node],
        _ => formula.parts().1.iter().any(|part| reads(part, changed)),
    }
}

/// `args` with `object` as the last of `bound` variables.
fn with_last(args: &Args, bound: usize, object: u8) -> Args {
    let mut args = *args;
    args[bound.saturating_sub(1)] = object;
    args
}

/// Binds variables one after another, and backs up as soon as a formula cannot hold.
struct Search<'a> {
    truth: &'a Truth<'a>,
    formulas: &'a [&'a Formula],
    arity: usize,
    ranges: &'a Ranges,
}

impl Search<'_> {
    /// Goes on from `bound` variables. Given how many candidates are left, `pick` says which to try next.
    fn run<T>(
        &self,
        bound: usize,
        args: Args,
        pick: &mut impl FnMut(usize) -> usize,
        visit: &mut impl FnMut(&Args, Objects) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let range = if bound == 0 { 1 } else { self.ranges[bound - 1] };
        let row = self.formulas.iter().fold(range, |left, formula| self.truth.filter(formula, bound, &args, left));
        if row == 0 {
            return ControlFlow::Continue(());
        } else if bound == self.arity {
            return visit(&args, row);
        }
        let mut left = [0; MAX_OBJECTS];
        left.iter_mut().zip(members(row)).for_each(|(place, object)| *place = object);
        (0..row.count_ones() as usize).try_for_each(|tried| {
            left.swap(tried, tried + pick(row.count_ones() as usize - tried));
            self.run(bound + 1, with_last(&args, bound, left[tried]), pick, visit)
        })
    }
}

#[cfg(test)]
impl Truth<'_> {
    /// Whether a node holds, by the plain reading of its body over the tables of the nodes beneath it.
    pub fn holds_plainly(&self, node: usize, args: &Args) -> bool {
        fn plainly(truth: &Truth, formula: &Formula, args: &Args) -> bool {
            if let Formula::Literal(literal) = formula {
                return truth.holds(literal.node, &literal.bind(args)) == literal.sign;
            }
            let (needed, parts) = formula.parts();
            parts.iter().filter(|part| plainly(truth, part, args)).count() >= needed
        }
        match &self.theory.nodes[node] {
            Node { body: Body::Concept(concept), .. } => {
                self.in_scope(node, args) && plainly(self, &concept.formula, args)
            }
            Node { body: Body::Count(Count { needed, body }), arity } => {
                let is_witness = |&object: &u8| self.holds(body.node, &body.bind(&with_last(args, arity + 1, object)));
                self.situation.objects().filter(is_witness).count() >= *needed
            }
            _ => self.compute(node, args),
        }
    }
}
