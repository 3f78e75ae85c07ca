//! A learned model.

use std::collections::HashMap;
use std::path::Path;

use rayon::prelude::*;
use scale_core::{
    ConceptId, Data, DataError, Examples, Feature, Label, Name, Network, Property, Support, Value, World,
};
use scale_eval::{Answer, Evaluator, TopDown};
use scale_io::{ModelFile, Prediction, Schema, jsonl};
use scale_learn::DefaultRecipe;

use crate::Error;

/// Definitions of concepts, ready to answer. It holds no training examples, so it can be shared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    file: ModelFile,
    ids: HashMap<Name, ConceptId>,
    /// The label of each answer of each concept.
    labels: Vec<Vec<Label>>,
}

impl Model {
    /// Learns every concept of `data` by the default recipe. For other settings, run a recipe and call [`Model::new`].
    pub fn learn(data: &Data) -> Model {
        let mut network = DefaultRecipe::default().run(data).network;
        network.take_meanings(data);
        Model::index(ModelFile { network, schema: Schema::default() })
    }

    /// The model of a network, and of how its training data was read.
    pub fn new(network: Network, mut schema: Schema) -> Result<Model, Error> {
        network.validate()?;
        schema.fit(&network);
        Ok(Model::index(ModelFile { network, schema }))
    }

    /// Reads a model, and checks that it can be evaluated.
    pub fn load(path: impl AsRef<Path>) -> Result<Model, Error> {
        Ok(Model::index(ModelFile::load(path.as_ref())?))
    }

    fn index(file: ModelFile) -> Model {
        let network = &file.network;
        let labels = |id| match network[id].definition.values() {
            [] => vec![false.into(), true.into()],
            values => values.iter().cloned().map(Label::Choice).collect(),
        };
        let ids = network.ids().map(|id| (network[id].name.clone(), id)).collect();
        Model { ids, labels: network.ids().map(labels).collect(), file }
    }

    /// Writes the model. An older file is replaced only once the new one is complete.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Ok(self.file.save(path.as_ref())?)
    }

    /// The definitions.
    pub fn network(&self) -> &Network {
        &self.file.network
    }

    /// How the training data was read.
    pub fn schema(&self) -> &Schema {
        &self.file.schema
    }

    /// The concept of that name.
    pub fn concept(&self, name: &str) -> Option<ConceptId> {
        self.ids.get(name).copied()
    }

    /// A concept's definition, as a rule to read.
    pub fn rule(&self, concept: &str) -> Option<String> {
        Some(scale_report::rule_text(self.network(), self.concept(concept)?))
    }

    /// Answers one question, evaluating only what it needs.
    pub fn answer<V: Into<Value>>(
        &self,
        world: &World,
        concept: &str,
        scene: &str,
        args: impl IntoIterator<Item = V>,
    ) -> Result<&Label, Error> {
        let missing = |what: String| Error::Question(format!("there is no {what}"));
        let scene = world.scene(scene).ok_or_else(|| missing(format!("scene {scene:?}")))?;
        let object = |arg| world.object(scene, &arg).ok_or_else(|| missing(format!("object {:?}", arg.to_string())));
        let args = args.into_iter().map(Into::into).map(object).collect::<Result<Vec<_>, _>>()?;
        let id = self.applicable(concept, args.len()).map_err(Error::Question)?;
        Ok(&self.labels[id.index()][TopDown::new(world, self.network()).answer(id, scene, &args) as usize])
    }

    /// Answers every example, in the order in which they were given. Their labels are not looked at.
    pub fn predict<'a>(&'a self, data: &'a Data) -> Result<Vec<Prediction<'a>>, Error> {
        let (ranks, answered) = (ranks(data), self.answer_all(data)?);
        let each = answered.iter().flat_map(Answered::predictions);
        let Some(first) = each.clone().next() else { return Ok(Vec::new()) };
        let mut ordered = vec![first; data.example_count()];
        ranks.zip(each).for_each(|(rank, prediction)| ordered[rank] = prediction);
        Ok(ordered)
    }

    /// Answers every example, concept by concept.
    pub(crate) fn answer_all<'a>(&'a self, data: &'a Data) -> Result<Vec<Answered<'a>>, Error> {
        let ids = data.concepts.iter().map(|examples| {
            self.applicable(&examples.name, examples.arity()).map_err(|cause| misfit(data, examples, cause))
        });
        let ids = ids.collect::<Result<Vec<_>, _>>()?;
        self.refuse_quoted_numbers(data)?;
        let evaluator = Evaluator::new(&data.world);
        let answer = |(examples, id): (&'a Examples, ConceptId)| Answered {
            examples,
            labels: &self.labels[id.index()],
            support: &self.network()[id].support,
            answers: evaluator.answers(self.network(), id, &examples.tuples),
        };
        Ok(data.concepts.par_iter().zip(ids).map(answer).collect())
    }

    /// Fails if the model compares an attribute that is only ever a number in quotes, as each test would be false.
    fn refuse_quoted_numbers(&self, data: &Data) -> Result<(), DataError> {
        let mut quoted = None;
        let mut check = |feature: &Feature| {
            let compared = matches!(feature, Feature::Compare(..) | Feature::Between(_)).then(|| feature.properties());
            for property in compared.into_iter().flatten() {
                let (Property::Attribute(_, name) | Property::Scene(name)) = property else { continue };
                let column = data.world.column(property).filter(|column| column.number_codes().is_empty());
                quoted = quoted.take().or_else(|| Some((name.clone(), jsonl::quoted_number(column?)?)));
            }
        };
        let features = self.network().concepts.iter().flat_map(|concept| concept.definition.features());
        features.for_each(|feature| feature.walk(&mut check));
        let Some((name, text)) = quoted else { return Ok(()) };
        let cause =
            format!("the model compares {name:?} as a number, but here it is text such as {text:?}: drop the quotes");
        Err(DataError { place: data.sources.first().map_or("data".into(), Name::to_string), cause })
    }

    fn applicable(&self, concept: &str, arity: usize) -> Result<ConceptId, String> {
        let id = self.concept(concept).ok_or_else(|| format!("the model has no concept {concept:?}"))?;
        match self.network()[id].arity() {
            known if known == arity => Ok(id),
            known => Err(format!("concept {concept:?} has arity {arity} here, but {known} in the model")),
        }
    }
}

/// The answers to one concept's examples.
pub(crate) struct Answered<'a> {
    examples: &'a Examples,
    labels: &'a [Label],
    support: &'a Support,
    answers: Vec<Answer>,
}

impl<'a> Answered<'a> {
    /// One for each row, in order.
    pub fn predictions(&self) -> impl Iterator<Item = Prediction<'a>> + Clone {
        self.answers.iter().enumerate().map(|(row, &Answer { answer, score })| Prediction {
            examples: self.examples,
            row,
            label: &self.labels[answer as usize],
            probability: self.support.probability(answer, score),
        })
    }
}

/// The place of each example, concept after concept, in the order given. Positions may have gaps and repeats.
fn ranks(data: &Data) -> impl Iterator<Item = usize> {
    let positions = || data.concepts.iter().flat_map(|examples| &examples.positions).map(|&at| at as usize);
    let mut next = vec![0u32; positions().max().map_or(0, |last| last + 1)];
    positions().for_each(|at| next[at] += 1);
    next.iter_mut().fold(0, |before, count| before + std::mem::replace(count, before));
    positions().map(move |at| {
        next[at] += 1;
        next[at] as usize - 1
    })
}

/// An error at the first of `examples`.
pub(crate) fn misfit(data: &Data, examples: &Examples, cause: String) -> DataError {
    DataError { place: data.locate(examples.origins.iter().min().copied().unwrap_or_default()), cause }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_in_quotes_are_refused_where_the_model_compares_them() {
        let data = |quote: &str| {
            let scene = |n| format!(r#"{{"scene":"{n}","attributes":{{"size":{quote}{n}{quote}}}}}"#);
            let lines = (0..20).map(|n| {
                format!(
                    r#"{}
                {{"concept":"big","scene":"{n}","label":{}}}"#,
                    scene(n),
                    n > 9
                )
            });
            jsonl::parse(&lines.collect::<Vec<_>>().join("\n")).unwrap()
        };
        let model = Model::learn(&data(""));
        assert_eq!(model.predict(&data("")).unwrap().len(), 20);
        assert!(model.predict(&data("\"")).unwrap_err().to_string().contains(r#"compares "size" as a number"#));
    }

    #[test]
    fn ranks_follow_positions_that_have_gaps_and_repeats() {
        let line = |concept| format!(r#"{{"concept":"{concept}","args":[1]}}"#);
        let mut data = jsonl::parse(&["a", "a", "b", "b"].map(line).join("\n")).unwrap();
        data.concepts[0].positions = vec![9, 4];
        data.concepts[1].positions = vec![0, 4];
        assert_eq!(ranks(&data).collect::<Vec<_>>(), [3, 1, 0, 2]);
    }
}
