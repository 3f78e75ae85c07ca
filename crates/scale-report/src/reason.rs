//! How a concept stands against its examples, and what the user can do about it.

use scale_core::{Concept, Reason, Status};

use crate::name_text;

/// `exact`, `approximate` or `unlearned`.
pub fn status_text(status: Status) -> &'static str {
    match status {
        Status::Exact => "exact",
        Status::Approximate => "approximate",
        Status::Unlearned => "unlearned",
    }
}

/// Why a concept is not exact, and what to do about it.
pub fn reason_text(reason: &Reason) -> String {
    match reason {
        Reason::OneClass => "only one class was seen; add examples with another label, or learn with --closed-world \
                             if the data lists only what is true"
            .into(),
        Reason::Contradictions(tuples) => format!(
            "examples contradict each other: {} given with different labels; correct the labels, or add the \
             attribute that tells the cases apart",
            counted(*tuples as usize, "case was", "cases were")
        ),
        Reason::TooFewExamples => {
            "too few examples to choose between definitions; add more, near misses above all".into()
        }
        Reason::WrongLabels => {
            "the errors are scattered as wrong labels would be; check the examples that `scale test` lists".into()
        }
        Reason::RestsOn(name) => format!("it rests on {}, which is not exact; improve that first", name_text(name)),
        Reason::MissingStep(examples) => format!(
            "a step is missing: nothing known tells {} from those with another label; teach a concept in between, \
             or add an attribute",
            counted(*examples as usize, "example", "examples")
        ),
        Reason::Stopped => "learning was stopped early; learn again with more time".into(),
        Reason::GaveUp => "the recipe gave up; add examples or a concept in between, or use the default recipe".into(),
        Reason::Streak => "a streak of right answers ended training too soon; use the default recipe".into(),
    }
}

/// A reason's name for programs.
pub(crate) fn reason_kind(reason: &Reason) -> &'static str {
    match reason {
        Reason::OneClass => "one_class",
        Reason::Contradictions(_) => "contradictions",
        Reason::TooFewExamples => "too_few_examples",
        Reason::WrongLabels => "wrong_labels",
        Reason::RestsOn(_) => "rests_on",
        Reason::MissingStep(_) => "missing_step",
        Reason::Stopped => "stopped",
        Reason::GaveUp => "gave_up",
        Reason::Streak => "streak",
    }
}

/// The evidence for a definition, such as `right on 198 of 200 examples`.
pub(crate) fn support_text(concept: &Concept) -> String {
    let support = &concept.support;
    let right = support.examples.saturating_sub(support.errors);
    format!("right on {right} of {}", counted(support.examples as usize, "example", "examples"))
}

/// A number with its noun.
pub(crate) fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
