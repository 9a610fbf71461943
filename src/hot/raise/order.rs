//! `depends_on`: what a resource must wait for, and neither a reference nor Heat itself sees to.

use super::collections::items;
use super::scope::Scope;
use crate::catalog::nova::SERVER;
use crate::catalog::objects::{PORT, SUBNET};
use crate::diagnostics::Spanned;
use crate::maps::IndexSet;
use crate::model::{Expr, ExprKind, HeatFunction, Item, Reference, Repetition, Resource};

/// Makes whatever waits for `old` wait for `new` instead.
pub fn redirect(items: &mut [Item], old: &Reference, new: &[Reference]) {
    redirect_each(items, |awaited| (awaited == old).then_some(new));
}

/// The same for each that has successors.
pub fn redirect_each<'a>(items: &mut [Item], successors: impl Fn(&Reference) -> Option<&'a [Reference]>) {
    for item in items {
        let new: Vec<_> = item.depends_on().filter_map(&successors).collect();
        if new.is_empty() {
            continue;
        }
        let own = item.reference();
        let Some(entries) = item.depends_on_mut() else { continue };
        entries.retain(|entry| entry.root_reference().and_then(&successors).is_none());
        entries.extend(new.into_iter().flatten().filter(|other| Some(*other) != own.as_ref()).cloned().map(Expr::from));
    }
}

impl Scope<'_, '_> {
    /// `properties` are the item's, in HOT.
    pub fn depends_on(&mut self, item: &Item, properties: &Expr) -> Vec<Spanned<String>> {
        let waits = std::mem::take(&mut self.waits);
        let awaited = item.depends_on().chain(&waits).filter(|awaited| !self.is_implicit(item, awaited));
        let names: IndexSet<&String> = awaited.filter_map(|awaited| self.names.get(awaited)).collect();
        let unread = names.into_iter().filter(|name| !always_reads(properties, name));
        unread.map(|name| Spanned::new(name.clone(), self.span)).collect()
    }

    /// Heat makes a port or a server wait for the subnets of its network, unless one of them is in a group.
    fn is_implicit(&self, item: &Item, awaited: &Reference) -> bool {
        let (Some(user), Some(subnet)) = (single(item), self.items.get(awaited).and_then(|item| single(item))) else {
            return false;
        };
        let Some(network) = subnet.body.get("network_id").filter(|_| subnet.address.type_name == SUBNET.resource)
        else {
            return false;
        };
        match user.address.type_name.as_str() {
            SERVER => {
                let interfaces = user.body.get("network").and_then(items).unwrap_or_default();
                interfaces.iter().any(|nic| nic.value.entry("uuid").is_some_and(|entry| entry.value == *network))
            }
            name => name == PORT.resource && user.body.get("network_id") == Some(network),
        }
    }
}

fn single(item: &Item) -> Option<&Resource> {
    match item {
        Item::Resource(resource) if !matches!(resource.repetition, Repetition::Count(_)) => Some(resource),
        _ => None,
    }
}

fn always_reads(value: &Expr, name: &str) -> bool {
    match &value.kind {
        ExprKind::Heat(HeatFunction::If, _) => false,
        ExprKind::Heat(HeatFunction::GetResource | HeatFunction::GetAttr, path)
            if path.first().and_then(Expr::as_text) == Some(name) =>
        {
            true
        }
        _ => value.parts().into_iter().any(|part| always_reads(part, name)),
    }
}
