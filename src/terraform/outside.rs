//! The files and templates that expressions reach when a stack is evaluated offline.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{names, read};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span};
use crate::eval::{Answer, Failure, Scope};
use crate::files::{self, FileError, Files};
use crate::maps::HashMap;
use crate::model::{Expr, Stack};

/// Links can make a folder hold itself.
const MOST_FOLDERS: usize = 10_000;

/// An absolute path, or one from `~`, names a file of the machine that runs the stack, so its content is unknown.
pub struct Outside<'a> {
    files: &'a dyn Files,
    /// Where relative paths start. A stack that was lowered has all its files in it.
    folder: Option<&'a Path>,
    templates: RefCell<HashMap<String, Rc<Expr>>>,
}

impl<'a> Outside<'a> {
    pub fn of(stack: &'a Stack, files: &'a dyn Files) -> Self {
        let folder = stack.root.home.as_ref().map(|home| home.folder.as_path());
        Self { files, folder, templates: RefCell::default() }
    }

    fn locate(&self, path: &str) -> Option<PathBuf> {
        self.folder.filter(|_| names::is_relative(path)).map(|folder| names::below(folder, &names::clean(path)))
    }
}

fn unreadable(path: &str, error: &FileError, span: Span) -> Failure {
    let failure = files::unreadable(Path::new(path), error, span);
    Box::new(match error {
        FileError::NotFound => {
            failure.cure("correct the path, which starts at the root module unless it starts with `${path.module}`")
        }
        _ => failure,
    })
}

impl Scope for Outside<'_> {
    fn read_file(&self, path: &str, span: Span) -> Answer<Vec<u8>> {
        let Some(place) = self.locate(path) else { return Ok(None) };
        match self.files.read(&place) {
            Ok(file) => Ok(Some(file.bytes)),
            // As a failure, `try` would catch this and take a branch that Terraform does not.
            Err(FileError::OutsideRoot { .. } | FileError::TooLarge { .. }) => Ok(None),
            Err(error) => Err(unreadable(path, &error, span)),
        }
    }

    fn file_exists(&self, path: &str, span: Span) -> Answer<bool> {
        let Some(place) = self.locate(path) else { return Ok(None) };
        match self.files.read(&place) {
            Ok(_) | Err(FileError::TooLarge { .. }) => Ok(Some(true)),
            Err(FileError::NotFound) => Ok(Some(false)),
            Err(FileError::OutsideRoot { .. }) => Ok(None),
            Err(error) => Err(unreadable(path, &error, span)),
        }
    }

    fn files_under(&self, folder: &str, span: Span) -> Answer<Vec<String>> {
        let Some(top) = self.locate(folder) else { return Ok(None) };
        let (mut found, mut pending) = (Vec::new(), vec![String::new()]);
        for _ in 0..MOST_FOLDERS {
            let Some(prefix) = pending.pop() else {
                found.sort();
                return Ok(Some(found));
            };
            let entries = match self.files.list(&top.join(&prefix)) {
                Ok(entries) => entries,
                Err(FileError::NotFound) => Vec::new(),
                Err(FileError::OutsideRoot { .. }) => return Ok(None),
                Err(error) => return Err(unreadable(folder, &error, span)),
            };
            for entry in entries {
                let path = format!("{prefix}{}", entry.name);
                if entry.is_folder { pending.push(path + "/") } else { found.push(path) }
            }
        }
        Ok(None)
    }

    fn template(&self, text: &str, path: Option<&str>, span: Span) -> Answer<Rc<Expr>> {
        if let Some(parsed) = self.templates.borrow().get(text) {
            return Ok(Some(Rc::clone(parsed)));
        }
        let mut found = Diagnostics::default();
        let Some(template) = read::template(text, Span::NONE, &mut found).filter(|_| !found.has_errors()) else {
            // Text that is no file's may be a secret, which the parser's message could quote.
            let cause = match (path, found.iter().find(|first| first.blocks())) {
                (Some(path), Some(first)) => format!("the template `{path}` does not parse: {}", first.cause),
                _ => "this template does not parse".to_owned(),
            };
            // As a mistake, `try` would catch a limit, which Terraform does not have.
            if let Some(limit) = found.iter().find(|first| first.code == Code::Limit) {
                return Err(Box::new(Diagnostic { span, ..limit.clone() }));
            }
            let failure = Diagnostic::error(Code::Syntax, span, cause);
            return Err(Box::new(failure.cure("correct it; write `$${` and `%%{` for a literal `${` and `%{`")));
        };
        let template = Rc::new(template);
        self.templates.borrow_mut().insert(text.to_owned(), Rc::clone(&template));
        Ok(Some(template))
    }
}
