//! Deduction: every way in which the phenomenological theory applies to one object.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use scale_core::{Bits, Column, ObjectId, Relation, SceneId, Value, World};
use smallvec::SmallVec;

use crate::clause::{MAX_VARIABLES, Operand, Term, Test};
use crate::error::Result;
use crate::{Error, PredicateId, Theory};

/// The most bindings that are tried for one object.
pub const MAX_BINDINGS: usize = 2_000_000;

pub(crate) const UNBOUND: ObjectId = ObjectId::MAX;
pub(crate) type Binding = [ObjectId; MAX_VARIABLES];
type Args = SmallVec<[ObjectId; 4]>;

/// One use of a clause. Goals are numbered: a predicate of the object itself has the predicate's number.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub goal: usize,
    pub clause: usize,
    pub premises: SmallVec<[usize; 2]>,
    pub binding: Binding,
}

/// The proofs of all that holds of one object.
#[derive(Clone, Debug)]
pub struct Deduction {
    /// The predicates that hold of it.
    pub truths: Bits,
    /// Each step comes after all the steps that prove its premises.
    pub(crate) steps: Vec<Step>,
    goals: usize,
}

impl Deduction {
    /// The predicates that can be proved with only the `known` clauses.
    pub(crate) fn provable(&self, known: &Bits) -> Bits {
        let mut proved = Bits::none(self.goals);
        for step in &self.steps {
            if known.get(step.clause) && step.premises.iter().all(|&premise| proved.get(premise)) {
                proved.insert(step.goal);
            }
        }
        Bits::from_rows(self.truths.len(), proved.ones().take_while(|&goal| goal < self.truths.len()))
    }

    /// The clauses that take part in proving any of `predicates`, perhaps with repeats.
    pub(crate) fn clauses_beneath(&self, predicates: &Bits) -> impl Iterator<Item = usize> {
        let mut needed = Bits::from_rows(self.goals, predicates.ones());
        self.steps.iter().rev().filter_map(move |step| {
            needed.get(step.goal).then_some(())?;
            step.premises.iter().for_each(|&premise| needed.insert(premise));
            Some(step.clause)
        })
    }
}

/// What the data has under one of the theory's observed names.
struct Source<'a> {
    attribute: Option<&'a Column>,
    of_scene: Option<&'a Column>,
    fact: Option<&'a Relation>,
}

/// Applies a theory to the objects of a world.
pub(crate) struct Prover<'a> {
    theory: &'a Theory,
    world: &'a World,
    sources: Vec<Source<'a>>,
}

impl<'a> Prover<'a> {
    pub fn new(theory: &'a Theory, world: &'a World) -> Prover<'a> {
        let source = |name| Source {
            attribute: world.attributes().get(name),
            of_scene: world.scene_attributes().get(name),
            fact: world.relations().get(name),
        };
        Prover { theory, world, sources: theory.observed.iter().map(source).collect() }
    }

    /// The observed names that the world lacks altogether.
    pub fn missing(&self) -> impl Iterator<Item = &'a str> {
        let absent = |source: &Source| source.attribute.is_none() && source.of_scene.is_none() && source.fact.is_none();
        self.sources.iter().positions(absent).map(|at| &*self.theory.observed[at])
    }

    pub fn deduce(&self, focus: ObjectId) -> Result<Deduction> {
        let count = self.theory.predicates.len();
        let mut search = Search {
            prover: self,
            focus,
            scene: self.world.scene_of(focus),
            numbers: FxHashMap::default(),
            answers: vec![None; count],
            steps: Vec::new(),
            tried: 0,
        };
        let mut truths = Bits::none(count);
        for id in self.theory.predicates.iter().positions(|predicate| predicate.arity == 1) {
            if search.prove(id, &[focus])? {
                truths.insert(id);
            }
        }
        Ok(Deduction { truths, steps: search.steps, goals: search.answers.len() })
    }

    /// The value of one side of a comparison, unless it is unknown.
    pub fn value(&self, operand: &Operand, scene: SceneId, binding: &Binding) -> Option<Value> {
        match operand {
            Operand::Term(Term::Constant(value)) => Some(value.clone()),
            Operand::Term(Term::Variable(at)) => Some(self.world.name(binding[*at])),
            Operand::Attribute(name, Some(at)) => self.sources[*name].attribute?.value(binding[*at]),
            Operand::Attribute(name, None) => self.sources[*name].of_scene?.value(scene),
        }
    }

    fn observes(&self, name: usize, scene: SceneId, args: &[ObjectId]) -> bool {
        let source = &self.sources[name];
        let flag = match args {
            [] => source.of_scene.and_then(|column| column.value(scene)),
            [object] => source.attribute.and_then(|column| column.value(*object)),
            _ => None,
        };
        flag == Some(Value::Boolean(true)) || source.fact.is_some_and(|fact| fact.contains(args))
    }
}

/// The state of deduction on one object.
struct Search<'a> {
    prover: &'a Prover<'a>,
    focus: ObjectId,
    scene: SceneId,
    numbers: FxHashMap<(PredicateId, Args), usize>,
    answers: Vec<Option<bool>>,
    steps: Vec<Step>,
    tried: usize,
}

impl Search<'_> {
    fn goal(&mut self, predicate: PredicateId, args: &[ObjectId]) -> usize {
        if args == [self.focus] {
            return predicate;
        }
        *self.numbers.entry((predicate, args.into())).or_insert_with(|| {
            self.answers.push(None);
            self.answers.len() - 1
        })
    }

    fn prove(&mut self, predicate: PredicateId, args: &[ObjectId]) -> Result<bool> {
        let goal = self.goal(predicate, args);
        if let Some(answer) = self.answers[goal] {
            return Ok(answer);
        }
        let mut proved = false;
        for &clause in &self.prover.theory.predicates[predicate].clauses {
            proved |= self.apply(clause, goal, args)?;
        }
        Ok(*self.answers[goal].insert(proved))
    }

    /// Records one step for each different set of premises with which the clause proves the goal.
    fn apply(&mut self, at: usize, goal: usize, args: &[ObjectId]) -> Result<bool> {
        let clause = &self.prover.theory.clauses[at];
        let mut start = [UNBOUND; MAX_VARIABLES];
        start[..args.len()].copy_from_slice(args);
        let mut bindings = vec![start];
        for literal in &clause.body {
            let mut extended = Vec::new();
            for binding in bindings {
                let before = extended.len();
                self.extend(&literal.test, binding, clause.line, &mut extended)?;
                if literal.negated {
                    let refuted = extended.drain(before..).next().is_some();
                    extended.extend((!refuted).then_some(binding));
                }
            }
            bindings = extended;
        }
        let mut steps = Vec::new();
        for &binding in &bindings {
            let premise = |(id, terms)| self.ground(terms, &binding).map(|args| self.goal(id, &args));
            steps.push(Step { goal, clause: at, premises: clause.premises().filter_map(premise).collect(), binding });
        }
        steps.sort_by(|a, b| a.premises.cmp(&b.premises));
        steps.dedup_by(|a, b| a.premises == b.premises);
        self.steps.append(&mut steps);
        Ok(!bindings.is_empty())
    }

    /// Adds every extension of `binding` under which a test holds.
    fn extend(&mut self, test: &Test, mut binding: Binding, line: u32, found: &mut Vec<Binding>) -> Result<()> {
        self.tried += 1;
        if self.tried > MAX_BINDINGS {
            let cause = format!("gave up after {MAX_BINDINGS} bindings for one object: tie the variables with facts");
            return Err(Error::at(line, cause));
        }
        let Some(free) = test.variables().find(|&at| binding[at] == UNBOUND) else {
            found.extend(self.holds(test, &binding)?.then_some(binding));
            return Ok(());
        };
        for object in self.candidates(test, &binding, free) {
            binding[free] = object;
            self.extend(test, binding, line, found)?;
        }
        Ok(())
    }

    /// What a free variable may be: its place in the matching tuples of a fact, or else anything in the scene.
    fn candidates(&self, test: &Test, binding: &Binding, free: usize) -> Vec<ObjectId> {
        let joined = || {
            let Test::Observed(name, terms) = test else { return None };
            let fact = self.prover.sources[*name].fact.filter(|fact| fact.arity() == terms.len())?;
            let known = |(place, term)| Some((place, self.object(term, binding).filter(|&o| o != UNBOUND)?));
            let (place, object) = terms.iter().enumerate().find_map(known)?;
            let wanted = terms.iter().position(|term| *term == Term::Variable(free))?;
            Some(fact.with(place, object).map(|tuple| tuple[wanted]).sorted_unstable().dedup().collect())
        };
        joined().unwrap_or_else(|| self.prover.world.objects(self.scene).collect())
    }

    fn holds(&mut self, test: &Test, binding: &Binding) -> Result<bool> {
        Ok(match test {
            Test::Defined(id, terms) => self.ground(terms, binding).map_or(Ok(false), |args| self.prove(*id, &args))?,
            Test::Observed(name, terms) => {
                self.ground(terms, binding).is_some_and(|args| self.prover.observes(*name, self.scene, &args))
            }
            Test::Compare(left, operator, right) => {
                let value = |operand| self.prover.value(operand, self.scene, binding);
                value(left).zip(value(right)).is_some_and(|(left, right)| operator.holds(&left, &right))
            }
        })
    }

    fn object(&self, term: &Term, binding: &Binding) -> Option<ObjectId> {
        match term {
            Term::Variable(at) => Some(binding[*at]),
            Term::Constant(value) => self.prover.world.object(self.scene, value),
        }
    }

    fn ground(&self, terms: &[Term], binding: &Binding) -> Option<Args> {
        terms.iter().map(|term| self.object(term, binding)).collect()
    }
}
