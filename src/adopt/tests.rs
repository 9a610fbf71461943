use serde_json::{Value, json};

use super::claims::{Claim, Claims};
use super::owners::Role;
use super::*;
use crate::diagnostics::StandIn;
use crate::engine::state::{Output, State};
use crate::eval::Val;
use crate::files::Document;
use crate::openstack::heat::{MASK, Stack};
use crate::pipeline::Report;

const NODE_URL: &str = "file:///home/some%20one/parts/node.yaml";

fn live(name: &str, template: Value, resources: Value) -> Value {
    json!({
        "id": format!("{name}-id"), "name": name, "status": "CREATE_COMPLETE", "parent": null, "updated": null,
        "template": template, "environment": {}, "files": {}, "parameters": {}, "outputs": {}, "resources": resources,
    })
}

fn resource(name: &str, nested: Value) -> Value {
    json!({ "name": name, "kind": "any", "physical_id": format!("{name}-id"), "status": "CREATE_COMPLETE", "nested": nested })
}

fn template(resources: Value) -> Value {
    json!({ "heat_template_version": "2018-08-31", "resources": resources })
}

/// A stack whose one resource, `nodes`, is a group of nested stacks with these names.
fn with_group(kind: &str, properties: Value, members: &[&str]) -> Stack {
    let member = |name: &&str| {
        resource(
            name,
            live(
                &format!("s-nodes-aaaaaaaaaaaa-{name}-bbbbbbbbbbbb"),
                json!({}),
                json!([resource("net", Value::Null)]),
            ),
        )
    };
    let group = live("s-nodes-aaaaaaaaaaaa", json!({}), members.iter().map(member).collect());
    let root = template(json!({ "nodes": { "type": kind, "properties": properties } }));
    let mut stack = live("s", root, json!([resource("nodes", group)]));
    stack["files"] = json!({ NODE_URL: template(json!({ "net": { "type": "OS::Neutron::Net" } })).to_string() });
    serde_json::from_value(stack).unwrap()
}

fn resource_group(members: &[&str]) -> Stack {
    let properties = json!({ "count": members.len(), "resource_def": { "type": NODE_URL } });
    with_group("OS::Heat::ResourceGroup", properties, members)
}

fn converted(stack: &Stack) -> (Report, Conversion<'_>) {
    let (report, conversion) = convert(stack, &Given::default(), StandIn::ALL.to_vec());
    let conversion = conversion.unwrap_or_else(|| unreachable!("{:?}", report.diagnostics));
    (report, conversion)
}

fn holder_of(conversion: &Conversion, address: &str) -> Option<String> {
    Some(conversion.owners.of(&address.parse().unwrap())?.1.stack_name.clone())
}

fn says(report: &Report, words: &str) -> bool {
    report.diagnostics.iter().any(|found| found.cause.contains(words))
}

#[test]
fn each_member_keeps_its_names_and_a_new_one_gets_the_usual() {
    let stack = resource_group(&["0", "1"]);
    let (mut report, conversion) = converted(&stack);
    let (_, owner) =
        conversion.owners.of(&"module.nodes[1].openstack_networking_network_v2.net".parse().unwrap()).unwrap();
    let name = names::of_object(owner, "net", "s-nodes-aaaaaaaaaaaa-1-bbbbbbbbbbbb-net-cccccccccccc", "other").unwrap();
    let files = conversion.written(&[name], &mut report).files;
    let shown = files.iter().filter(|file| file.path.ends_with("main.tf") || file.path.ends_with("tfvars"));
    insta::assert_snapshot!(shown.map(|file| format!("## {}\n{}", file.path, file.content)).collect::<String>());
    assert!(!says(&report, "random tail"));
}

#[test]
fn only_a_name_of_heats_making_is_kept() {
    let stack = resource_group(&["0"]);
    let (_, conversion) = converted(&stack);
    let owner = conversion.owners.all.iter().find(|owner| owner.name == "net").unwrap();
    let is_kept = |live| names::of_object(owner, "net", live, "web").is_some();
    assert!(is_kept("s--aaaaa-0-bbbbbbbbbbbb-net-cccccccccccc"), "cut to Nova's length");
    for renamed in ["web", "mine", "", "other-net-cccccccccccc", "s-nodes-aaaaaaaaaaaa-0-bbbbbbbbbbbb-net-old", "é-é"]
    {
        assert!(!is_kept(renamed), "{renamed}");
    }
}

#[test]
fn members_that_heat_removed_stay_removed() {
    let stack = resource_group(&["0", "3"]);
    let (report, conversion) = converted(&stack);
    assert!(says(&report, "Heat has removed (1, 2)"));
    let holder = holder_of(&conversion, r#"module.nodes["3"].openstack_networking_network_v2.net"#);
    assert_eq!(holder.unwrap(), "s-nodes-aaaaaaaaaaaa-3-bbbbbbbbbbbb");
    assert_eq!(holder_of(&conversion, r#"module.nodes["1"].openstack_networking_network_v2.net"#), None);
}

#[test]
fn a_scaling_group_has_its_live_size_and_members() {
    let properties = json!({ "min_size": 1, "max_size": 5, "resource": { "type": NODE_URL } });
    let stack = with_group("OS::Heat::AutoScalingGroup", properties.clone(), &["abc", "234", "xyz"]);
    let (mut report, conversion) = converted(&stack);
    let holder = holder_of(&conversion, "module.nodes[1].openstack_networking_network_v2.net");
    assert_eq!(holder.unwrap(), "s-nodes-aaaaaaaaaaaa-234-bbbbbbbbbbbb");
    assert!(conversion.written(&[], &mut report).files[0].content.contains("count  = 3\n"));
    assert!(!says(&converted(&with_group("OS::Heat::AutoScalingGroup", properties, &["abc"])).0, "live size"));
}

#[test]
fn a_resource_that_nothing_stands_for_is_named() {
    let resources = json!({ "net": { "type": "OS::Neutron::Net" }, "value": { "type": "OS::Heat::Value", "properties": { "value": 1 } } });
    let listed = ["net", "stray", "value"].map(|name| resource(name, Value::Null));
    let stack: Stack = serde_json::from_value(live("s", template(resources), json!(listed))).unwrap();
    let (_, conversion) = converted(&stack);
    let refused = |claims: &Claims| {
        let found = claims.audit(&conversion.owners).into_iter().filter(|found| found.blocks());
        found.map(|found| found.cause.split('`').nth(1).unwrap().to_owned()).collect::<Vec<_>>()
    };
    let mut claims = Claims::default();
    assert_eq!(refused(&claims), ["net", "stray"]);
    let owner = conversion.owners.all.iter().position(|owner| matches!(owner.role, Role::Managed(_))).unwrap();
    let mut claim = |address: &str| {
        let claim = Claim { owner, id: Some("net-id".to_owned()), name: None, keeps_default_rules: true };
        claims.0.insert(address.parse().unwrap(), claim);
        refused(&claims)
    };
    assert_eq!(claim("openstack_networking_network_v2.net"), ["stray"]);
    assert_eq!(claim("openstack_networking_network_v2.twin"), ["stray", "openstack_networking_network_v2.net"]);
}

#[test]
fn hidden_values_come_from_the_user_and_all_others_from_heat() {
    let parameters = json!({ "password": { "type": "string", "hidden": true }, "size": { "type": "number" } });
    let mut stack = live("s", json!({ "heat_template_version": "2018-08-31", "parameters": parameters }), json!([]));
    stack["environment"] =
        json!({ "parameters": { "password": MASK, "size": 2 }, "parameter_defaults": { "inner": MASK } });
    stack["parameters"] = json!({ "password": MASK, "size": "2" });
    let (stack, mut given): (Stack, _) = (serde_json::from_value(stack).unwrap(), Given::default());
    assert_eq!(Vec::from_iter(given.lacking(&stack)), ["password", "inner"]);

    let file = |text: &str| Document { path: "values.yaml".into(), bytes: text.into() };
    given
        .add_environment(&file("\u{feff}parameters: {password: old, size: 3}\r\nparameter_defaults: {inner: x}"))
        .unwrap();
    given.add("password", "hunter2");
    assert!(given.lacking(&stack).is_empty());
    assert!(!given.add_values(&file("- hunter2")).unwrap_err().contains("hunter2"));

    let (mut report, conversion) = convert(&stack, &given, Vec::new());
    let files = conversion.unwrap().written(&[], &mut report).files;
    let values = files.iter().find(|file| file.path == "terraform.tfvars").unwrap();
    assert_eq!(values.content, "password = \"hunter2\"\nsize     = 2\n");
    assert!(says(&report, "`size` is passed over"));
    assert!(report.sources.iter().all(|(_, source)| !source.text.contains("hunter2")));
}

#[test]
fn a_secret_output_shows_a_wrong_hidden_value() {
    let mut stack = live("s", json!({}), json!([]));
    stack["environment"] =
        json!({ "parameters": { "password": ["method", "cipher"] }, "encrypted_param_names": ["password"] });
    stack["outputs"] = json!({ "login": "admin:right" });
    let stack = serde_json::from_value(stack).unwrap();
    let differences = |ours: &str| {
        let mut state = State::default();
        state.outputs.insert("login".to_owned(), Output::of(&Val::text(ours).sensitive_if(true)));
        values::differing_outputs(&stack, &state).len()
    };
    assert_eq!(["admin:right", "admin:wrong"].map(differences), [0, 1]);
}

#[test]
fn the_id_of_a_none_resource_is_its_own_and_not_its_users() {
    let net = json!({ "type": "OS::Neutron::Net", "properties": { "tags": [{ "get_resource": "none" }] } });
    let listed = ["net", "none"].map(|name| resource(name, Value::Null));
    let stack = live("s", template(json!({ "net": net, "none": { "type": "OS::Heat::None" } })), json!(listed));
    let stack = serde_json::from_value(stack).unwrap();
    let (_, conversion) = converted(&stack);
    assert_eq!(conversion.owners.of(&"random_uuid.none".parse().unwrap()).unwrap().1.name, "none");
}

#[test]
fn files_of_one_name_stay_apart_and_in_the_folder() {
    let config =
        |key: &str| json!({ "type": "OS::Heat::SoftwareConfig", "properties": { "config": { "get_file": key } } });
    let resources =
        json!({ "a": config("file:///a/boot.sh"), "b": config("../../boot.sh"), "c": { "type": "My::Node" } });
    let mut stack = live("s", template(resources), json!([]));
    stack["environment"] = json!({ "resource_registry": { "My::Node": NODE_URL, "base_url": "file:///home" } });
    stack["files"] =
        json!({ "file:///a/boot.sh": "one", "../../boot.sh": "two", NODE_URL: "heat_template_version: 2018-08-31" });
    let stack = serde_json::from_value(stack).unwrap();
    let (mut report, conversion) = converted(&stack);
    let files = conversion.written(&[], &mut report).files;
    let place = |content: &str| &files.iter().find(|file| file.content == content).unwrap().path;
    assert_eq!([place("one"), place("two")], ["files/boot.sh", "boot-2.sh"]);
    assert!(files.iter().any(|file| file.path.starts_with("modules/node/")));
}
