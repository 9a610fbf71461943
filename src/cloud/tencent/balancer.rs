//! Tencent's load balancers, for TCP and UDP. A listener has its pool and its health check in itself.

use super::SERVER;
use crate::cloud::draft::{Draft, FIRST_NETWORK, take};
use crate::cloud::kind::Kind;
use crate::cloud::view;
use crate::diagnostics::Span;
use crate::model::{Expr, Type};

pub const LISTENER: &str = "tencentcloud_clb_listener";
/// An attribute of a listener that only `attachment` reads.
const POOL: &str = "own pool";

pub fn instance(draft: &mut Draft) {
    draft.take("vpc_id");
    let subnet = match draft.take("subnet_id") {
        Some(network) => draft.subnet_id(network),
        None => draft.ask("balancer_subnet_id", Type::Text, "The subnet id for load balancers that name no subnet"),
    };
    draft.set("subnet_id", subnet);
    let reach = draft.take("network_type").unwrap_or_else(Expr::null);
    let address = match reach.as_text() {
        Some("INTERNAL") => draft.own(),
        Some("OPEN") => {
            let body = view::body([("bandwidth", draft.take("internet_bandwidth_max_out"))]);
            draft.add_public_address(draft.own().attribute("port"), body)
        }
        _ => {
            return draft.lose(
                reach.span,
                "whether this load balancer is public is computed",
                "write `OPEN` or `INTERNAL`",
            );
        }
    };
    draft.export("clb_vips", Expr::list([address.attribute("address")]));
}

pub fn listener(draft: &mut Draft) {
    let protocol = draft.main.body.get("protocol").cloned();
    if protocol.as_ref().and_then(Expr::as_text).is_none_or(|protocol| protocol == "HTTP") {
        draft.lose(Span::NONE, "of Tencent's listeners, those for TCP and UDP carry over", "use one of these");
    }
    let method = match draft.take("scheduler") {
        Some(given) if given.as_text() == Some("LEAST_CONN") => "LEAST_CONNECTIONS",
        Some(given) if given.as_text() != Some("WRR") => {
            draft.drop_argument(given.span, "only the schedulers `WRR` and `LEAST_CONN` carry over");
            "ROUND_ROBIN"
        }
        _ => "ROUND_ROBIN",
    };
    let body = view::body([
        ("listener", Some(draft.own().attribute("id"))),
        ("protocol", protocol.clone()),
        ("method", Some(Expr::text(method))),
    ]);
    let pool = draft.add(&Kind::Pool.type_name(), "", body).attribute("id");
    draft.export(POOL, pool.clone());

    // The defaults are Tencent's.
    let is_checked = draft.take("health_check_switch").is_none_or(|switch| switch.as_bool() != Some(false));
    let mut number = |name, default| Some(draft.take(name).unwrap_or(Expr::integer(default)));
    let monitor = view::body([
        ("pool", Some(pool)),
        ("protocol", protocol),
        ("delay", number("health_check_interval_time", 5)),
        ("timeout", number("health_check_time_out", 2)),
        ("max_retries", number("health_check_health_num", 3)),
    ]);
    if is_checked {
        draft.add(&Kind::Monitor.type_name(), "", monitor);
    }
}

pub fn attachment(draft: &mut Draft) {
    draft.dissolve(None);
    draft.take("clb_id");
    let listener = draft.take("listener_id").unwrap_or_else(Expr::null);
    for mut target in draft.take_blocks("targets") {
        let server = take(&mut target, "instance_id").and_then(|id| view::owner(&id, SERVER));
        let Some((server, own)) = server.zip(view::owner(&listener, LISTENER)) else {
            return draft.out_of_view(&listener, "a listener and servers");
        };
        let network =
            draft.module.target(&server).and_then(|server| server.body.get("subnet_id")).filter(|id| id.is_closed());
        let subnet = draft.subnet_id(network.cloned().unwrap_or_else(|| server.clone().attribute(FIRST_NETWORK)));
        let body = view::body([
            ("pool", Some(own.attribute(POOL))),
            ("address", Some(server.attribute("private_ip"))),
            ("protocol_port", take(&mut target, "port")),
            ("subnet_id", Some(subnet)),
            ("weight", take(&mut target, "weight").or(Some(Expr::integer(10)))),
        ]);
        draft.add(&Kind::Member.type_name(), "_target", body);
        draft.drop_rest(target);
    }
}
