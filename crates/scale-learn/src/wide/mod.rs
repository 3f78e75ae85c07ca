//! Learns the concepts that need wide units.
//!
//! The concepts are tried alone on a sample, and learned from the easiest to the hardest. Each may read the answers of
//! those before it, and trains on their *held-out* answers, so it learns how far to trust them. Then each is offered
//! what was learned after it. If that mends enough held-out errors it is learned again, and its first definition stays
//! beneath as an invented draft, which keeps the network free of cycles.

mod bench;
mod export;
mod layout;
mod search;
mod shelf;
mod task;

use itertools::Itertools;
use scale_core::wide::{Reading, SourceKind};
use scale_core::{ConceptId, Examples, Network, World};
use scale_ltu::wide::Verdict;
use scale_select::wide::{Conjunction, Menu};

use crate::Work;
pub use layout::is_wide;
use search::{Round, Search};
use shelf::Shelf;
use task::Task;

/// The rounds that tell how hard a concept is.
const PROBE: [Round; 3] = [(4_000, 4), (4_000, 4), (4_000, 0)];

/// The rounds that find a concept's templates.
const SEARCH: [Round; 7] = [(4_000, 3), (8_000, 4), (16_000, 6), (32_000, 6), (32_000, 6), (64_000, 8), (96_000, 8)];

/// The rounds that find more for a concept that is learned again.
const REVISION: [Round; 2] = [(64_000, 8), (64_000, 8)];

/// The gain for each held-out mistake that later concepts must promise before a concept is learned again.
const WORTH_REVISING: f32 = 0.1;

/// Learns wide concepts together.
pub struct WideLearner<'a> {
    /// The scenes.
    pub world: &'a World,
    /// Decides the folds.
    pub seed: u64,
    /// Asked now and then whether to end early. Concepts not yet begun are then left out.
    pub stop: &'a (dyn Fn() -> bool + Sync),
}

/// A concept's present definition.
struct Learned {
    id: ConceptId,
    menu: Menu,
    templates: Vec<Conjunction>,
    verdicts: Vec<Verdict>,
}

impl WideLearner<'_> {
    /// Adds to `network` a wide unit for each of `concepts`, of which [`is_wide`] must hold, each after all that it uses.
    pub fn learn(&self, concepts: &[&Examples], network: &mut Network, work: &mut Work) {
        let hidden = concepts.iter().map(|examples| examples.name.clone()).collect_vec();
        let mut tasks =
            concepts.iter().map(|examples| Task::new(self.world, examples, &hidden, self.seed)).collect_vec();
        let mut run = Run { learner: self, shelf: Shelf::new(self.world, &hidden), network, work };
        tasks.sort_by_cached_key(|task| if concepts.len() > 1 { run.difficulty(task).to_bits() } else { 0 });
        let going = |_: &&Task| !(self.stop)();
        let learned = tasks.iter().take_while(going).map(|task| run.learn(task)).collect_vec();
        tasks.iter().take_while(going).zip(learned).for_each(|(task, draft)| run.revise(task, draft));
    }
}

struct Run<'a> {
    learner: &'a WideLearner<'a>,
    shelf: Shelf<'a>,
    network: &'a mut Network,
    work: &'a mut Work,
}

impl Run<'_> {
    /// The share of a constant answer's errors that a short search leaves.
    fn difficulty(&mut self, task: &Task) -> f64 {
        let (mut menu, stop) = (Menu::default(), self.learner.stop);
        let sheet = &self.shelf.offer(task, &mut menu);
        let errors = Search { task, menu: &menu, sheet, templates: menu.start(), stop, work: self.work }.grow(&PROBE);
        errors[errors.len() - 1] / errors[0].max(f64::MIN_POSITIVE)
    }

    fn learn(&mut self, task: &Task) -> Learned {
        let (mut menu, stop) = (Menu::default(), self.learner.stop);
        let sheet = &self.shelf.offer(task, &mut menu);
        let mut search = Search { task, menu: &menu, sheet, templates: menu.start(), stop, work: self.work };
        search.grow(&SEARCH);
        let (templates, fitted) = (search.templates.clone(), search.finish());
        tracing::debug!(
            concept = &*task.examples.name,
            templates = templates.len(),
            error = task.errors(&fitted.verdicts) as f64 / task.objects.len() as f64,
            "fitted"
        );
        let id = self.network.push(export::concept(self.learner.world, task, &self.shelf.sources, &fitted));
        self.shelf.add(self.network, id, task, &fitted.verdicts);
        Learned { id, menu, templates, verdicts: fitted.verdicts }
    }

    fn revise(&mut self, task: &Task, Learned { id: draft, mut menu, templates, verdicts }: Learned) {
        let sheet = &self.shelf.offer(task, &mut menu);
        let is_later = menu.readings.iter().map(|reading| self.concepts_of(reading).any(|id| id > draft)).collect_vec();
        let mut search = Search { task, menu: &menu, sheet, templates, stop: self.learner.stop, work: self.work };
        let gain = search.extend(&verdicts, 8, &|template| template.iter().any(|&reading| is_later[reading]));
        tracing::debug!(concept = &*task.examples.name, gain, "offered later concepts");
        if gain < WORTH_REVISING {
            return;
        }
        search.grow(&REVISION);
        let fitted = search.finish();
        let (before, after) = (task.errors(&verdicts), task.errors(&fitted.verdicts));
        tracing::debug!(
            concept = &*task.examples.name,
            error = after as f64 / task.objects.len() as f64,
            "fitted again"
        );
        if after + before.isqrt() < before {
            demote(self.network, draft);
            let id = self.network.push(export::concept(self.learner.world, task, &self.shelf.sources, &fitted));
            self.shelf.add(self.network, id, task, &fitted.verdicts);
        }
    }

    fn concepts_of(&self, reading: &Reading) -> impl Iterator<Item = ConceptId> {
        let kind = reading.source().map(|source| &self.shelf.sources[usize::from(source)].kind);
        reading.trees().into_iter().chain(if let Some(SourceKind::Answer(id)) = kind { Some(*id) } else { None })
    }
}

/// Frees a concept's name for a better definition. The old one stays, as an invention, for those that rest on it.
pub(crate) fn demote(network: &mut Network, id: ConceptId) {
    let mut name = format!("{}_draft", network[id].name);
    while network.find(&name).is_some() {
        name.push('_');
    }
    (network[id].name, network[id].invented) = (name.into(), true);
}
