//! `scale explain`.

use scale_eval::TopDown;

use crate::question::{Asking, Question, Word};
use crate::terminal::WrongCall;
use crate::{Common, terminal};

/// Say why a concept holds or fails, down to attributes and facts
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  scale explain model.scale family.jsonl 'cousin(ann,bob)'
  scale explain model.scale test.jsonl 'fork(c4,b5,e6)' --scene p1 --depth 2
  scale explain model.scale flowers.csv 'species(17)'")]
pub struct Args {
    #[command(flatten)]
    asking: Asking,
    /// Go at most this many steps down
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
}

pub fn run(args: Args, common: &Common) -> anyhow::Result<()> {
    let Question { model, world, concept, args: words, scenes, .. } = args.asking.resolve()?;
    if words.iter().any(Word::is_unknown) {
        return Err(WrongCall("explain needs every argument named; `scale query` finds the unknown ones".into()).into());
    }
    let [(scene, objects)] = &scenes[..] else {
        let (count, first) = (scenes.len(), world.scene_name(scenes[0].0));
        return Err(WrongCall(format!("the question fits {count} scenes; name one, as in --scene {first:?}")).into());
    };
    let trace = TopDown::new(&world, model.network()).trace(concept, *scene, objects, args.depth.unwrap_or(usize::MAX));
    let proof = if common.json { scale_report::proof_json } else { scale_report::proof_text };
    terminal::print(|out| out.write_all(proof(&world, model.network(), &trace).as_bytes()))
}
