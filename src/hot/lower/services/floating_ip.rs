//! Floating IPs and their associations, Neutron's and Nova's. The provider has Neutron's alone.

use super::Structure;
use crate::catalog::neutron::FLOATING_IP;
use crate::catalog::objects::{NETWORK, PORT};
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::hot::lower::attributes::Query;
use crate::hot::lower::inputs::Supplied;
use crate::hot::lower::name_or_id::{Wanted, owner};
use crate::hot::lower::resource::Built;
use crate::hot::lower::scope::Scope;
use crate::hot::lower::table::{Draft, null_if_empty};
use crate::hot::template::Definition;
use crate::model::{Expr, ExprKind, Item, Type};

pub const NEUTRON: Structure = Structure { attribute, ..Structure::NONE };
pub const NEUTRON_ASSOCIATION: Structure = Structure { build: build_association, ..Structure::NONE };
pub const NOVA: Structure = Structure { build: build_nova, attribute };
pub const NOVA_ASSOCIATION: Structure = Structure { build: build_nova_association, ..Structure::NONE };

/// The address of the floating IP with this id.
pub fn address_of(scope: &mut Scope, id: Expr) -> Expr {
    if let ExprKind::Attribute(instance, _) = &id.kind
        && owner(instance).is_some_and(|address| address.type_name == FLOATING_IP)
    {
        return Expr::clone(instance).attribute("address").typed(Type::Text).commented(id.comments);
    }
    if id.has_gap() || id.is_null() || id.as_text() == Some("") {
        return id;
    }
    if let ExprKind::Conditional(test, then, otherwise) = id.kind {
        return test.choose(address_of(scope, *then), address_of(scope, *otherwise));
    }
    let cause = "the provider associates a floating IP by its address, and cannot look one up by its id";
    let loss = Diagnostic::loss(Code::NameOrId, id.span, cause).cure("declare the floating IP in the stack");
    let Some(parameter) = scope.inputs.parameter_of(&id) else {
        scope.report(loss);
        return Expr::gap().at(id.span);
    };
    if scope.is_root() {
        scope.report(loss.stand_in(StandIn::FloatingIpAddress));
    }
    scope.inputs.supply(Supplied::AddressOf(parameter))
}

fn build_association(scope: &mut Scope, draft: &mut Draft) {
    let id = draft.take(scope, "floatingip_id").unwrap_or_else(Expr::gap);
    draft.set("floating_ip", address_of(scope, id));
}

fn build_nova(scope: &mut Scope, draft: &mut Draft) {
    let pool = match draft.take(scope, "pool") {
        Some(pool) => scope.resolve(&NETWORK, Wanted::Name, pool),
        None => {
            let cause = "with no `pool`, the result takes the only external network, and fails if there are more";
            scope.report(Diagnostic::note(Code::Handling, Span::NONE, cause));
            only_external_network(scope)
        }
    };
    draft.set("pool", pool);
}

/// The name of the external network. The look-up fails if there are more.
pub fn only_external_network(scope: &mut Scope) -> Expr {
    scope.lookup(NETWORK.resource, "external", vec![("external", Expr::bool(true))]).attribute("name")
}

fn build_nova_association(scope: &mut Scope, draft: &mut Draft) {
    let id = draft.take(scope, "floating_ip").unwrap_or_else(Expr::gap);
    draft.set("floating_ip", address_of(scope, id));
    let server = draft.take(scope, "server_id").unwrap_or_else(Expr::gap);
    let port = first_port(scope, server);
    draft.set("port_id", port);
}

/// Heat binds the address to the server's first port.
pub fn first_port(scope: &mut Scope, server: Expr) -> Expr {
    let label = scope.lookup_label(&server);
    let mut arguments = vec![("device_id", server.clone())];
    if let ExprKind::Attribute(instance, _) = &server.kind
        && let Some(address) = owner(instance)
        && let Some(built) = scope.lowered.values().flatten().find_map(|item| match item {
            Item::Resource(resource) if resource.address == *address => Some(resource),
            _ => None,
        })
    {
        let first = Expr::clone(instance).attribute("network").index(Expr::integer(0));
        let nic = built.body.blocks("network").next().filter(|nic| nic.dynamic.is_none());
        match nic.and_then(|nic| nic.body.get("port")) {
            Some(port) if !port.ty().may_be_null() => return first.attribute("port").typed(Type::Id),
            _ => arguments.push(("mac_address", first.attribute("mac"))),
        }
    } else {
        let cause = "the result looks up the server's only port, and fails if it has more";
        scope.report(Diagnostic::note(Code::Handling, server.span, cause));
    }
    scope.lookup(PORT.resource, &label, arguments).attribute("id").typed(Type::Id)
}

fn attribute(scope: &mut Scope, floating_ip: &Built, query: Query) -> Option<Expr> {
    let body = &floating_ip.resource.body;
    let name = match query.attribute {
        "floating_network_id" | "pool" => {
            let pool = body.get("pool")?.clone();
            return Some(scope.resolve(&NETWORK, Wanted::Id, pool));
        }
        "fixed_ip_address" => "fixed_ip",
        "port_id" => "port_id",
        _ => return None,
    };
    let value = floating_ip.instance.clone().attribute(name).typed(Type::Text);
    Some(match body.get("port_id") {
        Some(port) if port.ty().may_be_null() => null_if_empty(value),
        Some(_) => value,
        None if !scope.bundle.definitions().any(associates) => null_if_empty(value),
        None => {
            let cause = format!("Terraform reads a floating IP's `{}` before it is associated", query.attribute);
            scope.inexact(query.span, cause, null_if_empty(value))
        }
    })
}

/// Whether this may bind a floating IP that another resource declares.
fn associates(definition: &Definition) -> bool {
    let names_one = |part: &Expr| part.entry("floating_ip").is_some();
    definition
        .builtin_name()
        .is_some_and(|name| name.ends_with("FloatingIPAssociation") || name == "AWS::EC2::EIPAssociation")
        || definition.properties.entry("networks").is_some_and(|networks| networks.value.descendants().any(names_one))
}
