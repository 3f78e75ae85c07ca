//! STL's two problems, under all three recipes.

use clap::ValueEnum;
use scale_core::Data;
use stl_baseline::{Form, stackability, two_clumps};

use crate::compare::{Entry, Recipe, Sets, Trial, measures};
use crate::{Options, Report};

const EXAMPLES: usize = 2000;
const MAX_EXAMPLES: u64 = 2_000_000;

type Problem = (&'static str, fn(u64) -> Data);

const PROBLEMS: [Problem; 3] = [
    ("Card stackability, propositional", |seed| stackability(Form::Propositional, EXAMPLES, seed)),
    ("Card stackability, first-order", |seed| stackability(Form::FirstOrder, EXAMPLES, seed)),
    ("Two clumps in 25 bits", |seed| two_clumps(25, EXAMPLES, seed)),
];

pub fn run(options: &Options, report: &mut Report) -> anyhow::Result<()> {
    for (title, make) in PROBLEMS {
        let all: Vec<Sets> =
            options.seeds().map(|seed| Sets { train: make(2 * seed), test: make(2 * seed + 1) }).collect();
        let entry = |recipe: &Recipe| {
            let contender = recipe.contender(MAX_EXAMPLES);
            let runs =
                (0..).zip(&all).map(|(seed, sets)| contender.run(Trial { sets, seed, curve: false, endless: None }));
            anyhow::Ok(Entry { runs: runs.collect::<Result<_, _>>()?, name: contender.name })
        };
        let entries: Vec<Entry> = Recipe::value_variants().iter().map(entry).collect::<Result<_, _>>()?;
        report.table(measures(&format!("{title}: {} concepts", all[0].train.concepts.len()), &entries));
    }
    report.text(format!(
        "Both problems are reconstructed, with {EXAMPLES} examples a concept, replayed up to {MAX_EXAMPLES} presentations."
    ));
    Ok(())
}
