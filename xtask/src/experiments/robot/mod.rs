//! WHY on the robot domain under four teachers, beside two learners that have no theory.

mod tree;

use itertools::Itertools;
use scale_core::{Bits, Data, Examples, Learner, Origin, Tuples, World};
use scale_eval::Evaluator;
use scale_learn::DefaultRecipe;
use scale_why::{Case, Course, Lesson, Order, Sample, Teacher, Theory};

use self::tree::Tree;
use crate::{Cell, Options, Plot, Report, Table, row};

/// One teacher's few mistakes may all be harmless, so even the default run takes several seeds.
const SEEDS: u64 = 5;
const POOL: usize = 10_000;
const TEST: usize = 400;
const TEACHERS: [(&str, Order, f64); 4] = [
    ("the paper's teacher", Order::Best, 0.0),
    ("random order", Order::Random, 0.0),
    ("worst order", Order::Worst, 0.0),
    ("teacher who errs 10%", Order::Best, 0.1),
];

/// A learner without the theory: each class's answers on the test scenes, from some training cases.
type Inducer = fn(&Theory, &Sample, &[Case], &Sample) -> Vec<Bits>;
const INDUCERS: [(&str, Inducer); 2] = [("SCALE, no theory", by_scale), ("decision tree, no theory", by_tree)];

#[derive(clap::Args)]
pub struct Args {}

/// The results of one seed.
struct Run {
    courses: [Course; 4],
    /// Each inducer's error on the scenes that the teacher chose, and then at each number of random scenes. The
    /// inducers take far longer than WHY, so a short run has them on its first seed only.
    induced: Option<[Vec<f64>; 2]>,
}

pub fn run(_: &Args, options: &Options, report: &mut Report) -> anyhow::Result<()> {
    options.refuse_data()?;
    let theory: Theory = crate::teaching::theory("robot")?;
    let sizes = if options.full { &[10, 30, 100, 300, 1000, 3000, POOL][..] } else { &[10, 30, 100, 300] };
    let induces = |seed| seed == 0 || options.full || options.seeds.is_some();
    let runs: Vec<Run> = (0..options.seeds.unwrap_or(SEEDS))
        .map(|seed| Run::new(&theory, seed, induces(seed).then_some(sizes)))
        .try_collect()?;
    report.text(format!(
        "The theory is reconstructed: the paper prints 3 of its 17 rules and none of its scenes, and its teacher was a \
         person, so its figures are a reference and not a like-for-like comparison. Ours needs {} operationalisations \
         where the paper's has up to 848. The teacher picks from {POOL} scenes and never sees the {TEST} test scenes. A \
         scene is right when all its classes are.",
        runs[0].courses[0].knowledge.forest.known().count()
    ));
    report.table(beside_the_paper(&runs));
    report.table(orders(&runs));
    report.table(induction(&runs, sizes));
    report.plot(curves("Distance rho from the true rules", "ρ", &runs, |lesson| lesson.rho))?;
    report.plot(curves("Distance tau from the true operational rules", "τ", &runs, |lesson| lesson.tau))?;
    let mut errors = curves("Test error", "share of scenes wrong", &runs, |lesson| lesson.error);
    for (at, (name, _)) in INDUCERS.iter().enumerate() {
        let point = |(n, &size): (usize, &usize)| (size as f64, crate::score::mean(induced(&runs, at, n + 1)));
        errors = errors.line(*name, sizes.iter().enumerate().map(point));
    }
    report.plot(errors)?;
    let rules = &runs[0].courses[0].knowledge.rules;
    report.listing(
        "The rules learned from the teacher",
        rules.iter().map(|rule| theory.describe(rule)).sorted().join("\n"),
    );
    Ok(())
}

impl Run {
    fn new(theory: &Theory, seed: u64, sizes: Option<&[usize]>) -> anyhow::Result<Run> {
        let (pool, test) = (theory.sample(POOL, seed)?, theory.sample(TEST, !seed)?);
        let teach = |(_, order, mistakes)| {
            Teacher { order, mistakes, seed, ..Teacher::default() }.teach(theory, &pool.cases, &test.cases)
        };
        let courses = TEACHERS.map(teach);
        let chosen = courses[0].lessons.iter().map(|lesson| pool.cases[lesson.case].clone()).collect_vec();
        // The stream of the random order comes first, so that the learners see the same scenes.
        let stream = courses[1].lessons.iter().map(|lesson| lesson.case).chain(0..POOL).unique();
        let stream = stream.map(|at| pool.cases[at].clone()).collect_vec();
        let induced = sizes.map(|sizes| {
            INDUCERS.map(|(_, induce)| {
                let sets = [&chosen[..]].into_iter().chain(sizes.iter().map(|&size| &stream[..size]));
                sets.map(|cases| error(theory, &induce(theory, &pool, cases, &test), &test.cases)).collect()
            })
        });
        Ok(Run { courses, induced })
    }
}

/// The share of scenes with a wrong class. The default class is given to whatever has no other.
fn error(theory: &Theory, answers: &[Bits], test: &[Case]) -> f64 {
    let ordinary = || (0..answers.len()).filter(|&class| Some(class) != theory.default_class());
    let is_wrong =
        |(row, case): &(usize, &Case)| ordinary().any(|class| answers[class].get(*row) != case.labels.holds.get(class));
    test.iter().enumerate().filter(is_wrong).count() as f64 / test.len() as f64
}

fn tuples(world: &World, cases: &[Case]) -> Tuples {
    let objects = cases.iter().map(|case| case.object).collect_vec();
    Tuples { scenes: objects.iter().map(|&object| world.scene_of(object)).collect(), places: vec![objects] }
}

fn by_scale(theory: &Theory, pool: &Sample, cases: &[Case], test: &Sample) -> Vec<Bits> {
    let examples = |(class, name): (usize, &scale_core::Name)| Examples {
        name: name.clone(),
        meaning: None,
        quantifier: None,
        values: vec![false.into(), true.into()],
        tuples: tuples(&pool.world, cases),
        labels: cases.iter().map(|case| case.labels.holds.get(class).into()).collect(),
        origins: vec![Origin::default(); cases.len()],
        positions: (0..cases.len()).map(|row| (row * theory.classes().len() + class) as u32).collect(),
    };
    let concepts = theory.classes().iter().enumerate().map(examples).map(|examples| examples.sorted());
    let concepts = concepts.sorted_by(|a, b| a.name.cmp(&b.name)).collect();
    let network = DefaultRecipe::default().learn(&Data { world: pool.world.clone(), concepts, sources: Vec::new() });
    let (evaluator, asked) = (Evaluator::new(&test.world), tuples(&test.world, &test.cases));
    let answers = |name: &scale_core::Name| {
        let id = network.find(name).expect("every class was taught");
        Bits::from_slice(&evaluator.answers(&network, id, &asked), |given| given.answer == 1)
    };
    theory.classes().iter().map(answers).collect()
}

fn by_tree(theory: &Theory, pool: &Sample, cases: &[Case], test: &Sample) -> Vec<Bits> {
    let flatten =
        |world: &World, cases: &[Case]| cases.iter().map(|case| tree::flatten(world, case.object)).collect_vec();
    let tables = [flatten(&pool.world, cases), flatten(&test.world, &test.cases)];
    let names = tables[0].iter().flat_map(|row| row.keys()).sorted().dedup().collect_vec();
    let [known, asked] = tables.each_ref().map(|table| {
        names.iter().map(|&name| table.iter().map(|row| row.get(name).copied().unwrap_or(0.0)).collect()).collect_vec()
    });
    let answers = |class| {
        let labels = Bits::from_slice(cases, |case| case.labels.holds.get(class));
        let tree = Tree::grow(&known, &labels, &(0..cases.len()).collect_vec());
        Bits::from_fn(test.cases.len(), |row| tree.answer(&asked, row))
    };
    (0..theory.classes().len()).map(answers).collect()
}

/// Where a course stood after some examples, or at its end.
fn after(course: &Course, examples: usize) -> &Lesson {
    &course.lessons[examples.min(course.lessons.len()) - 1]
}

fn mean(runs: &[Run], figure: impl Fn(&Run) -> f64) -> f64 {
    runs.iter().map(figure).sum::<f64>() / runs.len() as f64
}

/// The examples after which a measure stayed at zero, and in how many runs it did if not in all.
fn settled(runs: &[Run], teacher: usize, measure: fn(&Lesson) -> f64) -> Cell {
    let counts = runs.iter().filter_map(|run| run.courses[teacher].settled(measure)).map(|n| n as f64).collect_vec();
    match counts.len() {
        0 => "never".into(),
        all if all == runs.len() => Cell::spread(counts),
        some => format!("{} in {some} of {} runs", Cell::spread(counts), runs.len()).into(),
    }
}

fn beside_the_paper(runs: &[Run]) -> Table {
    let right = |examples| Cell::percent_spread(runs.iter().map(|run| 1.0 - after(&run.courses[0], examples).error));
    let mut table = Table::new("The teacher, beside the paper", ["figure", "paper", "ours"]);
    table.row(row!["test scenes right after 1 example", "44%", right(1)]);
    table.row(row!["test scenes right after 9 examples", "65.5%", right(9)]);
    table.row(row![
        "rules after 9 examples",
        "8",
        Cell::spread(runs.iter().map(|run| after(&run.courses[0], 9).confirmed as f64))
    ]);
    table.row(row!["examples to all 17 rules (ρ = 0)", "21", settled(runs, 0, |lesson| lesson.rho)]);
    table.row(row!["examples to no test error (τ = 0)", "212", settled(runs, 0, |lesson| lesson.tau + lesson.error)]);
    table.row(row![
        "examples to all operationalisations",
        "212",
        Cell::spread(runs.iter().map(|run| run.courses[0].lessons.len() as f64))
    ]);
    table
}

fn orders(runs: &[Run]) -> Table {
    let columns =
        ["order", "examples shown", "to ρ = 0", "to τ = 0", "true rules", "all rules", "final ρ", "final error"];
    let mut table = Table::new("Orders", columns);
    for (at, (name, ..)) in TEACHERS.into_iter().enumerate() {
        let courses = || runs.iter().map(|run| &run.courses[at]);
        let last = |figure: fn(&Lesson) -> f64| courses().map(move |course| figure(after(course, usize::MAX)));
        table.row(row![
            name,
            Cell::spread(courses().map(|course| course.lessons.len() as f64)),
            settled(runs, at, |lesson| lesson.rho),
            settled(runs, at, |lesson| lesson.tau),
            Cell::spread(last(|lesson| lesson.confirmed as f64)),
            Cell::spread(courses().map(|course| course.knowledge.rules.len() as f64)),
            Cell::spread(last(|lesson| lesson.rho)),
            Cell::percent_spread(last(|lesson| lesson.error)),
        ]);
    }
    table
}

/// An inducer's error on one of its training sets, in each run that has it.
fn induced(runs: &[Run], inducer: usize, set: usize) -> impl Iterator<Item = f64> {
    runs.iter().filter_map(move |run| Some(run.induced.as_ref()?[inducer][set]))
}

fn induction(runs: &[Run], sizes: &[usize]) -> Table {
    let mut table =
        Table::new("Test error without the theory", ["scenes"].into_iter().chain(INDUCERS.map(|(name, _)| name)));
    let names = ["the teacher's".to_string()].into_iter().chain(sizes.iter().map(|size| format!("{size} at random")));
    for (at, name) in names.enumerate() {
        let errors = (0..INDUCERS.len()).map(|inducer| Cell::percent_spread(induced(runs, inducer, at)));
        table.row([name.into()].into_iter().chain(errors));
    }
    table
}

fn curves(title: &str, axis: &str, runs: &[Run], measure: fn(&Lesson) -> f64) -> Plot {
    let counts = || (0..=60).map(|step| 10f64.powf(f64::from(step) / 20.0).round() as usize).dedup();
    TEACHERS.iter().enumerate().fold(Plot::new(title, "examples", axis).log_x(), |plot, (at, (name, ..))| {
        plot.line(*name, counts().map(|n| (n as f64, mean(runs, |run| measure(after(&run.courses[at], n))))))
    })
}
