//! The files that every learner is given.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use itertools::Itertools;
use scale_core::{Data, Examples, Label, Oracle};
use scale_domains::{Curriculum, write_jsonl};
use serde_json::json;

use crate::compare::Source;
use crate::synthetic::write_file;

/// For each number of examples, a folder with `train.jsonl`, `test.jsonl`, and for a curriculum `rows.jsonl`.
pub struct Folders {
    pub sizes: Vec<(u32, PathBuf)>,
    pub test: Data,
    _scratch: tempfile::TempDir,
}

impl Folders {
    /// A smaller training set holds the first examples of each concept in a larger one.
    pub fn new(source: Source, seed: u64, sizes: &[u32]) -> anyhow::Result<Folders> {
        let scratch = tempfile::tempdir()?;
        let whole = if let Source::Files(folder) = source { folder } else { scratch.path() };
        ensure!(whole.is_dir(), "{}: give a folder with train.jsonl and test.jsonl", whole.display());
        let [train, test] = ["train.jsonl", "test.jsonl"].map(|name| whole.join(name));
        if let Source::Curriculum(..) = source {
            let mut sets = source.sets(seed)?;
            sets.train.concepts.iter_mut().for_each(|examples| examples.quantifier = None);
            write_file(&train, |out| write_jsonl(&sets.train, out))?;
            write_file(&test, |out| write_jsonl(&sets.test, out))?;
        }
        let (data, text) = (scale_io::jsonl::read(&[&train])?, scale_io::text::read(&train)?);
        let most = data.concepts.iter().map(Examples::len).max().unwrap_or(0) as u32;
        let mut folders = Vec::new();
        for size in sizes.iter().map(|&size| size.min(most)).dedup() {
            let (folder, later) = (scratch.path().join(size.to_string()), lines_after(&data, size));
            let mut kept = (1..).zip(text.lines()).filter(|(number, _)| !later.contains(number));
            write_file(&folder.join("train.jsonl"), |out| kept.try_for_each(|(_, line)| writeln!(out, "{line}")))?;
            link(&test, &folder.join("test.jsonl"))?;
            if let Source::Curriculum(curriculum, _) = source {
                let data = data.filter(|examples, row| !later.contains(&examples.origins[row].line));
                write_file(&folder.join("rows.jsonl"), |out| write_rows(curriculum, &data, out))?;
            }
            folders.push((size, folder));
        }
        Ok(Folders { sizes: folders, test: scale_io::jsonl::read(&[test])?, _scratch: scratch })
    }
}

fn link(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original.canonicalize()?, link)
}

/// The lines of all examples but the first `count` of each concept.
fn lines_after(data: &Data, count: u32) -> BTreeSet<u32> {
    let later = |examples: &Examples| examples.origins.iter().map(|origin| origin.line).sorted().skip(count as usize);
    data.concepts.iter().flat_map(later).collect()
}

/// Each example's tuple with the truth there of every concept of its arity, and for a pair of every concept of one
/// argument too, as `concept@place`.
fn write_rows(curriculum: &Curriculum, data: &Data, out: &mut dyn Write) -> io::Result<()> {
    let tuples = data.concepts.iter().flat_map(|e| (0..e.len()).map(|row| (e.tuples.scenes[row], e.tuples.args(row))));
    for (scene, args) in tuples.sorted() {
        let mut truths = BTreeMap::new();
        for concept in &data.concepts {
            let holds = |args| curriculum.label(&data.world, &concept.name, scene, args) == Some(Label::Truth(true));
            if concept.arity() == args.len() {
                truths.insert(concept.name.to_string(), holds(&args));
            } else if (concept.arity(), args.len()) == (1, 2) {
                truths.extend([0, 1].map(|place| (format!("{}@{place}", concept.name), holds(&args[place..=place]))));
            }
        }
        let names = args.iter().map(|&object| data.world.name(object).to_string()).collect_vec();
        writeln!(out, "{}", json!({"scene": data.world.scene_name(scene), "args": names, "truths": truths}))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_smaller_set_has_the_scenes_and_the_first_examples_of_each_concept() {
        let example = |(concept, n)| json!({"concept": concept, "args": [n], "label": n < 5}).to_string();
        let mut lines = [("a", 9), ("a", 1), ("b", 7), ("a", 2), ("b", 3)].map(example).to_vec();
        lines.push(json!({"scene": "last"}).to_string());
        let folder = tempfile::tempdir().unwrap();
        for name in ["train.jsonl", "test.jsonl"] {
            std::fs::write(folder.path().join(name), lines.join("\n")).unwrap();
        }
        let folders = Folders::new(Source::Files(folder.path()), 0, &[1, 5, 9]).unwrap();
        assert_eq!(folders.sizes.iter().map(|size| size.0).collect_vec(), [1, 3]);
        let smallest = std::fs::read_to_string(folders.sizes[0].1.join("train.jsonl")).unwrap();
        assert!(smallest.lines().eq([0, 2, 5].map(|at| &lines[at])));
    }
}
