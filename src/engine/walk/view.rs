//! What the expressions of one frame see.

use std::rc::Rc;

use super::{Expanded, Phase, Spot, Walk};
use crate::diagnostics::{Diagnostic, Span};
use crate::engine::machine::{self, Disk};
use crate::eval::{self, Answer, Scope, Val};
use crate::expand::{Evaluation, Key};
use crate::model::{Expr, Folder, Function, ProviderCall, Reference, Type};

struct View<'a> {
    walk: &'a Walk<'a>,
    frame: usize,
}

/// The key that a value stands for in an address. A secret stands for none.
pub fn key_of(value: &Val) -> Option<Key> {
    let like = if value.as_number().is_some() { Key::Index(0) } else { Key::Name(String::new()) };
    key_like(&like, value).filter(|_| !value.is_sensitive())
}

/// The key that a value stands for among keys like this one.
pub fn key_like(like: &Key, value: &Val) -> Option<Key> {
    match like {
        Key::Index(_) => {
            let index = eval::convert(value, &Type::Number).ok()?.as_number()?.to_i64()?;
            usize::try_from(index).ok().map(Key::Index)
        }
        Key::Name(_) => Some(Key::Name(eval::convert(value, &Type::Text).ok()?.as_text()?.to_owned())),
        Key::None | Key::Secret(_) | Key::Unknown => None,
    }
}

impl Walk<'_> {
    /// The result of some evaluation, and what went wrong in it.
    pub fn evaluation<T>(
        &self,
        frame: usize,
        names: &[(Reference, Val)],
        span: Span,
        work: impl FnOnce(&mut Evaluation) -> T,
    ) -> (T, Vec<Diagnostic>) {
        let view = View { walk: self, frame };
        let declared = |reference: &Reference| view.declared(reference);
        let mut evaluation = Evaluation::new(&declared, &view, span);
        (evaluation.with(names, work), evaluation.failures)
    }

    /// Reports what goes wrong, and gives `None` if that is an error.
    pub fn evaluate<T>(
        &self,
        frame: usize,
        names: &[(Reference, Val)],
        span: Span,
        work: impl FnOnce(&mut Evaluation) -> T,
    ) -> Option<T> {
        let (result, failures) = self.evaluation(frame, names, span, work);
        let is_sound = !failures.iter().any(Diagnostic::blocks);
        self.diagnostics.borrow_mut().extend(failures);
        is_sound.then_some(result)
    }

    /// Reports nothing, since the expression is evaluated again in its place.
    pub(super) fn attempt(&self, frame: usize, names: &[(Reference, Val)], expr: &Expr) -> Option<Val> {
        self.evaluation(frame, names, Span::NONE, |evaluation| eval::compute(expr, evaluation).ok()).0
    }

    /// The value of a resource's or a call's instance. That of a module has the outputs that are ready.
    fn part_value(&self, spot: Spot, expanded: &Expanded, place: usize) -> Option<Val> {
        let Some((_, site)) = self.declaration(spot.declaration)?.call() else {
            return expanded.values.borrow().get(place)?.clone();
        };
        let (module, frame) = (self.engine.program.sites.get(site)?, expanded.first_frame + place);
        let output = |name: &String| {
            let value =
                module.outputs.get(name.as_str()).and_then(|&declaration| self.value(Spot { frame, declaration }));
            (name.clone(), value.unwrap_or_else(|| Val::anonymous(&Type::Any)))
        };
        Some(Val::object(module.site.module.outputs.iter().map(|own| output(&own.name))))
    }

    pub(super) fn gathered(&self, spot: Spot) -> Option<Val> {
        let expanded = self.expanded(spot)?;
        let part = |place| self.part_value(spot, &expanded, place).unwrap_or_else(|| Val::anonymous(&Type::Any));
        Some(expanded.turns.gather((0..expanded.turns.each.len()).map(part).collect()))
    }
}

impl View<'_> {
    fn declared(&self, reference: &Reference) -> Option<Val> {
        let engine = self.walk.engine;
        match reference {
            Reference::Path(Folder::Module) => {
                let module = engine.program.sites.get(self.walk.frame(self.frame)?.site)?.site.module;
                Some(Val::text(module.home.as_ref().map_or(".", |home| &home.path)))
            }
            Reference::Path(Folder::Root) => Some(Val::text(".")),
            Reference::Path(Folder::Working) => self.working_folder().map(Val::text),
            Reference::Workspace => Some(Val::text("default")),
            _ => {
                let spot = self.walk.spot(self.frame, reference)?;
                self.walk.value(spot).or_else(|| self.walk.gathered(spot))
            }
        }
    }

    fn disk(&self) -> Disk<'_> {
        Disk { folder: &self.walk.engine.setup.folder }
    }

    fn own(&self) -> &dyn Scope {
        self.walk.engine.files
    }
}

impl Scope for View<'_> {
    fn instance(&self, block: &Reference, key: &Val) -> Option<Val> {
        let spot = self.walk.spot(self.frame, block)?;
        let expanded = self.walk.expanded(spot)?;
        self.walk.part_value(spot, &expanded, expanded.place(key)?)
    }

    fn read_file(&self, path: &str, span: Span) -> Answer<Vec<u8>> {
        self.own()
            .read_file(path, span)
            .ok()
            .flatten()
            .map_or_else(|| self.disk().read(path, span), |bytes| Ok(Some(bytes)))
    }

    fn file_exists(&self, path: &str, span: Span) -> Answer<bool> {
        if self.own().file_exists(path, span) == Ok(Some(true)) {
            Ok(Some(true))
        } else {
            self.disk().exists(path, span)
        }
    }

    fn files_under(&self, folder: &str, span: Span) -> Answer<Vec<String>> {
        let own = self.own().files_under(folder, span).ok().flatten().filter(|found| !found.is_empty());
        own.map_or_else(|| self.disk().files_under(folder, span), |found| Ok(Some(found)))
    }

    fn template(&self, text: &str, path: Option<&str>, span: Span) -> Answer<Rc<Expr>> {
        self.own().template(text, path, span)
    }

    fn working_folder(&self) -> Option<String> {
        Some(self.walk.engine.setup.folder.to_string_lossy().into_owned())
    }

    fn home_folder(&self) -> Option<String> {
        machine::home_folder()
    }

    fn impure(&self, function: Function, arguments: &[Val], _: Span) -> Answer<Val> {
        Ok(match (function, self.walk.phase) {
            (Function::PlanTimestamp, _) => Some(Val::text(&self.walk.timestamp)),
            (_, Phase::Plan) => None,
            (_, Phase::Apply) => machine::by_chance(function, arguments),
        })
    }

    fn provider_call(&self, call: &ProviderCall, arguments: &[Val], span: Span) -> Answer<Val> {
        let engine = self.walk.engine;
        let named = self.walk.frame(self.frame).zip(call.provider.first());
        let source = named.and_then(|(frame, name)| engine.program.source(frame.site, name));
        let provider = source.and_then(|source| engine.plugins.callable(&source));
        let provider = provider.filter(|_| arguments.iter().all(Val::is_known));
        provider.map(|provider| provider.call(&call.function, arguments, span)).transpose()
    }
}
