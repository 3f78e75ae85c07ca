//! What wide concepts may read: attributes, and the held-out answers of the concepts learned so far.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use scale_core::wide::{Source, SourceKind};
use scale_core::{ConceptId, Label, Name, Network, Value, World};
use scale_eval::wide::{Sheet, WideEvaluator};
use scale_ltu::wide::Verdict;
use scale_select::wide::{Menu, attribute_sources};

use super::task::Task;

pub(super) struct Shelf<'w> {
    world: &'w World,
    /// Those of attributes, and then one for each concept of one argument.
    pub sources: Vec<Source>,
    /// Each concept's answer about every object, from weights that never saw that object's label.
    answers: BTreeMap<ConceptId, Arc<[u32]>>,
    /// The latest definition of each concept that others can read.
    latest: BTreeMap<Name, ConceptId>,
}

impl<'w> Shelf<'w> {
    /// A shelf with every attribute but the `hidden` ones.
    pub fn new(world: &'w World, hidden: &[Name]) -> Shelf<'w> {
        let mut sources = attribute_sources(world, hidden);
        sources.truncate(usize::from(u16::MAX / 2));
        Shelf { world, sources, answers: BTreeMap::new(), latest: BTreeMap::new() }
    }

    /// Offers a task's new definition to the others, if it says something of single objects.
    pub fn add(&mut self, network: &Network, id: ConceptId, task: &Task, verdicts: &[Verdict]) {
        if !task.is_tree() && task.examples.arity() != 1 {
            return;
        }
        let mut answers = match task.objects.iter().unique().count() == self.world.object_count() {
            true => vec![0; self.world.object_count()],
            false => WideEvaluator::unaided().everywhere(self.world, network, id).to_vec(),
        };
        task.answers(verdicts).into_iter().for_each(|(object, answer, _)| answers[object as usize] = answer);
        self.answers.insert(id, answers.into());
        self.latest.insert(task.examples.name.clone(), id);
        let value = |label: &Label| match label {
            Label::Truth(truth) => Value::Boolean(*truth),
            Label::Choice(text) => Value::Text(text.clone()),
        };
        let values = task.examples.values.iter().map(value).collect();
        self.sources.extend((!task.is_tree()).then_some(Source { kind: SourceKind::Answer(id), values }));
    }

    /// Adds to `menu` all that a task may read, and prepares to read the whole menu.
    pub fn offer(&self, task: &Task, menu: &mut Menu) -> Sheet {
        let (all, arity) = (&self.sources[..], task.examples.arity() as u8);
        let concept = |at: &u16| if let SourceKind::Answer(id) = all[usize::from(*at)].kind { Some(id) } else { None };
        let current = |at: &u16| concept(at).is_none_or(|id| self.latest.values().contains(&id));
        let sources = (0..all.len() as u16).filter(current).collect_vec();
        menu.offer(all, &sources, arity, task.layout.chain.as_ref(), &task.layout.links);
        for &id in self.latest.values() {
            match sources.iter().find(|at| concept(at) == Some(id)) {
                None => menu.offer_tree(all, &sources, arity, id),
                Some(&at) if arity >= 2 && task.layout.chain.is_some() => {
                    menu.offer_between(all, at, &self.answers[&id])
                }
                Some(_) => {}
            }
        }
        Sheet::new(self.world, task.chains.clone(), all, &menu.readings, &|id| self.answers[&id].clone())
    }
}
