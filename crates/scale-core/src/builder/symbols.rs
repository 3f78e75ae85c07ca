//! Names and values as small numbers, so that a reader allocates each only once.

use std::num::NonZeroU32;
use std::ops::Index;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{Code, Column, Name, Number, UNKNOWN, Value};

/// A value's number among its [`Symbols`]. Equal values have equal symbols; their order means nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(NonZeroU32);

impl Symbol {
    /// The symbol of false or true, which is the same among all [`Symbols`].
    pub fn boolean(truth: bool) -> Symbol {
        Symbol::new(usize::from(truth), false)
    }

    /// Its place among the symbols, from 0.
    #[inline]
    pub fn index(self) -> usize {
        (self.0.get() / 2 - 1) as usize
    }

    /// Whether it stands for text.
    #[inline]
    pub fn is_text(self) -> bool {
        self.0.get() % 2 == 1
    }

    fn new(index: usize, text: bool) -> Symbol {
        let bits = u32::try_from((index + 1) * 2 + usize::from(text)).ok().and_then(NonZeroU32::new);
        Symbol(bits.expect("fewer than 2³¹ distinct values fit in memory"))
    }
}

/// The distinct values seen so far.
#[derive(Clone, Debug)]
pub struct Symbols {
    values: Vec<Value>,
    short: FxHashMap<Short, Symbol>,
    long: FxHashMap<Name, Symbol>,
    numbers: FxHashMap<Number, Symbol>,
}

/// A text of up to 16 bytes as its head, its tail and its length, which compare without following a pointer.
type Short = (u64, u64, u8);

#[inline]
fn short(bytes: &[u8]) -> Option<Short> {
    let (head, tail) = match bytes.len() {
        0 => (0, 0),
        len @ 1..4 => (u64::from(bytes[0]) << 8 | u64::from(bytes[len / 2]), u64::from(bytes[len - 1])),
        4..8 => (u32::from_le_bytes(*bytes.first_chunk()?).into(), u32::from_le_bytes(*bytes.last_chunk()?).into()),
        8..=16 => (u64::from_le_bytes(*bytes.first_chunk()?), u64::from_le_bytes(*bytes.last_chunk()?)),
        _ => return None,
    };
    Some((head, tail, bytes.len() as u8))
}

impl Default for Symbols {
    fn default() -> Symbols {
        let (short, long, numbers) = Default::default();
        Symbols { values: vec![false.into(), true.into()], short, long, numbers }
    }
}

impl Symbols {
    /// The symbol of a text.
    #[inline]
    pub fn text(&mut self, text: &str) -> Symbol {
        let known = short(text.as_bytes()).map_or_else(|| self.long.get(text), |key| self.short.get(&key));
        known.copied().unwrap_or_else(|| self.add_text(text.into()))
    }

    #[cold]
    fn add_text(&mut self, text: Name) -> Symbol {
        let symbol = Symbol::new(self.values.len(), true);
        match short(text.as_bytes()) {
            Some(key) => self.short.insert(key, symbol),
            None => self.long.insert(text.clone(), symbol),
        };
        self.values.push(text.into());
        symbol
    }

    /// The symbol of a number.
    #[inline]
    pub fn number(&mut self, number: Number) -> Symbol {
        let number = if let Number::Real(x) = number { Number::from_f64(x) } else { number };
        *self.numbers.entry(number).or_insert_with(|| {
            self.values.push(number.into());
            Symbol::new(self.values.len() - 1, false)
        })
    }

    /// The symbol of any value.
    pub fn value(&mut self, value: &Value) -> Symbol {
        match value {
            Value::Boolean(truth) => Symbol::boolean(*truth),
            Value::Number(number) => self.number(*number),
            Value::Text(text) => self.text(text),
        }
    }

    /// Every value, at its symbol's [`index`](Symbol::index).
    pub fn values(&self) -> &[Value] {
        &self.values
    }

    /// A symbol's value as a name.
    pub fn name(&self, symbol: Symbol) -> Name {
        self[symbol].text().cloned().unwrap_or_else(|| self[symbol].to_string().into())
    }
}

impl Index<Symbol> for Symbols {
    type Output = Value;

    fn index(&self, symbol: Symbol) -> &Value {
        &self.values[symbol.index()]
    }
}

/// A value's place among all the values, sorted, from 1.
pub(super) type Rank = u32;

/// The order of the symbols, which does not depend on the order in which they were seen.
pub(super) struct Ranks<'a> {
    pub symbols: &'a Symbols,
    ranks: Vec<Rank>,
    sorted: Vec<u32>,
}

impl<'a> Ranks<'a> {
    pub fn new(symbols: &'a Symbols) -> Ranks<'a> {
        let mut sorted: Vec<u32> = (0..symbols.values.len() as u32).collect();
        sorted.par_sort_unstable_by_key(|&index| &symbols.values[index as usize]);
        let mut ranks = vec![0; sorted.len()];
        (1..).zip(&sorted).for_each(|(rank, &index)| ranks[index as usize] = rank);
        Ranks { symbols, ranks, sorted }
    }

    #[inline]
    pub fn of(&self, symbol: Symbol) -> Rank {
        self.ranks[symbol.index()]
    }

    /// One more than the highest rank.
    pub fn end(&self) -> usize {
        self.ranks.len() + 1
    }

    /// Encodes cells that hold a rank, or zero if unknown. `scratch` has a zero for each rank, before and after.
    pub fn column(&self, first_row: u32, mut cells: Vec<Rank>, scratch: &mut [Code]) -> Column {
        let mut used: Vec<Rank> = Vec::new();
        used.extend(cells.iter().filter(|&&rank| rank != 0 && std::mem::replace(&mut scratch[rank as usize], 1) == 0));
        used.sort_unstable();
        let (mut numbers, mut texts) = (Vec::new(), Vec::new());
        for &rank in &used {
            let code = &mut scratch[rank as usize];
            *code = Column::FIRST_NUMBER + (numbers.len() + texts.len()) as Code;
            match &self.symbols.values[self.sorted[rank as usize - 1] as usize] {
                Value::Boolean(truth) => *code = 1 + Code::from(*truth),
                Value::Number(number) => numbers.push(*number),
                Value::Text(text) => texts.push(text.clone()),
            }
        }
        cells.iter_mut().for_each(|cell| *cell = scratch[*cell as usize]);
        used.iter().for_each(|&rank| scratch[rank as usize] = UNKNOWN);
        Column::from_codes(first_row, cells, numbers, texts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_that_differ_in_one_byte_have_different_symbols() {
        let mut symbols = Symbols::default();
        let with_b = |len: usize, at: usize| (0..len).map(|i| if i == at { 'b' } else { '\0' }).collect::<String>();
        for text in (0..20).flat_map(|len| (0..=len).map(move |at| with_b(len, at))) {
            let symbol = symbols.text(&text);
            assert_eq!(symbols[symbol], Value::from(text.as_str()));
            assert_eq!(symbols.text(&text), symbol);
        }
    }
}
