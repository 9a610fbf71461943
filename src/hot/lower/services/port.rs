//! Ports.

use super::Structure;
use crate::catalog::objects::{NETWORK, SECURITY_GROUP, SUBNET};
use crate::diagnostics::{Code, Diagnostic};
use crate::hot::lower::attributes::Query;
use crate::hot::lower::functions::branches;
use crate::hot::lower::name_or_id::Wanted;
use crate::hot::lower::properties::{Operand, Properties};
use crate::hot::lower::resource::Built;
use crate::hot::lower::scope::Scope;
use crate::hot::lower::table::Draft;
use crate::model::{Body, Expr, ExprKind, For, Function, Type};

pub const PORT: Structure = Structure { build, attribute };

fn build(scope: &mut Scope, draft: &mut Draft) {
    draft.write_until(scope, "security_groups");
    if let Some(given) = draft.properties.take_given(scope, "security_groups") {
        let null_is_absent = scope.frame.placeholder.is_some()
            || !matches!(&given.value, Operand::Written(value) if !crate::eval::may_be_removed(value));
        let groups = given.lower(scope);
        scope.refuse_config(&groups);
        // An empty list asks for no group in Heat, and for the default group in the provider.
        let is_empty = is_empty(&groups, null_is_absent);
        if is_empty.as_bool() != Some(true) {
            let ids = scope.resolve_list(&SECURITY_GROUP, Wanted::Id, groups);
            draft.set("security_group_ids", ids);
        }
        if is_empty.as_bool() != Some(false) {
            draft.set("no_security_groups", is_empty);
        }
    }
    draft.write_rest(scope);
    write_binding(scope, &mut draft.properties, &mut draft.resource.body);
}

fn is_empty(list: &Expr, null_is_absent: bool) -> Expr {
    let length = list.clone().uncommented().through(Function::Length);
    match (&list.kind, branches(list)) {
        (ExprKind::Null, _) => Expr::bool(!null_is_absent),
        (ExprKind::List(items), _) => Expr::bool(items.is_empty()),
        (ExprKind::Call(Function::Concat | Function::Distinct, lists), _) => {
            lists.iter().map(|list| is_empty(list, false)).fold(Expr::bool(true), Expr::and)
        }
        (_, Some((test, then, otherwise))) => {
            test.choose(is_empty(&then, null_is_absent), is_empty(&otherwise, null_is_absent))
        }
        _ if list.ty().may_be_null() => length.try_or(Expr::integer(null_is_absent.into())).equals(Expr::integer(0)),
        _ => length.equals(Expr::integer(0)),
    }
}

pub fn write_binding(scope: &mut Scope, properties: &mut Properties, body: &mut Body) {
    let Some(kind) = properties.take_rare(scope, "binding:vnic_type").filter(|kind| kind.as_text() != Some("normal"))
    else {
        return;
    };
    let loss =
        Diagnostic::loss(Code::UnsupportedValue, kind.span, "the provider does not know the vnic type smart-nic");
    scope.insist(
        kind.clone().differs(Expr::text("smart-nic")),
        "Must not be smart-nic.",
        loss.cure("choose another type"),
    );
    body.set_in("binding", "vnic_type", kind);
}

fn attribute(scope: &mut Scope, port: &Built, query: Query) -> Option<Expr> {
    let read = |name, ty| port.instance.clone().attribute(name).typed(ty);
    let addresses = read("all_fixed_ips", Type::list(Type::Text));
    let fields = |names: &[&str]| Type::object(names.iter().map(|name| ((*name).to_owned(), Type::Text)));
    let value = match (query.attribute, query.path) {
        ("fixed_ips", [index, field]) if field.as_text() == Some("ip_address") => {
            return Some(match index.as_integer() {
                Some(0) if port.resource.body.get("no_fixed_ip").is_none() => addresses.index(index.clone()),
                _ => scope.follow(addresses, std::slice::from_ref(index)),
            });
        }
        ("fixed_ips", [index, field]) if field.as_text() == Some("subnet_id") => {
            return Some(subnet(scope, port, index, query)?.attribute("id").typed(Type::Id));
        }
        ("fixed_ips", _) => {
            let subnet_id = match port.resource.body.blocks("fixed_ip").count() {
                0 | 1 => subnet(scope, port, &Expr::integer(0), query)?.attribute("id"),
                _ if port.resource.body.blocks("fixed_ip").any(|block| block.body.get("subnet_id").is_none()) => {
                    return None;
                }
                _ => read("fixed_ip", Type::Any).index(Expr::bound("position", Type::Number)).attribute("subnet_id"),
            };
            let index = (!subnet_id.is_closed()).then(|| "position".to_owned());
            let entry = Expr::object([
                ("subnet_id", subnet_id.typed(Type::Id)),
                ("ip_address", Expr::bound("address", Type::Text)),
            ]);
            For { index, ..For::list("address", addresses, entry) }.into()
        }
        ("subnets", [index, field, rest @ ..]) => {
            let field =
                field.as_text().filter(|field| ["id", "name", "cidr", "gateway_ip", "network_id"].contains(field))?;
            let value = subnet(scope, port, index, query)?.attribute(field).typed(Type::Text);
            return Some(scope.follow(value, rest));
        }
        ("network", [field]) => {
            let ty = match field.as_text()? {
                "id" => Type::Id,
                "name" | "description" | "tenant_id" => Type::Text,
                "mtu" => Type::Number,
                _ => return None,
            };
            let network = scope.find(&NETWORK, port.resource.body.get("network_id")?.clone().typed(Type::Id));
            return Some(network.attribute(field.as_text()?).typed(ty));
        }
        ("allowed_address_pairs", _) => {
            // Neutron fills in the port's own MAC address, and the provider shows what it was given.
            let pair = Expr::bound("pair", Type::Any);
            let mac = Expr::call(
                Function::Coalesce,
                [pair.clone().attribute("mac_address"), read("mac_address", Type::Text)],
            );
            let entry = Expr::object([("ip_address", pair.attribute("ip_address")), ("mac_address", mac)]);
            Expr::from(For::list(
                "pair",
                read("allowed_address_pairs", Type::Any),
                entry.typed(fields(&["ip_address", "mac_address"])),
            ))
        }
        ("dns_assignment", _) => read("dns_assignment", Type::list(Type::map(Type::Text))),
        (name @ ("device_id" | "device_owner"), _) if port.resource.body.get(name).is_some() => read(name, Type::Text),
        (name @ ("device_id" | "device_owner"), _) => {
            let cause = format!("Terraform reads a port's `{name}` before anything is attached to it");
            scope.inexact(query.span, cause, read(name, Type::Text))
        }
        _ => return None,
    };
    Some(scope.follow(value, query.path))
}

/// The subnet of the port's address at `index`.
fn subnet(scope: &mut Scope, port: &Built, index: &Expr, query: Query) -> Option<Expr> {
    let index = usize::try_from(index.as_integer()?).ok()?;
    let blocks: Vec<_> = port.resource.body.blocks("fixed_ip").collect();
    if blocks.iter().any(|block| block.dynamic.is_some()) {
        return None;
    }
    if let Some(id) =
        blocks.get(index).and_then(|block| block.body.get("subnet_id")).filter(|id| !id.ty().may_be_null())
    {
        return Some(scope.find(&SUBNET, id.clone().typed(Type::Id)));
    }
    if index > 0 {
        return None;
    }
    let cause = "the provider does not tell a port's subnet, so the result looks up the network's only one, and fails if it has more";
    scope.report(Diagnostic::note(Code::Handling, query.span, cause));
    let label = scope.frame.label.clone();
    Some(scope.lookup(SUBNET.resource, &label, vec![("network_id", port.instance.clone().attribute("network_id"))]))
}
