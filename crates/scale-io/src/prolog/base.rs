//! The ground facts of a task, in symbols.

use rustc_hash::{FxHashMap, FxHashSet};
use scale_core::{Number, Symbol, Symbols};

use super::term::Term;

/// The facts of one predicate.
pub struct Table {
    pub name: Symbol,
    pub arity: usize,
    /// The arguments of its facts, one after another.
    pub cells: Vec<Symbol>,
    pub len: usize,
    /// Whether a fact, a rule or a declaration speaks for it, and not only a call.
    pub is_defined: bool,
}

impl Table {
    pub fn row(&self, row: usize) -> &[Symbol] {
        &self.cells[row * self.arity..][..self.arity]
    }

    pub fn push(&mut self, row: &[Symbol]) {
        self.cells.extend(row);
        self.len += 1;
    }
}

pub struct Base<'s> {
    pub symbols: &'s mut Symbols,
    pub tables: Vec<Table>,
    places: FxHashMap<(Symbol, usize), usize>,
    /// What lists and compound terms are made of, as facts of Prolog's own predicates.
    structure: Vec<(&'static str, Vec<Symbol>)>,
    opened: FxHashSet<Symbol>,
}

impl<'s> Base<'s> {
    pub fn new(symbols: &'s mut Symbols) -> Base<'s> {
        let (tables, places, structure, opened) = Default::default();
        Base { symbols, tables, places, structure, opened }
    }

    /// The place of a predicate's table, which is added if it is new.
    pub fn table(&mut self, name: &str, arity: usize) -> usize {
        let name = self.symbols.text(name);
        *self.places.entry((name, arity)).or_insert_with(|| {
            self.tables.push(Table { name, arity, cells: Vec::new(), len: 0, is_defined: false });
            self.tables.len() - 1
        })
    }

    /// The same, for a predicate that is being defined.
    pub fn define(&mut self, name: &str, arity: usize) -> usize {
        let table = self.table(name, arity);
        self.tables[table].is_defined = true;
        table
    }

    /// A predicate as `name/arity`.
    pub fn indicator(&self, table: usize) -> String {
        format!("{}/{}", self.symbols.name(self.tables[table].name), self.tables[table].arity)
    }

    /// Adds a fact whose arguments are ground.
    pub fn fact(&mut self, name: &str, args: &[Term]) {
        let table = self.define(name, args.len());
        for arg in args {
            let symbol = self.constant(arg);
            self.tables[table].cells.push(symbol);
        }
        self.tables[table].len += 1;
    }

    /// The symbol of a ground term. An atom that looks like some other term keeps its quotes, and so stays apart.
    pub fn constant(&mut self, term: &Term) -> Symbol {
        match term {
            Term::Number(number) => self.symbols.number(*number),
            Term::Call(name, args) if args.is_empty() && !name.ends_with([')', ']', '"', '\'']) => {
                self.symbols.text(name)
            }
            _ => {
                let whole = self.symbols.text(&term.to_string());
                if self.opened.insert(whole) {
                    self.open(whole, term);
                }
                whole
            }
        }
    }

    fn open(&mut self, whole: Symbol, term: &Term) {
        let parts: Vec<Symbol> = term.parts().map(|part| self.constant(part)).collect();
        let mut number = |n: usize| self.symbols.number(Number::Whole(n as i64));
        let size = number(parts.len());
        match term {
            Term::List(_, None) => {
                self.structure.extend(parts.iter().map(|&item| ("member", vec![item, whole])));
                self.structure.push(("length", vec![whole, size]));
            }
            Term::Call(name, args) if !args.is_empty() => {
                self.structure.extend((1..).zip(parts).map(|(at, arg)| ("arg", vec![number(at), whole, arg])));
                self.structure.push(("functor", vec![whole, self.symbols.text(name), size]));
            }
            _ => {}
        }
    }

    /// Adds the facts about the lists and compound terms met so far, but for predicates that the task defines itself.
    pub fn add_structure(&mut self) {
        let mut ours = FxHashSet::default();
        for (name, row) in std::mem::take(&mut self.structure) {
            let at = self.table(name, row.len());
            if !std::mem::replace(&mut self.tables[at].is_defined, true) {
                ours.insert(at);
            }
            if ours.contains(&at) {
                self.tables[at].push(&row);
            }
        }
    }
}
