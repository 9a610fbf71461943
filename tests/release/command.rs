//! Through the binary. The state holds `terraform_data`, which needs no provider.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::mock::{Fault, Mock, shop};
use crate::{Adoption, assert_says};

const RELEASE: &str = "adopt shop -o . --release";

/// Gives standard output, or all that a failure said.
fn run(mock: &Mock, adoption: &Adoption, arguments: &str, input: &str) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_stackport"));
    command.args(arguments.split(' ')).current_dir(adoption.folder.path()).env_clear().envs(mock.variables());
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let [result, said] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if output.status.success() { Ok(result) } else { Err(said + &result) }
}

fn configure(adoption: &Adoption, input: &str) {
    let text = format!("resource \"terraform_data\" \"all\" {{\n  input = \"{input}\"\n}}\n");
    fs::write(adoption.folder.path().join("main.tf"), text).unwrap();
}

fn adopted() -> (Mock, Adoption) {
    let mock = Mock::start(shop());
    let mut adoption = Adoption::of(&mock.connect());
    configure(&adoption, "adopted");
    run(&mock, &adoption, "apply . --auto-approve", "").unwrap();
    assert_says(run(&mock, &adoption, RELEASE, ""), "holds no adoption");
    let addresses = adoption.record.resources.iter_mut().flat_map(|resource| &mut resource.addresses);
    addresses.for_each(|address| *address = "terraform_data.all".into());
    fs::write(adoption.folder.path().join("adoption.json"), serde_json::to_vec(&adoption.record).unwrap()).unwrap();
    (mock, adoption)
}

#[test]
fn a_release_takes_an_empty_plan_and_a_yes() {
    let (mock, adoption) = adopted();
    assert_says(run(&mock, &adoption, RELEASE, ""), "nobody answered");
    assert_says(run(&mock, &adoption, RELEASE, "y\n"), "by retain. That removes 3 stacks for good");
    assert_says(run(&mock, &adoption, "adopt shop -o . --auto-approve", ""), "--release");
    configure(&adoption, "edited");
    assert_says(run(&mock, &adoption, &format!("{RELEASE} --auto-approve"), ""), "the plan of . is not empty");
    assert!(mock.world().writes().is_empty());

    configure(&adoption, "adopted");
    let result =
        run(&mock, &adoption, &format!("{RELEASE} --format json --allow all -P a=b -e gone.yaml"), "yes\n").unwrap();
    let result: Value = serde_json::from_str(&result).unwrap();
    assert_eq!((&result["by"], &result["objects"]), (&"retain".into(), &1.into()));
    let heat = mock.world().heat.clone();
    assert!(heat.stacks.is_empty() && heat.harm.is_empty());
}

#[test]
fn neither_step_goes_on_when_the_cloud_is_in_the_way() {
    let (mock, adoption) = adopted();
    let (mut missing, mut busy) = (shop(), shop());
    missing.stacks.clear();
    busy.stack("s").status = "UPDATE_IN_PROGRESS".into();
    for (heat, fault, words) in [
        (missing, None, "there is no stack `shop`"),
        (busy, None, "is UPDATE_IN_PROGRESS"),
        (shop(), Some((0, Fault::Lockout)), "wrong or have expired"),
        (shop(), Some((9, Fault::Error)), "with status 500"),
    ] {
        for arguments in ["adopt shop -o new", &format!("{RELEASE} --auto-approve")] {
            mock.reset(heat.clone(), fault);
            assert_says(run(&mock, &adoption, arguments, ""), words);
            assert!(mock.world().heat == heat && !adoption.folder.path().join("new").exists());
        }
    }
}
