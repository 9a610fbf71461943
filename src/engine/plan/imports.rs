//! `import` blocks.

use std::rc::Rc;

use super::Reason;
use super::planner::Planner;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::engine::address::{Pattern, segments};
use crate::engine::program::no_import_target;
use crate::engine::schedule::Gate;
use crate::engine::state::Record;
use crate::engine::walk::{Instance, Job, ROOT, key_of};
use crate::eval::Val;
use crate::expand::elements;
use crate::model::{Expr, Import, Reference, Type};
use crate::provider::{Object, Report, ResourceType};

impl Planner<'_> {
    /// Evaluates the imports into one resource.
    pub fn find_imports(&self, declaration: usize, gate: &mut Gate<Job>) -> Option<()> {
        let block = self.walk.engine.program.block(declaration)?;
        self.walk.wait(ROOT, &block.import_needs, &[], gate)?;
        for (import, span) in &block.imports {
            let Some(each) = &import.for_each else {
                self.add_import(import, &[], *span)?;
                continue;
            };
            let source = self.walk.evaluate(ROOT, &[], *span, |evaluation| evaluation.value(each))?;
            let Some(elements) = elements(&source) else {
                return self.refuse(each.span, "`for_each` needs a collection that is known before anything is built");
            };
            for (key, value) in elements {
                self.add_import(import, &[(Reference::EachKey, key), (Reference::EachValue, value)], *span)?;
            }
        }
        Some(())
    }

    fn refuse(&self, span: Span, cause: &str) -> Option<()> {
        let cure = "compute it from inputs that are not secret, and from what exists already";
        self.walk.fail(Diagnostic::error(Code::BadValue, span, cause).cure(cure))
    }

    fn add_import(&self, import: &Import, names: &[(Reference, Val)], span: Span) -> Option<()> {
        let written = import.body.get("id")?;
        let (to, id) = self.walk.evaluate(ROOT, names, span, |evaluation| {
            let to = segments(&import.to, &mut |key: &Expr| key_of(&evaluation.value(key)));
            let id = evaluation.value(written);
            (to, evaluation.converted(&id, &Type::Text, "`id`", written.span))
        })?;
        let Some(to) = to.as_deref().and_then(Pattern::whole).and_then(Pattern::instance) else {
            return self.refuse(import.to.span, "the keys of this address must be known before anything is built");
        };
        let Some(id) = id.as_text().filter(|text| !text.is_empty() && !id.is_sensitive()) else {
            return self
                .refuse(written.span, "`id` must be text that is known before anything is built, and no secret");
        };
        let cause = format!("`{to}` is imported twice");
        let Some((_, first)) = self.imports.borrow_mut().insert(to, (id.to_owned(), span)) else { return Some(()) };
        let error = Diagnostic::error(Code::DuplicateKey, span, cause).related(first, "it is also imported here");
        self.walk.fail(error.cure("keep one import"))
    }

    /// The object that an `import` block gives to an instance that has none, which then joins the prior state.
    pub async fn imported(
        &self,
        instance: &Instance<'_>,
        kind: &ResourceType,
        reasons: &mut Vec<Reason>,
        report: &mut Report,
    ) -> Option<Option<Object>> {
        let Some((id, _)) = self.imports.borrow().get(&instance.address).cloned() else { return Some(None) };
        let (object, block) = (kind.import(&id, report).await?, instance.block);
        let provider = Rc::clone(self.walk.provider_address(block.provider)?);
        let mut record = Record::new(provider, kind.store(&object), Rc::clone(&block.dependencies));
        record.create_before_destroy = block.create_before_destroy;
        self.state.borrow_mut().objects.insert(instance.address.current(), record);
        self.walk.engine.secrets.borrow_mut().add(&object.value);
        reasons.push(Reason::Imported(self.walk.engine.concealed(Val::verbatim(&id)).to_string()));
        Some(Some(object))
    }

    pub fn unused_imports(&self) -> Vec<Diagnostic> {
        let (imports, items) = (self.imports.borrow(), self.items.borrow());
        let is_used = |id| items.get(&id).is_some_and(|item| item.change.is_some());
        let unused = imports.iter().filter(|(to, _)| self.wish.targets.is_empty() && !is_used(to.current()));
        unused.map(|(_, (_, span))| no_import_target(*span)).collect()
    }
}
