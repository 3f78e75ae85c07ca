//! Columns of the features that test attributes and numbers.

use std::sync::Arc;

use itertools::Itertools;
use scale_core::{Bits, Code, Column, Comparison, Counter, Feature, Number, Property, Quantity, Tuples, UNKNOWN, Var};

use crate::columns::{Context, place};
use crate::frame::{Frame, Sweep};

/// Below this, floats add whole numbers exactly.
const EXACT_FLOATS: f64 = (1u64 << 53) as f64;

/// A frame of no more rows than this keeps the numbers that it has read.
const KEPT_FLOATS: usize = 1 << 14;

/// A property's column, and its row for each tuple.
type Cells<'a> = (&'a Column, &'a [u32]);

impl<'a> Context<'a> {
    fn cells<'t>(self, tuples: &'t Tuples, property: &Property) -> Option<Cells<'t>>
    where
        'a: 't,
    {
        let rows = property.var().map_or(&tuples.scenes, |var| &tuples.places[place(var)]);
        Some((self.world.column(property)?, rows))
    }

    /// A feature that is neither an atom nor a quantifier, on a listed frame.
    pub fn test(self, frame: &mut Frame, feature: &Feature) -> Bits {
        let tuples = frame.tuples().clone();
        let coded = |property, codes: &dyn Fn(&Column) -> Option<(Code, Code)>| {
            let (column, rows) = self.cells(&tuples, property)?;
            let (first, end) = codes(column)?;
            Some(Bits::from_slice(rows, |&row| column.code(row).wrapping_sub(first) < end - first))
        };
        let column = match feature {
            Feature::Is(property, value) => coded(property, &|column| column.encode(value).map(|c| (c, c + 1))),
            Feature::Unknown(property) => {
                coded(property, &|_| Some((UNKNOWN, UNKNOWN + 1))).or_else(|| Some(Bits::all(tuples.len())))
            }
            Feature::Same(a, b) => self.cells(&tuples, a).zip(self.cells(&tuples, b)).map(|(a, b)| same(a, b)),
            Feature::Between(three) => self.between(&tuples, three),
            Feature::Compare(sum, comparison, bound) => match sum.as_slice() {
                [(1, Quantity::Number(property))] => {
                    coded(property, &|column| Some(range(column, *comparison, *bound)))
                }
                _ => Some(self.compare(frame, sum, *comparison, *bound)),
            },
            Feature::Holds(_) | Feature::Exists(_) => unreachable!("these are not tests"),
        };
        column.unwrap_or_else(|| Bits::none(tuples.len()))
    }

    fn between(self, tuples: &Tuples, three: &[Property; 3]) -> Option<Bits> {
        let [a, b, c] =
            [self.cells(tuples, &three[0])?, self.cells(tuples, &three[1])?, self.cells(tuples, &three[2])?];
        fn inside<T: PartialOrd>([a, b, c]: [T; 3]) -> bool {
            (a < b) & (b < c) | (c < b) & (b < a)
        }
        Some(if [a, b, c].iter().all(|cells| cells.0.magnitude() < EXACT_FLOATS) {
            Bits::from_fn(tuples.len(), |row| inside([a, b, c].map(|(column, rows)| column.float(rows[row]))))
        } else {
            let numbers = |row: usize| [a, b, c].map(|(column, rows)| column.number(rows[row]));
            Bits::from_fn(tuples.len(), |row| numbers(row).iter().all(Option::is_some) && inside(numbers(row)))
        })
    }

    fn compare(self, frame: &mut Frame, sum: &[(i64, Quantity)], comparison: Comparison, bound: Number) -> Bits {
        match self.float_sum(frame, sum) {
            Some(sums) => {
                let (low, high) = interval(comparison, bound.to_f64());
                Bits::from_slice(&sums, |&sum| (low <= sum) & (sum <= high))
            }
            None => {
                Bits::from_slice(&self.exact_sum(frame, sum), |sum| sum.is_some_and(|s| comparison.holds(s, bound)))
            }
        }
    }

    pub fn sum(self, frame: &mut Frame, sum: &[(i64, Quantity)]) -> Vec<Option<Number>> {
        assert!(frame.sweep().is_none(), "sums are taken over listed frames");
        match self.float_sum(frame, sum) {
            Some(sums) => sums.into_iter().map(|sum| (!sum.is_nan()).then(|| Number::from_f64(sum))).collect(),
            None => self.exact_sum(frame, sum),
        }
    }

    fn fits_floats(self, sum: &[(i64, Quantity)]) -> bool {
        let magnitude = |quantity: &Quantity| match quantity.body() {
            Some(_) => f64::from(u32::MAX),
            None => quantity.properties().iter().filter_map(|p| self.world.column(p)).map(Column::magnitude).sum(),
        };
        sum.iter().map(|(weight, quantity)| (*weight as f64).abs() * magnitude(quantity)).sum::<f64>() < EXACT_FLOATS
    }

    /// The sums with NaN for unknown, if floats give the same as exact arithmetic.
    fn float_sum(self, frame: &mut Frame, sum: &[(i64, Quantity)]) -> Option<Vec<f64>> {
        self.fits_floats(sum).then_some(())?;
        let mut sums = vec![0.0; frame.len()];
        for (weight, quantity) in sum {
            let weight = *weight as f64;
            match quantity {
                Quantity::Number(property) => {
                    sums.iter_mut().zip(&*self.floats(frame, property)).for_each(|(sum, x)| *sum += weight * x);
                }
                Quantity::Distance(a, b) => {
                    let (a, b) = (self.floats(frame, a), self.floats(frame, b));
                    sums.iter_mut().zip(a.iter().zip(&*b)).for_each(|(sum, (a, b))| *sum += weight * (a - b).abs());
                }
                _ => sums.iter_mut().zip(self.counted(frame, quantity)).for_each(|(sum, n)| *sum += weight * n as f64),
            }
        }
        Some(sums)
    }

    fn floats(self, frame: &mut Frame, property: &Property) -> Arc<[f64]> {
        if let Some(floats) = frame.floats.get(property) {
            return floats.clone();
        }
        let floats: Arc<[f64]> = match self.cells(frame.tuples(), property) {
            Some((column, rows)) => rows.iter().map(|&row| column.float(row)).collect(),
            None => vec![f64::NAN; frame.len()].into(),
        };
        if floats.len() <= KEPT_FLOATS {
            frame.floats.insert(property.clone(), floats.clone());
        }
        floats
    }

    fn exact_sum(self, frame: &mut Frame, sum: &[(i64, Quantity)]) -> Vec<Option<Number>> {
        let tuples = frame.tuples().clone();
        let numbers = |property| match self.cells(&tuples, property) {
            Some((column, rows)) => rows.iter().map(|&row| column.number(row)).collect(),
            None => vec![None; tuples.len()],
        };
        let mut sums = vec![Some(Number::Whole(0)); tuples.len()];
        for (weight, quantity) in sum {
            let terms: Vec<Option<Number>> = match quantity {
                Quantity::Number(property) => numbers(property),
                Quantity::Distance(a, b) => {
                    numbers(a).into_iter().zip(numbers(b)).map(|(a, b)| Some(a?.distance(b?))).collect()
                }
                _ => self.counted(frame, quantity).into_iter().map(|count| Some(count.into())).collect(),
            };
            sums.iter_mut()
                .zip(terms)
                .for_each(|(sum, term)| *sum = sum.zip(term).map(|(s, t)| s.add_scaled(*weight, t)));
        }
        sums
    }

    /// A quantity that counts.
    fn counted(self, frame: &mut Frame, quantity: &Quantity) -> Vec<i64> {
        if let Quantity::Count(quantified) = quantity {
            return self.count(frame, quantified);
        }
        let mut counter = Counter::new(frame.len());
        self.tally(frame, quantity, 1, &mut counter);
        counter.counts()
    }

    /// Adds a quantity that counts true features to `counter`.
    fn tally(self, frame: &mut Frame, quantity: &Quantity, weight: u32, counter: &mut Counter) {
        match quantity {
            Quantity::Truth(body) => counter.add(&self.column(frame, body), weight),
            Quantity::Mappings { body, arity, among } => {
                for mapping in among.iter().map(|&var| place(var) as u8).permutations((*arity).into()) {
                    counter.add(&self.column(frame, &body.map_args(&mapping)), weight);
                }
            }
            _ => unreachable!("these do not count features"),
        }
    }

    /// A comparison of a sum that only counts true features, 64 rows at a time on any frame.
    pub fn tallied(self, frame: &mut Frame, feature: &Feature) -> Option<Bits> {
        let Feature::Compare(sum, comparison, Number::Whole(bound)) = feature else { return None };
        let counts = |quantity: &Quantity| matches!(quantity, Quantity::Truth(_) | Quantity::Mappings { .. });
        sum.iter().all(|(weight, quantity)| (0..1 << 16).contains(weight) && counts(quantity)).then_some(())?;
        let mut counter = Counter::new(frame.len());
        sum.iter().for_each(|(weight, quantity)| self.tally(frame, quantity, *weight as u32, &mut counter));
        let (reaches, passes) = (|| counter.at_least(*bound), || counter.at_least(bound.saturating_add(1)));
        Some(match comparison {
            Comparison::AtLeast => reaches(),
            Comparison::AtMost => !&passes(),
            Comparison::Equal => reaches().without(&passes()),
        })
    }

    /// A comparison of attributes between the swept variable and listed ones, without writing the rows out.
    pub fn swept_test(self, sweep: &Sweep, feature: &Feature) -> Option<Bits> {
        let swept = Var::Arg(sweep.tuples.arity() as u8);
        match feature {
            Feature::Same(a, b) if (a.var() == Some(swept)) != (b.var() == Some(swept)) => {
                let (listed, moving) = if b.var() == Some(swept) { (a, b) } else { (b, a) };
                let (column, rows) = self.cells(&sweep.tuples, listed)?;
                std::ptr::eq(column, self.world.column(moving)?).then(|| swept_same(sweep, column, rows))
            }
            Feature::Compare(sum, comparison, bound) => {
                let plain = sum.iter().all(|(_, quantity)| quantity.body().is_none()) && self.fits_floats(sum);
                plain.then(|| self.swept_compare(sweep, sum, *comparison, bound.to_f64()))?
            }
            _ => None,
        }
    }

    fn swept_compare(self, sweep: &Sweep, sum: &[(i64, Quantity)], comparison: Comparison, bound: f64) -> Option<Bits> {
        let swept = Var::Arg(sweep.tuples.arity() as u8);
        let reader = |property: &Property| match property.var() == Some(swept) {
            true => Some((self.world.column(property)?, None)),
            false => self.cells(&sweep.tuples, property).map(|(column, rows)| (column, Some(rows))),
        };
        let readers = |quantity: &Quantity| quantity.properties().into_iter().map(reader).collect::<Option<Vec<_>>>();
        let terms: Vec<_> = sum.iter().map(|(w, q)| Some((*w as f64, readers(q)?))).collect::<Option<_>>()?;
        let block = |(&owner, &base): (&u32, &u32)| {
            let read = |&(column, rows): &(&Column, Option<&[u32]>)| match rows {
                Some(rows) => [column.float(rows[owner as usize]); 64],
                None => std::array::from_fn(|at| column.float(base + at as u32)),
            };
            let mut sums = [0.0; 64];
            for (weight, readers) in &terms {
                let mut term = read(&readers[0]);
                if let Some(other) = readers.get(1) {
                    term.iter_mut().zip(read(other)).for_each(|(a, b)| *a = (*a - b).abs());
                }
                sums.iter_mut().zip(term).for_each(|(sum, term)| *sum += weight * term);
            }
            (0..64).fold(0, |word, at| word | u64::from(comparison.holds(sums[at], bound)) << at)
        };
        Some(sweep.column(sweep.owners.iter().zip(&sweep.bases).map(block).collect()))
    }
}

/// The least and the greatest float that compare so with `bound`.
fn interval(comparison: Comparison, bound: f64) -> (f64, f64) {
    match comparison {
        Comparison::AtLeast => (bound, f64::INFINITY),
        Comparison::AtMost => (f64::NEG_INFINITY, bound),
        Comparison::Equal => (bound, bound),
    }
}

/// The codes of the numbers that compare so with `bound`.
fn range(column: &Column, comparison: Comparison, bound: Number) -> (Code, Code) {
    let (from, past) = (column.first_code_where(|n| n >= bound), column.first_code_where(|n| n > bound));
    match comparison {
        Comparison::AtLeast => (from, column.number_codes().end),
        Comparison::AtMost => (column.number_codes().start, past),
        Comparison::Equal => (from, past),
    }
}

fn same((a, a_rows): Cells, (b, b_rows): Cells) -> Bits {
    if std::ptr::eq(a, b) {
        return Bits::from_fn(a_rows.len(), |row| {
            let code = a.code(a_rows[row]);
            (code != UNKNOWN) & (code == a.code(b_rows[row]))
        });
    }
    Bits::from_fn(a_rows.len(), |row| a.value(a_rows[row]).is_some_and(|value| Some(value) == b.value(b_rows[row])))
}

/// Listed rows with one code share their words, so the last few are remembered.
fn swept_same(sweep: &Sweep, column: &Column, rows: &[u32]) -> Bits {
    let mut recent = [(u32::MAX, UNKNOWN, 0u64); 64];
    let block = |(&owner, &base): (&u32, &u32)| {
        let code = column.code(rows[owner as usize]);
        let slot = &mut recent[code as usize % 64];
        if (slot.0, slot.1) != (base, code) && code != UNKNOWN {
            *slot = (base, code, (0..64).fold(0, |word, at| word | u64::from(column.code(base + at) == code) << at));
        }
        if code == UNKNOWN { 0 } else { slot.2 }
    };
    sweep.column(sweep.owners.iter().zip(&sweep.bases).map(block).collect())
}
