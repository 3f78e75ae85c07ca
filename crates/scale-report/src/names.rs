//! Users' names, written so that they stay text and cannot pass for anything else.

use std::borrow::Cow;

use scale_core::Value;

/// Text that a terminal shows rather than obeys: control characters, line breaks and marks of direction are escaped.
///
/// ```
/// assert_eq!(scale_report::safe("né\u{1b}[2J"), "né\\u{1b}[2J");
/// ```
pub fn safe(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return text.into();
    }
    text.chars().map(|c| if is_hidden(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// Whether a character acts on a display, or takes no room on it.
pub(crate) fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// A concept's, a fact's or an attribute's name as a rule spells it: bare if it is one word, else in double quotes.
pub fn name_text(name: &str) -> Cow<'_, str> {
    let is_word = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    if is_word && !["and", "or", "not", "if"].contains(&name) { name.into() } else { quoted(name).into() }
}

/// A value as a rule spells it. Text that could pass for a variable, a number or a truth value is quoted.
pub fn value_text(value: &Value) -> String {
    match value {
        Value::Text(text) if is_variable(text) || text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok() => {
            quoted(text)
        }
        Value::Text(text) => name_text(text).into_owned(),
        _ => value.to_string(),
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", safe(&text.replace('\\', "\\\\").replace('"', "\\\"")))
}

/// The name of a rule's variable: `A` to `Z`, then `A'` to `Z'`, and so on.
pub(crate) fn variable(at: usize) -> String {
    format!("{}{}", char::from(b'A' + (at % 26) as u8), "'".repeat(at / 26))
}

fn is_variable(text: &str) -> bool {
    matches!(text.as_bytes(), [b'A'..=b'Z'])
}

/// `name(a,b)`, or the name alone when there is no argument.
pub(crate) fn call(name: &str, args: &[String]) -> String {
    if args.is_empty() { name.to_owned() } else { format!("{name}({})", args.join(",")) }
}
