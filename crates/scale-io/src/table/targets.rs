//! Reads the cells of a target as labels.

use itertools::Itertools;
use scale_core::{Examples, Label, Name, Number};

use super::cells::Word;
use super::kinds::{BOOLEANS, boolean_pair, truth};
use super::numbers;
use super::sheet::{Field, Sheet};
use crate::schema::Role;
use crate::{DecimalMark, Error, Purpose, Schema};

/// The most values of a target that holds numbers, and of one that holds words.
const MAX_NUMBERS: usize = 30;
const MAX_WORDS: usize = 1000;

pub fn interpret(
    sheet: &mut Sheet,
    purpose: Purpose,
    schema: &mut Schema,
    notes: &mut Vec<String>,
) -> Result<(), Error> {
    for at in 0..sheet.fields.len() {
        let field = &sheet.fields[at];
        let Some(Role::Target { concept, mut values }) = field.role.clone() else { continue };
        if !field.remembered && purpose != Purpose::Predict {
            match spelling(field) {
                Some(spelling) => _ = schema.spellings.insert(concept.clone(), spelling),
                None => {
                    values =
                        choices(field).map_err(|cause| sheet.error(format!("the target {:?} {cause}", field.name)))?
                }
            }
        }
        let labels = labels(sheet, field, &values)?;
        let mut unlabelled = labels.1.iter().positions(|&label| label == Examples::UNLABELLED);
        if let Some(row) = unlabelled.next().filter(|_| purpose.needs_labels() && field.is_present()) {
            let (place, count) = (sheet.locate(row), 1 + unlabelled.count());
            notes.push(format!(
                "{place}: a row without a value for {:?} is no example of it ({count} in all)",
                field.name
            ));
        }
        let field = &mut sheet.fields[at];
        (field.role, field.labels, field.cells) = (Some(Role::Target { concept, values }), labels, Default::default());
    }
    Ok(())
}

fn number(text: &str) -> Option<Number> {
    numbers::parse(text, DecimalMark::Point).or_else(|| numbers::parse(text, DecimalMark::Comma))
}

/// The commonest of some spellings.
fn commonest<'a>(words: impl IntoIterator<Item = &'a Word>) -> Option<Name> {
    words.into_iter().min_by_key(|word| (std::cmp::Reverse(word.count), &word.text)).map(|word| word.text.clone())
}

/// How the column spells false and true, if it holds nothing else.
fn spelling(field: &Field) -> Option<[Name; 2]> {
    let words = field.cells.present();
    let bits =
        words.clone().next().is_some() && words.clone().all(|w| truth(&w.text).is_some() && number(&w.text).is_some());
    let pair = boolean_pair(&field.cells).map(|at| BOOLEANS[at]).or(bits.then_some(["0", "1"]))?;
    let spelled = |value| commonest(words.clone().filter(|word| truth(&word.text) == Some(value)));
    Some([false, true].map(|value| spelled(value).unwrap_or_else(|| pair[usize::from(value)].into())))
}

/// The values of a choice. `1` and `1.0` are one value.
fn choices(field: &Field) -> Result<Vec<Name>, String> {
    let words = field.cells.present();
    let rows: usize = words.clone().map(|word| word.count).sum();
    let numeric = !field.categorical && words.clone().all(|word| number(&word.text).is_some());
    let values: Vec<Name> = match numeric {
        true => {
            words.into_group_map_by(|word| number(&word.text)).into_values().filter_map(commonest).sorted().collect()
        }
        false => words.map(|word| word.text.clone()).sorted().collect(),
    };
    let (count, mostly_distinct) = (values.len(), 2 * values.len() > rows && !field.categorical);
    if count == 0 {
        Err("has no labels: every cell is empty".into())
    } else if numeric && (count > MAX_NUMBERS || count > 10 && mostly_distinct) {
        Err(format!(
            "is numeric, with {count} different values, and SCALE learns classes, not amounts: group them into a few \
             bands, name another --target, or pass --category if each number is a class"
        ))
    } else if count > MAX_WORDS || count > MAX_NUMBERS && mostly_distinct {
        Err(format!("has {count} different values in {rows} rows, too many for classes: name another --target"))
    } else {
        Ok(values)
    }
}

/// The labels that occur, and each row's. `known` are the values of a choice.
fn labels(sheet: &Sheet, field: &Field, known: &[Name]) -> Result<(Vec<Label>, Vec<u32>), Error> {
    let label = |word: &Word| match () {
        () if word.is_missing() => Ok(None),
        () if known.is_empty() => truth(&word.text).map(|truth| Some(Label::Truth(truth))).ok_or_else(|| {
            let cause =
                format!("the target {:?} was true or false in training, but is {:?} here", field.name, word.text);
            sheet.error_at(word.first_row, cause)
        }),
        () if known.binary_search(&word.text).is_ok() => Ok(Some(Label::Choice(word.text.clone()))),
        () => {
            let same = number(&word.text).and_then(|n| known.iter().find(|value| number(value) == Some(n)));
            Ok(Some(Label::Choice(same.unwrap_or(&word.text).clone())))
        }
    };
    let of_words: Vec<Option<Label>> = field.cells.words().iter().map(label).try_collect()?;
    let mut values = of_words.iter().flatten().cloned().sorted().dedup().collect_vec();
    if known.is_empty() || values.is_empty() {
        values = vec![false.into(), true.into()];
    }
    let index = |label: &Option<Label>| {
        label.as_ref().map_or(Examples::UNLABELLED, |l| values.partition_point(|v| v < l) as u32)
    };
    let indexes = of_words.iter().map(index).collect_vec();
    let mut rows = field.cells.word_indexes().flatten().map(|word| indexes[word]).collect_vec();
    rows.resize(sheet.origins.len(), Examples::UNLABELLED);
    Ok((values, rows))
}
