//! What would make Heat do more than it is asked. The facts are from the source of Heat 19 and 27.

use serde_json::Value;

use super::{Reason, shape, template};
use crate::openstack::Client;
use crate::openstack::heat::{self, Resource, Stack};

/// The types that start so do nothing in an update that changes no property.
const QUIET: [&str; 15] = [
    "AWS::CloudFormation::WaitCondition",
    "AWS::EC2::",
    "OS::Aodh::",
    "OS::Barbican::",
    "OS::Cinder::",
    "OS::Designate::",
    "OS::Glance::",
    "OS::Heat::",
    "OS::Keystone::",
    "OS::Magnum::",
    "OS::Manila::",
    "OS::Neutron::",
    "OS::Nova::",
    "OS::Octavia::",
    "OS::Swift::",
];
/// But for these. A deployment runs its script again, and the others write to their objects or to another stack.
const ACTIVE: [&str; 9] = [
    "OS::Cinder::QoS",
    "OS::Cinder::Quota",
    "OS::Heat::InstanceGroup",
    "OS::Heat::SoftwareDeployment",
    "OS::Heat::Stack",
    "OS::Heat::StructuredDeployment",
    "OS::Neutron::Quota",
    "OS::Nova::Quota",
    "OS::Octavia::Quota",
];

/// Of removing the stack, either way.
pub fn check_removal(cloud: &Client, stack: &Stack) -> Result<(), Reason> {
    if heat::has_snapshots(cloud, stack)? {
        return Err(Reason(format!(
            "the stack `{}` has snapshots, and Heat would delete their images and volume backups with it; copy what \
             you need of them, and remove them with `openstack stack snapshot delete`",
            stack.name
        )));
    }
    if sets(stack, "hooks", &["pre-delete", "post-delete"]) {
        let name = &stack.name;
        return Err(Reason(format!("the stack `{name}` has a delete hook, at which Heat would wait; remove it first")));
    }
    Ok(())
}

/// The user's own restrictions, which only the stack from before the release shows apart from ours.
pub fn check_restrictions(original: &Stack) -> Result<(), Reason> {
    if sets(original, "restricted_actions", &["update"]) {
        return Err(unsafe_update(&format!("the environment of `{}` forbids updates of a resource", original.name)));
    }
    Ok(())
}

/// Of updating the stack, which updates every stack in it too.
pub fn check_update(root: &Stack) -> Result<(), Reason> {
    for stack in root.tree() {
        if sets(stack, "hooks", &["pre-update", "post-update"]) {
            return Err(unsafe_update(&format!("the stack `{}` has an update hook, at which Heat waits", stack.name)));
        }
        if let Some((resource, fault)) = stack.resources.iter().find_map(|it| Some((it, fault(stack, it)?))) {
            return Err(unsafe_update(&format!("`{}` of the stack `{}` {fault}", resource.name, stack.name)));
        }
    }
    shape::unsteady(root).map_or(Ok(()), |stack| {
        let name = &stack.name;
        Err(unsafe_update(&format!("an attribute, which may have changed, decides which resources `{name}` has")))
    })
}

/// What any update would do to the resource.
fn fault(stack: &Stack, resource: &Resource) -> Option<String> {
    if !resource.status.is_settled() {
        return Some(format!("is {}, and any update may replace it", resource.status));
    }
    let kind = template::kind(stack, resource);
    let is_among = |prefixes: &[&str]| prefixes.iter().any(|prefix| kind.starts_with(prefix));
    if let Some(nested) = resource.nested.as_ref().filter(|_| !kind.contains("::")) {
        let is_same = stack.files.get(&kind).is_some_and(|file| template::declares_as(file, nested));
        return (!is_same).then(|| "is not what its file in Heat says, to which any update returns it".to_owned());
    }
    if is_among(&ACTIVE) || !is_among(&QUIET) {
        return Some(format!("is of the type {kind}, which may act on any update"));
    }
    let property = |name| template::properties(stack, resource)?.get(name).filter(|value| !value.is_null());
    let size = resource.nested.as_ref().map_or(0, |nested| nested.resources.len());
    let number = |value| template::constant(stack, value)?.parse::<usize>().ok();
    let resized = |name| Some(format!("has a size of {size}, and any update sets that to its `{name}`"));
    match kind.as_str() {
        "OS::Neutron::Port" => (template::constant(stack, property("replacement_policy")?)? == "REPLACE_ALWAYS")
            .then(|| "has `replacement_policy: REPLACE_ALWAYS`".to_owned()),
        shape::RESOURCE_GROUP if property("removal_policies").is_some_and(|policies| !is_empty(stack, policies)) => {
            Some("has `removal_policies`, by which any update may remove a member".to_owned())
        }
        shape::RESOURCE_GROUP if property("count").map_or(Some(1), number)? != size => resized("count"),
        // Scaling changes the size and leaves the property. Heat takes 0 for the present size.
        shape::SCALING_GROUP if ![Some(0), Some(size)].contains(&number(property("desired_capacity")?)) => {
            resized("desired_capacity")
        }
        _ => None,
    }
}

/// Whether removal policies name no member.
fn is_empty(stack: &Stack, policies: &Value) -> bool {
    match (policies.as_array(), policies.get("resource_list")) {
        (Some(items), _) => items.iter().all(|item| is_empty(stack, item)),
        (_, Some(members)) => is_empty(stack, members),
        _ => template::constant(stack, policies).is_some_and(|text| matches!(text.as_str(), "" | "[]")),
    }
}

/// Whether the environment gives any resource, at any depth, one of these values for the setting.
fn sets(stack: &Stack, setting: &str, values: &[&str]) -> bool {
    let settings =
        stack.environment.pointer("/resource_registry/resources").into_iter().flat_map(template::descendants);
    let given = settings.filter_map(|settings| settings.get(setting)).flat_map(template::descendants);
    given.filter_map(Value::as_str).any(|given| values.contains(&given))
}

fn unsafe_update(fact: &str) -> Reason {
    Reason(format!(
        "retaining the resources takes an update of the stack, but {fact}; change that and adopt the stack again, or \
         have the cloud's operator set `enable_stack_abandon`, which needs no update"
    ))
}
