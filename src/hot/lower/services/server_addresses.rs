//! A server's address attributes, rebuilt from the provider's list of interfaces.

use crate::catalog::neutron::{FLOATING_IP, FLOATING_IP_ASSOCIATION};
use crate::catalog::objects::PORT;
use crate::hot::lower::attributes::Query;
use crate::hot::lower::functions::Context;
use crate::hot::lower::name_or_id::owner;
use crate::hot::lower::resource::Built;
use crate::hot::lower::scope::Scope;
use crate::hot::template::{Definition, Resource};
use crate::model::{Block, Expr, ExprKind, For, Function, Item, Mode, Reference, Repetition, Type};

pub fn attribute(scope: &mut Scope, server: &Built, query: Query) -> Option<Expr> {
    let is_first = |index: &Expr| index.as_integer() == Some(0);
    match (query.attribute, query.path) {
        ("first_address", _) => Some(first_address(server)),
        ("networks", [network, index]) if is_first(index) => Some(on_network(server, network, "fixed_ip_v4")),
        ("networks", _) => {
            let all = networks(scope, server, query);
            Some(scope.follow(all, query.path))
        }
        ("addresses", [network, index, field]) if is_first(index) => match field.as_text()? {
            "addr" => Some(on_network(server, network, "fixed_ip_v4")),
            "OS-EXT-IPS-MAC:mac_addr" => Some(on_network(server, network, "mac")),
            "port" => Some(port_on_network(scope, server, network)),
            _ => None,
        },
        ("accessIPv4" | "accessIPv6", _) => {
            let cause =
                format!("the provider does not read Nova's `{}`, which most clouds leave empty", query.attribute);
            Some(scope.inexact(query.span, cause, Expr::text("")))
        }
        _ => None,
    }
}

/// Whether `external_id` names the server, so that the template says nothing of its interfaces.
fn is_external(server: &Built) -> bool {
    server.resource.address.mode == Mode::Data
}

fn interfaces(server: &Built) -> Expr {
    server.instance.clone().attribute("network").typed(Type::list(Type::map(Type::Text)))
}

fn nic(field: &str) -> Expr {
    Expr::bound("nic", Type::map(Type::Text)).attribute(field)
}

/// The block of a server that has one interface whatever the inputs.
fn only_interface(server: &Built) -> Option<&Block> {
    let mut blocks = server.resource.body.blocks("network");
    blocks.next().filter(|first| first.dynamic.is_none() && blocks.next().is_none())
}

/// The first address on the network whose name sorts last.
pub fn first_address(server: &Built) -> Expr {
    if only_interface(server).is_some()
        || (!is_external(server) && server.resource.body.blocks("network").next().is_none())
    {
        return server.instance.clone().attribute("access_ip_v4").typed(Type::Text);
    }
    let by_name = For { grouped: true, ..For::map("nic", interfaces(server), nic("name"), nic("fixed_ip_v4")) };
    Expr::from(by_name)
        .through(Function::Values)
        .through(Function::Reverse)
        .index(Expr::integer(0))
        .index(Expr::integer(0))
}

/// Whether the server's only interface is plainly on `network`.
fn is_only_network(server: &Built, network: &Expr) -> bool {
    let names = |block: &Block| {
        ["uuid", "name"].iter().filter_map(|name| block.body.get(name)).any(|value| match &value.kind {
            ExprKind::Conditional(_, then, _) => **then == *network,
            _ => value == network,
        })
    };
    only_interface(server).is_some_and(names)
}

fn is_on(network: &Expr) -> Expr {
    Expr::call(Function::Contains, [Expr::list([nic("name"), nic("uuid")]), network.clone()])
}

/// A field of the first interface on the network with this name or id, or null.
fn on_network(server: &Built, network: &Expr, field: &str) -> Expr {
    if is_only_network(server, network) {
        return interfaces(server).index(Expr::integer(0)).attribute(field);
    }
    let found = For::list("nic", interfaces(server), nic(field)).only_if(is_on(network));
    Expr::from(found).index(Expr::integer(0)).try_or(Expr::null())
}

fn port_on_network(scope: &mut Scope, server: &Built, network: &Expr) -> Expr {
    let has_port = |block: &Block| block.body.get("port").is_some_and(|port| !port.ty().may_be_null());
    let mut blocks = server.resource.body.blocks("network").peekable();
    if blocks.peek().is_some() && blocks.all(has_port) {
        return on_network(server, network, "port").typed(Type::Id);
    }
    let device = server.instance.clone().attribute("id");
    let arguments = vec![("device_id", device), ("mac_address", on_network(server, network, "mac"))];
    scope.lookup(PORT.resource, &scope.frame.label.clone(), arguments).attribute("id").typed(Type::Id)
}

/// All addresses, under each network's name and under its id.
fn networks(scope: &mut Scope, server: &Built, query: Query) -> Expr {
    let ipv6 = Expr::call(Function::Trim, [nic("fixed_ip_v6"), Expr::text("[]")]);
    let floating = floating_addresses(scope, server);
    let addresses = [nic("fixed_ip_v4"), ipv6].into_iter().chain(floating.clone().unwrap_or_default());
    let key = Expr::bound("network", Type::Text);
    let lists =
        For::list("nic", interfaces(server), Expr::list(addresses).through(Function::Compact)).only_if(is_on(&key));
    let keys = Expr::call(Function::Concat, ["name", "uuid"].map(|field| interfaces(server).splat(field)))
        .through(Function::Distinct);
    let all =
        For::map("network", keys, key, Expr::from(lists).through(Function::Flatten).typed(Type::list(Type::Text)));
    let all = scope.share(&format!("{}_networks", scope.frame.label), all.into());
    match floating {
        Some(_) => all,
        None => scope.inexact(
            query.span,
            "Heat lists a server's floating IPs too, and not all of them are in view here".to_owned(),
            all,
        ),
    }
}

/// For each floating IP that the stack binds, its address if it is bound to `nic`, and else nothing.
/// `None` if the stack may bind one elsewhere, or later.
fn floating_addresses(scope: &Scope, server: &Built) -> Option<Vec<Expr>> {
    let is_floating = |definition: &Definition| {
        definition.builtin_name().is_some_and(|name| name.contains("FloatingIP") || name.contains("::EIP"))
    };
    let binds = |resource: &Resource| resource.definitions().any(is_floating);
    let mut others = scope.bundle.templates().filter(|other| !std::ptr::eq(*other, scope.template));
    let is_pending = |(name, resource)| binds(resource) && !scope.handles.contains_key::<String>(name);
    if is_external(server)
        || others.any(|other| other.resources.values().any(binds))
        || scope.template.resources.iter().any(is_pending)
    {
        return None;
    }
    let mut addresses = Vec::new();
    for item in scope.template.resources.keys().filter_map(|name| scope.lowered.get(name)).flatten() {
        let Item::Resource(resource) = item else { continue };
        let address = match resource.address.type_name.as_str() {
            FLOATING_IP if resource.body.get("port_id").is_some() => "address",
            FLOATING_IP_ASSOCIATION => "floating_ip",
            _ => continue,
        };
        let binding = Expr::from(Reference::Resource(resource.address.clone()));
        let port = resource.body.get("port_id").filter(|_| resource.repetition == Repetition::Once)?;
        let is_looked_up = matches!(&port.kind, ExprKind::Attribute(found, _)
            if owner(found).is_some_and(|found| found.mode == Mode::Data));
        let is_bound = match &port.kind {
            ExprKind::Attribute(found, _) if is_looked_up => {
                nic("mac").equals(Expr::clone(found).attribute("mac_address"))
            }
            _ if server.resource.body.blocks("network").all(|block| block.body.get("port").is_none()) => continue,
            _ => nic("port").equals(binding.clone().attribute("port_id")),
        };
        addresses.push(is_bound.choose(binding.attribute(address), Expr::text("")));
    }
    Some(addresses)
}
