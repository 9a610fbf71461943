//! The nodes and edges that `graph` finds.

use serde_json::{Value, json};

use super::support::{items, text};
use crate::Project;

/// `=>` carries a value, and `->` only an order.
fn edges(graph: &Value) -> Vec<String> {
    let arrow = |edge: &Value| if edge["kind"] == "value" { "=>" } else { "->" };
    let line = |edge: &Value| format!("{} {} {}", text(&edge["needs"]), arrow(edge), text(&edge["user"]));
    items(&graph["edges"]).iter().map(line).collect()
}

fn graph(source: &str, input: &str) -> Value {
    let run = Project::of(source).run(&format!("graph {input} --format json"));
    assert_eq!(run.status, 0, "{}", run.stdout);
    run.json()["graph"].take()
}

#[test]
fn follows_locals_inputs_outputs_and_providers() {
    let graph = graph(
        r#"resource "a_net" "main" {}
resource "a_key" "unused" {}
locals { net = a_net.main.id }
module "web" {
  source = "./web"
  count  = 2
  net    = local.net
  key    = a_key.unused.id
}
provider "b" { host = module.web[0].address }
resource "b_job" "first" {}
resource "a_dns" "all" { records = module.web[*].address }
module "late" {
  source     = "./web"
  net        = "given"
  key        = ""
  depends_on = [module.web]
}
--- web/main.tf
variable "net" {}
variable "key" {}
resource "a_server" "main" { net = var.net }
resource "a_disk" "other" {}
output "address" { value = a_server.main.ip }
"#,
        ".",
    );
    let wanted = [
        "module.web.a_server.main -> b_job.first",
        "module.web.a_server.main => a_dns.all",
        "module.web -> module.late",
        "a_net.main => module.web.a_server.main",
    ];
    assert_eq!(edges(&graph), wanted);
    assert_eq!(graph["nodes"][2]["repetition"], json!({ "kind": "count", "expression": "2" }));
    assert_eq!(graph["nodes"][6]["module"], "module.web");
    assert_eq!(graph["nodes"][6]["place"], json!({ "file": "web/main.tf", "line": 3, "column": 1 }));
}

#[test]
fn a_use_keeps_its_index_and_its_line() {
    let source = r#"resource "a_port" "each" { count = 3 }
locals { first = a_port.each[0].id }
resource "a_server" "each" {
  count = 3
  port  = a_port.each[count.index].id
  peers = [local.first, a_port.each[*].ip]
}
"#;
    let graph = graph(source, ".");
    let brief = |each: &Value| json!([each["place"]["line"], each["index"], each["direct"]]);
    let uses: Value = items(&graph["edges"][0]["uses"]).iter().map(brief).collect();
    assert_eq!(uses, json!([[2, "0", false], [5, "count.index", true], [6, null, true]]));
}

#[test]
fn what_cannot_be_converted_keeps_its_name_type_and_edges() {
    let source = "--- stack.yaml
heat_template_version: 2018-08-31
resources:
  net: {type: OS::Neutron::Net}
  node: {type: node.yaml, properties: {net: {get_resource: net}}}
  after: {type: OS::Neutron::Net, properties: {name: {get_attr: [node, data]}}}
--- node.yaml
heat_template_version: 2018-08-31
parameters:
  net: {type: string}
resources:
  the handle: {type: OS::Heat::WaitConditionHandle}
  router: {type: OS::Neutron::Router, properties: {name: {get_resource: the handle}}}
  wait:
    type: OS::Heat::WaitCondition
    depends_on: router
    properties: {handle: {get_resource: the handle}, timeout: {get_param: net}}
outputs:
  data: {value: {get_attr: [wait, data]}}
";
    let edges = edges(&graph(source, "stack.yaml"));
    for wanted in [
        "module.node.OS::Heat::WaitConditionHandle.the handle => module.node.openstack_networking_router_v2.router",
        "module.node.OS::Heat::WaitConditionHandle.the handle => module.node.OS::Heat::WaitCondition.wait",
        "module.node.openstack_networking_router_v2.router -> module.node.OS::Heat::WaitCondition.wait",
        "openstack_networking_network_v2.net => module.node.OS::Heat::WaitCondition.wait",
        "module.node.OS::Heat::WaitCondition.wait => openstack_networking_network_v2.after",
    ] {
        assert!(edges.iter().any(|edge| edge == wanted), "{wanted} is not in {edges:#?}");
    }
}

#[test]
fn a_long_cycle_is_given_link_by_link_and_still_drawn() {
    let link = |number| format!("locals {{ l{number} = local.l{} }}\n", number + 1);
    let chain: String = (0..3000).map(link).collect();
    let project =
        Project::of(&format!("{chain}locals {{ l3000 = a_b.c.id }}\nresource \"a_b\" \"c\" {{ x = local.l0 }}\n"));
    let run = project.run("graph . --format json");
    let graph = &run.json()["graph"];
    assert_eq!((run.status, items(&graph["cycles"][0]).len()), (1, 3002));
    assert_eq!(edges(graph), ["a_b.c => a_b.c"]);
}

#[test]
fn another_mistake_gives_no_graph() {
    let run = Project::of("resource \"a_b\" \"c\" { x = a_b.d.id }\n").run("graph .");
    assert_eq!((run.status, run.stdout.as_str()), (1, ""));
    assert!(run.stderr.contains("there is no resource `a_b.d`"));
}

#[test]
fn modules_that_double_at_each_level_meet_a_limit() {
    let calls = |to: &str| format!("module \"a\" {{ source = \"{to}\" }}\nmodule \"b\" {{ source = \"{to}\" }}\n");
    let levels: String =
        (0..24).map(|level| format!("--- m{level}/main.tf\n{}", calls(&format!("../m{}", level + 1)))).collect();
    let run = Project::of(&format!("{}{levels}--- m24/main.tf\nlocals {{ a = 1 }}\n", calls("./m0"))).run("graph .");
    assert!(run.status == 1 && run.stderr.contains("error[limit]"), "{}", run.stderr);
}

#[test]
fn a_stand_in_does_not_pass_for_the_source() {
    let project = Project::copy_of(&super::support::in_repository("golden/allow-fixed-size-groups"));
    let graph = project.run("graph template.yaml --format json").json()["graph"].take();
    let types: Vec<&str> = items(&graph["nodes"]).iter().filter_map(|node| node["type"].as_str()).collect();
    for kept in
        ["OS::Heat::AutoScalingGroup", "OS::Heat::ScalingPolicy", "OS::Aodh::GnocchiAggregationByResourcesAlarm"]
    {
        assert!(types.contains(&kept), "{kept} is not among {types:?}");
    }
    let outputs = project.run("eval template.yaml --format json").json()["outputs"].take();
    for name in ["grow_url", "size"] {
        assert_eq!(outputs[name], json!({ "$unknown": "(unknown)" }));
    }
}
