//! Runs of the default recipe as the teacher gets worse, with their table and plots.

use scale_core::Data;
use scale_learn::{DefaultRecipe, Outcome};

use crate::score::{Accuracies, mean, size};
use crate::usage::cpu_time;
use crate::{Cell, Plot, Report, Table};

/// One run.
pub struct Run {
    /// What was learned.
    pub outcome: Outcome,
    scores: Accuracies,
    seconds: f64,
    /// The experiment's own figures.
    pub extra: Vec<f64>,
}

impl Run {
    /// Learns, without being told the quantifiers, and is scored.
    pub fn new(mut train: Data, test: &Data) -> anyhow::Result<Run> {
        train.concepts.iter_mut().for_each(|examples| examples.quantifier = None);
        let (outcome, seconds) = cpu_time(|| DefaultRecipe::default().run(&train));
        Ok(Run { scores: Accuracies::of(&outcome.network, test)?, outcome, seconds, extra: Vec::new() })
    }

    fn share_mastered(&self) -> f64 {
        self.scores.mastered() as f64 / self.scores.0.len() as f64
    }
}

/// One domain's runs at each level of a fault, a seed each.
pub struct Sweep {
    name: String,
    levels: Vec<(f64, Vec<Run>)>,
}

impl Sweep {
    /// No runs yet, at these levels from 0 to 1.
    pub fn new(name: &str, levels: &[f64]) -> Sweep {
        Sweep { name: name.into(), levels: levels.iter().map(|&level| (level, Vec::new())).collect() }
    }

    /// Adds one seed's run at each level.
    pub fn add(&mut self, mut run: impl FnMut(f64) -> anyhow::Result<Run>) -> anyhow::Result<()> {
        for (level, runs) in &mut self.levels {
            eprintln!("{}: {}", self.name, Cell::Percent(*level));
            runs.push(run(*level)?);
        }
        Ok(())
    }

    /// Its table, where `fault` names the level and `extra` the experiment's own figures.
    pub fn table(&self, fault: &str, extra: &[&str]) -> Table {
        let title = format!("{}: {} concepts scored", self.name, self.levels[0].1[0].scores.0.len());
        let columns = [fault, "mastered", "accuracy", "CPU seconds", "weights", "invented"];
        let mut table = Table::new(title, columns.iter().chain(extra).copied());
        for (level, runs) in &self.levels {
            let spread = |measure: &dyn Fn(&Run) -> f64| Cell::spread(runs.iter().map(measure));
            let cells = [
                Cell::Percent(*level),
                spread(&|run| run.scores.mastered() as f64),
                Cell::percent_spread(runs.iter().map(|run| run.scores.mean())),
                spread(&|run| run.seconds),
                spread(&|run| size(&run.outcome.network) as f64),
                spread(&|run| run.outcome.network.concepts.iter().filter(|concept| concept.invented).count() as f64),
            ];
            table.row(cells.into_iter().chain((0..extra.len()).map(|at| spread(&|run| run.extra[at]))));
        }
        table
    }

    /// Plots accuracy, concepts mastered and time against the fault, with a line for each sweep.
    pub fn plot(sweeps: &[Sweep], fault: &str, report: &mut Report) -> anyhow::Result<()> {
        let mut plot = |title: &str, unit: &str, measure: fn(&Run) -> f64| {
            let point = |(level, runs): &(f64, Vec<Run>)| (100.0 * level, mean(runs.iter().map(measure)));
            let plot = Plot::new(format!("{title} against {fault}"), format!("{fault}, %"), unit);
            report.plot(sweeps.iter().fold(plot, |plot, sweep| plot.line(&sweep.name, sweep.levels.iter().map(point))))
        };
        plot("Accuracy", "mean balanced accuracy, %", |run| 100.0 * run.scores.mean())?;
        plot("Concepts mastered", "mastered, %", |run| 100.0 * run.share_mastered())?;
        plot("Time", "CPU seconds", |run| run.seconds)
    }
}
