//! A load balancer's public address, and a pool's members.

use crate::diagnostics::{Code, Diagnostic};
use crate::model::{Body, Expr, Function, Reference};
use crate::tosca::lower::element::{Draft, counterpart};
use crate::tosca::lower::reading::follow;
use crate::tosca::lower::scope::Scope;
use crate::tosca::schema::Kind;

const SERVER: &str = "ECS.CloudServer";

/// The provider binds an address, where AOS has its id.
pub fn public_address(scope: &mut Scope, draft: &mut Draft) {
    let Some(field) = draft.site.get("publicIpId") else { return };
    let is_node = scope.identified(&field.value, "VPC.EIP").is_some();
    let Some(value) = scope.property_reading(&draft.site, "publicIpId", Some(("VPC.EIP", "refIP")).filter(|_| is_node))
    else {
        return;
    };
    let is_wanted = match scope.identified(&field.value, "VPC.EIP") {
        Some((_, node)) => scope.is_built(node),
        None => scope.inputs.is_set(&value),
    };
    let (repetition, label) = (draft.repetition_if(is_wanted), draft.label().to_owned());
    let address = if is_node {
        value
    } else {
        let found = scope.look_up("huaweicloud_vpc_eips", &label, repetition.clone(), [("ids", Expr::list([value]))]);
        follow(counterpart(found, &repetition), "eips.0.public_ip")
    };
    let mut body = Body::default();
    body.set("public_ip", address);
    body.set("port_id", draft.own("vip_port_id"));
    draft.accompany("huaweicloud_vpc_eip_associate", &label, repetition, body);
}

/// One node has a member for each of its addresses or servers.
pub fn members(scope: &mut Scope, draft: &mut Draft) {
    let site = draft.site.clone();
    let servers = site.get("serverId").map(|field| &field.value);
    let are_nodes = servers.is_some_and(|servers| {
        let items = servers.as_list().unwrap_or(std::slice::from_ref(servers));
        items.iter().all(|item| scope.identified(item, SERVER).is_some())
    });
    let addresses = scope.property(&site, "address");
    let found = scope.property_reading(&site, "serverId", Some((SERVER, "privateIps")).filter(|_| are_nodes));
    if let Some(servers) = servers {
        scope
            .note(servers.span, "the provider takes an address, so the member is the server's first network interface");
    }
    let is_looked_up = found.is_some() && !are_nodes;
    let list = match (addresses, found) {
        (Some(addresses), Some(_)) => scope.gap(
            Diagnostic::error(
                Code::ConflictingProperties,
                addresses.span,
                "`address` and `serverId` exclude each other",
            )
            .cure("remove one of them"),
        ),
        (Some(list), None) | (None, Some(list)) => list,
        (None, None) => scope.ask(&site, "address", Kind::Text.list()),
    };
    let written = list.as_list().and_then(|items| i128::try_from(items.len()).ok());
    draft.repeat(written.map_or_else(|| list.clone().through(Function::Length), Expr::integer));
    let mut address = list.index(if written == Some(1) { Expr::integer(0) } else { Reference::CountIndex.into() });
    if is_looked_up {
        let repetition = &draft.resource.repetition;
        let server = scope.look_up(
            "huaweicloud_compute_instance",
            draft.label(),
            repetition.clone(),
            [("instance_id", address)],
        );
        address = follow(counterpart(server, repetition), "network.0.fixed_ip_v4");
    }
    draft.resource.body.set("address", address);
}
