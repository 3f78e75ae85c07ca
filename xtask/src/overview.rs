//! What the default recipe learned of a curriculum, judged on every tuple of unseen scenes.

use itertools::Itertools;
use scale_core::{Network, World};
use scale_domains::{Curriculum, Kind, Score};

use crate::compare::Run;
use crate::score::mean;
use crate::{Cell, Report, Table, row};

/// The most imperfect concepts that are named.
const WEAKEST: usize = 15;

/// Adds a run's depth, size and time, and the definitions of the named concepts.
pub fn definitions(run: &Run, curriculum: &Curriculum, names: &[&str], report: &mut Report) {
    let (network, columns) =
        (&run.outcome.network, ["concepts", "invented", "examples", "depth", "inputs a concept", "seconds"]);
    let invented = network.concepts.iter().filter(|concept| concept.invented).count();
    let (taught, depth) = (network.concepts.len() - invented, network.depths().into_iter().max().unwrap_or(0));
    let inputs = mean(network.concepts.iter().map(|concept| concept.definition.features().count() as f64));
    let mut table = Table::new("The default recipe", columns);
    table.row(row![taught, invented, run.outcome.work.examples, depth, inputs, run.time.as_secs_f64()]);
    report.table(table);
    let network = &mut network.clone();
    curriculum.annotate(network);
    let named = names.iter().filter_map(|name| network.find(name)).collect_vec();
    let shown = if named.is_empty() { network.ids().rev().take(names.len()).collect() } else { named };
    report.listing("Some learned definitions", shown.iter().map(|&id| scale_report::rule_text(network, id)).join("\n"));
}

/// Adds accuracy, precision and recall over all tuples of `world`, which the title calls `scenes`.
pub fn all_tuples(
    curriculum: &Curriculum,
    network: &Network,
    world: &World,
    scenes: &str,
    report: &mut Report,
) -> anyhow::Result<()> {
    let scores = curriculum.score(network, world)?;
    let columns = ["kind", "concepts", "right on every tuple", "tuples", "accuracy", "precision", "recall"];
    let mut table = Table::new(format!("All tuples of {scenes}"), columns);
    let of_kind =
        |kind| scores.iter().filter(|s| curriculum.concept(&s.name).is_some_and(|c| c.kind == kind)).collect_vec();
    let groups =
        Kind::ALL.map(|kind| (kind.name(), of_kind(kind))).into_iter().chain([("all", scores.iter().collect())]);
    for (name, group) in groups.filter(|(_, group)| !group.is_empty()) {
        let share = |measure: fn(&Score) -> f64| Cell::Percent(mean(group.iter().map(|score| measure(score))));
        let (perfect, tuples) =
            (group.iter().filter(|s| s.is_perfect()).count(), group.iter().map(|s| s.tuples).sum::<u64>());
        table.row(row![
            name,
            group.len(),
            perfect,
            tuples,
            share(Score::accuracy),
            share(Score::precision),
            share(Score::recall)
        ]);
    }
    report.table(table);
    if scores.iter().any(|score| !score.is_perfect()) {
        report.table(weakest(&scores));
    }
    Ok(())
}

fn weakest(scores: &[Score]) -> Table {
    let mut table =
        Table::new("The weakest concepts there", ["concept", "precision", "recall", "false alarms", "misses"]);
    let worse = |score: &Score| score.precision().min(score.recall());
    let imperfect = scores.iter().filter(|score| !score.is_perfect());
    for score in imperfect.sorted_by(|a, b| worse(a).total_cmp(&worse(b))).take(WEAKEST) {
        let (precision, recall) = (Cell::Percent(score.precision()), Cell::Percent(score.recall()));
        table.row(row![&*score.name, precision, recall, score.false_alarms, score.misses]);
    }
    table
}
