//! Accuracy against the share of wrong labels.

use std::collections::BTreeSet;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scale_core::{Data, Origin};
use scale_learn::FindingKind;

use crate::material::{Domain, Material, share};
use crate::sweep::{Run, Sweep};
use crate::{Options, Report};

const FAULT: &str = "wrong labels";

/// Its options.
#[derive(clap::Args)]
pub struct Args {
    /// The shares of training labels to change
    #[arg(long, value_name = "SHARES", value_delimiter = ',', default_value = "0,0.02,0.05,0.1,0.2,0.3", value_parser = share)]
    rates: Vec<f64>,
    /// Training examples a concept of a built-in curriculum
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    examples: u32,
    #[command(flatten)]
    material: Material,
}

pub fn run(args: &Args, options: &Options, report: &mut Report) -> anyhow::Result<()> {
    let mut sweeps = Vec::new();
    args.material.each(&[Domain::Chess, Domain::Cards], args.examples as usize, options, |name, source| {
        let mut sweep = Sweep::new(name, &args.rates);
        for seed in options.seeds() {
            let sets = source.sets(seed)?;
            sweep.add(|rate| {
                let (train, changed) = spoiled(&sets.train, rate, seed);
                let mut run = Run::new(train, &sets.test)?;
                let named = suspects(&run);
                run.extra = [changed.len(), named.len(), named.intersection(&changed).count()].map(|n| n as f64).into();
                Ok(run)
            })?;
        }
        report.table(sweep.table(FAULT, &["labels changed", "suspects named", "rightly"]));
        sweeps.push(sweep);
        Ok(())
    })?;
    report.text(
        "Test labels are left alone, and 99% balanced accuracy on them masters a concept. The suspects are the \
         training labels that the learner says look wrong.",
    );
    Sweep::plot(&sweeps, FAULT, report)
}

/// The data with each label changed to another with probability `rate`, and where the changed ones came from. Those
/// changed at one rate are also changed at every higher one.
fn spoiled(data: &Data, rate: f64, seed: u64) -> (Data, BTreeSet<Origin>) {
    let (mut data, mut changed, mut rng) = (data.clone(), BTreeSet::new(), ChaCha8Rng::seed_from_u64(seed));
    for examples in data.concepts.iter_mut().filter(|examples| examples.values.len() > 1) {
        let values = examples.values.len() as u32;
        for (label, &origin) in examples.labels.iter_mut().zip(&examples.origins) {
            let (roll, other) = (rng.random::<f64>(), (*label + rng.random_range(1..values)) % values);
            if roll < rate {
                *label = other;
                changed.insert(origin);
            }
        }
        *examples = examples.sorted();
    }
    (data, changed)
}

fn suspects(run: &Run) -> BTreeSet<Origin> {
    let named = run.outcome.findings.iter().filter_map(|finding| match &finding.kind {
        FindingKind::Suspects(origins) => Some(origins),
        _ => None,
    });
    named.flatten().copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn just_the_listed_labels_are_changed() {
        let text: String =
            (0..1000).map(|n| format!("{{\"concept\":\"c\",\"args\":[{n}],\"label\":true}}\n")).collect();
        let data = scale_io::jsonl::parse(&text).unwrap();
        let [(_, few), (noisy, many)] = [0.05, 0.2].map(|rate| spoiled(&data, rate, 0));
        assert!(few.is_subset(&many) && (160..240).contains(&many.len()));
        let examples = &noisy.concepts[0];
        assert_eq!(examples.with_label(0).ones().map(|row| examples.origins[row]).collect::<BTreeSet<_>>(), many);
    }
}
