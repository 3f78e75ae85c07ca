//! Puts drafts into the network.

use rayon::prelude::*;
use scale_core::{ConceptId, Definition, Feature, Name, Predicate, Unit};
use tracing::info;

use super::draft::Draft;
use super::schedule::{Run, each, is_final};
use super::target::{Stage, Target};
use super::tighten;

impl Run<'_> {
    /// Puts these targets' drafts into the network, and brings everything that rests on them up to date. Says whether
    /// anything changed.
    pub fn commit(&mut self, mut chosen: Vec<usize>) -> bool {
        let targets = &self.targets;
        chosen.sort_by_key(|&at| (targets[at].draft.length.literals, at));
        let fresh: Vec<usize> = chosen.iter().copied().filter(|&at| targets[at].stage == Stage::Waiting).collect();
        let (knowledge, expired) = (&self.knowledge, self.expired());
        let narrow =
            |target: &Target| match target.draft.only_sketch().filter(|_| !expired && target.held_out.is_none()) {
                Some(sketch) => Draft::of_two(tighten::tightened(target, knowledge, sketch.clone()), target.examples),
                None => target.draft.clone(),
            };
        let narrowed: Vec<Draft> = chosen.par_iter().with_max_len(1).map(|&at| narrow(&targets[at])).collect();
        let values = |&at: &usize| (targets[at].id, knowledge.network[targets[at].id].definition.values().to_vec());
        let choices: Vec<_> = chosen.iter().map(values).filter(|(_, values)| !values.is_empty()).collect();
        let revised: Vec<ConceptId> =
            chosen.iter().zip(narrowed).filter_map(|(&at, draft)| self.adopt(at, draft)).collect();
        choices.iter().for_each(|(id, earlier)| self.follow_values(*id, earlier));
        let changed = !revised.is_empty() || !fresh.is_empty();
        if !revised.is_empty() {
            let stale = self.knowledge.above(revised);
            self.knowledge.refresh(&stale);
            let knowledge = &self.knowledge;
            self.targets.par_iter_mut().for_each(|target| target.refresh(knowledge, &stale));
        }
        self.offer(&fresh);
        if self.is_crowded() {
            each(&mut self.targets, &chosen).filter(|target| !target.changed).for_each(Target::rest);
        }
        changed
    }

    /// Defines one target by its `narrowed` draft. Returns the concept if that replaced a definition.
    fn adopt(&mut self, at: usize, mut narrowed: Draft) -> Option<ConceptId> {
        let (knowledge, target) = (&mut self.knowledge, &mut self.targets[at]);
        let (id, replaces) = (target.id, target.stage != Stage::Waiting || target.relearned);
        if replaces {
            let above = knowledge.above([id]);
            if narrowed.features().any(|feature| target.inventions.reads(feature, &|used| above.contains(&used))) {
                target.withdraw();
                return None;
            }
        }
        for (_, sketch) in narrowed.sketches.iter_mut().chain(&mut target.draft.sketches) {
            for (candidate, _) in &mut sketch.inputs {
                // The scale would go on naming the invention by its number in the draft.
                candidate.cut.take_if(|_| target.inventions.is_read_by(&candidate.feature));
                target
                    .inventions
                    .realise(&mut candidate.feature, &mut |domains, unit| knowledge.invent(id, domains, unit));
            }
        }
        let definition = narrowed.definition(target.examples);
        let same = definition == knowledge.network[id].definition;
        if !same {
            let (concept, inputs) = (&*target.examples.name, definition.features().count());
            info!(concept, inputs, errors = narrowed.errors, round = self.rounds, replaces, "defined");
        }
        knowledge.define(id, definition);
        target.keep(!same);
        (replaces && !same).then_some(id)
    }

    /// Makes all that reads a value of a choice by its `earlier` place read it where it now is.
    fn follow_values(&mut self, id: ConceptId, earlier: &[Name]) {
        let network = &mut self.knowledge.network;
        let mut values = network[id].definition.values().to_vec();
        if values.starts_with(earlier) {
            return;
        }
        let mut follow = |feature: &mut Feature| {
            feature.edit_predicates(&mut |predicate| {
                let mut step = predicate;
                while let Predicate::Closure(inner) = step {
                    step = inner;
                }
                if let Predicate::Chosen(read, place) = step
                    && *read == id
                {
                    let value = &earlier[*place as usize];
                    if !values.contains(value) {
                        values.push(value.clone());
                    }
                    *place = values.iter().take_while(|&other| other != value).count() as u32;
                }
            })
        };
        network.concepts.iter_mut().flat_map(|concept| concept.definition.features_mut()).for_each(&mut follow);
        self.targets.iter_mut().flat_map(Target::kept_features).for_each(&mut follow);
        // A value that the new examples lack is never chosen, but others still name it.
        if let Definition::Choice(choice) = &mut network[id].definition {
            choice.units.resize(values.len(), Unit { inputs: Vec::new(), threshold: i32::MAX.into() });
            choice.values = values;
        }
        self.knowledge.index_inventions();
    }

    /// Offers newly committed concepts to the others, and lets those rest that will not be searched again.
    fn offer(&mut self, fresh: &[usize]) {
        let knowledge = &self.knowledge;
        let committed = each(&mut self.targets, fresh).filter(|target| target.stage != Stage::Waiting).map(|target| {
            let symmetries = knowledge.symmetries(target.id, &mut target.frame);
            target.frame.release();
            if is_final(target) || target.has_one_class() {
                target.rest();
            }
            (target.id, symmetries)
        });
        for (id, symmetries) in committed.collect::<Vec<_>>() {
            self.knowledge.offer(id, symmetries);
        }
    }
}
