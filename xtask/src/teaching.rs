//! Teaching a built-in curriculum to the default recipe.

use std::cell::RefCell;

use itertools::Itertools;
use scale_core::{ConceptId, Data, Learner, Network};
use scale_domains::Curriculum;
use scale_learn::DefaultRecipe;
use scale_teach::{Course, Teacher, Topic};

/// The chess concepts on which the short runs are made, each with all that it rests on.
pub const CHESS_CORE: [&str; 4] = ["fork", "pin", "hanging", "passed_pawn"];

/// Teaches the concepts of `cases`, choosing among their examples and the teacher's own probes. The network of the
/// course is what the default recipe learns from its examples in one run, from nothing.
pub fn teach(curriculum: &Curriculum, cases: &Data, seed: u64) -> Course {
    let all = curriculum.concepts();
    let topics = all.iter().filter(|concept| cases.concept(&concept.name).is_some()).map(|concept| Topic {
        name: concept.name.clone(),
        prerequisites: concept.prerequisites.iter().map(|&below| all[below].name.clone()).collect(),
    });
    let learners: [&dyn Learner; 2] = [&Remembering::default(), &DefaultRecipe::default()];
    Teacher { seed, ..Teacher::default() }.teach_in_turn(&learners, curriculum, cases, &topics.collect_vec())
}

/// The default recipe, keeping each definition of its last run that has no new examples at it or beneath it.
#[derive(Default)]
struct Remembering(RefCell<Network>);

impl Learner for Remembering {
    fn learn(&self, data: &Data) -> Network {
        let last = self.0.take();
        let is_current = |&id: &ConceptId| {
            let examples = data.concept(&last[id].name);
            examples.is_none_or(|examples| examples.len() == last[id].support.examples as usize)
        };
        let stands = |&id: &ConceptId| last.beneath([id]).is_ok_and(|beneath| beneath.iter().all(is_current));
        let taught = last.ids().filter(|&id| !last[id].invented).filter(stands);
        let kept = last.select(&last.beneath(taught).unwrap_or_default());
        let concepts = data.concepts.iter().filter(|examples| kept.find(&examples.name).is_none()).cloned().collect();
        let rest = Data { world: data.world.clone(), concepts, sources: data.sources.clone() };
        let network = DefaultRecipe { from: Some(kept), ..DefaultRecipe::default() }.learn(&rest);
        self.0.replace(network.clone());
        network
    }
}
