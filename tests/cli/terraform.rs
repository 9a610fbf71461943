//! Terraform as the input.

use crate::*;

const CONVERT: &str = "convert . --to terraform -o out";

fn mode(project: &Project, name: &str) -> u32 {
    fs::metadata(project.path(name)).unwrap().permissions().mode() & 0o700
}

#[test]
fn standard_input_is_recognised_by_its_content() {
    for input in ["output \"a\" { value = \"${1}\" }", r#"{"output": {"a": {"value": 1}}}"#] {
        Project::with(&[]).feed("convert - --to terraform", input).exits(0).prints("output \"a\" {\n  value = 1\n}");
    }
    Project::with(&[]).feed("check - --from terraform", "a = 1").exits(1).says("go in a `.tfvars` file");
}

#[test]
fn values_win_in_the_order_that_terraform_has() {
    let declared = ["a", "b", "c", "d", "e"].map(|name| format!("variable \"{name}\" {{}}\n")).concat();
    let project = Project::with(&[
        ("main.tf", &format!("{declared}variable \"list\" {{ type = list(number) }}")),
        ("terraform.tfvars", "b = \"own\"\nc = \"own\""),
        ("a.auto.tfvars.json", r#"{"c": "auto", "d": "auto"}"#),
        ("given.tfvars", "d = \"file\"\ne = \"file\""),
    ]);
    let mut command = project.command(&format!("{CONVERT} -P e=[flag] -P list=[1] --var-file given.tfvars"));
    assert!(
        command
            .envs([("TF_VAR_a", "env"), ("TF_VAR_b", "env"), ("TF_VAR_z", "env")])
            .output()
            .unwrap()
            .status
            .success()
    );
    let values = project.read("out/terraform.tfvars").replace([' ', '"'], "");
    assert_eq!(values, "a=env\nb=own\nc=auto\nd=file\ne=[flag]\nlist=[1]\n");
    project.run("check . -P lisst=1").exits(1).says("did you mean `list`?");
}

#[test]
fn an_installed_module_is_read_but_not_written() {
    let manifest =
        r#"{"Modules": [{"Key": "m", "Source": "host/a/b/c", "Version": "1.0.0", "Dir": ".terraform/modules/m"}]}"#;
    let call = |version: &str| format!("module \"m\" {{\n  source  = \"a/b/c\"\n  version = \"{version}\"\n}}\n");
    let project = Project::with(&[("main.tf", &call("1.0.0")), (".terraform/modules/modules.json", manifest)]);
    project.write(".terraform/modules/m/main.tf", "locals { a = lenght([]) }");
    project.run("check .").exits(1).says("no function `lenght`");
    project.write(".terraform/modules/m/main.tf", "locals { a = length([]) }");
    project.run("convert . --to terraform").exits(0).prints(&call("1.0.0"));
    project.write("main.tf", &call("2.0.0"));
    project.run("check .").exits(0).says("warning[not-installed]");
}

#[test]
fn a_search_finds_roots_beside_templates_and_checks_a_module_through_its_caller() {
    let project = Project::with(&[("live/main.tf", "module \"m\" { source = \"../m\" }"), ("m/main.tf", "locals {}")]);
    project.template("stack.yaml", NETWORK);
    project.run("check . --root .").exits(0).prints("./live: valid").prints("2 of 2");
}

#[test]
fn a_search_checks_modules_that_call_each_other_in_a_ring() {
    let call = |other| format!("module \"m\" {{ source = \"../{other}\" }}");
    let project = Project::with(&[("a/main.tf", &call("b")), ("b/main.tf", &call("a")), ("c/main.tf", "locals {}")]);
    let run = project.run("check . --root .").exits(1).prints("1 of 2");
    assert!(run.stderr.contains("this module calls itself"), "{}", run.stderr);
}

#[test]
fn what_a_path_may_reach_travels_with_the_result() {
    let main = r#"
        variable "key" { default = "keys/id.pub" }
        module "m" { source = "../m" }
        locals {
          a = file(var.key)
          b = file("${path.module}/roles/${terraform.workspace}.sh")
          c = fileset(path.module, "site/*.html")
          d = filebase64("../shared/logo.png")
        }"#;
    let project = Project::with(&[
        ("live/main.tf", main),
        ("m/main.tf", "locals { a = file(\"${path.module}/../shared/motd\") }"),
    ]);
    let taken = ["keys/id.pub", "roles/web.sh", "site/index.html"];
    for name in taken.iter().chain(&["keys/id", "roles/notes.txt", "../shared/logo.png", "../shared/motd"]) {
        project.write(&format!("live/{name}"), "x");
    }
    fs::set_permissions(project.path("live/roles/web.sh"), fs::Permissions::from_mode(0o700)).unwrap();
    project.run("convert live --root . --to terraform -o out").exits(0);
    let mut written: Vec<_> = project.read("out/.stackport-files").lines().skip(1).map(String::from).collect();
    written.retain(|name| !taken.contains(&name.as_str()));
    written.sort();
    assert_eq!(written, ["main.tf", "parent/m/main.tf", "parent/shared/logo.png", "parent/shared/motd"]);
    assert_eq!(taken.map(|name| mode(&project, &format!("out/{name}"))), [0o600, 0o700, 0o600]);
    let main = project.read("out/main.tf");
    assert!(main.contains("\"./parent/m\"") && main.contains("filebase64(\"parent/shared/logo.png\")"), "{main}");
    let moved = "convert live --root . --to terraform -o other -P key=../shared/motd";
    project.run(moved).exits(1).says("would not lead to it from the result");
}

#[test]
fn an_object_that_may_be_a_block_stays_in_json() {
    let project = Project::with(&[(
        "main.tf.json",
        r#"{"resource": {"aws_instance": {"a": {"ami": "x", "disk": {"size": "${1 + 2}"}}}}}"#,
    )]);
    project.run(CONVERT).exits(0).says("stays JSON");
    assert!(!project.read("out/main.tf").contains("disk"));
    let rest: Value = serde_json::from_str(&project.read("out/objects_override.tf.json")).unwrap();
    assert_eq!(rest["resource"][0]["aws_instance"]["a"], serde_json::json!({ "disk": { "size": "${1 + 2}" } }));
}
