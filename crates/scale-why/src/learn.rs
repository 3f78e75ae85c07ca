//! LEARN: the incremental learner, which opens a rule for each causal path and narrows down what the rule lacks.

use itertools::Itertools;
use scale_core::Bits;

use crate::theory::within;
use crate::{Deduction, Forest, Knowledge, Labels, Rule, Theory};

/// Where a hypothesis stands with the teacher.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It is still being specialised, and classifies by its causal path alone.
    Open,
    /// It is a rule of K*.
    Confirmed,
    /// It was closed without reaching a rule of K*: SELECT's ERROR.
    Incomplete,
    /// It could only have become a rule that is known already, or it never had a positive example.
    Withdrawn,
}

/// A rule in the making. A path that needs a disjunction gets one for each disjunct.
#[derive(Clone, Debug)]
pub struct Hypothesis {
    /// Its causal path.
    pub path: usize,
    /// The predicates true of its positive examples and of no near miss. `None` until it has a positive example.
    pub(crate) candidates: Option<Bits>,
    /// SPEC: the topmost candidates. One that a near miss removes gives way to its sons that are still candidates.
    pub spec: Bits,
    /// Where it stands.
    pub standing: Standing,
}

/// One effect of an example on the learner.
#[derive(Clone, Debug)]
pub(crate) enum Change {
    /// The example follows this path but is not of its class.
    Refute { path: usize },
    /// It is the first positive example of a hypothesis.
    Open { path: usize, candidates: Bits },
    /// The teacher marked it as a further positive example of this hypothesis.
    Narrow { hypothesis: usize },
}

/// The learner's side of the protocol. It knows the theory except for its hidden conditions.
#[derive(Clone, Debug)]
pub struct Learner<'a> {
    theory: &'a Theory,
    hypotheses: Vec<Hypothesis>,
    /// For each path, the predicates that were true of some near miss.
    refuted: Vec<Bits>,
    seen: Vec<(&'a Deduction, Bits)>,
    forest: Forest,
}

impl<'a> Learner<'a> {
    /// A learner with no rules.
    pub fn new(theory: &'a Theory) -> Learner<'a> {
        let refuted = vec![theory.predicate_set([]); theory.paths.len()];
        Learner { theory, hypotheses: Vec::new(), refuted, seen: Vec::new(), forest: Forest::new(theory) }
    }

    /// Every hypothesis, in the order of opening.
    pub fn hypotheses(&self) -> &[Hypothesis] {
        &self.hypotheses
    }

    /// The justification forest.
    pub fn forest(&self) -> &Forest {
        &self.forest
    }

    /// What it has learned so far.
    pub fn knowledge(&self) -> Knowledge {
        let untried = (0..self.theory.paths.len()).filter(|&path| self.copies(path).next().is_none()).collect();
        Knowledge { rules: self.rules(), forest: self.forest.clone(), untried }
    }

    /// K: the present rules.
    pub fn rules(&self) -> Vec<Rule> {
        self.hypotheses.iter().filter_map(|hypothesis| self.rule(hypothesis)).unique().collect()
    }

    fn rule(&self, hypothesis: &Hypothesis) -> Option<Rule> {
        let path = &self.theory.paths[hypothesis.path];
        match hypothesis.standing {
            Standing::Open => Some(path.rule.clone()),
            Standing::Confirmed | Standing::Incomplete => Some(path.completed(&hypothesis.spec)),
            Standing::Withdrawn => None,
        }
    }

    /// Learns from one example. `follow_ups` are the hypotheses of which the teacher says that it is a positive example.
    pub fn learn(&mut self, deduction: &'a Deduction, labels: &Labels, follow_ups: &[usize]) {
        for change in self.changes(&deduction.truths, labels, follow_ups) {
            self.apply(change, &deduction.truths);
        }
        self.seen.push((deduction, labels.holds.clone()));
        self.rules().iter().for_each(|rule| self.justify(rule, self.seen.len() - 1));
    }

    /// Takes the teacher's word that a hypothesis is finished: its SPEC joins its body.
    pub fn close(&mut self, hypothesis: usize, standing: Standing) {
        self.hypotheses[hypothesis].standing = standing;
        if let Some(rule) = self.rule(&self.hypotheses[hypothesis]) {
            (0..self.seen.len()).for_each(|example| self.justify(&rule, example));
        }
    }

    /// Takes the teacher's word that a hypothesis lacks nothing.
    pub fn accept(&mut self, hypothesis: usize) {
        self.set_candidates(hypothesis, self.theory.predicate_set([]));
        self.close(hypothesis, Standing::Confirmed);
    }

    fn justify(&mut self, rule: &Rule, example: usize) {
        let (deduction, classes) = &self.seen[example];
        if classes.get(rule.class) && rule.covers(&deduction.truths) {
            self.forest.justify(example, deduction, &rule.body);
        }
    }

    /// What an example would do, without doing it.
    pub(crate) fn changes(&self, truths: &Bits, labels: &Labels, follow_ups: &[usize]) -> Vec<Change> {
        let followed = self.theory.abduce(truths).collect_vec();
        let overruled = self.is_overruled(&followed, truths, labels);
        let mut changes = follow_ups.iter().map(|&hypothesis| Change::Narrow { hypothesis }).collect_vec();
        for &path in &followed {
            let rule = &self.theory.paths[path].rule;
            if labels.fails.get(rule.class) && !overruled {
                changes.push(Change::Refute { path });
            } else if labels.holds.get(rule.class)
                && follow_ups.iter().all(|&at| self.hypotheses[at].path != path)
                && !self.is_explained(path, &followed, truths)
            {
                changes
                    .push(Change::Open { path, candidates: truths.without(&self.refuted[path]).without(&rule.body) });
            }
        }
        changes
    }

    /// Whether an explicit rule for the default class may be why the other classes fail. Such an example is no near
    /// miss: it may well satisfy all that their rules lack.
    fn is_overruled(&self, followed: &[usize], truths: &Bits, labels: &Labels) -> bool {
        let Some(default) = self.theory.default.filter(|&default| !labels.fails.get(default)) else { return false };
        followed.iter().filter(|&&path| self.theory.paths[path].rule.class == default).any(|&path| {
            self.copies(path).all(|copy| copy.standing == Standing::Open)
                || self.copies(path).any(|copy| self.accounts_for(copy, truths))
        })
    }

    /// Whether a positive example on a path has an explanation already, or a more specific path.
    fn is_explained(&self, path: usize, followed: &[usize], truths: &Bits) -> bool {
        let (paths, rule) = (&self.theory.paths, &self.theory.paths[path].rule);
        let is_rival = |other: usize| other != path && paths[other].rule.class == rule.class;
        let counts = |h: &&Hypothesis| h.path == path || (h.standing == Standing::Confirmed && is_rival(h.path));
        followed.iter().any(|&other| is_rival(other) && rule.covers(&paths[other].rule.body))
            || self.hypotheses.iter().filter(counts).any(|hypothesis| self.accounts_for(hypothesis, truths))
    }

    fn accounts_for(&self, hypothesis: &Hypothesis, truths: &Bits) -> bool {
        hypothesis.candidates.is_some()
            && hypothesis.standing != Standing::Withdrawn
            && self.theory.paths[hypothesis.path].rule.covers(truths)
            && within(&hypothesis.spec, truths)
    }

    fn copies(&self, path: usize) -> impl Iterator<Item = &Hypothesis> {
        self.hypotheses.iter().filter(move |hypothesis| hypothesis.path == path)
    }

    fn apply(&mut self, change: Change, truths: &Bits) {
        match change {
            Change::Refute { path } => {
                self.refuted[path] |= truths;
                if self.copies(path).next().is_none() {
                    self.open(path);
                }
                for at in self.hypotheses.iter().positions(|hypothesis| hypothesis.path == path).collect_vec() {
                    self.narrow(at, &!truths);
                }
            }
            Change::Open { path, candidates } => {
                let waits = |h: &Hypothesis| h.path == path && h.standing == Standing::Open && h.candidates.is_none();
                let at = self.hypotheses.iter().position(waits).unwrap_or_else(|| self.open(path));
                self.set_candidates(at, candidates);
            }
            Change::Narrow { hypothesis } => self.narrow(hypothesis, truths),
        }
    }

    fn open(&mut self, path: usize) -> usize {
        let spec = self.theory.predicate_set([]);
        self.hypotheses.push(Hypothesis { path, candidates: None, spec, standing: Standing::Open });
        self.hypotheses.len() - 1
    }

    fn narrow(&mut self, at: usize, kept: &Bits) {
        if let Hypothesis { candidates: Some(candidates), standing: Standing::Open, .. } = &self.hypotheses[at] {
            self.set_candidates(at, candidates & kept);
        }
    }

    fn set_candidates(&mut self, at: usize, candidates: Bits) {
        self.hypotheses[at].spec = self.theory.topmost(&candidates);
        self.hypotheses[at].candidates = Some(candidates);
    }
}
