//! Why a wide unit gives one answer.

use scale_core::wide::{Decoding, Way, lead};
use scale_core::{ConceptId, Network, ObjectId, Tuples, World};

use super::{Asking, WideEvaluator, rows_of};

/// The inputs that decided a wide unit between its answer and the best rival.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Weighing {
    /// The arguments.
    pub args: Vec<ObjectId>,
    /// The rival answer; in a tree, the first argument's rival parent, or itself as the root.
    pub rival: u32,
    /// Each template's index and key, with its weight for the answer less that for the rival. In a tree, with the
    /// weight that it gives the pair.
    pub inputs: Vec<(usize, u64, i32)>,
    /// In a sequence, the answer on either side, weighed in the same way.
    pub neighbours: Vec<(Way, u32, i32)>,
}

impl WideEvaluator {
    /// Why a wide concept answers as it does on the one row of `tuple`.
    pub fn weigh(&self, world: &World, network: &Network, id: ConceptId, tuple: &Tuples) -> Weighing {
        let (open, args) = (Asking::new(self, world, network, id, false), tuple.args(0));
        let (wide, answer) = (open.wide(), self.answers(world, network, id, tuple)[0].0);
        let tree = wide.decoding == Decoding::Tree;
        let asking = Asking::new(self, world, network, id, (tree || args.len() == 1) && open.is_observed(args[0]));
        let (mut sums, sides) = (asking.scorer().sums(wide, tuple), asking.sides(&args));
        for (_, _, steps) in &sides {
            sums.iter_mut().zip(steps).for_each(|(sum, step)| *sum += step);
        }
        let rival = if tree { asking.rival_parent(args[0], args[1]) } else { lead(&sums, answer).0 };
        let sign = |output: u32| if tree || output == answer { 1 } else { -i32::from(output == rival) };
        let (sheet, mut inputs) = (&asking.scorer().sheet, Vec::new());
        for (at, template) in wide.templates.iter().enumerate() {
            let words =
                sheet.words(&template.readings, tuple).map(|texts| texts[0].iter().map(|&word| word.into()).collect());
            for key in words.unwrap_or_else(|| sheet.keys(&template.readings, tuple)) {
                let weight: i32 =
                    template.lookup(key).iter().map(|&(output, w)| sign(output.into()) * i32::from(w)).sum();
                inputs.extend((weight != 0).then_some((at, key, weight)));
            }
        }
        let neighbour = |(way, other, steps): Side| (way, other, steps[answer as usize] - steps[rival as usize]);
        Weighing { args, rival, inputs, neighbours: sides.into_iter().map(neighbour).collect() }
    }
}

/// The way to a neighbour, its answer, and what that adds to each answer here.
type Side = (Way, u32, Vec<i32>);

impl Asking<'_> {
    fn sides(&self, args: &[ObjectId]) -> Vec<Side> {
        let Decoding::Sequence(transitions) = &self.wide().decoding else { return Vec::new() };
        let width = self.wide().outputs();
        let side = |(way, steps): (Way, isize)| {
            let other = self.decoded().answers[self.scorer().chains.neighbour(args[0], steps)? as usize];
            let cell = |own: usize| if steps < 0 { other as usize * width + own } else { own * width + other as usize };
            Some((way, other, (0..width).map(|own| transitions[cell(own)]).collect()))
        };
        [(Way::First, -1), (Way::Forward, 1)].into_iter().filter_map(side).collect()
    }

    /// The parent that `child` has, or if that is `parent` the heaviest other.
    fn rival_parent(&self, child: ObjectId, parent: ObjectId) -> ObjectId {
        let (chosen, scorer) = (self.decoded().answers[child as usize], self.scorer());
        let piece = scorer.chains.pieces().find(|piece| piece.contains(&child)).unwrap_or_default();
        let place = |object| piece.iter().position(|&other| other == object);
        let (Some(row), Some(own)) = (place(child), place(parent).filter(|_| chosen == parent)) else { return chosen };
        let sums = scorer.sums(self.wide(), &rows_of(self.world, &[piece], true));
        piece[lead(&sums[row * piece.len()..][..piece.len()], own as u32).0 as usize]
    }
}
