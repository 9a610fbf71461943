//! A security group and its inline rules, which are resources of their own in the provider.

use super::{Structure, rule};
use crate::catalog::neutron::SECURITY_GROUP_RULE;
use crate::hot::lower::companions::words_for;
use crate::hot::lower::frame::Loop;
use crate::hot::lower::scope::Scope;
use crate::hot::lower::sequence::Run;
use crate::hot::lower::table::Draft;
use crate::lowering::names::Names;
use crate::maps::IndexSet;
use crate::model::{
    Body, BodyItem, Comments, Entry, Expr, ExprKind, For, Function, Reference, Repetition, Resource, Type,
};

pub const GROUP: Structure = Structure { build, ..Structure::NONE };

/// The arguments that make one rule differ from another in Neutron, in the order in which they are written.
const TRAFFIC: [&str; 7] =
    ["direction", "ethertype", "protocol", "port_range_min", "port_range_max", "remote_ip_prefix", "remote_group_id"];

fn build(scope: &mut Scope, draft: &mut Draft) {
    draft.write_rest(scope);
    let Some(given) = draft.properties.take_given(scope, "rules") else { return };
    let (own, label) = (draft.id(), scope.frame.label.clone());
    let mut has_egress = Expr::bool(false);
    let (mut tabled, mut apart): (Vec<Resource>, Vec<Resource>) = Default::default();
    for segment in scope.segments(&given) {
        let rule = scope.companion_of_map(SECURITY_GROUP_RULE, &label, &segment, given.fields(), |scope, fields| {
            rule::inline(scope, fields, &own)
        });
        let is_egress = column(&rule, "direction").equals(Expr::text("egress"));
        has_egress = has_egress.or(match (&segment.run, &rule.repetition) {
            (Run::Each { source, .. }, Repetition::ForEach(keyed)) if is_egress.as_bool() != Some(false) => {
                let each = Loop { source: segment.source(source), ..Loop::for_each(keyed.clone()) };
                Expr::from(each.collect(is_egress, Expr::bool(true))).through(Function::AnyTrue)
            }
            _ => segment.condition.clone().and(is_egress),
        });
        let fits_table = rule.repetition == draft.resource.repetition && scope.frame.instances.key().is_none();
        let rules = if fits_table { &mut tabled } else { &mut apart };
        let is_same = |other: &Resource| {
            other.repetition == rule.repetition && TRAFFIC.iter().all(|name| column(other, name) == column(&rule, name))
        };
        if !rules.iter().any(is_same) {
            rules.push(rule);
        }
    }
    if has_egress.as_bool() != Some(false) {
        let comment = "As in Heat, one egress rule removes the two that allow everything.".to_owned();
        draft.set("delete_default_rules", has_egress.commented([comment]));
    }

    if tabled.len() + apart.len() > 1 {
        for (key, rule) in keys(&apart).into_iter().zip(&mut apart) {
            rule.address = rule.address.with_label(scope.names.claim(&format!("{label}_{key}")));
        }
    }
    draft.companions = if tabled.len() > 1 { vec![table(scope, &tabled)] } else { tabled };
    draft.companions.extend(apart);
}

fn column(rule: &Resource, name: &str) -> Expr {
    rule.body.get(name).cloned().unwrap_or_else(Expr::null)
}

/// A key for each rule that says what it lets through, so that adding one rule replaces no other.
fn keys(rules: &[Resource]) -> Vec<String> {
    let words = |rule: &Resource, name| words_for(&column(rule, name));
    let traffic = |rule: &Resource| {
        let unless = |name, usual| words(rule, name).filter(|word| word != usual).map(|word| word.to_lowercase());
        let (min, max) = (words(rule, "port_range_min"), unless("port_range_max", "0"));
        let max = max.filter(|max| Some(max) != min.as_ref().map(|min| min.to_lowercase()).as_ref());
        let protocol = words(rule, "protocol").unwrap_or_else(|| "any".to_owned());
        let protocol = if protocol.starts_with(|first: char| first.is_ascii_digit()) {
            format!("protocol_{protocol}")
        } else {
            protocol
        };
        [unless("direction", "ingress"), unless("ethertype", "IPv4"), Some(protocol), min, max]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("_")
    };
    let remote = |rule: &Resource| match column(rule, "remote_group_id") {
        group if group == column(rule, "security_group_id") => Some("members".to_owned()),
        group => words_for(&group).or_else(|| words(rule, "remote_ip_prefix").filter(|prefix| !prefix.ends_with("/0"))),
    };
    let mut names = Names::default();
    let key = |rule| match remote(rule) {
        Some(remote) => names.claim(&format!("{}_{remote}", traffic(rule))),
        None => names.claim(&traffic(rule)),
    };
    rules.iter().map(key).collect()
}

/// One resource for all rules, over a table of the columns in which they differ.
fn table(scope: &mut Scope, rules: &[Resource]) -> Resource {
    let is_one_port = rules.iter().all(|rule| column(rule, "port_range_min") == column(rule, "port_range_max"));
    let heading = |name| if is_one_port && str::starts_with(name, "port_range") { "port" } else { name };
    let mut body = Body::default();
    let mut columns: Vec<(&str, &str)> = Vec::new();
    for name in ["security_group_id"].into_iter().chain(TRAFFIC).chain(["description"]) {
        let mut values = rules.iter().map(|rule| column(rule, name));
        let first = values.next().unwrap_or_else(Expr::null);
        if values.all(|value| value == first) {
            body.set(name, first);
            continue;
        }
        body.set(name, Expr::from(Reference::EachValue).attribute(heading(name)));
        if columns.iter().all(|(taken, _)| *taken != heading(name)) {
            columns.push((heading(name), name));
        }
    }

    let entry = |(key, rule): (String, &Resource)| {
        let comments: IndexSet<&String> =
            rule.comments.iter().chain(rule.body.0.iter().flat_map(comments_of)).collect();
        let row = Expr::object(columns.iter().map(|(heading, name)| (*heading, column(rule, name))));
        Entry { key: Expr::text(key).commented(Vec::from_iter(comments.into_iter().cloned())), value: row }
    };
    let mut rows = Expr::from(ExprKind::Map(keys(rules).into_iter().zip(rules).map(entry).collect()));
    let exists = scope.frame.instances.condition();
    if may_coincide(scope, rules) {
        rows = without_repeats(scope, rows, &columns, exists);
    } else if exists.as_bool().is_none() {
        rows = if reads_resources(&rows) { exists.choose(rows, Expr::object::<&str>([])) } else { kept(rows, exists) };
    }
    Resource {
        repetition: Repetition::ForEach(rows),
        body,
        ..scope.new_resource(SECURITY_GROUP_RULE, &scope.frame.label)
    }
}

fn comments_of(item: &BodyItem) -> &[String] {
    match item {
        BodyItem::Argument(argument) => &argument.comments,
        BodyItem::Block(block) => &block.comments,
    }
}

fn reads_resources(rows: &Expr) -> bool {
    crate::hot::lower::instances::reads_optional_instance(rows)
}

fn kept(rows: Expr, condition: Expr) -> Expr {
    For::map("rule", rows, Expr::bound("key", Type::Text), Expr::bound("rule", Type::Any))
        .indexed("key")
        .only_if(condition)
        .into()
}

/// Whether some values of the inputs make two rules equal. Heat then builds one, and the provider fails.
fn may_coincide(scope: &Scope, rules: &[Resource]) -> bool {
    let may_be_equal = |left: Expr, right: Expr| {
        left == right
            || (!left.is_null() && !right.is_null() && (left.literal().is_none() || right.literal().is_none()))
    };
    let can_compare = rules.iter().all(|rule| TRAFFIC.iter().all(|name| !scope.known.is_late(&column(rule, name))));
    let mut pairs =
        rules.iter().enumerate().flat_map(|(place, rule)| rules.iter().skip(place + 1).map(move |other| (rule, other)));
    can_compare
        && pairs.any(|(left, right)| TRAFFIC.iter().all(|name| may_be_equal(column(left, name), column(right, name))))
}

fn without_repeats(scope: &mut Scope, rows: Expr, columns: &[(&str, &str)], exists: Expr) -> Expr {
    let name = scope.names.claim(&format!("{}_rules", scope.frame.label));
    let rows = scope.define(&name, rows, Comments::new());
    // As text, since a port may be a number in one rule and text in another.
    let content = |rule: Expr| {
        let fields = columns
            .iter()
            .filter(|(_, name)| *name != "description")
            .map(|(heading, _)| rule.clone().attribute(heading));
        match fields.collect::<Vec<_>>().as_slice() {
            [only] if !rows.ty().item().item().may_be_null() => only.clone(),
            fields => {
                Expr::call(Function::Join, [Expr::text(" "), Expr::list(fields.to_vec()).through(Function::Compact)])
            }
        }
    };
    let (key, rule) = (Expr::bound("key", Type::Text), Expr::bound("rule", Type::Any));
    let keys_by_content = For { grouped: true, ..For::map("rule", rows.clone(), content(rule), key).indexed("key") };
    let first = Expr::bound("keys", Type::Any).index(Expr::integer(0));
    let distinct = For::map("keys", keys_by_content.into(), first.clone(), rows.clone().index(first)).only_if(exists);
    Expr::from(distinct).commented(["Rules that turn out equal are built once.".to_owned()])
}
