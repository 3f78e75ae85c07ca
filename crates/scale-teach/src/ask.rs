//! Questions for a person: the unlabelled examples whose labels would teach a network most.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use scale_core::{ConceptId, Data, Definition, Name, Network, ObjectId, SceneId, Status};
use scale_eval::Frame;

use crate::committee::Committee;
use crate::probes::probes;
use crate::rivals::rivals;
use crate::study::{Study, Tuple, knob, table, tuple};

/// The most rivals whose true tuples are sought.
const LEADS: usize = 3;

/// An example without its label.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Question {
    /// The concept.
    pub concept: Name,
    /// The scene.
    pub scene: SceneId,
    /// The objects.
    pub args: Vec<ObjectId>,
}

/// Chooses questions from a network and the examples so far. It needs no oracle.
#[derive(Clone, Debug, Default)]
pub struct Asker {
    /// The seed of its search. The same seed, network and data give the same questions.
    pub seed: u64,
    /// Questions not to ask, besides those that the data has labels for.
    pub declined: Vec<Question>,
}

impl Asker {
    /// Up to `count` different questions, lower concepts first.
    pub fn ask(&self, network: &Network, data: &Data, count: usize) -> Vec<Question> {
        let study = Study::new(network, data, self.seed);
        let taught = network.ids().filter(|&id| !network[id].invented).collect_vec();
        let wanted = (knob("PROBES", 768.0) as usize).max(count.saturating_mul(4) / taught.len().max(1)).min(1 << 20);
        let mut inquiries: Vec<Inquiry> =
            taught.par_iter().with_max_len(1).map(|&id| self.inquire(&study, data, id, wanted)).collect();
        let depths = network.depths();
        let discount = knob("DEPTH", 0.9);
        let offer = |at: usize, inquiry: &Inquiry| {
            let (opening, worth) = inquiry.best()?;
            Some(((worth * discount.powi(depths[inquiry.id.index()] as i32)).to_bits(), Reverse(at), opening))
        };
        let mut offers: BinaryHeap<_> = inquiries.iter().enumerate().filter_map(|(at, it)| offer(at, it)).collect();
        let mut chosen = Vec::new();
        while let Some((_, Reverse(at), opening)) = offers.pop().filter(|_| chosen.len() < count) {
            chosen.push((at, inquiries[at].take(opening)));
            offers.extend(offer(at, &inquiries[at]));
        }
        chosen.sort_by_key(|&(at, _)| (depths[taught[at].index()], at));
        chosen.into_iter().map(|(at, row)| inquiries[at].question(network, row)).collect()
    }

    fn inquire(&self, study: &Study, data: &Data, id: ConceptId, wanted: usize) -> Inquiry {
        let (concept, mut random) = (&study.network[id], study.random(id));
        let declined = self.declined.iter().filter(|question| question.concept == concept.name);
        let mut taken: FxHashSet<Tuple> = declined.map(|question| (question.scene, question.args[..].into())).collect();
        let mut offered = Vec::new();
        if let Some(examples) = data.concept(&concept.name).filter(|examples| examples.arity() == concept.arity()) {
            // Rows without a label come last, so every labelled tuple is taken before they are looked at.
            let fresh = (0..examples.len())
                .filter(|&row| taken.insert(tuple(&examples.tuples, row)) && examples.label(row).is_none());
            offered.extend(fresh.map(|row| tuple(&examples.tuples, row)));
        }
        let mut counts = [0.0; 2];
        study
            .examples(id)
            .iter()
            .flat_map(|examples| &examples.labels)
            .for_each(|&label| counts[usize::from(label != 0)] += 1.0);
        let rivals = rivals(study, id, &mut random);
        let needs_leads = concept.status != Status::Exact || counts[1] < knob("FEW", 12.0);
        let leads = rivals.iter().flatten().filter(|rival| rival.is_lead && needs_leads).map(|rival| &rival.unit);
        offered.extend(probes(study, id, &leads.unique().take(LEADS).collect_vec(), taken, wanted, &mut random));
        let mut frame = Frame::new(table(concept.arity(), &offered));
        let committees = rivals.iter().map(|rivals| Committee::new(study, rivals, &mut frame)).collect_vec();
        let answers = study.columns(&mut frame).answers(id);
        let is_unit = matches!(concept.definition, Definition::Unit(_));
        let chance = |row: usize| match committees.first().filter(|_| is_unit) {
            Some(committee) => committee.support(row),
            None => f64::from(answers[row].answer != 0),
        };
        let open =
            (0..offered.len()).map(|row| Opening { row, chance: chance(row), lead: answers[row].score }).collect();
        let size =
            concept.definition.features().count().min(20) as f64 + f64::from(concept.support.errors).sqrt() * 2.0;
        let doubt = ((1.0 + size) / (10.0 + counts[0] + counts[1] + knob("MINOR", 2.0) * counts[0].min(counts[1])))
            .powf(knob("DOUBT", 1.0));
        Inquiry { id, probes: offered, open, committees, counts, doubt, hunger: knob("HUNGER", 3.0) }
    }
}

/// A probe that has not been chosen.
struct Opening {
    row: usize,
    /// How likely its label is to be true.
    chance: f64,
    /// How far the network is from changing its answer.
    lead: i64,
}

/// What might be asked about one concept.
struct Inquiry {
    id: ConceptId,
    probes: Vec<Tuple>,
    open: Vec<Opening>,
    committees: Vec<Committee>,
    /// The false and the true examples, counting those expected of the questions so far.
    counts: [f64; 2],
    /// How large the definition and its errors are beside its evidence.
    doubt: f64,
    hunger: f64,
}

impl Inquiry {
    /// The opening that splits the rivals most evenly. One that is likely to have a scarce label gains by that, which
    /// also settles the choice where the rivals all agree.
    fn best(&self) -> Option<(usize, f64)> {
        let [negative, positive] = self.counts.map(|count| self.hunger / (1.0 + count).powf(1.5));
        let worth = |&Opening { row, chance, lead }: &Opening| {
            let split: f64 = self.committees.iter().map(|committee| committee.split(row)).sum();
            (split + (chance * positive + (1.0 - chance) * negative) / (1.0 + lead as f64).sqrt()) * self.doubt
        };
        self.open.iter().map(worth).enumerate().max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Chooses an opening, and supposes that its label is what most of the rivals say.
    fn take(&mut self, opening: usize) -> usize {
        let Opening { row, chance, .. } = self.open.swap_remove(opening);
        self.counts = [self.counts[0] + 1.0 - chance, self.counts[1] + chance];
        self.committees.iter_mut().for_each(|committee| committee.suppose(row, committee.support(row) > 0.5));
        row
    }

    fn question(&self, network: &Network, row: usize) -> Question {
        let (concept, (scene, args)) = (&network[self.id], &self.probes[row]);
        Question { concept: concept.name.clone(), scene: *scene, args: args.to_vec() }
    }
}
