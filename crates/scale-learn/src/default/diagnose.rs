//! Ends a run: counts each definition's support, and says why any is not exact.

use itertools::{Itertools, iproduct};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scale_core::{Bits, ConceptId, Evaluate, Examples, Label, Origin, Reason, Status, Support, Unit, World};
use scale_select::{Candidate, Search};

use super::fold::{dissolve, fold};
use super::knowledge::Knowledge;
use super::naming::name_inventions;
use super::noise::{Noise, is_scattered};
use super::schedule::Run;
use super::target::{Effort, Target, usable};
use crate::{Finding, FindingKind, Outcome, Work};

/// The most pairs of examples named for one concept.
const PAIRS: usize = 20;
/// Scattered errors are put down to wrong labels if they are no more than this share of the rarer labels.
const STRAY_SHARE: f64 = 0.3;
/// Or up to a quarter of all labels, if the definition saves this many bits.
const EVIDENT: f64 = 200.0;
/// But not if one conjunction explains this share of the bits that the errors take.
const PATTERNED: f64 = 0.08;
/// Among other errors, a label looks wrong if it contradicts an answer with this probability.
const SURE: f64 = 0.97;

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
    dissolve(&mut knowledge.network);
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
        tallies: target.held_out.clone().unwrap_or_else(|| {
            Support::calibrate(answers.iter().enumerate().map(|(row, a)| (a.answer, a.score, !wrong.get(row))))
        }),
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
    let reason = (status != Status::Exact).then(|| {
        let is_sure = |row: &usize| support.probability(answers[*row].answer, answers[*row].score) >= SURE;
        let surprises =
            Bits::from_rows(wrong.len(), wrong.ones().filter(|row| status != Status::Unlearned && is_sure(row)));
        explain(target, knowledge, [&wrong, &surprises], noise, stopped, &mut findings)
    });
    target.rest();
    Verdict { support, status, reason, findings }
}

fn explain(
    target: &mut Target,
    knowledge: &Knowledge,
    [wrong, surprises]: [&Bits; 2],
    noise: Noise,
    stopped: bool,
    findings: &mut Vec<FindingKind>,
) -> Reason {
    let (examples, errors) = (target.examples, wrong.count());
    if target.has_one_class() {
        return Reason::OneClass;
    }
    let (contradictions, unavoidable) = contradictions(knowledge.world, examples);
    let contradicted = contradictions.len();
    if contradicted > 0 {
        findings.push(FindingKind::Contradictions(contradictions.into_iter().take(PAIRS).collect()));
    }
    let defined = target.draft.length.literals > 0;
    if stopped && !noise.explains(target) {
        return Reason::Stopped;
    }
    let too_few = target.prices.is_discounted() || !defined && target.baseline() < 5;
    let stray = defined && !too_few && (noise.explains(target) || is_stray(target, knowledge, errors));
    let suspects = if stray { wrong } else { surprises };
    if suspects.any() {
        findings.push(FindingKind::Suspects(suspects.ones().map(|row| examples.origins[row]).sorted().collect()));
    }
    if unavoidable >= errors {
        Reason::Contradictions(contradicted as u32)
    } else if too_few {
        Reason::TooFewExamples
    } else if stray {
        Reason::WrongLabels
    } else {
        findings.push(FindingKind::Indistinguishable(lookalikes(target, knowledge, wrong)));
        Reason::MissingStep(errors as u32)
    }
}

/// Whether a definition's errors look like wrong labels: scattered, and few beside what it explains.
fn is_stray(target: &Target, knowledge: &Knowledge, errors: usize) -> bool {
    let (prices, draft) = (&target.prices, &target.draft);
    let evident = prices.exceptions(target.baseline()) - prices.total(draft.length, errors) > EVIDENT;
    let few = errors as f64 <= STRAY_SHARE * target.baseline() as f64 || evident && 4 * errors <= draft.wrong.len();
    let patterned = || target.pattern_in_errors(knowledge) > PATTERNED * prices.exceptions(errors);
    errors <= 2 || few && is_scattered(draft) && !patterned()
}

/// One pair of examples for each case that has two labels, and the errors that no definition could avoid. In a lone
/// table, rows that agree in every column are one case.
fn contradictions(world: &World, examples: &Examples) -> (Vec<(Origin, Origin)>, usize) {
    let is_table = world.scene_count() == 1 && world.relations().is_empty() && examples.arity() == 1;
    let compare = |&a: &usize, &b: &usize| {
        let codes = |row: usize| world.attributes().values().map(move |c| c.code(examples.tuples.places[0][row]));
        if is_table && !world.attributes().is_empty() { codes(a).cmp(codes(b)) } else { examples.tuples.compare(a, b) }
    };
    let rows = (0..examples.len()).sorted_by(compare).collect_vec();
    let (mut pairs, mut unavoidable) = (Vec::new(), 0);
    for case in rows.chunk_by(|a, b| compare(a, b).is_eq()) {
        let commonest = case.chunk_by(|&a, &b| examples.labels[a] == examples.labels[b]).map(<[_]>::len).max();
        if let Some(commonest) = commonest.filter(|&commonest| commonest < case.len()) {
            let (a, b) = (examples.origins[case[0]], examples.origins[case[case.len() - 1]]);
            pairs.push((a.min(b), a.max(b)));
            unavoidable += case.len() - commonest;
        }
    }
    pairs.sort_unstable();
    (pairs, unavoidable)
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
    target.gather(knowledge, Effort::Direct);
    let labels = target.examples.truths();
    let search = Search::new(usable(&target.pool, target.id, knowledge), &labels, target.prices);
    let measured = |test: &Candidate| test.feature.properties().into_iter().cloned().collect_vec();
    let swaps = iproduct!(0..sketch.inputs.len(), &search.candidates, [1, -1]).filter_map(|(at, &other, sign)| {
        let mut invents = false;
        other.feature.each_concept(&mut |id| invents |= knowledge.network[id].invented);
        let (replaced, weight) = &sketch.inputs[at];
        let mut rival = sketch.clone();
        rival.inputs[at] = (other.clone(), sign * weight);
        rival.threshold -= if sign < 0 { i64::from(*weight) } else { 0 };
        // Another test of the same property is no other explanation.
        let differs =
            replaced.feature != other.feature && (measured(other).is_empty() || measured(other) != measured(replaced));
        (differs && !invents && search.errors(&rival) <= target.draft.errors).then(|| rival.tidied().unit())
    });
    Some(swaps.take(3).collect::<Vec<_>>()).filter(|rivals| !rivals.is_empty())
}
