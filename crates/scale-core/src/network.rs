//! The learned network: concepts, each defined over attributes, facts and other concepts.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use crate::wide::Wide;
use crate::{Choice, Domain, Feature, Label, Name, Reason, Status, Support, Unit};

/// A concept's place in a [`Network`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ConceptId(pub u32);

impl ConceptId {
    /// The place as an index.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// How a concept answers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Definition {
    /// True or false, by one unit.
    Unit(Unit),
    /// One of several values.
    Choice(Choice),
    /// Either of those, by many small weights.
    Wide(Box<Wide>),
}

impl Definition {
    /// Its small units.
    pub fn units(&self) -> &[Unit] {
        match self {
            Definition::Unit(unit) => std::slice::from_ref(unit),
            Definition::Choice(choice) => &choice.units,
            Definition::Wide(_) => &[],
        }
    }

    /// The values that it chooses among, or none if it answers true or false.
    pub fn values(&self) -> &[Name] {
        match self {
            Definition::Unit(_) => &[],
            Definition::Choice(choice) => &choice.values,
            Definition::Wide(wide) => &wide.values,
        }
    }

    /// Its wide unit, if it is one.
    pub fn wide(&self) -> Option<&Wide> {
        if let Definition::Wide(wide) = self { Some(wide) } else { None }
    }

    /// Every weighted feature.
    pub fn features(&self) -> impl Iterator<Item = &Feature> {
        self.units().iter().flat_map(|unit| &unit.inputs).map(|input| &input.feature)
    }

    /// The concepts that it reads directly, sorted, without repeats.
    pub fn uses(&self) -> Vec<ConceptId> {
        let mut used = Vec::new();
        self.features().for_each(|feature| feature.each_concept(&mut |id| used.push(id)));
        used.extend(self.wide().into_iter().flat_map(|wide| wide.answers_read().chain(wide.trees_read())));
        used.sort_unstable();
        used.dedup();
        used
    }

    /// The label that an answer's index stands for.
    pub fn label(&self, answer: u32) -> Label {
        match self {
            Definition::Unit(_) => Label::Truth(answer == 1),
            Definition::Choice(choice) => Label::Choice(choice.values[answer as usize].clone()),
            Definition::Wide(wide) => wide.label(answer),
        }
    }

    /// Replaces the number of each concept that it reads.
    pub fn renumber(&mut self, renumber: &dyn Fn(ConceptId) -> ConceptId) {
        match self {
            Definition::Wide(wide) => wide.renumber(renumber),
            _ => self.features_mut().for_each(|feature| feature.renumber(renumber)),
        }
    }

    /// The features of its small units, to be changed.
    pub fn features_mut(&mut self) -> impl Iterator<Item = &mut Feature> {
        let units = match self {
            Definition::Unit(unit) => std::slice::from_mut(unit),
            Definition::Choice(choice) => &mut choice.units,
            Definition::Wide(_) => &mut [],
        };
        units.iter_mut().flat_map(|unit| &mut unit.inputs).map(|input| &mut input.feature)
    }
}

/// A named predicate with its definition.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Concept {
    /// Its name, unique in the network.
    pub name: Name,
    /// What it is meant to say, in one line, if the teacher said.
    pub meaning: Option<Name>,
    /// What each argument ranged over in its examples. Queries enumerate these; evaluation does not check them.
    pub domains: Vec<Domain>,
    /// How it answers.
    pub definition: Definition,
    /// Whether the learner made it up, as a step towards a taught concept.
    pub invented: bool,
    /// How it stands against its examples.
    pub status: Status,
    /// Why it is not exact.
    pub reason: Option<Reason>,
    /// The counts behind its status and its probabilities.
    pub support: Support,
}

impl Concept {
    /// An exact, taught concept with no counts behind it.
    pub fn new(name: impl Into<Name>, domains: Vec<Domain>, unit: Unit) -> Concept {
        Concept {
            name: name.into(),
            meaning: None,
            domains,
            definition: Definition::Unit(unit),
            invented: false,
            status: Status::Exact,
            reason: None,
            support: Support::default(),
        }
    }

    /// The number of arguments.
    pub fn arity(&self) -> usize {
        self.domains.len()
    }
}

/// A network that cannot be evaluated.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NetworkError {
    /// A concept depends on itself.
    #[error("concept {0:?} depends on itself")]
    Cycle(Name),
    /// A concept is malformed, or refers to something missing.
    #[error("concept {0:?} {1}")]
    Malformed(Name, &'static str),
}

/// Concepts in any order, whose uses of one another form no cycle.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Network {
    /// The concepts; a [`ConceptId`] is an index into this.
    pub concepts: Vec<Concept>,
}

impl Network {
    /// Adds a concept.
    pub fn push(&mut self, concept: Concept) -> ConceptId {
        self.concepts.push(concept);
        ConceptId(self.concepts.len() as u32 - 1)
    }

    /// Every concept's number.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = ConceptId> + use<> {
        (0..self.concepts.len() as u32).map(ConceptId)
    }

    /// The concept of that name, by a linear search.
    pub fn find(&self, name: &str) -> Option<ConceptId> {
        self.ids().find(|&id| &*self[id].name == name)
    }

    /// Every concept, each after all that it uses.
    pub fn bottom_up(&self) -> Result<Vec<ConceptId>, NetworkError> {
        self.beneath(self.ids())
    }

    /// The `roots` and all that they rest on, each after all that it uses.
    pub fn beneath(&self, roots: impl IntoIterator<Item = ConceptId>) -> Result<Vec<ConceptId>, NetworkError> {
        let mut finished = rustc_hash::FxHashMap::<ConceptId, bool>::default();
        let mut order = Vec::new();
        for root in roots {
            let mut stack = vec![(root, false)];
            while let Some((id, leaving)) = stack.pop() {
                if leaving {
                    finished.insert(id, true);
                    order.push(id);
                } else if let Some(&done) = finished.get(&id) {
                    done.then_some(()).ok_or_else(|| NetworkError::Cycle(self[id].name.clone()))?;
                } else {
                    finished.insert(id, false);
                    stack.push((id, true));
                    let uses = self[id].definition.uses();
                    if uses.last().is_some_and(|last| last.index() >= self.concepts.len()) {
                        return Err(NetworkError::Malformed(self[id].name.clone(), "uses a concept that is missing"));
                    }
                    stack.extend(uses.into_iter().rev().map(|used| (used, false)));
                }
            }
        }
        Ok(order)
    }

    /// Each concept's layer: 1 if it reads no concept, else one more than the deepest that it reads.
    pub fn depths(&self) -> Vec<u32> {
        let mut depths = vec![0; self.concepts.len()];
        for id in self.bottom_up().unwrap_or_default() {
            let below = self[id].definition.uses().into_iter().map(|used| depths[used.index()]).max();
            depths[id.index()] = below.unwrap_or(0) + 1;
        }
        depths
    }

    /// Gives each concept the meaning that the data states for it, if it states one.
    pub fn take_meanings(&mut self, data: &crate::Data) {
        for concept in &mut self.concepts {
            let stated = data.concept(&concept.name).and_then(|examples| examples.meaning.clone());
            concept.meaning = stated.or(concept.meaning.take());
        }
    }

    /// Only the concepts in `order`, which must include all that they use, renumbered in that order.
    pub fn select(&self, order: &[ConceptId]) -> Network {
        let mut numbers = vec![ConceptId(u32::MAX); self.concepts.len()];
        (0..).zip(order).for_each(|(at, id)| numbers[id.index()] = ConceptId(at));
        let mut concepts: Vec<Concept> = order.iter().map(|&id| self[id].clone()).collect();
        concepts.iter_mut().for_each(|concept| concept.definition.renumber(&|id| numbers[id.index()]));
        Network { concepts }
    }
}

impl Index<ConceptId> for Network {
    type Output = Concept;

    fn index(&self, id: ConceptId) -> &Concept {
        &self.concepts[id.index()]
    }
}

impl IndexMut<ConceptId> for Network {
    fn index_mut(&mut self, id: ConceptId) -> &mut Concept {
        &mut self.concepts[id.index()]
    }
}
