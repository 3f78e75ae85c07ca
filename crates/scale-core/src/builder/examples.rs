//! Gathers the examples of one concept, and numbers their arguments and labels.

use super::scenes::Numbering;
use super::{ExampleRecord, Fault, Symbol, Symbols};
use crate::{Examples, Label, MAX_ARITY, Name, Origin, Quantifier, Tuples, Value};

/// The examples of one concept, in the order given.
#[derive(Debug)]
pub(super) struct Group {
    arity: usize,
    quantifier: Option<(Quantifier, Origin)>,
    meanings: Vec<Symbol>,
    rows: Vec<Row>,
    args: Vec<Symbol>,
}

#[derive(Debug)]
struct Row {
    scene: Option<Symbol>,
    label: Option<Symbol>,
    origin: Origin,
    position: u32,
}

impl Group {
    pub fn like(example: &ExampleRecord) -> Group {
        Group { arity: example.args.len(), quantifier: None, meanings: Vec::new(), rows: Vec::new(), args: Vec::new() }
    }

    #[inline]
    pub fn push(&mut self, example: &ExampleRecord, position: u32, symbols: &Symbols) -> Result<(), Fault> {
        let &ExampleRecord { concept, scene, label, origin, meaning, quantifier, ref args } = example;
        let fault = |cause: String| Fault::new(origin, format!("concept {:?} {cause}", symbols.name(concept)));
        if args.len() > MAX_ARITY {
            return Err(fault(format!("has {} arguments, and the most is {MAX_ARITY}", args.len())));
        } else if args.len() != self.arity {
            let fault = fault(format!("has arity {} here, but {}", args.len(), self.arity));
            return Err(fault.against(self.rows.first().map_or(origin, |first| first.origin)));
        } else if let Some(quantifier) = quantifier {
            let (declared, other) = *self.quantifier.get_or_insert((quantifier, origin));
            if declared != quantifier {
                return Err(fault("declares another quantifier".into()).against(other));
            }
        }
        self.meanings.extend(meaning);
        self.rows.push(Row { scene, label, origin, position });
        args.iter().for_each(|&arg| self.args.push(arg));
        Ok(())
    }

    pub fn number(self, concept: Symbol, numbering: &Numbering) -> Result<Examples, Fault> {
        let ranks = &numbering.ranks;
        let values = self.values(concept, numbering)?;
        let index = |label| values.partition_point(|&value| ranks.of(value) < ranks.of(label)) as u32;
        let label = |&value: &Symbol| match ranks.symbols[value] {
            Value::Boolean(truth) => Label::Truth(truth),
            _ => Label::Choice(ranks.symbols.name(value)),
        };
        let examples = Examples {
            name: ranks.symbols.name(concept),
            // The first in sorted order, so that the order of the lines does not matter.
            meaning: self.meanings.iter().min_by_key(|&&text| ranks.of(text)).map(|&text| ranks.symbols.name(text)),
            quantifier: self.quantifier.map(|(quantifier, _)| quantifier),
            values: values.iter().map(label).collect(),
            tuples: self.tuples(numbering)?,
            labels: self.rows.iter().map(|row| row.label.map_or(Examples::UNLABELLED, index)).collect(),
            origins: self.rows.iter().map(|row| row.origin).collect(),
            positions: self.rows.iter().map(|row| row.position).collect(),
        };
        drop(self);
        Ok(examples.sorted())
    }

    /// The possible labels, sorted.
    fn values(&self, concept: Symbol, numbering: &Numbering) -> Result<Vec<Symbol>, Fault> {
        let booleans = [false, true].map(Symbol::boolean);
        let labelled = || self.rows.iter().filter_map(|row| Some((row.label?, row.origin)));
        let first = |boolean| labelled().find(|(label, _)| booleans.contains(label) == boolean).map(|found| found.1);
        match (first(true), first(false)) {
            (_, None) => Ok(booleans.to_vec()),
            (None, Some(_)) => {
                let mut values: Vec<Symbol> = labelled().map(|(label, _)| label).collect();
                values.sort_unstable_by_key(|&value| numbering.ranks.of(value));
                values.dedup();
                Ok(values)
            }
            (Some(boolean), Some(text)) => {
                let (here, there) = if text > boolean { ("text", "boolean") } else { ("boolean", "text") };
                let name = numbering.ranks.symbols.name(concept);
                let cause = format!("concept {name:?} has a {here} label here, but a {there} label");
                Err(Fault::new(boolean.max(text), cause).against(boolean.min(text)))
            }
        }
    }

    fn tuples(&self, numbering: &Numbering) -> Result<Tuples, Fault> {
        let name = |symbol| numbering.ranks.symbols.name(symbol);
        let column = || Vec::with_capacity(self.rows.len());
        let mut tuples = Tuples { scenes: column(), places: (0..self.arity).map(|_| column()).collect() };
        for (at, row) in self.rows.iter().enumerate() {
            let fault = |cause| Fault::new(row.origin, cause);
            let scene = numbering.scene(row.scene).ok_or_else(|| match row.scene {
                Some(scene) => {
                    let hint = lookalike(&name(scene), numbering.scene_names());
                    fault(format!("there is no scene {:?}{hint}", name(scene)))
                }
                None => fault(format!("the example must name one of the {} scenes", numbering.scene_count())),
            })?;
            tuples.scenes.push(scene);
            for (place, &arg) in tuples.places.iter_mut().zip(&self.args[at * self.arity..]) {
                place.push(numbering.argument(scene, arg).ok_or_else(|| {
                    let hint = lookalike(&name(arg), numbering.object_names(scene));
                    let scene = row.scene.map_or(String::new(), |scene| format!(" in scene {:?}", name(scene)));
                    fault(format!("there is no object {:?}{scene}{hint}", name(arg)))
                })?);
            }
        }
        Ok(tuples)
    }
}

/// The most names among which a lookalike is sought.
const LOOKALIKES: usize = 2000;

/// A remark on a name that differs from `wanted` only in case, spacing, punctuation or the encoding of its accents.
fn lookalike(wanted: &str, names: impl Iterator<Item = Name>) -> String {
    // An accented letter is left out, whether it is one character or is followed by a combining mark.
    let skeleton = |name: &str| -> String {
        let accented = |at: usize| name[at + 1..].starts_with(|c| ('\u{300}'..='\u{36f}').contains(&c));
        let kept = name.char_indices().filter(|&(at, c)| if c.is_ascii() { !accented(at) } else { c > '\u{36f}' });
        kept.map(|(_, c)| c).filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
    };
    let own = skeleton(wanted);
    let found = names.take(LOOKALIKES).find(|name| !own.is_empty() && skeleton(name) == own);
    found.map_or(String::new(), |name| format!(", though there is {name:?}: case, spaces and accents must match"))
}
