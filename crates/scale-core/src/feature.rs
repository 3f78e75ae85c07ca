//! Features: what a unit can read about its arguments.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{ConceptId, Name, Number, Value};

/// A variable of a definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Var {
    /// An argument of the concept being defined.
    Arg(u8),
    /// A variable of the enclosing [`Quantified`].
    Local(u8),
}

/// An argument of an [`Atom`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Term {
    /// A variable.
    Var(Var),
    /// The scene's object or value of that name. In a scene that has none, the atom is false.
    Constant(Box<Value>),
}

impl Term {
    /// The variable, if this is one.
    pub fn var(&self) -> Option<Var> {
        if let Term::Var(var) = self { Some(*var) } else { None }
    }
}

/// What a variable ranges over, within its scene.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Domain {
    /// The objects whose `type` is this.
    Type(Name),
    /// Every declared object.
    Objects,
    /// Objects and values alike: for a variable that a fact binds.
    Anything,
}

impl Domain {
    /// Whether every member of `other` is a member of this.
    pub fn includes(&self, other: &Domain) -> bool {
        self == other || matches!((self, other), (Domain::Anything, _) | (Domain::Objects, Domain::Type(_)))
    }

    /// Whether the two can have a member in common.
    pub fn meets(&self, other: &Domain) -> bool {
        self.includes(other) || other.includes(self)
    }
}

/// Something that has a [`Value`], or is unknown.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Property {
    /// An attribute of a variable's object.
    Attribute(Var, Name),
    /// The variable's object's name, or the value that it is.
    Identity(Var),
    /// An attribute of the scene.
    Scene(Name),
}

impl Property {
    /// The variable that it reads.
    pub fn var(&self) -> Option<Var> {
        match self {
            Property::Attribute(var, _) | Property::Identity(var) => Some(*var),
            Property::Scene(_) => None,
        }
    }

    /// The same property of another variable.
    pub fn rename(&self, rename: &dyn Fn(Var) -> Var) -> Property {
        match self {
            Property::Attribute(var, name) => Property::Attribute(rename(*var), name.clone()),
            Property::Identity(var) => Property::Identity(rename(*var)),
            Property::Scene(_) => self.clone(),
        }
    }
}

/// Something that holds of a tuple.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Predicate {
    /// A given fact. It is false where the data has no such fact, or has it with another arity.
    Fact(Name),
    /// A concept defined by a unit.
    Concept(ConceptId),
    /// That a choice answers with its value of this index.
    Chosen(ConceptId, u32),
    /// One or more steps of a binary predicate, through anything in the scene.
    Closure(#[serde(deserialize_with = "crate::validate::nested")] Box<Predicate>),
}

impl Predicate {
    /// The concept that it reads.
    pub fn concept(&self) -> Option<ConceptId> {
        match self {
            Predicate::Fact(_) => None,
            Predicate::Concept(id) | Predicate::Chosen(id, _) => Some(*id),
            Predicate::Closure(step) => step.concept(),
        }
    }

    fn renumber(&mut self, renumber: &dyn Fn(ConceptId) -> ConceptId) {
        match self {
            Predicate::Fact(_) => {}
            Predicate::Concept(id) | Predicate::Chosen(id, _) => *id = renumber(*id),
            Predicate::Closure(step) => step.renumber(renumber),
        }
    }
}

/// A predicate under an argument mapping.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Atom {
    /// The predicate.
    pub predicate: Predicate,
    /// What fills each of its places.
    pub terms: SmallVec<[Term; 3]>,
}

/// A feature, or its negation, over new variables. The body holds no further `Quantified`: they nest through concepts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Quantified {
    /// The domain of each [`Var::Local`].
    pub locals: Vec<Domain>,
    /// What is asked of each binding.
    #[serde(deserialize_with = "crate::validate::nested")]
    pub body: Feature,
    /// Whether a binding counts when the body is true, or when it is false. ∀X p is "not ∃X with p false".
    pub sign: bool,
}

/// A number that features can weigh and compare, or unknown.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Quantity {
    /// A property's number. It is unknown when the property is unknown or is no number.
    Number(Property),
    /// The absolute difference of two such numbers.
    Distance(Property, Property),
    /// One where the feature holds, else zero.
    Truth(#[serde(deserialize_with = "crate::validate::nested")] Box<Feature>),
    /// The number of bindings of the local variables.
    Count(Box<Quantified>),
    /// The number of mappings under which `body` holds. Its `Arg(0..arity)` are filled from distinct places of `among`,
    /// in every order. The body has no other free variable.
    Mappings {
        /// The feature to map.
        #[serde(deserialize_with = "crate::validate::nested")]
        body: Box<Feature>,
        /// The number of its arguments.
        arity: u8,
        /// The variables that may fill them.
        among: Vec<Var>,
    },
}

/// Weighted quantities, added from left to right by [`Number::add_scaled`]. It is unknown when any of them is.
pub type Sum = Vec<(i64, Quantity)>;

/// How a sum is compared with a bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Comparison {
    /// ≥
    AtLeast,
    /// ≤
    AtMost,
    /// =
    Equal,
}

impl Comparison {
    /// Whether `value` compares so with `bound`.
    #[inline]
    pub fn holds<T: PartialOrd>(self, value: T, bound: T) -> bool {
        match self {
            Comparison::AtLeast => value >= bound,
            Comparison::AtMost => value <= bound,
            Comparison::Equal => value == bound,
        }
    }
}

/// A test of a concept's arguments. Every test of something unknown is false, except [`Feature::Unknown`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Feature {
    /// A fact or a concept holds.
    Holds(Atom),
    /// A property has this value.
    Is(Property, Value),
    /// A property has no value.
    Unknown(Property),
    /// Two properties have the same value. Of two identities, that two variables are one object.
    Same(Property, Property),
    /// A sum compares so with a bound.
    Compare(Sum, Comparison, Number),
    /// The second number lies strictly between the first and the third, in either direction.
    Between(Box<[Property; 3]>),
    /// Some binding of the local variables counts.
    Exists(Box<Quantified>),
}

impl Feature {
    /// A predicate over variables.
    pub fn atom(predicate: Predicate, vars: impl IntoIterator<Item = Var>) -> Feature {
        Feature::Holds(Atom { predicate, terms: vars.into_iter().map(Term::Var).collect() })
    }

    /// A concept over arguments.
    pub fn concept(id: ConceptId, args: impl IntoIterator<Item = u8>) -> Feature {
        Feature::atom(Predicate::Concept(id), args.into_iter().map(Var::Arg))
    }

    /// That two variables are one object.
    pub fn identical(a: Var, b: Var) -> Feature {
        Feature::Same(Property::Identity(a), Property::Identity(b))
    }

    /// That some binding of `locals` makes `body` equal `sign`.
    pub fn exists(locals: Vec<Domain>, body: Feature, sign: bool) -> Feature {
        Feature::Exists(Box::new(Quantified { locals, body, sign }))
    }

    /// The same feature with `Arg(i)` replaced by `Arg(mapping[i])`.
    pub fn map_args(&self, mapping: &[u8]) -> Feature {
        self.rename(&|var| if let Var::Arg(at) = var { Var::Arg(mapping[at as usize]) } else { var })
    }

    /// The same feature with each free variable replaced. Variables bound inside it are left alone, so a feature that
    /// quantifies must not be given a `Local`.
    pub fn rename(&self, rename: &dyn Fn(Var) -> Var) -> Feature {
        let term = |term: &Term| term.var().map_or_else(|| term.clone(), |var| Term::Var(rename(var)));
        match self {
            Feature::Holds(atom) => {
                Feature::Holds(Atom { predicate: atom.predicate.clone(), terms: atom.terms.iter().map(term).collect() })
            }
            Feature::Is(property, value) => Feature::Is(property.rename(rename), value.clone()),
            Feature::Unknown(property) => Feature::Unknown(property.rename(rename)),
            Feature::Same(a, b) => Feature::Same(a.rename(rename), b.rename(rename)),
            Feature::Compare(sum, comparison, bound) => {
                Feature::Compare(sum.iter().map(|(w, q)| (*w, q.rename(rename))).collect(), *comparison, *bound)
            }
            Feature::Between(three) => Feature::Between(Box::new(three.each_ref().map(|p| p.rename(rename)))),
            Feature::Exists(quantified) => Feature::Exists(quantified.rename(rename)),
        }
    }

    /// The arguments that it reads, as a mask: bit `i` for `Arg(i)`.
    pub fn args(&self) -> u64 {
        let mut mask = 0;
        self.each_var(&mut |var| {
            if let Var::Arg(at) = var {
                mask |= 1 << at;
            }
        });
        mask
    }

    /// Calls `visit` on each use of a free variable, from left to right.
    pub fn each_var(&self, visit: &mut dyn FnMut(Var)) {
        match self {
            Feature::Holds(atom) => atom.terms.iter().filter_map(Term::var).for_each(visit),
            Feature::Is(property, _) | Feature::Unknown(property) => property.var().into_iter().for_each(visit),
            Feature::Same(a, b) => a.var().into_iter().chain(b.var()).for_each(visit),
            Feature::Compare(sum, ..) => sum.iter().for_each(|(_, quantity)| quantity.each_var(visit)),
            Feature::Between(three) => three.iter().filter_map(Property::var).for_each(visit),
            Feature::Exists(quantified) => quantified.each_var(visit),
        }
    }

    /// Calls `visit` on this feature and on each feature nested in it.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Feature)) {
        visit(self);
        match self {
            Feature::Exists(quantified) => quantified.body.walk(visit),
            Feature::Compare(sum, ..) => sum.iter().filter_map(|(_, q)| q.body()).for_each(|body| body.walk(visit)),
            _ => {}
        }
    }

    /// The properties that it reads itself, leaving aside the features nested in it.
    pub fn properties(&self) -> Vec<&Property> {
        match self {
            Feature::Holds(_) | Feature::Exists(_) => Vec::new(),
            Feature::Is(property, _) | Feature::Unknown(property) => vec![property],
            Feature::Same(a, b) => vec![a, b],
            Feature::Between(three) => three.iter().collect(),
            Feature::Compare(sum, ..) => sum.iter().flat_map(|(_, quantity)| quantity.properties()).collect(),
        }
    }

    /// Calls `visit` on each concept that it reads directly.
    pub fn each_concept(&self, visit: &mut dyn FnMut(ConceptId)) {
        self.walk(&mut |feature| {
            if let Feature::Holds(atom) = feature {
                atom.predicate.concept().into_iter().for_each(&mut *visit);
            }
        });
    }

    /// Replaces the number of each concept that it reads.
    pub fn renumber(&mut self, renumber: &dyn Fn(ConceptId) -> ConceptId) {
        self.edit_predicates(&mut |predicate| predicate.renumber(renumber));
    }

    /// Calls `edit` on the predicate of each atom in it.
    pub fn edit_predicates(&mut self, edit: &mut dyn FnMut(&mut Predicate)) {
        match self {
            Feature::Holds(atom) => edit(&mut atom.predicate),
            Feature::Exists(quantified) => quantified.body.edit_predicates(edit),
            Feature::Compare(sum, ..) => sum.iter_mut().for_each(|(_, quantity)| match quantity {
                Quantity::Truth(body) | Quantity::Mappings { body, .. } => body.edit_predicates(edit),
                Quantity::Count(quantified) => quantified.body.edit_predicates(edit),
                Quantity::Number(_) | Quantity::Distance(..) => {}
            }),
            _ => {}
        }
    }
}

impl Quantified {
    /// The body as a feature of `arity` arguments followed by the locals.
    pub fn opened(&self, arity: usize) -> Feature {
        self.body.rename(&|var| if let Var::Local(at) = var { Var::Arg(arity as u8 + at) } else { var })
    }

    fn rename(&self, rename: &dyn Fn(Var) -> Var) -> Box<Quantified> {
        let body = self.body.rename(&|var| if let Var::Arg(_) = var { rename(var) } else { var });
        Box::new(Quantified { locals: self.locals.clone(), body, sign: self.sign })
    }

    fn each_var(&self, visit: &mut dyn FnMut(Var)) {
        self.body.each_var(&mut |var| {
            if let Var::Arg(_) = var {
                visit(var);
            }
        });
    }
}

impl Quantity {
    /// The feature nested in it.
    pub fn body(&self) -> Option<&Feature> {
        match self {
            Quantity::Truth(body) | Quantity::Mappings { body, .. } => Some(body),
            Quantity::Count(quantified) => Some(&quantified.body),
            Quantity::Number(_) | Quantity::Distance(..) => None,
        }
    }

    /// The properties that it reads itself.
    pub fn properties(&self) -> Vec<&Property> {
        match self {
            Quantity::Number(property) => vec![property],
            Quantity::Distance(a, b) => vec![a, b],
            _ => Vec::new(),
        }
    }

    /// The same quantity with each free variable replaced.
    pub fn rename(&self, rename: &dyn Fn(Var) -> Var) -> Quantity {
        match self {
            Quantity::Number(property) => Quantity::Number(property.rename(rename)),
            Quantity::Distance(a, b) => Quantity::Distance(a.rename(rename), b.rename(rename)),
            Quantity::Truth(body) => Quantity::Truth(Box::new(body.rename(rename))),
            Quantity::Count(quantified) => Quantity::Count(quantified.rename(rename)),
            Quantity::Mappings { body, arity, among } => Quantity::Mappings {
                body: body.clone(),
                arity: *arity,
                among: itertools::sorted(among.iter().map(|&var| rename(var))).collect(),
            },
        }
    }

    fn each_var(&self, visit: &mut dyn FnMut(Var)) {
        match self {
            Quantity::Truth(body) => body.each_var(visit),
            Quantity::Count(quantified) => quantified.each_var(visit),
            Quantity::Mappings { among, .. } => among.iter().copied().for_each(visit),
            _ => self.properties().into_iter().filter_map(Property::var).for_each(visit),
        }
    }
}
