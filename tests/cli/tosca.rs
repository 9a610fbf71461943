//! Blueprints of AOS: their forms, their archives and their secrets.

use std::fs;
use std::io::{Cursor, Write};
use std::os::unix::fs::PermissionsExt;

use super::support::in_repository;
use crate::Project;

const VERSION: &str = "tosca_definitions_version: huaweicloud_tosca_version_1_0\n";
const NETWORK: &str = "node_templates:\n  net: {type: HuaweiCloud.VPC.VPC, properties: {cidr: 10.7.0.0/16}}\n";
const PARENT: &str = "node_templates:\n  child: {type: HuaweiCloud.AOS.Stack, properties: {templateId: a1}}\n";

fn blueprint(body: &str) -> String {
    format!("{VERSION}{body}")
}

fn project(body: &str) -> Project {
    Project::with(&[("b.yaml", &blueprint(body))])
}

fn zipped(members: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

fn tarred(members: &[(&str, &str)]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, content) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        tar.append_data(&mut header, name, content.as_bytes()).unwrap();
    }
    gzipped(&tar.into_inner().unwrap())
}

fn with_archive(name: &str, bytes: &[u8]) -> Project {
    let project = Project::with(&[]);
    fs::write(project.path(name), bytes).unwrap();
    project
}

#[test]
fn every_way_to_save_a_blueprint_builds_the_same() {
    let clean = blueprint(NETWORK);
    let json = r#"{"node_templates": {"net": {"type": "Cloud.VPC.VPC", "properties": {"cidr": "10.7.0.0/16"}}},
        "tosca_definitions_version": "cloud_tosca_version_1_0"}"#;
    let project = project(NETWORK);
    for (name, bytes) in [
        ("windows.txt", format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes()),
        ("abu-dhabi.json", json.as_bytes().to_vec()),
        ("plain.zip", zipped(&[("blueprint.yaml", &clean), ("old/blueprint.yaml", "")])),
        ("folder.zip", zipped(&[("web/main.yaml", &clean), ("__MACOSX/web/main.yaml", &clean)])),
        ("web.tar.gz", tarred(&[("./blueprint.yaml", &clean)])),
    ] {
        fs::write(project.path(name), bytes).unwrap();
        project.run(&format!("diff b.yaml {name}")).exits(0);
    }
    project.run("convert web.tar.gz --to terraform").exits(0).prints("= \"web\"");
    project.write("other.yaml", &clean.replace("10.7", "10.8"));
    project.run("diff b.yaml other.yaml").exits(1).prints("10.8.0.0/16");
}

#[test]
fn an_archive_brings_its_nested_templates_and_sees_no_others() {
    let (parent, child) = (blueprint(PARENT), blueprint(NETWORK));
    let whole = with_archive("s.zip", &zipped(&[("blueprint.yaml", &parent), ("a1.yaml", &child)]));
    whole.run("eval s.zip").exits(0).prints("module.child.huaweicloud_vpc.net");
    let bare = with_archive("s.zip", &zipped(&[("blueprint.yaml", &parent)]));
    bare.write("a1.yaml", &child);
    bare.run("convert s.zip --to terraform").exits(1).says("`child` nests the uploaded template `a1`");
}

#[test]
fn an_archive_just_within_the_limits_is_read() {
    let (clean, data) = (blueprint(NETWORK), "x".repeat(31 << 10));
    let names: Vec<_> = (1..1000).map(|number| number.to_string()).collect();
    let members: Vec<_> =
        names.iter().map(|name| (name.as_str(), data.as_str())).chain([("blueprint.yaml", &*clean)]).collect();
    with_archive("s.zip", &zipped(&members)).run("check s.zip").exits(0);
}

#[test]
fn a_bad_archive_is_refused_with_its_cause() {
    let clean = blueprint(NETWORK);
    let names: Vec<_> = (0..1001).map(|number| number.to_string()).collect();
    let many: Vec<_> = names.iter().map(|name| (name.as_str(), "")).collect();
    for (bytes, cause) in [
        (zipped(&[("../blueprint.yaml", &clean)]), "leads outside it"),
        (zipped(&[("/blueprint.yaml", &clean)]), "leads outside it"),
        (zipped(&[("a.yaml", &clean), ("b.yaml", &clean)]), "several blueprints"),
        (zipped(&[]), "no AOS blueprint"),
        (zipped(&many), "more than 1000 members"),
        (zipped(&[("blueprint.yaml", &clean)])[..60].to_vec(), "cannot read the archive"),
        (gzipped(&[0; 1 << 20]).repeat(33), "more than 32 MiB"),
        (gzipped(clean.repeat(9).as_bytes()), "no whole tar archive"),
    ] {
        let project = with_archive("s.zip", &bytes);
        project.run("convert s.zip --to terraform -o out").exits(1).says(cause);
        assert_eq!(project.names("."), ["s.zip"]);
    }
}

#[test]
fn tells_what_is_no_blueprint_of_aos() {
    for (text, cause) in [
        ("tosca_definitions_version: tosca_simple_yaml_1_3\ntopology_template: {}\n", "OASIS TOSCA, another dialect"),
        ("tosca_definitions_version: fusionstage_tosca_version_2_1\n", "does not read this version"),
        (NETWORK, "has no `tosca_definitions_version`"),
        (VERSION, "has no `node_templates`"),
        (&blueprint("node_templates: [a"), "b.yaml:2"),
    ] {
        Project::with(&[("b.yaml", text)]).run("check b.yaml").exits(1).says(cause);
    }
    Project::with(&[("b.yaml", "")]).run("check b.yaml --from tosca").exits(1).says("this file is empty");
}

#[test]
fn a_template_that_nests_itself_is_refused() {
    let project = project(PARENT);
    project.write("a1.yaml", &blueprint(PARENT));
    project.run("convert b.yaml --to terraform").exits(1).says("the template `a1` nests itself");
}

#[test]
fn a_password_is_in_no_message_and_in_no_open_file() {
    let project = project(
        "inputs:\n  root: {constraints: {min_length: 8}}\nnode_templates:\n  db:\n    type: HuaweiCloud.RDS.MySQL\n    \
         properties: {dbRootPassword: {get_input: root}}\noutputs:\n  shown: {value: {get_input: root}}\n",
    );
    for values in [r#"{"root": "s3cret"}"#, r#"{"rot": "s3cret"}"#, r#"{"root": "s3cret""#, r#""s3cret""#] {
        project.write("inputs.json", values);
        project.run("check b.yaml --var-file inputs.json").exits(1).hides("s3cret");
    }
    project.run("eval b.yaml -P root=long-s3cret").exits(0).hides("s3cret");
    project
        .run("convert b.yaml --to terraform -P root=long-s3cret -P db_volume_size=40 -o out")
        .exits(0)
        .hides("s3cret");
    assert_eq!(fs::metadata(project.path("out/terraform.tfvars")).unwrap().permissions().mode() & 0o777, 0o600);
    assert!(project.read("out/terraform.tfvars").contains("db_volume_size = 40"));
    assert!(project.read("out/outputs.tf").contains("sensitive = true"));
}

#[test]
fn an_id_is_a_list_only_for_several() {
    let project = project(
        "inputs: {n: {}}\nnode_templates:\n  web: {type: HuaweiCloud.ECS.CloudServer, properties: {name: w, instances: \
         {get_input: n}}}\noutputs:\n  names: {value: {get_attribute: [web, refName]}}\n",
    );
    for (count, names) in [(1, serde_json::json!("w")), (2, serde_json::json!(["w", "w"]))] {
        let printed = project.run(&format!("eval b.yaml -P n={count} --format json")).exits(0).stdout;
        assert_eq!(serde_json::from_str::<serde_json::Value>(&printed).unwrap()["outputs"]["names"], names);
    }
}

#[test]
fn a_rule_never_opens_because_its_peer_is_skipped() {
    let project = project(
        "inputs: {wanted: {}}\nconditions: {c: {get_input: wanted}}\nnode_templates:\n  peer: {type: \
         HuaweiCloud.VPC.SecurityGroup, condition: c}\n  rule:\n    type: HuaweiCloud.VPC.SecurityGroupRule\n    \
         properties: {securityGroupId: g, remoteSecurityGroupId: {get_reference: peer}}\n",
    );
    project.run("eval b.yaml -P wanted=true").exits(0);
    project.run("eval b.yaml -P wanted=false").exits(1).says("coalesce");
}

#[test]
fn a_node_that_does_not_convert_keeps_its_place_in_the_graph() {
    let project = Project::copy_of(&in_repository("golden/tosca-losses"));
    project.run("graph blueprint.yaml --format mermaid").exits(0).prints("MRS.Cluster").prints("-->");
    project.run("check .").exits(0).prints("blueprint.yaml: valid");
}

#[test]
fn the_example_builds_what_its_conversion_does() {
    let project = Project::copy_of(&in_repository("examples"));
    project.run("convert blueprint.yaml --to terraform -o out").exits(0);
    project.run("diff blueprint.yaml out").exits(0);
}

#[test]
fn a_blank_number_of_instances_builds_one() {
    let body = "inputs:\n  n: {default: ''}\nnode_templates:\n  \
        ip: {type: HuaweiCloud.VPC.EIP, properties: {instances: {get_input: n}, publicIP: {type: 5_bgp}}}\n";
    project(body).run("eval b.yaml").exits(0).prints("huaweicloud_vpc_eip.ip[0]").hides("huaweicloud_vpc_eip.ip[1]");
}

#[test]
fn a_value_that_was_left_blank_does_not_replace_the_default() {
    let project = project(&format!("inputs:\n  size: {{default: 2}}\n  note: {{required: false}}\n{NETWORK}"));
    project.write("inputs.yaml", "size:\n");
    project
        .run("convert b.yaml --var-file inputs.yaml --to terraform -o out")
        .exits(1)
        .says("`size` is given no value");
    project.write("inputs.yaml", "note:\n");
    project.run("check b.yaml --var-file inputs.yaml").exits(0);
}
