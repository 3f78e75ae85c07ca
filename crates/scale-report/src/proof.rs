//! Proof trees, as text and as JSON.

use itertools::Itertools;
use scale_core::{Atom, Feature, Network, Predicate, Property, Quantity, SceneId, Value, Var, World};
use scale_eval::{Omitted, Step, Trace};
use serde_json::json;

use crate::json::to_json;
use crate::names::{is_hidden, name_text, value_text, variable};
use crate::phrase::Scope;
use crate::wide::Weighed;

/// The most levels that are drawn. Deeper steps line up with the last, after the number of their level.
const LEVELS_DRAWN: usize = 40;

/// A proof as a tree in which every line is a true statement, supported by the lines beneath it.
pub fn proof_text(world: &World, network: &Network, trace: &Trace) -> String {
    let (mut text, mut branches) = (String::new(), Vec::new());
    for (step, is_last) in trace.steps.iter().zip(last_children(&trace.steps)) {
        let line = Line { world, network, scene: trace.scene, step };
        if step.depth == 0 {
            text += &line.verdict();
        } else {
            branches.truncate(step.depth - 1);
            text.extend(branches.iter().take(LEVELS_DRAWN).copied());
            text += if is_last { "└─ " } else { "├─ " };
            branches.push(if is_last { "   " } else { "│  " });
            text.extend((step.depth > LEVELS_DRAWN).then(|| format!("{}: ", step.depth)));
            text += &line.statement();
        }
        let evidence = line.evidence().into_iter().map(|(what, value)| format!("{what} is {}", shown(value.as_ref())));
        let notes = evidence.chain(line.omission().map(String::from)).join(", ");
        text += &if notes.is_empty() { "\n".into() } else { format!("   # {notes}\n") };
        let indent = branches.iter().take(step.depth.min(LEVELS_DRAWN)).join("");
        text.extend(
            line.weighing().iter().flat_map(|weighing| weighing.lines()).map(|line| format!("{indent}{line}\n")),
        );
    }
    text
}

/// A proof as one JSON object, in which each step lists those that support it under `"because"`.
pub fn proof_json(world: &World, network: &Network, trace: &Trace) -> String {
    let mut text = String::new();
    for (at, step) in trace.steps.iter().enumerate() {
        let fields = Line { world, network, scene: trace.scene, step }.json().to_string();
        // Steps are left open and closed by hand, since a deep proof would overflow a recursive serialiser.
        text += &format!("{},\"because\":[", &fields[..fields.len() - 1]);
        let next = trace.steps.get(at + 1).map(|next| next.depth);
        text += &"]}".repeat(step.depth + 1 - next.unwrap_or(0));
        text += if next.is_some_and(|next| next <= step.depth) { "," } else { "" };
    }
    crate::json::escape(&text, is_hidden) + "\n"
}

/// For each step, whether no later one supports the same step as it does.
fn last_children(steps: &[Step]) -> Vec<bool> {
    let mut followed = Vec::new();
    let is_last = |step: &Step| {
        followed.resize(step.depth + 1, false);
        !std::mem::replace(&mut followed[step.depth], true)
    };
    steps.iter().rev().map(is_last).collect_vec().into_iter().rev().collect()
}

fn shown(value: Option<&Value>) -> String {
    value.map_or_else(|| "unknown".into(), value_text)
}

/// One step, with what is needed to put it in words.
struct Line<'a> {
    world: &'a World,
    network: &'a Network,
    scene: SceneId,
    step: &'a Step,
}

impl Line<'_> {
    fn scope(&self) -> Scope<'_> {
        Scope::named(self.network, self.step.args.iter().map(|&object| value_text(&self.world.name(object))).collect())
    }

    fn statement(&self) -> String {
        self.scope().feature(&self.step.feature).signed(self.step.holds).text()
    }

    /// The answer to the question.
    fn verdict(&self) -> String {
        match &self.step.feature {
            Feature::Holds(Atom { predicate: Predicate::Chosen(..), .. }) => self.statement(),
            feature => format!("{} is {}", self.scope().feature(feature).text(), self.step.holds),
        }
    }

    /// The witnesses and values behind the statement, where it does not give them itself.
    fn evidence(&self) -> Vec<(String, Option<Value>)> {
        let Step { feature, holds, args, witness, total, answer, .. } = self.step;
        let nearest = if *holds { "" } else { "the nearest " };
        let bound = |(at, &object)| (format!("{nearest}{}", variable(args.len() + at)), Some(self.world.name(object)));
        let read = feature.properties().into_iter().filter(|property| !matches!(property, Property::Identity(_)));
        let read = read.unique().map(|property| (self.scope().property(property), self.value(property))).sorted();
        match (feature, answer) {
            (Feature::Is(..) | Feature::Unknown(_), _) if *holds => Vec::new(),
            (Feature::Is(property, Value::Boolean(true)), _) if self.value(property) == Some(false.into()) => {
                Vec::new()
            }
            (Feature::Exists(_), _) => witness.iter().enumerate().map(bound).collect(),
            (Feature::Holds(Atom { predicate: Predicate::Chosen(id, _), .. }), Some(answer)) if !holds => {
                let concept = &self.network[*id];
                let value = concept.definition.values()[*answer as usize].clone();
                vec![(name_text(&concept.name).into_owned(), Some(value.into()))]
            }
            (Feature::Compare(sum, ..), _)
                if matches!(sum[..], [(1, Quantity::Count(_) | Quantity::Mappings { .. })]) =>
            {
                vec![("the count".into(), total.map(Value::from))]
            }
            _ => read.collect(),
        }
    }

    fn value(&self, property: &Property) -> Option<Value> {
        let row = if let Some(Var::Arg(at)) = property.var() { self.step.args[at as usize] } else { self.scene };
        self.world.column(property)?.value(row)
    }

    fn weighing(&self) -> Option<Weighed> {
        let Feature::Holds(atom) = &self.step.feature else { return None };
        let (weighing, id) = (self.step.weighing.as_ref()?, atom.predicate.concept()?);
        Some(Weighed::new(self.world, self.network, id, weighing))
    }

    fn omission(&self) -> Option<&'static str> {
        self.step.omitted.map(|omitted| if omitted == Omitted::Repeated { "as above" } else { "more beneath" })
    }

    fn json(&self) -> serde_json::Value {
        let evidence = self.evidence().into_iter().map(|(what, value)| (what, json!(value.as_ref().map(to_json))));
        let mut fields = json!({ "statement": self.statement(), "where": serde_json::Map::from_iter(evidence) });
        if let Some(weighing) = self.weighing() {
            fields["weighing"] = json!(weighing);
        }
        if let Some(omitted) = self.step.omitted {
            fields["omitted"] = json!(if omitted == Omitted::Repeated { "repeated" } else { "cut" });
        }
        if let (0, Feature::Holds(atom), Some(answer)) = (self.step.depth, &self.step.feature, self.step.answer)
            && let Some(id) = atom.predicate.concept()
        {
            let concept = &self.network[id];
            fields["concept"] = json!(concept.name);
            fields["scene"] = json!(self.world.scene_name(self.scene));
            fields["args"] = self.step.args.iter().map(|&object| to_json(&self.world.name(object))).collect();
            fields["prediction"] =
                concept.definition.values().get(answer as usize).map_or(json!(answer == 1), |v| json!(v));
        }
        fields
    }
}
