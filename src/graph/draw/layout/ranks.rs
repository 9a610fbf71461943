//! Gives each block its column.

use petgraph::graphmap::DiGraphMap;
use petgraph::visit::DfsPostOrder;
use petgraph::{Incoming, Outgoing};

use super::columns::{Block, Connection, Side};
use crate::maps::HashMap;

/// A block stands right of what it needs, but for one connection of each cycle. Column 0 is for the left gates, and the
/// right ones have the last. A block with no connection gets none.
pub fn ranks(blocks: &[Block], connections: &[Connection]) -> HashMap<usize, usize> {
    let mut graph: DiGraphMap<usize, ()> = connections.iter().map(|each| (each.from.block, each.to.block)).collect();
    let order = flow_order(&graph);
    let places: HashMap<_, _> = order.iter().enumerate().map(|(place, block)| (*block, place)).collect();
    for each in connections.iter().filter(|each| places.get(&each.from.block) >= places.get(&each.to.block)) {
        graph.remove_edge(each.from.block, each.to.block);
    }

    let side = |block: usize| blocks.get(block).and_then(|block| block.side);
    let mut ranks = HashMap::default();
    for &block in &order {
        let after = graph.neighbors_directed(block, Incoming).filter_map(|needed| ranks.get(&needed)).max();
        ranks.insert(block, if side(block) == Some(Side::Left) { 0 } else { after.map_or(1, |rank| rank + 1) });
    }
    let last = ranks.iter().filter(|(block, _)| side(**block).is_none()).map(|(_, rank)| rank + 1).max().unwrap_or(1);
    for &block in order.iter().rev() {
        let before = graph.neighbors_directed(block, Outgoing).filter_map(|user| ranks.get(&user)).min();
        // The lines from one block share a trunk, so a block that needs nothing shortens them all by moving right.
        let is_free = graph.neighbors_directed(block, Incoming).next().is_none();
        match (side(block), before) {
            (Some(Side::Right), _) => ranks.insert(block, last),
            (None, Some(&before)) if is_free => ranks.insert(block, before - 1),
            _ => None,
        };
    }
    ranks
}

/// Each block before its users, as far as cycles allow.
fn flow_order(graph: &DiGraphMap<usize, ()>) -> Vec<usize> {
    let mut starts: Vec<_> = graph.nodes().collect();
    starts.sort_by_key(|block| (graph.neighbors_directed(*block, Incoming).next().is_some(), *block));
    let mut search = DfsPostOrder::empty(graph);
    let mut order = Vec::new();
    for start in starts {
        search.move_to(start);
        order.extend(std::iter::from_fn(|| search.next(graph)));
    }
    order.reverse();
    order
}
