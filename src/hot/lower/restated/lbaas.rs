//! The pools and monitors of Neutron's LBaaS v1. A pool with its VIP is a load balancer, a listener and a pool in Octavia.

use super::{build, built_so_far, read, restated, same, value};
use crate::catalog::objects::SUBNET;
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::hot::lower::name_or_id::Wanted;
use crate::hot::lower::order::resource_named;
use crate::hot::lower::properties::{Operand, Properties};
use crate::hot::lower::resource::{Built, Offered, Subject};
use crate::hot::lower::scope::Scope;
use crate::hot::schema;
use crate::hot::template::{Definition, Resource};
use crate::model::{Expr, Type};

pub const POOL: &str = "OS::Neutron::Pool";
pub const MONITOR: &str = "OS::Neutron::HealthMonitor";
pub const MONITOR_ATTRIBUTES: [&str; 9] = [
    "admin_state_up",
    "delay",
    "expected_codes",
    "http_method",
    "max_retries",
    "tenant_id",
    "timeout",
    "type",
    "url_path",
];

/// Reports what a part of LBaaS v1 becomes, and gives `None` if the stand-in is withheld.
pub fn offer(scope: &mut Scope, span: Span, becomes: &str) -> Option<()> {
    let cause = format!("LBaaS v1 is gone from Neutron, and `{}` {becomes}", scope.frame.name);
    let loss = Diagnostic::loss(Code::UnsupportedType, span, cause).cure("use the OS::Octavia:: types");
    scope.offer(loss, StandIn::LbaasAsOctavia).then_some(())
}

pub fn pool(scope: &mut Scope, properties: &mut Properties, span: Span) -> Option<Subject> {
    let becomes = "would be a load balancer with a listener and a pool, which reaches its members from other addresses \
                   of the VIP's subnet than the VIP";
    offer(scope, span, becomes)?;
    let given = properties.take_given(scope, "vip")?;
    let mut vip = Properties::new(scope, &given.value, given.fields());
    vip.demand_required(scope);

    let subnet = properties.take(scope, "subnet")?;
    let vip_subnet = value(scope, &mut vip, "subnet").or_else(subnet.clone());
    let name = value(scope, &mut vip, "name").or_else(Expr::text(format!("{}.vip", scope.frame.name)));
    let mut values = same(scope, &mut vip, &["description", "admin_state_up"]);
    let address = value(scope, &mut vip, "address");
    values.extend([("name", name.clone()), ("vip_subnet", vip_subnet.clone()), ("vip_address", address)]);
    let balancer = build(scope, "OS::Octavia::LoadBalancer", values)?;

    let protocol = ("protocol", properties.take(scope, "protocol").unwrap_or_else(Expr::gap));
    let mut values = same(scope, &mut vip, &["protocol_port", "connection_limit"]);
    values.extend([("name", name), protocol.clone(), ("loadbalancer", read(&balancer, "id", Type::Id))]);
    let listener = build(scope, "OS::Octavia::Listener", values)?;

    let mut values = same(scope, properties, &["name", "description", "admin_state_up"]);
    values.extend(same(scope, &mut vip, &["session_persistence"]));
    let method = ("lb_algorithm", value(scope, properties, "lb_method"));
    values.extend([protocol, method, ("listener", read(&listener, "id", Type::Id))]);
    let pool = build(scope, "OS::Octavia::Pool", values)?;
    vip.finish(scope);
    watch(scope, properties, &pool);

    let subnet = match subnet == vip_subnet {
        true => read(&balancer, "vip_subnet_id", Type::Id),
        false => scope.resolve(&SUBNET, Wanted::Id, subnet),
    };
    let texts = ["name", "description", "protocol", "lb_method", "tenant_id"];
    let attributes = texts.map(|name| (name, read(&pool, name, Type::Text))).into_iter().chain([
        ("admin_state_up", read(&pool, "admin_state_up", Type::Bool)),
        ("subnet_id", subnet),
        ("vip", vip_attribute(&balancer, &listener, &pool)),
    ]);
    restated(read(&pool, "id", Type::Id), attributes)
}

fn vip_attribute(balancer: &Built, listener: &Built, pool: &Built) -> Expr {
    Expr::object([
        ("id", read(balancer, "id", Type::Id)),
        ("name", read(balancer, "name", Type::Text)),
        ("description", read(balancer, "description", Type::Text)),
        ("address", read(balancer, "vip_address", Type::Text)),
        ("port_id", read(balancer, "vip_port_id", Type::Id)),
        ("subnet_id", read(balancer, "vip_subnet_id", Type::Id)),
        ("admin_state_up", read(balancer, "admin_state_up", Type::Bool)),
        ("tenant_id", read(balancer, "tenant_id", Type::Text)),
        ("protocol", read(listener, "protocol", Type::Text)),
        ("protocol_port", read(listener, "protocol_port", Type::Number)),
        ("connection_limit", read(listener, "connection_limit", Type::Number)),
        ("pool_id", read(pool, "id", Type::Id)),
    ])
}

/// Builds the monitor that the pool lists. In Octavia a monitor belongs to one pool, and a pool has one monitor.
fn watch(scope: &mut Scope, properties: &mut Properties, pool: &Built) -> Option<()> {
    let given = properties.take_given_rare(scope, "monitors")?;
    let (Operand::Written(monitors) | Operand::Lowered(monitors)) = &given.value;
    let is_monitor = |found: &&Resource| found.definition.builtin_name() == Some(MONITOR);
    let template = scope.template;
    let monitor = match monitors.as_list() {
        Some([]) => return None,
        Some([only]) => resource_named(only).and_then(|name| template.resources.get(name)).filter(is_monitor),
        _ => None,
    };
    let Some(monitor) = monitor else {
        let cause = "a pool of Octavia has one monitor, which is built with it";
        scope.lose(Code::UnsupportedValue, given.span, cause, "list one monitor of this template, with `get_resource`");
        return None;
    };

    let mut fields = scope.properties_of(schema::former_type(MONITOR)?, &monitor.definition);
    let (kind, retries) = (value(scope, &mut fields, "type"), value(scope, &mut fields, "max_retries"));
    let mut values = same(scope, &mut fields, &["delay", "timeout", "admin_state_up"]);
    // LBaaS v1 ignored these in a monitor of another type, and Octavia refuses them.
    let is_http = kind.clone().equals(Expr::text("HTTP")).or(kind.clone().equals(Expr::text("HTTPS")));
    let request = same(scope, &mut fields, &["http_method", "url_path", "expected_codes"]);
    values.extend(request.into_iter().map(|(name, value)| (name, is_http.clone().choose(value, Expr::null()))));
    values.extend([("type", kind), ("max_retries", retries.clone()), ("pool", read(pool, "id", Type::Id))]);
    fields.finish(scope);
    let built = build(scope, "OS::Octavia::HealthMonitor", values)?;
    // LBaaS v1 counted the failures that take a member out, and Octavia's `max_retries` the successes that bring it back.
    built_so_far(scope, built.mapping.provider)
        .for_each(|monitor| monitor.body.set("max_retries_down", retries.clone()));
    Some(())
}

pub fn monitor(scope: &mut Scope, properties: &mut Properties, span: Span) -> Option<Subject> {
    let lists_it = |pool: &Definition| {
        let monitors = pool.properties.entry("monitors").filter(|_| pool.builtin_name() == Some(POOL));
        monitors
            .is_some_and(|list| list.value.descendants().any(|part| resource_named(part) == Some(&scope.frame.name)))
    };
    if !scope.template.resources.values().flat_map(Resource::definitions).any(lists_it) {
        let cause = "a monitor of Octavia belongs to a pool, and no pool of this template lists this one";
        scope.lose(Code::UnsupportedType, span, cause, "declare the monitor beside its pool, or remove it");
        return None;
    }
    offer(
        scope,
        span,
        "would be a monitor in each pool that lists it, and bring a member back after `max_retries` good checks",
    )?;
    // Each pool reads them.
    properties.take_all();
    Some(Subject::Offered(Offered::default()))
}
