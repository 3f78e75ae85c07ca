//! Lichess's table of puzzles.

use std::path::Path;

use csv::{ReaderBuilder, StringRecord, Trim};
use scale_io::Error;

use super::Record;
use super::fen::{parse_fen, parse_move};
use super::play::after;

/// The columns that are read, and their places in Lichess's own file, which once had no header.
const COLUMNS: [(&str, usize); 4] = [("puzzleid", 0), ("fen", 1), ("moves", 2), ("themes", 7)];

pub(super) fn read(path: &Path, text: &str) -> Result<Vec<Record>, Error> {
    let mut reader = ReaderBuilder::new();
    let reader = reader.delimiter(separator(text)).has_headers(false).flexible(true).trim(Trim::All);
    let rows = reader.from_reader(text.as_bytes()).into_records().collect::<Result<Vec<_>, _>>();
    let mut rows = rows.map_err(|cause| Error::in_file(path, cause))?;
    rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
    let is_position = |row: &StringRecord| row.iter().any(|cell| parse_fen(cell).is_ok());
    let header = rows.iter().take_while(|row| !is_position(row)).position(|row| place(row, "fen").is_some());
    let places = COLUMNS.map(|(name, usual)| header.map_or(Some(usual), |header| place(&rows[header], name)));
    if header.is_none() && rows.first().is_some_and(|row| !is_position(row)) {
        return Err(Error::in_file(path, "expected a table of puzzles, with a column named FEN"));
    }
    let read_row = |row: &StringRecord| {
        let line = row.position().map_or(0, |position| position.line());
        let cells = places.map(|place| place.map(|place| row.get(place).unwrap_or_default()));
        puzzle(line, cells).map_err(|cause| Error::at_line(path, line, cause))
    };
    rows[header.map_or(0, |header| header + 1)..].iter().map(read_row).collect()
}

/// Whichever of comma, semicolon and tab is commonest in the first line that holds a position.
fn separator(text: &str) -> u8 {
    let line = text.lines().find(|line| line.matches('/').count() >= 7).unwrap_or_default();
    let count = |&separator: &u8| line.bytes().filter(|&byte| byte == separator).count();
    [b'\t', b';', b','].into_iter().max_by_key(count).unwrap_or(b',')
}

fn place(header: &StringRecord, name: &str) -> Option<usize> {
    header.iter().position(|cell| cell.replace([' ', '_', '-'], "").eq_ignore_ascii_case(name))
}

fn puzzle(line: u64, [id, fen, moves, themes]: [Option<&str>; 4]) -> Result<Record, String> {
    let mut start = parse_fen(fen.unwrap_or_default()).map_err(|error| error.to_string())?;
    let mut moves = moves.unwrap_or_default().split_whitespace();
    if let Some(first) = moves.next() {
        start = after(&start, parse_move(&start, first)?);
    }
    let name = id.filter(|id| !id.is_empty()).map_or_else(|| format!("line {line}"), String::from);
    let mut record = Record::new(name, start.clone());
    let mut board = start;
    for text in moves {
        let legal = parse_move(&board, text)?;
        board.play_unchecked(legal);
        record.moves.push(legal);
    }
    record.themes = themes.unwrap_or_default().split_whitespace().map(String::from).collect();
    Ok(record)
}
