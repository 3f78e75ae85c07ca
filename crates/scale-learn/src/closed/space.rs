//! The tuples that a concept could hold of: draws some, and finds those that a definition accepts.

use itertools::Itertools;
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashSet;
use scale_core::{Bits, ConceptId, Data, Domain, Examples, Feature, Network, ObjectId, SceneId, Tuples, World};
use scale_eval::Evaluator;

/// The most rows that the search for accepted tuples may hold.
const MOST_ROWS: usize = 1 << 19;
/// The most tuples that it may try one by one, where no fact confines an argument.
const MOST_TRIED: f64 = 1e7;

/// A scene, then the arguments.
pub type Tuple = Vec<u32>;

pub fn tuple(tuples: &Tuples, row: usize) -> Tuple {
    [tuples.scenes[row]].into_iter().chain(tuples.places.iter().map(|place| place[row])).collect()
}

pub struct Space<'d> {
    world: &'d World,
    /// The examples of the concept, and its true rows.
    own: (&'d Tuples, Vec<usize>),
    /// The examples of the other concepts with as many arguments.
    others: Vec<&'d Tuples>,
    domains: Vec<Domain>,
    /// For each argument, all that it ranges over, and the part of that which is like the true examples.
    members: Vec<[Vec<ObjectId>; 2]>,
}

impl<'d> Space<'d> {
    pub fn new(data: &'d Data, examples: &'d Examples) -> Space<'d> {
        let (world, tuples) = (&*data.world, &examples.tuples);
        let domains = tuples.places.iter().map(|objects| world.common_domain(objects)).collect_vec();
        let list = |members: &Bits| members.ones().map(|object| object as ObjectId).collect_vec();
        let members = tuples.places.iter().zip(&domains).map(|(objects, domain)| {
            let all = world.members(domain);
            [list(&all), list(&if world.relations().is_empty() { all.clone() } else { &kin(world, objects) & &all })]
        });
        let others =
            data.concepts.iter().filter(|other| other.arity() == examples.arity() && other.name != examples.name);
        let (own, others) = ((tuples, examples.truths().ones().collect()), others.map(|other| &other.tuples).collect());
        Space { world, own, others, members: members.collect(), domains }
    }

    /// The members of an argument in one scene: all, or those like the true examples.
    fn within(&self, place: usize, scene: SceneId, is_alike: bool) -> &[ObjectId] {
        let (members, objects) = (&self.members[place][usize::from(is_alike)], self.world.objects(scene));
        &members[members.partition_point(|&o| o < objects.start)..members.partition_point(|&o| o < objects.end)]
    }

    /// About `count` distinct tuples that are not `listed`: all of them, if there are no more.
    pub fn draw(&self, count: usize, listed: &FxHashSet<Tuple>, random: &mut ChaCha8Rng) -> Vec<Tuple> {
        let (scenes, places) = (0..self.world.scene_count() as SceneId, 0..self.domains.len());
        let size = |scene| places.clone().map(|place| self.within(place, scene, true).len() as f64).product::<f64>();
        if scenes.clone().map(size).sum::<f64>() <= (count + listed.len()) as f64 {
            let columns = |scene| {
                [vec![scene]].into_iter().chain(places.clone().map(move |p| self.within(p, scene, true).to_vec()))
            };
            let all = scenes.flat_map(|scene| columns(scene).multi_cartesian_product());
            return all.filter(|tuple| !listed.contains(tuple)).collect();
        }
        let drawn = (0..8 * count).filter_map(|_| self.draw_one(random));
        drawn.filter(|tuple| !listed.contains(tuple)).unique().take(count).collect()
    }

    fn draw_one(&self, random: &mut ChaCha8Rng) -> Option<Tuple> {
        let (mut drawn, arity) = (tuple(self.own.0, *self.own.1.choose(random)?), self.domains.len());
        let [place, other] = [(); 2].map(|()| random.random_range(0..arity.max(1)));
        match if arity == 0 { 0 } else { random.random_range(0..10) } {
            0 | 1 => {
                drawn[0] = random.random_range(0..self.world.scene_count() as SceneId);
                for place in 0..arity {
                    drawn[place + 1] = *self.within(place, drawn[0], true).choose(random)?;
                }
            }
            2 | 3 => drawn[place + 1] = *self.within(place, drawn[0], random.random_bool(0.9)).choose(random)?,
            4 => drawn.swap(place + 1, other + 1),
            5 | 6 => {
                let tuples = self.others.choose(random).filter(|tuples| !tuples.is_empty())?;
                drawn = tuple(tuples, random.random_range(0..tuples.len()));
            }
            _ => {
                let steps = random.random_range(1..=4);
                drawn[place + 1] = (0..steps).try_fold(drawn[other + 1], |object, _| self.neighbour(object, random))?;
            }
        }
        let fits = |(members, object): (&[Vec<ObjectId>; 2], &ObjectId)| members[0].binary_search(object).is_ok();
        self.members.iter().zip(&drawn[1..]).all(fits).then_some(drawn)
    }

    /// Something that shares a fact with an object.
    fn neighbour(&self, object: ObjectId, random: &mut ChaCha8Rng) -> Option<ObjectId> {
        let relations = self.world.relations().values().filter(|relation| relation.arity() > 1);
        let ways = relations.flat_map(|relation| (0..relation.arity()).map(move |at| (at, relation.with(at, object))));
        let (entry, mut facts) = ways.filter(|way| way.1.len() > 0).collect_vec().choose(random)?.clone();
        let fact = facts.nth(random.random_range(0..facts.len()))?;
        Some(fact[(entry + random.random_range(1..fact.len())) % fact.len()])
    }

    /// The tuples that a concept holds of: all if they are few, and otherwise those that begin as some of `seeds` do.
    pub fn accepted(
        &self,
        evaluator: &Evaluator,
        network: &Network,
        id: ConceptId,
        seeds: &Tuples,
        random: &mut ChaCha8Rng,
    ) -> Vec<Tuple> {
        let (arity, scenes) = (self.domains.len(), self.world.scene_count());
        let goal = [(Feature::concept(id, 0..arity as u8), true)];
        let confined = evaluator.confined(network, &goal[0].0, true);
        for held in 0..=arity {
            let mut starts: Vec<Tuple> = match held {
                0 => (0..scenes as SceneId).map(|scene| vec![scene]).collect(),
                _ => (0..seeds.len()).map(|row| tuple(seeds, row)[..=held].to_vec()).unique().collect(),
            };
            starts.shuffle(random);
            let swept = (held..arity).filter(|place| confined >> place & 1 == 0).count() as i32;
            let tried = (self.world.object_count() as f64 / scenes as f64).powi(swept);
            let mut count = starts.len().min((MOST_TRIED / tried) as usize);
            while count >= starts.len().min(16) {
                let mut bound = Tuples::new(held);
                starts[..count].iter().for_each(|start| bound.push(start[0], &start[1..]));
                match evaluator.solve_within(network, &goal, &bound, &self.domains[held..], MOST_ROWS) {
                    Some(found) => return (0..found.tuples.len()).map(|row| tuple(&found.tuples, row)).collect(),
                    None => count /= 8,
                }
            }
        }
        Vec::new()
    }
}

/// Some objects, and all that share a place of some fact with them or with those.
fn kin(world: &World, objects: &[ObjectId]) -> Bits {
    let set = |objects: &mut dyn Iterator<Item = ObjectId>| {
        Bits::from_rows(world.object_count(), objects.map(|o| o as usize))
    };
    let places =
        world.relations().values().flat_map(|relation| (0..relation.arity()).map(move |place| (relation, place)));
    let mut places =
        places.map(|(relation, place)| set(&mut relation.tuples().map(|tuple| tuple[place]))).collect_vec();
    let mut kin = set(&mut objects.iter().copied());
    while let Some(at) = places.iter().position(|place| place.count_and(&kin) > 0) {
        kin |= &places.swap_remove(at);
    }
    kin
}
