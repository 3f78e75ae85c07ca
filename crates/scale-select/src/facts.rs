//! What can be said of a concept's arguments through one given fact, or through the attributes of some other object.

use std::cell::LazyCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use scale_core::{Atom, Comparison, Domain, Feature, Name, Predicate, Property, Quantified, Quantity, Relation};
use scale_core::{Term, Tuples, Var, World};

use crate::vocabulary::Profile;
use crate::{Level, Proposal, Sort, Vocabulary};

/// The most combinations of constants that are tried in one pattern.
const MOST_CONSTANTS: usize = 48;
/// The most patterns of one fact.
const MOST_PATTERNS: usize = 400;

/// The most tuples that may share an object, on average, in a place that examples enter by again and again.
const MOST_SHARING: usize = 64;

/// What fills one place of a fact.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Filler {
    Arg(u8),
    Constant,
    Local,
}

/// A given fact, and what occurs in each of its places.
#[derive(Clone, Debug)]
pub struct Fact<'w> {
    /// Its name.
    pub name: &'w Name,
    /// Its tuples.
    pub relation: &'w Relation,
    /// What occurs in each place.
    pub sorts: Vec<Sort>,
    /// Whether each place holds so few names, each so often, that a rule might name one.
    pub nameable: Vec<bool>,
}

impl<'w> Fact<'w> {
    /// Every fact of a world.
    pub fn all(world: &'w World) -> Vec<Fact<'w>> {
        world.relations().iter().map(|(name, relation)| Fact::new(world, name, relation)).collect()
    }

    fn new(world: &World, name: &'w Name, relation: &'w Relation) -> Fact<'w> {
        let nameable = |place: usize| {
            let names = relation.tuples().map(|tuple| world.names().code(tuple[place])).unique();
            relation.arity() > 1 && names.take(MOST_CONSTANTS + 1).count() <= MOST_CONSTANTS
        };
        Fact {
            name,
            relation,
            sorts: Sort::of_places(world, relation),
            nameable: (0..relation.arity()).map(nameable).collect(),
        }
    }

    /// Its features at one level, for a concept with these examples.
    pub fn proposals(&self, world: &World, tuples: &Tuples, level: Level) -> Vec<Proposal> {
        let args =
            tuples.places.iter().map(|objects| (objects, LazyCell::new(|| Sort::of(world, objects)))).collect_vec();
        let fillers = |place: usize| {
            let own = &self.sorts[place];
            let fits = args.iter().positions(|(objects, sort)| {
                let mut shared = objects.iter().filter(|&&object| own.members().get(object as usize));
                shared.next().is_some_and(|&first| world.names().number(first).is_none() || own.meets(sort))
            });
            let args = fits.map(|at| Filler::Arg(at as u8));
            [Filler::Local]
                .into_iter()
                .chain(args)
                .chain(self.nameable[place].then_some(Filler::Constant))
                .collect_vec()
        };
        // To enter by a place that many tuples share would look through the whole fact for every example.
        let facts = self.relation.tuples().len();
        let is_narrow = |(filler, sort): (&Filler, &Sort)| {
            let fan = facts / sort.size().max(1);
            matches!(filler, Filler::Arg(_)) && (fan <= MOST_SHARING || tuples.len() <= 4 * sort.size())
        };
        let fillers = (0..self.relation.arity()).map(fillers).collect_vec();
        let patterns = fillers.iter().cloned().multi_cartesian_product().take(16 * MOST_PATTERNS);
        let useful = |pattern: &Vec<Filler>| {
            let count = |filler| pattern.iter().filter(|&&other| other == filler).count();
            let args: Vec<_> =
                pattern.iter().filter_map(|f| if let Filler::Arg(at) = f { Some(at) } else { None }).collect();
            let simple = count(Filler::Local) == 0 && args.iter().all_unique();
            let is_cheap = count(Filler::Local) == 0 || pattern.iter().zip(&self.sorts).any(is_narrow);
            // Counting the objects of other examples that share a category is only a way to name the category.
            let is_detour = pattern[0] == Filler::Local
                && fillers[0].iter().any(|filler| matches!(filler, Filler::Arg(_)) && !pattern.contains(filler))
                && (1..pattern.len()).all(|at| self.nameable[at] && 2 * self.sorts[at].size() < self.sorts[0].size());
            (!args.is_empty() && is_cheap && !is_detour || world.scene_count() > 1)
                && count(Filler::Constant) <= 3
                && match level {
                    Level::Direct => simple && count(Filler::Constant) <= 1,
                    Level::Quantified => !simple || count(Filler::Constant) > 1,
                    Level::Derived => count(Filler::Local) > 0 && count(Filler::Constant) <= 1,
                }
        };
        patterns.filter(useful).take(MOST_PATTERNS).flat_map(|pattern| self.instances(world, &pattern, level)).collect()
    }

    /// A pattern with each combination of constants that occurs.
    fn instances(&self, world: &World, pattern: &[Filler], level: Level) -> Vec<Proposal> {
        let places = |filler| pattern.iter().positions(move |&other| other == filler);
        let named = places(Filler::Constant).collect_vec();
        let constants =
            |tuple: &&'w [u32]| named.iter().fold(0, |key, &at| key << 32 | u128::from(world.names().code(tuple[at])));
        let looked_at = if pattern.contains(&Filler::Constant) { usize::MAX } else { 1 };
        // Constants that one tuple alone has could only name their own example.
        let (mut seen, needed) = (FxHashMap::<u128, usize>::default(), looked_at.min(2));
        let distinct = self.relation.tuples().take(looked_at).filter(|tuple| {
            let count = seen.entry(constants(tuple)).or_default();
            *count += 1;
            *count == needed
        });
        let samples: Vec<_> = distinct.take(4 * MOST_CONSTANTS + 1).collect();
        let bits = if looked_at > 1 { 1.0 + (samples.len().max(1) as f64).log2() } else { 0.0 };
        let locals: Vec<Domain> = places(Filler::Local).map(|at| self.sorts[at].domain.clone()).collect();
        let instance = |tuple: &&[u32]| {
            let mut next_local = (0..).map(Var::Local);
            let term = |(filler, &object)| match filler {
                &Filler::Arg(at) => Term::Var(Var::Arg(at)),
                Filler::Local => Term::Var(next_local.next().expect("the range is endless")),
                Filler::Constant => Term::Constant(world.name(object).into()),
            };
            let terms = pattern.iter().zip(tuple.iter()).map(term).collect();
            let body = Feature::Holds(Atom { predicate: Predicate::Fact(self.name.clone()), terms });
            if locals.is_empty() {
                return Proposal::Feature(body, bits);
            }
            quantify(Quantified { locals: locals.clone(), body, sign: true }, level, bits)
        };
        if samples.len() > 4 * MOST_CONSTANTS { Vec::new() } else { samples.iter().map(instance).collect() }
    }
}

fn quantify(quantified: Quantified, level: Level, bits: f64) -> Proposal {
    match level {
        Level::Derived => Proposal::Scale(vec![(1, Quantity::Count(quantified.into()))], bits + 3.5),
        _ => Proposal::Feature(Feature::Exists(quantified.into()), bits + 2.5),
    }
}

/// Tests of the attributes of any object of one type, to be put under a quantifier.
#[derive(Clone, Debug)]
pub struct Kind {
    /// The objects.
    pub domain: Domain,
    profiles: Vec<Profile>,
    /// Tests of `Arg(0)`.
    tests: Vec<Feature>,
}

impl Kind {
    /// Every type of a world, and its untyped objects.
    pub fn all(world: &World) -> Vec<Kind> {
        let type_of = |object: &u32| world.attributes().get(World::TYPE).map_or(0, |types| types.code(*object));
        let objects = world.declared().ones().map(|object| object as u32).sorted_by_key(type_of).collect::<Vec<_>>();
        objects.chunk_by(|a, b| type_of(a) == type_of(b)).take(32).map(|objects| Kind::new(world, objects)).collect()
    }

    fn new(world: &World, objects: &[u32]) -> Kind {
        let profile =
            |(name, column): (&Name, _)| Profile::new(Property::Attribute(Var::Arg(0), name.clone()), column, objects);
        let profiles: Vec<Profile> = world.attributes().iter().filter_map(profile).collect();
        let mut tests = Vec::new();
        for (profile, proposal) in
            profiles.iter().flat_map(|profile| profile.tests().take(24).map(move |test| (profile, test)))
        {
            match (proposal, world.column(&profile.property)) {
                (Proposal::Feature(feature, _), _) => tests.push(feature),
                (Proposal::Scale(sum, _), Some(column)) => {
                    let codes = column.number_codes();
                    let bounds =
                        codes.clone().skip(1).step_by(codes.len().div_ceil(16)).filter_map(|c| column.decode_number(c));
                    tests.extend(bounds.map(|bound| Feature::Compare(sum.clone(), Comparison::AtLeast, bound)));
                }
                _ => {}
            }
        }
        Kind { domain: world.domain_of(objects[0]), profiles, tests }
    }

    /// Tests of `var`, alone and against the same attribute of each argument in `vocabulary`.
    pub fn tests(&self, var: Var, vocabulary: &Vocabulary) -> (Vec<Feature>, Vec<Feature>) {
        let alone = self.tests.iter().map(|test| test.rename(&|_| var)).collect();
        let mut compared = Vec::new();
        for (own, other) in self.profiles.iter().cartesian_product(&vocabulary.profiles) {
            if own.property == other.property.rename(&|_| Var::Arg(0)) {
                let property = own.property.rename(&|_| var);
                if own.range.is_some() && other.range.is_some() {
                    let difference = vec![(1, Quantity::Number(property.clone())), (-1, other.number())];
                    let least = f64::MIN_POSITIVE;
                    compared.push(Feature::Compare(
                        difference.clone(),
                        Comparison::AtLeast,
                        scale_core::Number::Real(least),
                    ));
                    compared.push(Feature::Compare(difference, Comparison::AtMost, scale_core::Number::Real(-least)));
                }
                if !own.is_boolean() {
                    compared.push(Feature::Same(other.property.clone(), property));
                }
            }
        }
        (alone, compared)
    }

    /// Those tests under a quantifier or a count. Tests of the object alone say nothing where there is one scene.
    pub fn proposals(&self, world: &World, vocabulary: &Vocabulary, level: Level) -> Vec<Proposal> {
        let (alone, compared) = self.tests(Var::Local(0), vocabulary);
        let whole_scene = vocabulary.domains.is_empty();
        let signs: &[bool] = match level {
            Level::Direct => &[],
            Level::Quantified => &[true, false],
            Level::Derived => &[true],
        };
        let alone = alone.into_iter().filter(|_| world.scene_count() > 1 && (whole_scene || level == Level::Derived));
        let bodies = alone.take(256).chain(compared).cartesian_product(signs);
        bodies
            .map(|(body, &sign)| quantify(Quantified { locals: vec![self.domain.clone()], body, sign }, level, 1.5))
            .collect()
    }
}
