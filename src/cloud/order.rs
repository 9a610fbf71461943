//! Another cloud builds in another order: a VPC comes before its subnets, and a port only with its server.

use petgraph::algo::{has_path_connecting, kosaraju_scc, toposort};
use petgraph::graph::DiGraph;
use petgraph::graphmap::DiGraphMap;

use super::draft::Work;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::maps::HashMap;
use crate::model::{Expr, Item, Module, Need};

/// From each item to those that it needs, by their places among the items and look-ups.
fn edges(module: &Module, needs: &[Need]) -> Vec<(usize, usize)> {
    let items = || module.items.iter().chain(&module.lookups).enumerate();
    let places: HashMap<_, _> = items().filter_map(|(place, item)| Some((item.reference()?, place))).collect();
    let mut found = Vec::new();
    for (from, item) in items() {
        let read = needs.contains(&Need::Value).then(|| item.expressions()).into_iter().flatten();
        let awaited = item.depends_on().filter(|_| needs.contains(&Need::Order));
        let needed = read.flat_map(Expr::references).chain(awaited);
        found.extend(needed.filter_map(|name| Some((from, *places.get(name)?))));
    }
    found
}

/// A module call counts as one item here, so a sound module may have one.
pub fn has_cycle(module: &Module) -> bool {
    let all = edges(module, &[Need::Value, Need::Order]);
    toposort(&DiGraph::<(), (), usize>::from_edges(all), None).is_err()
}

/// Reports the values that now need one another, and drops the waits that now go against a value.
pub fn untangle(module: &mut Module, work: &mut Work) {
    if !has_cycle(module) {
        return;
    }
    let mut graph = DiGraphMap::<_, ()>::from_edges(edges(module, &[Need::Value]));
    let waits = edges(module, &[Need::Order]);
    let mut items: Vec<_> = module.items.iter_mut().chain(&mut module.lookups).collect();
    let cloud = work.to.title();
    for knot in kosaraju_scc(&graph) {
        let is_cycle = |place: &&usize| knot.len() > 1 || graph.contains_edge(**place, **place);
        let spans = knot.iter().filter(is_cycle).filter_map(|place| match items.get(*place) {
            Some(Item::Resource(resource)) => Some(resource.span),
            Some(Item::Call(call)) => Some(call.span),
            _ => None,
        });
        if let Some(span) = spans.min() {
            let cause = format!("on {cloud} this would need a value that it only has once it is built");
            let cure = "give the port a fixed address, or let the server find the address when it starts";
            work.diagnostics.push(Diagnostic::loss(Code::Cycle, span, cause).cure(cure));
        }
    }
    for (from, to) in waits {
        graph.add_node(from);
        graph.add_node(to);
        if !has_path_connecting(&graph, to, from, None) {
            graph.add_edge(from, to, ());
            continue;
        }
        let awaited = items.get(to).and_then(|item| item.reference());
        let span = items.get(from).map_or(Span::NONE, |item| item.span());
        let Some(waits) = items.get_mut(from).and_then(|item| item.depends_on_mut()) else { continue };
        for wait in waits.extract_if(.., |wait| wait.root_reference() == awaited.as_ref()) {
            let cause = format!("a dependency is left out: {cloud} builds the two in the other order");
            work.diagnostics.push(Diagnostic::note(Code::OtherCloud, wait.span.or(span), cause));
        }
    }
}
