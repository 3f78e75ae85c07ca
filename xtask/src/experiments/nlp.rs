//! Shallow parsing: tags, chunks and relations, learned together and apart.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use itertools::Itertools;
use scale_core::{ConceptId, Data, Network};
use scale_domains::language::{CHUNK, DEPREL, HEAD, Measures, TAGS, corpus};
use scale_io::{ModelFile, Purpose, Request, conll};
use scale_learn::{Control, DefaultRecipe, PaperRecipe};

use crate::report::{Cell, Table};
use crate::{Options, Report, row};

/// Each task, with the concepts that make it up.
const TASKS: [(&str, &[&str]); 3] = [("tags", &TAGS), ("chunks", &[CHUNK]), ("relations", &[HEAD, DEPREL])];

/// The experiment's own options.
#[derive(clap::Args)]
pub struct Args {
    /// The number of training sentences that are generated when there is no --data
    #[arg(long, value_name = "N", default_value_t = 400)]
    sentences: usize,
    /// The seconds that the paper recipe may take [default: twice what joint learning took]
    #[arg(long, value_name = "SECONDS")]
    paper_seconds: Option<u64>,
}

/// Sentences to learn from, and others to measure on.
struct Corpus {
    name: String,
    train: Data,
    test: Data,
}

pub fn run(args: &Args, options: &Options, report: &mut Report) -> anyhow::Result<()> {
    let Some(path) = &options.data else {
        let name = "generated corpus (a made-up language: no evidence about a real one)".into();
        return compare(
            &Corpus { name, train: corpus(0, args.sentences), test: corpus(1, 200) },
            args,
            options,
            report,
        );
    };
    let splits = splits(path)?;
    ensure!(!splits.is_empty(), "{} holds no file with \"train\" in its name beside one with \"test\"", path.display());
    for (train, test) in splits {
        let name = train.iter().tail(2).collect::<PathBuf>().display().to_string();
        let corpus = Corpus { name, train: read(&train, Purpose::Learn)?, test: read(&test, Purpose::Test)? };
        compare(&corpus, args, options, report)?;
    }
    Ok(())
}

/// Each training file at or under `path`, with the file whose name has `test` in place of `train`.
fn splits(path: &Path) -> anyhow::Result<Vec<(PathBuf, PathBuf)>> {
    if path.is_file() {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let test =
            Some(path.with_file_name(name.replace("train", "test"))).filter(|test| test != path && test.is_file());
        return Ok(test.map(|test| (path.to_owned(), test)).into_iter().collect());
    }
    let entries = path.read_dir().with_context(|| path.display().to_string())?;
    let paths: Vec<PathBuf> = entries.map_ok(|entry| entry.path()).try_collect()?;
    paths.iter().sorted().map(|path| splits(path)).flatten_ok().collect()
}

fn read(path: &Path, purpose: Purpose) -> anyhow::Result<Data> {
    let format = if (conll::CONLLU.recognises)(path) { conll::CONLLU } else { conll::CONLL2000 };
    Ok(Request { format: Some(format), ..Request::new([path], purpose) }.read()?.data)
}

fn compare(corpus: &Corpus, args: &Args, options: &Options, report: &mut Report) -> anyhow::Result<()> {
    let columns = ["learner", "tag accuracy", "chunk F1", "relation F1", "CPU seconds", "model kB"];
    let mut table = Table::new(&corpus.name, columns);
    let joint =
        Trial::all(options, |seed| DefaultRecipe { seed, ..DefaultRecipe::default() }.run(&corpus.train).network);
    table.row(cells("joint", &joint, &corpus.test, false)?);
    if TAGS.iter().any(|name| corpus.test.world.attributes().contains_key(*name)) {
        table.row(cells("joint, given tags", &joint, &corpus.test, true)?);
    }
    for (task, concepts) in TASKS {
        let train = corpus.train.filter(|examples, _| concepts.contains(&&*examples.name));
        if !train.concepts.is_empty() {
            let alone =
                Trial::all(options, |seed| DefaultRecipe { seed, ..DefaultRecipe::default() }.run(&train).network);
            table.row(cells(&format!("{task} alone"), &alone, &corpus.test, false)?);
        }
    }
    let time_limit = Some(args.paper_seconds.map_or(2 * joint[0].took, Duration::from_secs));
    let paper =
        |seed| PaperRecipe { seed, control: Control { time_limit, ..Control::default() }, ..PaperRecipe::default() };
    table.row(cells(
        "paper recipe",
        &Trial::all(options, |seed| paper(seed).run(&corpus.train).network),
        &corpus.test,
        false,
    )?);
    report.table(table);
    structure(corpus, &joint[0].network, report)
}

/// One run of a learner.
struct Trial {
    network: Network,
    took: Duration,
    cpu: f64,
}

impl Trial {
    fn all(options: &Options, learn: impl Fn(u64) -> Network) -> Vec<Trial> {
        let trial = |seed| {
            let (started, (network, cpu)) = (Instant::now(), crate::usage::cpu_time(|| learn(seed)));
            Trial { network, took: started.elapsed(), cpu }
        };
        options.seeds().map(trial).collect()
    }

    fn kilobytes(&self) -> anyhow::Result<f64> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("model");
        ModelFile { network: self.network.clone(), ..ModelFile::default() }.save(&path)?;
        Ok(path.metadata()?.len() as f64 / 1000.0)
    }
}

fn cells(learner: &str, trials: &[Trial], test: &Data, tags_given: bool) -> anyhow::Result<Vec<Cell>> {
    let measures = trials.iter().map(|trial| Measures::new(&trial.network, test, tags_given));
    let tasks = measures.map(|all| [all.tags.filter(|_| !tags_given), all.chunks, all.relations]).collect_vec();
    let f1 = |task: usize| match tasks[0][task] {
        Some(_) => Cell::percent_spread(tasks.iter().filter_map(|all| Some(all[task]?.f1()))),
        None => "".into(),
    };
    let seconds = Cell::spread(trials.iter().map(|trial| trial.cpu));
    let size = Cell::spread(trials.iter().map(Trial::kilobytes).collect::<anyhow::Result<Vec<_>>>()?);
    Ok(row![learner, f1(0), f1(1), f1(2), seconds, size].into_iter().collect())
}

/// Draws which concept reads which, and says whether they form one series.
fn structure(corpus: &Corpus, network: &Network, report: &mut Report) -> anyhow::Result<()> {
    let ids = network.ids().collect_vec();
    let line = |&id: &ConceptId| {
        let read = network[id].definition.uses().into_iter().map(|used| &*network[used].name);
        format!("{} ← {}", network[id].name, ["words"].into_iter().chain(read).join(", "))
    };
    report.listing("What each concept reads", ids.iter().map(line).join("\n"));
    let stem = corpus.name.split(' ').next().unwrap_or_default().replace(|c: char| !c.is_alphanumeric(), "-");
    report.file(&format!("{stem}.svg"), scale_report::svg(network, &ids))?;
    report.file(&format!("{stem}.dot"), scale_report::dot(network, &ids))?;
    report.text(verdict(network));
    Ok(())
}

/// The thesis's question: are the tasks separate and serial, or codependent? A draft counts as its concept.
fn verdict(network: &Network) -> String {
    let taught = |id: ConceptId| network[id].definition.wide().map_or(&*network[id].name, |wide| &wide.observed);
    let reads = network.ids().flat_map(|id| network[id].definition.uses().into_iter().map(move |used| (id, used)));
    let reads = reads.map(|(id, used)| (taught(id), taught(used))).collect_vec();
    let mutual =
        reads.iter().copied().filter(|&(a, b)| a < b && reads.contains(&(b, a))).sorted().dedup().collect_vec();
    let task = |name: &str| TASKS.iter().position(|(_, concepts)| concepts.contains(&name));
    let across =
        reads.iter().filter_map(|&(a, b)| task(a).zip(task(b))).filter(|(a, b)| a != b).sorted().dedup().collect_vec();
    let links = across.iter().map(|&(a, b)| format!("{} read {}", TASKS[a].0, TASKS[b].0)).join(", ");
    let tasks = match across.iter().any(|&(a, b)| across.contains(&(b, a))) {
        _ if across.is_empty() => "The tasks are separate: none reads another.".into(),
        true => format!("The tasks are codependent: {links}."),
        false => format!("The tasks are serial: {links}, and never the other way."),
    };
    mutual
        .into_iter()
        .fold(tasks, |text, (a, b)| format!("{text} The concepts {a} and {b} read each other, through a draft."))
}
