//! What tells Terraform how to work and not what to build: providers, state, checks, provisioners and `lifecycle`.

use super::Raising;
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::model::{Expr, Item, Lifecycle, Module, ProviderName, Reference, Resource, StateChangeKind};

/// Reports what lies outside the resources, and takes it out. Gives the inputs that it read.
pub fn strip_module<R: Raising>(scope: &mut R, module: &mut Module) -> Vec<Reference> {
    let mut read = Vec::new();
    for backend in module.settings.iter().filter_map(|settings| settings.backend.as_ref()) {
        scope.note(
            Code::Handling,
            backend.span,
            format!("the backend is left out: {} keeps a stack's state itself", R::TOOL),
        );
    }
    for provider in std::mem::take(&mut module.providers).into_iter().filter(|provider| !provider.body.0.is_empty()) {
        read.extend(provider.body.expressions().into_iter().flat_map(Expr::references).cloned());
        if !scope.inputs().is_root && provider.name == R::PROVIDER {
            elsewhere(scope, provider.span);
        } else if provider.alias.is_none() {
            let cause = format!(
                "the provider's settings are left out: {} builds where, and as whom, the stack is created",
                R::TOOL
            );
            scope.note(Code::Handling, provider.span, cause);
        }
    }
    for change in std::mem::take(&mut module.state_changes) {
        if let StateChangeKind::Import(_) = change.kind {
            let cause = format!("{} cannot take over an existing object, and would build a second one", R::TOOL);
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
    for item in &mut module.items {
        let Item::Call(call) = item else { continue };
        std::mem::take(&mut call.providers).iter().for_each(|passed| judge_provider(scope, &passed.outer));
    }
    read
}

/// Leaves `create_before_destroy`, `prevent_destroy` and `ignore_changes` to the dialect.
pub fn strip_resource<R: Raising>(scope: &mut R, resource: &mut Resource) {
    if let Some(provider) = resource.provider.take() {
        judge_provider(scope, &provider);
    }
    resource.connection = None;
    for provisioner in std::mem::take(&mut resource.provisioners) {
        let cause = format!("{} runs no `{}` provisioner", R::TOOL, provisioner.kind);
        let loss = Diagnostic::loss(Code::UnsupportedProperty, provisioner.span, cause);
        scope.tell(loss.cure("do its work in the server's user data").stand_in(StandIn::DropProvisioners));
    }
    let Lifecycle { replace_triggered_by, preconditions, postconditions, .. } = &mut resource.lifecycle;
    for trigger in std::mem::take(replace_triggered_by) {
        scope.drop_argument(
            trigger.span,
            format!("{} does not replace one resource because another has changed", R::TOOL),
        );
    }
    for check in preconditions.drain(..).chain(postconditions.drain(..)) {
        unchecked(scope, check.condition.span, "this condition");
    }
}

fn judge_provider<R: Raising>(scope: &mut R, provider: &ProviderName) {
    if provider.alias.is_some() && provider.name == R::PROVIDER {
        elsewhere(scope, provider.span);
    }
}

fn elsewhere<R: Raising>(scope: &mut R, span: Span) {
    let cause = "a stack lives in one region and one project, and this provider may name others";
    scope.lose(Code::UnsupportedValue, span, cause, "make a configuration for each provider, and convert each");
}

fn unchecked<R: Raising>(scope: &mut R, span: Span, what: &str) {
    scope.note(
        Code::UncheckedConstraint,
        span,
        format!("{what} is left out: {} checks only its {}s", R::TOOL, R::INPUT),
    );
}
