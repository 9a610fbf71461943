//! Rewrites the types and arguments that provider 3.x dropped as those that took their place.

use crate::catalog::cinder::VOLUME;
use crate::catalog::neutron::{FLOATING_IP, FLOATING_IP_ASSOCIATION};
use crate::catalog::objects::{ROUTER, SECURITY_GROUP, SUBNET};
use crate::hot::raise::collections::each;
use crate::hot::raise::fields::Fields;
use crate::hot::raise::scope::{Scope, unused};
use crate::hot::raise::services::SENDS_ZERO;
use crate::maps::{HashMap, HashSet};
use crate::model::{Address, BodyItem, Expr, ExprKind, Function, Item, Mode, Module, Reference};

const OLD_GROUP: &str = "openstack_compute_secgroup_v2";

const TYPES: [(&str, &str); 6] = [
    (OLD_GROUP, SECURITY_GROUP.resource),
    ("openstack_compute_floatingip_v2", FLOATING_IP),
    ("openstack_compute_floatingip_associate_v2", FLOATING_IP_ASSOCIATION),
    ("openstack_blockstorage_volume_v1", VOLUME),
    ("openstack_blockstorage_volume_v2", VOLUME),
    ("template_cloudinit_config", "cloudinit_config"),
];

/// A type, an argument's old name, and its present one.
const ARGUMENTS: [(&str, &str, &str); 3] = [
    (ROUTER.resource, "external_gateway", "external_network_id"),
    (SUBNET.resource, "allocation_pools", "allocation_pool"),
    ("random_string", "number", "numeric"),
];

pub fn modernize(scope: &mut Scope, module: &mut Module) {
    let mut taken: HashSet<Reference> = module.items.iter().filter_map(Item::reference).collect();
    let mut renamed = HashMap::default();
    for item in &mut module.items {
        let Item::Resource(resource) = item else { continue };
        let old = resource.address.clone();
        if old.type_name == OLD_GROUP
            && let Some(rules) = resource.body.remove("rule")
        {
            resource.body.set("rule", each(rules, &mut |rule| nova_rule(scope, rule)));
        }
        for body_item in &mut resource.body.0 {
            if let BodyItem::Argument(argument) = body_item
                && let Some((.., new)) =
                    ARGUMENTS.iter().find(|(ty, name, _)| *ty == old.type_name && *name == argument.name)
            {
                argument.name = (*new).to_owned();
            }
        }
        let new_type = TYPES.iter().find(|(name, _)| *name == old.type_name).map_or(&*old.type_name, |(_, new)| new);
        // These two could be resources too, and then built nothing either.
        let mode = if ["cloudinit_config", "template_file"].contains(&new_type) { Mode::Data } else { old.mode };
        let mut new = Address::new(mode, new_type, &old.label);
        if new.type_name == "cloudinit_config"
            && let Some(parts) = resource.body.get("part").cloned()
        {
            resource.body.replace("part", each(parts, &mut as_document));
        }
        if new != old {
            let named = |label: &str| Reference::Resource(new.with_label(label));
            new = new.with_label(unused(&old.label, |label| taken.contains(&named(label))));
            taken.insert(Reference::Resource(new.clone()));
            resource.address = new.clone();
            renamed.insert(Reference::Resource(old), Reference::Resource(new));
        }
    }
    if renamed.is_empty() {
        return;
    }
    let rename = |expr: &mut Expr| {
        let mut moved = |part: Expr| match part.as_reference().and_then(|old| renamed.get(old)) {
            Some(new) => Expr { kind: ExprKind::Reference(new.clone()), ..part },
            None => part,
        };
        *expr = std::mem::replace(expr, Expr::null()).rewrite(&mut moved);
    };
    module.expressions_mut().for_each(rename);
    module.items.iter_mut().filter_map(Item::depends_on_mut).flatten().for_each(rename);
}

/// A part that is cloud-config by its type gets the heading by which a document is known. To YAML that is a comment.
fn as_document(part: Expr) -> Expr {
    let is_config = part.entry("content_type").is_some_and(|entry| entry.value.as_text() == Some("text/cloud-config"));
    part.map_parts(|value| match value.kind {
        ExprKind::Call(Function::YamlEncode, _) if is_config => Expr::template([Expr::text("#cloud-config\n"), value]),
        _ => value,
    })
}

/// One of Nova's rules with the arguments of Neutron's, as Nova passes it on.
fn nova_rule(scope: &mut Scope, rule: Expr) -> Expr {
    let mut fields = Fields::new(rule);
    let mut take = |name| fields.take(name).unwrap_or_else(Expr::null);
    let port = |port: Expr| {
        let port = port.through(Function::ToNumber);
        port.clone().equals(Expr::integer(-1)).choose(Expr::null(), port)
    };
    let (min, max, cidr) = (port(take("from_port")), port(take("to_port")), take("cidr"));
    let is_ipv6 = Expr::call(Function::StrContains, [cidr.clone().or_else(Expr::text("")), Expr::text(":")]);
    let is_own = take("self").through(Function::ToBool).or_else(Expr::bool(false));
    let rule = Expr::object([
        ("direction", Expr::text("ingress")),
        ("ethertype", is_ipv6.choose(Expr::text("IPv6"), Expr::text("IPv4"))),
        ("protocol", take("ip_protocol")),
        ("port_range_min", min),
        ("port_range_max", max),
        (SENDS_ZERO, Expr::bool(true)),
        ("remote_ip_prefix", cidr),
        ("remote_group_id", is_own.choose(Reference::SelfValue.into(), take("from_group_id"))),
    ]);
    fields.finish(scope, "a rule");
    rule
}
