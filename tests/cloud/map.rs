//! `--cloud`, `--map` and `--write-map`.

use std::fs;

use tempfile::TempDir;

use crate::{run, said};

const TEMPLATE: &str = "heat_template_version: 2018-08-31
parameters:
  flavor: {type: string, default: m1.small}
  image: {type: string, default: private-build, hidden: true}
resources:
  web:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      availability_zone: nova
      networks: [{network: 0f7b2c1e-8d1b-4a57-9a53-2b6f1f0e7a11}]
";
const CONVERT: &str = "convert web.yaml --to terraform --cloud huawei";

fn project(map: Option<&str>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("web.yaml"), TEMPLATE).unwrap();
    if let Some(map) = map {
        fs::write(folder.path().join("map.yaml"), map).unwrap();
    }
    folder
}

fn expect(folder: &TempDir, arguments: &str, status: i32) -> String {
    let output = run(folder.path(), arguments);
    assert_eq!(output.status.code(), Some(status), "{}", said(&output));
    said(&output)
}

#[test]
fn a_map_that_was_started_and_filled_in_gives_the_defaults() {
    let folder = project(None);
    let first = expect(&folder, &format!("{CONVERT} --write-map map.yaml"), 0);
    assert!(first.contains("the source had m1.small") && !first.contains("\"m1.small\""), "{first}");
    let path = folder.path().join("map.yaml");
    let started = fs::read_to_string(&path).unwrap();
    assert!(!started.contains("private-build") && !first.contains("private-build"), "{started}");

    fs::write(&path, started.replace("m1.small: ''", "m1.small: s6.small.1").replace("nova: ''", "nova: cn-north-4a"))
        .unwrap();
    let second = expect(&folder, &format!("{CONVERT} --map map.yaml"), 0);
    assert!(second.contains("= \"s6.small.1\"") && second.contains("= \"cn-north-4a\""), "{second}");
    assert!(second.contains("needs `security_group_default`") && !second.contains("needs `zone_nova`"), "{second}");
}

#[test]
fn a_map_is_replaced_only_by_one_that_has_its_entries() {
    let folder = project(Some("\u{feff}images:\r\n  other: kept\r\n"));
    assert!(expect(&folder, &format!("{CONVERT} --write-map map.yaml"), 1).contains("map.yaml exists"));
    expect(&folder, &format!("{CONVERT} --map map.yaml --write-map map.yaml"), 0);
    let map = fs::read_to_string(folder.path().join("map.yaml")).unwrap();
    assert!(map.contains("other: kept") && map.contains("m1.small: ''"), "{map}");
}

#[test]
fn a_given_value_is_mapped_or_left_out() {
    let folder = project(Some("flavors: {m1.small: s6.small.1, m1.large: s6.large.2}"));
    expect(&folder, &format!("{CONVERT} --map map.yaml -P flavor=m1.large -o mapped"), 0);
    assert!(fs::read_to_string(folder.path().join("mapped/terraform.tfvars")).unwrap().contains("s6.large.2"));
    // The default must not take the place of the value that was given.
    let result = expect(&folder, &format!("{CONVERT} --map map.yaml -P flavor=m1.huge"), 0);
    assert!(result.contains("the source had m1.huge") && !result.contains("s6.small.1"), "{result}");
}

#[test]
fn a_mistake_in_a_map_is_located_and_nothing_is_written() {
    for (map, message) in [
        ("flavours: {a: b}", "did you mean `flavors`?"),
        ("flavors: {a: [b]}", "must be text"),
        ("- a", "must be a map"),
        ("flavors: {a", "error[syntax]"),
    ] {
        let folder = project(Some(map));
        let output = expect(&folder, &format!("{CONVERT} --map map.yaml --write-map map.yaml -o out"), 1);
        assert!(output.contains(message) && output.contains("map.yaml:"), "{output}");
        assert_eq!(fs::read_to_string(folder.path().join("map.yaml")).unwrap(), map);
        assert!(!folder.path().join("out").exists());
    }
}

#[test]
fn options_that_do_not_fit_the_target_are_wrong_usage() {
    let folder = project(Some(""));
    assert!(expect(&folder, "convert web.yaml --to hot --cloud huawei", 2).contains("no such cloud"));
    assert!(expect(&folder, "convert web.yaml --to terraform --map map.yaml", 2).contains("add `--cloud`"));
}

#[test]
fn a_stack_that_is_on_the_cloud_already_stays_as_it_is() {
    let folder = project(None);
    let plain = expect(&folder, "convert web.yaml --to terraform", 0);
    assert_eq!(expect(&folder, "convert web.yaml --to terraform --cloud openstack", 0), plain);
}
