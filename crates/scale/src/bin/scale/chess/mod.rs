//! `scale chess analyse`.

mod print;

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use itertools::Itertools;
use scale::Model;
use scale_domains::chess::{self, Analyst, Board, Format, Record};
use scale_report::Page;

use self::print::Printer;
use crate::terminal::WrongCall;
use crate::{Common, terminal};

/// The number of positions that are analysed before any is printed.
const BATCH: usize = 4096;

/// The most positions on one page.
const MOST_DRAWN: usize = 2000;

/// Use a model learned from `scale data chess`
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  scale chess analyse chess.scale 'r3k3/2N5/8/8/8/8/8/4K3 b - - 0 1'")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(alias = "analyze")]
    Analyse(Analyse),
}

/// List the learned rules, tactics and strategy that hold in positions, most telling first
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  scale chess analyse chess.scale 'r3k3/2N5/8/8/8/8/8/4K3 b - - 0 1'
  scale chess analyse chess.scale '6rk/5Npp/8/8/8/8/8/K7 b - -' --concept smothered_mate --trace
  scale chess analyse chess.scale puzzles.csv games.pgn suite.epd --json
  scale chess analyse chess.scale game.pgn --trace --format html > game.html")]
struct Analyse {
    /// A model learned from `scale data chess`
    model: PathBuf,
    /// FENs, or files of FEN lines, EPD, PGN or Lichess puzzles; `-` is standard input
    #[arg(required = true, value_name = "FEN|FILE")]
    inputs: Vec<String>,
    /// How to read the files [default: by their extension]
    #[arg(long, value_name = "FORMAT")]
    input_format: Option<InputFormat>,
    /// What to print
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    format: Output,
    /// Only this concept, which may be any of the curriculum; may be repeated
    #[arg(long = "concept", value_name = "NAME")]
    concepts: Vec<String>,
    /// Also list the attacks, moves and other rules, as --json always does
    #[arg(long)]
    all: bool,
    /// Say why each holds
    #[arg(long)]
    trace: bool,
    /// How many steps down a trace goes
    #[arg(long, value_name = "N", default_value_t = 2, requires = "trace")]
    depth: usize,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Output {
    /// A diagram and a list for each position
    Text,
    /// A line for each true instance
    Json,
    /// One page with boards and arrows, which works offline
    Html,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum InputFormat {
    /// A FEN or an EPD record on each line
    #[value(alias = "epd")]
    Fen,
    /// Games
    Pgn,
    /// Lichess's table of puzzles
    Puzzles,
}

/// A position in its record.
struct Moment<'a> {
    record: &'a Record,
    /// The number of the record's moves that have been played.
    ply: usize,
    board: Board,
    before: Option<Board>,
}

impl Moment<'_> {
    fn last_move(&self) -> Option<String> {
        Some(chess::move_text(self.before.as_ref()?, self.record.moves[self.ply - 1]))
    }
}

pub fn run(Args { command: Command::Analyse(args) }: Args, common: &Common) -> anyhow::Result<()> {
    let model = Model::load(&args.model)?;
    let printer = Printer { analyst: args.analyst(&model)?, model: &model, args: &args };
    let records = args.records()?;
    let (output, mut page) = (if common.json { Output::Json } else { args.format }, Page::new("Chess analysis"));
    let count: usize = records.iter().map(|record| record.moves.len() + 1).sum();
    if output == Output::Html && count > MOST_DRAWN {
        bail!(WrongCall(format!("a page holds {MOST_DRAWN} positions at most, and these are {count}; use --json")));
    }
    for batch in &records.iter().flat_map(moments).chunks(BATCH) {
        let batch = batch.collect_vec();
        let findings = printer.analyst.analyse(&batch.iter().map(|moment| moment.board.clone()).collect_vec());
        terminal::print(|out| {
            batch.iter().zip(&findings).try_for_each(|(moment, found)| match output {
                Output::Text => printer.text(moment, found, out),
                Output::Json => printer.json(moment, found, out),
                Output::Html => {
                    printer.html(moment, found, &mut page);
                    Ok(())
                }
            })
        })?;
    }
    if output == Output::Html {
        terminal::print(|out| out.write_all(page.html().as_bytes()))?;
    }
    Ok(())
}

fn moments(record: &Record) -> impl Iterator<Item = Moment<'_>> {
    let mut before = None;
    let moment =
        move |(ply, board): (usize, Board)| Moment { record, ply, before: before.replace(board.clone()), board };
    record.positions().enumerate().map(moment)
}

impl Analyse {
    fn analyst<'a>(&self, model: &'a Model) -> anyhow::Result<Analyst<'a>> {
        let analyst = match self.concepts.is_empty() {
            true => Analyst::new(model.network()),
            false => Analyst::of(model.network(), |concept| self.concepts.iter().any(|name| **name == *concept.name)),
        };
        let has = |name: &str| analyst.concepts().iter().any(|(concept, _)| &*concept.name == name);
        if let Some(name) = self.concepts.iter().find(|name| !has(name)) {
            bail!(WrongCall(format!("the model has no chess concept {name:?}; `scale data chess --list` names them")));
        }
        let hint = "has no concept of the chess curriculum; learn one from what `scale data chess` writes";
        ensure!(!analyst.concepts().is_empty(), "{}: this model {hint}", self.model.display());
        Ok(analyst)
    }

    /// Reads every input. A FEN that was not quoted arrives as several arguments.
    fn records(&self) -> anyhow::Result<Vec<Record>> {
        let is_file = |input: &str| Path::new(input).exists();
        let is_fen = |input: &str| !is_file(input) && input.matches('/').count() >= 4 && !input.contains('.');
        let (mut records, mut inputs) = (Vec::new(), self.inputs.iter().peekable());
        while let Some(input) = inputs.next() {
            if is_fen(input) {
                let is_field = |next: &&String| !input.trim().contains(' ') && next.len() <= 4 && !next.contains('.');
                let fen = std::iter::once(input).chain(inputs.peeking_take_while(is_field)).join(" ");
                let board = chess::parse_fen(&fen).with_context(|| format!("{fen:?}"))?;
                records.push(Record::new(format!("position {}", records.len() + 1), board));
            } else {
                records.extend(self.format_of(Path::new(input)).read(Path::new(input))?);
            }
        }
        Ok(records)
    }

    fn format_of(&self, path: &Path) -> Format {
        match self.input_format {
            Some(InputFormat::Fen) => Format::Lines,
            Some(InputFormat::Pgn) => Format::Pgn,
            Some(InputFormat::Puzzles) => Format::Puzzles,
            None => Format::of(path),
        }
    }
}
