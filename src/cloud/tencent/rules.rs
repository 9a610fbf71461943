//! Tencent's rules, which come in three forms. They are tried in order, and what none accepts is dropped.

use super::SERVER;
use crate::cloud::draft::{Draft, take};
use crate::cloud::{firewall, view};
use crate::diagnostics::Span;
use crate::model::{Body, Expr, Function};

const DIRECTIONS: [&str; 2] = ["ingress", "egress"];

pub fn set(draft: &mut Draft) {
    let group = start(draft);
    for direction in DIRECTIONS {
        let rules = draft.take_blocks(direction);
        add_in_order(draft, &group, direction, rules);
    }
}

/// Each rule is text such as `ACCEPT#10.0.0.0/8#80#TCP`.
pub fn lite(draft: &mut Draft) {
    let group = start(draft);
    for direction in DIRECTIONS {
        let Some(list) = draft.take(direction) else { continue };
        let parse = |rule: &Expr| {
            let [action, source, port, protocol] = rule.as_text()?.split('#').collect::<Vec<_>>().try_into().ok()?;
            let text = |part: &str| Some(Expr::text(part).at(rule.span));
            let is_address = source.split('/').next()?.parse::<std::net::IpAddr>().is_ok();
            is_address.then(|| {
                view::body([
                    ("action", text(action)),
                    ("cidr_block", text(source)),
                    ("port", text(port)),
                    ("protocol", text(protocol)),
                ])
            })
        };
        match list.as_list().and_then(|rules| rules.iter().map(parse).collect()) {
            Some(rules) => add_in_order(draft, &group, direction, rules),
            None => draft.lose(
                list.span,
                "these rules are computed, or name more than addresses",
                "write them as a `tencentcloud_security_group_rule_set`",
            ),
        }
    }
}

pub fn single(draft: &mut Draft) {
    let group = start(draft);
    let direction = draft.take("type").unwrap_or_else(Expr::gap);
    let names = [
        ("policy", "action"),
        ("cidr_ip", "cidr_block"),
        ("source_sgid", "source_security_id"),
        ("ip_protocol", "protocol"),
        ("port_range", "port"),
        ("description", "description"),
    ];
    let rule = view::body(names.map(|(own, name)| (name, draft.take(own))));
    add(draft, &group, direction, "", rule);
}

fn start(draft: &mut Draft) -> Expr {
    draft.dissolve(None);
    draft.take("security_group_id").unwrap_or_else(Expr::gap)
}

fn has_action(rule: &Body, action: &str) -> bool {
    rule.get("action").and_then(Expr::as_text).is_some_and(|own| own.eq_ignore_ascii_case(action))
}

/// A last rule that drops says what happens anyway, unless it hides the rules of a server's next group.
fn add_in_order(draft: &mut Draft, group: &Expr, direction: &str, mut rules: Vec<Body>) {
    let has_one_group = |server: &&crate::model::Resource| {
        let groups = server.body.get("orderly_security_groups").or(server.body.get("security_groups"));
        groups.is_none_or(|groups| groups.as_list().is_some_and(|all| all.len() <= 1))
    };
    let is_own_group = draft.module.target(group).is_some_and(|own| {
        draft.module.referrers(&draft.source.address.type_name, "security_group_id", own).len() == 1
    });
    let is_only_form = draft.module.built("tencentcloud_security_group_rule").is_empty();
    if !draft.work.has_modules && is_own_group && is_only_form && draft.module.built(SERVER).iter().all(has_one_group) {
        while rules.pop_if(|rule| has_action(rule, "drop")).is_some() {}
    }
    for rule in rules {
        add(draft, group, Expr::text(direction), &format!("_{direction}"), rule);
    }
}

fn add(draft: &mut Draft, group: &Expr, direction: Expr, suffix: &str, mut rule: Body) {
    if !has_action(&rule, "accept") {
        return firewall::refuse_denial(draft, &take(&mut rule, "action").unwrap_or_else(Expr::null));
    }
    let mut given = |name| take(&mut rule, name).filter(|value| !value.is_blank());
    given("action");
    let (range, peer) = (given("cidr_block").or_else(|| given("ipv6_cidr_block")), given("source_security_id"));
    let protocol = given("protocol").and_then(|protocol| match protocol.as_text().map(str::to_lowercase).as_deref() {
        Some("all") => None,
        Some("icmpv6") => Some(Expr::text("58")),
        Some(name) => Some(Expr::text(name)),
        None => Some(protocol.through(Function::Lower)),
    });
    let (ports, description) = (given("port"), given("description"));
    let is_whole = rule.0.is_empty();
    draft.drop_rest(rule);
    if is_whole && range.is_none() && peer.is_none() {
        return draft.lose(Span::NONE, "this rule names neither addresses nor a group", "give it `cidr_block`");
    }
    let (range, ethertype) = range.map(firewall::range_of).unzip();
    let body = view::body([
        ("firewall", Some(group.clone())),
        ("description", description),
        ("direction", Some(direction)),
        ("ethertype", ethertype.or(Some(Expr::text("IPv4")))),
        ("protocol", protocol),
        ("cidr", range),
        ("peer", peer),
    ]);
    let ranges = firewall::port_ranges(draft, ports).unwrap_or_default();
    firewall::add_rules(draft, suffix, &body, ranges);
}
