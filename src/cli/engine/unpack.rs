//! Puts the files of a graph beside it, since commands and providers read only real files.

use std::path::Path;

use anyhow::Context;
use stackport::diagnostics::{Code, Diagnostic, Span};
use stackport::maps::HashSet;
use stackport::model::{Expr, ExprKind, Item, Stack};
use stackport::native::Carried;

use crate::cli::folder;

/// `init` may have pinned other versions since.
const LOCK_FILE: &str = ".terraform.lock.hcl";

pub fn unpack(stack: &Stack, carried: &Carried, folder: &Path) -> anyhow::Result<Vec<Diagnostic>> {
    let (embedded, mut found) = (only_embedded(stack), Vec::new());
    let mut missing = Vec::new();
    for file in carried.files().filter(|file| stack.root.home.is_some() && !embedded.contains(file.path.as_str())) {
        let path = &file.path;
        match std::fs::read(folder.join(path)) {
            Ok(bytes) if bytes == file.bytes || path == LOCK_FILE => {}
            Ok(_) => {
                let cause = format!("`{path}` beside the graph is not the file of that name in it");
                found.push(Diagnostic::error(Code::NotRun, Span::NONE, cause).cure("remove it, or move the graph"));
            }
            Err(_) if path.starts_with("../") => {
                let cause = format!("`{path}` lies above the graph's folder, so only expressions can read it");
                let cure = "put it there, if a command or a provider reads it";
                found.push(Diagnostic::warning(Code::UnreadableFile, Span::NONE, cause).cure(cure));
            }
            Err(_) => missing.push(file),
        }
    }
    if !found.iter().any(Diagnostic::blocks) {
        folder::add(folder, &missing)
            .with_context(|| format!("cannot put the graph's files in {}", folder.display()))?;
    }
    Ok(found)
}

/// The files whose text is in the expressions. A provisioner might run one of them as well.
fn only_embedded(stack: &Stack) -> HashSet<&str> {
    let modules = || stack.modules.values().chain([&stack.root]);
    let provisions = |item: &Item| matches!(item, Item::Resource(resource) if !resource.provisioners.is_empty());
    if modules().flat_map(|module| &module.items).any(provisions) {
        return HashSet::default();
    }
    let parts = modules().flat_map(|module| module.expressions()).flat_map(Expr::descendants);
    parts
        .filter_map(|part| match &part.kind {
            ExprKind::File(file) => Some(file.path.as_str()),
            ExprKind::TemplateFile(file) => Some(file.path.as_str()),
            _ => None,
        })
        .collect()
}
