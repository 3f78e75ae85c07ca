//! Each reading against a slow twin that looks at one sentence as a list.

use std::sync::Arc;

use itertools::{Itertools, iproduct};
use scale_core::wide::{Decoding, Link, Place, Reading, Source, SourceKind, Step, Symbol, Template, View, Way, Wide};
use scale_core::{ConceptId, DataBuilder, Scene};

use super::{Chains, Scorer, Sheet, rows_of};

/// The chain runs against the order of the objects' names, so `WORDS[i]` is object `LAST - i`.
const WORDS: [&str; 9] = ["xa", "yb", "za", "c", "ya", "b", "wa", "xb", "a"];
const PARENTS: [usize; 9] = [1, 4, 1, 4, 4, 7, 7, 4, 7];
const LAST: usize = WORDS.len() - 1;

fn symbol(at: usize) -> Symbol {
    ["a", "b"]
        .iter()
        .position(|ending| WORDS[at].ends_with(ending))
        .map_or(Source::RARE, |i| Source::FIRST + i as Symbol)
}

fn slow(reading: &Reading, args: [usize; 2]) -> Symbol {
    let step = |at: usize, step: &Step| {
        let mut children = (0..=LAST).filter(|&child| child != at && PARENTS[child] == at);
        match (&step.link, step.way) {
            (Link::Fact(_), Way::Forward) => (at < LAST).then_some(at + 1),
            (Link::Fact(_), _) => at.checked_sub(1),
            (Link::Tree(_), Way::Forward) => Some(PARENTS[at]).filter(|&parent| parent != at),
            (Link::Tree(_), Way::First) => children.next(),
            (Link::Tree(_), Way::Last) => children.next_back(),
        }
    };
    let find = |place: &Place| place.path.iter().try_fold(args[usize::from(place.arg)], step);
    let offset = |a, b, bands| find(a).zip(find(b)).map_or(0, |(a, b)| Reading::offset(b as i64 - a as i64, bands));
    let between = args[0].min(args[1]) + 1..args[0].max(args[1]);
    let count = |wanted| Reading::MANY.min(between.clone().filter(|&at| symbol(at) == wanted).count() as Symbol);
    match reading {
        Reading::At(place, _) => find(place).map_or(Source::NOWHERE, symbol),
        Reading::Side(a, b) => offset(a, b, 1),
        Reading::Offset(a, b) => offset(a, b, Reading::DISTANCES.len()),
        Reading::Between(_, wanted) => count(*wanted),
        Reading::Alike(_, arg) => count(symbol(args[usize::from(*arg)])),
        Reading::Kin(_) => unreachable!("it has no fast path"),
    }
}

#[test]
fn readings_agree_with_their_slow_twins() {
    let (mut scene, mut builder) = (Scene::new("s"), DataBuilder::new());
    WORDS.iter().rev().zip(0i64..).for_each(|(word, name)| _ = scene.object(name).set("form", *word));
    (0..LAST as i64).for_each(|name| _ = scene.fact("next", [name + 1, name]));
    builder.scene(scene);
    let world = builder.finish().unwrap().world;

    let links = [Link::Fact("next".into()), Link::Tree(ConceptId(0))];
    let steps = iproduct!(links, [Way::Forward, Way::First, Way::Last]).map(|(link, way)| Step { link, way });
    let paths = (0..3).flat_map(|length| vec![steps.clone(); length].into_iter().multi_cartesian_product());
    let mut readings = vec![Reading::Between(0, Source::FIRST), Reading::Alike(0, 0), Reading::Alike(0, 1)];
    for place in paths.map(|path| Place { arg: 1, path }) {
        let own = Place { arg: 0, path: Vec::new() };
        readings.extend([
            Reading::At(place.clone(), 0),
            Reading::Side(own.clone(), place.clone()),
            Reading::Offset(own, place),
        ]);
    }
    let sources =
        [Source { kind: SourceKind::Attribute("form".into(), View::Suffix(1)), values: vec!["a".into(), "b".into()] }];
    let chains = Arc::new(Chains::new(&world, Some("next")));
    let parents = |_| PARENTS.iter().rev().map(|parent| (LAST - parent) as u32).collect();
    let (sheet, rows) =
        (Sheet::new(&world, chains.clone(), &sources, &readings, &parents), rows_of(&world, &[chains.order()], true));
    for reading in readings {
        let expected = iproduct!(0..=LAST, 0..=LAST).map(|(a, b)| u64::from(slow(&reading, [a, b]))).collect_vec();
        assert_eq!(sheet.keys(std::slice::from_ref(&reading), &rows), expected, "{reading:?}");
    }
}

#[test]
fn sums_agree_with_looking_up_each_weight() {
    let (mut scene, mut builder) = (Scene::new("s"), DataBuilder::new());
    ["a", "B, a b", "b", "c"].iter().zip(0i64..).for_each(|(text, name)| _ = scene.object(name).set("text", *text));
    builder.scene(scene);
    let world = builder.finish().unwrap().world;
    let source =
        |view| Source { kind: SourceKind::Attribute("text".into(), view), values: vec!["a".into(), "b".into()] };
    // Few outputs are added as full rows, and many one weight at a time.
    for outputs in [3, 11, 100] {
        let last = outputs - 1;
        let template = |source, weights: [(u16, i16); 3]| Template {
            readings: vec![Reading::At(Place { arg: 0, path: Vec::new() }, source)],
            keys: vec![3, 4],
            ends: vec![2, 3],
            weights: weights.into(),
        };
        let wide = Wide {
            values: (0..outputs).map(|value| value.to_string().into()).collect(),
            observed: "c".into(),
            chain: None,
            sources: vec![source(View::Whole), source(View::Words)],
            templates: vec![template(0, [(0, 1), (last, -2), (1, 4)]), template(1, [(1, 10), (last, 20), (last, 40)])],
            decoding: Decoding::Each,
        };
        let sums =
            Scorer::new(&world, &wide, &|_| unreachable!()).sums(&wide, &rows_of(&world, &[&[0, 1, 2, 3]], false));
        let keys: [&[(usize, u64)]; 4] = [&[(0, 3), (1, 3)], &[(1, 3), (1, 4)], &[(0, 4), (1, 4)], &[]];
        let slow = |(keys, output): (&[(usize, u64)], u16)| {
            let weights = keys.iter().flat_map(|&(template, key)| wide.templates[template].lookup(key));
            weights.filter(|weight| weight.0 == output).map(|weight| i32::from(weight.1)).sum::<i32>()
        };
        assert_eq!(sums, iproduct!(keys, 0..outputs).map(slow).collect_vec());
    }
}

#[test]
fn forks_and_cycles_still_give_chains() {
    let (mut scene, mut builder) = (Scene::new("s"), DataBuilder::new());
    [[0, 1], [0, 2], [3, 1], [4, 5], [5, 4], [6, 6]].into_iter().for_each(|pair| _ = scene.fact("next", pair));
    builder.scene(scene);
    let chains = Chains::new(&builder.finish().unwrap().world, Some("next"));
    assert_eq!(chains.iter().collect_vec(), [&[0, 1][..], &[2], &[3], &[4, 5], &[6]]);
}
