//! Decides what a column holds, and reads its cells accordingly.

use itertools::Itertools;
use rayon::prelude::*;
use scale_core::{Column, Name, Value};

use super::cells::{Cells, Word};
use super::sheet::{Field, Sheet};
use super::{dates, names, numbers};
use crate::schema::{Kind, Role, as_number, in_days};
use crate::{DateOrder, DecimalMark, Error, TableOptions};

/// The words for false and true, in any letter case.
pub const BOOLEANS: [[&str; 2]; 4] = [["false", "true"], ["no", "yes"], ["f", "t"], ["n", "y"]];

/// What also stands for no value, in a column that holds no categories.
const GAPS: [&str; 9] = ["-", "–", "—", "--", ".", "na", "n/a", "none", "nat"];

const MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];
const ORDERS: [DateOrder; 2] = [DateOrder::DayFirst, DateOrder::MonthFirst];

pub fn truth(text: &str) -> Option<bool> {
    let mut pairs = BOOLEANS.iter().chain(&[["0", "1"], ["0.0", "1.0"]]);
    pairs.find_map(|pair| pair.iter().position(|word| word.eq_ignore_ascii_case(text))).map(|at| at == 1)
}

/// The place among [`BOOLEANS`] of the pair that spells every cell. One letter alone may be anything, so both must occur.
pub fn boolean_pair(cells: &Cells) -> Option<usize> {
    let within = |pairs: &[[&str; 2]], word: &Word| pairs.iter().flatten().any(|w| w.eq_ignore_ascii_case(&word.text));
    let first = cells.present().next().filter(|_| cells.numbers == 0)?;
    let at = BOOLEANS.iter().position(|pair| within(&[*pair], first))?;
    let both = || !cells.present().map(|word| truth(&word.text)).all_equal();
    let family = if at < 2 { &BOOLEANS[..2] } else { &BOOLEANS[at..=at] };
    (cells.present().all(|word| within(family, word)) && (at < 2 || both())).then_some(at)
}

/// A lone letter's place in the alphabet, from 1.
fn letter(word: &Word) -> Option<i64> {
    let letter = word.text.bytes().exactly_one().ok().filter(u8::is_ascii_alphabetic)?;
    Some(i64::from(letter.to_ascii_lowercase() - b'a' + 1))
}

/// Whether the cells are the first four or more letters of the alphabet, with none left out.
fn is_lettered(cells: &Cells) -> bool {
    let places: Option<Vec<i64>> = cells.present().map(letter).collect();
    places.is_some_and(|places| places.len() >= 4 && (1..=places.len() as i64).all(|place| places.contains(&place)))
}

fn is_gap(word: &Word) -> bool {
    word.is_missing() || GAPS.iter().any(|gap| gap.eq_ignore_ascii_case(&word.text))
}

/// How the words of a column fare under two conventions, such as the two decimal marks.
#[derive(Clone, Copy, Default)]
struct Survey {
    /// The cells that either convention reads.
    read: usize,
    /// Whether some cell is read by the first alone, and by the second alone.
    evidence: [bool; 2],
    /// The first word that they read differently.
    ambiguous: Option<usize>,
}

impl Survey {
    fn of<T: PartialEq>(cells: &Cells, parse: impl Fn(&str, usize) -> Option<T>) -> Survey {
        let mut survey = Survey::default();
        for (at, word) in
            cells.words().iter().enumerate().filter(|(_, w)| w.text.contains(|c: char| c.is_ascii_digit()))
        {
            match [0, 1].map(|convention| parse(&word.text, convention)) {
                [None, None] => continue,
                [Some(_), None] => survey.evidence[0] = true,
                [None, Some(_)] => survey.evidence[1] = true,
                [first, second] => survey.ambiguous = survey.ambiguous.or((first != second).then_some(at)),
            }
            survey.read += word.count;
        }
        survey
    }
}

/// The convention that the evidence leaves.
fn settled(evidence: impl IntoIterator<Item = [bool; 2]>) -> Option<usize> {
    evidence.into_iter().flat_map(|shown| shown.into_iter().positions(|shown| shown)).all_equal_value().ok()
}

/// A column's kind, and what its cells say of the decimal mark or of the order of dates.
#[derive(Clone, Copy)]
struct Guess {
    kind: Kind,
    survey: Survey,
}

/// What the cells hold, whether or not categories have an order.
pub fn infer(cells: &Cells) -> Kind {
    match guess(cells, None).kind {
        Kind::Letters => Kind::Category,
        kind => kind,
    }
}

fn guess(cells: &Cells, known: Option<Kind>) -> Guess {
    let mut numbers = Survey::of(cells, |text, mark| numbers::parse(text, MARKS[mark]));
    numbers.read += cells.numbers;
    numbers.evidence = [0, 1].map(|mark| numbers.evidence[mark] || cells.marks[mark]);
    let dates = Survey::of(cells, |text, order| dates::parse(text, ORDERS[order]));
    let words: usize = cells.words().iter().filter(|word| !is_gap(word)).map(|word| word.count).sum();
    let kind = known.unwrap_or_else(|| match cells.numbers + words {
        _ if boolean_pair(cells).is_some() => Kind::Boolean,
        0 if cells.present().next().is_none() => Kind::Mixed,
        filled if filled > 0 && numbers.read == filled => Kind::Number,
        filled if 2 * dates.read > filled => Kind::Date,
        _ if numbers.read > 0 => Kind::Mixed,
        _ if is_lettered(cells) => Kind::Letters,
        _ => Kind::Category,
    });
    Guess { kind, survey: if kind == Kind::Date { dates } else { numbers } }
}

/// Reads every column that is an attribute, or has no role yet.
pub fn interpret(sheet: &mut Sheet, options: &TableOptions, notes: &mut Vec<String>) -> Result<(), Error> {
    let mut fields = std::mem::take(&mut sheet.fields);
    let guesses: Vec<Option<Guess>> = (fields.par_iter())
        .map(|field| match field.role {
            None if field.categorical => Some(guess(&field.cells, Some(Kind::Category))),
            None => Some(guess(&field.cells, None)),
            Some(Role::Attribute { kind, .. }) => Some(guess(&field.cells, Some(kind))),
            Some(_) => None,
        })
        .collect();
    let shown = |kind| settled(guesses.iter().flatten().filter(|g| g.kind == kind).map(|g| g.survey.evidence));
    let commas = sheet.files.iter().all(|file| file.layout.separator == b',');
    let reader = Reader { sheet, options, mark: shown(Kind::Number), order: shown(Kind::Date), commas };
    let read = |(field, guess): (&mut Field, &Option<Guess>)| guess.map(|guess| reader.read(field, guess));
    let results: Vec<Result<Option<String>, Error>> = fields.par_iter_mut().zip(&guesses).filter_map(read).collect();
    results.into_iter().try_for_each(|note| note.map(|note| notes.extend(note)))?;
    sheet.fields = fields;
    Ok(())
}

/// What holds for all the columns of a table.
struct Reader<'a> {
    sheet: &'a Sheet,
    options: &'a TableOptions,
    mark: Option<usize>,
    order: Option<usize>,
    commas: bool,
}

impl Reader<'_> {
    /// Turns the cells into columns, and says what the user might not expect.
    fn read(&self, field: &mut Field, Guess { kind, survey }: Guess) -> Result<Option<String>, Error> {
        let (name, cells) = (&field.name, &std::mem::take(&mut field.cells));
        let text = |word: &Word| Value::from(&*names::composed(&word.text));
        let (columns, note): (Vec<(Name, Column)>, _) = match kind {
            Kind::Category => (
                vec![(name.clone(), cells.encode(|w| (!w.is_missing()).then(|| text(w))))],
                self.lookalikes(name, cells),
            ),
            Kind::Letters => {
                let (place, number) = (self.sheet.place(), as_number(name));
                let note = format!("{place}: column {name:?} holds letters, which {number:?} counts from a = 1");
                let letters = cells.encode(|word| (!word.is_missing()).then(|| text(word)));
                let numbers = cells.encode(|word| letter(word).map(Value::from));
                (vec![(name.clone(), letters), (number, numbers)], (!field.remembered).then_some(note))
            }
            Kind::Mixed => {
                let mark = self.mark(name, cells, survey)?;
                let number = |word: &Word| numbers::parse(&word.text, mark).map(Value::from);
                let column =
                    cells.encode(|word| (!word.is_missing()).then(|| number(word).unwrap_or_else(|| text(word))));
                let stray = cells.present().find(|word| number(word).is_none()).filter(|_| !field.remembered);
                let note = |word: &Word| {
                    let place = self.sheet.locate(word.first_row);
                    format!(
                        "{place}: column {name:?} mixes numbers with text such as {:?}; the text is read as categories",
                        word.text
                    )
                };
                (vec![(name.clone(), column)], stray.map(note))
            }
            Kind::Number => {
                let mark = self.mark(name, cells, survey)?;
                (
                    vec![(
                        name.clone(),
                        self.strictly(name, cells, "numbers", |t| numbers::parse(t, mark).map(Value::from))?,
                    )],
                    self.padded(name, cells).filter(|_| !field.remembered),
                )
            }
            Kind::Boolean => (
                vec![(name.clone(), self.strictly(name, cells, "true or false", |t| truth(t).map(Value::from))?)],
                None,
            ),
            Kind::Date => {
                let order = self.order(name, cells, survey)?;
                let read = |number: fn(_) -> _| {
                    self.strictly(name, cells, "dates", |t| dates::parse(t, order).map(number).map(Value::Number))
                };
                let (place, days) = (self.sheet.place(), in_days(name));
                let note = format!(
                    "{place}: column {name:?} holds dates: rules show 2024-01-31 as 20240131, and count days in {days:?}"
                );
                (
                    vec![(name.clone(), read(dates::readable)?), (days, read(dates::in_days)?)],
                    (!field.remembered).then_some(note),
                )
            }
        };
        field.columns = columns;
        field.role.get_or_insert(Role::Attribute { kind, needed: true });
        Ok(note)
    }

    /// The column of a kind that every word must have.
    fn strictly(
        &self,
        name: &str,
        cells: &Cells,
        kind: &str,
        parse: impl Fn(&str) -> Option<Value>,
    ) -> Result<Column, Error> {
        // Words are in the order of their first rows, so the error names the first line at fault.
        match cells.words().iter().find(|word| !is_gap(word) && parse(&word.text).is_none()) {
            Some(word) => Err(self
                .sheet
                .error_at(word.first_row, format!("column {name:?} holds {kind}, but here it has {:?}", word.text))),
            None if cells.numbers > 0 && kind == "dates" => {
                Err(self.sheet.error(format!("column {name:?} mixes dates with numbers")))
            }
            None => Ok(cells.encode(|word| parse(&word.text))),
        }
    }

    fn mark(&self, name: &str, cells: &Cells, survey: Survey) -> Result<DecimalMark, Error> {
        let currency = |word: &Word| word.text.chars().find(|c| numbers::CURRENCIES.contains(c));
        let priced = cells
            .words()
            .iter()
            .filter(|word| MARKS.iter().any(|&m| currency(word).and(numbers::parse(&word.text, m)).is_some()));
        if let Some(other) = priced.unique_by(|word| currency(word)).nth(1) {
            return Err(self
                .sheet
                .error_at(other.first_row, format!("column {name:?} mixes currencies: here it has {:?}", other.text)));
        }
        let shown = settled([survey.evidence]).or(self.mark).map(|at| MARKS[at]);
        match (self.options.decimal_mark.or(shown), survey.ambiguous.map(|at| &cells.words()[at])) {
            (Some(mark), _) => Ok(mark),
            (None, Some(word)) if !self.commas => Err(self.ambiguity(name, word, "--decimal point or --decimal comma")),
            (None, _) => Ok(DecimalMark::Point),
        }
    }

    fn order(&self, name: &str, cells: &Cells, survey: Survey) -> Result<DateOrder, Error> {
        let shown = settled([survey.evidence]).or(self.order).map(|at| ORDERS[at]);
        match (self.options.date_order.or(shown), survey.ambiguous.map(|at| &cells.words()[at])) {
            (Some(order), _) => Ok(order),
            (None, Some(word)) => Err(self.ambiguity(name, word, "--dates dmy or --dates mdy")),
            (None, None) => Ok(DateOrder::DayFirst),
        }
    }

    fn ambiguity(&self, name: &str, word: &Word, options: &str) -> Error {
        let cause = format!("{:?} in column {name:?} can be read in two ways: pass {options}", word.text);
        self.sheet.error_at(word.first_row, cause)
    }

    /// Points out a number with leading zeros, which may be a code.
    fn padded(&self, name: &str, cells: &Cells) -> Option<String> {
        let word = cells.present().find(|word| matches!(word.text.as_bytes(), [b'0', b'0'..=b'9', ..]))?;
        let (place, text) = (self.sheet.locate(word.first_row), &word.text);
        Some(format!("{place}: {text:?} in column {name:?} is read as a number; --category keeps such cells as codes"))
    }

    /// Points out two categories that differ only in letter case.
    fn lookalikes(&self, name: &str, cells: &Cells) -> Option<String> {
        let second = cells.present().duplicates_by(|word| word.text.to_lowercase()).next()?;
        let first = cells.present().find(|word| word.text.to_lowercase() == second.text.to_lowercase())?;
        let place = self.sheet.locate(second.first_row);
        Some(format!("{place}: in column {name:?}, {:?} and {:?} are different categories", first.text, second.text))
    }
}
