//! What `scale learn` says of its outcome.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use scale::{Model, Score};
use scale_core::{Concept, ConceptId, Data, Origin, Status};
use scale_learn::{FindingKind, Outcome, Work};
use scale_report::{name_text, reason_text, safe, status_text, unit_text};
use serde_json::{Value as Json, json};

use crate::grid::{Grid, counted, write_rest, write_some};
use crate::scores::Scores;

/// The most concepts listed, the most cases listed for one finding, and the most lines of rules shown.
const CONCEPTS: usize = 20;
const CASES: usize = 10;
const RULE_LINES: usize = 60;

pub struct Summary<'a> {
    pub model: &'a Model,
    pub data: &'a Data,
    pub outcome: &'a Outcome,
    pub seconds: f64,
    /// The number of folds, and the scores over them.
    pub folds: Option<(u32, Vec<Score>)>,
    pub all: bool,
}

/// A concept that was taught, and what was found about it.
struct Entry<'a> {
    concept: &'a Concept,
    depth: u32,
    findings: Vec<Cases>,
}

/// A finding in words.
struct Cases {
    kind: &'static str,
    title: &'static str,
    cases: Vec<String>,
}

impl Summary<'_> {
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let (entries, limit) = (self.entries(), |limit| if self.all { usize::MAX } else { limit });
        let mut grid = Grid::new(2, ["concept", "status", "examples", "errors", "inputs", "depth"]);
        for Entry { concept, depth, .. } in entries.iter().take(limit(CONCEPTS)) {
            let numbers = [concept.support.examples, concept.support.errors, inputs(concept), *depth];
            let words = [concept.name.to_string(), status_text(concept.status).into()];
            grid.row(words.into_iter().chain(numbers.map(|number| number.to_string())));
        }
        grid.write("", out)?;
        write_rest(out, entries.len(), limit(CONCEPTS), "")?;
        self.write_rules(out)?;
        let notable: Vec<_> = entries.iter().filter(|e| e.concept.reason.is_some() || !e.findings.is_empty()).collect();
        write_some(out, &notable, limit(CONCEPTS), "\n", |out, entry| entry.write(out, limit(CASES)))?;
        if let Some((folds, scores)) = &self.folds {
            writeln!(out, "\nCross-validated over {folds} folds:")?;
            self.scores(scores).write_table(out, limit(CONCEPTS))?;
        }
        writeln!(out, "\n{}, in {:.2} s", self.totals(&entries), self.seconds)
    }

    pub fn json(&self) -> Json {
        let Work { examples, hypotheses, evaluations, rounds } = self.outcome.work;
        let folds = self.folds.as_ref().map(|(folds, scores)| {
            let mut json = self.scores(scores).json();
            json["folds"] = json!(folds);
            json
        });
        json!({
            "concepts": self.entries().iter().map(Entry::json).collect::<Json>(),
            "invented": self.invented(),
            "stopped": self.outcome.stopped,
            "seconds": self.seconds,
            "work": { "examples": examples, "hypotheses": hypotheses, "evaluations": evaluations, "rounds": rounds },
            "cross_validation": folds,
        })
    }

    fn scores<'a>(&'a self, scores: &'a [Score]) -> Scores<'a> {
        Scores { model: self.model, data: self.data, scores }
    }

    fn invented(&self) -> usize {
        self.model.network().concepts.iter().filter(|concept| concept.invented).count()
    }

    fn totals(&self, entries: &[Entry]) -> String {
        let with = |status| (entries.iter().filter(|e| e.concept.status == status).count(), status_text(status));
        let counts = [Status::Exact, Status::Approximate, Status::Unlearned].map(with);
        let counts = counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, word)| format!("{count} {word}"));
        let invented = if self.invented() > 0 { format!("; {} invented", self.invented()) } else { String::new() };
        let (concepts, examples) = (counted(entries.len(), "concept"), counted(self.data.example_count(), "example"));
        format!("{concepts} ({}{invented}) from {examples}", counts.collect::<Vec<_>>().join(", "))
    }

    /// The rules themselves, when they fit on a screen.
    fn write_rules(&self, out: &mut dyn Write) -> io::Result<()> {
        let network = self.model.network();
        let taught: Vec<ConceptId> = network.ids().filter(|&id| !network[id].invented).collect();
        if taught.len() > CONCEPTS || network.concepts.len() > 2 * RULE_LINES {
            return Ok(());
        }
        let shown = scale_report::with_inventions(network, taught);
        let rules: Vec<String> = shown.into_iter().map(|id| scale_report::rule_text(network, id)).collect();
        let rules = rules.join("\n");
        if rules.lines().count() <= RULE_LINES && rules.len() <= 120 * RULE_LINES {
            writeln!(out, "\n{rules}")
        } else {
            Ok(())
        }
    }

    /// The taught concepts, those that need attention first.
    fn entries(&self) -> Vec<Entry<'_>> {
        let network = self.model.network();
        let mut findings = BTreeMap::<ConceptId, Vec<Cases>>::new();
        for finding in &self.outcome.findings {
            if let Some(id) = self.model.concept(&finding.concept) {
                findings.entry(id).or_default().push(self.cases(&finding.kind, id));
            }
        }
        let entry =
            |(id, depth)| Entry { concept: &network[id], depth, findings: findings.remove(&id).unwrap_or_default() };
        let mut entries: Vec<Entry> = network.ids().zip(network.depths()).map(entry).collect();
        entries.retain(|entry| !entry.concept.invented);
        entries.sort_by_key(|e| (Reverse(e.concept.status), e.findings.is_empty(), e.depth, &e.concept.name));
        entries
    }

    fn cases(&self, finding: &FindingKind, id: ConceptId) -> Cases {
        let arity = self.model.network()[id].arity();
        let places = |origins: &[Origin]| itertools::sorted(origins).map(|&origin| self.data.locate(origin)).collect();
        let pair = |(a, b)| format!("{} and {}", self.data.locate(a), self.data.locate(b));
        let pairs = |pairs: &[(Origin, Origin)]| pairs.iter().map(|&(a, b)| (a.min(b), a.max(b))).map(pair).collect();
        let (kind, title, cases) = match finding {
            FindingKind::Suspects(origins) => ("suspects", "these labels look wrong", places(origins)),
            FindingKind::Contradictions(all) => ("contradictions", "these examples contradict each other", pairs(all)),
            FindingKind::Indistinguishable(all) => {
                ("indistinguishable", "these cases cannot be told apart", pairs(all))
            }
            FindingKind::Rivals(units) => {
                let rivals = units.iter().map(|unit| unit_text(self.model.network(), unit, arity)).collect();
                ("rivals", "these definitions fit the examples as well", rivals)
            }
            FindingKind::Unlisted(tuples) => {
                let case = |row| crate::spelling::case(&self.data.world, "", tuples.scenes[row], &tuples.args(row));
                let args = |row| case(row).trim_start_matches(|c| c != '(').to_owned();
                ("unlisted", "it also holds of these, which are not listed", (0..tuples.len()).map(args).collect())
            }
            FindingKind::Kept(origins) => ("kept", KEPT, places(origins)),
            FindingKind::Replaced => match self.unchecked(id) {
                names if names.is_empty() => ("replaced", REPLACED, names),
                names => ("replaced", UNCHECKED, names),
            },
        };
        Cases { kind, title, cases }
    }

    /// The taught concepts that rest on one, and of which the data has no examples.
    fn unchecked(&self, changed: ConceptId) -> Vec<String> {
        let (network, mut above) = (self.model.network(), BTreeSet::from([changed]));
        for id in network.bottom_up().unwrap_or_default() {
            if network[id].definition.uses().iter().any(|used| above.contains(used)) {
                above.insert(id);
            }
        }
        let taught = above.into_iter().map(|id| &network[id]).filter(|concept| !concept.invented);
        taught.filter(|concept| self.data.concept(&concept.name).is_none()).map(|c| c.name.to_string()).collect()
    }
}

const REPLACED: &str = "the new examples outweigh the old definition, which was replaced";
const UNCHECKED: &str = "the new examples outweigh the old definition, which was replaced. These concepts rest on it \
                         and could not be checked; pass their examples too";
const KEPT: &str = "the old definition has more support and was kept; to relearn it, pass its old examples too, \
                    without --from. These new examples contradict it";

fn inputs(concept: &Concept) -> u32 {
    concept.definition.wide().map_or(concept.definition.features().count(), |wide| wide.weight_count()) as u32
}

impl Entry<'_> {
    fn write(&self, out: &mut dyn Write, limit: usize) -> io::Result<()> {
        let reason = self.concept.reason.as_ref().map_or(String::new(), |reason| format!(" {}", reason_text(reason)));
        writeln!(out, "\n{}:{reason}", name_text(&self.concept.name))?;
        for Cases { title, cases, .. } in &self.findings {
            writeln!(out, "  {title}{}", if cases.is_empty() { "" } else { ":" })?;
            write_some(out, cases, limit, "    ", |out, case| writeln!(out, "    {}", safe(case)))?;
        }
        Ok(())
    }

    fn json(&self) -> Json {
        let concept = self.concept;
        json!({
            "name": concept.name,
            "status": status_text(concept.status),
            "reason": concept.reason.as_ref().map(reason_text),
            "examples": concept.support.examples,
            "errors": concept.support.errors,
            "inputs": inputs(concept),
            "depth": self.depth,
            "findings": self.findings.iter().map(|f| json!({ "kind": f.kind, "cases": f.cases })).collect::<Json>(),
        })
    }
}
