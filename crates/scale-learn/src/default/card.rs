//! A scorecard while it grows: conjunctions, each with a weight in the log-odds of one or more labels.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use scale_core::Bits;
use scale_ltu::Softmax;
use scale_select::{Candidate, Prices, Residuals, Rule, coverage, saving};

/// The fewest bits that a conjunction or a further weight must save.
const LEAST: f64 = 2.0;
/// The earlier conjunctions from which each search also starts.
const STARTS: usize = 4;

/// What a card is made from.
pub struct Material<'a> {
    pub candidates: Vec<&'a Candidate>,
    pub labels: &'a [u32],
    pub classes: usize,
    pub prices: Prices,
}

#[derive(Clone)]
pub struct Card<'a> {
    material: &'a Material<'a>,
    pub model: Softmax<'a>,
    /// Every conjunction met so far, with its rows. The model's inputs are places in this.
    pub rules: Vec<(Rule, Arc<[u32]>)>,
    places: FxHashMap<Arc<[u32]>, usize>,
    /// For each label, the bits that its last conjunction saved for each input.
    yields: Vec<f64>,
    /// The rows that it is not taught.
    pub held: Bits,
    searches: usize,
}

impl<'a> Card<'a> {
    pub fn new(material: &'a Material<'a>, held: Bits) -> Card<'a> {
        let model = Softmax::new(material.labels, material.classes, &!&held);
        let mut yields = vec![f64::INFINITY; material.classes];
        // Of two labels, one needs no weights.
        yields[0] = if material.classes == 2 { f64::NEG_INFINITY } else { yields[0] };
        Card { material, model, rules: Vec::new(), places: FxHashMap::default(), yields, held, searches: 0 }
    }

    /// Its weights, and the tests in its conjunctions.
    pub fn inputs(&self) -> usize {
        let used = self.model.terms.iter().map(|term| term.input).unique();
        self.model.terms.len() + used.map(|at| self.rules[at].0.len()).filter(|&tests| tests > 1).sum::<usize>()
    }

    /// Makes some searches, each for the label whose last was most fruitful, then fits all the weights again.
    pub fn grow(&mut self, searches: usize, expired: &dyn Fn() -> bool) {
        for _ in (0..searches).take_while(|_| !expired()) {
            let class = (0..self.yields.len()).rev().max_by(|&a, &b| self.yields[a].total_cmp(&self.yields[b]));
            self.extend(class.unwrap_or(0));
        }
        (0..2).for_each(|_| self.model.sweep());
        let rules = &self.rules;
        self.model.prune(|term| 0.5 * LEAST * (rules[term.input].0.len() as f64).sqrt());
        // A label whose last search was unlucky gets another in time.
        let best = self.yields.iter().copied().filter(|bits| bits.is_finite()).fold(0.0, f64::max);
        self.yields.iter_mut().for_each(|bits| *bits += 0.25 * (best - *bits).clamp(0.0, best));
    }

    fn extend(&mut self, class: usize) {
        let Material { candidates, labels, classes, prices } = self.material;
        self.searches += 1;
        let residuals = Residuals::new(candidates, *prices, self.model.residuals(class), self.searches);
        // As the gains shrink, so does what is asked of each further test.
        let residuals = residuals.content_with(self.yields[class].max(LEAST));
        let Some((gain, mut rule)) = residuals.best(self.starts(class)).filter(|best| best.0 > LEAST) else {
            self.yields[class] = 0.0;
            return;
        };
        // Weights settle sooner on the rarer side of a test.
        if let [(only, sign)] = &mut rule[..] {
            *sign = 2 * only.column.count() < labels.len();
        }
        let rows: Arc<[u32]> = coverage(&rule, labels.len()).ones().map(|row| row as u32).collect();
        self.yields[class] = gain / (rule.len() + 1) as f64;
        let input = *self.places.entry(rows.clone()).or_insert(self.rules.len());
        if input == self.rules.len() {
            self.rules.push((rule, rows.clone()));
        }
        self.model.add(input, class, rows.clone());
        let least = self.yields[class].max(2.0 * LEAST);
        for other in (0..*classes).filter(|&other| other != class && *classes > 2) {
            if saving(self.model.pulls(other, &rows)) > least {
                self.model.add(input, other, rows.clone());
            }
        }
    }

    /// Earlier conjunctions of one label, whole or less one literal: once single tests are weighed, none of them
    /// points to where the next conjunction lies.
    fn starts(&self, class: usize) -> Vec<Rule> {
        let known = self.model.terms.iter().filter(|term| term.class == class).collect_vec();
        let start = |at: usize| {
            let scattered = ((self.searches * 64 + at) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 33;
            let mut rule = self.rules[known[scattered as usize % known.len()].input].0.clone();
            let place = (scattered >> 16) as usize % rule.len();
            match (scattered >> 28 & 3, rule.len()) {
                (0, _) | (1, 1) => {}
                (1, _) | (_, 1) => rule[place].1 ^= true,
                _ => drop(rule.remove(place)),
            }
            rule
        };
        (0..STARTS.min(known.len())).map(start).collect()
    }
}
