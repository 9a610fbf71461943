//! Protocol 6, and the legacy SDK.

use std::fs;

use stackport::provider::{Action, Force, Path, marks};

use super::builtin::stored;
use super::support::{Bench, listen, part, respond, run, value};

/// As much of a cluster as a chart without objects needs.
fn kubernetes(path: &str) -> Option<&'static str> {
    match path {
        "/version" => Some(r#"{"major": "1", "minor": "30", "gitVersion": "v1.30.0"}"#),
        "/api" => Some(r#"{"kind": "APIVersions", "versions": []}"#),
        "/apis" => Some(r#"{"kind": "APIGroupList", "groups": []}"#),
        _ => None,
    }
}

#[test]
#[ignore = "needs $STACKPORT_TEST_PLUGINS"]
fn protocol_6_carries_a_release_through_its_life() {
    let cluster = listen(|mut stream| respond(&mut stream, |path, _| kubernetes(path).map(Vec::from)));
    run(async {
        let mut bench = Bench::unconfigured("helm").await;
        let chart = bench.folder.path().join("chart");
        fs::create_dir_all(chart.join("templates")).unwrap();
        fs::write(chart.join("Chart.yaml"), "apiVersion: v2\nname: chart\nversion: 1.0.0\n").unwrap();
        fs::write(chart.join("templates/NOTES.txt"), "{{ .Values.size }}").unwrap();
        let settings = format!("helm_driver = \"memory\"\nkubernetes = {{ host = \"http://{cluster}\" }}");
        bench.configure(&settings).await;

        let body = "name = \"a\"\nchart = \"./chart\"\nset = [{name = \"size\", value = 3}]
            set_sensitive = [{name = \"key\", value = \"hunter2\"}]";
        assert_eq!(part(&bench.read("helm_template", body).await.unwrap(), "notes"), value("\"3\""));
        let body = format!("{body}\nset_wo = [{{name = \"once\", value = \"unstored\"}}]\nset_wo_revision = 1");
        let change = bench.change("helm_release", &body, None).await;
        assert!(part(&change.after, "metadata").is_unknown() && part(&change.after, "set_wo").is_null());
        let applied = bench.apply("helm_release", &body, None, &change).await;
        assert!(applied.succeeded, "{}", bench.said());
        let object = applied.object.unwrap();
        assert_eq!(part(&object.value, "status"), value("\"deployed\""));
        assert!(marks::paths(&object.value).iter().any(|path| path.to_string() == "set_sensitive[0].value"));

        let kind = bench.provider.resource("helm_release", &mut bench.report).unwrap();
        let object = kind.upgrade(&kind.store(&object), &mut bench.report).await.unwrap();
        assert_eq!(bench.change("helm_release", &body, Some(&object)).await.action, Action::None);
        assert_eq!(bench.change("helm_release", &body.replace('3', "4"), Some(&object)).await.action, Action::Update);
        let renamed = bench.change("helm_release", &body.replace("\"a\"", "\"b\""), Some(&object)).await;
        assert_eq!(renamed.replace_paths, [Path::attribute("name")]);
        assert!(kind.destroy(&object, &mut bench.report).await.succeeded, "{}", bench.said());
    });
}

#[test]
#[ignore = "needs $STACKPORT_TEST_PLUGINS"]
fn the_legacy_sdk_builds_and_takes_a_state_with_a_dropped_attribute() {
    run(async {
        let mut bench = Bench::new("template").await;
        let read = bench.read("template_file", "template = \"$${n + 1}\"\nvars = {n = 1}").await.unwrap();
        assert_eq!(part(&read, "rendered"), value("\"2\""));

        fs::create_dir(bench.folder.path().join("in")).unwrap();
        fs::write(bench.folder.path().join("in/a"), "${n}").unwrap();
        let body = "source_dir = \"in\"\ndestination_dir = \"out\"\nvars = {n = 1}";
        let object = bench.build("template_dir", body, None).await;
        assert_eq!(fs::read_to_string(bench.folder.path().join("out/a")).unwrap(), "1");
        assert_eq!(bench.change("template_dir", body, Some(&object)).await.action, Action::None);
        assert_eq!(bench.change("template_dir", &body.replace('1', "2"), Some(&object)).await.action, Action::Replace);

        let kind = bench.provider.resource("template_dir", &mut bench.report).unwrap();
        assert!(kind.upgrade(&stored(0, r#"{"id": "x", "dropped": 1}"#), &mut bench.report).await.is_some());
    });
}

/// The provider is never configured, so it knows no cloud to call.
#[test]
#[ignore = "needs $STACKPORT_TEST_PLUGINS"]
fn the_legacy_sdk_may_plan_defaults_and_blocks_of_its_own() {
    const SUBNET: &str = "openstack_networking_subnet_v2";
    run(async {
        let mut bench = Bench::unconfigured("openstack").await;
        let body = "network_id = \"n\"\ncidr = \"10.0.0.0/24\"";
        let change = bench.change(SUBNET, body, None).await;
        assert_eq!((change.action, change.replace_paths.len()), (Action::Create, 0));
        assert!(part(&change.after, "allocation_pool").is_unknown() && part(&change.after, "ip_version") == value("4"));

        let kind = bench.provider.resource(SUBNET, &mut bench.report).unwrap();
        let state = r#"{"id": "s", "network_id": "n", "cidr": "10.0.0.0/24", "ip_version": 4, "enable_dhcp": false,
            "no_gateway": false, "all_tags": [], "allocation_pools": [{"start": "a", "end": "b"}],
            "allocation_pool": [{"start": "a", "end": "b"}]}"#;
        let object = kind.upgrade(&stored(0, state), &mut bench.report).await.unwrap();
        assert_eq!(bench.change(SUBNET, body, Some(&object)).await.action, Action::Update);
        let ignoring = format!("{body}\nlifecycle {{ ignore_changes = [enable_dhcp] }}");
        assert_eq!(bench.change(SUBNET, &ignoring, Some(&object)).await.action, Action::None);
        let moved = bench.change(SUBNET, &body.replace("\"n\"", "\"m\""), Some(&object)).await;
        assert!(moved.replace_paths.contains(&Path::attribute("network_id")));

        assert!(bench.plan(SUBNET, &format!("{body}\nprefix_length = 8"), None, Force::No).await.is_none());
        bench.expect("conflicts with");
    });
}
