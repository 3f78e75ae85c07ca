//! Tasks written for Popper or Aleph: Prolog facts, Datalog rules and examples. Bias and modes are not needed.
//!
//! A task is one scene. Its rules are evaluated, and their results are facts like any other.
//!
//! ```
//! let data = scale_io::prolog::parse(
//!     "mother(ann, amy). father(steve, amy).
//!      parent(X, Y) :- mother(X, Y) ; father(X, Y).",
//!     "pos(child(amy, ann)). neg(child(ann, amy)).",
//! )?;
//! assert_eq!(data.world.relations()["parent"].tuples().len(), 2);
//!
//! let refusal = scale_io::prolog::parse("head([H|_], H).", "").unwrap_err();
//! assert!(refusal.to_string().starts_with("bk.pl:1: `head([H|_], H).` is not Datalog"));
//! # Ok::<(), scale_io::Error>(())
//! ```

mod arithmetic;
mod base;
mod datalog;
mod rule;
mod scene;
mod syntax;
mod task;
mod term;
#[cfg(test)]
mod tests;
mod tokens;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use scale_core::{Data, DataBuilder, Origin};

use self::base::Base;
use self::task::{Labels, Source, Task};
use crate::{Dataset, Error, Format, Purpose, Request, text};

/// A folder with `bk.pl` and `exs.pl`, or either of those files.
pub const POPPER: Format = Format {
    name: "popper",
    recognises: |path| text::has_extension(path, &["pl"]) || ["bk.pl", "exs.pl"].iter().any(|f| path.join(f).exists()),
    read: |request| read(request, popper_files),
};

/// `NAME.b` beside `NAME.f` and `NAME.n`: any of the three, or a folder that holds one such task.
pub const ALEPH: Format = Format {
    name: "aleph",
    recognises: |path| text::has_extension(path, &["b", "f", "n"]) || !backgrounds_in(path).is_empty(),
    read: |request| read(request, aleph_files),
};

/// The task whose `bk.pl` and `exs.pl` hold these texts. It may load no files.
pub fn parse(background: &str, examples: &str) -> Result<Data, Error> {
    let source = |name, text| Source { path: Path::new(name), text };
    let (mut builder, labels) = (DataBuilder::new(), Labels::Wrapped { needed: false });
    add(&mut builder, source("bk.pl", background), &[(source("exs.pl", examples), labels)], false)?;
    Ok(builder.finish()?)
}

/// The background of a task, and its files of examples.
type Files = (PathBuf, Vec<(PathBuf, Labels)>);

fn popper_files(path: &Path, purpose: Purpose) -> Result<Files, Error> {
    let folder = match path.file_name() {
        _ if path.is_dir() => path,
        Some(name) if name == "bk.pl" || name == "exs.pl" || name == "bias.pl" => path.parent().unwrap_or(path),
        _ => return Err(Error::in_file(path, "is no Popper task: give a folder that holds bk.pl and exs.pl")),
    };
    let examples = Some(folder.join("exs.pl")).filter(|path| purpose != Purpose::Inspect || path.exists());
    let labels = Labels::Wrapped { needed: purpose.needs_labels() };
    Ok((folder.join("bk.pl"), examples.map(|path| (path, labels)).into_iter().collect()))
}

fn aleph_files(path: &Path, purpose: Purpose) -> Result<Files, Error> {
    let stem = match path.is_dir().then(|| backgrounds_in(path)).as_deref() {
        None => path.to_owned(),
        Some([only]) => only.clone(),
        Some(all) => return Err(Error::in_file(path, format!("holds {} Aleph tasks: name one .b file", all.len()))),
    };
    let is_upper = stem.extension().is_some_and(|own| own.as_encoded_bytes().iter().all(u8::is_ascii_uppercase));
    let [background, positives, negatives] =
        if is_upper { ["B", "F", "N"] } else { ["b", "f", "n"] }.map(|extension| stem.with_extension(extension));
    let mut examples = vec![(positives, Labels::All(true)), (negatives, Labels::All(false))];
    // Where neither is there, reading the first says so.
    if purpose == Purpose::Inspect || examples.iter().any(|(path, _)| path.exists()) {
        examples.retain(|(path, _)| path.exists());
    }
    Ok((background, examples))
}

fn backgrounds_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    paths.filter(|path| text::has_extension(path, &["b"]) && !is_hidden(path)).collect()
}

fn read(request: &Request, files: fn(&Path, Purpose) -> Result<Files, Error>) -> Result<Dataset, Error> {
    let tasks: Vec<Files> = request.paths.iter().map(|path| files(path, request.purpose)).try_collect()?;
    let (mut builder, mut notes) = (DataBuilder::new(), Vec::new());
    for (background, examples) in tasks.iter().unique_by(|task| &task.0) {
        let facts = text::read(background)?;
        let texts: Vec<String> = examples.iter().map(|(path, _)| text::read(path)).try_collect()?;
        let sources = examples.iter().zip(&texts).map(|((path, labels), text)| (Source { path, text }, *labels));
        notes.extend(add(&mut builder, Source { path: background, text: &facts }, &sources.collect_vec(), true)?);
    }
    Ok(Dataset { notes, ..builder.finish()?.into() })
}

/// Adds one task as a scene, and returns what to say aloud.
fn add(
    builder: &mut DataBuilder,
    background: Source,
    examples: &[(Source, Labels)],
    may_consult: bool,
) -> Result<Vec<String>, Error> {
    let name = |path: &Path| path.display().to_string();
    let origin = Origin { source: builder.source(name(background.path)), line: 1 };
    let numbers = examples.iter().map(|(source, _)| builder.source(name(source.path))).collect_vec();
    let mut task = Task::new(Base::new(builder.symbols()), may_consult);
    task.background(background, 0)?;
    examples.iter().zip(numbers).try_for_each(|(&(source, labels), number)| task.examples(source, number, labels))?;
    let consulted = std::mem::take(&mut task.consulted);
    let (scene, examples, notes) = task.finish(&name(background.path), origin)?;
    // Every file that was read is a source, so that no output is written over it.
    consulted.iter().for_each(|path| _ = builder.source(name(path)));
    builder.scene_record(scene);
    examples.iter().for_each(|example| builder.example_record(example));
    Ok(notes)
}
