//! Examples as WHY sees them: one object, all that holds of it, and its classes.

use std::collections::BTreeMap;

use itertools::Itertools;
use scale_core::{Bits, Data, DataError, Examples, Label, ObjectId, World};

use crate::deduction::{Deduction, Prover};
use crate::error::Result;
use crate::{ClassId, Error, Theory};

/// What is said of an object's classes. A class in neither set is unknown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Labels {
    /// The classes that it belongs to.
    pub holds: Bits,
    /// The classes that it does not belong to.
    pub fails: Bits,
}

impl Labels {
    /// These classes and no others.
    pub fn exactly(classes: Bits) -> Labels {
        Labels { fails: !&classes, holds: classes }
    }

    /// Whether nothing is said.
    pub fn is_empty(&self) -> bool {
        !self.holds.any() && !self.fails.any()
    }

    /// Whether an answer goes against anything that is said.
    pub fn contradict(&self, answer: &Bits) -> bool {
        answer.count_and(&self.holds) < self.holds.count() || answer.count_and(&self.fails) > 0
    }
}

/// An object to learn from or to classify.
#[derive(Clone, Debug)]
pub struct Case {
    /// The focus of attention.
    pub object: ObjectId,
    /// What the phenomenological theory proves of it.
    pub deduction: Deduction,
    /// Its classes.
    pub labels: Labels,
}

impl Case {
    /// The predicates that hold of it.
    pub fn truths(&self) -> &Bits {
        &self.deduction.truths
    }
}

impl Theory {
    /// One case for each object that an example speaks of, in the order of the world.
    ///
    /// An example counts when its concept is a class, or when it belongs to a choice among classes. Examples of other
    /// concepts are left aside, unless the concept has one argument and no labels at all, which asks for its class.
    pub fn cases(&self, data: &Data) -> Result<Vec<Case>> {
        let mut said = BTreeMap::new();
        for examples in data.concepts.iter().filter(|examples| self.is_about_classes(examples)) {
            for row in 0..examples.len() {
                let fail = |cause| DataError { place: data.locate(examples.origins[row]), cause };
                let [object] = examples.tuples.args(row)[..] else {
                    return Err(
                        fail(format!("{:?} classifies one object, so it takes one argument", examples.name)).into()
                    );
                };
                let none = || Bits::none(self.classes.len());
                let labels = said.entry(object).or_insert_with(|| Labels { holds: none(), fails: none() });
                self.note(examples, row, labels).map_err(fail)?;
            }
        }
        if said.values().all(Labels::is_empty) {
            return Err(Error::NoExamples(self.classes.join(", ")));
        }
        let prover = Prover::new(self, &data.world);
        let case = |(object, labels)| Ok(Case { object, deduction: prover.deduce(object)?, labels });
        said.into_iter().map(case).collect()
    }

    /// The facts and attributes that the theory reads and a world lacks. Every test of them is false.
    pub fn unobserved<'a>(&'a self, world: &'a World) -> Vec<&'a str> {
        Prover::new(self, world).missing().collect()
    }

    fn class(&self, name: &str) -> Option<ClassId> {
        self.classes.iter().position(|class| &**class == name)
    }

    fn is_about_classes(&self, examples: &Examples) -> bool {
        let names_class = |label: &Label| matches!(label, Label::Choice(value) if self.class(value).is_some());
        let only_asks = examples.arity() == 1 && examples.labels.iter().all(|&label| label == Examples::UNLABELLED);
        self.class(&examples.name).is_some() || examples.values.iter().any(names_class) || only_asks
    }

    /// Adds what one example says, and what follows from it for the default class.
    fn note(&self, examples: &Examples, row: usize, labels: &mut Labels) -> std::result::Result<(), String> {
        let find = |name: &str| {
            self.class(name).ok_or_else(|| format!("{name:?} is none of the classes {}", self.classes.join(", ")))
        };
        let (class, holds, alone) = match examples.label(row) {
            None => return Ok(()),
            Some(Label::Truth(truth)) => (find(&examples.name)?, *truth, false),
            Some(Label::Choice(value)) => (find(value)?, true, true),
        };
        if holds {
            labels.holds.insert(class);
            let excluded = |&other: &ClassId| alone || [Some(class), Some(other)].contains(&self.default);
            (0..self.classes.len())
                .filter(|&other| other != class)
                .filter(excluded)
                .for_each(|c| labels.fails.insert(c));
        } else {
            labels.fails.insert(class);
        }
        match (&labels.holds & &labels.fails).ones().map(|class| &self.classes[class]).join(" and ") {
            both if both.is_empty() => Ok(()),
            both => Err(format!("this and another example of the same object disagree about {both}")),
        }
    }
}
