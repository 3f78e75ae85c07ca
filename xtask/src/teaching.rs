//! Teaching a built-in curriculum to the default recipe.

use itertools::Itertools;
use scale_core::{Data, Learner};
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
    let learn = |known, lesson: &Data| DefaultRecipe { from: Some(known), ..DefaultRecipe::default() }.learn(lesson);
    Teacher { seed, ..Teacher::default() }.teach_in_lessons(learn, curriculum, cases, &topics.collect_vec())
}
