//! Turns a fit into a concept of a network.

use itertools::{Itertools, iproduct};
use scale_core::wide::{Decoding, Reading, Source, Template, Wide};
use scale_core::{Concept, Definition, Examples, Status, Support, World};
use scale_ltu::wide::Structure;

use super::search::Fitted;
use super::task::Task;

/// The least weight that is kept: about one update.
const LIGHTEST: u16 = 6;

/// The concept, with counts from the held-out answers.
pub(super) fn concept(world: &World, task: &Task, sources: &[Source], fitted: &Fitted) -> Concept {
    let support = support(world, task, fitted);
    Concept {
        name: task.examples.name.clone(),
        meaning: None,
        domains: task.examples.tuples.places.iter().map(|objects| world.common_domain(objects)).collect(),
        definition: Definition::Wide(Box::new(unit(task, sources, fitted))),
        invented: false,
        status: Status::Approximate,
        reason: None,
        support,
    }
}

/// The unit, with only the sources that it reads.
fn unit(task: &Task, sources: &[Source], fitted: &Fitted) -> Wide {
    let used = fitted.templates.iter().flatten().filter_map(Reading::source).sorted().dedup().collect_vec();
    let renumbered =
        |reading: &Reading| reading.with_source(used.partition_point(|&source| Some(source) < reading.source()) as u16);
    let outputs = task.problem.outputs;
    let templates = fitted.templates.iter().enumerate().map(|(at, readings)| Template {
        readings: readings.iter().map(renumbered).collect(),
        ..table(fitted, at, outputs)
    });
    let transitions = iproduct!(0..outputs, 0..outputs).map(|(from, to)| fitted.weights.transition(from, to));
    Wide {
        values: task
            .examples
            .values
            .iter()
            .filter(|_| task.examples.is_choice())
            .map(|v| v.to_string().into())
            .collect(),
        observed: task.examples.name.clone(),
        chain: task.layout.chain.clone(),
        sources: used.iter().map(|&source| sources[usize::from(source)].clone()).collect(),
        templates: templates.collect(),
        decoding: match task.problem.structure {
            Structure::Each => Decoding::Each,
            Structure::Sequence => Decoding::Sequence(transitions.collect()),
            Structure::Tree => Decoding::Tree,
        },
    }
}

/// One template's weights, without the lightest.
fn table(fitted: &Fitted, at: usize, outputs: usize) -> Template {
    let mut template = Template::default();
    for (&key, id) in fitted.keys[at].iter().zip(1..).sorted_unstable() {
        let row = (0..).zip(fitted.weights.row(at, id)[..outputs].iter().copied());
        template.weights.extend(row.filter(|(_, weight)| weight.unsigned_abs() >= LIGHTEST));
        if template.weights.len() as u32 > template.ends.last().copied().unwrap_or(0) {
            template.keys.push(key);
            template.ends.push(template.weights.len() as u32);
        }
    }
    template
}

fn support(world: &World, task: &Task, fitted: &Fitted) -> Support {
    let outcomes = outcomes(world, task, fitted);
    Support {
        examples: outcomes.len() as u32,
        positives: if task.examples.is_choice() { 0 } else { task.examples.truths().count() as u32 },
        errors: outcomes.iter().filter(|(.., right)| !right).count() as u32,
        tallies: Support::calibrate(outcomes),
    }
}

/// The held-out answer to each example, its lead, and whether it is right.
fn outcomes(world: &World, task: &Task, fitted: &Fitted) -> Vec<(u32, i64, bool)> {
    if task.problem.structure == Structure::Each {
        let judged = fitted.verdicts.iter().zip(&task.problem.labels);
        return judged
            .map(|(verdict, &label)| (verdict.answer, verdict.lead.into(), verdict.answer == label))
            .collect();
    }
    let mut answers = vec![None; world.object_count()];
    task.answers(&fitted.verdicts)
        .into_iter()
        .for_each(|(object, answer, lead)| answers[object as usize] = Some((answer, lead)));
    let Examples { tuples, labels, .. } = task.examples;
    let outcome = |row: usize| {
        let object = tuples.places[0][row];
        let (answer, lead) = answers[object as usize]?;
        let answer =
            if task.is_tree() { u32::from(answer == tuples.places[1][row] && answer != object) } else { answer };
        (labels[row] != Examples::UNLABELLED).then_some((answer, lead.into(), answer == labels[row]))
    };
    (0..labels.len()).filter_map(outcome).collect()
}
