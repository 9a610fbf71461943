//! Drops each `depends_on` entry that orders nothing which is not ordered already.

use std::collections::{HashMap, HashSet};

use crate::model::{Expr, Item, Mode, Module, Reference};

/// What is complete whenever a local, a resource or a whole module is. Order passes even through a resource with no
/// instances, and through a data source that was read while planning.
type Graph = HashMap<Reference, Vec<Reference>>;

pub fn drop_implied(module: &mut Module) {
    let links = module.items.iter().chain(&module.lookups);
    let awaited = |item: &Item| references(item).filter(orders).chain(item.depends_on()).cloned().collect();
    let graph: Graph = links.filter_map(|item| Some((item.reference()?, awaited(item)))).collect();

    for item in module.items.iter_mut().chain(&mut module.lookups).filter(|item| item.depends_on().next().is_some()) {
        let mut covered = implied(item, &graph);
        if let Some(entries) = item.depends_on_mut() {
            entries.retain(|entry| entry.root_reference().is_none_or(|entry| covered.insert(entry.clone())));
        }
    }
}

fn implied(item: &Item, graph: &Graph) -> HashSet<Reference> {
    let direct: Vec<_> = match item {
        // An argument holds up only those of the module's resources that use it.
        Item::Call(call) => call.repetition.expressions().into_iter().flat_map(Expr::references).collect(),
        Item::Local(_) | Item::Resource(_) | Item::Gap(_) => references(item).collect(),
    };
    let mut pending: Vec<_> = direct.into_iter().filter(orders).collect();
    if matches!(item, Item::Resource(resource) if resource.address.mode == Mode::Data) {
        // Terraform puts off reading a data source only for what it names itself.
        return pending.into_iter().cloned().collect();
    }
    pending.extend(item.depends_on().filter_map(|entry| graph.get(entry)).flatten());
    let mut reached = HashSet::new();
    while let Some(next) = pending.pop() {
        if reached.insert(next.clone()) {
            pending.extend(graph.get(next).into_iter().flatten());
        }
    }
    reached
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
