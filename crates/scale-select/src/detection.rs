//! The thesis's detection measures: s+ for excitatory inputs and s− for inhibitory ones.

use std::cmp::Ordering;

/// How one candidate input and the target have occurred together. It keeps four counts and no examples.
///
/// ```
/// use scale_select::Detector;
///
/// let mut detector = Detector::default();
/// for (input, target) in [(true, true), (true, true), (false, true), (false, false)] {
///     detector.observe(input, target);
/// }
/// assert_eq!((detector.excitatory().ratio(), detector.inhibitory().ratio()), (1.0, 0.5));
/// assert!(detector.best().excitatory);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Detector {
    /// Indexed by the input's value, then by the target's.
    counts: [[u64; 2]; 2],
}

impl Detector {
    /// The detector that has seen `examples` examples: the input held of `inputs`, the target of `targets`, and both of
    /// `both`.
    pub fn from_counts(examples: u64, inputs: u64, targets: u64, both: u64) -> Detector {
        Detector { counts: [[examples + both - inputs - targets, targets - both], [inputs - both, both]] }
    }

    /// Counts one example.
    #[inline]
    pub fn observe(&mut self, input: bool, target: bool) {
        self.counts[usize::from(input)][usize::from(target)] += 1;
    }

    /// s+: how often the target holds when the input does.
    pub fn excitatory(&self) -> Detection {
        self.given(true)
    }

    /// s−: how often the target holds when the input does not.
    pub fn inhibitory(&self) -> Detection {
        self.given(false)
    }

    /// The stronger of the two, by which a candidate is ranked.
    pub fn best(&self) -> Detection {
        self.excitatory().max(self.inhibitory())
    }

    fn given(&self, excitatory: bool) -> Detection {
        let [misses, hits] = self.counts[usize::from(excitatory)];
        Detection { hits, support: hits + misses, excitatory }
    }
}

impl std::ops::AddAssign for Detector {
    /// Pools the examples of two detectors.
    fn add_assign(&mut self, other: Detector) {
        self.counts.as_flattened_mut().iter_mut().zip(other.counts.as_flattened()).for_each(|(sum, n)| *sum += n);
    }
}

/// One score. Scores are ordered by their exact ratio, and equal ratios by their support.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Detection {
    /// The examples, among the support, of which the target holds.
    pub hits: u64,
    /// The examples on which the input is true, for s+, or false, for s−.
    pub support: u64,
    /// Whether this is s+.
    pub excitatory: bool,
}

impl Detection {
    /// The score, from 0 to 1. It is 0 without support.
    pub fn ratio(&self) -> f64 {
        self.hits as f64 / self.support.max(1) as f64
    }
}

impl Ord for Detection {
    fn cmp(&self, other: &Detection) -> Ordering {
        let key = |a: &Self, b: &Self| (u128::from(a.hits) * u128::from(b.support.max(1)), a.support, a.excitatory);
        key(self, other).cmp(&key(other, self))
    }
}

impl PartialOrd for Detection {
    fn partial_cmp(&self, other: &Detection) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counting_at_once_equals_counting_one_by_one() {
        let mut detector = Detector::default();
        (0..60).for_each(|at| detector.observe(at % 2 == 0, at % 3 == 0));
        assert_eq!(detector, Detector::from_counts(60, 30, 20, 10));
    }

    #[test]
    fn no_support_scores_nothing_and_more_support_breaks_ties() {
        let (never, narrow, wide) = [0, 2, 9].map(|n| Detector::from_counts(40, n, 10, n).excitatory()).into();
        assert_eq!(never.ratio(), 0.0);
        assert!(never < narrow && narrow < wide);
    }
}
