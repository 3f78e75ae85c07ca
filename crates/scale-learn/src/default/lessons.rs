//! Later lessons: what becomes of an earlier model's concepts when new examples speak of them.

use rustc_hash::FxHashMap;
use scale_core::{ConceptId, Data, Examples, Name, Status};

use super::knowledge::Knowledge;
use crate::{Finding, FindingKind};

/// What the new examples said of the earlier model.
#[derive(Default)]
pub struct Lessons {
    pub findings: Vec<Finding>,
}

impl Lessons {
    /// Offers the earlier concepts that stand, and returns the examples to learn from, each with the earlier concept
    /// that it is to replace. A definition stands unless the new examples contradict it and outnumber its own.
    pub fn sort<'d>(knowledge: &mut Knowledge, data: &'d Data) -> (Lessons, Vec<(Option<ConceptId>, &'d Examples)>) {
        let earlier: FxHashMap<Name, ConceptId> =
            knowledge.network.ids().map(|id| (knowledge.network[id].name.clone(), id)).collect();
        let mut lessons = Lessons::default();
        let (mut taught, mut standing) = (Vec::new(), vec![true; earlier.len()]);
        for examples in &data.concepts {
            match earlier.get(&examples.name) {
                Some(&id) if lessons.stands(knowledge, id, examples) => {}
                Some(&id) => {
                    standing[id.index()] = false;
                    taught.push((Some(id), examples));
                }
                None => taught.push((None, examples)),
            }
        }
        for id in knowledge.network.ids().filter(|id| standing[id.index()]) {
            knowledge.offer(id, Vec::new());
        }
        (lessons, taught)
    }

    fn stands(&mut self, knowledge: &mut Knowledge, id: ConceptId, examples: &Examples) -> bool {
        let concept = &knowledge.network[id];
        let fits =
            concept.arity() == examples.arity() && concept.definition.values().is_empty() != examples.is_choice();
        let mut wrong: Vec<usize> = (0..examples.len()).collect();
        if fits {
            let answers = knowledge.evaluator.answers(&knowledge.network, id, &examples.tuples);
            wrong.retain(|&row| Some(&concept.definition.label(answers[row].answer)) != examples.label(row));
        }
        let (support, both_labels) = (&concept.support, examples.labels.first() != examples.labels.last());
        let outnumbered = examples.len() > (support.examples - support.errors) as usize && both_labels;
        let replaced = fits
            && concept.definition.wide().is_none()
            && !wrong.is_empty()
            && (concept.status == Status::Unlearned || outnumbered);
        let kind = match replaced {
            true => (concept.status != Status::Unlearned).then_some(FindingKind::Replaced),
            false => {
                (!wrong.is_empty()).then(|| FindingKind::Kept(wrong.iter().map(|&row| examples.origins[row]).collect()))
            }
        };
        self.findings.extend(kind.map(|kind| Finding { concept: examples.name.clone(), kind }));
        !replaced
    }
}
