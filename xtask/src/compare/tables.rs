//! The tables of a comparison.

use itertools::Itertools;

use super::settings::TAUGHT;
use super::{Comparison, Entry, Run};
use crate::score::{MASTERED, median, size};
use crate::{Cell, Report, Table, row};

/// The thesis's five measures of each entry: accuracy, computation, examples, hypotheses examined and size.
pub fn measures<'a>(title: &str, entries: impl IntoIterator<Item = &'a Entry>) -> Table {
    let columns = ["recipe", "mastered", "accuracy", "evaluations, millions", "seconds", "examples, thousands"];
    let mut table = Table::new(title, columns.into_iter().chain(["hypotheses", "weights"]));
    for Entry { name, runs } in entries {
        let spread = |measure: fn(&Run) -> f64| Cell::spread(runs.iter().map(measure));
        table.row(row![
            &**name,
            spread(|run| run.accuracies().mastered() as f64),
            Cell::percent_spread(runs.iter().map(|run| run.accuracies().mean())),
            spread(|run| run.outcome.work.evaluations as f64 / 1e6),
            spread(|run| run.time.as_secs_f64()),
            spread(|run| run.outcome.work.examples as f64 / 1e3),
            spread(|run| run.outcome.work.hypotheses as f64),
            spread(|run| size(&run.outcome.network) as f64),
        ]);
    }
    table
}

pub(super) fn show(comparison: &Comparison, report: &mut Report) {
    let (first, settings) = (&comparison.recipes[0].runs, &comparison.settings);
    report.table(measures("The five measures", comparison.recipes.iter().chain(&comparison.variants)));
    report.text(format!(
        "Concepts: {}. Seeds: {} (mean ± standard deviation; a sweep runs only the first). Accuracy is the mean balanced \
         accuracy on test examples, and {}% masters a concept. Paper and STL {}, up to a cap of {} examples a concept.",
        first[0].accuracies().0.len(),
        first.len(),
        100.0 * MASTERED,
        if settings.endless { "see fresh examples" } else { "replay the training set" },
        Cell::from(settings.max_examples),
    ));
    if let Some(taught) = comparison.variants.first().filter(|entry| entry.name == TAUGHT) {
        let each = |run: &Run| run.outcome.work.examples as f64 / run.accuracies().0.len() as f64;
        let scores = taught.runs[0].accuracies();
        let missed = scores.0.keys().filter(|name| !scores.masters(name)).join(", ");
        report.text(format!(
            "The teacher shows {} examples a concept, in lessons that each build on the last. Its row counts the learner's \
             work in all of them. Not mastered on the first seed: {}.",
            Cell::spread(taught.runs.iter().map(each)),
            if missed.is_empty() { "none" } else { &missed },
        ));
    }
    let Some(default) = comparison.default_recipe().filter(|_| comparison.recipes.len() > 1) else { return };
    report.table(examples(
        "Examples to master the same concepts",
        default,
        comparison.recipes.iter().filter(|entry| entry.name != default.name),
    ));
    report.text(
        "\"All\" is the stream's length, in examples a concept, when every concept that both master stays mastered; \
         \"median\" is that of the median concept. Scores are taken at 30, 100, 300, 1,000 and so on, and the default \
         recipe's from --first-score, so each is an upper bound. The last column counts only a concept's own examples, until the rival \
         itself calls it learned.",
    );
}

/// How many examples the default recipe and each rival take to master the concepts that both master.
pub fn examples<'a>(title: &str, default: &Entry, rivals: impl Iterator<Item = &'a Entry>) -> Table {
    let columns = ["rival", "both master", "all: default", "all: rival", "median: default", "median: rival"];
    let mut table = Table::new(title, columns.into_iter().chain(["median to learned"]));
    for rival in rivals {
        let figures = default.runs.iter().zip(&rival.runs).map(|(ours, theirs)| {
            let both = ours
                .accuracies()
                .0
                .keys()
                .filter(|c| ours.accuracies().masters(c) && theirs.accuracies().masters(c))
                .collect_vec();
            let needed = |run: &Run| both.iter().filter_map(|concept| run.examples_to_master(concept)).collect_vec();
            let all = |run| needed(run).into_iter().fold(f64::NAN, f64::max);
            let learned = theirs.milestones.iter().filter(|m| both.contains(&&m.name)).map(|m| m.used as f64);
            [both.len() as f64, all(ours), all(theirs), median(needed(ours)), median(needed(theirs)), median(learned)]
        });
        let figures = figures.collect_vec();
        let cells = (0..6).map(|at| Cell::spread(figures.iter().map(|seed| seed[at])));
        table.row(row![&*rival.name].into_iter().chain(cells));
    }
    table
}
