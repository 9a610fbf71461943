//! A Mermaid flowchart.

use super::{Caption, Spell, Stroke, Visit, colours, walk};
use crate::graph::{Graph, Kind, NodeId};
use crate::maps::IndexSet;

pub fn mermaid(graph: &Graph, spell: Spell) -> String {
    let mut lines = vec!["flowchart LR".to_owned()];
    let mut kinds = IndexSet::default();
    for (depth, visit) in walk(graph) {
        let line = match visit {
            Visit::Leaf(NodeId(id), node) => {
                kinds.insert(node.kind);
                format!(r#"n{id}("{}"):::{}"#, label(&Caption::of(node, spell), "<br>"), class(node.kind))
            }
            Visit::Enter(NodeId(id), node) => format!(r#"subgraph n{id}["{}"]"#, label(&Caption::of(node, spell), " ")),
            Visit::Leave => "end".to_owned(),
        };
        lines.push(format!("{}{line}", "  ".repeat(depth + 1)));
    }
    for edge in &graph.edges {
        let arrow = match Stroke::of(edge) {
            Stroke::Value => "-->",
            Stroke::Order => "-.->",
            Stroke::Cycle => "== cycle ==>",
        };
        lines.push(format!("  n{} {arrow} n{}", edge.needed.0, edge.user.0));
    }
    for kind in kinds {
        let colours = colours(kind);
        lines.push(format!("  classDef {} fill:{},stroke:{},color:#0f172a", class(kind), colours.fill, colours.border));
    }
    lines.join("\n") + "\n"
}

fn class(kind: Kind) -> &'static str {
    match kind {
        Kind::Resource => "resource",
        Kind::Lookup => "lookup",
        Kind::Module => "module",
        Kind::Unconverted => "unconverted",
    }
}

/// A label is read as Markdown, HTML, icons and formulas, so all punctuation but the harmless is a numbered entity.
fn label(caption: &Caption, separator: &str) -> String {
    let escape = |line: &str| {
        let letters: Vec<char> = line.chars().collect();
        let is_in_word = |place: Option<usize>| letters.get(place?).filter(|letter| letter.is_alphanumeric());
        let is_plain = |place: usize, letter: char| match letter {
            '_' | '.' | '-' => is_in_word(place.checked_sub(1)).and(is_in_word(Some(place + 1))).is_some(),
            _ => !letter.is_ascii_punctuation(),
        };
        let write = |(place, &letter): (usize, &char)| match is_plain(place, letter) {
            true => letter.to_string(),
            false => format!("#{};", u32::from(letter)),
        };
        letters.iter().enumerate().map(write).collect::<String>()
    };
    caption.lines().map(escape).collect::<Vec<_>>().join(separator)
}
