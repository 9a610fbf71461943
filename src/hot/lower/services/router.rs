//! Routers, and the `OS::Neutron::RouterGateway` that is part of one in the provider.

use super::Structure;
use crate::catalog::objects::NETWORK;
use crate::diagnostics::{Code, Diagnostic};
use crate::hot::lower::attributes::Query;
use crate::hot::lower::name_or_id::Wanted;
use crate::hot::lower::order::resource_named;
use crate::hot::lower::resource::{Built, Subject};
use crate::hot::lower::scope::Scope;
use crate::hot::lower::table::Draft;
use crate::hot::schema::ResourceType;
use crate::hot::template::{Definition, Kind, Resource, Template};
use crate::model::{Expr, Type};

pub const ROUTER: Structure = Structure { build, attribute };

fn is_type(resource: &Resource, name: &str) -> bool {
    resource.definition.builtin_name() == Some(name)
}

/// The router of this template that a gateway belongs to.
fn router_of<'a>(template: &Template, gateway: &'a Definition) -> Option<&'a str> {
    let name = resource_named(&gateway.properties.entry("router_id")?.value)?;
    let router = template.resources.get(name)?;
    (is_type(router, "OS::Neutron::Router") && router.external_id.is_none()).then_some(name)
}

/// The gateways that are lowered as part of this resource.
pub fn folded_into<'a>(template: &'a Template, name: &str, resource: &Resource) -> Vec<&'a Resource> {
    if !is_type(resource, "OS::Neutron::Router") {
        return Vec::new();
    }
    let belongs = |other: &&Resource| {
        is_type(other, "OS::Neutron::RouterGateway") && router_of(template, &other.definition) == Some(name)
    };
    template.resources.values().filter(belongs).collect()
}

pub fn gateway(scope: &mut Scope, _: &'static ResourceType, definition: &Definition) -> Subject {
    if router_of(scope.template, definition).is_some() && scope.frame.instances.key().is_none() {
        return Subject::Nothing;
    }
    let cause = "the provider sets a gateway only on a router that it manages, and this router is not in the template";
    scope.lose(
        Code::UnsupportedType,
        definition.type_name.span,
        cause,
        "give `external_gateway_info` where the router is declared",
    );
    Subject::Missing
}

fn build(scope: &mut Scope, draft: &mut Draft) {
    draft.write_until(scope, "ha");
    if let Some(ha) = draft.take(scope, "ha") {
        draft.set("value_specs", Expr::object([("ha", ha)]));
    }
    draft.write_rest(scope);
    if let Some(state) = draft.resource.body.get("admin_state_up").cloned() {
        let cause = "the provider builds a router switched on, whatever `admin_state_up` says";
        let loss = Diagnostic::loss(Code::UnsupportedValue, state.span, cause).cure("leave the router switched on");
        scope.insist(state.differs(Expr::bool(false)), "Must be true.", loss);
    }

    let template = scope.template;
    let Some((name, router)) = template.resources.get_key_value(&scope.frame.name) else { return };
    for gateway in folded_into(template, name, router) {
        let Kind::Builtin(ty) = gateway.definition.kind else { continue };
        let condition = match &gateway.condition {
            Some(condition) if gateway.condition != router.condition => scope.expression(condition),
            _ => Expr::bool(true),
        };
        let network = scope.guarded(condition.clone(), |scope| {
            let network = scope.properties_of(ty, &gateway.definition).take(scope, "network")?;
            Some(scope.resolve(&NETWORK, Wanted::Id, network))
        });
        let before = draft.resource.body.remove("external_network_id").unwrap_or_else(Expr::null);
        let network = condition.choose(network.unwrap_or_else(Expr::null), before);
        draft.set("external_network_id", network.commented(gateway.comments.clone()));
    }
}

fn attribute(scope: &mut Scope, router: &Built, query: Query) -> Option<Expr> {
    if query.attribute != "external_gateway_info" {
        return None;
    }
    let Some(network) = router.resource.body.get("external_network_id") else { return Some(Expr::null()) };
    let read = |name, ty| router.instance.clone().attribute(name).typed(ty);
    let address = Type::object(["subnet_id", "ip_address"].map(|name| (name.to_owned(), Type::Text)));
    let info = Expr::object([
        ("network_id", read("external_network_id", Type::Id)),
        ("enable_snat", read("enable_snat", Type::Bool)),
        ("external_fixed_ips", read("external_fixed_ip", Type::list(address))),
    ]);
    let info = scope.follow(info, query.path);
    Some(network.clone().equals(Expr::null()).choose(Expr::null(), info))
}
