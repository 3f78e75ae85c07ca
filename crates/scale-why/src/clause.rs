//! The clauses of the phenomenological theory, which tie abstract predicates to what is observed.

use itertools::Itertools;
use scale_core::{Name, Value};

use crate::{PredicateId, Theory};

/// The most variables that one clause may have.
pub const MAX_VARIABLES: usize = 8;

/// A variable of a clause, or a constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    Variable(usize),
    Constant(Value),
}

/// One side of a comparison. Observed names are indexes into `Theory::observed`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    Term(Term),
    /// An attribute of a variable's object, or with no variable of the scene.
    Attribute(usize, Option<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Operator {
    pub const SPELLINGS: [(&str, Operator); 6] = [
        ("=", Operator::Equal),
        ("!=", Operator::Unequal),
        ("<", Operator::Less),
        ("<=", Operator::AtMost),
        (">", Operator::Greater),
        (">=", Operator::AtLeast),
    ];

    pub fn orders(self) -> bool {
        !matches!(self, Operator::Equal | Operator::Unequal)
    }

    /// Only numbers are ordered.
    pub fn holds(self, left: &Value, right: &Value) -> bool {
        match self {
            _ if self.orders() && (left.number().is_none() || right.number().is_none()) => false,
            Operator::Equal => left == right,
            Operator::Unequal => left != right,
            Operator::Less => left < right,
            Operator::AtMost => left <= right,
            Operator::Greater => left > right,
            Operator::AtLeast => left >= right,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Test {
    Defined(PredicateId, Vec<Term>),
    /// A fact, or a boolean attribute.
    Observed(usize, Vec<Term>),
    Compare(Operand, Operator, Operand),
}

impl Test {
    /// The variables that it mentions.
    pub fn variables(&self) -> impl Iterator<Item = usize> + '_ {
        let of_term = |term: &Term| if let Term::Variable(variable) = term { Some(*variable) } else { None };
        let (terms, operands) = match self {
            Test::Defined(_, terms) | Test::Observed(_, terms) => (&terms[..], None),
            Test::Compare(left, _, right) => (&[][..], Some([left, right])),
        };
        let of_operand = move |operand: &Operand| match operand {
            Operand::Term(term) => of_term(term),
            Operand::Attribute(_, variable) => *variable,
        };
        terms.iter().filter_map(of_term).chain(operands.into_iter().flatten().filter_map(of_operand))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Literal {
    pub test: Test,
    pub negated: bool,
}

/// One operationalisation of a predicate. The head's arguments are its first variables.
#[derive(Clone, Debug)]
pub(crate) struct Clause {
    pub head: PredicateId,
    pub variables: Vec<Name>,
    /// Facts come first, since they bind variables cheaply, and negations last.
    pub body: Vec<Literal>,
    pub line: u32,
}

impl Clause {
    /// The defined predicates that must hold, with their arguments.
    pub fn premises(&self) -> impl Iterator<Item = (PredicateId, &[Term])> {
        self.body.iter().filter_map(|literal| match &literal.test {
            Test::Defined(predicate, terms) if !literal.negated => Some((*predicate, &terms[..])),
            _ => None,
        })
    }

    /// The predicates that must hold of the head's first argument alone.
    pub fn sons(&self) -> impl Iterator<Item = PredicateId> {
        self.premises().filter(|(_, terms)| *terms == [Term::Variable(0)]).map(|(son, _)| son)
    }
}

impl Theory {
    /// A literal as text, with each variable written as `variable` says.
    pub(crate) fn write_literal(&self, literal: &Literal, variable: &dyn Fn(usize) -> String) -> String {
        let term = |term: &Term| match term {
            Term::Variable(at) => variable(*at),
            Term::Constant(value) => value.to_string(),
        };
        let operand = |operand: &Operand| match operand {
            Operand::Term(inner) => term(inner),
            Operand::Attribute(name, of) => {
                format!("{}({})", self.observed[*name], of.map(variable).unwrap_or_default())
            }
        };
        let atom = |name: &Name, terms: &[Term]| format!("{name}({})", terms.iter().map(term).join(", "));
        let test = match &literal.test {
            Test::Defined(predicate, terms) => atom(&self.predicates[*predicate].name, terms),
            Test::Observed(name, terms) => atom(&self.observed[*name], terms),
            Test::Compare(left, operator, right) => {
                format!("{} {} {}", operand(left), Operator::SPELLINGS[*operator as usize].0, operand(right))
            }
        };
        if literal.negated { format!("not {test}") } else { test }
    }

    /// The body of a clause as text.
    pub(crate) fn write_body(&self, clause: &Clause) -> String {
        clause.body.iter().map(|literal| self.write_literal(literal, &|at| clause.variables[at].to_string())).join(", ")
    }
}
