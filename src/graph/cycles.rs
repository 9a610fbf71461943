//! Declarations that need each other.

use petgraph::algo::toposort;
use petgraph::visit::EdgeRef;

use super::wiring::{Wire, Wiring};
use crate::diagnostics::cycles::{self, knots};
use crate::diagnostics::{Diagnostic, Span};
use crate::maps::HashSet;

/// The shortest way round some declarations that all reach one another. Each link needs the next one's user.
#[derive(Clone, Debug)]
pub struct Cycle {
    pub links: Vec<Link>,
    pub diagnostic: Diagnostic,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub user: String,
    pub needed: String,
    pub span: Span,
}

/// A cycle inside a module is given once, however often the module is called.
pub fn cycles(wiring: &Wiring) -> Vec<Cycle> {
    if toposort(&wiring.graph, None).is_ok() {
        return Vec::new();
    }
    let names: Vec<_> = wiring.graph.node_indices().map(|vertex| wiring.address(vertex)).collect();
    let links = wiring.graph.edge_references().filter_map(|wire| {
        let (Wire::Written { span, .. } | Wire::Containment(span)) = *wire.weight();
        Some(cycles::Link { from: names.get(wire.source().index())?, to: names.get(wire.target().index())?, span })
    });
    let own = |link: &cycles::Link| Link { user: link.from.to_owned(), needed: link.to.to_owned(), span: link.span };
    let cycle = |knot: &cycles::Knot| {
        Some(Cycle { diagnostic: knot.diagnostic("declarations")?, links: knot.cycle.iter().map(own).collect() })
    };
    let mut found: Vec<_> = knots(names.iter(), &links.collect::<Vec<_>>()).iter().filter_map(cycle).collect();
    found.sort_by_cached_key(|cycle| (cycle.diagnostic.span, cycle.diagnostic.cause.clone()));
    let mut seen = HashSet::default();
    found.retain(|cycle| seen.insert(cycle.links.iter().map(|link| link.span).collect::<Vec<_>>()));
    found
}
