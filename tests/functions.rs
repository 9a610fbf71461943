//! Converts each template in `tests/functions` once, with its defaults, and then holds OpenTofu's outputs against
//! Heat's for the values in the `.json` file beside it. `taken` values must work in both, and `refused` in neither.

#![expect(clippy::unwrap_used, clippy::indexing_slicing, reason = "a helper that fails is a test that fails")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Map, Value, json};

type Outputs = Result<Map<String, Value>, String>;

fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn run(command: &mut Command) -> Result<Vec<u8>, String> {
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&[output.stdout.as_slice(), &output.stderr].concat()).into_owned();
    if output.status.success() { Ok(output.stdout) } else { Err(said) }
}

fn write_json(path: PathBuf, value: &Value) -> PathBuf {
    fs::write(&path, value.to_string()).unwrap();
    path
}

fn heat(template: &Path, values: &Value, folder: &Path) -> Outputs {
    let environment = write_json(folder.join("environment.json"), &json!({ "parameters": values }));
    let mut command = Command::new(project().join("../shared/oracle/heat-check"));
    let resolved = run(command.arg("--resolve").arg(template).arg("-e").arg(environment))?;
    let mut outputs = serde_json::from_slice::<Value>(&resolved).unwrap()["outputs"].as_object().unwrap().clone();
    // Terraform leaves a null output out.
    outputs.retain(|_, value| !value.is_null());
    let text = Value::from(outputs.clone()).to_string();
    if text.contains("\"$error\"") { Err(text) } else { Ok(outputs) }
}

fn opentofu(values: &Value, folder: &Path) -> Outputs {
    write_json(folder.join("values.auto.tfvars.json"), values);
    let tofu = |arguments: &[&str]| {
        run(Command::new(std::env::var("TOFU").unwrap()).args(arguments).arg("-no-color").current_dir(folder))
    };
    tofu(&["apply", "-auto-approve", "-input=false"])?;
    let outputs: Map<String, Value> = serde_json::from_slice(&tofu(&["output", "-json"])?).unwrap();
    Ok(outputs.into_iter().map(|(name, output)| (name, output["value"].clone())).collect())
}

fn compare(name: &str) {
    let template = project().join(format!("tests/functions/{name}.yaml"));
    let values: Value = serde_json::from_slice(&fs::read(template.with_extension("json")).unwrap()).unwrap();
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("terraform");
    let mut convert = Command::new(env!("CARGO_BIN_EXE_stackport"));
    run(convert.arg("convert").arg(&template).args(["--to", "terraform", "-o"]).arg(&folder)).unwrap();
    // These templates have no resources, so no provider has to be installed.
    fs::write(folder.join("versions.tf"), "").unwrap();

    for values in values["taken"].as_array().unwrap() {
        let (expected, actual) = (heat(&template, values, &folder).unwrap(), opentofu(values, &folder).unwrap());
        for output in expected.keys().chain(actual.keys()) {
            assert_eq!(actual.get(output), expected.get(output), "{output} with {values}");
        }
    }
    for values in values["refused"].as_array().unwrap() {
        assert!(heat(&template, values, &folder).is_err(), "Heat takes {values}");
        assert!(opentofu(values, &folder).is_err(), "OpenTofu takes {values}");
    }
}

#[test]
#[ignore = "needs Heat in ../shared, and OpenTofu named by $TOFU"]
fn text() {
    compare("text");
}

#[test]
#[ignore = "needs Heat in ../shared, and OpenTofu named by $TOFU"]
fn collections() {
    compare("collections");
}

#[test]
#[ignore = "needs Heat in ../shared, and OpenTofu named by $TOFU"]
fn choices() {
    compare("choices");
}

#[test]
#[ignore = "needs Heat in ../shared, and OpenTofu named by $TOFU"]
fn constraints() {
    compare("constraints");
}
