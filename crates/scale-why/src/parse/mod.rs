//! Reads the text of a theory and checks it.

mod clauses;
mod names;
mod prototypes;
mod tokens;

use std::str::FromStr;

use rustc_hash::FxHashMap;
use scale_core::{Bits, Name};

pub use clauses::MAX_LITERALS;
use names::Names;
pub use names::{MAX_DEPTH, MAX_NAMES};
use tokens::{Token, Tokens};

use crate::causal::{Conditions, Link, Node};
use crate::error::Result;
use crate::theory::Predicate;
use crate::{ClassId, Error, PredicateId, Rule, Theory};

/// The longest text of a theory, in bytes.
pub const MAX_BYTES: usize = 4 << 20;

/// The most clauses that a theory may have, counting one for each alternative value.
pub const MAX_CLAUSES: usize = 65_536;

impl FromStr for Theory {
    type Err = Error;

    fn from_str(text: &str) -> Result<Theory> {
        if text.len() > MAX_BYTES {
            return Err(Error::at(1, format!("the theory is longer than {MAX_BYTES} bytes")));
        }
        let mut parser = Parser::new(Tokens::new(text)?);
        while parser.tokens.peek(0) != Token::End {
            parser.statement()?;
            parser.tokens.expect(".")?;
        }
        parser.finish()
    }
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    theory: Theory,
    classes: Names,
    declared: Vec<ClassId>,
    predicates: Names,
    observed: Names,
    nodes: Names,
    groups: Names,
    fact_arities: FxHashMap<Name, usize>,
    rules: Vec<(ClassId, Vec<PredicateId>)>,
    /// The variables of the clause being read.
    variables: Vec<Name>,
}

impl<'a> Parser<'a> {
    fn new(tokens: Tokens<'a>) -> Parser<'a> {
        Parser {
            tokens,
            theory: Theory::default(),
            classes: Names::default(),
            declared: Vec::new(),
            predicates: Names::default(),
            observed: Names::default(),
            nodes: Names::default(),
            groups: Names::default(),
            fact_arities: FxHashMap::default(),
            rules: Vec::new(),
            variables: Vec::new(),
        }
    }

    fn statement(&mut self) -> Result<()> {
        match self.tokens.peek(1) {
            Token::Symbol("(") => self.clause(),
            Token::Symbol("->" | "=>") => self.link(),
            _ if self.tokens.take("class") => {
                self.list(",", Parser::class).map(|classes| self.declared.extend(classes))
            }
            _ if self.tokens.take("default") => self.default_class(),
            _ if self.tokens.take("first") => self.first_causes(),
            _ if self.tokens.take("rule") => self.rule(),
            _ if self.tokens.take("prototype") => self.prototype(),
            _ => Err(self.tokens.unexpected("a clause, a link, `class`, `default`, `first`, `rule` or `prototype`")),
        }
    }

    /// One or more items with a separator between them.
    fn list<T>(&mut self, separator: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.tokens.take(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items between brackets.
    fn bracketed<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.tokens.expect("(")?;
        let items = if self.tokens.peek(0) == Token::Symbol(")") { Vec::new() } else { self.list(",", item)? };
        self.tokens.expect(")").map(|()| items)
    }

    fn class(&mut self) -> Result<ClassId> {
        let line = self.tokens.line();
        self.classes.number(self.tokens.name("a class")?, line)
    }

    fn default_class(&mut self) -> Result<()> {
        self.tokens.expect("class")?;
        let (line, class) = (self.tokens.line(), self.class()?);
        self.declared.push(class);
        match self.theory.default.replace(class) {
            Some(other) if other != class => Err(Error::at(line, "there is a default class already")),
            _ => Ok(()),
        }
    }

    fn node(&mut self) -> Result<usize> {
        let (line, name) = (self.tokens.line(), self.tokens.name("a process or a state")?);
        let at = self.nodes.number(name.clone(), line)?;
        if at == self.theory.model.nodes.len() {
            self.theory.model.nodes.push(Node { name, first: false, manifestation: None, causes: Vec::new() });
        }
        Ok(at)
    }

    fn first_causes(&mut self) -> Result<()> {
        self.list(",", Parser::node)?.into_iter().for_each(|at| self.theory.model.nodes[at].first = true);
        Ok(())
    }

    /// `CAUSE -> EFFECT` or `CAUSE => CLASS`, then `if` constraints, `in` contexts and `hidden` conditions.
    fn link(&mut self) -> Result<()> {
        let (line, cause, number) = (self.tokens.line(), self.node()?, self.theory.model.links.len());
        if self.tokens.take("->") {
            let effect = self.node()?;
            self.nodes.add_use(effect, cause, line);
            self.theory.model.nodes[effect].causes.push(number);
        } else {
            self.tokens.expect("=>")?;
            let class = self.class()?;
            self.theory.model.conclusions.push((class, number));
        }
        let mut parts = ["if", "in", "hidden"].map(|keyword| (keyword, Conditions::new()));
        while let Some((_, conditions)) = parts.iter_mut().find(|(keyword, _)| self.tokens.take(keyword)) {
            conditions.extend(self.list(",", |parser| parser.list("or", Parser::condition))?);
        }
        if parts.iter().map(|(_, conditions)| conditions.len()).sum::<usize>() > MAX_LITERALS {
            return Err(Error::at(line, format!("the link has more than {MAX_LITERALS} conditions")));
        }
        let [constraints, contexts, hidden] = parts.map(|(_, conditions)| conditions);
        self.theory.model.links.push(Link { cause, constraints, contexts, hidden, line });
        Ok(())
    }

    /// A predicate of the object to be classified, which is not written.
    fn condition(&mut self) -> Result<PredicateId> {
        if self.tokens.peek(0) == Token::Word("not") || self.tokens.peek(1) == Token::Symbol("(") {
            return Err(self.tokens.unexpected("the bare name of a predicate, with no `not` and no arguments"));
        }
        let (line, name) = (self.tokens.line(), self.tokens.name("the name of a predicate")?);
        self.predicate(name, 1, line)
    }

    fn rule(&mut self) -> Result<()> {
        let class = self.class()?;
        let body = if self.tokens.take("if") { self.list(",", Parser::condition)? } else { Vec::new() };
        self.rules.push((class, body));
        Ok(())
    }

    fn predicate(&mut self, name: Name, arity: usize, line: u32) -> Result<PredicateId> {
        let id = self.predicates.number(name.clone(), line)?;
        match self.theory.predicates.get(id).map(|known| known.arity) {
            None => self.theory.predicates.push(Predicate {
                name,
                arity,
                clauses: Vec::new(),
                descendants: Bits::default(),
            }),
            Some(known) if known != arity => {
                return Err(Error::at(line, format!("{name:?} has {arity} arguments here but {known} earlier")));
            }
            Some(_) => {}
        }
        Ok(id)
    }

    fn finish(mut self) -> Result<Theory> {
        self.classes.require(|class| self.declared.contains(&class), "is not declared with `class`")?;
        self.check_predicates()?;
        self.check_nodes()?;
        self.check_prototypes()?;
        if self.declared.is_empty() {
            return Err(Error::at(1, "the theory declares no class"));
        }
        let mut theory = Theory { classes: self.classes.names, observed: self.observed.names, ..self.theory };
        let rules = self.rules.into_iter().map(|(class, body)| Rule { class, body: theory.predicate_set(body) });
        theory.expert_rules = rules.collect();
        theory.trace_paths()?;
        Ok(theory)
    }

    fn check_predicates(&mut self) -> Result<()> {
        let Theory { predicates, clauses, .. } = &mut self.theory;
        clauses.iter().enumerate().for_each(|(at, clause)| predicates[clause.head].clauses.push(at));
        let fault = "has no clause (a fact or an attribute is written in lower case, or in quotes)";
        self.predicates.require(|id| !predicates[id].clauses.is_empty(), fault)?;
        for id in self.predicates.bottom_up()? {
            let mut below = Bits::none(predicates.len());
            for son in predicates[id].clauses.iter().flat_map(|&at| clauses[at].sons()) {
                below.insert(son);
                below |= &predicates[son].descendants;
            }
            predicates[id].descendants = below;
        }
        Ok(())
    }

    fn check_nodes(&mut self) -> Result<()> {
        let Theory { model, predicates, .. } = &mut self.theory;
        let nodes = &mut model.nodes;
        nodes.iter_mut().for_each(|node| node.manifestation = self.predicates.find(&node.name));
        self.nodes.bottom_up()?;
        self.nodes.require(
            |at| nodes[at].first || !nodes[at].causes.is_empty(),
            "has no cause and is not declared `first`",
        )?;
        self.nodes
            .require(|at| !nodes[at].first || nodes[at].causes.is_empty(), "is declared `first` but has a cause")?;
        let is_unary = |at: usize| nodes[at].manifestation.is_none_or(|id| predicates[id].arity == 1);
        self.nodes.require(is_unary, "is a causal node, so its clauses take one argument")
    }
}
