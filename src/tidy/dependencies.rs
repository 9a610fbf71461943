//! Drops each `depends_on` entry that orders nothing which is not ordered already.

use std::collections::VecDeque;

use petgraph::Direction::{self, Incoming, Outgoing};
use petgraph::algo::toposort;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::maps::{HashMap, HashSet};
use crate::model::{Expr, Item, Mode, Module, Reference};

/// Leads from each local, resource or whole module to what is complete whenever that is. Order passes even through a
/// resource with no instances, and through a data source that was read while planning.
struct Graph {
    nodes: HashMap<Reference, NodeIndex>,
    links: DiGraph<(), ()>,
    /// `None` if there is a cycle.
    chains: Option<Chains>,
}

/// The lengths of the longest chains, by node. They rule most paths out without a search.
struct Chains {
    awaited: Vec<usize>,
    waiting: Vec<usize>,
}

pub fn drop_implied(module: &mut Module) {
    let waits = |item: &Item| item.depends_on().next().is_some();
    if !module.items.iter().chain(&module.lookups).any(waits) {
        return;
    }
    let graph = Graph::of(module);
    for item in module.items.iter_mut().chain(&mut module.lookups).filter(|item| waits(item)) {
        let mut needed = graph.not_implied(item);
        if let Some(entries) = item.depends_on_mut() {
            entries.retain(|entry| entry.root_reference().is_none_or(|entry| needed.remove(entry)));
        }
    }
}

impl Graph {
    fn of(module: &Module) -> Self {
        let (mut nodes, mut links) = (HashMap::<Reference, _>::default(), DiGraph::new());
        let mut node = |name: &Reference, links: &mut DiGraph<(), ()>| match nodes.get(name) {
            Some(known) => *known,
            None => *nodes.entry(name.clone()).or_insert(links.add_node(())),
        };
        for item in module.items.iter().chain(&module.lookups) {
            let Some(own) = item.reference().map(|own| node(&own, &mut links)) else { continue };
            for awaited in references(item).filter(orders).chain(item.depends_on()) {
                let awaited = node(awaited, &mut links);
                links.add_edge(own, awaited, ());
            }
        }
        let chains = toposort(&links, None).ok().map(|order| Chains {
            awaited: longest_chains(&links, order.iter().rev(), Outgoing),
            waiting: longest_chains(&links, order.iter(), Incoming),
        });
        Self { nodes, links, chains }
    }

    /// The entries of the item's `depends_on` that nothing else orders.
    fn not_implied(&self, item: &Item) -> HashSet<Reference> {
        let node = |name: &Reference| self.nodes.get(name).copied();
        let direct: Vec<_> = match item {
            // An argument holds up only those of the module's resources that use it.
            Item::Call(call) => call.repetition.expressions().into_iter().flat_map(Expr::references).collect(),
            Item::Local(_) | Item::Resource(_) | Item::Gap(_) => references(item).collect(),
        };
        let mut pending: VecDeque<_> = direct.into_iter().filter(orders).filter_map(node).collect();
        let mut sought: HashSet<_> = item.depends_on().filter_map(node).collect();
        // Terraform puts off reading a data source only for what it names itself.
        let follows_chains = !matches!(item, Item::Resource(resource) if resource.address.mode == Mode::Data);
        pending.extend(sought.iter().filter(|_| follows_chains).flat_map(|entry| self.links.neighbors(*entry)));

        let mut reached = HashSet::default();
        while let Some(next) = pending.pop_front() {
            sought.remove(&next);
            if follows_chains && reached.insert(next) && sought.iter().any(|entry| self.may_lead(next, *entry)) {
                pending.extend(self.links.neighbors(next));
            }
        }
        item.depends_on().filter(|entry| node(entry).is_none_or(|entry| sought.contains(&entry))).cloned().collect()
    }

    /// Keeps a long chain from being walked once for each of its links.
    fn may_lead(&self, from: NodeIndex, to: NodeIndex) -> bool {
        self.chains.as_ref().is_none_or(|Chains { awaited, waiting }| {
            awaited.get(from.index()) > awaited.get(to.index()) && waiting.get(from.index()) < waiting.get(to.index())
        })
    }
}

/// `order` has each node after its neighbours in that direction.
fn longest_chains<'a>(
    links: &DiGraph<(), ()>,
    order: impl Iterator<Item = &'a NodeIndex>,
    direction: Direction,
) -> Vec<usize> {
    let mut lengths = vec![0; links.node_count()];
    for node in order {
        let others = links.neighbors_directed(*node, direction).filter_map(|other| lengths.get(other.index()));
        let length = others.max().map_or(0, |longest| longest + 1);
        lengths.get_mut(node.index()).into_iter().for_each(|own| *own = length);
    }
    lengths
}

/// Whether an expression that has this reference waits for all of its target. One output is not all of a module.
fn orders(reference: &&Reference) -> bool {
    matches!(reference, Reference::Local(_) | Reference::Resource(_))
}

pub fn references(item: &Item) -> impl Iterator<Item = &Reference> {
    item.expressions().into_iter().flat_map(Expr::references)
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::*;
    use super::*;

    /// What is left of the `depends_on` of `subject`, which refers to `used`.
    fn left(subject: &str, used: &str, awaited: &[&str]) -> Vec<Reference> {
        let items = vec![
            item(subject, [("argument", read(used))], awaited),
            item("net.n", [], &[]),
            item("subnet.s", [("network_id", read("net.n"))], &[]),
            item("port.p", [], &["subnet.s"]),
            local("port", read("port.p")),
            item("data.net.found", [("name", read("local.port"))], &[]),
            item("module.m", [("port", read("port.p"))], &[]),
        ];
        let mut module = Module { items, ..Module::default() };
        drop_implied(&mut module);
        module.items[0].depends_on().cloned().collect()
    }

    #[test]
    fn drops_only_what_is_implied() {
        let cases: [(&str, &str, &[&str], &[&str]); 12] = [
            ("server.x", "var.a", &["net.n", "net.n"], &["net.n"]),
            ("server.x", "net.n", &["net.n"], &[]),
            ("server.x", "net.n", &["subnet.s"], &["subnet.s"]),
            ("server.x", "local.port", &["net.n", "subnet.s", "port.p"], &[]),
            ("server.x", "var.a", &["net.n", "port.p"], &["port.p"]),
            ("server.x", "module.m", &["module.m"], &["module.m"]),
            ("server.x", "module.m", &["port.p"], &["port.p"]),
            ("server.x", "var.a", &["port.p", "module.m"], &["module.m"]),
            ("server.x", "data.net.found", &["port.p"], &[]),
            ("module.x", "subnet.s", &["subnet.s", "net.n"], &["subnet.s"]),
            ("data.port.x", "port.p", &["port.p", "net.n"], &["net.n"]),
            ("data.port.x", "local.port", &["port.p"], &["port.p"]),
        ];
        for (subject, used, awaited, wanted) in cases {
            let wanted: Vec<_> = wanted.iter().copied().map(name).collect();
            assert_eq!(left(subject, used, awaited), wanted, "{subject} uses {used} and waits for {awaited:?}");
        }
    }
}
