//! The command as a user runs it.
#![cfg(test)]
#![cfg(unix)]

mod cli {
    mod deployments;
    mod diff;
    mod engine;
    mod engine_files;
    mod engine_provisioners;
    mod engine_ssh;
    mod engine_waits;
    mod eval;
    mod examples;
    mod folders;
    mod graph;
    mod helping;
    mod interruptions;
    mod json_schema;
    mod keep;
    mod keep_judged;
    mod limits;
    mod manual;
    mod native;
    mod picture;
    mod properties;
    mod report;
    mod rfs;
    mod saved_files;
    mod support;
    mod terraform;
    mod terraform_check;
    mod terraform_faults;
    mod terraform_rewrite;
    mod to_tosca;
    mod tosca;
}

use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value;

const HEADER: &str = "heat_template_version: 2018-08-31\n";
const NETWORK: &str = "resources:\n  net:\n    type: OS::Neutron::Net\n";
const WAIT: &str = "resources:\n  handle:\n    type: OS::Heat::WaitConditionHandle\n";
const QUEUE: &str = "resources:\n  queue:\n    type: OS::Zaqar::Queue\n";
const MISSPELT: &str = "resources:\n  net:\n    type: OS::Neutron::Net\n    properties:\n      nmae: x\n";
const PASSWORD: &str = "parameters:
  password:
    type: string
    hidden: true
    constraints: [length: {min: 8}]
outputs:
  shown: {value: {get_param: password}}
";

struct Project(tempfile::TempDir);

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Project {
    /// A folder with `stack.yaml` in it.
    fn new(template: &str) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.template("stack.yaml", template);
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn template(&self, name: &str, body: &str) {
        self.write(name, &format!("{HEADER}{body}"));
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_stackport"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path()).env_remove("CLICOLOR_FORCE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn feed(&self, arguments: &str, input: &str) -> Run {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap().into()
    }

    fn run(&self, arguments: &str) -> Run {
        self.feed(arguments, "")
    }

    fn convert(&self, options: &str) -> Run {
        self.run(&format!("convert stack.yaml --to terraform {options}"))
    }
}

impl From<Output> for Run {
    fn from(done: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: done.status.code().unwrap(), stdout: text(done.stdout), stderr: text(done.stderr) }
    }
}

impl Run {
    #[track_caller]
    fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}", self.stderr);
        self
    }

    #[track_caller]
    fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}", self.stdout);
        self
    }

    #[track_caller]
    fn hides(self, text: &str) -> Self {
        assert!(!self.stdout.contains(text) && !self.stderr.contains(text), "{}{}", self.stdout, self.stderr);
        self
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

fn reading(path: &str) -> String {
    format!("outputs:\n  text: {{value: {{get_file: {path}}}}}\n")
}

#[test]
fn converts_into_a_new_folder() {
    let project = Project::new(NETWORK);
    let run = project.convert("-o deep/out").exits(0).says("Wrote 3 files to deep/out").hides("\u{1b}");
    assert_eq!(run.stdout, "");
    assert_eq!(project.names("deep"), ["out"]);
    assert_eq!(project.names("deep/out"), [".stackport-files", "main.tf", "variables.tf", "versions.tf"]);
    assert!(project.read("deep/out/main.tf").contains(r#"resource "openstack_networking_network_v2" "net""#));
}

#[test]
fn the_stack_is_named_after_its_file_unless_a_name_is_given() {
    let project = Project::new("");
    project.template("web.yaml", NETWORK);
    project.run("convert web.yaml --to terraform").exits(0).prints(r#"= "web""#);
    project.run("convert web.yaml --to terraform --stack-name prod -o out").exits(0);
    assert_eq!(project.read("out/terraform.tfvars"), "stack_name = \"prod\"\n");
    project.feed("convert - --to terraform --from hot", &project.read("web.yaml")).exits(0).prints(r#"= "stack""#);
}

#[test]
fn prints_only_what_fits_one_file() {
    let project = Project::new(NETWORK);
    project.convert("").exits(0).prints("resource ").prints("variable ").prints("required_providers");
    project.template("stack.yaml", "parameters:\n  size: {type: number}\n");
    project.convert("-P size=2").exits(1).says("terraform.tfvars").says("-o DIR");
    project.write("motd", "hello");
    project.template("stack.yaml", &reading("motd"));
    project.convert("").exits(1).says("it reads motd").hides("output");
}

#[test]
fn wrong_usage_exits_with_2() {
    let project = Project::new(NETWORK);
    for options in ["--to hot", "--allow everything", "--force", "--stack-name=", "-P hunter2hunter2"] {
        project.convert(options).exits(2).hides("hunter2");
    }
    project.run("check stack.yaml --allow all").exits(2);
}

#[test]
fn a_refusal_shows_its_line_and_writes_nothing() {
    let project = Project::new(MISSPELT);
    project.convert("-o out").exits(1).says("error[unknown-property]").says("stack.yaml:6:7").says("nmae: x");
    project.template("stack.yaml", QUEUE);
    project.convert("-o out --allow all").exits(1).says("error[unsupported-type]: loss:");
    assert_eq!(project.names(""), ["stack.yaml"]);
    project.run("convert missing.yaml --to terraform").exits(1).says("error: cannot read missing.yaml");
}

#[test]
fn an_allowed_loss_becomes_a_note() {
    let project = Project::new(&format!("{NETWORK}    deletion_policy: Retain\n"));
    project.convert("").exits(1).says("`--allow prevent-destroy` makes Terraform refuse");
    for name in ["prevent-destroy", "all"] {
        project.convert(&format!("--allow {name}")).exits(0).says("note[").prints("prevent_destroy = true");
    }
}

#[test]
fn a_partial_result_quotes_only_the_lost_part_of_a_long_line() {
    let resources = serde_json::json!({ "queue": { "type": "OS::Zaqar::Queue" } });
    let description = "padding ".repeat(100);
    let template = serde_json::json!({
        "heat_template_version": "rocky",
        "resources": resources,
        "outputs": { "long": { "value": description } },
    });
    let project = Project::with(&[("stack.json", &template.to_string())]);
    project.run("convert stack.json --to terraform --partial -o out").exits(1);
    let main = project.read("out/main.tf");
    assert!(main.contains("OS::Zaqar::Queue") && !main.contains("padding"), "{main}");
}

#[test]
fn a_partial_result_is_marked_and_still_a_failure() {
    let project = Project::new(WAIT);
    project.convert("-o out --partial").exits(1).says("partial");
    assert!(project.read("out/main.tf").contains("#     type: OS::Heat::WaitConditionHandle"));
    assert!(project.read("out/unconverted.tf").contains("unconverted(\"stack.yaml:"));

    project.template("stack.yaml", NETWORK);
    project.convert("-o out --force").exits(0).says("Removed out/unconverted.tf");
}

#[test]
fn force_replaces_our_files_and_no_others() {
    let project = Project::new("resources:\n  inner: {type: inner.yaml}\n");
    project.template("inner.yaml", NETWORK);
    project.convert("-o out --stack-name old").exits(0);
    let theirs = ["out/terraform.tfstate", "out/.terraform/lock", "out/backend.tf", "outside"];
    theirs.iter().for_each(|name| project.write(name, "theirs"));
    let manifest = project.read("out/.stackport-files") + "terraform.tfstate\n.terraform/lock\n../outside\n";
    project.write("out/.stackport-files", &manifest);

    project.template("stack.yaml", NETWORK);
    project.convert("-o out").exits(1).says("--force");
    assert!(project.read("out/main.tf").contains("module "));

    project.convert("-o out --force").exits(0).says("out/backend.tf is not part of this conversion");
    let names =
        [".stackport-files", ".terraform", "backend.tf", "main.tf", "terraform.tfstate", "variables.tf", "versions.tf"];
    assert_eq!(project.names("out"), names);
    assert!(theirs.iter().all(|name| project.read(name) == "theirs"));
}

#[test]
fn force_does_not_write_through_a_link() {
    let project = Project::new(NETWORK);
    project.write("theirs", "theirs");
    project.write("out/main.tf", "old");
    symlink("../theirs", project.path("out/versions.tf")).unwrap();
    project.convert("-o out --force").exits(1).says("versions.tf is a link");
    assert_eq!([project.read("theirs"), project.read("out/main.tf")], ["theirs", "old"]);
}

#[test]
fn a_script_beside_the_template_never_becomes_ours_to_remove() {
    let project = Project::new(&reading("boot.sh"));
    project.write("boot.sh", "true\n");
    project.convert("-o .").exits(0);
    project.template("stack.yaml", NETWORK);
    project.convert("-o . --force").exits(0);
    assert_eq!(project.read("boot.sh"), "true\n");
}

#[test]
fn a_secret_is_only_in_a_private_file() {
    let project = Project::new(PASSWORD);
    project.write("out/terraform.tfvars", "");
    project.convert("-P password=hunter2hunter2").exits(1).hides("hunter2");
    project.convert("-P password=hunter2hunter2 -o out --force").exits(0).hides("hunter2");
    let holders: Vec<_> = project
        .names("out")
        .into_iter()
        .filter(|name| project.read(&format!("out/{name}")).contains("hunter2"))
        .collect();
    assert_eq!(holders, ["terraform.tfvars"]);
    assert_eq!(fs::metadata(project.path("out/terraform.tfvars")).unwrap().permissions().mode() & 0o777, 0o600);
    assert!(project.read("out/outputs.tf").contains("sensitive = true"));

    project.write("env.yaml", "parameters:\n  password: hunter2\n");
    project.write("values.yaml", "password: hunter2\n");
    for options in ["-e env.yaml", "--var-file values.yaml", "-P password=hunter2", "-e env.yaml --format json"] {
        project.convert(options).exits(1).hides("hunter2");
    }
}

#[test]
fn a_template_reads_only_regular_files_under_its_root() {
    let project = Project::new("");
    for name in ["shared.txt", "app/own.txt", "app/.private/key"] {
        project.write(name, "text");
    }
    symlink("../shared.txt", project.path("app/link")).unwrap();
    fs::File::create(project.path("app/huge")).unwrap().set_len(9 << 20).unwrap();
    let check = |path: &str, options: &str| {
        project.template("app/stack.yaml", &reading(path));
        project.run(&format!("check app/stack.yaml {options}"))
    };
    check("own.txt", "").exits(0);
    for path in ["../shared.txt", "link", ".private/key"] {
        check(path, "").exits(1).says("error[outside-root]").says("--root");
    }
    check("huge", "").exits(1);
    check(".private", "").exits(1).says("not a regular file");
    check("link", "--root .").exits(0);
    project.write(".git/HEAD", "");
    check("../shared.txt", "").exits(0);
    check("../.git/HEAD", "").exits(1);
}

#[test]
fn check_finds_the_templates_under_a_folder() {
    let project = Project::new(NETWORK);
    project.template("more/a.YAML", WAIT);
    project.template("more/b.yaml", WAIT);
    project.template(".hidden/bad.yaml", MISSPELT);
    project.write("env/env.yaml", "parameters: {}\n");
    project.run("check .").exits(0).prints("3 of 3 templates are valid");
    project.run("check . --to terraform").exits(1).prints("1 of 3 templates convert").prints("2  unsupported-type");
    project.run("check env").exits(1).says("no Heat template");
    project.run("check missing.yaml stack.yaml").exits(1).prints("stack.yaml: valid");
}

#[test]
fn json_is_one_document_on_standard_output() {
    let project = Project::new(MISSPELT);
    let run = project.run("check stack.yaml --format json").exits(1);
    let found = &run.json()["templates"][0]["diagnostics"][0];
    assert_eq!([&found["severity"], &found["code"]], ["error", "unknown-property"]);
    assert_eq!(found["place"], serde_json::json!({ "file": "stack.yaml", "line": 6, "column": 7 }));
    assert_eq!(run.stderr, "");

    project.template("stack.yaml", NETWORK);
    assert_eq!(project.convert("-o out --format json").exits(0).json()["written"]["files"][0], "main.tf");
    assert_eq!(project.convert("-o out --format json").exits(1).json()["ok"], false);
}

#[test]
fn closed_pipes_are_no_failure() {
    let project = Project::new(NETWORK);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = project.command("convert stack.yaml --to terraform");
    assert!(command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().success());
}
