//! What tells Terraform how to work and not what to build: providers, state, checks, provisioners and `lifecycle`.

use super::functions::Context;
use super::scope::Scope;
use super::workstation;
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::model::{Expr, Item, Lifecycle, Module, ProviderName, Reference, Resource, StateChangeKind};

/// Reports all of that and takes it out. Gives the inputs that it read.
pub fn strip(scope: &mut Scope, module: &mut Module) -> Vec<Reference> {
    let mut read = Vec::new();
    for backend in module.settings.iter().filter_map(|settings| settings.backend.as_ref()) {
        scope.note(Code::Handling, backend.span, "the backend is left out: Heat keeps a stack's state itself");
    }
    for provider in std::mem::take(&mut module.providers).into_iter().filter(|provider| !provider.body.0.is_empty()) {
        read.extend(provider.body.expressions().into_iter().flat_map(Expr::references).cloned());
        if !scope.inputs.is_root && provider.name == "openstack" {
            elsewhere(scope, provider.span);
        } else if provider.alias.is_none() {
            let cause = "the provider's settings are left out: Heat builds where, and as whom, the stack is created";
            scope.note(Code::Handling, provider.span, cause);
        }
    }
    for change in std::mem::take(&mut module.state_changes) {
        if let StateChangeKind::Import(_) = change.kind {
            let cause = "Heat cannot take over an existing object, and would build a second one";
            scope.lose(Code::Lifecycle, change.span, cause, "remove the `import` block if a second one is meant");
        }
    }
    for group in std::mem::take(&mut module.checks) {
        unchecked(scope, group.span, "this `check` block");
    }
    for output in &mut module.outputs {
        for check in std::mem::take(&mut output.preconditions) {
            unchecked(scope, check.condition.span, "this precondition");
        }
    }
    module.items.append(&mut module.lookups);
    let is_spent = |item: &&Item| matches!(item, Item::Resource(resource) if workstation::only_works_there(resource));
    let spent: Vec<Reference> = module.items.iter().filter(is_spent).filter_map(Item::reference).collect();
    for item in &mut module.items {
        match item {
            Item::Resource(resource) => read.extend(strip_resource(scope, resource)),
            Item::Call(call) => {
                for passed in std::mem::take(&mut call.providers) {
                    judge_provider(scope, &passed.outer);
                }
            }
            Item::Local(_) | Item::Gap(_) => {}
        }
    }
    workstation::remove_unread(module, &spent);
    workstation::leave_keys_to_nova(scope, module);
    read
}

fn strip_resource(scope: &mut Scope, resource: &mut Resource) -> Vec<Reference> {
    scope.span = resource.span;
    let read = resource.expressions().into_iter().flat_map(Expr::references);
    let writes_files = workstation::writes_files(resource);
    let read = read.filter(|_| writes_files || !resource.provisioners.is_empty()).cloned().collect();
    if writes_files {
        workstation::report_files(scope, resource);
    }
    if let Some(provider) = resource.provider.take() {
        judge_provider(scope, &provider);
    }
    resource.connection = None;
    for provisioner in std::mem::take(&mut resource.provisioners) {
        let cause = format!("Heat runs no `{}` provisioner", provisioner.kind);
        let loss = Diagnostic::loss(Code::UnsupportedProperty, provisioner.span, cause);
        scope.report(loss.cure("do its work in the server's user data").stand_in(StandIn::DropProvisioners));
    }

    let Lifecycle {
        create_before_destroy, prevent_destroy, replace_triggered_by, preconditions, postconditions, ..
    } = &mut resource.lifecycle;
    if *create_before_destroy {
        scope.note(
            Code::Lifecycle,
            Span::NONE,
            "`create_before_destroy` is left out: Heat always replaces in that order",
        );
    }
    if *prevent_destroy {
        let loss = Diagnostic::loss(Code::Lifecycle, Span::NONE, "Heat cannot refuse to delete a resource");
        scope.report(loss.cure("remove `prevent_destroy`").stand_in(StandIn::RetainResources));
    }
    for trigger in std::mem::take(replace_triggered_by) {
        scope.drop_argument(trigger.span, "Heat does not replace one resource because another has changed");
    }
    for check in preconditions.drain(..).chain(postconditions.drain(..)) {
        unchecked(scope, check.condition.span, "this condition");
    }
    read
}

fn judge_provider(scope: &mut Scope, provider: &ProviderName) {
    if provider.alias.is_some() && provider.name == "openstack" {
        elsewhere(scope, provider.span);
    }
}

fn elsewhere(scope: &mut Scope, span: Span) {
    let cause = "a stack lives in one region and one project, and this provider may name others";
    scope.lose(Code::UnsupportedValue, span, cause, "make a configuration for each provider, and convert each");
}

fn unchecked(scope: &mut Scope, span: Span, what: &str) {
    scope.note(Code::UncheckedConstraint, span, format!("{what} is left out: Heat checks only its parameters"));
}
