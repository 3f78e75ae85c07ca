//! Finds the few objects that a variable can stand for, by following facts from the variables that are bound.
//!
//! Every result is a superset of the truth, so giving up is always right. The work is capped by what a scan would cost.

use std::collections::BTreeSet;

use scale_core::{
    Atom, Definition, Feature, Network, ObjectId, Predicate, Property, Relation, SceneId, Term, Unit, Var, World,
};
use smallvec::{SmallVec, smallvec};

use super::{Binding, Objects, UNBOUND};

/// How many concepts deep facts are looked for.
const MAX_DEPTH: u8 = 16;

/// Scenes smaller than this are scanned.
const SMALL_SCENE: usize = 16;

/// Sorted objects, or `None` for any at all.
pub(crate) type Candidates = Option<Objects>;

type Places = SmallVec<[Candidates; 4]>;

/// The candidates of each variable.
#[derive(Clone, Default)]
struct Variables {
    args: Places,
    locals: Places,
}

impl Variables {
    fn of(&mut self, var: Var) -> &mut Candidates {
        match var {
            Var::Arg(at) => &mut self.args[at as usize],
            Var::Local(at) => &mut self.locals[at as usize],
        }
    }

    fn open(&self) -> usize {
        self.args.iter().filter(|candidates| candidates.is_none()).count()
    }
}

/// Each method narrows candidates in place, and returns `None` if it finds that no binding is left.
pub(super) struct Narrower<'a> {
    world: &'a World,
    network: &'a Network,
    scene: SceneId,
    /// How many more features may be looked at.
    fuel: usize,
    depth: u8,
}

impl<'a> Narrower<'a> {
    pub fn new(world: &'a World, network: &'a Network, scene: SceneId) -> Narrower<'a> {
        let size = world.objects(scene).len();
        let fuel = if size < SMALL_SCENE || world.relations().is_empty() { 0 } else { size };
        Narrower { world, network, scene, fuel, depth: 0 }
    }

    /// The candidates of each local variable, if `body` is to equal `sign`.
    pub fn locals(mut self, body: &Feature, sign: bool, at: Binding) -> Places {
        if self.fuel == 0 {
            return smallvec![None; at.locals.len()];
        }
        let known = |objects: &[ObjectId]| objects.iter().map(|&o| (o != UNBOUND).then(|| smallvec![o])).collect();
        let mut variables = Variables { args: known(at.args), locals: known(at.locals) };
        match self.feature(body, sign, &mut variables) {
            Some(()) => variables.locals,
            None => smallvec![Some(Objects::new()); at.locals.len()],
        }
    }

    /// The candidates for one step from an object.
    pub fn successors(mut self, step: &Predicate, from: ObjectId) -> Candidates {
        self.step(step, 0, smallvec![from])
    }

    /// The candidates for the other place of a binary predicate.
    fn step(&mut self, step: &Predicate, place: usize, objects: Objects) -> Candidates {
        let mut places = smallvec![None, None];
        places[place] = Some(objects);
        self.predicate(step, true, &mut places).map_or(Some(Objects::new()), |()| places[1 - place].take())
    }

    fn feature(&mut self, feature: &Feature, sign: bool, variables: &mut Variables) -> Option<()> {
        let Some(fuel) = self.fuel.checked_sub(1) else { return Some(()) };
        self.fuel = fuel;
        match (feature, sign) {
            (Feature::Holds(atom), _) => self.atom(atom, sign, variables),
            (Feature::Is(Property::Identity(var), name), true) => {
                restrict(variables.of(*var), Some(smallvec![self.world.object(self.scene, name)?]))
            }
            (&Feature::Same(Property::Identity(a), Property::Identity(b)), true) => {
                [(a, b), (b, a)].into_iter().try_for_each(|(from, to)| {
                    let candidates = variables.of(from).clone();
                    restrict(variables.of(to), candidates)
                })
            }
            (Feature::Exists(quantified), true) => {
                let outer = std::mem::replace(&mut variables.locals, smallvec![None; quantified.locals.len()]);
                let possible = self.feature(&quantified.body, quantified.sign, variables);
                variables.locals = outer;
                possible
            }
            _ => Some(()),
        }
    }

    fn atom(&mut self, atom: &Atom, sign: bool, variables: &mut Variables) -> Option<()> {
        let place = |term: &Term| match term {
            Term::Var(var) => Some(variables.of(*var).clone()),
            Term::Constant(name) => self.world.object(self.scene, name).map(|object| Some(smallvec![object])),
        };
        let Some(mut places) = atom.terms.iter().map(place).collect::<Option<Places>>() else {
            return (!sign).then_some(());
        };
        self.predicate(&atom.predicate, sign, &mut places)?;
        let mut narrowed = atom.terms.iter().zip(places).filter_map(|(term, place)| Some((term.var()?, place)));
        narrowed.try_for_each(|(var, place)| restrict(variables.of(var), place))
    }

    fn predicate(&mut self, predicate: &Predicate, sign: bool, places: &mut Places) -> Option<()> {
        match (predicate, sign) {
            (Predicate::Fact(name), true) => {
                fact(self.world.relations().get(name).filter(|relation| relation.arity() == places.len())?, places)
            }
            (Predicate::Closure(step), true) if places.len() == 2 => self.closure(step, places),
            (Predicate::Concept(id), _) if self.depth < MAX_DEPTH => {
                let Definition::Unit(unit) = &self.network[*id].definition else { return Some(()) };
                let mut variables = Variables { args: std::mem::take(places), locals: Places::new() };
                self.depth += 1;
                let possible = self.unit(unit, sign, &mut variables);
                self.depth -= 1;
                *places = variables.args;
                possible
            }
            _ => Some(()),
        }
    }

    fn closure(&mut self, step: &Predicate, places: &mut Places) -> Option<()> {
        let (from, mut frontier) = match &places[..] {
            [Some(objects), None] => (0, objects.clone()),
            [None, Some(objects)] => (1, objects.clone()),
            _ => return Some(()),
        };
        let mut reached = BTreeSet::new();
        while !frontier.is_empty() {
            let Some(next) = self.step(step, from, frontier) else { return Some(()) };
            frontier = next.into_iter().filter(|&object| reached.insert(object)).collect();
        }
        restrict(&mut places[1 - from], Some(reached.into_iter().collect()))
    }

    /// Follows the inputs that `answer` requires, for as long as they bind more; where it requires none, any input.
    fn unit(&mut self, unit: &Unit, answer: bool, variables: &mut Variables) -> Option<()> {
        if unit.required(answer).next().is_none() {
            return self.any_input(unit, answer, variables);
        }
        let mut waiting: SmallVec<[_; 8]> = unit.required(answer).collect();
        while variables.open() > 0 {
            let (open, mut unfinished) = (variables.open(), SmallVec::new());
            for (feature, sign) in waiting {
                self.feature(feature, sign, variables)?;
                let mut finished = true;
                feature.each_var(&mut |var| finished &= variables.of(var).is_some());
                unfinished.extend((!finished).then_some((feature, sign)));
            }
            if variables.open() == open {
                break;
            }
            waiting = unfinished;
        }
        Some(())
    }

    /// The union of what the inputs allow, if the unit cannot give `answer` with all of them against it.
    fn any_input(&mut self, unit: &Unit, answer: bool, variables: &mut Variables) -> Option<()> {
        if if answer { unit.lowest_sum() >= unit.threshold } else { unit.highest_sum() < unit.threshold } {
            return Some(());
        }
        let mut union: Option<Places> = None;
        for (feature, sign) in unit.literals() {
            let mut branch = variables.clone();
            if self.feature(feature, sign == answer, &mut branch).is_some() {
                union = Some(match union {
                    Some(union) => union.into_iter().zip(branch.args).map(|(a, b)| unite(a, b)).collect(),
                    None => branch.args,
                });
            }
        }
        variables.args = union?;
        Some(())
    }
}

/// Keeps the objects that occur together in a tuple, found through the index of the place with the fewest candidates.
fn fact(relation: &Relation, places: &mut Places) -> Option<()> {
    let bound = places.iter().enumerate().filter_map(|(place, candidates)| Some((place, candidates.as_ref()?)));
    let Some((place, objects)) = bound.min_by_key(|(_, objects)| objects.len()) else { return Some(()) };
    let fits = |tuple: &&[ObjectId]| {
        places.iter().zip(*tuple).all(|(place, object)| place.as_ref().is_none_or(|p| p.binary_search(object).is_ok()))
    };
    let tuples: Vec<&[ObjectId]> =
        objects.iter().flat_map(|&object| relation.with(place, object)).filter(fits).collect();
    for (place, candidates) in places.iter_mut().enumerate() {
        *candidates = Some(sorted(tuples.iter().map(|tuple| tuple[place]).collect()));
    }
    (!tuples.is_empty()).then_some(())
}

fn restrict(candidates: &mut Candidates, to: Candidates) -> Option<()> {
    match (candidates.as_mut(), to) {
        (Some(objects), Some(to)) => objects.retain(|object| to.binary_search(object).is_ok()),
        (None, to) => *candidates = to,
        (Some(_), None) => {}
    }
    candidates.as_ref().is_none_or(|objects| !objects.is_empty()).then_some(())
}

fn unite(a: Candidates, b: Candidates) -> Candidates {
    Some(sorted(a?.into_iter().chain(b?).collect()))
}

fn sorted(mut objects: Objects) -> Objects {
    objects.sort_unstable();
    objects.dedup();
    objects
}
