//! Whether the objects in a Terraform folder's state are what its files say, for `adopt`.

use std::num::NonZeroUsize;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use stackport::diagnostics::{Diagnostic, Diagnostics};
use stackport::engine::state::Store;
use stackport::engine::{Engine, Explained, Goal, Setup, Shown, Wish};
use stackport::model::Stack;
use stackport::pipeline::Report;
use stackport::terraform::Outside;

use super::arguments::Running;
use super::project::{self, Project};
use super::{init, show};
use crate::cli::draw;

pub struct Verdict {
    /// The plan, unless it leaves every object as it is. One that is gone is a difference.
    pub differences: Option<String>,
    /// The managed instances in the state.
    pub addresses: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Afterwards {
    Nothing,
    /// The refreshed objects and the outputs go into the state, if there is no difference.
    Store,
}

/// Plans with a refresh, and changes neither the cloud nor the state.
pub fn verify(folder: &Path, plugin_dirs: &[PathBuf], parallelism: NonZeroUsize) -> anyhow::Result<Verdict> {
    judge(&Running::of(folder, plugin_dirs, parallelism), Afterwards::Nothing)
}

/// As `verify`, and then completes the state, so that no later plan has even an output to add.
pub fn settle(folder: &Path, plugin_dirs: &[PathBuf], parallelism: NonZeroUsize) -> anyhow::Result<Verdict> {
    judge(&Running::of(folder, plugin_dirs, parallelism), Afterwards::Store)
}

pub fn private_folder() -> std::io::Result<tempfile::TempDir> {
    tempfile::Builder::new().prefix("stackport-").permissions(PermissionsExt::from_mode(0o700)).tempdir()
}

fn judge(running: &Running, afterwards: Afterwards) -> anyhow::Result<Verdict> {
    let (report, project) = project::load(running)?;
    let Some(Project { stack, files, folder, state, plugin_dirs, .. }) = project else {
        return Err(failure(&report, []));
    };
    let lacking = init::provide(&stack, &folder, &plugin_dirs)?;
    if !lacking.is_empty() {
        return Err(failure(&report, lacking));
    }
    let mut store =
        Store::open(&state, "OperationTypePlan").map_err(|error| failure(&report, [error.diagnostic(&state)]))?;
    let addresses =
        store.state().objects.keys().filter(|id| id.address.is_managed()).map(ToString::to_string).collect();
    let setup = Setup { folder, plugin_dirs, parallelism: running.parallelism };
    let mut found = Diagnostics::default();
    match differences(&stack, &Outside::of(&stack, &*files), setup, &mut store, afterwards, &mut found)? {
        Some(differences) => Ok(Verdict { differences, addresses }),
        None => Err(failure(&report, found)),
    }
}

/// The outer `None` comes with an error in `found`.
fn differences(
    stack: &Stack,
    outside: &Outside,
    setup: Setup,
    store: &mut Store,
    afterwards: Afterwards,
    found: &mut Diagnostics,
) -> anyhow::Result<Option<Option<String>>> {
    let Some(engine) = Engine::new(stack, store.state(), outside, setup, found) else { return Ok(None) };
    let work = async {
        let wish = Wish { goal: Goal::Build, targets: Vec::new(), replace: Vec::new() };
        let plan = engine.plan(store.state(), wish, found).await?;
        let mut explanation = engine.explain(&plan);
        if explanation.items.iter().any(Explained::matters) {
            // Outputs, and what a replacement would compute anew, only bury the causes.
            explanation.outputs.clear();
            for item in &mut explanation.items {
                item.differences.retain(|own| own.forces_replacement || !matches!(own.after, Shown::Unknown));
            }
            return Some(Some(show::Page::new(&explanation, Goal::Build, &Default::default()).text()));
        }
        (afterwards == Afterwards::Nothing || engine.apply(plan, store, &|_| (), found).await).then_some(None)
    };
    Ok(tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let result = work.await;
        engine.close().await;
        result
    }))
}

fn failure(report: &Report, found: impl IntoIterator<Item = Diagnostic>) -> anyhow::Error {
    let errors = report.diagnostics.iter().cloned().chain(found).filter(Diagnostic::blocks);
    let line = |error: Diagnostic| {
        let place = draw::Place::of(error.span, &report.sources).map(|at| format!(" ({}:{})", at.file, at.line));
        let cure = error.cure.map(|cure| format!("; {cure}"));
        format!("{}{}{}", error.cause, place.unwrap_or_default(), cure.unwrap_or_default())
    };
    anyhow!("cannot plan: {}", errors.map(line).collect::<Vec<_>>().join("\n"))
}
