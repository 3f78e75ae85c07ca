//! What a curriculum says about each of its concepts.

use std::fmt;

use scale_core::{Concept, ConceptId, Domain, Name, Network, Quantifier};

/// The part that a concept plays in its curriculum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// A stepping stone, there only to make another concept easy.
    Step,
    /// Shared vocabulary, such as "same file" or "same suit".
    Base,
    /// Part of the rules of the game.
    Rule,
    /// A tactical pattern.
    Tactic,
    /// A feature that guides long-term play.
    Strategy,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Kind; 5] = [Kind::Step, Kind::Base, Kind::Rule, Kind::Tactic, Kind::Strategy];

    /// The word that declares a concept of this kind.
    pub fn name(self) -> &'static str {
        match self {
            Kind::Step => "step",
            Kind::Base => "base",
            Kind::Rule => "rule",
            Kind::Tactic => "tactic",
            Kind::Strategy => "strategy",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A concept as its curriculum declares it.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// Its name.
    pub name: Name,
    /// What it says, in one line that speaks of its `variables`.
    pub meaning: Name,
    /// The part that it plays.
    pub kind: Kind,
    /// The title of the section in which it stands.
    pub section: Name,
    /// The name of each argument.
    pub variables: Vec<Name>,
    /// What each argument ranges over.
    pub domains: Vec<Domain>,
    /// ∃ if it says `some`, ∀ if it says `no`, and nothing if it says both or neither.
    pub quantifier: Option<Quantifier>,
    /// The concepts that it is defined from, as indices into [`Curriculum::concepts`](crate::Curriculum::concepts).
    pub prerequisites: Vec<usize>,
    pub(crate) node: usize,
}

impl Declaration {
    /// The number of arguments.
    pub fn arity(&self) -> usize {
        self.domains.len()
    }

    /// Its meaning, with `args` in the places of its variables.
    pub fn meaning_of(&self, args: &[impl fmt::Display]) -> String {
        let fill = |piece: &str| {
            let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
            let arg = self.variables.iter().zip(args).find(|(variable, _)| ***variable == *word);
            arg.map_or_else(|| piece.to_owned(), |(_, arg)| format!("{arg}{}", &piece[word.len()..]))
        };
        self.meaning.split_inclusive(|c: char| !c.is_alphanumeric()).map(fill).collect()
    }

    /// Its meaning in the letters that learned rules give to their arguments.
    pub(crate) fn lettered_meaning(&self) -> Name {
        self.meaning_of(&['A', 'B', 'C', 'D', 'E']).into()
    }

    /// A network's yes-or-no concept of the same name and arity.
    pub fn find_in(&self, network: &Network) -> Option<ConceptId> {
        let fits = |learned: &Concept| learned.arity() == self.arity() && learned.definition.label(0) == false.into();
        network.find(&self.name).filter(|&id| fits(&network[id]))
    }
}
