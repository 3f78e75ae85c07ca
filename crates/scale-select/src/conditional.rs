//! Selection by conditional entropy: each input is the one that says most, given those chosen before it.

use scale_core::Bits;

use crate::{Cell, Length, Search};

/// The most inputs selected.
const MOST_INPUTS: usize = 12;
/// Only this many of the most mixed cells vote on the next input.
const VOTING_CELLS: usize = 12;

impl Search<'_> {
    /// Candidates that together tell the labels apart, in the order found, to be used beside the `given` columns.
    pub fn select(&self, given: &[&Bits]) -> Vec<usize> {
        self.select_up_to(given, MOST_INPUTS).0
    }

    /// As [`Search::select`], up to `most` inputs in all. Also says whether they tell all examples apart.
    pub fn select_up_to(&self, given: &[&Bits], most: usize) -> (Vec<usize>, bool) {
        let mut cells = given.iter().fold(vec![self.all.clone()], |cells, column| self.divided(cells, column));
        let mut chosen = Vec::new();
        let slack = 0.3 * self.prices.of(Length::literal(0.0));
        while given.len() + chosen.len() < most && !cells.is_empty() {
            let Some((_, best)) = self.most_telling(&cells).filter(|(gain, _)| *gain > -slack) else { break };
            cells = self.divided(cells, &self.candidates[best].column);
            chosen.push(best);
        }
        (chosen, cells.is_empty())
    }

    /// The candidate that saves the most bits beyond its price.
    fn most_telling(&self, cells: &[Cell]) -> Option<(f64, usize)> {
        let mut gains: Vec<f64> = self.candidates.iter().map(|candidate| -self.prices.of(candidate.length)).collect();
        for cell in cells.iter().take(VOTING_CELLS) {
            // Splitting a cell saves 0.7 bits on average by chance alone.
            let before = self.bits(cell.split) - if cells.len() > 1 { 0.7 } else { 0.0 };
            for (gain, holds) in gains.iter_mut().zip(self.count(cell)) {
                if holds != cell.split && holds != crate::Split::default() {
                    *gain += before - self.bits(holds) - self.bits(cell.split.less(holds));
                }
            }
        }
        gains.into_iter().enumerate().map(|(at, gain)| (gain, at)).rev().max_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// The mixed parts of cells divided by a column, the most mixed first.
    fn divided(&self, cells: Vec<Cell>, column: &Bits) -> Vec<Cell> {
        let parts = cells.iter().flat_map(|cell| [true, false].map(|sign| cell.rows.where_is(column, sign)));
        let mixed = parts.filter(|rows| (1..rows.count()).contains(&rows.count_and(self.labels)));
        let mut cells: Vec<Cell> = mixed.map(|rows| Cell::new(rows, self.labels)).collect();
        cells.sort_by(|a, b| self.bits(b.split).total_cmp(&self.bits(a.split)));
        cells.truncate(2 * VOTING_CELLS);
        cells
    }
}
