//! `check` on a folder that holds several stacks.

use crate::{HEADER, Project};

fn repository(environment: &str) -> Project {
    Project::of(&format!(
        "--- a.yaml\n{HEADER}parameters:\n  size: {{type: number}}\n--- b.yaml\n{HEADER}--- env.yaml\n{environment}"
    ))
}

#[test]
fn an_environment_hides_no_terraform_root() {
    let project = repository("parameter_defaults: {size: 1}\n");
    project.write("tf/main.tf", "output \"a\" { value = var.absent }\n");
    project.run("check . -e env.yaml").exits(1).says("there is no variable `absent`");
}

#[test]
fn a_value_is_an_error_only_if_no_template_takes_it() {
    for command in ["check . -e env.yaml", "check . -e env.yaml --to terraform"] {
        repository("parameters: {size: 1}\n").run(command).exits(0).hides("no such parameter");
        repository("parameters: {sise: 1}\n").run(command).exits(1).says("did you mean `size`?");
    }
    repository("parameters: {size: 1}\n").run("check b.yaml -e env.yaml").exits(1).says("no such parameter");
}

#[test]
fn a_file_that_terraform_would_pass_over_is_told() {
    let project = repository("");
    project.write("tf/MAIN.TF", "");
    project.run("check .").exits(1).says("MAIN.TF");
}
