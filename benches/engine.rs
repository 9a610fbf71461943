//! Times `plan` and `apply` as whole processes, beside OpenTofu's, on the real `null` provider.
//!
//! It needs `$TOFU` and `$STACKPORT_TEST_PLUGINS`. `cargo test --bench engine` runs it at a hundredth of the size.

#[path = "support/cost.rs"]
mod cost;
#[path = "../tests/engines/tools.rs"]
mod tools;

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Result, ensure};
use cost::Cost;
use serde_json::Value;
use tools::{Engine, Tools};

const PARALLELISM: usize = 10;

struct Stack {
    text: String,
    resources: usize,
}

impl Stack {
    fn flat(count: usize) -> Self {
        Self { text: block("a", count, "count.index"), resources: count }
    }

    fn joined(count: usize) -> Self {
        let text = block("a", count, "count.index") + &block("b", count, "null_resource.a[count.index].id");
        Self { text, resources: 2 * count }
    }
}

fn block(name: &str, count: usize, trigger: &str) -> String {
    format!("resource \"null_resource\" \"{name}\" {{\ncount = {count}\ntriggers = {{ value = {trigger} }}\n}}\n")
}

fn main() -> Result<()> {
    let tools = Tools::find()?;
    let (size, runs) = if std::env::args().any(|argument| argument == "--bench") { (1000, 3) } else { (10, 1) };
    let measure = |engine, stack| medians(&tools, engine, &stack, runs);
    println!("Medians of {runs} runs at a parallelism of {PARALLELISM}. Memory is the engine's, without its plugin.");

    let (ours, theirs) = (measure(Engine::Stackport, Stack::flat(size))?, measure(Engine::Tofu, Stack::flat(size))?);
    heading("stackport", "OpenTofu");
    row(&format!("apply of {size}"), ours.apply, theirs.apply);
    row(&format!("no-change plan of {size}"), ours.plan, theirs.plan);
    let joined = |engine| measure(engine, Stack::joined(size / 2)).map(|costs| costs.apply);
    row(&format!("apply of {0} + {0} joined", size / 2), joined(Engine::Stackport)?, joined(Engine::Tofu)?);

    let large = measure(Engine::Stackport, Stack::flat(10 * size))?;
    heading(&format!("stackport, {size}"), &format!("stackport, {}", 10 * size));
    row("apply", ours.apply, large.apply);
    row("no-change plan", ours.plan, large.plan);
    Ok(())
}

fn heading(first: &str, second: &str) {
    println!("\n{:28}{first:>20}{second:>20}{:>12}", "", "time ratio");
}

fn row(label: &str, first: Cost, second: Cost) {
    let cell = |cost: Cost| format!("{:9.2} s{:6.0} MB", cost.seconds, cost.megabytes);
    println!("{label:28}{}{}{:12.1}", cell(first), cell(second), second.seconds / first.seconds);
}

struct Costs {
    apply: Cost,
    plan: Cost,
}

fn medians(tools: &Tools, engine: Engine, stack: &Stack, runs: usize) -> Result<Costs> {
    let (mut applies, mut plans) = (Vec::new(), Vec::new());
    for _ in 0..runs {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("main.tf"), &stack.text)?;
        let (cost, _) = run(tools, engine, "apply", folder.path())?;
        ensure!(stored(folder.path())? == stack.resources, "{engine:?} has not built everything");
        applies.push(cost);
        let (cost, printed) = run(tools, engine, "plan", folder.path())?;
        let is_empty = match engine {
            Engine::Stackport => serde_json::from_str::<Value>(&printed)?.get("changes") == Some(&false.into()),
            Engine::Tofu => !printed.contains("planned_change"),
        };
        ensure!(is_empty, "the second plan of {engine:?} has changes");
        plans.push(cost);
    }
    Ok(Costs { apply: Cost::median(applies)?, plan: Cost::median(plans)? })
}

fn stored(folder: &Path) -> Result<usize> {
    Ok(fs::read_to_string(folder.join("terraform.tfstate"))?.matches("\"index_key\"").count())
}

/// Also gives what was printed.
fn run(tools: &Tools, engine: Engine, verb: &str, folder: &Path) -> Result<(Cost, String)> {
    let (log, mut command) = (folder.join("printed"), tools.command(engine, verb, folder));
    command.arg(format!("--parallelism={PARALLELISM}")).stdout(File::create(&log)?);
    let (cost, status) = Cost::of(&mut command)?;
    let printed = fs::read_to_string(log)?;
    ensure!(status.success(), "{verb} of {engine:?} ends with {status}: {printed}");
    Ok((cost, printed))
}
