//! Numbers the objects of all scenes, and lays their attributes and facts out as a [`World`].

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;

use super::symbols::{Rank, Ranks};
use super::{Fault, SceneRecord, Symbol};
use crate::{Bits, Column, MAX_VARIABLES, Name, ObjectId, Origin, Relation, SceneId, World};

/// The most cells of all attributes together. An attribute has one for each row from the first that sets it to the last.
const MAX_CELLS: usize = 1 << 30;

/// The numbers of the scenes and of their members.
pub(super) struct Numbering<'a> {
    pub ranks: Ranks<'a>,
    scenes: Vec<SceneRecord>,
    scene_ids: Vec<Option<SceneId>>,
    starts: Vec<ObjectId>,
    members: Vec<Rank>,
    declared: Bits,
}

impl<'a> Numbering<'a> {
    /// `values` has the scene and the value of each argument of an example that is no text.
    pub fn new(
        ranks: Ranks<'a>,
        scenes: Vec<SceneRecord>,
        values: impl IntoIterator<Item = (Option<Symbol>, Symbol)>,
    ) -> Result<Numbering<'a>, Fault> {
        let scenes = distinct(scenes, &ranks)?;
        let mut scene_ids = vec![None; ranks.end()];
        (0..).zip(&scenes).for_each(|(id, scene)| scene_ids[scene.name.index()] = Some(id));
        let (members, declared) = Default::default();
        let mut numbering = Numbering { ranks, scenes, scene_ids, starts: vec![0], members, declared };
        let mut extras = vec![Vec::new(); numbering.scenes.len()];
        for (scene, value) in values {
            numbering.scene(scene).into_iter().for_each(|scene| extras[scene as usize].push(value));
        }
        numbering.number_members(&extras);
        Ok(numbering)
    }

    fn number_members(&mut self, extras: &[Vec<Symbol>]) {
        let (mut own, mut declared) = (Vec::new(), Vec::new());
        let mut last_scene = vec![usize::MAX; self.ranks.end()];
        for (at, (scene, extras)) in self.scenes.iter().zip(extras).enumerate() {
            let values = scene.facts().iter().flat_map(|facts| &facts.cells).chain(extras);
            let all = scene.objects.iter().map(|name| (name, true)).chain(values.map(|name| (name, false)));
            let new = all.filter(|(name, _)| std::mem::replace(&mut last_scene[name.index()], at) != at);
            own.extend(new.map(|(&name, declared)| (self.ranks.of(name), declared)));
            own.sort_unstable_by_key(|member| member.0);
            declared.extend(own.iter().map(|member| member.1));
            self.members.extend(own.drain(..).map(|member| member.0));
            self.starts.push(self.members.len() as ObjectId);
        }
        self.declared = declared.into_iter().collect();
    }

    pub fn scene_count(&self) -> usize {
        self.scenes.len()
    }

    pub fn scene_names(&self) -> impl Iterator<Item = Name> {
        self.scenes.iter().map(|scene| self.ranks.symbols.name(scene.name))
    }

    pub fn object_names(&self, scene: SceneId) -> impl Iterator<Item = Name> {
        self.scenes[scene as usize].objects.iter().map(|&object| self.ranks.symbols.name(object))
    }

    /// The scene of that name, or the only one.
    #[inline]
    pub fn scene(&self, name: Option<Symbol>) -> Option<SceneId> {
        name.map_or((self.scenes.len() == 1).then_some(0), |name| self.scene_ids[name.index()])
    }

    /// The object or value that an example's argument stands for. A text must name a declared object.
    #[inline]
    pub fn argument(&self, scene: SceneId, name: Symbol) -> Option<ObjectId> {
        let (start, end) = (self.starts[scene as usize] as usize, self.starts[scene as usize + 1] as usize);
        let object = start + self.members[start..end].binary_search(&self.ranks.of(name)).ok()?;
        (!name.is_text() || self.declared.get(object)).then_some(object as ObjectId)
    }

    pub fn world(mut self) -> Result<World, Fault> {
        let mut layout = Layout::new(&self.ranks);
        let mut ids = vec![0; self.ranks.end()];
        let (mut scene_names, mut scene_of) = (Vec::new(), Vec::with_capacity(self.members.len()));
        for (at, scene) in (0..).zip(std::mem::take(&mut self.scenes)) {
            let objects = self.starts[at as usize]..self.starts[at as usize + 1];
            scene_of.resize(objects.end as usize, at);
            objects.for_each(|object| ids[self.members[object as usize] as usize] = object);
            let id = |name| ids[self.ranks.of(name) as usize];
            layout.add(at, &scene, id)?;
            scene_names.push(self.ranks.symbols.name(scene.name));
        }
        let mut scratch = vec![0; self.ranks.end()];
        let relation =
            |(name, Tuples { arity, cells, .. })| (self.ranks.symbols.name(name), Relation::new(arity, &cells));
        Ok(World {
            scene_names,
            scene_of,
            relations: layout.relations.into_iter().map(relation).collect(),
            attributes: layout.of_objects.encode(&self.ranks, &mut scratch),
            scene_attributes: layout.of_scenes.encode(&self.ranks, &mut scratch),
            names: self.ranks.column(0, self.members, &mut scratch),
            scene_starts: self.starts,
            declared: self.declared,
        })
    }
}

/// The scenes sorted by name, each once.
fn distinct(mut scenes: Vec<SceneRecord>, ranks: &Ranks) -> Result<Vec<SceneRecord>, Fault> {
    scenes.sort_by_key(|scene| ranks.of(scene.name));
    for [first, second] in scenes.array_windows() {
        if first.name == second.name && first.contents() != second.contents() {
            let cause = format!("scene {:?} is defined differently", ranks.symbols.name(first.name));
            return Err(Fault::new(second.origin, cause).against(first.origin));
        }
    }
    scenes.dedup_by_key(|scene| scene.name);
    Ok(scenes)
}

/// Attributes and facts as they are gathered, scene after scene.
struct Layout<'a> {
    ranks: &'a Ranks<'a>,
    of_objects: Attributes,
    of_scenes: Attributes,
    relations: FxHashMap<Symbol, Tuples>,
}

struct Tuples {
    arity: usize,
    cells: Vec<ObjectId>,
    origin: Origin,
}

impl<'a> Layout<'a> {
    fn new(ranks: &'a Ranks) -> Layout<'a> {
        let attributes = || Attributes { slots: vec![0; ranks.end()], columns: Vec::new(), cells: 0 };
        Layout { ranks, of_objects: attributes(), of_scenes: attributes(), relations: FxHashMap::default() }
    }

    fn add(&mut self, at: SceneId, scene: &SceneRecord, id: impl Fn(Symbol) -> ObjectId) -> Result<(), Fault> {
        let (ranks, origin) = (self.ranks, scene.origin);
        let name = |symbol| ranks.symbols.name(symbol);
        let fault = |key, cause| Fault::new(origin, format!("attribute {:?} {cause}", name(key)));
        for &[object, key, value] in &scene.cells {
            self.of_objects.set(id(object), key, ranks.of(value)).map_err(|cause| fault(key, cause))?;
        }
        for &[key, value] in &scene.attributes {
            self.of_scenes.set(at, key, ranks.of(value)).map_err(|cause| fault(key, cause))?;
        }
        for facts in scene.facts() {
            let arity = facts.arity;
            let known = self.relations.entry(facts.name).or_insert(Tuples { arity, cells: Vec::new(), origin });
            let fault = |rest| Fault::new(origin, format!("fact {:?} has {arity} arguments{rest}", name(facts.name)));
            if arity > MAX_VARIABLES {
                return Err(fault(format!(", and the most is {MAX_VARIABLES}")));
            } else if arity != known.arity {
                return Err(fault(format!(" here, but {}", known.arity)).against(known.origin));
            }
            known.cells.extend(facts.cells.iter().map(|&arg| id(arg)));
        }
        Ok(())
    }
}

/// Columns of ranks, which grow to take in each row that is set.
struct Attributes {
    /// For each symbol, one more than the place of its column, or zero.
    slots: Vec<u32>,
    columns: Vec<Growing>,
    cells: usize,
}

struct Growing {
    key: Symbol,
    first_row: u32,
    ranks: VecDeque<Rank>,
}

impl Attributes {
    #[inline]
    fn set(&mut self, row: u32, key: Symbol, value: Rank) -> Result<(), &'static str> {
        let slot = &mut self.slots[key.index()];
        if *slot == 0 {
            self.columns.push(Growing { key, first_row: row, ranks: VecDeque::new() });
            *slot = self.columns.len() as u32;
        }
        let Growing { first_row, ranks, .. } = &mut self.columns[*slot as usize - 1];
        let before = first_row.saturating_sub(row) as usize;
        let after = (row as usize + 1).saturating_sub(*first_row as usize + ranks.len());
        self.cells += before + after;
        if self.cells > MAX_CELLS {
            return Err("passes the limit of 2³⁰ cells for all attributes: write rare attributes as facts");
        }
        (0..before).for_each(|_| ranks.push_front(0));
        (0..after).for_each(|_| ranks.push_back(0));
        *first_row = row.min(*first_row);
        let old = std::mem::replace(&mut ranks[(row - *first_row) as usize], value);
        if old == 0 || old == value { Ok(()) } else { Err("is given two values") }
    }

    fn encode(self, ranks: &Ranks, scratch: &mut [u32]) -> BTreeMap<Name, Column> {
        let encode = |c: Growing| (ranks.symbols.name(c.key), ranks.column(c.first_row, c.ranks.into(), scratch));
        self.columns.into_iter().map(encode).collect()
    }
}
