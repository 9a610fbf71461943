//! The files that travel with a result.

use std::path::Path;

use super::place;
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span};
use crate::files::{self, Belongings, FileError, Files};
use crate::maps::IndexMap;
use crate::model::Home;
use crate::output::Copied;
use crate::terraform::names;

/// The most names that one path may lead through. A link can make a folder hold itself.
const MOST_ENTRIES: usize = 2000;

/// Every path here is clean, and starts from the root module's folder.
pub struct Cargo<'a> {
    files: &'a dyn Files,
    root: &'a Path,
    homes: &'a [Home],
    pub diagnostics: &'a mut Diagnostics,
    taken: IndexMap<String, Copied>,
    /// Whether some file is read by a path that is all computed.
    pub reads_anywhere: bool,
    /// The values that name a file above the root module's folder. A value may have other uses, so it is not changed.
    pub stranded: Vec<Span>,
    /// What was taken or stranded, where it lies now.
    pub belongings: Belongings,
}

impl<'a> Cargo<'a> {
    pub fn new(files: &'a dyn Files, root: &'a Path, homes: &'a [Home], diagnostics: &'a mut Diagnostics) -> Self {
        let (taken, stranded, belongings) = Default::default();
        Self { files, root, homes, diagnostics, taken, reads_anywhere: false, stranded, belongings }
    }

    pub fn is_file(&self, path: &str) -> bool {
        matches!(self.files.read(&self.root.join(path)), Ok(_) | Err(FileError::TooLarge { .. }))
    }

    pub fn take_if_there(&mut self, path: &str, span: Span) {
        if self.is_file(path) && !self.is_written_anew(path) && !names::is_state(path) {
            self.take_file(path, span);
        }
    }

    /// A value names this file by a path that would not lead to it from the result.
    pub fn strand(&mut self, path: String, span: Span) {
        self.stranded.push(span);
        self.belongings.files.extend(Some(path).filter(|path| !names::is_state(path)));
    }

    /// Takes a file, or all in a folder. Tells whether it is there.
    pub fn take(&mut self, path: &str, span: Span) -> bool {
        match self.files.list(&self.root.join(path)) {
            Ok(_) => self.take_matching(path, "", "", span),
            Err(_) => self.take_file(path, span),
        }
    }

    /// Takes the files whose paths below `folder` have this start and this end. Tells whether the folder is there.
    pub fn take_matching(&mut self, folder: &str, start: &str, end: &str, span: Span) -> bool {
        if let Err(error) = self.files.list(&self.root.join(folder)) {
            self.report(folder, &error, span);
            return false;
        }
        self.belongings.folders.extend((folder != ".").then(|| folder.to_owned()));
        let mut pending = vec![String::new()];
        let mut budget = 0..MOST_ENTRIES;
        while let Some(below) = pending.pop() {
            let entries = self.files.list(&self.root.join(folder).join(&below)).unwrap_or_default();
            for entry in entries {
                let name = format!("{below}{}", entry.name);
                let path = names::clean(&format!("{folder}/{name}"));
                if budget.next().is_none() {
                    let cause = format!("this path may reach more than {MOST_ENTRIES} files, too many to copy");
                    self.diagnostics.push(
                        Diagnostic::loss(Code::Limit, span, cause)
                            .cure("move those that it needs to a folder of their own"),
                    );
                    return true;
                } else if !name.starts_with(start) || names::is_state(&name) || self.is_written_anew(&path) {
                } else if entry.is_folder {
                    pending.extend((!entry.name.starts_with('.')).then(|| name + "/"));
                } else if format!("/{name}").ends_with(end) && !name.contains(".tfvars") && !self.is_housekeeping(&path)
                {
                    self.take_file(&path, span);
                }
            }
        }
        true
    }

    fn take_file(&mut self, path: &str, span: Span) -> bool {
        let file = match self.files.read(&self.root.join(path)) {
            Ok(file) => file,
            Err(error) => {
                self.report(path, &error, span);
                return false;
            }
        };
        let copy = Copied { path: place(path), bytes: file.bytes, mode: self.files.mode(&self.root.join(path)) };
        let is_taken = self.taken.get(&copy.path).is_some_and(|other| other.bytes != copy.bytes);
        if is_taken || self.is_written_anew(path) {
            let cause = format!("this reads `{path}`, whose place in the result has another content");
            self.diagnostics.push(
                Diagnostic::loss(Code::UnsupportedValue, span, cause).cure("read a copy of it under another name"),
            );
        } else if names::is_state(path) {
            let cause = format!("`{path}` looks like state, and is not copied");
            self.diagnostics
                .push(Diagnostic::note(Code::Handling, span, cause).cure("make this path lead to it from the result"));
            return false;
        } else {
            self.belongings.files.insert(path.to_owned());
            self.taken.insert(copy.path.clone(), copy);
        }
        true
    }

    fn is_written_anew(&self, path: &str) -> bool {
        self.name_in_module(path).is_some_and(names::is_loaded)
    }

    /// Such as `.gitignore` and `.env`, beside a module's files.
    fn is_housekeeping(&self, path: &str) -> bool {
        self.name_in_module(path).is_some_and(|name| name.starts_with('.'))
    }

    fn name_in_module<'p>(&self, path: &'p str) -> Option<&'p str> {
        let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
        self.homes.iter().any(|home| home.path == folder).then_some(name)
    }

    fn report(&mut self, path: &str, error: &FileError, span: Span) {
        let found = files::unreadable(&names::below(self.root, path), error, span);
        match error {
            FileError::NotFound => {}
            FileError::OutsideRoot { .. } => {
                let cause =
                    format!("{}, so it is not copied, and this path now starts from the result's folder", found.cause);
                self.diagnostics.push(Diagnostic { severity: crate::diagnostics::Severity::Note, cause, ..found });
            }
            FileError::TooLarge { .. } | FileError::Unreadable(_) => {
                let loss = Diagnostic::loss(found.code, span, format!("{}, so it cannot be copied", found.cause));
                self.diagnostics.push(loss.cure("name it by an absolute path"));
            }
        }
    }

    pub fn finish(self) -> Vec<Copied> {
        let make = if self.reads_anywhere { Diagnostic::loss } else { Diagnostic::note };
        for span in self.stranded {
            let cause =
                "this value names a file above the root module's folder, and would not lead to it from the result";
            self.diagnostics.push(
                make(Code::UnsupportedValue, span, cause)
                    .cure("make the path absolute, or move the file into the folder"),
            );
        }
        for home in self.homes.iter().filter(|home| place(&home.path) != home.path) {
            if self.homes.iter().any(|other| other.path == place(&home.path)) {
                let cause =
                    format!("the module `{}` would move to `{}`, where another is", home.path, place(&home.path));
                self.diagnostics
                    .push(Diagnostic::loss(Code::UnsupportedValue, Span::NONE, cause).cure("rename that folder"));
            }
        }
        self.taken.into_values().collect()
    }
}
