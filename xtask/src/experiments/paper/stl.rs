//! STL's two problems, under all three recipes.

use clap::ValueEnum;
use scale_core::Data;
use stl_baseline::{Form, stackability, two_clumps};

use crate::compare::{Entry, Recipe, Source, Trial, examples, measures};
use crate::{Options, Report};

const EXAMPLES: usize = 2000;
const MAX_EXAMPLES: u64 = 2_000_000;
/// The cap on fresh examples, which cost more than replayed ones.
const MAX_FRESH: u64 = 100_000;

type Problem = (&'static str, fn(u64) -> Data);

const PROBLEMS: [Problem; 3] = [
    ("Card stackability, propositional", |seed| stackability(Form::Propositional, EXAMPLES, seed)),
    ("Card stackability, first-order", |seed| stackability(Form::FirstOrder, EXAMPLES, seed)),
    ("Two clumps in 25 bits", |seed| two_clumps(25, EXAMPLES, seed)),
];

/// The default recipe's runs, then paper's and STL's: on a replayed set, or on an endless stream with their curves.
fn entries(source: Source, endless: bool, options: &Options) -> anyhow::Result<Vec<Entry>> {
    let entry = |recipe: &Recipe| {
        let contender = recipe.contender(if endless { MAX_FRESH } else { MAX_EXAMPLES });
        let run = |seed| {
            contender.run(Trial { sets: &source.sets(seed)?, seed, curve: endless, endless: endless.then_some(source) })
        };
        Ok(Entry { runs: options.seeds().map(run).collect::<anyhow::Result<_>>()?, name: contender.name })
    };
    Recipe::value_variants().iter().map(entry).collect()
}

pub fn run(options: &Options, report: &mut Report) -> anyhow::Result<()> {
    for (title, make) in PROBLEMS {
        let replayed = entries(Source::Made(make), false, options)?;
        report.table(measures(&format!("{title}: {} concepts", replayed[0].runs[0].accuracies().0.len()), &replayed));
        let fresh = entries(Source::Made(make), true, options)?;
        report.table(examples(
            &format!("{title}: examples to master, from an endless stream"),
            &fresh[0],
            fresh[1..].iter(),
        ));
    }
    report.text(format!(
        "Both problems are reconstructed, with {EXAMPLES} examples a concept, replayed up to {MAX_EXAMPLES} presentations. \
         An endless stream is cut off at {MAX_FRESH}."
    ));
    Ok(())
}
