//! DigitalOcean as a source, in the vocabulary of terraform-provider-digitalocean. No schema of it checks this table.

mod balancer;
mod rules;

use super::draft::{Draft, FIRST_PORT, SUBNET_ID};
use super::kind::Kind;
use super::table::{Table, Vocabulary, attribute, default, field, handling, same};
use super::view;
use crate::cloud::view::View;
use crate::diagnostics::Span;
use crate::model::{Expr, ExprKind, Function, Repetition, Resource, Type};

const DROPLET: &str = "digitalocean_droplet";
const KEY: &str = "digitalocean_ssh_key";
const RESERVED: [&str; 2] = ["digitalocean_reserved_ip", "digitalocean_floating_ip"];
const ASSIGNMENTS: [&str; 2] = ["digitalocean_reserved_ip_assignment", "digitalocean_floating_ip_assignment"];

const fn reserved_table(type_name: &'static str) -> Table {
    Table::new(Kind::Address, type_name, const { &[attribute("ip_address", "address"), attribute("id", "address")] })
        .read(reserved)
}

const fn assignment_table(type_name: &'static str) -> Table {
    Table::new(Kind::Binding, type_name, const { &[field("ip_address", "address")] }).read(assignment)
}

pub static VOCABULARY: Vocabulary = Vocabulary {
    title: "DigitalOcean",
    provider: "digitalocean",
    common: &[handling("region", "the result is built in the region that deploys it")],
    tables: &[
        Table::new(
            Kind::Subnet,
            "digitalocean_vpc",
            &[
                same("name"),
                same("description"),
                field("ip_range", "cidr"),
                attribute("id", "network_id"),
                attribute(SUBNET_ID, "subnet_id"),
            ],
        )
        .read(vpc),
        Table::new(Kind::Firewall, rules::FIREWALL, &[same("name")]).read(rules::firewall),
        Table::new(Kind::Key, KEY, &[same("name"), same("public_key"), attribute("fingerprint", "fingerprint")]),
        Table::new(
            Kind::Server,
            DROPLET,
            &[
                same("name"),
                field("image", "image_name"),
                field("size", "flavor"),
                same("user_data"),
                field("graceful_shutdown", "stop_before_destroy"),
                attribute("ipv4_address_private", "address"),
                default("ipv6", "false"),
                default("backups", "false"),
                default("private_networking", "true"),
                handling("monitoring", "it is about DigitalOcean's own agent"),
                handling("droplet_agent", "it is about DigitalOcean's own agent"),
                handling("resize_disk", "it only tells the old provider how to work"),
            ],
        )
        .read(droplet),
        Table::new(
            Kind::Volume,
            "digitalocean_volume",
            &[same("name"), same("description"), same("size"), field("snapshot_id", "snapshot")],
        ),
        Table::new(
            Kind::Attachment,
            "digitalocean_volume_attachment",
            &[field("droplet_id", "server"), field("volume_id", "volume")],
        ),
        reserved_table(RESERVED[0]),
        reserved_table(RESERVED[1]),
        assignment_table(ASSIGNMENTS[0]),
        assignment_table(ASSIGNMENTS[1]),
        Table::new(
            Kind::Balancer,
            "digitalocean_loadbalancer",
            &[same("name"), super::table::guard("firewall"), default("redirect_http_to_https", "false")],
        )
        .read(balancer::read),
    ],
};

/// A VPC has one range, so it is a router with one subnet.
fn vpc(draft: &mut Draft) {
    draft.fill("cidr", |draft| {
        draft.ask(
            &format!("{}_cidr", draft.label()),
            Type::Text,
            &format!("The range of the network {}", draft.label()),
        )
    });
    let body = view::body(["name", "cidr"].map(|name| (name, draft.main.body.get(name).cloned())));
    let router = draft.add(&Kind::Router.type_name(), "", body);
    draft.set("router", router.attribute("id"));
}

fn droplet(draft: &mut Draft) {
    let network = draft.take("vpc_uuid");
    draft.set_only_interface(network, None);
    let keys = draft.take("ssh_keys");
    draft.set_key(keys, KEY, "name");
    rules::of_droplet(draft);
    if let Some(volumes) = draft.take("volume_ids") {
        if volumes.as_list().is_none() {
            draft.lose(volumes.span, "this list of volumes is computed", "use `digitalocean_volume_attachment`");
        }
        for volume in volumes.as_list().unwrap_or_default() {
            let body = view::body([("server", Some(draft.own().attribute("id"))), ("volume", Some(volume.clone()))]);
            draft.add(&Kind::Attachment.type_name(), "", body);
        }
    }
    // A port has one public address.
    let mut holders =
        RESERVED.iter().chain(&ASSIGNMENTS).flat_map(|name| draft.module.referrers(name, "droplet_id", draft.source));
    match holders.next() {
        Some(holder) if holder.repetition == draft.source.repetition => {
            draft.note(Span::NONE, "the reserved address takes the place of this server's own public address");
            draft.export("ipv4_address", view::instance(holder).attribute("ip_address"));
        }
        Some(holder) => draft.lose(
            holder.span,
            "only some of these servers have a reserved address",
            "give each of them one, or none",
        ),
        None => {
            let public = draft.add_public_address(view::nic_field(&draft.own(), 0, "port"), Default::default());
            draft.export("ipv4_address", public.attribute("address"));
        }
    }
}

fn port_of(draft: &mut Draft) -> Option<Expr> {
    let id = draft.take("droplet_id")?;
    let port = view::owner(&id, DROPLET).map(|droplet| droplet.attribute(FIRST_PORT));
    if port.is_none() {
        draft.out_of_view(&id, "a server");
    }
    port
}

fn reserved(draft: &mut Draft) {
    if let Some(port) = port_of(draft) {
        let body = view::body([("address", Some(draft.own().attribute("address"))), ("port", Some(port))]);
        draft.add(&Kind::Binding.type_name(), "", body);
    }
}

fn assignment(draft: &mut Draft) {
    let port = port_of(draft);
    draft.set("port", port);
}

/// The droplets of a list of ids, if it has all the instances of each and nothing else.
fn droplets_in<'a>(module: &View<'a>, ids: &Expr) -> Option<Vec<&'a Resource>> {
    let droplet = |expr: &Expr| {
        module
            .target(expr)
            .filter(|found| found.address.type_name == DROPLET && found.address.mode == crate::model::Mode::Managed)
    };
    match &ids.kind {
        ExprKind::List(all) | ExprKind::Call(Function::Concat | Function::Flatten, all) => {
            Some(all.iter().map(|each| droplets_in(module, each)).collect::<Option<Vec<_>>>()?.concat())
        }
        ExprKind::Attribute(..) => {
            droplet(ids).filter(|found| found.repetition == Repetition::Once).map(|found| vec![found])
        }
        ExprKind::Splat(all, _) if all.as_reference().is_some() => Some(vec![droplet(all)?]),
        ExprKind::For(each) if each.filter.is_none() && each.source.as_reference().is_some() => {
            let is_id = each.value == Expr::bound(&each.item, Type::Any).attribute("id");
            Some(vec![droplet(&each.source).filter(|_| is_id)?])
        }
        _ => None,
    }
}
