//! Turns learned definitions into formulas, so that they too can be tabled a scene at a time.

use std::cmp::Ordering::{Equal, Greater, Less};

use rustc_hash::FxHashMap;
use scale_core::{Comparison, ConceptId, Domain, Feature, Network, Number, Predicate, Property, Quantified, Quantity};
use scale_core::{Unit, Value, Var, World};

use crate::formula::{Body, Definition, Formula, Literal, Term, Test, Theory, intern};
use crate::situation::as_number;

/// The most variables of a concept or a quantified feature that is tabled.
const MAX_VARIABLES: usize = 4;
/// The most weight among the inputs of a unit that are neither required nor enough alone.
const MAX_WEIGHT: i64 = 200;

/// A theory of some of a network's concepts. What it cannot say exactly, it leaves to the evaluator.
pub(crate) struct Translation<'a> {
    pub theory: Theory,
    pub nodes: FxHashMap<ConceptId, usize>,
    world: &'a World,
}

impl<'a> Translation<'a> {
    pub fn new(network: &Network, world: &'a World, roots: impl IntoIterator<Item = ConceptId>) -> Translation<'a> {
        let mut translation = Translation { theory: Theory::default(), nodes: FxHashMap::default(), world };
        for id in network.beneath(roots).unwrap_or_default() {
            if let scale_core::Definition::Unit(unit) = &network[id].definition
                && network[id].arity() <= MAX_VARIABLES
                && let Some(formula) = translation.unit(unit)
            {
                let node = translation.concept(vec![Domain::Anything; network[id].arity()], formula);
                translation.nodes.insert(id, node);
            }
        }
        translation
    }

    fn concept(&mut self, domains: Vec<Domain>, formula: Formula) -> usize {
        self.theory.push(domains.len(), Body::Concept(Definition { domains, scope: Formula::all([]), formula }))
    }

    fn unit(&mut self, unit: &Unit) -> Option<Formula> {
        let input = |input: &scale_core::Input| {
            let literal = Literal { sign: input.weight > 0, ..self.feature(&input.feature) };
            (i64::from(input.weight).abs(), Formula::Literal(literal))
        };
        threshold(unit.threshold.saturating_sub(unit.lowest_sum()), unit.inputs.iter().map(input).collect())
    }

    fn feature(&mut self, feature: &Feature) -> Literal {
        let said = match feature {
            Feature::Holds(_) => self.atom(feature),
            Feature::Exists(quantified) => self.exists(quantified),
            _ => self.test(feature),
        };
        said.unwrap_or_else(|| {
            let (vars, compact) = compacted(feature);
            Literal::new(self.theory.push(vars.len(), Body::Given(compact)), vars)
        })
    }

    fn atom(&self, feature: &Feature) -> Option<Literal> {
        let Feature::Holds(atom) = feature else { return None };
        let Predicate::Concept(id) = &atom.predicate else { return None };
        let vars = atom.terms.iter().map(|term| argument(term.var()?)).collect::<Option<_>>()?;
        Some(Literal::new(*self.nodes.get(id)?, vars))
    }

    fn exists(&mut self, quantified: &Quantified) -> Option<Literal> {
        let [domain] = &quantified.locals[..] else { return None };
        let (counted, body) = (MAX_VARIABLES as u8, quantified.opened(MAX_VARIABLES));
        let (vars, compact) = compacted(&body);
        (vars.last() == Some(&counted) && vars.len() <= MAX_VARIABLES).then_some(())?;
        let is_plain = quantified.sign && self.world.members(domain).count() == self.world.object_count();
        let atom = self.atom(&body).filter(|_| is_plain).unwrap_or_else(|| {
            let domains = [vec![Domain::Anything; vars.len() - 1], vec![domain.clone()]].concat();
            let formula = Formula::Literal(Literal { sign: quantified.sign, ..self.feature(&compact) });
            Literal::new(self.concept(domains, formula), vars)
        });
        Some(self.theory.count(1, &atom, counted))
    }

    fn test(&mut self, feature: &Feature) -> Option<Literal> {
        let vars = &mut Vec::new();
        let (sides, accepts): (_, &[_]) = match feature {
            Feature::Is(property, value) => ([self.property(property, vars)?, constant(value)?], &[Equal]),
            Feature::Same(Property::Identity(a), Property::Identity(b)) => {
                ([argument(*a)?, argument(*b)?].map(|var| Term::Object(intern(vars, var) as u8)), &[Equal])
            }
            Feature::Same(a, b) => ([self.property(a, vars)?, self.property(b, vars)?], &[Equal]),
            Feature::Compare(sum, comparison, bound) => {
                let accepts: &[_] = match comparison {
                    Comparison::AtLeast => &[Equal, Greater],
                    Comparison::AtMost => &[Less, Equal],
                    Comparison::Equal => &[Equal],
                };
                ([self.sum(sum, vars)?, Term::Constant(bound.to_f64())], accepts)
            }
            _ => return None,
        };
        Some(self.theory.test(Test { sides, accepts }, std::mem::take(vars)))
    }

    fn sum(&mut self, sum: &[(i64, Quantity)], vars: &mut Vec<u8>) -> Option<Term> {
        sum.iter().try_fold(Term::Constant(0.0), |total, (weight, quantity)| {
            let term = match quantity {
                Quantity::Number(property) => self.number(property, vars)?,
                Quantity::Distance(a, b) => Term::Magnitude(Box::new(Term::Difference(Box::new([
                    self.number(a, vars)?,
                    self.number(b, vars)?,
                ])))),
                _ => return None,
            };
            let combine =
                [(1, Term::Sum as fn(_) -> _), (-1, Term::Difference)].into_iter().find(|c| c.0 == *weight)?;
            Some(combine.1(Box::new([total, term])))
        })
    }

    /// A property that is a number wherever it is known.
    fn number(&mut self, property: &Property, vars: &mut Vec<u8>) -> Option<Term> {
        let column = self.world.column(property)?;
        let is_number = |row| column.code(row) == scale_core::UNKNOWN || column.number(row).is_some();
        column.rows().all(is_number).then(|| self.property(property, vars))?
    }

    /// An attribute, unless floats would blur its numbers.
    fn property(&mut self, property: &Property, vars: &mut Vec<u8>) -> Option<Term> {
        let column = self.world.column(property)?;
        column.number_codes().all(|code| column.decode_number(code).is_some_and(is_small_and_whole)).then_some(())?;
        let mut attribute = |name: &str| intern(&mut self.theory.attributes, name.into());
        match property {
            Property::Attribute(var, name) => {
                Some(Term::Attribute(attribute(name), intern(vars, argument(*var)?) as u8))
            }
            Property::Scene(name) => Some(Term::Scene(attribute(name))),
            Property::Identity(_) => None,
        }
    }
}

fn is_small_and_whole(number: Number) -> bool {
    matches!(number, Number::Whole(whole) if i32::try_from(whole).is_ok())
}

fn constant(value: &Value) -> Option<Term> {
    value.number().is_none_or(is_small_and_whole).then(|| Term::Constant(as_number(Some(value.clone()))))
}

fn argument(var: Var) -> Option<u8> {
    if let Var::Arg(at) = var { Some(at) } else { None }
}

/// The arguments that a feature reads, and the feature with them renumbered from zero.
fn compacted(feature: &Feature) -> (Vec<u8>, Feature) {
    let vars: Vec<u8> = crate::table::members(feature.args()).collect();
    let mapping: Vec<u8> = (0..=MAX_VARIABLES as u8).map(|var| vars.partition_point(|&v| v < var) as u8).collect();
    (vars, feature.map_args(&mapping))
}

/// That the weights of the parts that hold add up to `needed`.
fn threshold(needed: i64, parts: Vec<(i64, Formula)>) -> Option<Formula> {
    let total: i64 = parts.iter().map(|part| part.0).sum();
    if needed <= 0 || needed > total {
        return Some(Formula::at_least(usize::from(needed > 0), Vec::new()));
    }
    let (required, rest): (Vec<_>, Vec<_>) = parts.into_iter().partition(|part| part.0 > total - needed);
    if !required.is_empty() {
        let rest = threshold(needed - required.iter().map(|part| part.0).sum::<i64>(), rest)?;
        return Some(Formula::all(required.into_iter().map(|part| part.1).chain([rest])));
    }
    let (enough, rest): (Vec<_>, Vec<_>) = rest.into_iter().partition(|part| part.0 >= needed);
    if !enough.is_empty() {
        return Some(Formula::Any(enough.into_iter().map(|part| part.1).chain([threshold(needed, rest)?]).collect()));
    }
    let repeated = rest.into_iter().flat_map(|(weight, part)| std::iter::repeat_n(part, weight as usize));
    (total <= MAX_WEIGHT).then(|| Formula::at_least(needed as usize, repeated.collect()))
}
