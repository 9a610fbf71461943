//! Subnets, rules, public addresses and a pool's members.

use crate::diagnostics::{Code, Span};
use crate::model::{Address, Expr, ExprKind, For, Function, Mode, Reference, Repetition, Resource, Type};
use crate::raising::Raising;
use crate::raising::checks::only_argument;
use crate::raising::collections::{bind, each};
use crate::raising::lookup::{Lookup, chain};
use crate::raising::simplify::amount;
use crate::tosca::raise::conversion::split_at_hyphen;
use crate::tosca::raise::fields::{Fields, Properties, spelt};
use crate::tosca::raise::node::guarded_count;
use crate::tosca::raise::parts::{SERVER, dotted};
use crate::tosca::raise::references::Reading;
use crate::tosca::raise::scope::Scope;
use crate::tosca::raise::table::Site;

pub fn name_servers(scope: &mut Scope, fields: &mut Fields) {
    let both: Vec<_> =
        ["primary_dns", "secondary_dns"].into_iter().filter_map(|name| fields.take(scope, name)).collect();
    if fields.peek("dns_list").is_none() {
        fields.take(scope, "dns_list");
        fields.put("dns_list", Expr::list(both));
    }
}

/// Whether it is a rule for IPv6, which no interface that AOS builds has.
pub fn is_idle(scope: &mut Scope, resource: &Resource) -> bool {
    let is_idle = resource.address.type_name == "huaweicloud_networking_secgroup_rule"
        && resource.body.get("ethertype").and_then(Expr::as_text) == Some("IPv6");
    if is_idle {
        scope.note(
            Code::Handling,
            resource.span,
            "the rule for IPv6 is left out, since AOS gives no server such an address",
        );
    }
    is_idle
}

pub fn default_rules(scope: &mut Scope) {
    let cause = "the provider keeps the rules that the cloud gives a new group; whether AOS does is not documented";
    scope.note(Code::Handling, Span::NONE, cause);
}

/// `ports` is one port or one range. A list of them needs a rule for each, and leaving it out would open all.
pub fn ports(scope: &mut Scope, fields: &mut Fields) {
    let denies = fields.peek("action").is_some_and(|action| action.as_text() != Some("allow"));
    for name in ["action", "remote_address_group_id"].into_iter().skip(usize::from(!denies)) {
        let Some(value) = fields.take(scope, name) else { continue };
        let cause = format!("AOS's rules have no `{name}`, and without it this one would let more through");
        scope.lose(Code::UnsupportedProperty, value.span, cause, "write rules that allow what is meant");
    }
    let Some(ports) = fields.take(scope, "ports") else { return };
    let is_number = ports.ty() == Type::Number
        || only_argument(Function::ToString, &ports).is_some_and(|it| it.ty() == Type::Number);
    let text = if is_number { Some(ports.clone()) } else { scope.settle(&ports).map(Expr::from) };
    let single = text.filter(|text| spelt(text).is_none_or(|text| !text.contains(',')));
    let (min, max) = single.map(|text| split_at_hyphen(&text).unwrap_or((text.clone(), text))).unwrap_or_else(|| {
        let gap = scope.lose(
            Code::UnsupportedValue,
            ports.span,
            "a rule in AOS has one range of ports",
            "write a rule for each range",
        );
        (gap.clone(), gap)
    });
    fields.put("port_range_min", min.at(ports.span));
    fields.put("port_range_max", max.at(ports.span));
}

/// The id of the address that a part of one of these types binds to the node. The provider takes the address itself.
pub fn bound_address(scope: &mut Scope, site: &Site, types: &[&str]) -> Option<Expr> {
    let parts: Vec<Fields> = types.iter().flat_map(|ty| scope.parts(&site.resource, ty, "public_ip")).collect();
    let mut ids = Vec::new();
    for mut part in parts {
        ids.extend(part.take(scope, "public_ip").map(|address| address_id(&address)));
        part.finish(scope, site.ty.name);
    }
    ids.iter().skip(1).for_each(|other| scope.drop_argument(other.span, "AOS gives a node one public address"));
    ids.into_iter().next()
}

fn address_id(address: &Expr) -> Expr {
    let (start, keys) = chain(address);
    let found = Lookup::of(start).and_then(|lookup| match (lookup.type_name, dotted(&keys)?.as_str()) {
        ("huaweicloud_vpc_eips", "eips.0.public_ip") => Some(lookup.get("ids")?.as_list()?.first()?.clone()),
        ("huaweicloud_vpc_eip", "public_ip") => Some(start.clone().attribute("id")),
        _ => None,
    });
    let built = Reading::of(address).filter(|read| read.is_of("huaweicloud_vpc_eip") && read.path == "address");
    let id = found.or(built.map(|read| with_path(read, "id"))).unwrap_or_else(|| {
        let address_type = Address::new(Mode::Data, "huaweicloud_vpc_eip", "address");
        match &address.kind {
            ExprKind::Conditional(test, then, otherwise) if otherwise.is_null() => {
                Expr::clone(test).choose(address_id(then), Expr::null())
            }
            _ => Lookup::value(&address_type, Expr::object([("public_ip", address.clone())])).attribute("id"),
        }
    });
    id.at(address.span)
}

fn with_path(read: Reading, attribute: &str) -> Expr {
    read.member.into_iter().fold(Expr::from(read.resource), Expr::index).attribute(attribute)
}

/// The server that a member's address belongs to.
fn server_id(address: &Expr) -> Option<Expr> {
    let (start, keys) = chain(address);
    match Lookup::of(start) {
        Some(lookup) if lookup.type_name == SERVER && dotted(&keys)? == "network.0.fixed_ip_v4" => {
            lookup.get("instance_id").cloned()
        }
        _ => Reading::of(address)
            .filter(|read| read.is_of(SERVER) && read.path == "access_ip_v4")
            .map(|read| with_path(read, "id")),
    }
}

/// The property that lists all the members of a group, and its value, if that is a whole list of the source's.
pub fn addresses(member: &Resource, count: &Expr) -> Option<(&'static str, Expr)> {
    let address = member.body.get("address")?;
    let (property, one) = server_id(address).map_or(("address", address.clone()), |id| ("serverId", id));
    let (index, turns) = (Expr::from(Reference::CountIndex), guarded_count(count).1);
    if Reading::of(&one).is_some_and(|read| read.member.as_ref() == Some(&index)) {
        let one = bind(one, &[(Reference::CountIndex, Expr::bound("index", Type::Number))]);
        return Some((property, For::list("index", amount(count).clone().through(Function::Range), one).into()));
    }
    let ExprKind::Index(list, key) = &one.kind else { return None };
    let written = list.as_list().and_then(|items| i128::try_from(items.len()).ok()).map(Expr::integer);
    let is_whole = written.as_ref() == Some(&turns) || only_argument(Function::Length, &turns) == Some(list);
    (**key == index && is_whole && list.is_closed()).then(|| (property, Expr::clone(list)))
}

pub fn members(scope: &mut Scope, site: &Site, fields: &mut Fields, properties: &mut Properties) {
    let Some(address) = fields.take(scope, "address") else { return };
    let group =
        if let Repetition::Count(count) = &site.resource.repetition { addresses(&site.resource, count) } else { None };
    let (mut property, mut list) = group.unwrap_or_else(|| ("address", Expr::list([address.clone()])));
    if property == "address" && list.as_list().is_some_and(|all| all.iter().all(|item| server_id(item).is_some())) {
        (property, list) = ("serverId", each(list, &mut |item| server_id(&item).unwrap_or(item)));
    }
    scope.set_said(site, property, Some(list.at(address.span)), properties);
}
