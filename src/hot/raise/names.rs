//! The names of a template's resources, and the names that Heat makes up for what they build.

use super::inputs::stack_name;
use super::scope::unused;
use crate::maps::{HashMap, HashSet};
use crate::model::{Expr, ExprKind, Function, Item, Reference};

/// Terraform's labels are unique only within a type, so one that several share gets its type's noun. Heat lets no
/// resource have a parameter's name either.
pub fn resource_names(items: &[Item], is_parameter: impl Fn(&str) -> bool) -> HashMap<Reference, String> {
    let mut uses: HashMap<&str, usize> = HashMap::default();
    items.iter().for_each(|item| *uses.entry(label(item)).or_default() += 1);
    let is_shared = |item: &&Item| is_parameter(label(item)) || uses.get(label(item)).is_some_and(|uses| *uses > 1);
    let (shared, unique): (Vec<&Item>, Vec<&Item>) = items.iter().partition(is_shared);
    let wanted = unique.into_iter().map(|item| (item, label(item).to_owned()));
    let wanted = wanted.chain(shared.into_iter().map(|item| (item, format!("{}_{}", label(item), noun(item)))));
    let (mut names, mut taken) = (HashMap::default(), HashSet::default());
    for (item, wanted) in wanted {
        let name = unused(&wanted, |name| taken.contains(name) || is_parameter(name));
        taken.insert(name.clone());
        names.extend(item.reference().map(|reference| (reference, name)));
    }
    names
}

pub fn label(item: &Item) -> &str {
    match item {
        Item::Resource(resource) => &resource.address.label,
        Item::Call(call) => &call.label,
        Item::Local(local) => &local.name,
        Item::Gap(gap) => &gap.name,
    }
}

/// `router_interface` for `openstack_networking_router_interface_v2`.
fn noun(item: &Item) -> &str {
    let Item::Resource(resource) = item else { return "stack" };
    let type_name = resource.address.type_name.as_str();
    let own = type_name.strip_prefix("openstack_").and_then(|rest| rest.split_once('_')).map(|(_, own)| own);
    own.and_then(|own| own.rsplit_once("_v")).map_or(type_name, |(noun, _)| noun)
}

/// Whether this is what stands in Terraform for the name that Heat gives the resource, or its members.
pub fn is_generated(name: &Expr, label: &str) -> bool {
    let own = Expr::template([stack_name(), Expr::text(format!("-{label}"))]);
    *name == own || *name == Expr::template([own, Expr::text("-"), Reference::CountIndex.into()])
}

/// The name without the fallback that Heat has too. `None` if it is nothing else.
pub fn chosen_name(name: Expr, label: &str) -> Option<Expr> {
    match &name.kind {
        _ if is_generated(&name, label) => None,
        ExprKind::Call(Function::Coalesce, names) => match names.as_slice() {
            [chosen, fallback] if is_generated(fallback, label) => Some(chosen.clone().commented(name.comments)),
            _ => Some(name),
        },
        _ => Some(name),
    }
}
