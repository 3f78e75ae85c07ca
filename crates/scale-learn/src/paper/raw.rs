//! The raw inputs of a predicate: the attributes of its arguments and of the scene, and the given facts.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use scale_core::{Code, Column, Comparison, Domain, Feature, Number, Property, Quantity, Tuples, Value, Var};
use scale_core::{UNKNOWN, World};

use super::Mappings;
use super::candidates::{Signature, facts};

/// The most values of one category that get an input: the commonest.
const MAX_CATEGORIES: usize = 64;

/// The number of thresholds that stand for a number that cannot be weighed as it is.
const THRESHOLDS: usize = 16;

/// Numbers are weighed as they are while half their range lies within this factor of 1, so that sums stay exact.
const MAX_HALF_RANGE: f64 = 65536.0;

/// One input of a perceptron.
#[derive(Clone, Debug)]
pub enum Source {
    Test(Feature),
    Number(Scalar),
}

/// A numeric attribute, and where its values lie.
#[derive(Clone, Debug)]
pub struct Scalar {
    pub property: Property,
    pub middle: f64,
    pub half_range: f64,
    pub whole: bool,
}

/// The inputs that a predicate starts with. `tuples` are some of its examples.
pub fn sources(world: &World, domains: &[Domain], tuples: &Tuples) -> Vec<Source> {
    let mut sources = Vec::new();
    for ((at, domain), given) in (0..).zip(domains).zip(&tuples.places) {
        let mut objects: Vec<u32> = world.members(domain).ones().map(|object| object as u32).collect();
        if *domain == Domain::Anything {
            objects.clone_from(given);
            sources.extend(encode(Property::Identity(Var::Arg(at)), world.names(), &objects));
        }
        for (name, column) in world.attributes() {
            sources.extend(encode(Property::Attribute(Var::Arg(at), name.clone()), column, &objects));
        }
    }
    let scenes: Vec<u32> = (0..world.scene_count() as u32).collect();
    for (name, column) in world.scene_attributes() {
        sources.extend(encode(Property::Scene(name.clone()), column, &scenes));
    }
    let pairs = (0..).zip(domains).tuple_combinations().filter(|((_, a), (_, b))| a.meets(b));
    sources.extend(pairs.map(|((a, _), (b, _))| Source::Test(Feature::identical(Var::Arg(a), Var::Arg(b)))));
    let mapped = |fact: Signature| fact.features(domains, Mappings::Injective);
    sources.extend(facts(world).flat_map(mapped).map(Source::Test));
    sources
}

/// The inputs for one property, from its values on `rows`. A constant one has none.
fn encode(property: Property, column: &Column, rows: &[u32]) -> Vec<Source> {
    let mut counts = FxHashMap::<Code, usize>::default();
    rows.iter().for_each(|&row| *counts.entry(column.code(row)).or_default() += 1);
    if counts.len() < 2 {
        return Vec::new();
    }
    let numbers: Vec<Number> = counts.keys().filter_map(|&code| column.decode_number(code)).sorted().collect();
    if let Some(scalar) = scalar(&property, &numbers).filter(|_| numbers.len() == counts.len()) {
        return vec![Source::Number(scalar)];
    }
    let at_least = |&bound| Feature::Compare(vec![(1, Quantity::Number(property.clone()))], Comparison::AtLeast, bound);
    let thresholds = numbers.iter().step_by(numbers.len().div_ceil(THRESHOLDS).max(1)).map(at_least);
    let commonest = counts.iter().sorted_by_key(|&(&code, &count)| (std::cmp::Reverse(count), code));
    let values = commonest.filter_map(|(&code, _)| column.decode(code));
    let categories = values.filter(|value| value.number().is_none() && *value != Value::Boolean(false));
    let categories = categories.take(MAX_CATEGORIES).map(|value| Feature::Is(property.clone(), value));
    let unknown = counts.contains_key(&UNKNOWN).then(|| Feature::Unknown(property.clone()));
    thresholds.chain(categories).chain(unknown).map(Source::Test).collect()
}

fn scalar(property: &Property, sorted: &[Number]) -> Option<Scalar> {
    let (low, high) = (sorted.first()?.to_f64(), sorted.last()?.to_f64());
    let (middle, half_range) = (low.midpoint(high), (high - low) / 2.0);
    let whole = sorted.iter().all(|number| matches!(number, Number::Whole(_)));
    let fits = (MAX_HALF_RANGE.recip()..=MAX_HALF_RANGE).contains(&half_range) && middle.abs() / half_range < 4096.0;
    fits.then(|| Scalar { property: property.clone(), middle, half_range, whole })
}
