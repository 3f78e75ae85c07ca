//! All the tuples that a learned network accepts, a small scene at a time.
//!
//! The evaluator answers each question from the top down, and so repeats the lower concepts for each higher one. When
//! every tuple of every concept is wanted, it is far quicker to table each concept once, from the bottom up.

use scale_core::{ConceptId, Domain, Feature, MAX_ARITY, Network, SceneId, Tuples, World};
use scale_eval::Evaluator;

use crate::Situation;
use crate::table::Table;
use crate::translate::Translation;
use crate::truth::Truth;

/// The most arguments of a concept that is tabled in every scene for its own sake.
const MAX_ROOT_ARITY: usize = 3;

/// A network, made ready for the scenes of one world.
pub(crate) struct Census<'a> {
    network: &'a Network,
    evaluator: Evaluator<'a>,
    translation: Translation<'a>,
}

impl<'a> Census<'a> {
    /// Prepares for questions about `concepts`.
    pub fn new(network: &'a Network, world: &'a World, concepts: impl Iterator<Item = ConceptId>) -> Census<'a> {
        let roots = concepts.filter(|&id| network[id].arity() <= MAX_ROOT_ARITY);
        Census { network, evaluator: Evaluator::new(world), translation: Translation::new(network, world, roots) }
    }

    /// Tables for one thread.
    pub fn tabulator(&self) -> Tabulator<'_> {
        let tables = Truth::new(&self.translation.theory, self.evaluator.world());
        Tabulator { census: self, tables, spare: Table::default() }
    }

    /// Adds the solutions of a feature in one scene to a table, by asking the evaluator.
    fn solve(&self, feature: &Feature, domains: &[Domain], scene: SceneId, table: &mut Table) {
        let situation = Situation { world: self.evaluator.world(), scene };
        let bound = Tuples { scenes: vec![scene], places: Vec::new() };
        let found = self.evaluator.solve(self.network, feature, true, &bound, domains).tuples;
        let tuples = (0..found.len()).filter_map(|row| situation.places(found.places.iter().map(|place| place[row])));
        tuples.for_each(|args| table.insert(&args));
    }
}

/// The tables of a census in one scene after another.
pub(crate) struct Tabulator<'a> {
    census: &'a Census<'a>,
    tables: Truth<'a>,
    spare: Table,
}

impl Tabulator<'_> {
    /// Moves to a scene.
    pub fn load(&mut self, scene: SceneId) {
        let anything = [const { Domain::Anything }; MAX_ARITY];
        let census = self.census;
        self.tables
            .load_with(scene, &mut |feature, table| census.solve(feature, &anything[..table.arity()], scene, table));
    }

    /// A table that is right about a concept on the tuples within `domains`.
    pub fn table(&mut self, concept: ConceptId, domains: &[Domain]) -> &Table {
        if let Some(&node) = self.census.translation.nodes.get(&concept) {
            return self.tables.table(node);
        }
        let situation = self.tables.situation();
        self.spare.reset(domains.len(), situation.objects().len());
        self.census.solve(
            &Feature::concept(concept, 0..domains.len() as u8),
            domains,
            situation.scene,
            &mut self.spare,
        );
        &self.spare
    }
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;
    use scale_core::{Comparison, Concept, Input, Property, Quantity, Scene, Unit, Value, Var};

    use super::*;

    fn scene(number: usize, rng: &mut ChaCha8Rng) -> Scene {
        let mut scene = Scene::new(format!("s{number}"));
        scene.attributes.set("size", rng.random_range(0..3));
        for name in 0..rng.random_range(1..7) {
            let object = scene.object(format!("o{name}"));
            object.set("type", *["cat", "dog"].choose(rng).unwrap()).set("weight", rng.random_range(0..4) as f64 / 2.0);
            object.set("mixed", [Value::from(1), "one".into(), true.into()].choose(rng).unwrap().clone());
            if rng.random_bool(0.8) {
                object.set("size", rng.random_range(0..4));
            }
        }
        scene
    }

    fn feature(network: &Network, vars: &[Var], rng: &mut ChaCha8Rng) -> Feature {
        let [a, b] = [(); 2].map(|()| match (vars.choose(rng), rng.random_range(0..8)) {
            (None, _) | (_, 0) => Property::Scene("size".into()),
            (Some(&var), 1) => Property::Identity(var),
            (Some(&var), roll) => Property::Attribute(var, ["mixed", "weight", "size"][roll.min(4) - 2].into()),
        });
        let comparison = *[Comparison::AtLeast, Comparison::AtMost, Comparison::Equal].choose(rng).unwrap();
        match rng.random_range(0..10) {
            0 => Feature::Is(a, [Value::from(1), "one".into(), "o1".into(), true.into()].choose(rng).unwrap().clone()),
            1 => Feature::Same(a, b),
            2 => Feature::Compare(vec![(1, Quantity::Number(a)), (-1, Quantity::Number(b))], comparison, 1.into()),
            3 => Feature::Compare(vec![(rng.random_range(1..3), Quantity::Distance(a, b))], comparison, 2.into()),
            4..6 if !vars.contains(&Var::Local(0)) => {
                let domain = if rng.random() { Domain::Objects } else { Domain::Type("cat".into()) };
                Feature::exists(vec![domain], feature(network, &[vars, &[Var::Local(0)]].concat(), rng), rng.random())
            }
            _ if vars.is_empty() || network.concepts.is_empty() => Feature::Unknown(a),
            _ => {
                let id = ConceptId(rng.random_range(0..network.concepts.len() as u32));
                let terms = (0..network[id].arity()).map(|_| *vars.choose(rng).unwrap());
                Feature::atom(scale_core::Predicate::Concept(id), terms)
            }
        }
    }

    #[test]
    fn tables_agree_with_the_evaluator_on_random_networks() {
        for mut rng in (0..150).map(ChaCha8Rng::seed_from_u64) {
            let world = crate::world_of((0..4).map(|number| scene(number, &mut rng))).unwrap();
            let mut network = Network::default();
            for number in 0..8 {
                let vars: Vec<Var> = (0..rng.random_range(0..5)).map(Var::Arg).collect();
                let input = |_| Input {
                    feature: feature(&network, &vars, &mut rng),
                    weight: rng.random_range(1..4) * [1, -1][rng.random_range(0..2)],
                };
                let mut unit = Unit { inputs: (0..1 + number % 5).map(input).collect(), threshold: 0 };
                unit.threshold = rng.random_range(unit.lowest_sum() + 1..=unit.highest_sum());
                network.push(Concept::new(format!("c{number}"), vec![Domain::Objects; vars.len()], unit));
            }
            let census = Census::new(&network, &world, network.ids());
            let mut tabulator = census.tabulator();
            for (scene, id) in (0..4).flat_map(|scene| network.ids().map(move |id| (scene, id))) {
                let (domains, mut expected) = (&network[id].domains, Table::default());
                expected.reset(domains.len(), world.objects(scene).len());
                census.solve(&Feature::concept(id, 0..domains.len() as u8), domains, scene, &mut expected);
                tabulator.load(scene);
                let found = tabulator.table(id, domains);
                assert_eq!([found.count(), found.count_shared(&expected)], [expected.count(); 2], "{:?}", network[id]);
            }
        }
    }
}
