//! A teacher who knows the truth: prerequisites first, then one positive example and the learner's own mistakes.

use std::sync::Arc;

use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use scale_core::{ConceptId, Data, Definition, Examples, Label, Learner, Name, Network, Oracle, Origin, World};
use scale_eval::Frame;
use scale_select::Level;

use crate::committee::Committee;
use crate::probes::probes;
use crate::rivals::rivals;
use crate::study::{Study, Tuple, table, tuple};

/// The most mistakes among which the next examples are chosen.
const SHORTLIST: usize = 256;

/// A concept to teach.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Topic {
    /// Its name.
    pub name: Name,
    /// The topics that should be mastered before it. Names that are no topic are passed over.
    pub prerequisites: Vec<Name>,
}

/// The teacher's settings.
#[derive(Clone, Debug)]
pub struct Teacher {
    /// The seed of its choices.
    pub seed: u64,
    /// It gives up on a concept after this many examples.
    pub most_examples: usize,
    /// How many tuples it puts to the oracle, beyond the given cases, before it trusts a definition.
    pub probes: usize,
    /// The fewest mistakes that it shows of a concept before the learner runs again, if there are so many.
    pub lesson: usize,
}

impl Default for Teacher {
    fn default() -> Teacher {
        Teacher { seed: 0, most_examples: 200, probes: 100, lesson: 10 }
    }
}

/// The record of teaching.
#[derive(Clone, Debug)]
pub struct Course {
    /// The examples shown. Their `positions` give the order.
    pub data: Data,
    /// What the learner made of them.
    pub network: Network,
    /// How often the learner was run.
    pub rounds: usize,
    /// The topics on which the teacher could still find a mistake, or for which it had no case.
    pub unmastered: Vec<Name>,
}

impl Teacher {
    /// Teaches `topics`, running the learner on all the examples so far after each round.
    ///
    /// `cases` holds the scenes, and for each topic some tuples to choose from, which should include its rare cases.
    /// The oracle labels those that have no label, and the further tuples with which the teacher probes a definition.
    pub fn teach(&self, learner: &dyn Learner, oracle: &(dyn Oracle + Sync), cases: &Data, topics: &[Topic]) -> Course {
        self.course(|_, data| learner.learn(data), oracle, cases, topics)
    }

    /// Teaches a learner that builds on what it knows, which is far quicker and lets the order itself teach.
    ///
    /// After each round, `learn` is given the definitions that have no new example at or beneath them, and all the
    /// examples of the other concepts. It returns the given network with those concepts added.
    pub fn teach_in_lessons(
        &self,
        learn: impl Fn(Network, &Data) -> Network,
        oracle: &(dyn Oracle + Sync),
        cases: &Data,
        topics: &[Topic],
    ) -> Course {
        let lesson = |last: &Network, data: &Data| {
            let kept = standing(last, data);
            let rest = data.filter(|examples, _| kept.find(&examples.name).is_none());
            learn(kept, &rest)
        };
        self.course(lesson, oracle, cases, topics)
    }

    fn course(
        &self,
        learn: impl Fn(&Network, &Data) -> Network,
        oracle: &(dyn Oracle + Sync),
        cases: &Data,
        topics: &[Topic],
    ) -> Course {
        let mut subjects: Vec<Subject> =
            topics.par_iter().map(|topic| Subject::new(self, topic, topics, cases, oracle)).collect();
        let (mut data, mut network, mut rounds) = (collect(&cases.world, &subjects), Network::default(), 0);
        while self.round(&Study::new(&network, &data, self.seed), oracle, &mut subjects) {
            data = collect(&cases.world, &subjects);
            (network, rounds) = (learn(&network, &data), rounds + 1);
        }
        let unmastered =
            subjects.into_iter().filter(|subject| !subject.mistakes.is_empty() || subject.cases.is_empty());
        Course { data, network, rounds, unmastered: unmastered.map(|subject| subject.name).collect() }
    }

    /// Looks for mistakes and shows some, unless there is nothing left to show.
    fn round(&self, study: &Study, oracle: &(dyn Oracle + Sync), subjects: &mut [Subject]) -> bool {
        subjects.par_iter_mut().with_max_len(1).for_each(|subject| subject.examine(study, oracle, self.probes));
        let due = self.due(subjects);
        let lesson = |&at: &usize| subjects[at].lesson(study, self);
        let lessons: Vec<_> = due.par_iter().with_max_len(1).map(lesson).collect();
        let mut positions = study.data.example_count() as u32..;
        for (&at, lesson) in due.iter().zip(lessons) {
            subjects[at].shown.extend(lesson.into_iter().zip(&mut positions));
        }
        !due.is_empty()
    }

    /// The subjects with mistakes whose prerequisites have none that can be mended. In a circle, the first goes first.
    fn due(&self, subjects: &[Subject]) -> Vec<usize> {
        let is_open = |subject: &Subject| subject.shown.len() < self.most_examples && subject.unseen().next().is_some();
        let open = subjects.iter().map(is_open).collect_vec();
        let is_ready = |at: &usize| subjects[*at].prerequisites.iter().all(|&below| !open[below]);
        let due = open.iter().positions(|&open| open).filter(is_ready).collect_vec();
        if due.is_empty() { open.iter().positions(|&open| open).take(1).collect() } else { due }
    }
}

/// One topic while it is being taught.
struct Subject {
    name: Name,
    arity: usize,
    prerequisites: Vec<usize>,
    /// Every tuple whose label the teacher knows, in random order.
    cases: Vec<(Tuple, Label)>,
    /// The cases shown, each with its place in the course.
    shown: Vec<(usize, u32)>,
    /// The cases that the learner gets wrong: all of them, until it has a definition.
    mistakes: Vec<usize>,
    /// The definition that was last examined, with all that it rests on.
    examined: Vec<Definition>,
}

impl Subject {
    fn new(teacher: &Teacher, topic: &Topic, topics: &[Topic], data: &Data, oracle: &dyn Oracle) -> Subject {
        let examples = data.concept(&topic.name);
        let rows = examples.into_iter().flat_map(|examples| (0..examples.len()).map(move |row| (examples, row)));
        let labelled = rows.filter_map(|(examples, row)| {
            let (scene, args) = tuple(&examples.tuples, row);
            let label =
                examples.label(row).cloned().or_else(|| oracle.label(&data.world, &topic.name, scene, &args))?;
            Some(((scene, args), label))
        });
        let mut cases = labelled.unique_by(|case| case.0.clone()).collect_vec();
        cases.shuffle(&mut ChaCha8Rng::seed_from_u64(teacher.seed));
        Subject {
            name: topic.name.clone(),
            arity: examples.map_or(0, Examples::arity),
            prerequisites: topics.iter().positions(|other| topic.prerequisites.contains(&other.name)).collect(),
            mistakes: (0..cases.len()).collect(),
            cases,
            shown: Vec::new(),
            examined: Vec::new(),
        }
    }

    /// The mistakes that the learner has not been shown.
    fn unseen(&self) -> impl Iterator<Item = usize> {
        self.mistakes.iter().copied().filter(|&case| self.shown.iter().all(|shown| shown.0 != case))
    }

    /// Finds the mistakes of a definition that has changed. One that gets every case right is probed for more.
    fn examine(&mut self, study: &Study, oracle: &dyn Oracle, wanted: usize) {
        let Some(id) = study.network.find(&self.name) else { return };
        let beneath = study.network.select(&study.network.beneath([id]).unwrap_or_default());
        let definitions = beneath.concepts.into_iter().map(|concept| concept.definition).collect_vec();
        if std::mem::replace(&mut self.examined, definitions) == self.examined {
            return;
        }
        self.mistakes = wrong(study, id, &self.cases);
        if self.mistakes.is_empty() && wanted > 0 {
            let taken = self.cases.iter().map(|case| case.0.clone()).collect();
            let label =
                |tuple: Tuple| oracle.label(study.world, &self.name, tuple.0, &tuple.1).map(|label| (tuple, label));
            // An oracle may have to set each scene up, so it is asked scene by scene.
            let probed = probes(study, id, &[], taken, wanted, &mut study.random(id))
                .into_iter()
                .sorted()
                .filter_map(label)
                .collect_vec();
            for at in wrong(study, id, &probed) {
                self.mistakes.push(self.cases.len());
                self.cases.push(probed[at].clone());
            }
        }
    }

    /// The next cases to show: at first one positive, and then the mistakes that rule out most of the definitions in
    /// contention. The longer a concept has taken, the more it gets at once.
    fn lesson(&self, study: &Study, teacher: &Teacher) -> Vec<usize> {
        let mut shortlist = self.unseen().take(SHORTLIST).collect_vec();
        let Some(id) = study.network.find(&self.name).filter(|_| !self.shown.is_empty()) else {
            return self.unseen().min_by_key(|&case| self.cases[case].1 == Label::Truth(false)).into_iter().collect();
        };
        shortlist.sort_by_cached_key(|&case| self.likeness(study.world, &self.cases[case].0));
        let mut frame = Frame::new(table(self.arity, shortlist.iter().map(|&case| &self.cases[case].0)));
        let is_unit = matches!(study.network[id].definition, Definition::Unit(_));
        let rivals = is_unit.then(|| rivals(study, id, &[Level::Direct], &mut study.random(id)).pop()).flatten();
        let mut committee = Committee::new(study, &rivals.unwrap_or_default(), &mut frame);
        let truth = |row: usize| self.cases[shortlist[row]].1 == Label::Truth(true);
        let mut rows = (0..shortlist.len()).collect_vec();
        let size = (self.shown.len() / 2).max(teacher.lesson).clamp(1, teacher.most_examples - self.shown.len());
        let next = |_| {
            let against = |row: &&usize| committee.against(**row, truth(**row));
            let row = rows.remove(rows.iter().position_max_by(|a, b| against(a).total_cmp(&against(b)))?);
            committee.suppose(row, truth(row));
            Some(shortlist[row])
        };
        (0..size).map_while(next).collect()
    }

    /// How near a miss is: the attributes that its objects share with those of the first example.
    fn likeness(&self, world: &World, (_, args): &Tuple) -> usize {
        let first = &self.cases[self.shown[0].0].0.1;
        let pairs = args.iter().zip(first).cartesian_product(world.attributes().values());
        pairs.filter(|((a, b), column)| column.code(**a) == column.code(**b)).count()
    }

    fn examples(&self) -> Examples {
        let shown = || self.shown.iter().map(|&(case, _)| &self.cases[case]);
        let values = match shown().next() {
            Some((_, Label::Choice(_))) => shown().map(|case| case.1.clone()).sorted().dedup().collect(),
            _ => vec![false.into(), true.into()],
        };
        let examples = Examples {
            name: self.name.clone(),
            meaning: None,
            quantifier: None,
            labels: shown().map(|case| values.partition_point(|value| *value < case.1) as u32).collect(),
            values,
            tuples: table(self.arity, shown().map(|case| &case.0)),
            origins: self.shown.iter().map(|shown| Origin { source: 0, line: shown.1 + 1 }).collect(),
            positions: self.shown.iter().map(|shown| shown.1).collect(),
        };
        examples.sorted()
    }
}

/// The cases to which a concept gives another label.
fn wrong(study: &Study, id: ConceptId, cases: &[(Tuple, Label)]) -> Vec<usize> {
    let concept = &study.network[id];
    let answers = study.evaluator.answers(study.network, id, &table(concept.arity(), cases.iter().map(|case| &case.0)));
    answers.iter().zip(cases).positions(|(answer, case)| concept.definition.label(answer.answer) != case.1).collect()
}

fn collect(world: &Arc<World>, subjects: &[Subject]) -> Data {
    let started = subjects.iter().filter(|subject| !subject.shown.is_empty()).sorted_by_key(|subject| &subject.name);
    Data { world: world.clone(), concepts: started.map(Subject::examples).collect(), sources: vec!["teacher".into()] }
}

/// The definitions that were learned from all of their examples, as was everything beneath them.
fn standing(network: &Network, data: &Data) -> Network {
    let mut stands = vec![false; network.concepts.len()];
    for id in network.bottom_up().unwrap_or_default() {
        let concept = &network[id];
        let seen = concept.support.examples as usize;
        stands[id.index()] = data.concept(&concept.name).is_none_or(|examples| examples.len() == seen)
            && concept.definition.uses().iter().all(|used| stands[used.index()]);
    }
    let taught = network.ids().filter(|&id| stands[id.index()] && !network[id].invented);
    network.select(&network.beneath(taught).unwrap_or_default())
}
