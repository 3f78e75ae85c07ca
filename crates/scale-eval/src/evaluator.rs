//! The column evaluator's public face.

use std::sync::Arc;

use scale_core::{
    Bits, Choice, ConceptId, Definition, Domain, Evaluate, Feature, Network, Number, Quantity, Tuples, Unit, World,
};

use crate::columns::Context;
use crate::frame::Frame;
use crate::solutions::Solutions;
use crate::tables::Tables;

/// Evaluates features on many tuples at once.
///
/// It keeps the tables that different frames share, so it serves one network: after a definition changes, call
/// [`Evaluator::forget`]. Concepts may be added freely.
pub struct Evaluator<'w> {
    world: &'w World,
    tables: Tables,
}

/// A concept's answer on one tuple.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer {
    /// 0 or 1 for a unit, and the value's index for a choice.
    pub answer: u32,
    /// How far the sum is from changing the answer.
    pub score: i64,
}

impl Answer {
    /// The answer of a unit with this margin.
    pub fn of_margin(margin: i64) -> Answer {
        Answer { answer: u32::from(margin >= 0), score: if margin >= 0 { margin } else { -1 - margin } }
    }
}

impl<'w> Evaluator<'w> {
    /// An evaluator for the scenes of `world`.
    pub fn new(world: &'w World) -> Evaluator<'w> {
        Evaluator { world, tables: Tables::new(world) }
    }

    /// The scenes that it evaluates on.
    pub fn world(&self) -> &'w World {
        self.world
    }

    pub(crate) fn context<'a>(&'a self, network: &'a Network) -> Context<'a> {
        Context { world: self.world, network, tables: &self.tables }
    }

    /// The columns of a frame.
    pub fn columns<'a>(&'a self, network: &'a Network, frame: &'a mut Frame) -> Columns<'a> {
        Columns { context: self.context(network), frame }
    }

    /// A concept's answer on each tuple.
    pub fn answers(&self, network: &Network, concept: ConceptId, tuples: &Tuples) -> Vec<Answer> {
        self.columns(network, &mut Frame::new(tuples.clone())).answers(concept)
    }

    /// Every way to extend a row of `bound` by one object from each of the `new` domains so that `feature`, whose
    /// arguments are the bound ones and then the new, equals `sign`.
    pub fn solve(&self, network: &Network, feature: &Feature, sign: bool, bound: &Tuples, new: &[Domain]) -> Solutions {
        self.context(network).solve_all(feature, sign, bound, new)
    }

    /// As [`Evaluator::solve`], but gives up as soon as any step holds more than `limit` rows.
    pub fn solve_within(
        &self,
        network: &Network,
        goals: &[(Feature, bool)],
        bound: &Tuples,
        new: &[Domain],
        limit: usize,
    ) -> Option<Solutions> {
        self.context(network).conjunction(goals.to_vec(), bound, new, limit)
    }

    /// The arguments of `feature`, as a mask, that facts confine whenever it equals `sign`. Joins can bind those
    /// without trying every object.
    pub fn confined(&self, network: &Network, feature: &Feature, sign: bool) -> u64 {
        self.context(network).confined(feature, sign)
    }

    /// Whether quantifying over a feature would take time cubic in the size of a scene.
    pub fn is_dense(&self, network: &Network, feature: &Feature) -> bool {
        self.context(network).is_dense(feature)
    }

    /// Drops what was computed from the concepts that are `stale`: those changed, and all that rest on them.
    pub fn forget(&mut self, stale: &dyn Fn(ConceptId) -> bool) {
        self.tables.forget(stale);
    }
}

/// A [`Frame`] together with what is needed to fill in its columns.
pub struct Columns<'a> {
    context: Context<'a>,
    frame: &'a mut Frame,
}

impl Columns<'_> {
    /// The frame.
    pub fn frame(&mut self) -> &mut Frame {
        self.frame
    }

    /// A unit's answer on each row.
    pub fn unit(&mut self, unit: &Unit) -> Bits {
        self.context.unit(self.frame, unit, None)
    }

    /// The answer on each row of a concept whose arguments are the frame's variables.
    pub fn answers(&mut self, concept: ConceptId) -> Vec<Answer> {
        let args: Vec<u8> = (0..self.frame.arity() as u8).collect();
        self.context.answers(self.frame, concept, &args)
    }
}

impl Evaluate for Columns<'_> {
    fn column(&mut self, feature: &Feature) -> Arc<Bits> {
        self.context.column(self.frame, feature)
    }

    fn sum(&mut self, sum: &[(i64, Quantity)]) -> Vec<Option<Number>> {
        self.context.sum(self.frame, sum)
    }
}

impl Context<'_> {
    pub(crate) fn answers(self, frame: &mut Frame, concept: ConceptId, args: &[u8]) -> Vec<Answer> {
        let len = frame.len();
        let mut margins = |unit: &Unit| {
            let columns: Vec<_> = unit.inputs.iter().map(|i| self.column(frame, &i.feature.map_args(args))).collect();
            unit.margins(len, &columns)
        };
        match &self.network[concept].definition {
            Definition::Unit(unit) => margins(unit).into_iter().map(Answer::of_margin).collect(),
            Definition::Choice(choice) => {
                let margins: Vec<_> = choice.units.iter().map(margins).collect();
                let winners = (0..len).map(|row| Choice::winner(margins.iter().map(|unit| unit[row])));
                winners.map(|(answer, score)| Answer { answer, score }).collect()
            }
            Definition::Wide(_) => {
                let Tuples { scenes, places } = &**frame.tuples();
                let places = args.iter().map(|&at| places[usize::from(at)].clone()).collect();
                let tuples = Tuples { scenes: scenes.clone(), places };
                let answers = self.tables.wide.answers(self.world, self.network, concept, &tuples);
                answers.into_iter().map(|(answer, score)| Answer { answer, score }).collect()
            }
        }
    }
}
