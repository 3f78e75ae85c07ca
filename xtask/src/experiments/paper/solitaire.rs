//! The thesis's solitaire network (Figure 3.6), and its Tables 3.2 and 3.5.

use std::sync::Arc;

use itertools::Itertools;
use scale_core::{Comparison, Concept, ConceptId, DataBuilder, Domain, Feature, Network, Property, Quantity};
use scale_core::{ObjectId, Scene, Unit, Var, World};
use scale_eval::{BottomUp, Calls, Focus, TopDown};
use scale_select::Detector;

use crate::{Report, Table, row};

/// The first choice of each row of Table 3.5, in the order of learning after `spade`.
const FIRST_CHOICES: [&str; 12] = [
    "-spade",
    "-spade",
    "-heart",
    "+spade",
    "+heart",
    "+spade",
    "+diamond",
    "+club",
    "+diamond",
    "+diamond",
    "+bothSpade",
    "+redBlack",
];

/// A deck whose cards are named, and so numbered, by their index: spades, hearts, clubs, then diamonds.
fn deck() -> anyhow::Result<Arc<World>> {
    let (mut deck, mut builder) = (Scene::new("deck"), DataBuilder::new());
    (0..52).for_each(|index| _ = deck.object(index).set("index", index));
    builder.scene(deck);
    Ok(builder.finish()?.world)
}

/// The thirteen predicates, in Table 3.5's order of learning.
fn network() -> Network {
    let mut network = Network::default();
    let mut add = |name: &str, arity, unit| network.push(Concept::new(name, vec![Domain::Objects; arity], unit));
    let index = || vec![(1, Quantity::Number(Property::Attribute(Var::Arg(0), "index".into())))];
    let from = |low: i64| Feature::Compare(index(), Comparison::AtLeast, low.into());
    let of = |id, args: &[u8]| (Feature::concept(id, args.iter().copied()), true);
    let both = |first, second| Unit::all([of(first, &[0]), of(second, &[1])]);
    let spade = add("spade", 1, Unit::all([(from(13), false)]));
    let diamond = add("diamond", 1, Unit::all([(from(39), true)]));
    let heart = add("heart", 1, Unit::all([(from(26), false), (of(spade, &[0]).0, false)]));
    let club = add("club", 1, Unit::all([(from(26), true), (of(diamond, &[0]).0, false)]));
    let spades = add("bothSpade", 2, both(spade, spade));
    let hearts = add("bothHeart", 2, both(heart, heart));
    let black = add("black", 1, Unit::any([of(spade, &[0]), of(club, &[0])]));
    let red = add("red", 1, Unit::any([of(heart, &[0]), of(diamond, &[0])]));
    let clubs = add("bothClub", 2, both(club, club));
    let diamonds = add("bothDiamond", 2, both(diamond, diamond));
    let red_black = add("redBlack", 2, both(red, black));
    add("sameSuit", 2, Unit::any([spades, hearts, clubs, diamonds].map(|id| of(id, &[0, 1]))));
    add("colorsDiffer", 2, Unit::any([of(red_black, &[0, 1]), of(red_black, &[1, 0])]));
    network
}

/// The calls bottom-up and top-down with the six of hearts and the three of diamonds in focus.
fn calls(repeats: bool) -> anyhow::Result<[Calls; 2]> {
    let (world, network) = (deck()?, network());
    let (mut bottom_up, focus) = (BottomUp::new(&network)?, Focus { world: &world, scene: 0, objects: &[18, 41] });
    bottom_up.repeats = repeats;
    Ok([bottom_up.calls(focus), bottom_up.top_down_calls(focus)])
}

/// The counts of each mapping of `input` under `target`, over all tuples of distinct cards. An input with more places
/// than the target takes its one card twice, as in the thesis's table.
fn detectors(world: &World, network: &Network, input: ConceptId, target: ConceptId) -> Vec<Detector> {
    let (places, arity) = (network[input].arity(), network[target].arity());
    let mappings = if places > arity { vec![vec![0; places]] } else { (0..arity).permutations(places).collect() };
    let (mut top_down, mut detectors) = (TopDown::new(world, network), vec![Detector::default(); mappings.len()]);
    for cards in world.objects(0).permutations(arity) {
        let truth = top_down.answer(target, 0, &cards) == 1;
        for (mapping, detector) in mappings.iter().zip(&mut detectors) {
            let mapped: Vec<ObjectId> = mapping.iter().map(|&at| cards[at]).collect();
            detector.observe(top_down.answer(input, 0, &mapped) == 1, truth);
        }
    }
    detectors
}

/// The best score among the predicates learned before `target`, and all the signed predicates that have it.
fn first_choices(world: &World, network: &Network, target: ConceptId, pooled: bool) -> (f64, Vec<String>) {
    let mut scores = Vec::new();
    for input in network.ids().take(target.index()) {
        let mut detectors = detectors(world, network, input, target);
        if pooled {
            let mut pool = Detector::default();
            detectors.drain(..).for_each(|detector| pool += detector);
            detectors.push(pool);
        }
        for score in detectors.iter().flat_map(|detector| [detector.excitatory(), detector.inhibitory()]) {
            scores
                .push((score.ratio(), format!("{}{}", if score.excitatory { '+' } else { '-' }, network[input].name)));
        }
    }
    let top = scores.into_iter().max_set_by(|a, b| a.0.total_cmp(&b.0));
    (top[0].0, top.into_iter().map(|(_, name)| name).unique().collect())
}

/// In how many rows the thesis's first choice has the best score.
fn agreements(world: &World, network: &Network, pooled: bool) -> usize {
    let agrees = |&(id, choice): &(_, &str)| first_choices(world, network, id, pooled).1.iter().any(|c| c == choice);
    network.ids().skip(1).zip(FIRST_CHOICES).filter(agrees).count()
}

pub fn evaluations(report: &mut Report) -> anyhow::Result<()> {
    let columns = ["evaluation", "from", "no cache", "cache", "unevaluated"];
    let mut table = Table::new("Table 3.2: evaluations in the solitaire network", columns);
    let (distinct, repeated) = (calls(false)?, calls(true)?);
    for (at, (name, [uncached, cached, unevaluated])) in
        [("bottom-up", [31, 18, 4]), ("top-down", [140, 26, 0])].into_iter().enumerate()
    {
        table.row(row![name, "thesis", uncached, cached, unevaluated]);
        for (from, calls) in [("ours", distinct[at]), ("ours, a card bound twice", repeated[at])] {
            table.row(row![name, from, calls.uncached, calls.cached, calls.unevaluated]);
        }
    }
    report.table(table);
    Ok(())
}

pub fn selection(report: &mut Report) -> anyhow::Result<()> {
    let (world, network) = (deck()?, network());
    let mut table = Table::new("Table 3.5: first choices", ["target", "thesis", "best score", "ours, with ties"]);
    for (id, choice) in network.ids().skip(1).zip(FIRST_CHOICES) {
        let (score, top) = first_choices(&world, &network, id, false);
        table.row(row![&*network[id].name, choice, score, top.join(" ")]);
    }
    report.table(table);
    let [by_mapping, pooled] = [false, true].map(|pooled| agreements(&world, &network, pooled));
    report.text(format!(
        "The thesis's choice has the best score in {by_mapping} of 12 rows when each mapping is scored, and in {pooled} \
         when a predicate's mappings are pooled."
    ));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The thesis has 31 and 140 uncached calls, which no reading of its text gives together.
    #[test]
    fn table_3_2_holds() {
        let figures = |repeats| calls(repeats).unwrap().map(|calls| (calls.uncached, calls.cached, calls.unevaluated));
        assert_eq!(figures(false), [(32, 18, 4), (150, 26, 0)]);
        assert_eq!(figures(true).map(|(_, cached, unevaluated)| (cached, unevaluated)), [(30, 1), (40, 0)]);
    }

    #[test]
    fn table_3_5_has_the_first_choices_of_scoring_by_mapping() {
        let (world, network) = (deck().unwrap(), network());
        assert_eq!([false, true].map(|pooled| agreements(&world, &network, pooled)), [12, 11]);
    }
}
