//! Evaluates one tuple at a time, from a concept down to the attributes and facts that it needs.

mod narrow;
mod search;

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use scale_core::{Atom, Choice, Code, Column, ConceptId, Definition, Feature, Network, Number, ObjectId, Predicate};
use scale_core::{Property, Quantified, Quantity, SceneId, Term, Tuples, UNKNOWN, Unit, Var, World};
use smallvec::SmallVec;

use crate::Answer;
use crate::columns::with_stack;

/// How many answers are remembered.
const MAX_REMEMBERED: usize = 1 << 20;

/// Stands for a variable that has no object yet.
const UNBOUND: ObjectId = ObjectId::MAX;

type Objects = SmallVec<[ObjectId; 6]>;

/// Answers questions about single tuples, and remembers what it found on the way. Making one costs nothing.
///
/// ```
/// use scale_core::{Concept, DataBuilder, Domain, Feature, Network, Predicate, Scene, Unit, Var};
/// use scale_eval::TopDown;
///
/// let mut family = Scene::new("family");
/// family.fact("parent", ["ann", "bob"]);
/// let mut builder = DataBuilder::new();
/// builder.scene(family);
/// let world = builder.finish()?.world;
///
/// let parent = Feature::atom(Predicate::Fact("parent".into()), [Var::Arg(0), Var::Local(0)]);
/// let unit = Unit::all([(Feature::exists(vec![Domain::Anything], parent, true), true)]);
/// let mut network = Network::default();
/// let has_child = network.push(Concept::new("has_child", vec![Domain::Anything], unit));
///
/// let ann = world.object(0, &"ann".into()).unwrap();
/// assert_eq!(TopDown::new(&world, &network).answer(has_child, 0, &[ann]), 1);
/// # Ok::<(), scale_core::DataError>(())
/// ```
#[derive(Clone, Debug)]
pub struct TopDown<'a> {
    pub(crate) world: &'a World,
    pub(crate) network: &'a Network,
    answers: FxHashMap<Goal, u32>,
    reaches: FxHashMap<(Predicate, ObjectId), Arc<FxHashMap<ObjectId, ObjectId>>>,
    wide: Arc<crate::wide::WideEvaluator>,
    evaluations: u64,
}

/// A concept asked of one tuple.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Goal {
    concept: ConceptId,
    scene: SceneId,
    args: Objects,
}

/// The objects that a feature's variables stand for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Binding<'b> {
    pub scene: SceneId,
    pub args: &'b [ObjectId],
    pub locals: &'b [ObjectId],
}

impl<'b> Binding<'b> {
    pub fn new(scene: SceneId, args: &'b [ObjectId]) -> Binding<'b> {
        Binding { scene, args, locals: &[] }
    }

    pub fn object(&self, var: Var) -> ObjectId {
        match var {
            Var::Arg(at) => self.args[at as usize],
            Var::Local(at) => self.locals[at as usize],
        }
    }

    /// The objects in an atom's places, unless it names a constant that the scene lacks.
    pub fn fill(&self, world: &World, atom: &Atom) -> Option<Objects> {
        let object = |term: &Term| match term {
            Term::Var(var) => Some(self.object(*var)),
            Term::Constant(name) => world.object(self.scene, name),
        };
        atom.terms.iter().map(object).collect()
    }

    /// A property's column and its code there, unless it is unknown.
    pub fn cell<'w>(&self, world: &'w World, property: &Property) -> Option<(&'w Column, Code)> {
        let column = world.column(property)?;
        let code = column.code(property.var().map_or(self.scene, |var| self.object(var)));
        (code != UNKNOWN).then_some((column, code))
    }

    fn number(&self, world: &World, property: &Property) -> Option<Number> {
        self.cell(world, property).and_then(|(column, code)| column.decode_number(code))
    }
}

impl<'a> TopDown<'a> {
    /// An evaluator of a network without cycles.
    pub fn new(world: &'a World, network: &'a Network) -> TopDown<'a> {
        let (answers, reaches, wide) = Default::default();
        TopDown { world, network, answers, reaches, wide, evaluations: 0 }
    }

    /// A concept's answer: 0 or 1 for a unit, the value's index for a choice.
    pub fn answer(&mut self, concept: ConceptId, scene: SceneId, args: &[ObjectId]) -> u32 {
        self.ask(Goal { concept, scene, args: args.into() })
    }

    /// A concept's answer with its score, which takes every input where [`TopDown::answer`] may need only some.
    pub fn scored(&mut self, concept: ConceptId, scene: SceneId, args: &[ObjectId]) -> Answer {
        let (answer, score) = match &self.network[concept].definition {
            Definition::Unit(unit) => return Answer::of_margin(self.margin(unit, scene, args)),
            Definition::Choice(choice) => {
                Choice::winner(choice.units.iter().map(|unit| self.margin(unit, scene, args)))
            }
            Definition::Wide(_) => self.wide.answers(self.world, self.network, concept, &Tuples::one(scene, args))[0],
        };
        Answer { answer, score }
    }

    /// The inputs that decide a concept, if it is wide.
    pub(crate) fn weigh(&self, concept: ConceptId, scene: SceneId, args: &[ObjectId]) -> Option<crate::wide::Weighing> {
        let wide = self.network[concept].definition.wide();
        wide.map(|_| self.wide.weigh(self.world, self.network, concept, &Tuples::one(scene, args)))
    }

    /// Whether a feature holds of `args`.
    pub fn holds(&mut self, feature: &Feature, scene: SceneId, args: &[ObjectId]) -> bool {
        self.test(feature, Binding::new(scene, args))
    }

    /// A unit's sum less its threshold.
    pub fn margin(&mut self, unit: &Unit, scene: SceneId, args: &[ObjectId]) -> i64 {
        unit.margin(|feature| self.holds(feature, scene, args))
    }

    /// A weighted sum, unless it is unknown.
    pub fn sum(&mut self, sum: &[(i64, Quantity)], scene: SceneId, args: &[ObjectId]) -> Option<Number> {
        self.sum_at(sum, Binding::new(scene, args))
    }

    /// Up to `limit` bindings of the local variables that count: the witnesses of ∃, or the counterexamples of ∀.
    pub fn witnesses(
        &mut self,
        quantified: &Quantified,
        scene: SceneId,
        args: &[ObjectId],
        limit: usize,
    ) -> Vec<Vec<ObjectId>> {
        let mut found = Vec::new();
        self.search(quantified, Binding::new(scene, args), &mut |locals| {
            found.push(locals.to_vec());
            found.len() >= limit
        });
        found.truncate(limit);
        found
    }

    /// How many times a feature has been tested on a tuple.
    pub fn evaluations(&self) -> u64 {
        self.evaluations
    }

    fn ask(&mut self, goal: Goal) -> u32 {
        if let Some(&answer) = self.answers.get(&goal) {
            return answer;
        }
        let answer = with_stack(|| match &self.network[goal.concept].definition {
            Definition::Unit(unit) => self.fires(unit, Binding::new(goal.scene, &goal.args)).into(),
            _ => self.scored(goal.concept, goal.scene, &goal.args).answer,
        });
        if self.answers.len() == MAX_REMEMBERED {
            self.answers.clear();
        }
        self.answers.insert(goal, answer);
        answer
    }

    /// Reads inputs only until the rest cannot change the answer, and those that search last.
    fn fires(&mut self, unit: &Unit, at: Binding) -> bool {
        let (mut needed, mut slack) = (unit.threshold - unit.lowest_sum(), unit.highest_sum() - unit.threshold);
        let inputs = |late| unit.inputs.iter().filter(move |input| matches!(input.feature, Feature::Exists(_)) == late);
        for input in inputs(false).chain(inputs(true)) {
            if needed <= 0 || slack < 0 {
                break;
            }
            let favourable = self.test(&input.feature, at) == (input.weight > 0);
            *(if favourable { &mut needed } else { &mut slack }) -= i64::from(input.weight).abs();
        }
        needed <= 0
    }

    pub(crate) fn test(&mut self, feature: &Feature, at: Binding) -> bool {
        self.evaluations += 1;
        let world = self.world;
        match feature {
            Feature::Holds(atom) => match at.fill(world, atom) {
                Some(args) => self.predicate(&atom.predicate, at.scene, args),
                None => false,
            },
            Feature::Is(property, value) => {
                at.cell(world, property).is_some_and(|(c, code)| c.encode(value) == Some(code))
            }
            Feature::Unknown(property) => at.cell(world, property).is_none(),
            Feature::Same(a, b) => match (at.cell(world, a), at.cell(world, b)) {
                (Some((one, a)), Some((other, b))) if std::ptr::eq(one, other) => a == b,
                (Some((one, a)), Some((other, b))) => one.decode(a) == other.decode(b),
                _ => false,
            },
            Feature::Compare(sum, comparison, bound) => {
                self.sum_at(sum, at).is_some_and(|total| comparison.holds(total, *bound))
            }
            Feature::Between(three) => match three.each_ref().map(|property| at.number(world, property)) {
                [Some(a), Some(b), Some(c)] => a.min(c) < b && b < a.max(c),
                _ => false,
            },
            Feature::Exists(quantified) => self.search(quantified, at, &mut |_| true),
        }
    }

    fn predicate(&mut self, predicate: &Predicate, scene: SceneId, args: Objects) -> bool {
        match predicate {
            Predicate::Fact(name) => self.world.relations().get(name).is_some_and(|fact| fact.contains(&args)),
            &Predicate::Concept(concept) => self.ask(Goal { concept, scene, args }) == 1,
            &Predicate::Chosen(concept, value) => self.ask(Goal { concept, scene, args }) == value,
            Predicate::Closure(step) => match args[..] {
                [from, to] => self.reach(step, from).contains_key(&to),
                _ => false,
            },
        }
    }

    pub(crate) fn sum_at(&mut self, sum: &[(i64, Quantity)], at: Binding) -> Option<Number> {
        let add = |total: Number, (weight, quantity): &(i64, _)| {
            Some(total.add_scaled(*weight, self.quantity(quantity, at)?))
        };
        sum.iter().try_fold(Number::Whole(0), add)
    }

    fn quantity(&mut self, quantity: &Quantity, at: Binding) -> Option<Number> {
        let number = |property| at.number(self.world, property);
        let mut count = 0;
        match quantity {
            Quantity::Number(property) => return number(property),
            Quantity::Distance(a, b) => return number(a).zip(number(b)).map(|(a, b)| a.distance(b)),
            Quantity::Truth(feature) => count = self.test(feature, at).into(),
            Quantity::Count(quantified) => {
                self.search(quantified, at, &mut |_| {
                    count += 1;
                    false
                });
            }
            Quantity::Mappings { body, arity, among } => {
                for args in among.iter().map(|&var| at.object(var)).permutations(usize::from(*arity)) {
                    count += i64::from(self.test(body, Binding::new(at.scene, &args)));
                }
            }
        }
        Some(count.into())
    }
}
