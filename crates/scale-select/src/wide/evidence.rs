//! How much an attribute's texts tell of some labels, found without fitting anything.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use scale_core::wide::View;
use scale_core::{Column, Name, ObjectId};

/// The parts of a text that are tried.
const PARTS: [View; 4] = [View::Words, View::Suffix(2), View::Suffix(3), View::Prefix(3)];

/// The bits that coding the labels takes, and those that knowing the texts would save.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Evidence {
    /// The number of different texts.
    pub texts: usize,
    /// The bits of the labels alone.
    pub labels: f64,
    /// What the whole texts save.
    pub whole: f64,
    /// What their words or their ends save. A part with a digit is left out, since it may only number the rows.
    pub parts: f64,
}

impl Evidence {
    /// Weighs the texts of `column` on some objects, each with its label.
    pub fn new(column: &Column, labelled: &[(ObjectId, u32)]) -> Evidence {
        let text = |&(object, label): &(ObjectId, u32)| Some((column.value(object)?.text()?.clone(), label));
        let (cases, counts) =
            (labelled.iter().filter_map(text).collect_vec(), labelled.iter().counts_by(|case| case.1));
        let share = |label: u32| counts[&label] as f64 / labelled.len() as f64;
        Evidence {
            texts: cases.iter().map(|(text, _)| text).unique().count(),
            labels: labelled.iter().map(|&(_, label)| -share(label).log2()).sum(),
            whole: saved(&cases, View::Whole, &share),
            parts: PARTS.into_iter().map(|view| saved(&cases, view, &share)).fold(0.0, f64::max),
        }
    }
}

/// The bits saved by coding the labels of each part apart: for every part, or for those that pay for being named.
fn saved(cases: &[(Name, u32)], view: View, share: &dyn Fn(u32) -> f64) -> f64 {
    let (mut parts, mut seen) = (FxHashMap::<String, Vec<u32>>::default(), String::new());
    for (text, label) in cases {
        view.each(text, &mut seen, |part| {
            if view == View::Whole || !part.contains(char::is_numeric) {
                parts.entry(part.into()).or_default().push(*label);
            }
        });
    }
    let name = (parts.len() as f64).log2();
    let saving = |mut labels: Vec<u32>| {
        labels.sort_unstable();
        let repeats = labels.chunk_by(u32::eq).flat_map(|same| (0..).zip(same));
        let odds = |(before, (same, &label)): (u32, (u32, &u32))| {
            (f64::from(same) / share(label) + 1.0) / f64::from(before + 1)
        };
        (0..).zip(repeats).map(|case| odds(case).log2()).sum::<f64>()
    };
    let savings = parts.into_values().map(saving).collect_vec();
    savings.iter().sum::<f64>().max(savings.iter().map(|bits| (bits - name).max(0.0)).sum())
}
