//! `scale chess analyse`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use itertools::Itertools;
use scale::Model;
use scale_domains::chess::{self, Analyst, Board, Color, Finding, Format, Record};
use scale_eval::{TopDown, Trace};
use scale_report::safe;

use crate::terminal::WrongCall;
use crate::{Common, terminal};

/// The number of positions that are analysed before any is printed.
const BATCH: usize = 4096;

/// Use a model learned from `scale data chess`
#[derive(clap::Args)]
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
  scale chess analyse chess.scale puzzles.csv games.pgn suite.epd --json")]
struct Analyse {
    /// A model learned from `scale data chess`
    model: PathBuf,
    /// FENs, or files of FEN lines, EPD, PGN or Lichess puzzles; `-` is standard input
    #[arg(required = true, value_name = "FEN|FILE")]
    inputs: Vec<String>,
    /// How to read the files [default: by their extension]
    #[arg(long, value_name = "FORMAT")]
    input_format: Option<InputFormat>,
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
    for batch in &records.iter().flat_map(moments).chunks(BATCH) {
        let batch = batch.collect_vec();
        let findings = printer.analyst.analyse(&batch.iter().map(|moment| moment.board.clone()).collect_vec());
        let write = if common.json { Printer::json } else { Printer::text };
        terminal::print(|out| batch.iter().zip(&findings).try_for_each(|(at, found)| write(&printer, at, found, out)))?;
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
                records.extend(self.format(Path::new(input)).read(Path::new(input))?);
            }
        }
        Ok(records)
    }

    fn format(&self, path: &Path) -> Format {
        match self.input_format {
            Some(InputFormat::Fen) => Format::Lines,
            Some(InputFormat::Pgn) => Format::Pgn,
            Some(InputFormat::Puzzles) => Format::Puzzles,
            None => Format::of(path),
        }
    }
}

struct Printer<'a> {
    analyst: Analyst<'a>,
    model: &'a Model,
    args: &'a Analyse,
}

/// Writes a trace as text or as JSON.
type Proof = fn(&scale::World, &scale::Network, &Trace) -> String;

impl Printer<'_> {
    /// The proof of each finding, if traces were asked for.
    fn proofs<'f>(&self, board: &Board, findings: impl Iterator<Item = &'f Finding>, proof: Proof) -> Vec<String> {
        if !self.args.trace {
            return Vec::new();
        }
        let (world, network) = (chess::world([board]), self.model.network());
        let mut evaluator = TopDown::new(&world, network);
        let prove = |finding: &Finding| {
            let objects = finding.squares.iter().map(|&square| chess::object(0, square)).collect_vec();
            let concept = self.analyst.concepts()[finding.concept].1;
            proof(&world, network, &evaluator.trace(concept, 0, &objects, self.args.depth))
        };
        findings.map(prove).collect()
    }

    fn json(&self, moment: &Moment, findings: &[Finding], out: &mut dyn Write) -> io::Result<()> {
        let (record, last) = (serde_json::to_string(&moment.record.name)?, serde_json::to_string(&moment.last_move())?);
        let place = format!(r#""record":{record},"ply":{},"move":{last},"fen":"{}""#, moment.ply, moment.board);
        let mut proofs = self.proofs(&moment.board, findings.iter(), scale_report::proof_json).into_iter();
        let mut text = String::new();
        for finding in findings {
            let concept = self.analyst.concept(finding);
            text.extend([r#"{"concept":""#, &concept.name, r#"","args":["#]);
            for (at, square) in finding.squares.iter().enumerate() {
                text.extend((at > 0).then_some(',').into_iter().chain([
                    '"',
                    square.file().into(),
                    square.rank().into(),
                    '"',
                ]));
            }
            text.extend([r#"],"kind":""#, concept.kind.name(), "\",", &place]);
            text.extend(proofs.next().map(|proof| format!(",\"trace\":{}", proof.trim_end())));
            text += "}\n";
        }
        out.write_all(text.as_bytes())
    }

    fn text(&self, moment: &Moment, findings: &[Finding], out: &mut dyn Write) -> io::Result<()> {
        let Moment { record, board, .. } = moment;
        let played = moment.last_move().map(|last| format!(", after {last}")).unwrap_or_default();
        let side = if board.side_to_move() == Color::White { "White" } else { "Black" };
        writeln!(out, "{}{played}: {side} to move\n{board}\n\n{}", safe(&record.name), chess::diagram(board))?;
        let shown = self.shown(findings);
        let name =
            |finding: &Finding| format!("{}({})", self.analyst.concept(finding).name, finding.squares.iter().join(","));
        let width = shown.iter().map(|finding| name(finding).len()).max().unwrap_or(0);
        let mut proofs = self.proofs(board, shown.iter().copied(), scale_report::proof_text).into_iter();
        for finding in &shown {
            writeln!(out, "{:width$}  {}", name(finding), self.analyst.sentence(finding))?;
            proofs.next().unwrap_or_default().lines().skip(1).try_for_each(|line| writeln!(out, "    {line}"))?;
        }
        let moves =
            findings.iter().filter(|finding| &*self.analyst.concept(finding).name == "legal_move").collect_vec();
        if !self.lists_all() && !moves.is_empty() {
            let listed = moves.iter().map(|legal| legal.squares.iter().join("")).join(" ");
            writeln!(out, "{}: {listed}", crate::grid::counted(moves.len(), "legal move"))?;
        } else if shown.is_empty() {
            writeln!(out, "nothing holds")?;
        }
        writeln!(out)
    }

    fn lists_all(&self) -> bool {
        self.args.all || !self.args.concepts.is_empty()
    }

    /// The findings to list. Unless all are wanted, a fork of B and C is not repeated as one of C and B.
    fn shown<'f>(&self, findings: &'f [Finding]) -> Vec<&'f Finding> {
        if self.lists_all() {
            return findings.iter().collect();
        }
        let telling = findings.iter().filter(|finding| self.analyst.is_telling(finding));
        let pattern = |finding: &&Finding| {
            let (leader, others) = finding.squares.split_at(usize::from(finding.squares.len() > 2));
            (finding.concept, leader.to_vec(), others.iter().copied().sorted().collect_vec())
        };
        telling.unique_by(pattern).collect()
    }
}
