//! Reads CoNLL-U and CoNLL-2000, and prints them back with their blanks filled in.
//!
//! A sentence is a scene, named by its `sent_id` or else by its number. A token is an object named by its number, with
//! the attribute `form`, and the fact `next` leads from each to the one after. CoNLL-2000 teaches the choices `tag` and
//! `chunk`. CoNLL-U teaches the choices `upos` and `deprel`, and `head(A,B)`: that B is the head of A.
//!
//! Except in learning, a value that the file gives is also an observation: an attribute of its concept's name, or for
//! a head a fact, in which a root is its own head.

mod fill;
mod parse;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use scale_core::wide::Wide;
use scale_core::{DataBuilder, ExampleRecord, Origin, SceneRecord, Symbol};

use crate::{Dataset, Error, Format, Purpose, Request, text};
use fill::{Blank, Blanks, Wanted};
pub use parse::{Dialect, Sentence, Token};

/// Universal Dependencies: ten columns, of which FORM, UPOS, HEAD and DEPREL are read.
pub const CONLLU: Format = Format {
    name: "conllu",
    recognises: |path| text::has_extension(path, &["conllu"]),
    read: |request| read(request, Dialect::Universal),
};

/// The chunking task of CoNLL-2000: word, tag and chunk.
pub const CONLL2000: Format = Format {
    name: "conll2000",
    recognises: |path| text::has_extension(path, &["conll2000"]),
    read: |request| read(request, Dialect::Chunks),
};

/// The concept that holds of a token and its head.
pub const HEAD: &str = "head";

fn read(request: &Request, dialect: Dialect) -> Result<Dataset, Error> {
    let mut reader = Reader { request, dialect, builder: DataBuilder::new(), names: BTreeSet::new() };
    let mut files = Vec::new();
    for path in &request.paths {
        let (text, source) = (text::read(path)?, reader.builder.source(path.display().to_string()));
        let (mut blanks, before) = (Vec::new(), reader.names.len());
        for sentence in dialect.sentences(&text) {
            let sentence = sentence.map_err(|(line, cause)| Error::at_line(path, line, cause))?;
            let scene = reader.scene(&sentence, source);
            match request.purpose {
                Purpose::Predict => blanks.push(reader.ask(&sentence, &scene)),
                _ => reader.teach(&sentence, &scene),
            }
            reader.builder.scene_record(scene);
        }
        if reader.names.len() == before {
            return Err(Error::in_file(path, "the file has no sentence"));
        }
        files.push((text, blanks));
    }
    let mut dataset = Dataset::from(reader.builder.finish()?);
    dataset.schema.token_concepts = dataset.data.concepts.iter().map(|examples| examples.name.clone()).collect();
    dataset.form = (request.purpose == Purpose::Predict).then(|| Box::new(Blanks { dialect, files }) as _);
    Ok(dataset)
}

struct Reader<'a> {
    request: &'a Request,
    dialect: Dialect,
    builder: DataBuilder,
    names: BTreeSet<String>,
}

impl Reader<'_> {
    fn scene(&mut self, sentence: &Sentence, source: u32) -> SceneRecord {
        let number = self.names.len() + 1;
        let mut name = sentence.id.map_or_else(|| number.to_string(), str::to_owned);
        while !self.names.insert(name.clone()) {
            name = format!("{name}#{number}");
        }
        let symbols = self.builder.symbols();
        let mut scene = SceneRecord::new(symbols.text(&name), Origin { source, line: sentence.tokens[0].line });
        let [form, next, head] = ["form", "next", HEAD].map(|name| symbols.text(name));
        let choices = self.dialect.choices().map(|name| symbols.text(name));
        let objects: Vec<Symbol> = (1..=sentence.tokens.len() as i64).map(|id| symbols.number(id.into())).collect();
        objects.windows(2).for_each(|pair| scene.fact(next, pair));
        for (token, &object) in sentence.tokens.iter().zip(&objects) {
            scene.cells.push([object, form, symbols.text(token.form)]);
            if self.request.purpose != Purpose::Learn {
                let given = choices.into_iter().zip(token.choices).filter_map(|(name, value)| Some((name, value?)));
                scene.cells.extend(given.map(|(name, value)| [object, name, symbols.text(value)]));
                token
                    .head
                    .iter()
                    .for_each(|id| scene.fact(head, &[object, id.checked_sub(1).map_or(object, |at| objects[at])]));
            }
        }
        scene.objects = objects;
        scene
    }

    /// The concept of that name, unless the model in hand was not taught it.
    fn concept(&mut self, name: &str) -> Option<Symbol> {
        let taught = &self.request.schema.token_concepts;
        let wanted = self.request.purpose == Purpose::Learn || taught.is_empty() || taught.iter().any(|t| **t == *name);
        wanted.then(|| self.builder.symbols().text(name))
    }

    fn example(&mut self, concept: Symbol, scene: &SceneRecord, line: u32, args: &[usize], label: Option<Symbol>) {
        let (args, origin) = (args.iter().map(|&at| scene.objects[at]).collect(), Origin { line, ..scene.origin });
        let example =
            ExampleRecord { concept, scene: Some(scene.name), args, label, meaning: None, quantifier: None, origin };
        self.builder.example_record(&example);
    }

    /// Adds an example for each value given. A whole tree implies what is no head, so there only a token's neighbours
    /// are listed as such.
    fn teach(&mut self, sentence: &Sentence, scene: &SceneRecord) {
        let (choices, head) = (self.dialect.choices().map(|name| self.concept(name)), self.concept(HEAD));
        let reach = if sentence.tokens.iter().all(|token| token.head.is_some()) { 2 } else { Wide::LONGEST_TREE };
        for (at, token) in sentence.tokens.iter().enumerate() {
            for (concept, value) in choices.into_iter().zip(token.choices).filter_map(|(c, value)| c.zip(value)) {
                let label = self.builder.symbols().text(value);
                self.example(concept, scene, token.line, &[at], Some(label));
            }
            let Some((concept, parent)) = head.zip(token.head.map(|id| id.checked_sub(1))) else { continue };
            for other in nearby(at, reach, scene.objects.len()).filter(|&other| Some(other) != parent).chain(parent) {
                self.example(concept, scene, token.line, &[at, other], Some(Symbol::boolean(Some(other) == parent)));
            }
        }
    }

    /// Adds an example without a label for each blank, and for a head one for each token that it may be.
    fn ask(&mut self, sentence: &Sentence, scene: &SceneRecord) -> Vec<Blank> {
        let choices = self.dialect.choices().map(|name| self.concept(name));
        let head = self.concept(HEAD).filter(|_| self.dialect == Dialect::Universal);
        let mut blanks = Vec::new();
        for (at, token) in sentence.tokens.iter().enumerate() {
            let mut ask_choice = |which: usize| {
                let (concept, position) =
                    (choices[which].filter(|_| token.choices[which].is_none())?, self.builder.example_count());
                self.example(concept, scene, token.line, &[at], None);
                Some(position)
            };
            let (choices, first) = ([ask_choice(0), ask_choice(1)], self.builder.example_count());
            let head = match (token.head, head) {
                (Some(id), _) => Wanted::Given(id),
                (None, None) => Wanted::Untaught,
                (None, Some(concept)) => {
                    for other in nearby(at, Wide::LONGEST_TREE, scene.objects.len()) {
                        self.example(concept, scene, token.line, &[at, other], None);
                    }
                    Wanted::Asked(first)
                }
            };
            blanks.push(Blank { cells: token.cells, choices, head, is_root: token.choices[1] == Some(fill::ROOT) });
        }
        blanks
    }
}

/// The other tokens less than `reach` away from the one `at`, among `count`.
fn nearby(at: usize, reach: usize, count: usize) -> impl Iterator<Item = usize> {
    (at.saturating_sub(reach - 1)..count.min(at + reach)).filter(move |&other| other != at)
}
