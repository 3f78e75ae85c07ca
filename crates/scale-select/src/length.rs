//! Description length: the one measure by which definitions are compared.

use std::iter::Sum;
use std::ops::Add;
use std::sync::LazyLock;

/// The size of a definition or of a part of one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Length {
    /// The tests in it, counting those inside invented concepts. What each costs depends on how many were on offer.
    pub literals: u32,
    /// The bits that it takes beyond naming them: constants, quantifiers and weights.
    pub bits: f64,
}

impl Length {
    /// One test, with this many further bits.
    pub fn literal(bits: f64) -> Length {
        Length { literals: 1, bits }
    }

    /// No test, only bits.
    pub fn bits(bits: f64) -> Length {
        Length { literals: 0, bits }
    }

    /// What a unit's weights and threshold add. A conjunction or a disjunction adds next to nothing.
    pub fn of_weights(weights: impl Iterator<Item = i32>, threshold: i64) -> Length {
        let (mut bits, mut lowest, mut highest) = (0.0, 0, 0);
        for weight in weights.filter(|&weight| weight != 0) {
            bits += if weight < 0 { NEGATION } else { 0.0 };
            bits += if weight.abs() > 1 { 1.5 * f64::from(weight.abs()).log2() } else { 0.0 };
            (lowest, highest) = (lowest + i64::from(weight.min(0)), highest + i64::from(weight.max(0)));
        }
        let plain = threshold >= highest || threshold <= lowest + 1;
        Length::bits(if plain { bits } else { bits + ((highest - lowest) as f64).log2() })
    }
}

/// Makes `a = "x"` a little cheaper than `not a = "y"`.
pub(crate) const NEGATION: f64 = 0.4;

impl Add for Length {
    type Output = Length;

    fn add(self, other: Length) -> Length {
        Length { literals: self.literals + other.literals, bits: self.bits + other.bits }
    }
}

impl Sum for Length {
    fn sum<I: Iterator<Item = Length>>(lengths: I) -> Length {
        lengths.fold(Length::default(), Add::add)
    }
}

/// The price in bits of definitions and of their exceptions, for one set of examples.
#[derive(Clone, Copy, Debug)]
pub struct Prices {
    examples: usize,
    literal: f64,
    /// Below one where the examples are too few to pay full price for any rule.
    discount: f64,
    /// What the first exception costs extra, where other concepts have shown that the labels are clean.
    pub first_error: f64,
}

impl Prices {
    /// Prices for `examples` examples, of which `positives` are true, with `candidates` features on offer.
    pub fn new(examples: usize, positives: usize, candidates: usize) -> Prices {
        let literal = (2.0 * candidates.max(2) as f64).log2();
        let mut prices = Prices { examples, literal, discount: 1.0, first_error: 0.0 };
        let labels = log2_choose(examples, positives).max(if examples <= 64 { examples as f64 } else { 0.0 });
        prices.discount = if examples <= 64 { (labels / (4.5 * literal)).clamp(0.1, 1.0) } else { 1.0 };
        prices
    }

    /// Whether the examples are so few that a rule may fit them by chance.
    pub fn is_discounted(&self) -> bool {
        self.discount < 1.0
    }

    /// The price of a definition alone.
    pub fn of(&self, length: Length) -> f64 {
        (f64::from(length.literals) * self.literal + length.bits) * self.discount
    }

    /// The price of listing the examples that a definition gets wrong.
    pub fn exceptions(&self, errors: usize) -> f64 {
        if errors == 0 {
            return 0.0;
        }
        let past_half = errors.saturating_sub(self.examples / 2);
        let listed = log2_choose(self.examples, errors - past_half) + past_half as f64;
        listed + ((errors + 1) as f64).log2() + self.first_error
    }

    /// The price of a definition with its exceptions.
    pub fn total(&self, length: Length, errors: usize) -> f64 {
        self.of(length) + self.exceptions(errors)
    }
}

/// log₂ of the number of ways to choose `k` of `n`.
pub fn log2_choose(n: usize, k: usize) -> f64 {
    let factorial = |n: usize| match n as f64 {
        0.0 | 1.0 => 0.0,
        x => (x * x.ln() - x + 0.5 * (std::f64::consts::TAU * x).ln() + 1.0 / (12.0 * x)) / std::f64::consts::LN_2,
    };
    factorial(n) - factorial(k) - factorial(n - k)
}

/// Counts the bits needed for the labels of a set of examples, given only how many there are of each.
#[derive(Clone, Copy)]
pub struct Entropy(&'static [f32]);

impl Default for Entropy {
    fn default() -> Self {
        static TABLE: LazyLock<Vec<f32>> = LazyLock::new(|| (0..1 << 12).map(|n| x_log_x(n) as f32).collect());
        Entropy(&TABLE)
    }
}

impl Entropy {
    /// The bits for the labels of `positives` true and `negatives` false examples.
    #[inline]
    pub fn of(self, positives: u32, negatives: u32) -> f64 {
        let term = |n: u32| self.0.get(n as usize).map_or_else(|| x_log_x(n), |&known| known.into());
        if positives == 0 || negatives == 0 {
            0.0
        } else {
            term(positives + negatives) - term(positives) - term(negatives)
        }
    }
}

fn x_log_x(n: u32) -> f64 {
    f64::from(n) * f64::from(n.max(1)).log2()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counting_matches_known_values() {
        assert!((log2_choose(10, 5) - 252f64.log2()).abs() < 0.01);
        assert!((log2_choose(2000, 1) - 2000f64.log2()).abs() < 0.01);
        assert!((Entropy::default().of(50, 50) - 100.0).abs() < 0.01);
        assert!((Entropy::default().of(50_000, 50_000) - 100_000.0).abs() < 0.01);
    }

    #[test]
    fn ten_examples_can_pay_for_a_rule_of_two_tests() {
        let prices = Prices::new(10, 4, 50);
        assert!(prices.total(Length::literal(1.0) + Length::literal(1.0), 0) < prices.total(Length::default(), 4));
    }
}
