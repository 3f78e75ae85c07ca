//! Bottom-up evaluation against Table 3.1 followed to the letter, on random networks.

use std::collections::BTreeSet;

use itertools::Itertools;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scale_core::{Concept, ConceptId, DataBuilder, Domain, Feature, Input, Network, ObjectId, Predicate, Property};
use scale_core::{Scene, Unit, Var, World};
use scale_eval::{BottomUp, Calls, Focus, TopDown};

const OBJECTS: u32 = 4;

/// A link as the test made it: `variables[i]` fills place `i`, and the reader's arity stands for a quantified variable.
struct Link {
    reader: ConceptId,
    input: ConceptId,
    variables: Vec<usize>,
    improving: bool,
}

fn random_network(rng: &mut ChaCha8Rng) -> (Network, Vec<Link>) {
    let (mut network, mut links) = (Network::default(), Vec::new());
    for reader in (0..7).map(ConceptId) {
        let arity = rng.random_range(1..4);
        let raw = Feature::Is(Property::Attribute(Var::Arg(0), "x".into()), rng.random_range(0..2).into());
        let mut inputs = vec![Input { feature: raw, weight: 1 }];
        for _ in 0..rng.random_range(0..3).min(reader.0) {
            let (input, weight) = (ConceptId(rng.random_range(0..reader.0)), if rng.random() { 1 } else { -1 });
            let variables =
                rand::seq::index::sample(rng, 4, network[input].arity()).iter().map(|v| v.min(arity)).collect_vec();
            if !variables.iter().all_unique() {
                continue;
            }
            let var = |&at: &usize| if at == arity { Var::Local(0) } else { Var::Arg(at as u8) };
            let (mut feature, mut sign) = (Feature::atom(Predicate::Concept(input), variables.iter().map(var)), true);
            if variables.contains(&arity) {
                sign = rng.random();
                feature = Feature::exists(vec![Domain::Objects], feature, sign);
            }
            inputs.push(Input { feature, weight });
            links.push(Link { reader, input, variables, improving: sign == (weight > 0) });
        }
        let unit = Unit { inputs, threshold: rng.random_range(0..2) };
        network.push(Concept::new(format!("c{}", reader.0), vec![Domain::Objects; arity], unit));
    }
    (network, links)
}

/// Makes every call and writes it down.
struct Literal<'a> {
    world: &'a World,
    network: &'a Network,
    links: &'a [Link],
    focus: &'a [ObjectId],
    calls: Vec<(ConceptId, Vec<ObjectId>)>,
}

impl Literal<'_> {
    fn bindings(&self, id: ConceptId) -> Vec<Vec<ObjectId>> {
        self.focus.iter().copied().permutations(self.network[id].arity()).collect()
    }

    fn evaluate(&mut self, id: ConceptId, args: &[ObjectId], passed_up: Option<(&Link, &[ObjectId])>) {
        self.calls.push((id, args.to_vec()));
        for link in self.links.iter().filter(|link| link.reader == id) {
            for local in 0..if link.variables.contains(&args.len()) { OBJECTS } else { 1 } {
                let below = link.variables.iter().map(|&at| *args.get(at).unwrap_or(&local)).collect_vec();
                if !passed_up.is_some_and(|(by, tuple)| std::ptr::eq(by, link) && tuple == below) {
                    self.evaluate(link.input, &below, None);
                }
            }
        }
    }

    fn climb(&mut self, id: ConceptId, args: &[ObjectId], passed_up: Option<(&Link, &[ObjectId])>) {
        self.evaluate(id, args, passed_up);
        let value = TopDown::new(self.world, self.network).answer(id, 0, args) == 1;
        for link in self.links.iter().filter(|link| link.input == id && link.improving == value) {
            for above in self.bindings(link.reader) {
                if link.variables.iter().zip(args).all(|(&at, arg)| above.get(at).is_none_or(|bound| bound == arg)) {
                    self.climb(link.reader, &above, Some((link, args)));
                }
            }
        }
    }

    /// What was called since the last time, and which concepts.
    fn take(&mut self) -> (Calls, Vec<bool>) {
        let calls = std::mem::take(&mut self.calls);
        let reached = self.network.ids().map(|id| calls.iter().any(|call| call.0 == id)).collect_vec();
        let (cached, unevaluated) = (BTreeSet::from_iter(&calls).len() as u64, reached.iter().filter(|&&r| !r).count());
        (Calls { uncached: calls.len() as u64, cached, unevaluated }, reached)
    }
}

#[test]
fn counting_paths_equals_following_them() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let (mut scene, mut builder) = (Scene::new("s"), DataBuilder::new());
    (0..OBJECTS as i32).for_each(|at| _ = scene.object(at).set("x", at % 2));
    builder.scene(scene);
    let world = builder.finish().unwrap().world;
    for round in 0..200 {
        let ((network, links), objects) = (random_network(&mut rng), &[0, 1, 2][..2 + round % 2]);
        let (fast, focus) = (BottomUp::new(&network).unwrap(), Focus { world: &world, scene: 0, objects });
        let mut slow = Literal { world: &world, network: &network, links: &links, focus: objects, calls: Vec::new() };
        for id in network.ids().filter(|&id| network[id].definition.uses().is_empty()) {
            slow.bindings(id).iter().for_each(|args| slow.climb(id, args, None));
        }
        assert_eq!((fast.calls(focus), fast.reached(focus).0), slow.take(), "round {round}");
        for id in network.ids() {
            slow.bindings(id).iter().for_each(|args| slow.evaluate(id, args, None));
        }
        assert_eq!(fast.top_down_calls(focus), slow.take().0, "round {round}");
    }
}
