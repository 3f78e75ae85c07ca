//! Chess: what the default recipe learns, and the three recipes compared.

use std::path::PathBuf;

use scale_domains::{Split, chess};

use crate::compare::{Comparison, Recipe, Settings, Source};
use crate::{Options, Report, overview};

/// The number of unseen positions on whose every tuple the network is judged.
const POSITIONS: usize = 100;

const SHOWN: [&str; 6] = ["knight_step", "path_clear", "threatens", "fork", "pin", "checkmate"];

/// Its options.
#[derive(clap::Args)]
pub struct Args {
    /// Also judge the default recipe on these positions: FEN lines, EPD, a Lichess puzzle CSV or PGN
    #[arg(long, value_name = "FILE")]
    positions: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(args: &Args, options: &Options, report: &mut Report) -> anyhow::Result<()> {
    let has_default = args.settings.recipes.contains(&Recipe::Default);
    anyhow::ensure!(has_default || args.positions.is_none(), "--positions needs the default recipe");
    let records = args.positions.as_deref().map(chess::read).transpose()?;
    let (curriculum, sizes) = (chess::curriculum(), Default::default());
    let comparison = Comparison::run(Source::Curriculum(&curriculum, &sizes), &args.settings, options)?;
    if let Some(run) = comparison.default_recipe().map(|entry| &entry.runs[0]) {
        let network = &run.outcome.network;
        overview::definitions(run, &curriculum, &SHOWN, report);
        if options.data.is_none() {
            let unseen = curriculum.world(0, Split::Test, POSITIONS)?;
            overview::all_tuples(&curriculum, network, &unseen, &format!("{POSITIONS} unseen positions"), report)?;
        }
        if let Some(records) = records {
            let given = chess::world(records.iter().map(|record| &record.start));
            overview::all_tuples(
                &curriculum,
                network,
                &given,
                &format!("the {} given positions", records.len()),
                report,
            )?;
        }
    }
    comparison.show(report)
}
