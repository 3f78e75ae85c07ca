//! Teaching a built-in curriculum to the default recipe.

use std::cell::Cell;
use std::time::{Duration, Instant};

use anyhow::Context;
use itertools::Itertools;
use scale_core::Data;
use scale_domains::Curriculum;
use scale_learn::{DefaultRecipe, Work};
use scale_teach::{Course, Teacher, Topic};
use scale_why::Theory;

/// The chess concepts on which the short runs are made, each with all that it rests on.
pub const CHESS_CORE: [&str; 4] = ["fork", "pin", "hanging", "passed_pawn"];

/// The same for cards.
pub const CARDS_CORE: [&str; 2] = ["full_house", "straight_flush"];

/// A course, and what it cost the learner in all its lessons. The teacher's own work is not counted.
pub struct Taught {
    /// The examples shown, and the network that they led to.
    pub course: Course,
    /// The learner's work. Each example counts once.
    pub work: Work,
    /// The learner's time.
    pub time: Duration,
}

/// The WHY theory `domains/NAME.why`.
pub fn theory(name: &str) -> anyhow::Result<Theory> {
    let path = crate::options::workspace().join("domains").join(name).with_extension("why");
    scale_io::text::read(&path)?.parse().with_context(|| path.display().to_string())
}

/// The sizes of a draw of some concepts, each with all that it rests on.
pub fn part(concepts: &[&str]) -> scale_domains::Options {
    scale_domains::Options { concepts: concepts.iter().map(|&name| name.into()).collect(), ..Default::default() }
}

/// Teaches the concepts of `cases` in lessons, choosing among their examples and the teacher's own probes.
pub fn teach(curriculum: &Curriculum, cases: &Data, seed: u64) -> Taught {
    let all = curriculum.concepts();
    let topics = all.iter().filter(|concept| cases.concept(&concept.name).is_some()).map(|concept| Topic {
        name: concept.name.clone(),
        prerequisites: concept.prerequisites.iter().map(|&below| all[below].name.clone()).collect(),
    });
    let cost = Cell::new((Work::default(), Duration::ZERO));
    let learn = |known, lesson: &Data| {
        let ((mut work, time), started) = (cost.get(), Instant::now());
        let outcome = DefaultRecipe { from: Some(known), ..DefaultRecipe::default() }.run(lesson);
        work += outcome.work;

        cost.set((work, time + started.elapsed()));
        outcome.network
    };
    let course =
        Teacher { seed, ..Teacher::default() }.teach_in_lessons(learn, curriculum, cases, &topics.collect_vec());
    let (work, time) = cost.get();
    Taught { work: Work { examples: course.data.example_count() as u64, ..work }, course, time }
}
