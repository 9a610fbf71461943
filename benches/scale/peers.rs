//! Heat, OpenTofu and `heat-translator` on the same stacks as stackport.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::templates::{OASIS, Shape};
use super::{Bench, Dialect, stackport};
use crate::cost::Cost;

/// Heat's time grows with the square of the size, and would be about an hour at ten times this.
const LARGEST: usize = 1000;
const HEAT_CHECK: &str = "../shared/oracle/heat-check";
const TF_CHECK: &str = "../shared/oracle/tf-check";
const TYPICAL: &str = "examples/server.yaml";

pub fn compare(bench: &Bench) -> Result<()> {
    let cases = || {
        let sizes = || bench.sizes.iter().copied().filter(|size| *size <= LARGEST);
        Shape::ALL.into_iter().flat_map(move |shape| sizes().map(move |size| (shape, size)))
    };
    let converted = |input: &Path, to| bench.conversions(&[input.to_owned()], to)?.pop().context("there was no run");

    if let Some(heat) = heading("convert to terraform", "heat-check", installed(HEAT_CHECK)) {
        // Its first run installs Heat.
        bench.run(Command::new(&heat).arg(TYPICAL))?;
        let both = |label: &str, input: &Path| -> Result<()> {
            row(label, converted(input, Dialect::Terraform)?, bench.run(Command::new(&heat).arg(input))?);
            Ok(())
        };
        both(TYPICAL, Path::new(TYPICAL))?;
        for (shape, size) in cases() {
            both(&label(shape, size), &bench.input(Dialect::Hot, shape, size)?)?;
        }
    }

    if let Some(tofu) = heading("check", "tofu validate", installed(TF_CHECK)) {
        bench.run(Command::new(&tofu).arg(bench.input(Dialect::Terraform, Shape::Flat, 10)?))?;
        for (shape, size) in cases() {
            let input = bench.input(Dialect::Terraform, shape, size)?;
            let ours = (0..bench.runs).map(|_| bench.run(stackport().arg("check").arg(&input)));
            let ours = Cost::median(ours.collect::<Result<_>>()?)?;
            row(&label(shape, size), ours, bench.run(Command::new(&tofu).arg(&input))?);
        }
    }

    let translator = env::var_os("HEAT_TRANSLATOR").map(PathBuf::from).ok_or("$HEAT_TRANSLATOR is not set".to_owned());
    if let Some(translator) = heading("convert tosca to hot", "heat-translator", translator) {
        for (shape, size) in cases().filter(|(shape, _)| OASIS.has(*shape)) {
            let folder = tempfile::tempdir()?;
            let mut command = Command::new(&translator);
            command.arg("--template-file").arg(OASIS.write(folder.path(), shape, size)?).current_dir(&folder);
            let ours = converted(&bench.input(Dialect::Tosca, shape, size)?, Dialect::Hot)?;
            row(&label(shape, size), ours, bench.run(&mut command)?);
        }
    }
    Ok(())
}

fn installed(path: &str) -> Result<PathBuf, String> {
    Path::new(path).is_file().then(|| path.into()).ok_or_else(|| format!("{path} is absent"))
}

/// Starts a table, or tells why there is none.
fn heading(job: &str, peer: &str, program: Result<PathBuf, String>) -> Option<PathBuf> {
    match &program {
        Ok(_) => println!("\n{job:32}{:>12}{:>26}{:>15}", "stackport", format!("{peer}, one run"), "times faster"),
        Err(reason) => println!("\nSKIPPED, since {reason}: the comparison with {peer}."),
    }
    program.ok()
}

fn label(shape: Shape, size: usize) -> String {
    format!("{size} resources, {}", shape.name())
}

fn row(label: &str, ours: Cost, theirs: Cost) {
    let ratio = theirs.seconds / ours.seconds;
    println!("{label:32}{:12.1}{:26.0}{ratio:15.0}", ours.seconds * 1e3, theirs.seconds * 1e3);
}
