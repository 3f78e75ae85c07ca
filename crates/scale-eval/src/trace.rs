//! Why a concept answers as it does: a proof tree down to attributes and facts.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use scale_core::{Atom, Choice, ConceptId, Definition, Feature, Number, ObjectId, Predicate, Quantified, Quantity};
use scale_core::{SceneId, Unit, Var};

use crate::TopDown;
use crate::top_down::Binding;
use crate::wide::Weighing;

/// The most bindings that are shown of those a count found.
const COUNTED_SHOWN: usize = 12;

/// The most bindings that are tried in search of a near miss.
const MISSES_TRIED: usize = 1 << 16;

/// A proof tree, flattened: the question comes first, and each step is followed by the deeper ones that support it.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    /// The scene that it speaks of.
    pub scene: SceneId,
    /// The steps.
    pub steps: Vec<Step>,
}

/// That a feature holds, or fails, of some objects.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// How many steps lie between it and the question, which has depth 0.
    pub depth: usize,
    /// What is tested. It has no free local variable.
    pub feature: Feature,
    /// The objects that its arguments stand for.
    pub args: Vec<ObjectId>,
    /// Whether it holds.
    pub holds: bool,
    /// The witness of an ∃, which for a ∀ is the counterexample. Where a false answer is false for want of a witness, it
    /// is the binding that comes nearest.
    pub witness: Vec<ObjectId>,
    /// What a compared sum comes to, unless it is unknown.
    pub total: Option<Number>,
    /// What the concept that it asks answers.
    pub answer: Option<u32>,
    /// The inputs that decided that concept, if it is wide.
    pub weighing: Option<Weighing>,
    /// Why some of its support does not follow it.
    pub omitted: Option<Omitted>,
}

/// Why a trace leaves something out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Omitted {
    /// An earlier step has it.
    Repeated,
    /// It lies deeper than was asked for, or a count has too many bindings to list.
    Cut,
}

/// A feature with its arguments.
type Claim = (Feature, Vec<ObjectId>);

impl TopDown<'_> {
    /// Explains a concept's answer, at most `depth` steps down. Each unit shows the fewest inputs that settle it.
    pub fn trace(&mut self, concept: ConceptId, scene: SceneId, args: &[ObjectId], depth: usize) -> Trace {
        let predicate = match self.network[concept].definition.values() {
            [] => Predicate::Concept(concept),
            _ => Predicate::Chosen(concept, self.answer(concept, scene, args)),
        };
        let mut waiting = vec![(0, true, claim(predicate, args.to_vec()))];
        let mut tracer =
            Tracer { top_down: self, scene, explained: FxHashSet::default(), written_out: FxHashSet::default() };
        let mut steps = Vec::new();
        while let Some((level, wanted, claim)) = waiting.pop() {
            let (step, support) = tracer.step(claim, level, wanted, level < depth);
            waiting.extend(support.into_iter().rev().map(|claim| (level + 1, wanted && !step.holds, claim)));
            steps.push(step);
        }
        Trace { scene, steps }
    }
}

fn claim(predicate: Predicate, args: Vec<ObjectId>) -> Claim {
    (Feature::atom(predicate, (0..args.len() as u8).map(Var::Arg)), args)
}

struct Tracer<'t, 'a> {
    top_down: &'t mut TopDown<'a>,
    scene: SceneId,
    explained: FxHashSet<(ConceptId, Vec<ObjectId>)>,
    /// The invented concepts whose inputs stand in their place. Each does so once, so that no proof grows exponentially.
    written_out: FxHashSet<(ConceptId, Vec<ObjectId>)>,
}

impl Tracer<'_, '_> {
    /// The step for a claim, and the claims that are to follow it. It is `wanted` if all above it are false.
    fn step(&mut self, (feature, args): Claim, depth: usize, wanted: bool, go_deeper: bool) -> (Step, Vec<Claim>) {
        let holds = self.top_down.holds(&feature, self.scene, &args);
        let (witness, total, answer, weighing, omitted) = Default::default();
        let mut step = Step { depth, feature: feature.clone(), args, holds, witness, total, answer, weighing, omitted };
        let support = match &feature {
            Feature::Holds(atom) => self.atom(atom, &mut step, go_deeper),
            Feature::Exists(quantified) => self.exists(quantified, &mut step, wanted),
            Feature::Compare(sum, ..) => {
                step.total = self.top_down.sum(sum, self.scene, &step.args);
                sum.iter().flat_map(|(_, quantity)| self.quantity(quantity, &mut step)).collect()
            }
            _ => Vec::new(),
        };
        if !go_deeper && !support.is_empty() {
            return (Step { omitted: Some(Omitted::Cut), ..step }, Vec::new());
        }
        (step, support)
    }

    fn atom(&mut self, atom: &Atom, step: &mut Step, go_deeper: bool) -> Vec<Claim> {
        let Some(args) = self.fill(atom, &step.args) else { return Vec::new() };
        match &atom.predicate {
            Predicate::Fact(_) => Vec::new(),
            Predicate::Closure(link) => {
                let path = self.top_down.path(link, args[0], args[1]).unwrap_or_default();
                path.windows(2).map(|pair| claim((**link).clone(), pair.to_vec())).collect()
            }
            &Predicate::Concept(id) | &Predicate::Chosen(id, _) => {
                step.answer = Some(self.top_down.answer(id, self.scene, &args));
                step.weighing = self.top_down.weigh(id, self.scene, &args).filter(|_| go_deeper);
                let (support, goal) = (self.definition(id, &args), (id, args));
                if !support.is_empty() && self.explained.contains(&goal) {
                    step.omitted = Some(Omitted::Repeated);
                    return Vec::new();
                }
                self.explained.extend(go_deeper.then_some(goal));
                support
            }
        }
    }

    fn fill(&self, atom: &Atom, args: &[ObjectId]) -> Option<Vec<ObjectId>> {
        Binding::new(self.scene, args).fill(self.top_down.world, atom).map(|args| args.to_vec())
    }

    fn definition(&mut self, id: ConceptId, args: &[ObjectId]) -> Vec<Claim> {
        let features = match &self.top_down.network[id].definition {
            Definition::Unit(unit) => self.decisive(unit, 0, args),
            Definition::Choice(choice) => self.choice(choice, args),
            Definition::Wide(_) => Vec::new(),
        };
        features.into_iter().unique().map(|feature| (feature.clone(), args.to_vec())).collect()
    }

    /// The fewest inputs that settle whether a unit's margin reaches `bar`, whatever the others are.
    fn decisive<'u>(&mut self, unit: &'u Unit, bar: i64, args: &[ObjectId]) -> Vec<&'u Feature> {
        let fires = self.top_down.margin(unit, self.scene, args) >= bar;
        let threshold = unit.threshold + bar;
        let mut needed = if fires { threshold - unit.lowest_sum() } else { unit.highest_sum() - threshold + 1 };
        let mut agreeing = unit.inputs.iter().enumerate().collect_vec();
        agreeing.retain(|(_, i)| (self.top_down.holds(&i.feature, self.scene, args) == (i.weight > 0)) == fires);
        agreeing.sort_by_key(|(_, input)| Reverse(input.weight.unsigned_abs()));
        agreeing.retain(|(_, input)| {
            let is_needed = needed > 0;
            needed -= i64::from(input.weight).abs();
            is_needed
        });
        agreeing.into_iter().sorted_by_key(|(at, _)| *at).map(|(_, input)| &input.feature).collect()
    }

    /// The inputs that lift the winner to some margin, and those that keep every other value from beating that.
    fn choice<'u>(&mut self, choice: &'u Choice, args: &[ObjectId]) -> Vec<&'u Feature> {
        let margins = choice.units.iter().map(|unit| self.top_down.margin(unit, self.scene, args)).collect_vec();
        let winner = Choice::winner(margins.iter().copied()).0 as usize;
        let others = || (0..margins.len()).filter(|&at| at != winner);
        let least = others().map(|at| margins[at] + i64::from(at < winner)).fold(0, i64::max);
        let bar = least.min(margins[winner]);
        let bar_of = |at: usize| bar + i64::from(at > winner);
        [winner].into_iter().chain(others()).flat_map(|at| self.decisive(&choice.units[at], bar_of(at), args)).collect()
    }

    /// The witness's own claim; or, of an invented concept, the inputs, since rules write those out in its place.
    fn exists(&mut self, quantified: &Quantified, step: &mut Step, wanted: bool) -> Vec<Claim> {
        let witness = self.top_down.witnesses(quantified, self.scene, &step.args, 1).pop();
        let Some(witness) = witness.or_else(|| wanted.then(|| self.near_miss(quantified, &step.args)).flatten()) else {
            return Vec::new();
        };
        let (body, args) = (quantified.opened(step.args.len()), [&step.args[..], &witness].concat());
        step.witness = witness;
        match &body {
            Feature::Holds(atom @ Atom { predicate: Predicate::Concept(id), .. })
                if self.top_down.network[*id].invented
                    && let Some(args) = self.fill(atom, &args)
                    && self.written_out.insert((*id, args.clone())) =>
            {
                self.definition(*id, &args)
            }
            _ => vec![(body, args)],
        }
    }

    /// The first binding that meets the most of what the body requires, if any meets something that others do not.
    fn near_miss(&mut self, quantified: &Quantified, args: &[ObjectId]) -> Option<Vec<ObjectId>> {
        let Feature::Holds(atom @ Atom { predicate: Predicate::Concept(id), .. }) = &quantified.body else {
            return None;
        };
        let (world, scene) = (self.top_down.world, self.scene);
        let Definition::Unit(unit) = &self.top_down.network[*id].definition else { return None };
        let members = |domain| self.top_down.members(domain, scene, None).collect_vec();
        let domains = quantified.locals.iter().map(members).collect_vec();
        domains
            .iter()
            .try_fold(1usize, |ways, some| ways.checked_mul(some.len()).filter(|&all| all <= MISSES_TRIED))?;
        let scored = domains.into_iter().multi_cartesian_product().filter_map(|locals| {
            let inner = Binding { scene, args, locals: &locals }.fill(world, atom)?;
            let required = unit.required(quantified.sign);
            Some((required.filter(|&(part, sign)| self.top_down.holds(part, scene, &inner) == sign).count(), locals))
        });
        let (best, worst) = scored.minmax_by_key(|(met, _)| Reverse(*met)).into_option()?;
        (best.0 > worst.0).then_some(best.1)
    }

    fn quantity(&mut self, quantity: &Quantity, step: &mut Step) -> Vec<Claim> {
        let mut counted: Vec<Claim> = match quantity {
            Quantity::Number(_) | Quantity::Distance(..) => Vec::new(),
            Quantity::Truth(feature) => vec![((**feature).clone(), step.args.clone())],
            Quantity::Count(quantified) => {
                let witnesses = self.top_down.witnesses(quantified, self.scene, &step.args, COUNTED_SHOWN + 1);
                let body = quantified.opened(step.args.len());
                witnesses.into_iter().map(|witness| (body.clone(), [&step.args[..], &witness].concat())).collect()
            }
            Quantity::Mappings { body, arity, among } => {
                let objects = among.iter().map(|&var| Binding::new(self.scene, &step.args).object(var));
                let mappings = objects.permutations(usize::from(*arity));
                let true_ones = mappings.filter(|args| self.top_down.holds(body, self.scene, args));
                true_ones.take(COUNTED_SHOWN + 1).map(|args| ((**body).clone(), args)).collect()
            }
        };
        if counted.len() > COUNTED_SHOWN {
            counted.pop();
            step.omitted = Some(Omitted::Cut);
        }
        counted
    }
}
