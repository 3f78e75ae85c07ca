//! One perceptron on one set of inputs, and the unit that answers exactly as it does.

use itertools::{Either, Itertools};
use rustc_hash::FxHashMap;
use scale_core::{Bits, Comparison, Evaluate, Feature, Input, Number, Property, Quantity, Unit};
use scale_ltu::{Limits, Perceptron, Verdict};

use super::raw::{Scalar, Source};

/// How finely real numbers are scaled up, since an update rounds them.
const REAL_STEPS: f64 = 1024.0;

/// A perceptron in training. Its weights are those of the tests, then of the numbers, then the bias.
///
/// A test that holds has the value `scale`, and a number is centred and stretched to about ±`scale`, by whole factors.
pub struct Attempt {
    tests: Vec<Feature>,
    numbers: Vec<Stretched>,
    scale: i64,
    perceptron: Perceptron,
}

/// A number as the perceptron sees it: `gain` × value − `shift`.
struct Stretched {
    scalar: Scalar,
    gain: i64,
    shift: i64,
}

/// The values of an attempt's inputs on one batch, a row an example.
pub struct Rows {
    words: usize,
    tests: Vec<u64>,
    /// An unknown number is NaN.
    numbers: Vec<f64>,
}

/// The values of numeric properties on one batch, kept from one attempt to the next.
pub type Numbers = FxHashMap<Property, Vec<f64>>;

impl Attempt {
    pub fn new<'a>(sources: impl Iterator<Item = &'a Source>, limits: &dyn Fn(usize) -> Limits) -> Attempt {
        let (tests, scalars): (Vec<_>, Vec<_>) = sources.cloned().partition_map(|source| match source {
            Source::Test(feature) => Either::Left(feature),
            Source::Number(scalar) => Either::Right(scalar),
        });
        let reach = |scalar: &Scalar| scalar.half_range.max(if scalar.whole { 1.0 } else { REAL_STEPS });
        let scale = scalars.iter().map(reach).fold(1.0, f64::max).ceil();
        let stretch = |scalar: Scalar| {
            let gain = (scale / scalar.half_range).round();
            Stretched { gain: gain as i64, shift: (gain * scalar.middle).round() as i64, scalar }
        };
        let width = tests.len() + scalars.len();
        let (numbers, perceptron) =
            (scalars.into_iter().map(stretch).collect(), Perceptron::new(width + 1, limits(width)));
        Attempt { tests, numbers, scale: scale as i64, perceptron }
    }

    /// The number of inputs.
    pub fn width(&self) -> usize {
        self.tests.len() + self.numbers.len()
    }

    /// Evaluates its inputs on the `len` examples of a batch.
    pub fn rows(&self, columns: &mut impl Evaluate, known: &mut Numbers, len: usize) -> Rows {
        let words = self.tests.len().div_ceil(64);
        let mut tests = vec![0; len.next_multiple_of(64) * words];
        for (word, features) in self.tests.chunks(64).enumerate() {
            let columns = features.iter().map(|feature| columns.column(feature)).collect_vec();
            for block in 0..len.div_ceil(64) {
                let mut square = std::array::from_fn(|at| columns.get(at).map_or(0, |column| column.words()[block]));
                Bits::transpose(&mut square);
                (block * 64..).zip(square).for_each(|(row, bits)| tests[row * words + word] = bits);
            }
        }
        let mut numbers = vec![0.0; len * self.numbers.len()];
        for (at, number) in self.numbers.iter().enumerate() {
            let floats =
                |sums: Vec<Option<Number>>| sums.iter().map(|sum| sum.map_or(f64::NAN, Number::to_f64)).collect();
            let values = known.entry(number.scalar.property.clone());
            let values = values.or_insert_with(|| floats(columns.sum(&[(1, number.quantity())])));
            for (cells, value) in numbers.chunks_exact_mut(self.numbers.len()).zip(values) {
                cells[at] = number.gain as f64 * *value - number.shift as f64;
            }
        }
        Rows { words, tests, numbers }
    }

    /// Trains on one example, unless a number is unknown there: no weights could then make the unit true.
    #[inline]
    pub fn train(&mut self, rows: &Rows, row: usize, label: bool) -> Verdict {
        let (first, count, scale) = (self.tests.len(), self.numbers.len(), self.scale as f64);
        let numbers = &rows.numbers[row * count..][..count];
        if numbers.iter().any(|number| number.is_nan()) {
            return Verdict::Training;
        }
        let words = rows.tests[row * rows.words..][..rows.words].iter().enumerate();
        let tests = words.flat_map(|(at, &word)| ones(word).map(move |bit| (at * 64 + bit, scale)));
        let numbers = numbers.iter().enumerate().map(|(at, &number)| (first + at, number));
        self.perceptron.train(tests.chain(numbers).chain([(first + count, scale)]), label)
    }

    /// The longest streak of right answers so far.
    pub fn best_streak(&self) -> u64 {
        self.perceptron.best().0
    }

    /// The unit that made the longest streak.
    pub fn best(&self) -> Unit {
        self.unit(self.perceptron.best().1)
    }

    /// The unit that answers as the perceptron now does.
    pub fn current(&self) -> Unit {
        self.unit(self.perceptron.weights())
    }

    fn unit(&self, weights: &[i64]) -> Unit {
        let (of_tests, rest) = weights.split_at(self.tests.len());
        let tests = of_tests.iter().zip(&self.tests).filter(|(w, _)| **w != 0).map(|(w, test)| (w * self.scale, test));
        let numbers = rest.iter().copied().zip(&self.numbers).filter(|(weight, _)| *weight != 0).collect_vec();
        let shifts: i64 = numbers.iter().map(|(weight, number)| weight * number.shift).sum();
        let terms = numbers.iter().map(|(weight, number)| (weight * number.gain, number.quantity()));
        let terms =
            terms.chain(tests.clone().map(|(w, test)| (w, Quantity::Truth(Box::new(test.clone()))))).collect_vec();
        // A sum of whole terms is a multiple of their common factor, so that can be divided out of both sides.
        let whole = numbers.iter().all(|(_, number)| number.scalar.whole);
        let factor = if whole { terms.iter().fold(0, |factor, (w, _)| gcd(factor, w.abs())).max(1) } else { 1 };
        let threshold = (shifts - rest[self.numbers.len()] * self.scale).div_euclid(factor) + 1;
        if numbers.is_empty() {
            let input = |(w, test): (i64, &Feature)| Input { feature: test.clone(), weight: (w / factor) as i32 };
            return Unit { inputs: tests.map(input).collect(), threshold };
        }
        let sum = terms.into_iter().map(|(weight, quantity)| (weight / factor, quantity)).collect();
        Unit::all([(Feature::Compare(sum, Comparison::AtLeast, threshold.into()), true)])
    }
}

impl Stretched {
    fn quantity(&self) -> Quantity {
        Quantity::Number(self.scalar.property.clone())
    }
}

#[inline]
fn ones(mut word: u64) -> impl Iterator<Item = usize> + Clone {
    (0..word.count_ones()).map(move |_| {
        let bit = word.trailing_zeros() as usize;
        word &= word - 1;
        bit
    })
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use scale_core::{DataBuilder, Domain, Network, Scene};
    use scale_eval::{Evaluator, Frame};

    use super::*;

    /// Random labels keep the weights moving. A streak grows exactly when the perceptron's answer is the label.
    #[test]
    fn the_saved_unit_answers_as_the_perceptron_does() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        for attributes in [&["kind"][..], &["kind", "small", "year"], &["real", "small", "stamp", "gappy", "wide"]] {
            let (mut scene, mut builder) = (Scene::new("s"), DataBuilder::new());
            for at in 0..150 {
                let object = scene.object(format!("o{at}"));
                object.set("kind", format!("k{}", rng.random_range(0..70))).set("small", rng.random_range(0..4));
                object.set("year", rng.random_range(1900..2030)).set("real", rng.random_range(-0.01..0.02));
                object.set("stamp", (1 << 60) + rng.random_range(0..99i64)).set("wide", rng.random_range(0..100_000));
                object.set(if at % 3 == 0 { "other" } else { "gappy" }, at);
                object.0.retain(|name, _| attributes.contains(&&**name));
                builder.example("c", "s", [format!("o{at}")], rng.random::<bool>());
            }
            builder.scene(scene);
            let data = builder.finish().unwrap();
            let (examples, network) = (&data.concepts[0], Network::default());
            let sources = super::super::raw::sources(&data.world, &[Domain::Objects], &examples.tuples);
            let mut attempt = Attempt::new(sources.iter(), &Limits::thesis);
            let (evaluator, mut frame) = (Evaluator::new(&data.world), Frame::new(examples.tuples.clone()));
            let mut columns = evaluator.columns(&network, &mut frame);
            let rows = attempt.rows(&mut columns, &mut Numbers::default(), examples.len());
            for row in (0..600).map(|_| rng.random_range(0..examples.len())) {
                let (saved, label) = (columns.unit(&attempt.current()).get(row), examples.labels[row] == 1);
                attempt.train(&rows, row, label);
                assert_eq!(attempt.perceptron.streak() > 0, saved == label, "{attributes:?}");
            }
        }
    }
}
