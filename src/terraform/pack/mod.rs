//! Makes a stack that was written in Terraform fit one folder, with every file that it may read.
//!
//! What lies in the root module's folder keeps its path. What lies above it moves to `parent`, `parent-2` and so on, by
//! the number of `..` that lead to it, and the paths that name it are written anew.

mod cargo;
mod json;
mod paths;

use super::names;
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Sources, Span};
use crate::files::{Belongings, Files};
use crate::maps::HashSet;
use crate::model::{Home, Item, ModuleSource, Stack};
use crate::output::Configuration;
use cargo::Cargo;

/// Pins the providers' versions.
pub(super) const LOCK_FILE: &str = ".terraform.lock.hcl";

/// Changes the stack for its new place, and gives the files to put beside those that are written from it.
pub fn pack(stack: &mut Stack, files: &dyn Files, sources: &Sources, diagnostics: &mut Diagnostics) -> Configuration {
    let Some(root) = stack.root.home.clone() else { return Configuration::default() };
    drop_installed(stack);
    let homes = homes(stack);
    let mut cargo = Cargo::new(files, &root.folder, &homes, diagnostics);
    follow_all(stack, &root, &mut cargo);
    let mut overrides = Vec::new();
    for module in [&mut stack.root].into_iter().chain(stack.modules.values_mut()) {
        let Some(home) = module.home.clone() else { continue };
        overrides.extend(json::set_aside(module, &home, sources, cargo.diagnostics));
        report_replaced(&home.folder, files, cargo.diagnostics);
        module.home.iter_mut().for_each(|home| home.path = place(&home.path));
    }
    Configuration { files: overrides, copies: cargo.finish() }
}

/// What a stack may read, for a target that keeps every path as it is.
pub fn belongings(stack: &Stack, files: &dyn Files, diagnostics: &mut Diagnostics) -> Belongings {
    let Some(root) = &stack.root.home else { return Belongings::default() };
    let (mut stack, homes) = (stack.clone(), homes(stack));
    // The file that a secret names is as secret, and so is its name.
    stack.given.retain(|given| !stack.root.inputs.iter().any(|input| input.name == given.input && input.is_secret()));
    let mut cargo = Cargo::new(files, &root.folder, &homes, diagnostics);
    follow_all(&mut stack, root, &mut cargo);
    cargo.belongings
}

fn homes(stack: &Stack) -> Vec<Home> {
    stack.modules.values().chain([&stack.root]).filter_map(|module| module.home.clone()).collect()
}

fn follow_all(stack: &mut Stack, root: &Home, cargo: &mut Cargo) {
    cargo.take_if_there(LOCK_FILE, Span::NONE);
    for module in [&mut stack.root].into_iter().chain(stack.modules.values_mut()) {
        module.home.clone().iter().for_each(|home| paths::follow(module, home, cargo));
    }
    for given in &stack.given {
        paths::follow_value(&given.value, given.span, root, cargo);
    }
}

/// Where a clean path from the root module's folder leads in the result.
fn place(path: &str) -> String {
    let levels = path.split('/').take_while(|name| *name == "..").count();
    let top = match levels {
        0 => return path.to_owned(),
        1 => "parent".to_owned(),
        _ => format!("parent-{levels}"),
    };
    [top.as_str()].into_iter().chain(path.split('/').skip(levels)).collect::<Vec<_>>().join("/")
}

/// `init` fetches those again.
fn drop_installed(stack: &mut Stack) {
    let mut kept = HashSet::default();
    let mut pending = vec![&stack.root];
    while let Some(module) = pending.pop() {
        for item in &module.items {
            if let Item::Call(call) = item
                && call.source == ModuleSource::Local
                && kept.insert(call.module.clone())
            {
                pending.extend(stack.called(call));
            }
        }
    }
    stack.modules.retain(|key, _| kept.contains(&Some(key.clone())));
}

fn report_replaced(folder: &std::path::Path, files: &dyn Files, diagnostics: &mut Diagnostics) {
    let all: Vec<_> = files.list(folder).unwrap_or_default().into_iter().map(|entry| entry.name).collect();
    let read = names::configuration_files(&all);
    for name in all.iter().filter(|name| names::is_configuration(name) && !read.contains(name)) {
        let cause = format!(
            "`{}` is left out, since OpenTofu reads the `.tofu` file of that name in its place",
            folder.join(name).display()
        );
        diagnostics.push(Diagnostic::note(Code::Handling, Span::NONE, cause));
    }
}
