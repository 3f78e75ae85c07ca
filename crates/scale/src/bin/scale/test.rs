//! `scale test`.

use std::path::PathBuf;

use scale::Model;
use scale_io::Purpose;

use crate::input::Reading;
use crate::scores::Scores;
use crate::{Common, terminal};

/// The most wrong examples listed for one concept.
const CASES: usize = 10;

/// Score a model on labelled examples, weakest concept first
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  scale test model.scale test.jsonl
  scale test loans.scale last-year.csv --all")]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// Files or folders of labelled examples; - is standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// List every wrong example, however many
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: Args, common: &Common) -> anyhow::Result<()> {
    let model = Model::load(&args.model)?;
    let data = args.reading.read(&args.data, &model, Purpose::Test)?.data;
    let scores = Scores { model: &model, data: &data, scores: &model.test(&data)? };
    terminal::print(|out| {
        if common.json {
            return terminal::json_line(out, &scores.json());
        }
        scores.write_table(out, usize::MAX)?;
        scores.write_details(out, if args.all { usize::MAX } else { CASES })
    })
}
