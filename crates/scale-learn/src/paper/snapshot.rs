//! Turns a run, finished or not, into a network with the counts behind each concept.

use scale_core::{Choice, Concept, ConceptId, Data, Definition, Examples, Feature, Input, Label, Network};
use scale_core::{Reason, Status, Support, Unit};
use scale_eval::Evaluator;

use super::Session;
use super::predicate::{Phase, Predicate};
use crate::Outcome;

pub fn outcome(session: &Session, data: &Data) -> Outcome {
    let stopped = session.is_stopped();
    let unfinished = if stopped { Reason::Stopped } else { Reason::GaveUp };
    let mut judge = Judge { network: session.network.clone(), evaluator: Evaluator::new(&data.world), unfinished };
    for (name, own) in &session.concepts {
        let predicates: Vec<&Predicate> = own.iter().map(|&at| &session.predicates[at]).collect();
        let examples = data.concept(name).filter(|examples| examples.arity() == predicates[0].target.domains.len());
        let ids: Vec<ConceptId> = predicates.iter().map(|predicate| judge.predicate(predicate, examples)).collect();
        if let Label::Choice(_) = predicates[0].target.label {
            judge.choice(&predicates, &ids, examples);
        }
    }
    Outcome { network: judge.network, work: session.work, stopped, ..Outcome::default() }
}

struct Judge<'a> {
    network: Network,
    evaluator: Evaluator<'a>,
    /// The reason of a predicate that has not passed the learned test.
    unfinished: Reason,
}

impl Judge<'_> {
    fn predicate(&mut self, predicate: &Predicate, examples: Option<&Examples>) -> ConceptId {
        let (target, learned) = (&predicate.target, predicate.milestone.is_some());
        let id = match predicate.phase {
            Phase::Frozen(id) => id,
            _ => self.network.push(Concept::new(target.name.clone(), target.domains.clone(), predicate.unit())),
        };
        let truth = |label: &Label| u32::from(*label == target.label);
        let mut support = self.support(id, examples, truth);
        support.positives = labels(examples).map(truth).sum();
        let (positives, rarer) = (support.positives, support.positives.min(support.examples - support.positives));
        let useless = !learned && support.errors >= rarer && support.examples > 0;
        if useless {
            self.network[id].definition = Definition::Unit(Unit::constant(positives > rarer));
            self.evaluator.forget(&|stale| stale == id);
            support = Support { positives, ..self.support(id, examples, truth) };
        }
        let reason = match (useless, learned) {
            (true, _) if rarer == 0 => Some(Reason::OneClass),
            (_, true) => (support.errors > 0).then_some(Reason::Streak),
            _ => (support.errors > 0 || support.examples == 0).then(|| self.unfinished.clone()),
        };
        self.network[id].invented = target.name != target.concept;
        self.record(id, support, reason, useless);
        id
    }

    /// The choice of the value whose predicate holds; of the commonest value where it does, or where none does.
    fn choice(&mut self, predicates: &[&Predicate], ids: &[ConceptId], examples: Option<&Examples>) {
        let target = &predicates[0].target;
        let commonest = ids.iter().rev().copied().max_by_key(|&id| self.network[id].support.positives);
        let unit = |&id: &ConceptId| {
            let input = Input { feature: Feature::concept(id, 0..target.domains.len() as u8), weight: 2 };
            Unit { inputs: vec![input], threshold: i64::from(Some(id) != commonest) }
        };
        let values = predicates.iter().map(|predicate| predicate.target.label.to_string().into()).collect();
        let definition = Definition::Choice(Choice { values, units: ids.iter().map(unit).collect() });
        let concept = Concept::new(target.concept.clone(), target.domains.clone(), Unit::constant(false));
        let id = self.network.push(Concept { definition, ..concept });
        let index = |label: &Label| predicates.iter().take_while(|p| p.target.label != *label).count() as u32;
        let support = self.support(id, examples, index);
        let useless = ids.iter().all(|&id| self.network[id].status == Status::Unlearned);
        let reason = ids.iter().find_map(|&id| self.network[id].reason.clone());
        let reason = reason.filter(|_| useless || support.errors > 0 || support.examples == 0);
        self.record(id, support, reason, useless);
    }

    /// How a concept does on the labelled examples, where `truth` gives the answer that each label calls for.
    fn support(&self, id: ConceptId, examples: Option<&Examples>, truth: impl Fn(&Label) -> u32) -> Support {
        let Some(examples) = examples else { return Support::default() };
        let answers = self.evaluator.answers(&self.network, id, &examples.tuples).into_iter().enumerate();
        let outcomes: Vec<_> =
            answers.filter_map(|(row, a)| Some((a.answer, a.score, a.answer == truth(examples.label(row)?)))).collect();
        let errors = outcomes.iter().filter(|(.., right)| !right).count() as u32;
        Support { examples: outcomes.len() as u32, positives: 0, errors, tallies: Support::calibrate(outcomes) }
    }

    fn record(&mut self, id: ConceptId, support: Support, reason: Option<Reason>, useless: bool) {
        let concept = &mut self.network[id];
        concept.status = match reason {
            None => Status::Exact,
            Some(_) if useless => Status::Unlearned,
            Some(_) => Status::Approximate,
        };
        (concept.support, concept.reason) = (support, reason);
    }
}

fn labels(examples: Option<&Examples>) -> impl Iterator<Item = &Label> {
    examples.into_iter().flat_map(|examples| (0..examples.len()).filter_map(|row| examples.label(row)))
}
