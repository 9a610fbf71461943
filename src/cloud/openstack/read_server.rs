//! Reads OpenStack's servers. Other clouds make a server's ports with it, so a port becomes a part of its server.

use super::{GROUP, PORT, SERVER, SUBNET};
use crate::cloud::draft::{Draft, take};
use crate::cloud::kind::Kind;
use crate::cloud::{firewall, view};
use crate::diagnostics::Span;
use crate::model::{Body, Expr, ExprKind, For, Function, Mode, Reference, Repetition, Resource, Type};

struct Interface {
    network: Option<Expr>,
    address: Option<Expr>,
    groups: Expr,
}

/// Takes these from a port's arguments.
fn interface_of(draft: &mut Draft, port: &mut Body) -> Interface {
    let mut network = take(port, "network_id");
    let mut addresses = draft.blocks_from(port, "fixed_ip").into_iter();
    let mut first = addresses.next().unwrap_or_default();
    if addresses.next().is_some() {
        draft.drop_argument(
            Span::NONE,
            format!("an interface on {} has one address, so only the first carries over", draft.cloud()),
        );
    }
    match take(&mut first, "subnet_id").map(|id| (view::owner(&id, SUBNET), id.span)) {
        Some((Some(subnet), _)) => network = Some(subnet.attribute("network_id")),
        Some((None, span)) => {
            draft.note(span, format!("a network on {} has one subnet, so the network alone is named", draft.cloud()))
        }
        None => {}
    }
    let listed = take(port, "security_group_ids");
    let groups = match take(port, "no_security_groups").filter(|none| none.as_bool() != Some(false)) {
        Some(none) if none.as_bool() == Some(true) => Expr::list([firewall::closed(draft)]),
        Some(none) => {
            let none = if none.ty().may_be_null() { none.equals(Expr::bool(true)) } else { none };
            none.choose(Expr::list([firewall::closed(draft)]), firewall::or_default(draft, listed))
        }
        None => firewall::or_default(draft, listed),
    };
    Interface { network, address: take(&mut first, "ip_address"), groups }
}

/// The port that a server's `network` block names, if no other instance shares it.
fn own_port<'a>(draft: &Draft<'a, '_>, server: &Resource, nic: &Body) -> Option<&'a Resource> {
    let port = draft.module.paired(server, nic.get("port")?)?;
    (port.address.type_name == PORT && port.address.mode == Mode::Managed).then_some(port)
}

pub fn port(draft: &mut Draft) {
    let mut left = std::mem::take(&mut draft.left);
    let Interface { network, address, groups } = interface_of(draft, &mut left);
    draft.left = left;
    let host = draft.module.readers(SERVER, draft.source).into_iter().find_map(|server| {
        let is_this = |port: &Resource| port.address == draft.source.address;
        let place =
            server.body.blocks("network").position(|nic| own_port(draft, server, &nic.body).is_some_and(is_this))?;
        Some((server, place))
    });
    let Some((server, place)) = host else {
        draft.set("network_id", network);
        draft.set("address", address);
        draft.set("firewalls", groups);
        return draft.export("all_fixed_ips", Expr::list([draft.own().attribute("address")]));
    };
    let name = draft.main.body.get("name").cloned();
    draft.dissolve(Some(server));
    if draft.source.span != server.span {
        draft.note(Span::NONE, format!("{} makes this port with its server, and gives it no name", draft.cloud()));
    }
    let nic = view::instance(server).attribute("network").index(Expr::integer(place as i128));
    let address = address.filter(|address| !address.ty().may_be_null()).unwrap_or(nic.clone().attribute("fixed_ip_v4"));
    draft.export("id", nic.clone().attribute("port"));
    draft.export("mac_address", nic.attribute("mac"));
    draft.export("all_fixed_ips", Expr::list([address]));
    draft.export("network_id", network);
    draft.export("name", name);
}

/// The interface of the server that has this id, if it has just one.
fn only_interface(draft: &mut Draft, id: Option<Expr>) -> Option<Expr> {
    let id = id.unwrap_or_else(Expr::null);
    let has_one = draft.module.target(&id).is_some_and(|server| server.body.blocks("network").count() == 1);
    let server = view::owner(&id, SERVER).filter(|_| has_one);
    if server.is_none() {
        let cause = "to change cloud, this must name a server of the same module that has one interface";
        draft.lose(id.span, cause, "declare the port, and name that");
    }
    Some(server?.attribute("network").index(Expr::integer(0)))
}

pub fn existing_port(draft: &mut Draft) {
    draft.dissolve(None);
    let nic = only_interface(draft, draft.source.body.get("device_id").cloned());
    let read = |name| nic.clone().map_or(Expr::null(), |nic| nic.attribute(name));
    for (name, own) in [("id", "port"), ("port_id", "port"), ("network_id", "uuid"), ("mac_address", "mac")] {
        draft.export(name, read(own));
    }
    draft.export("all_fixed_ips", Expr::list([read("fixed_ip_v4")]));
}

pub fn association(draft: &mut Draft) {
    let id = draft.take("instance_id");
    // With one interface, it can only name that one's address.
    draft.take("fixed_ip");
    let nic = only_interface(draft, id);
    draft.set("port", nic.map(|nic| nic.attribute("port")));
}

pub fn server(draft: &mut Draft) {
    if let Some(id) = draft.take("flavor_id") {
        let flavor = draft
            .main
            .body
            .remove("flavor")
            .into_iter()
            .fold(id, |id, name| Expr::call(Function::Coalesce, [id, name]));
        draft.set("flavor", flavor);
    }
    for mut hints in draft.take_blocks("scheduler_hints") {
        draft.set("server_group", take(&mut hints, "group"));
        draft.drop_rest(hints);
    }
    interfaces(draft);
    for device in draft.take_blocks("block_device") {
        disk(draft, device);
    }
}

fn interfaces(draft: &mut Draft) {
    let named = draft.take("security_groups");
    let mut by_name = None;
    let (mut groups, mut exported) = (Vec::new(), Vec::new());
    let mut nics = draft.take_blocks("network");
    if nics.is_empty() {
        nics.push(view::body([("uuid", Some(draft.default_network()))]));
    }
    for (place, mut nic) in nics.into_iter().enumerate() {
        let name = take(&mut nic, "name");
        let interface = match (own_port(draft, draft.source, &nic), take(&mut nic, "port")) {
            (Some(port), _) => {
                take(&mut nic, "uuid");
                draft.main.depends_on.extend(port.depends_on.iter().cloned());
                interface_of(draft, &mut port.body.clone())
            }
            (None, Some(port)) => {
                draft.out_of_view(&port, "a port");
                continue;
            }
            (None, None) => {
                let id = take(&mut nic, "uuid");
                let filters = view::body([("network_id", id.clone()), ("name", name.clone())]);
                let found =
                    name.as_ref().map(|_| draft.look_up(&Kind::Subnet.type_name(), filters).attribute("network_id"));
                let groups = by_name.get_or_insert_with(|| groups_by_name(draft, named.clone())).clone();
                Interface { network: found.or(id), address: take(&mut nic, "fixed_ip_v4"), groups }
            }
        };
        if let Some(chosen) = take(&mut nic, "access_network").filter(|chosen| chosen.as_bool() != Some(false)) {
            let address =
                chosen.choose(view::nic_field(&draft.own(), place, "address"), draft.own().attribute("address"));
            draft.export("access_ip_v4", address);
        }
        draft.drop_rest(nic);
        let read = |field| view::nic_field(&draft.own(), place, field);
        let owner = interface
            .network
            .as_ref()
            .and_then(|id| if let ExprKind::Attribute(owner, _) = &id.kind { Some(owner) } else { None });
        let name =
            owner.filter(|owner| view::address_in(owner).is_some()).map(|owner| Expr::clone(owner).attribute("name"));
        exported.push(Expr::object([
            ("name", name.unwrap_or_else(Expr::gap)),
            ("uuid", read("network_id")),
            ("port", read("port")),
            ("fixed_ip_v4", read("address")),
            ("fixed_ip_v6", read("address_v6")),
            ("mac", read("mac")),
        ]));
        draft
            .main
            .body
            .add_block("nic", view::body([("network_id", interface.network), ("address", interface.address)]));
        groups.push(interface.groups);
    }
    if let Some(named) = named.filter(|named| by_name.is_none() && !named.is_blank()) {
        draft.note(named.span, "these groups are left out: a server that is given ports has the groups of its ports");
    }
    groups.dedup();
    if groups.len() > 1 {
        let cause = format!(
            "this server's interfaces have different security groups, and {} gives them all the same",
            draft.cloud()
        );
        draft.lose(Span::NONE, cause, "give them the same groups, or attach the further interfaces by hand");
    }
    draft.set("firewalls", groups.into_iter().next());
    draft.export("network", Expr::list(exported));
}

/// A server names its groups, and the other clouds take ids.
fn groups_by_name(draft: &mut Draft, names: Option<Expr>) -> Expr {
    let group = Kind::Firewall.type_name();
    let ids = names.map(|names| {
        let Some(names) = names.as_list() else {
            let all = names.through(Function::ToSet);
            if !all.is_closed() {
                draft.lose(Span::NONE, "each instance computes its own list of security groups", "write the list out");
                return Expr::gap();
            }
            let body = view::body([("firewall_name", Some(Reference::EachKey.into()))]);
            let found = draft.add_repeated(Mode::Data, &group, "", Repetition::ForEach(all), body);
            let found = view::address_in(&found).map_or_else(Expr::gap, view::whole);
            return For::list("group", found, Expr::bound("group", Type::Any).attribute("id")).into();
        };
        Expr::list(names.iter().map(|name| match (view::owner(name, GROUP), name.as_text()) {
            (Some(own), _) => own.attribute("id"),
            (None, Some(name)) => firewall::existing(draft, name),
            (None, None) => draft.look_up(&group, view::body([("firewall_name", Some(name.clone()))])).attribute("id"),
        }))
    });
    firewall::or_default(draft, ids)
}

fn disk(draft: &mut Draft, mut device: Body) {
    let mut text = |name| take(&mut device, name).and_then(|value| value.as_text().map(str::to_owned));
    let (source, destination) = (text("source_type"), text("destination_type"));
    let boots = take(&mut device, "boot_index").map_or(Some(0), |index| index.as_integer()).map(|index| index == 0);
    let deletes = take(&mut device, "delete_on_termination").unwrap_or(Expr::bool(false));
    let (id, size, ty) =
        (take(&mut device, "uuid"), take(&mut device, "volume_size"), take(&mut device, "volume_type"));
    match (source.as_deref(), destination.as_deref(), boots) {
        (Some("image"), _, Some(true)) => {
            if !draft.has("image_id") && !draft.has("image_name") {
                draft.set("image_id", id);
            }
            draft.set("root_size", size);
            draft.set("root_volume_type", ty);
            if destination.as_deref() == Some("volume") && deletes.as_bool() != Some(true) {
                draft.drop_argument(deletes.span, format!("{} deletes a root disk with its server", draft.cloud()));
            }
        }
        (Some("blank"), Some("volume"), Some(false)) => {
            let body = view::body([("size", size), ("volume_type", ty), ("is_deleted", Some(deletes))]);
            draft.main.body.add_block("disk", body);
        }
        (Some("volume"), _, Some(false)) => {
            draft.note(Span::NONE, "a volume is attached after the server has started, and is not deleted with it");
            let body = view::body([("server", Some(draft.own().attribute("id"))), ("volume", id)]);
            draft.add(&Kind::Attachment.type_name(), "", body);
        }
        (Some("blank"), Some("local"), _) => {
            return draft
                .drop_argument(Span::NONE, format!("{} has no local scratch or swap disks to ask for", draft.cloud()));
        }
        _ => {
            let cause =
                format!("a server on {} starts from an image, with blank disks and attached volumes", draft.cloud());
            return draft.lose(
                id.map_or(Span::NONE, |id| id.span),
                cause,
                "make an image of this disk, and start from that",
            );
        }
    }
    draft.drop_rest(device);
}
