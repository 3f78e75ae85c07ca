//! Fits a wide unit: an averaged perceptron with a margin, whose updates touch only the features that occur.
//!
//! A fit sees no world. Each template is a [`Features`] column that gives every row a small number, and the rows come in
//! [`Group`]s that are decoded together.

use std::ops::{Add, Range};

use multiversion::multiversion;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scale_core::wide::{best_path, best_tree, lead, path_margins};

/// Rows of weights are padded to a multiple of this, for vector instructions.
const LANES: usize = 16;

/// The sum of an answer that only pads a row.
const PADDING: i32 = -(1 << 26);

/// What one update is worth in a fitted weight.
const RESOLUTION: f32 = 8.0;

/// The groups that are always seen before a fit may be stopped.
const LEAST_STEPS: usize = 256;

/// The chance that a step leaves out a template.
const DROPOUT: f64 = 0.1;

/// The margin, in updates to each template, for each epoch that the fit has to reach it: in a tree, and otherwise.
const MARGINS: [f64; 2] = [0.4, 0.1];

/// How the items of a group are answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Structure {
    /// One by one. An item is a row.
    Each,
    /// As a sequence. An item is a row.
    Sequence,
    /// As a tree. An item has a row for each item of its group, and its label is the place of its parent among them.
    Tree,
}

/// Items that are decoded together.
#[derive(Clone, Debug)]
pub struct Group {
    /// Its part of the labels.
    pub items: Range<usize>,
    /// Its part of each column.
    pub rows: Range<usize>,
}

/// What a wide unit should answer.
#[derive(Clone, Debug)]
pub struct Problem {
    /// How answers are found.
    pub structure: Structure,
    /// The number of sums of a row: the number of answers, or one for a tree.
    pub outputs: usize,
    /// The groups.
    pub groups: Vec<Group>,
    /// The right answer for each item.
    pub labels: Vec<u32>,
}

/// One template's features on each row.
#[derive(Clone, Debug)]
pub struct Features {
    /// From 1 to `count`, or 0 for a row whose feature gets no weight.
    pub ids: Vec<u16>,
    /// The number of features.
    pub count: usize,
    /// Where the `ids` of each row start, and where the last row's end. Without these, each row has one.
    pub starts: Option<Vec<u32>>,
}

impl Features {
    fn of(&self, row: usize) -> &[u16] {
        &self.ids[self.starts.as_ref().map_or(row..row + 1, |starts| starts[row] as usize..starts[row + 1] as usize)]
    }

    /// How many features a row has on average.
    fn breadth(&self) -> usize {
        self.starts.as_ref().map_or(1, |starts| self.ids.len().div_ceil(starts.len()))
    }
}

/// How one item was answered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    /// The answer.
    pub answer: u32,
    /// Its lead over the next best.
    pub lead: i32,
    /// The best wrong answer.
    pub rival: u32,
    /// The right answer's lead over that.
    pub margin: i32,
}

/// A weight for each feature and output, and one for each answer after each other.
#[derive(Clone, Debug)]
pub struct Weights<T = i16> {
    stride: usize,
    tables: Vec<Vec<T>>,
    transitions: Vec<i32>,
}

impl<T: Copy + Default> Weights<T> {
    fn zero(problem: &Problem, columns: &[Features]) -> Weights<T> {
        let stride = if problem.structure == Structure::Tree { 1 } else { problem.outputs.next_multiple_of(LANES) };
        let tables = columns.iter().map(|column| vec![T::default(); (column.count + 1) * stride]).collect();
        Weights { stride, tables, transitions: vec![0; stride * stride] }
    }

    /// The weights of one feature of one template, followed by padding.
    pub fn row(&self, template: usize, id: usize) -> &[T] {
        &self.tables[template][id * self.stride..][..self.stride]
    }

    /// The weight of one answer after another.
    pub fn transition(&self, before: usize, after: usize) -> i32 {
        self.transitions[before * self.stride + after]
    }

    /// What some templates give each row of a group, added up as `S`.
    fn sums<S>(&self, problem: &Problem, columns: &[Features], templates: &[usize], group: &Group) -> Vec<i32>
    where
        S: Copy + Default + From<T> + Into<i32> + Add<Output = S>,
    {
        let those = |single: bool| templates.iter().filter(move |&&at| columns[at].starts.is_none() == single);
        let parts: Vec<_> =
            those(true).map(|&at| (&self.tables[at][..], &columns[at].ids[group.rows.clone()])).collect();
        let mut sums = add_rows::<T, S>(&parts, group.rows.len(), self.stride);
        for &at in those(false) {
            for (row, sums) in group.rows.clone().zip(sums.chunks_exact_mut(self.stride)) {
                for &id in columns[at].of(row) {
                    sums.iter_mut()
                        .zip(self.row(at, id.into()))
                        .for_each(|(sum, &weight)| *sum += S::from(weight).into());
                }
            }
        }
        if problem.outputs < self.stride {
            sums.chunks_exact_mut(self.stride).for_each(|row| row[problem.outputs..].fill(PADDING));
        }
        sums
    }
}

impl Weights {
    /// The mean of some fits to one problem. There must be at least one.
    pub fn mean(fits: &[Weights]) -> Weights {
        fn mean<'a, T: Copy + Into<i32> + 'a>(parts: impl ExactSizeIterator<Item = &'a Vec<T>>) -> Vec<i16> {
            let (count, mut totals) = (parts.len() as f32, Vec::new());
            for part in parts {
                totals.resize(part.len(), 0);
                totals.iter_mut().zip(part).for_each(|(total, &weight)| *total += weight.into());
            }
            totals.into_iter().map(|total| rounded(total as f32 / count)).collect()
        }
        let tables = (0..fits[0].tables.len()).map(|at| mean(fits.iter().map(|fit| &fit.tables[at]))).collect();
        let transitions = mean(fits.iter().map(|fit| &fit.transitions)).into_iter().map(i32::from).collect();
        Weights { stride: fits[0].stride, tables, transitions }
    }

    /// How each item of a group is answered.
    pub fn judge(&self, problem: &Problem, columns: &[Features], group: &Group) -> Vec<Verdict> {
        let mut sums = self.sums::<i32>(problem, columns, &(0..columns.len()).collect::<Vec<_>>(), group);
        let width = sums.len() / group.items.len();
        if problem.structure == Structure::Sequence {
            sums = path_margins(&sums, &self.transitions, width);
        }
        let tree = problem.structure == Structure::Tree;
        let answers = if tree { best_tree(&sums, width) } else { sums.chunks_exact(width).map(largest).collect() };
        let verdict = |((sums, answer), &label): ((&[i32], u32), &u32)| {
            let sums = if tree { sums } else { &sums[..problem.outputs] };
            let (rival, margin) = lead(sums, label);
            Verdict { answer, lead: if answer == label { margin } else { lead(sums, answer).1 }, rival, margin }
        };
        sums.chunks_exact(width).zip(answers).zip(&problem.labels[group.items.clone()]).map(verdict).collect()
    }
}

/// For each of `rows`, the sum over `parts` of the `stride` weights that the row's feature has in that table.
#[multiversion(targets("x86_64+avx2", "aarch64+neon"))]
fn add_rows<T: Copy, S>(parts: &[(&[T], &[u16])], rows: usize, stride: usize) -> Vec<i32>
where
    S: Copy + Default + From<T> + Into<i32> + Add<Output = S>,
{
    if stride == 1 {
        let mut sums = vec![S::default(); rows];
        for (table, ids) in parts {
            sums.iter_mut().zip(*ids).for_each(|(sum, &id)| *sum = *sum + table[usize::from(id)].into());
        }
        return sums.into_iter().map(Into::into).collect();
    }
    // One block of outputs at a time: the inner loop is then short and even, so many reads wait on memory at once.
    let blocks = stride / LANES;
    let mut sums = vec![[S::default(); LANES]; rows * blocks];
    for (table, ids) in parts {
        let table = table.as_chunks::<LANES>().0;
        for (block, sums) in sums.chunks_exact_mut(rows).enumerate() {
            for (sums, &id) in sums.iter_mut().zip(*ids) {
                let weights = table[usize::from(id) * blocks + block];
                sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum = *sum + weight.into());
            }
        }
    }
    let mut by_row = vec![[0; LANES]; rows * blocks];
    for (row, blocks) in by_row.chunks_exact_mut(blocks).enumerate() {
        for (block, wider) in blocks.iter_mut().enumerate() {
            wider.iter_mut().zip(sums[block * rows + row]).for_each(|(wider, sum)| *wider = sum.into());
        }
    }
    by_row.into_flattened()
}

/// The index of the first of the largest.
fn largest(sums: &[i32]) -> u32 {
    let best = sums.iter().max();
    sums.iter().position(|sum| Some(sum) == best).unwrap_or(0) as u32
}

fn rounded(weight: f32) -> i16 {
    (weight + 0.5f32.copysign(weight)) as i16
}

/// The settings of one fit.
pub struct Fit<'a> {
    /// What to answer.
    pub problem: &'a Problem,
    /// The templates.
    pub columns: &'a [Features],
    /// How often each group is seen.
    pub epochs: usize,
    /// Decides the order of the groups, and which templates each step leaves out.
    pub seed: u64,
    /// Asked now and then whether to end early.
    pub stop: &'a (dyn Fn() -> bool + Sync),
}

impl Fit<'_> {
    /// Learns from the given groups.
    pub fn run(&self, mut groups: Vec<&Group>) -> Weights {
        let (current, mean) = (Weights::zero(self.problem, self.columns), Weights::zero(self.problem, self.columns));
        let margin = MARGINS[usize::from(self.problem.structure != Structure::Tree)];
        let breadth: usize = self.columns.iter().map(Features::breadth).sum();
        let margin = (margin * (breadth * self.epochs.min(5)) as f64) as i32 + 1;
        let mean_transitions = vec![0.0; current.transitions.len()];
        let mut learner =
            Learner { fit: self, current, mean, mean_transitions, templates: Vec::new(), share: 1.0, margin };
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        let steps = self.epochs * groups.len();
        for step in (0..steps).take_while(|&step| step == 0 || step % LEAST_STEPS != 0 || !(self.stop)()) {
            if step % groups.len() == 0 {
                groups.shuffle(&mut random);
            }
            let done = step as f32 / steps as f32;
            learner.share = 1.0 - done * done;
            learner.templates = (0..self.columns.len())
                .filter(|&at| self.columns[at].starts.is_some() || !random.random_bool(DROPOUT))
                .collect();
            learner.learn(groups[step % groups.len()]);
        }
        let fitted = |means: Vec<f32>| means.into_iter().map(|mean| rounded(mean * RESOLUTION));
        Weights {
            stride: learner.mean.stride,
            tables: learner.mean.tables.into_iter().map(|table| fitted(table).collect()).collect(),
            transitions: fitted(learner.mean_transitions).map(i32::from).collect(),
        }
    }
}

/// A fit under way.
struct Learner<'a> {
    fit: &'a Fit<'a>,
    /// Bytes keep more of the weights in the cache, and the most templates of a unit cannot overflow a 16-bit sum.
    current: Weights<i8>,
    /// The mean of `current` over all steps, in which later steps count more.
    mean: Weights<f32>,
    mean_transitions: Vec<f32>,
    /// The templates in this step. Leaving some out keeps the others from leaning on them.
    templates: Vec<usize>,
    /// The part of the mean that is still to come.
    share: f32,
    /// The lead that the right answer must have to be left alone.
    margin: i32,
}

impl Learner<'_> {
    fn learn(&mut self, group: &Group) {
        let problem = self.fit.problem;
        let labels = &problem.labels[group.items.clone()];
        let mut sums = self.current.sums::<i16>(problem, self.fit.columns, &self.templates, group);
        let width = sums.len() / labels.len();
        sums.chunks_exact_mut(width).zip(labels).for_each(|(sums, &label)| sums[label as usize] -= self.margin);
        let answers = match problem.structure {
            Structure::Each => sums.chunks_exact(width).map(largest).collect(),
            Structure::Sequence => best_path(&sums, &self.current.transitions, width),
            Structure::Tree => best_tree(&sums, width),
        };
        let wrong: Vec<usize> = (0..labels.len()).filter(|&item| answers[item] != labels[item]).collect();
        for (answers, change) in [(labels, 1), (&answers[..], -1)] {
            let cell = |&item: &usize| match (problem.structure, answers[item] as usize) {
                (Structure::Tree, parent) => (group.rows.start + item * width + parent, 0),
                (_, answer) => (group.rows.start + item, answer),
            };
            self.update(&wrong.iter().map(cell).collect::<Vec<_>>(), change);
        }
        if problem.structure == Structure::Sequence {
            for (right, given) in labels.windows(2).zip(answers.windows(2)).filter(|(right, given)| right != given) {
                for (pair, change) in [(right, 1i8), (given, -1)] {
                    let at = pair[0] as usize * width + pair[1] as usize;
                    self.current.transitions[at] += i32::from(change);
                    self.mean_transitions[at] += f32::from(change) * self.share;
                }
            }
        }
    }

    /// Changes the weights that each row gives to an output.
    fn update(&mut self, cells: &[(usize, usize)], change: i8) {
        for &template in &self.templates {
            let (column, stride) = (&self.fit.columns[template], self.current.stride);
            let (current, mean) = (&mut self.current.tables[template], &mut self.mean.tables[template]);
            for &(row, output) in cells {
                for at in column.of(row).iter().filter(|&&id| id != 0).map(|&id| usize::from(id) * stride + output) {
                    if let Some(weight) = current[at].checked_add(change) {
                        current[at] = weight;
                        mean[at] += f32::from(change) * self.share;
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answers(structure: Structure, outputs: usize, labels: &[u32], ids: Vec<u16>) -> Vec<u32> {
        let group = Group { items: 0..labels.len(), rows: 0..ids.len() };
        let problem = Problem { structure, outputs, groups: vec![group.clone()], labels: labels.to_vec() };
        let columns = [Features { count: ids.len(), ids, starts: None }];
        let fit = Fit { problem: &problem, columns: &columns, epochs: 40, seed: 0, stop: &|| false };
        fit.run(vec![&group]).judge(&problem, &columns, &group).iter().map(|verdict| verdict.answer).collect()
    }

    #[test]
    fn a_sequence_learns_what_only_the_answer_before_can_tell() {
        let (labels, ids) = ([0, 1, 2, 0, 1, 2], vec![1, 2, 2, 2, 2, 2]);
        assert_eq!(answers(Structure::Sequence, 3, &labels, ids.clone()), labels);
        assert_ne!(answers(Structure::Each, 3, &labels, ids), labels);
    }

    #[test]
    fn a_tree_learns_its_links_and_its_root() {
        assert_eq!(answers(Structure::Tree, 1, &[1, 1, 3, 1], (1..=16).collect()), [1, 1, 3, 1]);
    }
}
