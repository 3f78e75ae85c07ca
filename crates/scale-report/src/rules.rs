//! Definitions as rules.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use itertools::Itertools;
use scale_core::{Choice, ConceptId, Definition, Feature, Network, Status, Unit};

use crate::logic::Logic;
use crate::names::{call, name_text, safe};
use crate::phrase::{INLINE_DEPTH, Phrase, Scope, mentions};
use crate::reason::{reason_text, status_text, support_text};

/// The most characters that a rule keeps on one line.
const WIDTH: usize = 120;

/// A feature of `arity` arguments, called `A`, `B` and so on; with `sign` false, its negation.
pub fn feature_text(network: &Network, feature: &Feature, sign: bool, arity: usize) -> String {
    Scope::new(network, arity).feature(feature).signed(sign).text()
}

/// When a unit of `arity` arguments is true, on one line.
pub fn unit_text(network: &Network, unit: &Unit, arity: usize) -> String {
    Scope::new(network, arity).unit(unit).text()
}

/// A concept's definition. A long rule, a scorecard or a choice among many values takes several lines.
pub fn rule_text(network: &Network, id: ConceptId) -> String {
    let concept = &network[id];
    let scope = Scope::new(network, concept.arity());
    let head = call(&name_text(&concept.name), &scope.args);
    match &concept.definition {
        Definition::Unit(unit) => match scope.unit(unit) {
            Logic::All(parts) if parts.is_empty() => format!("{head} is always true"),
            Logic::Any(parts) if parts.is_empty() => format!("{head} is always false"),
            body => rule(&head, &body, ""),
        },
        Definition::Choice(choice) => choice_text(&scope, &head, choice),
        Definition::Wide(wide) => crate::wide::Words::new(network, wide, concept.arity()).definition(&head),
    }
}

/// The rules of the given concepts, each with a note unless it is exact.
pub fn text(network: &Network, concepts: &[ConceptId]) -> String {
    concepts.iter().map(|&id| format!("{}\n{}", rule_text(network, id), notes(network, id))).collect()
}

/// The given concepts, each followed by the invented ones that its rule is the first to mention.
pub fn with_inventions(network: &Network, concepts: impl IntoIterator<Item = ConceptId>) -> Vec<ConceptId> {
    let (mut listed, mut seen) = (Vec::new(), BTreeSet::new());
    for id in concepts {
        let mut waiting = vec![id];
        while let Some(id) = waiting.pop() {
            if seen.insert(id) {
                listed.push(id);
                let definition = &network[id].definition;
                let mut named = if definition.wide().is_some() { definition.uses() } else { Vec::new() };
                definition.features().for_each(|feature| mentions(network, feature, INLINE_DEPTH, &mut named));
                waiting.extend(named.into_iter().rev().filter(|&id| network[id].invented));
            }
        }
    }
    listed
}

fn notes(network: &Network, id: ConceptId) -> String {
    let concept = &network[id];
    let meaning = concept.meaning.as_deref().map(|meaning| safe(meaning).into_owned());
    let invented = concept.invented.then(|| "invented".to_owned());
    let status = (concept.status != Status::Exact)
        .then(|| format!("{}: {}", status_text(concept.status), support_text(concept)));
    let notes = [meaning, invented, status, concept.reason.as_ref().map(reason_text)];
    notes.into_iter().flatten().map(|note| format!("    # {note}\n")).collect()
}

/// `head if body`, broken into a part a line where it is long.
fn rule(head: &str, body: &Phrase, indent: &str) -> String {
    let line = format!("{indent}{head} if {}", body.text());
    let short = line.chars().count() <= WIDTH;
    let joined = |parts: &[Phrase], word| parts.iter().map(Phrase::operand).join(&format!("\n{indent}    {word} "));
    match body {
        Logic::Points(parts, needed) if parts.iter().any(|part| part.0 != 1) => {
            let width = parts.iter().map(|part| part.0.to_string().len()).max().unwrap_or(0);
            let rows = parts.iter().map(|(points, part)| format!("\n{indent}    {points:>width$}  {}", part.text()));
            format!("{indent}{head} if these points add up to at least {needed}:{}", rows.format(""))
        }
        _ if short => line,
        Logic::Points(parts, needed) => {
            let rows = parts.iter().map(|part| format!("\n{indent}    {}", part.1.text()));
            format!("{indent}{head} if at least {needed} of:{}", rows.format(""))
        }
        Logic::All(parts) => format!("{indent}{head} if {}", joined(parts, "and")),
        Logic::Any(parts) => format!("{indent}{head} if {}", joined(parts, "or")),
        Logic::Literal(..) => line,
    }
}

/// A rule a value. The best value with a constant unit is the default, and each other rule says when it beats that.
fn choice_text(scope: &Scope, head: &str, choice: &Choice) -> String {
    let constants = choice.units.iter().enumerate().filter(|(_, unit)| unit.inputs.is_empty());
    let default = constants.max_by_key(|(at, unit)| (Reverse(unit.threshold), Reverse(*at)));
    let beats_default = |at: usize, unit: &Unit| {
        let shift = default.map_or(0, |(place, default)| i64::from(at > place).saturating_sub(default.threshold));
        scope.unit(&Unit { inputs: unit.inputs.clone(), threshold: unit.threshold.saturating_add(shift) })
    };
    let value = |at: usize| name_text(&choice.values[at]);
    let rules: Vec<(usize, Phrase)> = (choice.units.iter().enumerate())
        .filter(|(_, unit)| !unit.inputs.is_empty())
        .map(|(at, unit)| (at, beats_default(at, unit)))
        .collect();
    let listed = || rules.iter().map(|(at, body)| rule(&value(*at), body, "    ")).join("\n");
    match (&rules[..], default.map(|(at, _)| value(at))) {
        ([], Some(default)) => format!("{head} is always {default}"),
        ([(at, body)], Some(default)) => {
            let rule = rule(&format!("{head} = {}", value(*at)), body, "");
            format!("{rule}{} otherwise {default}", if rule.contains('\n') { "\n   " } else { "," })
        }
        (_, Some(default)) => format!("{head} = the best met of\n{}\n    otherwise {default}", listed()),
        (_, None) => format!("{head} = the best met of\n{}", listed()),
    }
}
