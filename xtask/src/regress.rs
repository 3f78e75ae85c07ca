//! Reruns each domain small and seeded, and compares the work and the accuracy with the recorded figures.

use std::collections::BTreeMap;
use std::fs;

use anyhow::Context;
use clap::ValueEnum;
use scale_core::Data;
use scale_domains::Curriculum;
use serde::{Deserialize, Serialize};
use stl_baseline::Form;

use crate::compare::{Recipe, Run, Sets, Source, Trial};
use crate::options::workspace;
use crate::score::size;
use crate::{Cell, Table, row};

const FILE: &str = "domains/regress.json";

/// The cap on examples a concept for paper and STL.
const MAX_EXAMPLES: u64 = 60_000;

type Domain = (&'static str, fn() -> anyhow::Result<Sets>);

const DOMAINS: &[Domain] = &[
    ("chess", || small(&scale_domains::chess::curriculum())),
    ("stackability", || Ok(seeded(|seed| stl_baseline::stackability(Form::FirstOrder, 300, seed)))),
    ("two clumps", || Ok(seeded(|seed| stl_baseline::two_clumps(10, 300, seed)))),
];

fn small(curriculum: &Curriculum) -> anyhow::Result<Sets> {
    Source::Curriculum(curriculum, &scale_domains::Options { scenes: 500, examples: 300, ..Default::default() }).sets(0)
}

fn seeded(make: fn(u64) -> Data) -> Sets {
    Sets { train: make(0), test: make(1) }
}

/// Its options.
#[derive(clap::Args)]
pub struct Args {
    /// Replace the recorded figures with today's
    #[arg(long)]
    record: bool,
}

/// What is kept of one run. Nothing is timed, so the figures do not depend on the machine.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Figures {
    mastered: usize,
    /// The mean balanced accuracy, to six places.
    accuracy: f64,
    examples: u64,
    evaluations: u64,
    weights: usize,
}

impl Figures {
    fn of(run: &Run) -> Figures {
        let (scores, work) = (run.accuracies(), run.outcome.work);
        let (mastered, accuracy, weights) =
            (scores.mastered(), (scores.mean() * 1e6).round() / 1e6, size(&run.outcome.network));
        Figures { mastered, accuracy, examples: work.examples, evaluations: work.evaluations, weights }
    }

    /// Each figure, signed so that more is worse.
    fn losses(self) -> [(&'static str, f64); 5] {
        [
            ("mastered", -(self.mastered as f64)),
            ("accuracy", -self.accuracy),
            ("examples", self.examples as f64),
            ("evaluations", self.evaluations as f64),
            ("weights", self.weights as f64),
        ]
    }
}

type Record = BTreeMap<String, Figures>;

/// What got worse, and the runs that are on only one side.
fn faults(recorded: &Record, measured: &Record) -> Vec<String> {
    let gone = recorded.keys().filter(|name| !measured.contains_key(*name));
    let mut faults: Vec<String> = gone.map(|name| format!("{name}: is recorded but no longer run")).collect();
    for (name, now) in measured {
        let Some(before) = recorded.get(name) else {
            faults.push(format!("{name}: has no recorded figures"));
            continue;
        };
        let worse = before.losses().into_iter().zip(now.losses()).filter(|(before, now)| now.1 > before.1);
        faults.extend(
            worse.map(|((what, was), (_, is))| format!("{name}: {what} went from {} to {}", was.abs(), is.abs())),
        );
    }
    faults
}

fn measure() -> anyhow::Result<Record> {
    let mut record = Record::new();
    for (domain, sets) in DOMAINS {
        let trial = Trial { sets: &sets()?, seed: 0, curve: false, endless: None };
        for contender in Recipe::value_variants().iter().map(|recipe| recipe.contender(MAX_EXAMPLES)) {
            record.insert(format!("{domain}, {}", contender.name), Figures::of(&contender.run(trial)?));
        }
    }
    Ok(record)
}

/// Measures, and fails if anything is worse than recorded; or records.
pub fn run(args: &Args) -> anyhow::Result<()> {
    let (path, measured) = (workspace().join(FILE), measure()?);
    let mut table =
        Table::new("Regression runs", ["run", "mastered", "accuracy", "examples", "evaluations", "weights"]);
    for (name, f) in &measured {
        table.row(row![&**name, f.mastered, Cell::Percent(f.accuracy), f.examples, f.evaluations, f.weights]);
    }
    println!("{table}");
    if args.record {
        return fs::write(&path, serde_json::to_string_pretty(&measured)? + "\n").context(FILE);
    }
    let recorded: Record = serde_json::from_str(&fs::read_to_string(&path).context(FILE)?).context(FILE)?;
    let faults = faults(&recorded, &measured).join("\n  ");
    anyhow::ensure!(
        faults.is_empty(),
        "worse than {FILE}:\n  {faults}\nIf that is meant, run `cargo xtask regress --record`."
    );
    let advice =
        if recorded == measured { "" } else { " Some are better: keep them with `cargo xtask regress --record`." };
    println!("No figure is worse than in {FILE}.{advice}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_worse_or_unmatched_run_is_a_fault() {
        let old = Figures { mastered: 5, accuracy: 0.9, examples: 10, evaluations: 100, weights: 7 };
        let check = |name: &str, new| faults(&Record::from([("a".into(), old)]), &Record::from([(name.into(), new)]));
        assert!(check("a", Figures { mastered: 6, accuracy: 0.95, evaluations: 99, ..old }).is_empty());
        assert_eq!(
            check("a", Figures { accuracy: 0.8, weights: 8, ..old }),
            ["a: accuracy went from 0.9 to 0.8", "a: weights went from 7 to 8"]
        );
        assert_eq!(check("b", old), ["a: is recorded but no longer run", "b: has no recorded figures"]);
    }
}
