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
        let texts = meanings.iter().flatten().filter_map(Value::text).sorted_unstable().dedup().cloned().collect_vec();
        let plain = self.sorted_numbers();
        let runs = || plain.chunk_by(|a, b| a.0 == b.0).map(|run| (Number::from_f64(run[0].0), run));
        let spelled = meanings.iter().flatten().filter_map(Value::number).sorted_unstable();
        let numbers = runs().map(|(number, _)| number).merge(spelled).dedup().collect_vec();
        let code = |meaning: &Option<Value>| match meaning {
            None => UNKNOWN,
            Some(Value::Boolean(truth)) => 1 + Code::from(*truth),
            Some(Value::Number(number)) => Column::FIRST_NUMBER + numbers.partition_point(|n| n < number) as Code,
            Some(Value::Text(text)) => {
                Column::FIRST_NUMBER + (numbers.len() + texts.partition_point(|t| t < text)) as Code
            }
        };
        let word_codes = meanings.iter().map(code).collect_vec();
        let mut codes = self.word_indexes().map(|word| word.map_or(UNKNOWN, |at| word_codes[at])).collect_vec();
        let mut coded = (Column::FIRST_NUMBER..).zip(&numbers);
        for (number, run) in runs() {
            let code = coded.find(|(_, known)| **known == number).map_or(UNKNOWN, |(code, _)| code);
            run.iter().for_each(|&(_, row)| codes[row as usize] = code);
        }
        Column::from_codes(0, codes, numbers, texts)
    }

    fn sorted_numbers(&self) -> Vec<(f64, u32)> {
        let mut plain = Vec::with_capacity(self.numbers);
        plain.extend(self.cells.iter().map(|&cell| f64::from_bits(cell)).zip(0..).filter(|(x, _)| !x.is_nan()));
        // These keys order finite floats as their values do.
        let key = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
        plain.sort_unstable_by_key(|(x, _)| key(x.to_bits() as i64));
        plain
    }
}
