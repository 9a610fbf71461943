//! Drops the look-ups that nothing uses. Each would cost a request, and could fail a plan for nothing.

use super::dependencies::references;
use crate::maps::{HashMap, HashSet};
use crate::model::{Expr, Item, Mode, Module};

pub fn drop_unused(module: &mut Module) {
    let optional: HashMap<_, _> = module
        .lookups
        .iter()
        .filter(|item| only_reads(item))
        .filter_map(|item| Some((item.reference()?, item)))
        .collect();
    if optional.is_empty() {
        return;
    }
    let needs = |item| references(item).chain(Item::depends_on(item));

    let kept = module.items.iter().chain(module.lookups.iter().filter(|item| !only_reads(item)));
    let checks = module.outputs.iter().flat_map(|output| &output.preconditions).map(|check| &check.condition);
    let shown = module.outputs.iter().map(|output| &output.value).chain(checks).flat_map(Expr::references);
    let mut named = kept.flat_map(needs).chain(shown);
    let (mut pending, mut used) = (Vec::new(), HashSet::default());
    while used.len() < optional.len()
        && let Some(reference) = pending.pop().or_else(|| named.next())
    {
        if let Some(item) = optional.get(reference)
            && used.insert(reference.clone())
        {
            pending.extend(needs(item));
        }
    }
    drop(named);
    module.lookups.retain(|item| !only_reads(item) || item.reference().is_some_and(|name| used.contains(&name)));
}

fn only_reads(item: &Item) -> bool {
    match item {
        Item::Local(_) => true,
        Item::Resource(resource) => resource.address.mode == Mode::Data,
        Item::Call(_) | Item::Gap(_) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::*;
    use super::*;

    #[test]
    fn keeps_what_is_used_through_other_lookups_and_what_builds_something() {
        let mut module = Module {
            items: vec![local("unused_by_the_author", read("local.a")), item("port.p", [], &["data.net.awaited"])],
            lookups: vec![
                local("pattern", Expr::text("x")),
                local("a", read("local.pattern")),
                local("only_for_unused", read("local.pattern")),
                item("data.net.unused", [("name", read("local.only_for_unused"))], &[]),
                item("data.net.awaited", [], &[]),
                item("data.net.shown", [], &[]),
                item("random_uuid.id", [], &[]),
            ],
            outputs: vec![output("net", read("data.net.shown"))],
            ..Module::default()
        };
        drop_unused(&mut module);
        let kept: Vec<_> = module.lookups.iter().filter_map(Item::reference).collect();
        assert_eq!(
            kept,
            ["local.pattern", "local.a", "data.net.awaited", "data.net.shown", "random_uuid.id"].map(name)
        );
    }
}
