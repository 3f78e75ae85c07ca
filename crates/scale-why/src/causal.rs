//! The causal model, searched from effects to causes (abduction) and from causes to effects (prediction).

use itertools::Itertools;
use rustc_hash::FxHashMap;
use scale_core::{Bits, Name};

use crate::error::Result;
use crate::theory::within;
use crate::{ClassId, Error, PredicateId, Rule, Theory};

/// The most complete causal paths that a theory may have.
pub const MAX_PATHS: usize = 4096;

/// A conjunction of groups, each of which holds when one of its predicates does.
pub(crate) type Conditions = Vec<Vec<PredicateId>>;

/// A process or a state.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub name: Name,
    /// Whether it is a first cause, which is assumed and not explained.
    pub first: bool,
    /// The predicate of the same name, which must be observed wherever the node is active.
    pub manifestation: Option<PredicateId>,
    /// The links that lead to it. Any one of them is enough.
    pub causes: Vec<usize>,
}

/// A link from a node to another node or to a class.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub cause: usize,
    pub constraints: Conditions,
    pub contexts: Conditions,
    /// What the teacher knows of the link and the learner does not.
    pub hidden: Conditions,
    pub line: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CausalModel {
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    /// The links that lead to a class.
    pub conclusions: Vec<(ClassId, usize)>,
}

/// A chain of links from a first cause to a class.
#[derive(Clone, Debug)]
pub struct Path {
    /// The class, and ψ: the constraints, contexts and manifestations along the way.
    pub rule: Rule,
    /// From the first cause on.
    pub(crate) links: Vec<usize>,
}

impl Path {
    /// Its rule with further conditions.
    pub fn completed(&self, missing: &Bits) -> Rule {
        Rule { class: self.rule.class, body: &self.rule.body | missing }
    }
}

impl Theory {
    /// Abduction: the paths along which a first cause would explain a class, given the predicates that hold.
    pub fn abduce<'a>(&'a self, truths: &'a Bits) -> impl Iterator<Item = usize> + 'a {
        self.paths.iter().positions(|path| path.rule.covers(truths))
    }

    /// Prediction: the processes and states that would follow from the first causes, given the predicates that hold.
    pub fn predict(&self, truths: &Bits) -> Vec<&str> {
        let mut active = vec![None; self.model.nodes.len()];
        let follows = |(at, node): &(usize, &Node)| !node.first && self.follows(*at, truths, &mut active);
        self.model.nodes.iter().enumerate().filter(follows).map(|(_, node)| &*node.name).collect()
    }

    fn follows(&self, at: usize, truths: &Bits, active: &mut [Option<bool>]) -> bool {
        let node = &self.model.nodes[at];
        let answer = active[at].unwrap_or_else(|| {
            let passes = |link: &Link| {
                link.constraints.iter().chain(&link.contexts).all(|group| group.iter().any(|&id| truths.get(id)))
            };
            let mut causes = node.causes.iter().map(|&link| &self.model.links[link]);
            node.manifestation.is_none_or(|id| truths.get(id))
                && (node.first || causes.any(|link| passes(link) && self.follows(link.cause, truths, active)))
        });
        *active[at].insert(answer)
    }

    /// A path as `CAUSE -> EFFECT (if CONSTRAINT in CONTEXT) => CLASS`.
    pub fn describe_path(&self, path: &Path) -> String {
        let met = |word: &str, conditions: &Conditions| {
            let names = conditions.iter().flatten().filter(|&&id| path.rule.body.get(id));
            let names = names.map(|&id| &self.predicates[id].name).join(", ");
            (!names.is_empty()).then(|| format!("{word} {names}"))
        };
        let node = |link: usize| &self.model.nodes[self.model.links[link].cause].name;
        let mut text = node(path.links[0]).to_string();
        for (at, link) in path.links.iter().map(|&link| &self.model.links[link]).enumerate() {
            text += &match path.links.get(at + 1) {
                Some(&next) => format!(" -> {}", node(next)),
                None => format!(" => {}", self.classes[path.rule.class]),
            };
            let conditions = met("if", &link.constraints).into_iter().chain(met("in", &link.contexts)).join(" ");
            if !conditions.is_empty() {
                text += &format!(" ({conditions})");
            }
        }
        text
    }

    /// The longest path of a rule's class whose conditions are all in its body.
    pub fn justification(&self, rule: &Rule) -> Option<&Path> {
        let paths = self.paths.iter().filter(|path| path.rule.class == rule.class && path.rule.covers(&rule.body));
        paths.rev().max_by_key(|path| path.rule.body.count())
    }

    /// Lists every path. Chains that look alike to the learner become one path with several completions.
    pub(crate) fn trace_paths(&mut self) -> Result<()> {
        let mut complete = Vec::new();
        for &(class, link) in &self.model.conclusions {
            self.trace_back(class, &mut vec![link], &mut complete)?;
        }
        let mut numbers = FxHashMap::default();
        for (path, missing) in complete {
            let at = *numbers.entry(path.rule.clone()).or_insert_with(|| {
                self.paths.push(path);
                self.completions.push(Vec::new());
                self.paths.len() - 1
            });
            let completions = &mut self.completions[at];
            if !completions.iter().any(|known| within(known, &missing)) {
                completions.retain(|known| !within(&missing, known));
                completions.push(missing);
            }
        }
        Ok(())
    }

    fn trace_back(&self, class: ClassId, chain: &mut Vec<usize>, complete: &mut Vec<(Path, Bits)>) -> Result<()> {
        let node = &self.model.nodes[self.model.links[chain[chain.len() - 1]].cause];
        if node.first {
            return self.expand(class, chain, complete);
        }
        for &link in &node.causes {
            chain.push(link);
            self.trace_back(class, chain, complete)?;
            chain.pop();
        }
        Ok(())
    }

    /// Adds one complete path for each way of choosing among the alternatives along a chain.
    fn expand(&self, class: ClassId, chain: &[usize], complete: &mut Vec<(Path, Bits)>) -> Result<()> {
        let links = || chain.iter().rev().map(|&link| &self.model.links[link]);
        let manifestations = links().filter_map(|link| self.model.nodes[link.cause].manifestation).map(|id| vec![id]);
        let visible = links().flat_map(|link| link.constraints.iter().chain(&link.contexts)).cloned();
        let visible = visible.chain(manifestations).multi_cartesian_product();
        let hidden = links().flat_map(|link| link.hidden.iter().cloned()).collect_vec();
        for (body, missing) in visible.cartesian_product(hidden.into_iter().multi_cartesian_product()) {
            if complete.len() == MAX_PATHS {
                let cause = format!("the causal model has more than {MAX_PATHS} paths");
                return Err(Error::at(self.model.links[chain[0]].line, cause));
            }
            let rule = Rule { class, body: self.predicate_set(body) };
            let missing = self.predicate_set(missing).without(&rule.body);
            complete.push((Path { rule, links: chain.iter().rev().copied().collect() }, missing));
        }
        Ok(())
    }
}
