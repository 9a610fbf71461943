//! Flavors, and the projects that may use a private one.

use super::{Structure, identity, parts};
use crate::catalog::nova::FLAVOR_ACCESS;
use crate::catalog::objects::PROJECT;
use crate::diagnostics::Span;
use crate::hot::lower::companions::Keys;
use crate::hot::lower::properties::{Given, Operand};
use crate::hot::lower::scope::Scope;
use crate::hot::lower::sequence::{Run, Segment};
use crate::hot::lower::table::Draft;
use crate::model::{Body, Comments, Expr, ExprKind, Function, HeatFunction};

pub const FLAVOR: Structure = Structure { build, ..Structure::NONE };

/// Heat ignores the `tenants` of a public flavor, and opens a private one that has none to the stack's own project.
fn build(scope: &mut Scope, draft: &mut Draft) {
    draft.write_rest(scope);
    let is_public = draft.resource.body.get("is_public").cloned().unwrap_or_else(Expr::gap).uncommented();
    let none = || Expr::list([]);
    let tenants = draft.take(scope, "tenants").unwrap_or_else(none).or_else(none());
    let comments = tenants.comments.clone();
    let tenants = tenants.uncommented();
    let is_empty = match tenants.as_list() {
        Some(tenants) => Expr::bool(tenants.is_empty()),
        None => tenants.clone().through(Function::Length).equals(Expr::integer(0)),
    };
    let value = Operand::Lowered(is_public.clone().choose(none(), tenants));
    let projects = Given { name: "tenants".to_owned(), value, schema: None, span: Span::NONE, comments };
    let project = |scope: &mut Scope, project| identity::id(scope, &PROJECT, project);
    draft.companions =
        parts::for_texts(scope, FLAVOR_ACCESS, &projects, &("flavor_id", draft.id()), "tenant_id", project);
    open_to_own_project(scope, draft, is_public.negated().and(is_empty));
}

fn open_to_own_project(scope: &mut Scope, draft: &mut Draft, condition: Expr) {
    if condition.as_bool() == Some(false) {
        return;
    }
    let project = ExprKind::Heat(HeatFunction::GetParam, vec![Expr::text("OS::project_id")]).into();
    let segment = Segment { condition, run: Run::One(Operand::Written(project)), comments: Comments::new() };
    let label = scope.names.claim(&format!("{}_own_project", scope.frame.label));
    let access = scope.companion(FLAVOR_ACCESS, &label, &segment, Keys::Content, |scope, project| {
        let mut body = Body::default();
        body.set("flavor_id", draft.id());
        body.set("tenant_id", scope.operand(project));
        body
    });
    draft.companions.push(access);
}
