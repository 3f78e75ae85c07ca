//! Checks a network that came from outside, so that evaluators need check nothing.

use std::cell::Cell;

use rustc_hash::FxHashSet;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::{Atom, Concept, Definition, Feature, MAX_VARIABLES, Network, NetworkError, Number, Predicate};
use crate::{Property, Quantified, Quantity, Term, Value, Var};

/// The deepest that features and closures may nest within one input.
const MAX_NESTING: usize = 32;

/// The most mappings that one count may go through: all orders of eight variables.
const MAX_MAPPINGS: usize = 40_320;

/// A threshold within this leaves room to subtract one margin from another.
const MAX_THRESHOLD: u64 = 1 << 60;

pub(crate) type Checked = Result<(), &'static str>;

pub(crate) fn require(condition: bool, fault: &'static str) -> Checked {
    if condition { Ok(()) } else { Err(fault) }
}

impl Network {
    /// Checks that every concept can be evaluated: names are unique, whatever is referred to exists and has the arity
    /// with which it is used, every variable is bound, numbers are finite, nesting is bounded and there is no cycle.
    pub fn validate(&self) -> Result<(), NetworkError> {
        let mut names = FxHashSet::default();
        for concept in &self.concepts {
            let checked = require(names.insert(&concept.name), "is defined twice").and_then(|()| check(self, concept));
            checked.map_err(|fault| NetworkError::Malformed(concept.name.clone(), fault))?;
        }
        self.bottom_up().map(drop)
    }
}

fn check(network: &Network, concept: &Concept) -> Checked {
    let (units, support) = (concept.definition.units(), &concept.support);
    require(concept.arity() <= MAX_VARIABLES, "has too many arguments")?;
    if let Definition::Choice(choice) = &concept.definition {
        require(!units.is_empty() && units.len() == choice.values.len(), "does not have one unit for each value")?;
    }
    require(units.iter().all(|unit| unit.threshold.unsigned_abs() <= MAX_THRESHOLD), "has a threshold out of range")?;
    require(support.tallies.iter().all(|tally| tally.right <= tally.total), "has counts that do not add up")?;
    concept.definition.wide().map_or(Ok(()), |wide| wide.check(network, concept.arity()))?;
    let scope = Scope { network, arity: concept.arity(), locals: None, depth: 0 };
    concept.definition.features().try_for_each(|feature| scope.feature(feature))
}

/// The variables that a feature may use.
#[derive(Clone, Copy)]
struct Scope<'a> {
    network: &'a Network,
    arity: usize,
    /// The number of variables of the enclosing quantifier.
    locals: Option<usize>,
    depth: usize,
}

impl Scope<'_> {
    fn deeper(self) -> Result<Self, &'static str> {
        require(self.depth < MAX_NESTING, "is nested too deeply")?;
        Ok(Scope { depth: self.depth + 1, ..self })
    }

    fn feature(self, feature: &Feature) -> Checked {
        feature.properties().into_iter().filter_map(Property::var).try_for_each(|var| self.var(var))?;
        match feature {
            Feature::Holds(atom) => self.atom(atom),
            Feature::Is(_, value) => finite(value.number()),
            Feature::Compare(sum, _, bound) => {
                finite(Some(*bound))?;
                sum.iter().try_for_each(|(_, quantity)| self.quantity(quantity))
            }
            Feature::Exists(quantified) => self.quantified(quantified),
            Feature::Unknown(_) | Feature::Same(..) | Feature::Between(_) => Ok(()),
        }
    }

    fn var(self, var: Var) -> Checked {
        let (at, bound) = match var {
            Var::Arg(at) => (at, self.arity),
            Var::Local(at) => (at, self.locals.unwrap_or(0)),
        };
        require(usize::from(at) < bound, "uses a variable that nothing binds")
    }

    fn atom(self, atom: &Atom) -> Checked {
        require(atom.terms.len() <= MAX_VARIABLES, "gives a predicate too many arguments")?;
        atom.terms.iter().try_for_each(|term| match term {
            Term::Var(var) => self.var(*var),
            Term::Constant(value) => finite(Value::number(value)),
        })?;
        self.predicate(&atom.predicate, atom.terms.len())
    }

    fn predicate(self, predicate: &Predicate, arity: usize) -> Checked {
        let (id, value) = match predicate {
            Predicate::Fact(_) => return Ok(()),
            Predicate::Closure(step) => {
                require(arity == 2, "takes the closure of something that is not binary")?;
                return self.deeper()?.predicate(step, 2);
            }
            Predicate::Concept(id) => (id, None),
            Predicate::Chosen(id, value) => (id, Some(*value as usize)),
        };
        let used = self.network.concepts.get(id.index()).ok_or("uses a concept that is missing")?;
        require(used.arity() == arity, "gives a concept the wrong number of arguments")?;
        let values = used.definition.values();
        let fits = value.map_or(values.is_empty(), |value| value < values.len());
        require(fits, "asks a concept for an answer that it does not have")
    }

    fn quantified(self, quantified: &Quantified) -> Checked {
        require(self.locals.is_none(), "has a quantifier directly within another")?;
        require(self.arity + quantified.locals.len() <= MAX_VARIABLES, "has too many variables")?;
        Scope { locals: Some(quantified.locals.len()), ..self.deeper()? }.feature(&quantified.body)
    }

    fn quantity(self, quantity: &Quantity) -> Checked {
        match quantity {
            Quantity::Number(_) | Quantity::Distance(..) => Ok(()),
            Quantity::Truth(body) => self.deeper()?.feature(body),
            Quantity::Count(quantified) => self.quantified(quantified),
            Quantity::Mappings { body, arity, among } => {
                let arity = usize::from(*arity);
                let mappings = (1..=among.len()).rev().take(arity).fold(1, usize::saturating_mul);
                let few = arity <= MAX_VARIABLES && among.len() <= MAX_VARIABLES && mappings <= MAX_MAPPINGS;
                require(few, "counts too many mappings")?;
                among.iter().try_for_each(|&var| self.var(var))?;
                Scope { arity, locals: None, ..self.deeper()? }.feature(body)
            }
        }
    }
}

pub(crate) fn finite(number: Option<Number>) -> Checked {
    require(number.is_none_or(|number| number.to_f64().is_finite()), "has a number that is not finite")
}

/// Deserializes a part through which features recurse, and refuses endless nesting before it exhausts the stack.
pub(crate) fn nested<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<T, D::Error> {
    thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });
    let depth = DEPTH.get();
    if depth >= MAX_NESTING {
        return Err(D::Error::custom("a feature is nested too deeply"));
    }
    DEPTH.set(depth + 1);
    let part = T::deserialize(deserializer);
    DEPTH.set(depth);
    part
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Comparison, ConceptId, Domain, Unit};

    /// What is wrong with a binary concept over `feature`, beside a unary concept numbered 0.
    fn fault(feature: Feature) -> Option<String> {
        let mut network = Network::default();
        network.push(Concept::new("below", vec![Domain::Objects], Unit::constant(true)));
        network.push(Concept::new("above", vec![Domain::Objects; 2], Unit::all([(feature, true)])));
        network.validate().err().map(|error| error.to_string())
    }

    #[test]
    fn each_kind_of_malformed_feature_is_named() {
        let below = |var| Feature::atom(Predicate::Concept(ConceptId(0)), [var]);
        let exists = |body| Feature::exists(vec![Domain::Objects], body, true);
        let compare = |quantity, bound| Feature::Compare(vec![(1, quantity)], Comparison::AtLeast, bound);
        let truth = |body, _| compare(Quantity::Truth(Box::new(body)), 1.into());
        let closure = Predicate::Closure(Box::new(Predicate::Concept(ConceptId(0))));
        let mappings = Quantity::Mappings { body: Box::new(below(Var::Arg(0))), arity: 9, among: vec![Var::Arg(0); 9] };
        assert_eq!(fault(exists(below(Var::Local(0)))), None);
        for (feature, cause) in [
            (Feature::concept(ConceptId(1), [1, 0]), "depends on itself"),
            (Feature::concept(ConceptId(2), [0]), "missing"),
            (Feature::concept(ConceptId(0), [0, 1]), "wrong number"),
            (Feature::atom(closure, [Var::Arg(0), Var::Arg(1)]), "wrong number"),
            (Feature::atom(Predicate::Chosen(ConceptId(0), 0), [Var::Arg(0)]), "an answer"),
            (below(Var::Arg(2)), "nothing binds"),
            (below(Var::Local(0)), "nothing binds"),
            (exists(exists(below(Var::Local(0)))), "within another"),
            (compare(Quantity::Number(Property::Identity(Var::Arg(0))), Number::Real(f64::NAN)), "not finite"),
            (compare(mappings, 1.into()), "too many mappings"),
            ((0..40).fold(below(Var::Arg(0)), truth), "nested too deeply"),
        ] {
            assert!(fault(feature).is_some_and(|fault| fault.contains(cause)), "{cause}");
        }
    }
}
