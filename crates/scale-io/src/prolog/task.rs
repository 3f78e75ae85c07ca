//! Reads the files of one task into a scene and its examples.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use rustc_hash::FxHashSet;
use scale_core::{ExampleRecord, Number, Origin, SceneRecord, Symbol};

use super::base::Base;
use super::rule::{self, Rule};
use super::syntax::{Clauses, Operators};
use super::term::Term;
use super::{datalog, scene};
use crate::{Error, text};

/// The longest chain of files that consult one another.
const MAX_CONSULTED: usize = 32;
/// The most characters of a clause that a message quotes.
const QUOTED: usize = 120;

/// Directives that steer another learner or the compiler, and say nothing of what is true.
const IDLE: &str = "mode modeh modeb determination set aleph_set noset aleph style_check set_prolog_flag \
    module encoding discontiguous multifile table abducible commutative symmetric lazy_evaluate positive_only";
/// Goals that change what is true.
const EFFECTS: &str = "assert asserta assertz retract retractall abolish if elif";

/// Some Prolog text and where it is from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub path: &'a Path,
    pub text: &'a str,
}

/// One clause of a source.
struct Place<'a> {
    path: &'a Path,
    line: u32,
    text: &'a str,
}

impl Place<'_> {
    fn quoted(&self) -> String {
        let words = self.text.split_whitespace().join(" ");
        let cut = if words.chars().count() > QUOTED { "…" } else { "" };
        format!("`{}{cut}`", words.chars().take(QUOTED).filter(|c| !c.is_control()).format(""))
    }

    fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::at_line(self.path, self.line, format!("{} {cause}", self.quoted()))
    }
}

/// How a file of examples gives their labels.
#[derive(Clone, Copy)]
pub enum Labels {
    /// As `pos(…)` and `neg(…)`. An example may go without if they are not `needed`.
    Wrapped { needed: bool },
    /// All have this one.
    All(bool),
}

pub struct Task<'s> {
    base: Base<'s>,
    operators: Operators,
    rules: Vec<Rule>,
    /// For each rule, the start of an error that names its clause.
    blames: Vec<Error>,
    examples: Vec<ExampleRecord>,
    /// The files that directives have loaded.
    pub consulted: Vec<PathBuf>,
    seen: FxHashSet<PathBuf>,
    /// Whether directives may load files.
    may_consult: bool,
    notes: Vec<String>,
}

impl<'s> Task<'s> {
    pub fn new(base: Base<'s>, may_consult: bool) -> Task<'s> {
        let (rules, blames, examples, consulted, seen, notes) = Default::default();
        Task { base, operators: Operators::standard(), rules, blames, examples, consulted, seen, may_consult, notes }
    }

    /// Reads facts, rules and directives.
    pub fn background(&mut self, source: Source, depth: usize) -> Result<(), Error> {
        self.seen.extend(source.path.canonicalize().ok().filter(|_| self.may_consult));
        self.each_clause(source, &mut |task, clause, place| match clause.call() {
            Some((":-" | "?-", [goal])) => task.directive(goal, place, Some(depth)),
            Some((":-", [head, body])) => task.rule(head, Some(body), place),
            Some(("-->" | "=>", [_, _])) => Err(place.error("is not Datalog: it is no plain clause")),
            Some(("," | ";", [_, _])) => Err(place.error("is no fact: end each fact with a full stop")),
            Some((name, args)) if clause.is_ground() => {
                task.base.fact(name, args);
                Ok(())
            }
            Some(_) => task.rule(clause, None, place),
            None => Err(place.error("is no fact and no rule")),
        })
    }

    /// Reads examples. `number` is the source's number in their origins.
    pub fn examples(&mut self, source: Source, number: u32, labels: Labels) -> Result<(), Error> {
        self.each_clause(source, &mut |task, clause, place| {
            let (atom, label) = match (clause.call(), labels) {
                (Some((":-" | "?-", [goal])), _) => return task.directive(goal, place, None),
                (_, Labels::All(label)) => (clause, Some(label)),
                (Some((name @ ("pos" | "neg"), [atom])), _) => (atom, Some(name == "pos")),
                (_, Labels::Wrapped { needed: false }) => (clause, None),
                _ => return Err(place.error("is no example: write pos(…) or neg(…)")),
            };
            let is_plain = |call: &(&str, &[Term])| atom.is_ground() && !matches!(call, (":-" | "," | ";", [_, _]));
            let Some((name, args)) = atom.call().filter(is_plain) else {
                return Err(place.error("is no example: an example is one predicate, without variables"));
            };
            task.examples.push(ExampleRecord {
                concept: task.base.symbols.text(name),
                scene: None,
                args: args.iter().map(|arg| task.base.constant(arg)).collect(),
                label: label.map(Symbol::boolean),
                meaning: None,
                quantifier: None,
                origin: Origin { source: number, line: place.line },
            });
            Ok(())
        })
    }

    /// Evaluates the rules. Returns the scene, its examples, and what to say aloud.
    pub fn finish(
        mut self,
        name: &str,
        origin: Origin,
    ) -> Result<(SceneRecord, Vec<ExampleRecord>, Vec<String>), Error> {
        self.base.add_structure();
        let derived = datalog::evaluate(&mut self.base, &self.rules).map_err(|(rule, cause)| {
            let Error { place, cause: start } = &self.blames[rule];
            Error { place: place.clone(), cause: format!("{start}{cause}") }
        })?;
        if !self.rules.is_empty() {
            self.notes.push(format!("the background rules add {derived} fact{}", if derived == 1 { "" } else { "s" }));
        }
        let name = self.base.symbols.text(name);
        self.examples.iter_mut().for_each(|example| example.scene = Some(name));
        let scene = scene::record(SceneRecord::new(name, origin), self.base, &self.examples, &mut self.notes);
        Ok((scene, self.examples, self.notes))
    }

    fn each_clause(
        &mut self,
        Source { path, text }: Source,
        take: &mut dyn FnMut(&mut Self, &Term, &Place) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let newline = if text.contains('\n') { b'\n' } else { b'\r' };
        let (mut clauses, mut line, mut counted) = (Clauses::new(text), 1, 0);
        let mut line_at = |offset: usize| {
            let passed = &text.as_bytes()[std::mem::replace(&mut counted, offset)..offset];
            line += passed.iter().filter(|&&byte| byte == newline).count() as u32;
            line
        };
        loop {
            match clauses.read(&self.operators) {
                Ok(Some((clause, span))) => {
                    take(self, &clause, &Place { path, line: line_at(span.start), text: &text[span] })?
                }
                Ok(None) => return Ok(()),
                Err((offset, cause)) => return Err(Error::at_line(path, line_at(offset), cause)),
            }
        }
    }

    fn rule(&mut self, head: &Term, body: Option<&Term>, place: &Place) -> Result<(), Error> {
        let rules = rule::compile(&mut self.base, head, body);
        self.rules.extend(rules.map_err(|cause| place.error(format!("is not Datalog: {cause}")))?);
        self.blames.resize(self.rules.len(), place.error("cannot be evaluated as Datalog: "));
        Ok(())
    }

    /// Obeys a directive. Only the background, which has a `depth`, may load files.
    fn directive(&mut self, goal: &Term, place: &Place, depth: Option<usize>) -> Result<(), Error> {
        let is_among = |names: &str, term: &Term| term.call().is_some_and(|(name, _)| names.split(' ').contains(&name));
        match goal.call() {
            Some((",", goals)) => goals.iter().try_for_each(|goal| self.directive(goal, place, depth))?,
            Some((
                "consult" | "reconsult" | "ensure_loaded" | "include" | "load_files" | "use_module",
                [files, ..],
            )) => self.consult(files, place, depth)?,
            None if matches!(goal, Term::List(..)) => self.consult(goal, place, depth)?,
            Some(("dynamic", [declared, ..])) => self.declare(declared),
            Some(("op", [Term::Number(Number::Whole(priority @ 0..=1200)), Term::Call(kind, _), names])) => {
                let names = names.parts().chain([names]).filter_map(Term::call);
                names.for_each(|(name, _)| self.operators.declare(*priority as u16, kind, name));
            }
            _ if is_among(IDLE, goal) => {}
            _ if goal.contains(&|term| is_among(EFFECTS, term)) => {
                return Err(place.error("would change the facts, and directives are not run: write the facts out"));
            }
            _ => {
                let note = place.error("is a directive, and was not run").to_string();
                self.notes.extend((self.notes.len() < 10 && !self.notes.contains(&note)).then_some(note));
            }
        }
        Ok(())
    }

    /// Defines each `name/arity` in a term, so that rules may call it though it has no facts.
    fn declare(&mut self, term: &Term) {
        if let Some(("/", [Term::Call(name, _), Term::Number(Number::Whole(arity @ 0..=255))])) = term.call() {
            self.base.define(name, *arity as usize);
        }
        term.parts().for_each(|part| self.declare(part));
    }

    fn consult(&mut self, files: &Term, place: &Place, depth: Option<usize>) -> Result<(), Error> {
        let name = match (files, files.call()) {
            (Term::List(files, None), _) => return files.iter().try_for_each(|file| self.consult(file, place, depth)),
            (_, Some(("library", [_]))) => return Ok(()),
            _ => file_name(files).ok_or_else(|| place.error("names no file"))?,
        };
        let Some(depth) = depth.filter(|_| self.may_consult) else {
            return Err(place.error("loads a file, which only the background of a task on disk may do"));
        };
        let folder = place.path.parent().unwrap_or(Path::new(""));
        let found = [folder.join(format!("{name}.pl")), folder.join(&name)].into_iter().find(|path| path.is_file());
        let path = found.ok_or_else(|| place.error(format!("loads {name:?}, but there is no such file")))?;
        if depth >= MAX_CONSULTED {
            return Err(place.error(format!("makes a chain of more than the limit of {MAX_CONSULTED} files")));
        }
        if path.canonicalize().is_ok_and(|path| self.seen.contains(&path)) {
            return Ok(());
        }
        self.consulted.push(path.clone());
        self.background(Source { path: &path, text: &text::read(&path)? }, depth + 1)
    }
}

/// The path that `'a/b.pl'`, `"a/b"` or `a/b` stands for.
fn file_name(term: &Term) -> Option<String> {
    match (term, term.call()) {
        (Term::Text(name), _) => Some(name.to_string()),
        (_, Some((name, []))) => Some(name.into()),
        (_, Some(("/", [folder, name]))) => Some(format!("{}/{}", file_name(folder)?, file_name(name)?)),
        _ => None,
    }
}
