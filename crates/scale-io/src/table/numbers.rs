//! Numbers as spreadsheets spell them.

use scale_core::Number;

use crate::DecimalMark;

pub const CURRENCIES: [char; 6] = ['$', '€', '£', '¥', '₹', '₩'];

/// A float holds every integer of this many digits.
const EXACT_DIGITS: usize = 15;

/// A number that needs no context, with the decimal mark that it shows. `points` says that `1.234` is one.
#[inline]
pub fn plain(text: &str, points: bool) -> Option<(f64, Option<DecimalMark>)> {
    let unsigned = text.strip_prefix('-').unwrap_or(text).as_bytes();
    let mut mantissa = 0_u64;
    let mut count_digits = |bytes: &[u8]| {
        let digits = bytes.iter().map_while(|byte| byte.is_ascii_digit().then(|| u64::from(byte - b'0')));
        digits.map(|digit| mantissa = mantissa.wrapping_mul(10).wrapping_add(digit)).count()
    };
    let whole = count_digits(unsigned);
    // A leading zero may be part of a code.
    if !(1..=EXACT_DIGITS).contains(&whole) || whole > 1 && unsigned[0] == b'0' {
        return None;
    }
    let maybe_thousands = whole <= 3 && unsigned[0] != b'0' && unsigned.len() == whole + 4;
    let (mark, rest) = match &unsigned[whole..] {
        [] => (None, &[][..]),
        [b'.', rest @ ..] if points || !maybe_thousands => ((!maybe_thousands).then_some(DecimalMark::Point), rest),
        [b',', rest @ ..] if !maybe_thousands => (Some(DecimalMark::Comma), rest),
        _ => return None,
    };
    let fraction = count_digits(rest);
    let number: f64 = if fraction == rest.len() && whole + fraction <= EXACT_DIGITS {
        // Both sides are exact, so the quotient is the nearest float.
        mantissa as f64 / 10_u64.pow(fraction as u32) as f64 * if unsigned.len() < text.len() { -1.0 } else { 1.0 }
    } else if mark == Some(DecimalMark::Comma) {
        text.replace(',', ".").parse().ok()?
    } else {
        text.parse().ok()?
    };
    // Adding zero turns −0 into 0.
    number.is_finite().then_some((number + 0.0, mark))
}

/// A number with any of a sign, brackets for a minus, a currency, a percent sign, groups of thousands and an exponent.
pub fn parse(text: &str, mark: DecimalMark) -> Option<Number> {
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let (minus, text) = signed(bracketed.unwrap_or(text));
    let (late_minus, text) = signed(text.trim_matches(CURRENCIES).trim());
    let percent = text.strip_suffix('%').map(str::trim_end);
    let (mantissa, exponent) = percent.unwrap_or(text).split_once(['e', 'E']).unwrap_or((percent.unwrap_or(text), "0"));
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - if percent.is_some() { 2 } else { 0 };
    let (decimal, thousands) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = mantissa.split_once(decimal).unwrap_or((mantissa, ""));
    let whole = ungrouped(whole, thousands)?;
    let sign = match u8::from(minus) + u8::from(late_minus) + u8::from(bracketed.is_some()) {
        0 => "",
        1 => "-",
        _ => return None,
    };
    if !is_digits(fraction) || whole.len() + fraction.len() == 0 {
        None
    } else if exponent == 0 && !whole.is_empty() && fraction.bytes().all(|digit| digit == b'0') {
        // An integer beyond 64 bits is no number here: as a float it would merge with its neighbours.
        format!("{sign}{whole}").parse().ok().map(Number::Whole)
    } else {
        format!("{sign}{whole}.{fraction}e{exponent}")
            .parse()
            .ok()
            .filter(|x: &f64| x.is_finite())
            .map(Number::from_f64)
    }
}

fn signed(text: &str) -> (bool, &str) {
    let rest = text.strip_prefix(['-', '−']);
    (rest.is_some(), rest.or(text.strip_prefix('+')).unwrap_or(text))
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The digits of a whole number, which may be in groups of three, or of two before the last as in India.
fn ungrouped(whole: &str, thousands: char) -> Option<String> {
    let groups: Vec<&str> = whole.split([thousands, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let regular = match &groups[..] {
        [first, middle @ .., last] => {
            let even = |size| middle.iter().all(|group| group.len() == size) && (1..=size).contains(&first.len());
            !first.starts_with('0') && last.len() == 3 && (even(3) || thousands == ',' && even(2))
        }
        _ => true,
    };
    Some(groups.concat()).filter(|digits| regular && is_digits(digits))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_has_its_value_under_each_mark() {
        for (text, point, comma) in [
            ("1,234", Some(1234.0), Some(1.234)),
            ("1.234,5", None, Some(1234.5)),
            ("-$1,234.50", Some(-1234.5), None),
            ("(12)", Some(-12.0), Some(-12.0)),
            ("1\u{a0}234,5 €", None, Some(1234.5)),
            ("12,34,567", Some(1_234_567.0), None),
            ("12.5%", Some(0.125), None),
            ("−1.5E+03", Some(-1500.0), None),
            (".5", Some(0.5), None),
            ("007", Some(7.0), Some(7.0)),
        ] {
            let read = [DecimalMark::Point, DecimalMark::Comma].map(|mark| parse(text, mark).map(Number::to_f64));
            assert_eq!(read, [point, comma], "{text}");
        }
        for text in ["", "-", ".", "e5", "inf", "1e999", "1.2.3", "--1", "12 kg", "123456789012345678901"] {
            assert_eq!((parse(text, DecimalMark::Point), plain(text, true)), (None, None), "{text}");
        }
        assert_eq!(parse("1700000000000000001", DecimalMark::Point), Some(Number::Whole(1_700_000_000_000_000_001)));
    }

    #[test]
    fn the_quick_reading_agrees_with_the_full_one() {
        for code in 0..7_usize.pow(6) {
            let text: String =
                (0..6).map(|at| ["", "0", "7", ".", ",", "-", "e"][code / 7_usize.pow(at) % 7]).collect();
            if let Some((number, mark)) = plain(&text, false) {
                let full = parse(&text, mark.unwrap_or(DecimalMark::Point));
                assert_eq!(full, Some(Number::from_f64(number)), "{text}");
            }
        }
    }
}
