//! Positions, puzzles and games, as files hold them.

use std::io::Read;
use std::path::Path;

use cozy_chess::{Board, Move};
use scale_io::{Error, text};

use super::play::after;
use super::{fen, pgn, puzzles};

/// A position, with whatever its file says about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The puzzle's or the EPD record's id, the game's number and players, or else the line.
    pub name: String,
    /// The position. For a puzzle, it is the one after the opponent's first move, with the solver to play.
    pub start: Board,
    /// The moves of the game, or of the puzzle's solution. Castling is the king's move to its rook.
    pub moves: Vec<Move>,
    /// A puzzle's themes.
    pub themes: Vec<String>,
    /// The best moves, from EPD's `bm`.
    pub best_moves: Vec<Move>,
    /// The number of legal moves, from EPD's `D1`.
    pub move_count: Option<usize>,
}

impl Record {
    /// A position and nothing more.
    pub fn new(name: impl Into<String>, start: Board) -> Record {
        Record { name: name.into(), start, moves: vec![], themes: vec![], best_moves: vec![], move_count: None }
    }

    /// The start, and the position after each move.
    pub fn positions(&self) -> impl Iterator<Item = Board> {
        let mut moves = self.moves.iter();
        std::iter::successors(Some(self.start.clone()), move |board| Some(after(board, *moves.next()?)))
    }
}

/// A kind of chess file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A FEN or an EPD record on each line.
    Lines,
    /// Lichess's table of puzzles.
    Puzzles,
    /// Games in PGN.
    Pgn,
}

impl Format {
    /// PGN for `.pgn`, puzzles for `.csv` and `.tsv`, and else lines.
    pub fn of(path: &Path) -> Format {
        match () {
            () if text::has_extension(path, &["pgn"]) => Format::Pgn,
            () if text::has_extension(path, &["csv", "tsv"]) => Format::Puzzles,
            () => Format::Lines,
        }
    }

    /// Reads a file of this kind, or standard input for `-`.
    pub fn read(self, path: &Path) -> Result<Vec<Record>, Error> {
        let mut bytes = Vec::new();
        text::open(path)?.read_to_end(&mut bytes).map_err(|cause| Error::in_file(path, cause))?;
        // Positions and moves are ASCII, so another encoding can only touch names and comments.
        let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n");
        let records = match self {
            Format::Lines => fen::read_lines(path, &text),
            Format::Puzzles => puzzles::read(path, &text),
            Format::Pgn => pgn::read(path, &text),
        }?;
        if records.is_empty() { Err(Error::in_file(path, "there is no position in it")) } else { Ok(records) }
    }
}

/// Reads FEN lines, EPD, a Lichess puzzle table or PGN, as the path's extension says.
pub fn read(path: &Path) -> Result<Vec<Record>, Error> {
    Format::of(path).read(path)
}
