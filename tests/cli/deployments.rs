//! What the stand-ins for deployments and waits leave in a server's user data, run through a shell.

use std::process::Command;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::{Project, Run};

const SERVER: &str = "  server:
    type: OS::Nova::Server
    properties: {image: i, flavor: f, networks: [network: n], user_data_format: SOFTWARE_CONFIG}
";
const HOSTILE: &str =
    "it's \"$HOME\" `touch hit` $(touch hit) '\\'' \\n %s ${x} %{y} *\r\n--=_deployments--\nEOT\n é😀 ;|&\n\n";

impl Project {
    /// Each server's user data, from the converted stack and with values that the conversion has not seen.
    fn user_data(&self, values: &Value) -> Vec<String> {
        self.run("convert stack.yaml --to terraform -o out --allow deployments-as-cloud-init,drop-waits").exits(0);
        self.write("out/late.auto.tfvars.json", &values.to_string());
        let evaluated = self.run("eval out --format json").exits(0).json();
        let resources = evaluated["resources"].as_object().unwrap().values();
        resources.filter_map(|resource| Some(resource["arguments"]["user_data"].as_str()?.to_owned())).collect()
    }

    fn shell(&self, script: &str) -> Run {
        self.write("boot.sh", script);
        let mut shell = Command::new("sh");
        shell.arg("boot.sh").current_dir(self.0.path());
        shell.env("HEAT_SCRIPT_WORKING", self.path("scripts")).env("HEAT_SCRIPT_OUTPUTS", self.path("outputs"));
        shell.output().unwrap().into()
    }

    fn boot(&self, user_data: &str) -> Run {
        self.shell(&parts(user_data).pop().unwrap())
    }
}

fn parts(bundle: &str) -> Vec<String> {
    let bodies = bundle.split("\n--=_deployments").skip(1).filter_map(|part| Some(part.split_once("\n\n")?.1));
    bodies.map(|body| String::from_utf8(BASE64_STANDARD.decode(body).unwrap()).unwrap()).collect()
}

fn script(name: &str, body: &str, more: &str) -> String {
    let config = json!(format!("#!/bin/sh\n{body}\n"));
    format!("  {name}: {{type: OS::Heat::SoftwareConfig, properties: {{group: script, config: {config}, {more}}}}}\n")
}

fn deployment(name: &str, config: &str, properties: &str, more: &str) -> String {
    let properties = format!("server: {{get_resource: server}}, config: {{get_resource: {config}}}, {properties}");
    format!("  {name}: {{type: OS::Heat::SoftwareDeployment, properties: {{{properties}}}, {more}}}\n")
}

#[test]
fn hostile_text_reaches_the_script_as_it_is() {
    let hostile = json!(HOSTILE);
    let body = format!(
        "printf '%s|' \"$late\" \"$written\" \"$preset\"; printenv \"it's\" >/dev/null; cat <<'END'\n{HOSTILE}END"
    );
    let values =
        format!("input_values: {{late: {{get_param: late}}, written: {hostile}, \"it's\": a, '-i $(touch hit)': b}}");
    let project = Project::new(&format!(
        "parameters:\n  late: {{type: string, default: plain}}\nresources:\n{SERVER}{}{}",
        script("config", &body, &format!("inputs: [{{name: preset, default: {hostile}}}]")),
        deployment("deploy", "config", &values, ""),
    ));
    let run = project.boot(&project.user_data(&json!({"late": HOSTILE}))[0]).exits(0);
    assert_eq!(run.stdout, format!("{HOSTILE}|{HOSTILE}|{HOSTILE}|{HOSTILE}"));
    assert_eq!((project.names("scripts"), project.path("hit").exists()), (vec!["deploy".to_owned()], false));
}

#[test]
fn inputs_are_text_as_heats_agent_makes_it() {
    let body =
        "echo \"$unset $flag $size $list $json $deploy_action $deploy_resource_name\"; : > \"$heat_outputs_path.x\"";
    let values = "input_values: {flag: {get_param: flag}, size: 2, list: [a], json: {k: [v]}, deploy_action: x}";
    let project = Project::new(&format!(
        "parameters:\n  flag: {{type: boolean, default: false}}\nresources:\n{SERVER}{}{}",
        script("config", body, "inputs: [name: unset, {name: size, default: 1}, {name: json, type: Json}]"),
        deployment("set-up", "config", values, ""),
    ));
    let run = project.boot(&project.user_data(&json!({"flag": true}))[0]).exits(0);
    assert_eq!(run.stdout, " True 2 ['a'] {\"k\": [\"v\"]} CREATE set-up\n");
}

#[test]
fn a_default_has_the_inputs_type_and_is_empty_if_there_is_none() {
    let inputs = [
        ("", ""),
        ("type: Number", "0"),
        ("type: Boolean", "False"),
        ("type: Json", "{}"),
        ("type: CommaDelimitedList", "[]"),
        ("type: Number, default: '01.50'", "1.5"),
        ("type: Boolean, default: 'true'", "True"),
        ("type: Boolean, default: ''", ""),
        ("type: CommaDelimitedList, default: 'a, b'", r#"["a", " b"]"#),
    ];
    let each = inputs.iter().enumerate();
    let declared: String = each.clone().map(|(place, (more, _))| format!("{{name: in{place}, {more}}}, ")).collect();
    let body: String = each.map(|(place, _)| format!("echo \"$in{place}\"\n")).collect();
    let project = Project::new(&format!(
        "resources:\n{SERVER}{}{}",
        script("config", &format!("{body}echo $given"), &format!("inputs: [{declared}name: given]")),
        deployment("deploy", "config", "input_values: {given: null}", ""),
    ));
    let run = project.boot(&project.user_data(&json!({}))[0]).exits(0);
    assert_eq!(run.stdout, inputs.map(|(_, text)| format!("{text}\n")).concat() + "None\n");
}

#[test]
fn a_failure_that_heat_would_not_hear_of_stops_nothing() {
    let project = Project::new(&format!(
        "resources:\n{SERVER}{}{}{}{}",
        script("fails", "exit 3", ""),
        script("greets", "echo hello", ""),
        deployment("first", "fails", "signal_transport: NO_SIGNAL", ""),
        deployment("second", "greets", "", "depends_on: first"),
    ));
    assert_eq!(project.boot(&project.user_data(&json!({}))[0]).exits(0).stdout, "hello\n");
}

#[test]
fn deployments_that_nova_would_refuse_as_user_data_are_a_loss() {
    let project = |length: usize| {
        Project::new(&format!(
            "resources:\n{SERVER}  key: {{type: OS::Heat::RandomString}}\n{}{}",
            script("config", &"#".repeat(length), ""),
            deployment("deploy", "config", "input_values: {key: {get_attr: [key, value]}}", ""),
        ))
    };
    project(34_000).convert("--allow all -o out").exits(0);
    let long = project(37_000);
    assert!(long.convert("--allow all -o out").exits(1).stderr.contains("Nova takes less than 64"));
    long.convert("--allow all --keep-in-heat -o out").exits(0);
    assert!(long.read("out/heat/template.yaml").contains("OS::Heat::SoftwareDeployment"));
}

#[test]
fn a_windows_server_takes_no_deployments() {
    let server = SERVER.replace("user_data_format", "user_data: '#ps1_sysnative', user_data_format");
    let deployment = deployment("deploy", "config", "", "");
    let project = Project::new(&format!("resources:\n{server}{}{deployment}", script("config", ":", "")));
    assert!(project.convert("--allow all -o out").exits(1).stderr.contains("a script for Windows"));
}

#[test]
fn the_notes_name_the_actions_and_changes_that_do_nothing() {
    let server = SERVER.replace("user_data_format", "user_data_update_policy: IGNORE, user_data_format");
    let deployment = deployment("deploy", "config", "actions: [CREATE, DELETE]", "");
    let project = Project::new(&format!("resources:\n{server}{}{deployment}", script("config", ":", "")));
    let notes = project.convert("--allow all -o out").exits(0).stderr;
    assert!(notes.contains("not run at DELETE") && notes.contains("ignores new user data"), "{notes}");
}

#[test]
fn what_served_only_a_dropped_part_goes_or_says_so() {
    let project = Project::new(&format!(
        "parameters:\n  waits: {{type: boolean}}\n  limit: {{type: number}}\n  word: {{type: string}}\n\
         conditions:\n  waiting: {{get_param: waits}}\nresources:\n{SERVER}{}{}{}{}  \
         handle: {{type: OS::Heat::WaitConditionHandle}}\n  \
         wait: {{type: OS::Heat::WaitCondition, condition: waiting, \
         properties: {{handle: {{get_resource: handle}}, timeout: {{get_param: limit}}}}}}\n",
        script("hello", ":", ""),
        script("farewell", ":", ""),
        deployment("join", "hello", "input_values: {word: {get_param: word}}", ""),
        deployment("leave", "farewell", "actions: [DELETE]", ""),
    ));
    project.convert("--allow all -o out").exits(0);
    let (main, variables) = (project.read("out/main.tf"), project.read("out/variables.tf"));
    assert_eq!(["hello", "farewell", "waiting"].map(|local| main.contains(local)), [true, false, false]);
    let is_marked = |name| variables.contains(&format!("is left out.\nvariable \"{name}\""));
    assert_eq!(["waits", "limit", "word"].map(is_marked), [true, true, false]);
}

#[test]
fn outputs_pass_between_the_deployments_of_one_server() {
    let inputs = "input_values: {given: {get_param: late}}";
    let outputs = "input_values: {key: {get_attr: [make, key]}, said: {get_attr: [make, deploy_stdout]}, \
        lacking: {get_attr: [make, other]}, own: {get_resource: server}}";
    let project = Project::new(
        &[
            "parameters:\n  late: {type: string, default: plain}\nresources:\n",
            SERVER,
            &script(
                "maker",
                "printf %s \"$given\" > \"$heat_outputs_path.key\"; echo made",
                "outputs: [name: key, name: other]",
            ),
            &script(
                "a_taker",
                "test \"$own\" = \"$deploy_server_id\" && printf '%s|' \"$key\" \"$said\" \"$lacking\"",
                "",
            ),
            &deployment("take", "a_taker", outputs, ""),
            &deployment("make", "maker", inputs, ""),
        ]
        .concat(),
    );
    let run = project.boot(&project.user_data(&json!({"late": HOSTILE}))[0]).exits(0);
    assert_eq!(run.stdout, format!("made\n{HOSTILE}|made\n|None|"));
}

#[test]
fn deployments_run_by_dependencies_and_then_by_name_until_one_fails() {
    let project = Project::new(
        &[
            "parameters:\n  extra: {type: boolean, default: true}\nconditions:\n  wanted: {get_param: extra}\nresources:\n",
            &SERVER.replace("user_data_format", "user_data: \"#!/bin/sh\\nown\", user_data_format"),
            &script("config", "echo $deploy_resource_name; test $deploy_resource_name != failing", ""),
            &deployment("never", "config", "name: a", "depends_on: failing"),
            &deployment("failing", "config", "name: b", "depends_on: first"),
            &deployment("second", "config", "name: d", ""),
            &deployment("first", "config", "name: c", ""),
            &deployment("off", "config", "name: a", "condition: wanted"),
            &deployment("leaving", "config", "name: a, actions: [DELETE]", ""),
        ]
        .concat(),
    );
    let user_data = &project.user_data(&json!({"extra": false}))[0];
    assert_eq!(parts(user_data)[0], "#!/bin/sh\nown");
    assert_eq!(project.boot(user_data).exits(1).stdout, "first\nsecond\nfailing\n");
}

#[test]
fn a_group_of_deployments_follows_the_own_ones_of_each_nested_server() {
    let project = Project::new(&format!(
        "resources:
  nodes: {{type: OS::Heat::ResourceGroup, properties: {{count: 2, resource_def: {{type: node.yaml}}}}}}
  everywhere:
    type: OS::Heat::SoftwareDeploymentGroup
    properties: {{config: {{get_resource: config}}, servers: {{get_attr: [nodes, attributes, id]}}}}\n{}",
        script("config", "echo outer $deploy_resource_name", "")
    ));
    let (config, own) = (script("config", "echo inner", ""), deployment("own", "config", "", ""));
    project.template(
        "node.yaml",
        &format!("resources:\n{SERVER}{config}{own}outputs:\n  id: {{value: {{get_resource: server}}}}\n"),
    );
    let said: Vec<_> = project.user_data(&json!({})).iter().map(|data| project.boot(data).exits(0).stdout).collect();
    assert_eq!(said, ["inner\nouter 0\n", "inner\nouter 1\n"]);
}

#[test]
fn a_server_does_not_wait_for_the_condition_that_it_signals() {
    let parts = [
        "resources:\n  handle: {type: OS::Heat::WaitConditionHandle}\n",
        SERVER,
        &script("config", "", ""),
        &deployment("later", "config", "", "depends_on: ready"),
        &deployment("signalling", "config", "input_values: {notify: {get_attr: [handle, curl_cli]}}", ""),
        "  ready: {type: OS::Heat::WaitCondition, properties: {handle: {get_resource: handle}, timeout: 9}}\n",
    ];
    let project = Project::new(&parts.concat());
    let convert = "convert stack.yaml --to graph -o out --force --allow deployments-as-cloud-init";
    let told = project.run(convert).exits(0).stderr;
    assert!(told.contains("not wait for `ready`"), "{told}");

    let reading = deployment("reading", "config", "input_values: {said: {get_attr: [ready, data]}}", "");
    project.template("stack.yaml", &(parts.concat() + &reading));
    let told = project.run(convert).exits(1).stderr;
    assert!(told.contains("known only once `server` exists"), "{told}");
}

#[test]
fn the_source_is_shown_with_its_waits_and_deployments() {
    let handle =
        "  handle: {type: OS::Heat::WaitConditionHandle}\noutputs:\n  curl: {value: {get_attr: [handle, curl_cli]}}\n";
    let parts = ["resources:\n", SERVER, &script("config", "", ""), &deployment("deploy", "config", "", ""), handle];
    let project = Project::new(&parts.concat());
    let graph = project.run("graph stack.yaml --format dot").exits(0).stdout;
    assert!(
        graph.contains("OS::Heat::SoftwareDeployment") && graph.contains("OS::Heat::WaitConditionHandle"),
        "{graph}"
    );
    let evaluated = project.run("eval stack.yaml --format json").exits(0).stdout;
    assert!(!evaluated.contains("/dev/null") && !evaluated.contains("multipart"), "{evaluated}");
}

#[test]
#[ignore = "needs curl and bash"]
fn dropped_signals_succeed_however_they_are_sent() {
    let project = Project::new(
        r#"resources:
  handle: {type: OS::Heat::WaitConditionHandle}
  old: {type: AWS::CloudFormation::WaitConditionHandle}
  swift: {type: OS::Heat::SwiftSignalHandle}
  server:
    type: OS::Nova::Server
    properties:
      image: i
      flavor: f
      user_data_format: RAW
      user_data:
        str_replace:
          params:
            NOTIFY: {get_attr: [handle, curl_cli]}
            ENDPOINT: {get_attr: [handle, endpoint]}
            TOKEN: {get_attr: [handle, token]}
            URL: {get_resource: old}
            SWIFT: {get_attr: [swift, curl_cli]}
          template: |
            #!/bin/bash
            set -euo pipefail
            NOTIFY
            NOTIFY -k --fail --retry 3 --data-binary '{"status": "SUCCESS"}'
            /usr/bin/NOTIFY --data-binary "{}" | cat
            seq 100000 | NOTIFY --data-binary @-
            notify="NOTIFY"; $notify -d x; eval "$notify -d x"
            SWIFT --data-binary '{}'
            curl -f -X POST -H 'X-Auth-Token: TOKEN' -d '{}' ENDPOINT
            curl -X PUT -H 'Content-Type:' --data-binary '{"Status": "SUCCESS"}' "URL"
            echo '{}' | curl -T - URL
            echo done
"#,
    );
    project.write("own.sh", &project.user_data(&json!({}))[0]);
    assert_eq!(project.shell("bash own.sh").exits(0).stdout, "done\n");
}
