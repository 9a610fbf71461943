//! Drops each `depends_on` entry that orders nothing which is not ordered already.

use std::collections::{HashMap, HashSet, VecDeque};

use petgraph::algo::toposort;
use petgraph::graphmap::DiGraphMap;

use crate::model::{Expr, Item, Mode, Module, Reference};

/// What is complete whenever a local, a resource or a whole module is. Order passes even through a resource with no
/// instances, and through a data source that was read while planning.
struct Graph {
    awaited: HashMap<Reference, Vec<Reference>>,
    /// The length of the longest chain that each waits for. Empty if there is a cycle.
    depths: HashMap<Reference, usize>,
}

pub fn drop_implied(module: &mut Module) {
    let graph = Graph::of(module);
    for item in module.items.iter_mut().chain(&mut module.lookups).filter(|item| item.depends_on().next().is_some()) {
        let mut needed = graph.not_implied(item);
        if let Some(entries) = item.depends_on_mut() {
            entries.retain(|entry| entry.root_reference().is_none_or(|entry| needed.remove(entry)));
        }
    }
}

impl Graph {
    fn of(module: &Module) -> Self {
        let items = module.items.iter().chain(&module.lookups);
        let awaited = |item: &Item| references(item).filter(orders).chain(item.depends_on()).cloned().collect();
        let nodes: Vec<(Reference, Vec<Reference>)> =
            items.filter_map(|item| Some((item.reference()?, awaited(item)))).collect();
        let places: HashMap<_, _> = nodes.iter().enumerate().map(|(place, (name, _))| (name, place)).collect();
        let mut links = DiGraphMap::<usize, ()>::new();
        for (place, (_, awaited)) in nodes.iter().enumerate() {
            links.extend(awaited.iter().filter_map(|other| Some((*places.get(other)?, place))));
        }
        let mut depths = HashMap::<Reference, usize>::new();
        for (name, awaited) in toposort(&links, None).unwrap_or_default().into_iter().filter_map(|it| nodes.get(it)) {
            let depth = awaited.iter().filter_map(|other| depths.get(other)).max().map_or(0, |deepest| deepest + 1);
            depths.insert(name.clone(), depth);
        }
        Self { awaited: nodes.into_iter().collect(), depths }
    }

    /// The entries of the item's `depends_on` that nothing else orders.
    fn not_implied(&self, item: &Item) -> HashSet<Reference> {
        let direct: Vec<_> = match item {
            // An argument holds up only those of the module's resources that use it.
            Item::Call(call) => call.repetition.expressions().into_iter().flat_map(Expr::references).collect(),
            Item::Local(_) | Item::Resource(_) | Item::Gap(_) => references(item).collect(),
        };
        let mut pending: VecDeque<_> = direct.into_iter().filter(orders).collect();
        let mut sought: HashSet<_> = item.depends_on().cloned().collect();
        if matches!(item, Item::Resource(resource) if resource.address.mode == Mode::Data) {
            // Terraform puts off reading a data source only for what it names itself.
            sought.retain(|entry| !pending.contains(&entry));
            return sought;
        }
        pending.extend(item.depends_on().flat_map(|entry| self.awaited_by(entry)));

        // Stopping early keeps a long chain from being walked once for each of its links.
        let least_depth = sought.iter().map(|entry| self.depths.get(entry)).min().flatten();
        let mut reached = HashSet::new();
        while let Some(next) = pending.pop_front().filter(|_| !sought.is_empty()) {
            sought.remove(next);
            let may_lead_on = least_depth.is_none() || self.depths.get(next) > least_depth;
            if may_lead_on && reached.insert(next) {
                pending.extend(self.awaited_by(next));
            }
        }
        sought
    }

    fn awaited_by(&self, name: &Reference) -> &[Reference] {
        self.awaited.get(name).map_or(&[], Vec::as_slice)
    }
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
