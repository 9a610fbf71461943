//! What a type means for the cut. The facts are those of Heat 27's `engine/resources`.

use crate::hot::template::{Definition, Resource};

const CONFIGS: [&str; 4] =
    ["OS::Heat::SoftwareConfig", "OS::Heat::StructuredConfig", "OS::Heat::CloudConfig", "OS::Heat::MultipartMime"];

fn is_named(definition: &Definition, words: &[&str]) -> bool {
    definition.builtin_name().is_some_and(|name| words.iter().any(|word| name.contains(word)))
}

/// It builds nothing and only holds a value, so each side can have its own.
pub fn is_copyable(resource: &Resource) -> bool {
    resource.definition.builtin_name().is_some_and(|name| name == "OS::Heat::Value" || CONFIGS.contains(&name))
}

/// Its id leads to text that Heat stores.
pub fn is_config(definition: &Definition) -> bool {
    is_named(definition, &CONFIGS) || is_named(definition, &["SoftwareComponent"])
}

/// It takes the signals for a wait of its own stack.
pub fn is_handle(definition: &Definition) -> bool {
    is_named(definition, &["WaitConditionHandle", "SwiftSignalHandle"])
}

/// It holds its stack up until a server reports.
pub fn waits(definition: &Definition) -> bool {
    is_named(definition, &["WaitCondition", "SwiftSignal", "Deployment"]) && !is_handle(definition)
}

/// It works through Heat on what it names and on what names it, even if a stand-in could replace it elsewhere.
pub fn works_through_heat(definition: &Definition) -> bool {
    waits(definition)
        || is_handle(definition)
        || is_named(definition, &["SoftwareComponent", "DeployedServer", "Scaling", "InstanceGroup", "Alarm"])
}

/// It may give a server another address.
pub fn is_floating_ip(definition: &Definition) -> bool {
    is_named(definition, &["FloatingIP", "AWS::EC2::EIP"])
}

/// The properties that must name a resource of Heat's own, by a reference or by its bare name.
pub fn tying_properties(definition: &Definition) -> &'static [&'static str] {
    match definition.builtin_name() {
        _ if is_named(definition, &["Deployment"]) => &["server", "servers"],
        Some("AWS::AutoScaling::AutoScalingGroup" | "OS::Heat::InstanceGroup") => &["LoadBalancerNames"],
        Some("OS::Heat::AccessPolicy") => &["AllowedResources"],
        // The provider has the gateway as a part of the router.
        Some("OS::Neutron::RouterGateway") => &["router_id"],
        _ => &[],
    }
}

/// The properties that Terraform must know while it plans, which is before the stack has outputs.
pub fn counting_properties(definition: &Definition) -> &'static [&'static str] {
    if definition.builtin_name() == Some("OS::Heat::ResourceGroup") { &["count", "removal_policies"] } else { &[] }
}

/// `attribute` is `None` for its id, or for all attributes.
pub fn gives_secret(definition: &Definition, attribute: Option<&str>) -> bool {
    is_named(definition, &["RandomString", "AccessKey"])
        || is_handle(definition)
        || matches!(attribute, Some("private_key" | "decrypted_payload" | "alarm_url" | "os_collect_config"))
}

/// It makes resources of types that the reader has not resolved.
pub fn hides_types(definition: &Definition) -> bool {
    match definition.builtin_name() {
        Some("OS::Heat::ResourceGroup" | "OS::Heat::AutoScalingGroup") => definition.member.is_none(),
        Some("OS::Heat::ResourceChain" | "OS::Heat::Stack") => true,
        _ => false,
    }
}
