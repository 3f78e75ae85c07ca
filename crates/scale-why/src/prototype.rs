//! Scene prototypes: the reasonable scenes from which a teacher may choose.

use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scale_core::{DataBuilder, Name, Scene, Value, World};

use crate::deduction::Prover;
use crate::error::Result;
use crate::{Case, Error, Labels, Theory};

/// The most parts that one drawn scene may have.
pub const MAX_PARTS: usize = 10_000;

/// The name of the object that a drawn scene is about.
pub const FOCUS: &str = "x";

/// What an attribute may be.
#[derive(Clone, Debug)]
pub(crate) enum Values {
    OneOf(Vec<Value>),
    /// `low / scale` to `high / scale`, in steps of `1 / scale`.
    Range {
        low: i64,
        high: i64,
        scale: f64,
    },
}

#[derive(Clone, Debug)]
pub(crate) enum Part {
    /// An attribute of an object, or with no object of the scene.
    Attribute(Name, Option<Name>, Values),
    Fact(Name, Vec<Name>),
    /// One prototype of this group.
    With(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Prototype {
    pub weight: u32,
    pub parts: Vec<Part>,
}

/// Groups of alternative prototypes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Prototypes {
    pub groups: Vec<Vec<Prototype>>,
    /// The group named `scene`.
    pub root: Option<usize>,
}

impl Prototypes {
    fn draw(&self, group: usize, scene: &mut Scene, random: &mut ChaCha8Rng) {
        let chosen = self.groups[group].choose_weighted(random, |prototype| u64::from(prototype.weight));
        for part in &chosen.expect("a group has a prototype, and weights are positive").parts {
            match part {
                Part::With(group) => self.draw(*group, scene, random),
                Part::Fact(name, objects) => {
                    objects.iter().for_each(|object| _ = scene.object(object.clone()));
                    scene.fact(name.clone(), objects.iter().cloned());
                }
                Part::Attribute(name, Some(object), values) => {
                    scene.object(object.clone()).set(name.clone(), values.draw(random));
                }
                Part::Attribute(name, None, values) => _ = scene.attributes.set(name.clone(), values.draw(random)),
            }
        }
    }
}

impl Values {
    fn draw(&self, random: &mut ChaCha8Rng) -> Value {
        match self {
            Values::OneOf(values) => values.choose(random).expect("there is at least one value").clone(),
            Values::Range { low, high, scale } => (random.random_range(*low..=*high) as f64 / scale).into(),
        }
    }
}

/// Scenes drawn from a theory's prototypes, labelled by its complete causal model.
#[derive(Clone, Debug)]
pub struct Sample {
    /// The scenes.
    pub world: Arc<World>,
    /// The object [`FOCUS`] of each scene, in the order drawn.
    pub cases: Vec<Case>,
}

impl Theory {
    /// Draws scenes from the prototypes.
    pub fn sample(&self, count: usize, seed: u64) -> Result<Sample> {
        let root = self.prototypes.root.ok_or(Error::NoPrototypes)?;
        let (mut random, mut builder) = (ChaCha8Rng::seed_from_u64(seed), DataBuilder::new());
        let width = count.to_string().len();
        for number in 1..=count {
            let mut scene = Scene::new(format!("s{number:0width$}"));
            scene.object(FOCUS);
            self.prototypes.draw(root, &mut scene, &mut random);
            builder.scene(scene);
        }
        let world = builder.finish()?.world;
        let (prover, target) = (Prover::new(self, &world), self.target());
        let case = |scene| {
            let object = world.object(scene, &FOCUS.into()).expect("every drawn scene has its focus");
            let deduction = prover.deduce(object)?;
            Ok(Case { object, labels: Labels::exactly(self.classify(&target, &deduction.truths)), deduction })
        };
        let cases = (0..count as u32).map(case).collect::<Result<_>>()?;
        Ok(Sample { world, cases })
    }
}
