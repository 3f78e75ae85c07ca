//! One large, sparse scene: generations of people, with the fact `parent`.

use std::io::{self, Write};

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scale_domains::Split;

use super::Synthetic;

const GENERATIONS: usize = 6;

/// A concept: its name, its arity, whether it quantifies, and its truth.
type Concept = (&'static str, usize, bool, fn(&Family, &[usize]) -> bool);

const CONCEPTS: [Concept; 9] = [
    ("child", 2, false, |f, p| f.is_parent(p[1], p[0])),
    ("father", 2, false, |f, p| f.is_parent(p[0], p[1]) && Family::is_male(p[0])),
    ("has_child", 1, true, |f, p| !f.children[p[0]].is_empty()),
    ("grandparent_via", 3, false, |f, p| f.is_parent(p[0], p[1]) && f.is_parent(p[1], p[2])),
    ("grandparent", 2, true, |f, p| f.is_grandparent(p[0], p[1])),
    ("grandmother", 2, false, |f, p| f.is_grandparent(p[0], p[1]) && !Family::is_male(p[0])),
    ("sibling_via", 3, false, |f, p| f.is_parent(p[1], p[0]) && f.is_parent(p[1], p[2]) && p[0] != p[2]),
    ("sibling", 2, true, |f, p| f.are_siblings(p[0], p[1])),
    ("brother", 2, false, |f, p| f.are_siblings(p[0], p[1]) && Family::is_male(p[0])),
];

/// People numbered from zero, of whom the even are men.
pub struct Family {
    parents: Vec<Vec<usize>>,
    children: Vec<Vec<usize>>,
    seed: u64,
    quantifiers: bool,
}

impl Family {
    /// So many people, at least 24. After the first generation, each has as parents a couple of the one before.
    pub fn new(people: usize, seed: u64) -> Family {
        let (couples, mut rng) = (people / GENERATIONS / 2, ChaCha8Rng::seed_from_u64(seed));
        let (mut parents, mut children) = (vec![Vec::new(); people], vec![Vec::new(); people]);
        for (child, own) in parents.iter_mut().enumerate().skip(2 * couples) {
            let father = 2 * ((child / (2 * couples) - 1) * couples + rng.random_range(0..couples));
            *own = vec![father, father + 1];
            own.iter().for_each(|&parent| children[parent].push(child));
        }
        Family { parents, children, seed, quantifiers: false }
    }

    /// The same, with examples that declare when their concept quantifies, as STL needs.
    pub fn with_quantifiers(self) -> Family {
        Family { quantifiers: true, ..self }
    }

    /// Whether a person is a man.
    pub fn is_male(person: usize) -> bool {
        person.is_multiple_of(2)
    }

    /// Each parent and child.
    pub fn parenthood(&self) -> impl Iterator<Item = (usize, usize)> {
        self.children.iter().enumerate().flat_map(|(parent, own)| own.iter().map(move |&child| (parent, child)))
    }

    fn is_parent(&self, a: usize, b: usize) -> bool {
        self.parents[b].contains(&a)
    }

    fn is_grandparent(&self, a: usize, b: usize) -> bool {
        self.parents[b].iter().any(|&parent| self.is_parent(a, parent))
    }

    fn are_siblings(&self, a: usize, b: usize) -> bool {
        a != b && self.parents[a].iter().any(|&parent| self.is_parent(parent, b))
    }

    /// So many labelled tuples of a concept, true and false in turn.
    pub fn examples(&self, concept: &str, split: Split, count: usize) -> Vec<(Vec<usize>, bool)> {
        let at = CONCEPTS.iter().position(|known| known.0 == concept).expect("a concept of the family");
        let ((_, arity, _, holds), mut rng) = (CONCEPTS[at], ChaCha8Rng::seed_from_u64(self.seed));
        rng.set_stream(1 + 2 * at as u64 + split as u64);
        let mut draw = |label: bool| loop {
            let tuple = self.relatives(arity, &mut rng);
            // Each couple's tuples go to one split.
            if tuple[0] / 2 % 2 == split as usize && holds(self, &tuple) == label {
                break (tuple, label);
            }
        };
        [true, false].into_iter().cycle().take(count).map(&mut draw).collect()
    }

    /// People of whom each is one to three steps from the one before, so that false tuples are near misses.
    fn relatives(&self, count: usize, rng: &mut ChaCha8Rng) -> Vec<usize> {
        let mut people = vec![rng.random_range(0..self.parents.len())];
        while people.len() < count {
            let step = |person: usize, rng: &mut ChaCha8Rng| {
                let links = if rng.random() { &self.parents } else { &self.children };
                *links[person].choose(rng).unwrap_or(&person)
            };
            let steps = [1, 1, 2, 2, 3][rng.random_range(0..5)];
            people.push((0..steps).fold(people[people.len() - 1], |person, _| step(person, rng)));
        }
        people
    }
}

impl Synthetic for Family {
    fn write(&self, split: Split, examples: usize, out: &mut dyn Write) -> io::Result<()> {
        let sex = |person| if Family::is_male(person) { "male" } else { "female" };
        let people =
            (0..self.parents.len()).format_with(",", |p, f| f(&format_args!(r#""p{p}":{{"sex":"{}"}}"#, sex(p))));
        let facts = self.parenthood().format_with(",", |(a, b), f| f(&format_args!(r#"["p{a}","p{b}"]"#)));
        writeln!(out, r#"{{"scene":"family","objects":{{{people}}},"facts":{{"parent":[{facts}]}}}}"#)?;
        for (name, _, quantifies, _) in CONCEPTS {
            let declared = if quantifies && self.quantifiers { r#","quantifier":"exists""# } else { "" };
            for (tuple, label) in self.examples(name, split, examples) {
                let args = tuple.iter().format_with(",", |p, f| f(&format_args!(r#""p{p}""#)));
                writeln!(out, r#"{{"concept":"{name}","scene":"family","args":[{args}],"label":{label}{declared}}}"#)?;
            }
        }
        Ok(())
    }
}
