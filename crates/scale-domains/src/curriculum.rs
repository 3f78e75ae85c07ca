//! A domain's concepts and scenes, and the data made from them.

use std::sync::{Arc, Mutex};

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use scale_core::{
    Data, DataBuilder, Examples, Label, Network, ObjectId, Oracle, Origin, Scene, SceneId, Tuples, World,
};

use crate::formula::Theory;
use crate::sample::{Draw, Sampler, choose};
use crate::truth::{Known, Truth};
use crate::{Declaration, Error, Function, Kind, MAX_OBJECTS, Situation};

/// The number of scenes that one thread samples in a row. It is fixed so that threads do not decide the result.
const SCENES_A_TASK: usize = 125;

/// Fills in an empty scene at random.
pub type SceneMaker = fn(&mut Scene, &mut ChaCha8Rng);

/// Which of two independent streams of scenes to draw from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Split {
    /// For learning.
    #[default]
    Train,
    /// For testing.
    Test,
}

impl Split {
    /// `train` or `test`.
    pub fn name(self) -> &'static str {
        if self == Split::Train { "train" } else { "test" }
    }
}

/// What data to make.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The same seed gives the same data.
    pub seed: u64,
    /// Training or test data.
    pub split: Split,
    /// The number of scenes.
    pub scenes: usize,
    /// The number of examples a concept. It gets fewer only if the scenes yield too few different ones.
    pub examples: usize,
    /// The share of labels to flip.
    pub noise: f64,
    /// Whether to include the concepts of [`Kind::Step`].
    pub steps: bool,
    /// Whether to declare which concepts quantify.
    pub quantifiers: bool,
    /// The concepts to include, each with all that it rests on. If there are none, all are included.
    pub concepts: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        let (scenes, examples, concepts) = (2000, 1000, Vec::new());
        Options {
            seed: 0,
            split: Split::Train,
            scenes,
            examples,
            noise: 0.0,
            steps: true,
            quantifiers: false,
            concepts,
        }
    }
}

/// What a random stream is for.
#[derive(Clone, Copy)]
enum Purpose {
    Scene,
    Drawing,
    Choosing,
    Order,
}

/// An independent random stream for each seed, split, purpose and number.
fn stream(seed: u64, split: Split, purpose: Purpose, number: usize) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream((number as u64) << 3 | (purpose as u64) << 1 | split as u64);
    rng
}

/// Numbers scenes for evaluation.
pub fn world_of(scenes: impl IntoIterator<Item = Scene>) -> Result<Arc<World>, Error> {
    let mut builder = DataBuilder::new();
    scenes.into_iter().for_each(|scene| builder.scene(scene));
    Ok(builder.finish()?.world)
}

/// Concepts whose truth is known, with a source of scenes.
#[derive(Debug)]
pub struct Curriculum {
    pub(crate) theory: Theory,
    concepts: Vec<Declaration>,
    make_scene: SceneMaker,
    /// The tables of the scene about which the oracle was last asked.
    asked: Mutex<Option<Known>>,
}

impl Curriculum {
    /// Reads declarations, whose formulas may call the named `functions`.
    pub fn new(text: &str, functions: &[(&str, Function)], make_scene: SceneMaker) -> Result<Curriculum, Error> {
        let (theory, concepts) = crate::parse::parse(text, functions)?;
        Ok(Curriculum { theory, concepts, make_scene, asked: Mutex::default() })
    }

    /// Every concept, each after its prerequisites.
    pub fn concepts(&self) -> &[Declaration] {
        &self.concepts
    }

    /// The concept of that name.
    pub fn concept(&self, name: &str) -> Option<&Declaration> {
        self.concepts.iter().find(|concept| &*concept.name == name)
    }

    /// Gives each of a network's concepts the meaning declared for its name.
    pub fn annotate(&self, network: &mut Network) {
        for learned in &mut network.concepts {
            if let Some(declared) = self.concept(&learned.name) {
                learned.meaning = Some(declared.lettered_meaning());
            }
        }
    }

    /// The first `count` scenes of a seed and a split.
    pub fn world(&self, seed: u64, split: Split, count: usize) -> Result<Arc<World>, Error> {
        let make = |number: usize| {
            let mut scene = Scene::new(format!("{}{number}", split.name()));
            (self.make_scene)(&mut scene, &mut stream(seed, split, Purpose::Scene, number));
            scene
        };
        world_of((0..count).into_par_iter().map(make).collect::<Vec<_>>())
    }

    /// Seeded scenes, and a shuffled stream of examples from them.
    pub fn data(&self, options: &Options) -> Result<Data, Error> {
        self.examples(self.world(options.seed, options.split, options.scenes)?, options)
    }

    /// A shuffled stream of examples from given scenes.
    pub fn examples(&self, world: Arc<World>, options: &Options) -> Result<Data, Error> {
        check_sizes(&world)?;
        if !(0.0..=1.0).contains(&options.noise) {
            return Err(Error::Noise(options.noise));
        }
        let (included, draws) = (self.included(options)?, self.draws(&world, options));
        let examples = |concept: &&Declaration| {
            let mut rng = stream(options.seed, options.split, Purpose::Choosing, concept.node);
            let pool = draws.iter().flat_map(|task| &task[concept.node]).copied().collect();
            let mut chosen = choose(pool, options.examples, &mut rng);
            chosen.iter_mut().for_each(|draw| draw.label ^= rng.random_bool(options.noise));
            tabulate(concept, &world, &chosen, options.quantifiers)
        };
        let mut concepts: Vec<Examples> = included.par_iter().map(examples).filter(|e| !e.is_empty()).collect();
        concepts.sort_by(|a, b| a.name.cmp(&b.name));
        shuffle(&mut concepts, &world, &mut stream(options.seed, options.split, Purpose::Order, 0));
        Ok(Data { world, concepts, sources: vec![options.split.name().into()] })
    }

    fn draws(&self, world: &World, options: &Options) -> Vec<Vec<Vec<Draw>>> {
        // A small sample is chosen from a large pool, so that it too has the rare cases.
        let pace = options.examples.max(Options::default().examples) as f64 / world.scene_count() as f64;
        let sampler = Sampler::new(&self.theory, pace);
        let scenes: Vec<SceneId> = (0..world.scene_count() as SceneId).collect();
        let rng = |task| stream(options.seed, options.split, Purpose::Drawing, task);
        scenes.par_chunks(SCENES_A_TASK).enumerate().map(|(at, scenes)| sampler.draw(world, scenes, rng(at))).collect()
    }

    fn included(&self, options: &Options) -> Result<Vec<&Declaration>, Error> {
        let mut included = vec![options.concepts.is_empty(); self.concepts.len()];
        for name in &options.concepts {
            let at = self.concepts.iter().position(|concept| *concept.name == **name);
            included[at.ok_or_else(|| Error::UnknownConcept(name.clone()))?] = true;
        }
        for (at, concept) in self.concepts.iter().enumerate().rev() {
            if included[at] {
                concept.prerequisites.iter().for_each(|&below| included[below] = true);
            }
        }
        let wanted = |(concept, included): (_, bool)| included.then_some(concept);
        let concepts = self.concepts.iter().zip(included).filter_map(wanted);
        Ok(concepts.filter(|concept| options.steps || concept.kind != Kind::Step).collect())
    }
}

/// Questions about one scene are far quicker in a row than mixed with those about others.
impl Oracle for Curriculum {
    fn label(&self, world: &World, concept: &str, scene: SceneId, args: &[ObjectId]) -> Option<Label> {
        let concept = self.concept(concept).filter(|concept| concept.arity() == args.len())?;
        let known = (scene as usize) < world.scene_count() && world.objects(scene).len() <= MAX_OBJECTS;
        let situation = known.then_some(Situation { world, scene })?;
        let args = situation.places(args.iter().copied())?;
        let mut truth = match self.asked.lock().ok().and_then(|mut asked| asked.take()) {
            Some(known) => Truth::resume(&self.theory, world, known),
            None => Truth::new(&self.theory, world),
        };
        truth.load(scene);
        let label = truth.in_scope(concept.node, &args).then(|| truth.holds(concept.node, &args).into());
        if let Ok(mut asked) = self.asked.lock() {
            *asked = Some(truth.suspend());
        }
        label
    }
}

pub(crate) fn check_sizes(world: &World) -> Result<(), Error> {
    let large = (0..world.scene_count() as SceneId).find(|&scene| world.objects(scene).len() > MAX_OBJECTS);
    large.map_or(Ok(()), |scene| Err(Error::LargeScene(world.scene_name(scene).clone())))
}

fn tabulate(concept: &Declaration, world: &World, draws: &[Draw], quantifiers: bool) -> Examples {
    let object = |draw: &Draw, place: usize| Situation { world, scene: draw.scene }.id(draw.args[place]);
    let places = (0..concept.arity()).map(|place| draws.iter().map(|draw| object(draw, place)).collect()).collect();
    let examples = Examples {
        name: concept.name.clone(),
        meaning: Some(concept.lettered_meaning()),
        quantifier: concept.quantifier.filter(|_| quantifiers),
        values: vec![false.into(), true.into()],
        tuples: Tuples { scenes: draws.iter().map(|draw| draw.scene).collect(), places },
        labels: draws.iter().map(|draw| draw.label.into()).collect(),
        origins: vec![Origin::default(); draws.len()],
        positions: vec![0; draws.len()],
    };
    examples.sorted()
}

/// Gives every example a random place in the stream, and the line on which it would be written.
fn shuffle(concepts: &mut [Examples], world: &World, rng: &mut ChaCha8Rng) {
    let mut order: Vec<u32> = (0..concepts.iter().map(|examples| examples.len() as u32).sum()).collect();
    order.shuffle(rng);
    let rows = concepts.iter_mut().flat_map(|examples| examples.positions.iter_mut().zip(&mut examples.origins));
    for ((position, origin), place) in rows.zip(order) {
        (*position, origin.line) = (place, world.scene_count() as u32 + place + 1);
    }
}
