//! Graphviz's language.

use super::{Caption, Spell, Stroke, Visit, colours, walk};
use crate::graph::{Graph, Kind, NodeId};
use crate::maps::HashSet;

const HEADING: &str = r#"digraph stack {
  graph [rankdir=LR, compound=true, fontname=Helvetica, labeljust=l]
  node [shape=box, style="rounded,filled", fontname=Helvetica, fontsize=11]"#;

pub fn dot(graph: &Graph, spell: Spell) -> String {
    let mut lines = vec![HEADING.to_owned()];
    let mut clusters = HashSet::default();
    let ends: HashSet<_> = graph.edges.iter().flat_map(|edge| [edge.user, edge.needed]).collect();
    for (depth, visit) in walk(graph) {
        let mut add = |line: String| lines.push(format!("{}{line}", "  ".repeat(depth + 1)));
        match visit {
            Visit::Leaf(NodeId(id), node) => {
                let (label, colours) = (label(&Caption::of(node, spell)), colours(node.kind));
                add(format!(r#"n{id} [label="{label}", fillcolor="{}", color="{}"]"#, colours.fill, colours.border));
            }
            Visit::Enter(id, node) => {
                let colours = colours(Kind::Module);
                add(format!("subgraph cluster_{} {{", id.0));
                let label = label(&Caption::of(node, spell));
                add(format!(r#"  graph [label="{label}", bgcolor="{}", color="{}"]"#, colours.fill, colours.border));
                if ends.contains(&id) {
                    // An edge cannot end at a cluster, only at a node in it.
                    add(format!("  n{} [shape=point, style=invis]", id.0));
                }
                clusters.insert(id);
            }
            Visit::Leave => add("}".to_owned()),
        }
    }
    for edge in &graph.edges {
        let stroke = Stroke::of(edge);
        let mut attributes = vec![format!(r#"color="{}""#, stroke.colour())];
        attributes.extend((stroke == Stroke::Order).then(|| "style=dashed".to_owned()));
        for (name, end) in [("ltail", edge.needed), ("lhead", edge.user)] {
            attributes.extend(clusters.contains(&end).then(|| format!("{name}=cluster_{}", end.0)));
        }
        lines.push(format!("  n{} -> n{} [{}]", edge.needed.0, edge.user.0, attributes.join(", ")));
    }
    lines.join("\n") + "\n}\n"
}

/// Graphviz reads HTML's entities in plain labels too.
fn label(caption: &Caption) -> String {
    let escape = |line: &str| line.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    caption.lines().map(escape).collect::<Vec<_>>().join(r"\n")
}
