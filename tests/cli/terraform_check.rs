//! Each case of `mistakes.txt` marks its findings with `# SEVERITY CODE` on their lines.

use std::process::Command;

use super::support::{files, items, text};
use crate::Project;

fn cases() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("mistakes.txt").split("=== ").skip(1).map(|case| case.split_once('\n').unwrap())
}

fn marks(source: &str) -> Vec<String> {
    let lines =
        files(source).into_iter().flat_map(|(name, content)| (1..).zip(content.lines()).map(move |line| (name, line)));
    lines.filter_map(|(name, (number, line))| Some(format!("{name}:{number} {}", line.split_once(" # ")?.1))).collect()
}

#[test]
fn finds_each_mistake_once_and_nothing_else() {
    for (name, source) in cases() {
        let report = Project::of(source).run("check . --format json").json();
        let mut found = Vec::new();
        for each in items(&report["templates"][0]["diagnostics"]) {
            assert!(each["cure"].is_string(), "{name}: {each}");
            let (file, line) = (text(&each["place"]["file"]), &each["place"]["line"]);
            found.push(format!("{file}:{line} {} {}", text(&each["severity"]), text(&each["code"])));
        }
        let mut wanted = marks(source);
        wanted.sort();
        found.sort();
        assert_eq!(found, wanted, "{name}");
    }
}

#[test]
fn tells_the_cause_and_the_cure() {
    let tell = |(name, source)| format!("=== {name}\n{}", Project::of(source).run("check .").stderr);
    insta::assert_snapshot!(cases().map(tell).collect::<String>());
}

#[test]
fn a_given_secret_is_in_no_message() {
    let project = Project::of(
        r#"variable "password" {
  sensitive = true
  validation {
    condition     = length(var.password) > 20
    error_message = "${var.password} is short."
  }
}
resource "terraform_data" "a" { input = file(var.password) }
--- terraform.tfvars
password = "hunter2"
"#,
    );
    let run = project.run("check .");
    assert!(run.stderr.contains("fails a validation of `password`"), "{}", run.stderr);
    assert!(!run.stderr.contains("hunter2"), "{}", run.stderr);
}

#[test]
#[ignore = "needs OpenTofu, named by $TOFU"]
fn an_error_is_what_tofu_refuses() {
    let tofu = std::env::var_os("TOFU").expect("TOFU is not set");
    for (name, source) in cases().filter(|(name, _)| !name.starts_with("(no oracle)")) {
        let project = Project::of(source);
        let passes =
            |command| Command::new(&tofu).arg(command).current_dir(project.0.path()).output().unwrap().status.success();
        assert_eq!(project.run("check .").status == 0, passes("get") && passes("validate"), "{name}");
    }
}
