//! Rival definitions, voting on tuples.

use rustc_hash::FxHashMap;
use scale_core::Bits;
use scale_eval::Frame;

use crate::rivals::Rival;
use crate::study::Study;

/// How much of a difference in price counts in a rival's weight.
const GENTLENESS: f64 = 0.3;
/// A rival of less weight than this is left out.
const LIGHTEST: f64 = 1e-3;
/// The share of its weight that a rival keeps after a label that goes against it.
const KEPT: f64 = 0.3;

/// The rivals for one unit, each with its answers and its weight.
pub(crate) struct Committee {
    /// The chosen definition comes first. No two give the same answers.
    members: Vec<(Bits, f64)>,
    /// For each row, the weight that says true.
    ayes: Vec<f64>,
    total: f64,
}

impl Committee {
    /// Weighs rivals by their prices, gently: a definition is often wrong in ways that its price does not show.
    pub fn new(study: &Study, rivals: &[Rival], frame: &mut Frame) -> Committee {
        let cheapest = rivals.iter().map(|rival| rival.price).fold(f64::INFINITY, f64::min);

        let (mut members, mut places) = (Vec::<(Bits, f64)>::new(), FxHashMap::default());
        for (at, rival) in rivals.iter().enumerate() {
            // The chosen definition is in contention whatever its price, though barely if it is a constant.
            let least = match (at, rival.unit.inputs.len()) {
                (0, 0) => 0.1,
                (0, _) => 1.0,
                _ => 0.0,
            };
            let weight = (GENTLENESS * (cheapest - rival.price)).exp2().max(least);
            if weight > LIGHTEST {
                let answers = study.columns(frame).unit(&rival.unit);
                let place = *places.entry(answers.clone()).or_insert(members.len());
                members.extend((place == members.len()).then_some((answers, weight)));
                members[place].1 = members[place].1.max(weight);
            }
        }
        let mut ayes = vec![0.0; frame.len()];
        members.iter().for_each(|(answers, weight)| answers.ones().for_each(|row| ayes[row] += weight));
        Committee { total: members.iter().map(|member| member.1).sum(), members, ayes }
    }

    /// The weight that a row's label is sure to remove, whichever it is.
    pub fn split(&self, row: usize) -> f64 {
        self.ayes[row].min(self.total - self.ayes[row]).max(0.0)
    }

    /// The share of the weight that says true.
    pub fn support(&self, row: usize) -> f64 {
        (self.ayes[row] / self.total).clamp(0.0, 1.0)
    }

    /// The weight of the members that give a row another answer than `label`.
    pub fn against(&self, row: usize, label: bool) -> f64 {
        if label { self.total - self.ayes[row] } else { self.ayes[row] }
    }

    /// Takes weight from the members that would be wrong if a row had this label. They keep some, since one label may
    /// not be enough to make a learner give a definition up.
    pub fn suppose(&mut self, row: usize, label: bool) {
        for (answers, weight) in self.members.iter_mut().filter(|member| member.0.get(row) != label) {
            let lost = *weight * (1.0 - KEPT);
            (*weight, self.total) = (*weight - lost, self.total - lost);
            answers.ones().for_each(|row| self.ayes[row] -= lost);
        }
    }
}
