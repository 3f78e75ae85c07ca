//! SCALE and its rivals on the same examples, by the thesis's five measures.

mod folders;
mod python;
mod show;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use itertools::Itertools;
use scale_core::Name;
use serde::Deserialize;

use self::folders::Folders;
use crate::compare::Source;
use crate::material::{Domain, Material};
use crate::options::workspace;
use crate::program::{Choice, Program};
use crate::score::{Accuracies, size, weights};
use crate::usage::{Failure, Job};
use crate::{Options, Report};

/// Its options.
#[derive(clap::Args)]
pub struct Args {
    /// The rivals to run [default: all]
    #[arg(long, value_delimiter = ',')]
    rivals: Vec<Rival>,
    /// The numbers of training examples a concept to run on [default: 100,300, or 30,100,300,1000 with --full]
    #[arg(long, value_name = "NUMBERS", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(1..))]
    examples: Vec<u32>,
    /// The CPU seconds for one run of a rival [default: 60, or 1800 with --full]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    budget: Option<u64>,
    /// The seconds for one attempt of Aleph or Popper at a concept [default: 1, or 5 with --full]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    attempt: Option<u32>,
    /// A Python that has bench/requirements.txt [default: set up a virtual environment in target/rivals]
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
    /// Your copy of aleph.pl, in its SWI-Prolog module form; needs swipl on the PATH
    #[arg(long, value_name = "PATH")]
    aleph: Option<PathBuf>,
    /// Your copy of popper.py
    #[arg(long, value_name = "PATH")]
    popper: Option<PathBuf>,
    /// The Python that Popper is installed for
    #[arg(long, value_name = "PATH", default_value = "python3")]
    popper_python: PathBuf,
    #[command(flatten)]
    material: Material,
    #[command(flatten)]
    scale: Choice,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Rival {
    /// An RBF support vector machine
    Svm,
    /// Boosted trees
    Lightgbm,
    /// A Bayes net with structure learning
    Bayes,
    /// Feature induction for a random field
    Field,
    /// Aleph, on each concept alone
    Aleph,
    /// Aleph, building on the concepts it has learned
    AlephSequence,
    /// Popper, building on the concepts it has learned
    Popper,
}

impl Rival {
    /// Its name, what it counts as a hypothesis, and what as a unit of size.
    fn about(self) -> [&'static str; 3] {
        match self {
            Rival::Svm => ["RBF SVM", "models", "support vectors"],
            Rival::Lightgbm => ["LightGBM", "trees", "splits"],
            Rival::Bayes => ["Bayes net", "parent sets", "parameters"],
            Rival::Field => ["random field", "features", "atoms"],
            Rival::Aleph => ["Aleph, alone", "clauses", "literals"],
            Rival::AlephSequence => ["Aleph, in sequence", "clauses", "literals"],
            Rival::Popper => ["Popper, in sequence", "programs", "literals"],
        }
    }
}

/// How one concept went.
#[derive(Clone, Copy, Deserialize)]
struct Outcome {
    accuracy: f64,
    size: f64,
    hypotheses: f64,
}

/// One learner on one training set.
#[derive(Deserialize)]
struct Run {
    seconds: f64,
    concepts: BTreeMap<Name, Outcome>,
    /// Whether its budget ended its attempts.
    #[serde(default)]
    cut_short: bool,
    /// The size and the hypotheses that belong to no one concept.
    #[serde(skip)]
    shared: [f64; 2],
    #[serde(skip)]
    examples: u32,
}

/// One learner's runs: for each seed, one for each number of examples up to the first that gave no result.
struct Entry {
    about: [&'static str; 3],
    curves: Vec<Vec<Run>>,
    /// Why some run is missing.
    gap: Option<String>,
}

impl Entry {
    fn new(about: [&'static str; 3]) -> Entry {
        Entry { about, curves: Vec::new(), gap: None }
    }

    fn add(
        &mut self,
        folders: &Folders,
        mut learn: impl FnMut(&Path) -> anyhow::Result<Result<Run, Failure>>,
    ) -> anyhow::Result<()> {
        let mut curve = Vec::new();
        for (examples, folder) in &folders.sizes {
            eprintln!("{}, {examples} examples a concept", self.about[0]);
            match learn(folder)? {
                Ok(run) => curve.push(Run { examples: *examples, ..run }),
                Err(failure) => {
                    self.gap = Some(format!("at {examples} examples a concept it {failure}"));
                    break;
                }
            }
        }
        self.curves.extend((!curve.is_empty()).then_some(curve));
        Ok(())
    }
}

pub fn run(args: &Args, options: &Options, report: &mut Report) -> anyhow::Result<()> {
    for path in [&args.aleph, &args.popper].into_iter().flatten() {
        anyhow::ensure!(path.is_file(), "{}: there is no such file", path.display());
    }
    let (program, python) = (args.scale.program()?, args.python.clone().map_or_else(python::set_up, Ok));
    let rivals = if args.rivals.is_empty() { Rival::value_variants() } else { &args.rivals };
    let usual = if options.full { &[30, 100, 300, 1000][..] } else { &[100, 300] };
    let sizes =
        if args.examples.is_empty() { usual } else { &args.examples }.iter().copied().sorted().dedup().collect_vec();
    args.material.each(&[Domain::FewCards], sizes[sizes.len() - 1] as usize, options, |name, source| {
        let mut ours = Entry::new(["SCALE", "units", "weights"]);
        let mut entries = rivals.iter().map(|rival| Entry::new(rival.about())).collect_vec();
        let mut depths = source.depths();
        for seed in options.seeds() {
            let folders = Folders::new(source, seed, &sizes)?;
            let mut learned = BTreeMap::new();
            ours.add(&folders, |folder| run_scale(&program, folder, &folders, &mut learned))?;
            depths.get_or_insert(learned);
            for (&rival, entry) in rivals.iter().zip(&mut entries) {
                let python = python.as_ref().map_err(|cause| format!("{cause:#}"));
                match python.and_then(|python| args.job(rival, python, source, options.full)) {
                    Ok(job) => entry.add(&folders, |folder| Ok(job.clone().arg(folder).json()?.map(|done| done.0)))?,
                    Err(cause) => entry.gap = Some(cause),
                }
            }
        }
        entries.insert(0, ours);
        show::show(name, &entries, &depths.unwrap_or_default(), report)
    })?;
    report.text(format!(
        "A rival has {} CPU seconds a run, and Aleph and Popper {} s an attempt. SCALE's seconds include reading the \
         file and saving the model; a rival's start once the file is read. docs/rivals.md gives each rival's settings \
         and handicaps.",
        args.budget(options.full),
        args.attempt(options.full),
    ));
    Ok(())
}

impl Args {
    fn budget(&self, full: bool) -> u64 {
        self.budget.unwrap_or(if full { 1800 } else { 60 })
    }

    fn attempt(&self, full: bool) -> u32 {
        self.attempt.unwrap_or(if full { 5 } else { 1 })
    }

    /// How to run a rival on a folder that is still to be named, or why it cannot be run.
    fn job(&self, rival: Rival, python: &Path, source: Source, full: bool) -> Result<Job, String> {
        let budget = self.budget(full);
        let script =
            |name: &str, limit| Job::new(python, limit).arg(workspace().join("bench").join(name)).arg("--json");
        let flat = |learner| script("peer_flat.py", budget).args(["--learner", learner]);
        // These stop themselves at the budget, and keep what they have found. The limit is for one that does not.
        let ilp = |option: &str, path: &Option<PathBuf>| {
            let path = path.as_ref().ok_or(format!("{option} was not given"))?;
            let limits = [format!("--budget={budget}"), format!("--limit={}", self.attempt(full))];
            Ok::<_, String>(script("peer_ilp.py", 2 * budget + 60).arg(option).arg(path).args(limits))
        };
        Ok(match rival {
            Rival::Svm => flat("svm"),
            Rival::Lightgbm => flat("lightgbm"),
            Rival::Field => flat("field"),
            Rival::Bayes if matches!(source, Source::Files(_)) => {
                return Err("its rows carry every concept, and only a built-in curriculum can label those".into());
            }
            Rival::Bayes => script("peer_bayes.py", budget),
            Rival::Aleph => ilp("--aleph", &self.aleph)?,
            Rival::AlephSequence => ilp("--aleph", &self.aleph)?.arg("--sequence"),
            Rival::Popper => ilp("--popper", &self.popper)?.args(["--sequence", "--python"]).arg(&self.popper_python),
        })
    }
}

/// Runs SCALE, and leaves the depth of each concept in its network in `depths`.
fn run_scale(
    program: &Program,
    folder: &Path,
    folders: &Folders,
    depths: &mut BTreeMap<Name, u32>,
) -> anyhow::Result<Result<Run, Failure>> {
    let learned = program.learn(&folder.join("train.jsonl"), "default", 3600)??;
    let (model, network) = (&learned.model, learned.model.network());
    *depths = network.concepts.iter().map(|concept| concept.name.clone()).zip(network.depths()).collect();
    let outcome = |(name, accuracy): (Name, f64)| {
        let size = model.concept(&name).map_or(0, |id| weights(&network[id])) as f64;
        (name, Outcome { accuracy, size, hypotheses: 0.0 })
    };
    let concepts: BTreeMap<_, _> = Accuracies::of(network, &folders.test)?.0.into_iter().map(outcome).collect();
    let shared = [size(network) as f64 - concepts.values().map(|own| own.size).sum::<f64>(), learned.hypotheses as f64];
    Ok(Ok(Run { seconds: learned.usage.cpu, concepts, cut_short: false, shared, examples: 0 }))
}
