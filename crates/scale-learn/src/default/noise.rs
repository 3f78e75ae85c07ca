//! Tells wrong labels from a wrong definition.

use scale_core::Bits;
use scale_select::{Entropy, Length, Residuals};

use super::define::patterns;
use super::draft::Draft;
use super::knowledge::Knowledge;
use super::target::{Target, usable};

/// A rate of wrong labels is believed once this many concepts share it.
const WITNESSES: usize = 4;

/// What the concepts together say about the labels.
#[derive(Clone, Copy, Debug, Default)]
pub struct Noise {
    /// The share of labels that are wrong.
    pub rate: f64,
    /// The bits by which a first exception is a surprise, because other concepts have none.
    pub first_error: f64,
    /// Whether the labels look clean, so that a search may begin by asking only for exact fits.
    pub trusted: bool,
}

impl Noise {
    /// The lowest rate of errors that several concepts share.
    pub fn estimate(targets: &[Target]) -> Noise {
        let defined = || targets.iter().filter(|target| target.draft.length.literals > 0);
        let exact = defined().filter(|target| target.draft.errors == 0 && !target.prices.is_discounted()).count();
        let counts: Vec<(f64, f64)> = defined().map(|t| (t.draft.errors as f64, t.examples.len() as f64)).collect();
        let bound = |&(errors, examples): &(f64, f64)| (errors + 2.0 * errors.sqrt() + 3.0) / examples;
        let Some(&(errors, examples)) = counts.iter().min_by(|a, b| bound(a).total_cmp(&bound(b))) else {
            return Noise::default();
        };
        let (mut noise, mut witnesses) = (Noise { rate: errors / examples, ..Noise::default() }, 0);
        for _ in 0..3 {
            let alike: Vec<_> =
                counts.iter().filter(|(errors, examples)| *errors <= noise.tolerated(*examples, 2.0)).collect();
            noise.rate = alike.iter().map(|c| c.0).sum::<f64>() / alike.iter().map(|c| c.1).sum::<f64>();
            witnesses = alike.len();
        }
        if witnesses < WITNESSES || noise.rate == 0.0 {
            return Noise { rate: 0.0, first_error: ((exact + 1) as f64).log2().min(5.0), trusted: exact > 0 };
        }
        noise
    }

    /// The wrong labels to be expected among a target's examples.
    pub fn expected(self, target: &Target) -> usize {
        (self.rate * target.examples.len() as f64) as usize
    }

    fn tolerated(self, examples: f64, deviations: f64) -> f64 {
        examples * self.rate + deviations * (examples * self.rate * (1.0 - self.rate)).sqrt()
    }

    /// Whether a short draft has so few errors that others can be built on it while they are looked into.
    /// Beyond wrong labels, it may miss one in `share` of the rarer labels.
    pub fn forgives(self, target: &Target, share: usize) -> bool {
        let stray = self.tolerated(target.examples.len() as f64, 3.0) + (target.baseline() / share) as f64;
        target.draft.errors as f64 <= stray && (1..=6).contains(&target.draft.length.literals)
    }

    /// Whether a draft's own errors are so few beside the wrong labels that no invention could be told from chance.
    pub fn drowns(self, target: &Target) -> bool {
        let stray = self.tolerated(target.examples.len() as f64, 3.0) + (target.baseline() / 12) as f64;
        self.rate > 0.0
            && !target.draft.is_patchy()
            && target.draft.errors as f64 <= stray.min(2.0 * self.expected(target) as f64)
    }

    /// Whether wrong labels alone would explain a target's errors.
    pub fn explains(self, target: &Target) -> bool {
        let draft = &target.draft;
        let few = draft.errors as f64 <= self.tolerated(target.examples.len() as f64, 3.0);
        draft.errors == 0 || few && draft.length.literals > 0 && is_scattered(draft)
    }
}

/// Whether a draft errs about as often whatever the values of its inputs.
pub fn is_scattered(draft: &Draft) -> bool {
    let columns: Vec<_> = draft.sketches.iter().flat_map(|(_, sketch)| sketch.columns()).take(8).collect();
    let (entropy, cells) = (Entropy::default(), patterns(&columns, &draft.wrong));
    let pooled = entropy.of(draft.errors as u32, (draft.wrong.len() - draft.errors) as u32);
    let apart: f64 = cells.iter().map(|cell| entropy.of(cell.positives, cell.negatives)).sum();
    // The gain is χ² over 2 ln 2; this allows about three standard deviations.
    let freedom = cells.len() as f64 - 1.0;
    pooled - apart <= 0.72 * (freedom + 3.0 * (2.0 * freedom).sqrt() + 3.0)
}

impl Target<'_> {
    /// The bits that the best conjunction saves, beyond its price, in saying where the draft errs. Of wrong labels none
    /// would save any.
    pub fn pattern_in_errors(&self, knowledge: &Knowledge) -> f64 {
        let (wrong, len) = (&self.draft.wrong, self.examples.len());
        let answers = self.draft.only_sketch().map_or_else(|| Bits::all(len), |sketch| sketch.answers(len));
        let rates = [&!&answers, &answers].map(|rows| rows.count_and(wrong) as f64 / rows.count().max(1) as f64);
        let residual = |row| f64::from(u8::from(wrong.get(row))) - rates[usize::from(answers.get(row))];
        let candidates = usable(&self.pool, self.id, knowledge);
        let best = Residuals::new(&candidates, self.prices, (0..len).map(residual).collect(), 0).best(Vec::new());
        best.map_or(0.0, |(gain, rule)| gain - self.prices.of(rule.iter().map(|test| test.0.length).sum::<Length>()))
    }
}
