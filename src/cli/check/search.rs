//! Finds what there is to check under a folder.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use stackport::files::Document;
use stackport::hot::read::{Content, recognise};
use stackport::maps::{HashSet, IndexSet};
use stackport::{native, pipeline, terraform, tosca};
use walkdir::WalkDir;

use crate::cli::arguments::Dialect;
use crate::cli::disk;
use crate::cli::input::{self, Opened, Setting};

const TEMPLATE_EXTENSIONS: [&str; 5] = ["yaml", "yml", "json", "template", "hot"];

/// The templates and Terraform roots under a folder, and what could not be read there. Hidden folders and links are
/// passed over.
pub fn search(
    folder: &Path,
    setting: &Setting,
    only: Option<Dialect>,
) -> anyhow::Result<Vec<(PathBuf, anyhow::Result<Opened>)>> {
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
    let mut found = Vec::new();
    let mut modules = IndexSet::default();
    let is_wanted = |dialect| only.is_none_or(|only| only == dialect);
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !disk::is_hidden(entry.file_name())) {
        match entry {
            Err(error) => found.push((error.path().unwrap_or(folder).to_owned(), Err(error.into()))),
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) if terraform::is_configuration(&entry.file_name().to_string_lossy().to_lowercase()) => {
                modules.extend(entry.path().parent().filter(|_| is_wanted(Dialect::Terraform)).map(Path::to_owned));
            }
            Ok(entry)
                if entry.file_type().is_file()
                    && has_template_extension(entry.path())
                    && only != Some(Dialect::Terraform) =>
            {
                let document = input::document(entry.path());
                if document.as_ref().map_or(true, |document| template_dialect(document).is_some_and(is_wanted)) {
                    found.push((entry.into_path(), document.and_then(|document| setting.open_document(document))));
                }
            }
            Ok(_) => {}
        }
    }
    found.extend(roots(folder, modules.into_iter().map(|module| (module.clone(), setting.open(&module))).collect()));
    let extensions = TEMPLATE_EXTENSIONS.map(|extension| format!("*.{extension}")).join(", ");
    ensure!(
        !found.is_empty(),
        "no Heat template or AOS blueprint is among the files {extensions} under {}, and no *.tf file is there",
        folder.display()
    );
    Ok(found)
}

/// Leaves out each module that another calls, since it is checked there, with the folder that its paths start from. Of
/// modules that call each other in a ring, the first is checked.
fn roots(named: &Path, mut modules: Vec<(PathBuf, anyhow::Result<Opened>)>) -> Vec<(PathBuf, anyhow::Result<Opened>)> {
    if modules.len() > 1 {
        let mut opened: Vec<_> =
            modules.iter().filter_map(|(folder, opened)| Some((folder, opened.as_ref().ok()?))).collect();
        // Callers mostly lie further out, and reading one finds all that is called below it.
        opened.sort_by_key(|(folder, _)| folder.components().count());
        let mut called = HashSet::default();
        for (folder, opened) in opened {
            let Some(own) = folder.canonicalize().ok().filter(|own| !called.contains(own)) else { continue };
            let folders = pipeline::called_folders(&opened.request, &*opened.disk);
            called.extend(folders.iter().filter_map(|folder| folder.canonicalize().ok()).filter(|other| *other != own));
        }
        modules.retain(|(folder, _)| {
            folder == named || !folder.canonicalize().is_ok_and(|folder| called.contains(&folder))
        });
    }
    modules
}

/// Heat runs CloudFormation's format too, so a survey that passed over it would look better than it is.
fn template_dialect(document: &Document) -> Option<Dialect> {
    match recognise(&document.bytes) {
        Content::Template | Content::CloudFormation => Some(Dialect::Hot),
        _ if native::read::recognise(&document.bytes) => Some(Dialect::Graph),
        _ => tosca::read::recognise(&document.bytes).then_some(Dialect::Tosca),
    }
}

fn has_template_extension(path: &Path) -> bool {
    path.extension().is_some_and(|found| TEMPLATE_EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)))
}
