//! Finds the files that a template or an environment names, and turns them into trees.

use std::path::{Component, Path, PathBuf};

use super::secrets;
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Sources, Span};
use crate::files::{Document, File, Files, unreadable};
use crate::yaml::{self, Tree};

pub struct Loader<'a> {
    pub files: &'a dyn Files,
    pub sources: &'a mut Sources,
    pub diagnostics: &'a mut Diagnostics,
}

/// Where the name of a file leads.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Path(PathBuf),
    Url,
}

impl Location {
    pub fn folder_of(file: &Path) -> Self {
        Self::Path(file.parent().unwrap_or(file).to_owned())
    }

    /// Heat's client joins names as URLs, so `%20` is a space and `..` takes no account of links.
    pub fn join(&self, name: &str) -> Self {
        let Self::Path(folder) = self else { return Self::Url };
        let is_scheme = |text: &str| text.len() > 1 && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '+');
        if name.split_once(':').is_some_and(|(scheme, _)| is_scheme(scheme)) {
            return Self::Url;
        }
        let mut path = PathBuf::new();
        for part in folder.join(&*percent_encoding::percent_decode_str(name).decode_utf8_lossy()).components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir if path.file_name().is_some() => drop(path.pop()),
                other => path.push(other),
            }
        }
        Self::Path(path)
    }
}

impl Loader<'_> {
    /// Reads the file that is named at `span`, or reports why not.
    pub fn fetch<'p>(&mut self, location: &'p Location, span: Span) -> Option<(&'p Path, File)> {
        let Location::Path(path) = location else {
            let error = Diagnostic::error(Code::UnreadableFile, span, "this names a URL, and stackport fetches none");
            self.diagnostics.push(error.cure("save the file beside the template, and name it by a relative path"));
            return None;
        };
        let file = self.files.read(path).map_err(|error| self.diagnostics.push(unreadable(path, &error, span)));
        Some((path, file.ok()?))
    }

    pub fn template(&mut self, document: &Document) -> Option<Tree> {
        let (file, tree) = yaml::load(document, yaml::parse_template, self.sources, self.diagnostics);
        match &tree {
            Some(tree) => secrets::conceal_defaults(tree, self.sources),
            None => secrets::conceal_unparsed_defaults(file, self.sources),
        }
        tree
    }
}
