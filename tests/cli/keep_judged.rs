//! `--keep-in-heat` before real Heat.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use walkdir::WalkDir;

use super::support::{in_repository, items};
use crate::{Project, Run};

/// What the user would give, where Heat's validation cannot make it up.
const VALUES: &str = "parameter_defaults:
  asg_template_repo_address: OS::Heat::None
  cluster_groups: [{name: a, num_nodes: 1, flavor: f, image: i}]
  group_idx: 0
resource_registry:
  Cluster::*: OS::Heat::None
";

#[test]
#[ignore = "needs ../shared/corpus and ../shared/oracle/heat-check"]
fn heat_accepts_every_kept_part_of_the_corpus() {
    let (corpus, project) = (in_repository("../shared/corpus"), Project::with(&[("values.yaml", VALUES)]));
    let index = fs::read_to_string(corpus.join("INDEX.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = index.lines().map(|row| row.split('\t').collect()).collect();
    let column = |name: &str| rows[0].iter().position(|own| *own == name).unwrap();
    let valid = rows.iter().filter(|row| row[column("dialect")] == "hot" && row[column("verdict")] == "valid");
    let mut list = String::new();
    for (number, row) in valid.enumerate() {
        let mut convert = project.command(&format!("convert --to terraform --keep-in-heat -o {number} --root"));
        convert.arg(&corpus).arg(corpus.join(row[column("path")]));
        let mut defaults = vec![project.path("values.yaml")];
        for environment in row[column("env")].split(',').filter(|path| !path.is_empty()).map(|path| corpus.join(path)) {
            let sections: serde_yaml::Value = serde_yaml::from_slice(&fs::read(&environment).unwrap()).unwrap();
            let name = format!("{number}-{}.yaml", defaults.len());
            let own = sections.get("parameter_defaults").map_or(json!({}), |own| json!(own));
            project.write(&name, &json!({ "parameter_defaults": own }).to_string());
            defaults.push(project.path(&name));
            convert.arg("-e").arg(environment);
        }
        assert!(matches!(convert.output().unwrap().status.code(), Some(0 | 1)), "{row:?}");
        let written = WalkDir::new(project.path(&number.to_string())).into_iter().flatten();
        for template in written.map(|entry| entry.into_path()).filter(|path| path.ends_with("heat/template.yaml")) {
            let registry = Some(template.with_file_name("env.yaml")).filter(|path| path.exists());
            let paths = [&template].into_iter().chain(&registry).chain(&defaults);
            list += &(paths.map(|path| path.display().to_string()).collect::<Vec<_>>().join("\t") + "\n");
        }
    }
    assert!(list.lines().count() > 50, "{list}");
    project.write("list.tsv", &list);
    let mut heat = Command::new(in_repository("../shared/oracle/heat-check"));
    let verdicts = Run::from(heat.arg("--list").arg(project.path("list.tsv")).output().unwrap());
    let refused: Vec<_> = verdicts.stdout.lines().filter(|line| !line.ends_with(": ok")).collect();
    assert!(verdicts.status == 0, "{refused:#?}{}", verdicts.stderr);
}

/// A tenant of the loopback cloud, with a copy of the scaling group's case.
struct Tenant {
    name: String,
    project: Project,
}

impl Tenant {
    fn new(name: &str) -> Self {
        let project = Project::copy_of(&in_repository("golden/keep-scaling-group"));
        let tenant = Self { name: format!("keep-{name}-{}", std::process::id()), project };
        tenant.project.write("exports", &tenant.cloud("tenant").exits(0).stdout);
        tenant
    }

    fn cloud(&self, action: &str) -> Run {
        Command::new(in_repository("../shared/cloud/cloud")).args([action, &self.name]).output().unwrap().into()
    }

    #[track_caller]
    fn run(&self, line: &str) -> Run {
        let mut shell = Command::new("bash");
        shell.args(["-ec", &format!(". ./exports; {line}")]).current_dir(self.project.path(""));
        shell.env("STACKPORT", env!("CARGO_BIN_EXE_stackport")).env("CLOUD", in_repository("../shared/cloud"));
        Run::from(shell.output().unwrap()).exits(0)
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(line).stdout).unwrap()
    }

    fn contents(&self) -> (Value, Value) {
        (self.json("$CLOUD/snapshot"), self.json("openstack stack list -f json"))
    }

    /// Each server has the file's text with the secret in it, and Heat shows the secret for no stack.
    fn assert_workers(&self, count: usize) {
        let snapshot = self.run("$CLOUD/snapshot").stdout;
        assert_eq!(snapshot.matches("${USER} joins with s3cret-token").count(), count, "{snapshot}");
        let shown =
            self.run("for id in $(openstack stack list --nested -f value -c ID); do openstack stack show $id; done");
        assert!(shown.stdout.contains("******") && !shown.stdout.contains("s3cret"), "{}", shown.stdout);
    }
}

impl Drop for Tenant {
    fn drop(&mut self) {
        self.cloud("drop");
    }
}

fn facts() -> Value {
    json!({
        "roles": ["web", "cache,fast"],
        "settings": {"retries": 3, "debug": false, "proxy": null, "paths": ["${HOME}/a"]},
        "resolvers": ["10.7.0.2", "10.7.0.3"],
        "stack": "template",
    })
}

#[test]
#[ignore = "needs the running cloud of ../shared/cloud, and OpenTofu named by $TOFU"]
fn opentofu_runs_a_scaling_group_on_the_cloud() {
    let tenant = Tenant::new("tofu");
    let before = tenant.contents();
    tenant.run("$STACKPORT convert template.yaml -e env.yaml --to terraform --keep-in-heat -o 'a b'");
    tenant.run("cd 'a b'; $TOFU init; $TOFU apply -auto-approve; $TOFU plan -detailed-exitcode");
    let outputs = tenant.json("cd 'a b'; $TOFU output -json");
    assert_eq!((&outputs["facts"]["value"], &outputs["size"]["value"]), (&json!([facts(), facts()]), &json!(2)));
    assert_eq!(outputs["gateway"]["value"].as_str().unwrap().matches("10.7.0.").count(), 2);

    // An update from another folder adds a server, which must get the secret too, and replaces none.
    let servers = || tenant.json("openstack server list -f json -c ID");
    let first = servers();
    let update = tenant.run("mv 'a b' moved; cd moved; echo '# Edited.' >>heat/worker.yaml; $TOFU apply -no-color -auto-approve -var size=3");
    assert!(!update.prints("+ # Edited.").stdout.contains("s3cret"));
    tenant.run("while openstack stack list | grep IN_PROGRESS; do sleep 2; done");
    assert!(items(&first).iter().all(|server| items(&servers()).contains(server)));
    tenant.assert_workers(3);

    tenant.run("cd moved; $TOFU destroy -auto-approve");
    assert_eq!(tenant.contents(), before);
}

#[test]
#[ignore = "needs the running cloud of ../shared/cloud"]
fn the_engine_runs_a_scaling_group_on_the_cloud() {
    let tenant = Tenant::new("engine");
    let before = tenant.contents();
    // A part of the secret comes out, which no search for the whole would find.
    for (name, value) in [
        ("worker.yaml", "{str_split: ['-', {get_param: token}, 0]}"),
        ("template.yaml", "{get_attr: [workers, outputs_list, part]}"),
    ] {
        tenant.project.write(name, &format!("{}  part: {{value: {value}}}\n", tenant.project.read(name)));
    }
    let plugins = "--plugin-dir ${TESTBED_HOME:-$HOME/.cache/openstack-testbed}/downloads/mirror";
    let stack = format!("template.yaml -e env.yaml --keep-in-heat {plugins}");
    tenant.run(&format!("$STACKPORT plan {stack} --out saved; rm -r .stackport; $STACKPORT apply saved"));
    tenant.run(&format!("$STACKPORT plan {stack}")).prints("No changes");
    let outputs = tenant.json("$STACKPORT output template.yaml --format json");
    assert_eq!((&outputs["facts"], &outputs["part"]), (&json!([facts(), facts()]), &json!(["s3cret", "s3cret"])));

    // A change outside makes the plan show the stack's outputs.
    tenant.project.write("larger.yaml", "parameter_defaults: {size: 3}\n");
    tenant.run("openstack stack update --existing --wait -e larger.yaml kept-template");
    let drift = tenant.run(&format!("$STACKPORT plan {stack} --drift || true")).prints("output_value").stdout;
    let rest =
        tenant.run(&format!("$STACKPORT destroy {stack} --auto-approve 2>&1; $STACKPORT events template.yaml --all"));
    assert!(!(drift.clone() + &rest.stdout).contains("s3cret"), "{drift}{}", rest.stdout);
    assert_eq!(tenant.contents(), before);
}
