//! Times `stackport convert` as a whole process, from its start to the written folder, and `check` on Terraform roots.
//!
//! `cargo bench --bench convert [-- PATH...]` takes folders to search for templates, or indexes of them. Without a
//! path it takes the examples.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use stackport::hot::read::{Content, recognise};
use walkdir::WalkDir;

const RUNS: usize = 11;

struct Input {
    template: PathBuf,
    environments: Vec<PathBuf>,
    root: PathBuf,
}

struct Timing {
    median: Duration,
    converted: bool,
}

fn main() -> Result<()> {
    // Cargo adds `--bench`.
    let paths: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    println!("{:>8} {:>8} {:>8} {:>8}  milliseconds", "median", "least", "90%", "most");
    if paths.is_empty() {
        for input in examples() {
            let (times, converted) = runs(&input)?;
            ensure!(converted, "{} is refused", input.template.display());
            report(times, &format!("{RUNS} runs of {}", input.template.display()));
        }
        check_roots(Path::new("examples"))?;
    }
    for path in paths.iter().map(Path::new) {
        let inputs = if path.is_dir() { under(path)? } else { indexed(path)? };
        ensure!(check_roots(path)? + inputs.len() > 0, "{} holds no template and no Terraform", path.display());
        let timings = inputs.iter().map(timing).collect::<Result<Vec<_>>>()?;
        for (converted, label) in [(true, "converted"), (false, "refused")] {
            let medians: Vec<_> = timings.iter().filter(|t| t.converted == converted).map(|t| t.median).collect();
            let label = format!("{} {label} templates of {}", medians.len(), path.display());
            report(medians, &label);
        }
    }
    Ok(())
}

/// Times `check` on each Terraform root of a folder or an index, and gives their number.
fn check_roots(path: &Path) -> Result<usize> {
    let (top, mut roots) = if path.is_dir() {
        let files =
            WalkDir::new(path).into_iter().flatten().filter(|entry| entry.path().extension() == Some("tf".as_ref()));
        (path.to_owned(), files.filter_map(|entry| entry.path().parent().map(Path::to_owned)).collect::<Vec<_>>())
    } else {
        let root = |row: &str| Some(path.with_file_name(row.strip_prefix("terraform\t")?.split('\t').next()?));
        (path.with_file_name("."), fs::read_to_string(path)?.lines().filter_map(root).collect())
    };
    roots.sort();
    roots.dedup();
    let mut timed = Vec::new();
    for root in &roots {
        let run = |_| {
            let start = Instant::now();
            let output = Command::new(env!("CARGO_BIN_EXE_stackport"))
                .arg("check")
                .arg(root)
                .arg("--root")
                .arg(&top)
                .output()?;
            ensure!(output.status.success(), "{} is refused", root.display());
            Ok(start.elapsed())
        };
        let mut times = (0..RUNS).map(run).collect::<Result<Vec<_>>>()?;
        times.sort();
        timed.push((percentile(&times, 50), times, root));
    }
    report(timed.iter().map(|(median, ..)| *median).collect(), &format!("checks of {} Terraform roots", roots.len()));
    if let Some((_, times, root)) = timed.into_iter().max() {
        report(times, &format!("{RUNS} checks of the slowest, {}", root.display()));
    }
    Ok(roots.len())
}

fn examples() -> [Input; 3] {
    let example = |template: &str, environments| Input { template: template.into(), environments, root: ".".into() };
    [
        example("examples/server.yaml", Vec::new()),
        example("examples/blueprint.yaml", Vec::new()),
        example("examples/cluster/cluster.yaml", vec!["examples/cluster/env.yaml".into()]),
    ]
}

fn under(folder: &Path) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let template = entry?.into_path();
        let content = if template.is_file() { fs::read(&template)? } else { continue };
        if recognise(&content) == Content::Template || stackport::tosca::read::recognise(&content) {
            inputs.push(Input { template, environments: Vec::new(), root: folder.to_owned() });
        }
    }
    Ok(inputs)
}

/// An index is tab-separated, and its rows start with a dialect, a template and its comma-separated environments.
fn indexed(index: &Path) -> Result<Vec<Input>> {
    let text = fs::read_to_string(index).with_context(|| format!("cannot read {}", index.display()))?;
    let input = |row: &str| match row.split('\t').collect::<Vec<_>>()[..] {
        ["hot", template, environments, ..] => Some(Input {
            template: index.with_file_name(template),
            environments: environments.split_terminator(',').map(|path| index.with_file_name(path)).collect(),
            root: index.with_file_name("."),
        }),
        _ => None,
    };
    Ok(text.lines().filter_map(input).collect())
}

fn timing(input: &Input) -> Result<Timing> {
    let (mut times, converted) = runs(input)?;
    times.sort();
    Ok(Timing { median: percentile(&times, 50), converted })
}

/// Also tells whether the template converts.
fn runs(input: &Input) -> Result<(Vec<Duration>, bool)> {
    let mut times = Vec::new();
    let mut converted = false;
    for _ in 0..RUNS {
        let scratch = tempfile::tempdir()?;
        let mut command = Command::new(env!("CARGO_BIN_EXE_stackport"));
        command.arg("convert").arg(&input.template).args(["--to", "terraform", "-o"]).arg(scratch.path().join("out"));
        command.arg("--root").arg(&input.root);
        for environment in &input.environments {
            command.arg("-e").arg(environment);
        }
        let start = Instant::now();
        let status = command.output()?.status;
        times.push(start.elapsed());
        converted = match status.code() {
            Some(code @ (0 | 1)) => code == 0,
            _ => bail!("{} ends with {status}", input.template.display()),
        };
    }
    Ok((times, converted))
}

fn percentile(sorted: &[Duration], percent: usize) -> Duration {
    sorted.get(sorted.len().saturating_sub(1) * percent / 100).copied().unwrap_or_default()
}

fn report(mut times: Vec<Duration>, label: &str) {
    if !times.is_empty() {
        times.sort();
        let columns =
            [50, 0, 90, 100].map(|percent| format!("{:8.1}", percentile(&times, percent).as_secs_f64() * 1e3));
        println!("{}  {label}", columns.join(" "));
    }
}
