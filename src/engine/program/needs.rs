//! What each declaration needs, as finely as its expressions tell.

use super::{Module, Program};
use crate::expand::Task;
use crate::maps::HashSet;
use crate::model::{Check, Expr, ExprKind, Function, Import, Reference, Resource};

#[derive(Clone, Copy)]
pub struct Need<'a> {
    pub declaration: usize,
    /// Picks the one instance that is read. All that it reads itself is among the needs that have no key.
    pub key: Option<&'a Expr>,
    /// The one output that is read, if the declaration calls a module.
    pub output: Option<usize>,
    /// Whether it comes from `depends_on`.
    pub is_order: bool,
}

struct Collector<'a, 'b> {
    program: &'b Program<'a>,
    module: Option<&'b Module<'a>>,
    /// Whether an input counts only once it is found valid.
    awaits_validation: bool,
    needs: Vec<Need<'a>>,
}

/// Whether a key has one value for a whole instance, which can be had before the instance is evaluated.
fn is_fixed(key: &Expr) -> bool {
    key.descendants().all(|part| match &part.kind {
        ExprKind::Reference(Reference::Bound(_) | Reference::SplatItem | Reference::SelfValue) => false,
        ExprKind::Call(function, _) => !matches!(function, Function::Uuid | Function::Timestamp | Function::Bcrypt),
        _ => true,
    })
}

impl<'a> Program<'a> {
    fn collector(&self, site: usize) -> Collector<'a, '_> {
        Collector { program: self, module: self.sites.get(site), awaits_validation: true, needs: Vec::new() }
    }

    pub(super) fn needs_of(&self, site: usize, task: Task<'a>) -> Vec<Need<'a>> {
        let mut own = self.collector(site);
        match task {
            Task::Input(input) => {
                let Some((caller, call)) = own.module.and_then(|module| module.site.caller) else { return Vec::new() };
                own = self.collector(caller);
                own.read(call.arguments.iter().filter(|given| given.name == input.name).map(|given| &given.value));
            }
            Task::Validations(input) => {
                own.awaits_validation = false;
                own.add(&Reference::Input(input.name.clone()), None, None);
                own.read(input.validations.iter().flat_map(Check::expressions));
            }
            Task::Local(local) => own.read([&local.value]),
            Task::Provider(provider) => own.read(provider.body.expressions()),
            Task::Resource(resource) => {
                own.read(resource.repetition.expressions());
                own.wait(&resource.depends_on);
            }
            Task::Call(call, _) => {
                own.read(call.repetition.expressions());
                own.wait(&call.depends_on);
            }
            Task::Output(output) => {
                own.read(output.preconditions.iter().flat_map(Check::expressions).chain([&output.value]));
                own.wait(&output.depends_on);
            }
            Task::Assertions(group) => own.read(group.assertions.iter().flat_map(Check::expressions)),
            Task::Gap(_) => {}
        }
        own.finish()
    }

    /// A postcondition or a provisioner may name its own resource, which is at `place`.
    pub(super) fn instance_needs(&self, site: usize, place: usize, resource: &'a Resource) -> Vec<Need<'a>> {
        let mut own = self.collector(site);
        own.read(resource.expressions());
        own.wait(&resource.depends_on);
        own.needs.retain(|need| need.declaration != place);
        own.finish()
    }

    pub(super) fn import_needs(&self, import: &'a Import) -> Vec<Need<'a>> {
        let mut own = self.collector(0);
        let chain = std::iter::successors(Some(&import.to), |part| part.parts().first().copied());
        let keys = chain.filter_map(|part| part.parts().get(1).copied());
        own.read_wholly(import.for_each.iter().chain(import.body.expressions()).chain(keys));
        own.finish()
    }
}

impl<'a> Collector<'a, '_> {
    fn read(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        let mut pending: Vec<_> = exprs.into_iter().collect();
        while let Some(expr) = pending.pop() {
            let (base, name) = match &expr.kind {
                ExprKind::Attribute(base, name) => (&**base, Some(name.as_str())),
                _ => (expr, None),
            };
            let (base, key) = match &base.kind {
                ExprKind::Index(base, key) if is_fixed(key) => (&**base, Some(&**key)),
                _ => (base, None),
            };
            match base.as_reference() {
                Some(reference @ (Reference::Resource(_) | Reference::Module(_))) => {
                    // As in Terraform, an instance that is picked by a computed key is awaited as a whole.
                    self.add(reference, key, name.filter(|_| key.is_none_or(|key| key.literal().is_some())));
                    self.read_wholly(key);
                }
                Some(reference) if key.is_none() => drop(self.add(reference, None, None)),
                _ => pending.extend(expr.parts()),
            }
        }
    }

    fn read_wholly(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        let first = self.needs.len();
        exprs.into_iter().for_each(|expr| self.read([expr]));
        self.needs.iter_mut().skip(first).for_each(|need| need.key = None);
    }

    fn wait(&mut self, entries: &'a [Expr]) {
        let first = self.needs.len();
        self.read_wholly(entries);
        self.needs.iter_mut().skip(first).for_each(|need| need.is_order = true);
    }

    fn add(&mut self, reference: &Reference, key: Option<&'a Expr>, attribute: Option<&str>) -> Option<()> {
        let module = self.module?;
        let declaration = match reference {
            Reference::Input(name) if self.awaits_validation => *module.validations.get(name.as_str())?,
            _ => *module.names.get(reference)?,
        };
        let called = self.program.declarations.get(declaration)?.call();
        let output = called.and_then(|(_, site)| self.program.sites.get(site)?.outputs.get(attribute?).copied());
        self.needs.push(Need { declaration, key, output, is_order: false });
        Some(())
    }

    fn finish(mut self) -> Vec<Need<'a>> {
        let mut seen = HashSet::default();
        self.needs.retain(|need| need.key.is_some() || seen.insert((need.declaration, need.output, need.is_order)));
        self.needs
    }
}
