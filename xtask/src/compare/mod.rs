//! Compares recipes on any domain by the thesis's five measures.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use scale_core::{Name, Network};

use crate::Options;

mod concepts;
mod plots;
mod run;
mod settings;
mod source;
mod tables;

pub use run::{Contender, Method, Run, Trial};
pub use settings::{Recipe, Settings};
pub use source::{Sets, Source};
pub use tables::{examples, measures};

/// One contender's runs, a seed each.
pub struct Entry {
    /// The contender's name.
    pub name: String,
    /// Its runs.
    pub runs: Vec<Run>,
}

/// The runs of every contender.
pub struct Comparison {
    /// The recipes, with their learning curves.
    pub recipes: Vec<Entry>,
    /// The taught default recipe, and the ablations and sweeps of the paper recipe.
    pub variants: Vec<Entry>,
    /// The layer of each concept: the teacher's, or else that in the first recipe's network.
    depths: BTreeMap<Name, u32>,
    settings: Settings,
}

impl Comparison {
    /// Runs what the settings ask for, on `--data` if that is given and else on `built_in`.
    pub fn run(built_in: Source, settings: &Settings, options: &Options) -> anyhow::Result<Comparison> {
        let narrowed;
        let source = match (options.data.as_deref(), built_in) {
            (Some(path), _) => Source::Files(path),
            (None, Source::Curriculum(curriculum, sizes)) if !settings.concepts.is_empty() => {
                narrowed = scale_domains::Options { concepts: settings.concepts.clone(), ..sizes.clone() };
                Source::Curriculum(curriculum, &narrowed)
            }
            _ => built_in,
        };
        let (recipes, ablations) = (settings.contenders(options)?, settings.ablations(options.full)?);
        let taught = if let Source::Curriculum(..) = source { settings.taught(options.full) } else { Vec::new() };
        let sweeps =
            if options.full && settings.recipes.contains(&Recipe::Paper) { settings.sweeps()? } else { Vec::new() };
        let all: Vec<&Contender> = recipes.iter().chain(&taught).chain(&ablations).chain(&sweeps).collect();
        let mut entries: Vec<Entry> = all.iter().map(|c| Entry { name: c.name.clone(), runs: Vec::new() }).collect();
        for seed in options.seeds() {
            let sets = &source.sets(seed)?;
            let count = all.len() - if seed == 0 { 0 } else { sweeps.len() };
            let run = |at: usize| {
                eprintln!("Seed {seed}: {}", all[at].name);
                let endless = (settings.endless || all[at].is_taught()).then_some(source);
                anyhow::Ok((at, all[at].run(Trial { sets, seed, curve: at < recipes.len(), endless })?))
            };
            // The teacher takes longest, so it starts first.
            let order = (0..count).sorted_by_key(|&at| !all[at].is_taught()).collect_vec();
            let runs = side_by_side(&order, run)?;
            runs.into_iter().for_each(|(at, run)| entries[at].runs.push(run));
        }
        let depths = source.depths().unwrap_or_else(|| depths(&entries[0].runs[0].outcome.network));
        Ok(Comparison {
            variants: entries.split_off(recipes.len()),
            recipes: entries,
            depths,
            settings: settings.clone(),
        })
    }

    /// The runs of the default recipe, if it ran.
    pub fn default_recipe(&self) -> Option<&Entry> {
        self.settings.recipes.iter().position(|&recipe| recipe == Recipe::Default).map(|at| &self.recipes[at])
    }

    /// Adds its tables and plots to a report.
    pub fn show(&self, report: &mut crate::Report) -> anyhow::Result<()> {
        tables::show(self, report);
        report.file("concepts.jsonl", concepts::lines(self)?)?;
        plots::show(self, report)
    }
}

/// Does each job on one thread, so that their times compare, and as many at once as there are cores.
pub fn side_by_side<T: Send>(
    jobs: &[usize],
    work: impl Fn(usize) -> anyhow::Result<T> + Sync,
) -> anyhow::Result<Vec<T>> {
    let next = AtomicUsize::new(0);
    let worker = || -> anyhow::Result<Vec<T>> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
        let own = std::iter::from_fn(|| jobs.get(next.fetch_add(1, Ordering::Relaxed)));
        own.map(|&job| pool.install(|| work(job))).collect()
    };
    std::thread::scope(|scope| {
        let workers = (0..rayon::current_num_threads().min(jobs.len())).map(|_| scope.spawn(worker)).collect_vec();
        workers.into_iter().map(|worker| worker.join().expect("a run does not panic")).flatten_ok().collect()
    })
}

fn depths(network: &Network) -> BTreeMap<Name, u32> {
    network.concepts.iter().map(|concept| concept.name.clone()).zip(network.depths()).collect()
}
