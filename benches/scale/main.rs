//! Times every reader and writer on generated stacks of 10 to 10,000 resources, and sets the field's tools beside them.
//!
//! `cargo bench --bench scale [-- growth|peers|corpus...]`. `cargo test --bench scale` runs the smallest size once.
//! `docs/performance.md` has the method.

#[path = "../support/cost.rs"]
mod cost;
mod peers;
mod templates;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use cost::Cost;
use tempfile::TempDir;
use templates::{AOS, HOT, Shape};

const SIZES: [usize; 4] = [10, 100, 1000, 10_000];
const CORPUS: &str = "../shared/corpus";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Dialect {
    Hot,
    Tosca,
    Terraform,
    Graph,
}

impl Dialect {
    const ALL: [Self; 4] = [Self::Hot, Self::Tosca, Self::Terraform, Self::Graph];

    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

struct Bench {
    scratch: TempDir,
    sizes: &'static [usize],
    runs: usize,
}

fn main() -> Result<()> {
    let (options, parts): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word.starts_with("--"));
    let is_trial = !options.contains(&"--bench".to_owned());
    let (sizes, runs) = if is_trial { (&SIZES[..1], 1) } else { (&SIZES[..], 9) };
    let bench = Bench { scratch: tempfile::tempdir()?, sizes, runs };
    let is_wanted = |part: &str| parts.iter().any(|name| name == part) || parts.is_empty();
    println!("Whole processes. Each time is the median of {runs} runs, in milliseconds.");
    if is_wanted("growth") {
        bench.growth()?;
    }
    if is_wanted("peers") {
        peers::compare(&bench)?;
    }
    if is_wanted("corpus") {
        bench.corpus()?;
    }
    Ok(())
}

impl Bench {
    fn growth(&self) -> Result<()> {
        let sizes: String = self.sizes.iter().map(|size| format!("{size:>9}")).collect();
        println!("\n{:32}{sizes}{:>13}{:>9}", "convert", "worst step", "memory");
        for (from, to) in Dialect::ALL.into_iter().flat_map(|from| Dialect::ALL.map(|to| (from, to))) {
            for shape in Shape::ALL {
                let inputs = self.sizes.iter().map(|size| self.input(from, shape, *size));
                let costs = self.conversions(&inputs.collect::<Result<Vec<_>>>()?, to)?;
                let times: String = costs.iter().map(|cost| format!("{:9.1}", cost.seconds * 1e3)).collect();
                let steps = costs.iter().zip(costs.iter().skip(1)).map(|(small, large)| large.seconds / small.seconds);
                let (worst, memory) = (steps.fold(1.0, f64::max), costs.last().map_or(0.0, |cost| cost.megabytes));
                let label = format!("{} to {}, {}", from.name(), to.name(), shape.name());
                println!("{label:32}{times}{worst:12.1}x{memory:6.0} MB");
            }
        }
        Ok(())
    }

    fn corpus(&self) -> Result<()> {
        if !Path::new(CORPUS).is_dir() {
            println!("\nSKIPPED, since {CORPUS} is absent: check of the corpus.");
            return Ok(());
        }
        let run = |_| {
            let (cost, status) = Cost::of(self.logged(stackport().args(["check", CORPUS, "--root", CORPUS]))?)?;
            // The corpus has invalid templates too.
            ensure!(status.code() == Some(1), "check of the corpus ends with {status}");
            Ok(cost)
        };
        let cost = Cost::median((0..self.runs).map(run).collect::<Result<_>>()?)?;
        let printed = fs::read_to_string(self.log())?;
        let summary = printed.lines().last().context("check of the corpus has printed nothing")?;
        println!("\ncheck of the corpus: {:.0} ms, {:.0} MB. {summary}", cost.seconds * 1e3, cost.megabytes);
        Ok(())
    }

    /// Terraform and the graph are the conversions of the HOT template.
    fn input(&self, dialect: Dialect, shape: Shape, size: usize) -> Result<PathBuf> {
        let folder = self.scratch.path().join(format!("{}-{}-{size}", dialect.name(), shape.name()));
        match dialect {
            Dialect::Hot => HOT.write(&folder, shape, size),
            Dialect::Tosca => AOS.write(&folder, shape, size),
            Dialect::Terraform | Dialect::Graph => {
                if !folder.exists() {
                    self.run(&mut convert(&self.input(Dialect::Hot, shape, size)?, dialect, &folder))?;
                }
                Ok(if dialect == Dialect::Graph { folder.join("graph.json") } else { folder })
            }
        }
    }

    /// The inputs take turns, so that a slow spell of the machine meets them alike.
    fn conversions(&self, inputs: &[PathBuf], to: Dialect) -> Result<Vec<Cost>> {
        let mut costs = vec![Vec::new(); inputs.len()];
        for _ in 0..self.runs {
            for (input, costs) in inputs.iter().zip(&mut costs) {
                let output = tempfile::tempdir_in(&self.scratch)?;
                costs.push(self.run(&mut convert(input, to, &output.path().join("out")))?);
            }
        }
        costs.into_iter().map(Cost::median).collect()
    }

    /// A refusal would be quick, and so is an error.
    fn run(&self, command: &mut Command) -> Result<Cost> {
        let (cost, status) = Cost::of(self.logged(command)?)?;
        ensure!(status.success(), "{command:?} ends with {status}:\n{:.2000}", fs::read_to_string(self.log())?);
        Ok(cost)
    }

    fn logged<'a>(&self, command: &'a mut Command) -> Result<&'a mut Command> {
        let log = File::create(self.log())?;
        Ok(command.stdout(log.try_clone()?).stderr(log))
    }

    fn log(&self) -> PathBuf {
        self.scratch.path().join("printed")
    }
}

fn stackport() -> Command {
    Command::new(env!("CARGO_BIN_EXE_stackport"))
}

fn convert(input: &Path, to: Dialect, output: &Path) -> Command {
    let mut command = stackport();
    command.arg("convert").arg(input).args(["--to", &to.name(), "--allow", "all", "-o"]).arg(output);
    command
}
