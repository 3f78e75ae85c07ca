//! Tries templates on one task: turns them into features, and fits them in folds.

use itertools::Itertools;
use rayon::prelude::*;
use scale_core::Tuples;
use scale_core::wide::Reading;
use scale_eval::wide::{KeyMap, Sheet};
use scale_ltu::wide::{Features, Fit, Group, Verdict, Weights};

use super::task::Task;
use crate::Work;

/// The most weights of one template while it is being fitted.
const MAX_WEIGHTS: usize = 3 << 20;

/// How many rows are turned into keys at a time.
const BLOCK: usize = 1 << 13;

/// The features of some templates on the first groups of a task.
pub(super) struct Bench<'a> {
    task: &'a Task<'a>,
    sheet: &'a Sheet,
    groups: &'a [Group],
    /// The rows of those groups.
    blocks: Vec<Tuples>,
    /// The rows of their right answers.
    right: Tuples,
    columns: Vec<Features>,
    /// For each template, the key of each feature.
    pub keys: Vec<Vec<u64>>,
}

/// How many folds, and how often each fit sees its groups.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub folds: usize,
    pub epochs: usize,
}

/// Fits that each left out one fold, and how they answered it.
pub(super) struct Folds {
    pub fits: Vec<Weights>,
    pub verdicts: Vec<Verdict>,
}

impl<'a> Bench<'a> {
    /// A bench without templates, for about `items` items.
    pub fn new(task: &'a Task, sheet: &'a Sheet, items: usize) -> Bench<'a> {
        let groups = task.first(items);
        let rows = (0..groups.last().map_or(0, |last| last.rows.end as u32)).collect_vec();
        let blocks = rows.chunks(BLOCK).map(|block| task.rows.pick(block)).collect();
        let right =
            groups.iter().flat_map(|g| g.items.clone().map(|item| task.cell(g, item, task.problem.labels[item]).0));
        let right = task.rows.pick(&right.collect_vec());
        Bench { task, sheet, groups, blocks, right, columns: Vec::new(), keys: Vec::new() }
    }

    /// The number of its items.
    pub fn len(&self) -> usize {
        self.right.len()
    }

    /// Adds those of `templates` that come after the ones it has.
    pub fn catch_up(&mut self, templates: &[Vec<Reading>], work: &mut Work) {
        let added: Vec<_> = templates[self.keys.len()..].par_iter().map(|readings| self.features(readings)).collect();
        for (features, keys) in added {
            work.evaluations += features.ids.len() as u64;
            self.columns.push(features);
            self.keys.push(keys);
        }
    }

    /// Numbers the keys that right answers have more than once, the commonest first. Where a tree's keys are few, all
    /// are numbered, so that links which never occur can be weighed down.
    fn features(&self, readings: &[Reading]) -> (Features, Vec<u64>) {
        let (range, rows) = (self.sheet.range(readings), self.blocks.iter().map(Tuples::len).sum());
        let words = self.sheet.words(readings, &self.right);
        let keys = match &words {
            Some(texts) => self.recurring(texts.iter().copied().flatten().map(|&word| word.into()), range),
            None if self.task.is_tree() && range < u16::MAX.into() => (0..range).collect(),
            None => self.recurring(self.sheet.keys(readings, &self.right), range),
        };
        let mut numbers = KeyMap::new(range, rows);
        (1..).zip(&keys).for_each(|(id, &key)| *numbers.entry(key) = id);
        let (mut ids, mut starts) = (Vec::with_capacity(rows), vec![0]);
        for block in &self.blocks {
            match self.sheet.words(readings, block) {
                None => ids.extend(self.sheet.keys(readings, block).into_iter().map(|key| numbers.get(key) as u16)),
                Some(texts) => starts.extend(texts.into_iter().map(|words| {
                    ids.extend(words.iter().map(|&word| numbers.get(word.into()) as u16));
                    ids.len() as u32
                })),
            }
        }
        (Features { ids, count: keys.len(), starts: words.map(|_| starts) }, keys)
    }

    fn recurring(&self, right: impl IntoIterator<Item = u64>, range: u64) -> Vec<u64> {
        let (mut counts, mut keys) = (KeyMap::new(range, self.len()), Vec::new());
        for key in right {
            let count = counts.entry(key);
            *count += 1;
            keys.extend((*count == 2).then_some(key));
        }
        keys.sort_by_cached_key(|&key| u32::MAX - counts.get(key));
        keys.truncate((MAX_WEIGHTS / self.task.problem.outputs).min(u16::MAX.into()));
        keys
    }

    /// Answers each fold by a fit to the others.
    pub fn cross_validate(
        &self,
        Plan { folds, epochs }: Plan,
        stop: &(dyn Fn() -> bool + Sync),
        work: &mut Work,
    ) -> Folds {
        let (problem, columns) = (&self.task.problem, &self.columns[..]);
        let fit = |fold: usize| {
            let others = self.groups.iter().enumerate().filter(|(at, _)| at % folds != fold).map(|(_, group)| group);
            Fit { problem, columns, epochs, seed: fold as u64, stop }.run(others.collect())
        };
        let fits: Vec<Weights> = (0..folds).into_par_iter().map(fit).collect();
        let judge = |fold: usize| {
            let own = self.groups.iter().skip(fold).step_by(folds);
            own.map(|group| fits[fold].judge(problem, columns, group)).collect_vec()
        };
        let judged: Vec<_> = (0..folds).into_par_iter().map(judge).collect();
        work.hypotheses += folds as u64;
        work.rounds += (folds * epochs) as u64;
        work.examples += ((folds - 1) * epochs * self.len()) as u64;
        let verdicts = (0..self.groups.len()).flat_map(|at| judged[at % folds][at / folds].iter().copied());
        Folds { verdicts: verdicts.collect(), fits }
    }
}
