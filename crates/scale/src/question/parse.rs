//! Reads the text of a question.

use scale_core::{Concept, ConceptId, Network, ObjectId, SceneId, Value, World};
use scale_report::{name_text, value_text};

use super::{find_concept, missing};
use crate::Error;

/// One name in a question.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Word {
    pub text: String,
    quoted: bool,
}

impl Word {
    /// Whether it is `?`, or a variable such as `?x`.
    pub fn is_unknown(&self) -> bool {
        !self.quoted && self.text.starts_with('?')
    }

    /// The number or truth value that it spells.
    pub fn literal(&self) -> Option<Value> {
        let text = Some(self.text.as_str()).filter(|_| !self.quoted)?;
        let real = || text.parse::<f64>().ok().filter(|real| real.is_finite()).map(Value::from);
        text.parse::<i64>().ok().map(Value::from).or_else(real).or_else(|| text.parse::<bool>().ok().map(Value::from))
    }

    pub fn object(&self, world: &World, scene: SceneId) -> Option<ObjectId> {
        self.literal().into_iter().chain([self.text.as_str().into()]).find_map(|name| world.object(scene, &name))
    }
}

/// Reads `concept(arg, ...)`, which for a choice may end in `= value`. Without brackets, every argument is unknown.
pub(super) fn parse(network: &Network, question: &str) -> Result<(ConceptId, Vec<Word>, Option<u32>), Error> {
    let mut rest = question.trim();
    let starts = |name: &&str| rest.strip_prefix(name).is_some_and(|after| after.is_empty() || after.starts_with('('));
    let name = match network.concepts.iter().map(|concept| &*concept.name).filter(starts).max_by_key(|name| name.len())
    {
        Some(name) => {
            rest = &rest[name.len()..];
            name.to_owned()
        }
        None => word(&mut rest, "(=")?.text,
    };
    let id = find_concept(network, &name)?;
    let args = arguments(&mut rest, &network[id])?;
    let value = take(&mut rest, '=').then(|| choice(&mut rest, &network[id])).transpose()?;
    if !rest.trim_matches([' ', '.']).is_empty() {
        return Err(malformed(&format!("{rest:?} follows its end")));
    }
    Ok((id, args, value))
}

fn arguments(rest: &mut &str, concept: &Concept) -> Result<Vec<Word>, Error> {
    if !take(rest, '(') {
        return Ok(vec![Word { text: "?".into(), quoted: false }; concept.arity()]);
    }
    let mut args = Vec::new();
    while !take(rest, ')') {
        if !args.is_empty() && !take(rest, ',') {
            return Err(malformed("a comma or a closing bracket is missing"));
        }
        args.push(word(rest, ",)")?);
    }
    let (name, arity) = (name_text(&concept.name), concept.arity());
    if args.len() != arity {
        return Err(Error::Question(format!(
            "{name} takes {arity} argument{}, not {}",
            if arity == 1 { "" } else { "s" },
            args.len()
        )));
    }
    Ok(args)
}

fn choice(rest: &mut &str, concept: &Concept) -> Result<u32, Error> {
    let (value, values, name) = (word(rest, "")?.text, concept.definition.values(), name_text(&concept.name));
    if values.is_empty() {
        return Err(Error::Question(format!(
            "{name} is true or false, so it takes no `= {}`",
            value_text(&value.into())
        )));
    }
    let known = values.iter().map(|value| value.to_string());
    let find = |value: &str| values.iter().position(|known| **known == *value);
    let place = find(&value).or_else(|| find(value.strip_suffix('.')?.trim_end()));
    Ok(place.ok_or_else(|| missing(&name, "value", &value, known))? as u32)
}

/// Steps over a character, if it comes next.
fn take(rest: &mut &str, expected: char) -> bool {
    rest.trim_start().strip_prefix(expected).map(|after| *rest = after).is_some()
}

/// Reads a name in quotes, or a bare one up to any of `ends`.
fn word(rest: &mut &str, ends: &str) -> Result<Word, Error> {
    if let Some(quote) = ['"', '\''].into_iter().find(|&quote| take(rest, quote)) {
        let text = unquote(rest, quote).ok_or_else(|| malformed("a quoted name is not closed, or has a bad escape"))?;
        return Ok(Word { text, quoted: true });
    }
    let (text, after) = rest.split_at(rest.find(|c| ends.contains(c)).unwrap_or(rest.len()));
    *rest = after;
    if text.trim().is_empty() {
        return Err(malformed("a name is missing"));
    }
    Ok(Word { text: text.trim().into(), quoted: false })
}

/// Reads up to the closing quote, undoing the escapes that rules are printed with.
fn unquote(rest: &mut &str, quote: char) -> Option<String> {
    let (mut text, mut chars) = (String::new(), rest.chars());
    loop {
        text.push(match chars.next()? {
            c if c == quote => break,
            '\\' => match chars.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'u' => {
                    let code: String = chars.by_ref().take_while(|&c| c != '}').collect();
                    char::from_u32(u32::from_str_radix(code.strip_prefix('{')?, 16).ok()?)?
                }
                c => c,
            },
            c => c,
        });
    }
    *rest = chars.as_str();
    Some(text)
}

fn malformed(cause: &str) -> Error {
    Error::Wording(format!("cannot read the question: {cause}; write it as 'concept(first,second)'"))
}
