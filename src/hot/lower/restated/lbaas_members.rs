//! The members of a pool of LBaaS v1: one by one, as a list of servers, or as the instances of a group.

use super::lbaas::offer;
use super::{INSTANCE, INSTANCE_ADDRESS, build, id, read, restated, same, value};
use crate::catalog::objects::PORT;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hot::lower::companions::{Keys, words_for};
use crate::hot::lower::group::GROUP;
use crate::hot::lower::order::resource_named;
use crate::hot::lower::properties::{Given, Operand, Properties};
use crate::hot::lower::resource::Subject;
use crate::hot::lower::scaling;
use crate::hot::lower::scope::Scope;
use crate::hot::lower::sequence::Run;
use crate::hot::schema;
use crate::hot::template::{Definition, Resource, Template};
use crate::lowering::names::legal;
use crate::model::{Body, Expr, ExprKind, HeatFunction, Item, Type};

pub const LOAD_BALANCER: &str = "OS::Neutron::LoadBalancer";
pub const MEMBER: &str = "openstack_lb_member_v2";

pub fn member(scope: &mut Scope, properties: &mut Properties, span: Span) -> Option<Subject> {
    offer(scope, span, "would be a member of a pool of Octavia, so `pool_id` must name such a pool")?;
    let mut values = same(scope, properties, &["address", "protocol_port", "weight", "admin_state_up"]);
    values.push(("pool", id(scope, properties, "pool_id")));
    let member = build(scope, "OS::Octavia::PoolMember", values)?;
    let attributes = [
        ("address", Type::Text),
        ("admin_state_up", Type::Bool),
        ("pool_id", Type::Id),
        ("protocol_port", Type::Number),
        ("tenant_id", Type::Text),
        ("weight", Type::Number),
    ];
    restated(read(&member, "id", Type::Id), attributes.map(|(name, ty)| (name, read(&member, name, ty))))
}

fn member_body(pool: &Expr, address: Expr, port: &Expr) -> Body {
    let mut body = Body::default();
    body.set("pool_id", pool.clone());
    body.set("address", address);
    body.set("protocol_port", port.clone());
    body
}

/// Heat's `OS::Neutron::LoadBalancer` only adds servers to a pool, each by its first address.
pub fn load_balancer(scope: &mut Scope, properties: &mut Properties, span: Span) -> Option<Subject> {
    offer(scope, span, "would add its servers to a pool of Octavia, so `pool_id` must name such a pool")?;
    let (pool, port) = (id(scope, properties, "pool_id"), value(scope, properties, "protocol_port"));
    // It has no id of its own, so Heat gives its name.
    let subject = restated(Expr::text(&scope.frame.name), []);
    let Some(servers) = properties.take_given(scope, "members") else { return subject };
    let addresses = match &servers.value {
        Operand::Written(written) => addresses(scope.template, written),
        Operand::Lowered(_) => None,
    };
    let given = match &addresses {
        Some(addresses) => Given { value: Operand::Written(addresses.clone()), ..servers },
        None => {
            let cause = "the result looks up each member's only port, and fails for a server that has more";
            scope.report(Diagnostic::note(Code::Handling, servers.span, cause));
            servers
        }
    };
    for segment in scope.segments(&given) {
        let label = scope.frame.label.clone();
        let mut words = None;
        let mut member = scope.companion(MEMBER, &label, &segment, Keys::Content, |scope, item| {
            let item = scope.operand(item);
            words = words_for(&item);
            member_body(&pool, if addresses.is_some() { item } else { address_by_id(scope, item) }, &port)
        });
        if let Run::Each { source, .. } = &segment.run {
            words = words_for(scope.known.behind(source));
        }
        // By the server and not by its position, so that adding one replaces no other.
        member.address = member
            .address
            .with_label(scope.names.claim(&legal(&format!("{label}_{}", words.as_deref().unwrap_or("member")))));
        scope.items.push(Item::Resource(member));
    }
    subject
}

fn address_by_id(scope: &mut Scope, server: Expr) -> Expr {
    let label = scope.lookup_label(&server);
    let port = scope.lookup(PORT.resource, &label, vec![("device_id", server)]);
    port.attribute("all_fixed_ips").typed(Type::list(Type::Text)).index(Expr::integer(0))
}

/// The attribute that gives a server's first address.
fn address_attribute(server: &Definition) -> Option<&'static str> {
    match server.builtin_name()? {
        "OS::Nova::Server" => Some("first_address"),
        INSTANCE => Some(INSTANCE_ADDRESS),
        _ => None,
    }
}

/// A list of servers' ids as the list of their addresses, if the template declares each as a server.
fn addresses(template: &Template, ids: &Expr) -> Option<Expr> {
    let all = |parts: &[Expr]| parts.iter().map(|part| addresses(template, part)).collect::<Option<Vec<_>>>();
    let get_attr =
        |path: &[&str]| ExprKind::Heat(HeatFunction::GetAttr, path.iter().copied().map(Expr::text).collect());
    let kind = match &ids.kind {
        ExprKind::Null => ExprKind::Null,
        ExprKind::List(items) => ExprKind::List(all(items)?),
        ExprKind::Heat(HeatFunction::ListConcat, lists) => ExprKind::Heat(HeatFunction::ListConcat, all(lists)?),
        ExprKind::Heat(HeatFunction::If, arguments) => {
            let (condition, branches) = arguments.split_first()?;
            ExprKind::Heat(HeatFunction::If, [vec![condition.clone()], all(branches)?].concat())
        }
        ExprKind::Heat(HeatFunction::GetAttr, path) => {
            let [name, refs] = path.as_slice() else { return None };
            let name = name.as_text().filter(|_| refs.as_text() == Some("refs"))?;
            let group = &template.resources.get(name)?.definition;
            let attribute = address_attribute(group.member.as_deref()?)?;
            match group.builtin_name()? {
                GROUP => get_attr(&[name, attribute]),
                scaling::NATIVE_GROUP => get_attr(&[name, "outputs_list", attribute]),
                _ => return None,
            }
        }
        _ => {
            let name = resource_named(ids)?;
            get_attr(&[name, address_attribute(&template.resources.get(name)?.definition)?])
        }
    };
    Some(Expr { kind, ..ids.clone() })
}

/// Adds the member in hand of a group to the pool of each load balancer in the group's `LoadBalancerNames`.
pub fn join_load_balancers(scope: &mut Scope, group: &Definition, instance: &Subject) {
    let Some(names) = group.properties.entry(scaling::LOAD_BALANCERS).filter(|names| !names.value.is_null()) else {
        return;
    };
    let (Subject::Offered(instance), Some(ty)) = (instance, schema::former_type(LOAD_BALANCER)) else { return };
    let template = scope.template;
    let is_empty_balancer = |(_, found): &(&String, &Resource)| {
        found.definition.builtin_name() == Some(LOAD_BALANCER) && found.definition.properties.entry("members").is_none()
    };
    for name in names.value.as_list().unwrap_or(std::slice::from_ref(&names.value)) {
        let found = resource_named(name).and_then(|name| template.resources.get_key_value(name));
        let Some((name, balancer)) = found.filter(is_empty_balancer) else {
            let cause = format!("a group can join only an {LOAD_BALANCER} of its template that lists no `members`");
            scope.lose(Code::UnsupportedValue, name.span, cause, "name such a load balancer with `get_resource`");
            continue;
        };
        let mut properties = scope.properties_of(ty, &balancer.definition);
        let (pool, port) = (id(scope, &mut properties, "pool_id"), value(scope, &mut properties, "protocol_port"));
        let label = scope.names.claim(&legal(&format!("{name}_{}", scope.frame.label)));
        let address = instance.attribute(INSTANCE_ADDRESS, &[]).unwrap_or_else(Expr::gap);
        let mut member = scope.new_resource(MEMBER, &label);
        member.body = member_body(&pool, address, &port);
        scope.items.push(Item::Resource(member));
    }
}
