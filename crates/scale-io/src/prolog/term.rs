//! Prolog terms, and how they are written.

use std::borrow::Cow;
use std::fmt::{self, Display, Formatter, Write};

use itertools::Itertools;
use scale_core::Number;

/// A term, which borrows its names from the text where it can.
#[derive(Clone, Debug, PartialEq)]
pub enum Term<'t> {
    Variable(&'t str),
    Number(Number),
    /// Text between double quotes.
    Text(Cow<'t, str>),
    /// A name and its arguments. An atom has none.
    Call(Cow<'t, str>, Vec<Term<'t>>),
    /// Items, and what follows the bar.
    List(Vec<Term<'t>>, Option<Box<Term<'t>>>),
}

impl<'t> Term<'t> {
    /// The name and the arguments of an atom or a compound term.
    pub fn call(&self) -> Option<(&str, &[Term<'t>])> {
        if let Term::Call(name, args) = self { Some((name, args)) } else { None }
    }

    /// The terms directly inside it.
    pub fn parts(&self) -> impl Iterator<Item = &Term<'t>> {
        let (items, tail) = match self {
            Term::Call(_, args) => (&args[..], None),
            Term::List(items, tail) => (&items[..], tail.as_deref()),
            _ => (&[][..], None),
        };
        items.iter().chain(tail)
    }

    /// Whether `test` holds of it, or of a term at any depth inside it.
    pub fn contains(&self, test: &dyn Fn(&Term) -> bool) -> bool {
        test(self) || self.parts().any(|part| part.contains(test))
    }

    pub fn is_ground(&self) -> bool {
        !matches!(self, Term::Variable(_)) && self.parts().all(Term::is_ground)
    }
}

/// Terms that are equal are written alike, and all others differently.
impl Display for Term<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Term::Variable(name) => f.write_str(name),
            Term::Number(number) => number.fmt(f),
            Term::Text(text) => write_quoted(f, text, '"'),
            Term::List(items, None) => write!(f, "[{}]", items.iter().format(",")),
            Term::List(items, Some(tail)) => write!(f, "[{}|{tail}]", items.iter().format(",")),
            Term::Call(name, args) => {
                let is_word = name.starts_with(char::is_lowercase) && name.chars().all(is_alphanumeric);
                let is_operator = !args.is_empty() && !name.is_empty() && name.chars().all(is_symbol);
                if is_word || is_operator {
                    f.write_str(name)?
                } else {
                    write_quoted(f, name, '\'')?
                }
                if args.is_empty() { Ok(()) } else { write!(f, "({})", args.iter().format(",")) }
            }
        }
    }
}

fn write_quoted(f: &mut Formatter<'_>, text: &str, quote: char) -> fmt::Result {
    f.write_char(quote)?;
    for c in text.chars() {
        match c {
            _ if c == quote || c == '\\' => write!(f, "\\{c}")?,
            _ if c.is_control() => write!(f, "\\x{:x}\\", u32::from(c))?,
            _ => f.write_char(c)?,
        }
    }
    f.write_char(quote)
}

/// Whether a character can continue a word. Combining accents can.
pub fn is_alphanumeric(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || ('\u{300}'..='\u{36f}').contains(&c)
}

/// Whether a character can be part of a name such as `=<`.
pub fn is_symbol(c: char) -> bool {
    "+-*/\\^<>=~:.?@#&$".contains(c)
}
