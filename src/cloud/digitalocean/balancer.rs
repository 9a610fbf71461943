//! One DigitalOcean load balancer has its public address, listeners, pools, members and health check in itself.

use super::droplets_in;
use crate::cloud::draft::{Draft, take};
use crate::cloud::kind::Kind;
use crate::cloud::view;
use crate::diagnostics::Span;
use crate::model::{Body, Expr, Mode, Repetition, Resource};

pub fn read(draft: &mut Draft) {
    let ids = draft.take("droplet_ids").unwrap_or(Expr::list([]));
    let tag = draft.take("droplet_tag");
    let droplets =
        droplets_in(draft.module, &ids).filter(|_| tag.is_none() && draft.source.repetition == Repetition::Once);
    let Some(droplets) = droplets else {
        let cure = "make one load balancer whose `droplet_ids` has whole resources of this module";
        draft.left = Body::default();
        return draft.lose(ids.span, "it cannot be told which servers this load balancer has", cure);
    };
    let network = draft.take("vpc_uuid").unwrap_or_else(|| draft.default_network());
    let subnet = draft.subnet_id(network);
    draft.set("subnet_id", subnet.clone());
    let address = match draft.take("network") {
        Some(reach) if reach.as_text() == Some("INTERNAL") => draft.own(),
        Some(reach) if reach.as_text() != Some("EXTERNAL") => {
            return draft.lose(
                reach.span,
                "whether this load balancer is public is computed",
                "write `EXTERNAL` or `INTERNAL`",
            );
        }
        _ => draft.add_public_address(draft.own().attribute("port"), Body::default()),
    };
    draft.export("ip", address.attribute("address"));
    let check = draft.take_blocks("healthcheck").into_iter().next();
    for rule in draft.take_blocks("forwarding_rule") {
        forward(draft, rule, &droplets, &subnet, check.clone());
    }
}

fn protocol(draft: &mut Draft, body: &mut Body, name: &str) -> Option<Expr> {
    let given = take(body, name)?;
    let known = given.as_text().map(str::to_uppercase).filter(|name| ["TCP", "UDP", "HTTP"].contains(&name.as_str()));
    if known.is_none() {
        draft.lose(
            given.span,
            "of a load balancer's protocols, `tcp`, `udp` and `http` carry over",
            "use `tcp`, and end TLS on the servers",
        );
    }
    known.map(Expr::text)
}

fn forward(draft: &mut Draft, mut rule: Body, droplets: &[&Resource], subnet: &Expr, check: Option<Body>) {
    let (entry, port) = (take(&mut rule, "entry_port"), take(&mut rule, "target_port"));
    let suffix = entry.as_ref().and_then(Expr::as_integer).map(|port| format!("_{port}")).unwrap_or_default();
    let (outer, inner) = (protocol(draft, &mut rule, "entry_protocol"), protocol(draft, &mut rule, "target_protocol"));
    draft.drop_rest(rule);
    let listener =
        view::body([("balancer", Some(draft.own().attribute("id"))), ("protocol", outer), ("protocol_port", entry)]);
    let listener = draft.add(&Kind::Listener.type_name(), &suffix, listener).attribute("id");
    let pool =
        view::body([("listener", Some(listener)), ("protocol", inner), ("method", Some(Expr::text("ROUND_ROBIN")))]);
    let pool = draft.add(&Kind::Pool.type_name(), &suffix, pool).attribute("id");
    for droplet in droplets {
        let member = view::body([
            ("pool", Some(pool.clone())),
            ("address", Some(view::instance(droplet).attribute("ipv4_address_private"))),
            ("protocol_port", port.clone()),
            ("subnet_id", Some(subnet.clone())),
        ]);
        let suffix = format!("{suffix}_{}", droplet.address.label);
        draft.add_repeated(Mode::Managed, &Kind::Member.type_name(), &suffix, droplet.repetition.clone(), member);
    }
    let Some(mut check) = check else {
        return draft.drop_argument(
            Span::NONE,
            "DigitalOcean's default health check does not carry over, only a `healthcheck` block",
        );
    };
    if check.get("port") == port.as_ref() {
        check.remove("port");
    }
    let kind = protocol(draft, &mut check, "protocol");
    // The defaults are DigitalOcean's.
    let mut number = |name, default| Some(take(&mut check, name).unwrap_or(Expr::integer(default)));
    let (delay, timeout, retries) =
        (number("check_interval_seconds", 10), number("response_timeout_seconds", 5), number("healthy_threshold", 5));
    let monitor = view::body([
        ("pool", Some(pool)),
        ("protocol", kind),
        ("delay", delay),
        ("timeout", timeout),
        ("max_retries", retries),
        ("url_path", take(&mut check, "path")),
    ]);
    draft.add(&Kind::Monitor.type_name(), &suffix, monitor);
    draft.drop_rest(check);
}
