//! Cross-validation.

use std::collections::{BTreeMap, HashMap};

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use scale_core::{Data, Examples, Name, Network};
use scale_io::Schema;

use crate::score::Scores;
use crate::{Error, Model, Score};

/// Scores each example by a network learned without its fold, weakest concept first.
///
/// All the examples of one tuple share a fold, so neither a repeated example nor another target of the same row gives
/// the answer away. Each fold gets its share of each label. `learn` may give up by returning `None`, and then so does this.
pub fn cross_validate(
    data: &Data,
    folds: usize,
    seed: u64,
    mut learn: impl FnMut(&Data) -> Option<Network>,
) -> Result<Option<Vec<Score>>, Error> {
    let (ranks, cases) = deal(data, seed);
    if !(2..=cases).contains(&folds) {
        return Err(Error::Question(format!("{cases} distinct cases cannot be split into {folds} folds")));
    }
    let mut scores = Scores::default();
    for fold in 0..folds {
        let held_out = |examples: &Examples, row: usize| ranks[&examples.name][row] % folds == fold;
        let Some(network) = learn(&data.filter(|examples, row| !held_out(examples, row))) else { return Ok(None) };
        let model = Model::new(network, Schema::default())?;
        scores.add(&model, &data.filter(|e, row| held_out(e, row) && model.concept(&e.name).is_some()))?;
    }
    Ok(Some(scores.weakest_first()))
}

/// Numbers the distinct tuples concept by concept and label by label, and at random within those. Returns the number
/// of each example's tuple, and how many there are.
fn deal(data: &Data, seed: u64) -> (BTreeMap<&Name, Vec<usize>>, usize) {
    let (mut numbers, mut random) = (HashMap::new(), ChaCha8Rng::seed_from_u64(seed));
    let mut ranks = BTreeMap::new();
    for examples in &data.concepts {
        let mut rows: Vec<usize> = (0..examples.len()).collect();
        let own = ranks.entry(&examples.name).or_insert(rows.clone());
        rows.shuffle(&mut random);
        rows.sort_by_key(|&row| examples.labels[row]);
        for row in rows {
            let next = numbers.len();
            own[row] = *numbers.entry((examples.tuples.scenes[row], examples.tuples.args(row))).or_insert(next);
        }
    }
    (ranks, numbers.len())
}
