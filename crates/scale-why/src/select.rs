//! SELECT: the teacher's view of the learner, and its choice of the next example.

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use scale_core::Bits;

use crate::learn::Change;
use crate::theory::within;
use crate::{Case, Hypothesis, Learner, Standing, Theory};

/// Why the teacher shows an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// It is the first positive example of a rule.
    FirstPositive,
    /// It follows a rule's causal path and lacks only what the rule lacks, so it clears the rule's SPEC.
    NearMiss,
    /// It is another positive example of a rule, for a SPEC that no near miss can clear.
    FollowUp,
    /// It shows new ways in which the rules' predicates can hold.
    Operationalisation,
    /// It came next in a stream that the teacher did not choose.
    Given,
}

/// What the teacher knows beyond the learner: the conditions that each path lacks.
pub(crate) struct Selector<'a> {
    theory: &'a Theory,
    /// For each path, the completions that the learner has not reached.
    untaught: Vec<Vec<&'a Bits>>,
    /// For each path, the predicates that some harmless near miss can remove.
    removable: Vec<Bits>,
}

/// How good an example is for its purpose: more is better.
type Merit = (i64, i64, i64);

impl<'a> Selector<'a> {
    pub fn new(theory: &'a Theory, pool: &[Case]) -> Selector<'a> {
        let untaught = theory.completions.iter().map(|completions| completions.iter().collect()).collect();
        let mut selector = Selector { theory, untaught, removable: vec![theory.predicate_set([]); theory.paths.len()] };
        let novice = Learner::new(theory);
        for case in pool {
            for change in novice.changes(case.truths(), &case.labels, &[]) {
                if let (Change::Refute { path }, false) = (&change, selector.harms(&change, case)) {
                    selector.removable[*path] |= case.truths();
                }
            }
        }
        selector
    }

    /// Closes each rule that is complete, or that can no longer be completed.
    pub fn review(&mut self, learner: &mut Learner) {
        let is_open = |learner: &Learner, at: usize| learner.hypotheses()[at].standing == Standing::Open;
        for at in (0..learner.hypotheses().len()).filter(|&at| is_open(learner, at)).collect_vec() {
            let Hypothesis { path, candidates: Some(_), spec, .. } = &learner.hypotheses()[at] else { continue };
            let reached = self.untaught[*path].iter().position(|&missing| !missing.any() || missing == spec);
            match reached.map(|reached| self.untaught[*path].remove(reached)) {
                Some(missing) if missing.any() => learner.close(at, Standing::Confirmed),
                Some(_) => learner.accept(at),
                None => {}
            }
        }
        for at in (0..learner.hypotheses().len()).filter(|&at| is_open(learner, at)).collect_vec() {
            let Hypothesis { path, candidates: Some(candidates), .. } = &learner.hypotheses()[at] else { continue };
            if !self.can_reach(*path, candidates) {
                let repeats = self.theory.completions[*path].iter().any(|missing| within(missing, candidates));
                learner.close(at, if repeats { Standing::Withdrawn } else { Standing::Incomplete });
            }
        }
    }

    /// Closes the rules that are still open when no example can help.
    pub fn abandon(&self, learner: &mut Learner) {
        for at in open(learner) {
            let started = learner.hypotheses()[at].candidates.is_some();
            learner.close(at, if started { Standing::Incomplete } else { Standing::Withdrawn });
        }
    }

    fn can_reach(&self, path: usize, candidates: &Bits) -> bool {
        self.untaught[path].iter().any(|missing| within(missing, candidates))
    }

    /// The open rules of which a case is a positive example in the way that they are heading.
    pub fn follow_ups(&self, learner: &Learner, case: &Case) -> Vec<usize> {
        let follows = |hypothesis: &Hypothesis| {
            let Hypothesis { path, candidates: Some(candidates), standing: Standing::Open, .. } = hypothesis else {
                return false;
            };
            let rule = &self.theory.paths[*path].rule;
            case.labels.holds.get(rule.class)
                && rule.covers(case.truths())
                && self.can_reach(*path, &(candidates & case.truths()))
        };
        learner.hypotheses().iter().positions(follows).collect()
    }

    /// What a case would do to the learner.
    pub fn foresee(&self, learner: &Learner, case: &Case) -> Vec<Change> {
        learner.changes(case.truths(), &case.labels, &self.follow_ups(learner, case))
    }

    /// Whether a change loses a predicate that is needed, or opens a rule that leads nowhere.
    pub fn harms(&self, change: &Change, case: &Case) -> bool {
        match change {
            Change::Refute { path } => self.untaught[*path].iter().any(|missing| missing.count_and(case.truths()) > 0),
            Change::Open { path, candidates } => !self.can_reach(*path, candidates),
            Change::Narrow { .. } => false,
        }
    }

    /// The next example: one for an open rule picked at random, or else the first of a new rule. With `best` it is the
    /// most useful such example, and otherwise the first of `offer` that is of any use.
    pub fn select(
        &self,
        learner: &Learner,
        pool: &[Case],
        offer: &[usize],
        best: bool,
        random: &mut ChaCha8Rng,
    ) -> Option<(usize, Purpose)> {
        let mut aims = open(learner).into_iter().map(Some).collect_vec();
        aims.shuffle(random);
        aims.into_iter().chain([None]).find_map(|aim| {
            let mut useful = offer.iter().filter_map(|&at| Some((at, self.judge(learner, &pool[at], aim)?)));
            let chosen = if best { useful.max_by_key(|(_, (_, merit))| *merit) } else { useful.next() };
            chosen.map(|(at, (purpose, _))| (at, purpose))
        })
    }

    /// What a harmless case would do for the hypothesis aimed at, or with no aim for any new rule.
    fn judge(&self, learner: &Learner, case: &Case, aim: Option<usize>) -> Option<(Purpose, Merit)> {
        let hypothesis = aim.map(|at| &learner.hypotheses()[at]);
        if hypothesis.is_some_and(|hypothesis| !self.theory.paths[hypothesis.path].rule.covers(case.truths())) {
            return None;
        }
        let changes = self.foresee(learner, case);
        if changes.iter().any(|change| self.harms(change, case)) {
            return None;
        }
        let Some(Hypothesis { path: aimed, candidates: Some(candidates), spec, .. }) = hypothesis else {
            return self.judge_opening(&changes, hypothesis.map(|hypothesis| hypothesis.path));
        };
        let (purpose, kept) = changes.iter().find_map(|change| match change {
            Change::Refute { path } if path == aimed => Some((Purpose::NearMiss, candidates.without(case.truths()))),
            Change::Narrow { hypothesis } if Some(*hypothesis) == aim => {
                Some((Purpose::FollowUp, candidates & case.truths()))
            }
            _ => None,
        })?;
        let left = self.theory.topmost(&kept).count() as i64;
        let merit = (i64::from(purpose == Purpose::NearMiss), -left, changes.len() as i64);
        (!within(spec, &kept)).then_some((purpose, merit))
    }

    /// A first positive is best when near misses alone can finish its rules, and then when it opens many.
    fn judge_opening(&self, changes: &[Change], aimed: Option<usize>) -> Option<(Purpose, Merit)> {
        let (mut merit, mut on_target) = ((0, 0, 0), false);
        for change in changes {
            let Change::Open { path, candidates } = change else { continue };
            let stubborn = self.theory.topmost(&candidates.without(&self.removable[*path]));
            let is_clean = self.untaught[*path].iter().any(|&missing| !missing.any() || *missing == stubborn);
            merit = (merit.0 - i64::from(!is_clean), merit.1 + 1, merit.2 - candidates.count() as i64);
            on_target |= aimed.is_none_or(|aimed| aimed == *path);
        }
        on_target.then_some((Purpose::FirstPositive, merit))
    }
}

fn open(learner: &Learner) -> Vec<usize> {
    learner.hypotheses().iter().positions(|hypothesis| hypothesis.standing == Standing::Open).collect()
}
