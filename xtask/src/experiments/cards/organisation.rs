//! Whether the games come apart in the learned graph, and what it costs to learn them together.

use std::collections::BTreeSet;

use itertools::Itertools;
use scale_core::{ConceptId, Data, Network};
use scale_domains::Curriculum;
use scale_domains::cards::GAMES;

use crate::compare::{Recipe, Run, Sets, Trial, side_by_side};
use crate::score::size;
use crate::{Cell, Report, Table, row};

/// The base's place after the games.
const BASE: usize = GAMES.len();

fn title(part: usize) -> &'static str {
    GAMES.get(part).unwrap_or(&"Base")
}

/// The game that declares a concept, or the base.
fn part_of(curriculum: &Curriculum, name: &str) -> Option<usize> {
    let section = &*curriculum.concept(name)?.section;
    Some(GAMES.iter().position(|&game| game == section).unwrap_or(BASE))
}

/// The taught concepts that a concept reads, directly or through invented ones.
fn taught_uses(network: &Network, id: ConceptId) -> BTreeSet<ConceptId> {
    let through = |used: ConceptId| if network[used].invented { taught_uses(network, used) } else { [used].into() };
    network[id].definition.uses().into_iter().flat_map(through).collect()
}

/// Adds the number of links from each part of the curriculum to each other, and names those that cross.
pub fn links(curriculum: &Curriculum, network: &Network, report: &mut Report) {
    let part = |id: ConceptId| part_of(curriculum, &network[id].name);
    let (mut counts, mut crossing) = ([[0usize; BASE + 1]; BASE + 1], Vec::new());
    for (user, from) in network.ids().filter_map(|id| Some((id, part(id)?))) {
        for (used, to) in taught_uses(network, user).into_iter().filter_map(|id| Some((id, part(id)?))) {
            counts[from][to] += 1;
            if to != from && to != BASE {
                crossing.push(format!("{} reads {}", network[user].name, network[used].name));
            }
        }
    }
    let columns = ["concepts of"].into_iter().chain((0..=BASE).map(title));
    let mut table = Table::new("Links in the learned graph, from each row's concepts to those that they read", columns);
    for (from, counts) in counts.iter().enumerate() {
        table.row([title(from).into()].into_iter().chain(counts.map(Cell::from)));
    }
    report.table(table);
    let all: usize = counts.iter().flatten().sum();
    report.text(format!("{} of the {all} links stay within their part or lead to the base.", all - crossing.len()));
    if !crossing.is_empty() {
        report.listing("The links that cross", crossing.iter().sorted().join("\n"));
    }
}

/// What one run or several cost: concepts, mastered, weights, hypotheses, evaluations and seconds.
fn figures(run: &Run) -> [f64; 6] {
    let (scores, work) = (run.accuracies(), run.outcome.work);
    let counts = [scores.0.len(), scores.mastered(), size(&run.outcome.network)].map(|count| count as f64);
    [counts[0], counts[1], counts[2], work.hypotheses as f64, work.evaluations as f64, run.time.as_secs_f64()]
}

/// Learns each game with only the base beside it, from the examples from which `together` learned them all.
pub fn costs(curriculum: &Curriculum, together: &Run, sets: &Sets, report: &mut Report) -> anyhow::Result<()> {
    let columns = ["learned", "concepts", "mastered", "weights", "hypotheses", "evaluations", "seconds"];
    let (mut table, mut sum) = (Table::new("Each game alone with the base, and all four at once", columns), [0.0; 6]);
    let mut add = |name: &str, figures: [f64; 6]| table.row(row![name].into_iter().chain(figures.map(Cell::from)));
    let alone = side_by_side(&[0, 1, 2, 3], |game| {
        let only = |data: &Data| {
            let wanted = |name: &str| [Some(game), Some(BASE)].contains(&part_of(curriculum, name));
            Data { concepts: data.concepts.iter().filter(|e| wanted(&e.name)).cloned().collect(), ..data.clone() }
        };
        let sets = &Sets { train: only(&sets.train), test: only(&sets.test) };
        Ok((game, figures(&Recipe::Default.contender(0).run(Trial { sets, seed: 0, curve: false, endless: None })?)))
    })?;
    for (game, alone) in alone.into_iter().sorted_by_key(|run| run.0) {
        sum.iter_mut().zip(alone).for_each(|(sum, figure)| *sum += figure);
        add(title(game), alone);
    }
    let together = figures(together);
    add("the sum of these", sum);
    add("all four at once", together);
    add("at once ÷ the sum", std::array::from_fn(|at| together[at] / sum[at]));
    report.table(table);
    Ok(())
}
