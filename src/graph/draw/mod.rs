//! Pictures of a graph. In all of them an arrow leads from what is needed to its user, as the work does.

mod dot;
mod layout;
mod mermaid;
mod svg;

use unicode_segmentation::UnicodeSegmentation;

pub use dot::dot;
pub use mermaid::mermaid;
pub use svg::{MOST_SVG_NODES, svg};

use super::{Edge, Graph, Kind, Node, NodeId};
use crate::maps::HashMap;
use crate::model::{Expr, ExprKind, Need, Repetition};

const LONGEST_COUNT: usize = 26;
const LONGEST_NAME: usize = 60;

/// Writes an expression as text. That takes a dialect, and this stage has none.
pub type Spell<'a> = &'a dyn Fn(&Expr) -> String;

/// The words on a node. They hold no control character and no line break.
struct Caption {
    name: String,
    type_name: String,
    count: Option<String>,
}

impl Caption {
    fn of(node: &Node, spell: Spell) -> Self {
        let count = match node.repetition {
            Repetition::Once => None,
            Repetition::Enabled(condition) => Some(format!("if {}", spell(condition))),
            Repetition::Count(count) => Some(match optional(count) {
                Some(condition) => format!("if {}", spell(condition)),
                None => format!("× {}", spell(count)),
            }),
            Repetition::ForEach(each) => Some(match each.as_map() {
                Some(entries) => format!("× {}", entries.len()),
                None => format!("each of {}", spell(each)),
            }),
        };
        let (name, type_name) = match node.kind {
            Kind::Module => (format!("module.{}", node.name), String::new()),
            Kind::Resource | Kind::Lookup | Kind::Unconverted => (node.name.to_owned(), node.type_name.to_owned()),
        };
        Self {
            name: one_line(&name, LONGEST_NAME),
            type_name: one_line(&type_name, LONGEST_NAME),
            count: count.map(|count| one_line(&count, LONGEST_COUNT)),
        }
    }

    fn lines(&self) -> impl Iterator<Item = &str> {
        [&self.name, &self.type_name].into_iter().chain(&self.count).map(String::as_str).filter(|line| !line.is_empty())
    }
}

/// The condition of `condition ? 1 : 0`.
fn optional(count: &Expr) -> Option<&Expr> {
    let ExprKind::Conditional(condition, then, otherwise) = &count.kind else { return None };
    (then.as_integer() == Some(1) && otherwise.as_integer() == Some(0)).then_some(condition)
}

fn one_line(text: &str, longest: usize) -> String {
    let is_unfit = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ").replace(is_unfit, "\u{fffd}");
    if line.graphemes(true).count() <= longest {
        return line;
    }
    line.graphemes(true).take(longest - 1).chain(["…"]).collect()
}

/// How an edge is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Stroke {
    Value,
    Order,
    Cycle,
}

impl Stroke {
    fn of(edge: &Edge) -> Self {
        match edge.need {
            _ if edge.is_in_cycle => Self::Cycle,
            Need::Value => Self::Value,
            Need::Order => Self::Order,
        }
    }

    fn colour(self) -> &'static str {
        match self {
            Self::Value => "#64748b",
            Self::Order => "#94a3b8",
            Self::Cycle => "#dc2626",
        }
    }
}

struct Colours {
    fill: &'static str,
    border: &'static str,
}

fn colours(kind: Kind) -> Colours {
    match kind {
        Kind::Resource => Colours { fill: "#e3efff", border: "#5b8fd6" },
        Kind::Lookup => Colours { fill: "#e6f6ec", border: "#58a877" },
        Kind::Unconverted => Colours { fill: "#fff3dc", border: "#d59a2f" },
        Kind::Module => Colours { fill: "#f7f6fc", border: "#a9a3cf" },
    }
}

/// A step of a walk through the tree of modules.
enum Visit<'g> {
    Leaf(NodeId, &'g Node<'g>),
    Enter(NodeId, &'g Node<'g>),
    Leave,
}

/// What each call holds, and under `None` what the root does. A call that holds nothing has no entry.
fn children<'g>(graph: &'g Graph) -> HashMap<Option<NodeId>, Vec<(NodeId, &'g Node<'g>)>> {
    let mut children: HashMap<_, Vec<_>> = HashMap::default();
    for (id, node) in graph.entries() {
        children.entry(node.parent).or_default().push((id, node));
    }
    children
}

/// Each visit with its depth.
fn walk<'g>(graph: &'g Graph) -> Vec<(usize, Visit<'g>)> {
    let mut children = children(graph);
    let mut open = vec![children.remove(&None).unwrap_or_default().into_iter()];
    let mut visits = Vec::new();
    while let Some(next) = open.last_mut().map(Iterator::next) {
        let depth = open.len() - 1;
        match next.map(|(id, node)| (id, node, children.remove(&Some(id)))) {
            Some((id, node, None)) => visits.push((depth, Visit::Leaf(id, node))),
            Some((id, node, Some(inside))) => {
                visits.push((depth, Visit::Enter(id, node)));
                open.push(inside.into_iter());
            }
            None => {
                open.pop();
                visits.extend(depth.checked_sub(1).map(|depth| (depth, Visit::Leave)));
            }
        }
    }
    visits
}
