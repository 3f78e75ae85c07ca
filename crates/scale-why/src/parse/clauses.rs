//! Reads the clauses of the phenomenological theory.

use itertools::Itertools;
use scale_core::{Name, Value};

use super::tokens::Token;
use super::{MAX_CLAUSES, Parser};
use crate::Error;
use crate::clause::{Clause, Literal, MAX_VARIABLES, Operand, Operator, Term, Test};
use crate::error::Result;

/// The most literals that one clause may have.
pub const MAX_LITERALS: usize = 64;

/// Whether a bare name is that of a non-operational predicate: its first letter is a capital.
fn is_abstract(token: Token) -> bool {
    matches!(token, Token::Word(word) if word.chars().find(|c| c.is_alphabetic()).is_some_and(char::is_uppercase))
}

impl Parser<'_> {
    /// `HEAD(x) <- literal, literal.` A comparison with several values makes one clause for each.
    pub(super) fn clause(&mut self) -> Result<()> {
        let line = self.tokens.line();
        if !is_abstract(self.tokens.peek(0)) {
            return Err(self.tokens.unexpected("a predicate in capitals, since only those can be defined"));
        }
        let name = self.tokens.name("a predicate")?;
        self.variables = self.variables_ahead()?;
        let terms = self.terms()?;
        if !terms.iter().enumerate().all(|(at, term)| *term == Term::Variable(at)) {
            return Err(Error::at(line, format!("the arguments of {name:?} must be different variables")));
        }
        let head = self.predicate(name, terms.len(), line)?;
        self.tokens.expect("<-")?;
        let mut body = self.list(",", Parser::literal)?;
        if body.len() > MAX_LITERALS {
            return Err(Error::at(line, format!("the clause has more than {MAX_LITERALS} conditions")));
        }
        body.sort_by_key(|choices| (choices[0].negated, !matches!(choices[0].test, Test::Observed(..))));
        for choices in &body {
            if let Test::Defined(used, _) = choices[0].test {
                self.predicates.add_use(head, used, line);
            }
        }
        for body in body.into_iter().multi_cartesian_product() {
            if self.theory.clauses.len() == MAX_CLAUSES {
                return Err(Error::at(line, format!("the theory has more than {MAX_CLAUSES} operationalisations")));
            }
            self.theory.clauses.push(Clause { head, variables: self.variables.clone(), body, line });
        }
        Ok(())
    }

    /// The bare words that stand between brackets anywhere in the clause that starts here.
    fn variables_ahead(&self) -> Result<Vec<Name>> {
        let mut inside = false;
        let mut variables: Vec<Name> = Vec::new();
        for token in (0..).map(|ahead| self.tokens.peek(ahead)) {
            match token {
                Token::End | Token::Symbol(".") => break,
                Token::Symbol(bracket @ ("(" | ")")) => inside = bracket == "(",
                Token::Word(word) if inside && !variables.iter().any(|known| &**known == word) => {
                    variables.push(word.into())
                }
                _ => {}
            }
            if variables.len() > MAX_VARIABLES {
                return Err(Error::at(
                    self.tokens.line(),
                    format!("the clause has more than {MAX_VARIABLES} variables"),
                ));
            }
        }
        Ok(variables)
    }

    /// One literal, or its alternatives.
    fn literal(&mut self) -> Result<Vec<Literal>> {
        let negated = self.tokens.take("not");
        let (line, first) = (self.tokens.line(), self.tokens.peek(0));
        if self.tokens.peek(1) != Token::Symbol("(") {
            let Some(variable) = self.variable() else {
                return Err(self.tokens.unexpected("a condition such as p(x)"));
            };
            let operator = self.operator().ok_or_else(|| self.tokens.unexpected("a comparison"))?;
            return self.comparison(Operand::Term(Term::Variable(variable)), operator, negated);
        }
        let (name, terms) = (self.tokens.name("a condition")?, self.terms()?);
        let test = match self.operator() {
            Some(operator) => {
                let left = self.attribute(name, &terms, line)?;
                return self.comparison(left, operator, negated);
            }
            None if is_abstract(first) => Test::Defined(self.predicate(name, terms.len(), line)?, terms),
            None => Test::Observed(self.observed.number(name, line)?, terms),
        };
        Ok(vec![Literal { test, negated }])
    }

    fn comparison(&mut self, left: Operand, operator: Operator, negated: bool) -> Result<Vec<Literal>> {
        let line = self.tokens.line();
        let rights = self.list("|", Parser::operand)?;
        if rights.len() > 1 && (negated || operator != Operator::Equal) {
            return Err(Error::at(line, "several values may follow only a plain `=`"));
        }
        if let (true, Operand::Term(Term::Constant(value @ (Value::Text(_) | Value::Boolean(_))))) =
            (operator.orders(), &rights[0])
        {
            return Err(Error::at(
                line,
                format!("{:?} is not a number, and only numbers are ordered", value.to_string()),
            ));
        }
        Ok(rights
            .into_iter()
            .map(|right| Literal { test: Test::Compare(left.clone(), operator, right), negated })
            .collect())
    }

    fn operator(&mut self) -> Option<Operator> {
        Operator::SPELLINGS.into_iter().find(|(symbol, _)| self.tokens.take(symbol)).map(|(_, operator)| operator)
    }

    fn operand(&mut self) -> Result<Operand> {
        if self.tokens.peek(1) != Token::Symbol("(") {
            return self.term().map(Operand::Term);
        }
        let (line, name, terms) = (self.tokens.line(), self.tokens.name("an attribute")?, self.terms()?);
        self.attribute(name, &terms, line)
    }

    fn attribute(&mut self, name: Name, terms: &[Term], line: u32) -> Result<Operand> {
        let of = match terms {
            [] => None,
            [Term::Variable(variable)] => Some(*variable),
            _ => {
                return Err(Error::at(
                    line,
                    format!("the attribute {name:?} takes one variable, or none for the scene's"),
                ));
            }
        };
        Ok(Operand::Attribute(self.observed.number(name, line)?, of))
    }

    fn terms(&mut self) -> Result<Vec<Term>> {
        self.bracketed(Parser::term)
    }

    fn term(&mut self) -> Result<Term> {
        self.variable().map_or_else(|| self.tokens.value().map(Term::Constant), |at| Ok(Term::Variable(at)))
    }

    fn variable(&mut self) -> Option<usize> {
        self.variables.iter().position(|name| self.tokens.peek(0) == Token::Word(name)).inspect(|_| self.tokens.skip())
    }
}
