//! Writes the neutral kinds as Huawei Cloud's resources.

use super::RULE;
use crate::cloud::draft::{Draft, take};
use crate::cloud::kind::Kind;
use crate::cloud::view::View;
use crate::cloud::{firewall, view};
use crate::diagnostics::Span;
use crate::model::{Body, Expr, ExprKind, For, Function, Mode, Reference, Repetition, Resource, Type};

fn name(draft: &mut Draft) {
    draft.fill("name", |draft| {
        draft.note(
            Span::NONE,
            format!("Huawei Cloud requires a name, so this {} is called `{}`", draft.kind.noun(), draft.label()),
        );
        Expr::text(draft.label())
    });
}

/// One input serves servers and volumes, since a volume attaches only within its zone.
fn zone(draft: &mut Draft) {
    draft.fill("availability_zone", |draft| {
        draft.ask("availability_zone", Type::Text, "The zone of servers and volumes that name none")
    });
}

fn volume_type(draft: &mut Draft) -> Expr {
    draft.ask("volume_type", Type::Text, "The type of disks that name none")
}

pub fn vpc(draft: &mut Draft) {
    name(draft);
    draft.fill("cidr", |draft| {
        let description = format!("The range of the VPC {}, which must cover its subnets", draft.label());
        draft.ask(&format!("{}_cidr", draft.label()), Type::Text, &description)
    });
    if let Some(outbound) = draft.take("outbound") {
        let cause = "a VPC has no gateway, so only servers with a public address reach the internet until you add a NAT gateway";
        draft.drop_argument(outbound.span, cause);
    }
}

pub fn subnet(draft: &mut Draft) {
    name(draft);
    // The first address, as on the other clouds.
    let cidr = draft.main.body.get("cidr").cloned().unwrap_or_else(Expr::gap);
    draft.fill("gateway_ip", |_| {
        let first = Expr::call(Function::CidrHost, [cidr, Expr::integer(1)]);
        let known = crate::eval::evaluate(&first, &crate::eval::NoScope).ok().filter(|value| value.is_known());
        known.map_or(first, Expr::from)
    });
    if !draft.has("dns_list") {
        draft.note(Span::NONE, "this subnet names no DNS server, so it gets those that the new cloud gives");
    }
}

pub fn existing_subnet(draft: &mut Draft) {
    let subnet_id = draft.take("subnet_id");
    draft.set("ipv4_subnet_id", subnet_id);
    find_among_all(draft, "subnet");
}

pub fn existing_vpc(draft: &mut Draft) {
    find_among_all(draft, "vpc");
}

/// Finds an object by either id in the list of all, since the look-up of one subnet does not take its subnet id.
fn find_among_all(draft: &mut Draft, noun: &str) {
    if !draft.has("id") && !draft.has("ipv4_subnet_id") {
        return;
    }
    let each = Expr::bound(noun, Type::Any);
    let filters = ["id", "ipv4_subnet_id", "name", "cidr"]
        .map(|name| Some((each.clone().attribute(name), draft.main.body.get(name)?.clone())));
    let filters: Vec<_> = filters.into_iter().flatten().collect();
    let matches = match filters.as_slice() {
        [(own, only)] => own.clone().equals(only.clone()),
        [(id, Expr { kind: ExprKind::Conditional(test, value, _), .. }), (name, other)]
            if *other == Expr::clone(test).choose(Expr::null(), Expr::clone(value)) =>
        {
            Expr::call(Function::Contains, [Expr::list([id.clone(), name.clone()]), Expr::clone(value)])
        }
        _ => filters.iter().fold(Expr::bool(true), |all, (own, value)| {
            all.and(value.clone().equals(Expr::null()).or(own.clone().equals(value.clone())))
        }),
    };
    let plural = format!("{}s", draft.main.address.type_name);
    let all = draft.add_repeated(Mode::Data, &plural, "", Repetition::Once, Body::default());
    // The list must not be read before the object is built.
    let built = matches.references().filter(|read| read.is_built());
    let built: Vec<_> = built.cloned().map(Expr::from).collect();
    for list in &mut draft.companions {
        list.depends_on.clone_from(&built);
    }
    let found = For::list(noun, all.attribute(&format!("{noun}s")), each).only_if(matches);
    let mut found = Expr::from(found).through(Function::One);
    if draft.source.repetition == Repetition::Once {
        found = draft.add_local(&format!("_{noun}"), found);
    }
    let (own, exports) = (draft.own(), std::mem::take(&mut draft.exports));
    draft.dissolve(None);
    for (name, value) in exports.all() {
        draft.export(name, value.rewrite(&mut |part| if part == own { found.clone() } else { part }));
    }
}

/// Huawei's default rules would also let the members reach one another, so they always go.
pub fn group(draft: &mut Draft) {
    name(draft);
    draft.set("delete_default_rules", Expr::bool(true));
    let egress = draft.take("open_egress").unwrap_or(Expr::bool(false));
    let rule = view::body([
        ("security_group_id", Some(draft.own().attribute("id"))),
        ("direction", Some(Expr::text("egress"))),
    ]);
    firewall::add_default_rules(draft, RULE, "_egress", egress, &rule);
}

pub fn key(draft: &mut Draft) {
    if !draft.has("public_key") {
        draft
            .note(Span::NONE, "Huawei's provider writes the private key that it makes to a file in the working folder");
    }
}

pub fn server_group(draft: &mut Draft) {
    let policies = draft.main.body.get("policies").and_then(Expr::as_list).unwrap_or_default();
    if policies.iter().filter_map(Expr::as_text).any(|policy| policy != "anti-affinity") {
        draft.lose(
            Span::NONE,
            "a server group on Huawei Cloud only keeps servers apart",
            "use `anti-affinity`, or remove the group",
        );
    }
}

/// The server that takes a binding's address when it is built, and that address.
fn takes_address<'a>(module: &View<'a>, binding: &Resource) -> Option<(&'a Resource, Expr)> {
    let port = binding.body.get("port")?;
    let server = module.paired(binding, port)?;
    let is_first = *port == view::nic_field(&view::instance(server), 0, "port");
    let is_only = module.referrers(&binding.address.type_name, "port", server).len() == 1;
    let address = view::owner(binding.body.get("address")?, &Kind::Address.type_name())?;
    (is_first && is_only).then_some((server, address))
}

pub fn server(draft: &mut Draft) {
    zone(draft);
    draft.fill("system_disk_type", volume_type);
    if draft.has("metadata") {
        draft
            .note(Span::NONE, "Huawei Cloud sets `metadata` after the server has started, so user data may not see it");
    }
    let bindings = draft.module.referrers(&Kind::Binding.type_name(), "port", draft.source);
    if let Some((_, address)) = bindings.into_iter().find_map(|binding| takes_address(draft.module, binding)) {
        draft.set("eip_id", address.attribute("id"));
        // The address is a resource of its own, and outlives a server that is replaced.
        draft.set("delete_eip_on_termination", Expr::bool(false));
    }
    // A server may need the way out as soon as it starts, and that is now a rule of its own.
    let groups = draft.main.body.get("security_group_ids").into_iter().flat_map(Expr::references);
    let built = groups.filter(|read| matches!(read, Reference::Resource(address) if address.mode == Mode::Managed));
    draft.main.depends_on.extend(built.cloned().map(Expr::from).collect::<Vec<_>>());
    interfaces(draft);
    if let Some(group) = draft.take("server_group") {
        draft.main.body.set_in("scheduler_hints", "group", group);
    }
    let mut deletes = Vec::new();
    for mut disk in draft.take_blocks("disk") {
        let ty = take(&mut disk, "volume_type").unwrap_or_else(|| volume_type(draft));
        draft.main.body.add_block("data_disks", view::body([("type", Some(ty)), ("size", take(&mut disk, "size"))]));
        deletes.push(take(&mut disk, "is_deleted").unwrap_or(Expr::bool(false)));
    }
    deletes.dedup();
    match deletes.as_slice() {
        [] => {}
        [all] => draft.set("delete_disks_on_termination", all.clone()),
        [first, ..] => {
            draft.drop_argument(first.span, "Huawei Cloud deletes all of a server's data disks with it, or none")
        }
    }
}

fn interfaces(draft: &mut Draft) {
    let (mut exported, mut routers) = (Vec::new(), Vec::new());
    for (place, mut nic) in draft.take_blocks("nic").into_iter().enumerate() {
        let network = take(&mut nic, "network_id");
        let subnet = network.as_ref().and_then(|id| draft.module.target(id));
        routers.push(
            subnet
                .and_then(|subnet| subnet.body.get("router"))
                .and_then(view::address_in)
                .filter(|router| router.mode == Mode::Managed),
        );
        draft
            .main
            .body
            .add_block("network", view::body([("uuid", network), ("fixed_ip_v4", take(&mut nic, "address"))]));
        let own = draft.own().attribute("network").index(Expr::integer(place as i128));
        let names = [
            ("network_id", "uuid"),
            ("address", "fixed_ip_v4"),
            ("address_v6", "fixed_ip_v6"),
            ("mac", "mac"),
            ("port", "port"),
        ];
        exported.push(Expr::object(names.map(|(neutral, name)| (neutral, own.clone().attribute(name)))));
    }
    draft.export("nics", Expr::list(exported));
    routers.dedup();
    if routers.len() > 1 {
        let cause = "a server on Huawei Cloud has all its interfaces in one VPC, and these networks share no router";
        draft.lose(Span::NONE, cause, "join their subnets to one router");
    }
}

pub fn volume(draft: &mut Draft) {
    zone(draft);
    draft.fill("volume_type", volume_type);
}

pub fn eip(draft: &mut Draft) {
    let line = draft.ask("eip_type", Type::Text, "The type of public addresses, such as 5_bgp");
    let size = draft
        .take("bandwidth")
        .unwrap_or_else(|| draft.ask("bandwidth", Type::Number, "The bandwidth of each public address, in Mbit/s"));
    draft.main.body.add_block("publicip", view::body([("type", Some(line))]));
    let own =
        [("name", Some(Expr::text(draft.label()))), ("share_type", Some(Expr::text("PER"))), ("size", Some(size))];
    draft.main.body.add_block("bandwidth", view::body(own));
}

pub fn binding(draft: &mut Draft) {
    let Some((server, address)) = takes_address(draft.module, draft.source) else { return };
    draft.dissolve(Some(server));
    draft.export("address", address.attribute("address"));
    draft.export("port", draft.source.body.get("port").cloned());
    draft.export("private_address", view::nic_field(&view::instance(server), 0, "address"));
}

pub fn balancer(draft: &mut Draft) {
    draft.fill("vip_subnet_id", subnet_id);
    draft.note(
        Span::NONE,
        "Huawei's load balancers reach the members from 100.125.0.0/16, which their security groups must allow",
    );
}

pub fn member(draft: &mut Draft) {
    draft.fill("subnet_id", subnet_id);
}

fn subnet_id(draft: &mut Draft) -> Expr {
    draft.ask("ipv4_subnet_id", Type::Text, "The IPv4 subnet id for load balancers and members that name no subnet")
}
