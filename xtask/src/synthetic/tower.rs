//! Random layered concepts over yes-or-no attributes.

use std::io::{self, Write};

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scale_domains::Split;

use super::Synthetic;

/// The scenes of each split.
const SCENES: usize = 256;
/// The objects of a scene, so that its pairs fill one word.
const OBJECTS: usize = 8;
/// The concepts of a subject, and how many of them read attributes.
const SUBJECT: usize = 100;
const GROUND: usize = 16;

/// For each scene of both splits, bit `8a + b` says whether something holds of `(a, b)`, or of `a` alone.
#[derive(Clone)]
struct Truth {
    arity: usize,
    scenes: Vec<u64>,
}

impl Truth {
    fn attribute(rng: &mut ChaCha8Rng) -> Truth {
        let scenes = (0..2 * SCENES).map(|_| (rng.random::<u64>() & 0x0101_0101_0101_0101) * 0xff).collect();
        Truth { arity: 1, scenes }
    }

    fn holds(&self, scene: usize, a: usize, b: usize) -> bool {
        self.scenes[scene] >> (OBJECTS * a + b) & 1 == 1
    }

    /// As an input of a concept of that arity: perhaps with its arguments exchanged, perhaps negated.
    fn as_input(&self, arity: usize, rng: &mut ChaCha8Rng) -> Vec<u64> {
        let (turn, flip) = (arity == 2 && rng.random(), if rng.random_bool(0.6) { 0 } else { u64::MAX });
        self.scenes.iter().map(|&word| flip ^ if turn { transposed(word) } else { word }).collect()
    }

    /// True where `needed` of the inputs are, unless that is lopsided or hardly depends on one of them.
    fn vote(arity: usize, inputs: &[Vec<u64>], needed: usize) -> Option<Truth> {
        let count = |forced: Option<(usize, u64)>| {
            (0..2 * SCENES).map(move |scene| {
                let mut reached = [u64::MAX, 0, 0, 0, 0];
                for (at, input) in inputs.iter().enumerate() {
                    let word = forced.filter(|forced| forced.0 == at).map_or(input[scene], |forced| forced.1);
                    (1..=needed).rev().for_each(|n| reached[n] |= reached[n - 1] & word);
                }
                reached[needed]
            })
        };
        let share = |words: &mut dyn Iterator<Item = u64>| {
            f64::from(words.map(u64::count_ones).sum::<u32>()) / (2 * SCENES * 64) as f64
        };
        let scenes: Vec<u64> = count(None).collect();
        let matters = |forced| share(&mut count(Some(forced)).zip(&scenes).map(|(a, b)| a ^ b)) >= 0.05;
        let sound = (0.2..0.8).contains(&share(&mut scenes.iter().copied()))
            && (0..inputs.len()).all(|at| matters((at, 0)) && matters((at, u64::MAX)));
        sound.then_some(Truth { arity, scenes })
    }
}

/// Exchanges the rows and columns of a square of 8 by 8 bits.
fn transposed(word: u64) -> u64 {
    let steps = [(7, 0x00aa_00aa_00aa_00aa), (14, 0x0000_cccc_0000_cccc), (28, 0xf0f0_f0f0)];
    steps.into_iter().fold(word, |word, (shift, mask)| {
        let swapped = (word ^ word >> shift) & mask;
        word ^ swapped ^ swapped << shift
    })
}

/// Concepts that are each a vote over a few attributes or earlier concepts. Their names give no hint of their order.
pub struct Tower {
    attributes: Vec<Truth>,
    concepts: Vec<Truth>,
    seed: u64,
}

impl Tower {
    /// Subjects of 100 concepts, each a vote over 2 to 4 earlier ones, as `bench/make_tower.py` makes them.
    pub fn layers(concepts: usize, attributes: usize, seed: u64) -> Tower {
        Tower::build(concepts, attributes, seed, |Tower { attributes, concepts, .. }, rng| {
            let (start, count) = (concepts.len() / SUBJECT * SUBJECT, rng.random_range(2..=4));
            let ground = concepts.len() - start < GROUND;
            let arity = if ground || rng.random_bool(0.2) { 1 } else { 2 };
            let own: Vec<&Truth> = concepts[start..].iter().filter(|concept| concept.arity <= arity).collect();
            let mut picked: Vec<&Truth> = attributes.choose_multiple(rng, count).collect();
            if !ground {
                picked = (0..count).map(|_| own[rng.random_range(0..own.len())]).collect();
                picked[0] = own[own.len() - rng.random_range(1..=8)];
                if start > 0 && rng.random_bool(0.1) {
                    picked[count - 1] =
                        &concepts[rng.random_range(0..start) / SUBJECT * SUBJECT..][rng.random_range(0..GROUND)];
                }
            }
            let inputs: Vec<_> = picked.iter().map(|truth| truth.as_input(arity, rng)).collect();
            Truth::vote(arity, &inputs, rng.random_range(1..=inputs.len()))
        })
    }

    /// One chain: each concept is the majority of the one before it and two of 64 attributes.
    pub fn chain(depth: usize, seed: u64) -> Tower {
        Tower::build(depth, 64, seed, |Tower { attributes, concepts, .. }, rng| {
            let picked: Vec<&Truth> = concepts.last().into_iter().chain(attributes.choose_multiple(rng, 3)).collect();
            Truth::vote(1, &picked[..3].iter().map(|truth| truth.as_input(1, rng)).collect::<Vec<_>>(), 2)
        })
    }

    fn build(count: usize, attributes: usize, seed: u64, next: fn(&Tower, &mut ChaCha8Rng) -> Option<Truth>) -> Tower {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let attributes = (0..attributes).map(|_| Truth::attribute(&mut rng)).collect();
        let mut tower = Tower { attributes, concepts: Vec::new(), seed };
        while tower.concepts.len() < count {
            let concept = next(&tower, &mut rng);
            tower.concepts.extend(concept);
        }
        tower.concepts.shuffle(&mut rng);
        tower
    }

    fn write_scene(&self, scene: usize, out: &mut dyn Write) -> io::Result<()> {
        write!(out, r#"{{"scene":"s{scene}","objects":{{"#)?;
        for object in 0..OBJECTS {
            write!(out, r#"{}"o{object}":{{"type":"thing""#, if object == 0 { "" } else { "}," })?;
            for (at, attribute) in self.attributes.iter().enumerate() {
                write!(out, r#","a{at}":{}"#, attribute.holds(scene, object, 0))?;
            }
        }
        writeln!(out, "}}}}}}")
    }
}

impl Synthetic for Tower {
    fn write(&self, split: Split, examples: usize, out: &mut dyn Write) -> io::Result<()> {
        let (scenes, mut rng) =
            (split as usize * SCENES..(split as usize + 1) * SCENES, ChaCha8Rng::seed_from_u64(self.seed));
        rng.set_stream(1 + split as u64);
        scenes.clone().try_for_each(|scene| self.write_scene(scene, out))?;
        let mut order: Vec<usize> = (0..self.concepts.len()).cycle().take(self.concepts.len() * examples).collect();
        order.shuffle(&mut rng);
        for at in order {
            let [scene, a, b] = [scenes.clone(), 0..OBJECTS, 0..OBJECTS].map(|range| rng.random_range(range));
            write!(out, r#"{{"concept":"c{at}","scene":"s{scene}","args":["o{a}""#)?;
            if self.concepts[at].arity == 2 {
                write!(out, r#","o{b}""#)?;
            }
            writeln!(out, r#"],"label":{}}}"#, self.concepts[at].holds(scene, a, b))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn transposing_exchanges_the_arguments() {
        assert!((0..64).all(|bit| transposed(1 << bit) == 1 << (bit % 8 * 8 + bit / 8)));
    }
}
