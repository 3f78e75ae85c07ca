//! `scale why`.

mod summary;

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use scale_core::World;
use scale_io::{Purpose, Request, TableOptions};
use scale_why::{Case, Order, Teacher, Theory};

use self::summary::Summary;
use crate::{Common, input, terminal};

/// Learn rules from a causal theory, with its teacher or from your examples
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  scale why domains/robot.why                     a teacher picks scenes from the theory's prototypes
  scale why domains/robot.why --order random      the same, with scenes drawn at random
  scale why theory.why examples.jsonl             learn in one step, refining any rules in the theory
  scale why theory.why examples.jsonl --explain   and say why each object has its classes")]
pub struct Args {
    /// The theory
    theory: PathBuf,
    /// Your examples, whose concepts or labels are the theory's classes
    data: Vec<PathBuf>,
    /// How the teacher picks examples; with DATA, it picks from yours [default: best, or no teacher with DATA]
    #[arg(long, value_enum)]
    order: Option<Choosing>,
    /// The share of examples that the teacher labels wrongly
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = share, conflicts_with = "data")]
    mistakes: f64,
    /// The most examples that the teacher shows
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    limit: u32,
    /// How many scenes are drawn for the teacher to pick from
    #[arg(long, value_name = "N", default_value_t = 10_000, conflicts_with = "data")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=200_000))]
    scenes: u32,
    /// The seed of the scenes and of the teacher's choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The column of a table that holds the class [default: the last]
    #[arg(long, value_name = "COLUMN", requires = "data")]
    target: Vec<String>,
    /// Explain the classes of every object, and not only of those without a label or with a wrong answer
    #[arg(long)]
    explain: bool,
    /// Print the justification forest: the operationalisations that the examples have shown
    #[arg(long)]
    forest: bool,
    #[command(flatten)]
    reading: input::Reading,
}

#[derive(Clone, Copy, ValueEnum)]
enum Choosing {
    /// The most useful example each time
    Best,
    /// Any example that is useful and harmless
    Allowed,
    /// Examples drawn at random
    Random,
    /// The same examples, the most misleading first
    Worst,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("it must be a number from 0 to 1")
}

/// The number of further scenes on which a course is measured.
const TEST_SCENES: usize = 400;

pub fn run(args: Args, common: &Common) -> anyhow::Result<()> {
    let locate = |error| locate(&args.theory, error);
    let theory: Theory = scale_io::text::read(&args.theory)?.parse().map_err(locate)?;
    let summary = if args.data.is_empty() {
        let pool = theory.sample(args.scenes as usize, args.seed).map_err(locate)?;
        let test = theory.sample(TEST_SCENES, !args.seed).map_err(locate)?;
        args.learn(&theory, (&pool.world, &pool.cases), (&test.world, &test.cases))
    } else {
        let tables = TableOptions { targets: args.target.clone(), ..TableOptions::default() };
        let data = args.reading.fulfil(Request { tables, ..Request::new(&args.data, Purpose::Inspect) })?.data;
        let cases = theory.cases(&data).map_err(locate)?;
        args.learn(&theory, (&data.world, &cases), (&data.world, &cases))
    };
    terminal::print(|out| if common.json { terminal::json_line(out, &summary) } else { summary.write(out) })
}

fn locate(theory: &Path, error: scale_why::Error) -> anyhow::Error {
    match error {
        scale_why::Error::Theory { line, cause } => scale_io::Error::at_line(theory, line, cause).into(),
        scale_why::Error::NoPrototypes => scale_io::Error::in_file(theory, error).into(),
        _ => error.into(),
    }
}

impl Args {
    fn learn(&self, theory: &Theory, pool: (&World, &[Case]), test: (&World, &[Case])) -> Summary {
        for name in theory.unobserved(pool.0) {
            terminal::note(format_args!("warning: the theory reads {name:?}, which no scene has"));
        }
        let (knowledge, mut summary) = if self.data.is_empty() || self.order.is_some() {
            let labelled: Vec<Case> = test.1.iter().filter(|case| !case.labels.is_empty()).cloned().collect();
            let course = self.teacher().teach(theory, pool.1, &labelled);
            let summary = Summary::of_course(theory, pool, &course);
            (course.knowledge, summary)
        } else {
            let refinement = scale_why::refine(theory, theory.expert_rules(), pool.1);
            let summary = Summary::of_refinement(theory, pool.1, &refinement);
            (refinement.knowledge, summary)
        };
        let wanted = |case: &&Case| {
            let is_wrong = || case.labels.contradict(&theory.classify(&knowledge.rules, case.truths()));
            self.explain || case.labels.is_empty() || (!self.data.is_empty() && is_wrong())
        };
        test.1.iter().filter(wanted).for_each(|case| summary.explain(theory, test.0, &knowledge, case));
        if self.forest {
            summary.add_forest(theory, &knowledge);
        }
        summary
    }

    fn teacher(&self) -> Teacher {
        let order = match self.order.unwrap_or(Choosing::Best) {
            Choosing::Best => Order::Best,
            Choosing::Allowed => Order::Allowed,
            Choosing::Random => Order::Random,
            Choosing::Worst => Order::Worst,
        };
        Teacher { order, mistakes: self.mistakes, limit: self.limit as usize, seed: self.seed }
    }
}
