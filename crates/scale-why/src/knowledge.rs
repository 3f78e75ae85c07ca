//! A knowledge base, and the distances between two of them.

use scale_core::Bits;

use crate::{Case, Forest, Rule, Theory};

/// Abstract rules, with the operationalisations through which they can be applied.
#[derive(Clone, Debug)]
pub struct Knowledge {
    /// K: the abstract rules.
    pub rules: Vec<Rule>,
    /// The operationalisations that examples have shown.
    pub forest: Forest,
    /// The causal paths that no example has followed, for or against.
    pub untried: Vec<usize>,
}

impl Knowledge {
    /// The classes by OP(K): the rules, read through only the operationalisations that have been seen.
    pub fn classify(&self, theory: &Theory, case: &Case) -> Bits {
        theory.classify(&self.rules, &case.deduction.provable(self.forest.known()))
    }

    /// The share of cases on which OP(K) gets any class wrong.
    pub fn error(&self, theory: &Theory, test: &[Case]) -> f64 {
        share(test, |case| case.labels.contradict(&self.classify(theory, case)))
    }

    /// τ: how far its error is from that of `rules` with all their operationalisations.
    pub fn tau(&self, theory: &Theory, rules: &[Rule], test: &[Case]) -> f64 {
        (self.error(theory, test) - abstract_error(theory, rules, test)).abs()
    }
}

/// The share of cases on which rules get any class wrong, when every operationalisation is known.
pub fn abstract_error(theory: &Theory, rules: &[Rule], test: &[Case]) -> f64 {
    share(test, |case| case.labels.contradict(&theory.classify(rules, case.truths())))
}

/// ρ: the share of the larger set of rules that the two do not have in common. Neither may repeat a rule.
pub fn rho(a: &[Rule], b: &[Rule]) -> f64 {
    let (common, larger) = (a.iter().filter(|rule| b.contains(rule)).count(), a.len().max(b.len()));
    (larger - common) as f64 / larger.max(1) as f64
}

fn share(cases: &[Case], counts: impl Fn(&Case) -> bool) -> f64 {
    cases.iter().filter(|case| counts(case)).count() as f64 / cases.len().max(1) as f64
}
