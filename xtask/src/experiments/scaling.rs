//! How time, memory and hypotheses grow with each dimension of the data.

use std::path::Path;

use clap::ValueEnum;
use itertools::Itertools;

use crate::program::{Choice, Program};
use crate::score::Accuracies;
use crate::synthetic::{Family, Synthetic, Tower};
use crate::usage::Failure;
use crate::{Cell, Options, Plot, Report, Table, row};

/// Each recipe's name in the report and on the command line.
const RECIPES: [(&str, &str); 2] = [("default", "default"), ("STL", "stl")];

/// A name, and how to get it from a run.
type Measure = (&'static str, fn(&Run) -> f64);

const MEASURES: [Measure; 3] =
    [("CPU seconds", |run| run.seconds), ("MiB", |run| run.mib), ("hypotheses", |run| run.hypotheses)];

/// Its options.
#[derive(clap::Args)]
pub struct Args {
    /// What to vary
    #[arg(long, value_delimiter = ',', default_value = "concepts,examples,attributes,objects,depth")]
    axes: Vec<Axis>,
    /// The CPU seconds after which the default recipe is stopped, and not run on larger data
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u64).range(1..))]
    limit: u64,
    /// The same for STL, or 0 to leave it out [default: 5, or 60 with --full]
    #[arg(long, value_name = "SECONDS")]
    stl_limit: Option<u64>,
    #[command(flatten)]
    scale: Choice,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Axis {
    Concepts,
    Examples,
    Attributes,
    Objects,
    Depth,
}

impl Axis {
    /// What is varied, what stays the same, and the smallest size.
    fn about(self) -> (&'static str, &'static str, usize) {
        match self {
            Axis::Concepts => ("concepts", "a tower with 64 attributes and 500 examples a concept", 10),
            Axis::Examples => ("examples a concept", "a tower of 30 concepts with 64 attributes", 100),
            Axis::Attributes => ("attributes", "a tower of 30 concepts with 500 examples each", 10),
            Axis::Objects => ("objects in a scene", "one family, with 9 concepts and 1,000 examples of each", 1000),
            Axis::Depth => ("depth", "one chain, with 64 attributes and 200 examples a concept", 10),
        }
    }

    /// Two orders of magnitude, or three.
    fn sizes(self, full: bool) -> impl Iterator<Item = usize> {
        [1, 3, 10, 30, 100, 300, 1000].into_iter().take(if full { 7 } else { 5 }).map(move |n| n * self.about().2)
    }

    fn save(self, size: usize, seed: u64, folder: &Path) -> anyhow::Result<()> {
        match self {
            Axis::Concepts => Tower::layers(size, 64, seed).save(folder, 500),
            Axis::Examples => Tower::layers(30, 64, seed).save(folder, size),
            Axis::Attributes => Tower::layers(30, size, seed).save(folder, 500),
            Axis::Objects => Family::new(size, seed).with_quantifiers().save(folder, 1000),
            Axis::Depth => Tower::chain(size, seed).save(folder, 200),
        }
    }
}

struct Run {
    seconds: f64,
    mib: f64,
    hypotheses: f64,
    mastered: f64,
    depth: f64,
}

/// One recipe along one axis: its runs at each size, a seed each, up to the size at which it failed.
#[derive(Default)]
struct Series {
    points: Vec<(usize, Vec<Run>)>,
    end: Option<(usize, Failure)>,
}

impl Series {
    fn means(&self, measure: fn(&Run) -> f64) -> impl Iterator<Item = (f64, f64)> {
        self.points.iter().map(move |(size, runs)| (*size as f64, crate::score::mean(runs.iter().map(measure))))
    }

    /// By how much a measure grows over the last tenfold step.
    fn last_growth(&self, measure: fn(&Run) -> f64) -> f64 {
        self.means(measure).tuple_windows().last().map_or(f64::NAN, |(small, _, large)| large.1 / small.1)
    }
}

pub fn run(args: &Args, options: &Options, report: &mut Report) -> anyhow::Result<()> {
    options.refuse_data()?;
    let program = args.scale.program()?;
    let limits = [args.limit, args.stl_limit.unwrap_or(if options.full { 60 } else { 5 })];
    let mut growth = Table::new(
        "The default recipe: growth over the last tenfold step",
        ["axis", "up to", "time", "memory", "hypotheses"],
    );
    for &axis in &args.axes {
        let series = measure(axis, &program, limits, options)?;
        show(axis, &series, report)?;
        let last = series[0].points.last().map_or(0, |point| point.0);
        let factors = MEASURES.map(|(_, measure)| Cell::from(series[0].last_growth(measure)));
        growth.row(row![axis.about().0, last].into_iter().chain(factors));
    }
    report.table(growth);
    report.text(
        "Each figure is of one `scale learn --threads 1`, reading and saving included. A concept is mastered at 99% \
         balanced accuracy on 200 unseen examples. Depth is that of the learned network.",
    );
    Ok(())
}

fn measure(axis: Axis, program: &Program, limits: [u64; 2], options: &Options) -> anyhow::Result<[Series; 2]> {
    let (mut all, folder) = (<[Series; 2]>::default(), tempfile::tempdir()?);
    for size in axis.sizes(options.full) {
        let mut runs = [Vec::new(), Vec::new()];
        for seed in options.seeds() {
            let going = (0..RECIPES.len()).filter(|&at| limits[at] > 0 && all[at].end.is_none()).collect_vec();
            if going.is_empty() {
                return Ok(all);
            }
            eprintln!("{size} {}, seed {seed}", axis.about().0);
            axis.save(size, seed, folder.path())?;
            for at in going {
                match learn(program, folder.path(), RECIPES[at].1, limits[at])? {
                    Ok(run) => runs[at].push(run),
                    Err(failure) => all[at].end = Some((size, failure)),
                }
            }
        }
        for (series, runs) in all.iter_mut().zip(runs) {
            series.points.extend((series.end.is_none() && !runs.is_empty()).then_some((size, runs)));
        }
    }
    Ok(all)
}

fn learn(program: &Program, folder: &Path, recipe: &str, limit: u64) -> anyhow::Result<Result<Run, Failure>> {
    let learned = match program.learn(&folder.join("train.jsonl"), recipe, limit)? {
        Ok(learned) => learned,
        Err(failure) => return Ok(Err(failure)),
    };
    let network = learned.model.network();
    let scores = Accuracies::of(network, &scale_io::jsonl::read(&[folder.join("test.jsonl")])?)?;
    Ok(Ok(Run {
        seconds: learned.usage.cpu,
        mib: learned.usage.mib,
        hypotheses: learned.hypotheses as f64,
        mastered: scores.mastered() as f64 / scores.0.len() as f64,
        depth: network.depths().into_iter().max().unwrap_or(0).into(),
    }))
}

fn show(axis: Axis, all: &[Series; 2], report: &mut Report) -> anyhow::Result<()> {
    let (varied, fixed, _) = axis.about();
    let columns = ["recipe", varied].into_iter().chain(MEASURES.map(|measure| measure.0));
    let mut table = Table::new(format!("By {varied}: {fixed}"), columns.chain(["mastered", "learned depth"]));
    let named = || RECIPES.iter().map(|recipe| recipe.0).zip(all);
    for (name, (size, runs)) in named().flat_map(|(name, series)| series.points.iter().map(move |p| (name, p))) {
        let measures = MEASURES.map(|(_, measure)| Cell::spread(runs.iter().map(measure)));
        let mastered = Cell::percent_spread(runs.iter().map(|run| run.mastered));
        let depth = Cell::spread(runs.iter().map(|run| run.depth));
        table.row(row![name, *size].into_iter().chain(measures).chain([mastered, depth]));
    }
    report.table(table);
    for (name, series) in named() {
        series.end.iter().for_each(|(size, failure)| report.text(format!("At {size} {varied}, {name} {failure}.")));
    }
    MEASURES.into_iter().try_for_each(|(title, measure)| {
        let plot = Plot::new(format!("{title} by {varied}"), varied, title).log_x().log_y();
        report.plot(named().fold(plot, |plot, (name, series)| plot.line(name, series.means(measure))))
    })
}
