//! Examples and labels, as text and as JSON.

use scale_core::{Label, Number, ObjectId, SceneId, Value, World};
use scale_report::{name_text, value_text};
use serde::{Serialize, Serializer};

/// A value or a label as plain JSON.
pub struct Plain(pub Value);

impl Plain {
    pub fn label(label: Label) -> Plain {
        Plain(match label {
            Label::Truth(truth) => truth.into(),
            Label::Choice(value) => value.into(),
        })
    }

    pub fn text(&self) -> String {
        self.0.text().map_or_else(|| self.0.to_string(), |text| scale_report::safe(text).into_owned())
    }
}

impl Serialize for Plain {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Value::Boolean(truth) => json.serialize_bool(*truth),
            Value::Number(Number::Whole(n)) => json.serialize_i64(*n),
            Value::Number(Number::Real(x)) => json.serialize_f64(*x),
            Value::Text(text) => json.serialize_str(text),
        }
    }
}

/// `fork(c4,b5,e6)`, with its scene if there are several.
pub fn case(world: &World, concept: &str, scene: SceneId, args: &[ObjectId]) -> String {
    let args: Vec<String> = args.iter().map(|&object| value_text(&world.name(object))).collect();
    let atom = format!("{}({})", name_text(concept), args.join(","));
    if world.scene_count() > 1 { format!("{atom} in {}", name_text(world.scene_name(scene))) } else { atom }
}
