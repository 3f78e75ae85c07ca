//! Gives columns the roles that the model remembers and that the user names.

use itertools::Itertools;
use scale_core::Name;

use super::names;
use super::sheet::{Field, Sheet};
use crate::schema::{Role, TableSchema};
use crate::{Error, Purpose, Request};

pub fn declare(sheets: &mut [Sheet], request: &Request, notes: &mut Vec<String>) -> Result<(), Error> {
    for sheet in sheets.iter_mut() {
        if let Some(known) = request.schema.tables.iter().find(|table| table.name == sheet.name) {
            remember(sheet, known, request.purpose, notes)?;
        }
    }
    let mut said = Vec::new();
    for (column, role) in stated(sheets, request)? {
        let (sheet, field) = find(sheets, column)?;
        if said.iter().any(|(known, other)| *known == (sheet, field) && *other != role) {
            return Err(sheets[sheet].error(format!("column {column:?} is given two roles")));
        }
        said.push(((sheet, field), role.clone()));
        if let Field { remembered: true, role: Some(Role::Attribute { needed: true, .. }), .. } =
            sheets[sheet].fields[field]
        {
            return Err(
                sheets[sheet].error(format!("column {column:?} must stay an attribute, as the old model reads it"))
            );
        }
        let field = &mut sheets[sheet].fields[field];
        if !(field.is_target() && role.is_target()) {
            (field.role, field.remembered) = (Some(role), false);
        }
    }
    for column in &request.tables.categories {
        let (sheet, field) = find(sheets, column)?;
        sheets[sheet].fields[field].categorical = true;
    }
    if let Some(sheet) = sheets.iter().find(|s| s.fields.iter().filter(|f| f.role == Some(Role::Key)).count() > 1) {
        return Err(sheet.error("a table has one key: leave out --key where several columns name a row together"));
    }
    require_target(sheets, request, notes)?;
    name_concepts(sheets);
    Ok(())
}

/// Matches the columns with those that the model was learned from.
fn remember(sheet: &mut Sheet, known: &TableSchema, purpose: Purpose, notes: &mut Vec<String>) -> Result<(), Error> {
    sheet.shape = Some(known.shape);
    let (mut lacking, mut unused) = (Vec::new(), Vec::new());
    for (name, role) in &known.columns {
        let taken =
            |field: &Field| field.remembered || field.name != *name && known.columns.iter().any(|c| c.0 == field.name);
        let free = sheet.fields.iter().map(|field| if taken(field) { "" } else { &*field.name });
        let at = names::find(free, name).unwrap_or_else(|| {
            match role {
                Role::Attribute { needed: true, .. } | Role::Link { .. } => lacking.push(name),
                Role::Key if !sheet.name.is_empty() => lacking.push(name),
                Role::Attribute { .. } => unused.push(name),
                Role::Key | Role::Target { .. } | Role::Ignored => {}
            }
            sheet.fields.push(Field::default());
            sheet.fields.len() - 1
        });
        let field = &mut sheet.fields[at];
        (field.name, field.role, field.remembered) = (name.clone(), Some(role.clone()), true);
    }
    if !lacking.is_empty() {
        return Err(sheet.error(format!("there is no column {}, which the model needs", quoted(lacking))));
    } else if !unused.is_empty() {
        notes.push(format!("{}: there is no column {}, but the model does not need it", sheet.place(), quoted(unused)));
    }
    if purpose != Purpose::Learn {
        sheet.fields.iter_mut().for_each(|field| _ = field.role.get_or_insert(Role::Ignored));
    }
    Ok(())
}

fn quoted<'a>(names: impl IntoIterator<Item = &'a Name>) -> String {
    names.into_iter().take(20).map(|name| format!("{name:?}")).join(", ")
}

fn new_target() -> Role {
    Role::Target { concept: "".into(), values: Vec::new() }
}

/// Each column that the user names, with its role. A link to no table stands for "no link".
fn stated<'a>(sheets: &[Sheet], request: &'a Request) -> Result<Vec<(&'a str, Role)>, Error> {
    let options = &request.tables;
    let with = |columns: &'a [String], role: Role| columns.iter().map(move |column| (&**column, role.clone()));
    let link = |link: &'a String| {
        let form = || sheets[0].error(format!("--link {link}: write TABLE.COLUMN=OTHER, where OTHER is another table"));
        let (column, other) = link.rsplit_once('=').filter(|_| !sheets[0].name.is_empty()).ok_or_else(form)?;
        let table = names::find(sheets.iter().map(|sheet| &*sheet.name), other);
        let key = table.is_none().then(|| find(sheets, other).ok()).flatten().map(|(sheet, _)| sheet);
        let table = if other.is_empty() { "".into() } else { sheets[table.or(key).ok_or_else(form)?].name.clone() };
        let link = (column, Role::Link { table, fact: "".into(), place: 0 });
        Ok([link].into_iter().chain(key.map(|_| (other, Role::Key))))
    };
    let plain = [(&options.targets, new_target()), (&options.ignore, Role::Ignored), (&options.keys, Role::Key)];
    let plain = plain.into_iter().flat_map(|(columns, role)| with(columns, role));
    plain.map(Ok).chain(options.links.iter().map(link).flatten_ok()).collect()
}

/// The table and column that `TABLE.COLUMN` names, or a `COLUMN` that only one table has.
fn find(sheets: &[Sheet], wanted: &str) -> Result<(usize, usize), Error> {
    let all = sheets
        .iter()
        .enumerate()
        .flat_map(|(at, sheet)| sheet.fields.iter().positions(Field::is_present).map(move |f| (at, f)));
    let all = all.collect_vec();
    let short = |&(sheet, field): &(usize, usize)| &*sheets[sheet].fields[field].name;
    let full = all.iter().map(|place| format!("{}.{}", sheets[place.0].files[0].stem(), short(place))).collect_vec();
    let only = |at: &usize| all.iter().filter(|place| short(place) == short(&all[*at])).count() == 1;
    let (by_column, by_table) =
        (names::find(all.iter().map(short), wanted), names::find(full.iter().map(|s| &**s), wanted));
    by_column.filter(only).or(by_table).map(|at| all[at]).ok_or_else(|| {
        let lone = sheets[0].name.is_empty();
        let known = (0..all.len()).take(60).map(|at| if lone { short(&all[at]) } else { &*full[at] }).join(", ");
        sheets[0].error(format!("no single column is named {wanted:?}; there are {known}"))
    })
}

fn require_target(sheets: &mut [Sheet], request: &Request, notes: &mut Vec<String>) -> Result<(), Error> {
    let targets = || sheets.iter().flat_map(Sheet::targets);
    let is_lone = request.purpose == Purpose::Learn && sheets[0].name.is_empty();
    let has_new_column = is_lone && sheets[0].fields.iter().any(|field| field.role.is_none());
    if targets().any(|field| field.is_present() || !request.purpose.needs_labels()) {
        return Ok(());
    } else if targets().next().is_some() && !has_new_column {
        let missing = quoted(targets().map(|field| &field.name));
        return Err(sheets[0].error(format!("there is no column {missing} to give the labels")));
    } else if !sheets[0].name.is_empty() {
        let tables = sheets.iter().map(|sheet| &sheet.name).join(", ");
        let cause = format!("these are linked tables ({tables}): say what to learn with --target TABLE.COLUMN");
        return if request.purpose == Purpose::Inspect {
            Ok(())
        } else {
            Err(Error::in_file(&request.paths[0], cause))
        };
    }
    let (sheet, place) = (&mut sheets[0], request.paths[0].display());
    let Some(last) = sheet.fields.iter_mut().rfind(|field| field.role.is_none()) else {
        return Err(sheet.error("no column is left to be the target"));
    };
    last.role = Some(new_target());
    notes.push(format!("{place}: the target is the last column, {:?}; --target names another", last.name));
    Ok(())
}

/// A concept is named after its column, and after its table too where two would clash.
fn name_concepts(sheets: &mut [Sheet]) {
    let counts = sheets.iter().flat_map(Sheet::targets).map(|field| field.name.clone()).counts();
    for Sheet { name: table, fields, .. } in sheets {
        for Field { name, role, .. } in fields.iter_mut().filter(|field| !field.remembered) {
            if let Some(Role::Target { concept, .. }) = role {
                *concept = if counts[name] == 1 { name.clone() } else { format!("{table}.{name}").into() };
            }
        }
    }
}
