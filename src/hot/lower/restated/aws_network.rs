//! The AWS types that are objects of Neutron: security groups, ports and floating IPs.

use super::{build, each_map, id, list_or_null, map_of, read, renamed, restated, value};
use crate::catalog::neutron::{FLOATING_IP, FLOATING_IP_ASSOCIATION};
use crate::catalog::objects::SUBNET;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hot::lower::properties::Properties;
use crate::hot::lower::resource::Subject;
use crate::hot::lower::scope::Scope;
use crate::hot::lower::services;
use crate::model::{BinaryOp, Expr, Function, Item, Reference, Resource, Type, Value};

pub fn security_group(scope: &mut Scope, properties: &mut Properties, _: Span) -> Option<Subject> {
    // Heat reads nothing from it.
    properties.take_given(scope, "VpcId");
    let mut values = renamed(scope, properties, &[("GroupDescription", "description")]);
    let mut rules = Vec::new();
    for (name, direction) in [("SecurityGroupIngress", "ingress"), ("SecurityGroupEgress", "egress")] {
        rules.extend(each_map(scope, properties, name, |scope, fields, comments| {
            rule(scope, fields, direction).commented(comments)
        }));
    }
    values.push(("rules", list_or_null(rules)));
    let group = build(scope, "OS::Neutron::SecurityGroup", values)?;
    restated(read(&group, "id", Type::Id), [])
}

fn rule(scope: &mut Scope, fields: &mut Properties, direction: &str) -> Expr {
    let (from, to) = (value(scope, fields, "FromPort"), value(scope, fields, "ToPort"));
    let (protocol, prefix) = (value(scope, fields, "IpProtocol"), value(scope, fields, "CidrIp"));
    if scope.known_values(&protocol).contains(&"-1".into()) {
        let cause = "Heat passes `-1` on, and Neutron has no such protocol";
        scope.lose(Code::UnsupportedValue, protocol.span, cause, "leave `IpProtocol` out for every protocol");
    }
    let has_ports = from.clone().differs(Expr::null()).or(to.clone().differs(Expr::null()));
    if has_ports.as_bool() == Some(false) && prefix.as_text().map_or(!prefix.is_null(), |text| !text.ends_with("/0")) {
        let cause =
            "Heat ignores `CidrIp` in a rule without ports, and so does the result: the rule is open to every address";
        scope.report(Diagnostic::warning(Code::NoEffect, prefix.span, cause).cure("add `FromPort` and `ToPort`"));
    }
    let prefix = has_ports.choose(prefix, Expr::null());

    // Heat passes either on as an id.
    let (by_id, by_name) = (id(scope, fields, "SourceSecurityGroupId"), id(scope, fields, "SourceSecurityGroupName"));
    let group = if by_name.is_null() { by_id } else { scope.is_set(&by_id).choose(by_id, by_name) };
    let has_group = scope.is_set(&group);
    let cause = "Neutron refuses a rule with both `CidrIp` and a group";
    let loss = Diagnostic::loss(Code::UnsupportedValue, group.span, cause).cure("write one rule for each");
    let has_both = has_group.clone().and(prefix.clone().differs(Expr::null()));
    scope.insist(has_both.negated(), "Must not be set in a rule with CidrIp.", loss);
    map_of(vec![
        ("direction", Expr::text(direction)),
        ("protocol", protocol),
        ("port_range_min", port(scope, from)),
        ("port_range_max", port(scope, to)),
        ("remote_ip_prefix", prefix),
        ("remote_mode", has_group.choose(Expr::text("remote_group_id"), Expr::null())),
        ("remote_group_id", group),
    ])
}

/// A negative port stands for any.
fn port(scope: &mut Scope, port: Expr) -> Expr {
    if let Some(number) = port.as_text().and_then(|text| text.trim().parse::<i128>().ok()) {
        return if number < 0 { Expr::null() } else { Expr::integer(number).at(port.span) };
    }
    if port.is_null() {
        return port;
    }
    let number =
        if *port.ty().non_null() == Type::Number { port.clone() } else { port.clone().through(Function::ToNumber) };
    let is_port = number.clone().or_else(Expr::integer(0)).binary(BinaryOp::GreaterOrEqual, Expr::integer(0));
    if scope.known_values(&is_port).contains(&Value::Bool(false)) {
        return is_port.choose(number, Expr::null());
    }
    let loss = Diagnostic::loss(Code::UnsupportedValue, port.span, "Heat takes a negative port for any port");
    scope.insist(is_port, "Must not be negative.", loss);
    port
}

pub fn interface(scope: &mut Scope, properties: &mut Properties, _: Span) -> Option<Subject> {
    // Heat does not pass it on.
    properties.take_given(scope, "Description");
    let subnet = id(scope, properties, "SubnetId");
    let network = scope.find(&SUBNET, subnet.clone()).attribute("network_id").typed(Type::Id);
    let address = value(scope, properties, "PrivateIpAddress");
    let address = map_of(vec![("subnet", subnet), ("ip_address", scope.unless_empty(address))]);
    let groups = value(scope, properties, "GroupSet");
    let values = vec![("network", network), ("security_groups", groups), ("fixed_ips", Expr::list([address]))];
    let port = build(scope, "OS::Neutron::Port", values)?;
    let first = read(&port, "all_fixed_ips", Type::list(Type::Text)).index(Expr::integer(0));
    restated(read(&port, "id", Type::Id), [("PrivateIpAddress", first)])
}

pub fn address(scope: &mut Scope, properties: &mut Properties, _: Span) -> Option<Subject> {
    // With Neutron, Heat does the same whatever it says.
    properties.take_given(scope, "Domain");
    let mut floating_ip = scope.new_resource(FLOATING_IP, &scope.frame.label);
    floating_ip.body.set("pool", services::only_external_network(scope));
    let instance = scope.frame.instances.current(Reference::Resource(floating_ip.address.clone()));
    scope.items.push(Item::Resource(floating_ip));
    let address = instance.clone().attribute("address").typed(Type::Text);

    let server = id(scope, properties, "InstanceId");
    let is_bound = scope.is_set(&server);
    if is_bound.as_bool() != Some(false) {
        let mut binding = scope.guarded(is_bound.clone(), |scope| binding(scope, address.clone(), server));
        binding.repetition = scope.frame.instances.only_if(is_bound).repetition();
        scope.items.push(Item::Resource(binding));
    }
    restated(address, [("AllocationId", instance.attribute("id").typed(Type::Id))])
}

fn binding(scope: &mut Scope, address: Expr, server: Expr) -> Resource {
    let mut association = scope.new_resource(FLOATING_IP_ASSOCIATION, &scope.frame.label);
    association.body.set("floating_ip", address);
    association.body.set("port_id", services::first_port(scope, server));
    association
}

pub fn association(scope: &mut Scope, properties: &mut Properties, _: Span) -> Option<Subject> {
    let [address, server] = ["EIP", "InstanceId"].map(|name| properties.take(scope, name).unwrap_or_else(Expr::gap));
    let binding = binding(scope, address, server);
    scope.items.push(Item::Resource(binding));
    restated(scope.physical_name(), [])
}
