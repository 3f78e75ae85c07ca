//! Features and units in words.

use itertools::Itertools;
use scale_core::{
    Atom, ConceptId, Definition, Domain, Feature, Network, Predicate, Property, Quantified, Quantity, Term, Unit,
    Value, Var,
};

use crate::logic::Logic;
use crate::names::{call, name_text, value_text, variable};

/// How many invented concepts, one inside another, are written out in the rule that uses them.
pub(crate) const INLINE_DEPTH: u8 = 3;

/// A test in words.
#[derive(Clone, Debug)]
pub(crate) struct Test {
    holds: String,
    fails: String,
    /// Whether it runs to the end of the text, so that it needs brackets beside anything else.
    open: bool,
}

/// A formula in words.
pub(crate) type Phrase = Logic<Test>;

impl Phrase {
    pub fn test(holds: String, fails: String) -> Phrase {
        Logic::Literal(Test { holds, fails, open: false }, true)
    }

    pub fn quantified(holds: String, fails: String) -> Phrase {
        Logic::Literal(Test { holds, fails, open: true }, true)
    }

    /// A test that "not" in front of it negates.
    pub fn plain(holds: String) -> Phrase {
        let fails = if holds.contains(' ') { format!("not ({holds})") } else { format!("not {holds}") };
        Phrase::test(holds, fails)
    }

    fn equation(left: &str, right: &str) -> Phrase {
        Phrase::test(format!("{left} = {right}"), format!("{left} ≠ {right}"))
    }

    /// The formula on one line.
    pub fn text(&self) -> String {
        match self {
            Logic::Literal(test, true) => test.holds.clone(),
            Logic::Literal(test, false) => test.fails.clone(),
            Logic::All(parts) if parts.is_empty() => "true".into(),
            Logic::Any(parts) if parts.is_empty() => "false".into(),
            Logic::All(parts) => parts.iter().map(Phrase::operand).join(" and "),
            Logic::Any(parts) => parts.iter().map(Phrase::operand).join(" or "),
            Logic::Points(parts, needed) if parts.iter().all(|part| part.0 == 1) => {
                format!("at least {needed} of ({})", parts.iter().map(|part| part.1.operand()).join(", "))
            }
            Logic::Points(parts, needed) => {
                let terms = parts.iter().map(|(points, part)| (*points, format!("[{}]", part.text())));
                format!("{} ≥ {needed}", crate::sums::added(terms))
            }
        }
    }

    /// The formula as a part of another.
    pub fn operand(&self) -> String {
        match self {
            Logic::Literal(Test { open: false, .. }, _) | Logic::Points(..) => self.text(),
            _ => format!("({})", self.text()),
        }
    }

    /// Whether it reads as a denial, so that its negation is the plainer of the two.
    fn is_denial(&self) -> bool {
        match self {
            Logic::Literal(test, sign) => !sign && test.fails.starts_with("not "),
            Logic::All(parts) | Logic::Any(parts) => parts.iter().all(Phrase::is_denial),
            Logic::Points(..) => false,
        }
    }
}

/// What the variables are called at one place in a rule.
#[derive(Clone)]
pub(crate) struct Scope<'a> {
    network: &'a Network,
    pub args: Vec<String>,
    locals: Vec<String>,
    /// How many letters are in use.
    letters: usize,
    /// How many more invented concepts may be written out.
    inline: u8,
}

impl<'a> Scope<'a> {
    /// The scope of a definition's `arity` arguments.
    pub fn new(network: &'a Network, arity: usize) -> Scope<'a> {
        Scope::named(network, (0..arity).map(variable).collect())
    }

    /// The scope in which the arguments have these names.
    pub fn named(network: &'a Network, args: Vec<String>) -> Scope<'a> {
        Scope { network, letters: args.len(), args, locals: Vec::new(), inline: INLINE_DEPTH }
    }

    /// The same scope, calling every invented concept by its name.
    pub fn without_inlining(self) -> Scope<'a> {
        Scope { inline: 0, ..self }
    }

    pub fn unit(&self, unit: &Unit) -> Phrase {
        Logic::of_unit(unit, |feature| self.feature(feature))
    }

    pub fn feature(&self, feature: &Feature) -> Phrase {
        match feature {
            Feature::Holds(atom) => self.atom(atom),
            Feature::Is(property, Value::Boolean(true)) if !matches!(property, Property::Identity(_)) => {
                Phrase::plain(self.property(property))
            }
            Feature::Is(property, value) => Phrase::equation(&self.property(property), &value_text(value)),
            Feature::Unknown(property) => {
                let property = self.property(property);
                Phrase::test(format!("{property} is unknown"), format!("{property} is known"))
            }
            Feature::Same(a, b) => Phrase::equation(&self.property(a), &self.property(b)),
            Feature::Compare(sum, comparison, bound) => self.compare(sum, *comparison, *bound),
            Feature::Between(three) => {
                let [a, b, c] = three.each_ref().map(|property| self.property(property));
                Phrase::test(format!("{b} is between ({a}, {c})"), format!("{b} is not between ({a}, {c})"))
            }
            Feature::Exists(quantified) => {
                let (variables, body) = self.quantify(quantified);
                Phrase::quantified(format!("for some {variables}: {}", body.text()), for_none(&variables, body))
            }
        }
    }

    pub fn var(&self, var: Var) -> &str {
        match var {
            Var::Arg(at) => &self.args[at as usize],
            Var::Local(at) => &self.locals[at as usize],
        }
    }

    pub fn property(&self, property: &Property) -> String {
        match property {
            Property::Attribute(var, name) => format!("{}.{}", self.var(*var), name_text(name)),
            Property::Identity(var) => self.var(*var).to_owned(),
            Property::Scene(name) => format!("scene.{}", name_text(name)),
        }
    }

    fn terms(&self, atom: &Atom) -> Vec<String> {
        let term = |term: &Term| match term {
            Term::Var(var) => self.var(*var).to_owned(),
            Term::Constant(value) => value_text(value),
        };
        atom.terms.iter().map(term).collect()
    }

    fn atom(&self, atom: &Atom) -> Phrase {
        match &atom.predicate {
            Predicate::Chosen(id, value) => {
                let concept = &self.network[*id];
                let value = concept.definition.label(*value).to_string();
                Phrase::equation(&call(&name_text(&concept.name), &self.terms(atom)), &name_text(&value))
            }
            predicate => {
                let text = call(&self.predicate(predicate), &self.terms(atom));
                Phrase::test(text.clone(), format!("not {text}"))
            }
        }
    }

    fn predicate(&self, predicate: &Predicate) -> String {
        match predicate {
            Predicate::Fact(name) => name_text(name).into_owned(),
            Predicate::Concept(id) => name_text(&self.network[*id].name).into_owned(),
            Predicate::Chosen(id, value) => {
                let concept = &self.network[*id];
                format!("({} = {})", name_text(&concept.name), name_text(&concept.definition.label(*value).to_string()))
            }
            Predicate::Closure(step) => format!("{}+", self.predicate(step)),
        }
    }

    /// The same scope with `count` further letters in use, and those letters.
    pub fn fresh(&self, count: usize) -> (Scope<'a>, Vec<String>) {
        let letters = self.letters + count;
        (Scope { letters, ..self.clone() }, (self.letters..letters).map(variable).collect())
    }

    /// The new variables, such as `square C, square D`, and what a binding must satisfy to count.
    pub fn quantify(&self, quantified: &Quantified) -> (String, Phrase) {
        let (scope, locals) = self.fresh(quantified.locals.len());
        let declare = |(name, domain): (&String, &Domain)| match domain {
            Domain::Type(kind) => format!("{} {name}", name_text(kind)),
            Domain::Objects | Domain::Anything => name.clone(),
        };
        let variables = locals.iter().zip(&quantified.locals).map(declare).join(", ");
        (variables, Scope { locals, ..scope }.body(&quantified.body).signed(quantified.sign))
    }

    /// A quantifier's body, with an invented concept written out.
    fn body(&self, feature: &Feature) -> Phrase {
        match inlined(self.network, feature) {
            Some((atom, unit)) if self.inline > 0 => {
                Scope { args: self.terms(atom), inline: self.inline - 1, ..self.clone() }.unit(unit)
            }
            _ => self.feature(feature),
        }
    }
}

/// Adds the concepts that a feature's text calls by name, if `inline` invented ones may be written out.
pub(crate) fn mentions(network: &Network, feature: &Feature, inline: u8, named: &mut Vec<ConceptId>) {
    let quantified = |quantified: &Quantified, named: &mut _| match inlined(network, &quantified.body) {
        Some((_, unit)) if inline > 0 => {
            unit.literals().for_each(|(part, _)| mentions(network, part, inline - 1, named))
        }
        _ => mentions(network, &quantified.body, inline, named),
    };
    match feature {
        Feature::Holds(atom) => named.extend(atom.predicate.concept()),
        Feature::Exists(exists) => quantified(exists, named),
        Feature::Compare(sum, ..) => sum.iter().for_each(|(_, quantity)| match quantity {
            Quantity::Count(count) => quantified(count, named),
            _ => quantity.body().into_iter().for_each(|body| mentions(network, body, inline, named)),
        }),
        _ => {}
    }
}

/// The invented unit that a quantifier's body stands for, if it is one.
fn inlined<'a>(network: &'a Network, body: &'a Feature) -> Option<(&'a Atom, &'a Unit)> {
    let Feature::Holds(atom @ Atom { predicate: Predicate::Concept(id), .. }) = body else { return None };
    let Definition::Unit(unit) = &network[*id].definition else { return None };
    network[*id].invented.then_some((atom, unit))
}

/// That no binding satisfies `body`: as "for all" wherever that saves a "not".
fn for_none(variables: &str, body: Phrase) -> String {
    match body {
        body if body.is_denial() => format!("for all {variables}: {}", body.signed(false).text()),
        Logic::All(parts) if parts.iter().filter(|part| part.is_denial()).count() == 1 => {
            let (denied, given): (Vec<_>, Vec<_>) = parts.into_iter().partition(Phrase::is_denial);
            let (given, claim) = (Logic::join(true, given), Logic::join(true, denied).signed(false));
            format!("for all {variables} with {}: {}", given.operand(), claim.text())
        }
        body => format!("for no {variables}: {}", body.text()),
    }
}
