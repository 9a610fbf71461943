//! A conversion that is cut short leaves the old result, the new one, or a folder that no tool deploys.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Output};

use super::support::Files;
use crate::{NETWORK, Project, Run, reading};

const THEIRS: [&str; 3] = ["out/terraform.tfstate", "out/.terraform/lock", "out/modules/notes.txt"];
const STAGE: &str = ".stackport-stage";
const MARKER: &str = "stackport-unfinished.tf";

impl Project {
    /// `out` has the conversion of `old.yaml`, and files of the user's. `new.yaml` changes, adds and drops files.
    fn converted_once(target: &str) -> Self {
        let project = Self::with(&[("boot.sh", &"true\n".repeat(1000))]);
        project.template("old.yaml", "resources:\n  a: {type: inner.yaml}\n");
        project.template("inner.yaml", NETWORK);
        project.template("new.yaml", &format!("{NETWORK}{}", reading("boot.sh")));
        project.run(&format!("convert old.yaml --to {target} -o out")).exits(0);
        THEIRS.iter().for_each(|name| project.write(name, "theirs"));
        project
    }

    /// Runs stackport at the end of a line of shell.
    fn run_under(&self, start: &str, arguments: &str) -> Output {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{start} \"$0\" {arguments}"), env!("CARGO_BIN_EXE_stackport")]);
        shell.current_dir(self.path("")).output().unwrap()
    }

    fn run_without_room(&self, blocks: usize, arguments: &str) -> Run {
        self.run_under(&format!("trap '' XFSZ; ulimit -f {blocks}; exec"), arguments).into()
    }
}

#[test]
fn a_full_disk_leaves_the_old_result() {
    let project = Project::converted_once("terraform");
    let old = project.files_in("out");
    for blocks in [0, 1] {
        project.run_without_room(blocks, "convert new.yaml --to terraform -o out --force").exits(1).says("too large");
        assert_eq!(project.files_in("out"), old);
    }
    let names = project.names("");
    project.run_without_room(1, "convert new.yaml --to terraform -o fresh").exits(1);
    assert_eq!(project.names(""), names);
}

#[test]
fn a_map_is_replaced_whole_or_not_at_all() {
    let project = Project::new(NETWORK);
    project.write("maps/real.yaml", "images: {old: new}\n");
    fs::set_permissions(project.path("maps/real.yaml"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("maps/real.yaml", project.path("map.yaml")).unwrap();
    let arguments = "convert stack.yaml --to terraform --cloud huawei --map map.yaml --write-map map.yaml";
    project.run_without_room(0, arguments).exits(1).says("cannot write map.yaml");
    assert_eq!(project.read("map.yaml"), "images: {old: new}\n");

    project.run(arguments);
    assert!(project.read("maps/real.yaml").contains("  old: new\n"));
    assert_eq!(project.names("maps"), ["real.yaml"]);
    assert_eq!(fs::metadata(project.path("map.yaml")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
#[cfg(target_os = "linux")]
fn a_result_that_cannot_be_printed_is_a_failure() {
    let run: Run = Project::new(NETWORK).run_under("exec", "convert stack.yaml --to terraform >/dev/full").into();
    run.exits(1).says("cannot write to standard output");
}

#[test]
fn a_forged_journal_reaches_no_state_and_nothing_outside() {
    let project = Project::converted_once("terraform");
    project.write("out/.stackport-stage/outgoing/.git/config", "forged");
    let journal = r#"{"outgoing": [".git/config"], "incoming": ["terraform.tfstate", "../old.yaml"]}"#;
    project.write("out/.stackport-stage/journal.json", journal);
    project.run("convert new.yaml --to terraform -o out").exits(1).says("cut short");
    project.run("convert new.yaml --to terraform -o out --force").exits(0);
    assert!(THEIRS.iter().all(|name| project.read(name) == "theirs"));
    assert!(project.path("old.yaml").exists() && !project.path("out/.git").exists());
}

/// Has strace inject `fault` at each of these calls in turn, and gives `judge` what is left, with the old and the new.
fn at_each(calls: &str, fault: &str, target: &str, mut judge: impl FnMut(&Project, &Output, [&Files; 2])) {
    let arguments = format!("convert new.yaml --to {target} -o out --force");
    let start = Project::converted_once(target);
    let whole = Project::copy_of(&start.path(""));
    let traced = whole.run_under(&format!("exec strace -qq -o calls -e trace={calls}"), &arguments);
    Run::from(traced).exits(0);
    let (old, new, count) = (start.files_in("out"), whole.files_in("out"), whole.read("calls").lines().count());
    assert!(count > 1);
    for call in 1..=count {
        let project = Project::copy_of(&start.path(""));
        let strace = format!("exec strace -qq -o calls -e trace={calls} -e inject={calls}:{fault}:when={call}");
        judge(&project, &project.run_under(&strace, &arguments), [&old, &new]);
        project.run(&arguments).exits(0);
        assert_eq!(project.files_in("out"), new, "after {calls} {call}");
    }
}

#[test]
#[ignore = "needs strace"]
fn a_kill_at_any_step_leaves_no_mixture_that_deploys() {
    for (target, input) in [("terraform", "out"), ("hot", "out/template.yaml")] {
        let mut mixtures = 0;
        for calls in ["/^rename", "/^unlink"] {
            at_each(calls, "signal=KILL", target, |project, _, wholes| {
                let mut left = project.files_in("out");
                left.retain(|name, _| !name.starts_with(STAGE));
                assert!(THEIRS.iter().all(|name| project.read(name) == "theirs"));
                if wholes.contains(&&left) {
                    return;
                }
                assert!(left.remove(MARKER).is_some());
                if target == "terraform" || !wholes.contains(&&left) {
                    project.run(&format!("check {input}")).exits(1);
                    mixtures += 1;
                }
            });
        }
        assert!(mixtures > 0);
    }
}

#[test]
#[ignore = "needs strace"]
fn a_failure_at_any_step_leaves_the_old_result() {
    at_each("/^rename", "error=ENOSPC", "terraform", |project, ended, [old, _]| {
        Run::from(ended.clone()).exits(1).says("No space");
        assert_eq!(&project.files_in("out"), old);
    });
}

#[test]
#[ignore = "needs strace"]
fn an_interrupt_waits_for_the_new_result() {
    at_each("/^rename", "signal=TERM", "terraform", |project, ended, [_, new]| {
        assert!(!ended.status.success());
        assert_eq!(&project.files_in("out"), new);
    });
}
