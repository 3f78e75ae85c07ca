//! The cells of one column, at eight bytes each, until it is known what they mean.

use itertools::Itertools;
use scale_core::{Code, Column, Name, Number, Symbols, UNKNOWN, Value};

use super::numbers;
use crate::DecimalMark;

/// The high bits of a cell that holds a word. No finite number has them.
const WORD: u64 = 0x7ff8 << 48;

/// What stands for no value, in any column.
const MISSING: [&str; 10] = ["", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"];

/// A number that can be read in only one way is kept as such. Any other cell is a *word*, kept once as it is spelled.
#[derive(Default)]
pub struct Cells {
    /// Whether numbers, too, are kept as words.
    pub verbatim: bool,
    cells: Vec<u64>,
    symbols: Symbols,
    words: Vec<Word>,
    /// The number of cells that are no words.
    pub numbers: usize,
    /// Whether those showed a decimal point, and a decimal comma.
    pub marks: [bool; 2],
}

pub struct Word {
    pub text: Name,
    pub first_row: usize,
    pub count: usize,
}

impl Word {
    pub fn is_missing(&self) -> bool {
        is_missing(&self.text)
    }
}

pub fn is_missing(text: &str) -> bool {
    MISSING.contains(&text)
}

impl Cells {
    /// `points` says that a point is never a mark of thousands in this file.
    #[inline]
    pub fn push(&mut self, text: &str, points: bool) {
        if let Some((number, mark)) = (!self.verbatim).then(|| numbers::plain(text, points)).flatten() {
            self.numbers += 1;
            mark.into_iter().for_each(|mark| self.marks[usize::from(mark == DecimalMark::Comma)] = true);
            return self.cells.push(number.to_bits());
        }
        let symbol = self.symbols.text(text);
        // The first two symbols are the booleans.
        let at = symbol.index() - 2;
        if at == self.words.len() {
            self.words.push(Word { text: self.symbols.name(symbol), first_row: self.cells.len(), count: 0 });
        }
        self.words[at].count += 1;
        self.cells.push(WORD | at as u64);
    }

    /// The distinct words, in the order in which they first occur.
    pub fn words(&self) -> &[Word] {
        &self.words
    }

    /// The words that stand for a value.
    pub fn present(&self) -> impl Iterator<Item = &Word> + Clone {
        self.words.iter().filter(|word| !word.is_missing())
    }

    /// The place among the words of each cell that is one.
    pub fn word_indexes(&self) -> impl Iterator<Item = Option<usize>> {
        self.cells.iter().map(|&cell| (cell & WORD == WORD).then_some(cell as u32 as usize))
    }

    /// The cells as names of rows: no two spellings of a word are merged, and only an empty cell is unknown.
    pub fn as_names(&self) -> Column {
        self.encode(|word| {
            let whole = word.text.parse::<i64>().ok().filter(|n| n.to_string() == *word.text);
            (!word.text.is_empty()).then(|| whole.map_or_else(|| word.text.clone().into(), Value::from))
        })
    }

    /// The column in which each word has its `meaning`.
    pub fn encode(&self, meaning: impl Fn(&Word) -> Option<Value>) -> Column {
        let meanings = self.words.iter().map(meaning).collect_vec();
        let mut numbers = meanings.iter().flatten().filter_map(Value::number);
        let floats_suffice = numbers.all(|number| Number::from_f64(number.to_f64()) == number);
        if floats_suffice { self.encode_floats(&meanings) } else { self.encode_values(&meanings) }
    }

    fn encode_values(&self, meanings: &[Option<Value>]) -> Column {
        let value = |(&cell, word): (&u64, Option<usize>)| {
            word.map_or_else(|| Some(f64::from_bits(cell).into()), |at| meanings[at].clone())
        };
        let values = self.cells.iter().zip(self.word_indexes()).map(value);
        let column = Column::new((0..).zip(values).filter_map(|(row, value)| Some((row, value?))).collect());
        column.pick(&(0..self.cells.len() as u32).collect_vec())
    }

    fn encode_floats(&self, meanings: &[Option<Value>]) -> Column {
        let (mut codes, mut numbers) = (vec![UNKNOWN; self.cells.len()], Vec::new());
        for run in self.sorted_numbers(meanings).chunk_by(|a, b| a.0 == b.0) {
            run.iter().for_each(|&(_, row)| codes[row as usize] = Column::FIRST_NUMBER + numbers.len() as Code);
            numbers.push(f64::from_bits(ordered(run[0].0) as u64));
        }
        numbers.shrink_to_fit();
        let texts = meanings.iter().flatten().filter_map(Value::text).sorted_unstable().dedup().cloned().collect_vec();
        let first_text = Column::FIRST_NUMBER + numbers.len() as Code;
        let code = |meaning: &Option<Value>| match meaning.as_ref()? {
            Value::Boolean(truth) => Some(1 + Code::from(*truth)),
            Value::Text(text) => Some(first_text + texts.partition_point(|known| known < text) as Code),
            Value::Number(_) => None,
        };
        let word_codes = meanings.iter().map(code).collect_vec();
        for (code, word) in codes.iter_mut().zip(self.word_indexes()) {
            *code = word.and_then(|at| word_codes[at]).unwrap_or(*code);
        }
        Column::from_floats(codes, numbers, texts)
    }

    /// The [`ordered`] bits of each number, with its row.
    fn sorted_numbers(&self, meanings: &[Option<Value>]) -> Vec<(i64, u32)> {
        let spelled = meanings.iter().map(|meaning| Some(meaning.as_ref()?.number()?.to_f64().to_bits())).collect_vec();
        let bits =
            self.cells.iter().zip(self.word_indexes()).map(|(&cell, word)| word.map_or(Some(cell), |at| spelled[at]));
        let mut numbers = Vec::with_capacity(self.numbers);
        numbers.extend(bits.zip(0..).filter_map(|(bits, row)| Some((ordered(bits? as i64), row))));
        numbers.sort_unstable_by_key(|number| number.0);
        numbers
    }
}

/// Turns the bits of a float into an integer that sorts as the float does, and back.
fn ordered(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encoding_by_floats_agrees_with_encoding_by_values() {
        let mut cells = Cells::default();
        let texts = ["-2.5", "7", "007", "-0", "0", "yes", "b", "a", "", "1e3", "-11", "1000.0"];
        (0..100).for_each(|row| cells.push(texts[row * row % 13 % 12], true));
        texts.iter().for_each(|text| cells.push(text, true));
        let meaning = |word: &Word| match &*word.text {
            "" => None,
            "yes" => Some(true.into()),
            text => Some(numbers::parse(text, DecimalMark::Point).map_or_else(|| text.into(), Value::from)),
        };
        let meanings = cells.words().iter().map(meaning).collect_vec();
        assert_eq!(cells.encode_floats(&meanings), cells.encode_values(&meanings));
    }
}
