//! Adds up a wide unit's weights, and decodes the sums.

use std::sync::Arc;

use itertools::Itertools;
use multiversion::multiversion;
use scale_core::wide::{Decoding, Template, Wide, best_tree, lead, path_margins};
use scale_core::{Choice, ObjectId, Tuples, World};

use super::{Chains, KeyMap, Lower, Sheet, rows_of};

/// About how many sums are held at a time.
const BLOCK: usize = 1 << 17;

/// Rows of several outputs are padded to a multiple of this, for vector instructions.
const LANES: usize = 8;

/// Full rows are written out if they have no more than this many cells for each weight, and keys for each object.
const DENSE: usize = 16;

/// The largest sum that decoding sees, so that no total can overflow.
const LIMIT: i32 = 1 << 20;

/// The sum of an observed answer: more than anything else can make up for.
const OBSERVED: i32 = 8 * LIMIT;

/// A wide unit made ready for one world.
#[derive(Debug)]
pub(super) struct Scorer {
    pub sheet: Sheet,
    pub chains: Arc<Chains>,
    tables: Vec<Table>,
}

/// Where one template's weights are found.
#[derive(Debug)]
struct Table {
    /// One more than the index of each key.
    index: KeyMap,
    /// A row of zeros, and then a full row for each key.
    dense: Option<Vec<i16>>,
}

/// A concept's answer about each object, or in a tree its parent, with its lead over the next best.
#[derive(Debug)]
pub(super) struct Decoded {
    pub answers: Arc<[u32]>,
    pub leads: Vec<i32>,
}

impl Scorer {
    pub fn new(world: &World, wide: &Wide, lower: Lower) -> Scorer {
        let chains = Arc::new(Chains::new(world, wide.chain.as_deref()));
        let sheet = Sheet::new(world, chains.clone(), &wide.sources, wide.readings(), lower);
        let table = |template: &Template| {
            let mut index = KeyMap::new(sheet.range(&template.readings), world.object_count());
            (1..).zip(&template.keys).for_each(|(at, &key)| *index.entry(key) = at);
            Table { index, dense: dense(template, stride(wide), world.object_count()) }
        };
        Scorer { tables: wide.templates.iter().map(table).collect(), sheet, chains }
    }

    /// The sum of each output, row after row.
    pub fn sums(&self, wide: &Wide, rows: &Tuples) -> Vec<i32> {
        let stride = stride(wide);
        let mut sums = vec![0i32; rows.len() * stride];
        for (template, Table { index, dense }) in wide.templates.iter().zip(&self.tables) {
            let add = |sums: &mut [i32], key: u64| {
                for &(output, weight) in index.get(key).checked_sub(1).map_or(&[][..], |at| template.row(at as usize)) {
                    sums[usize::from(output)] = sums[usize::from(output)].saturating_add(weight.into());
                }
            };
            let keys = || self.sheet.keys(&template.readings, rows).into_iter();
            match (self.sheet.words(&template.readings, rows), dense) {
                (Some(texts), _) => (sums.chunks_exact_mut(stride).zip(texts))
                    .for_each(|(sums, words)| words.iter().for_each(|&word| add(sums, word.into()))),
                (None, Some(dense)) => {
                    add_rows(&mut sums, dense, &keys().map(|key| index.get(key)).collect_vec(), stride)
                }
                (None, None) => sums.chunks_exact_mut(stride).zip(keys()).for_each(|(sums, key)| add(sums, key)),
            }
        }
        sums.iter_mut().for_each(|sum| *sum = (*sum).clamp(-LIMIT, LIMIT));
        if stride > wide.outputs() {
            (0..rows.len())
                .for_each(|row| sums.copy_within(row * stride..row * stride + wide.outputs(), row * wide.outputs()));
            sums.truncate(rows.len() * wide.outputs());
        }
        sums
    }

    /// Answers about every object, keeping to the `observations`.
    pub fn decode(&self, world: &World, wide: &Wide, observations: &[Option<u32>]) -> Decoded {
        let tree = wide.decoding == Decoding::Tree;
        let width = |group: &[ObjectId]| if tree { group.len() } else { wide.outputs() };
        let mut groups: Vec<&[ObjectId]> =
            if tree { self.chains.pieces().collect() } else { self.chains.iter().collect() };
        groups.retain(|group| group.iter().any(|&object| observations[object as usize].is_none()));
        let mut found = vec![(0, 0); world.object_count()];
        let mut held = 0;
        let blocks = groups.split_inclusive(|group| {
            held = if held >= BLOCK { 0 } else { held } + group.len() * width(group);
            held >= BLOCK
        });
        for block in blocks {
            let mut sums = &mut self.sums(wide, &rows_of(world, block, tree))[..];
            for &group in block {
                let own = sums.split_off_mut(..group.len() * width(group)).expect("each group has its rows");
                for (sums, &object) in own.chunks_exact_mut(width(group)).zip(group) {
                    let place = |seen| if tree { group.iter().position(|&o| o == seen) } else { Some(seen as usize) };
                    observations[object as usize].and_then(place).into_iter().for_each(|at| sums[at] = OBSERVED);
                }
                group.iter().zip(decode(wide, group, own)).for_each(|(&object, best)| found[object as usize] = best);
            }
        }
        let answers = found.iter().zip(observations).map(|(found, observed)| observed.unwrap_or(found.0)).collect();
        Decoded { answers, leads: found.into_iter().map(|(_, lead)| lead as i32).collect() }
    }
}

fn stride(wide: &Wide) -> usize {
    if wide.outputs() == 1 { 1 } else { wide.outputs().next_multiple_of(LANES) }
}

fn dense(template: &Template, stride: usize, objects: usize) -> Option<Vec<i16>> {
    let keys = template.keys.len();
    (keys * stride <= DENSE * template.weights.len() && keys <= DENSE * objects).then(|| {
        let mut rows = vec![0; (keys + 1) * stride];
        for (at, row) in rows.chunks_exact_mut(stride).skip(1).enumerate() {
            template.row(at).iter().for_each(|&(output, weight)| row[usize::from(output)] = weight);
        }
        rows
    })
}

/// Adds to each row of `sums` the row of `table` that `numbers` gives it.
#[multiversion(targets("x86_64+avx2", "aarch64+neon"))]
fn add_rows(sums: &mut [i32], table: &[i16], numbers: &[u32], stride: usize) {
    if stride == 1 {
        return sums.iter_mut().zip(numbers).for_each(|(sum, &at)| *sum = sum.wrapping_add(table[at as usize].into()));
    }
    let (blocks, table) = (stride / LANES, table.as_chunks::<LANES>().0);
    for (sums, &at) in sums.as_chunks_mut::<LANES>().0.chunks_exact_mut(blocks).zip(numbers) {
        for (sums, weights) in sums.iter_mut().zip(&table[at as usize * blocks..]) {
            *sums = std::array::from_fn(|lane| sums[lane].wrapping_add(weights[lane].into()));
        }
    }
}

fn decode(wide: &Wide, group: &[ObjectId], sums: &[i32]) -> Vec<(u32, i64)> {
    let winners = |sums: &[i32]| {
        sums.chunks_exact(wide.outputs()).map(|row| Choice::winner(row.iter().map(|&sum| sum.into()))).collect()
    };
    match &wide.decoding {
        Decoding::Each => winners(sums),
        Decoding::Sequence(transitions) => winners(&path_margins(sums, transitions, wide.outputs())),
        Decoding::Tree => (best_tree(sums, group.len()).into_iter().zip(sums.chunks_exact(group.len())))
            .map(|(parent, sums)| (group[parent as usize], lead(sums, parent).1.into()))
            .collect(),
    }
}
