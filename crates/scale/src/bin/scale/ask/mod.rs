//! `scale ask`.

mod interview;

use std::io;
use std::path::PathBuf;

use scale::Model;
use scale_core::{Data, Label, World};
use scale_io::{Format, Purpose};
use scale_teach::{Asker, Question};
use serde::Serialize;

use self::interview::Answers;
use crate::input::Reading;
use crate::spelling::Plain;
use crate::terminal::{self, WrongCall};

/// Propose the unlabelled examples whose labels would teach the model most, as JSON Lines
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  scale ask model.scale train.jsonl --count 50 > more.jsonl   add a \"label\" to each line, then learn from both files
  scale ask model.scale train.jsonl --interactive             answer y, n or skip; answers go to answers.jsonl")]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// Your scenes, and all the examples labelled so far
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// How many examples to propose
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(..=100_000))]
    count: u32,
    /// Ask for each label, and append it to a file at once
    #[arg(long)]
    interactive: bool,
    /// The file for the answers; what it holds already is not asked again
    #[arg(long, value_name = "FILE", default_value = "answers.jsonl", requires = "interactive")]
    answers: PathBuf,
    /// Another seed gives other examples
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    reading: Reading,
}

/// An example as a line of data.
#[derive(Serialize)]
struct Line<'a> {
    concept: &'a str,
    scene: &'a str,
    args: Vec<Plain>,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<Plain>,
}

impl<'a> Line<'a> {
    fn new(world: &'a World, question: &'a Question, label: Option<Label>) -> Line<'a> {
        let args = question.args.iter().map(|&object| Plain(world.name(object))).collect();
        Line {
            concept: &question.concept,
            scene: world.scene_name(question.scene),
            args,
            label: label.map(Plain::label),
        }
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if args.interactive && args.data.iter().any(|path| scale_io::text::is_standard_input(path)) {
        return Err(WrongCall(
            "--interactive reads your answers from standard input, so the data must be in files".into(),
        )
        .into());
    }
    if args.interactive && Format::of(&args.data[0]).name != scale_io::jsonl::FORMAT.name {
        let advice = "--interactive saves JSON Lines, which cannot be learned from together with this data: \
                      leave it out, and fill in the examples that it names";
        return Err(WrongCall(advice.into()).into());
    }
    let model = Model::load(&args.model)?;
    let data = args.reading.read(&args.data, &model, Purpose::Inspect)?.data;
    check(&model, &data)?;
    let mut answers = args.interactive.then(|| Answers::open(&args.answers, &data.world)).transpose()?;
    let declined = answers.as_mut().map_or(Vec::new(), |answers| std::mem::take(&mut answers.earlier));
    let questions = Asker { seed: args.seed, declined }.ask(model.network(), &data, args.count as usize);
    if questions.len() < args.count as usize {
        terminal::note(format_args!("found only {} examples without a label in these scenes", questions.len()));
    }
    match answers {
        Some(answers) => interview::run(&model, &data.world, &questions, answers, io::stdin().lock()),
        None => terminal::print(|out| {
            questions.iter().try_for_each(|question| terminal::json_line(out, &Line::new(&data.world, question, None)))
        }),
    }
}

/// Refuses examples that do not fit the model, and says when the model or the labels are out of date.
fn check(model: &Model, data: &Data) -> anyhow::Result<()> {
    for examples in &data.concepts {
        let name = &examples.name;
        match model.concept(name).map(|id| model.network()[id].arity()) {
            None => terminal::note(format_args!("the model has no concept {name:?}: learn again to be asked about it")),
            Some(arity) if arity != examples.arity() => {
                let place = data.locate(examples.origins[0]);
                anyhow::bail!(
                    "{place}: concept {name:?} has arity {} here, but {arity} in the model",
                    examples.arity()
                );
            }
            Some(_) => {}
        }
    }
    if data.concepts.iter().all(|examples| examples.label(0).is_none()) {
        terminal::note("warning: the data has no labels; give the examples that the model learned from as well");
    }
    Ok(())
}
