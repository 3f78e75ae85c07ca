//! One table, from one file or several, gathered by column.

use std::fmt::Display;
use std::hash::BuildHasher;

use csv::StringRecord;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;
use scale_core::{Column, Label, Name, Origin};

use super::cells::Cells;
use super::names;
use super::rows::{Rows, Source, clean};
use crate::schema::{Kind, Role, Shape, TableSchema};
use crate::{Error, Purpose};

/// The cells parsed at a time: few enough to stay in a core's cache while each column takes its own.
const BATCH: usize = 1 << 15;

pub struct Sheet {
    /// Empty for a table that stands alone.
    pub name: Name,
    pub shape: Option<Shape>,
    pub fields: Vec<Field>,
    pub files: Vec<Source>,
    /// Where each row came from.
    pub origins: Vec<Origin>,
}

/// One column.
#[derive(Default)]
pub struct Field {
    /// Its name in the model.
    pub name: Name,
    /// Its place in each file, or nothing if only the model has it.
    pub places: Vec<usize>,
    /// What it is for, once that has been said or inferred.
    pub role: Option<Role>,
    /// Whether the role is the model's.
    pub remembered: bool,
    /// Whether the user said that its cells are categories.
    pub categorical: bool,
    pub cells: Cells,
    /// The meaning of its cells, under the name of each attribute that it gives. A key or a link gives its names.
    pub columns: Vec<(Name, Column)>,
    /// For a target: the possible labels, sorted, and each row's index into them.
    pub labels: (Vec<Label>, Vec<u32>),
}

impl Field {
    pub fn is_present(&self) -> bool {
        !self.places.is_empty()
    }

    pub fn is_target(&self) -> bool {
        self.role.as_ref().is_some_and(Role::is_target)
    }

    /// The table that it refers to, and its place among the foreign keys.
    pub fn link(&self) -> Option<(&Name, u32)> {
        if let Some(Role::Link { table, place, .. }) = &self.role { Some((table, *place)) } else { None }
    }

    /// Whether its cells are to be read.
    pub fn is_wanted(&self, purpose: Purpose) -> bool {
        match self.role {
            _ if !self.is_present() => false,
            Some(Role::Ignored) => false,
            Some(Role::Attribute { needed: false, .. }) => matches!(purpose, Purpose::Learn | Purpose::Inspect),
            Some(Role::Target { .. }) => purpose != Purpose::Predict,
            _ => true,
        }
    }
}

impl Sheet {
    /// The table with the columns of `files`, which are not read yet.
    pub fn new(name: Name, files: Vec<Source>) -> Result<Sheet, Error> {
        let place = |column: &Name, file: &Source, other: &Source| {
            let missing = || format!("there is no column {column:?}, as there is in {}", other.path.display());
            let place = names::find(file.layout.header.iter().map(|name| &**name), column);
            place.ok_or_else(|| Error::in_file(&file.path, missing()))
        };
        let (first, others) = (&files[0], &files[1..]);
        for file in others {
            file.layout
                .header
                .iter()
                .filter(|name| !name.is_empty())
                .try_for_each(|name| place(name, first, file).map(drop))?;
        }
        let field = |(at, name): (usize, &Name)| {
            let places =
                [Ok(at)].into_iter().chain(others.iter().map(|file| place(name, file, first))).try_collect()?;
            Ok(Field { name: name.clone(), places, ..Field::default() })
        };
        let fields = first
            .layout
            .header
            .iter()
            .enumerate()
            .filter(|(_, name)| !name.is_empty())
            .map(field)
            .collect::<Result<_, Error>>()?;
        Ok(Sheet { name, shape: None, fields, files, origins: Vec::new() })
    }

    pub fn read(&mut self, purpose: Purpose, notes: &mut Vec<String>) -> Result<(), Error> {
        for field in &mut self.fields {
            field.cells.verbatim = match &field.role {
                Some(Role::Attribute { kind, .. }) => !matches!(kind, Kind::Number | Kind::Mixed),
                role => field.categorical || role.as_ref().is_some_and(Role::is_target),
            };
        }
        let mut wanted = self.fields.iter_mut().filter(|field| field.is_wanted(purpose)).collect_vec();
        for (at, file) in self.files.iter_mut().enumerate() {
            if purpose == Purpose::Predict {
                file.keep()?;
            }
            let unnamed = file.layout.header.iter().positions(|name| name.is_empty());
            notes.extend(
                unnamed.map(|at| format!("{}: ignoring column {}, which has no name", file.path.display(), at + 1)),
            );
            let (source, points) = (file.number, file.layout.separator == b',');
            let size = BATCH.div_ceil(file.layout.header.len()).max(16);
            let (mut current, mut next, mut count) = (Vec::<StringRecord>::new(), Vec::new(), 0);
            let mut rows = file.rows();
            loop {
                let gather = |field: &mut &mut Field| {
                    current[..count].iter().for_each(|row| field.cells.push(clean(&row[field.places[at]]), points));
                };
                let parse = || fill(&mut rows, &mut next, size, |line| self.origins.push(Origin { source, line }));
                count = rayon::join(parse, || wanted.par_iter_mut().for_each(gather)).0?;
                if count == 0 {
                    break;
                }
                std::mem::swap(&mut current, &mut next);
            }
            notes.extend(rows.notes);
        }
        Ok(())
    }

    pub fn key(&self) -> Option<&Field> {
        self.fields.iter().find(|field| field.role == Some(Role::Key) && !field.columns.is_empty())
    }

    /// The foreign keys, in their order.
    pub fn links(&self) -> Vec<&Field> {
        self.fields.iter().filter(|field| field.link().is_some()).sorted_by_key(|f| f.link().map(|l| l.1)).collect()
    }

    pub fn targets(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| field.is_target())
    }

    /// The first file.
    pub fn place(&self) -> String {
        self.files[0].path.display().to_string()
    }

    /// The file and line of a row.
    pub fn locate(&self, row: usize) -> String {
        let Origin { source, line } = self.origins[row];
        let file = self.files.iter().find(|file| file.number == source).unwrap_or(&self.files[0]);
        format!("{}:{line}", file.path.display())
    }

    pub fn error(&self, cause: impl Display) -> Error {
        Error { place: self.place(), cause: cause.to_string() }
    }

    pub fn error_at(&self, row: usize, cause: impl Display) -> Error {
        Error { place: self.locate(row), cause: cause.to_string() }
    }

    /// The rows in the order in which they are numbered, when there is no key.
    ///
    /// For learning, that order follows from their contents. So the model does not depend on the order of the file, and
    /// the number of a row gives nothing away in a file that is sorted by its target.
    pub fn numbering(&self, purpose: Purpose) -> Vec<u32> {
        let mut hashes = vec![0_u64; self.origins.len()];
        if purpose == Purpose::Learn {
            let mix = |hash: &mut u64, code: u32| *hash = FxBuildHasher.hash_one((*hash, code, *hash >> 32));
            for field in self.fields.iter().sorted_by_cached_key(|field| field.name.to_lowercase()) {
                for (_, column) in &field.columns {
                    hashes.iter_mut().zip(0..).for_each(|(hash, row)| mix(hash, column.code(row)));
                }
                hashes.iter_mut().zip(&field.labels.1).for_each(|(hash, &label)| mix(hash, label));
            }
        }
        hashes.into_iter().zip(0..).sorted_unstable().map(|(_, row)| row).collect()
    }

    pub fn schema(&self) -> TableSchema {
        let columns = self.fields.iter().filter_map(|field| Some((field.name.clone(), field.role.clone()?)));
        let columns =
            columns.sorted_by_key(|(name, role)| (role.is_target(), (!role.is_target()).then(|| name.clone())));
        TableSchema { name: self.name.clone(), shape: self.shape.unwrap_or(Shape::Objects), columns: columns.collect() }
    }
}

/// Reads up to `size` rows into the start of `batch`, whose buffers are reused, and counts them.
fn fill(
    rows: &mut Rows,
    batch: &mut Vec<StringRecord>,
    size: usize,
    mut at_line: impl FnMut(u32),
) -> Result<usize, Error> {
    for count in 0..size {
        batch.resize_with(batch.len().max(count + 1), StringRecord::new);
        let Some(line) = rows.next(&mut batch[count])? else { return Ok(count) };
        at_line(line);
    }
    Ok(size)
}
