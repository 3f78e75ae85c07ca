//! Reruns each domain small and seeded, and compares the work and the accuracy with the recorded figures.

use std::collections::BTreeMap;
use std::fs;

use anyhow::Context;
use clap::ValueEnum;
use scale_core::Data;
use scale_domains::{Curriculum, cards, chess, language};
use scale_io::{Purpose, Request, TableOptions};
use scale_why::Theory;
use serde::{Deserialize, Serialize};
use stl_baseline::Form;

use crate::compare::{Contender, Method, Recipe, Run, Sets, Source, Trial};
use crate::options::workspace;
use crate::score::size;
use crate::teaching::{part, theory};
use crate::{Cell, Table, row};

const FILE: &str = "domains/regress.json";

/// The cap on examples a concept for paper and STL.
const MAX_EXAMPLES: u64 = 20_000;

/// Makes the examples of a domain.
type Domain = (&'static str, fn() -> anyhow::Result<Sets>);

/// The domains that every recipe learns.
const DOMAINS: &[Domain] = &[
    ("cards", || small(&cards::curriculum(), &[])),
    ("chess", || small(&chess::curriculum(), &[])),
    ("stackability", || Ok(seeded(|seed| stl_baseline::stackability(Form::FirstOrder, 300, seed)))),
    ("two clumps", || Ok(seeded(|seed| stl_baseline::two_clumps(10, 300, seed)))),
];

/// The domains that only the default recipe is made for.
const DEFAULT_DOMAINS: &[Domain] = &[("language", || Ok(seeded(|seed| language::corpus(seed, 200)))), ("shop", shop)];

/// The WHY theories under `domains/`.
const THEORIES: [&str; 2] = ["plants", "robot"];

fn small(curriculum: &Curriculum, concepts: &[&str]) -> anyhow::Result<Sets> {
    Source::Curriculum(curriculum, &scale_domains::Options { scenes: 500, examples: 500, ..part(concepts) }).sets(0)
}

fn shop() -> anyhow::Result<Sets> {
    let tables = TableOptions { targets: vec!["orders.late".into()], ..TableOptions::default() };
    let request = Request { tables, ..Request::new([workspace().join("domains/shop")], Purpose::Learn) };
    Ok(Sets::split(&request.read()?.data, 0))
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
        let wide = run.outcome.network.concepts.iter().filter_map(|concept| concept.definition.wide());
        let weights = size(&run.outcome.network) + wide.map(|wide| wide.weight_count()).sum::<usize>();
        let (mastered, accuracy) = (scores.mastered(), rounded(scores.mean()));
        Figures { mastered, accuracy, examples: work.examples, evaluations: work.evaluations, weights }
    }

    /// WHY with its teacher. It masters rules, its weights are their conditions, and it counts no evaluations.
    fn of_why(theory: &Theory) -> anyhow::Result<Figures> {
        let (pool, test) = (theory.sample(10_000, 0)?, theory.sample(400, 1)?);
        let course = scale_why::Teacher::default().teach(theory, &pool.cases, &test.cases);
        let last = course.lessons.last().context("the teacher showed no example")?;
        Ok(Figures {
            mastered: last.confirmed,
            accuracy: rounded(1.0 - last.error),
            examples: course.lessons.len() as u64,
            evaluations: 0,
            weights: course.knowledge.rules.iter().map(|rule| rule.body.count()).sum(),
        })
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

fn rounded(share: f64) -> f64 {
    (share * 1e6).round() / 1e6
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
    let mut keep = |domain: &str, contender: Contender, trial: Trial| {
        record.insert(format!("{domain}, {}", contender.name), Figures::of(&contender.run(trial)?));
        anyhow::Ok(())
    };
    for (domains, recipes) in [(DOMAINS, Recipe::value_variants()), (DEFAULT_DOMAINS, &[Recipe::Default])] {
        for (domain, sets) in domains {
            let sets = &sets()?;
            for recipe in recipes {
                keep(domain, recipe.contender(MAX_EXAMPLES), Trial { sets, seed: 0, curve: false, endless: None })?;
            }
        }
    }
    let (curriculum, sizes) = (chess::curriculum(), Default::default());
    let (sets, endless) = (&small(&curriculum, &["threatened"])?, Some(Source::Curriculum(&curriculum, &sizes)));
    let taught = Contender { name: "with the teacher".into(), method: Method::Taught };
    keep("chess attacks", taught, Trial { sets, seed: 0, curve: false, endless })?;
    for name in THEORIES {
        record.insert(format!("{name}, WHY"), Figures::of_why(&theory(name)?)?);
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
