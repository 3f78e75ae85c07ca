//! What an experiment on imperfect teachers, or on rivals, is run on.

use clap::ValueEnum;
use scale_domains::{Curriculum, cards, chess};

use crate::Options;
use crate::compare::Source;

/// The tops of the part of chess that runs by default.
pub const CHESS_PART: [&str; 4] = ["knight_fork", "pinned", "hanging", "passed_pawn"];

/// A built-in curriculum.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Domain {
    /// Chess, by default up to forks and pins
    Chess,
    /// Card games, by default stacking in freecell and some poker hands
    Cards,
    /// Card games, by default only stacking in freecell, for learners that are slow
    #[value(skip)]
    FewCards,
}

impl Domain {
    /// Its name, its curriculum, and the tops of the part that runs by default.
    fn open(self) -> (&'static str, Curriculum, &'static [&'static str]) {
        match self {
            Domain::Chess => ("chess", chess::curriculum(), &CHESS_PART),
            Domain::FewCards => ("cards", cards::curriculum(), &["move_to_column", "bank_stackable"]),
            Domain::Cards => (
                "cards",
                cards::curriculum(),
                &["move_to_column", "bank_stackable", "straight_flush", "full_house", "two_pair"],
            ),
        }
    }
}

/// The options that choose curricula and parts of them.
#[derive(clap::Args, Clone, Debug)]
pub struct Material {
    /// The built-in curricula to run on
    #[arg(long, value_delimiter = ',', conflicts_with = "data")]
    domain: Vec<Domain>,
    /// Only this concept and those beneath it; may be repeated [default: a part, or all with --full]
    #[arg(long = "concept", value_name = "NAME", requires = "domain")]
    concepts: Vec<String>,
}

impl Material {
    /// Calls `visit` with the name and the source of `--data`, or else of each domain, which by default are `usual`.
    pub fn each(
        &self,
        usual: &[Domain],
        examples: usize,
        options: &Options,
        mut visit: impl FnMut(&str, Source) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        if let Some(path) = &options.data {
            return visit(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy(), Source::Files(path));
        }
        for domain in if self.domain.is_empty() { usual } else { &self.domain } {
            let (name, curriculum, part) = domain.open();
            let concepts = match self.concepts.is_empty() && !options.full {
                true => part.iter().map(|&name| name.into()).collect(),
                false => self.concepts.clone(),
            };
            let sizes =
                scale_domains::Options { examples, scenes: examples.clamp(200, 2000), concepts, ..Default::default() };
            visit(name, Source::Curriculum(&curriculum, &sizes))?;
        }
        Ok(())
    }
}

/// A share from 0 to 1, for `clap`.
pub fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("expected a share from 0 to 1, such as 0.05")
}
