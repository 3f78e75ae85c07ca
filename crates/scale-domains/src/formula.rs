//! The teacher's definitions: formulas over tests of attributes and over earlier concepts.

use scale_core::{Domain, Feature, MAX_ARITY};

use crate::Function;

/// Objects of one scene, by their place in it. Places beyond the arity are zero.
pub(crate) type Args = [u8; MAX_ARITY];

/// A node, or its negation, over some of a formula's variables.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Literal {
    pub node: usize,
    /// How many of the formula's variables must be bound, from the first on, before it can be tested.
    pub needs: usize,
    pub vars: Vec<u8>,
    pub sign: bool,
    /// Whether the latest of its variables fills the node's last place and no other, so that a table's row answers it.
    pub ends_with_newest: bool,
}

impl Literal {
    pub fn new(node: usize, vars: Vec<u8>) -> Literal {
        let needs = vars.iter().max().map_or(0, |&newest| usize::from(newest) + 1);
        let ends_with_newest = vars.split_last().is_some_and(|(last, rest)| rest.iter().all(|var| var < last));
        Literal { needs, node, vars, sign: true, ends_with_newest }
    }

    /// The node's arguments, given the formula's.
    #[inline]
    pub fn bind(&self, args: &Args) -> Args {
        let mut bound = Args::default();
        bound.iter_mut().zip(&self.vars).for_each(|(place, &var)| *place = args[usize::from(var)]);
        bound
    }

    /// The formula's arguments, given the node's, unless a repeated variable would take two objects.
    pub fn unbind(&self, tuple: &Args) -> Option<Args> {
        let mut args = Args::default();
        self.vars.iter().zip(tuple).for_each(|(&var, &object)| args[usize::from(var)] = object);
        self.vars.iter().zip(tuple).all(|(&var, &object)| args[usize::from(var)] == object).then_some(args)
    }
}

/// A formula in which only literals are negated.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Formula {
    Literal(Literal),
    All(Vec<Formula>),
    Any(Vec<Formula>),
    AtLeast(usize, Vec<Formula>),
}

impl Formula {
    /// A conjunction in canonical form, with the parts likeliest to fail first: the latest concepts, unnegated.
    pub fn all(parts: impl IntoIterator<Item = Formula>) -> Formula {
        let flatten = |part| if let Formula::All(inner) = part { inner } else { vec![part] };
        let mut parts: Vec<Formula> = parts.into_iter().flat_map(flatten).collect();
        parts.sort_by(|a, b| b.cmp(a));
        parts.sort_by_key(|part| if let Formula::Literal(literal) = part { !literal.sign } else { true });
        if parts.len() == 1 { parts.remove(0) } else { Formula::All(parts) }
    }

    pub fn at_least(needed: usize, mut parts: Vec<Formula>) -> Formula {
        match needed {
            0 => Formula::All(Vec::new()),
            _ if needed > parts.len() => Formula::Any(Vec::new()),
            1 if parts.len() == 1 => parts.remove(0),
            1 => Formula::Any(parts),
            _ if needed == parts.len() => Formula::all(parts),
            _ => Formula::AtLeast(needed, parts),
        }
    }

    /// Its parts, and how many of them must hold. A literal has none.
    pub fn parts(&self) -> (usize, &[Formula]) {
        match self {
            Formula::Literal(_) => (0, &[]),
            Formula::All(parts) => (parts.len(), parts),
            Formula::Any(parts) => (1, parts),
            Formula::AtLeast(needed, parts) => (*needed, parts),
        }
    }

    pub fn negated(&self) -> Formula {
        if let Formula::Literal(literal) = self {
            return Formula::Literal(Literal { sign: !literal.sign, ..literal.clone() });
        }
        let (needed, parts) = self.parts();
        Formula::at_least(parts.len() + 1 - needed, parts.iter().map(Formula::negated).collect())
    }

    pub fn literals(&self) -> Vec<&Literal> {
        match self {
            Formula::Literal(literal) => vec![literal],
            _ => self.parts().1.iter().flat_map(Formula::literals).collect(),
        }
    }

    /// The same formula over `vars`, which stand in for its own variables in order.
    pub fn renamed(&self, vars: &[u8]) -> Formula {
        if let Formula::Literal(literal) = self {
            let vars = literal.vars.iter().map(|&var| vars[usize::from(var)]).collect();
            return Formula::Literal(Literal { sign: literal.sign, ..Literal::new(literal.node, vars) });
        }
        let (needed, parts) = self.parts();
        Formula::at_least(needed, parts.iter().map(|part| part.renamed(vars)).collect())
    }

    /// Each literal, with the condition under which it alone decides the formula.
    pub fn pivots(&self) -> Vec<(Literal, Formula)> {
        if let Formula::Literal(literal) = self {
            return vec![(literal.clone(), Formula::all([]))];
        }
        let (needed, parts) = self.parts();
        let pivots_of = |at: usize| {
            let others = [&parts[..at], &parts[at + 1..]].concat();
            let tied = [Formula::at_least(needed - 1, others.clone()), Formula::at_least(needed, others).negated()];
            let within = move |(literal, inner)| (literal, Formula::all(tied.iter().cloned().chain([inner])));
            parts[at].pivots().into_iter().map(within)
        };
        (0..parts.len()).flat_map(pivots_of).collect()
    }
}

/// A number read from a scene. Attributes are indices into [`Theory::attributes`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Term {
    Constant(f64),
    Object(u8),
    Attribute(usize, u8),
    Scene(usize),
    Sum(Box<[Term; 2]>),
    Difference(Box<[Term; 2]>),
    Magnitude(Box<Term>),
}

impl Term {
    /// Its value, where `read` gives an attribute of an object or, without one, of the scene.
    pub fn value(&self, args: &Args, read: &impl Fn(usize, Option<u8>) -> f64) -> f64 {
        match self {
            Term::Constant(number) => *number,
            Term::Object(var) => f64::from(args[usize::from(*var)]),
            Term::Attribute(attribute, var) => read(*attribute, Some(args[usize::from(*var)])),
            Term::Scene(attribute) => read(*attribute, None),
            Term::Sum(terms) => terms[0].value(args, read) + terms[1].value(args, read),
            Term::Difference(terms) => terms[0].value(args, read) - terms[1].value(args, read),
            Term::Magnitude(term) => term.value(args, read).abs(),
        }
    }

    /// Whether it reads an attribute that `wanted` accepts.
    pub fn reads(&self, wanted: &impl Fn(usize) -> bool) -> bool {
        match self {
            Term::Constant(_) | Term::Object(_) => false,
            Term::Attribute(attribute, _) | Term::Scene(attribute) => wanted(*attribute),
            Term::Sum(terms) | Term::Difference(terms) => terms.iter().any(|term| term.reads(wanted)),
            Term::Magnitude(term) => term.reads(wanted),
        }
    }
}

/// A comparison of two terms. It is false when either is unknown.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Test {
    pub sides: [Term; 2],
    pub accepts: &'static [std::cmp::Ordering],
}

impl Test {
    pub fn holds(&self, args: &Args, read: &impl Fn(usize, Option<u8>) -> f64) -> bool {
        let order = self.sides[0].value(args, read).partial_cmp(&self.sides[1].value(args, read));
        order.is_some_and(|order| self.accepts.contains(&order))
    }
}

/// That at least `needed` objects in the place of one variable make a concept true.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Count {
    pub needed: usize,
    /// The concept, over the node's arguments followed by the counted variable.
    pub body: Literal,
}

/// That a concept holds of at least `needed` of the groups that can be picked from the node's arguments.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Among {
    pub needed: usize,
    /// The concept of each group, whose members keep their order.
    pub groups: Vec<Literal>,
}

/// A concept's definition. It is false of the tuples outside its domains or its scope.
#[derive(Clone, Debug)]
pub(crate) struct Definition {
    pub domains: Vec<Domain>,
    pub scope: Formula,
    pub formula: Formula,
}

#[derive(Clone, Debug)]
pub(crate) enum Body {
    Concept(Definition),
    Test(Test),
    Count(Count),
    Among(Among),
    Function(Function),
    /// A learned feature that no formula can say.
    Given(Feature),
}

/// Something that holds of tuples.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub arity: usize,
    pub body: Body,
}

/// Nodes, each after those that it reads.
#[derive(Clone, Debug, Default)]
pub(crate) struct Theory {
    pub nodes: Vec<Node>,
    pub attributes: Vec<String>,
}

/// The index of `item` in `known`, to which it is added if it is new.
pub(crate) fn intern<T: PartialEq>(known: &mut Vec<T>, item: T) -> usize {
    known.iter().position(|other| *other == item).unwrap_or_else(|| {
        known.push(item);
        known.len() - 1
    })
}

impl Theory {
    pub fn push(&mut self, arity: usize, body: Body) -> usize {
        self.nodes.push(Node { arity, body });
        self.nodes.len() - 1
    }

    /// A test whose variables are numbered by their place in `vars`. Equal tests share a node.
    pub fn test(&mut self, test: Test, vars: Vec<u8>) -> Literal {
        let known = self.nodes.iter().position(|node| matches!(&node.body, Body::Test(other) if *other == test));
        Literal::new(known.unwrap_or_else(|| self.push(vars.len(), Body::Test(test))), vars)
    }

    /// That `needed` objects as `counted`, the last variable of all, make `atom` true. Equal counts share a node.
    pub fn count(&mut self, needed: usize, atom: &Literal, counted: u8) -> Literal {
        let mut free: Vec<u8> = atom.vars.iter().copied().filter(|&var| var != counted).collect();
        free.sort_unstable();
        free.dedup();
        let places = atom.vars.iter().map(|var| free.partition_point(|other| other < var) as u8).collect();
        let count = Count { needed, body: Literal::new(atom.node, places) };
        let known = self.nodes.iter().position(|node| matches!(&node.body, Body::Count(other) if *other == count));
        Literal::new(known.unwrap_or_else(|| self.push(free.len(), Body::Count(count))), free)
    }

    /// The definition of a node that is a concept.
    pub fn definition(&self, node: usize) -> &Definition {
        let Body::Concept(definition) = &self.nodes[node].body else { unreachable!("node {node} is no concept") };
        definition
    }
}
