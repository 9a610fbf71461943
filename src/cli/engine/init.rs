//! `stackport init`.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::{Value, json};
use stackport::diagnostics::Diagnostic;
use stackport::engine::all_requirements;
use stackport::model::Stack;
use stackport::provider::{Finder, Installation, Installed, Origin};

use super::arguments::Init;
use super::project::{self, Project};
use crate::cli::arguments::Format;
use crate::cli::{Outcome, console, draw, json};

pub fn init(arguments: &Init, format: Format) -> anyhow::Result<Outcome> {
    let (mut report, project) = project::load(&arguments.running)?;
    let mut installed = Vec::new();
    if let Some(Project { stack, folder, state, .. }) = project {
        let state = state.exists().then(|| project::read_state(&state)).transpose()?.unwrap_or_default();
        let finder = Finder { plugin_dirs: arguments.running.plugin_dirs.clone(), root: folder };
        let how =
            Installation { cache: cache()?, upgrade: arguments.upgrade, allow_unsigned: arguments.allow_unsigned };
        match finder.install(&all_requirements(&stack, &state), &how) {
            Ok(all) => installed = all,
            Err(failures) => report.add(failures, &[]),
        }
    }
    let ok = !report.blocks();
    if format == Format::Json {
        let providers: Vec<_> = installed.iter().map(entry).collect();
        console::document(&json!({ "ok": ok, "providers": providers, "diagnostics": json::diagnostics(&report) }))?;
    } else {
        console::tell(&draw::report(&report));
        let lines: String = installed.iter().map(line).collect();
        console::result(if ok && lines.is_empty() { "The stack needs no provider.\n" } else { &lines })?;
    }
    Ok(if ok { Outcome::Done } else { Outcome::Refused })
}

/// Installs a stack's providers as `init` would, unless there are mirrors or the folder has them all. Gives the errors.
pub fn provide(stack: &Stack, folder: &Path, plugin_dirs: &[PathBuf]) -> anyhow::Result<Vec<Diagnostic>> {
    let finder = Finder { plugin_dirs: plugin_dirs.to_vec(), root: folder.to_owned() };
    let wanted = all_requirements(stack, &Default::default());
    if !plugin_dirs.is_empty() || wanted.iter().all(|requirement| finder.find(requirement).is_ok()) {
        return Ok(Vec::new());
    }
    let how = Installation { cache: cache()?, upgrade: false, allow_unsigned: false };
    Ok(finder.install(&wanted, &how).err().unwrap_or_default())
}

fn cache() -> anyhow::Result<PathBuf> {
    let own = env::var_os("XDG_CACHE_HOME").filter(|folder| Path::new(folder).is_absolute()).map(PathBuf::from);
    let caches = own.or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(caches.context("there is no home folder for the cache; set XDG_CACHE_HOME")?.join("stackport/providers"))
}

fn line(Installed { package, origin }: &Installed) -> String {
    match origin {
        Origin::Disk => format!("{package}\n"),
        Origin::Registry(Some(key)) => format!("{package}, signed with the key {key}\n"),
        Origin::Registry(None) => format!("{package}, unsigned\n"),
    }
}

fn entry(Installed { package, origin }: &Installed) -> Value {
    let (origin, key) = match origin {
        Origin::Disk => ("disk", None),
        Origin::Registry(key) => ("registry", key.as_ref()),
    };
    let version = package.version().map(ToString::to_string);
    json!({ "source": package.source.to_string(), "version": version, "origin": origin, "key": key })
}
