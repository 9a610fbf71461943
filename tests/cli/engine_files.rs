//! What the engine keeps: the state, its lock, the journal and the events, and the secrets that must stay in them.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command};

use serde_json::{Value, json};

use super::engine::FAILS_LATE;
use super::support::{in_repository, items};
use crate::{Project, Run};

const MANY: &str = "a { count = 1500 }\nb {;count = 1500;input = @a[count.index].id;}";

impl Project {
    /// Starts a command, and gives it back with the lines that it has printed up to the first that has these words.
    fn until(&self, arguments: &str, words: &str) -> (Child, impl Iterator<Item = String> + use<>) {
        let mut child = self.command(arguments).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let mut seen: Vec<String> = Vec::new();
        while !seen.last().is_some_and(|line| line.contains(words)) {
            seen.push(lines.next().unwrap());
        }
        (child, seen.into_iter().chain(lines))
    }

    fn count(&self) -> usize {
        items(&self.state()["resources"]).iter().map(|resource| items(&resource["instances"]).len()).sum()
    }
}

#[test]
fn the_state_is_private_and_its_serial_follows_its_content() {
    let project = Project::built("a { input = 1 }");
    let first = project.state();
    project.apply("").exits(0);
    assert_eq!(project.state(), first);
    fs::set_permissions(project.path("terraform.tfstate"), fs::Permissions::from_mode(0o644)).unwrap();
    project.edit("a { input = 2 }").apply("").exits(0);
    assert!(project.state()["serial"].as_u64() > first["serial"].as_u64());
    assert_eq!(project.state()["lineage"], first["lineage"]);
    assert_eq!(serde_json::from_str::<Value>(&project.read("terraform.tfstate.backup")).unwrap(), first);
    let names = ["terraform.tfstate", "terraform.tfstate.backup", "terraform.tfstate.events"];
    assert_eq!(project.names(".")[1..], names);
    assert_eq!(names.map(|name| fs::metadata(project.path(name)).unwrap().permissions().mode() & 0o777), [0o600; 3]);
}

#[test]
fn unknown_keys_and_every_digit_are_kept_and_a_tainted_object_is_replaced() {
    let project = Project::built("a { input = 1 }\nb { input = 123456789012345678901234567890 }");
    let text = project.read("terraform.tfstate").replacen("\"serial\"", "\"later\": [1], \"serial\"", 1);
    let text = text
        .replace("\"mode\"", "\"shared\": 2, \"mode\"")
        .replace("\"schema_version\"", "\"own\": 3, \"schema_version\"");
    project.write("terraform.tfstate", &text.replacen("\"own\"", "\"status\": \"tainted\", \"own\"", 1));
    assert_eq!(project.planned(""), ["delete-then-add a"]);
    project.apply("").exits(0).prints("it is tainted");
    let (state, b) = (project.state(), &project.state()["resources"][1]);
    assert_eq!([&state["later"], &b["shared"], &b["instances"][0]["own"]], [&json!([1]), &json!(2), &json!(3)]);
    assert!(project.read("terraform.tfstate").contains("123456789012345678901234567890"));
    assert_eq!(project.planned(""), [""; 0]);
}

#[test]
fn a_file_that_is_no_state_is_refused_and_left_alone() {
    for (content, words) in [
        ("{\"version\": 3}", "version 3"),
        ("{\"version\": 4, \"resources\": [{\"mode\": \"hunter2\"}]}", "`mode` is malformed"),
        ("{\"encrypted_data\": \"\"}", "encrypted"),
        ("{\"version\": 4, ", "not a state"),
        ("\"hunter2\"", "not a JSON object"),
    ] {
        let project = Project::stack("a {}");
        project.write("terraform.tfstate", content);
        project.apply("").exits(1).says(words).hides("hunter2");
        assert_eq!(project.read("terraform.tfstate"), content);
    }
}

#[test]
fn a_local_backend_and_the_name_of_a_stack_choose_the_state() {
    let project =
        Project::built("terraform {;backend \"local\" { path = \"kept/here\" };}\noutput \"o\" { value = 1 }");
    assert_eq!((project.names("kept")[0].as_str(), project.outputs()), ("here", json!({ "o": 1 })));

    let project = Project::new("outputs: {name: {value: {get_param: OS::stack_name}}}");
    project.run("apply stack.yaml --auto-approve --stack-name blue").exits(0);
    project.run("output stack.yaml").exits(1).says("stack.tfstate");
    project.run("output --state blue.tfstate").exits(0).prints("name = \"blue\"");
}

#[test]
fn a_second_run_stops_at_the_lock_even_if_the_first_has_read_the_state_as_a_file() {
    let project = Project::built("a {}");
    project.edit("a { input = length(file(\"terraform.tfstate\")) }");
    let (mut asking, _lines) = project.until("apply .", "Plan:");
    project.run("plan .").exits(1).says(&format!("locked by stackport, process {}", asking.id()));
    drop(asking.stdin.take());
    asking.wait().unwrap();
    project.run("plan .").exits(0);
}

#[test]
fn a_kill_forgets_nothing_that_was_done() {
    let project = Project::stack(MANY);
    let (mut child, lines) = project.until("apply . --auto-approve --format json", "\"event\":\"done\"");
    child.kill().unwrap();
    child.wait().unwrap();
    let done = lines.filter(|line| line.contains("\"event\":\"done\"")).count();
    let left = project.planned("").len();
    assert!(left > 0 && left + done <= 3000 && project.count() + left == 3000, "{done} done, {left} left");
    project.apply("").exits(0);
    assert_eq!((project.count(), project.path("terraform.tfstate.journal").exists()), (3000, false));
}

#[test]
fn an_interrupt_ends_the_steps_in_flight_and_leaves_no_journal() {
    let project = Project::stack(MANY);
    let (mut child, lines) = project.until("apply . --auto-approve --format json", "\"event\":\"done\"");
    assert!(Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success());
    let (stdout, mut stderr) = (lines.map(|line| line + "\n").collect(), String::new());
    child.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
    let run = Run { status: child.wait().unwrap().code().unwrap(), stdout, stderr }.exits(1).says("was stopped");
    assert_eq!(run.steps("begin").len(), project.count());
    assert!(project.count() < 3000 && !project.path("terraform.tfstate.journal").exists());
}

/// Files of version 1, which every later release must read. Never write them anew.
fn stored(name: &str) -> String {
    fs::read_to_string(in_repository("tests/cli/stored/v1").join(name)).unwrap()
}

#[test]
fn a_plan_of_version_1_is_carried_out_whichever_release_saved_it() {
    let project = Project::with(&[("terraform.tfstate", &stored("state.json"))]);
    let plan = stored("plan.json").replace("FOLDER", project.0.path().to_str().unwrap());
    project.write("saved", &plan.replace("\"0.1.0\"", "\"0.0.1\""));
    let run = project.run("apply saved --format json").exits(0).hides("example");
    assert_eq!(run.steps("done"), ["delete a", "add a", "add b[\"x\"]"]);
    let outputs = project.run("output --state terraform.tfstate --format json").json();
    assert_eq!(outputs, json!({ "said": [1.5, "example"] }));
}

/// What a run leaves that has added `b`, and is killed while adding `c`, in the middle of a line.
fn cut_short() -> Project {
    let project = Project::stack("a {}\nb {}\nc {}");
    project.write("terraform.tfstate", &stored("state.json"));
    project.write("terraform.tfstate.journal", &(stored("journal.jsonl") + "{\"end\":{\"st"));
    project
}

#[test]
fn a_step_in_flight_is_named_until_the_next_apply() {
    let (project, words) = (cut_short(), "cut short while it was adding `terraform_data.c`");
    project.run("plan .").exits(0).says(words).prints("1 to add");
    assert_eq!(project.count(), 2);
    project.apply("").exits(0).says(words);
    project.run("plan .").exits(0).hides("cut short");
}

#[test]
fn a_journal_is_not_laid_over_what_another_program_wrote() {
    let project = cut_short();
    let mut state = project.state();
    state["serial"] = json!(99);
    project.write("terraform.tfstate", &state.to_string());
    project.apply("").exits(1).says("another program").says("`terraform_data.b`");
}

#[test]
fn a_state_that_was_torn_while_it_was_written_comes_back_from_its_copy() {
    let project = Project::built("a {}");
    let whole = project.read("terraform.tfstate");
    project.write("terraform.tfstate.new", &whole);
    project.write("terraform.tfstate", &whole[..100]);
    assert_eq!((project.planned("").len(), project.count()), (0, 1));
}

#[test]
fn events_tell_past_runs() {
    let project = Project::built("a {}");
    project.edit(&format!("a {{ triggers_replace = 1 }}\nb {{ {FAILS_LATE} }}")).apply("").exits(1);
    project
        .run("events .")
        .exits(0)
        .prints("terraform_data.b: failed to add")
        .prints("Not finished: 1 added")
        .hides("Done");
    assert_eq!(project.run("events . --all --format json").exits(0).steps("done"), ["add a", "delete a", "add a"]);
}

#[test]
fn a_secret_shows_only_in_the_state_and_in_outputs_as_json() {
    let project = Project::stack(
        "variable \"word\" { sensitive = true }
         a { input = { plain = 1, word = var.word } }
         b { input = \"user:${@a.output.word}\" }
         c { input = upper(var.word) }
         output \"word\" {;value = var.word;sensitive = true;}",
    );
    let commands = ["plan .", "apply . --auto-approve", "plan . --destroy"];
    for (command, word) in commands.into_iter().zip(["hunter1", "hunter2", "hunter3"]).chain([("plan .", "hunter4")]) {
        for format in ["text", "json"] {
            project
                .run(&format!("{command} -P word={word} --format {format}"))
                .exits(0)
                .hides("hunter")
                .hides("HUNTER");
        }
    }
    project.run("events . --all").exits(0).hides("hunter");
    project.run("output .").exits(0).prints("word = (sensitive value)");
    assert_eq!(project.outputs(), json!({ "word": "hunter2" }));
}

#[test]
fn one_stack_feeds_another_across_dialects() {
    let project = Project::new(
        "parameters: {word: {type: string, hidden: true}}
outputs: {server-ids: {value: [x, y]}, word: {value: {get_param: word}}, zone: {value: theirs}}",
    );
    project.run("apply stack.yaml --auto-approve -P word=hunter2").exits(0);
    project.edit(
        "variable \"server_ids\" { type = list(string) }\nvariable \"word\" {}\nvariable \"zone\" {}
         a { input = var.word }\noutput \"all\" { value = [var.server_ids, var.word, var.zone] }",
    );
    project.apply("--inputs-from stack.tfstate -P zone=ours").exits(0).hides("hunter2");
    assert_eq!(project.outputs(), json!({ "all": [["x", "y"], "hunter2", "ours"] }));
}

#[test]
fn a_saved_plan_does_what_was_planned_and_only_on_the_state_that_it_saw() {
    let stack = |version: u8| {
        format!(
            "variable \"word\" {{ sensitive = true }}
             a {{;triggers_replace = {version};input = [var.word, plantimestamp(), file(\"note\")];}}
             module \"m\" {{;source = \"./m\";id = @a.id;}}
             --- m/main.tf
             variable \"id\" {{}}
             b {{ input = [var.id, path.module] }}
             --- note
             text"
        )
    };
    let project = Project::stack(&stack(1));
    project.apply("-P word=hunter1").exits(0);
    project.edit(&stack(2)).run("plan . -P word=hunter2 --out saved").exits(0).hides("hunter");
    assert_eq!(fs::metadata(project.path("saved")).unwrap().permissions().mode() & 0o777, 0o600);
    project.run("plan . -P word=x --out main.tf").exits(1).says("not a saved plan");
    for command in ["check", "plan", "eval"] {
        project.run(&format!("{command} saved")).exits(1).says("is a saved plan").hides("hunter");
    }
    project.run("apply saved -P word=other").exits(2);

    let run = project.edit("c {}").run("apply saved --format json").exits(0).hides("hunter");
    assert_eq!(run.steps("done"), ["delete a", "add a", "update module.m.b"]);
    assert!(project.read("terraform.tfstate").contains("hunter2"));
    project.run("apply saved").exits(1).says("stale");
}

#[test]
fn a_saved_plan_is_refused_when_it_is_damaged_or_of_another_version_or_a_file_has_changed() {
    let project = Project::stack("a { input = file(abspath(\"note\")) }\n--- note\nold");
    project.run("plan . --out saved").exits(0);
    let saved = project.read("saved");
    project.write("cut", &saved[..saved.len() / 2]);
    project.run("apply cut").exits(1).says("damaged");
    project.write("later", &saved.replacen("\"version\":1", "\"version\":2", 1));
    project.run("apply later").exits(1).says("version 2");
    project.write("note", "new");
    assert_eq!(project.run("apply saved --format json").exits(1).steps("failed"), ["add a"]);
}

#[test]
fn a_saved_plan_serves_heat_and_a_destroy() {
    let project = Project::new(
        "parameters: {word: {type: string}}
resources: {kept: {type: OS::Heat::Value, properties: {value: {get_param: word}}}}
outputs: {said: {value: {get_attr: [kept, value]}}}",
    );
    project.run("plan stack.yaml -P word=yes --out saved").exits(0);
    project.run("apply saved").exits(0).prints("said = \"yes\"");
    project.run("plan stack.yaml --destroy --out saved").exits(0);
    project.run("apply saved").exits(0);
    assert_eq!(project.run("output stack.yaml --format json").json(), json!({}));
}
