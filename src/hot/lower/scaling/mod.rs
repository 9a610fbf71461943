//! The groups that Heat resizes, as groups of the size at which they start.

mod drivers;
mod launch;

use std::borrow::Cow;

use super::attributes::Query;
use super::group::{Group, size_of};
use super::instances::Instances;
use super::properties::Properties;
use super::resource::{Handle, Subject};
use super::restated::INSTANCE_ADDRESS;
use super::scope::Scope;
use super::table::null_if_empty;
use crate::diagnostics::{Code, Diagnostic, StandIn};
use crate::hot::schema::ResourceType;
use crate::hot::template::Definition;
use crate::lowering::coverage::Fate;
use crate::model::{Expr, Function, Type};

pub const NATIVE_GROUP: &str = "OS::Heat::AutoScalingGroup";
pub const LOAD_BALANCERS: &str = "LoadBalancerNames";

/// One of the types, by the names that it has for the same things.
pub struct ScalingGroup {
    heat: &'static str,
    /// The first of these that is set gives the size.
    sizes: &'static [&'static str],
    /// What matters only to resizing, or what Heat reads nothing from.
    idle: &'static [&'static str],
}

const GROUPS: [ScalingGroup; 3] = [
    ScalingGroup { heat: NATIVE_GROUP, sizes: &["desired_capacity", "min_size"], idle: &["max_size", "cooldown"] },
    ScalingGroup {
        heat: launch::AWS_GROUP,
        sizes: &["DesiredCapacity", "MinSize"],
        idle: &["MaxSize", "Cooldown", "AvailabilityZones"],
    },
    ScalingGroup { heat: "OS::Heat::InstanceGroup", sizes: &["Size"], idle: &["AvailabilityZones"] },
];

pub fn group(heat: &str) -> Option<&'static ScalingGroup> {
    GROUPS.iter().find(|group| group.heat == heat)
}

pub fn is_group(definition: &Definition) -> bool {
    definition.builtin_name().and_then(group).is_some()
}

/// Lowers what serves a scaling group. `None` for any other type.
pub fn lower_part(scope: &mut Scope, definition: &Definition) -> Option<Subject> {
    match definition.builtin_name()? {
        launch::CONFIGURATION => Some(launch::configuration(scope, definition)),
        _ => drivers::lower(scope, definition),
    }
}

/// What `fixed-size-groups` makes of a type.
pub fn becomes(heat: &str) -> Option<&'static str> {
    match heat {
        _ if group(heat).is_some() => Some("its member, with a fixed count"),
        launch::CONFIGURATION => Some("the members of each group that names it"),
        _ if drivers::POLICIES.contains(&heat) => Some("nothing"),
        _ if drivers::ALARMS.contains(&heat) => Some("nothing, if it only signals scaling policies"),
        _ => None,
    }
}

/// What becomes of a property of a type that `fixed-size-groups` covers.
pub fn property_fate(heat: &str, property: &str) -> Fate {
    match (group(heat), property) {
        (_, "InstanceId") => Fate::Loss,
        (Some(_), "rolling_updates") => Fate::LeftOut("Terraform changes all members at once"),
        (Some(group), _) if group.idle.contains(&property) => Fate::LeftOut("it changes no member of a fixed group"),
        (None, _) if heat != launch::CONFIGURATION => Fate::LeftOut("no group is resized"),
        _ => Fate::Rewritten,
    }
}

impl Scope<'_> {
    /// Sets the frame up for the member of a scaling group.
    pub fn enter_scaling_group<'a>(
        &mut self,
        group: &ScalingGroup,
        ty: &'static ResourceType,
        definition: &'a Definition,
    ) -> Group<'a> {
        let mut properties = self.properties_of(ty, definition);
        let sizes: Vec<_> = group.sizes.iter().filter_map(|name| Some((*name, properties.take(self, name)?))).collect();
        let source = sizes.first().map_or("its size", |(name, _)| name);
        let changes = match group.sizes {
            [_] => " and numbers its members, which Heat names at random",
            _ => ", never grows or shrinks, and numbers its members, which Heat names at random",
        };
        let cause = format!("under Terraform `{}` has as many members as `{source}` says{changes}", self.frame.name);
        let loss = Diagnostic::loss(Code::UnsupportedType, definition.type_name.span, cause);
        let removed = Expr::list([]);
        if !self.offer(loss.cure("leave the group to Heat with `--keep-in-heat`"), StandIn::FixedSizeGroups) {
            return Group { member: None, removed };
        }

        let size = sizes.into_iter().map(|(_, size)| size).reduce(Expr::or_else).unwrap_or_else(Expr::gap);
        for name in group.idle {
            properties.take_given(self, name);
        }
        let member = match ty.name {
            NATIVE_GROUP => self.scaled_member(&mut properties, definition).map(Cow::Borrowed),
            _ => launch::instance(self, &mut properties, definition).map(Cow::Owned),
        };
        properties.finish(self);
        self.frame.instances = Instances::Counted(size_of(size)).only_if(self.frame.instances.condition());
        Group { member, removed }
    }

    fn scaled_member<'a>(&mut self, properties: &mut Properties, group: &'a Definition) -> Option<&'a Definition> {
        if let Some(batches) = properties.take_given_rare(self, "rolling_updates") {
            let cause = "`rolling_updates` is left out: Terraform changes all members at once, in no batches";
            self.report(Diagnostic::note(Code::Lifecycle, batches.span, cause));
        }
        let written = group.properties.entry("resource").and_then(|member| member.value.as_map());
        for entry in written.unwrap_or_default() {
            if !matches!(entry.key.as_text(), Some("type" | "properties" | "metadata" | "description")) {
                let cause = "a group's member can be converted only with `type`, `properties` and `metadata`";
                self.lose(Code::UnsupportedValue, entry.key.span, cause, "move the member into a nested template");
            }
        }
        self.written_member(group, properties, "resource")
    }

    pub fn scaling_attribute(&mut self, handle: &Handle, removed: &Expr, query: Query) -> Expr {
        let instances = &handle.instances;
        let of_member =
            |scope: &mut Self, attribute, path| scope.member_attribute(handle, Query { attribute, path, ..query });
        let named = query.path.split_first().and_then(|(name, path)| Some((name.as_text()?, path)));
        match (query.attribute, named, instances) {
            ("current_size", _, Instances::Counted(size)) => size.clone().typed(Type::Number),
            ("outputs", Some((name, path)), _) => instances.map(of_member(self, name, path)),
            ("outputs_list", Some((name, path)), _) => instances.list(of_member(self, name, path)),
            ("outputs" | "outputs_list", None, _) => {
                let cause = format!("`{}` needs the name of the members' attribute, written out", query.attribute);
                self.lose(Code::UnsupportedAttribute, query.span, cause, "add the name after it")
            }
            ("InstanceList", _, _) => {
                let addresses = instances.list(of_member(self, INSTANCE_ADDRESS, &[]));
                let joined = Expr::call(Function::Join, [Expr::text(","), addresses]);
                if instances.condition().as_bool() == Some(true) { joined } else { null_if_empty(joined) }
            }
            ("refs" | "refs_map", _, _) if !query.path.is_empty() => {
                let cause = format!("Heat ignores a path after a scaling group's `{}`", query.attribute);
                self.lose(Code::UnsupportedAttribute, query.span, cause, "remove the path, or read `resource.N`")
            }
            (name, _, _) if name.starts_with("resource.") || matches!(name, "refs" | "refs_map") => {
                self.group_attribute(handle, removed, query)
            }
            (name, _, _) => {
                let cause = format!("Terraform has nothing equal to `{name}` of `{}`", query.resource);
                self.inexact(query.span, cause, Expr::null())
            }
        }
    }
}
