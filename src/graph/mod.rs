//! The dependency graph of a stack.
//!
//! `wiring` joins every declaration to those that it names. [`Graph`] keeps what is built, looked up or called, and
//! follows the wires through all else. `draw` makes pictures of it.

mod cycles;
pub mod draw;
mod mentions;
mod wiring;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::NodeIndex;
use petgraph::visit::EdgeRef;

pub use cycles::{Cycle, Link};

use crate::diagnostics::{Diagnostic, Span};
use crate::maps::{HashMap, HashSet, IndexMap};
use crate::model::{Expr, Mode, ModuleSource, Need, Repetition, Stack};
use wiring::{Declaration, Vertex, Wire, Wiring};

#[derive(Debug)]
pub struct Graph<'a> {
    /// In the author's order. A call comes before all that is in its module.
    pub nodes: Vec<Node<'a>>,
    /// At most one from a node to another.
    pub edges: Vec<Edge<'a>>,
    pub cycles: Vec<Cycle>,
}

/// A place in [`Graph::nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(usize);

#[derive(Debug)]
pub struct Node<'a> {
    pub address: String,
    pub kind: Kind,
    /// For a call, the name or the remote address of its module.
    pub type_name: &'a str,
    pub name: &'a str,
    /// The call whose module holds it.
    pub parent: Option<NodeId>,
    pub repetition: &'a Repetition,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Resource,
    Lookup,
    Module,
    /// A resource of the source that has no counterpart in the model.
    Unconverted,
}

/// An edge of a call holds for all that is in its module.
#[derive(Debug)]
pub struct Edge<'a> {
    pub user: NodeId,
    pub needed: NodeId,
    /// A value, if any of the uses carries one.
    pub need: Need,
    pub uses: Vec<Use<'a>>,
    pub is_in_cycle: bool,
}

/// A place that names the needed node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Use<'a> {
    pub span: Span,
    /// The instance that it picks. Without one, it needs them all.
    pub index: Option<&'a Expr>,
    /// Whether the user has it written in its own block, so that `count.index` and `each` there are the user's.
    pub is_direct: bool,
}

/// An error for each cycle of a stack.
pub fn check(stack: &Stack) -> Vec<Diagnostic> {
    match Wiring::of(stack) {
        Ok(wiring) => cycles::cycles(&wiring).into_iter().map(|cycle| cycle.diagnostic).collect(),
        Err(too_large) => vec![*too_large],
    }
}

impl<'a> Graph<'a> {
    pub fn of(stack: &'a Stack) -> Result<Self, Box<Diagnostic>> {
        let wiring = Wiring::of(stack)?;
        let mut ids = HashMap::default();
        let mut nodes = Vec::new();
        for index in wiring.graph.node_indices() {
            if let Some(node) = node(&wiring, index, &ids) {
                ids.insert(index, NodeId(nodes.len()));
                nodes.push(node);
            }
        }
        Ok(Self { nodes, edges: edges(&wiring, &ids), cycles: cycles::cycles(&wiring) })
    }

    pub fn node(&self, id: NodeId) -> Option<&Node<'a>> {
        self.nodes.get(id.0)
    }

    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (NodeId, &Node<'a>)> {
        self.nodes.iter().enumerate().map(|(place, node)| (NodeId(place), node))
    }
}

fn node<'a>(wiring: &Wiring<'a>, index: NodeIndex, ids: &HashMap<NodeIndex, NodeId>) -> Option<Node<'a>> {
    let Vertex { declaration, parent } = wiring.vertex(index)?;
    let (kind, type_name, name, repetition, span) = match declaration {
        Declaration::Resource(resource) => {
            let address = &resource.address;
            let kind = if address.mode == Mode::Managed { Kind::Resource } else { Kind::Lookup };
            (kind, &address.type_name, &address.label, &resource.repetition, resource.span)
        }
        Declaration::Call(call) => {
            let source = match &call.source {
                ModuleSource::Local => call.module.as_ref().unwrap_or(&call.label),
                ModuleSource::Remote { address, .. } => address,
            };
            (Kind::Module, source, &call.label, &call.repetition, call.span)
        }
        Declaration::Gap(gap) => {
            (Kind::Unconverted, &gap.outline.type_name, &gap.outline.name, &gap.outline.repetition, gap.span)
        }
        _ => return None,
    };
    let parent = parent.and_then(|call| ids.get(&call).copied());
    Some(Node { address: wiring.address(index), kind, type_name, name, parent, repetition, span })
}

fn edges<'a>(wiring: &Wiring<'a>, ids: &HashMap<NodeIndex, NodeId>) -> Vec<Edge<'a>> {
    let knots: HashMap<NodeIndex, usize> = (kosaraju_scc(&wiring.graph).into_iter().enumerate())
        .flat_map(|(knot, members)| members.into_iter().map(move |member| (member, knot)))
        .collect();
    let mut edges = IndexMap::default();
    for start in wiring.graph.node_indices() {
        let Some(&user) = owner(wiring, start).and_then(|owner| ids.get(&owner)) else { continue };
        let mut followed = HashSet::default();
        let mut pending = vec![(start, Need::Value)];
        while let Some((vertex, so_far)) = pending.pop() {
            for wire in wiring.graph.edges(vertex) {
                let &Wire::Written { need, span, index } = wire.weight() else { continue };
                let need = need.min(so_far);
                let Some(&needed) = ids.get(&wire.target()) else {
                    pending.extend(followed.insert((wire.target(), need)).then_some((wire.target(), need)));
                    continue;
                };
                let new = || Edge { user, needed, need, uses: Vec::new(), is_in_cycle: false };
                let edge = edges.entry((user, needed)).or_insert_with(new);
                edge.need = edge.need.max(need);
                edge.is_in_cycle |= knots.get(&start) == knots.get(&wire.target());
                edge.uses.push(Use { span, index, is_direct: vertex == start });
            }
        }
    }
    edges.sort_unstable_keys();
    for edge in edges.values_mut() {
        edge.uses.sort_by_key(|each| each.span);
        edge.uses.dedup();
    }
    edges.into_values().collect()
}

/// The vertex of the node that has this one's needs.
fn owner(wiring: &Wiring, index: NodeIndex) -> Option<NodeIndex> {
    match wiring.vertex(index)?.declaration {
        Declaration::Opening(_, call) | Declaration::Arguments(_, call) => Some(call),
        _ => Some(index),
    }
}
