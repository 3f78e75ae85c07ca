//! A table that stands alone: one scene, with an object for each row, built column by column.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use scale_core::{Column, Data, Examples, Name, Number, Tuples, World};

use super::sheet::{Field, Sheet};
use crate::Purpose;
use crate::schema::Role;

pub const SCENE: &str = "table";

pub fn data(mut sheet: Sheet, sources: Vec<Name>, purpose: Purpose) -> Data {
    let count = sheet.origins.len() as u32;
    // The row of each object, and the objects' names.
    let (rows, names) = match sheet.key().map(|key| &key.columns[0].1) {
        Some(key) => {
            let rows = (0..count).sorted_unstable_by_key(|&row| key.code(row)).collect_vec();
            let names = key.clone().pick(&rows);
            (rows, names)
        }
        None => {
            let (codes, numbers) =
                (0..count).map(|at| (Column::FIRST_NUMBER + at, Number::Whole(i64::from(at) + 1))).unzip();
            (sheet.numbering(purpose), Column::from_codes(0, codes, numbers, Vec::new()))
        }
    };
    let concepts = sheet.targets().enumerate().filter_map(|(at, field)| examples(&sheet, field, at, &rows, purpose));
    let concepts = concepts.sorted_by(|a, b| a.name.cmp(&b.name)).collect();
    sheet.fields.retain(|field| matches!(field.role, Some(Role::Attribute { .. })));
    // A column of the table comes after, and so replaces, a derived one of the same name.
    sheet.fields.sort_by_key(|field| field.columns.len() == 1);
    let columns =
        sheet.fields.into_par_iter().flat_map_iter(|field| field.columns).filter(|(_, c)| !c.rows().is_empty());
    let attributes: Vec<_> = columns.map(|(name, column)| (name, column.pick(&rows))).collect();
    let world = World::from_table(SCENE.into(), names, BTreeMap::from_iter(attributes));
    Data { world: Arc::new(world), concepts, sources }
}

/// The examples of the target that is number `target` within each row.
fn examples(sheet: &Sheet, field: &Field, target: usize, rows: &[u32], purpose: Purpose) -> Option<Examples> {
    let (Some(Role::Target { concept, .. }), (values, labels)) = (&field.role, &field.labels) else { return None };
    let targets = sheet.targets().count();
    let wanted = |(_, row): &(u32, usize)| labels[*row] != Examples::UNLABELLED || !purpose.needs_labels();
    let cases = (0..).zip(rows.iter().map(|&row| row as usize)).filter(wanted).sorted_by_key(|&(_, row)| labels[row]);
    let (objects, rows): (Vec<u32>, Vec<usize>) = cases.unzip();
    (!rows.is_empty()).then(|| Examples {
        name: concept.clone(),
        meaning: None,
        quantifier: None,
        values: values.clone(),
        tuples: Tuples { scenes: vec![0; rows.len()], places: vec![objects] },
        labels: rows.iter().map(|&row| labels[row]).collect(),
        origins: rows.iter().map(|&row| sheet.origins[row]).collect(),
        positions: rows.iter().map(|&row| (row * targets + target) as u32).collect(),
    })
}
