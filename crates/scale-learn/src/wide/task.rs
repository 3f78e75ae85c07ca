//! One concept's examples, arranged as the groups and rows that a fit sees.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHasher;
use scale_core::{Examples, Name, ObjectId, Tuples, World};
use scale_eval::wide::{Chains, rows_of};
use scale_ltu::wide::{Group, Problem, Structure, Verdict};
use scale_select::wide::Contest;

use super::layout::Layout;

/// How many items that are answered one by one make a group.
const BATCH: usize = 8;

/// The label of an object that has none.
const NONE: u32 = Examples::UNLABELLED;

/// A concept to learn. Its groups are in a random order that depends on what they hold, not on what they are called.
pub(super) struct Task<'a> {
    pub examples: &'a Examples,
    pub layout: Layout,
    pub chains: Arc<Chains>,
    pub problem: Problem,
    pub rows: Tuples,
    /// The first argument of each item.
    pub objects: Vec<ObjectId>,
}

impl<'a> Task<'a> {
    /// Arranges the labelled examples. The attributes and facts named in `hidden` are not looked at.
    pub fn new(world: &World, examples: &'a Examples, hidden: &[Name], seed: u64) -> Task<'a> {
        let layout = Layout::new(world, examples, hidden);
        let chains = Arc::new(Chains::new(world, layout.chain.as_deref()));
        let order = Order { world, hidden, seed };
        let chained = layout.chain.as_ref().and_then(|_| match examples.arity() {
            1 => Some(sequences(&order, examples, &chains)),
            2 if !examples.is_choice() => trees(&order, examples, &chains),
            _ => None,
        });
        let (problem, rows) = chained.unwrap_or_else(|| singles(&order, examples));
        let firsts = problem.groups.iter().flat_map(|g| g.rows.clone().step_by(g.rows.len() / g.items.len()));
        Task { examples, layout, chains, objects: firsts.map(|row| rows.places[0][row]).collect(), problem, rows }
    }

    pub fn is_tree(&self) -> bool {
        self.problem.structure == Structure::Tree
    }

    /// The first groups, up to the one that reaches `items` items.
    pub fn first(&self, items: usize) -> &[Group] {
        &self.problem.groups[..self.problem.groups.partition_point(|group| group.items.start < items)]
    }

    /// The row and the output of an answer to an item.
    pub fn cell(&self, group: &Group, item: usize, answer: u32) -> (u32, u32) {
        match self.is_tree() {
            true => ((group.rows.start + (item - group.items.start) * group.items.len()) as u32 + answer, 0),
            false => (item as u32, answer),
        }
    }

    /// The contest of each of the first items.
    pub fn contests(&self, verdicts: &[Verdict]) -> Vec<Contest> {
        let contest = |(group, item): (&Group, usize)| Contest {
            sides: [self.problem.labels[item], verdicts[item].rival].map(|answer| self.cell(group, item, answer)),
            margin: verdicts[item].margin as f32,
        };
        self.items(verdicts.len()).map(contest).collect()
    }

    /// How many of the first items are answered wrongly.
    pub fn errors(&self, verdicts: &[Verdict]) -> usize {
        verdicts.iter().zip(&self.problem.labels).filter(|(verdict, label)| verdict.answer != **label).count()
    }

    /// The answer given to each of the first items, as concepts above read it, and its lead.
    pub fn answers(&self, verdicts: &[Verdict]) -> Vec<(ObjectId, u32, i32)> {
        let answer = |(group, item): (&Group, usize)| {
            let Verdict { answer, lead, .. } = verdicts[item];
            let parent = || self.objects[group.items.start + answer as usize];
            (self.objects[item], if self.is_tree() { parent() } else { answer }, lead)
        };
        self.items(verdicts.len()).map(answer).collect()
    }

    fn items(&self, count: usize) -> impl Iterator<Item = (&Group, usize)> {
        self.first(count).iter().flat_map(|group| group.items.clone().map(move |item| (group, item)))
    }
}

/// Shuffles things by the attributes of their objects.
struct Order<'a> {
    world: &'a World,
    hidden: &'a [Name],
    seed: u64,
}

impl Order<'_> {
    fn shuffle<O: AsRef<[ObjectId]>, L: Ord + Clone>(&self, things: &mut [(O, L)]) {
        let visible = self.world.attributes().iter().filter(|(name, _)| !self.hidden.contains(name)).collect_vec();
        things.sort_by_cached_key(|(objects, labels)| {
            let mut hasher = FxHasher::default();
            for (_, column) in &visible {
                objects.as_ref().iter().for_each(|&object| column.code(object).hash(&mut hasher));
            }
            (hasher.finish(), labels.clone())
        });
        things.shuffle(&mut ChaCha8Rng::seed_from_u64(self.seed));
    }

    fn arrange(
        &self,
        structure: Structure,
        outputs: usize,
        mut runs: Vec<(&[ObjectId], Vec<u32>)>,
    ) -> (Problem, Tuples) {
        self.shuffle(&mut runs);
        let (objects, labels): (Vec<_>, Vec<_>) = runs.into_iter().unzip();
        let tree = structure == Structure::Tree;
        let groups = groups(objects.iter().map(|run| run.len()), tree);
        (Problem { structure, outputs, groups, labels: labels.concat() }, rows_of(self.world, &objects, tree))
    }
}

fn groups(sizes: impl Iterator<Item = usize>, tree: bool) -> Vec<Group> {
    let after = |last: &mut Group, size: usize| {
        let rows = if tree { size * size } else { size };
        *last = Group { items: last.items.end..last.items.end + size, rows: last.rows.end..last.rows.end + rows };
        Some(last.clone())
    };
    sizes.scan(Group { items: 0..0, rows: 0..0 }, after).collect()
}

fn singles(order: &Order, examples: &Examples) -> (Problem, Tuples) {
    let labelled = (0..examples.len()).filter(|&row| examples.labels[row] != NONE);
    let mut items = labelled.map(|row| (examples.tuples.args(row), row as u32)).collect_vec();
    order.shuffle(&mut items);
    let rows = items.into_iter().map(|(_, row)| row).collect_vec();
    let (groups, picked) = (groups(rows.chunks(BATCH).map(<[_]>::len), false), examples.pick(&rows));
    (
        Problem { structure: Structure::Each, outputs: examples.values.len(), groups, labels: picked.labels },
        picked.tuples,
    )
}

/// Each run of labelled objects in a chain is a sequence.
fn sequences(order: &Order, examples: &Examples, chains: &Chains) -> (Problem, Tuples) {
    let mut labels = vec![NONE; order.world.object_count()];
    for (&object, &label) in examples.tuples.places[0].iter().zip(&examples.labels).rev() {
        labels[object as usize] = label;
    }
    let runs = chains.pieces().flat_map(|piece| piece.split(|&object| labels[object as usize] == NONE));
    let runs = runs.filter(|run| !run.is_empty()).map(|run| (run, run.iter().map(|&o| labels[o as usize]).collect()));
    order.arrange(Structure::Sequence, examples.values.len(), runs.collect())
}

/// The true pairs as trees, if three in four lie in chains that they make a tree of, and few of those cross.
fn trees(order: &Order, examples: &Examples, chains: &Chains) -> Option<(Problem, Tuples)> {
    let mut parents = vec![Vec::new(); order.world.object_count()];
    let [children, heads] = [0, 1].map(|place| &examples.tuples.places[place]);
    examples.truths().ones().for_each(|row| parents[children[row] as usize].push(heads[row]));
    parents.iter_mut().for_each(Vec::dedup);
    let tree = |piece: &[ObjectId]| {
        let place = |(at, &child): (usize, &ObjectId)| match parents[child as usize][..] {
            [] => Some(at as u32),
            [parent] => piece.iter().position(|&object| object == parent && object != child).map(|at| at as u32),
            _ => None,
        };
        let places: Vec<u32> = piece.iter().enumerate().map(place).collect::<Option<_>>()?;
        (piece.len() > 1 && (0..).zip(&places).filter(|(at, place)| at == *place).count() == 1).then_some(places)
    };
    let trees = chains.pieces().filter_map(|piece| Some((piece, tree(piece)?))).collect_vec();
    let links: usize = trees.iter().map(|(piece, _)| piece.len() - 1).sum();
    let crossing: usize = trees.iter().map(|(_, places)| crossing_links(places)).sum();
    let fitting = links > 0 && 4 * links >= 3 * parents.iter().map(Vec::len).sum::<usize>() && 4 * crossing <= links;
    fitting.then(|| order.arrange(Structure::Tree, 1, trees))
}

/// How many links have something between their ends whose own link leads outside them.
fn crossing_links(parents: &[u32]) -> usize {
    let crosses = |&(child, &parent): &(u32, &u32)| {
        let span = child.min(parent)..=child.max(parent);
        (span.start() + 1..*span.end()).any(|inner| !span.contains(&parents[inner as usize]))
    };
    (0..).zip(parents).filter(crosses).count()
}
