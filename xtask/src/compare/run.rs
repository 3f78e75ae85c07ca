//! One recipe on one seed, scored along the way.

use std::time::{Duration, Instant};

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use scale_core::Data;
use scale_domains::Split;
use scale_learn::paper::{Milestone, Session};
use scale_learn::{DefaultRecipe, Outcome, PaperRecipe};

use super::{Sets, Source};
use crate::score::Accuracies;
use crate::teaching::{Taught, teach};

/// A named way to learn.
#[derive(Clone)]
pub struct Contender {
    /// Its name in tables and plots.
    pub name: String,
    /// How it learns.
    pub method: Method,
}

/// How a [`Contender`] learns.
#[derive(Clone)]
pub enum Method {
    /// The default recipe, which is not told the quantifiers. Its learning curve starts at so many examples a concept.
    Default(u64),
    /// The default recipe, in the lessons that a teacher gives it.
    Taught,
    /// The default recipe, from nothing, on all the examples of those lessons.
    TaughtAtOnce,
    /// The paper recipe, one of its ablations, or STL.
    Online(PaperRecipe),
}

/// What one run is given.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    /// The examples.
    pub sets: &'a Sets,
    /// Seeds the learner.
    pub seed: u64,
    /// Whether to score it along the way as well as at the end.
    pub curve: bool,
    /// Fresh examples for the teacher, or for an online recipe, which otherwise replays the training set.
    pub endless: Option<Source<'a>>,
}

/// The result of one run.
pub struct Run {
    /// The network and the work.
    pub outcome: Outcome,
    /// The time spent learning, without making data or scoring.
    pub time: Duration,
    /// The scores after so many examples were presented, on average, for each concept. The last is the outcome's.
    pub curve: Vec<(f64, Accuracies)>,
    /// When each predicate of an online recipe passed the learned test.
    pub milestones: Vec<Milestone>,
}

/// 30, 100, 300, 1,000 and so on: the examples a concept after which a learner is scored.
fn checkpoints() -> impl Iterator<Item = u64> {
    (1..15).flat_map(|power| [3, 10].map(|factor| factor * 10u64.pow(power)))
}

fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let result = work();
    *total += started.elapsed();
    result
}

impl Contender {
    /// Whether a teacher picks its examples.
    pub fn is_taught(&self) -> bool {
        matches!(self.method, Method::Taught | Method::TaughtAtOnce)
    }

    /// Learns and is scored.
    pub fn run(&self, trial: Trial) -> anyhow::Result<Run> {
        match &self.method {
            Method::Default(first) => trial.batch(*first),
            Method::Taught => trial.taught(false),
            Method::TaughtAtOnce => trial.taught(true),
            Method::Online(recipe) => trial.online(PaperRecipe { seed: trial.seed, ..recipe.clone() }),
        }
    }
}

impl Trial<'_> {
    fn point(self, examples: u64, outcome: &Outcome) -> anyhow::Result<(f64, Accuracies)> {
        let concepts = self.sets.train.concepts.len() as f64;
        Ok((examples as f64 / concepts, Accuracies::of(&outcome.network, &self.sets.test)?))
    }

    fn checkpoints(self) -> impl Iterator<Item = u64> {
        let (concepts, wanted) = (self.sets.train.concepts.len() as u64, self.curve);
        checkpoints().filter(move |_| wanted).map(move |each| each.saturating_mul(concepts))
    }

    /// The default recipe learns afresh from each prefix of the shuffled stream.
    fn batch(self, first: u64) -> anyhow::Result<Run> {
        let (mut train, recipe) =
            (self.sets.train.clone(), DefaultRecipe { seed: self.seed, ..DefaultRecipe::default() });
        train.concepts.iter_mut().for_each(|examples| examples.quantifier = None);
        let (all, mut curve, mut time) = (train.example_count() as u64, Vec::new(), Duration::ZERO);
        let mut places: Vec<u64> = (0..all).collect();
        places.shuffle(&mut ChaCha8Rng::seed_from_u64(self.seed));
        let first = first.saturating_mul(train.concepts.len() as u64);
        for count in self.checkpoints().skip_while(|&count| count < first).take_while(|&count| 2 * count <= all) {
            let mut places = places.iter();
            let prefix = train.filter(|_, _| places.next().is_some_and(|&place| place < count));
            curve.push(self.point(count, &recipe.run(&prefix))?);
        }
        let outcome = timed(&mut time, || recipe.run(&train));
        curve.push(self.point(all, &outcome)?);
        Ok(Run { outcome, time, curve, milestones: Vec::new() })
    }

    fn taught(self, at_once: bool) -> anyhow::Result<Run> {
        let Some(Source::Curriculum(curriculum, _)) = self.endless else {
            anyhow::bail!("a teacher needs a built-in curriculum")
        };
        let Taught { course, work, mut time } = teach(curriculum, &self.sets.train, self.seed);
        let mut outcome = Outcome { network: course.network, work, ..Outcome::default() };
        if at_once {
            time = Duration::ZERO;
            outcome = timed(&mut time, || DefaultRecipe::default().run(&course.data));
        }
        Ok(Run { curve: vec![self.point(work.examples, &outcome)?], outcome, time, milestones: Vec::new() })
    }

    fn online(self, recipe: PaperRecipe) -> anyhow::Result<Run> {
        let (mut session, mut curve, mut time) = (Session::new(recipe), Vec::new(), Duration::ZERO);
        let (mut checkpoints, mut fresh, mut batches) = (self.checkpoints().peekable(), None::<Data>, 0);
        loop {
            let data = fresh.as_ref().unwrap_or(&self.sets.train);
            let end = self.endless.map_or(u64::MAX, |_| session.work().examples + data.example_count() as u64);
            let mut batch = timed(&mut time, || session.open(data));
            while batch.session().work().examples < end {
                let count = checkpoints.peek().map_or(end, |&next| next.min(end)) - batch.session().work().examples;
                let more = timed(&mut time, || batch.replay(count));
                let presented = batch.session().work().examples;
                if checkpoints.next_if_eq(&presented).is_some() || !more {
                    let outcome = batch.outcome();
                    curve.push(self.point(presented, &outcome)?);
                    if !more {
                        return Ok(Run {
                            outcome,
                            time,
                            curve,
                            milestones: batch.session().milestones().cloned().collect(),
                        });
                    }
                }
            }
            timed(&mut time, || drop(batch));
            batches += 1;
            fresh = self.endless.map(|source| source.draw(batches << 32 | self.seed, Split::Train)).transpose()?;
        }
    }
}

impl Run {
    /// The scores of the outcome.
    pub fn accuracies(&self) -> &Accuracies {
        &self.curve[self.curve.len() - 1].1
    }

    /// The examples a concept at the first checkpoint from which this concept stays mastered.
    pub fn examples_to_master(&self, concept: &str) -> Option<f64> {
        self.curve.iter().rev().take_while(|(_, scores)| scores.masters(concept)).last().map(|point| point.0)
    }
}
