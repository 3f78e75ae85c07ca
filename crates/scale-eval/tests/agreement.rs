//! Every evaluator agrees with the slow twin, on random worlds and networks. `SCALE_SEEDS=N` tries more of them.

mod random;
mod twin;

use itertools::Itertools;
use random::Random;
use scale_core::{Bits, Choice, Domain, Evaluate, Feature, Predicate, Var};
use scale_eval::{Evaluator, Frame, TopDown};
use twin::Twin;

/// Each seed with its world and network.
fn cases(usual: u64) -> impl Iterator<Item = (u64, Random)> {
    let seeds = std::env::var("SCALE_SEEDS").map_or(usual, |seeds| seeds.parse().unwrap());
    let sizes = [0, 1, 3, 6, 6, 12, 17, 20, 64, 70, 130, 300].into_iter().cycle();
    (0..seeds).zip(sizes).map(|(seed, size)| (seed, Random::new(seed, size, 12)))
}

#[test]
fn answers_agree() {
    for (seed, mut random) in cases(96) {
        let (world, network) = (random.world.clone(), random.network.clone());
        let (twin, evaluator) = (Twin::new(&world, &network), Evaluator::new(&world));
        let mut top_down = TopDown::new(&world, &network);
        for id in network.ids() {
            let tuples = random.tuples(network[id].arity(), [3, 20, 70][id.index() % 3]);
            let answers = evaluator.answers(&network, id, &tuples);
            assert_eq!(answers.len(), tuples.len());
            for (row, by_columns) in answers.into_iter().enumerate() {
                let (scene, args) = (tuples.scenes[row], tuples.args(row));
                let (expected, concept) = (twin.answer(id, scene, &args), &network[id]);
                assert_eq!(top_down.scored(id, scene, &args), expected, "top-down, seed {seed}, {args:?}: {concept:?}");
                assert_eq!(top_down.answer(id, scene, &args), expected.answer, "seed {seed}, {args:?}: {concept:?}");
                assert_eq!(by_columns, expected, "columns, seed {seed}, {args:?}: {concept:?}");
            }
        }
    }
}

/// Long frames make the evaluator share tables. The top-down evaluator, checked above, can keep up with them.
#[test]
fn long_columns_agree() {
    for (seed, mut random) in cases(24) {
        let (world, network) = (random.world.clone(), random.network.clone());
        let (evaluator, mut top_down) = (Evaluator::new(&world), TopDown::new(&world, &network));
        for arity in 1..4 {
            let tuples = random.tuples(arity, 700);
            let mut frame = Frame::new(tuples.clone());
            for at in 0..8 {
                let feature = random.affordable(&variables(arity), at % 2 == 0);
                let expected =
                    Bits::from_fn(tuples.len(), |r| top_down.holds(&feature, tuples.scenes[r], &tuples.args(r)));
                assert!(
                    *evaluator.columns(&network, &mut frame).column(&feature) == expected,
                    "seed {seed}: {feature:?}"
                );
            }
        }
    }
}

#[test]
fn solutions_agree() {
    for (seed, mut random) in cases(96) {
        let (world, network) = (random.world.clone(), random.network.clone());
        let (twin, evaluator) = (Twin::new(&world, &network), Evaluator::new(&world));
        let largest = (0..world.scene_count() as u32).map(|scene| world.objects(scene).len()).max().unwrap();
        for id in network.ids().flat_map(|id| [id, id]) {
            let arity = network[id].arity();
            let feature = match (random.below(3), network[id].definition.values()) {
                (0, _) => random.affordable(&variables(arity), true),
                (_, []) => Feature::atom(Predicate::Concept(id), variables(arity)),
                _ => Feature::atom(Predicate::Chosen(id, 1), variables(arity)),
            };
            let new: Vec<Domain> = (0..random.below(arity.min(3) + 1)).map(|_| random.domain()).collect();
            let cost = largest.pow(new.len() as u32) * random.cost(&feature);
            let bound = random.tuples(arity - new.len(), (50_000 / cost.max(1)).min(8));
            let sign = random.below(4) > 0;

            let mut expected = Vec::new();
            for (row, &scene) in bound.scenes.iter().enumerate() {
                let tuples = twin.bindings(scene, &new).map(|more| [bound.args(row), more].concat());
                expected
                    .extend(tuples.filter(|args| twin.holds(&feature, scene, args) == sign).map(|a| (row, scene, a)));
            }
            let solutions = evaluator.solve(&network, &feature, sign, &bound, &new);
            let solution =
                |(at, &row): (usize, &u32)| (row as usize, solutions.tuples.scenes[at], solutions.tuples.args(at));
            let found = solutions.parents.iter().enumerate().map(solution).sorted().collect_vec();
            assert!(solutions.parents.is_sorted(), "seed {seed}: {feature:?}");
            assert!(
                found == expected,
                "seed {seed}: {} for {}, {sign} {new:?} {feature:?}",
                found.len(),
                expected.len()
            );
            if sign {
                let batches = evaluator.stream_within(&network, &feature, bound, &new, 20);
                let streamed = batches.flat_map(|batch| (0..batch.len()).map(move |row| batch.args(row)));
                assert!(streamed.eq(expected.into_iter().map(|solution| solution.2)), "seed {seed}: {feature:?}");
            }
        }
    }
}

/// Every step is true, and the inputs shown for a unit settle it while no smaller set of inputs would.
#[test]
fn traces_are_true_and_minimal() {
    for (seed, mut random) in cases(48) {
        let (world, network) = (random.world.clone(), random.network.clone());
        let (twin, mut top_down) = (Twin::new(&world, &network), TopDown::new(&world, &network));
        for id in network.ids() {
            let tuples = random.tuples(network[id].arity(), 4);
            for (row, &scene) in tuples.scenes.iter().enumerate() {
                let (args, definition) = (tuples.args(row), &network[id].definition);
                let steps = top_down.trace(id, scene, &args, usize::MAX).steps;
                assert!(steps.iter().all(|step| twin.holds(&step.feature, scene, &step.args) == step.holds), "{seed}");

                let (features, answer) = (definition.features().collect_vec(), twin.answer(id, scene, &args).answer);
                if !features.iter().all_unique() {
                    continue;
                }
                let truths = features.iter().copied().filter(|f| twin.holds(f, scene, &args)).collect_vec();
                let settle = |shown: &[&Feature]| {
                    features.iter().filter(|feature| !shown.contains(feature)).powerset().all(|flipped| {
                        let holds = |feature: &Feature| truths.contains(&feature) != flipped.contains(&&feature);
                        let margins = definition.units().iter().map(|unit| unit.margin(holds)).collect_vec();
                        answer
                            == if let [margin] = margins[..] {
                                u32::from(margin >= 0)
                            } else {
                                Choice::winner(margins).0
                            }
                    })
                };
                let shown = steps.iter().filter(|step| step.depth == 1).map(|step| &step.feature).collect_vec();
                assert!(settle(&shown), "seed {seed}: {definition:?}");
                if definition.values().is_empty() && !shown.is_empty() {
                    assert!(
                        !features.iter().copied().combinations(shown.len() - 1).any(|fewer| settle(&fewer)),
                        "{seed}"
                    );
                }
            }
        }
    }
}

fn variables(arity: usize) -> Vec<Var> {
    (0..arity as u8).map(Var::Arg).collect()
}
