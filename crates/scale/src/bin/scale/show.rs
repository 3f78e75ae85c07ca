//! `scale show`.

use std::path::{Path, PathBuf};

use scale::Model;
use scale_core::{ConceptId, Network, World};
use scale_io::Purpose;

use crate::input::Reading;
use crate::terminal::WrongCall;
use crate::{Common, terminal};

/// Print a model's definitions
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  scale show model.scale
  scale show model.scale fork
  scale show model.scale --format html > model.html
  scale show model.scale --format prolog family.jsonl > family.pl")]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// Only this concept; in a graph or a program, with all that it rests on
    concept: Option<String>,
    /// With --format prolog, scenes to write as facts; the concept before them may be left out
    data: Vec<PathBuf>,
    /// How to write the definitions
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write the facts of only this scene
    #[arg(long, value_name = "NAME")]
    scene: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    /// Rules to read
    #[default]
    Text,
    /// For programs
    Json,
    /// The concept graph, for Graphviz
    Dot,
    /// The concept graph, drawn in layers
    Svg,
    /// A program for SWI-Prolog
    Prolog,
    /// One page to search and click on, which works offline
    Html,
}

pub fn run(mut args: Args, common: &Common) -> anyhow::Result<()> {
    let model = Model::load(&args.model)?;
    let (network, format) = (model.network(), if common.json { Format::Json } else { args.format });
    let is_data = |name: &mut String| network.find(name).is_none() && (name == "-" || Path::new(name).exists());
    args.data.splice(..0, args.concept.take_if(is_data).map(PathBuf::from));
    if format != Format::Prolog && !args.data.is_empty() || args.scene.is_some() && args.data.is_empty() {
        return Err(WrongCall("data is shown only by --format prolog, and --scene needs data".into()).into());
    }
    let named = args.concept.as_deref().map(|name| scale::find_concept(network, name)).transpose()?;
    let listed = named.map_or_else(|| network.ids().collect(), |id| vec![id]);
    let drawn = || network.beneath(listed.iter().copied());
    let shown = match format {
        Format::Text => scale_report::text(network, &worth_reading(network, named)),
        Format::Json => scale_report::json(network, &listed),
        Format::Dot => scale_report::dot(network, &drawn()?),
        Format::Svg => scale_report::svg(network, &drawn()?),
        Format::Html => {
            scale_report::html(&args.model.file_name().unwrap_or_default().to_string_lossy(), network, &drawn()?)
        }
        Format::Prolog if args.data.is_empty() => scale_report::prolog(network, &listed)?,
        Format::Prolog => {
            let world = args.reading.read(&args.data, &model, Purpose::Inspect)?.data.world;
            scale_report::prolog(network, &listed)? + &facts(&world, args.scene.as_deref())?
        }
    };
    terminal::print(|out| out.write_all(shown.as_bytes()))
}

/// The named concept, or every taught one, with the invented concepts that their rules mention.
fn worth_reading(network: &Network, named: Option<ConceptId>) -> Vec<ConceptId> {
    match named {
        Some(id) => scale_report::with_inventions(network, [id]),
        None => scale_report::with_inventions(network, network.ids().filter(|&id| !network[id].invented)),
    }
}

fn facts(world: &World, scene: Option<&str>) -> anyhow::Result<String> {
    let facts = |scene| scale_report::prolog_scene(world, scene);
    Ok(scale::find_scenes(world, scene)?.into_iter().map(facts).collect())
}
