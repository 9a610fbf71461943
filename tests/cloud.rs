//! Changing cloud, through the binary. What the results look like is in `golden/cloud-*`.

#![expect(clippy::unwrap_used, clippy::indexing_slicing, reason = "a helper that fails is a test that fails")]

#[path = "cloud/firewall.rs"]
mod firewall;
#[path = "cloud/map.rs"]
mod map;
#[path = "cloud/sources.rs"]
mod sources;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn stackport(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_stackport"));
    command.env("NO_COLOR", "1").current_dir(folder);
    command
}

fn run(folder: &Path, arguments: &str) -> Output {
    stackport(folder).args(arguments.split(' ')).output().unwrap()
}

fn said(output: &Output) -> String {
    String::from_utf8_lossy(&[output.stderr.as_slice(), &output.stdout].concat()).into_owned()
}

fn assert_passes(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", said(&output));
}

#[test]
fn an_input_that_the_change_adds_takes_a_value() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(in_repository("golden/web-stack-hot-to-terraform/template.yaml"), folder.path().join("t.yaml")).unwrap();
    let convert = |values: &str| {
        run(folder.path(), &format!("convert t.yaml --to terraform --cloud huawei --allow all -o out {values}"))
    };
    for (values, cause) in [("-P bandwidth=wide", "takes a number"), ("-P bandwith=5", "no such parameter")] {
        let output = convert(values);
        assert!(!output.status.success() && said(&output).contains(cause), "{}", said(&output));
    }
    let output = convert("-P bandwidth=5 -P key_name=mine");
    assert!(output.status.success(), "{}", said(&output));
    let given = fs::read_to_string(folder.path().join("out/terraform.tfvars")).unwrap();
    assert!(given.contains("bandwidth = 5\n") && given.contains("\"mine\""), "{given}");
}

#[test]
#[ignore = "needs ../shared/corpus and ../shared/oracle/tf-check"]
fn most_deployable_templates_move_to_huawei() {
    let corpus = in_repository("../shared/corpus");
    let listed: Vec<Value> = serde_json::from_slice(&fs::read(corpus.join("DEPLOYABLE.json")).unwrap()).unwrap();
    let results = tempfile::tempdir().unwrap();
    let mut converted = Vec::new();
    for (number, entry) in listed.iter().enumerate() {
        let result = results.path().join(number.to_string());
        let mut command = stackport(&corpus);
        command.args(["convert", entry["path"].as_str().unwrap(), "--root", ".", "--to", "terraform"]);
        command.args(["--cloud", "huawei", "--allow", "all", "-o"]).arg(&result);
        command.args(entry["env"].as_array().unwrap().iter().flat_map(|path| ["-e", path.as_str().unwrap()]));
        let output = command.output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 1)), "{}", said(&output));
        converted.extend(output.status.success().then_some(result));
    }
    assert!(converted.len() * 100 >= listed.len() * 85, "{} of {}", converted.len(), listed.len());
    assert_passes(Command::new(in_repository("../shared/oracle/tf-check")).args(converted));
}

#[test]
#[ignore = "needs ../shared/oracle/heat-check"]
fn heat_accepts_the_examples_of_other_clouds() {
    let results = tempfile::tempdir().unwrap();
    let mut heat = Command::new(in_repository("../shared/oracle/heat-check"));
    for example in ["tencent", "rke"] {
        let result = results.path().join(example);
        let mut command = stackport(&in_repository("examples"));
        assert_passes(command.args(["convert", example, "--to", "hot", "--allow", "all", "-o"]).arg(&result));
        heat.arg(result.join("template.yaml"));
    }
    assert_passes(&mut heat);
}
