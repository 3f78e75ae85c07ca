//! One scene, as a program writes it down.

use std::collections::BTreeMap;

use crate::{Name, Value};

/// The attributes of an object or of a scene. One that is not set is unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes(pub BTreeMap<Name, Value>);

impl Attributes {
    /// Sets an attribute.
    pub fn set(&mut self, name: impl Into<Name>, value: impl Into<Value>) -> &mut Self {
        self.0.insert(name.into(), value.into());
        self
    }
}

/// A state of the world, to be given to a [`DataBuilder`](crate::DataBuilder).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scene {
    /// The name by which examples refer to it.
    pub name: Name,
    /// The scene's own attributes.
    pub attributes: Attributes,
    /// Its objects, by name.
    pub objects: BTreeMap<Value, Attributes>,
    /// The true tuples of each fact. An argument that names no object is a value.
    pub facts: BTreeMap<Name, Vec<Vec<Value>>>,
}

impl Scene {
    /// An empty scene.
    pub fn new(name: impl Into<Name>) -> Scene {
        Scene { name: name.into(), attributes: Attributes::default(), objects: BTreeMap::new(), facts: BTreeMap::new() }
    }

    /// The attributes of the object of that name, which is added if it is new.
    pub fn object(&mut self, name: impl Into<Value>) -> &mut Attributes {
        self.objects.entry(name.into()).or_default()
    }

    /// Adds a true tuple of a fact.
    pub fn fact<V: Into<Value>>(&mut self, name: impl Into<Name>, args: impl IntoIterator<Item = V>) -> &mut Self {
        self.facts.entry(name.into()).or_default().push(args.into_iter().map(Into::into).collect());
        self
    }
}
