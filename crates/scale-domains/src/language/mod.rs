//! Shallow parsing: a generated corpus, and the measures by which taggers, chunkers and parsers are compared.
//!
//! A sentence is a scene. A token has a `form`, and the fact `next` leads to the token after it. That is all that a
//! learner is given; `scale-io` reads CoNLL files into the same shape.
//!
//! ```
//! use scale_domains::language::{chunks, corpus};
//!
//! let data = corpus(1, 20);
//! assert_eq!(data.world.scene_count(), 20);
//! assert_eq!(chunks(["B-NP", "I-NP", "O", "I-VP"]), [(0..2, "NP"), (3..4, "VP")]);
//! ```

mod grammar;
mod measures;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use scale_core::{Data, DataBuilder, Scene};

pub use measures::{Matches, Measures, RELATIONS, chunks};

/// The names under which parts of speech are taught: by CoNLL-2000 and the generated corpus, and by CoNLL-U.
pub const TAGS: [&str; 2] = ["tag", "upos"];

/// The choice of a token's chunk label, such as `B-NP`.
pub const CHUNK: &str = "chunk";

/// The concept that holds of a token and its head.
pub const HEAD: &str = "head";

/// The choice of a token's relation to its head, such as `nsubj`.
pub const DEPREL: &str = "deprel";

/// Sentences of a made-up language, with the tag, chunk label, head and relation of every token.
///
/// Its nouns and verbs share stems, so that a word's tag depends on its neighbours. It is no evidence about any real
/// language.
pub fn corpus(seed: u64, sentences: usize) -> Data {
    let (mut builder, mut random) = (DataBuilder::new(), ChaCha8Rng::seed_from_u64(seed));
    for name in (1..=sentences).map(|number| number.to_string()) {
        let (words, mut scene) = (grammar::sentence(&mut random), Scene::new(&*name));
        let last = words.len() as i64;
        for (id, word) in (1..).zip(&words) {
            scene.object(id).set("form", &*word.form);
            for (concept, label) in [(TAGS[0], word.tag), (CHUNK, word.chunk), (DEPREL, word.relation)] {
                builder.example(concept, &name, [id], label);
            }
            for other in (1..=last).filter(|&other| other != id) {
                builder.example(HEAD, &name, [id, other], other == word.head as i64 + 1);
            }
        }
        (1..last).for_each(|id| _ = scene.fact("next", [id, id + 1]));
        builder.scene(scene);
    }
    builder.finish().expect("every example names tokens of its sentence")
}
