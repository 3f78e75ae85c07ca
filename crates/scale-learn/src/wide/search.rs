//! Finds the templates of one concept: fit, look at the held-out mistakes, add what would mend them, and again.

use itertools::Itertools;
use scale_core::wide::{Reading, Wide};
use scale_eval::wide::Sheet;
use scale_ltu::wide::{Verdict, Weights};
use scale_select::wide::{Conjunction, Contests, Menu};

use super::bench::{Bench, Plan};
use super::task::Task;
use crate::Work;

/// The fits that try templates, and those that give the unit its weights.
const TRIAL: Plan = Plan { folds: 2, epochs: 2 };
const FINAL: Plan = Plan { folds: 5, epochs: 6 };

/// About how many held-out items the candidates are scored on.
const CONTESTS: usize = 6000;

/// One round: the items that it looks at, and the most templates that it adds.
pub(super) type Round = (usize, usize);

/// A search under way.
pub(super) struct Search<'a> {
    pub task: &'a Task<'a>,
    pub menu: &'a Menu,
    pub sheet: &'a Sheet,
    pub templates: Vec<Conjunction>,
    pub stop: &'a (dyn Fn() -> bool + Sync),
    pub work: &'a mut Work,
}

/// Fitted templates.
pub(super) struct Fitted {
    pub templates: Vec<Vec<Reading>>,
    /// For each template, the key of each feature.
    pub keys: Vec<Vec<u64>>,
    pub weights: Weights,
    /// How each item was answered by weights that had not seen it.
    pub verdicts: Vec<Verdict>,
}

impl<'a> Search<'a> {
    /// Adds templates round by round. Returns the held-out share of errors before each round.
    pub fn grow(&mut self, rounds: &[Round]) -> Vec<f64> {
        let (mut bench, mut errors) = (Bench::new(self.task, self.sheet, 0), Vec::new());
        for (at, &(items, count)) in rounds.iter().enumerate() {
            if bench.len() < items.min(self.task.objects.len()) {
                bench = Bench::new(self.task, self.sheet, items);
            }
            bench.catch_up(&self.readings(), self.work);
            let verdicts = bench.cross_validate(TRIAL, self.stop, self.work).verdicts;
            errors.push(self.task.errors(&verdicts) as f64 / verdicts.len() as f64);
            tracing::debug!(
                concept = &*self.task.examples.name,
                items = bench.len(),
                templates = self.templates.len(),
                error = errors[at]
            );
            let gained = count > 0 && self.extend(&verdicts, count, &|_| true) > 0.0;
            if (self.stop)() || (!gained && bench.len() == self.task.objects.len()) {
                break;
            }
        }
        errors
    }

    /// Adds up to `count` templates that `admit` accepts. Returns their gain for each held-out mistake.
    pub fn extend(&mut self, verdicts: &[Verdict], count: usize, admit: &dyn Fn(&Conjunction) -> bool) -> f32 {
        let mut contests = Contests::sample(&self.task.contests(verdicts), CONTESTS);
        let rows = self.task.rows.pick(contests.rows());
        for reading in &self.menu.readings {
            contests.add_reading(&self.sheet.keys(std::slice::from_ref(reading), &rows));
        }
        self.work.evaluations += (rows.len() * self.menu.readings.len()) as u64;
        let (losses, count) = (contests.expected_losses(), count.min(Wide::MAX_TEMPLATES - self.templates.len()));
        let (gains, chosen): (Vec<f32>, Vec<_>) =
            contests.choose(self.menu, &self.templates, count, admit).into_iter().unzip();
        self.templates.extend(chosen);
        gains.iter().sum::<f32>() / losses.max(1.0)
    }

    /// Fits the templates to every item, as the mean of the fits that each leave out a fold.
    pub fn finish(self) -> Fitted {
        let (templates, mut bench) = (self.readings(), Bench::new(self.task, self.sheet, usize::MAX));
        bench.catch_up(&templates, self.work);
        let folds = bench.cross_validate(FINAL, self.stop, self.work);
        Fitted { templates, keys: bench.keys, weights: Weights::mean(&folds.fits), verdicts: folds.verdicts }
    }

    fn readings(&self) -> Vec<Vec<Reading>> {
        self.templates.iter().map(|template| self.menu.readings_of(template)).collect_vec()
    }
}
