//! Each kind of work on one input.

use std::io::Write;
use std::path::Path;

use anyhow::Context;
use itertools::Itertools;
use scale::Model;
use scale_core::{ConceptId, Data, Feature, ObjectId, Predicate, SceneId, Tuples, Var};
use scale_domains::chess;
use scale_eval::{Evaluator, TopDown};
use scale_report::{name_text, value_text};
use scale_teach::Asker;

use super::inputs::Input;
use super::{Bench, Parse, call};
use crate::usage::{Failure, Job, Usage};

pub const LEARN: &str = "learn";
pub const TWO_THREADS: &str = "learn, two threads";
pub const PREDICT: &str = "predict";
pub const PREDICT_JSON: &str = "predict --json";

/// The examples that `ask` proposes.
const ASKED: usize = 20;

/// The CPU seconds of one kind of work.
pub struct Timing {
    pub work: &'static str,
    pub parse: f64,
    pub library: Option<f64>,
    pub program: Option<Result<Usage, Failure>>,
}

impl Timing {
    /// How many times as long as parsing the program takes, or where there is no command the library.
    pub fn ratio(&self) -> f64 {
        let seconds = self.program.as_ref().map_or(self.library, |program| Some(program.as_ref().ok()?.cpu));
        seconds.unwrap_or(f64::NAN) / self.parse
    }
}

struct Session<'a> {
    bench: &'a Bench,
    input: &'a Input,
    model: &'a Path,
    timings: Vec<Timing>,
}

/// Times all that can be done with an input, keeping its model at the path `model`.
pub fn time(bench: &Bench, input: &Input, model: &Path) -> anyhow::Result<Vec<Timing>> {
    let mut session = Session { bench, input, model, timings: Vec::new() };
    if session.learn()? {
        let model = Model::load(model)?;
        session.answer(&model)?;
        session.question(&model)?;
        session.ask(&model)?;
        session.analyse(&model)?;
        session.save_and_load(&model)?;
    }
    Ok(session.timings)
}

impl Session<'_> {
    /// A command on one thread with the model and a file, and the reading that it starts with.
    fn command(&self, work: &str, path: &Path) -> (Job, Parse) {
        let format = self.input.format.map(|format| format!("--input-format={format}"));
        let job = self.bench.program.job(1, self.bench.limit).arg(work).args(format).args([self.model, path]);
        (job, self.reading(work, path))
    }

    fn reading(&self, work: &str, path: &Path) -> Parse {
        Parse {
            path: path.into(),
            work: work.into(),
            input_format: self.input.format.map(String::from),
            target: self.input.target.filter(|_| work == LEARN).map(String::from),
            model: (self.input.target.is_some() && work != LEARN).then(|| self.model.into()),
        }
    }

    /// Times a command, and then its call, unless the command gave no result.
    fn add<T>(
        &mut self,
        work: &'static str,
        (job, parse): (Job, Parse),
        library: impl FnMut() -> anyhow::Result<T>,
    ) -> anyhow::Result<bool> {
        let (parse, program) = (self.bench.parse(&parse)?, self.bench.command(&job)?);
        let library = program.is_ok().then(|| call(library)).transpose()?;
        self.timings.push(Timing { work, parse, library, program: Some(program) });
        Ok(library.is_some())
    }

    /// Times one more command on the input of the last.
    fn add_variant(&mut self, work: &'static str, job: &Job) -> anyhow::Result<()> {
        let parse = self.timings.last().map_or(f64::NAN, |last| last.parse);
        self.timings.push(Timing { work, parse, library: None, program: Some(self.bench.command(job)?) });
        Ok(())
    }

    fn learn(&mut self) -> anyhow::Result<bool> {
        let (Input { train, format, target, .. }, bench, model) = (self.input, self.bench, self.model);
        let options =
            [format.map(|name| format!("--input-format={name}")), target.map(|name| format!("--target={name}"))];
        let job = |threads| {
            let job = bench.program.job(threads, bench.limit).arg(LEARN).arg(train);
            job.arg("-o").arg(model).args(options.iter().flatten())
        };
        let reading = self.reading(LEARN, train);
        let data = reading.read()?.data;
        let learned = self.add(LEARN, (job(1), reading), || Ok(Model::learn(&data)))?;
        if learned && self.input.two_threads {
            self.add_variant(TWO_THREADS, &job(2))?;
        }
        Ok(learned)
    }

    fn answer(&mut self, model: &Model) -> anyhow::Result<()> {
        let (job, reading) = self.command(PREDICT, &self.input.questions);
        let data = reading.read()?.data;
        self.add(PREDICT, (job.clone(), reading), || Ok(model.predict(&data)?))?;
        self.add_variant(PREDICT_JSON, &job.arg("--json"))?;
        let (job, reading) = self.command("test", &self.input.test);
        let data = reading.read()?.data;
        self.add("test", (job, reading), || Ok(model.test(&data)?)).map(drop)
    }

    /// Explains an example of the deepest concept, and finds every object that could be its last argument.
    fn question(&mut self, model: &Model) -> anyhow::Result<()> {
        let (network, test) = (model.network(), &self.input.test);
        let (id, scene, args) = deepest(model, &self.reading("test", test).read()?.data)?;
        let world = self.reading("explain", test).read()?.data.world;
        let mut words = args.iter().map(|&object| value_text(&world.name(object))).collect_vec();
        let command = |session: &Self, work, words: &[String]| {
            let (job, reading) = session.command(work, test);
            let job = job.arg(format!("{}({})", name_text(&network[id].name), words.join(",")));
            (job.arg(format!("--scene={}", world.scene_name(scene))), reading)
        };
        let trace = || Ok(TopDown::new(&world, network).trace(id, scene, &args, usize::MAX));
        self.add("explain", command(self, "explain", &words), trace)?;
        let Some((_, given)) = args.split_last() else { return Ok(()) };
        words[given.len()] = "?".into();
        let values = (0..network[id].definition.values().len() as u32).map(|value| Predicate::Chosen(id, value));
        let asked = values.pad_using(1, |_| Predicate::Concept(id));
        let asked = asked.map(|predicate| Feature::atom(predicate, (0..args.len() as u8).map(Var::Arg))).collect_vec();
        self.add("query", command(self, "query", &words), || {
            let (evaluator, last) = (Evaluator::new(&world), &network[id].domains[given.len()..]);
            let batches =
                asked.iter().flat_map(|atom| evaluator.stream(network, atom, Tuples::one(scene, given), last));
            Ok(batches.map(|batch| batch.len()).sum::<usize>())
        })
        .map(drop)
    }

    fn ask(&mut self, model: &Model) -> anyhow::Result<()> {
        let (job, reading) = self.command("ask", &self.input.train);
        let data = reading.read()?.data;
        let ask = || Ok(Asker::default().ask(model.network(), &data, ASKED));
        self.add("ask", (job.arg(format!("--count={ASKED}")), reading), ask).map(drop)
    }

    fn analyse(&mut self, model: &Model) -> anyhow::Result<()> {
        let Some(path) = &self.input.positions else { return Ok(()) };
        let job = self.bench.program.job(1, self.bench.limit).args(["chess", "analyse"]).args([self.model, path]);
        let boards = chess::read(path)?.into_iter().map(|record| record.start).collect_vec();
        let analyse = || Ok(chess::Analyst::new(model.network()).analyse(&boards));
        self.add("analyse", (job, self.reading("analyse", path)), analyse).map(drop)
    }

    fn save_and_load(&mut self, model: &Model) -> anyhow::Result<()> {
        let (bytes, copy) = (std::fs::read(self.model)?, self.model.with_extension("copy"));
        let write = call(|| {
            let mut file = std::fs::File::create(&copy)?;
            file.write_all(&bytes)?;
            Ok(file.sync_all()?)
        })?;
        let (save, read) = (call(|| Ok(model.save(&copy)?))?, call(|| Ok(std::fs::read(&copy)?))?);
        for (work, parse, library) in [("save", write, save), ("load", read, call(|| Ok(Model::load(&copy)?))?)] {
            self.timings.push(Timing { work, parse, library: Some(library), program: None });
        }
        Ok(())
    }
}

/// The deepest concept that has examples, with the scene and arguments of its last one, which is true if any is.
fn deepest(model: &Model, data: &Data) -> anyhow::Result<(ConceptId, SceneId, Vec<ObjectId>)> {
    let depths = model.network().depths();
    let known = data.concepts.iter().filter_map(|examples| Some((model.concept(&examples.name)?, examples)));
    let deepest = known.max_by_key(|(id, examples)| (examples.arity() > 0, depths[id.index()]));
    let (id, examples) = deepest.context("the test data has no concept of the model")?;
    Ok((id, examples.tuples.scenes[examples.len() - 1], examples.tuples.args(examples.len() - 1)))
}
