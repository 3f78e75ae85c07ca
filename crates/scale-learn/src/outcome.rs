//! What every recipe hands back.

use scale_core::{Name, Network, Origin, Tuples, Unit};

/// The result of a run.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// The concepts, each after all that it uses.
    pub network: Network,
    /// What the run cost.
    pub work: Work,
    /// Whether a time limit or the caller ended the run early.
    pub stopped: bool,
    /// The cases behind each concept's [`Reason`](scale_core::Reason). They name examples, so they are not saved.
    pub findings: Vec<Finding>,
}

/// Work counted, never timed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// Examples presented, counting each replay.
    pub examples: u64,
    /// Units fitted or trained, each on its own set of inputs.
    pub hypotheses: u64,
    /// Values of one feature on one tuple that were computed or scored.
    pub evaluations: u64,
    /// Rounds, or passes over the examples.
    pub rounds: u64,
}

impl std::ops::AddAssign for Work {
    fn add_assign(&mut self, more: Work) {
        self.examples += more.examples;
        self.hypotheses += more.hypotheses;
        self.evaluations += more.evaluations;
        self.rounds += more.rounds;
    }
}

/// Something about one concept that the user can act on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The concept's name.
    pub concept: Name,
    /// What was found.
    pub kind: FindingKind,
}

/// The kinds of [`Finding`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FindingKind {
    /// These labels disagree with a definition that fits the rest, as wrong labels would.
    Suspects(Vec<Origin>),
    /// Each pair gives one tuple two labels.
    Contradictions(Vec<(Origin, Origin)>),
    /// Each pair has different labels, yet no input of the definition tells them apart.
    Indistinguishable(Vec<(Origin, Origin)>),
    /// Other definitions, over the outcome's network, that fit the examples as well as the chosen one.
    Rivals(Vec<Unit>),
    /// In a closed world, the definition holds of these tuples, which the data does not list.
    Unlisted(Tuples),
    /// These new examples contradict an earlier model's definition, which was kept because more examples support it.
    Kept(Vec<Origin>),
    /// The new examples outweighed an earlier model's definition, which was replaced.
    Replaced,
}
