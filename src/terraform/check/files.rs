//! Files that an expression reads, and that may not be there when it does.

use super::evaluation::Reached;
use super::parts::Reach;
use super::scope::Scope;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::eval::Val;
use crate::files::{FileError, Files};
use crate::model::{Expr, ExprKind, Folder, Function, Item, Mode, Module, Reference, Repetition, Resource, Stack};
use crate::terraform::names;

/// The files at hand, and those that the configuration will write.
pub struct Surroundings<'a> {
    stack: &'a Stack,
    files: &'a dyn Files,
    writers: Vec<Writer<'a>>,
}

struct Writer<'a> {
    resource: &'a Resource,
    module: &'a Module,
    path: Option<Val>,
}

/// What a path is evaluated with: the values that the stack has unless others are given, run from its own folder.
pub fn for_paths(scope: &Scope) -> Scope {
    scope.with(Reference::Path(Folder::Working), Val::text("."))
}

impl<'a> Surroundings<'a> {
    pub fn new(stack: &'a Stack, files: &'a dyn Files) -> Self {
        Self { stack, files, writers: Vec::new() }
    }

    pub fn add_writers(&mut self, module: &'a Module, scope: &Scope) {
        for item in &module.items {
            if let Item::Resource(resource) = item
                && resource.address.mode == Mode::Managed
                && matches!(resource.address.type_name.as_str(), "local_file" | "local_sensitive_file")
            {
                let path = resource.body.get("filename").and_then(|path| cleaned(path, scope));
                self.writers.push(Writer { resource, module, path });
            }
        }
    }

    /// `assumed` is the scope [`for_paths`].
    pub fn mistake(&self, part: &Reached, module: &Module, assumed: &Scope) -> Option<Diagnostic> {
        let span = part.expr.span;
        let written = match &part.expr.kind {
            ExprKind::File(file) => return self.stale(&file.path, span, module),
            ExprKind::TemplateFile(file) => return self.stale(&file.path, span, module),
            ExprKind::Call(function, arguments) if reads_a_file(*function) => arguments.first()?,
            _ => return None,
        };
        let path = cleaned(written, assumed)?;
        let named = |writer: &&Writer| {
            let is_filename = matches!(&written.kind, ExprKind::Attribute(_, name) if name == "filename");
            let own = Reference::Resource(writer.resource.address.clone());
            is_filename && std::ptr::eq(writer.module, module) && written.root_reference() == Some(&own)
        };
        let writer = self.writer_of(&path).or(self.writers.iter().find(named));
        let absence =
            path.as_text().filter(|_| !path.is_sensitive()).and_then(|path| Some((path, self.absence(path)?)));
        let finding = match (writer, &absence) {
            (Some(writer), _) => writer.diagnostic(span, module),
            (None, Some((path, FileError::NotFound))) if names::is_relative(path) => {
                Diagnostic::error(Code::UnreadableFile, span, format!("there is no file `{path}`"))
                    .cure("correct the path, which starts at the root module unless it starts with `${path.module}`")
            }
            (None, Some((path, _))) => {
                Diagnostic::error(Code::OutsideRoot, span, format!("`{path}` is not among the stack's own files"))
                    .cure("have it on the machine that runs the stack, or pass its content as a variable")
            }
            (None, None) => return None,
        };
        let is_fixed = part.scope.value(written).is_some_and(|path| path.is_known());
        let is_missing = absence.is_some_and(|(path, why)| why == FileError::NotFound && names::is_relative(path));
        Some(if is_fixed && is_missing { part.reach } else { Reach::Sometimes }.weigh(finding))
    }

    /// A file that is there, but only since an earlier run wrote it.
    fn stale(&self, path: &str, span: Span, module: &Module) -> Option<Diagnostic> {
        Some(Reach::Sometimes.weigh(self.writer_of(&Val::text(path))?.diagnostic(span, module)))
    }

    fn writer_of(&self, path: &Val) -> Option<&Writer<'a>> {
        self.writers.iter().find(|writer| writer.path.as_ref() == Some(path))
    }

    fn absence(&self, path: &str) -> Option<FileError> {
        let folder = &self.stack.root.home.as_ref()?.folder;
        let is_absent = |error: &FileError| matches!(error, FileError::NotFound | FileError::OutsideRoot { .. });
        self.files.read(&folder.join(path)).err().filter(is_absent)
    }
}

impl Writer<'_> {
    fn diagnostic(&self, span: Span, reader: &Module) -> Diagnostic {
        let Resource { address, body, repetition, .. } = self.resource;
        let key = match repetition {
            Repetition::Once | Repetition::Enabled(_) => "",
            Repetition::Count(_) => "[INDEX]",
            Repetition::ForEach(_) => "[KEY]",
        };
        let value = match ["content", "sensitive_content", "content_base64"]
            .into_iter()
            .find(|name| body.get(name).is_some())
        {
            Some(name @ "content_base64") => format!("base64decode({address}{key}.{name})"),
            Some(name) => format!("{address}{key}.{name}"),
            None => format!("file({address}{key}.source)"),
        };
        let way = if std::ptr::eq(self.module, reader) { "" } else { ", passed on through outputs and variables" };
        let cause = format!("`{address}` creates this file while applying, but it is read before that, while planning");
        Diagnostic::error(Code::UnreadableFile, span, cause)
            .cure(format!("use the value in place of the file: `{value}`{way}"))
            .related(body.get("filename").map_or(self.resource.span, |path| path.span), "it is created here")
    }
}

/// Two paths that are not known are still equal if they are computed alike.
fn cleaned(path: &Expr, scope: &Scope) -> Option<Val> {
    let inner = match &path.kind {
        ExprKind::Call(Function::PathExpand | Function::AbsPath, arguments) => arguments.first()?,
        _ => path,
    };
    let value = scope.value(inner).filter(|value| !value.is_null() && value.as_text() != Some(""))?;
    Some(value.as_text().map_or(value.clone(), |text| Val::text(names::clean(text)).sensitive_if(value.is_sensitive())))
}

fn reads_a_file(function: Function) -> bool {
    use Function as F;
    matches!(function, F::File | F::FileBase64 | F::TemplateFile | F::FileMd5 | F::FileSha1)
        || matches!(function, F::FileSha256 | F::FileSha512 | F::FileBase64Sha256 | F::FileBase64Sha512)
}
