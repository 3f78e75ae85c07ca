//! Splits the text of a theory into tokens.

use scale_core::{Name, Number, Value};

use crate::Error;
use crate::error::Result;

const SYMBOLS: [&str; 16] = ["<-", "->", "=>", "<=", ">=", "!=", "..", "=", "<", ">", "(", ")", ",", ".", "|", ":"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    Quoted(&'a str),
    /// As it was written.
    Number(&'a str),
    Symbol(&'static str),
    End,
}

/// A cursor over the tokens, each with its line.
pub(super) struct Tokens<'a> {
    tokens: Vec<(Token<'a>, u32)>,
    at: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Result<Tokens<'a>> {
        let mut tokens = Vec::new();
        let lines = text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'));
        for (line, mut rest) in (1..).zip(lines) {
            loop {
                rest = rest.trim_start();
                if rest.is_empty() || rest.starts_with('#') {
                    break;
                }
                let (token, length) = scan(rest).map_err(|cause| Error::at(line, cause))?;
                tokens.push((token, line));
                rest = &rest[length..];
            }
        }
        tokens.push((Token::End, tokens.last().map_or(1, |last| last.1)));
        Ok(Tokens { tokens, at: 0 })
    }

    pub fn peek(&self, ahead: usize) -> Token<'a> {
        self.tokens.get(self.at + ahead).map_or(Token::End, |token| token.0)
    }

    pub fn line(&self) -> u32 {
        self.tokens[self.at].1
    }

    pub fn skip(&mut self) {
        self.at = (self.at + 1).min(self.tokens.len() - 1);
    }

    /// Takes a symbol or a keyword if it comes next.
    pub fn take(&mut self, text: &str) -> bool {
        let found = matches!(self.peek(0), Token::Word(next) | Token::Symbol(next) if next == text);
        self.at += usize::from(found);
        found
    }

    /// Takes a symbol that must come next. Its absence is a fault of the line on which the last token stood.
    pub fn expect(&mut self, text: &str) -> Result<()> {
        let line = self.tokens[self.at.saturating_sub(1)].1;
        if self.take(text) { Ok(()) } else { Err(Error::at(line, self.mismatch(&format!("`{text}`")))) }
    }

    pub fn unexpected(&self, wanted: &str) -> Error {
        Error::at(self.line(), self.mismatch(wanted))
    }

    fn mismatch(&self, wanted: &str) -> String {
        match self.peek(0) {
            Token::Word(text) | Token::Quoted(text) | Token::Number(text) | Token::Symbol(text) => {
                format!("expected {wanted}, found {text:?}")
            }
            Token::End => format!("expected {wanted}, found the end of the file"),
        }
    }

    pub fn name(&mut self, wanted: &str) -> Result<Name> {
        let (Token::Word(name) | Token::Quoted(name)) = self.peek(0) else { return Err(self.unexpected(wanted)) };
        self.skip();
        Ok(name.into())
    }

    pub fn value(&mut self) -> Result<Value> {
        let value = match self.peek(0) {
            Token::Word("true") => true.into(),
            Token::Word("false") => false.into(),
            Token::Word(text) | Token::Quoted(text) => text.into(),
            Token::Number(text) => number(text).expect("the token was read as a number").into(),
            _ => return Err(self.unexpected("a value")),
        };
        self.skip();
        Ok(value)
    }
}

fn number(text: &str) -> Option<Number> {
    let real = || text.parse().ok().filter(|real: &f64| real.is_finite()).map(Number::from_f64);
    text.parse().map(Number::Whole).ok().or_else(real)
}

/// The first token of `text` and its length.
fn scan(text: &str) -> std::result::Result<(Token<'_>, usize), String> {
    if let Some(symbol) = SYMBOLS.into_iter().find(|symbol| text.starts_with(symbol)) {
        return Ok((Token::Symbol(symbol), symbol.len()));
    }
    if let Some(rest) = text.strip_prefix('"') {
        let end = rest.find('"').ok_or("the quotation does not end on this line")?;
        return Ok((Token::Quoted(&rest[..end]), end + 2));
    }
    let word = &text[..word_length(text)];
    match number(word) {
        Some(_) => Ok((Token::Number(word), word.len())),
        None if word.is_empty() || word.starts_with('-') || word.contains('.') => {
            Err(format!("unexpected {:?}", text.split_whitespace().next().unwrap_or(text)))
        }
        None => Ok((Token::Word(word), word.len())),
    }
}

/// A word has letters, digits and underscores, hyphens before any of those, and a point between the digits of a number.
fn word_length(text: &str) -> usize {
    let is_plain = |c: char| c.is_alphanumeric() || c == '_';
    let mut digits_only = true;
    for (at, c) in text.char_indices() {
        let next = text[at + c.len_utf8()..].chars().next();
        let goes_on = match c {
            '-' => next.is_some_and(is_plain),
            '.' => digits_only && next.is_some_and(|next| next.is_ascii_digit()),
            _ => is_plain(c),
        };
        if !goes_on {
            return at;
        }
        digits_only &= c.is_ascii_digit() || (at == 0 && c == '-');
    }
    text.len()
}
