//! Provisioners in a run: when each runs, what it shows, and what a failure leaves.

use std::io::{BufRead, BufReader};

use serde_json::Value;

use super::support::{items, text};
use crate::{Project, Run};

/// Writes a line to `log` at each moment.
const LOGGED: &str = r#"a {;count = 1;triggers_replace = "one"
    provisioner "local-exec" { command = "echo made ${self.triggers_replace} ${count.index} >> log" }
    provisioner "local-exec" {;when = destroy;command = "echo gone ${self.triggers_replace} ${count.index} >> log";}
}"#;

impl Run {
    /// What the provisioners have printed.
    pub fn printed(&self) -> Vec<String> {
        let events = self.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        events.filter(|event| event["event"] == "output").map(|event| text(&event["line"]).to_owned()).collect()
    }
}

fn local(arguments: &str) -> String {
    format!("a {{;provisioner \"local-exec\" {{;{arguments};}};}}")
}

#[test]
fn each_runs_at_its_moment_and_a_plan_only_lists_it() {
    let project = Project::stack(LOGGED);
    let plan = project.run("plan .").exits(0).stdout;
    assert!(plan.contains("runs local-exec: echo made one 0 >> log") && !plan.contains("gone"), "{plan}");
    assert!(!project.path("log").exists());
    project.apply("").exits(0);
    project.apply("").exits(0);

    project.edit(&LOGGED.replace("\"one\"", "\"two\""));
    let plan = project.run("plan . --format json").exits(0).json();
    let listed = items(&plan["items"][0]["provisioners"]).iter().map(|each| text(&each["lines"][0]));
    assert_eq!(Vec::from_iter(listed), ["echo gone one 0 >> log", "echo made two 0 >> log"]);
    project.apply("").exits(0);
    project.edit(&LOGGED.replace("count = 1", "count = 0")).apply("").exits(0);
    assert_eq!(project.read("log"), "made one 0\ngone one 0\nmade two 0\ngone two 0\n");
}

#[test]
fn local_exec_takes_all_its_arguments() {
    let project = Project::stack(&local(
        r#"command = "echo $WORD $0 && cat here >&2 && printf 'a\\rb'";working_dir = "sub"
        environment = { WORD = 7, NONE = null };interpreter = ["env", "bash", "-c"];quiet = true"#,
    ));
    project.write("sub/here", "error\n");
    assert_eq!(project.apply("").exits(0).printed(), ["7 bash", "error", "b"]);
    assert!(project.run("events .").exits(0).stdout.contains("terraform_data.a (local-exec): 7 bash"));
}

#[test]
fn a_failure_taints_and_stops_what_depends_on_it() {
    let stack = format!("{}\nb {{ input = @a.id }}\nc {{}}", local(r#"command = "test -e ready || exit 3""#));
    let project = Project::stack(&stack);
    let run = project.apply("").exits(1);
    assert!(run.stderr.contains("exited with status 3") && run.stderr.contains("main.tf:2"), "{}", run.stderr);
    assert_eq!((run.steps("failed"), run.steps("done")), (vec!["add a".to_owned()], vec!["add c".to_owned()]));
    assert_eq!(project.planned(""), ["delete-then-add a", "add b"]);
    project.write("ready", "");
    project.apply("").exits(0);
    assert_eq!(project.planned(""), [""; 0]);
}

#[test]
fn on_failure_continue_only_warns() {
    let project = Project::stack(&local("command = \"false\";on_failure = continue"));
    assert!(project.apply("").exits(0).stderr.contains("warning[provisioner]"));
    assert_eq!(project.planned(""), [""; 0]);
}

#[test]
fn a_failure_at_destruction_keeps_the_object_and_a_tainted_one_runs_none() {
    let project = Project::built(&local("when = destroy;command = \"false\""));
    project.run("destroy . --auto-approve").exits(1);
    assert_eq!(project.planned(""), [""; 0]);

    let project = Project::stack(&LOGGED.replace("echo made", "exit 1 ||"));
    project.apply("").exits(1);
    project.run("destroy . --auto-approve").exits(0);
    assert!(!project.path("log").exists());
}

#[test]
fn a_removed_block_runs_its_own() {
    let project = Project::built("a { input = \"x\" }");
    let provisioner = r#"provisioner "local-exec" {;when = destroy;command = "echo ${self.input}";}"#;
    project.edit(&format!("removed {{;from = @a;lifecycle {{ destroy = true }};{provisioner};}}"));
    assert_eq!(project.apply("").exits(0).printed(), ["$ echo x", "x"]);
}

#[test]
fn output_is_live_and_a_kill_meanwhile_leaves_the_object_tainted() {
    let project = Project::stack(&local(r#"command = "echo started && timeout 20 cat pipe";quiet = true"#));
    assert!(std::process::Command::new("mkfifo").arg(project.path("pipe")).status().unwrap().success());
    let mut child = project.command("apply . --auto-approve").spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().ends_with("(local-exec): started")));
    child.kill().unwrap();
    child.wait().unwrap();
    project.write("pipe", "");
    assert_eq!(project.planned(""), ["delete-then-add a"]);
}

#[test]
fn a_sensitive_value_shows_in_no_command_and_no_output() {
    for arguments in [
        r#"command = "echo ${var.key} | tee seen | rev && false""#,
        r#"command = "echo $KEY | tee seen | rev && false";environment = { KEY = var.key }"#,
        r#"command = "cat key | tee seen && false""#,
    ] {
        let project = Project::stack(&format!("variable \"key\" {{ sensitive = true }}\n{}", local(arguments)));
        project.write("key", "hunter2\n");
        let runs = ["plan . -P key=hunter2", "apply . --auto-approve -P key=hunter2", "events ."];
        let said = runs.map(|command| project.run(command)).map(|run| run.stdout + &run.stderr).concat();
        assert!(!said.contains("hunter2") && !said.contains("2retnuh"), "{said}");
        assert_eq!(project.read("seen"), "hunter2\n");
    }
}

#[test]
fn a_plan_refuses_what_cannot_run() {
    let remote = |connection: &str, arguments: &str| {
        format!("a {{;{connection};provisioner \"remote-exec\" {{;{arguments};}};}}")
    };
    let inline = "inline = [\"true\"]";
    for (stack, told) in [
        (remote("connection {;host = \"127.0.0.1\";type = \"winrm\";}", inline), "WinRM"),
        (remote("", inline), "no `connection`"),
        (remote("connection { host = self.id }", "inline = [];script = \"main.sh\""), "more than one of"),
        ("a {;provisioner \"ansible\" {};}".to_owned(), "not built in"),
    ] {
        let said = Project::stack(&stack).run("plan .").exits(1).stderr;
        assert!(said.contains(told), "{said}");
    }
}

#[test]
fn a_graph_runs_the_scripts_that_it_carries() {
    let project = Project::stack(&local(r#"command = "sh tools/say.sh";quiet = true"#));
    for word in ["one", "two"] {
        project.write("tools/say.sh", &format!("echo {word}\n"));
        project.run("convert . --to graph -o graph --force").exits(0);
        let apply = format!("apply graph/graph.json --state {word}.tfstate --auto-approve --format json");
        assert_eq!(project.run(&apply).exits(0).printed(), [word]);
    }
    project.run("plan graph/graph.json --out saved").exits(0);
    assert_eq!(project.run("apply saved --format json").exits(0).printed(), ["two"]);
    project.write("graph/tools/say.sh", "echo other\n");
    assert!(project.run("plan graph/graph.json").exits(1).stderr.contains("tools/say.sh"));
}
