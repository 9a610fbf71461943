//! What helps people and their tools: explanations, SARIF, completions, manual pages and colours.

use std::process::Command;

use serde_json::{Value, json};

use super::support::{items, text};
use crate::{MISSPELT, NETWORK, Project, Run};

fn document(run: &Run) -> Value {
    serde_json::from_str(&run.stdout).unwrap()
}

#[test]
fn a_code_is_explained_however_it_is_pasted() {
    let project = Project::with(&[]);
    for typed in ["unknown-property", "Unknown_Property", "error[unknown-property]:"] {
        project.run(&format!("explain {typed}")).exits(0).prints("unknown-property: A resource sets a property");
    }
    project.run("explain unknwon-type").exits(1).says("did you mean `unknown-type`?");
    project.run("explain").exits(0).prints("kept-in-heat");
}

#[test]
fn explanations_name_only_options_that_exist() {
    let project = Project::with(&[]);
    let help = ["convert", "apply", "adopt"].map(|command| project.run(&format!("help {command}")).stdout).concat();
    let mut named = 0;
    for code in items(&document(&project.run("explain --format json"))["codes"]) {
        for word in text(&code["advice"]).split([' ', '`']).filter(|word| word.starts_with("--")) {
            assert!(help.contains(word), "{word}");
            named += 1;
        }
    }
    assert!(named > 10);
}

#[test]
fn sarif_has_each_finding_once_at_its_place() {
    let project = Project::new("resources:\n  inner: {type: 网络 a/net.yaml}\n");
    project.template("网络 a/net.yaml", MISSPELT);
    let run = project.run("check . --format sarif").exits(1);
    assert_eq!(run.stderr, "");
    let sarif = document(&run);
    let [result] = items(&sarif["runs"][0]["results"]) else { panic!("{sarif:#}") };
    assert_eq!((text(&result["ruleId"]), text(&result["level"])), ("unknown-property", "error"));
    assert!(text(&result["message"]["text"]).ends_with("did you mean `name`?"));
    let place = json!({
        "artifactLocation": { "uri": "%E7%BD%91%E7%BB%9C%20a/net.yaml" },
        "region": { "startLine": 6, "startColumn": 7, "endColumn": 11 },
    });
    assert_eq!(result["locations"], json!([{ "physicalLocation": place }]));
    assert_eq!(sarif["runs"][0]["tool"]["driver"]["rules"][0]["id"], "unknown-property");
}

#[test]
fn sarif_of_a_clean_template_is_empty_and_an_unreadable_file_is_a_result() {
    let project = Project::new(NETWORK);
    assert_eq!(document(&project.run("check stack.yaml --format sarif").exits(0))["runs"][0]["results"], json!([]));
    let sarif = document(&project.run("check gone.yaml --format sarif").exits(1));
    assert_eq!(
        sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "gone.yaml"
    );
    project.run("eval stack.yaml --format sarif").exits(2);
    assert_eq!(document(&project.run("--format json check stack.yaml").exits(0))["ok"], true);
}

#[test]
fn bash_completes_an_option_and_a_stand_in() {
    let project = Project::with(&[]);
    project.write("completions", &project.run("completions bash").exits(0).stdout);
    for (previous, typed, wanted) in [("x.yaml", "--keep", "--keep-in-heat"), ("--allow", "drop-w", "drop-waits")] {
        let script = format!(
            "source completions; COMP_WORDS=(stackport convert {previous} {typed}); COMP_CWORD=3
             _stackport stackport {typed} {previous}; printf %s \"${{COMPREPLY[*]}}\""
        );
        let run = Run::from(Command::new("bash").args(["-c", &script]).current_dir(project.path("")).output().unwrap());
        assert_eq!(run.stdout, wanted, "{}", run.stderr);
    }
}

#[test]
fn each_command_has_a_manual_page() {
    let project = Project::with(&[]);
    project.run("man").exits(0).prints(".TH stackport 1");
    project.run("man -o man/man1").exits(0);
    assert!(project.read("man/man1/stackport-convert.1").contains(r"keep\-in\-heat"));
}

#[test]
fn no_color_wins_over_forced_colours() {
    let project = Project::new(MISSPELT);
    let has_colours = |arguments, no_color| {
        let done = project.command(arguments).env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color).output().unwrap();
        [done.stdout, done.stderr].concat().contains(&0x1b)
    };
    for arguments in ["check stack.yaml", "--help", "convert"] {
        assert!(has_colours(arguments, "") && !has_colours(arguments, "1"), "{arguments}");
    }
}
