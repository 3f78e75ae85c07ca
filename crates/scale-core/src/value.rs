//! Names, numbers and the values of attributes.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A name from the user's data. Names are compared byte for byte, so none are ever merged.
pub type Name = Arc<str>;

/// A finite number. Whole numbers stay exact over all 64 bits, so nanosecond timestamps can be told apart.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Number {
    /// An integer.
    Whole(i64),
    /// Any other number.
    Real(f64),
}

impl Number {
    /// The number in its one canonical form: `3.0` is the whole number 3.
    #[inline]
    pub fn from_f64(x: f64) -> Number {
        if x as i64 as f64 == x && x.abs() < i64::MAX as f64 { Number::Whole(x as i64) } else { Number::Real(x) }
    }

    /// The nearest float.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self {
            Number::Whole(n) => n as f64,
            Number::Real(x) => x,
        }
    }

    /// `self + weight × other`, exactly wherever the result is a whole number that fits.
    pub fn add_scaled(self, weight: i64, other: Number) -> Number {
        match (self, other) {
            (Number::Whole(a), Number::Whole(b)) => {
                let sum = i128::from(a) + i128::from(weight) * i128::from(b);
                i64::try_from(sum).map_or(Number::Real(sum as f64), Number::Whole)
            }
            _ => Number::from_f64(self.to_f64() + weight as f64 * other.to_f64()),
        }
    }

    /// `|self − other|`.
    pub fn distance(self, other: Number) -> Number {
        self.max(other).add_scaled(-1, self.min(other))
    }
}

impl Ord for Number {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (*self, *other) {
            (Number::Whole(a), Number::Whole(b)) => a.cmp(&b),
            (Number::Real(a), Number::Real(b)) => a.total_cmp(&b),
            (Number::Whole(a), Number::Real(b)) => (a as f64).total_cmp(&b).then(i128::from(a).cmp(&(b as i128))),
            (Number::Real(_), Number::Whole(_)) => other.cmp(self).reverse(),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_i64(match *self {
            Number::Real(x) if x.fract() != 0.0 => x.to_bits() as i64,
            Number::Real(x) => x as i64,
            Number::Whole(n) => n,
        });
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Number::Whole(n) => n.fmt(f),
            Number::Real(x) => x.fmt(f),
        }
    }
}

impl From<i64> for Number {
    fn from(n: i64) -> Self {
        Number::Whole(n)
    }
}

/// What an attribute holds, or what names an object. Booleans sort before numbers, and numbers before text.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Value {
    /// True or false.
    Boolean(bool),
    /// A number.
    Number(Number),
    /// A category, or an object's name.
    Text(Name),
}

impl Value {
    /// The number, if this is one.
    pub fn number(&self) -> Option<Number> {
        if let Value::Number(n) = self { Some(*n) } else { None }
    }

    /// The text, if this is text.
    pub fn text(&self) -> Option<&Name> {
        if let Value::Text(text) = self { Some(text) } else { None }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Boolean(b) => b.fmt(f),
            Value::Number(n) => n.fmt(f),
            Value::Text(text) => text.fmt(f),
        }
    }
}

macro_rules! value_from {
    ($($source:ty => $convert:expr),* $(,)?) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Self {
                $convert(source)
            }
        }
    )*};
}

value_from! {
    bool => Value::Boolean,
    Number => Value::Number,
    Name => Value::Text,
    i64 => |n| Value::Number(Number::Whole(n)),
    i32 => |n| Value::from(i64::from(n)),
    f64 => |x| Value::Number(Number::from_f64(x)),
    &str => |text| Value::Text(Name::from(text)),
    String => |text| Value::Text(Name::from(text)),
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_one_nanosecond_apart_differ_by_one() {
        let start = Number::Whole(1_700_000_000_000_000_001);
        let end = Number::Whole(1_700_000_000_000_000_002);
        assert!(start < end);
        assert_eq!(start.distance(end), Number::Whole(1));
    }

    #[test]
    fn whole_and_real_numbers_share_one_order() {
        assert_eq!(Value::from(3.0), Value::from(3));
        assert_eq!(Value::from(-0.0), Value::from(0));
        assert!(Number::Whole(2) < Number::Real(2.5) && Number::Real(2.5) < Number::Whole(3));
        assert!(Number::Whole(i64::MAX) < Number::from_f64(1e19));
    }
}
