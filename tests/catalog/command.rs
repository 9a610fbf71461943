//! `stackport types`.

use std::process::{Command, Output};

use serde_json::{Value, json};

pub fn run(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_stackport")).args(arguments).env_remove("CLICOLOR_FORCE").output().unwrap()
}

#[test]
fn lists_what_types_and_their_parts_become() {
    for (name, line) in [
        (None, "OS::Nova::KeyPair openstack_compute_keypair_v2"),
        (None, "OS::Heat::RandomString random_password"),
        (None, "OS::Heat::ResourceGroup its member, with count or for_each"),
        (None, "OS::Zaqar::Queue not converted"),
        (None, "OS::Neutron::LBaaS::Pool openstack_lb_pool_v2, as OS::Octavia::Pool"),
        (Some("OS::Neutron::LBaaS::Pool"), "lb_algorithm lb_method"),
        (Some("OS::Octavia::Pool"), "session_persistence.type persistence.type"),
        (Some("OS::Octavia::Pool"), "members not converted"),
        (Some("OS::Cinder::Volume"), "imageRef another spelling of image"),
        (Some("OS::Quantum::Net"), "OS::Neutron::Net: openstack_networking_network_v2"),
        (None, "HuaweiCloud.MRS.Cluster not converted"),
        (Some("Cloud.ECS.CloudServer"), "rootVolume.size system_disk_size"),
    ] {
        let output = run(&["types"].into_iter().chain(name).collect::<Vec<_>>());
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success());
        assert!(text.lines().any(|each| each.split_whitespace().eq(line.split(' '))), "no {line:?} in:\n{text}");
    }
}

#[test]
fn answers_in_json() {
    let list = |arguments: &[&str], key: &str| {
        let mut document: Value = serde_json::from_slice(&run(arguments).stdout).unwrap();
        serde_json::from_value::<Vec<Value>>(document[key].take()).unwrap()
    };
    let queue = json!({ "type": "OS::Zaqar::Queue", "becomes": null, "converted_as": null, "stand_in": null });
    assert!(list(&["types", "--format", "json"], "types").contains(&queue));
    let properties = list(&["types", "OS::Swift::Container", "--format", "json"], "properties");
    assert!(properties.contains(&json!({ "name": "PurgeOnDelete", "fate": "direct", "detail": "force_destroy" })));
    assert!(properties.contains(&json!({ "name": "X-Account-Meta", "fate": "loss" })));
}

#[test]
fn offers_the_nearest_name() {
    for (name, cure) in [
        ("OS::Nova::Sever", "did you mean `OS::Nova::Server`?"),
        ("os::nova::keypair", "did you mean `OS::Nova::KeyPair`?"),
        ("keypair", "did you mean `OS::Nova::KeyPair` or `HuaweiCloud.ECS.KeyPair`?"),
        ("", "`stackport types` lists all"),
    ] {
        let output = run(&["types", name]);
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8(output.stderr).unwrap().contains(cure), "{name}");
    }
}
