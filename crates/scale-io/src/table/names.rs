//! What the names of columns and tables suggest.

use std::borrow::Cow;

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

/// The words that mark a column as an identifier.
const IDENTIFYING: [&str; 8] = ["id", "key", "uuid", "guid", "code", "no", "ref", "fk"];

/// The most words of a column's name that may spell a table's.
const MOST_WORDS: usize = 8;

/// The place of `wanted` among `names`, or else of the only one that differs from it in letter case, or in how its accents are
/// encoded.
pub fn find<'a>(names: impl Iterator<Item = &'a str> + Clone, wanted: &str) -> Option<usize> {
    let plain = |name: &str| composed(&name.to_lowercase()).into_owned();
    let lower = plain(wanted);
    let loosely = || names.clone().positions(|name| plain(name) == lower).exactly_one().ok();
    names.clone().position(|name| name == wanted).or_else(loosely)
}

/// Text in which a letter and its accent are one character wherever they can be, as most programs save it.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
}

/// The words of `customer_id`, `CustomerID` or `Customer Id`, in lower case.
fn words(name: &str) -> Vec<String> {
    let before = std::iter::once(' ').chain(name.chars());
    let spaced: String = before
        .zip(name.chars())
        .flat_map(|(a, b)| (a.is_lowercase() && b.is_uppercase()).then_some(' ').into_iter().chain([b]))
        .collect();
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// The words of a name without the one that marks it as an identifier, and whether there was one.
fn stem_words(name: &str) -> (Vec<String>, bool) {
    match &words(name)[..] {
        [stem @ .., last] if IDENTIFYING.contains(&&**last) => (stem.to_vec(), true),
        [first, stem @ ..] if first == "id" || first == "fk" => (stem.to_vec(), true),
        all => (all.to_vec(), false),
    }
}

pub fn is_identifier(column: &str) -> bool {
    stem_words(column).1
}

/// Whether the name says that the column refers to a row, as `buyer_id` and `reports_to` do but `zip_code` does not.
pub fn is_reference(column: &str) -> bool {
    words(column).last().is_some_and(|last| ["id", "key", "ref", "fk", "to", "by"].contains(&&**last))
}

/// Whether the name is one by which a row usually refers to another of its own table.
pub fn is_hierarchical(column: &str) -> bool {
    let kin =
        ["parent", "mother", "father", "manager", "supervisor", "boss", "mentor", "reports_to", "previous", "next"];
    kin.contains(&&*stem(column))
}

/// Whether the name is no more than `id` or `key`.
pub fn is_bare_identifier(column: &str) -> bool {
    matches!(&words(column)[..], [word] if IDENTIFYING[..4].contains(&&**word))
}

/// `customer` for `customer_id`.
pub fn stem(column: &str) -> String {
    Some(stem_words(column).0.join("_")).filter(|stem| !stem.is_empty()).unwrap_or_else(|| column.into())
}

fn is_singular_of(word: &str, table: &str) -> bool {
    let plural = |ending| table.strip_suffix(ending) == Some(word);
    let irregular = word == "person" && table == "people" || word == "child" && table == "children";
    let ies = word.strip_suffix('y').is_some_and(|root| table.strip_suffix("ies") == Some(root));
    !word.is_empty() && (["", "s", "es"].into_iter().any(plural) || ies || irregular)
}

/// Whether a column is named after a table, as `user_id`, `userid` and `user` are after `users`.
pub fn is_named_after(column: &str, table: &str) -> bool {
    let (stem, table) = (stem_words(column).0.concat(), words(table).concat());
    is_singular_of(&stem, &table) || stem.strip_suffix("id").is_some_and(|stem| is_singular_of(stem, &table))
}

/// Whether a column's name ends in a table's, as `billing_address_id` does in `addresses`.
pub fn mentions(column: &str, table: &str) -> bool {
    let (stem, table) = (stem_words(column).0, words(table).concat());
    (stem.len().saturating_sub(MOST_WORDS)..stem.len())
        .any(|from| is_singular_of(stem[from..].concat().trim_end_matches(char::is_numeric), &table))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_are_matched_to_tables_by_their_words() {
        for (column, table) in
            [("user_id", "users"), ("UserID", "user"), ("userid", "Users"), ("category", "categories")]
        {
            assert!(is_named_after(column, table), "{column}");
        }
        assert!(mentions("billing_address_id", "addresses") && !is_named_after("billing_address_id", "addresses"));
        assert!(!is_identifier("paid") && !mentions("reorder_id", "orders"));
        assert_eq!(stem("ShipTo ID"), "ship_to");
    }
}
