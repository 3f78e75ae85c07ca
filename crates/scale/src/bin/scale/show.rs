//! `scale show`.

use std::path::PathBuf;

use scale::Model;
use scale_core::ConceptId;

use crate::{Common, question, terminal};

/// Print a model's definitions
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  scale show model.scale
  scale show model.scale fork
  scale show model.scale --format json")]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// Only this concept
    concept: Option<String>,
    /// How to write the definitions
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// Rules to read
    #[default]
    Text,
    /// For programs
    Json,
}

pub fn run(args: Args, common: &Common) -> anyhow::Result<()> {
    let model = Model::load(&args.model)?;
    let network = model.network();
    let concepts: Vec<ConceptId> = match &args.concept {
        Some(name) => vec![question::concept(network, name)?],
        None => network.ids().collect(),
    };
    let shown = match if common.json { Format::Json } else { args.format } {
        Format::Text => scale_report::text(network, &concepts),
        Format::Json => scale_report::json(network, &concepts),
    };
    terminal::print(|out| out.write_all(shown.as_bytes()))
}
