//! Labels chosen by `ask`, beside labels drawn without it. The curriculum's oracle stands in for the user.

use std::time::Instant;

use itertools::Itertools;
use scale_core::{Data, Label, Learner, Oracle, Origin};
use scale_domains::{Curriculum, Split, cards, chess};
use scale_learn::DefaultRecipe;
use scale_teach::{Asker, Question};

use crate::score::Accuracies;
use crate::teaching::{CARDS_CORE, CHESS_CORE, part};
use crate::{Cell, Options, Plot, Report, Table, row};

/// Labels a concept: drawn at the start, reached by asking, and drawn for comparison.
const FIRST: usize = 20;
const LAST: usize = 100;
const DRAWN: usize = 300;

#[derive(clap::Args)]
pub struct Args {
    /// The rounds of asking and learning
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u8).range(1..=80))]
    rounds: u8,
}

/// The results of one seed.
struct Run {
    concepts: usize,
    /// The labels a concept and the concepts mastered, at the start and after each round.
    curve: Vec<(f64, f64)>,
    /// The concepts mastered from [`LAST`] and from [`DRAWN`] drawn labels.
    drawn: [f64; 2],
    /// The largest ratio of the time of an `ask` to that of the `learn` before it.
    slowest: f64,
    missed: Vec<String>,
}

pub fn run(args: &Args, options: &Options, report: &mut Report) -> anyhow::Result<()> {
    options.refuse_data()?;
    let domains = [("chess", chess::curriculum(), &CHESS_CORE[..]), ("cards", cards::curriculum(), &CARDS_CORE)];
    let columns =
        ["domain", "concepts", "20 drawn", "100 drawn", "300 drawn", "20 drawn + 80 asked", "ask / learn, at most"];
    let mut table = Table::new("Concepts mastered, by labels a concept", columns);
    let mut plot = Plot::new("Asking", "labels a concept", "concepts mastered, %");
    for (name, curriculum, core) in domains {
        let sizes = |seed| scale_domains::Options { seed, ..part(if options.full { &[] } else { core }) };
        let runs: Vec<Run> =
            options.seeds().map(|seed| ask(&curriculum, sizes(seed), args.rounds.into())).try_collect()?;
        let spread = |figure: fn(&Run) -> f64| Cell::spread(runs.iter().map(figure));
        let (first, last) = (spread(|run| run.curve[0].1), spread(|run| run.curve[run.curve.len() - 1].1));
        let drawn = [spread(|run| run.drawn[0]), spread(|run| run.drawn[1])];
        table
            .row(row![name, runs[0].concepts, first].into_iter().chain(drawn).chain([last, spread(|run| run.slowest)]));
        plot = plot.line(
            name,
            runs[0].curve.iter().map(|&(labels, mastered)| (labels, 100.0 * mastered / runs[0].concepts as f64)),
        );
        if !runs[0].missed.is_empty() {
            report.text(format!(
                "Not mastered in {name} after asking, on the first seed: {}.",
                runs[0].missed.join(", ")
            ));
        }
    }
    report.table(table);
    report.plot(plot)
}

fn ask(curriculum: &Curriculum, sizes: scale_domains::Options, rounds: usize) -> anyhow::Result<Run> {
    let test = curriculum.data(&scale_domains::Options { split: Split::Test, ..sizes.clone() })?;
    let world = curriculum.world(sizes.seed, Split::Train, sizes.scenes)?;
    let draw = |examples| curriculum.examples(world.clone(), &scale_domains::Options { examples, ..sizes.clone() });
    let (recipe, mut asker) = (DefaultRecipe::default(), Asker { seed: sizes.seed, declined: Vec::new() });
    let mastered = |examples| anyhow::Ok(Accuracies::of(&recipe.learn(&draw(examples)?), &test)?.mastered() as f64);
    let (mut data, concepts) = (draw(FIRST)?, test.concepts.len());
    let mut run = Run {
        concepts,
        curve: Vec::new(),
        drawn: [mastered(LAST)?, mastered(DRAWN)?],
        slowest: 0.0,
        missed: Vec::new(),
    };
    for left in (0..=rounds).rev() {
        let started = Instant::now();
        let (network, learning) = (recipe.learn(&data), started.elapsed());
        let scores = Accuracies::of(&network, &test)?;
        run.curve.push((data.example_count() as f64 / concepts as f64, scores.mastered() as f64));
        run.missed = scores.0.keys().filter(|name| !scores.masters(name)).map(|name| name.to_string()).collect();
        eprintln!("{:.0} labels a concept: {} of {concepts} mastered", run.curve[rounds - left].0, scores.mastered());
        let spent = data.example_count() + asker.declined.len();
        if let Some(count) = (LAST * concepts).saturating_sub(spent).checked_div(left) {
            let started = Instant::now();
            let questions = asker.ask(&network, &data, count);
            run.slowest = run.slowest.max(started.elapsed().div_duration_f64(learning));
            asker.declined.extend(answer(curriculum, &mut data, questions));
        }
    }
    Ok(run)
}

/// Adds the oracle's labels to the data, and returns the questions that it cannot answer.
fn answer(oracle: &dyn Oracle, data: &mut Data, questions: Vec<Question>) -> Vec<Question> {
    let (mut declined, mut positions) = (Vec::new(), data.example_count() as u32..);
    for question in questions.into_iter().sorted_by_key(|question| question.scene) {
        let examples = data.concepts.iter_mut().find(|examples| examples.name == question.concept);
        match examples.zip(oracle.label(&data.world, &question.concept, question.scene, &question.args)) {
            Some((examples, Label::Truth(truth))) => {
                examples.tuples.push(question.scene, &question.args);
                examples.labels.push(truth.into());
                examples.origins.push(Origin::default());
                examples.positions.extend(positions.next());
            }
            _ => declined.push(question),
        }
    }
    data.concepts.iter_mut().for_each(|examples| *examples = examples.sorted());
    declined
}
