//! Seeded random worlds and networks that use every kind of feature.

use std::sync::Arc;

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use scale_core::*;

/// The facts and their arities. No world has the last.
const FACTS: [(&str, usize); 7] =
    [("edge", 2), ("link", 2), ("edge", 2), ("mark", 1), ("rate", 2), ("triple", 3), ("absent", 2)];
const NUMERIC: [&str; 5] = ["size", "size", "rank", "weight", "mixed"];
const OTHER: [&str; 5] = ["colour", "flag", "type", "time", "absent"];

/// About how many tests a feature may cost the slow twin on one tuple.
const BUDGET: usize = 6000;

pub struct Random {
    rng: ChaCha8Rng,
    /// The most objects in a scene.
    size: usize,
    /// What one answer of each concept costs.
    costs: Vec<usize>,
    pub network: Network,
    pub world: Arc<World>,
}

impl Random {
    /// A world with scenes of up to `size` objects, and a network of `concepts` concepts.
    pub fn new(seed: u64, size: usize, concepts: usize) -> Random {
        let (network, world) = Default::default();
        let mut random = Random { rng: ChaCha8Rng::seed_from_u64(seed), size, costs: Vec::new(), network, world };
        let mut builder = DataBuilder::new();
        let (alike, count) = (random.rng.random_bool(0.3), random.rng.random_range(1..5));
        for at in 0..count {
            let objects = if at == 0 || alike { size } else { random.below(size + 1) * random.below(4).min(1) };
            builder.scene(random.scene(format!("s{at}"), objects, alike));
        }
        random.world = builder.finish().unwrap().world;
        (0..concepts).for_each(|_| random.concept());
        random
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.rng.random_range(0..end)
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items.choose(&mut self.rng).unwrap().clone()
    }

    /// Scenes that are `alike` share their objects, types and ranks, as the squares of boards do.
    fn scene(&mut self, name: String, size: usize, alike: bool) -> Scene {
        let mut scene = Scene::new(name);
        for attribute in ["size", "flag"] {
            if self.below(4) > 0 {
                scene.attributes.set(attribute, self.value(attribute));
            }
        }
        for at in 0..size {
            let object = scene.object(format!("o{at}"));
            for attribute in ["size", "rank", "weight", "mixed", "colour", "flag", "type", "time"] {
                match attribute {
                    "rank" if alike => object.set(attribute, at as i64 % 5),
                    "type" if alike => object.set(attribute, ["cat", "dog"][at % 2]),
                    "rank" => object.set(attribute, self.value(attribute)),
                    _ if self.below(6) > 0 => object.set(attribute, self.value(attribute)),
                    _ => object,
                };
            }
        }
        for (fact, arity) in FACTS.into_iter().filter(|fact| size > 0 && fact.0 != "absent") {
            for _ in 0..self.below(size + 1) {
                let mut args: Vec<Value> = (0..arity).map(|_| format!("o{}", self.below(size)).into()).collect();
                if fact == "rate" && !alike {
                    args[1] = self.pick(&[1.into(), 2.into(), 2.5.into(), "high".into()]);
                }
                scene.fact(fact, args);
            }
        }
        scene
    }

    fn value(&mut self, attribute: &str) -> Value {
        let small = self.rng.random_range(-1..4i64);
        match attribute {
            "colour" => self.pick(&["red", "true", "o1"]).into(),
            "type" => self.pick(&["cat", "dog"]).into(),
            "flag" => (small > 1).into(),
            "weight" => (self.rng.random_range(-8..24) as f64 / self.pick(&[4.0, 10.0])).into(),
            "time" => (1_700_000_000_000_000_001 + small).into(),
            "mixed" => {
                let kind = self.pick(&["size", "weight", "colour", "flag"]);
                self.value(kind)
            }
            _ => small.into(),
        }
    }

    fn constant(&mut self) -> Value {
        self.pick(&["o0".into(), "o1".into(), "o5".into(), "high".into(), "nobody".into(), 2.into(), 2.5.into()])
    }

    pub fn domain(&mut self) -> Domain {
        match self.below(21) {
            0 => Domain::Type("unicorn".into()),
            1..7 => Domain::Type(self.pick(&["cat", "dog"]).into()),
            7..14 => Domain::Objects,
            _ => Domain::Anything,
        }
    }

    fn concept(&mut self) {
        let arity = self.pick(&[0, 1, 1, 2, 2, 2, 2, 3, 3, 4, 5]);
        let vars: Vec<Var> = (0..arity).map(Var::Arg).collect();
        let domains = vars.iter().map(|_| self.domain()).collect();
        let mut concept = Concept::new(format!("c{}", self.costs.len()), domains, self.unit(&vars));
        concept.invented = self.below(4) == 0;
        if self.below(6) == 0 {
            let mut units = vec![self.unit(&vars), self.unit(&vars), Unit::constant(false)];
            units.shuffle(&mut self.rng);
            units.truncate(2 + self.below(2));
            let values = ["low", "mid", "top"][..units.len()].iter().map(|&value| value.into()).collect();
            concept.definition = Definition::Choice(Choice { values, units });
        }
        self.costs.push(1 + concept.definition.features().map(|feature| self.cost(feature)).sum::<usize>());
        self.network.push(concept);
    }

    fn unit(&mut self, vars: &[Var]) -> Unit {
        let (count, relational) = (self.pick(&[0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 5]), self.below(2) == 0);
        let literal = |_| (self.affordable(vars, relational), self.below(5) > usize::from(!relational));
        let literals: Vec<(Feature, bool)> = (0..count).map(literal).collect();
        match self.below(8) {
            0..3 => Unit::all(literals),
            3..5 => Unit::any(literals),
            5 => Unit::at_least(2, literals),
            _ => {
                let mut unit = Unit::any(literals);
                unit.inputs.iter_mut().for_each(|input| input.weight *= self.rng.random_range(1..5));
                Unit { threshold: self.rng.random_range(unit.lowest_sum()..=unit.highest_sum() + 1), ..unit }
            }
        }
    }

    /// A feature that the slow twin can afford: if `relational`, an atom or a quantifier.
    pub fn affordable(&mut self, vars: &[Var], relational: bool) -> Feature {
        loop {
            let feature = self.feature(vars, true);
            if self.cost(&feature) <= BUDGET
                && (!relational || matches!(feature, Feature::Holds(_) | Feature::Exists(_)))
            {
                return feature;
            }
        }
    }

    fn feature(&mut self, vars: &[Var], may_quantify: bool) -> Feature {
        match self.below(if may_quantify { 20 } else { 15 }) {
            0..7 => Feature::Holds(self.atom(vars)),
            7 => match self.property(vars, false) {
                Property::Identity(var) => Feature::Is(Property::Identity(var), self.constant()),
                ref property @ (Property::Attribute(_, ref name) | Property::Scene(ref name)) => {
                    Feature::Is(property.clone(), self.value(name))
                }
            },
            8 => Feature::Unknown(self.property(vars, false)),
            9 => Feature::Same(self.property(vars, false), self.property(vars, false)),
            10 if !vars.is_empty() => {
                let (a, b) = (self.property(vars, false), self.pick(vars));
                Feature::Same(a.rename(&|_| b), a)
            }
            11 if !vars.is_empty() => Feature::identical(self.pick(vars), self.pick(vars)),
            12 => Feature::Between(Box::new([(); 3].map(|()| self.property(vars, true)))),
            15.. => Feature::Exists(self.quantified(vars)),
            _ => self.comparison(vars, may_quantify),
        }
    }

    fn comparison(&mut self, vars: &[Var], may_quantify: bool) -> Feature {
        let term = |this: &mut Random| (this.pick(&[1, 1, 1, -1, -1, 2, -3]), this.quantity(vars, may_quantify));
        let mut sum: Sum = (0..self.pick(&[1, 1, 2, 3])).map(|_| term(self)).collect();
        if !vars.is_empty() && self.below(4) == 0 {
            let name = self.pick(&["time", "rank", "weight"]);
            sum = [1, -1]
                .map(|weight| (weight, Quantity::Number(Property::Attribute(self.pick(vars), name.into()))))
                .into();
        }
        let bound = self.pick(&[0.0, 0.0, 1.0, 1.0, 2.0, -1.0, 0.5, 0.3, f64::MIN_POSITIVE]);
        let comparison = self.pick(&[Comparison::AtLeast, Comparison::AtMost, Comparison::Equal]);
        Feature::Compare(sum, comparison, Number::from_f64(bound))
    }

    fn quantity(&mut self, vars: &[Var], may_quantify: bool) -> Quantity {
        match self.below(7) {
            0 => Quantity::Distance(self.property(vars, true), self.property(vars, true)),
            1 => Quantity::Truth(Box::new(self.feature(vars, may_quantify))),
            2 if may_quantify => Quantity::Count(self.quantified(vars)),
            3 if !vars.is_empty() => {
                let among: Vec<Var> = (0..1 + self.below(4)).map(|_| self.pick(vars)).collect();
                let args: Vec<Var> = (0..=self.below(among.len().min(3)) as u8).map(Var::Arg).collect();
                Quantity::Mappings { body: Box::new(self.feature(&args, may_quantify)), arity: args.len() as u8, among }
            }
            _ => Quantity::Number(self.property(vars, true)),
        }
    }

    fn quantified(&mut self, vars: &[Var]) -> Box<Quantified> {
        let locals: Vec<Domain> = (0..self.pick(&[1, 1, 1, 2, 2, 3])).map(|_| self.domain()).collect();
        let inner: Vec<Var> = (0..locals.len() as u8).map(Var::Local).chain(vars.iter().copied()).collect();
        let body = if self.below(2) == 0 { Feature::Holds(self.atom(&inner)) } else { self.feature(&inner, false) };
        Box::new(Quantified { locals, body, sign: self.below(4) > 0 })
    }

    fn property(&mut self, vars: &[Var], numeric: bool) -> Property {
        let names = if numeric || self.below(2) == 0 { NUMERIC } else { OTHER };
        match self.below(10) {
            1 if !vars.is_empty() => Property::Identity(self.pick(vars)),
            2.. if !vars.is_empty() => Property::Attribute(self.pick(vars), self.pick(&names).into()),
            _ => Property::Scene(self.pick(&["size", "size", "flag", "absent"]).into()),
        }
    }

    /// An atom whose places mostly take distinct variables.
    fn atom(&mut self, vars: &[Var]) -> Atom {
        let (predicate, arity) = self.predicate();
        let mut unused = vars.to_vec();
        unused.shuffle(&mut self.rng);
        let term = |_| match self.below(12) {
            2.. if !unused.is_empty() => Term::Var(unused.remove(0)),
            1.. if !vars.is_empty() => Term::Var(self.pick(vars)),
            _ => Term::Constant(Box::new(self.constant())),
        };
        Atom { predicate, terms: (0..arity).map(term).collect() }
    }

    fn predicate(&mut self) -> (Predicate, usize) {
        let (mut predicate, mut arity) = if self.costs.is_empty() || self.below(5) < 2 {
            let (name, arity) = self.pick(&FACTS);
            (Predicate::Fact(name.into()), arity)
        } else {
            let id = ConceptId(self.below(self.costs.len()) as u32);
            let predicate = match self.network[id].definition.values().len() {
                0 => Predicate::Concept(id),
                values => Predicate::Chosen(id, self.below(values) as u32),
            };
            (predicate, self.network[id].arity())
        };
        if matches!(predicate, Predicate::Fact(_)) && self.below(30) == 0 {
            arity += 1;
        }
        while arity == 2 && self.below(6) == 0 {
            predicate = Predicate::Closure(Box::new(predicate));
        }
        (predicate, arity)
    }

    pub fn cost(&self, feature: &Feature) -> usize {
        let search = |q: &Quantified| (self.size + 4).pow(q.locals.len() as u32).saturating_mul(self.cost(&q.body));
        let quantity = |quantity: &Quantity| match quantity {
            Quantity::Count(quantified) => search(quantified),
            Quantity::Mappings { body, .. } => self.cost(body).saturating_mul(24),
            _ => quantity.body().map_or(1, |body| self.cost(body)),
        };
        match feature {
            Feature::Holds(atom) => self.predicate_cost(&atom.predicate),
            Feature::Exists(quantified) => search(quantified),
            Feature::Compare(sum, ..) => sum.iter().map(|term| quantity(&term.1)).fold(1, usize::saturating_add),
            _ => 1,
        }
    }

    /// The twin remembers closures, so they cost about one sweep of the scene.
    fn predicate_cost(&self, predicate: &Predicate) -> usize {
        match predicate {
            Predicate::Fact(_) => 1,
            Predicate::Concept(id) | Predicate::Chosen(id, _) => self.costs[id.index()],
            Predicate::Closure(step) if matches!(**step, Predicate::Fact(_)) => 4,
            Predicate::Closure(step) => self.predicate_cost(step).saturating_mul(self.size.pow(2) / 16 + 1),
        }
    }

    /// Up to `count` tuples, many of whose objects are linked by facts.
    pub fn tuples(&mut self, arity: usize, count: usize) -> Tuples {
        let (world, mut tuples) = (self.world.clone(), Tuples::new(arity));
        for _ in 0..count {
            let scene = self.below(world.scene_count()) as SceneId;
            let mut args: Vec<ObjectId> = Vec::new();
            while args.len() < arity && !world.objects(scene).is_empty() {
                let facts = |&o: &ObjectId| world.relations().values().flat_map(move |fact| fact.with(0, o).flatten());
                let linked: Vec<ObjectId> = args.iter().flat_map(facts).copied().collect();
                let any = self.rng.random_range(world.objects(scene));
                args.push(if linked.is_empty() || self.below(3) == 0 { any } else { self.pick(&linked) });
            }
            if args.len() == arity {
                tuples.push(scene, &args);
            }
        }
        tuples
    }
}
