//! The features on offer to one concept, each with its column over the concept's examples.

use std::sync::Arc;

use scale_core::{Bits, Comparison, Evaluate, Feature, Sum};

use crate::{Cut, Length, Scale};

/// A scale with no more values than this is cut everywhere; one with more, at this many quantiles.
const CUTS: usize = 16;

/// Something that might be an input, with the bits that it costs beyond a plain test.
#[derive(Clone, Debug)]
pub enum Proposal {
    /// A feature.
    Feature(Feature, f64),
    /// A number, to be cut wherever the examples suggest.
    Scale(Sum, f64),
}

/// A feature on offer.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// The feature.
    pub feature: Feature,
    /// The examples of which it holds.
    pub column: Arc<Bits>,
    /// Its size.
    pub length: Length,
    /// The scale that it cuts, and where.
    pub cut: Option<(Arc<Scale>, Cut)>,
}

impl Candidate {
    /// A feature that cuts no scale.
    pub fn new(feature: Feature, column: Arc<Bits>, length: Length) -> Candidate {
        Candidate { feature, column, length, cut: None }
    }

    /// The same scale, cut elsewhere.
    pub fn moved(&self, cut: Cut) -> Option<Candidate> {
        let (scale, _) = self.cut.as_ref()?;
        let column = Arc::new(scale.column(cut));
        Some(Candidate { feature: scale.feature(cut), column, length: self.length, cut: Some((scale.clone(), cut)) })
    }
}

/// The candidates of one concept. None of them is the same on every example.
#[derive(Clone, Debug, Default)]
pub struct Pool {
    /// The candidates, in the order offered, which breaks ties.
    pub candidates: Vec<Candidate>,
    /// The examples of each label. Scales are also cut at the ends of each.
    classes: Vec<Bits>,
}

impl Pool {
    /// An empty pool for examples of these classes.
    pub fn new(classes: Vec<Bits>) -> Pool {
        Pool { candidates: Vec::new(), classes }
    }

    /// Evaluates a proposal and keeps what varies.
    pub fn offer(&mut self, columns: &mut dyn Evaluate, proposal: Proposal) {
        match proposal {
            Proposal::Feature(feature, bits) => {
                let column = columns.column(&feature);
                self.add(Candidate::new(feature, column, Length::literal(bits)));
            }
            Proposal::Scale(sum, bits) => {
                let numbers = columns.sum(&sum);
                self.add_scale(Scale::new(sum, &numbers), Length::literal(bits));
            }
        }
    }

    /// Adds a candidate, unless it is the same on every example.
    pub fn add(&mut self, candidate: Candidate) {
        if (1..candidate.column.len()).contains(&candidate.column.count()) {
            self.candidates.push(candidate);
        }
    }

    /// Adds the useful cuts of a scale.
    pub fn add_scale(&mut self, scale: Scale, length: Length) {
        if scale.values.len() < 2 {
            return;
        }
        let length = length + Length::bits(0.6 * ((scale.values.len() - 1) as f64).log2());
        let (firsts, scale) = (self.first_ranks(&scale), Arc::new(scale));
        let columns = scale.columns_above(&firsts);
        let known = scale.has_unknown.then(|| scale.columns_above(&[0]).remove(0));
        for (&above, column) in firsts.iter().zip(&columns) {
            let lower = known.as_ref().map(|known| (false, known.without(column)));
            for (upper, column) in [(true, column.clone())].into_iter().chain(lower) {
                let cut = Cut { below: above - 1, above, upper };
                self.add(Candidate {
                    feature: scale.feature(cut),
                    column: column.into(),
                    length,
                    cut: Some((scale.clone(), cut)),
                });
            }
        }
        if scale.values.len() <= CUTS {
            for (value, pair) in scale.values[1..].iter().zip(columns.windows(2)) {
                let feature = Feature::Compare(scale.sum.clone(), Comparison::Equal, *value);
                self.add(Candidate::new(feature, pair[0].without(&pair[1]).into(), length + Length::bits(2.0)));
            }
        }
    }

    /// The ranks below which to cut: all, or else the quantiles and the ends of each class.
    fn first_ranks(&self, scale: &Scale) -> Vec<u32> {
        let count = scale.values.len() as u32;
        if count as usize <= CUTS {
            return (1..count).collect();
        }
        let mut firsts: Vec<u32> = (1..CUTS).map(|part| (part * count as usize / CUTS) as u32).collect();
        for class in self.classes.iter().take(CUTS) {
            let ranks = class.ones().map(|row| scale.ranks[row]).filter(|&rank| rank != Scale::UNKNOWN);
            let (lowest, highest) = ranks.fold((count, 0), |(low, high), rank| (low.min(rank), high.max(rank)));
            firsts.extend([lowest, highest + 1]);
        }
        firsts.retain(|first| (1..count).contains(first));
        firsts.sort_unstable();
        firsts.dedup();
        firsts
    }
}
