//! RVErS: a binary search for the number of relevant inputs, steered by runs of failures and successes.

/// The two constants of RVErS.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constants {
    c1: f64,
    c2: f64,
}

/// A constant that is not a positive number, or is above [`Constants::MAX`].
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("an RVErS constant must be above 0 and at most {max}, not {0}", max = Constants::MAX)]
pub struct ConstantsError(pub f64);

impl Constants {
    /// The largest constant accepted.
    pub const MAX: f64 = 1000.0;

    /// With E failures expected, more than `c1`·E in a row raise the estimate r, and more than `c2`·(r − E) successes
    /// in a row lower it.
    pub fn new(c1: f64, c2: f64) -> Result<Constants, ConstantsError> {
        match [c1, c2].into_iter().find(|&c| !(c > 0.0 && c <= Constants::MAX)) {
            Some(rejected) => Err(ConstantsError(rejected)),
            None => Ok(Constants { c1, c2 }),
        }
    }
}

impl Default for Constants {
    /// The published values, 3 and 0.3.
    fn default() -> Constants {
        Constants { c1: 3.0, c2: 0.3 }
    }
}

/// Bounds on the number of relevant inputs, and the current runs of outcomes.
#[derive(Clone, Debug)]
pub(crate) struct Estimate {
    constants: Constants,
    low: usize,
    high: usize,
    failures: u32,
    successes: u32,
}

impl Estimate {
    pub fn new(constants: Constants, low: usize, high: usize) -> Estimate {
        Estimate { constants, low, high, failures: 0, successes: 0 }
    }

    pub fn relevant(&self) -> usize {
        self.low.midpoint(self.high).max(1)
    }

    /// Notes a removal that left `left` inputs.
    pub fn succeeded(&mut self, expected_failures: f64, left: usize) {
        (self.failures, self.successes) = (0, self.successes + 1);
        if f64::from(self.successes) > self.constants.c2 * (self.relevant() as f64 - expected_failures) {
            (self.high, self.successes) = (self.relevant(), 0);
        }
        self.high = self.high.min(left);
        self.low = self.low.min(self.high);
    }

    /// Notes a failed removal, and says whether random draws are still worth making.
    pub fn failed(&mut self, expected_failures: f64) -> bool {
        (self.failures, self.successes) = (self.failures + 1, 0);
        if f64::from(self.failures) <= self.constants.c1 * expected_failures {
            return true;
        }
        let before = self.relevant();
        (self.low, self.failures) = (before, 0);
        self.relevant() > before
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rejected_constant_is_named() {
        assert_eq!(Constants::new(3.0, 0.3), Ok(Constants::default()));
        assert_eq!(Constants::new(3.0, -1.0), Err(ConstantsError(-1.0)));
        assert!(Constants::new(f64::NAN, 0.3).is_err() && Constants::new(f64::INFINITY, 0.3).is_err());
    }
}
