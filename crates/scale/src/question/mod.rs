//! Questions such as `fork(c4,?,?)`: their proofs, and the bindings that make them true.

mod parse;

use std::sync::Arc;

use scale_core::{ConceptId, DataBuilder, Domain, Feature, Name, Network, ObjectId, Predicate, SceneId, Tuples};
use scale_core::{Value, Var, World};
use scale_eval::{Evaluator, TopDown, Trace};

use self::parse::Word;
use crate::{Error, Model};

/// A question in the notation of rules, with everything that it names found.
///
/// `?` is an unknown argument, and `?x` one that is the same wherever it stands. A choice may end in `= value`.
///
/// ```
/// use scale::{DataBuilder, Model, Question, Scene};
///
/// let (mut data, mut shop) = (DataBuilder::new(), Scene::new("shop"));
/// for size in 0..20 {
///     shop.object(format!("box{size}")).set("size", size);
///     data.example("large", "shop", [format!("box{size}")], size >= 12);
/// }
/// data.scene(shop);
/// let data = data.finish()?;
/// let model = Model::learn(&data);
///
/// assert_eq!(Question::new(&model, &data.world, None, "large(?)")?.all().len(), 8);
/// assert!(Question::new(&model, &data.world, None, "large(box3)")?.explain()?.contains("box3.size is 3"));
/// # Ok::<(), scale::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Question<'m> {
    network: &'m Network,
    world: Arc<World>,
    concept: ConceptId,
    /// What fills each place of the concept.
    args: Vec<Word>,
    /// The value of a choice that is asked for.
    value: Option<u32>,
    /// A row for each scene that has the named objects, with those objects in order.
    named: Tuples,
}

/// One way of making a [`Question`] true.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    /// The scene.
    pub scene: Name,
    /// What fills each place of the concept.
    pub args: Vec<Value>,
    /// The answer, if the concept is a choice.
    pub value: Option<Name>,
}

impl<'m> Question<'m> {
    /// Reads a question about one `scene`, or else about every scene that has the objects named.
    pub fn new(model: &'m Model, world: &Arc<World>, scene: Option<&str>, text: &str) -> Result<Question<'m>, Error> {
        let network = model.network();
        let (concept, args, value) = parse::parse(network, text)?;
        let values = args.iter().zip(&network[concept].domains).filter(|(_, domain)| **domain == Domain::Anything);
        let values: Vec<Value> =
            values.filter_map(|(word, _)| word.literal()).filter(|v| v.number().is_some()).collect();
        let world =
            if values.is_empty() { world.clone() } else { with_values(world, &find_scenes(world, scene)?, &values)? };
        let named = locate(&world, &find_scenes(&world, scene)?, &args)?;
        Ok(Question { network, world, concept, args, value, named })
    }

    /// The concept that it asks about.
    pub fn concept(&self) -> ConceptId {
        self.concept
    }

    /// The world by which its traces and batches number their objects. It has any further numbers that were named.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The scenes that have every object named. There is at least one.
    pub fn scenes(&self) -> &[SceneId] {
        &self.named.scenes
    }

    /// Why it holds or fails, as a tree of statements down to attributes and facts.
    pub fn explain(&self) -> Result<String, Error> {
        Ok(scale_report::proof_text(&self.world, self.network, &self.trace(usize::MAX)?))
    }

    /// Its proof, at most `depth` steps down. It must name every argument, and fit only one scene.
    pub fn trace(&self, depth: usize) -> Result<Trace, Error> {
        if self.args.iter().any(Word::is_unknown) {
            return Err(Error::Wording(
                "a proof needs every argument named; `scale query` finds the unknown ones".into(),
            ));
        }
        let &[scene] = self.scenes() else {
            let (count, first) = (self.scenes().len(), self.world.scene_name(self.scenes()[0]));
            return Err(Error::Wording(format!("the question fits {count} scenes; name one, as in --scene {first:?}")));
        };
        Ok(TopDown::new(&self.world, self.network).trace(self.concept, scene, &self.named.args(0), depth))
    }

    /// Every binding that makes it true.
    pub fn all(&self) -> Vec<Binding> {
        let mut all = Vec::new();
        let Ok(()) = self.stream::<std::convert::Infallible>(|rows, value| {
            all.extend(rows.scenes.iter().enumerate().map(|(row, &scene)| Binding {
                scene: self.world.scene_name(scene).clone(),
                args: rows.places.iter().map(|place| self.world.name(place[row])).collect(),
                value: value.cloned(),
            }));
            Ok(())
        });
        all
    }

    /// Gives `visit` the true bindings in batches as joins find them, with the answer of a choice, until it fails.
    pub fn stream<E>(&self, mut visit: impl FnMut(&Tuples, Option<&Name>) -> Result<(), E>) -> Result<(), E> {
        let values = (0..).zip(self.network[self.concept].definition.values());
        let values = values.filter(|(at, _)| self.value.is_none_or(|wanted| wanted == *at));
        let mut asked: Vec<_> = values.map(|(at, value)| (Predicate::Chosen(self.concept, at), Some(value))).collect();
        asked.extend(asked.is_empty().then_some((Predicate::Concept(self.concept), None)));
        let (evaluator, (places, unknowns)) = (Evaluator::new(&self.world), self.variables());
        for (predicate, value) in asked {
            let feature = Feature::atom(predicate, places.iter().map(|&place| Var::Arg(place)));
            for batch in evaluator.stream(self.network, &feature, self.named.clone(), &unknowns) {
                let places = places.iter().map(|&place| batch.places[usize::from(place)].clone()).collect();
                visit(&Tuples { places, scenes: batch.scenes }, value)?;
            }
        }
        Ok(())
    }

    /// Where each argument stands among the variables of a join, named objects first, and the domains of the unknowns.
    fn variables(&self) -> (Vec<u8>, Vec<Domain>) {
        let (mut places, mut unknowns, mut named) = (Vec::new(), Vec::new(), 0);
        for (word, domain) in self.args.iter().zip(&self.network[self.concept].domains) {
            let first = self.args.iter().position(|other| other == word).filter(|_| word.text != "?");
            let place = if !word.is_unknown() {
                named += 1;
                named - 1
            } else if let Some(&place) = first.and_then(|first| places.get(first)) {
                place
            } else {
                unknowns.push(domain.clone());
                (self.named.arity() + unknowns.len() - 1) as u8
            };
            places.push(place);
        }
        (places, unknowns)
    }
}

/// The concept of that name. The error for a misspelt one offers the nearest.
pub fn find_concept(network: &Network, name: &str) -> Result<ConceptId, Error> {
    let known = network.concepts.iter().map(|concept| concept.name.to_string());
    network.find(name).ok_or_else(|| missing("the model", "concept", name, known))
}

/// The scene of that name, or else all. The error for a misspelt one offers the nearest.
pub fn find_scenes(world: &World, name: Option<&str>) -> Result<Vec<SceneId>, Error> {
    let all = 0..world.scene_count() as SceneId;
    let Some(name) = name else { return Ok(all.collect()) };
    let known = all.map(|scene| world.scene_name(scene).to_string());
    Ok(vec![world.scene(name).ok_or_else(|| missing("the data", "scene", name, known))?])
}

/// That `owner` has no `kind` of this name, with the nearest of the `known` ones.
fn missing(owner: &str, kind: &str, name: &str, known: impl Iterator<Item = String>) -> Error {
    // Only the start is compared, so that an endless name costs no more than a long one.
    let start = |name: &str| name.chars().take(100).flat_map(char::to_lowercase).collect::<String>();
    let wanted = start(name);
    let nearest = known.min_by_key(|known| strsim::osa_distance(&wanted, &start(known)));
    let hint = nearest.map_or_else(String::new, |nearest| format!("; the nearest is {nearest:?}"));
    Error::Question(format!("{owner} has no {kind} {name:?}{hint}"))
}

/// The given scenes, each with further numbers among its values, as an example about those numbers would add them.
fn with_values(world: &World, scenes: &[SceneId], more: &[Value]) -> Result<Arc<World>, Error> {
    let mut builder = DataBuilder::new();
    for &scene in scenes {
        builder.scene(world.to_scene(scene));
        for value in world.values(scene).chain(more.iter().cloned()) {
            builder.example("asked", world.scene_name(scene), [value], true);
        }
    }
    Ok(builder.finish()?.world)
}

/// Those of `scenes` that have every named object, with the objects.
fn locate(world: &World, scenes: &[SceneId], args: &[Word]) -> Result<Tuples, Error> {
    let named = || args.iter().filter(|word| !word.is_unknown());
    if let Some(word) = named().find(|word| scenes.iter().all(|&scene| word.object(world, scene).is_none())) {
        let known = scenes.iter().flat_map(|&scene| world.objects(scene)).map(|object| world.name(object).to_string());
        let owner =
            if let [scene] = scenes { format!("scene {:?}", world.scene_name(*scene)) } else { "the data".into() };
        return Err(missing(&owner, "object", &word.text, known));
    }
    let mut found = Tuples::new(named().count());
    for &scene in scenes {
        let objects: Option<Vec<ObjectId>> = named().map(|word| word.object(world, scene)).collect();
        objects.iter().for_each(|objects| found.push(scene, objects));
    }
    if found.is_empty() {
        let cause = if scenes.is_empty() { "the data has no scene" } else { "no one scene has all the objects named" };
        return Err(Error::Question(cause.into()));
    }
    Ok(found)
}
