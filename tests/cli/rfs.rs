//! `--target rfs`: its zip and its limits.

use std::fs;
use std::io::read_to_string;

use super::support::in_repository;
use crate::Project;

const CONVERT: &str = "convert . --to terraform --target rfs";
const TOPIC: &str = "resource \"huaweicloud_smn_topic\" \"t\" {\n  name = file(\"name\")\n}\n";

#[test]
fn the_zip_holds_the_configuration_without_its_values_and_is_the_same_each_time() {
    let project = Project::copy_of(&in_repository("golden/rfs-files"));
    for folder in [".a", ".b"] {
        project.run(&format!("{CONVERT} -P password=Tr0ub4dor -o {folder}")).exits(0).hides("Tr0ub4dor");
    }
    assert_eq!(fs::read(project.path(".a/template.zip")).unwrap(), fs::read(project.path(".b/template.zip")).unwrap());
    let mut zip = zip::ZipArchive::new(fs::File::open(project.path(".a/template.zip")).unwrap()).unwrap();
    assert_eq!(zip.len(), 1);
    let member = zip.by_name("main.tf").unwrap();
    assert_eq!(member.last_modified(), Some(zip::DateTime::DEFAULT));
    assert_eq!(read_to_string(member).unwrap(), project.read(".a/main.tf"));
    project.run("diff . .a -P password=x").exits(0);
}

#[test]
fn a_result_that_is_too_large_is_refused() {
    let project = Project::with(&[("main.tf", TOPIC), ("name", &"a".repeat(1_000_001))]);
    project.run(CONVERT).exits(1).says("RFS takes 1000000");

    let project = Project::with(&[]);
    (0..=100).for_each(|number| project.write(&format!("{number}.tf"), &format!("variable \"v{number}\" {{}}\n")));
    project.run(CONVERT).exits(1).says("the result has 101 files");
}

#[test]
fn modules_nest_three_deep() {
    let call = "module \"m\" {\n  source = \"./m\"\n}\n";
    let project =
        Project::with(&[("main.tf", call), ("m/main.tf", call), ("m/m/main.tf", call), ("m/m/m/main.tf", "")]);
    project.run("check . --to terraform --target rfs").exits(0);
    project.write("m/m/m/main.tf", call);
    project.write("m/m/m/m/main.tf", "");
    project.run(CONVERT).exits(1).says("only 3 deep");
}

#[test]
fn a_private_key_is_not_inlined() {
    let project = Project::with(&[("main.tf", TOPIC), ("name", "-----BEGIN PRIVATE KEY-----\nMIIEv\n")]);
    project.run(&format!("{CONVERT} --partial")).exits(1).says("holds a private key").hides("MIIEv");
}

#[test]
fn only_terraform_has_such_a_target() {
    Project::of(TOPIC).run("convert . --to hot --target rfs").exits(2).says("RFS runs Terraform");
}
