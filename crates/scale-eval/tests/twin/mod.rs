//! The slow, obvious evaluator: each kind of feature, as its documentation reads.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use scale_core::*;
use scale_eval::Answer;

pub struct Twin<'a> {
    world: &'a World,
    network: &'a Network,
    successors: RefCell<BTreeMap<(Predicate, ObjectId), Vec<ObjectId>>>,
    reaches: RefCell<BTreeMap<(Predicate, ObjectId), BTreeSet<ObjectId>>>,
}

#[derive(Clone, Copy)]
struct At<'b> {
    scene: SceneId,
    args: &'b [ObjectId],
    locals: &'b [ObjectId],
}

impl At<'_> {
    fn object(self, var: Var) -> ObjectId {
        match var {
            Var::Arg(at) => self.args[at as usize],
            Var::Local(at) => self.locals[at as usize],
        }
    }
}

impl<'a> Twin<'a> {
    pub fn new(world: &'a World, network: &'a Network) -> Twin<'a> {
        Twin { world, network, successors: RefCell::default(), reaches: RefCell::default() }
    }

    pub fn answer(&self, id: ConceptId, scene: SceneId, args: &[ObjectId]) -> Answer {
        let definition = &self.network[id].definition;
        let mut margins = definition.units().iter().map(|unit| unit.margin(|feature| self.holds(feature, scene, args)));
        if let Definition::Unit(_) = definition {
            return Answer::of_margin(margins.next().unwrap());
        }
        let (answer, score) = Choice::winner(margins);
        Answer { answer, score }
    }

    pub fn holds(&self, feature: &Feature, scene: SceneId, args: &[ObjectId]) -> bool {
        self.test(feature, At { scene, args, locals: &[] })
    }

    /// Every way to take one object from each domain.
    pub fn bindings(&self, scene: SceneId, domains: &[Domain]) -> impl Iterator<Item = Vec<ObjectId>> + use<> {
        let members = |domain: &Domain| {
            self.world.objects(scene).filter(|&object| domain.includes(&self.world.domain_of(object))).collect_vec()
        };
        domains.iter().map(members).collect_vec().into_iter().multi_cartesian_product()
    }

    fn test(&self, feature: &Feature, at: At) -> bool {
        match feature {
            Feature::Holds(atom) => {
                let object = |term: &Term| match term {
                    Term::Var(var) => Some(at.object(*var)),
                    Term::Constant(name) => self.world.object(at.scene, name),
                };
                let args: Option<Vec<ObjectId>> = atom.terms.iter().map(object).collect();
                args.is_some_and(|args| self.predicate(&atom.predicate, at.scene, &args))
            }
            Feature::Is(property, value) => self.value(property, at).as_ref() == Some(value),
            Feature::Unknown(property) => self.value(property, at).is_none(),
            Feature::Same(a, b) => self.value(a, at).is_some() && self.value(a, at) == self.value(b, at),
            Feature::Compare(sum, comparison, bound) => (sum.iter())
                .try_fold(Number::Whole(0), |total, (weight, q)| Some(total.add_scaled(*weight, self.quantity(q, at)?)))
                .is_some_and(|total| comparison.holds(total, *bound)),
            Feature::Between(three) => match three.each_ref().map(|property| self.number(property, at)) {
                [Some(a), Some(b), Some(c)] => a < b && b < c || c < b && b < a,
                _ => false,
            },
            Feature::Exists(quantified) => self.count(quantified, at) > 0,
        }
    }

    fn predicate(&self, predicate: &Predicate, scene: SceneId, args: &[ObjectId]) -> bool {
        match predicate {
            Predicate::Fact(name) => self.world.relations().get(name).is_some_and(|fact| fact.contains(args)),
            Predicate::Concept(id) => self.answer(*id, scene, args).answer == 1,
            Predicate::Chosen(id, value) => self.answer(*id, scene, args).answer == *value,
            Predicate::Closure(step) => self.reaches(step, args[0], args[1]),
        }
    }

    fn reaches(&self, step: &Predicate, from: ObjectId, to: ObjectId) -> bool {
        let key = (step.clone(), from);
        if !self.reaches.borrow().contains_key(&key) {
            let (mut reached, mut waiting) = (BTreeSet::new(), vec![from]);
            while let Some(here) = waiting.pop() {
                waiting.extend(self.successors(step, here).into_iter().filter(|&next| reached.insert(next)));
            }
            self.reaches.borrow_mut().insert(key.clone(), reached);
        }
        self.reaches.borrow()[&key].contains(&to)
    }

    fn successors(&self, step: &Predicate, from: ObjectId) -> Vec<ObjectId> {
        let (key, scene) = ((step.clone(), from), self.world.scene_of(from));
        if !self.successors.borrow().contains_key(&key) {
            let next = self.world.objects(scene).filter(|&next| self.predicate(step, scene, &[from, next])).collect();
            self.successors.borrow_mut().insert(key.clone(), next);
        }
        self.successors.borrow()[&key].clone()
    }

    fn count(&self, quantified: &Quantified, at: At) -> i64 {
        let counts = |locals: &Vec<ObjectId>| self.test(&quantified.body, At { locals, ..at }) == quantified.sign;
        self.bindings(at.scene, &quantified.locals).filter(counts).count() as i64
    }

    fn quantity(&self, quantity: &Quantity, at: At) -> Option<Number> {
        Some(match quantity {
            Quantity::Number(property) => self.number(property, at)?,
            Quantity::Distance(a, b) => self.number(a, at)?.distance(self.number(b, at)?),
            Quantity::Truth(feature) => i64::from(self.test(feature, at)).into(),
            Quantity::Count(quantified) => self.count(quantified, at).into(),
            Quantity::Mappings { body, arity, among } => {
                let mappings = among.iter().map(|&var| at.object(var)).permutations(usize::from(*arity));
                (mappings.filter(|args| self.holds(body, at.scene, args)).count() as i64).into()
            }
        })
    }

    fn number(&self, property: &Property, at: At) -> Option<Number> {
        self.value(property, at)?.number()
    }

    fn value(&self, property: &Property, at: At) -> Option<Value> {
        match property {
            Property::Attribute(var, name) => self.world.attributes().get(name)?.value(at.object(*var)),
            Property::Identity(var) => Some(self.world.name(at.object(*var))),
            Property::Scene(name) => self.world.scene_attributes().get(name)?.value(at.scene),
        }
    }
}
