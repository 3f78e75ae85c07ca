//! Presents the examples of one batch, one at a time (Table 3.7).

use std::ops::Range;

use rand::seq::SliceRandom;
use scale_core::{Bits, Data, Examples};
use scale_eval::{BottomUp, Evaluator, Focus, Frame};
use scale_ltu::Verdict;

use super::attempt::{Numbers, Rows};
use super::predicate::Phase;
use super::window::Window;
use super::{Mappings, Order, Selection, Session, snapshot};
use crate::Outcome;

/// Bottom-up evaluation runs on this many examples at the start of each window.
const PROBES: u64 = 8;

/// It goes on to this many while it has reached no candidate.
const MORE_PROBES: u64 = 64;

/// The examples presented between looks at the clock.
const STRIDE: usize = 1 << 12;

/// Examples being presented to a [`Session`].
///
/// The learner sees one example at a time. Only the values of its inputs are computed for the whole batch at once, and
/// kept while the batch is open: they cannot change, since a predicate is frozen before it becomes an input.
pub struct Batch<'a> {
    session: &'a mut Session,
    data: &'a Data,
    evaluator: Evaluator<'a>,
    lessons: Vec<Lesson<'a>>,
    /// The lessons of each concept.
    spans: Vec<Range<usize>>,
    /// For each concept, the size of the network when its examples were last found to change nothing.
    idle: Vec<Option<usize>>,
    /// The concept and the row of each example.
    order: Vec<(u32, u32)>,
    next: usize,
}

/// One predicate's examples in the batch.
struct Lesson<'a> {
    predicate: usize,
    examples: &'a Examples,
    truths: Bits,
    /// Whether it has a true and a false example. If not, replaying it teaches nothing.
    mixed: bool,
    frame: Frame,
    numbers: Numbers,
    /// The inputs of the current attempt.
    rows: Option<Rows>,
    /// The examples of the current window that are not yet counted.
    pending: Bits,
}

impl<'a> Batch<'a> {
    pub(super) fn new(session: &'a mut Session, data: &'a Data) -> Batch<'a> {
        let (mut lessons, mut spans, mut order) = (Vec::new(), Vec::new(), Vec::new());
        for (concept, examples) in (0..).zip(&data.concepts) {
            let (start, before) = (lessons.len(), order.len());
            let labelled = (0..examples.len() as u32).filter(|&row| examples.label(row as usize).is_some());
            order.extend(labelled.map(|row| (concept, row)));
            let count = order.len() - before;
            for predicate in if count > 0 { session.predicates_of(data, examples) } else { Vec::new() } {
                let label = &session.predicates[predicate].target.label;
                let truths = Bits::from_fn(examples.len(), |row| examples.label(row) == Some(label));
                let (mixed, frame) = ((1..count).contains(&truths.count()), Frame::new(examples.tuples.clone()));
                let (numbers, pending) = (Numbers::default(), Bits::none(examples.len()));
                lessons.push(Lesson { predicate, examples, truths, mixed, frame, numbers, rows: None, pending });
            }
            spans.push(start..lessons.len());
        }
        match session.recipe.order {
            Order::Shuffled => order.shuffle(&mut session.rng),
            Order::AsGiven => order.sort_by_key(|&(at, row)| data.concepts[at as usize].positions[row as usize]),
        }
        let idle = vec![None; spans.len()];
        Batch { session, data, evaluator: Evaluator::new(&data.world), lessons, spans, idle, order, next: 0 }
    }

    /// The learner.
    pub fn session(&self) -> &Session {
        self.session
    }

    /// Presents each example once, unless the run meets a limit first.
    pub fn present(&mut self) {
        self.advance(self.order.len() as u64, |_| true);
    }

    /// Presents up to `count` examples, starting again after the last. It says whether there is still more to learn.
    pub fn replay(&mut self, count: u64) -> bool {
        let teaches = |batch: &Batch| batch.lessons.iter().any(|l| l.mixed && batch.session.is_active(l.predicate));
        self.advance(count, teaches) && teaches(self)
    }

    /// The network so far, with each concept's best definition and its errors on this batch.
    pub fn outcome(&self) -> Outcome {
        snapshot::outcome(self.session, self.data)
    }

    /// Presents `count` examples while that is `useful`, and says whether the run may go on.
    fn advance(&mut self, count: u64, useful: impl Fn(&Batch) -> bool) -> bool {
        let end = self.session.work.examples.saturating_add(count).min(self.session.cap());
        while self.session.work.examples < end && useful(self) && !self.session.is_stopped() {
            self.session.work.rounds += u64::from(self.next == 0);
            let length = (end - self.session.work.examples).min(STRIDE.min(self.order.len() - self.next) as u64);
            for at in self.next..self.next + length as usize {
                let (concept, row) = self.order[at];
                self.session.work.examples += 1;
                if self.idle[concept as usize] != Some(self.session.network.concepts.len()) {
                    self.show(concept as usize, row as usize);
                }
            }
            self.next = (self.next + length as usize) % self.order.len();
        }
        self.session.work.examples < self.session.cap() && !self.session.is_stopped()
    }

    /// Shows an example to each predicate of its concept that can use it.
    fn show(&mut self, concept: usize, row: usize) {
        self.idle[concept] = Some(self.session.network.concepts.len());
        for lesson in self.spans[concept].clone() {
            if self.session.is_active(self.lessons[lesson].predicate) {
                self.idle[concept] = None;
                self.step(lesson, row);
            }
        }
    }

    fn step(&mut self, at: usize, row: usize) {
        let (lesson, session) = (&mut self.lessons[at], &mut *self.session);
        let predicate = &mut session.predicates[lesson.predicate];
        predicate.used += 1;
        match &mut predicate.phase {
            Phase::Training(attempt) | Phase::Pruning(attempt, _) => {
                let rows = lesson.rows.get_or_insert_with(|| {
                    let mut columns = self.evaluator.columns(&session.network, &mut lesson.frame);
                    attempt.rows(&mut columns, &mut lesson.numbers, lesson.truths.len())
                });
                session.work.evaluations += attempt.width() as u64;
                let verdict = attempt.train(rows, row, lesson.truths.get(row));
                if verdict != Verdict::Training {
                    lesson.rows = None;
                    lesson.frame.release();
                    session.conclude(lesson.predicate, verdict);
                }
            }
            Phase::Selecting(_) => self.select(at, row),
            Phase::Asleep | Phase::Frozen(_) => session.seek_inputs(lesson.predicate),
        }
    }

    /// Adds an example to a predicate's window, and when that is full gives it the best candidate.
    fn select(&mut self, at: usize, row: usize) {
        self.probe(at, row);
        if self.lessons[at].pending.get(row) {
            self.count_pending(at);
        }
        let lesson = &mut self.lessons[at];
        let phase = &mut self.session.predicates[lesson.predicate].phase;
        let (Phase::Selecting(seen), Selection::Best { window, positives }) = (phase, self.session.recipe.selection)
        else {
            return;
        };
        lesson.pending.insert(row);
        seen.examples += 1;
        seen.positives += u64::from(lesson.truths.get(row));
        if seen.examples >= window && seen.positives >= positives {
            self.count_pending(at);
            let predicate = &mut self.session.predicates[self.lessons[at].predicate];
            if let Phase::Selecting(full) = std::mem::replace(&mut predicate.phase, Phase::Asleep) {
                let features = full.take_best(&mut predicate.candidates).unwrap_or_default();
                predicate.widen(features, &self.session.recipe);
            }
        }
    }

    /// Evaluates bottom-up from an example's objects, and admits the candidates that this reaches.
    fn probe(&mut self, at: usize, row: usize) {
        let (lesson, session) = (&self.lessons[at], &mut *self.session);
        let predicate = &mut session.predicates[lesson.predicate];
        let Phase::Selecting(window @ Window { examples: ..MORE_PROBES, .. }) = &predicate.phase else { return };
        let waiting = predicate.candidates.iter().filter(|candidate| candidate.awaits.is_some()).count();
        if waiting == 0 || window.examples >= PROBES && waiting < predicate.candidates.len() {
            return;
        }
        let mut bottom_up = BottomUp::new(&session.network).expect("a predicate reads only those frozen before it");
        bottom_up.repeats = session.recipe.mappings == Mappings::Repeats;
        let tuples = &lesson.examples.tuples;
        let focus = Focus { world: &self.data.world, scene: tuples.scenes[row], objects: &tuples.args(row) };
        let (reached, visits) = bottom_up.reached(focus);
        session.work.evaluations += visits;
        predicate.candidates.iter_mut().for_each(|candidate| _ = candidate.awaits.take_if(|id| reached[id.index()]));
    }

    fn count_pending(&mut self, at: usize) {
        let (lesson, session) = (&mut self.lessons[at], &mut *self.session);
        let predicate = &mut session.predicates[lesson.predicate];
        if let (Phase::Selecting(window), true) = (&mut predicate.phase, lesson.pending.any()) {
            let mut columns = self.evaluator.columns(&session.network, &mut lesson.frame);
            session.work.evaluations +=
                window.count(&predicate.candidates, &mut columns, &lesson.pending, &lesson.truths);
            lesson.pending = Bits::none(lesson.truths.len());
        }
    }
}

impl Drop for Batch<'_> {
    /// Windows outlive the batch as counts.
    fn drop(&mut self) {
        if !std::thread::panicking() && !self.session.is_over() {
            (0..self.lessons.len()).for_each(|at| self.count_pending(at));
        }
    }
}
