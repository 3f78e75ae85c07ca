//! The concept graph as a picture: in Graphviz's DOT, or drawn as SVG.

use itertools::Itertools;
use maud::{Markup, html};
use scale_core::{Concept, ConceptId, Network, Status};

use crate::layers::{edges, layers};
use crate::{rule_text, safe};

const CHARACTER: f64 = 7.3;
const NODE_HEIGHT: f64 = 22.0;
const ROW: f64 = 30.0;
const GAP: f64 = 36.0;
const MARGIN: f64 = 14.0;
const LONGEST_LABEL: usize = 28;

/// The given concepts as a Graphviz digraph, with an arrow from each to those that use it.
pub fn dot(network: &Network, concepts: &[ConceptId]) -> String {
    let node = |&id: &ConceptId| {
        let concept = &network[id];
        // Graphviz reads backslashes and HTML entities even in a quoted label.
        let label = safe(&concept.name).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
        let style = if concept.invented { ", style=\"rounded,filled,dashed\"" } else { "" };
        format!("  c{} [label=\"{label}\", fillcolor=\"{}\"{style}];\n", id.0, fill(concept))
    };
    let edge = |(used, user): (ConceptId, ConceptId)| format!("  c{} -> c{};\n", used.0, user.0);
    format!(
        "digraph concepts {{\n  rankdir=LR;\n  node [shape=box, style=\"rounded,filled\", fontname=Helvetica];\n{}{}}}\n",
        concepts.iter().map(node).format(""),
        edges(network, concepts).into_iter().map(edge).format("")
    )
}

fn fill(concept: &Concept) -> &'static str {
    match concept.status {
        Status::Exact if concept.invented => "#ffffff",
        Status::Exact => "#e3eefb",
        Status::Approximate => "#fdeec2",
        Status::Unlearned => "#fadbd8",
    }
}

/// A node's left edge, middle height and width.
#[derive(Clone, Copy, Default)]
struct Frame {
    x: f64,
    y: f64,
    width: f64,
}

/// The given concepts drawn in layers, from those that read only the data on the left to the deepest on the right.
pub fn svg(network: &Network, concepts: &[ConceptId]) -> String {
    let layers = layers(network, concepts);
    let height = layers.iter().map(Vec::len).max().unwrap_or(0) as f64 * ROW + 2.0 * MARGIN;
    let (mut frames, mut x) = (vec![Frame::default(); network.concepts.len()], MARGIN);
    for layer in &layers {
        let longest = layer.iter().map(|&id| label(&network[id]).chars().count()).max().unwrap_or(0);
        let width = (longest as f64 * CHARACTER + 12.0).round();
        let row = ((height - 2.0 * MARGIN) / layer.len() as f64).min(2.0 * ROW);
        for (at, id) in layer.iter().enumerate() {
            let y = (height / 2.0 + row * (at as f64 - (layer.len() - 1) as f64 / 2.0)).round();
            frames[id.index()] = Frame { x, y, width };
        }
        x += width + GAP;
    }
    let width = (x - GAP).max(MARGIN) + MARGIN;
    let drawing = html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (width) " " (height) } width=(width) height=(height)
            role="img" aria-label="Concepts in layers" font-family="monospace" font-size="12" text-anchor="middle" {
            rect width="100%" height="100%" fill="#ffffff" {}
            g fill="none" stroke="#5b7aa0" stroke-opacity="0.4" {
                @for (used, user) in edges(network, concepts) { (link(frames[used.index()], frames[user.index()])) }
            }
            @for &id in layers.iter().flatten() { (node(network, id, frames[id.index()])) }
        }
    };
    drawing.into_string() + "\n"
}

fn label(concept: &Concept) -> String {
    let name = safe(&concept.name);
    if name.chars().count() <= LONGEST_LABEL {
        return name.into_owned();
    }
    name.chars().take(LONGEST_LABEL - 1).chain(['…']).collect()
}

fn link(from: Frame, to: Frame) -> Markup {
    let start = from.x + from.width;
    let middle = start.midpoint(to.x);
    html! { path d=(format!("M{start} {0}C{middle} {0} {middle} {1} {2} {1}", from.y, to.y, to.x)) {} }
}

fn node(network: &Network, id: ConceptId, Frame { x, y, width }: Frame) -> Markup {
    let concept = &network[id];
    html! {
        g {
            title { (rule_text(network, id)) }
            rect x=(x) y=(y - NODE_HEIGHT / 2.0) width=(width) height=(NODE_HEIGHT) rx="5" fill=(fill(concept))
                stroke="#5b7aa0" stroke-dasharray=[concept.invented.then_some("3 2")] {}
            text x=(x + width / 2.0) y=(y + 4.0) fill="#1b2430" { (label(concept)) }
        }
    }
}
