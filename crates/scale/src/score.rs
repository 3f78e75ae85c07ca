//! How well a model answers labelled examples.

use std::collections::BTreeMap;

use scale_core::{Data, Label, Name, Origin};
use scale_io::Prediction;

use crate::model::misfit;
use crate::{Error, Model};

/// One concept's answers, set against its labels.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    /// The concept's name.
    pub concept: Name,
    /// The number of examples with each label and answer.
    pub confusion: BTreeMap<(Label, Label), usize>,
    /// The examples that it got wrong, in the order given.
    pub mistakes: Vec<Mistake>,
}

/// An example whose answer is not its label.
#[derive(Clone, Debug, PartialEq)]
pub struct Mistake {
    /// Where it came from.
    pub origin: Origin,
    /// Its scene.
    pub scene: scale_core::SceneId,
    /// Its arguments.
    pub args: Vec<scale_core::ObjectId>,
    /// Its label.
    pub label: Label,
    /// The model's answer.
    pub answer: Label,
    /// The probability that the model gave to its answer.
    pub probability: f64,
}

impl Score {
    /// The number of labelled examples.
    pub fn examples(&self) -> usize {
        self.confusion.values().sum()
    }

    /// The share of examples answered rightly.
    pub fn accuracy(&self) -> f64 {
        1.0 - self.mistakes.len() as f64 / self.examples() as f64
    }

    /// The mean recall of the labels that occur.
    pub fn balanced_accuracy(&self) -> f64 {
        let recalls: Vec<f64> = self.labels().into_iter().filter_map(|label| self.recall(label)).collect();
        recalls.iter().sum::<f64>() / recalls.len() as f64
    }

    /// The share of answers `value` that were right, if there were any.
    pub fn precision(&self, value: &Label) -> Option<f64> {
        self.share(value, |(_, answer)| answer == value)
    }

    /// The share of examples labelled `value` that were answered so, if there were any.
    pub fn recall(&self, value: &Label) -> Option<f64> {
        self.share(value, |(label, _)| label == value)
    }

    /// The number of examples with this label and this answer.
    pub fn count(&self, label: &Label, answer: &Label) -> usize {
        self.confusion.get(&(label.clone(), answer.clone())).copied().unwrap_or(0)
    }

    /// Every value that occurs as a label or as an answer, sorted.
    pub fn labels(&self) -> Vec<&Label> {
        let all = self.confusion.keys().flat_map(|(label, answer)| [label, answer]);
        all.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    fn share(&self, value: &Label, among: impl Fn(&(Label, Label)) -> bool) -> Option<f64> {
        let total: usize = self.confusion.iter().filter(|(pair, _)| among(pair)).map(|(_, count)| count).sum();
        (total > 0).then(|| self.count(value, value) as f64 / total as f64)
    }
}

/// Scores as they are added up.
#[derive(Default)]
pub(crate) struct Scores(BTreeMap<Name, Score>);

impl Scores {
    pub fn add(&mut self, model: &Model, data: &Data) -> Result<(), Error> {
        for examples in data.concepts.iter().filter(|examples| !examples.is_empty() && examples.label(0).is_some()) {
            let definition = model.concept(&examples.name).map(|id| &model.network()[id].definition);
            if definition.is_some_and(|known| known.values().is_empty() == examples.is_choice()) {
                let (here, there) = if examples.is_choice() { ("text", "boolean") } else { ("boolean", "text") };
                let cause = format!("concept {:?} has {here} labels here, but {there} in the model", examples.name);
                return Err(misfit(data, examples, cause).into());
            }
        }
        for answered in model.answer_all(data)? {
            self.add_concept(answered.predictions());
        }
        Ok(())
    }

    fn add_concept<'a>(&mut self, predictions: impl Iterator<Item = Prediction<'a>> + Clone) {
        let Some(Prediction { examples, .. }) = predictions.clone().next() else { return };
        let empty = Score { concept: examples.name.clone(), confusion: BTreeMap::new(), mistakes: Vec::new() };
        let score = self.0.entry(examples.name.clone()).or_insert(empty);
        let mut right = vec![0; examples.values.len()];
        for Prediction { row, label: answer, probability, .. } in predictions {
            match examples.label(row) {
                Some(label) if label == answer => right[examples.labels[row] as usize] += 1,
                Some(label) => {
                    *score.confusion.entry((label.clone(), answer.clone())).or_default() += 1;
                    let (origin, scene, args) =
                        (examples.origins[row], examples.tuples.scenes[row], examples.tuples.args(row));
                    let (label, answer) = (label.clone(), answer.clone());
                    score.mistakes.push(Mistake { origin, scene, args, label, answer, probability });
                }
                None => {}
            }
        }
        for (label, count) in examples.values.iter().zip(right).filter(|(_, count)| *count > 0) {
            *score.confusion.entry((label.clone(), label.clone())).or_default() += count;
        }
    }

    pub fn weakest_first(self) -> Vec<Score> {
        let mut scores: Vec<Score> = self.0.into_values().filter(|score| score.examples() > 0).collect();
        scores.iter_mut().for_each(|score| score.mistakes.sort_by_key(|mistake| mistake.origin));
        scores.sort_by(|a, b| a.accuracy().total_cmp(&b.accuracy()));
        scores
    }
}

impl Model {
    /// Scores each concept on its labelled examples, weakest first.
    pub fn test(&self, data: &Data) -> Result<Vec<Score>, Error> {
        let mut scores = Scores::default();
        scores.add(self, data)?;
        Ok(scores.weakest_first())
    }
}
