//! Places a graph from left to right, with each module in a box.
//!
//! Each module is laid out by itself, innermost first, and is then one block of the module round it. An edge crosses a
//! box's border at a gate, which all edges from one node share. `columns` lays out one module.

mod columns;
mod heights;
mod order;
mod ranks;

use super::{Stroke, children};
use crate::graph::{Graph, Node, NodeId};
use crate::maps::{HashMap, IndexMap, IndexSet};
use columns::{Block, Connection, Pin, Side};

/// The band at the top of a box, which has its caption.
pub const HEADER: f64 = 30.0;
const PADDING: f64 = 14.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub width: f64,
    pub height: f64,
}

/// A piece of a line, which leaves and arrives level.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub from: Point,
    pub to: Point,
    pub shape: Shape,
    pub strand: Strand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Onward,
    /// Goes on to its user, where it ends in an arrowhead.
    Arrow,
    TurnOnRight,
    TurnOnLeft,
}

#[derive(Debug, Default)]
pub struct Layout {
    pub size: Size,
    /// The top left corner and the size of each node, a box before what it holds.
    pub frames: IndexMap<NodeId, (Point, Size)>,
    pub pieces: Vec<Piece>,
}

/// All the edges from one node that are drawn alike.
pub type Strand = (NodeId, Stroke);

/// Where a line starts or ends within one module.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Anchor {
    Node(NodeId),
    /// The gate of a box in this module.
    Gate(NodeId),
    /// The gate of this module's own box.
    Border,
}

/// A module that is laid out, measured from its own corner.
#[derive(Default)]
struct Level {
    layout: Layout,
    gates: HashMap<Strand, f64>,
}

impl Point {
    fn moved(self, by: Self) -> Self {
        Self { x: self.x + by.x, y: self.y + by.y }
    }
}

/// `measure` gives the room that a node's caption takes.
pub fn layout(graph: &Graph, measure: &dyn Fn(NodeId, &Node) -> Size) -> Layout {
    let children = children(graph);
    let mut lines = lines(graph);
    let mut levels: HashMap<NodeId, Level> = HashMap::default();
    let mut lay_out = |holder: Option<NodeId>, least_width: f64, levels: &HashMap<NodeId, Level>| {
        let size = |&(id, node): &(NodeId, &Node)| (id, levels.get(&id).map_or(measure(id, node), |it| it.layout.size));
        let members = children.get(&holder).into_iter().flatten().map(size).collect();
        level(&members, &lines.remove(&holder).unwrap_or_default(), levels, holder.map(|_| least_width))
    };
    for (id, node) in graph.entries().rev().filter(|(id, _)| children.contains_key(&Some(*id))) {
        let level = lay_out(Some(id), measure(id, node).width, &levels);
        levels.insert(id, level);
    }

    let mut whole = lay_out(None, 0.0, &levels).layout;
    for (id, _) in graph.entries() {
        let (Some(level), Some(&(corner, _))) = (levels.remove(&id), whole.frames.get(&id)) else { continue };
        whole.frames.extend(level.layout.frames.into_iter().map(|(id, (at, size))| (id, (at.moved(corner), size))));
        let moved = |piece: Piece| Piece { from: piece.from.moved(corner), to: piece.to.moved(corner), ..piece };
        whole.pieces.extend(level.layout.pieces.into_iter().map(moved));
    }
    whole
}

type Lines = IndexSet<(Strand, Anchor, Anchor)>;

/// Cuts each edge at the borders that it crosses.
fn lines(graph: &Graph) -> HashMap<Option<NodeId>, Lines> {
    let parent = |id: NodeId| graph.node(id).and_then(|node| node.parent);
    let boxes_round = |id| std::iter::successors(parent(id), |inner| parent(*inner)).collect::<Vec<_>>();
    let mut lines: HashMap<_, Lines> = HashMap::default();
    for edge in &graph.edges {
        let strand = (edge.needed, Stroke::of(edge));
        let (mut left, mut entered) = (boxes_round(edge.needed), boxes_round(edge.user));
        let mut common = None;
        while !left.is_empty() && left.last() == entered.last() {
            common = left.pop().and(entered.pop());
        }
        let (mut from, mut to) = (Anchor::Node(edge.needed), Anchor::Node(edge.user));
        for holder in left {
            lines.entry(Some(holder)).or_default().insert((strand, from, Anchor::Border));
            from = Anchor::Gate(holder);
        }
        for holder in entered {
            lines.entry(Some(holder)).or_default().insert((strand, Anchor::Border, to));
            to = Anchor::Gate(holder);
        }
        lines.entry(common).or_default().insert((strand, from, to));
    }
    lines
}

/// `caption_width` is that of the module's box, which the root does not have.
fn level(
    members: &IndexMap<NodeId, Size>,
    lines: &Lines,
    levels: &HashMap<NodeId, Level>,
    caption_width: Option<f64>,
) -> Level {
    let mut blocks: Vec<_> = members.values().map(|size| Block { size: *size, side: None }).collect();
    let mut gates = IndexMap::default();
    let mut pin = |strand: Strand, anchor: Anchor, side: Side| match anchor {
        Anchor::Node(id) => {
            let (block, _, size) = members.get_full(&id)?;
            Some(Pin { block, drop: if levels.contains_key(&id) { HEADER } else { size.height } / 2.0 })
        }
        Anchor::Gate(id) => {
            Some(Pin { block: members.get_index_of(&id)?, drop: *levels.get(&id)?.gates.get(&strand)? })
        }
        Anchor::Border => {
            let block = *gates.entry(strand).or_insert_with(|| {
                blocks.push(Block { size: Size::default(), side: Some(side) });
                blocks.len() - 1
            });
            Some(Pin { block, drop: 0.0 })
        }
    };
    let connect = |&(strand, from, to): &(Strand, Anchor, Anchor)| {
        let last = if matches!(to, Anchor::Node(_)) { Shape::Arrow } else { Shape::Onward };
        Some(Connection { from: pin(strand, from, Side::Left)?, to: pin(strand, to, Side::Right)?, strand, last })
    };
    let connections: Vec<_> = lines.iter().filter_map(connect).collect();

    let frame = match caption_width {
        Some(width) => columns::Frame { top: HEADER + PADDING / 2.0, padding: PADDING, least_width: width },
        None => columns::Frame { top: 0.0, padding: 0.0, least_width: 0.0 },
    };
    let placed = columns::place(&blocks, &connections, frame);
    let frames = members.iter().zip(&placed.corners).map(|((id, size), corner)| (*id, (*corner, *size))).collect();
    let gates = gates.into_iter().filter_map(|(strand, block)| Some((strand, placed.corners.get(block)?.y))).collect();
    Level { layout: Layout { size: placed.size, frames, pieces: placed.pieces }, gates }
}
