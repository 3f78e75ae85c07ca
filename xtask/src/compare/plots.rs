//! The plots of a comparison: learning curves, and accuracy and cost by depth.

use itertools::Itertools;

use super::{Comparison, Entry, Run};
use crate::score::{Accuracies, mean, weights};
use crate::{Plot, Report};

pub(super) fn show(comparison: &Comparison, report: &mut Report) -> anyhow::Result<()> {
    let over_time = |title, y, measure: fn(&Accuracies) -> f64| {
        let plot = Plot::new(title, "examples presented for each concept", y).log_x();
        comparison.recipes.iter().fold(plot, |plot, entry| plot.line(&entry.name, curve(entry, measure)))
    };
    report.plot(over_time("Learning curves", "concepts mastered", |scores| scores.mastered() as f64))?;
    report.plot(over_time("Accuracy while learning", "mean balanced accuracy, %", |scores| 100.0 * scores.mean()))?;

    let by_depth = |title, y, measure: fn(&Run, &str) -> Option<f64>| {
        let line = |entry: &Entry| {
            let all = entry.runs.iter().cartesian_product(&comparison.depths);
            let groups = all.filter_map(|(run, (name, &depth))| Some((depth, measure(run, name)?))).into_group_map();
            groups.into_iter().sorted_by_key(|group| group.0).map(|(depth, values)| (depth.into(), mean(values)))
        };
        let plot = Plot::new(title, "depth of the concept", y);
        comparison.recipes.iter().fold(plot, |plot, entry| plot.line(&entry.name, line(entry)))
    };
    let accuracy = |run: &Run, name: &str| run.accuracies().0.get(name).map(|accuracy| 100.0 * accuracy);
    let size =
        |run: &Run, name: &str| run.outcome.network.find(name).map(|id| weights(&run.outcome.network[id]) as f64);
    report.plot(by_depth("Accuracy by depth", "mean balanced accuracy, %", accuracy))?;
    report
        .plot(by_depth("Examples by depth", "examples a concept, where mastered", Run::examples_to_master).log_y())?;
    report.plot(by_depth("Size by depth", "weights a concept", size).log_y())
}

/// The mean over seeds at each checkpoint of the longest run. A run that has ended keeps its last score.
fn curve(entry: &Entry, measure: fn(&Accuracies) -> f64) -> Vec<(f64, f64)> {
    let longest = entry.runs.iter().map(|run| &run.curve).max_by_key(|curve| curve.len()).into_iter().flatten();
    let score = |run: &Run, at: usize| measure(run.curve.get(at).map_or(run.accuracies(), |point| &point.1));
    longest.enumerate().map(|(at, point)| (point.0, mean(entry.runs.iter().map(|run| score(run, at))))).collect()
}
