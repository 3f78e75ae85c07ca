//! Which recipes are compared, and how the paper recipe is set.

use std::str::FromStr;
use std::sync::Arc;

use clap::ValueEnum;
use scale_learn::PaperRecipe;
use scale_learn::paper::{Constants, Limits, Mappings, Selection, Strategy};

use super::{Contender, Method};
use crate::Options;

/// The name of the default recipe's run with a teacher.
pub(super) const TAUGHT: &str = "default, with the teacher";

/// The options of an experiment that compares the recipes.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Recipes")]
pub struct Settings {
    /// The recipes to run
    #[arg(long, value_delimiter = ',', default_value = "default,paper,stl")]
    pub recipes: Vec<Recipe>,
    /// Leave out the default recipe's run with a teacher
    #[arg(long)]
    no_teacher: bool,
    /// Only this concept and all that it rests on; it may be repeated
    #[arg(long = "concept", value_name = "NAME", conflicts_with = "data")]
    pub concepts: Vec<String>,
    /// The fewest examples a concept on which the default recipe is scored; the fewest take longest to learn from
    /// [default: 300, or 30 with --full, --endless, --concept or --data]
    #[arg(long, value_name = "N")]
    first_score: Option<u64>,
    /// The cap on examples presented to paper and STL, for each concept
    #[arg(long, value_name = "N", default_value_t = 300_000, value_parser = clap::value_parser!(u64).range(1..))]
    pub max_examples: u64,
    /// Give paper and STL fresh examples for ever, where they would replay the training set
    #[arg(long, conflicts_with = "data")]
    pub endless: bool,
    /// l(n): a number such as 500, or a multiple of the thesis's curve such as 2x
    #[arg(long, value_name = "CURVE", default_value = "1x")]
    learned_after: Curve,
    /// u(n), in the same way
    #[arg(long, value_name = "CURVE", default_value = "1x")]
    unlearnable_after: Curve,
    /// The examples of each class that a streak must hold; 0 is as published
    #[arg(long, value_name = "N", default_value_t = Limits::thesis(0).each_class)]
    each_class: u64,
    /// RVErS's constant for runs of failures
    #[arg(long, default_value_t = 3.0)]
    c1: f64,
    /// RVErS's constant for runs of successes
    #[arg(long, default_value_t = 0.3)]
    c2: f64,
    /// Let a mapping use one argument twice
    #[arg(long)]
    repeats: bool,
    /// Add a run of the paper recipe without each of these parts [default: none, or all with --full]
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    without: Vec<Part>,
}

/// A recipe that can be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Recipe {
    /// The default recipe
    Default,
    /// SCALE as published
    Paper,
    /// Stream-to-Layers
    Stl,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Part {
    /// Score every learned predicate, reached or not
    BottomUp,
    /// Take every learned predicate as an input
    Selection,
    /// Keep every input
    Pruning,
    /// Offer a predicate only on the first arguments, in their order
    Reuse,
}

/// A replacement for l(n) or u(n).
#[derive(Clone, Copy, Debug, PartialEq)]
enum Curve {
    Constant(u64),
    Times(f64),
}

impl FromStr for Curve {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Curve, &'static str> {
        let curve = match text.strip_suffix('x') {
            Some(factor) => factor.parse().ok().filter(|f: &f64| f.is_finite() && *f > 0.0).map(Curve::Times),
            None => text.parse().ok().map(Curve::Constant),
        };
        curve.ok_or("expected a whole number such as 500, or a positive multiple such as 0.5x")
    }
}

impl Curve {
    fn apply(self, published: u64) -> u64 {
        match self {
            Curve::Constant(value) => value,
            Curve::Times(factor) => (published as f64 * factor).round() as u64,
        }
    }
}

impl Recipe {
    /// It with its defaults, and a cap on the examples a concept if it is online.
    pub fn contender(self, max_examples: u64) -> Contender {
        let online = |recipe| Method::Online(PaperRecipe { max_examples, ..recipe });
        let (name, method) = match self {
            Recipe::Default => ("default", Method::Default(0)),
            Recipe::Paper => ("paper", online(PaperRecipe::default())),
            Recipe::Stl => ("STL", online(stl_baseline::recipe())),
        };
        Contender { name: name.into(), method }
    }
}

impl Settings {
    /// The recipes asked for.
    pub fn contenders(&self, options: &Options) -> anyhow::Result<Vec<Contender>> {
        let paper = self.paper()?;
        let is_short = !(options.full || self.endless || options.data.is_some()) && self.concepts.is_empty();
        let first = self.first_score.unwrap_or(if is_short { 300 } else { 30 });
        let contender = |&recipe: &Recipe| match recipe {
            Recipe::Default => Contender { method: Method::Default(first), ..recipe.contender(0) },
            Recipe::Paper => variant("paper".into(), paper.clone()),
            Recipe::Stl => recipe.contender(self.max_examples),
        };
        Ok(self.recipes.iter().map(contender).collect())
    }

    /// The default recipe with a teacher; and if `full`, on the teacher's examples without its order.
    pub fn taught(&self, full: bool) -> Vec<Contender> {
        let all = [(TAUGHT, Method::Taught), ("default, its examples at once", Method::TaughtAtOnce)];
        let wanted =
            if self.no_teacher || !self.recipes.contains(&Recipe::Default) { 0 } else { 1 + usize::from(full) };
        all.into_iter().take(wanted).map(|(name, method)| Contender { name: name.into(), method }).collect()
    }

    /// The paper recipe without each part in turn.
    pub fn ablations(&self, full: bool) -> anyhow::Result<Vec<Contender>> {
        let paper = self.paper()?;
        let without = |part: &Part| match part {
            Part::BottomUp => ("bottom-up", PaperRecipe { bottom_up: false, ..paper.clone() }),
            Part::Selection => ("selection", PaperRecipe { selection: Selection::Everything, ..paper.clone() }),
            Part::Pruning => ("pruning", PaperRecipe { pruning: None, ..paper.clone() }),
            Part::Reuse => ("reuse", PaperRecipe { mappings: Mappings::Identity, ..paper.clone() }),
        };
        let all = full && self.without.is_empty() && self.recipes.contains(&Recipe::Paper);
        let parts = if all { Part::value_variants() } else { &self.without };
        Ok(parts.iter().map(without).map(|(name, recipe)| variant(format!("paper, no {name}"), recipe)).collect())
    }

    /// The paper recipe with l(n), and then u(n), a quarter and four times the thesis's.
    pub fn sweeps(&self) -> anyhow::Result<Vec<Contender>> {
        let learned = |f| (format!("l(n) × {f}"), Settings { learned_after: Curve::Times(f), ..self.clone() });
        let stalled = |f| (format!("u(n) × {f}"), Settings { unlearnable_after: Curve::Times(f), ..self.clone() });
        let all = [0.25, 4.0].map(learned).into_iter().chain([0.25, 4.0].map(stalled));
        all.map(|(name, settings)| Ok(variant(format!("paper, {name}"), settings.paper()?))).collect()
    }

    fn paper(&self) -> anyhow::Result<PaperRecipe> {
        let Settings { learned_after, unlearnable_after, each_class, max_examples, .. } = *self;
        let limits = move |inputs| {
            let thesis = Limits::thesis(inputs);
            let (streak, stall) = (learned_after.apply(thesis.streak), unlearnable_after.apply(thesis.stall));
            Limits { streak, stall, each_class, ..thesis }
        };
        Ok(PaperRecipe {
            limits: Arc::new(limits),
            pruning: Some(Strategy::Search(Constants::new(self.c1, self.c2)?)),
            mappings: if self.repeats { Mappings::Repeats } else { Mappings::Injective },
            max_examples,
            ..PaperRecipe::default()
        })
    }
}

fn variant(name: String, recipe: PaperRecipe) -> Contender {
    Contender { name, method: Method::Online(recipe) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_is_a_constant_or_a_multiple() {
        let applied = |text: &str| text.parse::<Curve>().map(|curve| curve.apply(200)).ok();
        assert_eq!(
            ["500", "0.5x", "-1", "0x", "infx", "x"].map(applied),
            [Some(500), Some(100), None, None, None, None]
        );
    }
}
