//! Reads OpenStack's networks. A network, its subnet and the subnet's interface on a router are one neutral subnet.

use super::{INTERFACE, NETWORK, SUBNET};
use crate::cloud::draft::Draft;
use crate::cloud::kind::Kind;
use crate::cloud::{firewall, view};
use crate::diagnostics::Span;
use crate::model::{Expr, ExprKind, Mode, Repetition, Resource, Type};

pub fn router(draft: &mut Draft) {
    let translates = draft.take("enable_snat").is_none_or(|snat| snat.as_bool() != Some(false));
    if let Some(network) = draft.take("external_network_id").filter(|_| translates) {
        draft.set("outbound", Expr::bool(true).at(network.span));
    }
}

pub fn network(draft: &mut Draft) {
    let subnets = draft.module.referrers(SUBNET, "network_id", draft.source);
    let name = draft.take("name");
    draft.dissolve(subnets.first().copied());
    draft.export("name", name);
    match subnets.as_slice() {
        [] => {
            let cause =
                format!("{} has no network without a subnet, and this module gives this one none", draft.cloud());
            draft.lose(Span::NONE, cause, "declare the subnet beside the network");
        }
        [only] => draft.export("id", view::instance(only).attribute("network_id")),
        [..] => draft.note(Span::NONE, "each subnet of this network becomes a network of its own"),
    }
}

/// The resource of this type that `holder`'s argument names, one for each instance.
fn partner<'a>(draft: &Draft<'a, '_>, holder: &Resource, argument: &str, type_name: &str) -> Option<&'a Resource> {
    let found = draft.module.paired(holder, holder.body.get(argument)?)?;
    (found.address.type_name == type_name && found.address.mode == holder.address.mode).then_some(found)
}

pub fn subnet(draft: &mut Draft) {
    let network = partner(draft, draft.source, "network_id", NETWORK);
    if let Some(value) = draft.take("network_id").filter(|_| network.is_none()) {
        draft.out_of_view(&value, "a network");
    }
    match (draft.main.body.get("name"), network.and_then(|network| network.body.get("name"))) {
        (None, name) => draft.set("name", name.cloned()),
        (Some(own), Some(name)) if own != name => {
            draft.note(Span::NONE, "this subnet and its network become one, with the subnet's name")
        }
        (Some(_), _) => {}
    }
    let cidr = draft.main.body.get("cidr").cloned();
    let is_v6 = draft.take("ip_version").is_some_and(|version| version.as_integer() == Some(6));
    if is_v6 || cidr.is_none() {
        let cause = format!("a subnet on {} has an IPv4 range that is given as `cidr`", draft.cloud());
        draft.lose(Span::NONE, cause, "give it one");
    }
    let router = match draft.module.referrers(INTERFACE, "subnet_id", draft.source).as_slice() {
        [] => {
            let body = view::body([("name", draft.main.body.get("name").cloned()), ("cidr", cidr)]);
            Some(draft.add(&Kind::Router.type_name(), "", body).attribute("id"))
        }
        [only] => only.body.get("router_id").cloned(),
        [_, second, ..] => {
            draft.lose(
                second.span,
                format!("a subnet on {} belongs to one router", draft.cloud()),
                "remove all interfaces but one",
            );
            None
        }
    };
    draft.set("router", router);
}

pub fn interface(draft: &mut Draft) {
    let subnet = partner(draft, draft.source, "subnet_id", SUBNET);
    draft.dissolve(subnet);
    for name in ["router_id", "subnet_id"] {
        let value = draft.take(name);
        draft.export(name, value);
    }
    if subnet.is_none() {
        let cause = format!(
            "a subnet on {} is built inside its router, and this interface has no subnet of its own in this module",
            draft.cloud()
        );
        draft.lose(Span::NONE, cause, "declare the subnet beside it, and name it as `subnet_id`");
        draft.take("port_id");
    }
}

/// Neutron's default rules allow all that leaves.
pub fn group(draft: &mut Draft) {
    let deletes = draft.take("delete_default_rules").map_or(Expr::bool(false), |deletes| deletes.uncommented());
    draft.set("open_egress", deletes.negated());
}

pub fn existing_group(draft: &mut Draft) {
    draft.take("tenant_id");
    if let Some(name) = draft.main.body.get("firewall_name").and_then(Expr::as_text).map(str::to_owned) {
        draft.dissolve(None);
        let id = firewall::existing(draft, &name);
        draft.export("id", id);
    }
}

pub fn floating_ip(draft: &mut Draft) {
    draft.take("pool");
    let Some(port) = draft.take("port_id") else { return };
    let address = draft.own().attribute("address");
    let is_bound = match &port.kind {
        ExprKind::Conditional(test, then, _) if then.is_null() => Some(Expr::clone(test).negated()),
        ExprKind::Conditional(test, _, otherwise) if otherwise.is_null() => Some(Expr::clone(test)),
        _ => matches!(port.ty(), Type::Nullable(_)).then(|| port.clone().differs(Expr::null())),
    };
    let body = view::body([("address", Some(address)), ("port", Some(port.clone()))]);
    draft.export("port_id", port);
    if let Some(is_bound) = is_bound.filter(|_| draft.source.repetition == Repetition::Once) {
        let count = Repetition::Count(is_bound.choose(Expr::integer(1), Expr::integer(0)));
        draft.add_repeated(Mode::Managed, &Kind::Binding.type_name(), "", count, body);
        return;
    }
    let binding = draft.add(&Kind::Binding.type_name(), "", body);
    draft.export("fixed_ip", binding.attribute("private_address"));
}

pub fn balancer(draft: &mut Draft) {
    if let Some(network) = draft.take("vip_network_id").filter(|_| !draft.has("subnet_id")) {
        let subnet = draft.look_up(&Kind::Subnet.type_name(), view::body([("network_id", Some(network))]));
        draft.set("subnet_id", subnet.attribute("subnet_id"));
    }
}
