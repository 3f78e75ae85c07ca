//! What a learned network sees in positions.

use cozy_chess::{Board, Square};
use rayon::prelude::*;
use scale_core::{ConceptId, Network};
use smallvec::SmallVec;

use super::{curriculum, square, world};
use crate::census::Census;
use crate::{Declaration, Kind};

/// The number of positions that one thread analyses in a row.
const POSITIONS_A_TASK: usize = 256;

/// What a player wants to hear first. The other tactics follow, then strategy, then the other rules.
const HEADLINES: [&str; 18] = [
    "smothered_mate",
    "back_rank_mate",
    "checkmate",
    "stalemate",
    "double_check",
    "checks",
    "royal_fork",
    "fork",
    "skewer",
    "discovered_check",
    "winning_pin",
    "absolute_pin",
    "relative_pin",
    "hanging",
    "en_prise",
    "promotion",
    "discovered_attack",
    "overloaded_defender",
];

/// A true instance of a concept.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    /// The concept, as an index into [`Analyst::concepts`].
    pub concept: usize,
    /// Its arguments.
    pub squares: SmallVec<[Square; 3]>,
}

/// Lists the rules, tactics and strategy that hold in positions. Only the network's definitions decide.
#[derive(Debug)]
pub struct Analyst<'a> {
    network: &'a Network,
    concepts: Vec<(Declaration, ConceptId)>,
}

impl<'a> Analyst<'a> {
    /// An analyst of those named rules, tactics and strategy of the curriculum that the network has.
    pub fn new(network: &'a Network) -> Analyst<'a> {
        Analyst::of(network, |concept| concept.kind >= Kind::Rule)
    }

    /// An analyst of the concepts of the curriculum that the network has and that `wanted` accepts.
    pub fn of(network: &'a Network, wanted: impl Fn(&Declaration) -> bool) -> Analyst<'a> {
        let learned = |concept: &Declaration| Some((concept.clone(), concept.find_in(network)?));
        let mut concepts: Vec<_> = curriculum().concepts().iter().filter(|c| wanted(c)).filter_map(learned).collect();
        concepts.sort_by_key(|(concept, _)| {
            let headline = HEADLINES.iter().position(|&name| *name == *concept.name);
            (headline.unwrap_or(HEADLINES.len()), concept.kind != Kind::Tactic, concept.kind != Kind::Strategy)
        });
        Analyst { network, concepts }
    }

    /// The concepts that it looks for, most telling first, each with its number in the network.
    pub fn concepts(&self) -> &[(Declaration, ConceptId)] {
        &self.concepts
    }

    /// The concept of a finding.
    pub fn concept(&self, finding: &Finding) -> &Declaration {
        &self.concepts[finding.concept].0
    }

    /// Whether a finding says more than how the pieces move.
    pub fn is_telling(&self, finding: &Finding) -> bool {
        self.concept(finding).kind > Kind::Rule || self.is_urgent(finding)
    }

    /// Whether a finding is among those that a player wants to hear first.
    pub fn is_urgent(&self, finding: &Finding) -> bool {
        HEADLINES.contains(&&*self.concept(finding).name)
    }

    /// The meaning of a finding's concept, with its squares in place of the variables.
    pub fn sentence(&self, finding: &Finding) -> String {
        self.concept(finding).meaning_of(&finding.squares)
    }

    /// Every true instance in each position, most telling first.
    pub fn analyse(&self, boards: &[Board]) -> Vec<Vec<Finding>> {
        boards.par_chunks(POSITIONS_A_TASK).flat_map_iter(|boards| self.analyse_in_turn(boards)).collect()
    }

    fn analyse_in_turn(&self, boards: &[Board]) -> Vec<Vec<Finding>> {
        let world = world(boards);
        let census = Census::new(self.network, &world, self.concepts.iter().map(|&(_, id)| id));
        let mut tabulator = census.tabulator();
        let analyse = |scene| {
            tabulator.load(scene);
            let mut findings = Vec::new();
            for (at, (concept, id)) in self.concepts.iter().enumerate() {
                let (first, tuples) = (findings.len(), tabulator.table(*id, &concept.domains).tuples());
                let squares = |args: &[u8]| args[..concept.arity()].iter().map(|&place| square(place.into())).collect();
                findings.extend(tuples.map(|args| Finding { concept: at, squares: squares(&args) }));
                findings[first..].sort_unstable();
            }
            findings
        };
        (0..boards.len() as u32).map(analyse).collect()
    }
}
