//! The attribute of Heat's that holds what an attribute of the provider's does.

use super::lookup::{chain, follow};
use super::name_or_id::is_place;
use super::scope::Scope;
use super::table::{attribute_type, mapping_of};
use crate::catalog::cinder::VOLUME;
use crate::catalog::neutron::{FLOATING_IP, FLOATING_IP_ASSOCIATION};
use crate::catalog::nova::SERVER;
use crate::catalog::objects::{PORT, ROUTER, SUBNET};
use crate::catalog::{Form, Mapping};
use crate::diagnostics::Span;
use crate::model::{Expr, ExprKind, For, Function, Item, Reference, Resource, Type};

const CONTAINER: &str = "openstack_keymanager_container_v1";
const SHARE: &str = "openstack_sharedfilesystem_share_v2";

/// A type, the provider's attribute, and the path to Heat's, which is null where the provider's text is empty.
const OPTIONAL_TEXTS: [(&str, &str, &[&str]); 6] = [
    (FLOATING_IP, "fixed_ip", &["fixed_ip_address"]),
    (FLOATING_IP, "port_id", &["port_id"]),
    (SUBNET.resource, "gateway_ip", &["gateway_ip"]),
    (ROUTER.resource, "external_network_id", &["external_gateway_info", "network_id"]),
    ("openstack_lb_listener_v2", "default_pool_id", &["default_pool_id"]),
    ("openstack_keymanager_secret_v1", "payload", &["decrypted_payload"]),
];

fn read(instance: &Expr, path: &[&str], ty: Type) -> Expr {
    path.iter().fold(instance.clone(), |value, name| value.attribute(name)).typed(ty)
}

fn texts_by_name() -> Type {
    Type::list(Type::map(Type::Text))
}

impl Scope<'_, '_> {
    /// What the path gives of this instance of the resource. `None` if Heat has nothing like it.
    pub fn attribute(&mut self, resource: &Resource, instance: &Expr, path: &[Expr]) -> Option<Expr> {
        let (name, rest) = path.split_first()?;
        let (name, type_name) = (name.as_text()?, resource.address.type_name.as_str());
        let mapping = mapping_of(resource);
        let own = match (type_name, name) {
            ("random_uuid", "result" | "id") if resource.body.0.is_empty() => Some(read(instance, &["id"], Type::Text)),
            (SERVER, _) => self.server_attribute(resource, instance, name, rest),
            _ if type_name == PORT.resource && name == "all_fixed_ips" => Some(fixed_ips(instance, rest)),
            _ => None,
        };
        own.or_else(|| {
            let listed = mapping.and_then(|mapping| listed(mapping, instance, name));
            let value = listed.or_else(|| structural(resource, instance, name));
            let value = value.or_else(|| self.random_attribute(resource, instance, name));
            let value = value.or_else(|| self.repeated_argument(resource, instance, name));
            let value = value.or_else(|| {
                let cause = format!("Heat's id for `{}` is not the provider's", resource.address.label);
                (name == "id").then(|| self.inexact(Span::NONE, cause, read(instance, &["id"], Type::Text)))
            });
            Some(follow(value?, rest))
        })
    }

    /// `split("/", resource.id)[1]`, where the provider's id starts with that of the parent.
    pub fn own_part_of_id(&self, expr: &Expr) -> Option<Expr> {
        let ExprKind::Index(pieces, place) = &expr.kind else { return None };
        let ExprKind::Call(Function::Split, arguments) = &pieces.kind else { return None };
        let [slash, id] = arguments.as_slice() else { return None };
        let Item::Resource(resource) = &**self.items.get(id.root_reference()?)? else { return None };
        let is_it = (slash.as_text(), place.as_integer()) == (Some("/"), Some(1))
            && chain(id).1.last()?.as_text() == Some("id")
            && mapping_of(resource)?.reference.form == Form::ChildId;
        is_it.then(|| id.clone().typed(Type::Text))
    }

    /// The provider gives an argument back as it got it. Heat may have been given a name in the place of an id.
    fn repeated_argument(&mut self, resource: &Resource, instance: &Expr, name: &str) -> Option<Expr> {
        let argument = resource.body.get(name).filter(|argument| !argument.is_null())?;
        let value = match &argument.kind {
            _ if !is_place(&resource.address.type_name, name) => argument.clone(),
            ExprKind::Attribute(object, id) if id == "id" && name.ends_with("_id") => Expr::clone(object).attribute(id),
            ExprKind::Attribute(object, _) if resource.address.type_name == FLOATING_IP_ASSOCIATION => {
                Expr::clone(object).attribute("address")
            }
            _ => return None,
        };
        // A block comes back with the fields that it was not given.
        let has_blocks = value.as_list().is_some_and(|items| items.iter().any(|item| item.as_map().is_some()));
        (!has_blocks).then(|| self.argument_of(instance, &value))
    }
}

fn listed(mapping: &Mapping, instance: &Expr, name: &str) -> Option<Expr> {
    // The provider's id for what Heat refers to by name is that name too.
    let is_reference = name == mapping.reference.provider || (name, mapping.reference.provider) == ("id", "name");
    if is_reference && matches!(mapping.reference.form, Form::Id | Form::Text) {
        return Some(read(instance, &["id"], Type::Text));
    }
    let row = mapping.attributes.iter().find(|row| row.provider == name)?;
    let as_type = |ty| read(instance, &[row.heat], ty);
    Some(match row.form {
        Form::OptionalText => as_type(Type::Text.or_null()).or_else(Expr::text("")),
        Form::NumberAsText => as_type(Type::Text).through(Function::ToNumber),
        Form::BoolAsText => as_type(Type::Text).equals(Expr::text("True")),
        Form::Block => Expr::list([as_type(Type::map(Type::Any))]),
        _ => as_type(attribute_type(mapping, name)?),
    })
}

fn structural(resource: &Resource, instance: &Expr, name: &str) -> Option<Expr> {
    let type_name = resource.address.type_name.as_str();
    if let Some((.., path)) = OPTIONAL_TEXTS.iter().find(|row| (row.0, row.1) == (type_name, name)) {
        let is_filled = match name {
            "gateway_ip" => resource.body.get("no_gateway").is_none(),
            _ => resource.body.get(name).or(resource.body.get("port_id")).is_some(),
        };
        let text = read(instance, path, if is_filled { Type::Text } else { Type::Text.or_null() });
        return Some(text.or_else(Expr::text("")));
    }
    let (path, ty): (&[&str], _) = match (type_name, name) {
        ("random_password" | "random_string", "result") | ("random_string", "id") => (&["value"], Type::Text),
        ("terraform_data", "output") => (&["value"], resource.body.get("input")?.ty()),
        ("openstack_compute_keypair_v2", "private_key") => (&["private_key"], Type::Text),
        (_, "device_id" | "device_owner") if type_name == PORT.resource => (&[name], Type::Text),
        (_, "dns_assignment" | "fixed_ips" | "subnets") if type_name == PORT.resource => (&[name], texts_by_name()),
        (_, "network") if type_name == PORT.resource => (&[name], Type::map(Type::Text)),
        (FLOATING_IP, "floating_network_id") => (&[name], Type::Text),
        ("openstack_sharedfilesystem_sharenetwork_v2", "ip_version" | "segmentation_id") => {
            return Some(read(instance, &[name], Type::Number.or_null()).or_else(Expr::integer(0)));
        }
        (_, "allocation_pool") if type_name == SUBNET.resource => (&["allocation_pools"], texts_by_name()),
        (_, "enable_snat") if type_name == ROUTER.resource => (&["external_gateway_info", name], Type::Bool),
        (_, "external_fixed_ip") if type_name == ROUTER.resource => {
            (&["external_gateway_info", "external_fixed_ips"], texts_by_name())
        }
        _ => return None,
    };
    Some(read(instance, path, ty))
}

/// Heat's attribute, for an expression that does nothing but make it from the provider's.
pub fn rebuilt(expr: &Expr) -> Option<Expr> {
    let is_of = |instance: &Expr, type_name| matches!(instance.root_reference(), Some(Reference::Resource(address)) if address.type_name == type_name);
    let all = *expr.parts().first()?;
    let ExprKind::Attribute(instance, name) = &all.kind else { return None };
    let ty = match (&expr.kind, name.as_str()) {
        (ExprKind::Splat(..), "export_locations") if is_of(instance, SHARE) && *expr == all.clone().splat("path") => {
            Type::list(Type::Text)
        }
        (ExprKind::For(each), "secret_refs") if is_of(instance, CONTAINER) => {
            let field = |name| Expr::bound(&each.item, Type::Any).attribute(name);
            let by_name = For::map(&each.item, all.clone(), field("name"), field("secret_ref"));
            (**each == by_name).then(|| Type::map(Type::Text))?
        }
        _ => return spelled_none(expr),
    };
    Some(all.clone().typed(ty))
}

/// Heat's attribute, for `coalesce(resource.attribute, "None")` where Heat spells a missing value so.
fn spelled_none(expr: &Expr) -> Option<Expr> {
    let ExprKind::Call(Function::Coalesce, choices) = &expr.kind else { return None };
    let [Expr { kind: ExprKind::Attribute(instance, name), .. }, none] = choices.as_slice() else { return None };
    let Reference::Resource(address) = instance.root_reference().filter(|_| none.as_text() == Some("None"))? else {
        return None;
    };
    let attribute = match (address.type_name.as_str(), name.as_str()) {
        (VOLUME, "snapshot_id") | (SHARE, "share_server_id") => name,
        (VOLUME, "source_vol_id") => "source_volid",
        _ => return None,
    };
    Some(read(instance, &[attribute], Type::Text))
}

/// The port's `fixed_ips`, for a loop that rebuilds them with the subnet of the first.
pub fn whole_fixed_ips(expr: &Expr) -> Option<Expr> {
    let ExprKind::For(each) = &expr.kind else { return None };
    let ExprKind::Attribute(port, name) = &each.source.kind else { return None };
    let all = Expr::clone(port).attribute("fixed_ips");
    let subnet = all.clone().index(Expr::integer(0)).attribute("subnet_id");
    let item = Expr::object([("subnet_id", subnet), ("ip_address", Expr::bound(&each.item, Type::Text))]);
    (name == "all_fixed_ips" && *expr == For::list(&each.item, each.source.clone(), item).into()).then_some(all)
}

fn fixed_ips(port: &Expr, path: &[Expr]) -> Expr {
    let all = read(port, &["fixed_ips"], texts_by_name());
    match path {
        [index] => all.index(index.clone()).attribute("ip_address"),
        _ => {
            let address = Expr::bound("fixed_ip", Type::map(Type::Text)).attribute("ip_address");
            follow(For::list("fixed_ip", all, address).into(), path)
        }
    }
}
