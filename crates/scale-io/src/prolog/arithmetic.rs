//! The arithmetic and the tests that the body of a rule may use.

use std::cmp::Ordering;

use scale_core::{Number, Value};

/// An operation on one number or two. It has no result where Prolog would raise an error.
pub type Operation = fn(Number, Number) -> Option<Number>;

/// The operation of that name. One with a single argument ignores its second.
pub fn operation(name: &str, arity: usize) -> Option<Operation> {
    Some(match (name, arity) {
        ("+", 2) => |a, b| either(a, b, i64::checked_add, |a, b| a + b),
        ("-", 2) => |a, b| either(a, b, i64::checked_sub, |a, b| a - b),
        ("*", 2) => |a, b| either(a, b, i64::checked_mul, |a, b| a * b),
        ("/", 2) => |a, b| whole(a, b, exact_quotient).or_else(|| real(a.to_f64() / b.to_f64())),
        ("//", 2) => |a, b| whole(a, b, i64::checked_div),
        ("rem", 2) => |a, b| whole(a, b, i64::checked_rem),
        ("mod", 2) => |a, b| whole(a, b, |a, b| a.checked_rem(b)?.checked_add(b)?.checked_rem(b)),
        ("min", 2) => |a, b| Some(a.min(b)),
        ("max", 2) => |a, b| Some(a.max(b)),
        ("+", 1) => |a, _| Some(a),
        ("-", 1) => |a, _| either(a, a, |a, _| a.checked_neg(), |a, _| -a),
        ("abs", 1) => |a, _| either(a, a, |a, _| a.checked_abs(), |a, _| a.abs()),
        _ => return None,
    })
}

fn exact_quotient(a: i64, b: i64) -> Option<i64> {
    (a.checked_rem(b)? == 0).then(|| a / b)
}

fn whole(a: Number, b: Number, operate: fn(i64, i64) -> Option<i64>) -> Option<Number> {
    if let (Number::Whole(a), Number::Whole(b)) = (a, b) { operate(a, b).map(Number::Whole) } else { None }
}

fn real(x: f64) -> Option<Number> {
    x.is_finite().then(|| Number::from_f64(x))
}

fn either(a: Number, b: Number, exact: fn(i64, i64) -> Option<i64>, rough: fn(f64, f64) -> f64) -> Option<Number> {
    match (a, b) {
        (Number::Whole(_), Number::Whole(_)) => whole(a, b, exact),
        _ => real(rough(a.to_f64(), b.to_f64())),
    }
}

/// What an arithmetic comparison asks of the order of its two numbers.
pub fn comparison(name: &str) -> Option<fn(Ordering) -> bool> {
    Some(match name {
        "<" => Ordering::is_lt,
        ">" => Ordering::is_gt,
        "=<" => Ordering::is_le,
        ">=" => Ordering::is_ge,
        "=:=" => Ordering::is_eq,
        "=\\=" => Ordering::is_ne,
        _ => return None,
    })
}

/// The test of that name on one constant or two. One with a single argument ignores its second.
pub fn test(name: &str, arity: usize) -> Option<fn(&Value, &Value) -> bool> {
    Some(match (name, arity) {
        ("==", 2) => |a, b| a == b,
        ("\\=" | "\\==" | "dif", 2) => |a, b| a != b,
        ("@<", 2) => |a, b| a < b,
        ("@>", 2) => |a, b| a > b,
        ("@=<", 2) => |a, b| a <= b,
        ("@>=", 2) => |a, b| a >= b,
        ("number", 1) => |a, _| a.number().is_some(),
        ("integer", 1) => |a, _| matches!(a, Value::Number(Number::Whole(_))),
        ("ground" | "nonvar", 1) => |_, _| true,
        _ => return None,
    })
}
