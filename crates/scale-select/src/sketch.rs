//! A unit over candidates, while it is being searched for.

use scale_core::{Bits, Input, Unit};

use crate::{Candidate, Cut, Length};

/// Weighted candidates under a threshold.
#[derive(Clone, Debug)]
pub struct Sketch {
    /// Each input and its weight.
    pub inputs: Vec<(Candidate, i32)>,
    /// The least sum that makes it true.
    pub threshold: i64,
}

impl Sketch {
    /// The sketch that always gives one answer.
    pub fn constant(answer: bool) -> Sketch {
        Sketch { inputs: Vec::new(), threshold: i64::from(!answer) }
    }

    /// The sketch that gives `answer` exactly when each candidate equals its sign.
    pub fn rule(answer: bool, literals: impl IntoIterator<Item = (Candidate, bool)>) -> Sketch {
        let inputs: Vec<_> = literals.into_iter().map(|(c, sign)| (c, if sign { 1 } else { -1 })).collect();
        let all = Sketch { threshold: inputs.iter().filter(|input| input.1 > 0).count() as i64, inputs };
        if answer { all } else { all.negated() }
    }

    /// The sketch that always answers the opposite.
    pub fn negated(self) -> Sketch {
        Sketch {
            inputs: self.inputs.into_iter().map(|(c, weight)| (c, -weight)).collect(),
            threshold: 1 - self.threshold,
        }
    }

    /// This, and besides that `candidate` equals `sign`.
    pub fn and(&self, candidate: Candidate, sign: bool) -> Sketch {
        let highest: i64 = self.inputs.iter().map(|input| i64::from(input.1.max(0))).sum();
        let weight = (highest - self.threshold + 1).max(1);
        let mut inputs = self.inputs.clone();
        inputs.push((candidate, if sign { weight as i32 } else { -weight as i32 }));
        Sketch { inputs, threshold: self.threshold + if sign { weight } else { 0 } }
    }

    /// This, as if one input always favoured `answer`.
    pub fn without(&self, at: usize, answer: bool) -> Sketch {
        let mut inputs = self.inputs.clone();
        let (_, weight) = inputs.remove(at);
        Sketch { inputs, threshold: self.threshold - if (weight > 0) == answer { i64::from(weight) } else { 0 } }
    }

    /// Its size.
    pub fn length(&self) -> Length {
        let weights = Length::of_weights(self.inputs.iter().map(|input| input.1), self.threshold);
        self.inputs.iter().map(|input| input.0.length).sum::<Length>() + weights
    }

    /// Its answer on each of `len` examples.
    pub fn answers(&self, len: usize) -> Bits {
        self.unit().apply(len, &self.columns())
    }

    /// The column of each input.
    pub fn columns(&self) -> Vec<&Bits> {
        self.inputs.iter().map(|input| &*input.0.column).collect()
    }

    /// The unit, with its inputs in the sketch's order.
    pub fn unit(&self) -> Unit {
        let inputs = self.inputs.iter().map(|(c, weight)| Input { feature: c.feature.clone(), weight: *weight });
        Unit { inputs: inputs.collect(), threshold: self.threshold }
    }

    /// The same answers on the examples, said plainly: `x ≤ 4` for `not x ≥ 5`, and the heaviest inputs first.
    pub fn tidied(mut self) -> Sketch {
        for (candidate, weight) in self.inputs.iter_mut().filter(|input| input.1 < 0) {
            let Some((scale, cut)) = candidate.cut.as_ref().filter(|(scale, _)| !scale.has_unknown) else { continue };
            let first = scale.first_above(*cut);
            let turned = [*cut, Cut { below: first - 1, above: first, upper: cut.upper }]
                .map(|cut| Cut { upper: !cut.upper, ..cut })
                .into_iter()
                .find(|&cut| {
                    scale.first_above(cut) == first && !matches!(candidate.feature, scale_core::Feature::Exists(_))
                });
            if let Some(turned) = turned.and_then(|cut| candidate.moved(cut)) {
                self.threshold -= i64::from(*weight);
                (*candidate, *weight) = (turned, -*weight);
            }
        }
        self.inputs.sort_by(|(a, v), (b, w)| {
            let key = |candidate: &Candidate, weight: i32| {
                (-weight.abs(), weight < 0, candidate.feature.args().checked_ilog2())
            };
            key(a, *v).cmp(&key(b, *w)).then_with(|| a.feature.cmp(&b.feature))
        });
        self
    }

    /// Moves each cut to where it makes the fewest errors on `rows`, given the other inputs.
    pub fn refined(mut self, rows: &Bits, labels: &Bits) -> Sketch {
        let errors = |sketch: &Sketch| (&sketch.answers(rows.len()) ^ labels).count_and(rows);
        for at in (0..self.inputs.len()).cycle().take(2 * self.inputs.len()) {
            let (candidate, weight) = &self.inputs[at];
            let Some((scale, cut)) = &candidate.cut else { continue };
            let [with, without] = [true, false].map(|answer| self.without(at, answer).answers(rows.len()));
            let wanted = Bits::all(rows.len()).where_is(labels, *weight > 0);
            let best = scale.best_cut(&(&with.without(&without) & rows), &wanted, cut.upper);
            let Some(moved) = best.filter(|best| best != cut).and_then(|best| candidate.moved(best)) else { continue };
            let before = errors(&self);
            let old = std::mem::replace(&mut self.inputs[at].0, moved);
            if errors(&self) > before {
                self.inputs[at].0 = old;
            }
        }
        self
    }
}
