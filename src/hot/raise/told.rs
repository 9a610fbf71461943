//! Look-ups of what a resource of the template tells by itself, such as a port's subnet.

use super::lookup::Lookup;
use crate::catalog::neutron::FLOATING_IP;
use crate::catalog::objects::{NETWORK, PORT, SUBNET};
use crate::model::{Expr, ExprKind, Item, Module, Reference, Repetition, Resource};

/// The text fields that Heat's record of a subnet or a network shares with the provider's data source.
const SUBNET_FIELDS: [&str; 4] = ["name", "cidr", "gateway_ip", "network_id"];
const NETWORK_FIELDS: [&str; 3] = ["name", "description", "tenant_id"];

/// A look-up, one of its attributes, and the attribute of a resource that is the same. A port gains `subnets`,
/// `fixed_ips` and `network` for this, and a floating IP `floating_network_id`.
pub struct Told(Vec<(Expr, &'static str, Expr)>);

impl Told {
    /// Finds them while the look-ups still stand in the resources' arguments.
    pub fn find(module: &Module) -> Self {
        let resources = module.items.iter().filter_map(|item| match item {
            Item::Resource(resource) if resource.repetition == Repetition::Once => Some(resource),
            _ => None,
        });
        Self(resources.flat_map(told_by).collect())
    }

    /// Only outputs may read the resource instead: another resource would then wait for it, perhaps in a cycle.
    pub fn apply(&self, module: &mut Module) {
        let mut instead = |part: Expr| {
            let ExprKind::Attribute(found, name) = &part.kind else { return part };
            let told = self.0.iter().find(|(lookup, attribute, _)| *lookup == **found && attribute == name);
            told.map_or(part.clone(), |(.., value)| value.clone().at(part.span))
        };
        for output in &mut module.outputs {
            output.value = output.value.clone().rewrite(&mut instead);
        }
        if !module.items.iter().filter_map(Item::as_resource).any(|each| each.address.type_name == PORT.resource) {
            return;
        }
        for expr in module.expressions_mut() {
            *expr = std::mem::replace(expr, Expr::null()).rewrite(&mut |part| only_subnet(&part).unwrap_or(part));
        }
    }
}

/// The look-up of this type that the value is an attribute of.
fn lookup_behind<'a>(value: Option<&'a Expr>, type_name: &str) -> Option<&'a Expr> {
    let ExprKind::Attribute(found, _) = &value?.kind else { return None };
    (Lookup::of(found)?.type_name == type_name).then_some(found)
}

fn told_by(resource: &Resource) -> Vec<(Expr, &'static str, Expr)> {
    let own = Expr::from(Reference::Resource(resource.address.clone()));
    let network = |argument| lookup_behind(resource.body.get(argument), NETWORK.resource);
    let mut told = Vec::new();
    if resource.address.type_name == FLOATING_IP {
        told.extend(network("pool").map(|found| (found.clone(), "id", own.attribute("floating_network_id"))));
    } else if resource.address.type_name == PORT.resource {
        if let Some(found) = network("network_id") {
            told.push((found.clone(), "id", own.clone().attribute("network_id")));
            told.extend(
                NETWORK_FIELDS.map(|name| (found.clone(), name, own.clone().attribute("network").attribute(name))),
            );
        }
        let addresses = resource.body.get("fixed_ip").and_then(Expr::as_list).unwrap_or_default();
        for (place, address) in (0..).zip(addresses) {
            if let Some(found) = lookup_behind(address.entry("subnet_id").map(|entry| &entry.value), SUBNET.resource) {
                let names = SUBNET_FIELDS.into_iter().chain(["id"]);
                told.extend(names.map(|name| (found.clone(), name, of_subnet(&own, place, name))));
            }
        }
    }
    told
}

fn of_subnet(port: &Expr, place: i128, name: &str) -> Expr {
    let (list, field) = if name == "id" { ("fixed_ips", "subnet_id") } else { ("subnets", name) };
    port.clone().attribute(list).index(Expr::integer(place)).attribute(field)
}

/// The only subnet of a port's network is the port's.
fn only_subnet(expr: &Expr) -> Option<Expr> {
    let (found, name) = Lookup::read_by(expr).filter(|(_, name)| *name == "id" || SUBNET_FIELDS.contains(name))?;
    let ExprKind::Attribute(port, attribute) = &found.get("network_id")?.kind else { return None };
    let is_it = found.type_name == SUBNET.resource
        && !found.has_other(&["network_id"])
        && attribute == "network_id"
        && matches!(port.root_reference(), Some(Reference::Resource(address)) if address.type_name == PORT.resource);
    is_it.then(|| of_subnet(port, 0, name).at(expr.span))
}
