//! Definitions for programs to read.

use itertools::Itertools;
use scale_core::{Concept, ConceptId, Feature, Network, Number, Quantity, Status, Unit, Value};
use serde::Serialize;

use crate::names::is_hidden;
use crate::phrase::Scope;
use crate::reason::{reason_kind, reason_text, status_text, support_text};
use crate::rule_text;

#[derive(Serialize)]
struct Listing<'a> {
    concepts: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    arity: usize,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason_kind: Option<&'static str>,
    invented: bool,
    depth: u32,
    definition: String,
    inputs: Vec<String>,
    uses: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<Vec<&'a str>>,
    examples: u32,
    errors: u32,
}

/// The given concepts as `{"concepts":[...]}`.
pub fn json(network: &Network, concepts: &[ConceptId]) -> String {
    let depths = network.depths();
    let concepts = concepts.iter().map(|&id| entry(network, id, depths[id.index()])).collect();
    let text = serde_json::to_string_pretty(&Listing { concepts }).expect("strings and integers serialise");
    escape(&text, |c| c != '\n' && is_hidden(c)) + "\n"
}

/// A value as JSON that is safe to print on a terminal.
pub fn value_json(value: &Value) -> String {
    escape(&to_json(value).to_string(), is_hidden)
}

pub(crate) fn to_json(value: &Value) -> serde_json::Value {
    match value {
        Value::Boolean(truth) => (*truth).into(),
        Value::Number(Number::Whole(number)) => (*number).into(),
        Value::Number(Number::Real(number)) => (*number).into(),
        Value::Text(text) => (**text).into(),
    }
}

/// JSON with the characters that `special` picks written as `\u` escapes. They must occur only inside strings.
pub(crate) fn escape(json: &str, special: impl Fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if special(c) { escaped += &format!("\\u{:04x}", u32::from(c)) } else { escaped.push(c) }
    }
    escaped
}

fn entry(network: &Network, id: ConceptId, depth: u32) -> Entry<'_> {
    let concept = &network[id];
    let unexplained = (concept.status != Status::Exact).then(|| support_text(concept));
    Entry {
        name: &concept.name,
        arity: concept.arity(),
        status: status_text(concept.status),
        reason: concept.reason.as_ref().map(reason_text).or(unexplained),
        reason_kind: concept.reason.as_ref().map(reason_kind),
        invented: concept.invented,
        depth,
        definition: rule_text(network, id),
        inputs: inputs(network, concept),
        uses: concept.definition.uses().into_iter().map(|used| &*network[used].name).collect(),
        values: Some(concept.definition.values().iter().map(|value| &**value).collect_vec()).filter(|v| !v.is_empty()),
        examples: concept.support.examples,
        errors: concept.support.errors,
    }
}

/// A text for each weighted feature. A unit that only compares one sum weighs the terms of that sum.
fn inputs(network: &Network, concept: &Concept) -> Vec<String> {
    if let Some(wide) = concept.definition.wide() {
        let heaviest = crate::wide::Words::new(network, wide, concept.arity()).heaviest();
        return heaviest.into_iter().flatten().map(|(_, input)| input).unique().collect();
    }
    let scope = Scope::new(network, concept.arity()).without_inlining();
    let of_unit = |unit: &Unit| match &unit.literals().collect_vec()[..] {
        [(Feature::Compare(sum, ..), _)] if sum.len() > 1 => {
            sum.iter().map(|term| term_text(&scope, &term.1)).collect()
        }
        literals => literals.iter().map(|(feature, sign)| scope.feature(feature).signed(*sign).text()).collect_vec(),
    };
    concept.definition.units().iter().flat_map(of_unit).unique().collect()
}

fn term_text(scope: &Scope, quantity: &Quantity) -> String {
    match quantity {
        Quantity::Truth(feature) => scope.feature(feature).text(),
        _ => scope.quantity(quantity),
    }
}
