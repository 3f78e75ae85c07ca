//! Made-up data of any size, as JSON Lines, for measuring how cost grows.

mod family;
mod tower;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::Context;
use scale_domains::Split;

pub use self::family::Family;
pub use self::tower::Tower;

/// The test examples of each concept.
const TEST_EXAMPLES: usize = 200;

/// A source of scenes and examples.
pub trait Synthetic {
    /// Writes scenes, and so many examples of each concept. The two splits share no example.
    fn write(&self, split: Split, examples: usize, out: &mut dyn Write) -> io::Result<()>;

    /// Writes `train.jsonl`, with so many examples of each concept, and `test.jsonl`.
    fn save(&self, folder: &Path, examples: usize) -> anyhow::Result<()> {
        write_file(&folder.join("train.jsonl"), |out| self.write(Split::Train, examples, out))?;
        write_file(&folder.join("test.jsonl"), |out| self.write(Split::Test, TEST_EXAMPLES, out))
    }
}

/// Writes a file through a buffer, making its folder if need be.
pub fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let attempt = || {
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        let mut out = BufWriter::with_capacity(1 << 16, File::create(path)?);
        write(&mut out)?;
        out.flush()
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use scale::Model;

    use super::*;
    use crate::score::Accuracies;

    #[test]
    fn each_kind_can_be_learned_from_what_it_writes() {
        let kinds: [(&dyn Synthetic, usize); 3] =
            [(&Tower::layers(24, 16, 0), 24), (&Tower::chain(12, 0), 12), (&Family::new(1500, 0), 9)];
        for (kind, concepts) in kinds {
            let [train, test] = [Split::Train, Split::Test].map(|split| {
                let mut text = Vec::new();
                kind.write(split, 400, &mut text).unwrap();
                scale_io::jsonl::parse(str::from_utf8(&text).unwrap()).unwrap()
            });
            assert_eq!(train.example_count(), 400 * concepts);
            assert_eq!(Accuracies::of(Model::learn(&train).network(), &test).unwrap().mastered(), concepts);
        }
    }
}
