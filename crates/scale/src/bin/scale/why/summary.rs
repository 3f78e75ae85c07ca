//! What `scale why` prints, as text or as JSON.

use std::io::{self, Write};

use scale_core::{Bits, World};
use scale_why::{Case, Course, Ground, Knowledge, Proof, Purpose, Refinement, Revision, Rule, Theory};
use serde::Serialize;

use scale_report::safe;

#[derive(Default, Serialize)]
pub struct Summary {
    lessons: Vec<Lesson>,
    rules: Vec<LearnedRule>,
    revisions: Vec<String>,
    forest: Vec<Operationalisation>,
    answers: Vec<Answer>,
    outcome: String,
}

#[derive(Serialize)]
struct Lesson {
    scene: String,
    object: String,
    purpose: &'static str,
    classes: Vec<String>,
    confirmed: usize,
    rho: f64,
    tau: f64,
    error: f64,
    #[serde(skip)]
    is_news: bool,
}

#[derive(Serialize)]
struct LearnedRule {
    class: String,
    body: Vec<String>,
    #[serde(skip)]
    text: String,
}

#[derive(Serialize)]
struct Operationalisation {
    predicate: String,
    body: String,
    examples: usize,
}

#[derive(Serialize)]
struct Answer {
    scene: String,
    object: String,
    classes: Vec<String>,
    /// Whether it goes against a label.
    wrong: bool,
    /// The explanation, a line at a time, indented.
    because: Vec<String>,
}

impl Summary {
    pub fn of_course(theory: &Theory, (world, pool): (&World, &[Case]), course: &Course) -> Summary {
        let mut before = None;
        let lessons = course.lessons.iter().map(|lesson| {
            let (scene, object) = names(world, &pool[lesson.case]);
            let scale_why::Lesson { confirmed, rho, tau, error, .. } = *lesson;
            let changed = before.replace((confirmed, rho, error)) != Some((confirmed, rho, error));
            let (purpose, classes) = (purpose(lesson.purpose), class_names(theory, &lesson.labels.holds));
            let is_news = changed || lesson.purpose != Purpose::Given;
            Lesson { scene, object, purpose, classes, confirmed, rho, tau, error, is_news }
        });
        let when = |count: Option<usize>| count.map_or("never reached 0".into(), |n| format!("was 0 from example {n}"));
        let (rho, tau) = (when(course.settled(|lesson| lesson.rho)), when(course.settled(|lesson| lesson.tau)));
        let (target, confirmed) = (theory.target().len(), course.lessons.last().map_or(0, |last| last.confirmed));
        let outcome = format!("{confirmed} of {target} rules from {} examples; ρ {rho}; τ {tau}", course.lessons.len());
        Summary { lessons: lessons.collect(), outcome, ..Summary::of_rules(theory, &course.knowledge.rules) }
    }

    pub fn of_refinement(theory: &Theory, cases: &[Case], refinement: &Refinement) -> Summary {
        let text = |rule| theory.describe(rule);
        let revisions = refinement.revisions.iter().map(|revision| match revision {
            Revision::Kept(rule) => format!("kept: {}", text(rule)),
            Revision::Specialised(old, new) => format!("specialised: {}; now {}", text(old), text(new)),
            Revision::Generalised(old, new) => format!("generalised: {}; now {}", text(old), text(new)),
            Revision::Removed(rule) => format!("removed: {}", text(rule)),
            Revision::Justified(rule) => format!("from a causal path: {}", text(rule)),
            Revision::Induced(rule) => format!("induced, with no known cause: {}", text(rule)),
        });
        let (rules, labelled) = (&refinement.knowledge.rules, cases.iter().filter(|c| !c.labels.is_empty()).count());
        let outcome = format!("the rules fit {} of {labelled} labelled objects", labelled - refinement.deferred.len());
        Summary { revisions: revisions.collect(), outcome, ..Summary::of_rules(theory, rules) }
    }

    fn of_rules(theory: &Theory, rules: &[Rule]) -> Summary {
        let mut rules = rules.to_vec();
        rules.sort_by_cached_key(|rule| (rule.class, rule.body.ones().collect::<Vec<_>>()));
        let learned = |rule: &Rule| LearnedRule {
            class: theory.classes()[rule.class].to_string(),
            body: theory.predicate_names(&rule.body).into_iter().map(Into::into).collect(),
            text: theory.describe(rule),
        };
        Summary { rules: rules.iter().map(learned).collect(), ..Summary::default() }
    }

    pub fn add_forest(&mut self, theory: &Theory, knowledge: &Knowledge) {
        for tree in knowledge.forest.trees(theory) {
            self.forest.extend(tree.branches.into_iter().map(|branch| Operationalisation {
                predicate: tree.predicate.into(),
                body: branch.body,
                examples: branch.examples,
            }));
        }
    }

    pub fn explain(&mut self, theory: &Theory, world: &World, knowledge: &Knowledge, case: &Case) {
        let explanation = knowledge.explain(theory, world, case);
        let mut because = Vec::new();
        for reason in &explanation.reasons {
            let caution = match reason.ground {
                Ground::Learned => "",
                Ground::NewOperationalisation => " (in a way that no example has shown)",
                Ground::NewPath => " (by a causal path that no example has followed)",
            };
            because.push(format!("{}{caution}", theory.describe(&reason.rule)));
            because.extend(reason.cause.iter().map(|cause| format!("  cause: {cause}")));
            reason.proofs.iter().for_each(|proof| outline(proof, 1, &mut because));
        }
        if because.is_empty() {
            let reached =
                if explanation.predicted.is_empty() { "no effect".into() } else { explanation.predicted.join(", ") };
            because.push(format!("no rule applies; the causal model predicts {reached}"));
        }
        let ((scene, object), wrong) = (names(world, case), case.labels.contradict(&explanation.classes));
        self.answers.push(Answer { scene, object, classes: class_names(theory, &explanation.classes), wrong, because });
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let lessons = (1..).zip(&self.lessons).filter(|(_, lesson)| lesson.is_news).map(|(n, lesson)| {
            let Lesson { purpose, confirmed, rho, tau, scene, object, .. } = lesson;
            let classes = lesson.classes.join(", ");
            format!("{n:>7}  {confirmed:>5}  {rho:.3}  {tau:.3}  {purpose:<18}  {object} in {scene}: {classes}")
        });
        section(out, "example  rules      ρ      τ  purpose             object", lessons)?;
        section(out, "# Revisions", self.revisions.iter().cloned())?;
        section(out, "# Rules", self.rules.iter().map(|rule| format!("rule {}.", rule.text)))?;
        let branches = self.forest.iter().map(|it| format!("{:>6}  {} <- {}", it.examples, it.predicate, it.body));
        section(out, "# Justification forest, with the examples of each branch", branches)?;
        for answer in &self.answers {
            let classes = if answer.classes.is_empty() { "no class".into() } else { answer.classes.join(", ") };
            let remark = if answer.wrong { ", against its label" } else { "" };
            let title = format!("{} in {}: {classes}{remark}", answer.object, answer.scene);
            section(out, &title, answer.because.iter().map(|line| format!("  {line}")))?;
        }
        writeln!(out, "{}", self.outcome)
    }
}

/// Writes nothing when there are no lines.
fn section(out: &mut dyn Write, title: &str, lines: impl Iterator<Item = String>) -> io::Result<()> {
    let mut lines = lines.peekable();
    if lines.peek().is_none() {
        return Ok(());
    }
    [title.into()].into_iter().chain(lines).chain([String::new()]).try_for_each(|line| writeln!(out, "{}", safe(&line)))
}

fn outline(proof: &Proof, depth: usize, lines: &mut Vec<String>) {
    lines.push(format!("{}{}", "  ".repeat(depth), proof.claim));
    proof.because.iter().for_each(|premise| outline(premise, depth + 1, lines));
}

fn names(world: &World, case: &Case) -> (String, String) {
    (world.scene_name(world.scene_of(case.object)).to_string(), world.name(case.object).to_string())
}

fn class_names(theory: &Theory, classes: &Bits) -> Vec<String> {
    theory.class_names(classes).into_iter().map(Into::into).collect()
}

fn purpose(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::FirstPositive => "first positive",
        Purpose::NearMiss => "near miss",
        Purpose::FollowUp => "follow-up",
        Purpose::Operationalisation => "operationalisation",
        Purpose::Given => "given",
    }
}
