//! `scale data`.

use std::path::PathBuf;

use anyhow::Context;
use scale_domains::{Curriculum, Error, Options, Split, write_jsonl};
use serde_json::json;

use crate::terminal::WrongCall;
use crate::{Common, terminal};

/// Write a built-in curriculum as train.jsonl and test.jsonl
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  scale data chess -o chess
  scale data chess -o rules --concept legal_move --examples 200
  scale data cards --list")]
pub struct Args {
    /// The curriculum
    domain: Domain,
    /// The folder to write to, which is made if need be
    #[arg(short, long, value_name = "FOLDER", required_unless_present = "list")]
    output: Option<PathBuf>,
    /// List the concepts and their meanings, and write nothing
    #[arg(long, conflicts_with = "output")]
    list: bool,
    /// The same seed gives the same files
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Training examples a concept
    #[arg(long, value_name = "N", default_value_t = Options::default().examples as u32,
        value_parser = clap::value_parser!(u32).range(1..=100_000))]
    examples: u32,
    /// Scenes in each file
    #[arg(long, value_name = "N", default_value_t = Options::default().scenes as u32,
        value_parser = clap::value_parser!(u32).range(1..=100_000))]
    scenes: u32,
    /// The share of training labels to flip
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    noise: f64,
    /// Leave out the concepts that are only stepping stones
    #[arg(long)]
    coarse: bool,
    /// Say which concepts quantify, as the paper recipe needs
    #[arg(long)]
    quantifiers: bool,
    /// Only this concept and those beneath it; may be repeated
    #[arg(long = "concept", value_name = "NAME")]
    concepts: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Domain {
    /// The rules, tactics and strategy of chess
    Chess,
    /// Freecell, poker, blackjack and hearts
    Cards,
}

pub fn run(args: Args, common: &Common) -> anyhow::Result<()> {
    let curriculum = match args.domain {
        Domain::Chess => scale_domains::chess::curriculum(),
        Domain::Cards => scale_domains::cards::curriculum(),
    };
    let Some(folder) = args.output else { return list(&curriculum, common) };
    let train = Options {
        seed: args.seed,
        split: Split::Train,
        scenes: args.scenes as usize,
        examples: args.examples as usize,
        noise: args.noise,
        steps: !args.coarse,
        quantifiers: args.quantifiers,
        concepts: args.concepts,
    };
    let test = Options { split: Split::Test, examples: Options::default().examples, noise: 0.0, ..train.clone() };
    for options in [train, test] {
        let data = curriculum.data(&options).map_err(|error| match error {
            Error::UnknownConcept(_) | Error::Noise(_) => WrongCall(error.to_string()).into(),
            _ => anyhow::Error::from(error),
        })?;
        std::fs::create_dir_all(&folder).with_context(|| format!("{}: cannot make the folder", folder.display()))?;
        let (path, mut bytes) = (folder.join(format!("{}.jsonl", options.split.name())), Vec::new());
        write_jsonl(&data, &mut bytes)?;
        scale_io::write_atomically(&path, &bytes)?;
        let (file, scenes) = (path.display().to_string(), data.world.scene_count());
        let (concepts, examples) = (data.concepts.len(), data.example_count());
        terminal::print(|out| match common.json {
            true => terminal::json_line(
                out,
                &json!({"file": file, "scenes": scenes, "concepts": concepts, "examples": examples}),
            ),
            false => writeln!(
                out,
                "{}: {scenes} scenes, {concepts} concepts, {examples} examples",
                scale_report::safe(&file)
            ),
        })?;
    }
    Ok(())
}

fn list(curriculum: &Curriculum, common: &Common) -> anyhow::Result<()> {
    terminal::print(|out| {
        curriculum.concepts().iter().try_for_each(|concept| {
            let (name, kind, meaning, args) =
                (&concept.name, concept.kind.name(), &concept.meaning, &concept.variables);
            match common.json {
                true => {
                    terminal::json_line(out, &json!({"concept": name, "args": args, "kind": kind, "meaning": meaning}))
                }
                false => writeln!(out, "{kind:8}  {:34}  {meaning}", format!("{name}({})", args.join(","))),
            }
        })
    })
}
