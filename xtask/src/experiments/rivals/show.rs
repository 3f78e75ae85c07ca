//! The tables and plots of the rivals.

use std::collections::BTreeMap;

use itertools::Itertools;
use scale_core::Name;

use super::{Entry, Outcome, Run};
use crate::score::{MASTERED, mean, median};
use crate::{Cell, Plot, Report, Table, row};

/// A title, its unit, and its value for some concepts on one learning curve.
type ByDepth = (&'static str, &'static str, fn(&[Run], &[&Name]) -> f64);

const BY_DEPTH: [ByDepth; 3] = [
    ("accuracy", "mean balanced accuracy, %", |curve, concepts| {
        100.0 * mean(outcomes(curve, concepts).map(|o| o.accuracy))
    }),
    ("examples needed", "median examples to master", |curve, concepts| {
        median(concepts.iter().map(|concept| examples_needed(curve, concept)))
    }),
    ("size", "mean size", |curve, concepts| mean(outcomes(curve, concepts).map(|outcome| outcome.size))),
];

fn last(curve: &[Run]) -> &Run {
    &curve[curve.len() - 1]
}

fn outcomes<'a>(curve: &'a [Run], concepts: &'a [&Name]) -> impl Iterator<Item = &'a Outcome> {
    concepts.iter().filter_map(|&concept| last(curve).concepts.get(concept))
}

/// The fewest examples from which a concept stays mastered. It is infinite if the concept never is.
fn examples_needed(curve: &[Run], concept: &str) -> f64 {
    let masters = |run: &&Run| run.concepts.get(concept).is_some_and(|outcome| outcome.accuracy >= MASTERED);
    curve.iter().rev().take_while(masters).last().map_or(f64::INFINITY, |run| run.examples.into())
}

impl Run {
    fn mastered(&self) -> f64 {
        self.concepts.values().filter(|outcome| outcome.accuracy >= MASTERED).count() as f64
    }

    fn total(&self, figure: fn(&Outcome) -> f64) -> f64 {
        self.concepts.values().map(figure).sum()
    }
}

pub fn show(name: &str, entries: &[Entry], depths: &BTreeMap<Name, u32>, report: &mut Report) -> anyhow::Result<()> {
    let concepts = &last(&entries[0].curves[0]).concepts;
    report.table(measures(&format!("{name}, {} concepts: the five measures", concepts.len()), entries));
    for entry in entries {
        let (learner, state) = (entry.about[0], if entry.curves.is_empty() { "not run" } else { "not run further" });
        entry.gap.iter().for_each(|gap| report.text(format!("{learner}: {state}: {}.", scale_report::safe(gap))));
        if entry.curves.iter().any(|curve| last(curve).cut_short) {
            report.text(format!("{learner}: cut short by --budget, so its accuracy is a lower bound."));
        }
    }
    let ran = entries.iter().filter(|entry| !entry.curves.is_empty()).collect_vec();
    let curves = Plot::new(format!("{name}: concepts mastered"), "examples a concept", "mastered").log_x();
    report.plot(ran.iter().fold(curves, |plot, entry| {
        let runs = entry.curves.iter().flatten().into_group_map_by(|run| run.examples).into_iter();
        let points = runs.sorted_by_key(|group| group.0);
        plot.line(entry.about[0], points.map(|(n, runs)| (n.into(), mean(runs.iter().map(|run| run.mastered())))))
    }))?;
    let layers = concepts.keys().filter_map(|concept| Some((*depths.get(concept)?, concept))).into_group_map();
    let layers: BTreeMap<u32, Vec<&Name>> = layers.into_iter().collect();
    BY_DEPTH.into_iter().try_for_each(|measure| by_depth(name, measure, &ran, &layers, report))?;
    report.text(
        "A concept is mastered at 99% balanced accuracy. Examples needed are for the median concept, and a dash means \
         that it was never mastered. Depth is a concept's layer in the teacher's definitions, or with --data in \
         SCALE's network.",
    );
    Ok(())
}

fn measures(title: &str, entries: &[Entry]) -> Table {
    let columns = ["learner", "examples", "mastered", "accuracy", "CPU seconds", "examples needed", "hypotheses"];
    let mut table = Table::new(title, columns.into_iter().chain(["size", "counted in"]));
    for Entry { about: [name, hypothesis, unit], curves, .. } in entries {
        if curves.is_empty() {
            table.row(row![*name, "not run", "", "", "", "", "", "", ""]);
            continue;
        }
        let spread = |measure: fn(&Run) -> f64| Cell::spread(curves.iter().map(|curve| measure(last(curve))));
        let needed = |curve: &Vec<Run>| median(last(curve).concepts.keys().map(|name| examples_needed(curve, name)));
        let accuracy = |curve: &Vec<Run>| mean(last(curve).concepts.values().map(|outcome| outcome.accuracy));
        table.row(row![
            *name,
            spread(|run| run.examples.into()),
            spread(Run::mastered),
            Cell::percent_spread(curves.iter().map(accuracy)),
            spread(|run| run.seconds),
            Cell::spread(curves.iter().map(needed)),
            spread(|run| run.total(|outcome| outcome.hypotheses) + run.shared[1]),
            spread(|run| run.total(|outcome| outcome.size) + run.shared[0]),
            format!("{hypothesis}; {unit}"),
        ]);
    }
    table
}

fn by_depth(
    name: &str,
    (what, unit, measure): ByDepth,
    entries: &[&Entry],
    layers: &BTreeMap<u32, Vec<&Name>>,
    report: &mut Report,
) -> anyhow::Result<()> {
    let title = format!("{name}: {what} by depth");
    let value = |entry: &Entry, concepts: &[&Name]| mean(entry.curves.iter().map(|curve| measure(curve, concepts)));
    let mut table = Table::new(&title, ["depth", "concepts"].into_iter().chain(entries.iter().map(|e| e.about[0])));
    for (&depth, concepts) in layers {
        let values = entries.iter().map(|entry| value(entry, concepts).into());
        table.row(row![depth, concepts.len()].into_iter().chain(values));
    }
    report.table(table);
    let plot = Plot::new(title, "depth", unit);
    let plot = if what == "accuracy" { plot } else { plot.log_y() };
    report.plot(entries.iter().fold(plot, |plot, entry| {
        plot.line(entry.about[0], layers.iter().map(|(&depth, concepts)| (depth.into(), value(entry, concepts))))
    }))
}
