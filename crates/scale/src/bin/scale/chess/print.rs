//! What holds in a position, as text, as JSON or on a page.

use std::io::{self, Write};

use itertools::Itertools;
use scale::Model;
use scale_domains::chess::{self, Analyst, Board, Color, Finding};
use scale_eval::{TopDown, Trace};
use scale_report::{Page, safe};

use super::{Analyse, Moment};

pub(super) struct Printer<'a> {
    pub analyst: Analyst<'a>,
    pub model: &'a Model,
    pub args: &'a Analyse,
}

/// Writes a trace as text or as JSON.
type Proof = fn(&scale::World, &scale::Network, &Trace) -> String;

impl Printer<'_> {
    /// The proof of each finding, if traces were asked for.
    fn proofs<'f>(&self, board: &Board, findings: impl Iterator<Item = &'f Finding>, proof: Proof) -> Vec<String> {
        if !self.args.trace {
            return Vec::new();
        }
        let (world, network) = (chess::world([board]), self.model.network());
        let mut evaluator = TopDown::new(&world, network);
        let prove = |finding: &Finding| {
            let objects = finding.squares.iter().map(|&square| chess::object(0, square)).collect_vec();
            let concept = self.analyst.concepts()[finding.concept].1;
            proof(&world, network, &evaluator.trace(concept, 0, &objects, self.args.depth))
        };
        findings.map(prove).collect()
    }

    pub fn json(&self, moment: &Moment, findings: &[Finding], out: &mut dyn Write) -> io::Result<()> {
        let (record, last) = (serde_json::to_string(&moment.record.name)?, serde_json::to_string(&moment.last_move())?);
        let place = format!(r#""record":{record},"ply":{},"move":{last},"fen":"{}""#, moment.ply, moment.board);
        let mut proofs = self.proofs(&moment.board, findings.iter(), scale_report::proof_json).into_iter();
        let mut text = String::new();
        for finding in findings {
            let concept = self.analyst.concept(finding);
            text.extend([r#"{"concept":""#, &concept.name, r#"","args":["#]);
            for (at, square) in finding.squares.iter().enumerate() {
                text.extend((at > 0).then_some(',').into_iter().chain([
                    '"',
                    square.file().into(),
                    square.rank().into(),
                    '"',
                ]));
            }
            text.extend([r#"],"kind":""#, concept.kind.name(), "\",", &place]);
            text.extend(proofs.next().map(|proof| format!(",\"trace\":{}", proof.trim_end())));
            text += "}\n";
        }
        out.write_all(text.as_bytes())
    }

    pub fn text(&self, moment: &Moment, findings: &[Finding], out: &mut dyn Write) -> io::Result<()> {
        let (board, shown) = (&moment.board, self.shown(findings));
        writeln!(out, "{}\n{board}\n\n{}", safe(&title(moment)), chess::diagram(board))?;
        let width = shown.iter().map(|finding| self.name(finding).len()).max().unwrap_or(0);
        let mut proofs = self.proofs(board, shown.iter().copied(), scale_report::proof_text).into_iter();
        for finding in &shown {
            writeln!(out, "{:width$}  {}", self.name(finding), self.analyst.sentence(finding))?;
            proofs.next().unwrap_or_default().lines().skip(1).try_for_each(|line| writeln!(out, "    {line}"))?;
        }
        self.last_line(findings, &shown).iter().try_for_each(|line| writeln!(out, "{line}"))?;
        writeln!(out)
    }

    /// Adds a section with the board, on which the most telling patterns are drawn.
    pub fn html(&self, moment: &Moment, findings: &[Finding], page: &mut Page) {
        let (board, shown) = (&moment.board, self.shown(findings));
        let drawn = shown.iter().filter(|finding| self.lists_all() || self.analyst.is_urgent(finding));
        let patterns = drawn.unique_by(|finding| &finding.squares[..]);
        let drawing = chess::drawing(board, patterns.map(|found| (self.analyst.concept(found), &found.squares[..])));
        page.heading(&title(moment)).figure(&drawing, &board.to_string());
        let lines = shown.iter().map(|finding| [self.name(finding), self.analyst.sentence(finding)]);
        if self.args.trace {
            for (line, proof) in lines.zip(self.proofs(board, shown.iter().copied(), scale_report::proof_text)) {
                page.folded(&line.join(": "), &proof);
            }
        } else if !shown.is_empty() {
            page.table(["what holds", "meaning"], lines);
        }
        if let Some(line) = self.last_line(findings, &shown) {
            page.text(&line);
        }
    }

    fn name(&self, finding: &Finding) -> String {
        format!("{}({})", self.analyst.concept(finding).name, finding.squares.iter().join(","))
    }

    /// The legal moves, unless they were listed one by one, or else that there is nothing to list.
    fn last_line(&self, findings: &[Finding], shown: &[&Finding]) -> Option<String> {
        let moves = findings.iter().filter(|finding| &*self.analyst.concept(finding).name == "legal_move");
        let moves = moves.map(|legal| legal.squares.iter().join("")).collect_vec();
        if self.lists_all() || moves.is_empty() {
            return shown.is_empty().then(|| "nothing holds".into());
        }
        Some(format!("{}: {}", crate::grid::counted(moves.len(), "legal move"), moves.join(" ")))
    }

    fn lists_all(&self) -> bool {
        self.args.all || !self.args.concepts.is_empty()
    }

    /// The findings to list. Unless all are wanted, a fork of B and C is not repeated as one of C and B.
    fn shown<'f>(&self, findings: &'f [Finding]) -> Vec<&'f Finding> {
        if self.lists_all() {
            return findings.iter().collect();
        }
        let telling = findings.iter().filter(|finding| self.analyst.is_telling(finding));
        let pattern = |finding: &&Finding| {
            let (leader, others) = finding.squares.split_at(usize::from(finding.squares.len() > 2));
            (finding.concept, leader.to_vec(), others.iter().copied().sorted().collect_vec())
        };
        telling.unique_by(pattern).collect()
    }
}

fn title(moment: &Moment) -> String {
    let played = moment.last_move().map(|last| format!(", after {last}")).unwrap_or_default();
    let side = if moment.board.side_to_move() == Color::White { "White" } else { "Black" };
    format!("{}{played}: {side} to move", moment.record.name)
}
