//! What tells Terraform how to work and not what to build, as far as Heat takes it in a way of its own.

use super::functions::Context;
use super::scope::Scope;
use super::workstation;
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::model::{Expr, Item, Module, Reference, Resource};
use crate::raising::Raising;
use crate::raising::handling;

/// Reports all of that and takes it out. Gives the inputs that it read.
pub fn strip(scope: &mut Scope, module: &mut Module) -> Vec<Reference> {
    let mut read = handling::strip_module(scope, module);
    let is_spent = |item: &&Item| matches!(item, Item::Resource(resource) if workstation::only_works_there(resource));
    let spent: Vec<Reference> = module.items.iter().filter(is_spent).filter_map(Item::reference).collect();
    for item in &mut module.items {
        if let Item::Resource(resource) = item {
            read.extend(strip_resource(scope, resource));
        }
    }
    workstation::loosen_outputs(scope, module);
    workstation::remove_unread(module, &spent);
    workstation::leave_keys_to_nova(scope, module);
    read
}

fn strip_resource(scope: &mut Scope, resource: &mut Resource) -> Vec<Reference> {
    scope.span = resource.span;
    let works_outside = workstation::works_outside(resource);
    let work = (works_outside || !resource.provisioners.is_empty()).then(|| resource.expressions());
    let read = work.into_iter().flatten().flat_map(Expr::references).cloned().collect();
    if works_outside {
        workstation::report_work(scope, resource);
    }
    handling::strip_resource(scope, resource);
    if resource.lifecycle.create_before_destroy {
        scope.note(
            Code::Lifecycle,
            Span::NONE,
            "`create_before_destroy` is left out: Heat always replaces in that order",
        );
    }
    if resource.lifecycle.prevent_destroy {
        let loss = Diagnostic::loss(Code::Lifecycle, Span::NONE, "Heat cannot refuse to delete a resource");
        scope.report(loss.cure("remove `prevent_destroy`").stand_in(StandIn::RetainResources));
    }
    read
}
