//! Self-contained HTML pages.

use std::fmt::Display;

use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use scale_core::{ConceptId, Network, Status};
use serde::Serialize;

use crate::layers::{edges, layers};
use crate::names::is_hidden;
use crate::reason::{counted, support_text};
use crate::{reason_text, rule_text, safe, status_text};

/// Lets a page load nothing from anywhere.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// One HTML file that needs no other, built from top to bottom. All text given to it stays text.
///
/// ```
/// let mut page = scale_report::Page::new("Noise");
/// page.heading("Accuracy").table(["Wrong labels", "Mastered"], [["<5%", "73"]]);
/// assert!(page.html().contains("&lt;5%"));
/// ```
#[derive(Clone, Debug)]
pub struct Page {
    title: String,
    blocks: Vec<Markup>,
}

impl Page {
    /// A page with only its title.
    pub fn new(title: &str) -> Page {
        Page { title: safe(title).into_owned(), blocks: Vec::new() }
    }

    /// Starts a section.
    pub fn heading(&mut self, text: &str) -> &mut Page {
        self.add(html! { h2 { (safe(text)) } })
    }

    /// Adds a paragraph.
    pub fn text(&mut self, text: &str) -> &mut Page {
        self.add(html! { p { (safe_lines(text)) } })
    }

    /// Adds text whose lines and spaces matter, such as rules or a proof.
    pub fn listing(&mut self, text: &str) -> &mut Page {
        self.add(html! { pre { (safe_lines(text)) } })
    }

    /// Adds a listing that opens when its summary is clicked.
    pub fn folded(&mut self, summary: &str, text: &str) -> &mut Page {
        self.add(html! { details { summary { (safe(summary)) } pre { (safe_lines(text)) } } })
    }

    /// Adds a table. Columns of numbers are set to the right.
    pub fn table(
        &mut self,
        columns: impl IntoIterator<Item = impl Display>,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Display>>,
    ) -> &mut Page {
        let (columns, rows) = (cells(columns), rows.into_iter().map(cells).collect_vec());
        let is_number = |cell: &String| cell.chars().next().is_none_or(|c| c.is_ascii_digit() || "-−+".contains(c));
        let numeric =
            (0..columns.len()).map(|at| rows.iter().filter_map(|row| row.get(at)).all(is_number)).collect_vec();
        let is_numeric = |at: usize| numeric.get(at) == Some(&true);
        self.add(html! {
            .scroll { table {
                thead { tr { @for (at, column) in columns.iter().enumerate() { th.number[is_numeric(at)] { (column) } } } }
                tbody { @for row in &rows {
                    tr { @for (at, cell) in row.iter().enumerate() { td.number[is_numeric(at)] { (cell) } } }
                } }
            } }
        })
    }

    /// Adds a drawing with a `viewBox`. It goes in as it is, so whatever drew it must have escaped its text.
    pub fn figure(&mut self, svg: &str, caption: &str) -> &mut Page {
        self.add(html! { figure { (PreEscaped(svg)) @if !caption.is_empty() { figcaption { (safe(caption)) } } } })
    }

    /// Adds the graph of the given concepts, to search and to click on.
    pub fn graph(&mut self, network: &Network, concepts: &[ConceptId]) -> &mut Page {
        let nodes = serde_json::to_string(&nodes(network, concepts)).expect("strings and integers serialise");
        self.add(html! {
            section.explorer {
                .map {
                    input type="search" placeholder="Search concepts" aria-label="Search concepts";
                    .matches {}
                    p.note.scope aria-live="polite" {}
                    .graph { svg aria-hidden="true" {} .layers {} }
                    p.note.legend {
                        @for kind in ["exact", "approximate", "unlearned", "invented"] { span.node.(kind) { (kind) } }
                    }
                }
                aside.detail aria-live="polite" {}
                noscript { "The graph needs JavaScript." }
                script type="application/json" { (PreEscaped(crate::json::escape(&nodes, |c| c == '<' || is_hidden(c)))) }
                script { (PreEscaped(include_str!("page/explorer.js"))) }
            }
        })
    }

    /// The whole file.
    pub fn html(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    title { (self.title) }
                    style { (PreEscaped(include_str!("page/style.css"))) }
                }
                body { h1 { (self.title) } @for block in &self.blocks { (block) } }
            }
        };
        page.into_string() + "\n"
    }

    fn add(&mut self, block: Markup) -> &mut Page {
        self.blocks.push(block);
        self
    }
}

/// A page with the graph of the given concepts.
pub fn html(title: &str, network: &Network, concepts: &[ConceptId]) -> String {
    let taught = concepts.iter().map(|&id| &network[id]).filter(|concept| !concept.invented).collect_vec();
    let with = |status| (taught.iter().filter(|concept| concept.status == status).count(), status_text(status));
    let counts = [Status::Exact, Status::Approximate, Status::Unlearned].map(with).into_iter();
    let counts = counts.chain([(concepts.len() - taught.len(), "invented")]).filter(|count| count.0 > 0);
    let counts = counts.map(|(count, kind)| format!("{count} {kind}")).join(", ");
    let summary = format!("{}: {counts}.", counted(concepts.len(), "concept", "concepts"));
    Page::new(title).text(&summary).graph(network, concepts).html()
}

fn safe_lines(text: &str) -> String {
    text.lines().map(safe).join("\n")
}

fn cells(row: impl IntoIterator<Item = impl Display>) -> Vec<String> {
    row.into_iter().map(|cell| safe(&cell.to_string()).into_owned()).collect()
}

/// What the page's script knows of a concept.
#[derive(Serialize)]
struct Node {
    name: String,
    layer: usize,
    status: &'static str,
    invented: bool,
    rule: String,
    meaning: Option<String>,
    support: Option<String>,
    reason: Option<String>,
    /// Places in the list of nodes.
    uses: Vec<usize>,
}

/// The concepts, layer by layer.
fn nodes(network: &Network, concepts: &[ConceptId]) -> Vec<Node> {
    let (mut nodes, mut places) = (Vec::new(), vec![0; network.concepts.len()]);
    for (layer, ids) in (1..).zip(layers(network, concepts)) {
        for id in ids {
            let concept = &network[id];
            places[id.index()] = nodes.len();
            nodes.push(Node {
                name: safe(&concept.name).into_owned(),
                layer,
                status: status_text(concept.status),
                invented: concept.invented,
                rule: rule_text(network, id),
                meaning: concept.meaning.as_deref().map(|meaning| safe(meaning).into_owned()),
                support: (concept.support.examples > 0).then(|| support_text(concept)),
                reason: concept.reason.as_ref().map(reason_text),
                uses: Vec::new(),
            });
        }
    }
    for (used, user) in edges(network, concepts) {
        nodes[places[user.index()]].uses.push(places[used.index()]);
    }
    nodes
}
