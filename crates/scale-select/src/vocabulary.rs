//! What can be said of a concept's arguments from attributes alone.

use itertools::Itertools;
use scale_core::{Code, Column, Domain, Feature, Property, Quantity, Tuples, UNKNOWN, Value, Var, World};

use crate::Proposal;

/// The most values of one category that are tested, the commonest first.
const MOST_VALUES: usize = 128;
/// The most pairs of different attributes that are compared.
const MOST_PAIRS: usize = 96;

/// How far to look. Each level is offered only to concepts that the levels before it did not settle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Attributes, comparisons of one attribute between arguments, and facts and concepts over the arguments.
    Direct,
    /// ∃ and ∀, repeated arguments, named objects, distances and comparisons of different attributes.
    Quantified,
    /// Counts, and arithmetic over three or four numbers.
    Derived,
}

impl Level {
    /// Every level, in order.
    pub const ALL: [Level; 3] = [Level::Direct, Level::Quantified, Level::Derived];
}

/// What one property is like on a concept's examples.
#[derive(Clone, Debug)]
pub(crate) struct Profile {
    pub property: Property,
    /// Its booleans and categories that are worth a test.
    values: Vec<Value>,
    /// The number of distinct booleans and categories.
    variety: usize,
    /// The least and the greatest of its numbers, if there are several.
    pub range: Option<(f64, f64)>,
    sometimes_unknown: bool,
}

impl Profile {
    pub fn new(property: Property, column: &Column, rows: &[u32]) -> Option<Profile> {
        let mut counts: Vec<(Code, usize)> = if column.code_count() <= 4 * rows.len() + 64 {
            let mut counts = vec![0; column.code_count()];
            rows.iter().for_each(|&row| counts[column.code(row) as usize] += 1);
            (0..).zip(counts).filter(|(_, count)| *count > 0).collect()
        } else {
            rows.iter().map(|&row| column.code(row)).sorted_unstable().dedup_with_count().map(|(n, c)| (c, n)).collect()
        };
        let sometimes_unknown = counts.first()?.0 == UNKNOWN;
        counts.retain(|(code, _)| *code != UNKNOWN);
        let (numbers, mut others): (Vec<_>, Vec<_>) = counts.iter().partition(|c| column.number_codes().contains(&c.0));
        let float = |end: Option<&(Code, usize)>| Some(column.decode_number(end?.0)?.to_f64());
        let range = float(numbers.first()).zip(float(numbers.last())).filter(|_| numbers.len() > 1);
        let variety = others.len();
        // A value seen once, as in a column of identifiers, could only name its own example.
        others.retain(|&(code, count)| (count > 1 || variety <= 4) && (code != 1 || sometimes_unknown || variety > 2));
        others.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let values = others.iter().take(MOST_VALUES).sorted().filter_map(|(code, _)| column.decode(*code)).collect();
        (!counts.is_empty()).then_some(Profile { property, values, variety, range, sometimes_unknown })
    }

    fn is_identity(&self) -> bool {
        matches!(self.property, Property::Identity(_))
    }

    pub fn is_boolean(&self) -> bool {
        self.range.is_none() && self.variety <= 2 && self.values.iter().all(|value| matches!(value, Value::Boolean(_)))
    }

    fn is_like(&self, other: &Profile) -> bool {
        self.property.rename(&|_| Var::Arg(0)) == other.property.rename(&|_| Var::Arg(0))
    }

    pub fn number(&self) -> Quantity {
        Quantity::Number(self.property.clone())
    }

    /// Tests of this property alone.
    pub fn tests(&self) -> impl Iterator<Item = Proposal> {
        let bits = 0.5 + (self.variety as f64 / 8.0).log2().max(0.0) + if self.is_identity() { 3.0 } else { 0.0 };
        let is = self.values.iter().map(move |value| {
            let false_bit = if *value == Value::Boolean(false) { 0.5 } else { 0.0 };
            Proposal::Feature(Feature::Is(self.property.clone(), value.clone()), bits + false_bit)
        });
        let unknown = self.sometimes_unknown.then(|| Proposal::Feature(Feature::Unknown(self.property.clone()), 1.5));
        is.chain(unknown).chain(self.range.map(|_| Proposal::Scale(vec![(1, self.number())], 0.5)))
    }

    /// Comparisons with the same attribute of another argument.
    pub fn comparisons(&self, other: &Profile) -> impl Iterator<Item = Proposal> + use<> {
        let same = Feature::Same(self.property.clone(), other.property.clone());
        let bits = if self.is_identity() { -0.2 } else { 1.0 };
        let numeric = self.range.is_some() && other.range.is_some();
        let difference = numeric.then(|| Proposal::Scale(vec![(1, other.number()), (-1, self.number())], 1.0));
        [Proposal::Feature(same, bits)].into_iter().chain(difference)
    }
}

/// The attributes of a concept's arguments and scenes, from which it proposes tests.
#[derive(Clone, Debug)]
pub struct Vocabulary {
    /// What each argument ranges over.
    pub domains: Vec<Domain>,
    pub(crate) profiles: Vec<Profile>,
}

impl Vocabulary {
    /// Looks over the objects in some tuples.
    pub fn new(world: &World, tuples: &Tuples) -> Vocabulary {
        let domains: Vec<Domain> = tuples.places.iter().map(|place| world.common_domain(place)).collect();
        let mut profiles = Vec::new();
        for ((var, objects), domain) in (0..).map(Var::Arg).zip(&tuples.places).zip(&domains) {
            let attributes = world.attributes().iter().map(|(name, c)| (Property::Attribute(var, name.clone()), c));
            profiles.extend(attributes.filter_map(|(property, column)| Profile::new(property, column, objects)));
            // An object's name may be a number, but only a value's is a quantity.
            let identity = Profile::new(Property::Identity(var), world.names(), objects);
            profiles.extend(identity.map(|p| Profile { range: p.range.filter(|_| *domain == Domain::Anything), ..p }));
        }
        let own = world.scene_attributes().iter();
        profiles.extend(own.filter_map(|(name, c)| Profile::new(Property::Scene(name.clone()), c, &tuples.scenes)));
        Vocabulary { domains, profiles }
    }

    /// The tests that belong to one level.
    pub fn proposals(&self, level: Level) -> Vec<Proposal> {
        let (names, attributes): (Vec<&Profile>, Vec<&Profile>) = self.profiles.iter().partition(|p| p.is_identity());
        let (values, names): (Vec<&Profile>, Vec<&Profile>) = names.into_iter().partition(|p| p.range.is_some());
        match level {
            Level::Direct => {
                let compared = self.alike().into_iter().filter(|(a, _)| !a.is_boolean());
                let tests = attributes.into_iter().chain(values).flat_map(Profile::tests);
                tests.chain(compared.flat_map(|(a, b)| a.comparisons(b))).collect()
            }
            Level::Quantified => {
                let booleans = self.alike().into_iter().filter(|(a, _)| a.is_boolean()).take(MOST_PAIRS);
                let distances = self.distances().map(|distance| Proposal::Scale(vec![(1, distance)], 2.0));
                (names.into_iter().flat_map(Profile::tests))
                    .chain(booleans.flat_map(|(a, b)| a.comparisons(b)))
                    .chain(distances)
                    .chain(self.unlike())
                    .chain(self.slopes())
                    .chain(self.totals())
                    .collect()
            }
            Level::Derived => self.betweens().chain(self.distance_sums()).chain(self.mapping_counts()).collect(),
        }
    }

    /// The profiles, those of one attribute together.
    fn sorted(&self) -> Vec<&Profile> {
        self.profiles.iter().sorted_by_cached_key(|profile| profile.property.rename(&|_| Var::Arg(0))).collect()
    }

    /// The pairs of one attribute of two arguments.
    fn alike(&self) -> Vec<(&Profile, &Profile)> {
        let sorted = self.sorted();
        let groups = sorted.chunk_by(|a, b| a.is_like(b));
        groups.flat_map(|group| group.iter().copied().tuple_combinations()).collect()
    }

    fn numeric_pairs(&self) -> impl Iterator<Item = (&Profile, &Profile)> + Clone {
        self.alike().into_iter().filter(|(a, b)| a.range.is_some() && b.range.is_some())
    }

    fn distances(&self) -> impl Iterator<Item = Quantity> + Clone {
        self.numeric_pairs().map(|(a, b)| Quantity::Distance(a.property.clone(), b.property.clone()))
    }

    /// Comparisons of different attributes whose values overlap, if there are not too many.
    fn unlike(&self) -> Vec<Proposal> {
        let plain = self.profiles.iter().filter(|p| !p.is_boolean() && (!p.is_identity() || p.range.is_some()));
        let compare = |(a, b): (&Profile, &Profile)| match (a.range, b.range) {
            (Some(x), Some(y)) if x.0 < y.1 && y.0 < x.1 || x == y => {
                let difference = Proposal::Scale(vec![(1, b.number()), (-1, a.number())], 4.0);
                vec![difference, Proposal::Feature(Feature::Same(a.property.clone(), b.property.clone()), 3.0)]
            }
            _ if a.values.iter().filter(|value| b.values.contains(value)).count() > 1 => {
                vec![Proposal::Feature(Feature::Same(a.property.clone(), b.property.clone()), 3.0)]
            }
            _ => Vec::new(),
        };
        let pairs = plain.tuple_combinations().filter(|(a, b): &(&Profile, &Profile)| !a.is_like(b));
        let found: Vec<_> = pairs.map(compare).filter(|found| !found.is_empty()).take(MOST_PAIRS + 1).collect();
        if found.len() > MOST_PAIRS { Vec::new() } else { found.concat() }
    }

    /// Two differences between the same two arguments.
    fn quadruples(&self) -> impl Iterator<Item = [&Profile; 4]> {
        let pairs = self.numeric_pairs().take(MOST_PAIRS).tuple_combinations().map(|((a, b), (c, d))| [a, b, c, d]);
        let parallel =
            pairs.filter(|[a, b, c, d]| a.property.var() == c.property.var() && b.property.var() == d.property.var());
        parallel.take(MOST_PAIRS / 4)
    }

    /// The sum and the difference of two differences.
    fn slopes(&self) -> impl Iterator<Item = Proposal> {
        self.quadruples().flat_map(|[a, b, c, d]| {
            let sum = |sign: i64| vec![(1, b.number()), (-1, a.number()), (sign, d.number()), (-sign, c.number())];
            [1, -1].map(|sign| Proposal::Scale(sum(sign), 4.0))
        })
    }

    /// The total of one attribute over all the arguments, and over two of three.
    fn totals(&self) -> Vec<Proposal> {
        let numeric: Vec<&Profile> = self.sorted().into_iter().filter(|profile| profile.range.is_some()).collect();
        let groups = numeric.chunk_by(|a, b| a.is_like(b)).filter(|group| group.len() > 1);
        let parts = groups.flat_map(|group| {
            let pairs = group.iter().copied().combinations(2).filter(|_| group.len() == 3);
            pairs.chain([group.to_vec()])
        });
        parts
            .take(MOST_PAIRS / 4)
            .map(|part| Proposal::Scale(part.iter().map(|profile| (1, profile.number())).collect(), 3.0))
            .collect()
    }

    /// The sum and the difference of two distances.
    fn distance_sums(&self) -> impl Iterator<Item = Proposal> {
        self.quadruples().flat_map(|four| {
            let [a, b, c, d] = four.map(|profile| profile.property.clone());
            let sum = |sign| {
                vec![(1, Quantity::Distance(a.clone(), b.clone())), (sign, Quantity::Distance(c.clone(), d.clone()))]
            };
            [1, -1].map(|sign| Proposal::Scale(sum(sign), 4.0))
        })
    }

    fn betweens(&self) -> impl Iterator<Item = Proposal> {
        let outer = self.numeric_pairs().flat_map(|(a, c)| self.profiles.iter().map(move |b| [a, b, c]));
        let inner = outer.filter(|[a, b, c]| b.is_like(a) && b.property != a.property && b.property != c.property);
        inner
            .take(MOST_PAIRS)
            .map(|three| Proposal::Feature(Feature::Between(three.map(|p| p.property.clone()).into()), 3.0))
    }

    /// From three arguments up: how many of them pass a test, and how many pairs of them.
    fn mapping_counts(&self) -> impl Iterator<Item = Proposal> {
        let among: Vec<Var> = (0..self.domains.len() as u8).map(Var::Arg).collect();
        let firsts = self.profiles.iter().filter(|p| self.domains.len() > 2 && p.property.var() == Some(Var::Arg(0)));
        let bodies = firsts.filter(|profile| !profile.is_identity()).flat_map(|profile| {
            let (first, second) = (&profile.property, profile.property.rename(&|_| Var::Arg(1)));
            let mut bodies: Vec<(u8, Feature)> = vec![(2, Feature::Same(first.clone(), second.clone()))];
            bodies.extend(profile.values.iter().take(16).map(|value| (1, Feature::Is(first.clone(), value.clone()))));
            if let Some((low, high)) = profile.range.filter(|(low, high)| high - low <= 24.0 && low.fract() == 0.0) {
                let difference = vec![(1, Quantity::Number(second)), (-1, profile.number())];
                for step in 1..=(high - low) as i64 {
                    let at_least =
                        |sum, bound: i64| Feature::Compare(sum, scale_core::Comparison::AtLeast, bound.into());
                    bodies.push((1, at_least(vec![(1, profile.number())], low as i64 + step)));
                    bodies.push((2, at_least(difference.clone(), step)));
                }
            }
            bodies
        });
        bodies.take(MOST_PAIRS).map(move |(arity, body)| {
            Proposal::Scale(vec![(1, Quantity::Mappings { body: body.into(), arity, among: among.clone() })], 5.0)
        })
    }
}
