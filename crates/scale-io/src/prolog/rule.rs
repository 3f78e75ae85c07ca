//! Checks that a clause is Datalog, and puts its goals in an order in which they can be met.

use std::cmp::Ordering;

use itertools::Itertools;
use scale_core::{Symbol, Value};

use super::arithmetic::{self, Operation};
use super::base::Base;
use super::term::Term;

/// The most variables of a clause.
const MAX_VARIABLES: usize = 64;
/// The most rules that the disjunctions of one clause may stand for.
const MAX_BRANCHES: usize = 256;

#[derive(Clone, Copy)]
pub enum Operand {
    Variable(usize),
    Constant(Symbol),
}

#[derive(Clone)]
pub enum Expression {
    Operand(Operand),
    Apply(Operation, Vec<Expression>),
}

#[derive(Clone)]
pub enum Goal {
    /// A fact of the table in this place.
    Call(usize, Vec<Operand>),
    /// That some goals cannot all be met.
    Not(Vec<Goal>),
    Unify([Operand; 2]),
    Test(fn(&Value, &Value) -> bool, [Operand; 2]),
    Compare(fn(Ordering) -> bool, [Expression; 2]),
    Is(Operand, Expression),
}

pub struct Rule {
    pub table: usize,
    pub head: Vec<Operand>,
    pub body: Vec<Goal>,
    pub variables: usize,
}

impl Operand {
    fn mask(&self) -> u64 {
        if let Operand::Variable(at) = self { 1 << at } else { 0 }
    }
}

fn mask(operands: &[Operand]) -> u64 {
    operands.iter().fold(0, |mask, operand| mask | operand.mask())
}

impl Expression {
    fn mask(&self) -> u64 {
        match self {
            Expression::Operand(operand) => operand.mask(),
            Expression::Apply(_, args) => args.iter().fold(0, |mask, arg| mask | arg.mask()),
        }
    }
}

impl Goal {
    /// Its variables, and those of them that it can bind.
    fn masks(&self) -> (u64, u64) {
        match self {
            Goal::Call(_, args) => (mask(args), mask(args)),
            Goal::Unify(pair) => (mask(pair), mask(pair)),
            Goal::Not(goals) => (goals.iter().fold(0, |mask, goal| mask | goal.masks().0), 0),
            Goal::Test(_, pair) => (mask(pair), 0),
            Goal::Compare(_, [a, b]) => (a.mask() | b.mask(), 0),
            Goal::Is(result, value) => (result.mask() | value.mask(), result.mask()),
        }
    }

    /// Calls `visit` on each table that it reads, and says whether that is under a negation.
    pub fn each_call(&self, is_negated: bool, visit: &mut dyn FnMut(usize, bool)) {
        match self {
            Goal::Call(table, _) => visit(*table, is_negated),
            Goal::Not(goals) => goals.iter().for_each(|goal| goal.each_call(true, visit)),
            _ => {}
        }
    }
}

/// The rules of one clause, one for each branch of its disjunctions, or why it is not Datalog.
pub fn compile<'c>(base: &mut Base, head: &'c Term, body: Option<&'c Term>) -> Result<Vec<Rule>, String> {
    let (name, args) = head.call().ok_or("its head is no predicate")?;
    let mut compiler = Compiler { base, names: Vec::new() };
    let head: Vec<Operand> = args.iter().map(|arg| compiler.operand(arg)).try_collect()?;
    let branches = body.map_or(Ok(vec![Vec::new()]), |body| compiler.branches(body))?;
    let table = compiler.base.define(name, args.len());
    let rule = |goals| {
        let body = compiler.ordered(goals, 0, mask(&head))?;
        Ok(Rule { table, head: head.clone(), body, variables: compiler.names.len() })
    };
    branches.into_iter().map(rule).collect()
}

struct Compiler<'a, 's, 'c> {
    base: &'a mut Base<'s>,
    /// The name of each variable.
    names: Vec<&'c str>,
}

impl<'c> Compiler<'_, '_, 'c> {
    fn operand(&mut self, term: &'c Term) -> Result<Operand, String> {
        match term {
            Term::Variable(name) => {
                let at = self.names.iter().position(|known| known == name && *name != "_").unwrap_or_else(|| {
                    self.names.push(name);
                    self.names.len() - 1
                });
                let too_many = || format!("it has more than the limit of {MAX_VARIABLES} variables");
                (at < MAX_VARIABLES).then_some(Operand::Variable(at)).ok_or_else(too_many)
            }
            _ if term.is_ground() => Ok(Operand::Constant(self.base.constant(term))),
            _ => Err("it has a variable inside a list or a compound term".into()),
        }
    }

    fn expression(&mut self, term: &'c Term) -> Result<Expression, String> {
        let Some((name, args)) = term.call() else { return self.operand(term).map(Expression::Operand) };
        let unknown = || format!("it uses the arithmetic function {name}/{}", args.len());
        let operation = arithmetic::operation(name, args.len()).ok_or_else(unknown)?;
        Ok(Expression::Apply(operation, args.iter().map(|arg| self.expression(arg)).try_collect()?))
    }

    /// A body as a disjunction of conjunctions.
    fn branches(&mut self, body: &'c Term) -> Result<Vec<Vec<Goal>>, String> {
        let branches = match body.call().ok_or("one of its goals is no predicate")? {
            (",", [first, rest]) => {
                let pairs = self.branches(first)?.into_iter().cartesian_product(self.branches(rest)?);
                pairs.take(MAX_BRANCHES + 1).map(|(first, rest)| [first, rest].concat()).collect()
            }
            (";", [first, rest]) => [self.branches(first)?, self.branches(rest)?].concat(),
            ("\\+" | "not", [goal]) => vec![self.branches(goal)?.into_iter().map(Goal::Not).collect()],
            ("true", []) => vec![Vec::new()],
            ("fail" | "false", []) => Vec::new(),
            ("!", []) => return Err("it has a cut".into()),
            ("->" | "*->", [_, _]) => return Err("it has an if-then-else".into()),
            (name, args) => vec![vec![self.goal(name, args)?]],
        };
        let too_many = || format!("its disjunctions have more than the limit of {MAX_BRANCHES} branches");
        (branches.len() <= MAX_BRANCHES).then_some(branches).ok_or_else(too_many)
    }

    fn goal(&mut self, name: &str, args: &'c [Term]) -> Result<Goal, String> {
        Ok(match (name, args, arithmetic::comparison(name), arithmetic::test(name, args.len())) {
            ("=", [a, b], ..) => Goal::Unify([self.operand(a)?, self.operand(b)?]),
            ("is", [result, value], ..) => Goal::Is(self.operand(result)?, self.expression(value)?),
            (_, [a, b], Some(wanted), _) => Goal::Compare(wanted, [self.expression(a)?, self.expression(b)?]),
            (_, [a, ..], _, Some(test)) => Goal::Test(test, [self.operand(a)?, self.operand(&args[args.len() - 1])?]),
            _ => {
                let operands = args.iter().map(|arg| self.operand(arg)).try_collect()?;
                Goal::Call(self.base.table(name, args.len()), operands)
            }
        })
    }

    /// The goals with each test as early as it can be, and each call after one that it shares a variable with.
    fn ordered(&self, mut goals: Vec<Goal>, mut bound: u64, wanted: u64) -> Result<Vec<Goal>, String> {
        let outer = goals.iter().fold(bound | wanted, |mask, goal| mask | goal.masks().1);
        let lacking = |goal: &Goal, bound: u64| match goal {
            Goal::Call(..) => 0,
            Goal::Unify(pair) if pair.iter().any(|side| side.mask() & !bound == 0) => 0,
            Goal::Not(_) => goal.masks().0 & outer & !bound,
            Goal::Is(_, value) => value.mask() & !bound,
            _ => goal.masks().0 & !bound,
        };
        let rank = |goal: &Goal, bound: u64| match (goal, goal.masks().0) {
            (Goal::Call(..), own) if own & !bound != 0 => 1 + u8::from(own & bound == 0),
            _ => 0,
        };
        let mut ordered = Vec::new();
        while let Some(at) =
            goals.iter().positions(|goal| lacking(goal, bound) == 0).min_by_key(|&at| rank(&goals[at], bound))
        {
            let goal = match goals.remove(at) {
                Goal::Not(inner) => Goal::Not(self.ordered(inner, bound, 0)?),
                goal => goal,
            };
            bound |= goal.masks().1;
            ordered.push(goal);
        }
        match goals.iter().fold(wanted & !bound, |mask, goal| mask | lacking(goal, bound)) {
            0 => Ok(ordered),
            unbound => Err(format!("no fact binds its variable {}", self.names[unbound.trailing_zeros() as usize])),
        }
    }
}
