//! What `scale test` and `scale learn --folds` say of scores.

use std::io::{self, Write};

use scale::{Mistake, Model, Score};
use scale_core::{Concept, Data, Label, Reason};
use scale_report::{name_text, reason_text, safe};
use serde_json::{Value as Json, json};

use crate::grid::{Grid, counted, percent, write_rest, write_some};
use crate::spelling::{Plain, case};

/// The most values of a choice whose confusion matrix is printed.
const MATRIX: usize = 24;

pub struct Scores<'a> {
    pub model: &'a Model,
    pub data: &'a Data,
    pub scores: &'a [Score],
}

impl Scores<'_> {
    /// One row a concept, and the total.
    pub fn write_table(&self, out: &mut dyn Write, limit: usize) -> io::Result<()> {
        let mut grid = Grid::new(1, ["concept", "examples", "wrong", "accuracy", "precision", "recall"]);
        for score in self.scores.iter().take(limit) {
            let counts = [score.concept.to_string(), score.examples().to_string(), score.mistakes.len().to_string()];
            let shares = [Some(score.accuracy()), overall(score, Score::precision), overall(score, Score::recall)];
            grid.row(counts.into_iter().chain(shares.map(share)));
        }
        grid.write("", out)?;
        write_rest(out, self.scores.len(), limit, "")?;
        let (examples, wrong) = self.totals();
        writeln!(out, "accuracy {} on {}", share(accuracy(examples, wrong)), counted(examples, "example"))
    }

    /// For each concept that has them: why it is not exact, its confusion matrix, and its first mistakes.
    pub fn write_details(&self, out: &mut dyn Write, limit: usize) -> io::Result<()> {
        for score in self.scores {
            let reason = self.concept(score).and_then(|concept| concept.reason.as_ref());
            if score.mistakes.is_empty() && reason.is_none() && !is_choice(score) {
                continue;
            }
            let reason =
                reason.map_or(String::new(), |reason| format!(" when it was learned, {}", reason_text(reason)));
            writeln!(out, "\n{}:{reason}", name_text(&score.concept))?;
            if is_choice(score) {
                self.matrix(score).write("  ", out)?;
            }
            write_some(out, &score.mistakes, limit, "  ", |out, mistake| self.write_mistake(out, score, mistake))?;
        }
        Ok(())
    }

    fn matrix(&self, score: &Score) -> Grid {
        let labels = score.labels();
        let answers = if labels.len() <= MATRIX { &labels[..] } else { &[] };
        let header = answers.iter().map(ToString::to_string).chain(["precision".into(), "recall".into()]);
        let mut grid = Grid::new(1, std::iter::once("label \\ answer".into()).chain(header));
        for &label in &labels {
            let counts = answers.iter().map(|answer| score.count(label, answer).to_string());
            let shares = [score.precision(label), score.recall(label)].map(share);
            grid.row(std::iter::once(label.to_string()).chain(counts).chain(shares));
        }
        grid
    }

    fn write_mistake(&self, out: &mut dyn Write, score: &Score, mistake: &Mistake) -> io::Result<()> {
        let case = case(&self.data.world, &score.concept, mistake.scene, &mistake.args);
        let [label, answer] = [&mistake.label, &mistake.answer].map(|label| self.spell(score, label).text());
        let doubt = if self.is_suspect(score, mistake) { ": the label looks wrong" } else { "" };
        let (place, probability) = (self.data.locate(mistake.origin), percent(mistake.probability));
        writeln!(out, "  {}: {case} is labelled {label}, answered {answer} ({probability}){doubt}", safe(&place))
    }

    /// Whether the label is more to be doubted than the answer: the definition is sure, or the training labels were
    /// wrong too, and the definition does as well here as its probability promises, within a tenth.
    fn is_suspect(&self, score: &Score, mistake: &Mistake) -> bool {
        let noisy = self.concept(score).is_some_and(|concept| match concept.reason {
            Some(Reason::Contradictions(_)) => mistake.probability >= 0.9,
            ref reason => *reason == Some(Reason::WrongLabels),
        });
        (noisy || mistake.probability >= 0.99) && score.accuracy() >= mistake.probability - 0.1
    }

    pub fn json(&self) -> Json {
        let (examples, wrong) = self.totals();
        let concepts: Json = self.scores.iter().map(|score| self.concept_json(score)).collect();
        json!({ "accuracy": accuracy(examples, wrong), "examples": examples, "errors": wrong, "concepts": concepts })
    }

    fn concept_json(&self, score: &Score) -> Json {
        let world = &self.data.world;
        let cell = |((label, answer), count): (&(Label, Label), &usize)| json!({ "label": self.spell(score, label), "prediction": self.spell(score, answer), "count": count });
        let mistake = |mistake: &Mistake| {
            json!({
                "file": self.data.sources.get(mistake.origin.source as usize),
                "line": mistake.origin.line,
                "scene": world.scene_name(mistake.scene),
                "args": mistake.args.iter().map(|&object| Plain(world.name(object))).collect::<Vec<_>>(),
                "label": self.spell(score, &mistake.label),
                "prediction": self.spell(score, &mistake.answer),
                "probability": mistake.probability,
                "suspect": self.is_suspect(score, mistake),
            })
        };
        json!({
            "name": score.concept,
            "examples": score.examples(),
            "errors": score.mistakes.len(),
            "accuracy": score.accuracy(),
            "balanced_accuracy": score.balanced_accuracy(),
            "precision": overall(score, Score::precision),
            "recall": overall(score, Score::recall),
            "confusion": score.confusion.iter().map(cell).collect::<Json>(),
            "wrong": score.mistakes.iter().map(mistake).collect::<Json>(),
        })
    }

    fn concept(&self, score: &Score) -> Option<&Concept> {
        self.model.concept(&score.concept).map(|id| &self.model.network()[id])
    }

    fn spell(&self, score: &Score, label: &Label) -> Plain {
        Plain::label(self.model.schema().spell(&score.concept, label))
    }

    /// The number of examples, and of those that are wrong.
    fn totals(&self) -> (usize, usize) {
        (self.scores.iter().map(Score::examples).sum(), self.scores.iter().map(|score| score.mistakes.len()).sum())
    }
}

fn is_choice(score: &Score) -> bool {
    matches!(score.confusion.keys().next(), Some((Label::Choice(_), _)))
}

fn accuracy(examples: usize, wrong: usize) -> Option<f64> {
    (examples > 0).then(|| 1.0 - wrong as f64 / examples as f64)
}

/// A measure of the answer true, or for a choice its mean over the values that have one.
fn overall(score: &Score, measure: fn(&Score, &Label) -> Option<f64>) -> Option<f64> {
    let labels = if is_choice(score) { score.labels() } else { vec![&Label::Truth(true)] };
    let shares: Vec<f64> = labels.into_iter().filter_map(|label| measure(score, label)).collect();
    (!shares.is_empty()).then(|| shares.iter().sum::<f64>() / shares.len() as f64)
}

fn share(share: Option<f64>) -> String {
    share.map_or("-".into(), percent)
}
