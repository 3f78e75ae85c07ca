//! Reads clauses from tokens, by the priorities of operators.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;
use scale_core::Number;

use super::term::Term;
use super::tokens::{Fault, Token, Tokens};

/// The deepest that terms may be nested.
pub const MAX_DEPTH: usize = 200;
/// The most operators in one clause.
pub const MAX_OPERATORS: usize = 1000;

/// The operators of standard Prolog, and those that Aleph and the constraint libraries add.
const OPERATORS: [(u16, &str, &str); 17] = [
    (1200, "xfx", ":- --> =>"),
    (1200, "fx", ":- ?-"),
    (1150, "fx", "dynamic discontiguous initialization meta_predicate module_transparent multifile public table"),
    (1100, "xfy", "; |"),
    (1050, "xfy", "-> *->"),
    (1000, "xfy", ","),
    (900, "fy", "\\+ not"),
    (700, "xfx", "= \\= == \\== @< @> @=< @>= =.. is =:= =\\= < > =< >= =@= \\=@= as"),
    (700, "xfx", "#= #\\= #< #> #=< #>= in ins"),
    (500, "yfx", "+ - /\\ \\/ xor"),
    (500, "fy", "# *"),
    (450, "xfx", ".."),
    (400, "yfx", "* / // mod rem << >> div rdiv divmod tdiv"),
    (200, "xfx", "**"),
    (200, "xfy", "^ :"),
    (200, "fy", "- + \\"),
    (1, "fx", "$"),
];

/// The priority of an operator, and the highest priorities of what stands to its left and to its right.
#[derive(Clone, Copy)]
struct Priorities {
    own: u16,
    left: u16,
    right: u16,
}

#[derive(Default)]
pub struct Operators {
    prefix: FxHashMap<String, Priorities>,
    infix: FxHashMap<String, Priorities>,
}

impl Operators {
    pub fn standard() -> Operators {
        let mut operators = Operators::default();
        for (priority, kind, names) in OPERATORS {
            names.split(' ').for_each(|name| operators.declare(priority, kind, name));
        }
        operators
    }

    /// Does what `op/3` does, for prefix and infix operators.
    pub fn declare(&mut self, own: u16, kind: &str, name: &str) {
        let side = |is_y: bool| own.saturating_sub(u16::from(!is_y));
        let priorities = Priorities { own, left: side(kind.starts_with('y')), right: side(kind.ends_with('y')) };
        let table = match kind {
            "fx" | "fy" => &mut self.prefix,
            "xfx" | "xfy" | "yfx" => &mut self.infix,
            _ => return,
        };
        if own == 0 {
            table.remove(name)
        } else {
            table.insert(name.into(), priorities)
        };
    }
}

/// The clauses of one text.
pub struct Clauses<'t> {
    tokens: Tokens<'t>,
    next: Token<'t>,
    /// Where the token before `next` ends.
    read_to: usize,
    operators_met: usize,
}

impl<'t> Clauses<'t> {
    pub fn new(text: &'t str) -> Clauses<'t> {
        Clauses { tokens: Tokens::new(text), next: Token::FullStop, read_to: 0, operators_met: 0 }
    }

    /// The next clause and its place in the text.
    pub fn read(&mut self, operators: &Operators) -> Result<Option<(Term<'t>, Range<usize>)>, Fault> {
        self.advance()?;
        if self.next == Token::End {
            return Ok(None);
        }
        let start = self.tokens.start;
        self.operators_met = 0;
        let clause = self.term(operators, 1200, true, 0)?;
        if self.next != Token::FullStop {
            return self.expected("a full stop");
        }
        Ok(Some((clause, start..self.tokens.end)))
    }

    fn advance(&mut self) -> Result<Token<'t>, Fault> {
        self.read_to = self.tokens.end;
        Ok(std::mem::replace(&mut self.next, self.tokens.read()?))
    }

    fn expected<T>(&self, wanted: &str) -> Result<T, Fault> {
        let found = match self.next {
            Token::End => "the end of the file".into(),
            _ => format!("{:?}", self.tokens.spelling().chars().take(40).collect::<String>()),
        };
        Err((self.read_to, format!("expected {wanted} before {found}")))
    }

    fn eat(&mut self, mark: char) -> Result<bool, Fault> {
        if matches!(self.next, Token::Mark(next) if next == mark) { self.advance().map(|_| true) } else { Ok(false) }
    }

    fn close(&mut self, mark: char) -> Result<(), Fault> {
        if self.eat(mark)? { Ok(()) } else { self.expected(&format!("\"{mark}\"")) }
    }

    /// A term of at most this priority. Among arguments, commas and bars do not join terms.
    fn term(&mut self, operators: &Operators, most: u16, joins: bool, depth: usize) -> Result<Term<'t>, Fault> {
        if depth > MAX_DEPTH {
            return self.tokens.fault(format!("terms are nested deeper than the limit of {MAX_DEPTH}"));
        }
        let (mut left, mut priority) = self.operand(operators, most, joins, depth)?;
        loop {
            let name: Cow<'t, str> = match &self.next {
                Token::Name(name) | Token::Functor(name) => name.clone(),
                Token::Mark(',') if joins => ",".into(),
                Token::Mark('|') if joins => ";".into(),
                _ => return Ok(left),
            };
            let fits = |infix: &&Priorities| infix.own <= most && priority <= infix.left;
            let Some(infix) = operators.infix.get(&*name).filter(fits) else { return Ok(left) };
            self.operators_met += 1;
            if self.operators_met > MAX_OPERATORS {
                return self.tokens.fault(format!("this clause has more than the limit of {MAX_OPERATORS} operators"));
            }
            // In `a-(b)` the bracket opens the right operand.
            if let Token::Functor(_) = self.next {
                self.next = Token::Mark('(');
            } else {
                self.advance()?;
            }
            let right = self.term(operators, infix.right, joins, depth + 1)?;
            (left, priority) = (Term::Call(name, vec![left, right]), infix.own);
        }
    }

    fn operand(&mut self, ops: &Operators, most: u16, joins: bool, depth: usize) -> Result<(Term<'t>, u16), Fault> {
        if !self.starts_term() {
            return self.expected("a term");
        }
        let touches_digit = self.tokens.rest().starts_with(|c: char| c.is_ascii_digit());
        let term = match self.advance()? {
            Token::Variable(name) => Term::Variable(name),
            Token::Number(number) => Term::Number(number),
            Token::Text(text) => Term::Text(text),
            Token::Quoted(name) => Term::Call(name, Vec::new()),
            Token::Functor(name) => (Term::Call(name, self.arguments(ops, depth)?), self.close(')')?).0,
            Token::Name(name) => match (&self.next, ops.prefix.get(&*name)) {
                (&Token::Number(number), _) if name == "-" && touches_digit => {
                    self.advance()?;
                    Term::Number(Number::Whole(0).add_scaled(-1, number))
                }
                (next, Some(prefix)) if self.starts_term() && !is_only_infix(next, ops) => {
                    let operand = self.term(ops, prefix.right.min(most), joins, depth + 1)?;
                    return Ok((Term::Call(name, vec![operand]), prefix.own.min(most)));
                }
                _ => Term::Call(name, Vec::new()),
            },
            Token::Mark('[') => self.list(ops, depth)?,
            Token::Mark('{') if self.eat('}')? => Term::Call("{}".into(), Vec::new()),
            Token::Mark('{') => {
                (Term::Call("{}".into(), vec![self.term(ops, 1200, true, depth + 1)?]), self.close('}')?).0
            }
            _ => (self.term(ops, 1200, true, depth + 1)?, self.close(')')?).0,
        };
        Ok((term, 0))
    }

    fn starts_term(&self) -> bool {
        !matches!(self.next, Token::FullStop | Token::End | Token::Mark(')' | ']' | '}' | ',' | '|'))
    }

    fn arguments(&mut self, operators: &Operators, depth: usize) -> Result<Vec<Term<'t>>, Fault> {
        let mut args = Vec::new();
        while args.is_empty() || self.eat(',')? {
            args.push(self.term(operators, 1200, false, depth + 1)?);
        }
        Ok(args)
    }

    fn list(&mut self, operators: &Operators, depth: usize) -> Result<Term<'t>, Fault> {
        if self.eat(']')? {
            return Ok(Term::List(Vec::new(), None));
        }
        let mut items = self.arguments(operators, depth)?;
        let tail = match self.eat('|')?.then(|| self.term(operators, 1200, false, depth + 1)).transpose()? {
            Some(Term::List(more, tail)) => {
                items.extend(more);
                tail
            }
            other => other.map(Box::new),
        };
        self.close(']')?;
        Ok(Term::List(items, tail))
    }
}

fn is_only_infix(token: &Token, operators: &Operators) -> bool {
    matches!(token, Token::Name(name) if operators.infix.contains_key(&**name) && !operators.prefix.contains_key(&**name))
}
