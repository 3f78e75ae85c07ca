//! Fills a target's pool: with everything on offer, or with a shortlist from the catalogue.

use scale_core::{Bits, Quantified};
use scale_eval::{Frame, Sweep};
use scale_select::{Candidate, Level, Proposal, Search};

use super::catalogue::{Asker, Catalogue, lookalike_pairs};
use super::define::{EXACT_INPUTS, remainders};
use super::knowledge::{Knowledge, SWEPT_WORDS};
use super::schedule::AMPLE;
use super::target::{Effort, Stage, Target, usable};
use super::triage::Triage;

/// The most shortlists taken in one search.
const CONSULTATIONS: usize = 6;
/// The candidates on one shortlist.
const SHORTLIST: usize = 8;

impl Target<'_> {
    /// Adds to the pool all that is new, and worth one effort.
    pub fn gather(&mut self, knowledge: &Knowledge, effort: Effort) {
        Level::ALL
            .into_iter()
            .take_while(|&lower| lower <= effort.level())
            .for_each(|lower| self.gather_level(knowledge, lower, effort));
        self.triage.iter_mut().for_each(|triage| triage.frame.release());
        if self.views.is_empty() {
            self.frame.release();
        } else {
            self.frame = Frame::new(self.tuples().clone());
        }
    }

    fn gather_level(&mut self, knowledge: &Knowledge, level: Level, effort: Effort) {
        let (world, tuples) = (knowledge.world, self.tuples().clone());
        let (blocks, most) = (
            std::cell::LazyCell::new(|| Sweep::size(world, &tuples)),
            SWEPT_WORDS[usize::from(level == Level::Derived)],
        );
        let affordable = |quantified: &Quantified| knowledge.affordable(quantified, &tuples, *blocks, most);
        let mut proposals = Vec::new();
        if self.read[level as usize].is_none() {
            proposals.extend(self.vocabulary.proposals(level));
            proposals.extend(knowledge.facts.iter().flat_map(|fact| fact.proposals(world, &tuples, level)));
            if level > Level::Direct && knowledge.may_sweep(&tuples) && *blocks <= most {
                proposals
                    .extend(knowledge.kinds.iter().flat_map(|kind| kind.proposals(world, &self.vocabulary, level)));
            }
        }
        let first = self.read[level as usize].replace(knowledge.offers.len()).unwrap_or(0);
        let end = if self.views.is_empty() { knowledge.offers.len() } else { knowledge.last_unlisted.max(first) };
        // What rests on the target is of no use to it, and is offered again if that changes.
        let above = std::cell::LazyCell::new(|| knowledge.above([self.id]));
        let offers = knowledge.offers[first..end].iter().filter(|offer| !above.contains(&offer.concept));
        for signature in offers.flat_map(|offer| &offer.signatures) {
            if self.views.is_empty() || !Catalogue::lists(signature) {
                proposals.extend(signature.proposals(&self.vocabulary.domains, level, &affordable));
            }
        }
        if self.views.is_empty() {
            self.defer(knowledge, level, &mut proposals, effort);
        }
        self.work.evaluations += (proposals.len() * tuples.len()) as u64;
        let mut columns = knowledge.columns(&mut self.frame);
        proposals.into_iter().for_each(|proposal| self.pool.offer(&mut columns, proposal));
    }

    /// Sets aside the dear proposals that the current search can do without, and takes up those that it cannot.
    fn defer(&mut self, knowledge: &Knowledge, level: Level, proposals: &mut Vec<Proposal>, effort: Effort) {
        let short = self.explained && self.draft.length.literals <= 4;
        let settled = self.stage != Stage::Waiting && short && self.examples.len() >= AMPLE;
        let own = self.draft.features().map(|feature| knowledge.nesting(feature)).max().unwrap_or(0);
        let deepest = if settled { own + 1 } else { u32::MAX };
        if effort > Effort::Quantified {
            proposals
                .splice(..0, self.deferred.extract_if(.., |deferred| deferred.0 == level).map(|deferred| deferred.1));
        }
        if self.triage.is_none() && !knowledge.offers.is_empty() {
            self.triage = Triage::new(self.examples);
        }
        let wrong = matches!(effort, Effort::Direct | Effort::Quantified).then_some(self.wrong_share);
        // Threads that met the proposals in one order would queue for the same shared tables.
        let backwards = rayon::current_thread_index().is_some_and(|thread| thread % 2 == 1);
        let turn = |proposals: &mut Vec<Proposal>| {
            if backwards {
                proposals.reverse()
            }
        };
        turn(proposals);
        let idle = proposals.extract_if(.., |proposal| {
            let Proposal::Feature(feature, _) = proposal else { return false };
            let nesting = knowledge.nesting(feature);
            let tried = effort < Effort::Derived && nesting > u32::from(effort == Effort::Tolerant);
            nesting > deepest
                || tried
                    && self.triage.as_mut().is_some_and(|triage| {
                        self.work.evaluations += triage.frame.len() as u64;
                        !triage.admits(knowledge, feature, wrong)
                    })
        });
        let mut idle = idle.collect();
        turn(&mut idle);
        turn(proposals);
        self.deferred.extend(idle.into_iter().map(|proposal| (level, proposal)));
    }

    /// Takes from the catalogue what says most about the labels, then what says most beside the best inputs so far.
    pub fn consult(&mut self, knowledge: &Knowledge, effort: Effort) {
        let Some(catalogue) = knowledge.catalogue.as_ref().filter(|_| !self.views.is_empty()) else { return };
        let above = knowledge.above([self.id]);
        let shortlist = |target: &mut Self, pairs: &[(u32, u32)], again| {
            let (views, domains, allows) =
                (&mut target.views[..], &target.vocabulary.domains[..], &|id| !above.contains(&id));
            let asker = Asker { views, domains, allows, level: effort.level(), count: SHORTLIST };
            let before = target.pool.candidates.len();
            catalogue.shortlist(knowledge, asker, pairs, again).into_iter().for_each(|found| target.pool.add(found));
            target.work.evaluations += ((target.pool.candidates.len() - before) * target.examples.len()) as u64;
            target.pool.candidates.len() > before
        };

        if let Some(sketch) = self
            .draft
            .only_sketch()
            .filter(|_| self.stage != Stage::Waiting && self.draft.errors == 0 && !self.draft.is_uneven())
        {
            // A shorter way to say a plain rule keeps few of its inputs.
            let (labels, columns) = (self.examples.truths(), sketch.columns());
            let pairs: Vec<_> =
                [&[][..]].into_iter().chain(columns.chunks(1)).map(|kept| lookalike_pairs(kept, &labels)).collect();
            pairs.iter().for_each(|pairs| _ = shortlist(self, pairs, true));
            return;
        }
        let (keen, level) = (effort > Effort::Direct || self.stage != Stage::Waiting, effort.level() as usize);
        // A second look at everything known finds nothing new unless the pool has changed.
        let thorough =
            keen && self.examined[level] != Some(self.pool.candidates.len()) || self.examples.values.len() > 2;
        for label in usize::from(self.examples.values.len() == 2)..self.examples.values.len() {
            let labels = self.examples.with_label(label as u32);
            let earlier = self.lookalikes.take().filter(|_| !thorough);
            let mut found =
                shortlist(self, &earlier.clone().unwrap_or_else(|| lookalike_pairs(&[], &labels)), thorough);
            (self.lookalikes, found) = (earlier, found || thorough);
            for _ in 0..if thorough { CONSULTATIONS / 2 } else { CONSULTATIONS } {
                if !found {
                    break;
                }
                let (near, pairs) = self.confusions(knowledge, &labels, thorough);
                found = pairs
                    .iter()
                    .filter(|pairs| !pairs.is_empty())
                    .fold(false, |any, pairs| shortlist(self, pairs, near) | any);
                self.lookalikes = pairs.into_iter().next();
            }
        }
        if let Some(sketch) =
            self.draft.only_sketch().filter(|_| thorough && 50 * self.draft.errors <= self.examples.len())
        {
            let labels = self.examples.truths();
            let confused = |kept: Vec<&Candidate>| {
                lookalike_pairs(&kept.iter().map(|input| &*input.column).collect::<Vec<_>>(), &labels)
            };
            for pairs in remainders(sketch, self.draft.errors).into_iter().map(confused).collect::<Vec<_>>() {
                shortlist(self, &pairs, true);
            }
        }
        if thorough {
            self.examined[..=level].fill(Some(self.pool.candidates.len()));
        }
    }

    /// The pairs that the best few inputs cannot tell apart, and whether they are few enough for a second look at
    /// everything known. If `thorough`, also the pairs that each of those inputs is needed for.
    fn confusions(&mut self, knowledge: &Knowledge, labels: &Bits, thorough: bool) -> (bool, Vec<Vec<(u32, u32)>>) {
        let search = Search::new(usable(&self.pool, self.id, knowledge), labels, self.prices);
        let (chosen, told_apart) = search.select_up_to(&[], EXACT_INPUTS - 3);
        let columns: Vec<&Bits> = chosen.iter().map(|&at| &*search.candidates[at].column).collect();
        let mut pairs = vec![lookalike_pairs(&columns[..columns.len().min(if told_apart { 5 } else { 3 })], labels)];
        if thorough {
            let without = |at: usize| [&columns[..at], &columns[at + 1..]].concat();
            pairs.extend((0..columns.len()).map(|at| lookalike_pairs(&without(at), labels)));
        }
        self.work.evaluations += search.scored();
        (thorough || 2 * pairs[0].len() < self.baseline(), pairs)
    }
}
