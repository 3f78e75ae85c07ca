//! Every scene of a data set, stored by columns.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use crate::{Attributes, Bits, Column, Domain, Name, Property, Scene, Value};

/// An object's number, unique across the scenes of a [`World`].
pub type ObjectId = u32;

/// A scene's number in a [`World`].
pub type SceneId = u32;

/// Scenes, objects, attributes and facts.
///
/// Scenes are sorted by name, and the objects of a scene are consecutive and sorted by name, so the numbering does not
/// depend on the order of the input. A value that is an argument of a fact or of an example is numbered among the
/// objects of its scene and is its own name; it is not *declared* and has no attributes.
#[derive(Clone, Debug, Default)]
pub struct World {
    pub(crate) scene_names: Vec<Name>,
    pub(crate) scene_starts: Vec<ObjectId>,
    pub(crate) scene_of: Vec<SceneId>,
    pub(crate) names: Column,
    pub(crate) declared: Bits,
    pub(crate) attributes: BTreeMap<Name, Column>,
    pub(crate) scene_attributes: BTreeMap<Name, Column>,
    pub(crate) relations: BTreeMap<Name, Relation>,
}

impl World {
    /// The attribute that gives an object its type.
    pub const TYPE: &str = "type";

    /// One scene whose objects are the rows of a table. `names` has a name for every row from 0, in rising order.
    pub fn from_table(scene: Name, names: Column, attributes: BTreeMap<Name, Column>) -> World {
        let count = names.rows().end;
        debug_assert!((1..count).all(|row| names.code(row - 1) < names.code(row)));
        World {
            scene_names: vec![scene],
            scene_starts: vec![0, count],
            scene_of: vec![0; count as usize],
            declared: Bits::all(count as usize),
            names,
            attributes,
            ..World::default()
        }
    }

    /// The number of scenes.
    pub fn scene_count(&self) -> usize {
        self.scene_names.len()
    }

    /// The number of objects and values in all scenes.
    pub fn object_count(&self) -> usize {
        self.scene_of.len()
    }

    /// The scene of that name.
    pub fn scene(&self, name: &str) -> Option<SceneId> {
        self.scene_names.binary_search_by(|known| (**known).cmp(name)).ok().map(|at| at as SceneId)
    }

    /// A scene's name.
    pub fn scene_name(&self, scene: SceneId) -> &Name {
        &self.scene_names[scene as usize]
    }

    /// The objects and values of a scene.
    #[inline]
    pub fn objects(&self, scene: SceneId) -> Range<ObjectId> {
        self.scene_starts[scene as usize]..self.scene_starts[scene as usize + 1]
    }

    /// The scene that holds an object.
    #[inline]
    pub fn scene_of(&self, object: ObjectId) -> SceneId {
        self.scene_of[object as usize]
    }

    /// The object or value of that name in a scene.
    pub fn object(&self, scene: SceneId, name: &Value) -> Option<ObjectId> {
        self.object_by_code(scene, self.names.encode(name)?)
    }

    /// The object of a scene whose name has this code in [`World::names`].
    pub fn object_by_code(&self, scene: SceneId, code: crate::Code) -> Option<ObjectId> {
        let Range { start: mut low, end } = self.objects(scene);
        let mut high = end;
        while low < high {
            let middle = low.midpoint(high);
            if self.names.code(middle) < code { low = middle + 1 } else { high = middle }
        }
        (low < end && self.names.code(low) == code).then_some(low)
    }

    /// An object's name.
    pub fn name(&self, object: ObjectId) -> Value {
        self.names.value(object).expect("every object has a name")
    }

    /// The name of every object.
    pub fn names(&self) -> &Column {
        &self.names
    }

    /// The objects that their scene declares, as against mere values.
    pub fn declared(&self) -> &Bits {
        &self.declared
    }

    /// The attributes of objects, by name. Their rows are objects.
    pub fn attributes(&self) -> &BTreeMap<Name, Column> {
        &self.attributes
    }

    /// The attributes of scenes, by name. Their rows are scenes.
    pub fn scene_attributes(&self) -> &BTreeMap<Name, Column> {
        &self.scene_attributes
    }

    /// The given facts, by name.
    pub fn relations(&self) -> &BTreeMap<Name, Relation> {
        &self.relations
    }

    /// The same world without the attributes of objects and the facts that have these names.
    pub fn without(&self, names: &[&Name]) -> World {
        let mut world = self.clone();
        world.attributes.retain(|name, _| !names.contains(&name));
        world.relations.retain(|name, _| !names.contains(&name));
        world
    }

    /// The column that a property reads, unless it is unknown everywhere.
    pub fn column(&self, property: &Property) -> Option<&Column> {
        match property {
            Property::Attribute(_, name) => self.attributes.get(name),
            Property::Identity(_) => Some(&self.names),
            Property::Scene(name) => self.scene_attributes.get(name),
        }
    }

    /// The narrowest domain that holds an object.
    pub fn domain_of(&self, object: ObjectId) -> Domain {
        match self.attributes.get(World::TYPE).and_then(|types| types.value(object)) {
            Some(Value::Text(name)) => Domain::Type(name),
            _ if self.declared.get(object as usize) => Domain::Objects,
            _ => Domain::Anything,
        }
    }

    /// The narrowest domain that holds all of `objects`.
    pub fn common_domain(&self, objects: &[ObjectId]) -> Domain {
        if !objects.iter().all(|&object| self.declared.get(object as usize)) {
            return Domain::Anything;
        }
        match (objects.first(), self.attributes.get(World::TYPE)) {
            (Some(&first), Some(types)) if objects.iter().all(|&o| types.code(o) == types.code(first)) => {
                self.domain_of(first)
            }
            _ => Domain::Objects,
        }
    }

    /// The members of a scene that are mere values.
    pub fn values(&self, scene: SceneId) -> impl Iterator<Item = Value> {
        self.objects(scene).filter(|&object| !self.declared.get(object as usize)).map(|object| self.name(object))
    }

    /// A scene written out as it could have been given.
    pub fn to_scene(&self, id: SceneId) -> Scene {
        let row = |columns: &BTreeMap<Name, Column>, row| {
            Attributes(columns.iter().filter_map(|(name, column)| Some((name.clone(), column.value(row)?))).collect())
        };
        let declared = self.objects(id).filter(|&object| self.declared.get(object as usize));
        let mut scene = Scene::new(self.scene_name(id).clone());
        scene.attributes = row(&self.scene_attributes, id);
        scene.objects = declared.map(|object| (self.name(object), row(&self.attributes, object))).collect();
        for (name, relation) in &self.relations {
            for tuple in self.objects(id).flat_map(|object| relation.with(0, object)) {
                scene.fact(name.clone(), tuple.iter().map(|&object| self.name(object)));
            }
        }
        scene
    }

    /// The members of a domain, in all scenes.
    pub fn members(&self, domain: &Domain) -> Bits {
        match domain {
            Domain::Anything => Bits::all(self.object_count()),
            Domain::Objects => self.declared.clone(),
            Domain::Type(name) => {
                let types = self.attributes.get(World::TYPE);
                match types.and_then(|types| Some((types, types.encode(&Value::Text(name.clone()))?))) {
                    Some((types, code)) => Bits::from_fn(self.object_count(), |o| types.code(o as u32) == code),
                    None => Bits::none(self.object_count()),
                }
            }
        }
    }
}

/// The true tuples of one fact, in all scenes: sorted, without repeats, and indexed by each place on first use.
#[derive(Clone, Debug)]
pub struct Relation {
    arity: usize,
    cells: Vec<ObjectId>,
    indexes: Vec<OnceLock<Index>>,
}

/// The tuples that have each object in one place.
#[derive(Clone, Debug)]
struct Index {
    first: ObjectId,
    starts: Vec<u32>,
    rows: Vec<u32>,
}

impl Relation {
    /// The relation whose tuples are the consecutive runs of `arity` cells. The arity is at least one.
    pub fn new(arity: usize, cells: &[ObjectId]) -> Relation {
        let mut tuples: Vec<&[ObjectId]> = cells.chunks_exact(arity).collect();
        tuples.sort_unstable();
        tuples.dedup();
        Relation { arity, cells: tuples.concat(), indexes: vec![OnceLock::new(); arity] }
    }

    /// The number of arguments.
    pub fn arity(&self) -> usize {
        self.arity
    }

    /// Every tuple, in order.
    pub fn tuples(&self) -> std::slice::ChunksExact<'_, ObjectId> {
        self.cells.chunks_exact(self.arity)
    }

    /// The tuples that have `object` in `place`, in order.
    #[inline]
    pub fn with(&self, place: usize, object: ObjectId) -> impl ExactSizeIterator<Item = &[ObjectId]> + Clone {
        self.rows_with(place, object).iter().map(|&row| self.tuple(row))
    }

    /// Whether `tuple` is true.
    pub fn contains(&self, tuple: &[ObjectId]) -> bool {
        tuple.len() == self.arity && self.rows_with(0, tuple[0]).binary_search_by(|&r| self.tuple(r).cmp(tuple)).is_ok()
    }

    #[inline]
    fn tuple(&self, row: u32) -> &[ObjectId] {
        &self.cells[row as usize * self.arity..][..self.arity]
    }

    #[inline]
    fn rows_with(&self, place: usize, object: ObjectId) -> &[u32] {
        let index = self.indexes[place].get_or_init(|| self.index(place));
        let at = object.wrapping_sub(index.first) as usize;
        match index.starts.get(at..at + 2) {
            Some(&[start, end]) => &index.rows[start as usize..end as usize],
            _ => &[],
        }
    }

    fn index(&self, place: usize) -> Index {
        let objects = || self.tuples().map(|tuple| tuple[place]);
        let (first, last) = (objects().min().unwrap_or(0), objects().max().unwrap_or(0));
        let mut starts = vec![0u32; (last - first) as usize + 2];
        objects().for_each(|object| starts[(object - first) as usize] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut rows = vec![0; self.tuples().len()];
        for (row, object) in objects().enumerate().rev() {
            let start = &mut starts[(object - first) as usize];
            *start -= 1;
            rows[*start as usize] = row as u32;
        }
        Index { first, starts, rows }
    }
}
