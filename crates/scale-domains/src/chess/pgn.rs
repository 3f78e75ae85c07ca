//! The main lines of games in PGN.

use std::path::Path;

use cozy_chess::Board;
use scale_io::Error;

use super::Record;
use super::fen::{parse_fen, parse_move};

const RESULTS: [&str; 5] = ["1-0", "0-1", "1/2-1/2", "½-½", "*"];

pub(super) fn read(path: &Path, text: &str) -> Result<Vec<Record>, Error> {
    let mut reader = Reader { rest: text, games: Vec::new(), game: None };
    while !reader.rest.trim_start().is_empty() {
        reader.rest = reader.rest.trim_start();
        let before = &text[..text.len() - reader.rest.len()];
        reader.step().map_err(|cause| Error::at_line(path, before.matches('\n').count() + 1, cause))?;
    }
    reader.end_game();
    Ok(reader.games)
}

struct Game {
    record: Record,
    board: Board,
    players: [Option<String>; 2],
}

struct Reader<'a> {
    rest: &'a str,
    games: Vec<Record>,
    game: Option<Game>,
}

impl<'a> Reader<'a> {
    /// Reads one tag, comment, variation or word.
    fn step(&mut self) -> Result<(), String> {
        match self.rest.as_bytes()[0] {
            b'[' => self.tag(),
            b'{' | b';' | b'%' => self.comment(),
            b'(' => self.variation(),
            b')' | b'}' => Err(format!("this {} closes nothing", &self.rest[..1])),
            _ => self.word(),
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn comment(&mut self) -> Result<(), String> {
        let length = match self.rest.starts_with('{') {
            true => self.rest.find('}').ok_or("this comment is never closed")? + 1,
            false => self.rest.find('\n').unwrap_or(self.rest.len()),
        };
        self.take(length);
        Ok(())
    }

    fn variation(&mut self) -> Result<(), String> {
        let mut depth = 0usize;
        loop {
            self.take(self.rest.find(['(', ')', '{', ';']).ok_or("this variation is never closed")?);
            if self.rest.starts_with(['{', ';']) {
                self.comment()?;
                continue;
            }
            depth = if self.take(1) == "(" { depth + 1 } else { depth - 1 };
            if depth == 0 {
                return Ok(());
            }
        }
    }

    fn tag(&mut self) -> Result<(), String> {
        let (mut quoted, mut escaped) = (false, false);
        let end = self.rest.find(|c: char| {
            quoted ^= c == '"' && !escaped;
            escaped = c == '\\' && !escaped;
            c == '\n' || (c == ']' && !quoted)
        });
        let end = end.filter(|&end| self.rest[end..].starts_with(']')).ok_or("this tag is never closed")?;
        let (name, value) =
            self.take(end + 1)[1..end].split_once('"').ok_or("expected a tag such as [Event \"...\"]")?;
        let value = value.trim_end().strip_suffix('"').unwrap_or(value).replace("\\\"", "\"");
        if self.game.as_ref().is_some_and(|game| !game.record.moves.is_empty()) {
            self.end_game();
        }
        let game = self.game();
        match &*name.trim().to_lowercase() {
            "white" => game.players[0] = Some(value),
            "black" => game.players[1] = Some(value),
            "fen" => {
                game.board = parse_fen(&value).map_err(|error| error.to_string())?;
                game.record.start = game.board.clone();
            }
            "variant" if !["standard", "from position", "chess", "normal", ""].contains(&&*value.to_lowercase()) => {
                return Err(format!("the variant {value:?} is not standard chess"));
            }
            _ => {}
        }
        Ok(())
    }

    fn word(&mut self) -> Result<(), String> {
        let ends = |&(at, c): &(usize, char)| at > 0 && (c.is_whitespace() || "{}();$".contains(c));
        let word = self.take(self.rest.char_indices().find(ends).map_or(self.rest.len(), |(at, _)| at));
        let plain = word.trim_end_matches(['+', '#', '!', '?']).trim_end_matches("e.p.");
        let text = plain.rsplit(['.', '…']).next().unwrap_or_default();
        if RESULTS.contains(&word) {
            self.end_game();
        } else if !word.starts_with('$') && !text.bytes().all(|byte| byte.is_ascii_digit()) {
            let game = self.game();
            let legal = parse_move(&game.board, text)?;
            game.board.play_unchecked(legal);
            game.record.moves.push(legal);
        }
        Ok(())
    }

    fn game(&mut self) -> &mut Game {
        self.game.get_or_insert_with(|| {
            let record = Record::new(format!("game {}", self.games.len() + 1), Board::default());
            Game { board: record.start.clone(), record, players: [None, None] }
        })
    }

    fn end_game(&mut self) {
        if let Some(Game { mut record, players, .. }) = self.game.take() {
            if let [Some(white), Some(black)] = players {
                record.name = format!("{}, {white} - {black}", record.name);
            }
            self.games.push(record);
        }
    }
}
