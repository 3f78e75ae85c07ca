//! Features and units in words.

use itertools::Itertools;
use scale_core::{
    Atom, Concept, ConceptId, Definition, Domain, Feature, Network, Predicate, Property, Quantified, Quantity, Term,
    Unit, Value, Var,
};

use crate::logic::Logic;
use crate::names::{call, name_text, value_text, variable};

/// How many invented concepts, one inside another, are written out in the rule that uses them.
pub(crate) const INLINE_DEPTH: u8 = 3;

/// The most alternatives of an invented concept that are written out within a conjunction.
const INLINE_ALTERNATIVES: usize = 4;

/// Where a feature stands, which decides whether an invented concept reads better written out than by name.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    /// It is a quantifier's body, or a unit's only input.
    Alone,
    /// It is one of a conjunction. A conjunction within it has a name because others share it.
    Conjunct,
    /// It is an alternative, or a line of a scorecard.
    Part,
}

impl Role {
    /// The role of a unit's inputs.
    pub fn of(unit: &Unit, in_choice: bool) -> Role {
        match unit.inputs.len() {
            1 => Role::Alone,
            _ if !in_choice && unit.needs_all(true) => Role::Conjunct,
            _ => Role::Part,
        }
    }
}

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

    pub fn equation(left: &str, right: &str) -> Phrase {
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
        self.unit_as(unit, Role::of(unit, false))
    }

    /// A unit whose inputs have this role.
    pub fn unit_as(&self, unit: &Unit, role: Role) -> Phrase {
        Logic::of_unit(unit, |feature| self.input(feature, role))
    }

    /// A feature, with an invented concept written out where its role lets it be.
    pub fn input(&self, feature: &Feature, role: Role) -> Phrase {
        match inlined(self.network, feature, role) {
            Some((atom, unit)) if self.inline > 0 => {
                Scope { args: self.terms(atom), inline: self.inline - 1, ..self.clone() }.unit(unit)
            }
            _ => self.feature(feature),
        }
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
                // A name that a task uses at several arities is told apart by an ending such as `/2`.
                let bare = match predicate {
                    Predicate::Fact(name) => name.strip_suffix(&format!("/{}", atom.terms.len())).map(name_text),
                    _ => None,
                };
                let text = call(&bare.unwrap_or_else(|| self.predicate(predicate).into()), &self.terms(atom));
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
        (variables, Scope { locals, ..scope }.input(&quantified.body, Role::Alone).signed(quantified.sign))
    }
}

/// Adds the concepts that the text of a unit whose inputs have this `role` calls by name, if `inline` invented ones
/// may be written out.
pub(crate) fn mentions(network: &Network, unit: &Unit, role: Role, inline: u8, named: &mut Vec<ConceptId>) {
    unit.literals().for_each(|(feature, _)| input_mentions(network, feature, Some(role), inline, named));
}

fn input_mentions(network: &Network, feature: &Feature, role: Option<Role>, inline: u8, named: &mut Vec<ConceptId>) {
    if let Some((_, unit)) = role.filter(|_| inline > 0).and_then(|role| inlined(network, feature, role)) {
        return mentions(network, unit, Role::of(unit, false), inline - 1, named);
    }
    match feature {
        Feature::Holds(atom) => named.extend(atom.predicate.concept()),
        Feature::Exists(exists) => input_mentions(network, &exists.body, Some(Role::Alone), inline, named),
        Feature::Compare(sum, ..) => sum.iter().for_each(|(_, quantity)| {
            let role = matches!(quantity, Quantity::Count(_)).then_some(Role::Alone);
            quantity.body().into_iter().for_each(|body| input_mentions(network, body, role, inline, named));
        }),
        _ => {}
    }
}

/// The invented unit that a feature stands for, if it is written out in this role.
fn inlined<'a>(network: &'a Network, feature: &'a Feature, role: Role) -> Option<(&'a Atom, &'a Unit)> {
    let Feature::Holds(atom @ Atom { predicate: Predicate::Concept(id), .. }) = feature else { return None };
    let Concept { definition: Definition::Unit(unit), invented: true, .. } = &network[*id] else { return None };
    let fits = match role {
        Role::Alone => true,
        Role::Conjunct => unit.needs_all(false) && unit.inputs.len() <= INLINE_ALTERNATIVES,
        Role::Part => unit.needs_all(true),
    };
    fits.then_some((atom, unit))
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
