//! The inputs that are timed: small and large ones of every format.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use scale_domains::Split;

use super::formats;
use crate::synthetic::{Family, Synthetic, Tower, write_file};

const SPLITS: [Split; 2] = [Split::Train, Split::Test];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Kind {
    /// JSON Lines: one scene and nine examples
    TenLines,
    /// JSON Lines: part of the chess curriculum, and FEN lines to analyse
    Chess,
    /// JSON Lines: many layered concepts
    Tower,
    /// JSON Lines: concepts in one deep chain
    Chain,
    /// JSON Lines: one large scene with facts
    Family,
    Csv,
    Tsv,
    /// A folder of linked tables
    Linked,
    Popper,
    Aleph,
    Conllu,
    Conll2000,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    Small,
    Large,
    Full,
}

/// The files of one input, and how the program is told to read them.
#[derive(Default)]
pub struct Input {
    pub name: String,
    pub train: PathBuf,
    /// Labelled examples.
    pub test: PathBuf,
    /// What `predict` is given.
    pub questions: PathBuf,
    pub positions: Option<PathBuf>,
    pub format: Option<&'static str>,
    pub target: Option<&'static str>,
    /// Whether the target for start-up applies.
    pub ten_lines: bool,
    /// Whether the target for two threads applies.
    pub two_threads: bool,
}

impl Input {
    /// The user's own `train.jsonl` and `test.jsonl`.
    pub fn of_folder(folder: &Path) -> Input {
        let name = folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().into();
        Input { name, two_threads: true, ..Input::at(folder, ".jsonl") }
    }

    fn at(folder: &Path, ending: &str) -> Input {
        let [train, test] = SPLITS.map(|split| folder.join(format!("{}{ending}", split.name())));
        Input { train, questions: test.clone(), test, ..Input::default() }
    }

    fn splits(&self) -> impl Iterator<Item = (Split, &Path)> {
        SPLITS.into_iter().zip([&*self.train, &self.test])
    }
}

impl Kind {
    /// What its size counts, and that count when small and when large.
    fn sizes(self) -> (&'static str, usize, usize) {
        match self {
            Kind::TenLines => ("lines", 10, 0),
            Kind::Chess => ("positions", 100, 1000),
            Kind::Tower | Kind::Chain => ("concepts", 10, 1000),
            Kind::Family | Kind::Popper | Kind::Aleph => ("people", 100, 30_000),
            Kind::Csv | Kind::Tsv | Kind::Linked => ("rows", 100, 100_000),
            Kind::Conllu | Kind::Conll2000 => ("sentences", 20, 500),
        }
    }

    /// Writes its files under `root`, unless it has no such size.
    pub fn make(self, size: Size, root: &Path) -> anyhow::Result<Option<Input>> {
        let (unit, small, large) = self.sizes();
        let count = [small, large, 10 * large][size as usize];
        let kind = self.to_possible_value().map_or_else(String::new, |value| value.get_name().into());
        let input = (count > 0).then(|| self.write(count, &root.join(format!("{kind}-{count}")))).transpose()?;
        Ok(input.map(|input| Input {
            name: format!("{kind}, {} {unit}", crate::Cell::from(count)),
            ten_lines: self == Kind::TenLines,
            two_threads: size != Size::Small && matches!(self, Kind::Chess | Kind::Tower),
            ..input
        }))
    }

    fn write(self, count: usize, folder: &Path) -> anyhow::Result<Input> {
        let files = |ending, write: &dyn Fn(Split, &Path) -> anyhow::Result<()>| {
            let input = Input::at(folder, ending);
            input.splits().try_for_each(|(split, path)| write(split, path))?;
            anyhow::Ok(input)
        };
        let synthetic = |data: &dyn Synthetic, examples| {
            files(".jsonl", &|split, path| write_file(path, |out| data.write(split, examples, out)))
        };
        let table = |ending, delimiter| {
            let input =
                files(ending, &|split, path| write_file(path, |out| formats::loans(split, count, delimiter, out)));
            Ok(Input { target: Some("approved"), ..input? })
        };
        let language = |ending, universal| {
            let write =
                |split, path: &Path, blank| write_file(path, |out| formats::conll(split, count, universal, blank, out));
            let questions = folder.join(format!("questions{ending}"));
            write(Split::Test, &questions, true)?;
            anyhow::Ok(Input { questions, ..files(ending, &|split, path| write(split, path, false))? })
        };
        match self {
            Kind::TenLines => files(".jsonl", &|_, path| write_file(path, formats::ten_lines)),
            Kind::Chess => {
                let positions = folder.join("positions.fen");
                write_file(&positions, |out| formats::positions(count, out))?;
                Ok(Input {
                    positions: Some(positions),
                    ..files(".jsonl", &|split, path| formats::chess(split, count, path))?
                })
            }
            Kind::Tower => synthetic(&Tower::layers(count, 64, 0), 300),
            Kind::Chain => synthetic(&Tower::chain(count, 0), 200),
            Kind::Family => synthetic(&Family::new(count, 0), (count / 6).max(100)),
            Kind::Csv => table(".csv", ','),
            Kind::Tsv => table(".tsv", '\t'),
            Kind::Linked => Ok(Input {
                target: Some("orders.late"),
                ..files("", &|split, path| formats::shop(split, count, path))?
            }),
            Kind::Popper => files("", &|split, path| formats::popper(split, count, path)),
            Kind::Aleph => files(".b", &|split, path| formats::aleph(split, count, path)),
            Kind::Conllu => language(".conllu", true),
            Kind::Conll2000 => Ok(Input { format: Some("conll2000"), ..language(".txt", false)? }),
        }
    }
}
