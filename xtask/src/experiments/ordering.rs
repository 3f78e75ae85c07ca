//! The same examples in different orders: how soon each recipe masters them, and whether it learns the same structure.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use scale_core::{Data, Examples, Learner, Name, Network};
use scale_domains::{Split, chess};
use scale_learn::paper::{Order, Session};
use scale_learn::{DefaultRecipe, PaperRecipe};

use crate::compare::{Method, Recipe, Source};
use crate::score::{Accuracies, mean};
use crate::teaching::{self, CHESS_CORE};
use crate::{Cell, Options, Plot, Report, Table, row};

/// The concepts of the short run, each with all that it rests on.
const SHORT: [&str; 2] = ["between", "stopped_by"];
const RECIPES: [Recipe; 3] = [Recipe::Default, Recipe::Paper, Recipe::Stl];

#[derive(clap::Args)]
pub struct Args {
    /// The cap on examples presented to paper and STL, for each concept
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = clap::value_parser!(u64).range(1..))]
    max_examples: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Stream {
    Shuffled,
    Reshuffled,
    Teacher,
    Layers,
    Reversed,
}

const STREAMS: [(&str, Stream); 5] = [
    ("shuffled", Stream::Shuffled),
    ("shuffled again", Stream::Reshuffled),
    ("WHY-style", Stream::Teacher),
    ("layer by layer", Stream::Layers),
    ("reversed", Stream::Reversed),
];

/// One recipe on one stream.
struct Run {
    /// The examples presented for each concept, and the concepts mastered by then.
    curve: Vec<(f64, usize)>,
    /// The taught concepts that each concept reads in the end.
    inputs: BTreeMap<Name, BTreeSet<Name>>,
}

pub fn run(args: &Args, options: &Options, report: &mut Report) -> anyhow::Result<()> {
    options.refuse_data()?;
    let (curriculum, concepts) = (chess::curriculum(), if options.full { &CHESS_CORE[..] } else { &SHORT });
    let sizes = teaching::part(concepts);
    let source = Source::Curriculum(&curriculum, &sizes);
    let depths = source.depths().unwrap_or_default();
    let mut runs: [[Vec<Run>; STREAMS.len()]; RECIPES.len()] = Default::default();
    for seed in options.seeds() {
        let (drawn, test) = (source.draw(seed, Split::Train)?, source.draw(seed, Split::Test)?);
        let course = teaching::teach(&curriculum, &drawn, seed).course;
        let (taught, count) = (course.data.example_count(), drawn.concepts.len());
        report.text(format!(
            "Seed {seed}: {count} chess concepts. Each stream has the same examples: the teacher's {:.1} a concept, and {} \
             drawn ones. WHY-style shows the teacher's first and then the rest, lower layers first.",
            taught as f64 / count as f64,
            sizes.examples
        ));
        let all = merged(drawn, &course.data);
        for (at, (name, stream)) in STREAMS.into_iter().enumerate() {
            eprintln!("Seed {seed}: {name}");
            let data = stream.arrange(all.clone(), taught as u32, &depths, seed);
            for (recipe, runs) in RECIPES.into_iter().zip(&mut runs) {
                runs[at].push(match recipe.contender(args.max_examples).method {
                    Method::Online(recipe) => {
                        online(PaperRecipe { seed, order: Order::AsGiven, ..recipe }, &data, &test)?
                    }
                    _ => batch(&data, taught as u64, &test)?,
                });
            }
        }
    }
    show(&runs, report)
}

/// The drawn examples with the teacher's, which take the first positions.
fn merged(mut drawn: Data, taught: &Data) -> Data {
    for examples in &mut drawn.concepts {
        examples.positions.iter_mut().for_each(|position| *position += taught.example_count() as u32);
        if let Some(chosen) = taught.concept(&examples.name) {
            (0..chosen.len()).for_each(|row| examples.tuples.push(chosen.tuples.scenes[row], &chosen.tuples.args(row)));
            examples.labels.extend(&chosen.labels);
            examples.origins.extend(&chosen.origins);
            examples.positions.extend(&chosen.positions);
            *examples = examples.sorted();
        }
    }
    drawn
}

impl Stream {
    /// Renumbers the positions of the examples. The first `taught` positions are the teacher's.
    fn arrange(self, mut data: Data, taught: u32, depths: &BTreeMap<Name, u32>, seed: u64) -> Data {
        let rows = |(at, examples): (usize, &Examples)| (0..examples.len()).map(move |row| (at, row));
        let mut order = data.concepts.iter().enumerate().flat_map(rows).collect_vec();
        order.shuffle(&mut ChaCha8Rng::seed_from_u64(if self == Stream::Reshuffled { !seed } else { seed }));
        order.sort_by_cached_key(|&(at, row)| {
            let (position, depth) = (data.concepts[at].positions[row], i64::from(depths[&data.concepts[at].name]));
            match self {
                Stream::Shuffled | Stream::Reshuffled => (0, 0),
                Stream::Teacher => (position.min(taught), depth),
                Stream::Layers => (0, depth),
                Stream::Reversed => (0, -depth),
            }
        });
        (0..).zip(order).for_each(|(position, (at, row))| data.concepts[at].positions[row] = position);
        data
    }
}

/// 10, 30, 100, 300 and so on, for each concept.
fn checkpoints(data: &Data) -> impl Iterator<Item = u64> + use<> {
    let concepts = data.concepts.len() as u64;
    (1..12).flat_map(move |power| [1, 3].map(|factor| factor * 10u64.pow(power) * concepts))
}

fn point(examples: u64, network: &Network, test: &Data) -> anyhow::Result<(f64, usize)> {
    Ok((examples as f64 / test.concepts.len() as f64, Accuracies::of(network, test)?.mastered()))
}

/// The default recipe learns afresh from each prefix, and from one as long as the teacher's course.
fn batch(data: &Data, taught: u64, test: &Data) -> anyhow::Result<Run> {
    let all = data.example_count() as u64;
    let lengths = checkpoints(data).take_while(|&count| 2 * count < all).filter(|&count| count > taught);
    let (mut curve, mut network) = (Vec::new(), Network::default());
    for count in [taught].into_iter().chain(lengths).chain([all * 2 / 3, all]) {
        let mut prefix = data.filter(|examples, row| u64::from(examples.positions[row]) < count);
        prefix.concepts.iter_mut().for_each(|examples| examples.quantifier = None);
        network = DefaultRecipe::default().learn(&prefix);
        curve.push(point(count, &network, test)?);
    }
    Ok(Run { curve, inputs: inputs(&network) })
}

/// An online recipe goes through the stream again and again, in the same order.
fn online(recipe: PaperRecipe, data: &Data, test: &Data) -> anyhow::Result<Run> {
    let mut session = Session::new(recipe);
    let (mut batch, mut curve) = (session.open(data), Vec::new());
    for count in checkpoints(data).skip(2) {
        let more = batch.replay(count - batch.session().work().examples);
        curve.push(point(batch.session().work().examples, &batch.outcome().network, test)?);
        if !more {
            break;
        }
    }
    Ok(Run { curve, inputs: inputs(&batch.outcome().network) })
}

fn inputs(network: &Network) -> BTreeMap<Name, BTreeSet<Name>> {
    let names = |concept: &scale_core::Concept| {
        concept.definition.uses().into_iter().map(|id| network[id].name.clone()).collect()
    };
    network
        .concepts
        .iter()
        .filter(|concept| !concept.invented)
        .map(|concept| (concept.name.clone(), names(concept)))
        .collect()
}

impl Run {
    fn mastered(&self) -> usize {
        self.curve.last().map_or(0, |point| point.1)
    }

    /// The examples a concept when it first had this many concepts mastered.
    fn examples_to(&self, mastered: usize) -> f64 {
        self.curve.iter().find(|point| point.1 >= mastered).map_or(f64::NAN, |point| point.0)
    }

    /// The share of concepts that read the same concepts in both runs.
    fn agreement(&self, other: &Run) -> f64 {
        mean(self.inputs.iter().map(|(name, inputs)| f64::from(other.inputs.get(name) == Some(inputs))))
    }
}

fn show(runs: &[[Vec<Run>; STREAMS.len()]], report: &mut Report) -> anyhow::Result<()> {
    let columns = ["recipe", "order", "mastered", "examples a concept to mastery", "same inputs as shuffled"];
    let mut table = Table::new("Orders", columns);
    for (recipe, runs) in RECIPES.into_iter().zip(runs) {
        let name = recipe.contender(1).name;
        let mut plot =
            Plot::new(format!("Order and {name}"), "examples presented for each concept", "concepts mastered").log_x();
        let level = |seed: usize| runs.iter().map(|stream| stream[seed].mastered()).min().unwrap_or(0);
        for ((order, _), own) in STREAMS.into_iter().zip(runs) {
            table.row(row![
                &*name,
                order,
                Cell::spread(own.iter().map(|run| run.mastered() as f64)),
                Cell::spread(own.iter().enumerate().map(|(seed, run)| run.examples_to(level(seed)))),
                Cell::percent_spread(own.iter().zip(&runs[0]).map(|(run, shuffled)| run.agreement(shuffled))),
            ]);
            plot = plot.line(order, own[0].curve.iter().map(|&(examples, mastered)| (examples, mastered as f64)));
        }
        report.plot(plot)?;
    }
    report.table(table);
    report.text(
        "Mastery is the number of concepts that the recipe reaches under every order. Scores are taken at steps of about \
         three times, so each count is an upper bound. Paper and STL replay the stream; \"shuffled again\" shows how much \
         of a difference is chance.",
    );
    Ok(())
}
