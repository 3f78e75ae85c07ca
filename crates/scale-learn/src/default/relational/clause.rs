//! Clauses: conjunctions over new variables, put in lowest terms and turned into candidates.

use itertools::Itertools;
use scale_core::{Domain, Feature, Number, Property, Quantified, Quantity, Term, Unit, Var};
use scale_select::{Candidate, Conjunction, Length, Link, Pool, Scale};

use super::Scope;
use super::survey::pattern_atom;
use super::table::{Join, Table};
use crate::default::draft::Inventions;

/// The most rows that evaluating a clause may hold at once.
const AT_ONCE: usize = 1 << 19;
/// A clause is given up when its bindings must be found in more parts than this, beyond one for each 64 examples.
const SPARE_PARTS: usize = 32;
/// What a new variable costs, and a negated test.
const VARIABLE_BITS: f64 = 0.5;
pub const DENIAL_BITS: f64 = 1.0;

#[derive(Clone, Debug, PartialEq)]
struct Goal {
    feature: Feature,
    sign: bool,
    length: Length,
}

/// Goals over the arguments of a concept and further variables, all written as `Arg`s.
#[derive(Clone, Debug)]
pub struct Clause {
    arity: usize,
    domains: Vec<Domain>,
    goals: Vec<Goal>,
    is_counted: bool,
}

impl Clause {
    /// What counting the bindings costs, beyond asking whether there is one.
    pub const COUNT_BITS: f64 = 3.0;

    /// A table's joins and a conjunction of its tests.
    pub fn new(scope: &Scope, table: &Table, conjunction: &Conjunction) -> Clause {
        let mut goals = path_goals(scope, table);
        let choosing = table.choosing(scope);
        goals.extend(conjunction.literals.iter().map(|&(at, sign)| {
            let test = &table.tests[at];
            Goal { feature: test.feature.clone(), sign, length: test.length + choosing }
        }));
        Clause { arity: scope.sorts.len(), domains: table.domains(), goals, is_counted: conjunction.is_counted }
    }

    /// The size of a table's joins.
    pub fn length_of_path(scope: &Scope, table: &Table) -> Length {
        let variables = Length::bits(VARIABLE_BITS * table.path.len() as f64);
        path_goals(scope, table).iter().map(|goal| goal.length).sum::<Length>() + variables
    }

    /// The clause in lowest terms: equalities are substituted, and goals that share no new variable come apart.
    pub fn parts(mut self) -> Vec<Clause> {
        while self.substitute() {}
        let mut parts: Vec<(u64, Vec<Goal>)> = Vec::new();
        for goal in std::mem::take(&mut self.goals) {
            let mut part = (goal.feature.args() >> self.arity, vec![goal]);
            let own = part.0;
            for other in parts.extract_if(.., |other| other.0 & own != 0) {
                part = (part.0 | other.0, [other.1, part.1].concat());
            }
            parts.push(part);
        }
        let quantified = parts.into_iter().filter(|part| part.0 != 0);
        quantified.map(|(_, goals)| Clause { goals, ..self.clone() }.renumbered()).collect()
    }

    /// Replaces one new variable that must equal another variable or a constant, and says whether there was one.
    fn substitute(&mut self) -> bool {
        let is_new = |var: &Var| matches!(var, Var::Arg(at) if usize::from(*at) >= self.arity);
        for at in (0..self.goals.len()).filter(|&at| self.goals[at].sign) {
            let (var, term) = match &self.goals[at].feature {
                Feature::Same(Property::Identity(a), Property::Identity(b)) => (*a.max(b), Term::Var(*a.min(b))),
                Feature::Is(Property::Identity(var), value) => (*var, Term::Constant(value.clone().into())),
                _ => continue,
            };
            let rest = self.goals.iter().enumerate().filter(|(other, _)| *other != at);
            let replaced =
                |(_, goal): (usize, &Goal)| Some(Goal { feature: replaced(&goal.feature, var, &term)?, ..*goal });
            if let Some(mut goals) =
                rest.map(replaced).collect::<Option<Vec<_>>>().filter(|g| is_new(&var) && !g.is_empty())
            {
                goals[0].length.bits += self.goals[at].length.bits;
                self.goals = goals;
                return true;
            }
        }
        false
    }

    /// The same clause with only the new variables that it reads, and its goals in the order in which they can be met.
    fn renumbered(mut self) -> Clause {
        let read = self.goals.iter().fold(0, |mask, goal| mask | goal.feature.args());
        let kept = (0..self.domains.len()).filter(|&at| at < self.arity || read >> at & 1 == 1).collect_vec();
        let mapping = (0..self.domains.len()).map(|at| kept.partition_point(|&kept| kept < at) as u8).collect_vec();
        self.goals.iter_mut().for_each(|goal| goal.feature = goal.feature.map_args(&mapping));
        self.goals.sort_by_cached_key(|Goal { feature, sign, .. }| {
            let (args, is_atom) = (feature.args(), *sign && matches!(feature, Feature::Holds(_)));
            let rank = (!(is_atom && args.count_ones() > 1), args.count_ones().min(2), args.trailing_zeros(), !sign);
            (args.checked_ilog2(), rank, feature.clone())
        });
        self.goals.dedup_by(|a, b| a.feature == b.feature && a.sign == b.sign);
        Clause { domains: kept.iter().map(|&at| self.domains[at].clone()).collect(), ..self }
    }

    /// What tells this clause from others.
    pub fn key(&self) -> (Vec<(Feature, bool)>, bool) {
        (self.goals.iter().map(|goal| (goal.feature.clone(), goal.sign)).collect(), self.is_counted)
    }

    /// That the clause has a binding or, if it is counted, so many. Nothing, if its bindings are too many to find.
    pub fn candidates(&self, scope: &Scope, inventions: &mut Inventions) -> Vec<Candidate> {
        let Some(counts) = self.counts(scope) else { return Vec::new() };
        let (body, sign) = match self.goals.as_slice() {
            [only] if !matches!(only.feature, Feature::Exists(_)) => (only.feature.clone(), only.sign),
            _ => (inventions.add(&self.domains, &Unit::all(self.key().0)), true),
        };
        let local = |var| match var {
            Var::Arg(at) if usize::from(at) >= self.arity => Var::Local(at - self.arity as u8),
            _ => var,
        };
        let quantified =
            Box::new(Quantified { locals: self.domains[self.arity..].to_vec(), body: body.rename(&local), sign });
        let denials = self.goals.iter().filter(|goal| !goal.sign).count() as f64;
        let variables = quantified.locals.len().min(self.goals.len()) as f64;
        let length = self.goals.iter().map(|goal| goal.length).sum::<Length>()
            + Length::bits(VARIABLE_BITS * variables + DENIAL_BITS * denials - self.repeated_bits(scope));
        // Even the simplest clause costs more than a plain test.
        let length = length + Length::bits((scope.literal + 1.0 - scope.bits(length)).max(0.0));
        let mut pool = Pool::default();
        let column = scale_core::Bits::from_slice(&counts, |&count| count > 0);
        pool.add(Candidate::new(Feature::Exists(quantified.clone()), column.into(), length));
        if self.is_counted {
            let numbers: Vec<_> = counts.into_iter().map(|count| Some(Number::Whole(count))).collect();
            pool.add_scale(Scale::new(vec![(1, Quantity::Count(quantified))], &numbers), length + Length::bits(1.5));
        }
        pool.candidates
    }

    /// What its goals pay more than once for a union or a closure.
    fn repeated_bits(&self, scope: &Scope) -> f64 {
        let uses = |link: &Link| {
            let reads =
                |goal: &&Goal| matches!(&goal.feature, Feature::Holds(atom) if atom.predicate == link.predicate);
            self.goals.iter().filter(reads).count()
        };
        scope
            .links
            .iter()
            .filter(|link| link.bits > 1.0)
            .map(|link| link.bits * uses(link).saturating_sub(1) as f64)
            .sum()
    }

    /// The number of bindings for each example.
    fn counts(&self, scope: &Scope) -> Option<Vec<i64>> {
        let (knowledge, goals, len) = (scope.knowledge, self.key().0, scope.tuples.len());
        let (mut counts, mut size, mut parts) = (Vec::new(), len, 0);
        while counts.len() < len {
            parts += 1;
            (size > 0 && parts <= SPARE_PARTS + len / 64 && !scope.expired()).then_some(())?;
            let (first, end) = (counts.len(), len.min(counts.len() + size));
            let bound = scope.tuples.pick(&(first as u32..end as u32).collect_vec());
            match knowledge.evaluator.solve_within(
                &knowledge.network,
                &goals,
                &bound,
                &self.domains[self.arity..],
                AT_ONCE,
            ) {
                Some(solutions) => {
                    counts.resize(end, 0);
                    solutions.parents.iter().for_each(|&parent| counts[first + parent as usize] += 1);
                }
                None => size /= 4,
            }
        }
        Some(counts)
    }
}

/// The atoms of a table's joins, and the tests passed between them.
fn path_goals(scope: &Scope, table: &Table) -> Vec<Goal> {
    let (mut goals, mut next) = (Vec::new(), scope.sorts.len() as u8);
    for ((passed, join), &bits) in table.path.iter().zip(&table.join_bits) {
        goals.extend(passed.iter().map(|(test, sign)| Goal {
            feature: test.feature.clone(),
            sign: *sign,
            length: test.length + table.choosing(scope),
        }));
        if let Join::Link(link, slots) = join {
            let feature = pattern_atom(scope, scope.links[*link], slots, (next..).map(Var::Arg));
            goals.push(Goal {
                feature,
                sign: true,
                length: Length::literal(bits + scope.links[*link].bits - scope.literal),
            });
        }
        next += scope.new_sorts(join).len() as u8;
    }
    goals
}

/// A feature with a term in place of a variable. A constant can stand only in a fact.
fn replaced(feature: &Feature, var: Var, term: &Term) -> Option<Feature> {
    let mut reads = false;
    feature.each_var(&mut |read| reads |= read == var);
    match (feature, term) {
        _ if !reads => Some(feature.clone()),
        (_, Term::Var(other)) => Some(feature.rename(&|read| if read == var { *other } else { read })),
        (Feature::Holds(atom), _) if matches!(atom.predicate, scale_core::Predicate::Fact(_)) => {
            let mut atom = atom.clone();
            atom.terms.iter_mut().filter(|place| place.var() == Some(var)).for_each(|place| *place = term.clone());
            Some(Feature::Holds(atom))
        }
        _ => None,
    }
}
