//! The justification forest: the part of the phenomenological theory that examples have stimulated.

use std::collections::BTreeSet;

use scale_core::Bits;

use crate::{Deduction, PredicateId, Theory};

/// The operationalisations that have justified an example's class, each with the examples that it justified.
#[derive(Clone, Debug)]
pub struct Forest {
    extensions: Vec<BTreeSet<usize>>,
    known: Bits,
}

/// One operationalisation of a predicate in the forest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branch {
    /// The clause's body.
    pub body: String,
    /// The number of examples that it justified.
    pub examples: usize,
}

/// A predicate in the forest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree<'a> {
    /// Its name.
    pub predicate: &'a str,
    /// The number of clauses that the theory has for it.
    pub possible: usize,
    /// Those that examples have shown.
    pub branches: Vec<Branch>,
}

impl Forest {
    pub(crate) fn new(theory: &Theory) -> Forest {
        Forest { extensions: vec![BTreeSet::new(); theory.clauses.len()], known: Bits::none(theory.clauses.len()) }
    }

    /// Adds the proofs of a rule's body on the example of that number.
    pub(crate) fn justify(&mut self, example: usize, deduction: &Deduction, body: &Bits) {
        for clause in deduction.clauses_beneath(body) {
            self.extensions[clause].insert(example);
            self.known.insert(clause);
        }
    }

    /// The clauses in the forest.
    pub fn known(&self) -> &Bits {
        &self.known
    }

    /// Each predicate that has a branch, in the theory's order.
    pub fn trees<'a>(&self, theory: &'a Theory) -> Vec<Tree<'a>> {
        let trees = (0..theory.predicates.len()).map(|id| self.tree(theory, id));
        trees.filter(|tree| !tree.branches.is_empty()).collect()
    }

    fn tree<'a>(&self, theory: &'a Theory, id: PredicateId) -> Tree<'a> {
        let predicate = &theory.predicates[id];
        let branch =
            |&at: &usize| Branch { body: theory.write_body(&theory.clauses[at]), examples: self.extensions[at].len() };
        let branches = predicate.clauses.iter().filter(|&&at| self.known.get(at)).map(branch).collect();
        Tree { predicate: &predicate.name, possible: predicate.clauses.len(), branches }
    }
}
