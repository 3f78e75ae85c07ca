//! Questions for a person: the unlabelled examples whose labels would teach a network most.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use scale_core::{Concept, ConceptId, Data, Definition, Name, Network, ObjectId, SceneId, Status};
use scale_eval::Frame;
use scale_select::Level;

use crate::committee::Committee;
use crate::probes::probes;
use crate::rivals::rivals;
use crate::study::{Study, Tuple, table, tuple};

/// The most rivals whose true tuples are sought.
const LEADS: usize = 3;
/// An exact definition is trusted to find true examples once it has this many.
const ENOUGH_POSITIVES: f64 = 12.0;
/// The fewest tuples among which a concept's questions are chosen.
const PROBES: usize = 768;
/// The fewest concepts that are looked into, the most doubtful first.
const INQUIRIES: usize = 16;
/// What a question is worth beside the same question one layer lower.
const DISCOUNT: f64 = 0.9;
/// What a concept's first example of a label is worth, in rivals ruled out.
const HUNGER: f64 = 3.0;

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
        let (depths, taught) = (network.depths(), network.ids().filter(|&id| !network[id].invented));
        let urgency =
            |id: ConceptId| doubt(&network[id], counts(&study, id)) * DISCOUNT.powi(depths[id.index()] as i32);
        let urgent = taught.map(|id| (urgency(id), id)).sorted_by(|a, b| b.0.total_cmp(&a.0)).collect_vec();
        let wanted = (count.saturating_mul(4) / urgent.len().max(1)).clamp(PROBES, 1 << 20);
        let mut inquiries: Vec<Inquiry> = Vec::new();
        for concepts in urgent.chunks(count.max(INQUIRIES)) {
            if inquiries.iter().map(|inquiry| inquiry.open.len()).sum::<usize>() < count {
                let inquire = |&(urgency, id): &(f64, ConceptId)| self.inquire(&study, data, id, wanted, urgency);
                inquiries.par_extend(concepts.par_iter().with_max_len(1).map(inquire));
            }
        }
        let mut chosen = choose(&mut inquiries, count);
        chosen.sort_by_key(|&(at, _)| (depths[inquiries[at].id.index()], inquiries[at].id));
        chosen.into_iter().map(|(at, row)| inquiries[at].question(network, row)).collect()
    }

    fn inquire(&self, study: &Study, data: &Data, id: ConceptId, wanted: usize, urgency: f64) -> Inquiry {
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
        let (counts, rivals) = (counts(study, id), rivals(study, id, &[Level::Direct, Level::Quantified], &mut random));
        let needs_leads = concept.status != Status::Exact || counts[1] < ENOUGH_POSITIVES;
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
        Inquiry { id, probes: offered, open, committees, counts, is_one_sided: counts.contains(&0.0), urgency }
    }
}

/// The false and the true examples of a concept. Those of a choice are split by whether they have its first value.
fn counts(study: &Study, id: ConceptId) -> [f64; 2] {
    let labels = study.examples(id).map_or(&[][..], |examples| &examples.labels);
    let first = labels.partition_point(|&label| label == 0);
    [first as f64, (labels.len() - first) as f64]
}

/// How large a definition and its errors are beside its evidence, in which the rarer label counts most.
fn doubt(concept: &Concept, [negatives, positives]: [f64; 2]) -> f64 {
    let size = concept.definition.features().count().min(20) as f64 + 2.0 * f64::from(concept.support.errors).sqrt();
    (1.0 + size) / (10.0 + negatives + positives + 2.0 * negatives.min(positives))
}

/// Takes the worthiest opening of any inquiry, `count` times. Each is returned as its inquiry and its probe.
fn choose(inquiries: &mut [Inquiry], count: usize) -> Vec<(usize, usize)> {
    // The bits of positive numbers are in the order of the numbers.
    let offer = |at, inquiry: &Inquiry| inquiry.best().map(|(opening, worth)| (worth.to_bits(), Reverse(at), opening));
    let mut offers: BinaryHeap<_> = inquiries.iter().enumerate().filter_map(|(at, it)| offer(at, it)).collect();
    let mut chosen = Vec::new();
    while let Some((_, Reverse(at), opening)) = offers.pop().filter(|_| chosen.len() < count) {
        chosen.push((at, inquiries[at].take(opening)));
        offers.extend(offer(at, &inquiries[at]));
    }
    chosen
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
    /// Whether its examples all have one label.
    is_one_sided: bool,
    /// Its doubt, discounted by its depth.
    urgency: f64,
}

impl Inquiry {
    /// The opening that splits the rivals most evenly. One that is likely to have a scarce label gains by that, which
    /// also settles the choice where the rivals all agree.
    fn best(&self) -> Option<(usize, f64)> {
        let [negative, positive] = self.counts.map(|count| HUNGER / (1.0 + count).powf(1.5));
        let worth = |&Opening { row, chance, lead }: &Opening| {
            let split: f64 = self.committees.iter().map(|committee| committee.split(row)).sum();
            (split + (chance * positive + (1.0 - chance) * negative) / (1.0 + lead as f64).sqrt()) * self.urgency
        };
        let (best, worth) = self.open.iter().map(worth).enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
        // Rivals that have seen one label may all look for the other in the wrong place, so every second question is left to chance.
        let by_chance = self.is_one_sided && self.open.len().is_multiple_of(2);
        Some((if by_chance { self.open.len() - 1 } else { best }, worth))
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
