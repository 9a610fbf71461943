//! `--keep-in-heat`: what stays. What the results look like is in `golden/keep-*`.

use serde_json::Value;

use super::support::{items, text};
use crate::{NETWORK, Project};

const KEEP: &str = "--keep-in-heat -o out";
const QUEUE: &str = "  queue: {type: OS::Zaqar::Queue}\n";

/// The line of a server with these further properties.
fn server(name: &str, more: &str) -> String {
    let usual = "image: i, flavor: f, user_data_format: SOFTWARE_CONFIG";
    format!("  {name}: {{type: OS::Nova::Server, properties: {{{usual}, {more}}}}}\n")
}

fn project(resources: &[&str]) -> Project {
    Project::new(&format!("resources:\n{}", resources.concat()))
}

/// As `file:line name`.
#[track_caller]
fn notes(project: &Project) -> Vec<String> {
    let result: Value =
        serde_json::from_str(&project.convert(&format!("{KEEP} --format json")).exits(0).stdout).unwrap();
    let note = |found: &Value| {
        let name = text(&found["cause"]).split('`').nth(1).unwrap();
        format!("{}:{} {name}", text(&found["place"]["file"]), found["place"]["line"])
    };
    items(&result["diagnostics"]).iter().filter(|found| found["code"] == "kept-in-heat").map(note).collect()
}

#[track_caller]
fn kept(project: &Project) -> Vec<String> {
    notes(project).iter().map(|note| note.split_once(' ').unwrap().1.to_owned()).collect()
}

#[test]
fn a_template_that_converts_gives_the_same_result() {
    let project = Project::new(NETWORK);
    let (plain, keeping) = (project.convert("").exits(0), project.convert("--keep-in-heat").exits(0));
    assert_eq!((plain.stdout, plain.stderr), (keeping.stdout, keeping.stderr));
}

#[test]
fn each_resource_that_stays_has_a_note_at_its_line() {
    let project = Project::new(&format!("{NETWORK}{QUEUE}"));
    assert_eq!(notes(&project), ["stack.yaml:5 queue"]);
    project.run("check stack.yaml --to terraform").exits(1);
    project.run("check stack.yaml --to terraform --keep-in-heat").exits(0);
}

#[test]
fn what_no_plan_could_count_stays() {
    let group = |name: &str, rules: &str| {
        format!("  {name}: {{type: OS::Neutron::SecurityGroup, properties: {{rules: {rules}}}}}\n")
    };
    let project = project(&[
        "  servers: {type: OS::Heat::AutoScalingGroup, properties: {min_size: 1, max_size: 2, \
         resource: {type: OS::Nova::Server, properties: {image: i, flavor: f}}}}\n",
        &group(
            "for_each_server",
            "{repeat: {for_each: {ADDRESS: {get_attr: [servers, outputs_list, first_address]}}, \
             template: {remote_ip_prefix: ADDRESS/32}}}",
        ),
        &group("fixed", "[{protocol: udp}, {remote_ip_prefix: {get_attr: [servers, resource.0.first_address]}}]"),
        "  disks: {type: disks.yaml, properties: {size: {get_attr: [servers, current_size]}}}\n",
    ]);
    project.write(
        "disks.yaml",
        "heat_template_version: 2018-08-31\nparameters:\n  size: {type: number}\nresources:\n  \
         one: {type: OS::Cinder::Volume, properties: {size: {get_param: size}}}\n  \
         many: {type: OS::Heat::ResourceGroup, properties: {count: {get_param: size}, \
         resource_def: {type: OS::Cinder::Volume, properties: {size: 1}}}}\n",
    );
    assert_eq!(kept(&project), ["servers", "for_each_server", "many"]);
    assert!(!project.run("eval out").exits(0).stdout.contains("[*]\n"));
}

#[test]
fn an_accepted_loss_does_not_stay() {
    let project = project(&["  net: {type: OS::Neutron::Net, deletion_policy: Retain}\n", QUEUE]);
    assert_eq!(kept(&project), ["net", "queue"]);
    assert!(project.read("out/heat/template.yaml").contains("deletion_policy: Retain"));
    project.convert(&format!("{KEEP} --force --allow prevent-destroy")).exits(0);
    assert!(!project.read("out/heat/template.yaml").contains("Retain"));
}

#[test]
fn a_path_that_leaves_and_comes_back_stays() {
    let project = project(&[
        QUEUE,
        "  between: {type: OS::Neutron::Net, depends_on: queue}\n",
        "  last: {type: OS::Zaqar::Queue, properties: {name: {get_resource: between}}}\n",
        "  after: {type: OS::Neutron::Net, depends_on: last}\n",
    ]);
    assert_eq!(kept(&project), ["queue", "between", "last"]);
    assert!(project.read("out/main.tf").contains("depends_on = [openstack_orchestration_stack_v1.kept]"));
}

#[test]
fn a_path_through_a_dependency_that_heat_adds_stays() {
    let project = project(&[
        QUEUE,
        "  subnet: {type: OS::Neutron::Subnet, depends_on: queue, properties: {network: n, cidr: 10.0.0.0/8}}\n",
        "  port: {type: OS::Neutron::Port, deletion_policy: Retain, properties: {network: n}}\n",
    ]);
    assert_eq!(kept(&project), ["queue", "subnet", "port"]);
}

#[test]
fn all_that_reads_the_stacks_id_stays_together() {
    let project = project(&[
        "  queue: {type: OS::Zaqar::Queue, properties: {name: {get_param: 'OS::stack_id'}}}\n",
        &server("tagged", "metadata: {stack: {get_param: 'OS::stack_id'}}"),
        &server("plain", "name: {get_param: 'OS::stack_name'}"),
    ]);
    assert_eq!(kept(&project), ["queue", "tagged"]);
}

#[test]
fn only_the_tools_that_ask_heat_get_the_kept_stacks_own_name() {
    let named = |name: &str, text: &str| {
        let text = format!("{{list_join: ['', ['{text}', {{get_param: 'OS::stack_name'}}]]}}");
        format!("  {name}: {{type: OS::Zaqar::Queue, properties: {{name: {text}}}}}\n")
    };
    let project = project(&[&named("asks", "cfn-init -s "), &named("labels", "of-")]);
    project.convert(KEEP).exits(0);
    let template = project.read("out/heat/template.yaml");
    let (asks, labels) = template.split_once("  labels:").unwrap();
    assert!(asks.contains("OS::stack_name") && labels.contains("{get_param: stack_name}"), "{template}");
}

#[test]
fn a_deployment_in_a_nested_template_keeps_its_server() {
    let project = project(&[
        &server("target", ""),
        &server("other", ""),
        "  setup: {type: setup.yaml, properties: {server: {get_resource: target}, peer: {get_resource: other}}}\n",
    ]);
    project.template(
        "setup.yaml",
        "parameters: {server: {type: string}, peer: {type: string}}
resources:
  deployment:
    type: OS::Heat::SoftwareDeployment
    properties: {server: {get_param: server}, input_values: {peer: {get_param: peer}}}
",
    );
    assert_eq!(kept(&project), ["target", "setup"]);
}

#[test]
fn a_wait_in_a_nested_template_keeps_the_server_that_signals_it() {
    let project =
        project(&["  wait: {type: wait.yaml}\n", &server("signaller", "user_data: {get_attr: [wait, signal]}")]);
    project.template(
        "wait.yaml",
        "resources: {handle: {type: OS::Heat::WaitConditionHandle}}
outputs: {signal: {value: {get_attr: [handle, curl_cli]}}}
",
    );
    assert_eq!(kept(&project), ["wait", "signaller"]);
}

#[test]
fn a_config_from_a_nested_template_stays_with_what_needs_its_id() {
    let project = project(&[
        "  config: {type: config.yaml}\n",
        "  deployment: {type: OS::Heat::SoftwareDeployment, properties: {server: s, config: {get_resource: config}}}\n",
    ]);
    project.template(
        "config.yaml",
        "resources: {script: {type: OS::Heat::SoftwareConfig, properties: {config: x}}}
outputs: {'OS::stack_id': {value: {get_resource: script}}}
",
    );
    assert_eq!(kept(&project), ["config", "deployment"]);
}

#[test]
fn an_attribute_that_terraform_lacks_keeps_the_resource_that_has_it() {
    let project = project(&[&server("source", ""), &server("reader", "name: {get_attr: [source, instance_name]}")]);
    assert_eq!(kept(&project), ["source"]);
}

#[test]
fn what_is_found_by_its_bare_name_stays() {
    let policy = "  policy: {type: OS::Heat::AccessPolicy, properties: {AllowedResources: [named]}}\n";
    assert_eq!(kept(&project(&[&server("named", ""), &server("other", ""), policy])), ["named", "policy"]);
}

#[test]
fn a_server_whose_addresses_are_read_stays_with_its_floating_ip() {
    let bound = "{floating_ip: x, server_id: {get_resource: bound}}";
    let link =
        format!("  link: {{type: OS::Nova::FloatingIPAssociation, deletion_policy: Retain, properties: {bound}}}\n");
    let output = "outputs: {all: {value: {get_attr: [bound, networks, private]}}}\n";
    assert_eq!(kept(&project(&[&server("bound", ""), &link])), ["link"]);
    assert_eq!(kept(&project(&[&server("bound", ""), &link, output])), ["bound", "link"]);
}

#[test]
fn a_group_whose_size_comes_from_heat_stays() {
    let group = "{count: {get_attr: [queue, show, size]}, resource_def: {type: OS::Neutron::Net}}";
    let project = project(&[QUEUE, &format!("  nets: {{type: OS::Heat::ResourceGroup, properties: {group}}}\n")]);
    assert_eq!(kept(&project), ["queue", "nets"]);
}

#[test]
fn a_value_does_not_leak_into_a_nested_parameter_of_its_name() {
    let project = Project::new(
        "parameters: {name: {type: string, default: outer}}
resources:
  inner: {type: inner.yaml, deletion_policy: Retain, metadata: {a: {get_param: name}}}
",
    );
    project.template("inner.yaml", "parameters: {name: {type: string, default: inner}}\n");
    project.convert(KEEP).exits(0);
    assert!(project.read("out/heat/template.yaml").contains("a: {get_param: top_name}"));
    assert!(project.read("out/main.tf").contains("top_name = var.name"));
}

#[test]
fn a_float_keeps_its_point() {
    let project = Project::new(
        "parameters: {ratio: {type: number, default: 2.0}}
resources: {queue: {type: OS::Zaqar::Queue, properties: {metadata: {ratio: {get_param: ratio}}}}}
",
    );
    project.convert(KEEP).exits(0);
    project.run("eval out").exits(0).prints(r#"\"ratio\":\"2.0\""#);
    project.run("eval out -P ratio=2.5").exits(0).prints(r#"\"ratio\":\"2.5\""#);
}

#[test]
fn the_kept_template_has_the_users_text_and_no_secret() {
    let project = Project::new(
        "parameters: {key: {type: string, hidden: true, default: hunter2}}
resources:
  queue: {type: OS::Zaqar::Queue, properties: {name: {get_param: key}, metadata: {a: {get_file: heat/template.yaml}}}}
  net: {type: OS::Neutron::Net, properties: {name: {get_file: heat/template.yaml}}}
  odd: {type: OS::Neutron::Net, properties: {name: \"${x} cafe\u{301}\"}}
",
    );
    project.write("heat/template.yaml", "mine");
    assert_eq!(kept(&project), ["queue", "odd"]);
    assert_eq!(project.read("out/heat/template.yaml"), "mine");
    let template = project.read("out/heat_2/template.yaml");
    assert!(template.contains("${x} cafe\u{301}") && template.contains("a: mine"), "{template}");
    assert!(template.contains("hidden: true") && !template.contains("hunter2"), "{template}");
}

#[test]
fn a_secret_crosses_back_only_if_heat_computes_from_it() {
    let start = "parameters: {key: {type: string, hidden: true}}
resources: {queue: {type: OS::Zaqar::Queue, properties: {name: {get_param: key}}}}
outputs:
  login: {value: [{get_param: key}, {get_attr: [queue, href]}]}
";
    let project = Project::new(start);
    assert!(!project.convert(KEEP).exits(0).stderr.contains("secret"));
    assert!(!project.read("out/heat/template.yaml").contains("login"));
    let project = Project::new(&format!("{start}  record: {{value: {{get_attr: [queue, show]}}}}\n"));
    project.convert(KEEP).exits(0).says("a secret comes out of the kept stack");
    assert_eq!(project.read("out/outputs.tf").matches("sensitive = true").count(), 2);
}

#[test]
fn what_heat_cannot_take_over_is_still_refused() {
    let project = project(&["  chain: {type: OS::Heat::ResourceChain, properties: {resources: [My::Step]}}\n"]);
    project.write("env.yaml", "resource_registry: {My::Step: OS::Heat::None}\n");
    project.convert(&format!("{KEEP} -e env.yaml")).exits(1).says("which of the registry's types");
}

#[test]
fn it_is_wrong_usage_where_there_is_no_heat() {
    let project = project(&[QUEUE]);
    for options in ["--to hot", "--to terraform --target rfs", "--to terraform --cloud huawei", "--to graph --partial"]
    {
        project.run(&format!("convert stack.yaml {options} {KEEP}")).exits(2);
    }
}

#[test]
fn a_graph_holds_the_kept_templates() {
    let project = project(&[QUEUE, "  inner: {type: inner.yaml}\n"]);
    project.template("inner.yaml", "resources: {other: {type: OS::Zaqar::Queue}}\n");
    project.convert(KEEP).exits(0);
    project.run("convert stack.yaml --to graph --keep-in-heat -o graph").exits(0);
    project.run("convert graph/graph.json --to terraform -o again").exits(0);
    for name in ["main.tf", "heat/template.yaml", "modules/inner/main.tf", "modules/inner/heat/template.yaml"] {
        assert_eq!(project.read(&format!("again/{name}")), project.read(&format!("out/{name}")), "{name}");
    }
}

#[test]
fn a_refusal_names_a_target_that_can_keep() {
    let project = project(&[QUEUE]);
    for (target, advice) in [("terraform", "with `--keep-in-heat`"), ("tosca", "with `--to terraform --keep-in-heat`")]
    {
        let run = project.run(&format!("convert stack.yaml --to {target} -o out")).exits(1);
        assert!(run.stderr.contains(advice), "{}", run.stderr);
    }
}
