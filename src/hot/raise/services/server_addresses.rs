//! A server's addresses. The provider lists them by interface, and Heat by network.

use std::rc::Rc;

use crate::catalog::nova::SERVER;
use crate::catalog::objects::PORT;
use crate::diagnostics::{Code, Span};
use crate::hot::raise::lookup::follow;
use crate::hot::raise::scope::Scope;
use crate::model::{Expr, ExprKind, Item, Module, Reference, Resource, Type};
use crate::raising::Raising;

fn interfaces(server: &Resource) -> Option<&[Expr]> {
    server.body.get("network")?.as_list()
}

fn field<'a>(nic: &'a Expr, name: &str) -> Option<&'a Expr> {
    nic.entry(name).map(|entry| &entry.value).filter(|value| !value.is_null())
}

/// The servers whose first interface names neither a network nor a port.
pub fn with_unlisted_interfaces(module: &Module) -> Vec<Reference> {
    let is_unlisted = |item: &&Item| match item {
        Item::Resource(server) if server.address.type_name == SERVER => interfaces(server)
            .and_then(<[Expr]>::first)
            .and_then(|nic| field(nic, "uuid").or(field(nic, "port")))
            .is_none(),
        _ => false,
    };
    module.items.iter().filter(is_unlisted).filter_map(Item::reference).collect()
}

impl Scope<'_, '_> {
    pub fn server_attribute(&mut self, server: &Resource, instance: &Expr, name: &str, path: &[Expr]) -> Option<Expr> {
        let read = |name, ty| follow(instance.clone().attribute(name).typed(ty), path);
        let has_several = server.body.get("network").is_some() && interfaces(server).is_none_or(|all| all.len() > 1);
        if name == "access_ip_v4" || path.last().and_then(Expr::as_text) == Some("fixed_ip_v4") {
            self.doubt_family();
        }
        match (name, path) {
            ("first_address", _) => Some(read(name, Type::Text)),
            ("networks", _) => Some(read(name, Type::map(Type::list(Type::Text)))),
            ("addresses", _) => Some(read(name, Type::map(Type::list(Type::map(Type::Text))))),
            ("all_metadata", _) => Some(follow(self.argument_of(instance, server.body.get("metadata")?), path)),
            ("access_ip_v4", _) if !has_several => Some(read("first_address", Type::Text)),
            ("access_ip_v4", _) => {
                let is_chosen = |nic: &Expr| field(nic, "access_network").and_then(Expr::as_bool) == Some(true);
                let place = interfaces(server)?.iter().position(is_chosen).unwrap_or_default();
                self.interface_field(server, instance, place, "fixed_ip_v4")
            }
            ("network", [place, name]) => {
                let (place, name) = (usize::try_from(place.as_integer()?).ok()?, name.as_text()?);
                let first = || instance.clone().attribute("first_address").typed(Type::Text);
                self.interface_field(server, instance, place, name)
                    .or_else(|| (name == "fixed_ip_v4" && !has_several).then(first))
            }
            _ => None,
        }
    }

    fn doubt_family(&mut self) {
        let is_ipv6 = |item: &Rc<Item>| match &**item {
            Item::Resource(subnet) => subnet.body.get("ip_version").and_then(Expr::as_integer) == Some(6),
            _ => false,
        };
        if self.items.values().any(is_ipv6) {
            let cause = "Heat gives an interface's first address, which may be IPv6 on a network that has both kinds";
            self.note(Code::Handling, Span::NONE, cause);
        }
    }

    fn interface_field(&mut self, server: &Resource, instance: &Expr, place: usize, name: &str) -> Option<Expr> {
        let all = interfaces(server)?;
        let nic = all.get(place)?;
        if let Some(port) = field(nic, "port") {
            let own = match &port.kind {
                ExprKind::Attribute(own, _) if matches!(own.root_reference(), Some(Reference::Resource(address)) if address.type_name == PORT.resource) => {
                    Some(Expr::clone(own))
                }
                _ => None,
            };
            let value = match name {
                "port" | "port_id" => port.clone(),
                "fixed_ip_v4" => own?.attribute("all_fixed_ips").index(Expr::integer(0)),
                "mac" => own?.attribute("mac_address"),
                "uuid" => own?.attribute("network_id"),
                _ => return None,
            };
            return Some(self.argument_of(instance, &value));
        }
        let network = field(nic, "uuid")?;
        let earlier = all.iter().take(place).filter(|other| field(other, "uuid") == Some(network)).count();
        let key = self.argument_of(instance, network);
        let on =
            |attribute| instance.clone().attribute(attribute).index(key.clone()).index(Expr::integer(earlier as i128));
        let value = match name {
            "fixed_ip_v4" => on("networks"),
            "mac" => on("addresses").attribute("OS-EXT-IPS-MAC:mac_addr"),
            "port" | "port_id" => on("addresses").attribute("port"),
            "uuid" if network.root_reference().is_some_and(|read| matches!(read, Reference::Resource(_))) => key,
            _ => return None,
        };
        Some(value.typed(Type::Text))
    }
}
