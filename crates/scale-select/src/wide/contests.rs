//! Scores a template without fitting it.
//!
//! Each held-out item is a contest between its right answer and the best wrong one. A template would give each of its
//! features a weight that helps in the contests where the feature occurs. Its gain is the fall in logistic loss when
//! each contest gets the weights that the *other* contests call for, so a template gains nothing by memorising.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{Conjunction, Menu};

/// Features are hashed into a table of this many bits.
const TABLE_BITS: u32 = 16;

/// How many candidates go on from the trial on some contests to the trial on all.
const FINALISTS: usize = 128;

/// What is added to a feature's curvature, to keep the weights of rare features small.
const CAUTION: f32 = 1.0;

/// The least gain, in nats, that is not put down to chance.
const LEAST_GAIN: f32 = 5.0;

/// How one held-out item went.
#[derive(Clone, Copy, Debug)]
pub struct Contest {
    /// The row and the output of the right answer, and then of the best wrong one.
    pub sides: [(u32, u32); 2],
    /// The right answer's lead.
    pub margin: f32,
}

/// A sample of contests, which favours those that were lost or close.
#[derive(Clone, Debug)]
pub struct Contests {
    /// The two rows of each contest.
    rows: Vec<u32>,
    /// A hash of the two outputs of each.
    outputs: Vec<[u32; 2]>,
    /// The log odds of winning each.
    odds: Vec<f32>,
    /// How many contests each stands for.
    weights: Vec<f32>,
    /// For each reading, a hash of its symbols in the two rows of each contest.
    symbols: Vec<Vec<[u32; 2]>>,
    /// The slope and the curvature of each contest's loss.
    slopes: Vec<[f32; 2]>,
    /// Their sums for each feature. All are zero between trials.
    table: Vec<[f32; 2]>,
}

impl Contests {
    /// Keeps about `size` of the contests, which must be in random order.
    pub fn sample(all: &[Contest], size: usize) -> Contests {
        let scale = temperature(all);
        let chances = all.iter().map(|contest| losing(contest.margin / scale)).collect_vec();
        let rate = (size as f32 / chances.iter().sum::<f32>()).min(20.0);
        let (rows, outputs, odds, weights, symbols, slopes) = Default::default();
        let mut contests =
            Contests { rows, outputs, odds, weights, symbols, slopes, table: vec![[0.0; 2]; 1 << TABLE_BITS] };
        let mut due = 0.0;
        for (contest, chance) in all.iter().zip(chances) {
            let share = (chance * rate).min(1.0);
            due += share;
            if due >= 1.0 {
                due -= 1.0;
                contests.rows.extend(contest.sides.map(|(row, _)| row));
                contests.outputs.push(contest.sides.map(|(_, output)| hash(usize::MAX, output.into())));
                contests.odds.push(contest.margin / scale);
                contests.weights.push(rate.min(1.0) / share);
            }
        }
        contests.refresh();
        contests
    }

    /// The rows on which every reading must be taken.
    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    /// Gives the symbols of the menu's next reading on [`Contests::rows`].
    pub fn add_reading(&mut self, symbols: &[u64]) {
        let reading = self.symbols.len();
        self.symbols.push(symbols.as_chunks().0.iter().map(|pair| pair.map(|symbol| hash(reading, symbol))).collect());
    }

    /// The number of contests that are expected to be lost.
    pub fn expected_losses(&self) -> f32 {
        self.slopes.iter().map(|[slope, _]| slope).sum()
    }

    /// Up to `count` new templates near the `known` ones that `admit` accepts, the best first, each with what it gains
    /// after those before it.
    pub fn choose(
        &mut self,
        menu: &Menu,
        known: &[Conjunction],
        count: usize,
        admit: &dyn Fn(&Conjunction) -> bool,
    ) -> Vec<(f32, Conjunction)> {
        let near: BTreeSet<Conjunction> = known.iter().flat_map(|template| menu.neighbours(template)).collect();
        let all = self.odds.len();
        let by_gain = |a: &(f32, Conjunction), b: &(f32, Conjunction)| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1));
        let mut pool = near.into_iter().filter(|t| !known.contains(t) && admit(t)).map(|t| (0.0, t)).collect_vec();
        for (contests, kept) in [(all / 8, 4 * FINALISTS), (all / 3, FINALISTS), (all, FINALISTS)] {
            let tried = pool.into_iter().map(|(_, t)| (self.trial(&t, contests.max(all.min(1000))).0, t));
            pool = tried.k_largest_by(kept, by_gain).rev().collect();
        }
        let mut chosen = Vec::new();
        // Gains mostly fall as templates are chosen, so only the best so far needs another trial.
        while let Some((_, template)) = pool.pop_if(|best| best.0 >= LEAST_GAIN && chosen.len() < count) {
            let (gain, changes) = self.trial(&template, all);
            if pool.last().is_some_and(|next| next.0 > gain) {
                pool.insert(pool.partition_point(|other| other.0 < gain), (gain, template));
            } else if gain >= LEAST_GAIN {
                self.odds.iter_mut().zip(changes).for_each(|(odds, change)| *odds += change);
                self.refresh();
                chosen.push((gain, template));
            }
        }
        chosen
    }

    /// What a template gains on the first `count` contests, and how it would change the odds of each.
    fn trial(&mut self, template: &Conjunction, count: usize) -> (f32, Vec<f32>) {
        let mut cells = self.outputs[..count].to_vec();
        for &reading in template {
            let symbols = self.symbols[reading].as_flattened();
            cells.as_flattened_mut().iter_mut().zip(symbols).for_each(|(cell, symbol)| *cell ^= symbol);
        }
        cells.as_flattened_mut().iter_mut().for_each(|cell| *cell >>= u32::BITS - TABLE_BITS);
        let contests = || cells.iter().map(|cells| cells.map(|cell| cell as usize)).zip(&self.slopes);
        for ([right, wrong], &[slope, curve]) in contests().filter(|([right, wrong], _)| right != wrong) {
            self.table[right] = [self.table[right][0] + slope, self.table[right][1] + curve];
            self.table[wrong] = [self.table[wrong][0] - slope, self.table[wrong][1] + curve];
        }
        let (mut rise, mut bend, mut changes) = (0.0, f32::MIN_POSITIVE, Vec::with_capacity(count));
        for ([right, wrong], &[slope, curve]) in contests() {
            let weight = |[slopes, curves]: [f32; 2], own: f32| (slopes - own) / (curves - curve + CAUTION);
            let change =
                if right == wrong { 0.0 } else { weight(self.table[right], slope) - weight(self.table[wrong], -slope) };
            (rise, bend) = (rise + slope * change, bend + curve * change * change);
            changes.push(change);
        }
        cells.as_flattened().iter().for_each(|&cell| self.table[cell as usize] = [0.0; 2]);
        let step = (rise / bend).clamp(0.0, 1.0);
        changes.iter_mut().for_each(|change| *change *= step);
        (step * (rise - step * bend / 2.0), changes)
    }

    fn refresh(&mut self) {
        let slopes = |(&odds, weight): (&f32, &f32)| [weight * losing(odds), weight * losing(odds) * losing(-odds)];
        self.slopes = self.odds.iter().zip(&self.weights).map(slopes).collect();
    }
}

/// The chance of losing at these log odds. The exponential is a power, so that every machine rounds it alike.
fn losing(odds: f32) -> f32 {
    let exponential = (0..8).fold(1.0 + odds.clamp(-16.0, 16.0) / 256.0, |power, _| power * power);
    1.0 / (1.0 + exponential)
}

/// The margin that is worth one unit of log odds: where the slope of the loss along the margins is zero.
fn temperature(contests: &[Contest]) -> f32 {
    let sample = || contests.iter().take(1 << 14).map(|contest| contest.margin);
    let too_sure = |scale: &f32| sample().map(|margin| margin * losing(margin / scale)).sum::<f32>() < 0.0;
    let scales = std::iter::successors(Some(1.0), |scale| Some(scale * 1.1)).take(120).collect_vec();
    scales[scales.partition_point(too_sure).min(scales.len() - 1)]
}

fn hash(reading: usize, symbol: u64) -> u32 {
    let mix = |bits: u64| (bits ^ bits >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mix(mix(mix(reading as u64 ^ 1 << 40) ^ symbol)) >> 32) as u32
}
