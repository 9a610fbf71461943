//! The member of a group that takes an `AWS::AutoScaling::LaunchConfiguration`, which is an `AWS::EC2::Instance`.

use super::LOAD_BALANCERS;
use crate::diagnostics::{Code, Diagnostic, Spanned, StandIn};
use crate::hot::lower::order::resource_named;
use crate::hot::lower::properties::Properties;
use crate::hot::lower::resource::{Offered, Subject};
use crate::hot::lower::restated::INSTANCE;
use crate::hot::lower::scope::Scope;
use crate::hot::schema;
use crate::hot::template::{Definition, Kind, Resource};
use crate::model::{Entry, Expr, ExprKind};

pub const AWS_GROUP: &str = "AWS::AutoScaling::AutoScalingGroup";
pub const CONFIGURATION: &str = "AWS::AutoScaling::LaunchConfiguration";
const CONFIGURATION_NAME: &str = "LaunchConfigurationName";

pub fn configuration(scope: &mut Scope, definition: &Definition) -> Subject {
    let cause = format!(
        "`{}` builds nothing by itself: its settings go into the members of each group that names it",
        scope.frame.name
    );
    let loss = Diagnostic::loss(Code::UnsupportedType, definition.type_name.span, cause);
    let loss = loss.cure("leave it to Heat with `--keep-in-heat`");
    if scope.offer(loss, StandIn::FixedSizeGroups) { Subject::Offered(Offered::default()) } else { Subject::Missing }
}

/// The definition that Heat gives each member.
pub fn instance(scope: &mut Scope, properties: &mut Properties, group: &Definition) -> Option<Definition> {
    let span = group.type_name.span;
    let written = |name| group.properties.entry(name).map(|entry| &entry.value).filter(|value| !value.is_null());
    let template = scope.template;
    let is_plain = |found: &&Resource| {
        found.definition.builtin_name() == Some(CONFIGURATION)
            && found.definition.properties.entry("InstanceId").is_none()
    };
    let named = written(CONFIGURATION_NAME).and_then(resource_named);
    let configuration =
        named.and_then(|name| template.resources.get(name)).filter(is_plain).map(|found| &found.definition);
    let entries = configuration.and_then(|configuration| configuration.properties.as_map());
    let tags = written("Tags").map_or(Some(&[][..]), Expr::as_list).and_then(|tags| with_metering(scope, group, tags));
    let subnet = match written("VPCZoneIdentifier").map(Expr::as_list) {
        None | Some(Some([])) => Some(Expr::null()),
        Some(Some([only])) => Some(only.clone()),
        Some(_) => None,
    };
    for name in [CONFIGURATION_NAME, "InstanceId", "Tags", "VPCZoneIdentifier", LOAD_BALANCERS] {
        properties.take_given(scope, name);
    }
    let (Some(configuration), Some(entries)) = (configuration, entries) else {
        let cause =
            "the members can be converted only from a launch configuration of this template, without `InstanceId`";
        scope.lose(Code::UnsupportedValue, span, cause, "write the image and the flavor out in one");
        return None;
    };
    let (Some(tags), Some(subnet)) = (tags, subnet) else {
        let cause =
            "a group's `Tags`, their keys and its `VPCZoneIdentifier` can be converted only as written-out lists";
        scope.lose(Code::UnsupportedValue, span, cause, "write them out");
        return None;
    };
    let added = [("Tags", tags), ("SubnetId", subnet)].map(|(key, value)| Entry { key: Expr::text(key), value });
    Some(Definition {
        type_name: Spanned::new(INSTANCE.to_owned(), span),
        kind: Kind::Builtin(schema::resource_type(INSTANCE)?),
        properties: ExprKind::Map([entries, &added].concat()).into(),
        metadata: configuration.metadata.clone(),
        member: None,
    })
}

/// Heat marks the members for its alarms. Those that it starts with get the group's name, since it has no id yet.
fn with_metering(scope: &Scope, group: &Definition, tags: &[Expr]) -> Option<Expr> {
    let keys: Vec<&str> = tags.iter().map(|tag| tag.entry("Key")?.value.as_text()).collect::<Option<_>>()?;
    let marks = [
        ("metering.groupname", !keys.iter().any(|key| key.starts_with("metering."))),
        ("metering.AutoScalingGroupName", group.builtin_name() == Some(AWS_GROUP)),
    ];
    let tag = |(key, _)| Expr::object([("Key", Expr::text(key)), ("Value", Expr::text(&scope.frame.name))]);
    Some(Expr::list(tags.iter().cloned().chain(marks.into_iter().filter(|(_, is_set)| *is_set).map(tag))))
}
