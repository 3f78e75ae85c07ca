//! Checks scenes and examples given in any order, and numbers them canonically.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::data::locate;
use crate::{Column, Data, Examples, Label, Name, Origin, Quantifier, Relation, Scene, Tuples, Value, World};
use crate::{MAX_ARITY, MAX_VARIABLES};

/// A record that does not fit the rest of the data.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct DataError {
    /// The file and line.
    pub place: String,
    /// What is wrong there.
    pub cause: String,
}

/// One example, with names in place of numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    /// The concept.
    pub concept: Name,
    /// The scene, which may be left out when there is only one.
    pub scene: Option<Name>,
    /// Names of objects, or numbers.
    pub args: Vec<Value>,
    /// The answer, unless the example only asks.
    pub label: Option<Label>,
    /// The declared quantifier.
    pub quantifier: Option<Quantifier>,
}

/// Collects scenes and examples in any order.
#[derive(Debug, Default)]
pub struct DataBuilder {
    sources: Vec<Name>,
    scenes: Vec<(Scene, Origin)>,
    examples: Vec<(Example, Origin)>,
}

impl DataBuilder {
    /// An empty builder.
    pub fn new() -> DataBuilder {
        DataBuilder::default()
    }

    /// Registers a file's name, and returns its number for use in an [`Origin`].
    pub fn source(&mut self, name: impl Into<Name>) -> u32 {
        self.sources.push(name.into());
        self.sources.len() as u32 - 1
    }

    /// Adds a scene.
    pub fn scene(&mut self, scene: Scene) {
        self.scene_at(scene, self.next_origin());
    }

    /// Adds a scene that was read from `origin`.
    pub fn scene_at(&mut self, scene: Scene, origin: Origin) {
        self.scenes.push((scene, origin));
    }

    /// Adds a labelled example.
    pub fn example<V: Into<Value>>(
        &mut self,
        concept: &str,
        scene: &str,
        args: impl IntoIterator<Item = V>,
        label: impl Into<Label>,
    ) {
        let (args, label) = (args.into_iter().map(Into::into).collect(), Some(label.into()));
        let example = Example { concept: concept.into(), scene: Some(scene.into()), args, label, quantifier: None };
        self.example_at(example, self.next_origin());
    }

    /// Adds an example that was read from `origin`.
    pub fn example_at(&mut self, example: Example, origin: Origin) {
        self.examples.push((example, origin));
    }

    fn next_origin(&self) -> Origin {
        Origin { source: u32::MAX, line: (self.scenes.len() + self.examples.len() + 1) as u32 }
    }

    fn error(&self, origin: Origin, cause: String) -> DataError {
        DataError { place: locate(&self.sources, origin), cause }
    }

    /// Checks everything and numbers it.
    pub fn finish(mut self) -> Result<Data, DataError> {
        self.scenes.sort_by(|a, b| a.0.name.cmp(&b.0.name));
        if let Some(pair) = self.scenes.windows(2).find(|p| p[0].0.name == p[1].0.name && p[0].0 != p[1].0) {
            return Err(self.error(pair[1].1, format!("scene {:?} was already defined differently", pair[1].0.name)));
        }
        self.scenes.dedup_by(|a, b| a.0.name == b.0.name);
        let world = self.world()?;
        let concepts = self.concepts(&world)?;
        Ok(Data { world: Arc::new(world), concepts, sources: self.sources })
    }

    fn scene_of(&self, example: &Example, origin: Origin) -> Result<usize, DataError> {
        match &example.scene {
            None if self.scenes.len() == 1 => Ok(0),
            None => Err(self.error(origin, format!("the example names none of the {} scenes", self.scenes.len()))),
            Some(name) => (self.scenes.binary_search_by(|known| known.0.name.cmp(name)))
                .map_err(|_| self.error(origin, format!("there is no scene {name:?}"))),
        }
    }

    fn world(&self) -> Result<World, DataError> {
        let mut members: Vec<Vec<&Value>> = (self.scenes.iter())
            .map(|(scene, _)| scene.objects.keys().chain(scene.facts.values().flatten().flatten()).collect())
            .collect();
        for (example, origin) in &self.examples {
            members[self.scene_of(example, *origin)?].extend(example.args.iter().filter(|arg| arg.text().is_none()));
        }
        let mut world = World { scene_starts: vec![0], ..World::default() };
        let (mut names, mut declared) = (Vec::new(), Vec::new());
        let (mut attributes, mut own) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        let mut facts = BTreeMap::<&Name, (usize, Vec<u32>)>::new();
        for (at, ((scene, origin), mut members)) in (0..).zip(self.scenes.iter().zip(members)) {
            members.sort_unstable();
            members.dedup();
            let first = names.len() as u32;
            for (object, &name) in (first..).zip(&members) {
                names.push((object, name.clone()));
                declared.push(scene.objects.contains_key(name));
                for (key, value) in scene.objects.get(name).into_iter().flat_map(|a| &a.0) {
                    attributes.entry(key).or_default().push((object, value.clone()));
                }
            }
            scene.attributes.0.iter().for_each(|(key, value)| own.entry(key).or_default().push((at, value.clone())));
            for (name, args) in scene.facts.iter().flat_map(|(name, rows)| rows.iter().map(move |row| (name, row))) {
                if args.is_empty() {
                    own.entry(name).or_default().push((at, true.into()));
                    continue;
                }
                let (arity, cells) = facts.entry(name).or_insert((args.len(), Vec::new()));
                if *arity != args.len() || *arity > MAX_VARIABLES {
                    return Err(self.error(*origin, format!("fact {name:?} has {} and {arity} arguments", args.len())));
                }
                cells.extend(args.iter().map(|arg| first + members.partition_point(|&known| known < arg) as u32));
            }
            world.scene_names.push(scene.name.clone());
            world.scene_starts.push(names.len() as u32);
            world.scene_of.resize(names.len(), at);
        }
        let encode = |all: BTreeMap<&Name, _>| all.into_iter().map(|(k, v)| (k.clone(), Column::new(v))).collect();
        world.attributes = encode(attributes);
        world.scene_attributes = encode(own);
        world.relations =
            facts.into_iter().map(|(k, (arity, cells))| (k.clone(), Relation::new(arity, &cells))).collect();
        world.names = Column::new(names);
        world.declared = declared.into_iter().collect();
        Ok(world)
    }

    fn concepts(&self, world: &World) -> Result<Vec<Examples>, DataError> {
        let mut groups = BTreeMap::<&Name, Vec<u32>>::new();
        (0..).zip(&self.examples).for_each(|(at, (example, _))| groups.entry(&example.concept).or_default().push(at));
        groups.into_iter().map(|(name, positions)| self.concept(world, name, positions)).collect()
    }

    fn concept(&self, world: &World, name: &Name, positions: Vec<u32>) -> Result<Examples, DataError> {
        let given = || positions.iter().map(|&at| &self.examples[at as usize]);
        let mut values: Vec<Label> = given().filter_map(|(example, _)| example.label.clone()).collect();
        if !matches!(values.first(), Some(Label::Choice(_))) {
            values = vec![false.into(), true.into()];
        }
        values.retain({
            let kind = std::mem::discriminant(&values[0]);
            move |value| std::mem::discriminant(value) == kind
        });
        values.sort_unstable();
        values.dedup();
        let arity = self.examples[positions[0] as usize].0.args.len();
        let (mut tuples, mut labels) = (Tuples::new(arity), Vec::new());
        for (example, origin) in given() {
            let fail = |cause| self.error(*origin, cause);
            if example.args.len() != arity || arity > MAX_ARITY {
                return Err(fail(format!("concept {name:?} has {} arguments", example.args.len())));
            }
            let scene = self.scene_of(example, *origin)? as u32;
            let find = |arg: &Value| {
                let object =
                    world.object(scene, arg).filter(|&o| arg.text().is_none() || world.declared.get(o as usize));
                object.ok_or_else(|| fail(format!("there is no object \"{arg}\"")))
            };
            tuples.push(scene, &example.args.iter().map(find).collect::<Result<Vec<_>, _>>()?);
            let label = example.label.as_ref().map_or(Ok(Examples::UNLABELLED as usize), |l| values.binary_search(l));
            labels.push(label.map_err(|_| fail(format!("concept {name:?} has both boolean and text labels")))? as u32);
        }
        let quantifier = given().filter_map(|(example, _)| example.quantifier).min();
        let origins = given().map(|(_, origin)| *origin).collect();
        Ok(Examples { name: name.clone(), quantifier, values, tuples, labels, origins, positions }.sorted())
    }
}
