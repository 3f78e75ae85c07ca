//! One taught concept while it is being learned.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use scale_core::{Bits, ConceptId, Evaluate, Examples, Quantified, Tuples};
use scale_eval::{Frame, Sweep};
use scale_select::{Candidate, Level, Pool, Prices, Search, Sketch, Vocabulary};

use super::define::{Best, improve};
use super::draft::{Draft, Inventions};
use super::invent;
use super::knowledge::Knowledge;
use crate::Work;

/// The largest sweep, in words, made for a quantifier that no fact confines: at the second level, and at the third.
const SWEPT_WORDS: [usize; 2] = [1 << 15, 1 << 19];

/// How hard to look for a definition. Each effort includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    /// One unit over the features of [`Level::Direct`].
    Direct,
    /// One unit over those and [`Level::Quantified`].
    Quantified,
    /// All features, and invented parts of a disjunction.
    Inventive,
}

impl Effort {
    pub const ALL: [Effort; 3] = [Effort::Direct, Effort::Quantified, Effort::Inventive];

    fn level(self) -> Level {
        Level::ALL[(self as usize).min(Level::ALL.len() - 1)]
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
    pub inventions: Inventions,
    /// The cheapest draft so far.
    pub draft: Draft,
    /// Whether the draft differs from the definition in the network.
    pub changed: bool,
    /// The draft behind the definition in the network.
    kept: Option<Draft>,
    /// Whether it replaces a concept of an earlier model, on which others may already rest.
    pub relearned: bool,
    pub prices: Prices,
    pub work: Work,
    /// For a choice among more than two, the best sketch of each label against the rest.
    rivals: Vec<Sketch>,
    /// For each level, how many of the offers the pool holds; `None` before it holds even the attributes.
    read: [Option<usize>; 3],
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
            inventions: Inventions::default(),
            prices: Prices::new(examples.len(), draft.errors, 2),
            draft,
            changed: true,
            kept: None,
            relearned: false,
            work: Work { examples: examples.len() as u64, ..Work::default() },
            rivals: Vec::new(),
            read: [None; 3],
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
        self.examples.len() - self.examples.labels.chunk_by(|a, b| a == b).map(<[u32]>::len).max().unwrap_or(0)
    }

    /// Whether a search at this effort would see anything new.
    pub fn is_due(&self, knowledge: &Knowledge, effort: Effort) -> bool {
        self.searched[effort as usize] != Some(knowledge.offers.len())
    }

    /// Looks for a cheaper draft.
    pub fn search(&mut self, knowledge: &Knowledge, effort: Effort, first_error: f64) {
        let before = self.pool.candidates.len();
        Level::ALL
            .into_iter()
            .take_while(|&level| level <= effort.level())
            .for_each(|level| self.gather(knowledge, level));
        self.frame.release();
        let repeated = self.searched[effort as usize].is_some()
            && effort < Effort::Inventive
            && self.pool.candidates.len() == before;
        self.searched[..=effort as usize].fill(Some(knowledge.offers.len()));
        self.prices = Prices::new(self.examples.len(), self.baseline(), self.pool.candidates.len());
        self.prices.first_error = first_error;
        if repeated {
            return;
        }
        let draft = if self.examples.values.len() == 2 {
            self.search_two(knowledge, effort)
        } else {
            self.search_many(knowledge, effort)
        };
        // A definition that others may rest on is not given up for a trifle.
        let margin = if self.changed { 1e-6 } else { 1.0 };
        if draft.price(&self.prices) < self.draft.price(&self.prices) - margin {
            (self.draft, self.changed) = (draft, true);
        }
    }

    fn search_two(&mut self, knowledge: &Knowledge, effort: Effort) -> Draft {
        let incumbent = self.draft.only_sketch().expect("a concept with two labels has one sketch").clone();
        Draft::of_two(self.sketch(knowledge, effort, &self.examples.truths(), incumbent), self.examples)
    }

    /// Learns each label against the rest, and makes the dearest the default.
    fn search_many(&mut self, knowledge: &Knowledge, effort: Effort) -> Draft {
        self.rivals.resize(self.examples.values.len(), Sketch::constant(false));
        let mut priced = Vec::new();
        for label in 0..self.rivals.len() {
            let labels = self.examples.with_label(label as u32);
            let sketch = self.sketch(knowledge, effort, &labels, self.rivals[label].clone());
            let errors = (&sketch.answers(labels.len()) ^ &labels).count();
            priced.push((self.prices.total(sketch.length(), errors), label as u32, sketch.clone()));
            self.rivals[label] = sketch;
        }
        priced.sort_by(|a, b| a.0.total_cmp(&b.0));
        priced.rotate_right(1);
        priced[0].2 = Sketch::constant(false);
        Draft::new(priced.into_iter().map(|(_, label, sketch)| (label, sketch)).collect(), self.examples)
    }

    /// The cheapest sketch found for one set of labels.
    fn sketch(&mut self, knowledge: &Knowledge, effort: Effort, labels: &Bits, incumbent: Sketch) -> Sketch {
        let search = Search::new(usable(&self.pool, self.id, knowledge), labels, self.prices);
        let mut best = Best::new(&search, incumbent);
        best.consider(&search, search.constant());
        improve(&search, &mut best);
        if effort >= Effort::Inventive && !best.is_exact_within(4) {
            invent::disjunctions(&search, &self.vocabulary.domains, &mut self.inventions, &mut best);
        }
        self.work.hypotheses += best.tried;
        self.work.evaluations += search.scored();
        best.sketch
    }

    /// Adds to the pool all that is new at one level.
    pub fn gather(&mut self, knowledge: &Knowledge, level: Level) {
        let (world, tuples) = (knowledge.world, self.tuples().clone());
        let (blocks, most) = (Sweep::size(world, &tuples), SWEPT_WORDS[usize::from(level == Level::Derived)]);
        let affordable = |quantified: &Quantified| knowledge.affordable(quantified, &tuples, blocks, most);
        let mut proposals = Vec::new();
        if self.read[level as usize].is_none() {
            proposals.extend(self.vocabulary.proposals(level));
            proposals.extend(knowledge.facts.iter().flat_map(|fact| fact.proposals(world, &tuples, level)));
            if blocks <= most {
                proposals
                    .extend(knowledge.kinds.iter().flat_map(|kind| kind.proposals(world, &self.vocabulary, level)));
            }
        }
        let first = self.read[level as usize].replace(knowledge.offers.len()).unwrap_or(0);
        let offers = knowledge.offers[first..].iter().filter(|offer| offer.concept != self.id);
        for signature in offers.flat_map(|offer| &offer.signatures) {
            proposals.extend(signature.proposals(&self.vocabulary.domains, level, &affordable));
        }
        self.work.evaluations += (proposals.len() * tuples.len()) as u64;
        let mut columns = knowledge.columns(&mut self.frame);
        proposals.into_iter().for_each(|proposal| self.pool.offer(&mut columns, proposal));
    }

    /// Drops what was computed from concepts that have changed, and sees how the draft fares now.
    pub fn refresh(&mut self, knowledge: &Knowledge, stale: &FxHashSet<ConceptId>) {
        let is_stale = |id| stale.contains(&id);
        let inventions = &self.inventions;
        self.frame.forget(&is_stale);
        self.pool.candidates.retain(|candidate| !inventions.reads(&candidate.feature, &is_stale));
        self.rivals
            .iter_mut()
            .filter(|s| s.inputs.iter().any(|i| inventions.reads(&i.0.feature, &is_stale)))
            .for_each(|s| *s = Sketch::constant(false));
        if !self.draft.features().any(|feature| inventions.reads(feature, &is_stale)) {
            return;
        }
        self.searched = [None; Effort::ALL.len()];
        if self.changed {
            self.draft = Draft::commonest(self.examples);
            return;
        }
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

    /// Notes that the draft is now the definition in the network.
    pub fn keep(&mut self) {
        self.stage = Stage::Committed(if let Stage::Committed(revisions) = self.stage { revisions + 1 } else { 0 });
        (self.kept, self.changed) = (Some(self.draft.clone()), false);
    }

    /// Gives up a draft that would now close a cycle.
    pub fn withdraw(&mut self) {
        self.changed = self.kept.is_none();
        self.draft = self.kept.clone().unwrap_or_else(|| Draft::commonest(self.examples));
        self.searched = [None; Effort::ALL.len()];
    }

    /// Frees the pool and the columns. A later search gathers them again.
    pub fn rest(&mut self) {
        self.pool.candidates = Vec::new();
        self.frame = Frame::new(self.tuples().clone());
        self.read = [None; 3];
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
