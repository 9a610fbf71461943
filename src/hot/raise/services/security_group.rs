//! Security groups with their inline rules, and rules that stand alone.

use super::Draft;
use crate::diagnostics::{Code, Span};
use crate::hot::raise::collections::{any, joined};
use crate::hot::raise::fields::{Fields, Properties, flag, is_set};
use crate::hot::raise::flatten::arguments_of;
use crate::hot::raise::scope::{Scope, get_param};
use crate::hot::raise::simplify::simplify;
use crate::hot::raise::table::fields_of;
use crate::hot::schema;
use crate::model::{BinaryOp, Expr, ExprKind, For, Function, Presence, Reference, Type, Value};
use crate::raising::Raising;

/// Marks one of Nova's rules, in which 0 is an ICMP type or code like any other.
pub const SENDS_ZERO: &str = "sends zero";
const BY_GROUP: &str = "remote_group_id";

pub fn group(scope: &mut Scope, draft: &mut Draft) {
    let deletes = flag(draft.fields.take("delete_default_rules"));
    let rules = draft.fields.take("rule").unwrap_or_else(|| Expr::list([]));
    let has_egress =
        any(&rules, &mut |rule| simplify(rule.clone().attribute("direction").equals(Expr::text("egress"))));
    let schema = fields_of(draft.properties.schema_of("rules"));
    let zeros = Zeros::of(scope, &rules);
    let rules = scope.each_block(rules, "rules", |_, fields| inline_rule(fields, zeros));
    let rules = joined([passed_through(rules, schema), default_rules(scope, deletes, has_egress)]);
    draft.properties.set("rules", Some(rules).filter(|rules| rules.as_list() != Some(&[])));
}

/// Heat deletes Neutron's two rules for all egress exactly if the group has an egress rule of its own.
fn default_rules(scope: &mut Scope, deletes: Expr, has_egress: Expr) -> Expr {
    let tests_direction = |part: &Expr| matches!(&part.kind, ExprKind::Binary(BinaryOp::Equal, _, word) if word.as_text() == Some("egress"));
    if deletes == has_egress || deletes.descendants().any(tests_direction) {
        return Expr::list([]);
    }
    let is_closed = deletes.clone().and(Expr::bool(has_egress.as_bool() != Some(true)));
    if is_closed.as_bool() != Some(false) {
        let cause = "Heat deletes the rules that allow all egress only from a group that has an egress rule, so this one gets a rule that no packet matches";
        scope.note(Code::Handling, deletes.span, cause);
    }
    let comment = "No packet leaves for this address. The rule makes Heat delete the two that allow all egress.";
    let nowhere = Expr::object([("direction", Expr::text("egress")), ("remote_ip_prefix", Expr::text("127.0.0.1/32"))]);
    let closed = is_closed.choose(Expr::list([nowhere.commented([comment.to_owned()])]), Expr::list([]));
    let allow_all =
        |ethertype| Expr::object([("direction", Expr::text("egress")), ("ethertype", Expr::text(ethertype))]);
    let comment = "Heat deletes the two default rules from a group with an egress rule, so they stand here.";
    let both = Expr::list([allow_all("IPv4").commented([comment.to_owned()]), allow_all("IPv6")]);
    let is_needed = deletes.negated().and(Expr::bool(has_egress.as_bool() != Some(false)));
    joined([closed, is_needed.choose(both, Expr::list([]))])
}

fn inline_rule(fields: &mut Fields, zeros: Zeros) -> Expr {
    let mut rule = Properties::default();
    traffic(fields, &mut rule, zeros);
    if let Some(group) = fields.take(BY_GROUP) {
        rule.set("remote_mode", is_set(&group).choose(Expr::text(BY_GROUP), Expr::null()));
        rule.set(BY_GROUP, other_group(group));
    }
    rule.set("description", fields.take("description"));
    rule.into()
}

/// A rule by group that names none is for the group's own members.
fn other_group(group: Expr) -> Expr {
    let is_own = |value: &Expr| value.as_reference() == Some(&Reference::SelfValue);
    match &group.kind {
        _ if is_own(&group) => Expr::null(),
        ExprKind::Conditional(test, then, otherwise) => {
            Expr::clone(test).choose(other_group(Expr::clone(then)), other_group(Expr::clone(otherwise)))
        }
        ExprKind::Call(Function::Coalesce, choices) => match choices.as_slice() {
            [other, own] if is_own(own) => other.clone(),
            _ => group,
        },
        _ => group,
    }
}

pub fn rule(scope: &mut Scope, draft: &mut Draft) {
    if draft.fields.peek("protocol").is_none_or(|protocol| protocol.as_text() == Some("")) {
        let cause = "Heat has a rule for every protocol only inside its group, and this rule cannot go there";
        scope.lose(Code::UnsupportedValue, Span::NONE, cause, "write one rule for each protocol");
    }
    let zeros = Zeros::of(scope, &Expr::list([arguments_of(draft.resource)]));
    traffic(&mut draft.fields, &mut draft.properties, zeros);
    draft.copy(BY_GROUP, "remote_group");
    draft.copy("description", "description");
}

fn traffic(fields: &mut Fields, rule: &mut Properties, zeros: Zeros) {
    for (name, usual) in [("direction", "ingress"), ("ethertype", "IPv4")] {
        rule.set(name, fields.take(name).filter(|value| value.as_text() != Some(usual)));
    }
    let protocol = fields.take("protocol");
    rule.set(
        "protocol",
        protocol.map(|name| name.as_text().map_or(name.clone(), |text| Expr::text(text.to_lowercase()).at(name.span))),
    );
    let sends_zero = fields.take(SENDS_ZERO).is_some_and(|mark| mark.as_bool() == Some(true));
    let sent = |port| if sends_zero { port } else { zeros.left_out(port) };
    let [min, max] = ["port_range_min", "port_range_max"].map(|name| fields.take(name));
    let max = max.map(|max| without_filler(max, min.as_ref()));
    rule.set("port_range_min", min.map(sent));
    rule.set("port_range_max", max.map(sent));
    rule.set("remote_ip_prefix", fields.take("remote_ip_prefix"));
}

/// Which ports may be 0. The provider leaves such a port out, and Heat would send it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Zeros {
    Written,
    Computed,
}

fn is_zero(port: Expr) -> Expr {
    let zero = if port.ty().non_null().is_text() { Expr::text("0") } else { Expr::integer(0) };
    port.equals(zero)
}

impl Zeros {
    /// Computed ports get a test only if the known values have a 0 among them.
    fn of(scope: &Scope, rules: &Expr) -> Self {
        let has_zero = any(rules, &mut |rule| {
            let port = rule.entry("port_range_min").filter(|port| port.value.literal().is_none());
            port.map_or(Expr::bool(false), |port| is_zero(port.value.clone()))
        });
        if scope.inputs.known(&has_zero) == Value::Bool(true) { Self::Computed } else { Self::Written }
    }

    fn left_out(self, port: Expr) -> Expr {
        if self == Self::Written && port.literal().is_none() {
            return port;
        }
        is_zero(port.clone()).choose(Expr::null(), port)
    }
}

/// The provider wants both ends or neither, so an upper end may be `min == null ? null : coalesce(max, 0)`.
fn without_filler(max: Expr, min: Option<&Expr>) -> Expr {
    match &max.kind {
        ExprKind::Conditional(test, then, otherwise)
            if then.is_null() && min.is_some_and(|min| **test == min.clone().binary(BinaryOp::Equal, Expr::null())) =>
        {
            without_filler(Expr::clone(otherwise), None)
        }
        ExprKind::Call(Function::Coalesce, choices) => match choices.as_slice() {
            [given, zero] if zero.as_integer() == Some(0) => given.clone(),
            _ => max,
        },
        _ => max,
    }
}

/// Gives Heat a variable's rules as they are, where they have its fields and its defaults already.
fn passed_through(rules: Expr, schema: Option<&schema::Properties>) -> Expr {
    match &rules.kind {
        ExprKind::Call(Function::Concat, _) => rules.map_parts(|list| passed_through(list, schema)),
        ExprKind::For(each) => {
            // Heat builds equal rules once by itself.
            let source = match &each.source.kind {
                ExprKind::Call(Function::Distinct | Function::ToSet, list) => list.first().unwrap_or(&each.source),
                _ => &each.source,
            };
            match source.as_reference() {
                Some(Reference::Input(name)) if schema.is_some_and(|schema| is_heats_form(each, source, schema)) => {
                    get_param(name).typed(Type::list(Type::Any))
                }
                _ if each.index.is_none() => {
                    Expr::from(For { source: source.clone(), ..For::clone(each) }).at(rules.span)
                }
                _ => rules,
            }
        }
        _ => rules,
    }
}

fn is_heats_form(each: &For, source: &Expr, schema: &schema::Properties) -> bool {
    let Type::Object(declared) = source.ty().item() else { return false };
    let has_field = |(name, property): (&&str, &schema::Property)| {
        let default = Presence::Optional(property.default.clone().unwrap_or(Value::Null));
        let own = Expr::bound(&each.item, Type::Any).attribute(name);
        let is_read = each.value.entry(name).is_some_and(|entry| entry.value.descendants().any(|part| *part == own));
        is_read && declared.get(*name).is_some_and(|field| field.presence == default)
    };
    each.filter.is_none() && declared.len() == schema.len() && schema.iter().all(has_field)
}
