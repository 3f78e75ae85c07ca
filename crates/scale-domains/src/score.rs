//! Compares a learned network with the truth on every tuple of some scenes.

use std::collections::BTreeMap;

use rayon::prelude::*;
use scale_core::{ConceptId, Name, Network, ObjectId, SceneId, World};

use crate::census::{Census, Tabulator};
use crate::curriculum::check_sizes;
use crate::formula::Args;
use crate::table::Table;
use crate::truth::Truth;
use crate::{Curriculum, Declaration, Error};

/// The number of scenes that one thread scores in a row.
const SCENES_A_TASK: usize = 50;

/// A tuple that a network answers wrongly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// Its scene.
    pub scene: SceneId,
    /// Its objects.
    pub args: Vec<ObjectId>,
    /// The right answer.
    pub truth: bool,
}

/// How one learned concept stands against the truth.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Score {
    /// The concept.
    pub name: Name,
    /// The number of tuples on which it was judged.
    pub tuples: u64,
    /// True tuples that it accepts.
    pub hits: u64,
    /// False tuples that it accepts.
    pub false_alarms: u64,
    /// True tuples that it rejects.
    pub misses: u64,
    /// One mistake from each scene in which it makes any.
    pub mistakes: Vec<Mistake>,
}

/// `part / whole`, or 1 when there is nothing to get wrong.
fn ratio(part: u64, whole: u64) -> f64 {
    if whole == 0 { 1.0 } else { part as f64 / whole as f64 }
}

impl Score {
    /// Whether it is right on every tuple.
    pub fn is_perfect(&self) -> bool {
        self.mistakes.is_empty()
    }

    /// The share of all tuples that it answers rightly.
    pub fn accuracy(&self) -> f64 {
        ratio(self.tuples - self.false_alarms - self.misses, self.tuples)
    }

    /// The share of the tuples it accepts that are true.
    pub fn precision(&self) -> f64 {
        ratio(self.hits, self.hits + self.false_alarms)
    }

    /// The share of the true tuples that it accepts.
    pub fn recall(&self) -> f64 {
        ratio(self.hits, self.hits + self.misses)
    }

    fn add(&mut self, other: Score) {
        self.tuples += other.tuples;
        self.hits += other.hits;
        self.false_alarms += other.false_alarms;
        self.misses += other.misses;
        self.mistakes.extend(other.mistakes);
    }
}

impl Curriculum {
    /// The score over all tuples of all scenes of each concept that the network has, in the curriculum's order.
    pub fn score(&self, network: &Network, world: &World) -> Result<Vec<Score>, Error> {
        check_sizes(world)?;
        let concepts: Vec<_> = self.concepts().iter().filter_map(|c| Some((c, c.find_in(network)?))).collect();
        let blank = |(concept, _): &(&Declaration, _)| Score { name: concept.name.clone(), ..Score::default() };
        let mut scores: Vec<Score> = concepts.iter().map(blank).collect();
        for (taught, scenes) in self.group_scenes(world, &concepts) {
            let census = Census::new(network, world, taught.iter().map(|&at| concepts[at].1));
            let task = |scenes: &[SceneId]| {
                let (learned, truth) = (census.tabulator(), Truth::new(&self.theory, world));
                let mut judge = Judge { curriculum: self, learned, truth, accepted: Table::default() };
                let mut scores = vec![Score::default(); taught.len()];
                for &scene in scenes {
                    judge.truth.load(scene);
                    judge.learned.load(scene);
                    for (score, &at) in scores.iter_mut().zip(&taught) {
                        score.add(judge.score(concepts[at].0, concepts[at].1));
                    }
                }
                scores
            };
            for more in scenes.par_chunks(SCENES_A_TASK).map(task).collect::<Vec<_>>() {
                taught.iter().zip(more).for_each(|(&at, more)| scores[at].add(more));
            }
        }
        Ok(scores)
    }

    /// The scenes, by which of `concepts` have tuples in scope there. A concept of hands is then never tabled for a
    /// whole deck.
    fn group_scenes(
        &self,
        world: &World,
        concepts: &[(&Declaration, ConceptId)],
    ) -> BTreeMap<Vec<usize>, Vec<SceneId>> {
        let taught = |truth: &mut Truth, scene| {
            truth.load(scene);
            Vec::from_iter((0..concepts.len()).filter(|&at| truth.scope_size(concepts[at].0.node) > 0))
        };
        let scenes = (0..world.scene_count() as SceneId).into_par_iter().with_min_len(SCENES_A_TASK);
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (scene, taught) in
            (0..).zip(scenes.map_init(|| Truth::new(&self.theory, world), taught).collect::<Vec<_>>())
        {
            groups.entry(taught).or_default().push(scene);
        }
        groups
    }
}

/// Scores concepts in the scene that its truth has loaded.
struct Judge<'a> {
    curriculum: &'a Curriculum,
    learned: Tabulator<'a>,
    truth: Truth<'a>,
    accepted: Table,
}

impl Judge<'_> {
    fn score(&mut self, concept: &Declaration, id: ConceptId) -> Score {
        let tuples = self.truth.scope_size(concept.node);
        self.accept(concept, id);
        let (truth, accepted, situation) = (self.truth.table(concept.node), &self.accepted, self.truth.situation());
        let hits = truth.count_shared(accepted);
        let (false_alarms, misses) = (accepted.count() - hits, truth.count() - hits);
        let mistake = |args: Args| Mistake {
            scene: situation.scene,
            args: args[..concept.arity()].iter().map(|&object| situation.id(object)).collect(),
            truth: truth.contains(&args),
        };
        let wrong = truth.tuples().chain(accepted.tuples()).filter(|a| truth.contains(a) != accepted.contains(a));
        let mistakes = wrong.take(usize::from(false_alarms + misses > 0)).map(mistake).collect();
        Score { name: concept.name.clone(), tuples, hits, false_alarms, misses, mistakes }
    }

    /// Tables the tuples in the concept's scope that the network accepts.
    fn accept(&mut self, concept: &Declaration, id: ConceptId) {
        let (situation, scope) = (self.truth.situation(), &self.curriculum.theory.definition(concept.node).scope);
        self.accepted.reset(concept.arity(), situation.objects().len());
        let (learned, ranges) = (self.learned.table(id, &concept.domains), self.truth.ranges(concept.node));
        for (args, row) in learned.rows() {
            self.accepted.extend(args, self.truth.admitted(scope, concept.arity(), &ranges, args, row));
        }
    }
}
