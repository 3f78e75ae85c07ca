//! Cuts Prolog text into tokens.

use std::borrow::Cow;

use scale_core::Number;

use super::term::{is_alphanumeric, is_symbol};

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'t> {
    Name(Cow<'t, str>),
    /// A name in single quotes, which is never an operator.
    Quoted(Cow<'t, str>),
    /// A name with the bracket that opens its arguments.
    Functor(Cow<'t, str>),
    Variable(&'t str),
    Number(Number),
    Text(Cow<'t, str>),
    /// A bracket, a comma or a bar.
    Mark(char),
    FullStop,
    End,
}

/// The place of a fault in the text, and its cause.
pub type Fault = (usize, String);

pub struct Tokens<'t> {
    text: &'t str,
    /// Where the last token starts.
    pub start: usize,
    /// Where it ends.
    pub end: usize,
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str) -> Tokens<'t> {
        Tokens { text, start: 0, end: 0 }
    }

    pub fn rest(&self) -> &'t str {
        &self.text[self.end..]
    }

    /// The text of the last token.
    pub fn spelling(&self) -> &'t str {
        &self.text[self.start..self.end]
    }

    pub fn fault<T>(&self, cause: impl Into<String>) -> Result<T, Fault> {
        Err((self.start, cause.into()))
    }

    pub fn read(&mut self) -> Result<Token<'t>, Fault> {
        self.skip_layout()?;
        let Some(first) = self.rest().chars().next() else { return Ok(Token::End) };
        let name = match first {
            'a'..='z' => Token::Name(self.word().into()),
            '(' | ')' | '[' | ']' | '{' | '}' | ',' | '|' => return Ok(Token::Mark(self.take(first))),
            '0'..='9' => return self.number().map(Token::Number),
            '"' | '`' => return self.quoted(first).map(Token::Text),
            '\'' => Token::Quoted(self.quoted(first)?),
            '.' if self.rest()[1..].chars().next().is_none_or(|next| next.is_whitespace() || next == '%') => {
                self.take(first);
                return Ok(Token::FullStop);
            }
            '!' | ';' => Token::Name(self.take(first).to_string().into()),
            _ if first == '_' || first.is_uppercase() => return Ok(Token::Variable(self.word())),
            _ if first.is_alphabetic() => Token::Name(self.word().into()),
            _ if is_symbol(first) => Token::Name(self.take_while(is_symbol).into()),
            '‘' | '’' | '“' | '”' => {
                return self.fault(format!("{first} is a curly quote: write ' in its place"));
            }
            _ => return self.fault(format!("{first:?} can stand only between quotes")),
        };
        Ok(match name {
            Token::Name(name) | Token::Quoted(name) if self.eat("(") => Token::Functor(name),
            _ => name,
        })
    }

    fn take(&mut self, c: char) -> char {
        self.end += c.len_utf8();
        c
    }

    fn next_char(&mut self) -> Option<char> {
        self.rest().chars().next().map(|c| self.take(c))
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix);
        self.end += if found { prefix.len() } else { 0 };
        found
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'t str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|c| !wanted(c)).unwrap_or(rest.len())];
        self.end += taken.len();
        taken
    }

    fn word(&mut self) -> &'t str {
        self.end += self.rest().bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
        self.take_while(is_alphanumeric);
        self.spelling()
    }

    fn skip_layout(&mut self) -> Result<(), Fault> {
        loop {
            // Files that were joined have byte-order marks in the middle.
            self.take_while(|c| c.is_whitespace() || c == '\u{feff}');
            self.start = self.end;
            if self.eat("%") {
                self.take_while(|c| c != '\n' && c != '\r');
            } else if self.eat("/*") {
                let Some(length) = self.rest().find("*/") else { return self.fault("this comment is never closed") };
                self.end += length + 2;
            } else {
                return Ok(());
            }
        }
    }

    fn number(&mut self) -> Result<Number, Fault> {
        if self.eat("0'") {
            let c = match self.next_char() {
                Some('\\') => self.escape()?,
                Some('\'') => self.eat("'").then_some('\''),
                other => other,
            };
            return c.map_or_else(|| self.fault("a character must follow 0'"), |c| Ok(i64::from(u32::from(c)).into()));
        }
        let has_digit_after = |tokens: &Self, prefix: &str, radix: u32| {
            tokens.rest().strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|c: char| c.is_digit(radix)))
        };
        let mut digits_after = |prefixes: &[&str], radix: u32| {
            let prefix = prefixes.iter().find(|prefix| has_digit_after(self, prefix, radix))?;
            self.end += prefix.len();
            Some(self.take_while(|c| c.is_digit(radix)))
        };
        let radixes = [("0x", 16), ("0o", 8), ("0b", 2), ("", 10)];
        let whole = radixes.into_iter().find_map(|(prefix, radix)| Some((digits_after(&[prefix], radix)?, radix)));
        let (mut digits, radix) = whole.map(|(digits, radix)| (Cow::from(digits), radix)).expect("a digit comes first");
        while let Some(group) = digits_after(&["_"], radix) {
            digits.to_mut().push_str(group);
        }
        let exponents = ["e", "E", "e-", "E-", "e+", "E+"];
        if radix == 10 && digits_after(&["."], 10).is_some() | digits_after(&exponents, 10).is_some() {
            let real = self.spelling().parse::<f64>().ok().filter(|real| real.is_finite());
            return real.map_or_else(|| self.fault("this number is out of range"), |real| Ok(Number::from_f64(real)));
        }
        let whole = i64::from_str_radix(&digits, radix).map(Number::Whole);
        whole.or_else(|_| self.fault("this integer needs more than 64 bits: if it is a name, put it in quotes"))
    }

    fn quoted(&mut self, quote: char) -> Result<Cow<'t, str>, Fault> {
        let is_plain = |c| c != quote && c != '\\' && c != '\n';
        self.take(quote);
        let mut text = Cow::from(self.take_while(is_plain));
        loop {
            match self.next_char() {
                Some('\\') => text.to_mut().extend(self.escape()?),
                Some(c) if c == quote && self.rest().starts_with(quote) => text.to_mut().push(self.take(quote)),
                Some(c) if c == quote => return Ok(text),
                _ => return self.fault("this quote is not closed on its line"),
            }
            text.to_mut().push_str(self.take_while(is_plain));
        }
    }

    /// The character after a backslash, or none where the text goes on in the next line.
    fn escape(&mut self) -> Result<Option<char>, Fault> {
        let code = |digits: &str, radix| u32::from_str_radix(digits, radix).ok().and_then(char::from_u32);
        if self.eat("\n") || self.eat("\r\n") {
            return Ok(None);
        }
        let found = if self.eat("x") {
            (code(self.take_while(|c| c.is_ascii_hexdigit()), 16), self.eat("\\")).0
        } else if self.rest().starts_with(|c: char| c.is_digit(8)) {
            (code(self.take_while(|c| c.is_digit(8)), 8), self.eat("\\")).0
        } else {
            match self.next_char() {
                Some(letter @ ('u' | 'U')) => {
                    let digits = self.rest().get(..if letter == 'u' { 4 } else { 8 }).unwrap_or_default();
                    self.end += digits.len();
                    code(digits, 16)
                }
                letter => {
                    let mut meanings = "abefnrstv\\'\"`".chars().zip("\x07\x08\x1b\x0c\n\r \t\x0b\\'\"`".chars());
                    meanings.find(|meaning| Some(meaning.0) == letter).map(|meaning| meaning.1)
                }
            }
        };
        found.map_or_else(|| self.fault("this text has an unknown escape: write \\\\ for a backslash"), |c| Ok(Some(c)))
    }
}
