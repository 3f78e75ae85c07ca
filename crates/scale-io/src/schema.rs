//! What a model remembers of how its training data was read. It holds names and kinds, never rows.

use std::collections::{BTreeMap, BTreeSet};

use scale_core::{Label, Name, Network, Property};
use serde::{Deserialize, Serialize};

/// How the training data was read, so that later data is read the same way.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Schema {
    /// How the data wrote false and true, for each concept whose labels were text such as `no` and `yes`.
    pub spellings: BTreeMap<Name, [Name; 2]>,
    /// The tables, sorted by name. A table that stands alone has an empty name.
    pub(crate) tables: Vec<TableSchema>,
    /// The concepts that a CoNLL file taught. Only their blanks are asked.
    pub(crate) token_concepts: Vec<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TableSchema {
    pub name: Name,
    pub shape: Shape,
    /// Sorted by name, but for the targets, which come last and in the order of the file.
    pub columns: Vec<(Name, Role)>,
}

/// What the rows of a table become.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Shape {
    /// Each row is an object.
    Objects,
    /// Each row is a tuple of what its foreign keys refer to, in the order given here.
    Tuples,
}

/// What a column is for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Role {
    /// `needed` says that some definition may read it.
    Attribute {
        kind: Kind,
        needed: bool,
    },
    Key,
    /// A foreign key, the fact that it becomes, and its place among the table's foreign keys.
    Link {
        table: Name,
        fact: Name,
        place: u32,
    },
    /// `values` are those of a choice; a concept that is true or false has none.
    Target {
        concept: Name,
        values: Vec<Name>,
    },
    Ignored,
}

/// What the cells of a column hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Kind {
    Number,
    Boolean,
    Date,
    Category,
    /// Numbers where they look like numbers, and otherwise categories.
    Mixed,
    /// Categories that are the first letters of the alphabet, such as grades, and so may have an order.
    Letters,
}

/// The attribute that holds a column of dates as a count of days.
pub(crate) fn in_days(attribute: &str) -> Name {
    format!("{attribute}_in_days").into()
}

/// The attribute that holds a column of letters as their places in the alphabet.
pub(crate) fn as_number(attribute: &str) -> Name {
    format!("{attribute}_as_number").into()
}

/// The attributes of objects that the small units of a network read.
pub fn attributes_read(network: &Network) -> BTreeSet<&Name> {
    let mut read = BTreeSet::new();
    for feature in network.concepts.iter().flat_map(|concept| concept.definition.features()) {
        feature.walk(&mut |feature| {
            for property in feature.properties() {
                if let Property::Attribute(_, name) = property {
                    read.insert(name);
                }
            }
        });
    }
    read
}

impl Schema {
    /// Records which columns of a lone table the network reads, so that later tables may lack the others.
    pub fn fit(&mut self, network: &Network) {
        let read = attributes_read(network);
        let any_wide = network.concepts.iter().any(|concept| concept.definition.wide().is_some());
        for (name, role) in self.tables.iter_mut().filter(|table| table.name.is_empty()).flat_map(|t| &mut t.columns) {
            if let Role::Attribute { needed, .. } = role {
                *needed = any_wide
                    || &**name == "type"
                    || [name, &in_days(name), &as_number(name)].iter().any(|n| read.contains(n));
            }
        }
    }

    /// A concept's label as the training data spelled it.
    pub fn spell(&self, concept: &str, label: &Label) -> Label {
        match (label, self.spellings.get(concept)) {
            (Label::Truth(truth), Some(spelling)) => Label::Choice(spelling[usize::from(*truth)].clone()),
            _ => label.clone(),
        }
    }
}
