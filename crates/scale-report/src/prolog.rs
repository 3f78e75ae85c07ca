//! Definitions and scenes as a program for SWI-Prolog.
//!
//! Users' names appear only as arguments, so none can clash with a predicate or an operator.

use itertools::Itertools;
use scale_core::{Atom, Comparison, ConceptId, Definition, Domain, Feature, Name, Network, Number, Predicate};
use scale_core::{Property, Quantified, Quantity, SceneId, Term, Unit, Value, Var, World};

use crate::logic::Logic;
use crate::names::is_hidden;
use crate::rule_text;

/// Why a network cannot be written in some form.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReportError {
    /// A wide unit keeps its inputs in a form that Prolog cannot test.
    #[error("concept {0:?} is a wide unit, which cannot be written as Prolog")]
    Wide(Name),
    /// The network is broken.
    #[error(transparent)]
    Network(#[from] scale_core::NetworkError),
}

/// A program that defines the given concepts and all that they rest on.
pub fn prolog(network: &Network, concepts: &[ConceptId]) -> Result<String, ReportError> {
    let mut program = String::from(include_str!("prolog/prelude.pl"));
    for id in network.beneath(concepts.iter().copied())? {
        let comment = rule_text(network, id).lines().map(|line| format!("% {line}\n")).join("");
        program += &format!("\n{comment}{}", clauses(network, id)?);
    }
    Ok(program)
}

/// A scene as the facts that [`prolog`]'s program reads.
pub fn prolog_scene(world: &World, id: SceneId) -> String {
    let scene = world.to_scene(id);
    let name = atom(&scene.name);
    let mut facts = format!("\nscene({name}).\n");
    facts.extend(scene.objects.keys().map(|object| format!("object({name}, {}).\n", term(object))));
    facts.extend(world.values(id).map(|value| format!("value({name}, {}).\n", term(&value))));
    for (object, attributes) in &scene.objects {
        let fact = |(key, value): (&Name, _)| {
            format!("attribute({name}, {}, {}, {}).\n", term(object), atom(key), term(value))
        };
        facts.extend(attributes.0.iter().map(fact));
    }
    let own = |(key, value): (&Name, _)| format!("scene_attribute({name}, {}, {}).\n", atom(key), term(value));
    facts.extend(scene.attributes.0.iter().map(own));
    for (fact, rows) in &scene.facts {
        facts.extend(
            rows.iter().map(|row| format!("given({}, {name}, {}).\n", atom(fact), row.iter().map(term).join(", "))),
        );
    }
    facts
}

fn clauses(network: &Network, id: ConceptId) -> Result<String, ReportError> {
    let concept = &network[id];
    let clause = || {
        let mut clause = Clause { network, variables: 0 };
        let args = clause.fresh(concept.arity());
        (clause, Names { args, locals: Vec::new() })
    };
    let head = format!("{}, S, [{}]", atom(&concept.name), clause().1.args.join(", "));
    match &concept.definition {
        Definition::Unit(unit) => {
            let (mut clause, names) = clause();
            let goals = clause.conjuncts(&Logic::of_unit(unit, |f| Logic::Literal(f, true)), &names, &mut Vec::new());
            Ok(format!("definition({head}) :-\n    {}.\n", goals.join(",\n    ")))
        }
        Definition::Choice(choice) => {
            let option = |(value, unit): (&Name, &Unit)| {
                let (mut clause, names) = clause();
                let parts =
                    unit.inputs.iter().map(|i| format!("{}-({})", i.weight, clause.feature(&i.feature, &names)));
                let (parts, threshold) = (parts.format(", "), unit.threshold);
                format!(
                    "option({head}, {}, Margin) :-\n    points([{parts}], Points),\n    Margin is Points - ({threshold}).\n",
                    atom(value)
                )
            };
            Ok(choice.values.iter().zip(&choice.units).map(option).collect())
        }
        Definition::Wide(_) => Err(ReportError::Wide(concept.name.clone())),
    }
}

/// The Prolog variables that a feature's variables stand for.
struct Names {
    args: Vec<String>,
    locals: Vec<String>,
}

impl Names {
    fn of(&self, var: Var) -> &str {
        match var {
            Var::Arg(at) => &self.args[at as usize],
            Var::Local(at) => &self.locals[at as usize],
        }
    }
}

type Formula<'f> = Logic<&'f Feature>;

/// Writes the goals of one clause, which works whichever of its arguments are bound.
struct Clause<'a> {
    network: &'a Network,
    variables: usize,
}

impl Clause<'_> {
    /// Variables that the clause has not used. `S` is the scene.
    fn fresh(&mut self, count: usize) -> Vec<String> {
        let name = |at: usize| if at < 18 { crate::names::variable(at) } else { format!("V{at}") };
        self.variables += count;
        (self.variables - count..self.variables).map(name).collect()
    }

    fn one(&mut self) -> String {
        self.fresh(1).remove(0)
    }

    /// The parts of a formula: first those that can bind variables, then tests, each after its variables are bound.
    fn conjuncts(&mut self, formula: &Formula, names: &Names, bound: &mut Vec<Var>) -> Vec<String> {
        let parts = match formula {
            Logic::All(parts) if !parts.is_empty() => &parts[..],
            _ => std::slice::from_ref(formula),
        };
        let mut goals = Vec::new();
        for part in parts.iter().sorted_by_key(|part| !binds(part)) {
            if let Logic::Any(branches) = part
                && !branches.is_empty()
            {
                let branch = |branch| self.conjuncts(branch, names, &mut bound.clone()).join(", ");
                goals.push(format!("( {} )", branches.iter().map(branch).join(" ; ")));
                continue;
            }
            let open = variables(part).into_iter().filter(|var| !bound.contains(var)).collect_vec();
            if !binds(part) && !open.is_empty() {
                goals.push(format!("things(S, [{}])", open.iter().map(|&var| names.of(var)).join(", ")));
            }
            bound.extend(open);
            goals.push(self.formula(part, names));
        }
        goals
    }

    fn formula(&mut self, formula: &Formula, names: &Names) -> String {
        let mut joined =
            |parts: &[Formula], separator| parts.iter().map(|part| self.formula(part, names)).join(separator);
        match formula {
            Logic::All(parts) if parts.is_empty() => "true".into(),
            Logic::Any(parts) if parts.is_empty() => "fail".into(),
            Logic::All(parts) => joined(parts, ", "),
            Logic::Any(parts) => format!("( {} )", joined(parts, " ; ")),
            Logic::Literal(feature, true) => self.feature(feature, names),
            Logic::Literal(feature @ Feature::Holds(_), false) => format!("\\+ {}", self.feature(feature, names)),
            Logic::Literal(feature, false) => format!("\\+ ({})", self.feature(feature, names)),
            Logic::Points(parts, needed) => {
                let parts =
                    parts.iter().map(|(points, part)| format!("{points}-({})", self.formula(part, names))).join(", ");
                let points = self.one();
                format!("points([{parts}], {points}), {points} >= {needed}")
            }
        }
    }

    fn feature(&mut self, feature: &Feature, names: &Names) -> String {
        let mut goals = Vec::new();
        let mut read = |this: &mut Self, property| this.property(property, names, &mut goals);
        let last = match feature {
            Feature::Holds(atom) => self.atom(atom, names),
            Feature::Is(property, value) => has(property, names, &term(value)),
            Feature::Unknown(property) => format!("\\+ {}", has(property, names, "_")),
            Feature::Same(a, b) => has(b, names, &read(self, a)),
            Feature::Between(three) => format!("lies_between({})", three.iter().map(|p| read(self, p)).join(", ")),
            Feature::Compare(sum, comparison, bound) => {
                let terms =
                    sum.iter().map(|(w, quantity)| format!("{w}*{}", self.quantity(quantity, names, &mut goals)));
                let (terms, total) = (terms.collect_vec().join(", "), self.one());
                let sign = match comparison {
                    Comparison::AtLeast => ">=",
                    Comparison::AtMost => "=<",
                    Comparison::Equal => "=:=",
                };
                format!("sum([{terms}], {total}), {total} {sign} {}", number(*bound))
            }
            Feature::Exists(quantified) => {
                let free = variables(&Logic::Literal(feature, true)).into_iter().map(|var| names.of(var)).join(", ");
                format!("some([{free}], ({}))", self.quantified(quantified, names).1)
            }
        };
        goals.into_iter().chain([last]).join(", ")
    }

    /// The local variables, and a goal that binds them in each way that counts.
    fn quantified(&mut self, Quantified { locals, body, sign }: &Quantified, names: &Names) -> (String, String) {
        let inner = Names { args: names.args.clone(), locals: self.fresh(locals.len()) };
        let mut goals =
            inner.locals.iter().zip(locals).map(|(x, d)| format!("in({}, S, {x})", domain(d))).collect_vec();
        let body = Logic::Literal(body, *sign);
        goals.insert(if binds(&body) { 0 } else { goals.len() }, self.formula(&body, &inner));
        (inner.locals.join(", "), goals.join(", "))
    }

    /// A variable that holds a quantity once `goals` are proved.
    fn quantity(&mut self, quantity: &Quantity, names: &Names, goals: &mut Vec<String>) -> String {
        let call = match quantity {
            Quantity::Number(property) => return self.property(property, names, goals),
            Quantity::Distance(a, b) => {
                format!("distance({}, {}", self.property(a, names, goals), self.property(b, names, goals))
            }
            Quantity::Truth(feature) => format!("truth(({})", self.feature(feature, names)),
            Quantity::Count(quantified) => {
                let (locals, goal) = self.quantified(quantified, names);
                format!("count([{locals}], ({goal})")
            }
            Quantity::Mappings { body, arity, among } => {
                let inner = Names { args: self.fresh(usize::from(*arity)), locals: Vec::new() };
                let among = among.iter().map(|&var| names.of(var)).join(", ");
                format!("mappings([{}], [{among}], ({})", inner.args.join(", "), self.feature(body, &inner))
            }
        };
        let result = self.one();
        goals.push(format!("{call}, {result})"));
        result
    }

    /// A variable that holds a property's value once `goals` are proved.
    fn property(&mut self, property: &Property, names: &Names, goals: &mut Vec<String>) -> String {
        if let Property::Identity(var) = property {
            return names.of(*var).to_owned();
        }
        let value = self.one();
        goals.push(has(property, names, &value));
        value
    }

    fn atom(&self, Atom { predicate, terms }: &Atom, names: &Names) -> String {
        let argument = |argument: &Term| match argument {
            Term::Var(var) => names.of(*var).to_owned(),
            Term::Constant(value) => term(value),
        };
        format!("{}, S, [{}])", self.predicate(predicate), terms.iter().map(argument).join(", "))
    }

    /// A call up to its scene and arguments, with its bracket left open.
    fn predicate(&self, predicate: &Predicate) -> String {
        match predicate {
            Predicate::Fact(name) => format!("fact({}", atom(name)),
            Predicate::Concept(id) => format!("holds({}", atom(&self.network[*id].name)),
            Predicate::Chosen(id, value) => {
                let concept = &self.network[*id];
                format!("chosen({}, {}", atom(&concept.name), atom(&concept.definition.values()[*value as usize]))
            }
            Predicate::Closure(step) => format!("reach({})", self.predicate(step)),
        }
    }
}

/// Whether a formula's goal binds its own variables.
fn binds(formula: &Formula) -> bool {
    match formula {
        Logic::Literal(Feature::Holds(_), true) => true,
        Logic::Literal(Feature::Exists(quantified), true) => binds(&Logic::Literal(&quantified.body, quantified.sign)),
        _ => false,
    }
}

fn variables(formula: &Formula) -> Vec<Var> {
    let mut all = Vec::new();
    match formula {
        Logic::Literal(feature, _) => feature.each_var(&mut |var| all.push(var)),
        Logic::All(parts) | Logic::Any(parts) => all.extend(parts.iter().flat_map(variables)),
        Logic::Points(parts, _) => all.extend(parts.iter().flat_map(|part| variables(&part.1))),
    }
    all.into_iter().unique().collect()
}

/// The goal that a property has a value.
fn has(property: &Property, names: &Names, value: &str) -> String {
    match property {
        Property::Attribute(var, name) => format!("attribute(S, {}, {}, {value})", names.of(*var), atom(name)),
        Property::Identity(var) => format!("=({}, {value})", names.of(*var)),
        Property::Scene(name) => format!("scene_attribute(S, {}, {value})", atom(name)),
    }
}

fn domain(domain: &Domain) -> String {
    match domain {
        Domain::Type(name) => format!("type({})", atom(name)),
        Domain::Objects => "objects".into(),
        Domain::Anything => "anything".into(),
    }
}

fn term(value: &Value) -> String {
    match value {
        Value::Boolean(truth) => format!("bool({truth})"),
        Value::Number(value) => number(*value),
        Value::Text(text) => atom(text),
    }
}

fn number(number: Number) -> String {
    match number {
        Number::Whole(whole) => whole.to_string(),
        Number::Real(real) => format!("{real:?}"),
    }
}

fn atom(text: &str) -> String {
    if text.starts_with(|c: char| c.is_ascii_lowercase()) && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    {
        return text.into();
    }
    let escaped = |c: char| match c {
        '\\' | '\'' => format!("\\{c}"),
        _ if is_hidden(c) => format!("\\x{:x}\\", u32::from(c)),
        _ => c.into(),
    };
    format!("'{}'", text.chars().map(escaped).join(""))
}
