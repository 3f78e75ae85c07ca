//! `scale query`.

use std::io::{self, Write};

use scale_core::{Domain, Feature, Name, Predicate, Tuples, Var};
use scale_eval::Evaluator;
use scale_report::{name_text, value_json, value_text};

use crate::question::{Asking, Question};
use crate::{Common, terminal};

/// List every binding that makes a concept true
#[derive(clap::Args)]
#[command(after_help = "\
`?` is an unknown argument, and `?x` one that is the same wherever it stands.

Examples:
  scale query model.scale family.jsonl 'cousin(ann,?)'
  scale query model.scale test.jsonl 'fork(c4,?,?)' --scene p1
  scale query model.scale flowers.csv 'species(?) = setosa' --json")]
pub struct Args {
    #[command(flatten)]
    asking: Asking,
}

/// Where a question's arguments stand among the variables of a join: first the named objects, then the unknowns.
struct Plan {
    places: Vec<u8>,
    unknowns: Vec<Domain>,
    bound: Tuples,
}

impl Plan {
    fn of(question: &Question) -> Plan {
        let mut bound = Tuples::new(question.args.iter().filter(|word| !word.is_unknown()).count());
        question.scenes.iter().for_each(|(scene, objects)| bound.push(*scene, objects));
        let (mut places, mut unknowns, mut named) = (Vec::new(), Vec::new(), 0);
        for (word, domain) in question.args.iter().zip(&question.model.network()[question.concept].domains) {
            let first = question.args.iter().position(|other| other == word).filter(|_| word.text != "?");
            let place = if !word.is_unknown() {
                named += 1;
                named - 1
            } else if let Some(&place) = first.and_then(|first| places.get(first)) {
                place
            } else {
                unknowns.push(domain.clone());
                (bound.arity() + unknowns.len() - 1) as u8
            };
            places.push(place);
        }
        Plan { places, unknowns, bound }
    }
}

pub fn run(args: Args, common: &Common) -> anyhow::Result<()> {
    let question = args.asking.resolve()?;
    let (network, id, plan) = (question.model.network(), question.concept, Plan::of(&question));
    let values = (0..).zip(network[id].definition.values());
    let values = values.filter(|(at, _)| question.value.is_none_or(|wanted| wanted == *at));
    let mut asked: Vec<_> = values.map(|(at, value)| (Predicate::Chosen(id, at), Some(value))).collect();
    asked.extend(asked.is_empty().then_some((Predicate::Concept(id), None)));

    let evaluator = Evaluator::new(&question.world);
    let mut printer = Printer::new(&question, common.json);
    terminal::print(|out| {
        for (predicate, value) in asked {
            let feature = Feature::atom(predicate, plan.places.iter().map(|&place| Var::Arg(place)));
            for batch in evaluator.stream(network, &feature, plan.bound.clone(), &plan.unknowns) {
                printer.print(out, &batch, &plan.places, value)?;
                out.flush()?;
            }
        }
        Ok(())
    })?;
    if printer.lines == 0 {
        terminal::note("no binding makes it true");
    }
    Ok(())
}

/// Prints bindings, and spells each object's name only once.
struct Printer<'q> {
    question: &'q Question,
    json: bool,
    names: Vec<Option<String>>,
    lines: usize,
}

impl<'q> Printer<'q> {
    fn new(question: &'q Question, json: bool) -> Printer<'q> {
        Printer { question, json, names: vec![None; question.world.object_count()], lines: 0 }
    }

    fn print(&mut self, out: &mut dyn Write, rows: &Tuples, places: &[u8], value: Option<&Name>) -> io::Result<()> {
        let (world, json) = (&self.question.world, self.json);
        let spell = |name| if json { value_json(&name) } else { value_text(&name) };
        let (mut around, mut line) = (None, String::new());
        for (row, &scene) in rows.scenes.iter().enumerate() {
            around.take_if(|(known, _)| *known != scene);
            let (_, (before, after)) =
                around.get_or_insert_with(|| (scene, self.around(world.scene_name(scene), value)));
            line.clone_from(before);
            for (at, object) in places.iter().map(|&place| rows.places[usize::from(place)][row]).enumerate() {
                line += if at == 0 { "" } else { "," };
                line += self.names[object as usize].get_or_insert_with(|| spell(world.name(object)));
            }
            line += after;
            out.write_all(line.as_bytes())?;
        }
        self.lines += rows.len();
        Ok(())
    }

    /// What comes before and after the arguments.
    fn around(&self, scene: &Name, value: Option<&Name>) -> (String, String) {
        let concept = &self.question.model.network()[self.question.concept];
        if self.json {
            let quote = |name: &Name| value_json(&name.clone().into());
            let value = value.map_or_else(String::new, |value| format!(",\"value\":{}", quote(value)));
            let before = format!("{{\"concept\":{},\"scene\":{},\"args\":[", quote(&concept.name), quote(scene));
            return (before, format!("]{value}}}\n"));
        }
        let scene = if self.question.scenes.len() > 1 { format!("{}: ", name_text(scene)) } else { String::new() };
        let value = value.map_or_else(String::new, |value| format!(" = {}", name_text(value)));
        let (open, close) = if concept.arity() > 0 { ("(", ")") } else { ("", "") };
        (format!("{scene}{}{open}", name_text(&concept.name)), format!("{close}{value}\n"))
    }
}
