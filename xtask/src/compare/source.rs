//! Where a comparison's examples come from.

use std::collections::BTreeMap;
use std::path::Path;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scale_core::{Data, Name};
use scale_domains::{Curriculum, Options, Split};

/// A source of training and test examples.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// A built-in curriculum, with the sizes to draw.
    Curriculum(&'a Curriculum, &'a Options),
    /// A folder with `train.jsonl` and `test.jsonl`, or one file of which a third is held out.
    Files(&'a Path),
    /// A function that makes fresh examples from each seed.
    Made(fn(u64) -> Data),
}

/// The examples of one seed.
pub struct Sets {
    /// For learning.
    pub train: Data,
    /// For scoring.
    pub test: Data,
}

impl Sets {
    /// Holds a third of the examples out.
    pub fn split(data: &Data, seed: u64) -> Sets {
        let part = |held_out: bool| {
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            data.filter(|_, _| rng.random_ratio(1, 3) == held_out)
        };
        Sets { train: part(false), test: part(true) }
    }
}

impl Source<'_> {
    /// The examples of one seed.
    pub fn sets(self, seed: u64) -> anyhow::Result<Sets> {
        let read =
            |path: &Path| scale_io::jsonl::read(&[path]).map(|data| data.filter(|e, row| e.label(row).is_some()));
        let sets = match self {
            Source::Curriculum(..) | Source::Made(_) => {
                Sets { train: self.draw(seed, Split::Train)?, test: self.draw(seed, Split::Test)? }
            }
            Source::Files(path) if path.is_dir() => {
                Sets { train: read(&path.join("train.jsonl"))?, test: read(&path.join("test.jsonl"))? }
            }
            Source::Files(path) => Sets::split(&read(path)?, seed),
        };
        let enough = sets.train.example_count() > 0 && sets.test.example_count() > 0;
        anyhow::ensure!(enough, "there are too few labelled examples both to learn and to test");
        Ok(sets)
    }

    /// New scenes and examples, with quantifiers declared.
    pub fn draw(self, seed: u64, split: Split) -> anyhow::Result<Data> {
        match self {
            Source::Curriculum(curriculum, sizes) => {
                Ok(curriculum.data(&Options { seed, split, quantifiers: true, ..sizes.clone() })?)
            }
            Source::Made(make) => Ok(make(2 * seed + u64::from(split == Split::Test))),
            Source::Files(_) => anyhow::bail!("a file has no fresh examples"),
        }
    }

    /// The layer of each concept in the teacher's own definitions, if those are known.
    pub fn depths(self) -> Option<BTreeMap<Name, u32>> {
        let Source::Curriculum(curriculum, _) = self else { return None };
        let mut depths: Vec<u32> = Vec::new();
        for concept in curriculum.concepts() {
            depths.push(1 + concept.prerequisites.iter().map(|&below| depths[below]).max().unwrap_or(0));
        }
        Some(curriculum.concepts().iter().map(|concept| concept.name.clone()).zip(depths).collect())
    }
}
