//! The links of a network: which concept reads which, under what mapping, and which value favours a true answer.

use itertools::Itertools;
use scale_core::{Atom, Comparison, Concept, ConceptId, Domain, Feature, Predicate, Quantified, Quantity, Term, Var};

/// One concept's reading of another.
#[derive(Clone, Debug)]
pub(super) struct Link {
    pub input: ConceptId,
    pub terms: Vec<Term>,
    /// The domains of the variables that a quantifier binds.
    pub locals: Vec<Domain>,
    /// The input's answer that the link tests for.
    answer: u32,
    /// Whether a false test, and whether a true one, is evidence that the reader is true.
    favours: [bool; 2],
}

impl Link {
    /// Whether this answer of the input improves the reader.
    pub fn improves(&self, answer: u32) -> bool {
        self.favours[usize::from(answer == self.answer)]
    }
}

/// The links into a concept.
pub(super) fn links(concept: &Concept) -> Vec<Link> {
    let mut links = Vec::new();
    for input in concept.definition.units().iter().flat_map(|unit| &unit.inputs) {
        gather(&input.feature, &[], weighted([false, true], input.weight.into()), &mut links);
    }
    links
}

fn weighted([low, high]: [bool; 2], weight: i64) -> [bool; 2] {
    match weight.signum() {
        1 => [low, high],
        -1 => [high, low],
        _ => [false; 2],
    }
}

fn gather(feature: &Feature, locals: &[Domain], favours: [bool; 2], links: &mut Vec<Link>) {
    match feature {
        Feature::Holds(Atom { predicate, terms }) => links.extend(predicate.concept().map(|input| {
            let answer = if let Predicate::Chosen(_, value) = predicate { *value } else { 1 };
            Link { input, terms: terms.to_vec(), locals: locals.to_vec(), answer, favours }
        })),
        Feature::Exists(quantified) => gather_under(quantified, favours, links),
        Feature::Compare(sum, comparison, _) => {
            let rising = match comparison {
                Comparison::AtLeast => favours,
                Comparison::AtMost => weighted(favours, -1),
                Comparison::Equal => [favours.contains(&true); 2],
            };
            sum.iter().for_each(|(weight, quantity)| gather_in(quantity, locals, weighted(rising, *weight), links));
        }
        _ => {}
    }
}

fn gather_under(quantified: &Quantified, favours: [bool; 2], links: &mut Vec<Link>) {
    gather(&quantified.body, &quantified.locals, weighted(favours, if quantified.sign { 1 } else { -1 }), links);
}

fn gather_in(quantity: &Quantity, locals: &[Domain], favours: [bool; 2], links: &mut Vec<Link>) {
    match quantity {
        Quantity::Truth(body) => gather(body, locals, favours, links),
        Quantity::Count(quantified) => gather_under(quantified, favours, links),
        Quantity::Mappings { body, arity, among } => {
            for vars in among.iter().permutations(usize::from(*arity)) {
                let mapped = body.rename(&|var| if let Var::Arg(at) = var { *vars[usize::from(at)] } else { var });
                gather(&mapped, locals, favours, links);
            }
        }
        Quantity::Number(_) | Quantity::Distance(..) => {}
    }
}
