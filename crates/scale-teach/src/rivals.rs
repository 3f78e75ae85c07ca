//! Rivals: the definitions that a concept's labels have not ruled out.

use std::sync::Arc;

use itertools::Itertools;
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use scale_core::{Bits, ConceptId, Definition, Domain, Evaluate, Examples, Label, Predicate, Quantified, Unit};
use scale_eval::{Frame, Sweep};
use scale_select::{Candidate, Length, Level, Pool, Prices, Proposal, Search, Signature, Sketch, Vocabulary};

use crate::study::Study;

/// The most examples of one concept that its rivals are checked against.
const MOST_EXAMPLES: usize = 1024;
/// The most other concepts that are offered as inputs.
const MOST_INPUTS: usize = 512;
/// For each answer: the rivals that add a literal, those that swap any one literal, and those found afresh.
const ADDITIONS: usize = 64;
const SWAPS: usize = 12;
const FRESH: usize = 3;

/// A definition in contention.
pub(crate) struct Rival {
    pub unit: Unit,
    /// The bits that it costs with its errors.
    pub price: f64,
    /// Whether it is a conjunction found afresh, which may point to true examples that the definition misses.
    pub is_lead: bool,
}

/// For each unit of a concept's definition, that unit followed by its rivals, whose new inputs are of these `levels`.
pub(crate) fn rivals(study: &Study, id: ConceptId, levels: &[Level], random: &mut ChaCha8Rng) -> Vec<Vec<Rival>> {
    let definition = &study.network[id].definition;
    let Some(examples) = study.examples(id).filter(|_| !definition.units().is_empty()) else { return Vec::new() };
    let rows = rand::seq::index::sample(random, examples.len(), examples.len().min(MOST_EXAMPLES));
    let examples = examples.pick(&rows.into_iter().map(|row| row as u32).sorted().collect_vec());
    let mut frame = Frame::new(examples.tuples.clone());
    let mut columns = study.columns(&mut frame);
    let mut pool =
        Pool::new((0..examples.values.len().min(16) as u32).map(|value| examples.with_label(value)).collect());
    proposals(study, id, &examples, levels).into_iter().for_each(|proposal| pool.offer(&mut columns, proposal));
    let is_otherwise = |unit: &Unit| unit.inputs.is_empty() && definition.features().next().is_some();
    let contend = |(at, unit): (usize, &Unit)| {
        let label = if let Definition::Unit(_) = definition { Label::Truth(true) } else { definition.label(at as u32) };
        let labels = Bits::from_fn(examples.len(), |row| examples.label(row) == Some(&label));
        let prices = Prices::new(labels.len(), labels.count(), pool.candidates.len());
        let search = Search::new(pool.candidates.iter().collect(), &labels, prices);
        Contest { search }.rivals(sketch(unit, &pool, &mut columns), random)
    };
    definition.units().iter().enumerate().filter(|(_, unit)| !is_otherwise(unit)).map(contend).collect()
}

/// What a rival may read: attributes, facts, and the concepts that do not rest on this one.
fn proposals(study: &Study, id: ConceptId, examples: &Examples, levels: &[Level]) -> Vec<Proposal> {
    let (world, tuples, above) = (study.world, &examples.tuples, study.above(id));
    let vocabulary = Vocabulary::new(world, tuples);
    let small_scenes = Sweep::size(world, tuples) <= 2 * tuples.len();
    let affordable = |quantified: &Quantified| {
        let body = quantified.opened(tuples.arity());
        let is_confined = study.evaluator.confined(study.network, &body, true) >> tuples.arity() != 0;
        // In a large scene, a body that reads no argument or holds of most pairs would join each row with every object.
        let is_local = || quantified.body.args() != 0 && !study.evaluator.is_dense(study.network, &body);
        quantified.sign
            && if small_scenes {
                is_confined || !quantified.locals.contains(&Domain::Anything)
            } else {
                is_confined && is_local()
            }
    };
    let usable =
        |other: &ConceptId| !above.contains(other) && matches!(study.network[*other].definition, Definition::Unit(_));
    let signature = |other: ConceptId| {
        let concept = &study.network[other];
        let bits = if concept.invented { 3.0 } else { 0.0 };
        Signature {
            predicate: Predicate::Concept(other),
            domains: concept.domains.clone(),
            symmetries: Vec::new(),
            bits,
        }
    };
    let nearest = study.network.ids().filter(usable).k_smallest_by_key(MOST_INPUTS, |other| other.0.abs_diff(id.0));
    let signatures = nearest.map(signature).collect_vec();
    let mut proposals = Vec::new();
    for &level in levels {
        proposals.extend(vocabulary.proposals(level));
        proposals.extend(study.facts.iter().flat_map(|fact| fact.proposals(world, tuples, level)));
        proposals.extend(signatures.iter().flat_map(|it| it.proposals(&vocabulary.domains, level, &affordable)));
    }
    proposals
}

/// A unit with the column and the length of each input.
fn sketch(unit: &Unit, pool: &Pool, columns: &mut dyn Evaluate) -> Sketch {
    let inputs = unit.inputs.iter().map(|input| {
        let known = pool.candidates.iter().find(|candidate| candidate.feature == input.feature);
        let length = known.map_or(Length::literal(2.0), |candidate| candidate.length);
        let column: Arc<Bits> = columns.column(&input.feature);
        (Candidate::new(input.feature.clone(), column, length), input.weight)
    });
    Sketch { inputs: inputs.collect(), threshold: unit.threshold }
}

struct Contest<'a> {
    search: Search<'a>,
}

impl Contest<'_> {
    /// The chosen definition; the same with a literal dropped, added or swapped; and rules found afresh.
    fn rivals(&self, chosen: Sketch, random: &mut ChaCha8Rng) -> Vec<Rival> {
        let dropped = (0..chosen.inputs.len().min(12)).cartesian_product([true, false]);
        let dropped = dropped.map(|(at, answer)| chosen.without(at, answer)).filter(varies).collect_vec();
        let mut sketches = vec![chosen.clone()];
        for answer in [true, false] {
            sketches.extend(self.extensions(&chosen, answer, ADDITIONS, random));
            for trunk in dropped.iter().chain([&Sketch::constant(answer)]) {
                sketches.extend(self.extensions(trunk, answer, SWAPS, random));
            }
        }
        sketches.extend(dropped);
        let mut rivals = sketches.iter().map(|sketch| self.rival(sketch, false)).collect_vec();
        for (_, answer) in (0..FRESH).cartesian_product([true, false]) {
            rivals.push(self.rival(&self.afresh(answer, random), answer));
        }
        rivals
    }

    fn rival(&self, sketch: &Sketch, is_lead: bool) -> Rival {
        Rival { unit: sketch.unit(), price: self.price(sketch.length(), self.search.errors(sketch)), is_lead }
    }

    /// Unlike the learner's prices, these are never discounted for few examples, so they compare across concepts.
    fn price(&self, length: Length, errors: usize) -> f64 {
        10.0 * f64::from(length.literals) + length.bits + 12.0 * errors as f64
    }

    /// The cheapest ways to make `trunk` require one more literal for `answer`. Among near equals, chance decides.
    fn extensions(&self, trunk: &Sketch, answer: bool, count: usize, random: &mut ChaCha8Rng) -> Vec<Sketch> {
        let labels = self.search.labels;
        let trunk = if answer { trunk.clone() } else { trunk.clone().negated() };
        let (accepted, wanted) = (trunk.answers(labels.len()), Bits::all(labels.len()).where_is(labels, answer));
        let (right, wrong) = (&accepted & &wanted, accepted.without(&wanted));
        let (hits, alarms, wanted) = (right.count(), wrong.count(), wanted.count());
        let mut options = Vec::new();
        for &candidate in &self.search.candidates {
            let (right, wrong) = (candidate.column.count_and(&right), candidate.column.count_and(&wrong));
            for (sign, errors) in [(true, wanted - right + wrong), (false, wanted - (hits - right) + alarms - wrong)] {
                if errors <= wanted - hits + alarms {
                    options.push((
                        self.price(candidate.length, errors) + 6.0 * random.random::<f64>(),
                        candidate,
                        sign,
                    ));
                }
            }
        }
        let cheapest = options.into_iter().k_smallest_by(count, |a, b| a.0.total_cmp(&b.0));
        let extended = cheapest.map(|(_, candidate, sign)| trunk.and(candidate.clone(), sign));
        extended.map(|sketch| if answer { sketch } else { sketch.negated() }).collect()
    }

    /// The shortest rule for `answer` among a random half of the candidates.
    fn afresh(&self, answer: bool, random: &mut ChaCha8Rng) -> Sketch {
        let half = self.search.candidates.iter().copied().filter(|_| random.random()).collect();
        let mut prices = self.search.prices;
        prices.first_error = 1e3;
        Search::new(half, self.search.labels, prices).cover(answer)
    }
}

fn varies(sketch: &Sketch) -> bool {
    let unit = sketch.unit();
    (unit.lowest_sum() + 1..=unit.highest_sum()).contains(&unit.threshold)
}
