//! Reads Huawei Cloud's resources.

use super::{EIP, SERVER, SERVER_BINDING};
use crate::cloud::draft::{Draft, take};
use crate::cloud::kind::Kind;
use crate::cloud::{firewall, view};
use crate::model::{Body, BodyItem, Expr};

pub fn subnet(draft: &mut Draft) {
    let named: Vec<_> = ["primary_dns", "secondary_dns"].into_iter().filter_map(|name| draft.take(name)).collect();
    if !named.is_empty() {
        draft.fill("dns", |_| Expr::list(named));
    }
    leave_private_dns(draft);
}

/// Huawei's own resolvers lie in a range that no other cloud routes.
fn leave_private_dns(draft: &mut Draft) {
    let Some(servers) = draft.main.body.get("dns").cloned() else { return };
    let is_private = |server: &Expr| server.as_text().is_some_and(|address| address.starts_with("100.125."));
    let (private, others): (Vec<_>, Vec<_>) =
        servers.as_list().unwrap_or_default().iter().cloned().partition(is_private);
    if !private.is_empty() {
        draft.drop_argument(servers.span, "a DNS server in 100.125.0.0/16 answers only inside Huawei Cloud");
        draft.main.body.remove("dns");
        draft.set("dns", (!others.is_empty()).then(|| Expr::list(others)));
    }
    if servers.literal().is_none() {
        draft.note(servers.span, "give no DNS server in 100.125.0.0/16, which answers only inside Huawei Cloud");
    }
}

pub fn existing_vpc(draft: &mut Draft) {
    draft.export("id", draft.own().attribute("id"));
}

/// Only an address that is built here is found, as that of a server.
pub fn existing_eip(draft: &mut Draft) {
    let address = draft.take("public_ip").unwrap_or_else(Expr::null);
    draft.dissolve(None);
    let id = match (view::owner(&address, EIP), view::owner(&address, SERVER)) {
        (Some(eip), _) => eip.attribute("id"),
        (_, Some(server)) => server.attribute("eip_id"),
        (None, None) => return draft.out_of_view(&address, "a server"),
    };
    draft.export("id", id);
    draft.export("public_ip", address);
}

/// Huawei's default rules allow all that leaves, and all between the group's members.
pub fn group(draft: &mut Draft) {
    let keeps = draft.take("delete_default_rules").map_or(Expr::bool(true), |deletes| deletes.uncommented().negated());
    draft.set("open_egress", keeps.clone());
    draft.set("open_members", keeps);
}

pub fn rule(draft: &mut Draft) {
    if let Some(action) = draft.take("action").filter(|action| action.as_text() != Some("allow")) {
        firewall::refuse_denial(draft, &action);
    }
    // Among rules that all allow, the order does not count.
    draft.take("priority");
    let Some(ports) = draft.take("ports") else { return };
    let is_icmp = draft.main.body.get("protocol").and_then(Expr::as_text).is_some_and(|name| name.starts_with("icmp"));
    if is_icmp {
        return draft.refuse_to_drop("ports", ports.span);
    }
    match firewall::port_ranges(draft, Some(ports)).unwrap_or_default().as_slice() {
        [Some((first, last))] => {
            draft.set("from_port", first.clone());
            draft.set("to_port", last.clone());
        }
        several => {
            let rule = draft.main.body.clone();
            draft.dissolve(None);
            firewall::add_rules(draft, "", &rule, several.to_vec());
        }
    }
}

pub fn groups(draft: &mut Draft) {
    let listed = draft.main.body.remove("firewalls");
    let groups = firewall::or_default(draft, listed);
    draft.set("firewalls", groups);
}

pub fn server(draft: &mut Draft) {
    groups(draft);
    let mut exported = Vec::new();
    for (place, mut nic) in draft.take_blocks("network").into_iter().enumerate() {
        let body = view::body([("network_id", take(&mut nic, "uuid")), ("address", take(&mut nic, "fixed_ip_v4"))]);
        draft.main.body.add_block("nic", body);
        for (name, default) in [("source_dest_check", true), ("ipv6_enable", false), ("access_network", place == 0)] {
            if nic.get(name).and_then(Expr::as_bool) == Some(default) {
                nic.remove(name);
            }
        }
        draft.drop_rest(nic);
        let names = [
            ("uuid", "network_id"),
            ("port", "port"),
            ("fixed_ip_v4", "address"),
            ("fixed_ip_v6", "address_v6"),
            ("mac", "mac"),
        ];
        exported.push(Expr::object(names.map(|(own, neutral)| (own, view::nic_field(&draft.own(), place, neutral)))));
    }
    draft.export("network", Expr::list(exported));
    for mut hints in draft.take_blocks("scheduler_hints") {
        draft.set("server_group", take(&mut hints, "group"));
        draft.drop_rest(hints);
    }
    let deletes = draft.take("delete_disks_on_termination");
    for mut disk in draft.take_blocks("data_disks") {
        for name in ["kms_key_id", "snapshot_id", "data_image_id"] {
            if let Some(value) = take(&mut disk, name) {
                draft.lose(
                    value.span,
                    format!("only a blank, plain data disk carries over, and this one has `{name}`"),
                    "make it a volume of its own",
                );
            }
        }
        let body = view::body([
            ("size", take(&mut disk, "size")),
            ("volume_type", take(&mut disk, "type")),
            ("is_deleted", deletes.clone()),
        ]);
        draft.main.body.add_block("disk", body);
        draft.drop_rest(disk);
    }
    public_address(draft);
}

fn public_address(draft: &mut Draft) {
    let port = view::nic_field(&draft.own(), 0, "port");
    if let Some(line) = draft.take("eip_type") {
        note_line(draft, &line);
        let body = bandwidth(draft);
        let public = draft.add_public_address(port, body);
        draft.export("eip_id", public.clone().attribute("id"));
        draft.export("public_ip", public.attribute("address"));
    } else if let Some(id) = draft.take("eip_id") {
        let Some(eip) = view::owner(&id, EIP) else { return draft.out_of_view(&id, "a public address") };
        let address = eip.attribute("address");
        let body = view::body([("address", Some(address.clone())), ("port", Some(port))]);
        draft.add(&Kind::Binding.type_name(), "", body);
        draft.export("public_ip", address);
        draft.export("eip_id", id);
    } else if let [binding] = draft.module.referrers(SERVER_BINDING, "instance_id", draft.source).as_slice() {
        let is_own = binding.body.get("instance_id").is_some_and(|id| draft.module.paired(binding, id).is_some());
        draft.export("public_ip", binding.body.get("public_ip").filter(|_| is_own).cloned());
    }
}

fn note_line(draft: &mut Draft, line: &Expr) {
    draft.note(line.span, "the external network takes the place of this type of address");
}

/// Of a `bandwidth` block only the limit counts. The rest is about the bill.
fn bandwidth(draft: &mut Draft) -> Body {
    let mut block = draft.take_blocks("bandwidth").into_iter().next().unwrap_or_default();
    view::body([("bandwidth", take(&mut block, "size").or_else(|| take(&mut block, "id")))])
}

pub fn eip(draft: &mut Draft) {
    let limit = bandwidth(draft);
    draft.main.body.0.extend(limit.0);
    if let Some(name) = draft.take("name") {
        draft.note(name.span, "a floating IP has no name");
    }
    for mut block in draft.take_blocks("publicip") {
        if let Some(line) = take(&mut block, "type") {
            note_line(draft, &line);
        }
        if block.get("ip_version").and_then(Expr::as_integer) == Some(4) {
            block.remove("ip_version");
        }
        if let Some(port) = take(&mut block, "port_id") {
            let body = view::body([("address", Some(draft.own().attribute("address"))), ("port", Some(port))]);
            draft.add(&Kind::Binding.type_name(), "", body);
        }
        draft.drop_rest(block);
    }
}

pub fn binding(draft: &mut Draft) {
    if !draft.has("port") {
        draft.lose(draft.source.span, "a floating IP is bound to a port, and this names none", "give `port_id`");
    }
}

pub fn server_binding(draft: &mut Draft) {
    let Some(id) = draft.take("instance_id") else { return };
    match view::owner(&id, SERVER) {
        Some(server) => draft.set("port", server.attribute("network").index(Expr::integer(0)).attribute("port")),
        None => draft.out_of_view(&id, "a server"),
    }
}

pub fn pool(draft: &mut Draft) {
    let blocks = draft
        .main
        .body
        .0
        .iter_mut()
        .filter_map(|item| if let BodyItem::Block(block) = item { Some(block) } else { None });
    let timeouts: Vec<_> = blocks.filter_map(|block| take(&mut block.body, "timeout")).collect();
    for timeout in timeouts {
        draft.drop_rest(view::body([("timeout", Some(timeout))]));
    }
}
