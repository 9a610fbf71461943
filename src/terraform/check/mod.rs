//! Finds the mistakes in a configuration, with no provider at hand.
//!
//! Each module is judged once, with unknown inputs, as `tofu validate` does. What that accepts is at most a warning.

mod calls;
mod evaluation;
mod files;
mod inputs;
mod parts;
mod places;
mod providers;
mod provisioners;
mod references;
mod roles;
mod scope;

use std::rc::Rc;

use crate::diagnostics::{Code, Diagnostic, Diagnostics};
use crate::eval::{Allowance, Val};
use crate::files::Files;
use crate::graph;
use crate::maps::{HashMap, HashSet};
use crate::model::{Item, Module, Reference, Stack};
use files::Surroundings;
use parts::Reach;
use places::{Place, Role};
use references::Names;
use scope::Scope;

struct Checker<'a> {
    stack: &'a Stack,
    /// By the module's key. The root has none.
    scopes: HashMap<Option<&'a String>, Scopes>,
    surroundings: Surroundings<'a>,
}

struct Scopes {
    unknown: Scope,
    for_paths: Scope,
}

pub fn check(stack: &Stack, files: &dyn Files, diagnostics: &mut Diagnostics) {
    diagnostics.extend(graph::check(stack));
    let modules = || stack.modules.iter().map(|(key, module)| (Some(key), module)).chain([(None, &stack.root)]);
    let mut checker = Checker { stack, scopes: HashMap::default(), surroundings: Surroundings::new(stack, files) };
    let allowance = Rc::<Allowance>::default();
    for (key, module) in modules() {
        let unknown = Scope::of(module, Rc::clone(&allowance), |_| None);
        // A limit that only the assumed values meet is no mistake.
        let apart = || Rc::new(Allowance::clone(&allowance));
        let assumed = key.is_none().then(|| Scope::of(module, apart(), |input| inputs::assumed(input, &stack.given)));
        let for_paths = files::for_paths(assumed.as_ref().unwrap_or(&unknown));
        checker.surroundings.add_writers(module, &for_paths);
        checker.scopes.insert(key, Scopes { unknown, for_paths });
    }
    let mut passed = providers::passed(stack);
    for (key, module) in modules() {
        diagnostics.extend(providers::mistakes(
            module,
            key.and_then(|key| passed.remove(key)).unwrap_or_default(),
            stack,
        ));
        diagnostics.extend(checker.scopes.get(&key).into_iter().flat_map(|scopes| checker.module(module, scopes)));
    }
}

impl Checker<'_> {
    fn module(&self, module: &Module, scopes: &Scopes) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        let given = if std::ptr::eq(module, &self.stack.root) { self.stack.given.as_slice() } else { &[] };
        for input in &module.inputs {
            found.extend(inputs::reserved_name(input));
            found.extend(inputs::default(input, &scopes.unknown));
            found.extend(inputs::idle_validations(input));
            for given in given.iter().filter(|given| given.input == input.name) {
                found.extend(inputs::given(input, given, &scopes.unknown));
            }
        }
        for item in &module.items {
            if let Item::Call(call) = item {
                found.extend(self.stack.called(call).into_iter().flat_map(|called| calls::mistakes(call, called)));
            } else if let Item::Resource(resource) = item {
                let shared = resource.connection.as_ref();
                found.extend(resource.provisioners.iter().flat_map(|each| provisioners::mistakes(each, shared)));
            }
        }
        found.extend(module.checks.iter().filter(|group| group.assertions.is_empty()).map(|group| {
            Diagnostic::error(Code::MissingProperty, group.span, "this `check` has no `assert`")
                .cure("add one, or remove the check")
        }));
        let names = Names::of(module, self.stack);
        for place in places::places(module) {
            let scope = inside_dynamic_blocks(&place, &scopes.unknown);
            let mut mistakes = names.mistakes(&place);
            let mut failures = Vec::new();
            if let Some(scope) = scope.as_ref().filter(|_| !matches!(place.role, Role::Address | Role::Awaited)) {
                failures = self.failures(&place, module, scope, &scopes.for_paths);
            }
            failures.extend(evaluation::miscounted(place.expr));
            let mut seen: HashSet<_> = mistakes.iter().map(|mistake| (mistake.span, mistake.code)).collect();
            let named: HashSet<_> = mistakes.iter().map(|mistake| mistake.span).collect();
            mistakes
                .extend(failures.into_iter().filter(|it| !named.contains(&it.span) && seen.insert((it.span, it.code))));
            let reach = if place.setting.is_dormant || scope.is_none() { Reach::Sometimes } else { Reach::Always };
            found.extend(mistakes.into_iter().map(|mistake| reach.weigh(mistake)));
        }
        found
    }

    /// The errors come before the warnings.
    fn failures(&self, place: &Place, module: &Module, scope: &Scope, for_paths: &Scope) -> Vec<Diagnostic> {
        let mut found = match evaluation::value(place.expr, scope) {
            Ok(value) => self.misfits(&value, place, module),
            Err(failures) => failures,
        };
        for part in evaluation::reached(place.expr, scope) {
            if part.is_optional {
                let failures = evaluation::value(part.expr, &part.scope).err().into_iter().flatten();
                found.extend(failures.map(|failure| part.reach.weigh(failure)));
            }
            found.extend(self.surroundings.mistake(&part, module, for_paths));
        }
        found
    }

    fn misfits(&self, value: &Val, place: &Place, module: &Module) -> Vec<Diagnostic> {
        let span = place.expr.span;
        match place.role {
            Role::Output(output) => Vec::from_iter(roles::exposed_secret(value, output, module, &self.stack.root)),
            Role::Argument(call, argument) => {
                let called = self.stack.called(call).into_iter().flat_map(|called| &called.inputs);
                let declared =
                    called.filter(|input| input.name == argument.name).zip(self.scopes.get(&call.module.as_ref()));
                declared.flat_map(|(input, scopes)| inputs::passed(input, value, span, &scopes.unknown)).collect()
            }
            role => Vec::from_iter(roles::mistake(value, role, span)),
        }
    }
}

/// `None` in a block that is repeated for nothing, which Terraform never looks into.
fn inside_dynamic_blocks(place: &Place, outer: &Scope) -> Option<Scope> {
    place.setting.dynamics.iter().try_fold(outer.clone(), |scope, dynamic| {
        let [key, value] = scope.any_element(&dynamic.for_each)?;
        let iterator = Val::object([("key".to_owned(), key), ("value".to_owned(), value)]);
        Some(scope.with(Reference::Bound(dynamic.iterator.clone()), iterator))
    })
}
