//! What a wide unit can read about a tuple.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{ConceptId, Name, Value};

/// The value of a [`Reading`], as a small number.
pub type Symbol = u32;

/// A part or a summary of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum View {
    /// The value itself.
    Whole,
    /// A text in lower case.
    Lower,
    /// The first characters of a text, in lower case.
    Prefix(u8),
    /// The last characters of a text, in lower case.
    Suffix(u8),
    /// A text with each run of capitals as `X`, of other letters as `x` and of digits as `9`.
    Shape,
    /// The band that a number falls in. The source's values are the bands' lower ends.
    Band,
    /// Each word of a text, in lower case. A template that reads nothing else weighs every word that the text has.
    Words,
}

impl View {
    /// Writes this view of `text` over `seen`.
    pub fn write(self, text: &str, seen: &mut String) {
        let lower = text.chars().flat_map(char::to_lowercase);
        let class = |c: char| match c {
            _ if c.is_uppercase() => 'X',
            _ if c.is_alphabetic() => 'x',
            _ if c.is_numeric() => '9',
            _ => c,
        };
        seen.clear();
        match self {
            View::Whole | View::Band => seen.push_str(text),
            View::Lower | View::Words => seen.extend(lower),
            View::Prefix(length) => seen.extend(lower.take(length.into())),
            View::Suffix(length) => seen.extend(lower.clone().skip(lower.count().saturating_sub(length.into()))),
            View::Shape => seen.extend(text.chars().map(class).dedup()),
        }
    }

    /// Gives `visit` this view of `text`, or of each of its different words. `seen` is room to write in.
    pub fn each(self, text: &str, seen: &mut String, mut visit: impl FnMut(&str)) {
        self.write(text, seen);
        match self {
            View::Words => {
                seen.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).unique().for_each(visit)
            }
            _ => visit(seen),
        }
    }
}

/// Where a [`Source`] finds an object's value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum SourceKind {
    /// In an attribute of the object.
    Attribute(Name, View),
    /// In an attribute of its scene.
    Scene(Name, View),
    /// In the answer of a wide concept of one argument.
    Answer(ConceptId),
}

/// Something that each object has, and the values of it that a unit tells apart.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// Where it is found.
    pub kind: SourceKind,
    /// The values, sorted. `values[i]` has the symbol [`Source::FIRST`]` + i`.
    pub values: Vec<Value>,
}

impl Source {
    /// The symbol read where a path leads to no object.
    pub const NOWHERE: Symbol = 0;
    /// The symbol of an object that has no value.
    pub const UNKNOWN: Symbol = 1;
    /// The symbol of any value that is not listed.
    pub const RARE: Symbol = 2;
    /// The symbol of the first listed value.
    pub const FIRST: Symbol = 3;

    /// Whether it gives an object any number of values: the words of a text.
    pub fn is_words(&self) -> bool {
        matches!(self.kind, SourceKind::Attribute(_, View::Words) | SourceKind::Scene(_, View::Words))
    }

    /// The listed value that a symbol stands for.
    pub fn value(&self, symbol: Symbol) -> Option<&Value> {
        self.values.get(symbol.checked_sub(Source::FIRST)? as usize)
    }
}

/// A relation that leads from an object to at most one other.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Link {
    /// A given fact of two arguments.
    Fact(Name),
    /// A wide concept that is decoded as a tree.
    Tree(ConceptId),
}

/// Which way a [`Step`] follows its link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Way {
    /// To the object that this one links to.
    Forward,
    /// To the first of the objects that link to this one.
    First,
    /// To the last of them.
    Last,
}

/// A move from one object to another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Step {
    /// What is followed.
    pub link: Link,
    /// In which direction.
    pub way: Way,
}

/// An argument, or an object reached from one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    /// The argument.
    pub arg: u8,
    /// The steps taken from it.
    pub path: Vec<Step>,
}

/// One value of a tuple. A number that names a source is an index into the unit's sources.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Reading {
    /// A source's value at a place.
    At(Place, u16),
    /// On which side of the first place the second lies in their chain: see [`Reading::offset`].
    Side(Place, Place),
    /// How far the second place lies from the first in their chain: see [`Reading::offset`].
    Offset(Place, Place),
    /// How many objects between the first two arguments have this symbol of a source, up to [`Reading::MANY`].
    Between(u16, Symbol),
    /// How many objects between the first two arguments have the same value of a source as this argument, up to
    /// [`Reading::MANY`].
    Alike(u16, u8),
    /// How the first two arguments are related in a tree, as an index into [`Reading::KIN`].
    Kin(ConceptId),
}

impl Reading {
    /// The count that stands for itself and all higher.
    pub const MANY: Symbol = 2;

    /// The least distance of each band of [`Reading::Offset`].
    pub const DISTANCES: [u32; 8] = [1, 2, 3, 4, 5, 7, 11, 21];

    /// What the second argument is to the first, for each symbol of [`Reading::Kin`].
    pub const KIN: [&str; 7] = ["unrelated", "parent", "child", "grandparent", "sibling", "itself", "itself, the root"];

    /// The symbol of an offset. Zero is kept for places in no common chain; 1 is the same object; then come the bands
    /// of [`Reading::DISTANCES`], each first ahead and then behind. [`Reading::Side`] has one band.
    #[inline]
    pub fn offset(offset: i64, bands: usize) -> Symbol {
        let band = Reading::DISTANCES[..bands].iter().filter(|&&least| u64::from(least) <= offset.unsigned_abs());
        2 * band.count() as Symbol + Symbol::from(offset <= 0)
    }

    /// One more than its highest symbol.
    pub fn radix(&self, sources: &[Source]) -> Symbol {
        match self {
            Reading::At(_, source) => Source::FIRST + sources[usize::from(*source)].values.len() as Symbol,
            Reading::Side(..) => 4,
            Reading::Offset(..) => 2 + 2 * Reading::DISTANCES.len() as Symbol,
            Reading::Between(..) | Reading::Alike(..) => Reading::MANY + 1,
            Reading::Kin(_) => Reading::KIN.len() as Symbol,
        }
    }

    /// The source that it reads.
    pub fn source(&self) -> Option<u16> {
        match self {
            Reading::At(_, source) | Reading::Between(source, _) | Reading::Alike(source, _) => Some(*source),
            _ => None,
        }
    }

    /// The same reading of another source.
    pub fn with_source(&self, source: u16) -> Reading {
        match self {
            Reading::At(place, _) => Reading::At(place.clone(), source),
            Reading::Between(_, symbol) => Reading::Between(source, *symbol),
            Reading::Alike(_, arg) => Reading::Alike(source, *arg),
            _ => self.clone(),
        }
    }

    /// The places that it names.
    pub fn places(&self) -> Vec<&Place> {
        match self {
            Reading::At(place, _) => vec![place],
            Reading::Side(from, to) | Reading::Offset(from, to) => vec![from, to],
            _ => Vec::new(),
        }
    }

    /// The trees whose links it follows.
    pub fn trees(&self) -> Vec<ConceptId> {
        let tree = |step: &Step| if let Link::Tree(id) = step.link { Some(id) } else { None };
        match self {
            Reading::Kin(id) => vec![*id],
            _ => self.places().into_iter().flat_map(|place| &place.path).filter_map(tree).collect(),
        }
    }

    pub(super) fn renumber(&mut self, renumber: &dyn Fn(ConceptId) -> ConceptId) {
        let places = match self {
            Reading::At(place, _) => vec![place],
            Reading::Side(from, to) | Reading::Offset(from, to) => vec![from, to],
            Reading::Kin(id) => return *id = renumber(*id),
            Reading::Between(..) | Reading::Alike(..) => return,
        };
        for step in places.into_iter().flat_map(|place| &mut place.path) {
            if let Link::Tree(id) = &mut step.link {
                *id = renumber(*id);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn views_count_characters_and_not_bytes() {
        let view = |view: View| {
            let mut seen = String::new();
            view.write("Ärger-42Ü", &mut seen);
            seen
        };
        let views = [View::Lower, View::Prefix(2), View::Suffix(2), View::Suffix(20), View::Shape];
        assert_eq!(views.map(view), ["ärger-42ü", "är", "2ü", "ärger-42ü", "Xx-9X"]);
    }

    #[test]
    fn offsets_fall_into_bands_on_each_side() {
        assert_eq!(
            [0, 1, -1, 5, 6, -7, 99, -99].map(|offset| Reading::offset(offset, 8)),
            [1, 2, 3, 10, 10, 13, 16, 17]
        );
        assert_eq!([0, 9, -9].map(|offset| Reading::offset(offset, 1)), [1, 2, 3]);
    }
}
