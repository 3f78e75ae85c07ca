//! Cards: what the default recipe learns, how it organises the four games, and the three recipes compared.

use std::path::PathBuf;

use scale_domains::{Split, cards};

use crate::compare::{Comparison, Recipe, Settings, Source};
use crate::{Options, Report, overview};

mod hands;
mod organisation;

/// The number of unseen scenes on whose every tuple the network is judged: about 100 of each game.
const SCENES: usize = 400;

const SHOWN: [&str; 6] = ["colours_differ", "safe_to_foundation", "full_house", "straight", "should_hit", "legal_play"];

/// Its options.
#[derive(clap::Args)]
pub struct Args {
    /// Also judge the default recipe on these poker hands, in the form of the UCI Poker Hand files
    #[arg(long, value_name = "FILE")]
    hands: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(args: &Args, options: &Options, report: &mut Report) -> anyhow::Result<()> {
    let has_default = args.settings.recipes.contains(&Recipe::Default);
    anyhow::ensure!(has_default || args.hands.is_none(), "--hands needs the default recipe");
    let hands = args.hands.as_deref().map(hands::read).transpose()?;
    let (curriculum, sizes) = (cards::curriculum(), Default::default());
    let source = Source::Curriculum(&curriculum, &sizes);
    let comparison = Comparison::run(source, &args.settings, options)?;
    if let Some(run) = comparison.default_recipe().map(|entry| &entry.runs[0]) {
        let network = &run.outcome.network;
        overview::definitions(run, &curriculum, &SHOWN, report);
        if options.data.is_none() {
            let unseen = curriculum.world(0, Split::Test, SCENES)?;
            overview::all_tuples(&curriculum, network, &unseen, &format!("{SCENES} unseen scenes"), report)?;
            organisation::links(&curriculum, network, report);
            organisation::costs(&curriculum, run, &source.sets(0)?, report)?;
        }
        if let Some(hands) = hands {
            hands::judge(network, &hands, report)?;
        }
    }
    comparison.show(report)
}
