//! Orders things that name one another, and finds the cycles among them.

use std::collections::VecDeque;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::{Code, Diagnostic, Span};
use crate::maps::{HashMap, HashSet};

/// One place where a thing names another.
#[derive(Clone, Copy, Debug)]
pub struct Link<'a> {
    pub from: &'a str,
    pub to: &'a str,
    pub span: Span,
}

/// Names that all reach one another, or one name alone.
pub struct Knot<'a> {
    pub names: Vec<&'a str>,
    /// The shortest cycle through the first name; empty if there is none.
    pub cycle: Vec<Link<'a>>,
}

impl Knot<'_> {
    /// `things` is a plural noun.
    pub fn diagnostic(&self, things: &str) -> Option<Diagnostic> {
        let first = self.cycle.first()?;
        let path: String = self.cycle.iter().map(|link| format!(" -> `{}`", link.to)).collect();
        let cause = format!("these {things} need each other in a cycle: `{}`{path}", first.from);
        let diagnostic = Diagnostic::error(Code::Cycle, first.span, cause).cure("remove one of these references");
        Some(self.cycle.iter().fold(diagnostic, |diagnostic, link| {
            diagnostic.related(link.span, format!("`{}` needs `{}`", link.from, link.to))
        }))
    }
}

/// Each knot comes after those that it names.
pub fn knots<'a>(names: impl Iterator<Item = &'a String>, links: &[Link<'a>]) -> Vec<Knot<'a>> {
    let mut graph = DiGraph::<&str, ()>::new();
    let nodes: HashMap<_, _> = names.map(|name| (name.as_str(), graph.add_node(name))).collect();
    graph.extend_with_edges(links.iter().filter_map(|link| Some((*nodes.get(link.from)?, *nodes.get(link.to)?))));
    let mut outgoing: HashMap<_, Vec<_>> = HashMap::default();
    for link in links {
        outgoing.entry(link.from).or_default().push(*link);
    }
    let knots = kosaraju_scc(&graph).into_iter().map(|mut members| {
        members.sort_unstable();
        let names: Vec<_> = members.into_iter().filter_map(|node| graph.node_weight(node).copied()).collect();
        Knot { cycle: shortest_cycle(&names, &outgoing).unwrap_or_default(), names }
    });
    knots.collect()
}

fn shortest_cycle<'a>(names: &[&'a str], outgoing: &HashMap<&str, Vec<Link<'a>>>) -> Option<Vec<Link<'a>>> {
    let start = *names.first()?;
    // Most knots are one name that does not name itself.
    if names.len() == 1 {
        return outgoing.get(start)?.iter().find(|link| link.to == start).map(|link| vec![*link]);
    }
    let mut unreached: HashSet<_> = names.iter().copied().collect();
    let mut reached_by = HashMap::default();
    let mut pending = VecDeque::from([start]);
    while let Some(name) = pending.pop_front() {
        for link in outgoing.get(name).into_iter().flatten().filter(|link| unreached.remove(link.to)) {
            reached_by.insert(link.to, *link);
            pending.push_back(link.to);
        }
    }
    let earlier = |link: &Link<'_>| reached_by.get(link.from).copied().filter(|_| link.from != start);
    let mut cycle: Vec<_> = std::iter::successors(reached_by.get(start).copied(), earlier).collect();
    cycle.reverse();
    Some(cycle)
}
