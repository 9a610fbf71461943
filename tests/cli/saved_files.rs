//! Files as editors and shells save them give what clean ones give, or a message that names the cause.

use std::fs;

use crate::{Project, reading};

const FILES: &str = r#"--- 网站.yaml
heat_template_version: 2018-08-31
parameters:
  name: {type: string}
resources:
  inner: {type: inner.yaml, properties: {name: {get_param: name}}}
outputs:
  text:
    value: |
      one
      第二
  # The end.
--- inner.yaml
heat_template_version: 2018-08-31
parameters:
  name: {type: string}
resources:
  网络: {type: OS::Neutron::Net, properties: {name: {get_param: name}}}
  server: {type: OS::Nova::Server, properties: {image: 镜像, flavor: small, networks: [network: {get_resource: 网络}]}}
--- ENV.YML
parameters:
  name: 生产
--- VALUES.JSON
{
  "name": "生产"
}
--- blueprint.yaml
tosca_definitions_version: huaweicloud_tosca_version_1_0
inputs:
  name: {description: 名称}
node_templates:
  vpc:
    type: HuaweiCloud.VPC.VPC
    properties: {name: {get_input: name}, cidr: 10.0.0.0/16}
--- tf/main.tf
variable "name" {}
output "名" {
  value = [for
    each in [var.name] : each]
}
--- tf/terraform.tfvars
name = "生产"
--- map.yaml
images:
  镜像: 生产
"#;

const COMMANDS: [&str; 7] = [
    "eval 网站.yaml -e ENV.YML",
    "eval 网站.yaml --var-file VALUES.JSON",
    "eval blueprint.yaml --var-file VALUES.JSON",
    "eval tf",
    "eval tf --var-file VALUES.JSON",
    "eval graph/graph.json --var-file VALUES.JSON",
    "convert inner.yaml --to terraform --cloud huawei --map map.yaml --partial --format json -o .out --force",
];

fn wide(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

fn from_powershell(text: &str) -> Vec<u8> {
    wide(&format!("\u{feff}{}", text.replace('\n', "\r\n")), u16::to_le_bytes)
}

#[test]
fn each_way_of_saving_gives_the_same_result() {
    let clean = Project::of(FILES);
    clean.run("convert inner.yaml --to graph -o graph").exits(0);
    let results = |project: &Project| {
        let printed = COMMANDS.map(|command| project.run(command).stdout);
        let moved = project.read(".out/variables.tf");
        assert!(printed.iter().take(6).chain([&moved]).all(|text| text.contains("生产")), "{printed:?}");
        (printed[..6].to_vec(), moved)
    };
    let (files, wanted) = (clean.files_in(""), results(&clean));
    let ways: [fn(&str) -> Vec<u8>; 5] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.trim_end().into(),
        |text| wide(&format!("\u{feff}{text}"), u16::to_be_bytes),
        from_powershell,
    ];
    for save in ways {
        let project = Project(tempfile::Builder::new().prefix("我的 栈 ").tempdir().unwrap());
        for (name, bytes) in &files {
            project.write(name, "");
            fs::write(project.path(name), save(std::str::from_utf8(bytes).unwrap())).unwrap();
        }
        assert_eq!(results(&project), wanted);
        project.run("check .").exits(0).prints("5 of 5");
    }
}

#[test]
fn text_in_an_encoding_that_it_does_not_name_is_refused() {
    let project = Project::of(FILES);
    project.run("convert inner.yaml --to graph -o graph").exits(0);
    let text = r#"{"name": "生产"}"#;
    let ascii = r#"{"name": "web"}"#;
    for bytes in [encoding_rs::GBK.encode(text).0.into_owned(), wide(ascii, u16::to_le_bytes)] {
        fs::write(project.path("VALUES.JSON"), bytes).unwrap();
        for command in COMMANDS.iter().filter(|command| command.contains("VALUES.JSON")) {
            project.run(command).exits(1).says("save it as UTF-8");
        }
    }
}

#[test]
fn tabs_indent_json_and_terraform_but_not_yaml() {
    let project = Project::of(&FILES.replace("\n  ", "\n\t"));
    project.run("eval tf --var-file VALUES.JSON").exits(0).prints("生产");
    project.run("check inner.yaml").exits(1).says("spaces, not tabs");
}

#[test]
fn an_ending_that_the_tool_would_pass_over_is_told() {
    let project = Project::of(FILES);
    fs::rename(project.path("tf/terraform.tfvars"), project.path("tf/terraform.TFVARS")).unwrap();
    project.write("tf/more.TF", "");
    project.run("eval tf").exits(0).says("does not read `tf/terraform.TFVARS`").says("does not read `tf/more.TF`");
    project.template("stack.yaml", "resources:\n  a: {type: inner.YAML}\n");
    project.run("check stack.yaml").exits(1).says("in lower case");
}

#[test]
fn a_script_stays_as_it_is_with_a_warning_if_it_cannot_run() {
    let project = Project::new(&reading("boot.sh"));
    for (script, warning) in
        [("#!/bin/sh\r\ntrue\r\n", "CRLF"), ("#!/bin/sh\rtrue\r", "CR "), ("\u{feff}#!/bin/sh\n", "byte-order mark")]
    {
        project.write("boot.sh", script);
        let run = project.run("eval stack.yaml --format json").exits(0).says(warning);
        assert_eq!(run.json()["outputs"]["text"], script);
    }
    fs::write(project.path("boot.sh"), from_powershell("true\n")).unwrap();
    project.run("check stack.yaml").exits(0).says("is not UTF-8");
}
