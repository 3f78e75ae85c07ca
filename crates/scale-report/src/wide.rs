//! Wide units in words: what they read, and their heaviest inputs.

use std::cmp::Reverse;

use itertools::Itertools;
use scale_core::wide::{Decoding, Link, Place, Reading, Source, SourceKind, Step, Symbol, Template, View, Way, Wide};
use scale_core::{ConceptId, Network, World};
use scale_eval::wide::Weighing;
use serde::Serialize;

use crate::names::{call, name_text, value_text, variable};

/// About how many inputs a definition lists.
const LISTED: usize = 24;

/// The fewest inputs listed for each answer.
const LISTED_EACH: usize = 3;

/// The most inputs listed for one answer that was given.
const EXPLAINED: usize = 10;

/// The inputs that decided one answer, in words.
#[derive(Serialize)]
pub(crate) struct Weighed {
    /// What the weights count for, and against.
    heading: String,
    /// The heaviest inputs.
    inputs: Vec<WeighedInput>,
    /// The sum of the others.
    others: i32,
}

#[derive(Serialize)]
struct WeighedInput {
    weight: i32,
    input: String,
}

impl Weighed {
    pub fn new(world: &World, network: &Network, id: ConceptId, weighing: &Weighing) -> Weighed {
        let wide = network[id].definition.wide().expect("only a wide concept is weighed");
        let name = |object| value_text(&world.name(object));
        let words = Words { network, wide, args: weighing.args.iter().copied().map(name).collect() };
        let heading = match (&wide.decoding, weighing.rival) {
            (Decoding::Tree, rival) if rival == weighing.args[0] => {
                "for this link, whose best rival is to be the root".into()
            }
            (Decoding::Tree, rival) => format!("for this link, whose best rival leads to {}", name(rival)),
            (_, rival) => format!("for this answer over {}", words.answer(rival)),
        };
        let input = |&(at, key, weight): &(usize, u64, i32)| (weight, words.input(&wide.templates[at], key));
        let neighbour = |(way, answer, weight): &(Way, u32, i32)| {
            let path = wide.chain.iter().map(|chain| Step { link: Link::Fact(chain.clone()), way: *way }).collect();
            (
                *weight,
                format!(
                    "{} = {}",
                    call(&words.name(id), &[words.place(&Place { arg: 0, path })]),
                    words.answer(*answer)
                ),
            )
        };
        let all = weighing.inputs.iter().map(input).chain(weighing.neighbours.iter().map(neighbour));
        let mut all =
            all.sorted_by_key(|(weight, _)| -weight.abs()).map(|(weight, input)| WeighedInput { weight, input });
        Weighed { heading, inputs: all.by_ref().take(EXPLAINED).collect(), others: all.map(|other| other.weight).sum() }
    }

    pub fn lines(&self) -> Vec<String> {
        let inputs = self.inputs.iter().map(|input| format!("{:>+7}  {}", input.weight, input.input));
        let others = (self.others != 0).then(|| format!("{:>+7}  all other inputs", self.others));
        [format!("  the heaviest inputs {}:", self.heading)].into_iter().chain(inputs).chain(others).collect()
    }
}

/// Puts the parts of one wide unit into words.
pub(crate) struct Words<'a> {
    network: &'a Network,
    wide: &'a Wide,
    args: Vec<String>,
}

impl<'a> Words<'a> {
    /// For a unit whose arguments are called `A`, `B` and so on.
    pub fn new(network: &'a Network, wide: &'a Wide, arity: usize) -> Words<'a> {
        Words { network, wide, args: (0..arity).map(variable).collect() }
    }

    /// The definition under `head`: its size, its heaviest inputs and its templates.
    pub fn definition(&self, head: &str) -> String {
        let chain = self.wide.chain.as_deref().map(name_text).unwrap_or_default();
        let how = match self.wide.decoding {
            Decoding::Each => String::new(),
            Decoding::Sequence(_) => format!(", answered together along {chain}"),
            Decoding::Tree => format!(", answered as a tree along {chain}"),
        };
        let mut lines =
            vec![format!("{head} is a wide unit of {} weights{how}. The heaviest:", self.wide.weight_count())];
        for (output, inputs) in (0..).zip(self.heaviest()) {
            let answer = if self.wide.outputs() == 1 { "true".into() } else { self.answer(output) };
            lines.extend(inputs.iter().map(|(weight, input)| format!("    {weight:>+6} to {answer} if {input}")));
        }
        lines.push("  It has weights for the values of:".into());
        let templates = self.wide.templates.iter().filter(|template| !template.readings.is_empty());
        lines.extend(templates.map(|t| format!("    {}", t.readings.iter().map(|r| self.reading(r)).join(" × "))));
        lines.join("\n")
    }

    /// The heaviest inputs in favour of each output.
    pub fn heaviest(&self) -> Vec<Vec<(i16, String)>> {
        let mut inputs = vec![Vec::new(); self.wide.outputs()];
        for (which, template) in self.wide.templates.iter().enumerate() {
            for (at, &key) in template.keys.iter().enumerate() {
                let favouring = template.row(at).iter().filter(|(_, weight)| *weight > 0);
                favouring.for_each(|&(output, weight)| inputs[usize::from(output)].push((Reverse(weight), which, key)));
            }
        }
        let each = LISTED_EACH.max(LISTED / inputs.len());
        let text =
            |(weight, at, key): (Reverse<i16>, usize, u64)| (weight.0, self.input(&self.wide.templates[at], key));
        inputs.into_iter().map(|inputs| inputs.into_iter().k_smallest(each).map(text).collect()).collect()
    }

    /// An answer's label.
    pub fn answer(&self, answer: u32) -> String {
        name_text(&self.wide.label(answer).to_string()).into_owned()
    }

    /// One combination of a template's values.
    pub fn input(&self, template: &Template, key: u64) -> String {
        let tests = template.readings.iter().zip(template.symbols(&self.wide.sources, key));
        let text = tests.map(|(reading, symbol)| self.test(reading, symbol)).unique().join(" and ");
        if text.is_empty() { "always".into() } else { text }
    }

    fn test(&self, reading: &Reading, symbol: Symbol) -> String {
        let read = self.reading(reading);
        match reading {
            Reading::At(place, _) if symbol == Source::NOWHERE => format!("there is no {}", self.place(place)),
            Reading::At(_, source) => format!("{read} {}", self.value(*source, symbol)),
            Reading::Side(from, to) => format!("{} is {} {}", self.place(to), offset(symbol, false), self.place(from)),
            Reading::Offset(from, to) => format!("{} is {} {}", self.place(to), offset(symbol, true), self.place(from)),
            Reading::Between(..) | Reading::Alike(..) if symbol == Reading::MANY => format!("{read} ≥ {symbol}"),
            Reading::Between(..) | Reading::Alike(..) => format!("{read} = {symbol}"),
            Reading::Kin(_) => format!("{read} = {}", name_text(Reading::KIN[symbol as usize])),
        }
    }

    fn reading(&self, reading: &Reading) -> String {
        let between = |test: String| format!("count(X between {} and {}: {test})", self.args[0], self.args[1]);
        match reading {
            Reading::At(place, source) => self.source(*source, self.place(place)),
            Reading::Side(from, to) => call("side", &[self.place(from), self.place(to)]),
            Reading::Offset(from, to) => call("offset", &[self.place(from), self.place(to)]),
            Reading::Between(source, symbol) => {
                between(format!("{} {}", self.source(*source, "X".into()), self.value(*source, *symbol)))
            }
            Reading::Alike(source, arg) => {
                between(["X", &self.args[usize::from(*arg)]].map(|of| self.source(*source, of.into())).join(" = "))
            }
            Reading::Kin(tree) => format!("kin by {}", call(&self.name(*tree), &self.args[..2])),
        }
    }

    fn source(&self, source: u16, object: String) -> String {
        let (read, view) = match &self.wide.sources[usize::from(source)].kind {
            SourceKind::Attribute(name, view) => (format!("{object}.{}", name_text(name)), view),
            SourceKind::Scene(name, view) => (format!("scene.{}", name_text(name)), view),
            SourceKind::Answer(id) => return call(&self.name(*id), &[object]),
        };
        match view {
            View::Whole | View::Band => read,
            View::Lower => format!("lower({read})"),
            View::Prefix(length) => format!("prefix({read},{length})"),
            View::Suffix(length) => format!("suffix({read},{length})"),
            View::Shape => format!("shape({read})"),
            View::Words => format!("words({read})"),
        }
    }

    fn value(&self, source: u16, symbol: Symbol) -> String {
        let source = &self.wide.sources[usize::from(source)];
        let banded = matches!(source.kind, SourceKind::Attribute(_, View::Band) | SourceKind::Scene(_, View::Band));
        match (source.value(symbol), source.value(symbol + 1)) {
            (Some(low), Some(high)) if banded => format!("in [{}, {})", value_text(low), value_text(high)),
            (Some(word), _) if source.is_words() => format!("include {}", value_text(word)),
            (Some(value), _) => format!("{} {}", if banded { '≥' } else { '=' }, value_text(value)),
            (None, Some(lowest)) if banded => format!("< {}", value_text(lowest)),
            (None, _) => if symbol == Source::RARE { "is rare" } else { "is unknown" }.into(),
        }
    }

    fn place(&self, place: &Place) -> String {
        let step = |from: String, step: &Step| {
            let (link, chained) = match &step.link {
                Link::Fact(name) => (name_text(name).into_owned(), self.wide.chain.as_ref() == Some(name)),
                Link::Tree(id) => (self.name(*id), false),
            };
            match step.way {
                Way::Forward => format!("{link}({from})"),
                _ if chained => format!("{link}⁻¹({from})"),
                Way::First => format!("first({link}⁻¹({from}))"),
                Way::Last => format!("last({link}⁻¹({from}))"),
            }
        };
        place.path.iter().fold(self.args[usize::from(place.arg)].clone(), step)
    }

    fn name(&self, id: ConceptId) -> String {
        name_text(&self.network[id].name).into_owned()
    }
}

/// The words for a symbol of [`Reading::offset`].
fn offset(symbol: Symbol, measured: bool) -> String {
    let Some(band) = (symbol as usize / 2).checked_sub(1) else {
        return if symbol == 0 { "in no chain with" } else { "the same as" }.into();
    };
    let side = if symbol.is_multiple_of(2) { "after" } else { "before" };
    match (Reading::DISTANCES[band], Reading::DISTANCES.get(band + 1)) {
        _ if !measured => side.into(),
        (least, Some(next)) if least + 1 == *next => format!("{least} {side}"),
        (least, Some(next)) => format!("{least} to {} {side}", next - 1),
        (least, None) => format!("{least} or more {side}"),
    }
}
