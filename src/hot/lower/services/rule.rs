//! One rule of a security group, be it inline or an `OS::Neutron::SecurityGroupRule`.

use super::Structure;
use crate::catalog::objects::SECURITY_GROUP;
use crate::diagnostics::{Code, Diagnostic, StandIn};
use crate::hot::lower::name_or_id::Wanted;
use crate::hot::lower::properties::Properties;
use crate::hot::lower::scope::Scope;
use crate::hot::lower::table::{Draft, respell};
use crate::model::{Body, Expr, Function, Value};

pub const RULE: Structure = Structure { build, ..Structure::NONE };

const ICMP: [&str; 5] = ["icmp", "1", "icmpv6", "ipv6-icmp", "58"];

fn build(scope: &mut Scope, draft: &mut Draft) {
    draft.write_rest(scope);
    let (fields, body) = (&mut draft.properties, &mut draft.resource.body);
    write_traffic(scope, fields, Expr::text("tcp"), body);
    body.set("remote_ip_prefix", fields.take(scope, "remote_ip_prefix").unwrap_or_else(Expr::null));
    let group = fields.take(scope, "remote_group").unwrap_or_else(Expr::null);
    body.set("remote_group_id", scope.resolve_optional(&SECURITY_GROUP, Wanted::Id, group));
    body.set("description", fields.take(scope, "description").unwrap_or_else(Expr::null));
}

/// The arguments of an inline rule of the group with the id `own`.
pub fn inline(scope: &mut Scope, fields: &mut Properties, own: &Expr) -> Body {
    let mut body = Body::default();
    body.set("security_group_id", own.clone());
    write_traffic(scope, fields, Expr::null(), &mut body);

    let mut take = |scope: &mut Scope, name| fields.take(scope, name).unwrap_or_else(Expr::null);
    let is_by_group = take(scope, "remote_mode").equals(Expr::text("remote_group_id"));
    let (prefix, group) = (take(scope, "remote_ip_prefix"), take(scope, "remote_group_id"));
    let is_dropped = is_by_group.clone().negated().and(group.clone().differs(Expr::null()));
    if scope.known_values(&is_dropped).contains(&Value::Bool(true)) {
        let cause = "without `remote_mode: remote_group_id` Heat ignores this group, and so does the result: the rule is not limited to it";
        scope.report(Diagnostic::warning(Code::NoEffect, group.span, cause).cure("add `remote_mode: remote_group_id`"));
    }
    body.set("remote_ip_prefix", is_by_group.clone().choose(Expr::null(), prefix));
    if is_by_group.as_bool() != Some(false) {
        let is_named =
            |known: &Value| known.as_text().is_some_and(|text| !text.is_empty() && !SECURITY_GROUP.ids.matches(text));
        // Fields of a computed list are seldom names, and a look-up for each would bury the rules.
        let group = if group.is_closed() || scope.known_values(&group).iter().any(is_named) {
            scope.guarded(is_by_group.clone(), |scope| scope.resolve_optional(&SECURITY_GROUP, Wanted::Id, group))
        } else {
            group
        };
        let group = match group.ty() {
            _ if group.is_null() => own.clone(),
            ty if ty.may_be_null() => Expr::call(Function::Coalesce, [group, own.clone()]),
            _ => group,
        };
        body.set("remote_group_id", is_by_group.choose(group, Expr::null()));
    }
    body.set("description", take(scope, "description"));
    body
}

fn write_traffic(scope: &mut Scope, fields: &mut Properties, default_protocol: Expr, body: &mut Body) {
    let mut take =
        |scope: &mut Scope, name, default: Expr| fields.take(scope, name).unwrap_or_else(Expr::null).or_else(default);
    body.set("direction", take(scope, "direction", Expr::text("ingress")));
    body.set("ethertype", take(scope, "ethertype", Expr::text("IPv4")));
    let protocol = take(scope, "protocol", default_protocol);
    let (min, max) = (take(scope, "port_range_min", Expr::null()), take(scope, "port_range_max", Expr::null()));

    let is_icmp = match protocol.as_text() {
        Some(name) => Expr::bool(ICMP.contains(&name)),
        None if protocol.is_null() => Expr::bool(false),
        None => {
            Expr::call(Function::Contains, [Expr::list(ICMP.map(Expr::text)), protocol.clone().or_else(Expr::text(""))])
        }
    };
    for (number, what) in [(&min, "type"), (&max, "code")] {
        let cause = format!("the provider leaves an ICMP {what} of 0 out, which opens the rule to every {what}");
        let loss = Diagnostic::loss(Code::UnsupportedValue, number.span, cause)
            .cure(format!("leave the {what} out, if that is what you mean"));
        let is_zero = is_number(number, 0);
        let message = format!("An ICMP {what} must not be 0, which the provider takes for every {what}.");
        scope.insist(is_icmp.clone().and(is_zero).negated(), &message, loss.stand_in(StandIn::DropProperties));
    }
    if min.is_null() && !max.is_null() {
        scope.lose(
            Code::UnsupportedValue,
            max.span,
            "Neutron refuses `port_range_max` without `port_range_min`",
            "give both",
        );
    }

    // Neutron stores the whole range as no range, and the provider would then replace the rule on every run.
    let is_whole = is_number(&min, 1).and(is_number(&max, 65535));
    let (min, max) = match scope.known_values(&is_whole).contains(&Value::Bool(true)) {
        true => (is_whole.clone().choose(Expr::null(), min), is_whole.choose(Expr::null(), max)),
        false => (min, max),
    };

    let has_old_spelling = scope.known_values(&protocol).contains(&"icmpv6".into());
    body.set("protocol", if has_old_spelling { respell(protocol, &[("icmpv6", "ipv6-icmp")]) } else { protocol });
    body.set("port_range_min", min.clone());
    // The provider wants both ends or neither, and leaves 0 out.
    let max = if max.is_null() || !max.ty().may_be_null() {
        max.or_else(Expr::integer(0))
    } else {
        Expr::call(Function::Coalesce, [max, Expr::integer(0)])
    };
    body.set("port_range_max", min.equals(Expr::null()).choose(Expr::null(), max));
}

/// A port from a string parameter is text.
fn is_number(port: &Expr, number: i128) -> Expr {
    let number = Expr::integer(number);
    port.clone().equals(if port.ty().non_null().is_text() { Expr::template([number]) } else { number })
}
