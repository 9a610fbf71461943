//! Finds the files that a template or an environment names, and turns them into trees.

use std::path::{Component, Path, PathBuf};

use super::secrets;
use crate::diagnostics::{Code, Diagnostic, Diagnostics, FileId, Sources, Span};
use crate::files::{Document, File, FileError, Files};
use crate::yaml::{self, Repeat, SyntaxError, Tree};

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
        let (file, tree) = self.parse(document, yaml::parse_template);
        match &tree {
            Some(tree) => secrets::conceal_defaults(tree, self.sources),
            None => secrets::conceal_unparsed_defaults(file, self.sources),
        }
        tree
    }

    /// Adds the document to the sources, and reports what is wrong with its syntax.
    pub fn parse(
        &mut self,
        document: &Document,
        parser: fn(&str, FileId) -> Result<Tree, SyntaxError>,
    ) -> (FileId, Option<Tree>) {
        let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&document.bytes);
        let file = self.sources.add(document.path.display().to_string(), text.to_string());
        let outcome = match text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_malformed) {
            None => parser(&text, file).map_err(|error| *error),
            Some(start) => {
                let span = Span::new(file, start..start + char::REPLACEMENT_CHARACTER.len_utf8());
                let cause = format!("this file is not valid {}", encoding.name());
                Err(Diagnostic::error(Code::Syntax, span, cause).cure("save it as UTF-8"))
            }
        };
        match &outcome {
            Ok(tree) => self.diagnostics.extend(tree.repeats.iter().map(Repeat::warning)),
            Err(error) => self.diagnostics.push(error.clone()),
        }
        (file, outcome.ok())
    }
}

pub fn unreadable(path: &Path, error: &FileError, span: Span) -> Diagnostic {
    let path = path.display();
    let failed = |cause| Diagnostic::error(Code::UnreadableFile, span, cause);
    match error {
        FileError::NotFound => failed(format!("there is no file `{path}`"))
            .cure("correct the path, which is relative to the file that names it; letter case counts"),
        FileError::OutsideRoot { root } => {
            let cause = format!("`{path}` is outside the root `{}`, or in a hidden folder", root.display());
            Diagnostic::error(Code::OutsideRoot, span, cause)
                .cure("if the template may read this file, pass `--root DIR` with a folder that holds it")
        }
        FileError::TooLarge { limit_bytes } => {
            Diagnostic::error(Code::Limit, span, format!("`{path}` is larger than {limit_bytes} bytes"))
                .cure("keep large data out of the template, and have the server download it")
        }
        FileError::Unreadable(reason) => {
            failed(format!("`{path}` cannot be read: {reason}")).cure("name a plain file that you may read")
        }
    }
}
