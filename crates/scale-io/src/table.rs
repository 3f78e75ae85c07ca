//! CSV and TSV: one table whose rows are objects, or several that refer to one another.
//!
//! Files are cut into [`rows`], whose [`cells`] are gathered by column into a [`sheet`]. The user, the model's schema
//! or inference ([`roles`], [`links`]) gives each column a role, and [`kinds`] and [`targets`] give its cells a meaning.
//! The result is laid out as a scene by [`single`] or [`linked`].

mod cells;
mod dates;
mod form;
mod kinds;
mod layout;
mod linked;
mod links;
mod names;
mod numbers;
mod roles;
mod rows;
mod sheet;
mod single;
mod targets;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use scale_core::Name;

use self::form::Blanks;
use self::rows::Source;
use self::sheet::Sheet;
use crate::schema::Role;
use crate::{Dataset, Error, Format, Purpose, Request, text};

/// The separator follows from the text, so this reads TSV too.
pub const CSV: Format = Format { name: "csv", recognises, read };
pub const TSV: Format = Format { name: "tsv", recognises: |_| false, read };

fn recognises(path: &Path) -> bool {
    if path.is_dir() { tables_in(path).is_ok_and(|tables| !tables.is_empty()) } else { is_table(path) }
}

fn is_table(path: &Path) -> bool {
    text::has_extension(path, &["csv", "tsv"])
}

fn tables_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    let hidden = |path: &Path| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(['.', '~']));
    paths.retain(|path| is_table(path) && !hidden(path));
    paths.sort();
    Ok(paths)
}

fn read(request: &Request) -> Result<Dataset, Error> {
    let mut dataset = Dataset { schema: request.schema.clone(), ..Dataset::default() };
    let files = open(request)?;
    let sources = files.iter().map(|file| file.path.display().to_string().into()).collect();
    let mut sheets = group(files, request, &mut dataset.notes)?;
    roles::declare(&mut sheets, request, &mut dataset.notes)?;
    for sheet in &mut sheets {
        sheet.read(request.purpose, &mut dataset.notes)?;
    }
    let linked = !sheets[0].name.is_empty();
    if linked {
        links::infer(&mut sheets, &mut dataset.notes)?;
    } else {
        links::infer_lone_key(&mut sheets[0], &mut dataset.notes)?;
    }
    for sheet in &mut sheets {
        links::ignore_identifiers(sheet, &mut dataset.notes);
        targets::interpret(sheet, request.purpose, &mut dataset.schema, &mut dataset.notes)?;
        kinds::interpret(sheet, &request.tables, &mut dataset.notes)?;
    }
    dataset.schema.tables = sheets.iter().map(Sheet::schema).collect();
    if request.purpose == Purpose::Predict {
        dataset.form = Some(Box::new(Blanks::of(&sheets, &dataset.schema)));
    }
    dataset.data = match linked {
        true => linked::data(&sheets, sources, request.purpose, &mut dataset.notes)?,
        false => single::data(sheets.remove(0), sources, request.purpose),
    };
    Ok(dataset)
}

fn open(request: &Request) -> Result<Vec<Source>, Error> {
    let mut paths = Vec::new();
    for path in &request.paths {
        match path.is_dir().then(|| tables_in(path)).transpose().map_err(|cause| Error::in_file(path, cause))? {
            Some(tables) if tables.is_empty() => {
                return Err(Error::in_file(path, "the folder has no .csv or .tsv file"));
            }
            Some(tables) => paths.extend(tables),
            None => paths.push(path.clone()),
        }
    }
    (0..).zip(paths).map(|(number, path)| Source::open(path, number)).collect()
}

/// Files named one by one that have the same columns are parts of one table. Otherwise a file's name is its table's.
fn group(files: Vec<Source>, request: &Request, notes: &mut Vec<String>) -> Result<Vec<Sheet>, Error> {
    let known = &request.schema.tables;
    let columns = |file: &Source| file.layout.header.iter().map(|name| name.to_lowercase()).collect::<BTreeSet<_>>();
    let parts =
        !request.paths.iter().any(|path| path.is_dir()) && files.iter().all(|f| columns(f) == columns(&files[0]));
    if known.first().map_or(files.len() == 1 || parts, |table| table.name.is_empty()) {
        return Ok(vec![Sheet::new("".into(), files)?]);
    }
    let mut tables = BTreeMap::<Name, Vec<Source>>::new();
    for file in files {
        let stem = file.stem();
        match names::find(known.iter().map(|table| &*table.name), &stem) {
            Some(at) => tables.entry(known[at].name.clone()).or_default().push(file),
            None if request.purpose == Purpose::Learn || known.is_empty() => tables.entry(stem).or_default().push(file),
            None => notes.push(format!("{}: ignored, as the model has no such table", file.path.display())),
        }
    }
    if let Some(missing) = known.iter().find(|table| !tables.contains_key(&table.name)) {
        let cause = format!("there is no table {:?}, which the model was learned with", missing.name);
        return Err(Error::in_file(&request.paths[0], cause));
    }
    tables.into_iter().map(|(name, files)| Sheet::new(name, files)).collect()
}

impl Role {
    fn is_target(&self) -> bool {
        matches!(self, Role::Target { .. })
    }
}
