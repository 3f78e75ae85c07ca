//! Finds keys and foreign keys, from the names of columns and from their values.

use std::collections::BTreeMap;

use itertools::Itertools;
use scale_core::{Column, Name, UNKNOWN, Value};

use super::sheet::{Field, Sheet};
use super::{cells, kinds, names};
use crate::Error;
use crate::schema::{Kind, Role, Shape};

/// The fewest rows in which distinct words are taken for names rather than for chance.
const ROWS_FOR_NAMES: usize = 8;
/// In a shorter table, such as one of countries or products, a rule may well want a row by its name.
const ROWS_OF_A_LONG_TABLE: usize = 300;

/// Finds the column that names the rows of a table that stands alone. Nothing refers to it, so it may be left out.
pub fn infer_lone_key(sheet: &mut Sheet, notes: &mut Vec<String>) -> Result<(), Error> {
    let stated = sheet.fields.iter().position(|field| field.role == Some(Role::Key));
    let fresh = sheet.shape.is_none();
    let named = || sheet.fields.iter().position(|field| field.role.is_none() && names::is_bare_identifier(&field.name));
    let named = || named().or_else(|| holds_names(sheet).then_some(0));
    let found = || named().or_else(|| first_if_unique(sheet, |field| names::is_identifier(&field.name)));
    let Some(at) = stated.or_else(|| fresh.then(found).flatten()).filter(|&at| sheet.fields[at].is_present()) else {
        return Ok(());
    };
    match set_key(sheet, at) {
        Err(fault) if stated.is_some() && !sheet.fields[at].remembered => return Err(fault),
        Err(fault) => notes.push(format!("{fault}; it is not learned from, and rows are named by their numbers")),
        Ok(()) if stated.is_none() => {
            notes.push(format!(
                "{}: column {:?} names the rows, and is not learned from",
                sheet.place(),
                sheet.fields[at].name
            ));
        }
        Ok(()) => {}
    }
    Ok(())
}

/// Leaves out each further column that could only name rows: its cells all differ, and it is named like an identifier.
/// Among linked tables so are long columns of words, since a link would make each word recur.
pub fn ignore_identifiers(sheet: &mut Sheet, notes: &mut Vec<String>) {
    let (place, rows, linked) = (sheet.place(), sheet.origins.len(), !sheet.name.is_empty());
    for field in sheet.fields.iter_mut().filter(|field| field.role.is_none() && !field.categorical) {
        let worded = || field.cells.present().count() == rows && kinds::infer(&field.cells) == Kind::Category;
        let distinct = || field.cells.as_names().code_count() == Column::FIRST_NUMBER as usize + rows;
        if rows >= ROWS_FOR_NAMES && names::is_identifier(&field.name) && distinct()
            || rows >= ROWS_OF_A_LONG_TABLE && linked && worded()
        {
            (field.role, field.cells) = (Some(Role::Ignored), Default::default());
            notes.push(format!("{place}: column {:?} differs in every row, and is not learned from", field.name));
        }
    }
}

/// Whether the first column holds words that all differ, or nearly all in a long table.
fn holds_names(sheet: &Sheet) -> bool {
    let (first, rows) = (&sheet.fields[0], sheet.origins.len());
    let distinct = rows >= ROWS_FOR_NAMES && first.cells.present().count() >= rows - rows / 20;
    first.role.is_none() && !first.categorical && distinct && kinds::infer(&first.cells) == Kind::Category
}

fn first_if_unique(sheet: &Sheet, fits: impl Fn(&Field) -> bool) -> Option<usize> {
    let first = &sheet.fields[0];
    let free = first.role.is_none() && !first.categorical;
    (free && fits(first) && check_key(sheet, first, &first.cells.as_names()).is_ok()).then_some(0)
}

fn check_key(sheet: &Sheet, field: &Field, names: &Column) -> Result<(), Error> {
    let mut rows = vec![None; names.code_count()];
    for row in names.rows() {
        let fault = |cause| Err(sheet.error_at(row as usize, format!("the key {:?} {cause}", field.name)));
        let Some(name) = names.value(row) else { return fault("is empty".into()) };
        if let Some(first) = rows[names.code(row) as usize].replace(row) {
            return fault(format!("repeats {:?}, which is also at {}", name.to_string(), sheet.locate(first as usize)));
        }
    }
    Ok(())
}

fn set_key(sheet: &mut Sheet, at: usize) -> Result<(), Error> {
    let names = std::mem::take(&mut sheet.fields[at].cells).as_names();
    sheet.fields[at].role = Some(Role::Key);
    check_key(sheet, &sheet.fields[at], &names)?;
    sheet.fields[at].columns = vec![("".into(), names)];
    Ok(())
}

/// Finds the keys and links of all tables, and what the rows of each become.
pub fn infer(sheets: &mut [Sheet], notes: &mut Vec<String>) -> Result<(), Error> {
    for at in 0..sheets.len() {
        if let Some(key) = key(sheets, &sheets[at]) {
            set_key(&mut sheets[at], key)?;
        }
    }
    for at in 0..sheets.len() {
        for column in 0..sheets[at].fields.len() {
            let table = referent(sheets, &sheets[at], &sheets[at].fields[column], notes)?;
            let field = &mut sheets[at].fields[column];
            field.role.take_if(|role| matches!(role, Role::Link { table, .. } if table.is_empty()));
            if let Some(table) = table {
                field.role.get_or_insert(Role::Link { table, fact: "".into(), place: 0 });
                field.columns = vec![("".into(), std::mem::take(&mut field.cells).as_names())];
            }
        }
    }
    let fresh = sheets.iter().positions(|sheet| sheet.shape.is_none()).collect_vec();
    for &at in &fresh {
        sheets[at].shape = Some(shape(sheets, &sheets[at]));
    }
    name_facts(sheets);
    notes.extend(fresh.into_iter().map(|at| describe(&sheets[at])));
    Ok(())
}

fn key(sheets: &[Sheet], sheet: &Sheet) -> Option<usize> {
    let stated = sheet.fields.iter().position(|field| field.role == Some(Role::Key));
    if stated.is_some() || sheet.shape.is_some() {
        return stated;
    }
    let others = || sheets.iter().filter(|other| other.name != sheet.name);
    let free = |test: &dyn Fn(&str) -> bool| sheet.fields.iter().position(|f| f.role.is_none() && test(&f.name));
    let own = |name: &str| names::is_named_after(name, &sheet.name) && name.to_lowercase().ends_with("id");
    let foreign = |field: &Field| {
        others()
            .any(|other| names::mentions(&field.name, &other.name) || names::is_named_after(&field.name, &other.name))
    };
    let referred_to = |field: &Field| {
        let mut columns = others().flat_map(|other| &other.fields);
        columns.any(|c| {
            c.name == field.name
                || names::mentions(&c.name, &sheet.name)
                || c.link().is_some_and(|l| *l.0 == sheet.name)
        })
    };
    let worded = |field: &Field| kinds::infer(&field.cells) == Kind::Category;
    let first =
        || first_if_unique(sheet, |f| !foreign(f) && (names::is_identifier(&f.name) || worded(f) || referred_to(f)));
    free(&names::is_bare_identifier).or_else(|| free(&own)).or_else(first)
}

/// The table whose rows a column refers to.
fn referent(sheets: &[Sheet], sheet: &Sheet, field: &Field, notes: &mut Vec<String>) -> Result<Option<Name>, Error> {
    if let Some((table, _)) = field.link().filter(|(table, _)| !table.is_empty()) {
        let keyed = sheets.iter().any(|other| other.name == *table && other.key().is_some());
        let fault = || {
            sheet.error(format!("column {:?} refers to {table:?}, which has no key: name one with --key", field.name))
        };
        return keyed.then(|| Some(table.clone())).ok_or_else(fault);
    } else if field.role.is_some() || field.categorical {
        return Ok(None);
    }
    let column = field.cells.as_names();
    let values = (Column::FIRST_NUMBER..column.code_count() as u32).filter_map(|code| column.decode(code));
    let values = values.filter(|value| !value.text().is_some_and(|text| cells::is_missing(text))).collect_vec();
    let fits = sheets.iter().filter_map(|other| fit(sheet, field, &values, other));
    let fits = fits.sorted_by(|a, b| b.evidence.cmp(&a.evidence).then(b.used.total_cmp(&a.used))).collect_vec();
    match &fits[..] {
        [first, second, ..] if first.evidence == second.evidence && !first.is_clearly_over(second) => {
            let (place, column, [a, b]) = (sheet.place(), &field.name, [first.table, second.table]);
            let advice = format!("say which with --link {}.{column}={a}", sheet.name);
            notes.push(format!("{place}: {column} could refer to {a} or to {b}, so it is not linked: {advice}"));
            Ok(None)
        }
        _ => Ok(fits.first().map(|fit| fit.table.clone())),
    }
}

/// How well a column fits the key of a table.
struct Fit<'a> {
    table: &'a Name,
    evidence: Evidence,
    /// The share of the table's keys that occur in the column.
    used: f64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    Values,
    /// Its values are keys of its own table, and its name is such as `parent_id`.
    Hierarchy,
    PartOfName,
    WholeName,
}

impl Fit<'_> {
    fn is_clearly_over(&self, rival: &Fit) -> bool {
        self.used >= 0.75 && rival.used <= 0.75 * self.used
    }
}

fn fit<'a>(sheet: &Sheet, field: &Field, values: &[Value], other: &'a Sheet) -> Option<Fit<'a>> {
    let (key, name) = (other.key()?, &field.name);
    let found = values.iter().filter(|value| key.columns[0].1.encode(value).is_some()).count() as f64;
    let (share, used) = (found / values.len().max(1) as f64, found / other.origins.len().max(1) as f64);
    let same_name = name.to_lowercase() == key.name.to_lowercase() && !names::is_bare_identifier(&key.name);
    let named = names::is_named_after(name, &other.name);
    let evidence = match () {
        () if named && (share >= 0.5 || names::is_identifier(name) && found > 0.0) => Evidence::WholeName,
        () if (same_name || names::mentions(name, &other.name)) && share >= 0.5 => Evidence::PartOfName,
        () if share >= 0.9 && sheet.name == other.name && names::is_hierarchical(name) => Evidence::Hierarchy,
        () if share >= 0.9 && values.iter().all(|value| value.text().is_some()) => Evidence::Values,
        // Small numbers are among the keys of any table, so the name must say that they refer to something.
        () if share == 1.0 && names::is_reference(name) => Evidence::Values,
        () => return None,
    };
    Some(Fit { table: &other.name, evidence, used })
}

fn shape(sheets: &[Sheet], sheet: &Sheet) -> Shape {
    let (links, keyed) = (sheet.links(), sheet.key().is_some());
    let attributes = sheet.fields.iter().any(|field| field.role.is_none());
    let referred_to = sheets.iter().flat_map(Sheet::links).any(|link| link.link().is_some_and(|l| *l.0 == sheet.name));
    let tuple = |row| links.iter().map(|link| link.columns[0].1.code(row)).collect_vec();
    let rows = || (0..sheet.origins.len() as u32).map(tuple);
    let tuples = match sheet.targets().next() {
        None => !attributes && !referred_to && links.len() > usize::from(keyed),
        // Rows that share their foreign keys and differ in other columns can only be told apart as objects.
        Some(_) => {
            !keyed
                && !links.is_empty()
                && rows().all(|row| !row.contains(&UNKNOWN))
                && (!attributes || rows().all_unique())
        }
    };
    if tuples { Shape::Tuples } else { Shape::Objects }
}

/// A link is the fact `customer(order, customer)`, or `orders_customer` if something else has that name.
fn name_facts(sheets: &mut [Sheet]) {
    let mut uses = BTreeMap::<String, usize>::new();
    for sheet in sheets.iter() {
        let names = match sheet.shape {
            Some(Shape::Tuples) => sheet
                .fields
                .iter()
                .filter(|f| f.link().is_none())
                .map(|f| f.name.to_string())
                .chain([sheet.name.to_string()])
                .collect(),
            _ => sheet
                .links()
                .iter()
                .map(|link| names::stem(&link.name))
                .chain(sheet.targets().map(|f| f.name.to_string()))
                .collect_vec(),
        };
        names.into_iter().for_each(|name| *uses.entry(name).or_default() += 1);
    }
    for Sheet { name: table, fields, .. } in sheets {
        let stems = fields.iter().filter(|field| field.link().is_some()).map(|field| names::stem(&field.name)).counts();
        for (at, field) in (0..).zip(fields).filter(|(_, field)| !field.remembered) {
            if let Some(Role::Link { fact, place, .. }) = &mut field.role {
                let stem = names::stem(&field.name);
                let own = if stems[&stem] == 1 { &stem } else { &*field.name };
                *fact = if uses.get(&stem) == Some(&1) { stem.into() } else { format!("{table}_{own}").into() };
                *place = at;
            }
        }
    }
}

fn describe(sheet: &Sheet) -> String {
    let link = |field: &&Field| match (&field.role, sheet.shape) {
        (Some(Role::Link { table, fact, .. }), Some(Shape::Objects)) => {
            format!("; {} refers to {table}, as {fact}(A,B)", field.name)
        }
        _ => format!("; {} refers to {}", field.name, field.link().map_or("", |link| link.0)),
    };
    let rows = match (sheet.shape, sheet.key(), sheet.targets().next()) {
        (Some(Shape::Tuples), _, None) => format!("each row is a fact {}(…)", sheet.name),
        (Some(Shape::Tuples), _, Some(_)) => "each row is an example over its foreign keys".into(),
        (_, Some(key), _) => format!("the key is {}", key.name),
        (_, None, _) => "there is no key".into(),
    };
    format!("{}: {rows}{}", sheet.place(), sheet.links().iter().map(link).join(""))
}
