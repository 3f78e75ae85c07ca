//! Predictions as lines of text or of JSON.
//!
//! Spelling a line costs more than answering it, and lines repeat their pieces: the concept, the scene, the names and
//! the answer with its probability. So each piece is spelled once, and a line is a few copies.

use std::fmt::Write as _;
use std::io::{self, Write};

use rayon::prelude::*;
use scale::{Model, Prediction, Value};
use scale_core::{Name, Number};
use scale_io::Dataset;
use scale_report::{name_text, safe, value_json, value_text};

use crate::grid::percent;
use crate::spelling::Plain;

/// The lines that one thread writes at a time.
const LINES: usize = 1024;

/// The most threads that write.
const WRITERS: usize = 8;

/// Writes a line for each prediction.
pub fn write(
    model: &Model,
    dataset: &Dataset,
    predictions: &[Prediction],
    json: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let count = rayon::current_num_threads().min(WRITERS).min(predictions.len() / LINES + 1);
    let mut writers: Vec<Writer> = (0..count).map(|_| Writer::new(Style { model, dataset, json })).collect();
    for batch in predictions.chunks(LINES * count) {
        writers.par_iter_mut().zip(batch.par_chunks(LINES)).for_each(|(writer, lines)| writer.add(lines));
        for Writer { text, .. } in &mut writers {
            out.write_all(text.as_bytes())?;
            text.clear();
        }
    }
    Ok(())
}

/// Spells the pieces of a line.
#[derive(Clone, Copy)]
struct Style<'a> {
    model: &'a Model,
    dataset: &'a Dataset,
    json: bool,
}

impl Style<'_> {
    fn start(self, id: Option<&str>, text: &mut String) {
        match (id, self.json) {
            (None, false) => {}
            (None, true) => text.push('{'),
            (Some(id), false) => text.extend([&safe(id), " "]),
            (Some(id), true) => text.extend(["{\"id\":", id, ","]),
        }
    }

    fn concept(self, name: &str) -> String {
        if self.json { format!("\"concept\":{},", value_json(&name.into())) } else { format!("{}(", name_text(name)) }
    }

    fn scene(self, name: &Name, text: &mut String) {
        if self.json {
            *text += "\"scene\":";
            self.name(&name.clone().into(), text);
            *text += ",\"args\":[";
        } else if self.dataset.data.world.scene_count() > 1 {
            text.extend([") in ", &name_text(name)]);
        } else {
            text.push(')');
        }
    }

    /// In a table every row has another name, so the usual kinds are written without an allocation.
    fn name(self, name: &Value, text: &mut String) {
        let is_plain = |word: &str| word.bytes().all(|byte| matches!(byte, b' '..=b'~') && !b"\"\\".contains(&byte));
        match name {
            Value::Number(Number::Whole(number)) => _ = write!(text, "{number}"),
            Value::Text(word) if self.json && is_plain(word) => text.extend(["\"", word, "\""]),
            _ if self.json => *text += &value_json(name),
            _ => *text += &value_text(name),
        }
    }

    fn ending(self, &Prediction { examples, label, probability, .. }: &Prediction) -> String {
        let answer = Plain::label(self.model.schema().spell(&examples.name, label));
        match self.json {
            true => format!("],\"prediction\":{},\"probability\":{probability:?}}}\n", value_json(&answer.0)),
            false => format!(": {} ({})\n", answer.text(), percent(probability)),
        }
    }
}

/// Numbered pieces, each spelled when it is first needed.
struct Pieces {
    text: String,
    spans: Vec<[usize; 2]>,
}

impl Pieces {
    fn new(count: usize) -> Pieces {
        Pieces { text: String::new(), spans: vec![[0; 2]; count] }
    }

    #[inline]
    fn get(&mut self, at: usize, spell: impl FnOnce(&mut String)) -> &str {
        let [start, end] = &mut self.spans[at];
        if *end == 0 {
            *start = self.text.len();
            spell(&mut self.text);
            *end = self.text.len();
        }
        &self.text[*start..*end]
    }
}

/// One thread's pieces, and the lines that it has made of them.
struct Writer<'a> {
    style: Style<'a>,
    concepts: Pieces,
    scenes: Pieces,
    names: Pieces,
    /// For each concept, how a line ends, sorted by the address of the label and the bits of the probability.
    endings: Vec<Vec<((usize, u64), String)>>,
    text: String,
}

impl<'a> Writer<'a> {
    fn new(style: Style<'a>) -> Writer<'a> {
        let data = &style.dataset.data;
        let counts = [data.concepts.len(), data.world.scene_count(), data.world.names().code_count()];
        let [concepts, scenes, names] = counts.map(Pieces::new);
        Writer { style, concepts, scenes, names, endings: vec![Vec::new(); data.concepts.len()], text: String::new() }
    }

    fn add(&mut self, predictions: &[Prediction<'a>]) {
        // The rows lie all over memory. In a loop of its own, the processor waits for many of them at once.
        let mut cells = Vec::with_capacity(4 * predictions.len());
        for &Prediction { examples, row, .. } in predictions {
            cells.push(examples.tuples.scenes[row]);
            examples.tuples.places.iter().for_each(|place| cells.push(place[row]));
        }
        let mut rest = &cells[..];
        for prediction in predictions {
            let own;
            (own, rest) = rest.split_at(1 + prediction.examples.arity());
            self.add_line(prediction, own[0], &own[1..]);
        }
    }

    fn add_line(&mut self, prediction: &Prediction<'a>, scene: u32, args: &[u32]) {
        let (Writer { style, text, .. }, &Prediction { examples, row, label, probability }) = (&mut *self, prediction);
        let (style, Dataset { data, ids, .. }) = (*style, style.dataset);
        let concept = data.concepts.element_offset(examples).expect("the predictions are of this data");
        style.start(if ids.is_empty() { None } else { ids.get(&examples.positions[row]).map(|id| id.get()) }, text);
        self.text += self.concepts.get(concept, |text| *text += &style.concept(&examples.name));
        let scene = self.scenes.get(scene as usize, |text| style.scene(data.world.scene_name(scene), text));
        if style.json {
            self.text += scene;
        }
        for (at, &object) in args.iter().enumerate() {
            self.text.extend((at > 0).then_some(','));
            let code = data.world.names().code(object) as usize;
            self.text += self.names.get(code, |text| style.name(&data.world.name(object), text));
        }
        if !style.json {
            self.text += scene;
        }
        let (endings, key) = (&mut self.endings[concept], (std::ptr::from_ref(label).addr(), probability.to_bits()));
        let at = endings.binary_search_by_key(&key, |known| known.0).unwrap_or_else(|at| {
            endings.insert(at, (key, style.ending(prediction)));
            at
        });
        self.text += &endings[at].1;
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::spelling::case;

    #[test]
    fn lines_made_of_pieces_are_those_spelled_whole() {
        let scene = |name| json!({"scene": name, "objects": {"a b": {"size": 1}, "\"\u{1b}": {"size": 9}}});
        let example = |n: usize| {
            let (concept, object) = (["big one", "kind"][n % 2], ["a b", "\"\u{1b}"][n / 2 % 2]);
            let label = [json!(object != "a b"), json!(object)][n % 2].clone();
            json!({"concept": concept, "scene": (["s", "t t"][n / 4 % 2]), "args": [object, 2.5], "label": label, "id": n})
        };
        let records = ["s", "t t"].map(scene).into_iter().chain((0..2 * LINES + 5).map(example));
        let text: String = records.map(|record| format!("{record}\n")).collect();
        let mut dataset = Dataset::from(scale_io::jsonl::parse(&text).unwrap());
        dataset.ids.insert(3, serde_json::value::to_raw_value("third").unwrap());
        let (model, world) = (Model::learn(&dataset.data), &dataset.data.world);
        let predictions = model.predict(&dataset.data).unwrap();
        let [texts, jsons] = [false, true].map(|json| {
            let mut out = Vec::new();
            write(&model, &dataset, &predictions, json, &mut out).unwrap();
            String::from_utf8(out).unwrap().lines().map(String::from).collect::<Vec<_>>()
        });
        assert_eq!((texts.len(), jsons.len()), (predictions.len(), predictions.len()));
        for (n, &Prediction { examples, row, label, probability }) in predictions.iter().enumerate() {
            let (given, answer) = (example(n), Plain::label(label.clone()));
            let case = case(world, &examples.name, examples.tuples.scenes[row], &examples.tuples.args(row));
            let id = if n == 3 { "\"third\" " } else { "" };
            assert_eq!(texts[n], format!("{id}{case}: {} ({})", answer.text(), percent(probability)));
            let mut expected = json!({"prediction": answer, "probability": probability});
            ["concept", "scene", "args"].into_iter().for_each(|key| expected[key] = given[key].clone());
            (n == 3).then(|| expected["id"] = json!("third"));
            assert_eq!(serde_json::from_str::<serde_json::Value>(&jsons[n]).unwrap(), expected);
        }
    }
}
