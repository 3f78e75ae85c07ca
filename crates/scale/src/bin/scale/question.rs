//! Questions such as `fork(c4,?,?)`, and the concepts, scenes and objects that they name.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, anyhow, bail};
use scale::Model;
use scale_core::{Concept, ConceptId, DataBuilder, Domain, Network, ObjectId, SceneId, Status, Value, World};
use scale_io::Purpose;
use scale_report::{name_text, reason_text, status_text, value_text};

use crate::input::Reading;
use crate::terminal::{self, WrongCall};

/// What `explain` and `query` are both given.
#[derive(clap::Args)]
pub struct Asking {
    /// The model file
    model: PathBuf,
    /// The scenes; examples among them are ignored
    #[arg(required = true, num_args = 1..)]
    data: Vec<PathBuf>,
    /// A concept with its arguments; a name with a comma or a bracket goes in quotes
    question: String,
    /// The scene to ask in [default: any that has the objects named]
    #[arg(long, value_name = "NAME")]
    scene: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

/// A question, with everything that it names found.
pub struct Question {
    pub model: Model,
    pub world: Arc<World>,
    pub concept: ConceptId,
    /// What fills each place of the concept.
    pub args: Vec<Word>,
    /// The value of a choice that is asked for.
    pub value: Option<u32>,
    /// Each scene that has the named objects, with those objects in order.
    pub scenes: Vec<(SceneId, Vec<ObjectId>)>,
}

/// One name in a question.
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub text: String,
    quoted: bool,
}

impl Word {
    /// Whether it is `?`, or a variable such as `?x`.
    pub fn is_unknown(&self) -> bool {
        !self.quoted && self.text.starts_with('?')
    }

    /// The number or truth value that it spells.
    fn literal(&self) -> Option<Value> {
        let text = Some(self.text.as_str()).filter(|_| !self.quoted)?;
        let real = || text.parse::<f64>().ok().filter(|real| real.is_finite()).map(Value::from);
        text.parse::<i64>().ok().map(Value::from).or_else(real).or_else(|| text.parse::<bool>().ok().map(Value::from))
    }

    fn object(&self, world: &World, scene: SceneId) -> Option<ObjectId> {
        self.literal().into_iter().chain([self.text.as_str().into()]).find_map(|name| world.object(scene, &name))
    }
}

impl Asking {
    /// Reads the model and the data, and finds what the question names. A concept that is not exact is said to be so.
    pub fn resolve(&self) -> anyhow::Result<Question> {
        let model = Model::load(&self.model)?;
        let (id, args, value) = parse(model.network(), &self.question)?;
        let concept = &model.network()[id];
        let mut world = self.reading.read(&self.data, &model, Purpose::Inspect)?.data.world;
        let values = args.iter().zip(&concept.domains).filter(|(_, domain)| **domain == Domain::Anything);
        let values: Vec<Value> =
            values.filter_map(|(word, _)| word.literal()).filter(|v| v.number().is_some()).collect();
        if !values.is_empty() {
            world = with_values(&world, &scenes(&world, self.scene.as_deref())?, &values)?;
        }
        let scenes = locate(&world, &scenes(&world, self.scene.as_deref())?, &args)?;
        if concept.status != Status::Exact {
            let reason =
                concept.reason.as_ref().map_or_else(String::new, |reason| format!(": {}", reason_text(reason)));
            terminal::note(format!("note: {} is {}{reason}", name_text(&concept.name), status_text(concept.status)));
        }
        Ok(Question { model, world, concept: id, args, value, scenes })
    }
}

/// The concept of that name.
pub fn concept(network: &Network, name: &str) -> anyhow::Result<ConceptId> {
    let known = network.concepts.iter().map(|concept| concept.name.to_string());
    network.find(name).ok_or_else(|| anyhow!("the model has no concept {name:?}{}", hint(name, known)))
}

/// The scene of that name, or else all.
pub fn scenes(world: &World, name: Option<&str>) -> anyhow::Result<Vec<SceneId>> {
    let all = 0..world.scene_count() as SceneId;
    let Some(name) = name else { return Ok(all.collect()) };
    let known = all.map(|scene| world.scene_name(scene).to_string());
    Ok(vec![world.scene(name).ok_or_else(|| anyhow!("the data has no scene {name:?}{}", hint(name, known)))?])
}

/// The end of a message about a misspelt name, which offers the nearest of the `known` ones.
fn hint(name: &str, known: impl Iterator<Item = String>) -> String {
    let distance = |known: &String| strsim::osa_distance(&name.to_lowercase(), &known.to_lowercase());
    known.min_by_key(distance).map_or_else(String::new, |nearest| format!("; the nearest is {nearest:?}"))
}

/// The given scenes, each with further numbers among its values, as an example about those numbers would add them.
fn with_values(world: &World, scenes: &[SceneId], more: &[Value]) -> anyhow::Result<Arc<World>> {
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
fn locate(world: &World, scenes: &[SceneId], args: &[Word]) -> anyhow::Result<Vec<(SceneId, Vec<ObjectId>)>> {
    let named = || args.iter().filter(|word| !word.is_unknown());
    let objects =
        |&scene: &SceneId| Some((scene, named().map(|word| word.object(world, scene)).collect::<Option<_>>()?));
    let found: Vec<_> = scenes.iter().filter_map(objects).collect();
    if let Some(word) = named().find(|word| scenes.iter().all(|&scene| word.object(world, scene).is_none())) {
        let known = scenes.iter().flat_map(|&scene| world.objects(scene)).map(|object| world.name(object).to_string());
        let place =
            if let [scene] = scenes { format!("scene {:?}", world.scene_name(*scene)) } else { "the data".into() };
        bail!("{place} has no object {:?}{}", word.text, hint(&word.text, known));
    }
    if found.is_empty() {
        bail!(if scenes.is_empty() { "the data has no scene" } else { "no one scene has all the objects named" });
    }
    Ok(found)
}

/// Reads `concept(arg, ...)`, which for a choice may end in `= value`. Without brackets, every argument is unknown.
fn parse(network: &Network, question: &str) -> anyhow::Result<(ConceptId, Vec<Word>, Option<u32>)> {
    let mut rest = question.trim();
    let starts = |name: &&str| rest.strip_prefix(name).is_some_and(|after| after.is_empty() || after.starts_with('('));
    let name = match network.concepts.iter().map(|concept| &*concept.name).filter(starts).max_by_key(|name| name.len())
    {
        Some(name) => {
            rest = &rest[name.len()..];
            name.to_owned()
        }
        None => word(&mut rest, "(=")?.text,
    };
    let id = concept(network, &name)?;
    let args = arguments(&mut rest, &network[id])?;
    let value = take(&mut rest, '=').then(|| choice(&mut rest, &network[id])).transpose()?;
    if !rest.trim_matches([' ', '.']).is_empty() {
        return Err(malformed(&format!("{rest:?} follows its end")));
    }
    Ok((id, args, value))
}

fn arguments(rest: &mut &str, concept: &Concept) -> anyhow::Result<Vec<Word>> {
    if !take(rest, '(') {
        return Ok(vec![Word { text: "?".into(), quoted: false }; concept.arity()]);
    }
    let mut args = Vec::new();
    while !take(rest, ')') {
        if !args.is_empty() && !take(rest, ',') {
            return Err(malformed("a comma or a closing bracket is missing"));
        }
        args.push(word(rest, ",)")?);
    }
    let (name, arity) = (name_text(&concept.name), concept.arity());
    if args.len() != arity {
        bail!("{name} takes {arity} argument{}, not {}", if arity == 1 { "" } else { "s" }, args.len());
    }
    Ok(args)
}

fn choice(rest: &mut &str, concept: &Concept) -> anyhow::Result<u32> {
    let (value, values, name) = (word(rest, "")?.text, concept.definition.values(), name_text(&concept.name));
    if values.is_empty() {
        bail!("{name} is true or false, so it takes no `= {}`", value_text(&value.into()));
    }
    let known = values.iter().map(|value| value.to_string());
    let place = values.iter().position(|known| **known == value);
    Ok(place.with_context(|| format!("{name} has no value {value:?}{}", hint(&value, known)))? as u32)
}

/// Steps over a character, if it comes next.
fn take(rest: &mut &str, expected: char) -> bool {
    rest.trim_start().strip_prefix(expected).map(|after| *rest = after).is_some()
}

/// Reads a name in quotes, or a bare one up to any of `ends`.
fn word(rest: &mut &str, ends: &str) -> anyhow::Result<Word> {
    if let Some(quote) = ['"', '\''].into_iter().find(|&quote| take(rest, quote)) {
        let text = unquote(rest, quote).ok_or_else(|| malformed("a quoted name is not closed, or has a bad escape"))?;
        return Ok(Word { text, quoted: true });
    }
    let (text, after) = rest.split_at(rest.find(|c| ends.contains(c)).unwrap_or(rest.len()));
    *rest = after;
    if text.trim().is_empty() {
        return Err(malformed("a name is missing"));
    }
    Ok(Word { text: text.trim().into(), quoted: false })
}

/// Reads up to the closing quote, undoing the escapes that rules are printed with.
fn unquote(rest: &mut &str, quote: char) -> Option<String> {
    let (mut text, mut chars) = (String::new(), rest.chars());
    loop {
        text.push(match chars.next()? {
            c if c == quote => break,
            '\\' => match chars.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'u' => {
                    let code: String = chars.by_ref().take_while(|&c| c != '}').collect();
                    char::from_u32(u32::from_str_radix(code.strip_prefix('{')?, 16).ok()?)?
                }
                c => c,
            },
            c => c,
        });
    }
    *rest = chars.as_str();
    Some(text)
}

fn malformed(cause: &str) -> anyhow::Error {
    WrongCall(format!("cannot read the question: {cause}; write it as 'concept(first,second)'")).into()
}
