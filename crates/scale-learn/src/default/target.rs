//! One taught concept while it is being learned.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use scale_core::{Bits, ConceptId, Evaluate, Examples, Feature, Tally, Tuples};
use scale_eval::Frame;
use scale_select::{Candidate, Level, Pool, Prices, Proposal, Search, Sketch, Vocabulary};

use super::catalogue::View;
use super::define::{Best, improve, improve_exactly};
use super::draft::{Draft, Inventions};
use super::invent;
use super::knowledge::{Knowledge, Offer};
use super::noise::Noise;
use super::relational::Scope;
use super::triage::Triage;
use crate::Work;

/// A choice's labels are no longer learned one by one after this many have come out poorly: without invention, and
/// with it. A scorecard weighs them all at once.
const POOR_LABELS: [usize; 2] = [8, 3];

/// Among more new offers than this, one is sure to be of use to a target.
const FEW_OFFERS: usize = 64;

/// How hard to look for a definition. Each effort includes those before it, except that only two of them join.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    /// One unit over the features of [`Level::Direct`].
    Direct,
    /// The same, with exceptions and a second look at everything known.
    Patient,
    /// One unit over those and [`Level::Quantified`].
    Quantified,
    /// The same, with exceptions even where other concepts have none.
    Tolerant,
    /// One unit over all features.
    Derived,
    /// Those, closures, and invented conjunctions under a quantifier whose variables come from one join.
    Relational,
    /// Weighted sums of numbers, and invented parts of a disjunction.
    Inventive,
    /// All of these, with up to three joins.
    Chained,
}

impl Effort {
    pub const ALL: [Effort; 8] = [
        Effort::Direct,
        Effort::Patient,
        Effort::Quantified,
        Effort::Tolerant,
        Effort::Derived,
        Effort::Relational,
        Effort::Inventive,
        Effort::Chained,
    ];

    /// Whether it joins relations.
    pub fn joins(self) -> bool {
        matches!(self, Effort::Relational | Effort::Chained)
    }

    pub fn level(self) -> Level {
        match self {
            Effort::Direct | Effort::Patient => Level::Direct,
            Effort::Quantified | Effort::Tolerant => Level::Quantified,
            _ => Level::Derived,
        }
    }
}

/// Where a target stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// It has no definition in the network, so nothing is built on it.
    Waiting,
    /// Its definition is in the network, and has been replaced this many times.
    Committed(u32),
}

pub struct Target<'d> {
    pub id: ConceptId,
    pub examples: &'d Examples,
    pub stage: Stage,
    pub vocabulary: Vocabulary,
    pub frame: Frame,
    pub pool: Pool,
    /// Made when first needed.
    pub triage: Option<Triage>,
    /// The dear features that were not worth evaluating so far.
    pub deferred: Vec<(Level, Proposal)>,
    pub inventions: Inventions,
    /// The cheapest draft so far.
    pub draft: Draft,
    /// Whether the draft differs from the definition in the network.
    pub changed: bool,
    /// The draft behind the definition in the network.
    kept: Option<Draft>,
    /// Whether it replaces a concept of an earlier model, on which others may already rest.
    pub relearned: bool,
    baseline: usize,
    pub prices: Prices,
    pub work: Work,
    /// For a choice among more than two, the best sketch of each label against the rest.
    rivals: Vec<Sketch>,
    /// For each level, how many of the offers the pool holds; `None` before it holds even the attributes.
    pub read: [Option<usize>; 3],
    /// Where its examples lie in the catalogue, if that is how it meets known concepts.
    pub views: Vec<View>,
    /// Pairs of examples that its best inputs so far cannot tell apart.
    pub lookalikes: Option<Vec<(u32, u32)>>,
    /// For each level, the size of the pool after the last look at the whole catalogue.
    pub examined: [Option<usize>; 3],
    /// Whether its exact definition has had its one look for a shorter.
    pub polished: bool,
    /// The searches in a row that have not bettered its draft.
    pub stalled: u32,

    /// How often its errors have had the concepts beneath it reviewed.
    pub complaints: u32,
    /// Whether the current search wants only what fits every example.
    exact_only: bool,
    /// Whether, when it began, wrong labels alone explained the errors of the draft.
    pub explained: bool,
    /// The share of labels that were then taken to be wrong.
    pub wrong_share: f64,
    /// Whether it is the first to invent parts of a disjunction from the pool as it now is.
    wants_parts: bool,
    /// The number of offers when sums and counts were last sought, and whether the current search seeks them.
    reckoned: (Option<usize>, bool),
    /// If its draft is a scorecard, how that fared on examples held out.
    pub held_out: Option<Vec<Tally>>,
    /// For each effort, the number of offers when it was last made.
    searched: [Option<usize>; Effort::ALL.len()],
}

impl<'d> Target<'d> {
    pub fn new(id: ConceptId, examples: &'d Examples, vocabulary: Vocabulary) -> Target<'d> {
        let labels = 0..examples.values.len() as u32;
        let draft = Draft::commonest(examples);
        Target {
            id,
            examples,
            stage: Stage::Waiting,
            vocabulary,
            frame: Frame::new(examples.tuples.clone()),
            pool: Pool::new(labels.clone().take(16).map(|label| examples.with_label(label)).collect()),
            triage: None,
            deferred: Vec::new(),
            inventions: Inventions::default(),
            baseline: draft.errors,
            prices: Prices::new(examples.len(), draft.errors, 2),
            draft,
            changed: true,
            kept: None,
            relearned: false,
            work: Work { examples: examples.len() as u64, ..Work::default() },
            rivals: Vec::new(),
            read: [None; 3],
            views: Vec::new(),
            lookalikes: None,
            examined: [None; 3],
            polished: false,
            complaints: 0,
            stalled: 0,
            exact_only: false,
            explained: false,
            wrong_share: 0.0,
            wants_parts: false,
            reckoned: (None, false),
            held_out: None,
            searched: [None; Effort::ALL.len()],
        }
    }

    pub fn tuples(&self) -> &Arc<Tuples> {
        self.frame.tuples()
    }

    /// Whether every example has the same label.
    pub fn has_one_class(&self) -> bool {
        self.examples.labels.first() == self.examples.labels.last()
    }

    /// The errors of the commonest label.
    pub fn baseline(&self) -> usize {
        self.baseline
    }

    /// Whether a search at this effort would see anything new.
    pub fn is_due(&self, knowledge: &Knowledge, effort: Effort) -> bool {
        let above = std::cell::LazyCell::new(|| knowledge.above([self.id]));
        let is_new = |offer: &Offer| {
            !above.contains(&offer.concept) && knowledge.inventors.get(&offer.concept) != Some(&self.id)
        };
        self.searched[effort as usize].is_none_or(|read| {
            knowledge.offers.len() > read + FEW_OFFERS || knowledge.offers[read..].iter().any(is_new)
        })
    }

    /// Looks for a cheaper draft.
    pub fn search(&mut self, knowledge: &Knowledge, effort: Effort, noise: Noise, expired: &dyn Fn() -> bool) {
        self.exact_only = matches!(effort, Effort::Direct | Effort::Quantified)
            && noise.trusted
            && self.draft.errors * usize::from(!self.changed) == 0;
        let before = self.pool.candidates.len();
        (self.explained, self.wrong_share) = (noise.explains(self), noise.rate);
        self.gather(knowledge, effort);
        self.price(knowledge, noise);
        self.consult(knowledge, effort);
        self.price(knowledge, noise);
        let alike = match effort {
            Effort::Tolerant if !noise.trusted => Effort::Quantified,
            Effort::Derived => Effort::Tolerant,
            _ => effort,
        };
        let repeated = self.searched[alike as usize].is_some()
            && effort <= Effort::Derived
            && self.pool.candidates.len() == before;
        self.wants_parts = effort >= Effort::Inventive && self.is_due(knowledge, Effort::Inventive);
        let reckons = self.wants_parts && self.reckoned.0.is_none_or(|offers| knowledge.offers.len() > 2 * offers);
        self.reckoned = (if reckons { Some(knowledge.offers.len()) } else { self.reckoned.0 }, reckons);
        let included = Effort::ALL.into_iter().filter(|&other| other <= effort && (effort.joins() || !other.joins()));
        included.for_each(|other| self.searched[other as usize] = Some(knowledge.offers.len()));
        self.stalled += 1;
        if repeated || self.exact_only && self.is_confused() {
            return;
        }
        let draft = if self.examples.values.len() == 2 {
            self.search_two(knowledge, effort)
        } else {
            self.search_many(knowledge, effort, expired)
        };
        // A definition that others may rest on is not given up for a trifle.
        let margin = if self.changed { 1e-6 } else { 1.0 };
        let retreats =
            !self.changed && noise.trusted && self.prices.is_discounted() && self.draft.errors == 0 && draft.errors > 0;
        if !retreats && draft.price(&self.prices) < self.draft.price(&self.prices) - margin {
            (self.draft, self.changed, self.stalled) = (draft, true, 0);
        }
    }

    fn price(&mut self, knowledge: &Knowledge, noise: Noise) {
        let unseen = if self.views.is_empty() { 0 } else { knowledge.offers.len() };
        self.prices = Prices::new(self.examples.len(), self.baseline(), self.pool.candidates.len() + unseen);
        self.prices.first_error = noise.first_error;
    }

    /// Whether its best few inputs from the catalogue leave so much open that no short definition can fit.
    pub fn is_confused(&self) -> bool {
        self.lookalikes.as_ref().is_some_and(|pairs| 2 * pairs.len() > self.baseline)
    }

    /// Whether those inputs leave little open.
    pub fn is_near(&self) -> bool {
        self.lookalikes.as_ref().is_some_and(|pairs| 4 * pairs.len() <= self.baseline)
    }

    /// Makes every effort due again.
    pub fn reconsider(&mut self) {
        self.searched = [None; Effort::ALL.len()];
    }

    fn search_two(&mut self, knowledge: &Knowledge, effort: Effort) -> Draft {
        let incumbent = self.draft.only_sketch().expect("a concept with two labels has one sketch").clone();
        Draft::of_two(self.sketch(knowledge, effort, &self.examples.truths(), incumbent), self.examples)
    }

    /// Learns each label against the rest, and makes a list of those rules.
    fn search_many(&mut self, knowledge: &Knowledge, effort: Effort, expired: &dyn Fn() -> bool) -> Draft {
        let mut rivals = std::mem::take(&mut self.rivals);
        rivals.resize(self.examples.values.len(), Sketch::constant(false));
        let (mut poor, mut changed) = (0, !effort.joins());
        for (label, rival) in (0..).zip(&mut rivals) {
            let labels = self.examples.with_label(label);
            if poor < POOR_LABELS[usize::from(effort > Effort::Derived)] && !expired() {
                let found = self.sketch(knowledge, effort, &labels, rival.clone());
                changed |= found.unit() != std::mem::replace(rival, found).unit();
            }
            let errors = (&rival.answers(labels.len()) ^ &labels).count();
            poor += usize::from(errors > 8 && 4 * errors > labels.count() && !self.exact_only);
        }
        let draft = if changed { self.listed(knowledge, &rivals) } else { self.draft.clone() };
        self.rivals = rivals;
        draft
    }

    /// The cheapest sketch found for one set of labels.
    fn sketch(&mut self, knowledge: &Knowledge, effort: Effort, labels: &Bits, incumbent: Sketch) -> Sketch {
        let incumbent = if self.reckoned.1 { self.reckon(knowledge, labels, incumbent) } else { incumbent };
        let search = Search::new(usable(&self.pool, self.id, knowledge), labels, self.prices);
        let mut best = Best::new(&search, incumbent);
        best.consider(&search, search.constant());
        if self.exact_only {
            improve_exactly(&search, &mut best)
        } else if !effort.joins() {
            improve(&search, &mut best)
        }
        if self.wants_parts && !best.is_exact_within(4) {
            invent::disjunctions(&search, &self.vocabulary.domains, &mut self.inventions, &mut best);
        }
        if effort.joins() && !best.is_exact_within(3) {
            let scope = Scope::new(knowledge, self.id, self.frame.tuples(), self.prices);
            scope.improve(&search, effort == Effort::Chained, &mut self.inventions, &mut best);
        }
        self.work.hypotheses += best.tried;
        self.work.evaluations += search.scored();
        best.sketch
    }

    /// Drops what was computed from concepts that have changed, and sees how the draft fares now.
    pub fn refresh(&mut self, knowledge: &Knowledge, stale: &FxHashSet<ConceptId>) {
        let is_stale = |id| stale.contains(&id);
        let inventions = &self.inventions;
        self.frame.forget(&is_stale);
        self.triage.iter_mut().for_each(|triage| triage.frame.forget(&is_stale));
        self.deferred.retain(
            |(_, proposal)| !matches!(proposal, Proposal::Feature(feature, _) if inventions.reads(feature, &is_stale)),
        );
        self.pool.candidates.retain(|candidate| !inventions.reads(&candidate.feature, &is_stale));
        self.rivals
            .iter_mut()
            .filter(|s| s.inputs.iter().any(|i| inventions.reads(&i.0.feature, &is_stale)))
            .for_each(|s| *s = Sketch::constant(false));
        let reads_stale = |draft: &Draft| draft.features().any(|feature| inventions.reads(feature, &is_stale));
        if !reads_stale(&self.draft) && !self.kept.as_ref().is_some_and(reads_stale) {
            return;
        }
        self.searched = [None; Effort::ALL.len()];
        let Some(kept) = self.kept.take() else {
            self.draft = Draft::commonest(self.examples);
            return;
        };
        (self.draft, self.changed) = (kept, false);
        let mut sketches = std::mem::take(&mut self.draft.sketches);
        let mut columns = knowledge.columns(&mut self.frame);
        for (candidate, _) in sketches.iter_mut().flat_map(|(_, sketch)| &mut sketch.inputs) {
            if inventions.reads(&candidate.feature, &is_stale) {
                *candidate =
                    Candidate::new(candidate.feature.clone(), columns.column(&candidate.feature), candidate.length);
            }
        }
        self.frame.release();
        self.draft = Draft::new(sketches, self.examples);
        self.kept = Some(self.draft.clone());
    }

    /// The features of the draft behind its definition.
    pub fn kept_features(&mut self) -> impl Iterator<Item = &mut Feature> {
        let sketches = self.kept.iter_mut().flat_map(|draft| &mut draft.sketches);
        sketches.flat_map(|(_, sketch)| &mut sketch.inputs).map(|(candidate, _)| &mut candidate.feature)
    }

    /// Notes that the draft is now the definition in the network.
    pub fn keep(&mut self, replaced: bool) {
        self.stage = Stage::Committed(if let Stage::Committed(revisions) = self.stage {
            revisions + u32::from(replaced)
        } else {
            0
        });
        (self.kept, self.changed) = (Some(self.draft.clone()), false);
    }

    /// Gives up a draft that would now close a cycle.
    pub fn withdraw(&mut self) {
        self.changed = self.kept.is_none();
        self.draft = self.kept.clone().unwrap_or_else(|| Draft::commonest(self.examples));
        self.reconsider();
    }

    /// Frees the pool and the columns. A later search gathers them again, and from a catalogue starts at the inputs.
    pub fn rest(&mut self) {
        let inputs = self.draft.sketches.iter().flat_map(|(_, sketch)| &sketch.inputs).map(|input| &input.0);
        self.pool.candidates = inputs
            .filter(|input| !self.views.is_empty() && !self.inventions.is_read_by(&input.feature))
            .cloned()
            .collect();
        self.frame = Frame::new(self.tuples().clone());
        (self.read, self.examined) = ([None; 3], [None; 3]);
        self.views.iter_mut().for_each(View::reset);
        (self.lookalikes, self.triage, self.deferred) = (None, None, Vec::new());
    }
}

/// The candidates that a target can use without resting on itself, or on its own inventions at a discount.
pub fn usable<'p>(pool: &'p Pool, id: ConceptId, knowledge: &Knowledge) -> Vec<&'p Candidate> {
    let above = knowledge.above([id]);
    if above.len() == 1 && knowledge.inventors.is_empty() {
        return pool.candidates.iter().collect();
    }
    let allowed = |candidate: &&Candidate| {
        let mut allowed = true;
        candidate
            .feature
            .each_concept(&mut |used| allowed &= !above.contains(&used) && knowledge.inventors.get(&used) != Some(&id));
        allowed
    };
    pool.candidates.iter().filter(allowed).collect()
}
