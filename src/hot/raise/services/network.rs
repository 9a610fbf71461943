//! Networks, subnets, ports and floating IPs.

use super::Draft;
use crate::catalog::neutron::FLOATING_IP_ASSOCIATION;
use crate::catalog::neutron_extensions::ROUTE;
use crate::catalog::nova::SERVER;
use crate::catalog::objects::PORT;
use crate::diagnostics::Code;
use crate::hot::raise::collections::{any, items, joined, single};
use crate::hot::raise::fields::{Fields, Properties, flag};
use crate::hot::raise::lookup::{Lookup, chain, follow};
use crate::hot::raise::scope::Scope;
use crate::hot::raise::simplify::simplify;
use crate::model::{Expr, ExprKind, Function, Reference, Resource, Type, Value};
use crate::raising::Raising;

pub fn net(_: &mut Scope, draft: &mut Draft) {
    for (argument, key) in [("external", "router:external"), ("transparent_vlan", "vlan_transparent")] {
        let value = flag(draft.fields.take(argument));
        draft.properties.add_spec(key, Some(value).filter(|value| value.as_bool() != Some(false)));
    }
}

pub fn provider_net(scope: &mut Scope, draft: &mut Draft) {
    let mut segment = draft.fields.block(scope, "segments");
    for name in ["network_type", "physical_network", "segmentation_id"] {
        draft.properties.set(name, segment.take(name));
    }
    segment.finish(scope, "a provider network");
}

pub fn subnet(scope: &mut Scope, draft: &mut Draft) {
    let (has_none, address) = (flag(draft.fields.take("no_gateway")), draft.fields.take_or_null("gateway_ip"));
    let comments = address.comments.clone();
    let gateway = whole_gateway(&has_none, &address).unwrap_or_else(|| {
        // Empty text asks the provider for the usual gateway, and Heat for none.
        let is_empty = scope.inputs.known(&address) == Value::from("");
        let address =
            if is_empty { address.clone().equals(Expr::text("")).choose(Expr::null(), address) } else { address };
        has_none.choose(Expr::text(""), address)
    });
    draft.properties.set("gateway_ip", gateway.commented(comments));
    let routes = draft.fields.take("host_routes").map(|routes| scope.read_blocks(routes, ROUTE, None, "host_routes"));
    draft.properties.set("host_routes", routes);
}

/// The one value that both arguments are made from, if it has Heat's meaning: empty for none, `auto` for the usual.
fn whole_gateway(has_none: &Expr, address: &Expr) -> Option<Expr> {
    let ExprKind::Conditional(test, _, value) = &address.kind else { return None };
    let is_word = Expr::call(Function::Contains, [Expr::list(["", "auto"].map(Expr::text)), Expr::clone(value)]);
    (**test == is_word && *has_none == value.clone().equals(Expr::text(""))).then(|| Expr::clone(value))
}

pub fn port(scope: &mut Scope, draft: &mut Draft) {
    let has_none = flag(draft.fields.take("no_security_groups"));
    let own = draft.fields.take("security_group_ids");
    let groups = match (own, draft.fields.take("group_associations")) {
        (own, Some(associations)) => {
            let own = has_none.choose(Expr::list([]), own.unwrap_or_else(|| Expr::list([Expr::text("default")])));
            associated_groups(scope, own, associations)
        }
        (Some(groups), None) => {
            let comments = groups.comments.clone();
            security_groups(scope, has_none, groups).commented(comments)
        }
        (None, None) => has_none.choose(Expr::list([]), Expr::null()),
    };
    draft.properties.set("security_groups", groups);
    binding(scope, &mut draft.fields, &mut draft.properties);
}

/// An empty list asks the provider for the default group, and Heat for none.
fn security_groups(scope: &mut Scope, has_none: Expr, groups: Expr) -> Expr {
    let is_empty = is_empty(&groups);
    let is_told_by_length = |part: &Expr| matches!(part.kind, ExprKind::Call(Function::Length, _));
    let same_inputs = |part: &Reference| groups.mentions(part);
    if has_none == is_empty || (has_none.descendants().any(is_told_by_length) && has_none.references().all(same_inputs))
    {
        return groups;
    }
    if scope.condition(&is_empty).is_none() {
        let cause = "if this list turns out empty, Heat gives the port no group, and not the default one";
        scope.note(Code::Handling, groups.span, cause);
        return has_none.choose(Expr::list([]), groups);
    }
    has_none.choose(Expr::list([]), is_empty.choose(Expr::null(), groups))
}

fn is_empty(list: &Expr) -> Expr {
    match &list.kind {
        _ if items(list).is_some() => any(list, &mut |_| Expr::bool(true)).negated(),
        ExprKind::Call(Function::Concat | Function::Distinct, lists) => {
            lists.iter().map(is_empty).fold(Expr::bool(true), Expr::and)
        }
        _ => list.clone().through(Function::Length).equals(Expr::integer(0)),
    }
}

/// An association adds its groups to those that the port has, unless it enforces them.
fn associated_groups(scope: &mut Scope, own: Expr, associations: Expr) -> Expr {
    let Some(associations) = items(&associations) else {
        let cause = "Heat needs a port's groups as one list, and these associations are computed";
        return scope.lose(Code::UnsupportedValue, associations.span, cause, "list the groups on the port");
    };
    associations.into_iter().fold(own, |before, association| {
        let mut fields = Fields::new(association.value);
        let groups = fields.take("security_group_ids").unwrap_or_else(|| Expr::list([]));
        let after = flag(fields.take("enforce")).choose(groups.clone(), joined([before.clone(), groups]));
        fields.finish(scope, "a port");
        association.condition.choose(after, before)
    })
}

pub fn binding(scope: &mut Scope, fields: &mut Fields, properties: &mut Properties) {
    let mut binding = fields.block(scope, "binding");
    properties.set("binding:vnic_type", binding.take("vnic_type"));
    let profile = binding.take("profile").map(|json| match &json.kind {
        ExprKind::Call(Function::JsonEncode, data) => single(Expr::list(data.clone())),
        _ => simplify(json.through(Function::JsonDecode)),
    });
    properties.add_spec("binding:profile", profile);
    properties.add_spec("binding:host_id", binding.take("host_id"));
    binding.finish(scope, "a port");
}

/// Names a port in the place of its server, where an attribute tells it. Heat's type for a server is deprecated.
pub fn associate_with_port(resource: &mut Resource, unlisted: &[Reference]) {
    let Some(ExprKind::Attribute(server, _)) = resource.body.get("instance_id").map(|id| &id.kind) else { return };
    let is_listed = server.root_reference().is_some_and(|own| {
        matches!(own, Reference::Resource(address) if address.type_name == SERVER) && !unlisted.contains(own)
    });
    let interfaces = Expr::clone(server).attribute("network");
    let first = interfaces.clone().index(Expr::integer(0));
    let interface = match resource.body.get("fixed_ip").map(|address| &address.kind) {
        None => first,
        Some(ExprKind::Attribute(nic, name))
            if name == "fixed_ip_v4" && matches!(&nic.kind, ExprKind::Index(all, _) if **all == interfaces) =>
        {
            Expr::clone(nic)
        }
        Some(_) => return,
    };
    if is_listed && resource.address.type_name == FLOATING_IP_ASSOCIATION {
        resource.body.remove("instance_id");
        resource.body.remove("fixed_ip");
        resource.body.set("port_id", interface.attribute("port_id").typed(Type::Text));
    }
}

/// Names the server in the place of its first port, where no attribute of Heat's tells that port.
pub fn associate_with_server(resource: &mut Resource, unlisted: &[Reference]) {
    let Some(port) = resource.body.get("port_id").filter(|_| resource.address.type_name == FLOATING_IP_ASSOCIATION)
    else {
        return;
    };
    let (start, path) = chain(port);
    let first_port = [Expr::text("network"), Expr::integer(0), Expr::text("port_id")];
    let server = match (Lookup::read_by(port), path.strip_suffix(&first_port)) {
        (Some((found, "id")), _) if found.type_name == PORT.resource && !found.has_other(&["device_id"]) => {
            found.get("device_id").cloned()
        }
        (_, Some(index)) if start.as_reference().is_some_and(|server| unlisted.contains(server)) => {
            Some(follow(start.clone(), index).attribute("id"))
        }
        _ => None,
    };
    if let Some(server) = server {
        resource.body.remove("port_id");
        resource.body.set("instance_id", server);
    }
}

pub fn nova_association(_: &mut Scope, draft: &mut Draft) {
    draft.copy("floating_ip", "floating_ip");
    draft.copy("instance_id", "server_id");
}
