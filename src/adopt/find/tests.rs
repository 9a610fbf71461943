use serde_json::json;

use super::*;
use crate::adopt::owners::Role;
use crate::catalog::{self, cinder, glance, keystone, manila, neutron, nova};
use crate::diagnostics::Span;

const EVENTS: &str = "stacks/s/s-id/resources/web/events";
const GROUP: &str = "openstack_networking_secgroup_v2";
const PORT: &str = "openstack_networking_port_v2";

/// Answers by path.
struct Answers(Value);

impl Api for Answers {
    fn find(&self, _: Service, path: &str) -> Result<Option<Value>, Error> {
        Ok(self.0.get(path).cloned())
    }

    fn list(&self, _: Service, path: &str, _: &str) -> Result<Vec<Value>, Error> {
        Ok(items(at(&self.0, path)).to_vec())
    }

    fn access_rules(&self, share: &str) -> Result<Value, Error> {
        Ok(at(&self.0, share).clone())
    }
}

/// An instance of the resource `web`, whose id is `ID` and whose main block has the type `main`.
fn wanted(type_name: &str, main: &str, config: Value) -> Wanted {
    let owner = Owner {
        stack_name: "s".to_owned(),
        stack_id: "s-id".to_owned(),
        name: "web".to_owned(),
        physical_id: Some("ID".to_owned()),
        heat_type: String::new(),
        role: Role::Managed(vec![main.to_owned()]),
        way: Vec::new(),
        module: None,
        member: None,
        span: Span::NONE,
    };
    let (type_name, config) = (type_name.to_owned(), config.as_object().unwrap().clone());
    let (planned, secret) = (config.clone(), config.keys().cloned().collect());
    Wanted { type_name, address: "a.b".to_owned(), owner, config, planned, secret, has_new_user_data: false }
}

fn found(answers: &Value, wanted: &Wanted) -> Option<(Located, Vec<Diagnostic>)> {
    match find(&Cloud::new(Answers(answers.clone())), wanted).unwrap() {
        Finding::Found(located, warnings) => Some((located, warnings)),
        Finding::Missing | Finding::Unsupported => None,
    }
}

fn id(answers: &Value, type_name: &str, main: &str, config: Value) -> Option<String> {
    Some(found(answers, &wanted(type_name, main, config))?.0.id)
}

fn filled(answers: &Value, type_name: &str, argument: &str, value: Value) -> Value {
    found(answers, &wanted(type_name, type_name, json!({ argument: value }))).unwrap().0.attributes[argument].clone()
}

fn server_built_with(properties: Value) -> Value {
    let event = |id, object| json!({ "id": id, "resource_status": "CREATE_COMPLETE", "physical_resource_id": object });
    json!({
        "servers/ID": { "server": { "id": "ID" } },
        format!("{EVENTS}?sort_dir=desc&limit=50"): { "events": [event("other", "REPLACED"), event("own", "ID")] },
        format!("{EVENTS}/own"): { "event": { "resource_properties": properties } },
    })
}

#[test]
fn every_type_that_a_conversion_writes_has_a_row() {
    let companions = [
        cinder::VOLUME_TYPE_ACCESS,
        glance::IMAGE_ACCESS,
        keystone::MEMBERSHIP,
        manila::SHARE_ACCESS,
        neutron::SUBNET_ROUTE,
        nova::FLAVOR_ACCESS,
    ];
    for type_name in catalog::mappings().map(|mapping| mapping.provider).chain(companions) {
        assert!(table::row(type_name).is_some(), "{type_name}");
    }
}

#[test]
fn an_inline_rule_is_known_by_what_it_lets_through() {
    let rule = |id, protocol, port: Option<u16>, prefix: Option<&str>, group: Option<&str>| {
        json!({
            "id": id, "direction": "ingress", "ethertype": "IPv4", "protocol": protocol,
            "port_range_min": port, "port_range_max": port, "remote_ip_prefix": prefix, "remote_group_id": group,
        })
    };
    let egress = json!({ "id": "default", "direction": "egress", "ethertype": "IPv4" });
    let rules = [
        rule("open", "tcp", Some(22), None, None),
        rule("host", "tcp", Some(22), Some("10.0.0.1/32"), None),
        rule("members", "tcp", Some(22), None, Some("ID")),
        egress,
    ];
    let answers = json!({ "security-groups/ID": { "security_group": { "security_group_rules": rules } } });
    let id = |rule| id(&answers, neutron::SECURITY_GROUP_RULE, GROUP, rule);
    assert_eq!(id(rule("", "6", Some(22), Some("0.0.0.0/0"), None)).unwrap(), "open");
    assert_eq!(id(rule("", "tcp", Some(22), Some("10.0.0.1"), None)).unwrap(), "host");
    assert_eq!(id(rule("", "tcp", Some(22), None, Some("ID"))).unwrap(), "members");
    assert_eq!([id(rule("", "udp", Some(22), None, None)), id(rule("", "tcp", None, None, None))], [None, None]);

    let others = |keeps| {
        unmanaged_rules(&Cloud::new(Answers(answers.clone())), "ID", keeps, &["open", "members"].into_iter().collect())
    };
    assert_eq!(others(true).unwrap(), ["host (ingress tcp 22 22 10.0.0.1/32)"]);
    assert_eq!(others(false).unwrap().len(), 2);
}

#[test]
fn interfaces_and_hidden_ports_are_found_among_a_devices_ports() {
    let port = |id, name, owner| json!({ "id": id, "name": name, "device_owner": owner, "network_id": "N", "fixed_ips": [{ "subnet_id": "S" }] });
    let answers = json!({
        "ports?device_id=R": [port("snat", "", "network:router_centralized_snat"), port("leg", "", "network:router_interface")],
        "ports?device_id=ID": [port("first", "web-port-0", ""), port("second", "web-port-1", "")],
    });
    let interface =
        |subnet| id(&answers, neutron::ROUTER_INTERFACE, "", json!({ "router_id": "R", "subnet_id": subnet }));
    assert_eq!([interface("S"), interface("T")], [Some("leg".to_owned()), None]);
    let hidden = |name| id(&answers, PORT, nova::SERVER, json!({ "name": name, "network_id": "N" }));
    assert_eq!([hidden("0-port-1"), hidden("web-port-2")], [Some("second".to_owned()), None]);
}

#[test]
fn a_port_is_filled_with_what_it_has_and_not_with_what_is_written() {
    let addresses = ["10.0.0.5", "10.0.0.6"].map(|address| json!({ "subnet_id": "S", "ip_address": address }));
    let answers =
        json!({ "ports/ID": { "port": { "id": "ID", "fixed_ips": addresses, "security_groups": ["live"] } } });
    let vague_first = json!([{ "subnet_id": "S" }, addresses[0]]);
    assert_eq!(filled(&answers, PORT, "fixed_ip", vague_first.clone()), vague_first);
    assert_eq!(filled(&answers, PORT, "fixed_ip", json!([{ "ip_address": "10.0.0.7" }])), json!(addresses));
    assert_eq!(filled(&answers, PORT, "security_group_ids", json!(["written"])), json!(["live"]));
    assert_eq!(filled(&answers, PORT, "no_security_groups", json!(true)), json!(false));
}

#[test]
fn a_server_is_filled_with_the_interfaces_and_disks_that_it_has() {
    let port = |id| json!({ "id": id, "network_id": format!("{id}-net"), "mac_address": id });
    let answers = json!({
        "servers/ID": { "server": {
            "id": "ID",
            "addresses": { "lan": [{ "OS-EXT-IPS-MAC:mac_addr": "b" }] },
            "os-extended-volumes:volumes_attached": [{ "id": "V" }],
        } },
        "ports?device_id=ID": [port("added"), port("a"), port("b")],
        "volumes/V": { "volume": { "id": "V", "size": 5, "volume_image_metadata": { "image_id": "I" } } },
    });
    let networks =
        filled(&answers, nova::SERVER, "network", json!([{ "name": "lan" }, { "port": "gone" }, { "port": "a" }]));
    let shown: Vec<_> = items(&networks).iter().map(|nic| (text(nic, "uuid"), text(nic, "port"))).collect();
    assert_eq!(shown, [("b-net", ""), ("a-net", "a"), ("added-net", "")]);

    let disk = |source, id, size| json!([{ "source_type": source, "destination_type": "volume", "uuid": id, "volume_size": size }]);
    let is_kept = |disk: Value| filled(&answers, nova::SERVER, "block_device", disk.clone()) == disk;
    assert!(is_kept(disk("image", "I", 5)) && is_kept(disk("volume", "V", 0)));
    assert!(!is_kept(disk("image", "I", 6)) && !is_kept(disk("image", "J", 5)) && !is_kept(disk("volume", "W", 0)));
}

#[test]
fn user_data_passes_only_if_it_says_what_heat_sent() {
    let is_kept = |sent: &str, converted: &str| {
        filled(&server_built_with(json!({ "user_data": sent })), nova::SERVER, "user_data", json!(converted))
            == converted
    };
    let bundle = |boundary: &str, end: &str, body: &str| {
        format!(
            "Content-Type: multipart/mixed; boundary=\"{boundary}\"{end}{end}--{boundary}{end}Content-Type: text/plain{end}{end}{body}{end}--{boundary}--{end}"
        )
    };
    assert!(is_kept("#cloud-config\na: [x]\nb: 1\n", "#cloud-config\n\"b\": 1\n\"a\":\n- \"x\"\n"));
    assert!(is_kept(&bundle("==1==", "\n", "#!/bin/sh\nx\n"), &bundle("B", "\r\n", "#!/bin/sh\nx\n")));
    assert!(is_kept("abcd", "YWJjZA=="));
    assert!(!is_kept("#cloud-config\npassword: right\n", "#cloud-config\npassword: wrong\n"));
    assert!(!is_kept(&bundle("A", "\n", "right"), &bundle("A", "\n", "wrong")));
    assert!(!is_kept("#!/bin/sh\n", ""));
}

#[test]
fn a_secret_is_held_against_heats_record_or_said_to_be_unchecked() {
    let answers = server_built_with(json!({ "admin_pass": "right" }));
    assert_eq!(filled(&answers, nova::SERVER, "admin_pass", json!("right")), "right");
    assert_eq!(filled(&answers, nova::SERVER, "admin_pass", json!("wrong")), Value::Null);

    let server = wanted(nova::SERVER, nova::SERVER, json!({ "admin_pass": "any", "user_data": "any" }));
    let (_, warnings) = found(&server_built_with(Value::Null), &server).unwrap();
    assert_eq!(warnings.iter().filter(|warning| warning.cause.ends_with("is not checked")).count(), 2);
}

#[test]
fn ids_have_the_forms_that_the_provider_imports() {
    let answers = json!({
        "routers/R": { "router": { "routes": [{ "destination": "10.1.0.0/16", "nexthop": "10.0.0.9" }] } },
        "ID": { "access_list": [{ "id": "rule", "access_type": "ip", "access_to": "10.0.0.1" }] },
    });
    let route = |hop| json!({ "router_id": "R", "destination_cidr": "10.1.0.0/16", "next_hop": hop });
    for (type_name, config, expected) in [
        (neutron::ROUTER_ROUTE, route("10.0.0.9"), Some("R-route-10.1.0.0/16-10.0.0.9")),
        (neutron::ROUTER_ROUTE, route("10.0.0.8"), None),
        (cinder::ATTACHMENT, json!({ "instance_id": "S", "volume_id": "V" }), Some("S/V")),
        (cinder::ATTACHMENT, json!({ "instance_id": null, "volume_id": "V" }), None),
        ("openstack_lb_member_v2", json!({ "pool_id": "P" }), Some("P/ID")),
        (keystone::ROLE_ASSIGNMENT, json!({ "project_id": "P", "user_id": "U", "role_id": "R" }), Some("/P//U/R")),
        (manila::SHARE_ACCESS, json!({ "access_type": "ip", "access_to": "10.0.0.1" }), Some("ID/rule")),
    ] {
        assert_eq!(id(&answers, type_name, type_name, config).as_deref(), expected, "{type_name}");
    }
}
