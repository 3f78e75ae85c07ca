//! Writes a curriculum's data as JSON Lines.

use std::collections::BTreeMap;
use std::io::{self, Write};

use scale_core::{Column, Data, Examples, Label, Name, Number, Quantifier, SceneId, Value, World};

/// Writes the scenes with their attributes, then the examples in the order of their stream. Curricula have no facts.
pub fn write_jsonl(data: &Data, out: impl Write) -> io::Result<()> {
    let mut out = io::BufWriter::with_capacity(1 << 16, out);
    (0..data.world.scene_count() as SceneId).try_for_each(|scene| write_scene(&data.world, scene, &mut out))?;
    let mut rows: Vec<_> = data.concepts.iter().flat_map(|e| (0..e.len()).map(move |row| (e, row))).collect();
    rows.sort_by_cached_key(|&(examples, row)| examples.positions[row]);
    rows.into_iter().try_for_each(|(examples, row)| write_example(&data.world, examples, row, &mut out))?;
    out.flush()
}

fn write_scene(world: &World, scene: SceneId, out: &mut impl Write) -> io::Result<()> {
    write_field("{\"scene\":", world.scene_name(scene), out)?;
    out.write_all(b",\"attributes\":")?;
    write_attributes(world.scene_attributes(), scene, out)?;
    out.write_all(b",\"objects\":{")?;
    for (at, object) in world.objects(scene).enumerate() {
        write_field(separator(at), &world.name(object).to_string(), out)?;
        out.write_all(b":")?;
        write_attributes(world.attributes(), object, out)?;
    }
    out.write_all(b"}}\n")
}

fn write_attributes(columns: &BTreeMap<Name, Column>, row: u32, out: &mut impl Write) -> io::Result<()> {
    out.write_all(b"{")?;
    for (at, (name, value)) in columns.iter().filter_map(|(name, column)| Some((name, column.value(row)?))).enumerate()
    {
        write_field(separator(at), name, out)?;
        write_value(":", &value, out)?;
    }
    out.write_all(b"}")
}

fn write_example(world: &World, examples: &Examples, row: usize, out: &mut impl Write) -> io::Result<()> {
    write_field("{\"concept\":", &examples.name, out)?;
    write_field(",\"scene\":", world.scene_name(examples.tuples.scenes[row]), out)?;
    out.write_all(b",\"args\":[")?;
    for (at, place) in examples.tuples.places.iter().enumerate() {
        write_value(separator(at), &world.name(place[row]), out)?;
    }
    out.write_all(b"]")?;
    match examples.label(row) {
        Some(Label::Truth(truth)) => write_value(",\"label\":", &Value::Boolean(*truth), out)?,
        Some(Label::Choice(value)) => write_field(",\"label\":", value, out)?,
        None => {}
    }
    if let Some(quantifier) = examples.quantifier {
        write_field(",\"quantifier\":", if quantifier == Quantifier::Exists { "exists" } else { "forall" }, out)?;
    }
    if let Some(meaning) = examples.meaning.as_ref().filter(|_| row == 0) {
        write_field(",\"meaning\":", meaning, out)?;
    }
    out.write_all(b"}\n")
}

fn separator(at: usize) -> &'static str {
    if at == 0 { "" } else { "," }
}

fn write_field(prefix: &str, text: &str, out: &mut impl Write) -> io::Result<()> {
    out.write_all(prefix.as_bytes())?;
    Ok(serde_json::to_writer(out, text)?)
}

fn write_value(prefix: &str, value: &Value, out: &mut impl Write) -> io::Result<()> {
    out.write_all(prefix.as_bytes())?;
    Ok(match value {
        Value::Boolean(truth) => serde_json::to_writer(out, truth),
        Value::Number(Number::Whole(number)) => serde_json::to_writer(out, number),
        Value::Number(Number::Real(number)) => serde_json::to_writer(out, number),
        Value::Text(text) => serde_json::to_writer(out, &**text),
    }?)
}
