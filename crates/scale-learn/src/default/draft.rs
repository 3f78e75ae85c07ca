//! A whole definition that is not yet in the network, with the concepts that it would have to invent.

use scale_core::{Bits, Choice, ConceptId, Definition, Domain, Examples, Feature, Label, Unit, Var};
use scale_select::{Length, Prices, Sketch};

/// Drafts number their inventions from here, clear of the network's concepts.
const FIRST_INVENTION: u32 = 1 << 31;

/// One sketch for each label. The first is the default, and a concept with two labels needs only the second.
#[derive(Clone, Debug)]
pub struct Draft {
    /// Each label's index among the examples' values, and its sketch.
    pub sketches: Vec<(u32, Sketch)>,
    pub length: Length,
    /// The examples that it gets wrong.
    pub wrong: Bits,
    pub errors: usize,
}

impl Draft {
    pub fn new(sketches: Vec<(u32, Sketch)>, examples: &Examples) -> Draft {
        let len = examples.len();
        let wrong = match sketches.as_slice() {
            [(_, default), (label, sketch)]
                if default.inputs.is_empty() && default.threshold == 1 && examples.values.len() == 2 =>
            {
                &sketch.answers(len) ^ &examples.with_label(*label)
            }
            _ => {
                let margins: Vec<_> =
                    sketches.iter().map(|(_, sketch)| sketch.unit().margins(len, &sketch.columns())).collect();
                let winner = |row: usize| Choice::winner(margins.iter().map(|margins| margins[row])).0;
                Bits::from_fn(len, |row| sketches[winner(row) as usize].0 != examples.labels[row])
            }
        };
        Draft {
            length: sketches.iter().map(|(_, sketch)| sketch.length()).sum(),
            errors: wrong.count(),
            wrong,
            sketches,
        }
    }

    /// The draft of a concept with two labels, whose second holds where `sketch` is true.
    pub fn of_two(sketch: Sketch, examples: &Examples) -> Draft {
        Draft::new(vec![(0, Sketch::constant(false)), (1, sketch)], examples)
    }

    /// The draft that always gives the commonest label.
    pub fn commonest(examples: &Examples) -> Draft {
        let mut labels: Vec<u32> = (0..examples.values.len() as u32).collect();
        labels.sort_by_cached_key(|&label| {
            std::cmp::Reverse(
                examples.labels.partition_point(|&l| l <= label) - examples.labels.partition_point(|&l| l < label),
            )
        });
        match labels.len() {
            2 => Draft::of_two(Sketch::constant(labels[0] == 1), examples),
            _ => Draft::new(labels.into_iter().map(|label| (label, Sketch::constant(false))).collect(), examples),
        }
    }

    /// Its price with its exceptions, each of which must also say which other label is right.
    pub fn price(&self, prices: &Prices) -> f64 {
        let others = self.sketches.len().saturating_sub(1).max(1) as f64;
        prices.total(self.length, self.errors) + self.errors as f64 * others.log2()
    }

    /// The one sketch of a concept with two labels.
    pub fn only_sketch(&self) -> Option<&Sketch> {
        if let [(0, default), (1, sketch)] = self.sketches.as_slice() {
            default.inputs.is_empty().then_some(sketch)
        } else {
            None
        }
    }

    /// Whether it looks as if a step were missing: a list of names, or an uneven sum or heap of parts that still errs.
    pub fn is_patchy(&self) -> bool {
        let inputs = || self.sketches.iter().flat_map(|(_, sketch)| &sketch.inputs);
        let names = |feature: &&Feature| matches!(feature, Feature::Holds(atom) if atom.terms.iter().any(|term| term.var().is_none()));
        self.errors > 0
            && self.length.literals > 3
            && inputs().any(|(input, weight)| weight.abs() > 1 || input.length.literals > 1)
            || self.length.literals > 2 && self.features().filter(names).count() > 1
    }

    /// Whether it is longer than a plain rule or vote, or weighs its inputs differently.
    pub fn is_uneven(&self) -> bool {
        self.length.literals > 4
            || self.sketches.iter().flat_map(|(_, sketch)| &sketch.inputs).any(|input| input.1.abs() > 1)
    }

    pub fn features(&self) -> impl Iterator<Item = &Feature> {
        self.sketches.iter().flat_map(|(_, sketch)| &sketch.inputs).map(|(candidate, _)| &candidate.feature)
    }

    pub fn definition(&self, examples: &Examples) -> Definition {
        let unit = |sketch: &Sketch| sketch.clone().tidied().unit();
        let mut sketches = self.sketches.clone();
        if let Some(sketch) = self.only_sketch() {
            if !examples.is_choice() {
                return Definition::Unit(unit(sketch));
            }
            let denials = |sketch: &Sketch| unit(sketch).inputs.iter().filter(|input| input.weight < 0).count();
            if denials(&sketch.clone().negated()) < denials(sketch) {
                sketches = vec![(1, Sketch::constant(false)), (0, sketch.clone().negated())];
            }
        }
        let value = |label: u32| match &examples.values[label as usize] {
            Label::Choice(value) => value.clone(),
            Label::Truth(_) => unreachable!("a true-or-false concept has one sketch"),
        };
        let (values, units) = sketches.iter().map(|(label, sketch)| (value(*label), unit(sketch))).unzip();
        Definition::Choice(Choice { values, units })
    }
}

/// The concepts that one target's drafts have made up. They enter the network only with a draft that uses them.
#[derive(Clone, Debug, Default)]
pub struct Inventions(Vec<(Vec<Domain>, Unit)>);

impl Inventions {
    /// Makes up a concept for a unit over variables with these domains, and returns the atom that stands for the unit.
    pub fn add(&mut self, domains: &[Domain], unit: &Unit) -> Feature {
        let read = unit.inputs.iter().fold(0, |mask, input| mask | input.feature.args());
        let args: Vec<u8> = (0..domains.len() as u8).filter(|at| read >> at & 1 == 1).collect();
        let compact =
            |var| if let Var::Arg(at) = var { Var::Arg(args.partition_point(|&arg| arg < at) as u8) } else { var };
        let mut unit = unit.clone();
        unit.inputs.iter_mut().for_each(|input| input.feature = input.feature.rename(&compact));
        self.0.push((args.iter().map(|&at| domains[usize::from(at)].clone()).collect(), unit));
        Feature::concept(ConceptId(FIRST_INVENTION + self.0.len() as u32 - 1), args)
    }

    /// The domains and unit of an invention, or `None` for a concept of the network.
    pub fn get(&self, id: ConceptId) -> Option<&(Vec<Domain>, Unit)> {
        self.0.get(id.0.checked_sub(FIRST_INVENTION)? as usize)
    }

    /// Whether a feature reads an invention, and so cannot be evaluated yet.
    pub fn is_read_by(&self, feature: &Feature) -> bool {
        let mut found = false;
        feature.each_concept(&mut |id| found |= self.get(id).is_some());
        found
    }

    /// Whether a feature reads, directly or through inventions, a concept of the network that `wanted` accepts.
    pub fn reads(&self, feature: &Feature, wanted: &dyn Fn(ConceptId) -> bool) -> bool {
        let mut found = false;
        feature.each_concept(&mut |id| {
            found |= match self.get(id) {
                Some((_, unit)) => unit.inputs.iter().any(|input| self.reads(&input.feature, wanted)),
                None => wanted(id),
            };
        });
        found
    }

    /// Makes a feature read concepts of the network in place of inventions. `enter` puts one into the network.
    pub fn realise(&self, feature: &mut Feature, enter: &mut dyn FnMut(Vec<Domain>, Unit) -> ConceptId) {
        let mut entered = Vec::new();
        feature.each_concept(&mut |id| {
            if let Some((domains, unit)) = self.get(id) {
                let mut unit = unit.clone();
                unit.inputs.iter_mut().for_each(|input| self.realise(&mut input.feature, enter));
                entered.push((id, enter(domains.clone(), unit)));
            }
        });
        feature.renumber(&|id| entered.iter().find(|pair| pair.0 == id).map_or(id, |pair| pair.1));
    }
}
