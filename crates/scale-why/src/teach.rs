//! TEACH-ABS and TEACH-OP, and the other orders with which they are compared.

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scale_core::Bits;

use crate::learn::Change;
use crate::select::Selector;
use crate::{Case, Knowledge, Labels, Learner, Purpose, Rule, Standing, Theory, abstract_error, rho};

/// How examples are chosen. In every order the teacher still marks follow-ups and says which rules are finished.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// SELECT, with the most useful example at each turn.
    #[default]
    Best,
    /// SELECT, with any example that it allows at each turn.
    Allowed,
    /// Examples drawn at random.
    Random,
    /// The same examples as [`Order::Random`]: at each turn one that misleads if there is any, else the least useful.
    Worst,
}

/// The teacher's settings.
#[derive(Clone, Debug)]
pub struct Teacher {
    /// How examples are chosen.
    pub order: Order,
    /// The probability that it gets one class of an example wrong.
    pub mistakes: f64,
    /// The most examples that it shows.
    pub limit: usize,
    /// The seed of its random choices.
    pub seed: u64,
}

impl Default for Teacher {
    fn default() -> Teacher {
        Teacher { order: Order::Best, mistakes: 0.0, limit: 1000, seed: 0 }
    }
}

/// One example, and where the learner stood after it.
#[derive(Clone, Debug)]
pub struct Lesson {
    /// The example's place in the pool.
    pub case: usize,
    /// Why it was shown.
    pub purpose: Purpose,
    /// What the teacher said of it.
    pub labels: Labels,
    /// The number of rules of K* that were confirmed.
    pub confirmed: usize,
    /// The number of operationalisations that were known.
    pub operationalisations: usize,
    /// ρ(K*, K).
    pub rho: f64,
    /// τ(OP(K*), OP(K)) on the test set.
    pub tau: f64,
    /// The test error of the abstract rules, as if all their operationalisations were known.
    pub abstract_error: f64,
    /// The test error of OP(K).
    pub error: f64,
}

/// The record of teaching.
#[derive(Clone, Debug)]
pub struct Course {
    /// The examples, in order.
    pub lessons: Vec<Lesson>,
    /// What the learner knew at the end.
    pub knowledge: Knowledge,
}

impl Course {
    /// The number of examples after which a measure was zero for good.
    pub fn settled(&self, measure: impl Fn(&Lesson) -> f64) -> Option<usize> {
        let wrong = self.lessons.iter().rposition(|lesson| measure(lesson) > 0.0).map_or(0, |last| last + 1);
        (wrong < self.lessons.len()).then_some(wrong + 1)
    }
}

impl Teacher {
    /// Teaches a new learner from the cases of `pool`. The `test` cases only measure; they never guide a choice.
    pub fn teach(&self, theory: &Theory, pool: &[Case], test: &[Case]) -> Course {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        let mut unused = (0..pool.len()).collect_vec();
        unused.shuffle(&mut random);
        let (learner, selector, target) = (Learner::new(theory), Selector::new(theory, pool), theory.target());
        let mut class =
            Class { teacher: self, theory, pool, test, target, learner, selector, unused, random, lessons: Vec::new() };
        match self.order {
            Order::Best | Order::Allowed => {
                class.teach_abstract();
                class.teach_operational();
            }
            Order::Random | Order::Worst => class.follow_stream(),
        }
        Course { knowledge: class.learner.knowledge(), lessons: class.lessons }
    }
}

/// Teaching under way.
struct Class<'a> {
    teacher: &'a Teacher,
    theory: &'a Theory,
    pool: &'a [Case],
    test: &'a [Case],
    target: Vec<Rule>,
    learner: Learner<'a>,
    selector: Selector<'a>,
    unused: Vec<usize>,
    random: ChaCha8Rng,
    lessons: Vec<Lesson>,
}

impl Class<'_> {
    fn has_time(&self) -> bool {
        self.lessons.len() < self.teacher.limit
    }

    /// TEACH-ABS.
    fn teach_abstract(&mut self) {
        let best = self.teacher.order == Order::Best;
        while self.has_time() {
            let Some((case, purpose)) =
                self.selector.select(&self.learner, self.pool, &self.unused, best, &mut self.random)
            else {
                self.selector.abandon(&mut self.learner);
                let last = self.lessons.pop().map(|last| self.measure(last.case, last.purpose, last.labels));
                return self.lessons.extend(last);
            };
            self.show(case, purpose);
        }
    }

    /// TEACH-OP: always the harmless example with the most operationalisations that the learner has not seen.
    fn teach_operational(&mut self) {
        let rules = self.learner.rules();
        let harmless = self.unused.iter().filter(|&&at| !self.misleads(&self.pool[at]));
        let mut offers = harmless.map(|&at| (at, self.operationalisations(&rules, &self.pool[at]))).collect_vec();
        while self.has_time() {
            let news = |clauses: &Bits| clauses.count() - clauses.count_and(self.learner.forest().known());
            offers.retain(|(_, clauses)| news(clauses) > 0);
            let Some(best) = offers.iter().position_max_by_key(|(_, clauses)| news(clauses)) else { return };
            self.show(offers.swap_remove(best).0, Purpose::Operationalisation);
        }
    }

    fn follow_stream(&mut self) {
        self.unused.truncate(self.teacher.limit);
        while let Some(&next) = self.unused.first() {
            let worst = (self.teacher.order == Order::Worst).then(|| self.least_useful()).flatten();
            self.show(worst.unwrap_or(next), Purpose::Given);
        }
    }

    fn least_useful(&self) -> Option<usize> {
        let rules = self.learner.rules();
        self.unused.iter().copied().min_by_key(|&at| {
            let case = &self.pool[at];
            let opens = |change: &&Change| !matches!(change, Change::Refute { .. });
            let changes = self.selector.foresee(&self.learner, case);
            let harm = changes.iter().filter(|change| self.selector.harms(change, case)).count();
            let news = self.operationalisations(&rules, case).without(self.learner.forest().known()).count();
            (std::cmp::Reverse(harm), changes.iter().filter(opens).count(), news, changes.len())
        })
    }

    fn misleads(&self, case: &Case) -> bool {
        self.selector.foresee(&self.learner, case).iter().any(|change| self.selector.harms(change, case))
    }

    /// The clauses through which rules justify a case's classes.
    fn operationalisations(&self, rules: &[Rule], case: &Case) -> Bits {
        let used = rules.iter().filter(|rule| case.labels.holds.get(rule.class) && rule.covers(case.truths()));
        Bits::from_rows(self.theory.clauses.len(), used.flat_map(|rule| case.deduction.clauses_beneath(&rule.body)))
    }

    fn show(&mut self, at: usize, purpose: Purpose) {
        let case = &self.pool[at];
        self.unused.retain(|&other| other != at);
        let labels =
            if self.random.random::<f64>() < self.teacher.mistakes { self.mistaken(case) } else { case.labels.clone() };
        let mut follow_ups = self.selector.follow_ups(&self.learner, case);
        follow_ups.retain(|&at| labels.holds.get(self.theory.paths[self.learner.hypotheses()[at].path].rule.class));
        self.learner.learn(&case.deduction, &labels, &follow_ups);
        self.selector.review(&mut self.learner);
        self.lessons.push(self.measure(at, purpose, labels));
    }

    /// A case's classes with one of them, other than the default, turned around.
    fn mistaken(&mut self, case: &Case) -> Labels {
        let count = self.theory.classes.len();
        let mut ordinary = (0..count).filter(|&class| Some(class) != self.theory.default).collect_vec();
        ordinary.shuffle(&mut self.random);
        let told = ordinary.iter().enumerate().filter(|&(at, &class)| case.labels.holds.get(class) != (at == 0));
        Labels::exactly(self.theory.settle(Bits::from_rows(count, told.map(|(_, &class)| class))))
    }

    fn measure(&self, case: usize, purpose: Purpose, labels: Labels) -> Lesson {
        let knowledge = self.learner.knowledge();
        Lesson {
            case,
            purpose,
            labels,
            confirmed: self.learner.hypotheses().iter().filter(|h| h.standing == Standing::Confirmed).count(),
            operationalisations: knowledge.forest.known().count(),
            rho: rho(&self.target, &knowledge.rules),
            tau: knowledge.tau(self.theory, &self.target, self.test),
            abstract_error: abstract_error(self.theory, &knowledge.rules, self.test),
            error: knowledge.error(self.theory, self.test),
        }
    }
}
