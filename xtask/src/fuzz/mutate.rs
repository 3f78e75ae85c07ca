//! Small random changes to a file.

use rand::Rng;
use rand::seq::IndexedRandom;

/// The most bytes of one file.
const MAX_BYTES: usize = 1 << 17;

/// What parsers of any kind stumble over.
const AWKWARD: &[&str] = &[
    "",
    "\n",
    "\r",
    "\0",
    "\"",
    "'",
    "\\",
    " ",
    "é",
    "\u{feff}",
    "İ",
    "0",
    "-1",
    "1e999",
    "-0.0",
    "255",
    "4294967296",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551616",
];

/// Changes `bytes` in one place. `words` mean something in the format.
pub fn mutate(bytes: &mut Vec<u8>, words: &[&str], random: &mut impl Rng) {
    let (at, (place, source)) = (random.random_range(0..=bytes.len()), (token(bytes, random), token(bytes, random)));
    let list = if random.random() || words.is_empty() { AWKWARD } else { words };
    let word = list.choose(random).map_or(&[][..], |word| word.as_bytes());
    let (one, run) = (at..bytes.len().min(at + 1), at..bytes.len().min(at + random.random_range(1..60)));
    let (range, new) = match random.random_range(0..24) {
        0..3 => (one, vec![random.random_range(0..6)]),
        3..5 => (one, vec![random.random()]),
        5..7 => (one.clone(), bytes[one].iter().map(|byte| byte.wrapping_add_signed([-1, 1][at % 2])).collect()),
        7..11 => (place, word.to_vec()),
        11..13 => (at..at, word.to_vec()),
        13..17 => (place, bytes[source].to_vec()),
        17..19 => (run, Vec::new()),
        19 => (at..at, bytes[run].repeat(random.random_range(1..40))),
        20 => (at..at, word.repeat(random.random_range(2..20_000))),
        21 => (at..bytes.len(), Vec::new()),
        22 => (line(bytes, at), Vec::new()),
        _ => (line(bytes, at), bytes[line(bytes, source.start)].repeat(2)),
    };
    bytes.splice(range, new);
    bytes.truncate(MAX_BYTES);
}

/// A random run of letters and digits, which may be empty.
fn token(bytes: &[u8], random: &mut impl Rng) -> std::ops::Range<usize> {
    around(bytes, random.random_range(0..=bytes.len()), |byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn line(bytes: &[u8], at: usize) -> std::ops::Range<usize> {
    let line = around(bytes, at, |byte| byte != b'\n');
    line.start..bytes.len().min(line.end + 1)
}

fn around(bytes: &[u8], at: usize, within: impl Fn(u8) -> bool) -> std::ops::Range<usize> {
    let before = bytes[..at].iter().rev().take_while(|&&byte| within(byte)).count();
    at - before..at + bytes[at..].iter().take_while(|&&byte| within(byte)).count()
}
