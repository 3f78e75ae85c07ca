//! Learned chess on real positions: the rules against a chess library, and the tactics against Lichess's themes.

use std::path::PathBuf;
use std::time::Instant;

use itertools::Itertools;
use scale::Model;
use scale_domains::Kind;
use scale_domains::chess::{self, Analyst, Board, Finding, Record, Square};

use crate::{Cell, Options, Report, Table, row};

/// The number of records that are analysed at once.
const BATCH: usize = 256;

/// Its options.
#[derive(clap::Args)]
pub struct Args {
    /// Lichess puzzle CSV, EPD, FEN lines or PGN; several may be given
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
    positions: Vec<PathBuf>,
    /// Use this model instead of learning one from the built-in curriculum
    #[arg(long, value_name = "MODEL", conflicts_with = "seeds")]
    model: Option<PathBuf>,
}

/// A position, and what the model sees in it.
struct Seen<'a> {
    analyst: &'a Analyst<'a>,
    board: Board,
    findings: Vec<Finding>,
}

impl Seen<'_> {
    fn instances(&self, name: &str) -> impl Iterator<Item = &[Square]> {
        let concept = self.analyst.concepts().iter().position(|(concept, _)| &*concept.name == name);
        self.findings.iter().filter(move |finding| Some(finding.concept) == concept).map(|found| &found.squares[..])
    }

    fn has(&self, name: &str) -> bool {
        self.instances(name).next().is_some()
    }

    /// Whether a reported tactic names a square.
    fn tactic_on(&self, square: Square) -> bool {
        let names =
            |found: &Finding| self.analyst.concept(found).kind == Kind::Tactic && found.squares.contains(&square);
        self.findings.iter().any(names)
    }
}

/// One of the solver's moves in a puzzle.
struct Turn<'a> {
    before: &'a Seen<'a>,
    after: &'a Seen<'a>,
    from: Square,
    to: Square,
    /// The solver's later moves.
    later: &'a [[Square; 2]],
}

impl Turn<'_> {
    fn is_solvers(&self, square: Square) -> bool {
        self.after.board.color_on(square) == Some(self.before.board.side_to_move())
    }
}

/// Whether a move of the solver shows a theme.
type Shows = fn(&Turn) -> bool;

const THEMES: [(&str, Shows); 6] = [
    ("fork", |turn| {
        let by_moved = |name| turn.after.instances(name).any(|squares| squares[0] == turn.to);
        !turn.later.is_empty() && by_moved("fork") && !by_moved("en_prise")
    }),
    ("pin", |turn| {
        let mut pins = turn.after.instances("winning_pin").chain(turn.after.instances("pinned_attacker"));
        pins.any(|pin| turn.is_solvers(pin[0]))
    }),
    ("skewer", |turn| turn.after.instances("skewer").any(|skewer| turn.later.contains(&[skewer[0], skewer[2]]))),
    ("discoveredAttack", |turn| {
        let opened = |line: &[Square]| turn.after.instances("threatens").contains(&[line[0], line[2]][..]);
        turn.before.instances("discovered_attack").any(|line| line[1] == turn.from && opened(line))
    }),
    ("backRankMate", |turn| turn.after.has("back_rank_mate")),
    ("smotheredMate", |turn| turn.after.has("smothered_mate")),
];

/// How often something happened, out of how many chances.
#[derive(Clone, Copy, Default)]
struct Rate(usize, usize);

impl Rate {
    fn add(&mut self, happened: bool) {
        *self = Rate(self.0 + usize::from(happened), self.1 + 1);
    }

    fn cell(self) -> Cell {
        if self.1 == 0 { "".into() } else { Cell::Percent(self.0 as f64 / self.1 as f64) }
    }
}

/// All that is measured on one file.
#[derive(Default)]
struct Tally {
    legal_moves: Rate,
    checkmate: Rate,
    mates: usize,
    move_counts: Rate,
    recall: [Rate; THEMES.len()],
    precision: [Rate; THEMES.len()],
    best_moves: Rate,
    other_moves: Rate,
    seconds: f64,
}

pub fn run(args: &Args, options: &Options, report: &mut Report) -> anyhow::Result<()> {
    options.refuse_data()?;
    let files: Vec<Vec<Record>> = args.positions.iter().map(|path| chess::read(path)).try_collect()?;
    for seed in if args.model.is_some() { 0..1 } else { options.seeds() } {
        let model = match &args.model {
            Some(path) => Model::load(path)?,
            None => Model::learn(&chess::curriculum().data(&scale_domains::Options { seed, ..Default::default() })?),
        };
        let analyst = Analyst::new(model.network());
        anyhow::ensure!(!analyst.concepts().is_empty(), "the model has no concept of the chess curriculum");
        let names =
            args.positions.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy().into_owned());
        let tallies = names.zip(files.iter().map(|records| Tally::of(&analyst, records))).collect_vec();
        report.text(
            args.model.as_ref().map_or(format!("Learned from seed {seed}."), |path| format!("{}.", path.display())),
        );
        show(&tallies, report);
    }
    Ok(())
}

fn see<'a>(analyst: &'a Analyst, boards: Vec<Board>) -> impl Iterator<Item = Seen<'a>> {
    let findings = analyst.analyse(&boards);
    boards.into_iter().zip(findings).map(move |(board, findings)| Seen { analyst, board, findings })
}

impl Tally {
    fn of(analyst: &Analyst, records: &[Record]) -> Tally {
        let mut tally = Tally::default();
        for records in records.chunks(BATCH) {
            let start = Instant::now();
            let mut seen = see(analyst, records.iter().flat_map(Record::positions).collect());
            tally.seconds += start.elapsed().as_secs_f64();
            for record in records {
                let line = seen.by_ref().take(record.moves.len() + 1).collect_vec();
                line.iter().for_each(|seen| tally.add_rules(seen));
                tally.add_move_count(record, &line[0]);
                tally.add_themes(record, &line);
                tally.add_best_moves(record, &line[0]);
            }
        }
        tally
    }

    fn add_rules(&mut self, seen: &Seen) {
        let moves = chess::moves(&seen.board).into_iter().map(|legal| chess::squares_of(&seen.board, legal));
        let moves = moves.sorted().dedup().collect_vec();
        let mate = moves.is_empty() && !seen.board.checkers().is_empty();
        self.legal_moves.add(seen.instances("legal_move").eq(moves.iter().map(|squares| &squares[..])));
        self.checkmate.add(seen.has("checkmate") == mate);
        self.mates += usize::from(mate);
    }

    fn add_move_count(&mut self, record: &Record, seen: &Seen) {
        if let Some(count) = record.move_count {
            self.move_counts
                .add(seen.instances("legal_move").count() + 3 * seen.instances("promotion").count() == count);
        }
    }

    fn add_themes(&mut self, record: &Record, line: &[Seen]) {
        if record.themes.is_empty() {
            return;
        }
        let played = line.iter().zip(&record.moves).map(|(seen, &legal)| chess::squares_of(&seen.board, legal));
        let own = played.step_by(2).collect_vec();
        let turn = |(at, &[from, to]): (usize, &[Square; 2])| Turn {
            before: &line[2 * at],
            after: &line[2 * at + 1],
            from,
            to,
            later: &own[at + 1..],
        };
        let turns = own.iter().enumerate().map(turn).collect_vec();
        for (at, (theme, shows)) in THEMES.iter().enumerate() {
            let (tagged, found) = (record.themes.iter().any(|tag| tag == theme), turns.iter().any(shows));
            if tagged {
                self.recall[at].add(found);
            }
            if found {
                self.precision[at].add(tagged);
            }
        }
    }

    /// A tactic involves a move if it names either square beforehand, or the piece's new square afterwards.
    fn add_best_moves(&mut self, record: &Record, seen: &Seen) {
        if record.best_moves.is_empty() {
            return;
        }
        let moves = chess::moves(&seen.board);
        let results = see(seen.analyst, moves.iter().map(|&legal| chess::after(&seen.board, legal)).collect());
        let mut best_involved = false;
        for (legal, after) in moves.iter().zip(results) {
            let [from, to] = chess::squares_of(&seen.board, *legal);
            let involved = seen.tactic_on(from) || seen.tactic_on(to) || after.tactic_on(to);
            match record.best_moves.contains(legal) {
                true => best_involved |= involved,
                false => self.other_moves.add(involved),
            }
        }
        self.best_moves.add(best_involved);
    }
}

fn show(tallies: &[(String, Tally)], report: &mut Report) {
    let columns = ["file", "positions", "legal_move right", "wrong", "mates", "checkmate right", "positions a second"];
    let mut rules = Table::new("The learned rules against the chess library", columns);
    for (name, Tally { legal_moves: legal, checkmate, mates, seconds, .. }) in tallies {
        let speed = (legal.1 as f64 / seconds) as usize;
        rules.row(row![&**name, legal.1, legal.cell(), legal.1 - legal.0, *mates, checkmate.cell(), speed]);
    }
    report.table(rules);
    for (name, tally) in tallies {
        if let Rate(right, all @ 1..) = tally.move_counts {
            report.text(format!("{name}: the learned moves match {right} of the {all} counts at depth 1."));
        }
        if tally.recall.iter().any(|recall| recall.1 > 0) {
            let mut table =
                Table::new(format!("Themes in {name}"), ["theme", "tagged", "recall", "found", "precision"]);
            for ((theme, _), (recall, precision)) in THEMES.iter().zip(tally.recall.iter().zip(tally.precision)) {
                table.row(row![*theme, recall.1, recall.cell(), precision.1, precision.cell()]);
            }
            report.table(table);
        }
        if tally.best_moves.1 > 0 {
            let mut table =
                Table::new(format!("Moves in {name} that a reported tactic involves"), ["moves", "count", "involved"]);
            table.row(row!["the best of a position", tally.best_moves.1, tally.best_moves.cell()]);
            table.row(row!["all others", tally.other_moves.1, tally.other_moves.cell()]);
            report.table(table);
        }
    }
}
