//! Definitions as rules.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use itertools::Itertools;
use scale_core::{Choice, ConceptId, Definition, Feature, Input, Name, Network, Status, Unit};

use crate::logic::Logic;
use crate::names::{call, name_text, safe};
use crate::phrase::{INLINE_DEPTH, Phrase, Role, Scope, mentions};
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
                for unit in definition.units() {
                    mentions(network, unit, Role::of(unit, !definition.values().is_empty()), INLINE_DEPTH, &mut named);
                }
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

/// A rule a value where rules say all that the units do, and otherwise the points of each value.
fn choice_text(scope: &Scope, head: &str, choice: &Choice) -> String {
    let (constants, ruled): (Vec<_>, Vec<_>) =
        choice.units.iter().enumerate().partition(|(_, unit)| unit.inputs.is_empty());
    let default = constants.into_iter().max_by_key(|(at, unit)| (Reverse(unit.threshold), Reverse(*at)));
    // The least margin with which a value beats the default.
    let bar = |at: usize| default.map_or(0, |(place, default)| i64::from(at > place).saturating_sub(default.threshold));
    let beats_default = |&(at, unit): &(usize, &Unit)| {
        let shifted = Unit { inputs: unit.inputs.clone(), threshold: unit.threshold.saturating_add(bar(at)) };
        (at, scope.unit_as(&shifted, Role::of(unit, true)))
    };
    let (value, rules) = (|at: usize| name_text(&choice.values[at]), ruled.iter().map(beats_default).collect_vec());
    let listed = || rules.iter().map(|(at, body)| rule(&value(*at), body, "    ")).join("\n");
    // Whether no later value can outbid an earlier one that beats the default.
    let in_order = || {
        let most = |unit: &Unit| unit.highest_sum().saturating_sub(unit.threshold);
        ruled.iter().skip(1).all(|(_, later)| most(later) <= bar(ruled[0].0))
    };
    let is_plain = |((_, unit), (_, body)): (&(usize, &Unit), &(usize, Phrase))| {
        unit.inputs.iter().all(|input| input.weight.abs() == 1) && !["true", "false"].contains(&&*body.text())
    };
    match (&rules[..], default.map(|(at, _)| value(at))) {
        ([], Some(default)) => format!("{head} is always {default}"),
        ([(at, body)], Some(default)) => {
            let rule = rule(&format!("{head} = {}", value(*at)), body, "");
            format!("{rule}{} otherwise {default}", if rule.contains('\n') { "\n   " } else { "," })
        }
        (_, Some(default)) if in_order() => format!("{head} = the first met of\n{}\n    otherwise {default}", listed()),
        (_, default) if ruled.iter().zip(&rules).all(is_plain) => {
            let otherwise = default.map_or_else(String::new, |default| format!("\n    otherwise {default}"));
            format!("{head} = the best met of\n{}{otherwise}", listed())
        }
        _ => format!("{head} = the value with the most points{}", scorecards(scope, choice)),
    }
}

/// The points that each value starts with, and those that each input adds.
fn scorecards(scope: &Scope, choice: &Choice) -> String {
    let weights = choice.units.iter().flat_map(|unit| &unit.inputs).map(|input| format!("{:+}", input.weight).len());
    let width = weights.max().unwrap_or(0);
    let card = |(value, unit): (&Name, &Unit)| {
        let inputs = unit.inputs.iter().sorted_by_key(|input| Reverse(input.weight));
        let text = |input: &Input| scope.input(&input.feature, Role::of(unit, true)).text();
        let lines = inputs.map(|input| format!("\n        {:>+width$}  {}", input.weight, text(input)));
        format!("\n    {} starts at {}{}", name_text(value), -i128::from(unit.threshold), lines.format(""))
    };
    choice.values.iter().zip(&choice.units).map(card).collect()
}
