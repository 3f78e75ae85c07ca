//! FEN, EPD and the notations of moves.

use std::path::Path;

use cozy_chess::util::{display_san_move, parse_san_move, parse_uci_move};
use cozy_chess::{Board, Color, FenParseError, File, Move, get_king_moves};
use scale_io::Error;

use super::Record;

/// A text that is no legal position of standard chess.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PositionError(&'static str);

/// Reads a FEN. The counts of moves, which no concept reads, may be left out.
pub fn parse_fen(text: &str) -> Result<Board, PositionError> {
    let (board, rest) = split_position(text)?;
    if rest.is_empty() { Ok(board) } else { Err(PositionError("a FEN ends with two counts of moves at most")) }
}

pub(super) fn kings_touch(board: &Board) -> bool {
    get_king_moves(board.king(Color::White)).has(board.king(Color::Black))
}

/// The first word of a text and what follows it. A semicolon also ends a word.
fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_at(text.find(|c: char| c.is_whitespace() || c == ';').unwrap_or(text.len()))
}

/// The position at the start of a text, and what follows it.
fn split_position(mut text: &str) -> Result<(Board, &str), PositionError> {
    let [pieces, turn, castling, passed] = [(); 4].map(|()| {
        let word;
        (word, text) = split_word(text);
        word
    });
    if pieces.split('/').count() != 8 {
        return Err(PositionError("a FEN starts with eight ranks, separated by /"));
    } else if passed.is_empty() {
        return Err(PositionError("a FEN needs the pieces, the side to move, the castling rights and en passant"));
    }
    // The chess library takes only these ranges of the two counts.
    let [clock, number] = [(0, 100), (1, u16::MAX.into())].map(|(least, most)| {
        let (word, rest) = split_word(text);
        let count = word.parse::<u32>().inspect(|_| text = rest);
        count.unwrap_or(least).clamp(least, most)
    });
    let fen = format!("{pieces} {} {castling} {} {clock} {number}", turn.to_lowercase(), passed.to_lowercase());
    // Web pages and word processors turn a hyphen into a dash.
    let fen = fen.replace(['–', '—'], "-");
    Ok((checked(Board::from_fen(&fen, false).map_err(explain)?)?, text.trim()))
}

fn explain(error: FenParseError) -> PositionError {
    PositionError(match error {
        FenParseError::InvalidSideToMove => "the side to move must be w or b",
        FenParseError::InvalidCastlingRights => "the castling rights are not those of standard chess in this position",
        FenParseError::InvalidEnPassant => "no pawn can just have passed over the en passant square",
        _ => {
            "this is no legal position: it needs eight squares a rank, one king, at most 16 pieces and 8 pawns a side, \
             no pawn on an end rank, and no check on the side that has just moved"
        }
    })
}

/// Refuses what the chess library lets through.
fn checked(board: Board) -> Result<Board, PositionError> {
    let may_castle = |side| [board.castle_rights(side).short, board.castle_rights(side).long] != [None, None];
    if kings_touch(&board) {
        Err(PositionError("the kings stand side by side"))
    } else if Color::ALL.into_iter().any(|side| may_castle(side) && board.king(side).file() != File::E) {
        Err(explain(FenParseError::InvalidCastlingRights))
    } else {
        Ok(board)
    }
}

/// Reads a legal move in algebraic notation (`Nf3`, `0-0`, `e8Q+!`) or as two squares (`g1f3`).
pub(super) fn parse_move(board: &Board, text: &str) -> Result<Move, String> {
    let plain = text.trim_end_matches(['+', '#', '!', '?']).replace('0', "O");
    let read = parse_san_move(board, &plain).or_else(|_| parse_uci_move(board, &plain.to_lowercase()));
    read.ok().filter(|&read| board.is_legal(read)).ok_or_else(|| format!("{text:?} is no legal move in {board}"))
}

/// A legal move in algebraic notation.
pub fn move_text(board: &Board, legal: Move) -> String {
    display_san_move(board, legal).to_string()
}

/// Reads one FEN or EPD record a line. Empty lines, and those that start with `#`, say nothing.
pub(super) fn read_lines(path: &Path, text: &str) -> Result<Vec<Record>, Error> {
    let lines = (1..).zip(text.lines()).map(|(number, line)| (number, line.trim_matches(['\0', ' ', '\t'])));
    let read = |(number, line)| read_line(number, line).map_err(|cause| Error::at_line(path, number, cause));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).map(read).collect()
}

fn read_line(number: usize, line: &str) -> Result<Record, String> {
    let (board, operations) = split_position(line).map_err(|error| error.to_string())?;
    let mut record = Record::new(format!("line {number}"), board);
    let mut quoted = false;
    let ends_operation = |c: char| {
        quoted ^= c == '"';
        c == ';' && !quoted
    };
    for (code, operands) in operations.split(ends_operation).map(split_word) {
        match &*code.to_lowercase() {
            "id" => record.name = operands.trim().trim_matches('"').into(),
            "bm" => {
                let best = operands.split([' ', '\t', ',']).filter(|word| !word.is_empty());
                record.best_moves = best.map(|text| parse_move(&record.start, text)).collect::<Result<_, _>>()?;
            }
            "d1" => record.move_count = Some(operands.trim().parse().map_err(|_| "D1 must be a count of moves")?),
            _ => {}
        }
    }
    Ok(record)
}
