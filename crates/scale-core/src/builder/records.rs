//! Scenes and examples in symbols: what a fast reader hands to the builder.

use super::{Symbol, Symbols};
use crate::{Example, Label, MAX_ARITY, Origin, Quantifier, Scene};

/// A [`Scene`] in symbols.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SceneRecord {
    /// Its name, a text.
    pub name: Symbol,
    /// Where it was read.
    pub origin: Origin,
    /// The names of its objects.
    pub objects: Vec<Symbol>,
    /// The object, name and value of each attribute. The object is one of `objects`.
    pub cells: Vec<[Symbol; 3]>,
    /// The name and value of each attribute of the scene itself.
    pub attributes: Vec<[Symbol; 2]>,
    facts: Vec<Facts>,
}

/// Some true tuples of one fact, one after another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Facts {
    pub name: Symbol,
    pub arity: usize,
    pub cells: Vec<Symbol>,
}

impl SceneRecord {
    /// An empty scene.
    pub fn new(name: Symbol, origin: Origin) -> SceneRecord {
        let (objects, cells, attributes, facts) = Default::default();
        SceneRecord { name, origin, objects, cells, attributes, facts }
    }

    /// Adds a true tuple of a fact. A fact without arguments is an attribute of the scene.
    pub fn fact(&mut self, name: Symbol, args: &[Symbol]) {
        match self.facts.last_mut() {
            _ if args.is_empty() => self.attributes.push([name, Symbol::boolean(true)]),
            Some(last) if last.name == name && last.arity == args.len() => last.cells.extend(args),
            _ => self.facts.push(Facts { name, arity: args.len(), cells: args.to_vec() }),
        }
    }

    /// Replaces each symbol.
    pub fn translate(&mut self, translate: impl Fn(Symbol) -> Symbol) {
        let all = |symbols: &mut [Symbol]| symbols.iter_mut().for_each(|symbol| *symbol = translate(*symbol));
        self.name = translate(self.name);
        all(&mut self.objects);
        all(self.cells.as_flattened_mut());
        all(self.attributes.as_flattened_mut());
        for facts in &mut self.facts {
            facts.name = translate(facts.name);
            all(&mut facts.cells);
        }
    }

    pub(super) fn facts(&self) -> &[Facts] {
        &self.facts
    }

    /// All that it says, in a form that does not depend on the order in which it was said.
    pub(super) fn contents(&self) -> impl PartialEq {
        fn set<T: Ord>(items: impl IntoIterator<Item = T>) -> std::collections::BTreeSet<T> {
            items.into_iter().collect()
        }
        let tuples = self.facts.iter().flat_map(|facts| facts.cells.chunks(facts.arity).map(|row| (facts.name, row)));
        (set(&self.objects), set(&self.cells), set(&self.attributes), set(tuples))
    }

    pub(super) fn intern(scene: &Scene, origin: Origin, symbols: &mut Symbols) -> SceneRecord {
        let mut record = SceneRecord::new(symbols.text(&scene.name), origin);
        for (name, attributes) in &scene.objects {
            let object = symbols.value(name);
            record.objects.push(object);
            record.cells.extend(attributes.0.iter().map(|(k, v)| [object, symbols.text(k), symbols.value(v)]));
        }
        record.attributes.extend(scene.attributes.0.iter().map(|(k, v)| [symbols.text(k), symbols.value(v)]));
        let mut args = Vec::new();
        for (name, rows) in &scene.facts {
            let name = symbols.text(name);
            for row in rows {
                args.splice(.., row.iter().map(|arg| symbols.value(arg)));
                record.fact(name, &args);
            }
        }
        record
    }
}

/// An [`Example`] in symbols.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExampleRecord {
    /// The concept's name, a text.
    pub concept: Symbol,
    /// The scene's name, which may be left out when there is only one.
    pub scene: Option<Symbol>,
    /// Names of objects, or values.
    pub args: smallvec::SmallVec<[Symbol; MAX_ARITY]>,
    /// A boolean or a text, unless the example only asks.
    pub label: Option<Symbol>,
    /// What the concept says, a text.
    pub meaning: Option<Symbol>,
    /// The declared quantifier.
    pub quantifier: Option<Quantifier>,
    /// Where it was read.
    pub origin: Origin,
}

impl ExampleRecord {
    /// Replaces each symbol.
    #[inline]
    pub fn translate(&mut self, translate: impl Fn(Symbol) -> Symbol) {
        self.concept = translate(self.concept);
        self.scene = self.scene.map(&translate);
        self.meaning = self.meaning.map(&translate);
        self.label = self.label.map(&translate);
        self.args.iter_mut().for_each(|arg| *arg = translate(*arg));
    }

    pub(super) fn intern(example: &Example, origin: Origin, symbols: &mut Symbols) -> ExampleRecord {
        ExampleRecord {
            concept: symbols.text(&example.concept),
            scene: example.scene.as_ref().map(|scene| symbols.text(scene)),
            args: example.args.iter().map(|arg| symbols.value(arg)).collect(),
            label: example.label.as_ref().map(|label| match label {
                Label::Truth(truth) => Symbol::boolean(*truth),
                Label::Choice(value) => symbols.text(value),
            }),
            meaning: None,
            quantifier: example.quantifier,
            origin,
        }
    }
}
