//! Takes the files that `file` and `templatefile` read by a constant path into the model.

use std::rc::Rc;

use super::Reader;
use super::resolve::Resolver;
use crate::diagnostics::Span;
use crate::maps::IndexMap;
use crate::model::{EmbeddedFile, Expr, ExprKind, Folder, Function, Home, Reference, TemplateFile};
use crate::terraform::names;

impl Reader<'_> {
    /// An expression that is evaluated.
    pub fn code(&mut self, written: Expr) -> Expr {
        let mut expr = Resolver { bound: Some(self.bound.clone()), diagnostics: self.diagnostics }.resolve(written);
        self.embed(&mut expr);
        expr
    }

    fn embed(&mut self, expr: &mut Expr) {
        expr.parts_mut().into_iter().for_each(|part| self.embed(part));
        let ExprKind::Call(function, arguments) = &expr.kind else { return };
        let embedded = match (function, arguments.as_slice()) {
            (Function::File, [path]) => self.file(path).map(ExprKind::File),
            (Function::TemplateFile, [path, variables]) => self.template_file(path, variables),
            _ => None,
        };
        if let Some(embedded) = embedded {
            expr.kind = embedded;
        }
    }

    fn file(&mut self, path: &Expr) -> Option<Rc<EmbeddedFile>> {
        // An absolute path names a file of the machine that runs the stack, wherever the stack lies.
        let path = Some(names::clean(&constant_path(path, &self.home)?)).filter(|path| names::is_relative(path))?;
        if !self.embedded.contains_key(&path) {
            let content = String::from_utf8(self.files.read(&self.root.join(&path)).ok()?.bytes).ok()?;
            self.embedded.insert(path.clone(), Rc::new(EmbeddedFile { path: path.clone(), content }));
        }
        self.embedded.get(&path).cloned()
    }

    fn template_file(&mut self, path: &Expr, variables: &Expr) -> Option<ExprKind> {
        let mut named = IndexMap::default();
        for entry in variables.as_map()? {
            named.insert(entry.key.as_text()?.to_owned(), entry.value.clone().commented(entry.key.comments.clone()));
        }
        let file = self.file(path)?;
        if !self.templates.contains_key(&file.path) {
            let text = file.content.strip_prefix('\u{feff}').unwrap_or(&file.content);
            let id = self.sources.add(names::below(&self.root, &file.path).display().to_string(), text.to_owned());
            let whole = Span::new(id, 0..text.len());
            // A template of one hole gives that hole's value, which need not be text.
            let template = super::template(text, whole, self.diagnostics).filter(|template| template.span == whole);
            self.templates.insert(file.path.clone(), template);
        }
        let (path, template) = (file.path.clone(), self.templates.get(&file.path)?.clone()?);
        Some(ExprKind::TemplateFile(Box::new(TemplateFile { path, template, variables: named.into_iter().collect() })))
    }
}

/// The path as seen from the root module's folder, if it is made of text and `path.*` alone.
pub fn constant_path(expr: &Expr, home: &Home) -> Option<String> {
    match &expr.kind {
        ExprKind::Text(text) => Some(text.clone()),
        ExprKind::Reference(Reference::Path(Folder::Module)) => Some(home.path.clone()),
        ExprKind::Reference(Reference::Path(Folder::Root | Folder::Working)) => Some(".".to_owned()),
        ExprKind::Template(parts) => parts.iter().map(|part| constant_path(part, home)).collect(),
        _ => None,
    }
}
