//! Writes the neutral kinds as OpenStack's resources. Each interface of a server is a port, which takes groups by id
//! and can have a floating IP.

use super::{ATTACHMENT, IMAGE, INTERFACE, NETWORK, PORT, RULE, VOLUME};
use crate::cloud::draft::{Draft, Exposure, take};
use crate::cloud::kind::Kind;
use crate::cloud::view::View;
use crate::cloud::{firewall, view};
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::model::{Body, Expr, Mode, Resource, Type};

fn external_network(draft: &mut Draft) -> Expr {
    draft.ask("external_network", Type::Text, "The name of the network that has the floating IPs")
}

pub fn router(draft: &mut Draft) {
    // Only subnets have a range.
    let cidr = draft.take("cidr");
    draft.export("cidr", cidr);
    if draft.work.exposure == Exposure::Nothing {
        return;
    }
    let name = external_network(draft);
    let network = draft.share(Mode::Data, NETWORK, "external", view::body([("name", Some(name))]));
    draft.set("external_network_id", network.attribute("id"));
    if draft.work.exposure == Exposure::Some {
        let cause = "floating IPs need a gateway on this router, through which servers that have no public address can also reach the internet";
        let loss = Diagnostic::loss(Code::OtherCloud, draft.source.span, cause);
        draft.work.diagnostics.push(loss.cure("give each server a public address").stand_in(StandIn::SharedGateway));
    }
}

pub fn subnet(draft: &mut Draft) {
    let name = draft.main.body.get("name").cloned();
    let network = draft.add(NETWORK, "_network", view::body([("name", name)]));
    draft.set("network_id", network.attribute("id"));
    let router = draft.take("router");
    draft.add(
        INTERFACE,
        "_interface",
        view::body([("router_id", router.clone()), ("subnet_id", Some(draft.own().attribute("id")))]),
    );
    draft.export("router", router);
    if !draft.has("dns_nameservers") {
        draft.note(Span::NONE, "this subnet names no DNS server, so it gets those that the new cloud gives");
    }
}

fn port_body(network: Option<Expr>, address: Option<Expr>, groups: Option<Expr>) -> Body {
    let subnet = network.as_ref().and_then(|id| view::owner(id, &Kind::Subnet.type_name()));
    let mut body = view::body([("network_id", network), ("security_group_ids", groups)]);
    if address.is_some() {
        body.add_block(
            "fixed_ip",
            view::body([("subnet_id", subnet.map(|own| own.attribute("subnet_id"))), ("ip_address", address)]),
        );
    }
    body
}

fn first_address(port: Expr) -> Expr {
    port.attribute("all_fixed_ips").index(Expr::integer(0))
}

pub fn port(draft: &mut Draft) {
    let body = port_body(draft.take("network_id"), draft.take("address"), draft.take("firewalls"));
    draft.main.body.0.extend(body.0);
    draft.export("address", first_address(draft.own()));
}

pub fn virtual_address(draft: &mut Draft) {
    draft.left.set("network_id", draft.main.body.remove("network_id").unwrap_or_else(Expr::null));
    port(draft);
    draft.set("no_security_groups", Expr::bool(true));
}

pub fn group(draft: &mut Draft) {
    let deletes = draft.take("open_egress").unwrap_or(Expr::bool(false)).negated();
    draft.set("delete_default_rules", Some(deletes).filter(|deletes| deletes.as_bool() != Some(false)));
    let (members, id) = (draft.take("open_members").unwrap_or(Expr::bool(false)), Some(draft.own().attribute("id")));
    let rule = view::body([
        ("security_group_id", id.clone()),
        ("remote_group_id", id),
        ("direction", Some(Expr::text("ingress"))),
    ]);
    firewall::add_default_rules(draft, RULE, "_members", members, &rule);
}

pub fn server(draft: &mut Draft) {
    let groups = draft.take("firewalls");
    draft.export("firewalls", groups.clone());
    let mut exported = Vec::new();
    for (place, mut nic) in draft.take_blocks("nic").into_iter().enumerate() {
        let body = port_body(take(&mut nic, "network_id"), take(&mut nic, "address"), groups.clone());
        let port = draft.add(PORT, "_port", body);
        draft.main.body.add_block("network", view::body([("port", Some(port.clone().attribute("id")))]));
        let listed = draft.own().attribute("network").index(Expr::integer(place as i128));
        exported.push(Expr::object([
            ("network_id", port.clone().attribute("network_id")),
            ("address", first_address(port.clone())),
            ("address_v6", listed.attribute("fixed_ip_v6")),
            ("mac", port.clone().attribute("mac_address")),
            ("port", port.attribute("id")),
        ]));
    }
    draft.export("nics", Expr::list(exported));
    if let Some(group) = draft.take("server_group") {
        draft.main.body.set_in("scheduler_hints", "group", group);
    }
    root_disk(draft);
    for disk in draft.take_blocks("disk") {
        data_disk(draft, disk);
    }
}

/// A root disk that has a size or a type is a volume. Any other is the flavor's.
fn root_disk(draft: &mut Draft) {
    let (size, ty) = (draft.take("root_size"), draft.take("root_volume_type"));
    if size.is_none() && ty.is_none() {
        return;
    }
    let image = match (draft.main.body.remove("image_id"), draft.main.body.remove("image_name")) {
        (None, name @ Some(_)) => Some(draft.look_up(IMAGE, view::body([("name", name)])).attribute("id")),
        (id, _) => id,
    };
    let size = size
        .unwrap_or_else(|| draft.ask("root_disk_size", Type::Number, "The size in GB of root disks that state none"));
    // Heat of Zed gives no type to a volume that it makes along with a server.
    let (source, id, size, deletes) = if ty.is_some() {
        draft.note(
            Span::NONE,
            "the root disk becomes a volume of its own, which stays when only the server is replaced",
        );
        let volume =
            add_volume(draft, "_root", view::body([("size", Some(size)), ("volume_type", ty), ("image_id", image)]));
        ("volume", Some(volume), None, None)
    } else {
        ("image", image, Some(size), Some(Expr::bool(true)))
    };
    let device = view::body([
        ("source_type", Some(Expr::text(source))),
        ("destination_type", Some(Expr::text("volume"))),
        ("uuid", id),
        ("volume_size", size),
        ("boot_index", Some(Expr::integer(0))),
        ("delete_on_termination", deletes),
    ]);
    draft.main.body.add_block("block_device", device);
}

/// Gives the id of a volume in the server's zone.
fn add_volume(draft: &mut Draft, suffix: &str, mut body: Body) -> Expr {
    body.set("availability_zone", draft.main.body.get("availability_zone").cloned().unwrap_or_else(Expr::null));
    draft.add(VOLUME, suffix, body).attribute("id")
}

/// Heat makes no blank volume along with a server, so each is a resource of its own.
fn data_disk(draft: &mut Draft, mut disk: Body) {
    let size = take(&mut disk, "size");
    let span = size.as_ref().map_or(Span::NONE, |size| size.span);
    draft.note(span, "this disk becomes a volume, which is attached after the server has started");
    if take(&mut disk, "is_deleted").is_none_or(|deletes| deletes.as_bool() != Some(true)) {
        draft.drop_argument(span, "the source leaves this disk behind, and the volume is destroyed with the stack");
    }
    let volume =
        add_volume(draft, "_disk", view::body([("size", size), ("volume_type", take(&mut disk, "volume_type"))]));
    let body = view::body([("instance_id", Some(draft.own().attribute("id"))), ("volume_id", Some(volume))]);
    draft.add(ATTACHMENT, "_disk_attachment", body);
}

/// The address that a binding is written into.
fn address_of<'a>(module: &View<'a>, binding: &Resource) -> Option<&'a Resource> {
    let address = module.paired(binding, binding.body.get("address")?)?;
    let is_only = module.referrers(&binding.address.type_name, "address", address).len() == 1;
    (is_only && Kind::of(&address.address.type_name) == Some(Kind::Address)).then_some(address)
}

/// Neutron binds a floating IP only once a router joins the port's subnet to the outside.
fn wait_for_routers(draft: &mut Draft) {
    let subnets = draft.module.built(&Kind::Subnet.type_name());
    draft.main.depends_on.extend(subnets.iter().map(|subnet| view::whole(&subnet.address)));
}

pub fn floating_ip(draft: &mut Draft) {
    let pool = external_network(draft);
    draft.set("pool", pool);
    let bindings = draft.module.referrers(&Kind::Binding.type_name(), "address", draft.source);
    if let Some(binding) = bindings.into_iter().find(|binding| address_of(draft.module, binding).is_some()) {
        draft.set("port_id", binding.body.get("port").cloned());
        wait_for_routers(draft);
    }
}

pub fn binding(draft: &mut Draft) {
    let Some(address) = address_of(draft.module, draft.source) else { return wait_for_routers(draft) };
    draft.dissolve(Some(address));
    for name in ["address", "port"] {
        draft.export(name, draft.source.body.get(name).cloned());
    }
}

pub fn balancer(draft: &mut Draft) {
    draft.note(
        Span::NONE,
        "Octavia reaches the members from addresses in their subnet, which their security groups must allow",
    );
}
