//! `stackport eval`.

use serde_json::{Value, json};

use crate::{MISSPELT, PASSWORD, Project, WAIT};

fn terraform(text: &str) -> Project {
    Project::with(&[("tf/main.tf", text)])
}

fn evaluated(project: &Project, arguments: &str) -> Value {
    project.run(&format!("eval {arguments} --format json")).exits(0).json()
}

#[test]
fn expands_a_heat_group_with_the_given_values() {
    let project = Project::new(
        "parameters:
  size: {type: number, default: 1}
resources:
  nets:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: size}
      resource_def: {type: OS::Neutron::Net, properties: {name: net-%index%}}
outputs:
  size: {value: {get_param: size}}
  stack: {value: {get_param: OS::stack_name}}
  ids: {value: {get_attr: [nets, refs]}}
",
    );
    let result = evaluated(&project, "stack.yaml -P size=2 --stack-name live");
    let network = &result["resources"]["openstack_networking_network_v2.nets[1]"];
    assert_eq!(*network, json!({ "type": "openstack_networking_network_v2", "arguments": { "name": "net-1" } }));
    let id = |index| json!({ "$unknown": format!("openstack_networking_network_v2.nets[{index}].id") });
    assert_eq!(result["outputs"], json!({ "size": 2, "stack": "live", "ids": [id(0), id(1)] }));
}

#[test]
fn what_has_no_counterpart_is_unknown_and_no_failure() {
    let project =
        Project::new(&format!("{WAIT}outputs:\n  url: {{value: {{get_resource: handle}}}}\n  one: {{value: 1}}\n"));
    project.run("eval stack.yaml").exits(0).says("warning[unsupported-type]").prints("not evaluated");
    let result = evaluated(&project, "stack.yaml");
    assert_eq!(result["outputs"], json!({ "url": { "$unknown": "(unknown)" }, "one": 1 }));
}

#[test]
fn a_mistake_gives_no_values() {
    let run = Project::new(MISSPELT).run("eval stack.yaml --format json").exits(1).says("`nmae`");
    assert_eq!((&run.json()["ok"], &run.json()["outputs"]), (&json!(false), &Value::Null));
}

#[test]
fn a_secret_is_printed_only_as_json() {
    let project = Project::new(PASSWORD);
    project.run("eval stack.yaml -P password=swordfish").exits(0).prints("(sensitive value)").hides("swordfish");
    assert_eq!(evaluated(&project, "stack.yaml -P password=swordfish")["outputs"]["shown"], "swordfish");
}

#[test]
fn a_secret_path_is_in_no_message() {
    let project = terraform("variable \"path\" { sensitive = true }\nlocals { key = file(var.path) }\n");
    project.run("eval tf -P path=swordfish").exits(1).hides("swordfish");
}

#[test]
fn expands_modules_dynamic_blocks_and_files() {
    let project = terraform(
        r#"variable "script" { default = "boot.tpl" }
module "site" {
  source   = "./site"
  for_each = { east = [80, 443] }
  ports    = each.value
}
output "boot" { value = templatefile(var.script, { name = module.site["east"].name }) }
output "key" { value = file("~/.ssh/id_rsa.pub") }
output "exact" { value = 12345678901234567890123 + 1 }
"#,
    );
    project.write("tf/boot.tpl", "hello ${name}");
    project.write(
        "tf/site/main.tf",
        r#"variable "ports" {}
resource "cloud_wall" "main" {
  name = "wall"
  dynamic "rule" {
    for_each = var.ports
    content { port = rule.value }
  }
}
output "name" { value = cloud_wall.main.name }
"#,
    );
    let run = project.run("eval tf --format json").exits(0).prints("12345678901234567890124");
    let wall = &run.json()["resources"][r#"module.site["east"].cloud_wall.main"#];
    assert_eq!(wall["arguments"]["rule"], json!([{ "port": 80 }, { "port": 443 }]));
    assert_eq!(run.json()["outputs"]["boot"], "hello wall");
    assert_eq!(run.json()["outputs"]["key"], json!({ "$unknown": r#"file("~/.ssh/id_rsa.pub")"# }));
    project.run("eval tf -P script=absent.tpl").exits(1).says("there is no file `absent.tpl`");
}

#[test]
fn an_unknown_count_gives_one_instance_for_all() {
    let project = terraform("variable \"size\" {}\nresource \"cloud_disk\" \"data\" { count = var.size }\n");
    let disks = &evaluated(&project, "tf")["resources"]["cloud_disk.data[*]"];
    assert_eq!(disks["repeated"], json!([{ "count": { "$unknown": "var.size" } }]));
    project.run("eval tf -P size=-1").exits(1).says("whole number from 0 up");
    project.run("eval tf -P size=999999999").exits(1).says("too many");
}

#[test]
fn a_false_precondition_is_an_error() {
    let project = terraform(
        r#"variable "size" { type = number }
resource "cloud_disk" "data" {
  lifecycle {
    precondition {
      condition     = var.size > 1
      error_message = "Too small."
    }
  }
}
"#,
    );
    project.run("eval tf -P size=2").exits(0);
    project.run("eval tf -P size=1").exits(1).says("Too small").says("main.tf:5");
}

#[test]
fn a_long_chain_keeps_each_reference() {
    let link = |place: usize| format!("resource \"a_b\" \"r{}\" {{ after = a_b.r{place}.id }}\n", place + 1);
    let project = terraform(&format!("resource \"a_b\" \"r0\" {{}}\n{}", (0..2000).map(link).collect::<String>()));
    let last = &evaluated(&project, "tf")["resources"]["a_b.r2000"];
    assert_eq!(last["arguments"]["after"], json!({ "$unknown": "a_b.r1999.id" }));
    project.run("diff tf tf").exits(0);
}
