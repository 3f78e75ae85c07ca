//! A checked theory: its classes, its phenomenological part and its causal model.

use scale_core::{Bits, Name};

use crate::causal::{CausalModel, Path};
use crate::clause::Clause;
use crate::prototype::Prototypes;

/// A class's place in its [`Theory`].
pub type ClassId = usize;

/// A non-operational predicate's place in its [`Theory`].
pub type PredicateId = usize;

/// A non-operational predicate: one that clauses define, as against one that is observed.
#[derive(Clone, Debug)]
pub(crate) struct Predicate {
    pub name: Name,
    pub arity: usize,
    /// Its alternative operationalisations.
    pub clauses: Vec<usize>,
    /// The predicates below it in the justification forest: its sons, their sons and so on.
    pub descendants: Bits,
}

/// An abstract decision rule.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    /// The class that it concludes.
    pub class: ClassId,
    /// The predicates that must all hold of the object.
    pub body: Bits,
}

impl Rule {
    /// Whether the body is among the predicates in `truths`.
    pub fn covers(&self, truths: &Bits) -> bool {
        within(&self.body, truths)
    }
}

/// Whether every member of `part` is in `whole`.
pub(crate) fn within(part: &Bits, whole: &Bits) -> bool {
    part.words().iter().zip(whole.words()).all(|(part, whole)| part & !whole == 0)
}

/// Everything that a theory file says. It is made by parsing: `text.parse::<Theory>()`.
#[derive(Clone, Debug, Default)]
pub struct Theory {
    pub(crate) classes: Vec<Name>,
    pub(crate) default: Option<ClassId>,
    pub(crate) predicates: Vec<Predicate>,
    pub(crate) clauses: Vec<Clause>,
    pub(crate) observed: Vec<Name>,
    pub(crate) model: CausalModel,
    pub(crate) paths: Vec<Path>,
    /// For each path, the alternative sets of predicates that it lacks. Only the teacher reads these.
    pub(crate) completions: Vec<Vec<Bits>>,
    pub(crate) expert_rules: Vec<Rule>,
    pub(crate) prototypes: Prototypes,
}

impl Theory {
    /// The names of the classes.
    pub fn classes(&self) -> &[Name] {
        &self.classes
    }

    /// The class that excludes all others, and that holds when none of them does.
    pub fn default_class(&self) -> Option<ClassId> {
        self.default
    }

    /// The causal paths as the learner knows them, without their hidden conditions.
    pub fn paths(&self) -> &[Path] {
        &self.paths
    }

    /// The rules that the file supplies for refinement.
    pub fn expert_rules(&self) -> &[Rule] {
        &self.expert_rules
    }

    /// K*: one rule for each complete causal path.
    pub fn target(&self) -> Vec<Rule> {
        let mut rules: Vec<Rule> = Vec::new();
        for (path, completions) in self.paths.iter().zip(&self.completions) {
            rules.extend(completions.iter().map(|missing| path.completed(missing)));
        }
        itertools::Itertools::unique(rules.into_iter()).collect()
    }

    /// The classes that `rules` give an object of which `truths` hold. A rule for the default class overrides the rest.
    pub fn classify(&self, rules: &[Rule], truths: &Bits) -> Bits {
        let fired = rules.iter().filter(|rule| rule.covers(truths)).map(|rule| rule.class);
        self.settle(Bits::from_rows(self.classes.len(), fired))
    }

    /// Makes a set of classes respect the default class.
    pub(crate) fn settle(&self, classes: Bits) -> Bits {
        match self.default {
            Some(default) if classes.get(default) || !classes.any() => Bits::from_rows(classes.len(), [default]),
            _ => classes,
        }
    }

    /// The names of a set of predicates.
    pub fn predicate_names(&self, predicates: &Bits) -> Vec<&str> {
        predicates.ones().map(|id| &*self.predicates[id].name).collect()
    }

    /// The names of a set of classes.
    pub fn class_names(&self, classes: &Bits) -> Vec<&str> {
        classes.ones().map(|id| &*self.classes[id]).collect()
    }

    /// A rule as `CLASS if A, B`.
    pub fn describe(&self, rule: &Rule) -> String {
        match self.predicate_names(&rule.body).join(", ") {
            body if body.is_empty() => self.classes[rule.class].to_string(),
            body => format!("{} if {body}", self.classes[rule.class]),
        }
    }

    pub(crate) fn predicate_set(&self, members: impl IntoIterator<Item = PredicateId>) -> Bits {
        Bits::from_rows(self.predicates.len(), members)
    }

    /// The members that have no other member above them in the justification forest.
    pub(crate) fn topmost(&self, predicates: &Bits) -> Bits {
        let mut below = self.predicate_set([]);
        predicates.ones().for_each(|id| below |= &self.predicates[id].descendants);
        predicates.without(&below)
    }
}
