//! A server's network interfaces, with the ports that Heat makes for some of them by itself.

use super::{floating_ip, port};
use crate::catalog::neutron::{FLOATING_IP_ASSOCIATION, PORT_EXTRAS};
use crate::catalog::objects::{NETWORK, PORT, SECURITY_GROUP, SUBNET};
use crate::diagnostics::Code;
use crate::hot::lower::companions::Keys;
use crate::hot::lower::name_or_id::Wanted;
use crate::hot::lower::properties::{Given, Properties};
use crate::hot::lower::scope::Scope;
use crate::hot::lower::sequence::{Run, Segment};
use crate::hot::lower::table::Draft;
use crate::model::{BinaryOp, Body, BodyItem, Comments, Expr, ExprKind, Function, Item, Resource, Type, Value};

/// Also tells, on the way back to HOT, that the port can be left to Heat.
pub const HIDDEN_PORT_COMMENT: &str = "Heat makes this port by itself, since the server asks for more than a network.";

pub struct Networks {
    pub blocks: Vec<BodyItem>,
    /// Whether Nova may make a port. The server's security groups apply to no other.
    pub nova_makes_ports: bool,
}

/// A port of Heat's making, which exists where its condition holds.
struct HiddenPort {
    resource: Resource,
    segment: Segment,
    is_needed: Expr,
}

pub fn lower(scope: &mut Scope, draft: &mut Draft, groups: Option<&Expr>) -> Networks {
    let mut networks = Networks { blocks: Vec::new(), nova_makes_ports: false };
    let Some(given) = draft.properties.take_given(scope, "networks") else {
        return Networks { nova_makes_ports: true, ..networks };
    };
    let segments = scope.segments(&given);
    networks.nova_makes_ports =
        segments.iter().all(|segment| segment.condition.as_bool().is_none() || matches!(segment.run, Run::Each { .. }));
    let mut position = Expr::integer(0);
    for (place, segment) in segments.iter().enumerate() {
        if let Run::One(nic) = &segment.run
            && let Some(mode) = Properties::new(scope, nic, given.fields()).take_rare(scope, "allocate_network")
        {
            networks.nova_makes_ports = true;
            draft.set("network_mode", segment.condition.clone().choose(mode, Expr::null()));
            continue;
        }
        let hidden = hidden_port(scope, &given, segment, place, &position, groups);
        let block = scope.block("network", segment, given.fields(), |scope, nic| {
            let body = interface(scope, nic, hidden.as_ref());
            networks.nova_makes_ports |= body.get("port").is_none_or(|port| port.ty().may_be_null());
            draft.companions.extend(association(scope, nic, segment, place, &body));
            body
        });
        networks.blocks.push(block);
        scope.items.extend(hidden.map(|hidden| Item::Resource(hidden.resource)));
        let length = match &segment.run {
            Run::One(_) => segment.condition.clone().choose(Expr::integer(1), Expr::integer(0)),
            Run::Each { source, .. } => segment.source(source).through(Function::Length),
        };
        position = sum(position, length);
    }
    networks
}

fn sum(left: Expr, right: Expr) -> Expr {
    match (left.as_integer(), right.as_integer()) {
        (Some(left), Some(right)) => Expr::integer(left + right),
        (Some(0), None) => right,
        _ => left.binary(BinaryOp::Add, right),
    }
}

/// The condition that Heat makes a port for this interface, or that the provider needs one for an IPv6 address.
fn needs_port(scope: &mut Scope, nic: &mut Properties) -> Expr {
    let is_ipv6 = |known: &Value| known.as_text().is_some_and(|address| address.contains(':'));
    let has_ipv6 =
        nic.take_rare(scope, "fixed_ip").is_some_and(|address| scope.known_values(&address).iter().any(is_ipv6));
    let has_subnet = nic.take_rare(scope, "subnet").map_or(Expr::bool(false), |subnet| scope.is_set(&subnet));
    let has_extras = nic
        .take_rare(scope, "port_extra_properties")
        .is_some_and(|extras| extras.as_map().is_none_or(|extras| !extras.is_empty()));
    let wants_port = has_subnet.or(Expr::bool(has_extras || has_ipv6));
    if wants_port.as_bool() == Some(false) {
        return wants_port;
    }
    nic.take_rare(scope, "port").map_or(Expr::bool(false), |port| scope.is_set(&port)).negated().and(wants_port)
}

fn hidden_port(
    scope: &mut Scope,
    given: &Given,
    segment: &Segment,
    place: usize,
    position: &Expr,
    groups: Option<&Expr>,
) -> Option<HiddenPort> {
    let (_, is_needed) = scope.within("network", segment, |scope, nic| {
        let mut nic = Properties::new(scope, nic, given.fields());
        needs_port(scope, &mut nic)
    });
    if is_needed.as_bool() == Some(false) {
        return None;
    }
    if !is_needed.is_closed() && matches!(segment.run, Run::Each { .. }) {
        let cause = "Heat makes a port for only some items of this computed list, and Terraform cannot follow that";
        scope.lose(Code::UnsupportedValue, given.span, cause, "give every item a subnet, or none");
        return None;
    }
    let segment = Segment { condition: segment.condition.clone().and(is_needed.clone()), ..segment.clone() };
    let label = scope.names.claim(&format!("{}_port_{place}", scope.frame.label));
    let mut resource = scope.companion(PORT.resource, &label, &segment, Keys::Position, |scope, nic| {
        let mut nic = Properties::new(scope, nic, given.fields());
        let within = scope.frame.loops.last().map_or(Expr::integer(0), |each| each.key.clone());
        port_body(scope, &mut nic, sum(position.clone(), within), groups)
    });
    resource.comments = [HIDDEN_PORT_COMMENT.to_owned()].into();
    Some(HiddenPort { resource, segment, is_needed })
}

fn port_body(scope: &mut Scope, nic: &mut Properties, position: Expr, groups: Option<&Expr>) -> Body {
    let mut body = Body::default();
    // A member of a group has its index for a name.
    let server = scope.frame.instances.key().unwrap_or_else(|| Expr::text(&scope.frame.name));
    body.set("name", Expr::template([server, Expr::text("-port-"), position]));
    let subnet = nic.take_rare(scope, "subnet").unwrap_or_else(Expr::null);
    let network = nic.take_rare(scope, "network").unwrap_or_else(Expr::null);
    let network = if network.ty().may_be_null() || scope.known_values(&network).contains(&"".into()) {
        let of_subnet = scope.find(&SUBNET, subnet.clone()).attribute("network_id").typed(Type::Id);
        scope.resolve_optional(&NETWORK, Wanted::Id, network).or_else(of_subnet)
    } else {
        scope.resolve(&NETWORK, Wanted::Id, network)
    };
    body.set("network_id", network);
    if let Some(groups) = groups {
        body.set("security_group_ids", scope.resolve_list(&SECURITY_GROUP, Wanted::Id, groups.clone()));
    }
    if let Some(given) = nic.take_given(scope, "port_extra_properties") {
        let mut extras = Properties::new(scope, &given.value, given.fields());
        scope.write_rows(PORT_EXTRAS, &mut extras, &mut body);
        port::write_binding(scope, &mut extras, &mut body);
        extras.finish(scope);
    }
    let mut address = Body::default();
    let is_settled = scope.frame.guards.iter().any(|guard| guard.descendants().any(|part| *part == subnet));
    let resolve = if is_settled { Scope::resolve } else { Scope::resolve_optional };
    address.set("subnet_id", resolve(scope, &SUBNET, Wanted::Id, subnet));
    address.set("ip_address", nic.take_rare(scope, "fixed_ip").unwrap_or_else(Expr::null));
    if !address.0.is_empty() {
        body.add_block("fixed_ip", address);
    }
    body
}

fn interface(scope: &mut Scope, nic: &mut Properties, hidden: Option<&HiddenPort>) -> Body {
    let mut body = Body::default();
    for used_by_port in ["subnet", "port_extra_properties"] {
        if nic.has(scope, used_by_port) {
            nic.take_given(scope, used_by_port);
        }
    }
    let mut take = |scope: &mut Scope, name| nic.take(scope, name).unwrap_or_else(Expr::null);
    let (port, network, address) = (take(scope, "port"), take(scope, "network"), take(scope, "fixed_ip"));
    let resolve = if network.is_null() && hidden.is_none() && !port.ty().may_be_null() {
        Scope::resolve
    } else {
        Scope::resolve_optional
    };
    let mut port = resolve(scope, &PORT, Wanted::Id, port);
    if let Some(hidden) = hidden {
        let id = scope.companion_instance(&hidden.resource, &hidden.segment).attribute("id").typed(Type::Id);
        port = hidden.is_needed.clone().choose(id, port);
    }
    let has_no_port = match &port.kind {
        ExprKind::Conditional(has_port, then, otherwise) if otherwise.is_null() && !then.ty().may_be_null() => {
            has_port.clone().negated()
        }
        _ => port.clone().equals(Expr::null()),
    };
    if has_no_port.as_bool() != Some(false) && !network.is_null() {
        let comments = network.comments.clone();
        let network =
            scope.built_here(&NETWORK, &network).map_or(network, |built| built.attribute("id").typed(Type::Id));
        let is_id = scope.is_id(&NETWORK, &network);
        let only_if =
            |condition: Expr| has_no_port.clone().and(condition).choose(network.clone(), Expr::null()).uncommented();
        let (id, name) = (only_if(is_id.clone()), only_if(is_id.negated()));
        let (on_id, on_name) = if id.is_null() { (Comments::new(), comments) } else { (comments, Comments::new()) };
        body.set("uuid", id.commented(on_id));
        body.set("name", name.commented(on_name));
        body.set("fixed_ip_v4", has_no_port.choose(address, Expr::null()));
    }
    body.set("port", port);
    body
}

/// The association for an interface's `floating_ip`.
fn association(
    scope: &mut Scope,
    nic: &mut Properties,
    segment: &Segment,
    place: usize,
    interface: &Body,
) -> Option<Resource> {
    let id = nic.take_rare(scope, "floating_ip")?;
    let port = interface.get("port").cloned();
    let (Run::One(_), Some(port)) = (&segment.run, port) else {
        let cause = "a `floating_ip` can be converted only for an interface that is written out and has a port";
        scope.lose(Code::UnsupportedValue, id.span, cause, "use an OS::Neutron::FloatingIPAssociation");
        return None;
    };
    let mut body = Body::default();
    body.set("floating_ip", floating_ip::address_of(scope, id));
    body.set("port_id", port.uncommented());
    let label = scope.names.claim(&format!("{}_floating_ip_{place}", scope.frame.label));
    let segment = Segment { comments: Comments::new(), ..segment.clone() };
    Some(scope.companion(FLOATING_IP_ASSOCIATION, &label, &segment, Keys::Position, |_, _| body))
}
