//! Ends a run: counts each definition's support, and says why any is not exact.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scale_core::{Bits, ConceptId, Evaluate, Examples, Label, Origin, Reason, Status, Support, Unit};
use scale_select::{Level, Search};

use super::fold::fold;
use super::knowledge::Knowledge;
use super::naming::name_inventions;
use super::noise::{Noise, is_scattered};
use super::schedule::Run;
use super::target::{Target, usable};
use crate::{Finding, FindingKind, Outcome, Work};

/// The most pairs of examples named for one concept.
const PAIRS: usize = 20;
/// Scattered errors are put down to wrong labels if they are no more than this share of the rarer labels.
const STRAY_SHARE: f64 = 0.3;

/// What the examples say of one definition.
struct Verdict {
    support: Support,
    status: Status,
    reason: Option<Reason>,
    findings: Vec<FindingKind>,
}

pub fn conclude(run: Run, stopped: bool) -> Outcome {
    let Run { mut knowledge, mut targets, lessons, noise, rounds, .. } = run;
    let verdicts: Vec<Verdict> =
        targets.par_iter_mut().map(|target| judge(target, &knowledge, noise, stopped)).collect();
    let (mut findings, mut work) = (lessons.findings, Work { rounds, ..Work::default() });
    for (target, verdict) in targets.iter().zip(verdicts) {
        let concept = &mut knowledge.network[target.id];
        (concept.support, concept.status, concept.reason) = (verdict.support, verdict.status, verdict.reason);
        findings.extend(verdict.findings.into_iter().map(|kind| Finding { concept: concept.name.clone(), kind }));
        work.examples += target.work.examples;
        work.hypotheses += target.work.hypotheses;
        work.evaluations += target.work.evaluations;
    }
    blame_weak_inputs(&mut knowledge, &targets);
    fold(&mut knowledge.network, targets.iter().map(|target| target.id));
    let network = &knowledge.network;
    let taught = network.ids().filter(|&id| !network[id].invented).sorted_by_key(|&id| &network[id].name);
    let order = network.beneath(taught).expect("no committed definition closes a cycle");
    renumber_rivals(&mut findings, &order);
    let mut network = network.select(&order);
    name_inventions(&mut network);
    Outcome { network, work, stopped, findings }
}

fn renumber_rivals(findings: &mut [Finding], order: &[ConceptId]) {
    let numbers: FxHashMap<ConceptId, ConceptId> = order.iter().copied().zip((0..).map(ConceptId)).collect();
    for finding in findings {
        if let FindingKind::Rivals(units) = &mut finding.kind {
            units
                .iter_mut()
                .flat_map(|unit| &mut unit.inputs)
                .for_each(|input| input.feature.renumber(&|id| numbers[&id]));
        }
    }
}

/// A step is not missing if an input that should have been the step is itself wrong.
fn blame_weak_inputs(knowledge: &mut Knowledge, targets: &[Target]) {
    let network = &mut knowledge.network;
    for target in targets.iter().filter(|target| target.draft.errors > 0) {
        let weak = |&id: &ConceptId| id != target.id && !matches!(network[id].reason, None | Some(Reason::WrongLabels));
        let beneath = || network.beneath([target.id]).unwrap_or_default();
        if let (Some(Reason::MissingStep(_)), Some(id)) = (&network[target.id].reason, beneath().into_iter().find(weak))
        {
            network[target.id].reason = Some(Reason::RestsOn(network[id].name.clone()));
        }
    }
}

fn judge(target: &mut Target, knowledge: &Knowledge, noise: Noise, stopped: bool) -> Verdict {
    let (examples, definition) = (target.examples, &knowledge.network[target.id].definition);
    let answers = knowledge.columns(&mut target.frame).answers(target.id);
    let answer_of =
        |label: &Label| (0..examples.values.len() as u32).find(|&answer| definition.label(answer) == *label);
    let expected: Vec<Option<u32>> = examples.values.iter().map(answer_of).collect();
    let wrong =
        Bits::from_fn(examples.len(), |row| Some(answers[row].answer) != expected[examples.labels[row] as usize]);
    let support = Support {
        examples: examples.len() as u32,
        positives: if examples.is_choice() { 0 } else { examples.truths().count() as u32 },
        errors: wrong.count() as u32,
        tallies: Support::calibrate(answers.iter().enumerate().map(|(row, a)| (a.answer, a.score, !wrong.get(row)))),
    };
    let status = match (definition.features().next(), support.errors) {
        (None, _) => Status::Unlearned,
        (_, 0) => Status::Exact,
        _ => Status::Approximate,
    };
    let mut findings = Vec::new();
    if target.prices.is_discounted() && !target.has_one_class() && !stopped {
        findings.extend(rivals(target, knowledge).map(FindingKind::Rivals));
    }
    let reason = (status != Status::Exact).then(|| explain(target, knowledge, &wrong, noise, stopped, &mut findings));
    target.rest();
    Verdict { support, status, reason, findings }
}

fn explain(
    target: &mut Target,
    knowledge: &Knowledge,
    wrong: &Bits,
    noise: Noise,
    stopped: bool,
    findings: &mut Vec<FindingKind>,
) -> Reason {
    let (examples, errors) = (target.examples, wrong.count());
    if target.has_one_class() {
        return Reason::OneClass;
    }
    let contradictions = contradictions(examples);
    let contradicted = contradictions.len();
    if contradicted > 0 {
        findings.push(FindingKind::Contradictions(contradictions.into_iter().take(PAIRS).collect()));
    }
    let defined = target.draft.length.literals > 0;
    let stray = errors <= 2 || errors as f64 <= STRAY_SHARE * target.baseline() as f64 && is_scattered(&target.draft);
    if stopped && !noise.explains(target) {
        Reason::Stopped
    } else if contradicted >= errors {
        Reason::Contradictions(contradicted as u32)
    } else if target.prices.is_discounted() || !defined && target.baseline() < 5 {
        Reason::TooFewExamples
    } else if defined && (stray || noise.explains(target)) {
        findings.push(FindingKind::Suspects(wrong.ones().map(|row| examples.origins[row]).sorted().collect()));
        Reason::WrongLabels
    } else {
        findings.push(FindingKind::Indistinguishable(lookalikes(target, knowledge, wrong)));
        Reason::MissingStep(errors as u32)
    }
}

/// One pair of examples for each tuple that has two labels.
fn contradictions(examples: &Examples) -> Vec<(Origin, Origin)> {
    let mut rows: Vec<usize> = (0..examples.len()).collect();
    rows.sort_by(|&a, &b| examples.tuples.compare(a, b));
    let runs = rows.chunk_by(|&a, &b| examples.tuples.compare(a, b).is_eq()).map(|run| (run[0], run[run.len() - 1]));
    let pairs = runs
        .filter(|&(a, b)| examples.labels[a] != examples.labels[b])
        .map(|(a, b)| (examples.origins[a], examples.origins[b]));
    pairs.map(|(a, b)| (a.min(b), a.max(b))).sorted().collect()
}

/// Wrong examples, each beside one with another label that agrees with it on every input.
fn lookalikes(target: &mut Target, knowledge: &Knowledge, wrong: &Bits) -> Vec<(Origin, Origin)> {
    let (examples, mut columns) = (target.examples, knowledge.columns(&mut target.frame));
    let inputs: Vec<_> =
        knowledge.network[target.id].definition.features().map(|feature| columns.column(feature)).collect();
    let twin = |row: usize| {
        let alike = inputs.iter().fold(!wrong, |rows, input| rows.where_is(input, input.get(row)));
        alike.ones().next().map(|other| (examples.origins[row], examples.origins[other]))
    };
    wrong.ones().step_by(wrong.count().div_ceil(4 * PAIRS)).filter_map(twin).take(PAIRS).collect()
}

/// Definitions that differ from the chosen one in one test and fit the examples as well.
fn rivals(target: &mut Target, knowledge: &Knowledge) -> Option<Vec<Unit>> {
    let sketch = target.draft.only_sketch().filter(|_| !target.examples.is_choice())?.clone();
    target.gather(knowledge, Level::Direct);
    let labels = target.examples.truths();
    let search = Search::new(usable(&target.pool, target.id, knowledge), &labels, target.prices);
    let swaps = (0..sketch.inputs.len()).cartesian_product(&search.candidates).filter_map(|(at, &other)| {
        let mut invents = false;
        other.feature.each_concept(&mut |id| invents |= knowledge.network[id].invented);
        let mut rival = sketch.clone();
        let replaced = std::mem::replace(&mut rival.inputs[at].0, other.clone());
        let differs = replaced.feature != other.feature && (replaced.cut.is_none() || other.cut.is_none());
        (differs && !invents && search.errors(&rival) <= target.draft.errors).then(|| rival.tidied().unit())
    });
    Some(swaps.take(3).collect::<Vec<_>>()).filter(|rivals| !rivals.is_empty())
}
