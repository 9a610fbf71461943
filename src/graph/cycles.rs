//! Declarations that need each other.

use std::collections::{HashMap, HashSet, VecDeque};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::NodeIndex;
use petgraph::visit::EdgeRef;

use super::wiring::{Wire, Wiring};
use crate::diagnostics::{Code, Diagnostic, Span};

/// A longer cycle is still listed link by link, below its first line.
const MOST_NAMES_IN_A_LINE: usize = 6;

/// The shortest way round some declarations that all reach one another. Each link needs the next one's user.
#[derive(Clone, Debug)]
pub struct Cycle {
    pub links: Vec<Link>,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub user: String,
    pub needed: String,
    /// [`Span::NONE`] between a module and what it holds.
    pub span: Span,
}

impl Cycle {
    pub fn diagnostic(&self) -> Diagnostic {
        let written = || self.links.iter().filter(|link| link.span != Span::NONE);
        let mut names: Vec<_> = self.links.iter().map(|link| format!("`{}`", link.user)).collect();
        let first = names.first().cloned().unwrap_or_default();
        if names.len() > MOST_NAMES_IN_A_LINE {
            let more = names.split_off(MOST_NAMES_IN_A_LINE - 1).len();
            names.push(format!("{more} more"));
        }
        let (cause, cure) = match names.len() {
            1 => (format!("{first} needs itself"), "remove the reference"),
            _ => (
                format!("these need each other in a cycle: {} -> {first}", names.join(" -> ")),
                "remove one of these references",
            ),
        };
        let start = Diagnostic::error(Code::Cycle, written().next().map_or(Span::NONE, |link| link.span), cause);
        written().fold(start.cure(cure), |diagnostic, link| {
            diagnostic.related(link.span, format!("`{}` needs `{}`", link.user, link.needed))
        })
    }
}

/// A cycle inside a module is given once, however often the module is called.
pub fn cycles(wiring: &Wiring) -> Vec<Cycle> {
    let mut knots = kosaraju_scc(&wiring.graph);
    knots.sort_by_cached_key(|members| members.iter().min().copied());
    let mut seen = HashSet::new();
    let found = knots.iter().filter_map(|members| shortest_cycle(wiring, members));
    found.filter(|cycle| seen.insert(cycle.links.iter().map(|link| link.span).collect::<Vec<_>>())).collect()
}

fn shortest_cycle(wiring: &Wiring, members: &[NodeIndex]) -> Option<Cycle> {
    let start = *members.iter().min()?;
    let mut unreached: HashSet<_> = members.iter().copied().collect();
    let mut reached_by = HashMap::new();
    let mut pending = VecDeque::from([start]);
    while let Some(vertex) = pending.pop_front() {
        for wire in wiring.graph.edges(vertex).filter(|wire| unreached.remove(&wire.target())) {
            reached_by.insert(wire.target(), wire);
            pending.push_back(wire.target());
        }
    }
    let backwards = std::iter::successors(Some(*reached_by.get(&start)?), |wire| {
        reached_by.get(&wire.source()).copied().filter(|_| wire.source() != start)
    });
    let links = backwards.map(|wire| Link {
        user: wiring.address(wire.source()),
        needed: wiring.address(wire.target()),
        span: match wire.weight() {
            Wire::Written { span, .. } => *span,
            Wire::Containment => Span::NONE,
        },
    });
    let mut links: Vec<_> = links.collect();
    links.reverse();
    Some(Cycle { links })
}
