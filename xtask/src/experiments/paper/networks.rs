//! Table 3.3: bottom-up against top-down evaluation, on the networks that the default recipe learns.

use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rand_chacha::ChaCha8Rng;
use scale_core::{Data, Feature, Learner, Network};
use scale_domains::Curriculum;
use scale_eval::{BottomUp, Calls, Focus};
use scale_learn::DefaultRecipe;

use crate::score::mean;
use crate::{Options, Report, Table, row};

/// The thesis's number of objects in focus.
const FOCUS: usize = 5;

/// The foci that are averaged: the thesis's five, and more with `--full`.
const FOCI: [u32; 2] = [5, 20];

/// A domain with the thesis's figures for its own network of it.
struct Published {
    name: &'static str,
    curriculum: fn() -> Curriculum,
    /// Predicates, ground predicates, the longest path and quantified predicates.
    shape: [usize; 4],
    /// No cache, cache and unevaluated: bottom-up, then top-down.
    calls: [[f64; 3]; 2],
}

const DOMAINS: [Published; 2] = [
    Published {
        name: "chess",
        curriculum: scale_domains::chess::curriculum,
        shape: [130, 37, 10, 1],
        calls: [[20_823.0, 7532.0, 42.4], [372_090.0, 8649.0, 0.0]],
    },
    Published {
        name: "cards",
        curriculum: scale_domains::cards::curriculum,
        shape: [166, 55, 6, 0],
        calls: [[25_409.0, 1209.0, 11.6], [752_749.0, 2145.0, 0.0]],
    },
];

fn shape(network: &Network) -> [usize; 4] {
    let (depths, mut quantified) = (network.depths(), vec![false; network.concepts.len()]);
    for (concept, quantifies) in network.concepts.iter().zip(&mut quantified) {
        concept.definition.features().for_each(|f| f.walk(&mut |f| *quantifies |= matches!(f, Feature::Exists(_))));
    }
    let (ground, deepest) = (depths.iter().filter(|&&depth| depth == 1).count(), depths.iter().max().unwrap_or(&0));
    [depths.len(), ground, *deepest as usize, quantified.iter().filter(|&&quantifies| quantifies).count()]
}

/// The mean calls over random foci, which are the same for every way of evaluating.
fn average(data: &Data, foci: u32, evaluate: impl Fn(Focus) -> Calls) -> [f64; 3] {
    let (world, mut rng) = (&*data.world, ChaCha8Rng::seed_from_u64(0));
    let one = |run: u32| {
        let scene = run % world.scene_count() as u32;
        evaluate(Focus { world, scene, objects: &world.objects(scene).choose_multiple(&mut rng, FOCUS) })
    };
    let runs: Vec<Calls> = (0..foci).map(one).collect();
    let figures: [fn(&Calls) -> f64; 3] = [|c| c.uncached as f64, |c| c.cached as f64, |c| c.unevaluated as f64];
    figures.map(|figure| mean(runs.iter().map(figure)))
}

pub fn run(options: &Options, report: &mut Report) -> anyhow::Result<()> {
    let foci = FOCI[usize::from(options.full)];
    let mut shapes = Table::new("Table 3.3: the networks", ["domain", "from", "size", "ground", "depth", "quantified"]);
    let columns = ["domain", "from", "evaluation", "no cache", "cache", "unevaluated", "times fewer, no cache"];
    let mut calls = Table::new("Table 3.3: evaluations", columns);
    for domain in DOMAINS {
        let data = (domain.curriculum)().data(&Default::default())?;
        let network = DefaultRecipe::default().learn(&data);
        for (from, [size, ground, depth, quantified]) in [("thesis", domain.shape), ("ours", shape(&network))] {
            shapes.row(row![domain.name, from, size, ground, depth, quantified]);
        }
        let bottom_up = BottomUp::new(&network)?;
        let mut eager = bottom_up.clone();
        eager.always_quantified = true;
        let top_down = average(&data, foci, |focus| bottom_up.top_down_calls(focus));
        let mut rows = vec![
            ("thesis", "bottom-up", domain.calls[0], domain.calls[1]),
            ("thesis", "top-down", domain.calls[1], domain.calls[1]),
            ("ours", "bottom-up", average(&data, foci, |focus| bottom_up.calls(focus)), top_down),
            ("ours", "top-down", top_down, top_down),
        ];
        if options.full {
            let calls = average(&data, foci, |focus| eager.calls(focus));
            rows.push(("ours", "bottom-up, and every quantifier", calls, top_down));
        }
        for (from, evaluation, [uncached, cached, unevaluated], against) in rows {
            calls.row(row![domain.name, from, evaluation, uncached, cached, unevaluated, against[0] / uncached]);
        }
    }
    report.table(shapes);
    report.table(calls);
    report.text(format!(
        "Ours are means over {foci} foci of {FOCUS} random objects. The thesis's networks are not published."
    ));
    Ok(())
}
