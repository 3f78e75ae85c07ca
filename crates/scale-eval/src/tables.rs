//! Tables of a feature over all tuples, which every frame shares.
//!
//! A feature of one variable is a set of objects. One of two is a row of bits for each object, where scenes are small.
//! One that is the same in every scene, as geometry is, is kept for the first scene only, for up to three variables. A
//! concept that facts confine is kept as an indexed relation.

use std::borrow::Cow;
use std::hash::Hash;
use std::sync::{Arc, OnceLock, RwLock};

use rustc_hash::{FxHashMap, FxHashSet};
use scale_core::{Bits, Column, ConceptId, Domain, Feature, Name, Predicate, Property, Relation, Tuples, Var, World};

use crate::columns::{Context, mapping};
use crate::frame::{Frame, Rows, Sweep, reads_any};
use crate::join::contained;
use crate::summary::Summary;

/// The most words in one table of pairs.
const PAIR_TABLE_WORDS: usize = 1 << 18;
/// The most objects in a scene whose uniform features are tabled.
const UNIFORM_OBJECTS: usize = 128;
/// A table is made for a frame this many times smaller, in the hope that others will share it.
const SHARING: usize = 64;
/// A concept this deep is tabled, or else each frame would evaluate the whole chain beneath it again.
const DEEP: u32 = 48;
/// The most rows of a concept's relation, for each object and fact of the world.
const RELATION_GROWTH: usize = 32;

/// Values computed once, by whichever thread first needs each.
pub(crate) struct Memo<K, V>(RwLock<FxHashMap<K, Arc<OnceLock<V>>>>);

impl<K: Clone + Eq + Hash, V: Clone> Memo<K, V> {
    fn new() -> Self {
        Memo(RwLock::default())
    }

    fn get(&self, key: &K) -> Option<V> {
        self.0.read().expect("no thread panics with the lock").get(key).and_then(|cell| cell.get().cloned())
    }

    pub fn get_or_init(&self, key: &K, init: impl FnOnce() -> V) -> V {
        self.get(key).unwrap_or_else(|| {
            let cell = self.0.write().expect("no thread panics with the lock").entry(key.clone()).or_default().clone();
            cell.get_or_init(init).clone()
        })
    }

    fn retain(&mut self, keep: impl Fn(&K) -> bool) {
        self.0.get_mut().expect("no thread panics with the lock").retain(|key, _| keep(key));
    }
}

/// What is the same in every scene.
pub(crate) struct Alike {
    pub names: bool,
    attributes: FxHashSet<Name>,
}

impl Alike {
    fn of(world: &World) -> Option<Alike> {
        let size = (world.scene_count() > 0).then(|| world.objects(0).len() as u32)?;
        let even = (0..world.scene_count() as u32).all(|scene| world.objects(scene).len() as u32 == size);
        (even && size as usize <= UNIFORM_OBJECTS).then_some(())?;
        let later = || size..world.object_count() as u32;
        let repeats = |column: &Column| later().all(|object| column.code(object) == column.code(object - size));
        let declared = |object: u32| world.declared().get(object as usize);
        let typed_alike = world.attributes().get(World::TYPE).is_none_or(repeats);
        (typed_alike && later().all(|object| declared(object) == declared(object - size))).then(|| Alike {
            names: repeats(world.names()),
            attributes: world.attributes().iter().filter(|(_, c)| repeats(c)).map(|(name, _)| name.clone()).collect(),
        })
    }

    pub fn has(&self, property: &Property) -> bool {
        match property {
            Property::Attribute(_, name) => self.attributes.contains(name),
            Property::Identity(_) => self.names,
            Property::Scene(_) => false,
        }
    }
}

pub(crate) struct Tables {
    pub summaries: Memo<ConceptId, Summary>,
    pub wide: crate::wide::WideEvaluator,
    bits: Memo<Feature, Arc<Bits>>,
    relations: Memo<Predicate, Option<Arc<Relation>>>,
    steps: Memo<Predicate, Arc<Relation>>,
    members: Memo<Domain, Option<Arc<Bits>>>,
    /// The rows of tables, by number of variables and by whether they cover only the first scene.
    sweeps: Memo<(u32, bool), Arc<Sweep>>,
    objects: OnceLock<Arc<Tuples>>,
    alike: OnceLock<Option<Alike>>,
    /// The first word of each scene in a table of pairs, and then the length of such a table.
    pair_starts: Vec<usize>,
}

impl Tables {
    pub fn new(world: &World) -> Tables {
        let mut pair_starts = vec![0];
        for size in (0..world.scene_count() as u32).map(|scene| world.objects(scene).len()) {
            pair_starts.push(pair_starts[pair_starts.len() - 1] + size * size.div_ceil(64));
        }
        Tables {
            summaries: Memo::new(),
            wide: Default::default(),
            bits: Memo::new(),
            relations: Memo::new(),
            steps: Memo::new(),
            members: Memo::new(),
            sweeps: Memo::new(),
            objects: OnceLock::new(),
            alike: OnceLock::new(),
            pair_starts,
        }
    }

    pub fn alike(&self, world: &World) -> Option<&Alike> {
        self.alike.get_or_init(|| Alike::of(world)).as_ref()
    }

    pub fn forget(&mut self, stale: &dyn Fn(ConceptId) -> bool) {
        self.summaries.retain(|&id| !stale(id));
        self.wide.forget(stale);
        self.bits.retain(|feature| !reads_any(feature, stale));
        self.relations.retain(|predicate| !predicate.concept().is_some_and(stale));
        self.steps.retain(|predicate| !predicate.concept().is_some_and(stale));
    }
}

/// The feature with its variables renumbered from zero, in their order.
fn compacted(feature: &Feature) -> Feature {
    let args = feature.args();
    feature
        .rename(&|var| if let Var::Arg(at) = var { Var::Arg((args & ((1 << at) - 1)).count_ones() as u8) } else { var })
}

impl Context<'_> {
    /// The members of a domain, or `None` if everything is one.
    pub fn members(self, domain: &Domain) -> Option<Arc<Bits>> {
        let members = || Some(self.world.members(domain)).filter(|members| members.count() < members.len());
        self.tables.members.get_or_init(domain, || members().map(Arc::new))
    }

    /// The rows of a sweep whose object is in a domain.
    pub fn swept_members<'s>(self, sweep: &'s Sweep, domain: &Domain) -> Cow<'s, Bits> {
        self.members(domain).map_or(Cow::Borrowed(sweep.valid()), |members| Cow::Owned(sweep.over(&members)))
    }

    /// One row for each scene, with no variables.
    pub fn scenes(self) -> Tuples {
        Tuples { scenes: (0..self.world.scene_count() as u32).collect(), places: Vec::new() }
    }

    fn all_objects(self) -> Arc<Tuples> {
        let all = || 0..self.world.object_count() as u32;
        let list = || Tuples { scenes: all().map(|o| self.world.scene_of(o)).collect(), places: vec![all().collect()] };
        self.tables.objects.get_or_init(|| Arc::new(list())).clone()
    }

    /// The objects of which a feature of one variable holds.
    fn unary(self, feature: &Feature) -> Arc<Bits> {
        let feature = compacted(feature);
        self.tables
            .bits
            .get_or_init(&feature, || Arc::new(self.computed(&mut Frame::new(self.all_objects()), &feature)))
    }

    /// The column of a deep concept of one or two variables, unless the frame is too small to be worth a table.
    fn listed_if_deep(self, tuples: &Tuples, feature: &Feature) -> Option<Bits> {
        let (room, args) = (tuples.len() * SHARING, feature.args());
        if room < self.world.object_count() || self.depth(feature) < DEEP || self.unit_of(feature).is_none() {
            return None;
        }
        let (first, last) = (tuples.places.get(args.trailing_zeros() as usize)?, &tuples.places[args.ilog2() as usize]);
        let words = self.tables.pair_starts[self.world.scene_count()];
        match args.count_ones() {
            1 => Some(self.unary(feature).pick(first)),
            2 if words <= room.min(PAIR_TABLE_WORDS) && !self.quantifies(feature) => {
                let table = self.table(&compacted(feature), &self.table_rows(2, false), false);
                Some(Bits::from_fn(tuples.len(), |row| {
                    let (scene, objects) = (tuples.scenes[row] as usize, self.world.objects(tuples.scenes[row]));
                    let [a, b] = [first, last].map(|place| (place[row] - objects.start) as usize);
                    table.get(64 * (self.tables.pair_starts[scene] + a * objects.len().div_ceil(64)) + b)
                }))
            }
            _ => None,
        }
    }

    pub fn listed_from_table(self, tuples: &Tuples, feature: &Feature) -> Option<Bits> {
        if let Some(column) = self.listed_if_deep(tuples, feature) {
            return Some(column);
        }
        if tuples.len() * 4 < self.world.object_count() || !self.quantifies(feature) {
            return None;
        }
        let args = feature.args();
        if args.count_ones() == 1 {
            return Some(self.unary(feature).pick(&tuples.places[args.trailing_zeros() as usize]));
        }
        let Feature::Holds(atom) = feature else { return None };
        let places: Vec<_> = mapping(atom)?.iter().map(|&at| &tuples.places[usize::from(at)][..]).collect();
        Some(contained(&*self.relation(&atom.predicate, tuples.len())?, &places, tuples.len()))
    }

    /// All true tuples of a concept that facts confine, unless they are too many or a frame of `rows` is too small.
    pub fn relation(self, predicate: &Predicate, rows: usize) -> Option<Arc<Relation>> {
        let Predicate::Concept(id) = predicate else { return None };
        let arity = self.network[*id].arity();
        let atom = Feature::concept(*id, 0..arity as u8);
        if arity < 2 || rows * SHARING < self.world.object_count() || self.confined(&atom, true) != atom.args() {
            return None;
        }
        self.tables.relations.get_or_init(predicate, || {
            let facts: usize = self.world.relations().values().map(|relation| relation.tuples().len()).sum();
            let limit = RELATION_GROWTH * (facts + self.world.object_count());
            let solutions = self.solve_defined(&atom, true, &self.scenes(), &vec![Domain::Anything; arity], limit)?;
            Some(Arc::new(relation_of(&solutions.tuples)))
        })
    }

    /// All true pairs of a binary predicate, however many.
    pub fn steps(self, predicate: &Predicate) -> Arc<Relation> {
        self.tables.steps.get_or_init(predicate, || {
            let atom = Feature::atom(predicate.clone(), [Var::Arg(0), Var::Arg(1)]);
            Arc::new(relation_of(
                &self.solve_all(&atom, true, &self.scenes(), &[Domain::Anything, Domain::Anything]).tuples,
            ))
        })
    }

    pub fn has_pair_tables(self, frame: &Frame) -> bool {
        let words = self.tables.pair_starts[self.world.scene_count()];
        words <= PAIR_TABLE_WORDS && words <= SHARING * frame.len().div_ceil(64)
    }

    /// Whether the table of pairs that a swept frame would read is already made.
    pub fn has_table(self, frame: &Frame, feature: &Feature) -> bool {
        feature.args().count_ones() == 2
            && self.has_pair_tables(frame)
            && self.tables.bits.get(&compacted(feature)).is_some()
    }

    /// The column of a feature that reads the swept variable, if a table can give it.
    pub fn swept_from_table(self, frame: &mut Frame, feature: &Feature) -> Option<Arc<Bits>> {
        let (args, sweep) = (feature.args(), frame.sweep()?.clone());
        if args.count_ones() == 1 {
            let few = sweep.valid().len() * SHARING < self.world.object_count();
            return (!few).then(|| Arc::new(sweep.over(&self.unary(feature))));
        }
        let uniform = args.count_ones() <= 3 && self.is_uniform(feature);
        if !(uniform || args.count_ones() == 2 && self.has_pair_tables(frame)) {
            return None;
        }
        let rows = self.table_rows(args.count_ones(), uniform);
        let table = self.table(&compacted(feature), &rows, uniform);
        if Arc::ptr_eq(&rows, &sweep) && args.count_ones() as usize == frame.arity() {
            return Some(table);
        }
        let Rows::Swept(_, _, indexes) = &mut frame.rows else { return None };
        let index = indexes.entry((args, uniform)).or_insert_with(|| self.index(&sweep, args, uniform));
        let words = table.words();
        Some(Arc::new(sweep.column(index.iter().map(|&at| words[at as usize]).collect())))
    }

    fn table(self, feature: &Feature, rows: &Arc<Sweep>, uniform: bool) -> Arc<Bits> {
        self.tables.bits.get_or_init(feature, || {
            if !uniform && self.quantifies(feature) {
                let turned = feature.map_args(&[1, 0]);
                if let Some(table) = self.tables.bits.get(&turned) {
                    return Arc::new(self.transposed(&table));
                }
            }
            Arc::new(self.computed(&mut Frame::of_sweep(rows.clone()), feature))
        })
    }

    fn table_rows(self, variables: u32, uniform: bool) -> Arc<Sweep> {
        self.tables.sweeps.get_or_init(&(variables, uniform), || {
            let mut tuples = Tuples::new(variables as usize - 1);
            let first = self.world.objects(0);
            match (uniform, variables) {
                (false, _) => return Arc::new(Sweep::new(self.world, self.all_objects())),
                (true, 2) => first.for_each(|a| tuples.push(0, &[a])),
                (true, _) => itertools::iproduct!(first.clone(), first).for_each(|(a, b)| tuples.push(0, &[a, b])),
            }
            Arc::new(Sweep::new(self.world, Arc::new(tuples)))
        })
    }

    /// The word of a table over the variables in `args` that each block of a sweep reads.
    fn index(self, sweep: &Sweep, args: u64, uniform: bool) -> Vec<u32> {
        let mut places = sweep.tuples.places.iter().enumerate().filter(|(at, _)| args >> at & 1 == 1).map(|p| &p.1[..]);
        let (last, first) = (places.next_back().unwrap_or(&[]), places.next());
        let word = |(&owner, &base): (&u32, &u32)| {
            let scene = sweep.tuples.scenes[owner as usize];
            let objects = self.world.objects(scene);
            let (size, local) = (objects.end - objects.start, |place: &[u32]| place[owner as usize] - objects.start);
            let start = if uniform { 0 } else { self.tables.pair_starts[scene as usize] as u32 };
            start + (first.map_or(0, local) * size + local(last)) * size.div_ceil(64) + (base - objects.start) / 64
        };
        sweep.owners.iter().zip(&sweep.bases).map(word).collect()
    }

    /// A table of pairs with its two variables exchanged.
    fn transposed(self, table: &Bits) -> Bits {
        let mut words = vec![0; table.words().len()];
        for (scene, &start) in (0..self.world.scene_count() as u32).zip(&self.tables.pair_starts) {
            let size = self.world.objects(scene).len();
            let width = size.div_ceil(64);
            for (down, across) in itertools::iproduct!(0..width, 0..width) {
                let rows = |block: usize| block * 64..size.min(block * 64 + 64);
                let mut square = [0; 64];
                rows(down).for_each(|row| square[row % 64] = table.words()[start + row * width + across]);
                Bits::transpose(&mut square);
                rows(across).for_each(|row| words[start + row * width + down] = square[row % 64]);
            }
        }
        Bits::from_words(words, table.len())
    }
}

fn relation_of(tuples: &Tuples) -> Relation {
    let cells = (0..tuples.len()).flat_map(|row| tuples.places.iter().map(move |place| place[row]));
    Relation::new(tuples.arity(), &cells.collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use scale_core::{Concept, DataBuilder, Network, Scene, Unit};

    use super::*;
    use crate::{Evaluator, TopDown};

    #[test]
    fn deep_concepts_answer_from_tables_as_they_do_one_by_one() {
        let mut data = DataBuilder::new();
        for (name, size) in [("small", 5), ("large", 70)] {
            let mut scene = Scene::new(name);
            (0..size).for_each(|n: i64| _ = scene.object(n).set("x", n * n % 7));
            data.scene(scene);
            (0..40).for_each(|n| data.example("pair", name, [n % size, (n * n + 68) % size], true));
        }
        let data = data.finish().unwrap();
        let is = |place, x: i64| Feature::Is(Property::Attribute(Var::Arg(place), "x".into()), x.into());
        for mapping in [[1, 0], [1, 1]] {
            let (mut network, mut below) = (Network::default(), is(0, 1));
            for at in 0..i64::from(DEEP) + 5 {
                let unit = Unit::at_least(2, [(below, at % 3 > 0), (is(0, at % 5), true), (is(1, at % 4), false)]);
                below = Feature::concept(
                    network.push(Concept::new(format!("c{at}"), vec![Domain::Objects; 2], unit)),
                    mapping,
                );
            }
            let (evaluator, tuples) = (Evaluator::new(&data.world), &data.concepts[0].tuples);
            for id in network.ids().skip(DEEP as usize) {
                let mut slow = TopDown::new(&data.world, &network);
                let expected = (0..tuples.len()).map(|row| slow.answer(id, tuples.scenes[row], &tuples.args(row)));
                assert!(evaluator.answers(&network, id, tuples).iter().map(|given| given.answer).eq(expected));
            }
        }
    }
}
