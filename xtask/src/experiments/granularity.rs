//! Accuracy against the share of a teacher's stepping stones that are left out.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use scale::Model;
use scale_core::{Data, Name};
use scale_domains::Kind;

use crate::compare::Source;
use crate::material::{Domain, Material, share};
use crate::sweep::{Run, Sweep};
use crate::{Options, Report};

const FAULT: &str = "steps removed";

/// Its options.
#[derive(clap::Args)]
pub struct Args {
    /// The shares of the steps to remove
    #[arg(long, value_name = "SHARES", value_delimiter = ',', default_value = "0,0.25,0.5,0.75,1", value_parser = share)]
    shares: Vec<f64>,
    /// Training examples a concept of a built-in curriculum
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    examples: u32,
    /// The concepts that may be removed [default: a curriculum's stepping stones; in --data, those that others use]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    steps: Vec<String>,
    #[command(flatten)]
    material: Material,
}

pub fn run(args: &Args, options: &Options, report: &mut Report) -> anyhow::Result<()> {
    let mut sweeps = Vec::new();
    args.material.each(&[Domain::Chess, Domain::Cards], args.examples as usize, options, |name, source| {
        let mut sweep = Sweep::new(name, &args.shares);
        let mut steps = args.steps(source)?;
        for seed in options.seeds() {
            let sets = source.sets(seed)?;
            steps.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
            let test = without(&sets.test, &steps);
            anyhow::ensure!(!test.concepts.is_empty(), "every concept is a step, so none is left to score");
            sweep.add(|share| {
                let removed = &steps[..(share * steps.len() as f64).round() as usize];
                let mut run = Run::new(without(&sets.train, removed), &test)?;
                run.extra = vec![removed.len() as f64];
                Ok(run)
            })?;
        }
        report.table(sweep.table(FAULT, &["in number"]));
        sweeps.push(sweep);
        Ok(())
    })?;
    report.text(
        "Steps are removed in a random order. Only the concepts that are no steps are scored, so every row scores the \
         same ones, and 99% balanced accuracy masters a concept.",
    );
    Sweep::plot(&sweeps, FAULT, report)
}

impl Args {
    fn steps(&self, source: Source) -> anyhow::Result<Vec<Name>> {
        let train = source.sets(0)?.train;
        if let Some(unknown) = self.steps.iter().find(|name| train.concept(name).is_none()) {
            anyhow::bail!("--steps: there is no concept {unknown:?}");
        }
        let names = train.concepts.iter().map(|examples| examples.name.clone());
        let steps: Vec<Name> = match source {
            _ if !self.steps.is_empty() => {
                names.filter(|name| self.steps.iter().any(|step| **step == **name)).collect()
            }
            Source::Curriculum(curriculum, _) => {
                names.filter(|name| curriculum.concept(name).is_some_and(|known| known.kind == Kind::Step)).collect()
            }
            Source::Files(_) | Source::Made(_) => {
                let model = Model::learn(&train);
                let used: Vec<_> = model.network().concepts.iter().flat_map(|user| user.definition.uses()).collect();
                names.filter(|name| model.concept(name).is_some_and(|id| used.contains(&id))).collect()
            }
        };
        anyhow::ensure!(!steps.is_empty(), "no concept is a step towards another: name some with --steps");
        Ok(steps)
    }
}

fn without(data: &Data, concepts: &[Name]) -> Data {
    let mut data = data.clone();
    data.concepts.retain(|examples| !concepts.contains(&examples.name));
    data
}
