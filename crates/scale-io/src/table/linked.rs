//! Linked tables: one scene, in which a table is a type and a foreign key is a fact.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use scale_core::{Column, Data, DataBuilder, ExampleRecord, Label, Name, SceneRecord, Symbol, Symbols, Value, World};

use super::cells::is_missing;
use super::sheet::{Field, Sheet};
use super::single::SCENE;
use crate::schema::{Role, Shape};
use crate::{Error, Purpose};

pub fn data(sheets: &[Sheet], sources: Vec<Name>, purpose: Purpose, notes: &mut Vec<String>) -> Result<Data, Error> {
    let mut builder = DataBuilder::new();
    sources.into_iter().for_each(|source| _ = builder.source(source));
    let objects = name_rows(sheets, purpose, builder.symbols());
    let origin = sheets.iter().find_map(|sheet| sheet.origins.first()).copied().unwrap_or_default();
    let scene = SceneRecord::new(builder.symbols().text(SCENE), origin);
    let mut layout = Layout { sheets, objects: &objects, builder, scene, purpose, notes };
    sheets.iter().try_for_each(|sheet| layout.add(sheet))?;
    layout.builder.scene_record(layout.scene);
    Ok(layout.builder.finish()?)
}

/// The object of each row of each table of objects.
///
/// A row is named by its key. Keys are unique only within a table, and a number could be taken for a value, so a key
/// that is a number or that another table has taken is written `table:key`. The first table with a target has first pick.
fn name_rows(sheets: &[Sheet], purpose: Purpose, symbols: &mut Symbols) -> BTreeMap<Name, Vec<Symbol>> {
    let any_tuples = sheets.iter().any(|sheet| sheet.shape == Some(Shape::Tuples) && sheet.targets().next().is_some());
    let tables = sheets.iter().filter(|sheet| sheet.shape == Some(Shape::Objects));
    let (mut objects, mut taken) = (BTreeMap::new(), BTreeSet::new());
    for sheet in tables.sorted_by_key(|sheet| sheet.targets().next().is_none()) {
        let mut names: Vec<Value> = match sheet.key().map(|key| &key.columns[0].1) {
            Some(key) => key.rows().filter_map(|row| key.value(row)).collect(),
            None => {
                sheet.numbering(purpose).into_iter().zip(1..).sorted_unstable().map(|(_, n)| Value::from(n)).collect()
            }
        };
        let numbers_allowed = objects.is_empty() && sheet.targets().next().is_some() && !any_tuples;
        while names.iter().any(|name| taken.contains(name) || name.text().is_none() && !numbers_allowed) {
            names.iter_mut().for_each(|name| *name = format!("{}:{name}", sheet.name).into());
        }
        objects.insert(sheet.name.clone(), names.iter().map(|name| symbols.value(name)).collect());
        taken.extend(names);
    }
    objects
}

struct Layout<'a> {
    sheets: &'a [Sheet],
    objects: &'a BTreeMap<Name, Vec<Symbol>>,
    builder: DataBuilder,
    scene: SceneRecord,
    purpose: Purpose,
    notes: &'a mut Vec<String>,
}

impl Layout<'_> {
    fn add(&mut self, sheet: &Sheet) -> Result<(), Error> {
        let links = sheet.links();
        let referents: Vec<Vec<Option<Symbol>>> = links.iter().map(|link| self.follow(sheet, link)).try_collect()?;
        if let Some(objects) = self.objects.get(&sheet.name) {
            self.add_objects(sheet, objects);
            links.iter().zip(&referents).for_each(|(link, referents)| self.add_link(link, objects, referents));
            return self.add_examples(sheet, |row| Some(vec![objects[row]]));
        }
        let tuple = |row: usize| referents.iter().map(|referents| referents[row]).collect::<Option<Vec<_>>>();
        self.add_facts(sheet, tuple);
        self.add_examples(sheet, tuple)
    }

    fn symbols(&mut self, column: &Column) -> Vec<Option<Symbol>> {
        let codes = 0..column.code_count() as u32;
        let of_codes =
            codes.map(|code| column.decode(code).map(|value| self.builder.symbols().value(&value))).collect_vec();
        column.rows().map(|row| of_codes[column.code(row) as usize]).collect()
    }

    /// The name of each attribute of a table, and its value in each row.
    fn attributes(&mut self, sheet: &Sheet) -> Vec<(Symbol, Vec<Option<Symbol>>)> {
        let fields = sheet.fields.iter().filter(|field| matches!(field.role, Some(Role::Attribute { .. })));
        let attribute = |(name, column): &(Name, Column)| {
            let name = if &**name == World::TYPE { format!("{}_{name}", sheet.name).into() } else { name.clone() };
            (self.builder.symbols().text(&name), self.symbols(column))
        };
        fields.flat_map(|field| &field.columns).map(attribute).collect()
    }

    fn add_objects(&mut self, sheet: &Sheet, objects: &[Symbol]) {
        let [key, table] = [World::TYPE, &sheet.name].map(|text| self.builder.symbols().text(text));
        self.scene.objects.extend(objects);
        self.scene.cells.extend(objects.iter().map(|&object| [object, key, table]));
        for (key, values) in self.attributes(sheet) {
            self.scene
                .cells
                .extend(objects.iter().zip(values).filter_map(|(&object, value)| Some([object, key, value?])));
        }
    }

    fn add_link(&mut self, link: &Field, objects: &[Symbol], referents: &[Option<Symbol>]) {
        let Some(Role::Link { fact, .. }) = &link.role else { return };
        let fact = self.builder.symbols().text(fact);
        let pairs = objects.iter().zip(referents).filter_map(|(&object, referent)| Some([object, (*referent)?]));
        pairs.for_each(|pair| self.scene.fact(fact, &pair));
    }

    /// A table without a target is a fact. Each other column of one with a target is a fact that ends in its value.
    fn add_facts(&mut self, sheet: &Sheet, tuple: impl Fn(usize) -> Option<Vec<Symbol>>) {
        if sheet.targets().next().is_none() {
            let fact = self.builder.symbols().text(&sheet.name);
            (0..sheet.origins.len()).filter_map(&tuple).for_each(|args| self.scene.fact(fact, &args));
        }
        for (fact, values) in self.attributes(sheet) {
            let rows =
                values.into_iter().enumerate().filter_map(|(row, value)| Some([tuple(row)?, vec![value?]].concat()));
            rows.for_each(|args| self.scene.fact(fact, &args));
        }
    }

    fn add_examples(&mut self, sheet: &Sheet, args: impl Fn(usize) -> Option<Vec<Symbol>>) -> Result<(), Error> {
        let targets = sheet.targets().collect_vec();
        for ((row, &origin), field) in sheet.origins.iter().enumerate().cartesian_product(targets) {
            let Some(Role::Target { concept, .. }) = &field.role else { continue };
            let symbols = self.builder.symbols();
            let label = field.labels.0.get(field.labels.1[row] as usize).map(|label| match label {
                Label::Truth(truth) => Symbol::boolean(*truth),
                Label::Choice(value) => symbols.text(value),
            });
            if label.is_some() || !self.purpose.needs_labels() {
                let args =
                    args(row).ok_or_else(|| sheet.error_at(row, "a foreign key of this example is empty"))?.into();
                let example = ExampleRecord {
                    concept: symbols.text(concept),
                    scene: None,
                    args,
                    label,
                    meaning: None,
                    quantifier: None,
                    origin,
                };
                self.builder.example_record(&example);
            }
        }
        Ok(())
    }

    /// The object that a foreign key refers to in each row.
    fn follow(&mut self, sheet: &Sheet, link: &Field) -> Result<Vec<Option<Symbol>>, Error> {
        let table = link.link().map_or("", |(table, _)| table);
        let key = self.sheets.iter().find(|other| &*other.name == table).and_then(Sheet::key);
        let (Some(key), Some(objects), [(_, column)]) =
            (key.map(|key| &key.columns[0].1), self.objects.get(table), &link.columns[..])
        else {
            return Err(sheet.error(format!("column {:?} refers to {table:?}, whose rows have no names", link.name)));
        };
        let of_keys: BTreeMap<u32, Symbol> = key.rows().map(|row| key.code(row)).zip(objects.iter().copied()).collect();
        let find = |row| of_keys.get(&key.encode(&column.value(row)?)?).copied();
        let referents = column.rows().map(find).collect_vec();
        let given = |row| column.value(row).map(|value| value.to_string()).filter(|text| !is_missing(text));
        let mut dangling =
            column.rows().filter(|&row| referents[row as usize].is_none()).filter_map(|row| Some((row, given(row)?)));
        if let Some((row, value)) = dangling.next() {
            let fault = sheet.error_at(
                row as usize,
                format!("the key {value:?} in column {:?} dangles: {table} has no such row", link.name),
            );
            if sheet.shape == Some(Shape::Tuples) && sheet.targets().next().is_some() {
                return Err(fault);
            }
            self.notes.push(format!("{fault}. Rows that are left without this link: {}", 1 + dangling.count()));
        }
        Ok(referents)
    }
}
