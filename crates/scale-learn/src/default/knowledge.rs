//! What is known so far: the network, who uses whom, and the predicates on offer.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use scale_core::{
    Concept, ConceptId, Definition, Domain, Evaluate, Feature, Network, Predicate, Quantified, Tuples, Unit, World,
};
use scale_eval::{Columns, Evaluator, Frame};
use scale_select::{Fact, Kind, Level, Signature};

use super::catalogue::{self, Catalogue};

use super::relational::Links;

/// Inventions with more arguments than this serve only the concept that they were made for.
const SHARED_ARITY: usize = 3;

/// The largest sweep, in words, made for a quantifier that no fact confines: at the second level, and at the third.
pub const SWEPT_WORDS: [usize; 2] = [1 << 15, 1 << 19];

/// A concept as it was put on offer.
pub struct Offer {
    pub concept: ConceptId,
    /// Empty once the concept has changed, and been offered again further on.
    pub signatures: Vec<Signature>,
}

pub struct Knowledge<'w> {
    pub world: &'w World,
    pub network: Network,
    pub evaluator: Evaluator<'w>,
    /// Present where too many concepts are known to offer each to all.
    pub catalogue: Option<Catalogue>,
    pub facts: Vec<Fact<'w>>,
    pub kinds: Vec<Kind>,
    pub links: Links<'w>,
    /// Every offer so far, in order. Each target remembers how far it has read.
    pub offers: Vec<Offer>,
    /// The offers from here on are all of a kind that a catalogue lists.
    pub last_unlisted: usize,
    /// Each concept's place in `offers`.
    offered: FxHashMap<ConceptId, usize>,
    users: Vec<Vec<ConceptId>>,
    depths: Vec<u32>,
    /// How many quantifiers lie one within another beneath each concept.
    nestings: Vec<u32>,
    inventions: FxHashMap<(usize, Unit), ConceptId>,
    /// The concept that each invention was first made for.
    pub inventors: FxHashMap<ConceptId, ConceptId>,
}

impl<'w> Knowledge<'w> {
    /// Starts from `network`, none of which is on offer yet.
    pub fn new(world: &'w World, network: Network) -> Knowledge<'w> {
        let mut knowledge = Knowledge {
            world,
            evaluator: Evaluator::new(world),
            catalogue: None,
            facts: Fact::all(world),
            kinds: Kind::all(world),
            links: Links::default(),
            offers: Vec::new(),
            last_unlisted: 0,
            offered: FxHashMap::default(),
            users: vec![Vec::new(); network.concepts.len()],
            depths: network.depths(),
            nestings: vec![0; network.concepts.len()],
            inventions: FxHashMap::default(),
            inventors: FxHashMap::default(),
            network,
        };
        for id in knowledge.network.ids() {
            let concept = &knowledge.network[id];
            knowledge.nestings[id.index()] =
                concept.definition.features().map(|feature| knowledge.nesting(feature)).max().unwrap_or(0);
            concept.definition.uses().into_iter().for_each(|used| knowledge.users[used.index()].push(id));
        }
        knowledge.index_inventions();
        knowledge
    }

    /// Lists the invented concepts by their units as they now stand.
    pub fn index_inventions(&mut self) {
        let entry = |id| match (&self.network[id], &self.network[id].definition) {
            (concept, Definition::Unit(unit)) if concept.invented => Some(((concept.arity(), unit.clone()), id)),
            _ => None,
        };
        self.inventions = self.network.ids().filter_map(entry).collect();
    }

    pub fn columns<'a>(&'a self, frame: &'a mut Frame) -> Columns<'a> {
        self.evaluator.columns(&self.network, frame)
    }

    /// Adds a concept that nothing uses yet.
    pub fn add(&mut self, concept: Concept) -> ConceptId {
        let definition = concept.definition.clone();
        let id = self.network.push(concept);
        self.users.push(Vec::new());
        self.depths.push(1);
        self.nestings.push(0);
        self.define(id, definition);
        id
    }

    /// The invented concept with this unit, which is added and offered if it is new.
    pub fn invent(&mut self, inventor: ConceptId, domains: Vec<Domain>, unit: Unit) -> ConceptId {
        if let Some(&id) = self.inventions.get(&(domains.len(), unit.clone())) {
            return id;
        }
        let key = (domains.len(), unit.clone());
        let id = self.add(Concept { invented: true, ..Concept::new("", domains, unit) });
        self.inventions.insert(key, id);
        self.inventors.insert(id, inventor);
        if self.network[id].arity() <= SHARED_ARITY {
            self.offer(id, Vec::new());
        }
        id
    }

    /// Replaces a definition. The caller must then see to whatever was computed from the old one.
    pub fn define(&mut self, id: ConceptId, definition: Definition) {
        for used in self.network[id].definition.uses() {
            self.users[used.index()].retain(|&user| user != id);
        }
        let uses = definition.uses();
        uses.iter().for_each(|used| self.users[used.index()].push(id));
        self.depths[id.index()] = 1 + uses.iter().map(|used| self.depths[used.index()]).max().unwrap_or(0);
        self.nestings[id.index()] = definition.features().map(|feature| self.nesting(feature)).max().unwrap_or(0);
        self.network[id].definition = definition;
    }

    /// How many quantifiers lie one within another in a feature, which is what makes it dear.
    pub fn nesting(&self, feature: &Feature) -> u32 {
        let mut beneath = 0;
        feature.each_concept(&mut |id| beneath = beneath.max(self.nestings.get(id.index()).copied().unwrap_or(0)));
        beneath + u32::from(matches!(feature, Feature::Exists(_)))
    }

    /// The `roots` and every concept that rests on one of them.
    pub fn above(&self, roots: impl IntoIterator<Item = ConceptId>) -> FxHashSet<ConceptId> {
        let (mut found, mut stack) = (FxHashSet::default(), roots.into_iter().collect::<Vec<_>>());
        while let Some(id) = stack.pop() {
            if found.insert(id) {
                stack.extend(&self.users[id.index()]);
            }
        }
        found
    }

    /// Puts a concept on offer as it now stands, and withdraws any earlier offer of it.
    pub fn offer(&mut self, id: ConceptId, symmetries: Vec<(usize, usize)>) {
        let concept = &self.network[id];
        let predicates = match &concept.definition {
            Definition::Unit(unit) if unit.inputs.is_empty() => Vec::new(),
            choice if !choice.values().is_empty() => {
                (0..choice.values().len() as u32).map(|value| Predicate::Chosen(id, value)).collect()
            }
            _ => vec![Predicate::Concept(id)],
        };
        // Among equals, the shallower concept is the safer one to build on.
        let bits = 0.01 * f64::from(self.depths[id.index()].min(20)) + if concept.invented { 3.0 } else { 0.0 };
        let signature =
            |predicate| Signature { predicate, domains: concept.domains.clone(), symmetries: symmetries.clone(), bits };
        let signatures = predicates.into_iter().map(signature).collect();
        if !(1..=catalogue::ARITY).contains(&self.network[id].arity()) {
            self.last_unlisted = self.offers.len() + 1;
        }
        if let Some(earlier) = self.offered.insert(id, self.offers.len()) {
            self.offers[earlier].signatures.clear();
        }
        self.offers.push(Offer { concept: id, signatures });
    }

    /// Drops what was computed from the `stale` concepts, and offers again those that were on offer.
    pub fn refresh(&mut self, stale: &FxHashSet<ConceptId>) {
        self.evaluator.forget(&|id| stale.contains(&id));
        self.catalogue.iter_mut().for_each(|catalogue| catalogue.forget(&|id| stale.contains(&id)));
        for &id in stale.iter().sorted() {
            if let Some(&at) = self.offered.get(&id) {
                let symmetries = self.offers[at].signatures.first().map(|signature| signature.symmetries.clone());
                self.offer(id, symmetries.unwrap_or_default());
            }
        }
    }

    /// Brings the catalogue up to date, to one level.
    pub fn stock(&mut self, level: Level) {
        if let Some(mut catalogue) = self.catalogue.take() {
            catalogue.stock(self, level);
            self.catalogue = Some(catalogue);
        }
    }

    /// The pairs of places that a concept treats alike on these tuples.
    pub fn symmetries(&self, id: ConceptId, frame: &mut Frame) -> Vec<(usize, usize)> {
        let concept = &self.network[id];
        let Definition::Unit(unit) = &concept.definition else { return Vec::new() };
        if concept.arity() < 2 || frame.len() < 100 || self.catalogue.is_some() && concept.arity() <= 3 {
            return Vec::new();
        }
        let mut columns = self.columns(frame);
        let straight = columns.unit(unit);
        let mut alike = |&(a, b): &(usize, usize)| {
            let mut mapping: Vec<u8> = (0..concept.arity() as u8).collect();
            mapping.swap(a, b);
            concept.domains[a] == concept.domains[b] && *columns.column(&Feature::concept(id, mapping)) == straight
        };
        (0..concept.arity()).tuple_combinations().filter(|pair| alike(pair)).collect()
    }

    /// Whether a new variable beside `tuples` may range over the objects that no fact ties to them. In a lone scene, such
    /// as a table, an answer must not depend on which other rows share the file.
    pub fn may_sweep(&self, tuples: &Tuples) -> bool {
        self.world.scene_count() > 1 || self.world.relations().is_empty() && tuples.arity() > 1
    }

    /// Whether a quantifier is worth offering on `tuples`, whose sweep would take `blocks`, of at most `most` allowed.
    pub fn affordable(&self, quantified: &Quantified, tuples: &Tuples, blocks: usize, most: usize) -> bool {
        let body = quantified.opened(tuples.arity());
        let confined = |sign| self.evaluator.confined(&self.network, &body, sign) >> tuples.arity() != 0;
        let cubic = most <= SWEPT_WORDS[0] && self.evaluator.is_dense(&self.network, &body);
        let varies = !cubic && (self.world.scene_count() > 1 || quantified.body.args() != 0);
        let small_scenes = blocks <= 2 * tuples.len();
        let ranges_over_values = quantified.locals.contains(&Domain::Anything);
        varies
            && (confined(quantified.sign)
                || !ranges_over_values && (small_scenes || blocks <= most && !confined(!quantified.sign)))
    }
}
