//! Probes: unlabelled tuples on which a concept's definition might be wrong.
//!
//! Random tuples are nearly all plain negatives, so probes come from where rare cases are: the tuples that a definition
//! accepts or misses by one condition, the true examples of other concepts, and the neighbours of its own examples.

use itertools::Itertools;
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashSet;
use scale_core::{Bits, Concept, ConceptId, Domain, Examples, Feature, ObjectId, SceneId, Tuples, Unit};

use crate::study::{Study, Tuple, table, tuple};

/// The most rows that a step of a join may hold.
const JOIN_LIMIT: usize = 1 << 14;
/// The most scenes that are searched for one kind of rare tuple.
const SEARCHED_SCENES: usize = 512;
/// The most conditions of one unit whose lookalikes are sought.
const CONDITIONS: usize = 8;

type Goals = Vec<(Feature, bool)>;

/// About `wanted` different tuples for a concept, none of them in `taken`, in random order. The cases of its own
/// definition are sought, and those of the `leads`.
pub(crate) fn probes(
    study: &Study,
    id: ConceptId,
    leads: &[&Unit],
    taken: FxHashSet<Tuple>,
    wanted: usize,
    random: &mut ChaCha8Rng,
) -> Vec<Tuple> {
    let concept = &study.network[id];
    let mut search = Search::new(study, concept, study.examples(id), taken, random);
    if concept.arity() <= 1
        && search.members.iter().all(|members| members.count() <= 2 * wanted + 2 * search.taken.len())
    {
        search.enumerate();
    } else {
        search.explore(leads, wanted);
    }
    search.found.shuffle(search.random);
    search.found
}

struct Search<'a> {
    study: &'a Study<'a>,
    concept: &'a Concept,
    /// The objects that may fill each place.
    members: Vec<Bits>,
    /// Whether one object may fill two places, as it does in some example of a concept of the same shape.
    repeats: bool,
    positives: Vec<Tuple>,
    negatives: Vec<Tuple>,
    taken: FxHashSet<Tuple>,
    found: Vec<Tuple>,
    random: &'a mut ChaCha8Rng,
}

impl<'a> Search<'a> {
    fn new(
        study: &'a Study,
        concept: &'a Concept,
        examples: Option<&Examples>,
        taken: FxHashSet<Tuple>,
        random: &'a mut ChaCha8Rng,
    ) -> Search<'a> {
        let labelled = |sign: bool| {
            let rows = examples.into_iter().flat_map(|examples| (0..examples.len()).map(move |row| (examples, row)));
            let rows = rows.filter(|(examples, row)| (examples.is_choice() || examples.labels[*row] == 1) == sign);
            rows.map(|(examples, row)| tuple(&examples.tuples, row)).collect()
        };
        let repeats = study.repeats(concept.arity());
        let members = (0..concept.arity()).map(|place| members(study, concept, examples, place)).collect();
        let (positives, negatives) = (labelled(true), labelled(false));
        Search { study, concept, members, repeats, positives, negatives, taken, found: Vec::new(), random }
    }

    /// Every tuple of a concept with one argument or none.
    fn enumerate(&mut self) {
        let world = self.study.world;
        let all: Vec<Tuple> = match self.members.first() {
            Some(members) => members.ones().map(|o| (world.scene_of(o as u32), [o as u32][..].into())).collect(),
            None => (0..world.scene_count() as SceneId).map(|scene| (scene, Default::default())).collect(),
        };
        all.into_iter().for_each(|tuple| _ = self.keep(tuple));
    }

    fn explore(&mut self, leads: &[&Unit], wanted: usize) {
        let share = |percent: usize| (wanted * percent).div_ceil(100);
        self.repeat(share(25), Search::borrowed);
        let mut cases = self.concept.definition.units().iter().take(CONDITIONS).flat_map(cases).collect_vec();
        cases.extend(leads.iter().map(|lead| (lead.required(true).map(|(it, sign)| (it.clone(), sign)).collect(), 2)));
        cases.retain(|(goals, _)| !goals.is_empty());
        let parts: usize = cases.iter().map(|(_, parts)| parts).sum();
        for (goals, own) in &cases {
            self.solve(goals, (share(45) * own).div_ceil(parts));
        }
        self.repeat(share(30), Search::neighbour);
        self.repeat(wanted.saturating_sub(self.found.len()).max(share(5)), Search::any);
    }

    /// Tries one way of making tuples until it has given `count` new ones, or mostly fails.
    fn repeat(&mut self, count: usize, make: impl Fn(&mut Self) -> Option<Tuple>) {
        let goal = self.found.len() + count;
        for _ in 0..8 * count {
            if make(self).is_some_and(|tuple| self.keep(tuple)) && self.found.len() >= goal {
                return;
            }
        }
    }

    fn fits(&self, (_, args): &Tuple) -> bool {
        args.iter().zip(&self.members).all(|(&object, members)| members.get(object as usize))
            && (self.repeats || args.iter().tuple_combinations().all(|(a, b)| a != b))
    }

    fn keep(&mut self, tuple: Tuple) -> bool {
        let is_new = self.fits(&tuple) && self.taken.insert(tuple.clone());
        self.found.extend(is_new.then_some(tuple));
        is_new
    }

    fn any_object(&mut self, scene: SceneId, place: usize) -> Option<ObjectId> {
        let objects = self.study.world.objects(scene);
        let start = self.random.random_range(0..objects.len().max(1)) as u32 + objects.start;
        let tries = (0..8).map(|_| self.random.random_range(objects.start..objects.end.max(start + 1)));
        let mut all = tries.chain(start..objects.end).chain(objects.start..start);
        all.find(|object| objects.contains(object) && self.members[place].get(*object as usize))
    }

    fn any(&mut self) -> Option<Tuple> {
        let scene = self.random.random_range(0..self.study.world.scene_count().max(1)) as SceneId;
        Some((scene, (0..self.concept.arity()).map(|place| self.any_object(scene, place)).collect::<Option<_>>()?))
    }

    /// The objects of a true example of any concept, in some order, made up to the right number.
    fn borrowed(&mut self) -> Option<Tuple> {
        let arity = self.concept.arity();
        let lenders = [(); 3].map(|()| self.study.data.concepts.choose(self.random));
        let lender = lenders.into_iter().flatten().min_by_key(|lender| lender.arity().abs_diff(arity))?;
        let first = lender.labels.partition_point(|&label| label == 0).min(lender.len() - 1);
        let (scene, mut args) = tuple(&lender.tuples, self.random.random_range(first..lender.len()));
        while args.len() < arity {
            args.push(self.any_object(scene, args.len())?);
        }
        if lender.arity() != arity || self.random.random_bool(0.4) {
            args.shuffle(self.random);
        }
        args.truncate(arity);
        Some((scene, args))
    }

    /// An example or a probe with its arguments in another order, or with one of them changed.
    fn neighbour(&mut self) -> Option<Tuple> {
        let sources = [&self.positives, &self.positives, &self.positives, &self.negatives, &self.found];
        let (scene, mut args) = sources.choose(self.random)?.choose(self.random)?.clone();
        let (place, other) = (self.random.random_range(0..args.len()), *args.choose(self.random)?);
        match self.random.random_range(0..10) {
            0 => args.shuffle(self.random),
            1 => args[place] = other,
            2..7 if !self.study.world.relations().is_empty() => args[place] = self.wander(other)?,
            _ => args[place] = self.any_object(scene, place)?,
        }
        Some((scene, args))
    }

    /// Where a few steps along facts lead from an object.
    fn wander(&mut self, mut object: ObjectId) -> Option<ObjectId> {
        for _ in 0..self.random.random_range(1..=3) {
            let places =
                self.study.world.relations().values().flat_map(|fact| (0..fact.arity()).map(move |at| (fact, at)));
            let ways = places.map(|(fact, at)| fact.with(at, object)).filter(|tuples| tuples.len() > 0).collect_vec();
            let mut tuples = ways.choose(self.random)?.clone();
            let linked = tuples.nth(self.random.random_range(0..tuples.len()))?;
            object = *linked
                .iter()
                .filter(|&&other| other != object)
                .collect_vec()
                .choose(self.random)
                .map_or(&object, |o| *o);
        }
        Some(object)
    }

    /// Adds about `count` tuples that meet the goals: from whole scenes where joins allow, and else near known tuples.
    fn solve(&mut self, goals: &Goals, count: usize) {
        let before = self.found.len();
        if self.concept.arity() <= 3 {
            self.search_scenes(goals, count);
        }
        let left = count.saturating_sub(self.found.len() - before);
        for place in (0..self.concept.arity()).filter(|_| left > 0 && self.concept.arity() > 1) {
            self.vary(goals, place, left.div_ceil(self.concept.arity()));
        }
    }

    /// Searches ever more scenes until they yield enough.
    fn search_scenes(&mut self, goals: &Goals, count: usize) {
        let all = self.study.world.scene_count();
        let scenes = rand::seq::index::sample(self.random, all, all.min(SEARCHED_SCENES)).into_vec();
        let (mut start, mut step, goal) = (0, 1, self.found.len() + count);
        while start < scenes.len() && self.found.len() < goal {
            let batch = &scenes[start..scenes.len().min(start + step)];
            let bound =
                Tuples { scenes: batch.iter().map(|&scene| scene as SceneId).sorted().collect(), places: Vec::new() };
            let Some(solved) =
                self.study.evaluator.solve_within(self.study.network, goals, &bound, &self.concept.domains, JOIN_LIMIT)
            else {
                return;
            };
            // Where there are plenty, one scene is not left to stand for all.
            let most = if all > 1 && start == 0 { count.div_ceil(4) } else { goal - self.found.len() };
            self.keep_some(&solved.tuples, most);
            (start, step) = (start + step, step * if solved.tuples.len() > JOIN_LIMIT / 8 { 1 } else { 4 });
        }
    }

    /// Frees one place of some examples and probes, and fills it so that the goals hold.
    fn vary(&mut self, goals: &Goals, place: usize, count: usize) {
        let (arity, last) = (self.concept.arity(), self.concept.arity() - 1);
        let mut seeds = self.positives.choose_multiple(self.random, count).cloned().collect_vec();
        seeds.extend(self.found.choose_multiple(self.random, count).cloned());
        let mut bound = table(arity, &seeds);
        bound.places.swap_remove(place);
        let mut mapping = (0..arity as u8).collect_vec();
        mapping.swap(place, last);
        let goals = goals.iter().map(|(feature, sign)| (feature.map_args(&mapping), *sign)).collect_vec();
        let domain = &self.concept.domains[place..=place];
        if let Some(mut solved) =
            self.study.evaluator.solve_within(self.study.network, &goals, &bound, domain, JOIN_LIMIT)
        {
            solved.tuples.places.swap(place, last);
            self.keep_some(&solved.tuples, count);
        }
    }

    fn keep_some(&mut self, tuples: &Tuples, count: usize) {
        let goal = self.found.len() + count;
        for row in rand::seq::index::sample(self.random, tuples.len(), tuples.len().min(4 * count)) {
            if self.keep(tuple(tuples, row)) && self.found.len() >= goal {
                return;
            }
        }
    }
}

/// The ways in which a unit is decided, each with its parts of the probes: by all that one answer requires, and by each
/// of those conditions failing alone. A unit that requires nothing is explored through each of its inputs.
fn cases(unit: &Unit) -> Vec<(Goals, usize)> {
    let owned = |(feature, sign): (&Feature, bool)| (feature.clone(), sign);
    let answer = unit.required(true).count() >= unit.required(false).count();
    let required: Goals = unit.required(answer).map(owned).collect();
    let lookalike = |at: usize| {
        let mut goals = required.clone();
        goals[at].1 ^= true;
        (goals, 1)
    };
    let free = unit.literals().map(owned).filter(|(feature, _)| required.iter().all(|goal| goal.0 != *feature));
    let mut cases = free.map(|goal| ([&required[..], &[goal]].concat(), 1)).take(CONDITIONS).collect_vec();
    cases.extend((0..required.len().min(CONDITIONS)).map(lookalike));
    cases.extend((!required.is_empty()).then(|| (required.clone(), if answer { required.len() } else { 1 })));
    cases
}

/// The objects that may fill a place. An example can name a declared object or a number, and nothing else.
fn members(study: &Study, concept: &Concept, examples: Option<&Examples>, place: usize) -> Bits {
    let world = study.world;
    if concept.domains[place] != Domain::Anything {
        return world.members(&concept.domains[place]);
    }
    let is_declared = |object: &ObjectId| world.declared().get(*object as usize);
    let takes_objects = examples.is_none_or(|examples| examples.tuples.places[place].iter().any(is_declared));
    let fits =
        |object: ObjectId| if is_declared(&object) { takes_objects } else { world.names().number(object).is_some() };
    Bits::from_fn(world.object_count(), |object| fits(object as ObjectId))
}
