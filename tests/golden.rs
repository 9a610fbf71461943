//! Runs the binary on each folder of `golden/`, and holds what it says and writes to the folder's `result.snap`.
//! `docs/testing.md` tells how to add a case.

#![expect(clippy::unwrap_used, reason = "a helper that fails is a test that fails")]

mod golden {
    mod round_trip;
}

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde::Deserialize;
use tempfile::TempDir;
use walkdir::WalkDir;

const TEMPLATE: &str = "template.yaml";
const BLUEPRINT: &str = "blueprint.yaml";
const ENVIRONMENT: &str = "env.yaml";
const SETTINGS: &str = "case.yaml";
const RESULT: &str = "out";

/// A case's `case.yaml`. A case without one is a valid template that converts.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    command: Verb,
    to: Option<String>,
    flags: Vec<String>,
    /// Not left to the snapshot, so that accepting snapshots cannot turn a conversion into a refusal.
    exit: i32,
    heat: Verdict,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verb {
    #[default]
    Convert,
    Check,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    #[default]
    Valid,
    Invalid,
}

struct Case {
    folder: PathBuf,
    settings: Settings,
}

impl Case {
    fn at(folder: &Path) -> Self {
        let path = folder.join(SETTINGS);
        let settings = path.exists().then(|| serde_yaml::from_str(&fs::read_to_string(path).unwrap()).unwrap());
        Self { folder: folder.to_owned(), settings: settings.unwrap_or_default() }
    }

    fn all() -> Vec<Self> {
        let entries = WalkDir::new(project().join("golden")).min_depth(1).max_depth(1).sort_by_file_name();
        let cases: Vec<_> = entries.into_iter().map(|entry| Self::at(entry.unwrap().path())).collect();
        assert!(!cases.is_empty());
        cases
    }

    /// The template or blueprint, or else the case's folder as a Terraform root.
    fn input(&self) -> &'static str {
        [TEMPLATE, BLUEPRINT].into_iter().find(|name| self.folder.join(name).exists()).unwrap_or(".")
    }

    fn target(&self) -> &str {
        self.settings.to.as_deref().unwrap_or("terraform")
    }

    fn is_whole_conversion(&self, target: &str) -> bool {
        matches!(self.settings, Settings { command: Verb::Convert, exit: 0, .. }) && self.target() == target
    }

    fn has_environment(&self) -> bool {
        self.folder.join(ENVIRONMENT).exists()
    }

    /// The template first.
    fn inputs(&self) -> Vec<String> {
        let mut names = files(&self.folder);
        names.retain(|name| name != SETTINGS && !name.starts_with("result.snap"));
        names.sort_by_key(|name| name != self.input());
        names
    }

    fn arguments(&self) -> Vec<&str> {
        let mut arguments = match self.settings.command {
            Verb::Convert => vec!["convert", self.input(), "--to", self.target(), "-o", RESULT],
            Verb::Check => vec!["check", self.input()],
        };
        if self.has_environment() {
            arguments.extend(["-e", ENVIRONMENT]);
        }
        arguments.extend(self.settings.flags.iter().map(String::as_str));
        arguments
    }

    /// Runs in a copy of the case, so that the paths in messages are the same on every machine.
    fn run(&self) -> (TempDir, Output) {
        let copy = tempfile::tempdir().unwrap();
        for name in self.inputs() {
            let path = copy.path().join(&name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::copy(self.folder.join(name), path).unwrap();
        }
        let mut command = Command::new(env!("CARGO_BIN_EXE_stackport"));
        let output = command.args(self.arguments()).env("NO_COLOR", "1").current_dir(&copy).output().unwrap();
        assert_eq!(output.status.code(), Some(self.settings.exit), "{}:\n{}", self.folder.display(), said(&output));
        (copy, output)
    }

    fn transcript(&self) -> String {
        let (copy, output) = self.run();
        let text = |name: &String| fs::read_to_string(copy.path().join(name)).unwrap();
        let file = |name: &String| section(name, &if name.ends_with(".zip") { String::new() } else { text(name) });
        let mut sections: Vec<_> = self.inputs().iter().map(file).collect();
        let command = format!("stackport {} (exit {})", self.arguments().join(" "), self.settings.exit);
        sections.push(section(&command, &said(&output)));
        sections.extend(files(copy.path()).iter().filter(|name| Path::new(name).starts_with(RESULT)).map(file));
        sections.join("\n")
    }
}

fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The files under a folder, relative to it, without the hidden ones.
fn files(folder: &Path) -> Vec<String> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries
        .filter(|entry| entry.file_type().is_file() && !entry.file_name().to_string_lossy().starts_with('.'))
        .map(|entry| entry.path().strip_prefix(folder).unwrap().to_string_lossy().into_owned())
        .collect()
}

fn section(title: &str, text: &str) -> String {
    format!("===== {title}\n{text}")
}

fn said(output: &Output) -> String {
    String::from_utf8_lossy(&[output.stderr.as_slice(), &output.stdout].concat()).into_owned()
}

fn assert_passes(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", said(&output));
}

#[test]
fn each_case_gives_its_snapshot() {
    insta::glob!("../golden", "*/{template.yaml,blueprint.yaml,main.tf}", |template| {
        let case = Case::at(template.parent().unwrap());
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path(&case.folder);
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.remove_snapshot_suffix();
        settings.bind(|| insta::assert_snapshot!("result", case.transcript()));
    });
}

#[test]
#[ignore = "needs ../shared/oracle/tf-check, and OpenTofu named by $TOFU"]
fn opentofu_accepts_every_whole_result() {
    let results = tempfile::tempdir().unwrap();
    let mut validate = Command::new(project().join("../shared/oracle/tf-check"));
    for case in Case::all() {
        if case.is_whole_conversion("terraform") {
            let (copy, _) = case.run();
            let result = results.path().join(case.folder.file_name().unwrap());
            fs::rename(copy.path().join(RESULT), &result).unwrap();
            // Only RFS has its own address for the provider.
            if case.settings.flags.iter().any(|flag| flag == "rfs") {
                let text = fs::read_to_string(result.join("main.tf")).unwrap();
                fs::write(result.join("main.tf"), text.replace("huawei.com/provider", "huaweicloud")).unwrap();
            }
            validate.arg(result);
        }
    }
    assert_passes(&mut validate);
    let mut tofu = Command::new(std::env::var("TOFU").unwrap());
    assert_passes(tofu.args(["fmt", "-check", "-diff", "-recursive", "-no-color"]).arg(results.path()));
}

#[test]
#[ignore = "needs ../shared/oracle/heat-check"]
fn heat_accepts_just_the_inputs_that_are_meant_to_be_valid() {
    let mut cases = Case::all();
    cases.retain(|case| case.input() == TEMPLATE);
    let row = |case: &Case| {
        let environment = case.has_environment().then(|| format!("\t{}", case.folder.join(ENVIRONMENT).display()));
        format!("{}{}\n", case.folder.join(TEMPLATE).display(), environment.unwrap_or_default())
    };
    let list = tempfile::NamedTempFile::new().unwrap();
    fs::write(&list, cases.iter().map(row).collect::<String>()).unwrap();
    let mut heat = Command::new(project().join("../shared/oracle/heat-check"));
    let verdicts = said(&heat.arg("--list").arg(list.path()).output().unwrap());

    let expected = |case: &Case| {
        let verdict = match case.settings.heat {
            Verdict::Valid => "ok",
            Verdict::Invalid => "invalid",
        };
        format!("{}: {verdict}", case.folder.join(TEMPLATE).display())
    };
    let missing: Vec<_> = cases.iter().map(expected).filter(|line| !verdicts.contains(line)).collect();
    assert!(missing.is_empty(), "expected {missing:#?}, but Heat says:\n{verdicts}");
}
