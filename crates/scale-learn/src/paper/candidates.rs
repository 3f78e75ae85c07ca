//! The features that one predicate offers to another: one for each argument mapping.

use itertools::Itertools;
use scale_core::{ConceptId, Domain, Feature, Network, Predicate, Quantifier, Var, World};

use super::Mappings;

/// The most places of a fact that is offered: the mappings grow exponentially with them.
const MAX_PLACES: usize = scale_core::MAX_ARITY + 1;

/// A fact or a learned concept, with what each of its places ranges over.
pub struct Signature {
    predicate: Predicate,
    domains: Vec<Domain>,
}

/// The given facts.
pub fn facts(world: &World) -> impl Iterator<Item = Signature> {
    world.relations().iter().filter(|(_, relation)| relation.arity() <= MAX_PLACES).map(|(name, relation)| {
        let domain = |place| world.common_domain(&relation.tuples().map(|tuple| tuple[place]).collect_vec());
        Signature { predicate: Predicate::Fact(name.clone()), domains: (0..relation.arity()).map(domain).collect() }
    })
}

impl Signature {
    pub fn of(network: &Network, id: ConceptId) -> Signature {
        Signature { predicate: Predicate::Concept(id), domains: network[id].domains.clone() }
    }

    /// Its features for a target whose arguments range over `target`.
    pub fn features(&self, target: &[Domain], mappings: Mappings) -> Vec<Feature> {
        let atom =
            |places: Vec<usize>| Feature::atom(self.predicate.clone(), places.iter().map(|&at| Var::Arg(at as u8)));
        self.mappings(target, mappings).into_iter().map(atom).collect()
    }

    /// Its features with one place quantified: ∃ of it, or ∀ of it and ∀ of its negation, which is the opposite of ∃.
    pub fn quantified(&self, target: &[Domain], mappings: Mappings, quantifier: Quantifier) -> Vec<Feature> {
        let signs: &[bool] = if quantifier == Quantifier::Exists { &[true] } else { &[true, false] };
        let var = |&at: &usize| if at == target.len() { Var::Local(0) } else { Var::Arg(at as u8) };
        let mut features = Vec::new();
        for places in self.mappings(&[target, &[Domain::Anything]].concat(), mappings) {
            let Some(local) = places.iter().position(|&at| at == target.len()) else { continue };
            let body = Feature::atom(self.predicate.clone(), places.iter().map(var));
            features.extend(signs.iter().map(|&s| Feature::exists(vec![self.domains[local].clone()], body.clone(), s)));
        }
        features
    }

    /// Each way to fill its places with the target's arguments of fitting types.
    fn mappings(&self, target: &[Domain], mappings: Mappings) -> Vec<Vec<usize>> {
        let allowed = |filled: &[usize], next: usize| {
            self.domains[filled.len()].meets(&target[next])
                && match mappings {
                    Mappings::Injective => !filled.contains(&next),
                    Mappings::Repeats => true,
                    Mappings::Identity => next == filled.len(),
                }
        };
        self.domains.iter().fold(vec![Vec::new()], |partial, _| {
            let pairs =
                partial.iter().cartesian_product(0..target.len()).filter(|(filled, next)| allowed(filled, *next));
            pairs.map(|(filled, next)| [filled, &[next][..]].concat()).collect()
        })
    }
}

/// A predicate that a target may still take as an input, with all its mappings.
pub struct Candidate {
    pub features: Vec<Feature>,
    /// The concept that bottom-up evaluation must reach before this is scored, until it has.
    pub awaits: Option<ConceptId>,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn binary(first: Domain, second: Domain) -> Signature {
        Signature { predicate: Predicate::Concept(ConceptId(0)), domains: vec![first, second] }
    }

    #[test]
    fn threat_has_six_mappings_under_fork() {
        let (threat, fork) = (binary(Domain::Objects, Domain::Objects), vec![Domain::Objects; 3]);
        let counts =
            [Mappings::Injective, Mappings::Repeats, Mappings::Identity].map(|m| threat.features(&fork, m).len());
        assert_eq!(counts, [6, 9, 1]);
    }

    #[test]
    fn a_quantified_variable_takes_the_type_of_its_place() {
        let (train, car) = (Domain::Type("train".into()), Domain::Type("car".into()));
        let features = binary(train.clone(), car.clone()).quantified(&[train], Mappings::Injective, Quantifier::Exists);
        let has_car = Feature::atom(Predicate::Concept(ConceptId(0)), [Var::Arg(0), Var::Local(0)]);
        assert_eq!(features, [Feature::exists(vec![car], has_car, true)]);
    }
}
