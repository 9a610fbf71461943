//! The policies that resize a group, and the alarms that do nothing but signal them. They go with the scaling.

use crate::diagnostics::{Code, Diagnostic, StandIn};
use crate::hot::lower::order::named_by;
use crate::hot::lower::resource::Subject;
use crate::hot::lower::scope::Scope;
use crate::hot::template::Definition;
use crate::model::{Expr, ExprKind, HeatFunction};

pub const POLICIES: [&str; 2] = ["OS::Heat::ScalingPolicy", "AWS::AutoScaling::ScalingPolicy"];

/// Monasca's notification is the link between its alarm and a policy.
pub const ALARMS: [&str; 12] = [
    "AWS::CloudWatch::Alarm",
    "OS::Aodh::Alarm",
    "OS::Aodh::CombinationAlarm",
    "OS::Aodh::CompositeAlarm",
    "OS::Aodh::EventAlarm",
    "OS::Aodh::GnocchiAggregationByMetricsAlarm",
    "OS::Aodh::GnocchiAggregationByResourcesAlarm",
    "OS::Aodh::GnocchiResourcesAlarm",
    "OS::Aodh::LBMemberHealthAlarm",
    "OS::Aodh::PrometheusAlarm",
    "OS::Monasca::AlarmDefinition",
    NOTIFICATION,
];
const NOTIFICATION: &str = "OS::Monasca::Notification";

/// `None` for a type that is neither a policy nor an alarm.
pub fn lower(scope: &mut Scope, definition: &Definition) -> Option<Subject> {
    let (heat, span) = (definition.builtin_name()?, definition.type_name.span);
    let name = &scope.frame.name;
    let (goes, lost, kept) = if POLICIES.contains(&heat) {
        (
            resizes_own_group(scope, definition),
            format!("the policy `{name}` is left out, so no signal resizes its group"),
            "it resizes a group that is not in this stack, and Terraform does not scale by itself",
        )
    } else if ALARMS.contains(&heat) {
        (
            only_scales(scope, definition),
            format!("`{name}` only signals scaling policies, and is left out with them"),
            "the provider has no alarms, and this one does not just signal the scaling policies of its template",
        )
    } else {
        return None;
    };
    let cure = "leave it to Heat with `--keep-in-heat`";
    if !goes {
        scope.lose(Code::UnsupportedType, span, format!("{heat} cannot be converted: {kept}"), cure);
        return Some(Subject::Missing);
    }
    let loss = Diagnostic::loss(Code::UnsupportedType, span, lost).cure(cure);
    let stand_in = StandIn::FixedSizeGroups;
    Some(if scope.offer(loss, stand_in) { Subject::Dropped(stand_in) } else { Subject::Missing })
}

fn definitions_named<'a>(scope: &'a Scope, expr: &'a Expr) -> impl Iterator<Item = Option<&'a Definition>> {
    let names = named_by(expr, &[HeatFunction::GetResource, HeatFunction::GetAttr]);
    names.map(|name| scope.template.resources.get(name).map(|resource| &resource.definition))
}

/// The group may come from another template of the stack, but then not as a parameter of the root.
fn resizes_own_group(scope: &Scope, policy: &Definition) -> bool {
    let mut names = ["auto_scaling_group_id", "AutoScalingGroupName"].into_iter();
    let Some(group) = names.find_map(|name| policy.properties.entry(name)) else { return false };
    let is_outside =
        group.value.literal().is_some() || (scope.is_root() && definitions_named(scope, &group.value).next().is_none());
    !is_outside && scope.bundle.definitions().any(super::is_group)
}

fn only_scales(scope: &Scope, alarm: &Definition) -> bool {
    let is_action =
        |key: &str| key == "address" || ["_actions", "Actions", "_queues"].iter().any(|end| key.ends_with(end));
    let entries = alarm.properties.as_map().unwrap_or_default().iter();
    // `repeat_actions` is a switch.
    let lists =
        entries.filter(|entry| entry.key.as_text().is_some_and(|key| is_action(key) && key != "repeat_actions"));
    let actions: Vec<&Expr> = lists.flat_map(|entry| actions(&entry.value)).collect();
    let by_link = alarm.builtin_name() != Some(NOTIFICATION);
    !actions.is_empty() && actions.iter().all(|action| signals_policy(scope, action, by_link))
}

/// Every action that a list may hold.
fn actions(list: &Expr) -> Vec<&Expr> {
    match &list.kind {
        ExprKind::Null => Vec::new(),
        ExprKind::List(items) | ExprKind::Heat(HeatFunction::ListConcat, items) => {
            items.iter().flat_map(actions).collect()
        }
        ExprKind::Heat(HeatFunction::If, arguments) => arguments.iter().skip(1).flat_map(actions).collect(),
        _ => vec![list],
    }
}

/// Whether an action is made of a policy's URL, with no address from elsewhere.
fn signals_policy(scope: &Scope, action: &Expr, by_link: bool) -> bool {
    let is_foreign = |part: &Expr| match &part.kind {
        ExprKind::Text(text) => text.contains("://"),
        ExprKind::Heat(HeatFunction::GetParam, _) | ExprKind::File(_) => true,
        _ => false,
    };
    let scales = |target: Option<&Definition>| match target.and_then(|target| Some((target.builtin_name()?, target))) {
        Some((NOTIFICATION, link)) => by_link && only_scales(scope, link),
        Some((heat, _)) => POLICIES.contains(&heat),
        None => false,
    };
    let mut targets = definitions_named(scope, action).peekable();
    targets.peek().is_some() && targets.all(scales) && !action.descendants().any(is_foreign)
}
