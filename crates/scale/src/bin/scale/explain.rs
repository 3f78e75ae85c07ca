//! `scale explain`.

use crate::question::Asking;
use crate::{Common, terminal};

/// Say why a concept holds or fails, down to attributes and facts
#[derive(clap::Args)]
#[command(
    override_usage = "scale explain [OPTIONS] <MODEL> <DATA>... <QUESTION>",
    after_help = "\
Examples:
  scale explain model.scale family.jsonl 'cousin(ann,bob)'
  scale explain model.scale test.jsonl 'fork(c4,b5,e6)' --scene p1 --depth 2
  scale explain model.scale flowers.csv 'species(17)'"
)]
pub struct Args {
    #[command(flatten)]
    asking: Asking,
    /// Go at most this many steps down
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
}

pub fn run(args: Args, common: &Common) -> anyhow::Result<()> {
    let proof = if common.json { scale_report::proof_json } else { scale_report::proof_text };
    args.asking.answer(|network, question| {
        let trace = question.trace(args.depth.unwrap_or(usize::MAX))?;
        terminal::print(|out| out.write_all(proof(question.world(), network, &trace).as_bytes()))
    })
}
