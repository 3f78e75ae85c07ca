//! One search for clauses: where to look next, how hard, and when to stop.

use rustc_hash::FxHashSet;
use scale_core::{Bits, Feature};
use scale_select::{Candidate, Length, Search};
use tracing::trace;

use super::clause::Clause;
use super::explore::Exploration;
use super::focus::Focus;
use super::{Scope, theory};
use crate::default::define::{Best, improve};
use crate::default::draft::Inventions;
use crate::default::invent;

/// The most foci of a quick search, and of a thorough one.
const MOST_FOCI: [usize; 2] = [2, 12];
/// How hard a thorough search looks after no, one, two and three foci in a row that gave nothing.
const ZEAL: [f64; 4] = [0.3, 1.0, 3.0, 2.0];
/// How hard it looks for something shorter than a definition that fits.
const LAST_ZEAL: f64 = 0.3;
/// Only a definition and exceptions of so many bits are worth a third and a fourth focus that may give nothing.
const HIGH_STAKE: f64 = 60.0;
/// An exact definition is taken to be right if it costs no more than this share of the labels.
const SURE: f64 = 0.5;
/// A definition with more tests than this may stand for a shorter one with more joins.
const LONG: u32 = 12;
/// A clause that tells this share of a focus is tried at once. In a glance, one that tells less than the second is
/// not worth a wider search.
const CONCLUSIVE: f64 = 0.6;
const PROMISING: f64 = 0.25;
/// Among more concepts than this, a quick search is only a glance: most will be defined by way of the others.
const SEVERAL: usize = 8;
/// Among this many concepts, what one lacks is nearly always another that is still to come.
const MULTITUDE: usize = 1000;

/// The clauses found so far for one set of labels, and the best sketch over them.
pub struct Hunt<'a> {
    scope: &'a Scope<'a>,
    plain: &'a Search<'a>,
    is_thorough: bool,
    is_glance: bool,
    /// Whether the best sketch is a theory, whose price only another theory can fairly beat.
    has_theory: bool,
    /// The examples of the strongest rule without exceptions. Another rule is best sought among the rest.
    certain: Option<Bits>,
    found: Vec<Candidate>,
    known: FxHashSet<(Vec<(Feature, bool)>, bool)>,
    inventions: &'a mut Inventions,
    best: &'a mut Best,
}

impl<'a> Hunt<'a> {
    pub fn new(
        scope: &'a Scope<'a>,
        plain: &'a Search<'a>,
        is_thorough: bool,
        inventions: &'a mut Inventions,
        best: &'a mut Best,
    ) -> Hunt<'a> {
        let mut found = scope.derived_candidates(plain.labels, is_thorough);
        found.extend(
            best.sketch.inputs.iter().map(|input| input.0.clone()).filter(|c| inventions.is_read_by(&c.feature)),
        );
        let is_glance = !is_thorough && scope.knowledge.offers.len() > SEVERAL;
        Hunt {
            scope,
            plain,
            is_thorough,
            is_glance,
            has_theory: false,
            certain: None,
            found,
            known: FxHashSet::default(),
            inventions,
            best,
        }
    }

    pub fn run(mut self) {
        let (labels, was_exact) = (self.plain.labels, self.best.errors == 0);
        if was_exact && self.is_thorough {
            return;
        }
        self.refit();
        let is_crowded = self.scope.knowledge.network.concepts.len() >= MULTITUDE;
        let most = if is_crowded { 1 } else { MOST_FOCI[usize::from(self.is_thorough)] };
        let (mut tried, mut idle) = (Vec::<Focus>::new(), 0);
        while tried.len() < most && !self.is_done() {
            let Some(focus) = self.next_focus(&tried, idle) else { break };
            let before = self.best.price;
            self.explore(&focus, if self.is_thorough { 3 } else { 1 }, if is_crowded { 0.05 } else { ZEAL[idle] });
            idle = if self.best.price < before - 1.0 { 0 } else { idle + 1 };
            tried.push(focus);
        }
        // What fits, but is long or was found without any clause, gets one look for something shorter.
        let is_long = self.best.sketch.length().literals > LONG && !self.scope.links.is_empty();
        let is_untried = tried.is_empty() && !(self.is_sure() && self.best.is_exact_within(4));
        if self.best.errors == 0 && !is_crowded && (is_long || is_untried) {
            let focus = self.uncertain().filter(|_| is_long).unwrap_or_else(|| Focus::new(&[], labels));
            self.explore(&focus, if is_long { 3 } else { 1 }, LAST_ZEAL);
        } else if self.is_thorough && !self.found.is_empty() && !self.is_done() {
            invent::disjunctions(&wider(self.plain, &self.found), &self.scope.domains(), self.inventions, self.best);
        }
    }

    /// Finds clauses of at most `depth` joins for one focus, and fits the labels again with them.
    fn explore(&mut self, focus: &Focus, depth: usize, zeal: f64) {
        let exploration = Exploration::new(self.scope, focus, self.plain.labels, depth, zeal);
        let mut is_wider = self.admit(exploration.clauses());
        if is_wider && exploration.tells(CONCLUSIVE) {
            self.refit();
            is_wider = false;
        }
        let is_wanted = !self.is_done() || exploration.has_bounds() || !self.best.is_exact_within(LONG);
        if is_wanted && (!self.is_glance || exploration.tells(PROMISING)) {
            is_wider |= self.admit(exploration.polished());
            is_wider |= self.is_thorough && !self.is_done() && self.admit(exploration.simple());
        }
        if is_wider {
            self.refit();
        }
        trace!(depth, zeal, clauses = self.found.len(), errors = self.best.errors, price = self.best.price, "explored");
    }

    fn uncertain(&self) -> Option<Focus> {
        Some(Focus::new(&[self.certain.as_ref()?], self.plain.labels)).filter(|focus| focus.size() > 0)
    }

    fn is_sure(&self) -> bool {
        let (prices, labels) = (self.plain.prices, self.plain.labels);
        let evidence = prices.exceptions(labels.count().min(labels.len() - labels.count()));
        self.best.errors == 0 && self.best.price <= SURE * evidence
    }

    fn is_done(&self) -> bool {
        self.is_sure() || self.best.is_exact_within(4) || self.scope.expired()
    }

    /// Where to look after `idle` foci in a row that gave nothing: within the answers of the best sketch, then outside
    /// the strongest rule or within the cells of the most telling candidates, then harder within each.
    fn next_focus(&self, tried: &[Focus], idle: usize) -> Option<Focus> {
        let (labels, prices) = (self.plain.labels, self.plain.prices);
        let within = Focus::new(&[&self.best.sketch.answers(labels.len())], labels);
        let stake = prices.exceptions(self.best.errors);
        let is_new = |focus: &Focus| focus.size() > 0 && !tried.contains(focus);
        match idle {
            0 if is_new(&within) => return Some(within),
            0 => {}
            1 if !self.is_glance && stake > prices.of(Length::literal(4.0)) => {}
            2 if self.best.price > HIGH_STAKE && within.size() > 0 => return Some(within),
            3 if stake > HIGH_STAKE => {}
            _ => return None,
        }
        if let Some(focus) = self.uncertain().filter(is_new) {
            return Some(focus);
        }
        let search = wider(self.plain, &self.found);
        let telling: Vec<&Bits> = search.select(&[]).into_iter().map(|at| &*search.candidates[at].column).collect();
        let first = |count: usize| Focus::new(&telling[..count.min(telling.len())], labels);
        let counts = if self.is_thorough { [2, 0, 4, 1] } else { [0, 3, 1, 6] };
        counts.into_iter().map(first).find(is_new).or(Some(within).filter(|own| self.is_thorough && own.size() > 0))
    }

    /// Makes candidates of the clauses that are new, and says whether there were any.
    fn admit(&mut self, clauses: Vec<Clause>) -> bool {
        let before = self.found.len();
        for clause in clauses.into_iter().flat_map(Clause::parts).filter(|clause| self.known.insert(clause.key())) {
            self.found.extend(clause.candidates(self.scope, self.inventions));
        }
        self.found.len() > before
    }

    fn refit(&mut self) {
        let search = wider(self.plain, &self.found);
        if !self.found.is_empty() {
            improve(&search, self.best);
        }
        if (self.has_theory || !self.best.is_exact_within(4)) && !self.is_glance && !self.scope.links.is_empty() {
            self.has_theory |= theory::improve(self.scope, &search, self.inventions, self.best, &mut self.certain);
        }
    }
}

fn wider<'a>(plain: &Search<'a>, found: &'a [Candidate]) -> Search<'a> {
    Search::new(plain.candidates.iter().copied().chain(found).collect(), plain.labels, plain.prices)
}
