//! The concept graph as a picture: in Graphviz's DOT, or drawn as SVG.

use itertools::Itertools;
use maud::{Markup, html};
use scale_core::{Concept, ConceptId, Network, Status};

use crate::layers::{edges, layers};
use crate::{rule_text, safe};

// Sizes in the drawing, in pixels.
const WIDTH: f64 = 960.0;
const MARGIN: f64 = 14.0;
const CHARACTER: f64 = 7.3;
const NODE_HEIGHT: f64 = 20.0;
const NODE_GAP: f64 = 8.0;
const LAYER_GAP: f64 = 26.0;

const LONGEST_LABEL: usize = 40;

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

/// A node's middle, top and width.
#[derive(Clone, Copy, Default)]
struct Frame {
    x: f64,
    y: f64,
    width: f64,
}

/// The frame of each concept, by its number, and the height of them all. A long layer takes several rows.
fn frames(network: &Network, layers: &[Vec<ConceptId>]) -> (Vec<Frame>, f64) {
    let (mut frames, mut y) = (vec![Frame::default(); network.concepts.len()], MARGIN);
    let width = |id: &ConceptId| (label(&network[*id]).chars().count() as f64 * CHARACTER + 10.0).round();
    let room = |row: &[ConceptId]| WIDTH - row.iter().map(width).sum::<f64>();
    for layer in layers.iter().rev() {
        let rows =
            |count: usize| (0..count).map(move |row| layer.iter().copied().skip(row).step_by(count).collect_vec());
        let fits = |row: Vec<ConceptId>| room(&row) >= NODE_GAP * (row.len() + 1) as f64;
        for row in rows((1..layer.len()).find(|&count| rows(count).all(fits)).unwrap_or(layer.len())) {
            let (gap, mut x) = (room(&row) / (row.len() + 1) as f64, 0.0);
            for id in &row {
                frames[id.index()] = Frame { x: (x + gap + width(id) / 2.0).round(), y, width: width(id) };
                x += gap + width(id);
            }
            y += NODE_HEIGHT + NODE_GAP;
        }
        y += LAYER_GAP - NODE_GAP;
    }
    (frames, (y - LAYER_GAP).max(0.0) + MARGIN)
}

/// The given concepts drawn in layers, from those that read only the data at the bottom to the deepest at the top.
pub fn svg(network: &Network, concepts: &[ConceptId]) -> String {
    let layers = layers(network, concepts);
    let ((frames, height), width) = (frames(network, &layers), WIDTH);
    let drawing = html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (width) " " (height) } width=(width) height=(height)
            role="img" aria-label="Concepts in layers" font-family="monospace" font-size="12" text-anchor="middle" {
            rect width="100%" height="100%" fill="#ffffff" {}
            g fill="none" stroke="#5b7aa0" stroke-opacity="0.3" {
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
    let end = to.y + NODE_HEIGHT;
    let middle = from.y.midpoint(end);
    html! { path d=(format!("M{0} {1}C{0} {middle} {2} {middle} {2} {end}", from.x, from.y, to.x)) {} }
}

fn node(network: &Network, id: ConceptId, Frame { x, y, width }: Frame) -> Markup {
    let concept = &network[id];
    html! {
        g {
            title { (rule_text(network, id)) }
            rect x=(x - width / 2.0) y=(y) width=(width) height=(NODE_HEIGHT) rx="5" fill=(fill(concept))
                stroke="#5b7aa0" stroke-dasharray=[concept.invented.then_some("3 2")] {}
            text x=(x) y=(y + 14.0) fill="#1b2430" { (label(concept)) }
        }
    }
}
