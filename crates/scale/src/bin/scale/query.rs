//! `scale query`.

use std::io::{self, Write};

use scale::Question;
use scale_core::{Concept, Name, Tuples};
use scale_report::{name_text, value_json, value_text};

use crate::question::Asking;
use crate::{Common, terminal};

/// List every binding that makes a concept true
#[derive(clap::Args)]
#[command(
    override_usage = "scale query [OPTIONS] <MODEL> <DATA>... <QUESTION>",
    after_help = "\
`?` is an unknown argument, and `?x` one that is the same wherever it stands.
A name with a comma or a bracket goes in quotes.

Examples:
  scale query model.scale family.jsonl 'cousin(ann,?)'
  scale query model.scale test.jsonl 'fork(c4,?,?)' --scene p1
  scale query model.scale flowers.csv 'species(?) = setosa' --json"
)]
pub struct Args {
    #[command(flatten)]
    asking: Asking,
}

pub fn run(args: Args, common: &Common) -> anyhow::Result<()> {
    args.asking.answer(|network, question| {
        let names = vec![None; question.world().object_count()];
        let mut printer =
            Printer { question, concept: &network[question.concept()], json: common.json, names, lines: 0 };
        terminal::print(|out| question.stream(|rows, value| printer.print(out, rows, value)))?;
        if printer.lines == 0 {
            terminal::note("no binding makes it true");
        }
        Ok(())
    })
}

/// Prints bindings, and spells each object's name only once.
struct Printer<'q> {
    question: &'q Question<'q>,
    concept: &'q Concept,
    json: bool,
    names: Vec<Option<String>>,
    lines: usize,
}

impl Printer<'_> {
    fn print(&mut self, out: &mut dyn Write, rows: &Tuples, value: Option<&Name>) -> io::Result<()> {
        let (world, json) = (self.question.world(), self.json);
        let spell = |name| if json { value_json(&name) } else { value_text(&name) };
        let (mut around, mut line) = (None, String::new());
        for (row, &scene) in rows.scenes.iter().enumerate() {
            around.take_if(|(known, _)| *known != scene);
            let (_, (before, after)) =
                around.get_or_insert_with(|| (scene, self.around(world.scene_name(scene), value)));
            line.clone_from(before);
            for (at, object) in rows.places.iter().map(|place| place[row]).enumerate() {
                line += if at == 0 { "" } else { "," };
                line += self.names[object as usize].get_or_insert_with(|| spell(world.name(object)));
            }
            line += after;
            out.write_all(line.as_bytes())?;
        }
        self.lines += rows.len();
        out.flush()
    }

    /// What comes before and after the arguments.
    fn around(&self, scene: &Name, value: Option<&Name>) -> (String, String) {
        let concept = self.concept;
        if self.json {
            let quote = |name: &Name| value_json(&name.clone().into());
            let value = value.map_or_else(String::new, |value| format!(",\"value\":{}", quote(value)));
            let before = format!("{{\"concept\":{},\"scene\":{},\"args\":[", quote(&concept.name), quote(scene));
            return (before, format!("]{value}}}\n"));
        }
        let scene = if self.question.scenes().len() > 1 { format!("{}: ", name_text(scene)) } else { String::new() };
        let value = value.map_or_else(String::new, |value| format!(" = {}", name_text(value)));
        let (open, close) = if concept.arity() > 0 { ("(", ")") } else { ("", "") };
        (format!("{scene}{}{open}", name_text(&concept.name)), format!("{close}{value}\n"))
    }
}
