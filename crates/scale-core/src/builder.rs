//! Checks scenes and examples given in any order, and numbers them canonically.

mod examples;
mod records;
mod scenes;
mod symbols;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::examples::Group;
pub use self::records::{ExampleRecord, SceneRecord};
use self::scenes::Numbering;
use self::symbols::Ranks;
pub use self::symbols::{Symbol, Symbols};
use crate::data::locate;
use crate::{Data, Label, Name, Origin, Quantifier, Scene, Value};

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

/// What is wrong with a record, and the record that it disagrees with.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Fault {
    origin: Origin,
    cause: String,
    other: Option<Origin>,
}

impl Fault {
    fn new(origin: Origin, cause: String) -> Fault {
        Fault { origin, cause, other: None }
    }

    fn against(self, other: Origin) -> Fault {
        Fault { other: Some(other), ..self }
    }

    fn located(self, sources: &[Name]) -> DataError {
        let other = self.other.map_or(String::new(), |other| format!(" at {}", locate(sources, other)));
        DataError { place: locate(sources, self.origin), cause: self.cause + &other }
    }
}

/// Collects scenes and examples in any order.
///
/// A program gives it [`Scene`]s and [`Example`]s. A reader of large files turns each name into a [`Symbol`] and gives
/// it [`SceneRecord`]s and [`ExampleRecord`]s, which cost no allocation a name.
#[derive(Debug, Default)]
pub struct DataBuilder {
    sources: Vec<Name>,
    symbols: Symbols,
    /// The number of symbols known to be no infinity.
    checked: usize,
    scenes: Vec<SceneRecord>,
    groups: FxHashMap<Symbol, Group>,
    example_count: u32,
    /// The scene and the value of each argument of an example that is no text.
    values: FxHashSet<(Option<Symbol>, Symbol)>,
    fault: Option<Fault>,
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
        let record = SceneRecord::intern(&scene, origin, &mut self.symbols);
        self.refuse_infinities(origin);
        self.scene_record(record);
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
        let record = ExampleRecord::intern(&example, origin, &mut self.symbols);
        self.refuse_infinities(origin);
        self.example_record(&record);
    }

    /// The symbols in which records are written.
    pub fn symbols(&mut self) -> &mut Symbols {
        &mut self.symbols
    }

    /// Adds a scene that is written in this builder's symbols.
    pub fn scene_record(&mut self, scene: SceneRecord) {
        self.scenes.push(scene);
    }

    /// Adds an example that is written in this builder's symbols.
    #[inline]
    pub fn example_record(&mut self, example: &ExampleRecord) {
        let group = self.groups.entry(example.concept).or_insert_with(|| Group::like(example));
        if let Err(fault) = group.push(example, self.example_count, &self.symbols) {
            self.fault.get_or_insert(fault);
        }
        for &value in example.args.iter().filter(|arg| !arg.is_text()) {
            self.values.insert((example.scene, value));
        }
        self.example_count += 1;
    }

    /// The number of examples so far, which is the position of the next.
    pub fn example_count(&self) -> u32 {
        self.example_count
    }

    fn next_origin(&self) -> Origin {
        Origin { source: u32::MAX, line: self.scenes.len() as u32 + self.example_count + 1 }
    }

    fn refuse_infinities(&mut self, origin: Origin) {
        let new = &self.symbols.values()[self.checked..];
        if let Some(number) = new.iter().filter_map(Value::number).find(|number| !number.to_f64().is_finite()) {
            let cause = format!("{number} is not a finite number: leave out what is unknown");
            self.fault.get_or_insert(Fault::new(origin, cause));
        }
        self.checked += new.len();
    }

    /// Checks everything and numbers it.
    pub fn finish(mut self) -> Result<Data, DataError> {
        let sources = std::mem::take(&mut self.sources);
        match self.number() {
            Ok(data) => Ok(Data { sources, ..data }),
            Err(fault) => Err(fault.located(&sources)),
        }
    }

    fn number(mut self) -> Result<Data, Fault> {
        self.fault.map_or(Ok(()), Err)?;
        if self.scenes.is_empty() && self.example_count > 0 {
            // Examples over numbers alone need no scene of the user's.
            self.scenes.push(SceneRecord::new(self.symbols.text(""), Origin::default()));
        }
        let numbering = Numbering::new(Ranks::new(&self.symbols), self.scenes, self.values)?;
        let mut groups: Vec<(Symbol, Group)> = self.groups.into_iter().collect();
        groups.sort_unstable_by_key(|(concept, _)| numbering.ranks.of(*concept));
        let numbered = groups.into_par_iter().map(|(concept, group)| group.number(concept, &numbering));
        let (concepts, faults): (Vec<_>, Vec<_>) =
            numbered.partition_map(|result| itertools::Either::from(result).flip());
        faults.into_iter().min().map_or(Ok(()), Err)?;
        Ok(Data { world: Arc::new(numbering.world()?), concepts, sources: Vec::new() })
    }
}
