//! `OS::Heat::Value`, `OS::Heat::TestResource` and `OS::Heat::None`, and the local in which a value or a config is kept.

use crate::diagnostics::{Code, Diagnostic};
use crate::hot::lower::instances::Instances;
use crate::hot::lower::resource::{Computed, Subject};
use crate::hot::lower::scope::Scope;
use crate::hot::schema::ResourceType;
use crate::hot::template::Definition;
use crate::model::{Comments, Expr};

pub fn lower(scope: &mut Scope, ty: &'static ResourceType, definition: &Definition) -> Subject {
    let mut properties = scope.properties_of(ty, definition);
    // Heat checks the value against the type, and gives it back as it was.
    properties.take_given(scope, "type");
    let value = properties.take_config(scope, "value").unwrap_or_else(Expr::null);
    properties.finish(scope);
    scope.refuse_buried_config(&value);
    let inexact = std::mem::take(&mut scope.frame.inexact);
    Subject::Computed(Computed { id: None, attribute: "value", value: keep(scope, value), inexact })
}

/// It builds nothing, and gives its value back. What makes it slow or fail has no counterpart.
pub fn test_resource(scope: &mut Scope, ty: &'static ResourceType, definition: &Definition) -> Subject {
    let mut properties = scope.properties_of(ty, definition);
    let value = properties.take(scope, "value").unwrap_or_else(Expr::null).or_else(Expr::text("test_string"));
    properties.finish(scope);
    Subject::Computed(Computed { id: None, attribute: "output", value: keep(scope, value), inexact: Vec::new() })
}

pub fn none(scope: &mut Scope, ty: &'static ResourceType, definition: &Definition) -> Subject {
    let written = &definition.type_name;
    if written.value != ty.name {
        let cause =
            format!("`{}` is left out, since the registry maps {} to {}", scope.frame.name, written.value, ty.name);
        scope.report(Diagnostic::note(Code::Handling, written.span, cause));
    }
    Subject::Nothing
}

/// Puts each instance's value into a local with the resource's label, and refers to that of the instance in hand.
pub fn keep(scope: &mut Scope, mut value: Expr) -> Expr {
    let comments: Comments = std::mem::take(&mut value.comments);
    let (ty, instances) = (value.ty(), scope.frame.instances.clone());
    let all = match &instances {
        Instances::One => value,
        Instances::When(condition) => condition.clone().choose(value, Expr::null()),
        Instances::Counted(_) => instances.list(value),
        Instances::Named(_) => instances.map(value),
    };
    let local = scope.define(&scope.frame.label.clone(), all, comments);
    instances.key().into_iter().fold(local, Expr::index).typed(ty)
}
