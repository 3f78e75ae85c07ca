//! Scenes and examples as JSON Lines.

use std::collections::BTreeMap;
use std::path::Path;

use scale_core::{Attributes, Data, DataBuilder, Example, Label, Name, Origin, Quantifier, Scene, Value};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::{Error, Format};

/// The format.
pub const FORMAT: Format =
    Format { name: "jsonl", recognises: |_| true, read: |request| Ok(read(&request.paths)?.into()) };

type Map<T> = BTreeMap<Name, T>;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Record {
    scene: Option<Name>,
    objects: Map<Map<Json>>,
    attributes: Map<Json>,
    facts: Map<Vec<Vec<Json>>>,
    concept: Option<Name>,
    args: Vec<Json>,
    label: Json,
    quantifier: Option<String>,
}

/// Reads scenes and examples from files. Examples need no labels.
pub fn read(paths: &[impl AsRef<Path>]) -> Result<Data, Error> {
    let mut builder = DataBuilder::new();
    for path in paths.iter().map(AsRef::as_ref) {
        let text = std::fs::read_to_string(path).map_err(|cause| Error::in_file(path, cause))?;
        let source = builder.source(path.display().to_string());
        for (line, text) in (1..).zip(text.lines()).filter(|(_, text)| !text.trim().is_empty()) {
            let record = serde_json::from_str(text).map_err(|cause| Error::at_line(path, line, cause))?;
            add(&mut builder, record, Origin { source, line });
        }
    }
    Ok(builder.finish()?)
}

fn value(json: &Json) -> Option<Value> {
    let number = || json.as_i64().map(Value::from).or(json.as_f64().map(Value::from));
    json.as_str().map(Value::from).or(json.as_bool().map(Value::from)).or_else(number)
}

fn add(builder: &mut DataBuilder, record: Record, origin: Origin) {
    let values = |row: &Vec<Json>| row.iter().filter_map(value).collect();
    let known = |map: Map<Json>| Attributes(map.into_iter().filter_map(|(k, v)| Some((k, value(&v)?))).collect());
    if let Some(concept) = record.concept {
        let label = record.label.as_bool().map(Label::from).or(record.label.as_str().map(Label::from));
        let quantifier = record.quantifier.map(|q| if q == "forall" { Quantifier::Forall } else { Quantifier::Exists });
        let example = Example { concept, scene: record.scene, args: values(&record.args), label, quantifier };
        return builder.example_at(example, origin);
    }
    let scene = Scene {
        name: record.scene.unwrap_or_default(),
        attributes: known(record.attributes),
        objects: record.objects.into_iter().map(|(name, map)| (name.into(), known(map))).collect(),
        facts: record.facts.into_iter().map(|(name, rows)| (name, rows.iter().map(values).collect())).collect(),
    };
    builder.scene_at(scene, origin);
}
