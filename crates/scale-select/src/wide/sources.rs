//! The views of attributes that are worth reading, each with the values that recur.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use scale_core::wide::{Source, SourceKind, View};
use scale_core::{Code, Column, Name, Value, World};

/// The views of an attribute that has many texts.
const TEXT_VIEWS: [View; 11] = [
    View::Lower,
    View::Whole,
    View::Shape,
    View::Suffix(1),
    View::Suffix(2),
    View::Suffix(3),
    View::Suffix(4),
    View::Prefix(1),
    View::Prefix(2),
    View::Prefix(3),
    View::Prefix(4),
];

/// An attribute with more values than this is also read in parts, or in bands.
const FEW: usize = 32;

/// Where most texts have this many words, none is listed whole: a model is not to hold its users' messages.
const PROSE: usize = 4;

/// The most bands of a number.
const BANDS: usize = 16;

/// The sources that the attributes of objects and of scenes give, leaving out the `hidden` attributes.
///
/// A value that occurs once is not listed. So no identifier enters a model, and such values teach it what to make of
/// the ones that it has never seen.
pub fn attribute_sources(world: &World, hidden: &[Name]) -> Vec<Source> {
    let mut sources = Vec::new();
    let kinds: [fn(Name, View) -> SourceKind; 2] = [SourceKind::Attribute, SourceKind::Scene];
    for (columns, kind) in [world.attributes(), world.scene_attributes()].into_iter().zip(kinds) {
        for (name, column) in columns.iter().filter(|(name, _)| !hidden.contains(name)) {
            let views = views(&tally(column, column.rows())).into_iter().filter(|(_, values)| !values.is_empty());
            sources.extend(views.map(|(view, values)| Source { kind: kind(name.clone(), view), values }));
        }
    }
    sources
}

/// How many texts occur in three or more of the `rows` of a column.
pub fn recurring_texts(column: &Column, rows: impl Iterator<Item = u32>) -> usize {
    counts(column, rows)[column.number_codes().end as usize..].iter().filter(|&&count| count >= 3).count()
}

fn counts(column: &Column, rows: impl Iterator<Item = u32>) -> Vec<usize> {
    let mut counts = vec![0; column.code_count()];
    rows.for_each(|row| counts[column.code(row) as usize] += 1);
    counts
}

/// Each value that occurs, in order, with how often.
fn tally(column: &Column, rows: impl Iterator<Item = u32>) -> Vec<(Value, usize)> {
    let occurring = (0 as Code..).zip(counts(column, rows)).filter(|&(_, count)| count > 0);
    occurring.filter_map(|(code, count)| Some((column.decode(code)?, count))).collect()
}

fn views(tally: &[(Value, usize)]) -> Vec<(View, Vec<Value>)> {
    let numbers = tally.iter().filter(|(value, _)| value.number().is_some()).collect_vec();
    let texts = tally.iter().filter(|(value, _)| value.text().is_some()).count();
    let views = if texts > FEW { &TEXT_VIEWS[..] } else { &[View::Whole] };
    let banded = (numbers.len() > FEW).then(|| (View::Band, bands(&numbers)));
    let have = |words: usize| {
        let has = |text: &&Name| {
            text.split(|c: char| !c.is_alphanumeric()).filter(|w| !w.is_empty()).nth(words - 1).is_some()
        };
        texts > FEW && 2 * tally.iter().filter_map(|(value, _)| value.text()).filter(has).count() > texts
    };
    let (words, is_prose) = (have(2).then_some(View::Words), have(PROSE));
    let views = views.iter().copied().filter(|view| !is_prose || !matches!(view, View::Whole | View::Lower));
    views.chain(words).map(|view| (view, recurring(tally, view))).chain(banded).collect()
}

fn recurring(tally: &[(Value, usize)], view: View) -> Vec<Value> {
    let (mut texts, mut seen) = (FxHashMap::<String, usize>::default(), String::new());
    for (text, count) in tally.iter().filter_map(|(value, count)| Some((value.text()?, count))) {
        view.each(text, &mut seen, |part| match texts.get_mut(part) {
            Some(total) => *total += count,
            None => _ = texts.insert(part.into(), *count),
        });
    }
    let others = tally.iter().filter(|(value, count)| value.text().is_none() && *count > 1);
    let texts = texts.into_iter().filter(|(_, count)| *count > 1).map(|(text, _)| Value::from(text));
    others.map(|(value, _)| value.clone()).chain(texts).sorted_unstable().collect()
}

/// The lower ends of all bands but the first, each of which holds about as many rows.
fn bands(numbers: &[&(Value, usize)]) -> Vec<Value> {
    let size = numbers.iter().map(|(_, count)| count).sum::<usize>().div_ceil(BANDS);
    let mut held = 0;
    let starts_band = |(_, count): &&&(Value, usize)| {
        let full = held >= size;
        held = if full { 0 } else { held } + count;
        full
    };
    numbers.iter().filter(starts_band).map(|(value, _)| value.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_recurs_is_listed() {
        let tally = [("Cats", 1), ("bats", 1), ("cats", 1), ("dog", 2)].map(|(text, count)| (Value::from(text), count));
        assert_eq!(recurring(&tally, View::Whole), ["dog".into()]);
        assert_eq!(recurring(&tally, View::Lower), ["cats".into(), "dog".into()]);
        assert_eq!(recurring(&tally, View::Suffix(2)), ["og".into(), "ts".into()]);
    }

    #[test]
    fn prose_is_read_in_words_and_never_whole() {
        let tally = (0..40).map(|number| (Value::from(format!("My pin is {number}")), 2)).collect_vec();
        let listed =
            views(&tally).into_iter().flat_map(|(_, values)| values).map(|value| value.to_string()).collect_vec();
        assert!(listed.contains(&"pin".into()) && !listed.iter().any(|text| text.contains("pin is")), "{listed:?}");
    }

    #[test]
    fn many_numbers_are_read_in_even_bands() {
        let tally = (0..64).map(|number| (Value::from(number), 1)).collect_vec();
        assert_eq!(views(&tally)[1], (View::Band, (1..16).map(|band| Value::from(4 * band)).collect()));
    }
}
