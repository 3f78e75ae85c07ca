//! Puts questions to a person, and keeps each answer.

use std::fs::File;
use std::io::{BufRead, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use scale::Model;
use scale_core::{Column, Label, Name, ObjectId, Value, World};
use scale_io::Error;
use scale_report::{name_text, value_text};
use scale_teach::Question;
use serde::Deserialize;

use super::Line;
use crate::spelling::case;
use crate::terminal::{self, note};

/// The most facts that are shown of one object.
const FACTS: usize = 8;

/// The file of answers.
pub struct Answers {
    path: PathBuf,
    file: File,
    /// The examples that it held when it was opened.
    pub earlier: Vec<Question>,
    /// Whether its last line has no end.
    unfinished: bool,
}

/// A line of the file. A scene has no concept.
#[derive(Deserialize)]
struct Record {
    concept: Option<Name>,
    scene: Option<String>,
    #[serde(default)]
    args: Vec<serde_json::Value>,
}

impl Record {
    fn question(self, world: &World) -> Option<Question> {
        let scene = self.scene.map_or(Some(0), |name| world.scene(&name)).filter(|_| world.scene_count() > 0)?;
        let value = |arg: &serde_json::Value| {
            arg.as_str().map(Value::from).or(arg.as_i64().map(Value::from)).or(arg.as_f64().map(Value::from))
        };
        let args = self.args.iter().map(|arg| world.object(scene, &value(arg)?)).collect::<Option<_>>()?;
        Some(Question { concept: self.concept?, scene, args })
    }
}

impl Answers {
    /// Opens the file for appending. One that holds anything but JSON Lines in UTF-8 is refused, and left alone.
    pub fn open(path: &Path, world: &World) -> anyhow::Result<Answers> {
        let in_file = |cause| Error::in_file(path, cause);
        let file = File::options().append(true).create(true).open(path).map_err(in_file)?;
        let text = std::fs::read_to_string(path).map_err(in_file)?;
        let mut earlier = Vec::new();
        for (number, line) in
            (1..).zip(text.trim_start_matches('\u{feff}').lines()).filter(|(_, line)| !line.trim().is_empty())
        {
            let refuse =
                |_| Error::at_line(path, number, "this is no JSON Lines record, so answers cannot be added here");
            earlier.extend(serde_json::from_str::<Record>(line).map_err(refuse)?.question(world));
        }
        Ok(Answers { path: path.into(), file, earlier, unfinished: !text.is_empty() && !text.ends_with('\n') })
    }

    /// Writes a whole line in one call, so that an interruption loses nothing.
    fn append(&mut self, line: &Line) -> anyhow::Result<()> {
        let mut bytes = if std::mem::take(&mut self.unfinished) { b"\n".to_vec() } else { Vec::new() };
        terminal::json_line(&mut bytes, line)?;
        self.file.write_all(&bytes).with_context(|| format!("cannot write {}", self.path.display()))
    }
}

enum Reply {
    Label(Label),
    Skip,
    Quit,
}

pub fn run(
    model: &Model,
    world: &World,
    questions: &[Question],
    mut answers: Answers,
    mut input: impl BufRead,
) -> anyhow::Result<()> {
    let mut saved = 0;
    for (number, question) in (1..).zip(questions) {
        let concept = &model.network()[model.concept(&question.concept).expect("questions come from the model")];
        note("");
        note(format_args!(
            "[{number}/{}] {}",
            questions.len(),
            case(world, &concept.name, question.scene, &question.args)
        ));
        concept
            .meaning
            .iter()
            .map(|meaning| meaning.to_string())
            .chain(describe(world, question))
            .for_each(|line| note(format_args!("  {line}")));
        match reply(concept.definition.values(), &mut input)? {
            Reply::Label(label) => answers.append(&Line::new(world, question, Some(label))).map(|()| saved += 1)?,
            Reply::Skip => {}
            Reply::Quit => break,
        }
    }
    note(format_args!("answers added to {}: {saved}; learn again with them", answers.path.display()));
    Ok(())
}

/// Asks until it understands. `values` are those of a choice. The end of the input is taken as `quit`.
fn reply(values: &[Name], input: &mut impl BufRead) -> anyhow::Result<Reply> {
    loop {
        let offered = if values.is_empty() { "y / n".into() } else { values.join(" / ") };
        write!(std::io::stderr(), "{} / skip / quit? ", scale_report::safe(&offered))?;
        let mut line = String::new();
        if input.read_line(&mut line)? == 0 {
            return Ok(Reply::Quit);
        }
        if let Some(value) = values.iter().find(|value| ***value == *line.trim()) {
            return Ok(Reply::Label(Label::Choice(value.clone())));
        }
        match &*line.trim().to_lowercase() {
            "y" | "yes" if values.is_empty() => return Ok(Reply::Label(true.into())),
            "n" | "no" if values.is_empty() => return Ok(Reply::Label(false.into())),
            "s" | "skip" => return Ok(Reply::Skip),
            "q" | "quit" => return Ok(Reply::Quit),
            _ => {}
        }
    }
}

/// The scene's attributes, then each object with its attributes and facts.
fn describe(world: &World, question: &Question) -> Vec<String> {
    let attributes = |columns: &std::collections::BTreeMap<Name, Column>, row: u32| {
        let known = columns.iter().filter_map(|(name, column)| Some((name, column.value(row)?)));
        known
            .map(|(name, value)| format!("{} = {}", name_text(name), value_text(&value)))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let own = attributes(world.scene_attributes(), question.scene);
    let mut lines = if own.is_empty() { Vec::new() } else { vec![format!("the scene: {own}")] };
    for (_, &object) in question.args.iter().enumerate().filter(|(at, object)| !question.args[..*at].contains(object)) {
        lines.push(format!("{}: {}", value_text(&world.name(object)), attributes(world.attributes(), object)));
        lines.extend(facts(world, object).map(|facts| format!("    {facts}")));
    }
    lines
}

fn facts(world: &World, object: ObjectId) -> Option<String> {
    let places =
        world.relations().iter().flat_map(|(name, fact)| (0..fact.arity()).map(move |place| (name, fact, place)));
    let tuples = places.flat_map(|(name, fact, place)| fact.with(place, object).map(move |tuple| (name, tuple)));
    let write = |(name, tuple): (&Name, &[ObjectId])| {
        let args: Vec<String> = tuple.iter().map(|&object| value_text(&world.name(object))).collect();
        format!("{}({})", name_text(name), args.join(","))
    };
    let mut shown: Vec<String> = tuples.clone().take(FACTS).map(write).collect();
    shown.extend(tuples.count().checked_sub(FACTS + 1).map(|more| format!("and {} more", more + 1)));
    (!shown.is_empty()).then(|| shown.join(", "))
}
