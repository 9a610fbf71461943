//! What all clouds' firewalls need. Nothing here may allow more than the source did.

use super::draft::Draft;
use super::kind::Kind;
use super::map::Foreign;
use super::view;
use crate::model::{BinaryOp, Body, Expr, ExprKind, Function, Mode, Repetition, Type};

pub const ETHERTYPES: [&str; 2] = ["IPv4", "IPv6"];

/// The first and the last port.
pub type Ports = Option<(Expr, Expr)>;

/// Stands for a group that exists on the old cloud. Never the new cloud's group of that name, whose rules are others.
pub fn existing(draft: &mut Draft, name: &str) -> Expr {
    draft.work.inputs.instead_of(Foreign::Firewall, "security group id", name, draft.source.span)
}

/// The groups of a server or a port. With none, a cloud gives it its default group.
pub fn or_default(draft: &mut Draft, groups: Option<Expr>) -> Expr {
    let is_sure = |one: &Expr| {
        !one.is_blank()
            && !matches!(one.kind, ExprKind::Conditional(..) | ExprKind::Call(..))
            && !matches!(one.ty(), Type::Nullable(_))
    };
    let is_filled = |groups: &Expr| groups.as_list().is_some_and(|all| all.iter().any(is_sure));
    match groups.filter(|groups| !groups.is_blank()) {
        Some(groups) if is_filled(&groups) => groups,
        Some(groups) => {
            let groups = if groups.ty().may_be_null() && groups.ty() != Type::Any {
                groups.or_else(Expr::list([]))
            } else {
                groups
            };
            let groups = if groups.as_list().is_some() { groups.through(Function::Compact) } else { groups };
            let has_some = groups.clone().through(Function::Length).binary(BinaryOp::Greater, Expr::integer(0));
            has_some.choose(groups, Expr::list([existing(draft, "default")]))
        }
        None => Expr::list([existing(draft, "default")]),
    }
}

/// A group that allows nothing.
pub fn closed(draft: &mut Draft) -> Expr {
    let body = view::body([("name", Some(Expr::text("closed")))]);
    draft.share(Mode::Managed, &Kind::Firewall.type_name(), "closed", body).attribute("id")
}

/// Adds a rule for each kind of address, where `condition` holds. `arguments` lack only the `ethertype`.
pub fn add_default_rules(draft: &mut Draft, type_name: &str, suffix: &str, condition: Expr, arguments: &Body) {
    let repetition = match (condition.as_bool(), &draft.source.repetition) {
        (Some(false), _) => return,
        (Some(true), own) => own.clone(),
        (None, Repetition::Once) => Repetition::Count(condition.choose(Expr::integer(1), Expr::integer(0))),
        (None, _) => {
            let cause = "whether this repeated group keeps its default rules is computed";
            return draft.lose(condition.span, cause, "make `delete_default_rules` true or false");
        }
    };
    for ethertype in ETHERTYPES {
        let mut body = arguments.clone();
        body.set("ethertype", Expr::text(ethertype));
        let suffix = format!("{suffix}_{}", ethertype.to_lowercase());
        draft.add_repeated(Mode::Managed, type_name, &suffix, repetition.clone(), body);
    }
}

/// Reads `22`, `8000-8080`, `80,443` or `all`. `None` is reported.
pub fn port_ranges(draft: &mut Draft, ports: Option<Expr>) -> Option<Vec<Ports>> {
    let Some(ports) = ports else { return Some(vec![None]) };
    let range = |text: &str| {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let (first, last): (u16, u16) = (first.trim().parse().ok()?, last.trim().parse().ok()?);
        // Providers take a port of 0 for none, which is all of them.
        let first = first.max(1);
        (first <= last).then(|| Some((Expr::integer(first.into()), Expr::integer(last.into()))))
    };
    let text = ports.as_text().map(str::to_owned).or_else(|| ports.as_integer().map(|port| port.to_string()));
    let ranges = match text {
        Some(text) if text.eq_ignore_ascii_case("all") => Some(vec![None]),
        Some(text) => text.split(',').map(range).collect(),
        // Text that is not one number is refused when the stack runs.
        None => Some(vec![Some((ports.clone(), ports.clone()))]),
    };
    if ranges.is_none() {
        draft.lose(ports.span, "these ports cannot be read", "write them as `22`, `8000-8080` or `80,443`");
    }
    ranges
}

/// One neutral rule for each range of ports. `rule` has the other fields.
pub fn add_rules(draft: &mut Draft, suffix: &str, rule: &Body, ranges: Vec<Ports>) {
    for ports in ranges {
        let mut body = rule.clone();
        let protocol = body.get("protocol").and_then(Expr::as_text).map(|protocol| format!("_{protocol}"));
        let first = ports.as_ref().and_then(|(first, _)| first.as_integer()).map(|first| format!("_{first}"));
        let detail: String = protocol.into_iter().chain(first).collect();
        if let Some((first, last)) = ports {
            body.set("from_port", first);
            body.set("to_port", last);
        }
        let detail = detail.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        draft.add(&Kind::Rule.type_name(), &format!("{suffix}{detail}"), body);
    }
}

/// An address or a range, as a range, and its kind.
pub fn range_of(address: Expr) -> (Expr, Expr) {
    let Some(text) = address.as_text() else {
        let is_v6 = Expr::call(Function::StrContains, [address.clone(), Expr::text(":")]);
        return (address, is_v6.choose(Expr::text("IPv6"), Expr::text("IPv4")));
    };
    let (ethertype, bits) = if text.contains(':') { ("IPv6", 128) } else { ("IPv4", 32) };
    let range = if text.contains('/') { text.to_owned() } else { format!("{text}/{bits}") };
    (Expr::text(range).at(address.span), Expr::text(ethertype))
}

pub fn refuse_denial(draft: &mut Draft, action: &Expr) {
    let cause = "this rule may deny traffic, and only rules that allow carry over; without it more would get through";
    draft.lose(action.span, cause, "narrow the rules that allow until this one is not needed");
}
