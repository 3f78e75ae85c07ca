//! The values of one attribute, encoded by rank.

use std::ops::Range;

use crate::{Number, Value};

/// A value's rank among the distinct values of its column, from 1.
pub type Code = u32;

/// The code of a row that has no value.
pub const UNKNOWN: Code = 0;

/// One value a row, or none.
///
/// Codes follow the order of [`Value`], so that within a column a test of equality or order is a test of codes. Code 1
/// is always `false` and code 2 `true`; then come the numbers that occur, then the texts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Column {
    first_row: u32,
    codes: Vec<Code>,
    numbers: Numbers,
    texts: Vec<crate::Name>,
}

/// Sorted distinct numbers, at eight bytes each wherever that loses nothing.
#[derive(Clone, Debug, PartialEq)]
enum Numbers {
    Floats(Vec<f64>),
    Exact(Vec<Number>),
}

impl Default for Numbers {
    fn default() -> Self {
        Numbers::Floats(Vec::new())
    }
}

const FIRST_NUMBER: Code = 3;

impl Column {
    /// The code of the lowest number, or of the first text in a column without numbers.
    pub const FIRST_NUMBER: Code = FIRST_NUMBER;

    /// Encodes `(row, value)` pairs, given in any order.
    pub fn new(mut cells: Vec<(u32, Value)>) -> Column {
        cells.sort_unstable_by(|a, b| a.1.cmp(&b.1));
        let rows = || cells.iter().map(|cell| cell.0);
        let (first, last) = (rows().min().unwrap_or(0), rows().max());
        let mut codes = vec![UNKNOWN; last.map_or(0, |last| (last - first + 1) as usize)];
        let (mut numbers, mut texts) = (Vec::new(), Vec::new());
        for run in cells.chunk_by(|a, b| a.1 == b.1) {
            let mut code = FIRST_NUMBER + (numbers.len() + texts.len()) as Code;
            match &run[0].1 {
                Value::Boolean(b) => code = 1 + Code::from(*b),
                Value::Number(n) => numbers.push(*n),
                Value::Text(text) => texts.push(text.clone()),
            }
            run.iter().for_each(|(row, _)| codes[(row - first) as usize] = code);
        }
        Column::from_codes(first, codes, numbers, texts)
    }

    /// A column already encoded: `codes` start at `first_row`, and `numbers` and `texts` are sorted without repeats.
    pub fn from_codes(first_row: u32, codes: Vec<Code>, numbers: Vec<Number>, texts: Vec<crate::Name>) -> Column {
        let numbers = if numbers.iter().all(|&n| Number::from_f64(n.to_f64()) == n) {
            Numbers::Floats(numbers.iter().map(|n| n.to_f64()).collect())
        } else {
            Numbers::Exact(numbers)
        };
        Column { first_row, codes, numbers, texts }
    }

    /// Like [`Column::from_codes`] from row 0, for numbers that floats hold exactly.
    pub fn from_floats(codes: Vec<Code>, numbers: Vec<f64>, texts: Vec<crate::Name>) -> Column {
        Column { first_row: 0, codes, numbers: Numbers::Floats(numbers), texts }
    }

    /// The column whose row `i` is this one's row `rows[i]`.
    pub fn pick(self, rows: &[u32]) -> Column {
        Column { first_row: 0, codes: rows.iter().map(|&row| self.code(row)).collect(), ..self }
    }

    /// The code of `row`.
    #[inline]
    pub fn code(&self, row: u32) -> Code {
        self.codes.get(row.wrapping_sub(self.first_row) as usize).copied().unwrap_or(UNKNOWN)
    }

    /// The rows outside which all are unknown.
    pub fn rows(&self) -> Range<u32> {
        self.first_row..self.first_row + self.codes.len() as u32
    }

    /// The value of `row`.
    pub fn value(&self, row: u32) -> Option<Value> {
        self.decode(self.code(row))
    }

    /// The number in `row`, if it holds one.
    #[inline]
    pub fn number(&self, row: u32) -> Option<Number> {
        self.decode_number(self.code(row))
    }

    /// The number in `row` as the nearest float, or NaN if it holds none.
    #[inline]
    pub fn float(&self, row: u32) -> f64 {
        let at = self.code(row).wrapping_sub(FIRST_NUMBER) as usize;
        match &self.numbers {
            Numbers::Floats(numbers) => numbers.get(at).copied().unwrap_or(f64::NAN),
            Numbers::Exact(numbers) => numbers.get(at).map_or(f64::NAN, |n| n.to_f64()),
        }
    }

    /// The largest absolute value of its numbers.
    pub fn magnitude(&self) -> f64 {
        let ends = [FIRST_NUMBER, self.number_codes().end - 1];
        ends.into_iter().filter_map(|code| self.decode_number(code)).fold(0.0, |most, n| n.to_f64().abs().max(most))
    }

    /// One more than the highest code.
    pub fn code_count(&self) -> usize {
        self.number_codes().end as usize + self.texts.len()
    }

    /// The codes that stand for numbers.
    pub fn number_codes(&self) -> Range<Code> {
        let count = match &self.numbers {
            Numbers::Floats(numbers) => numbers.len(),
            Numbers::Exact(numbers) => numbers.len(),
        };
        FIRST_NUMBER..FIRST_NUMBER + count as Code
    }

    /// The number that `code` stands for, if any.
    #[inline]
    pub fn decode_number(&self, code: Code) -> Option<Number> {
        let at = code.wrapping_sub(FIRST_NUMBER) as usize;
        match &self.numbers {
            Numbers::Floats(numbers) => numbers.get(at).map(|&x| Number::from_f64(x)),
            Numbers::Exact(numbers) => numbers.get(at).copied(),
        }
    }

    /// The value that `code` stands for.
    pub fn decode(&self, code: Code) -> Option<Value> {
        match code {
            UNKNOWN => None,
            1 | 2 => Some(Value::Boolean(code == 2)),
            _ => self
                .decode_number(code)
                .map(Value::Number)
                .or_else(|| self.texts.get((code - self.number_codes().end) as usize).cloned().map(Value::Text)),
        }
    }

    /// The code of `value`, if the column has one for it.
    pub fn encode(&self, value: &Value) -> Option<Code> {
        match value {
            Value::Boolean(b) => Some(1 + Code::from(*b)),
            Value::Number(n) => Some(self.first_code_where(|m| m >= *n)).filter(|&c| self.decode_number(c) == Some(*n)),
            Value::Text(text) => self.texts.binary_search(text).ok().map(|at| self.number_codes().end + at as Code),
        }
    }

    /// The first of the number codes at which the monotone `reached` holds, or their end.
    pub fn first_code_where(&self, reached: impl Fn(Number) -> bool) -> Code {
        let at = match &self.numbers {
            Numbers::Floats(numbers) => numbers.partition_point(|&x| !reached(Number::from_f64(x))),
            Numbers::Exact(numbers) => numbers.partition_point(|&n| !reached(n)),
        };
        FIRST_NUMBER + at as Code
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_of_every_kind_come_back_in_order() {
        let values: [Value; 5] = [true.into(), 2.5.into(), (i64::MAX - 1).into(), "Ann".into(), "ann".into()];
        let column = Column::new((4..).zip(values.clone()).collect());
        assert_eq!((column.value(3), column.value(9)), (None, None));
        for (row, value) in (4..).zip(values) {
            assert!(column.code(row) > column.code(row - 1));
            assert_eq!(column.encode(&value), Some(column.code(row)));
            assert_eq!(column.value(row), Some(value));
        }
        assert_eq!(column.encode(&7.into()), None);
    }
}
