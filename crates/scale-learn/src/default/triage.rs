//! Tries dear features on a few examples first, so that most are never evaluated on all.

use scale_core::{Bits, Evaluate, Examples, Feature};
use scale_eval::Frame;
use scale_select::Entropy;

use super::knowledge::Knowledge;

/// The examples of each label that are tried.
const EACH: usize = 48;
/// A feature that is no part of a plain rule must save this many bits on their labels.
const TELLING: f64 = 9.0;

/// A few of one target's examples.
pub struct Triage {
    pub frame: Frame,
    labels: Bits,
}

impl Triage {
    /// The triage of a concept with two labels, unless its examples are too few for that to save anything.
    pub fn new(examples: &Examples) -> Option<Triage> {
        (examples.values.len() == 2 && examples.len() >= 8 * EACH).then_some(())?;
        let truths = examples.truths();
        let spread = |class: Bits| {
            let rows: Vec<u32> = class.ones().map(|row| row as u32).collect();
            let count = EACH.min(rows.len());
            (0..count).map(|at| rows[at * rows.len() / count]).collect::<Vec<_>>()
        };
        let rows = [spread(!&truths), spread(truths.clone())].concat();
        Some(Triage { frame: Frame::new(examples.tuples.pick(&rows)), labels: truths.pick(&rows) })
    }

    /// Whether a feature looks like part of a definition that fits all but this share of wrong labels. With no share, whether it varies at all.
    pub fn admits(&mut self, knowledge: &Knowledge, feature: &Feature, wrong: Option<f64>) -> bool {
        let column = knowledge.columns(&mut self.frame).column(feature);
        match wrong {
            Some(wrong) => tells(&column, &self.labels, wrong),
            None => (1..column.len()).contains(&column.count()),
        }
    }
}

/// Whether a column is the same on the examples of one label, wrong ones aside, but not of the other, or else says much about them.
fn tells(column: &Bits, labels: &Bits, wrong: f64) -> bool {
    let (positives, hits) = (labels.count() as u32, column.count_and(labels) as u32);
    let (negatives, alarms) = (labels.len() as u32 - positives, column.count() as u32 - hits);
    let (misses, rejections) = (positives - hits, negatives - alarms);
    let sorts = |ours: u32, others: u32| {
        let stray = f64::from(others) * wrong / (1.0 - wrong);
        f64::from(ours) <= stray + 1.5 * stray.sqrt() && others >= ours + 2
    };
    let bits = |a, b| Entropy::default().of(a, b);
    sorts(misses, rejections)
        || sorts(rejections, misses)
        || sorts(hits, alarms)
        || sorts(alarms, hits)
        || bits(positives, negatives) - bits(hits, alarms) - bits(misses, rejections) >= TELLING
}
