//! DigitalOcean's firewalls name their droplets, and a droplet that none names is open.

use super::droplets_in;
use crate::cloud::draft::{Draft, take};
use crate::cloud::kind::Kind;
use crate::cloud::{firewall, view};
use crate::diagnostics::Span;
use crate::model::{Body, Expr, Repetition};

pub const FIREWALL: &str = "digitalocean_firewall";

pub fn firewall(draft: &mut Draft) {
    let ids = draft.take("droplet_ids").unwrap_or(Expr::list([]));
    if droplets_in(draft.module, &ids).is_none() || draft.source.repetition != Repetition::Once {
        let cure = "make one firewall whose `droplet_ids` has whole resources of this module, such as `digitalocean_droplet.web[*].id`";
        draft.lose(ids.span, "it cannot be told which servers this firewall protects", cure);
    }
    if let Some(tags) = draft.take("tags").filter(|tags| !tags.is_blank()) {
        draft.lose(tags.span, "a security group is not given to servers by their tags", "name them in `droplet_ids`");
    }
    for (block, direction, addresses) in
        [("inbound_rule", "ingress", "source_addresses"), ("outbound_rule", "egress", "destination_addresses")]
    {
        for rule in draft.take_blocks(block) {
            add(draft, direction, addresses, rule);
        }
    }
}

fn add(draft: &mut Draft, direction: &str, addresses: &str, mut rule: Body) {
    let (protocol, ports) = (take(&mut rule, "protocol"), take(&mut rule, "port_range"));
    let is_icmp = protocol.as_ref().and_then(Expr::as_text) == Some("icmp");
    let ports = ports.filter(|ports| !is_icmp && ports.as_text() != Some("0"));
    let addresses = take(&mut rule, addresses).unwrap_or(Expr::list([]));
    draft.drop_rest(rule);
    let Some(addresses) = addresses.as_list() else {
        return draft.lose(
            addresses.span,
            "a rule has one range of addresses, and this list is computed",
            "write the list out",
        );
    };
    let ranges = firewall::port_ranges(draft, ports).unwrap_or_default();
    for (range, ethertype) in addresses.iter().cloned().map(firewall::range_of) {
        let is_v6 = ethertype.as_text() == Some("IPv6");
        let body = view::body([
            ("firewall", Some(draft.own().attribute("id"))),
            ("direction", Some(Expr::text(direction))),
            ("ethertype", Some(ethertype)),
            ("protocol", if is_icmp && is_v6 { Some(Expr::text("58")) } else { protocol.clone() }),
            ("cidr", Some(range)),
        ]);
        firewall::add_rules(draft, &format!("_{direction}{}", if is_v6 { "_ipv6" } else { "" }), &body, ranges.clone());
    }
}

pub fn of_droplet(draft: &mut Draft) {
    let protects = |firewall: &&crate::model::Resource| {
        let droplets = firewall.body.get("droplet_ids").and_then(|ids| droplets_in(draft.module, ids));
        droplets.into_iter().flatten().any(|droplet| droplet.address == draft.source.address)
    };
    let all = draft.module.built(FIREWALL);
    let mut groups: Vec<_> =
        all.iter().copied().filter(protects).map(|own| view::whole(&own.address).attribute("id")).collect();
    if groups.is_empty() && draft.source.body.get("tags").is_some_and(|tags| !tags.is_blank()) {
        // A firewall outside the stack may find it by a tag.
        groups.push(firewall::existing(draft, "default"));
    } else if groups.is_empty() {
        draft.note(
            Span::NONE,
            "no firewall names this droplet, so it is open to all, and so is the server that it becomes",
        );
        groups.push(open_group(draft));
    }
    draft.set("firewalls", Expr::list(groups));
}

fn open_group(draft: &mut Draft) -> Expr {
    let mode = crate::model::Mode::Managed;
    let body = view::body([("name", Some(Expr::text("open"))), ("open_egress", Some(Expr::bool(true)))]);
    let id = draft.share(mode, &Kind::Firewall.type_name(), "open", body).attribute("id");
    let text = |text| Some(Expr::text(text));
    let rule = view::body([
        ("firewall", Some(id.clone())),
        ("direction", text("ingress")),
        ("ethertype", text("IPv4")),
        ("cidr", text("0.0.0.0/0")),
    ]);
    draft.share(mode, &Kind::Rule.type_name(), "open", rule);
    id
}
