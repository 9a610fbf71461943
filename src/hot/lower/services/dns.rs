//! Record sets, whose name may be relative to their zone in Heat and must be whole in the provider.

use super::Structure;
use crate::catalog::designate::ZONE;
use crate::diagnostics::{Code, Diagnostic};
use crate::hot::lower::name_or_id::Wanted;
use crate::hot::lower::scope::Scope;
use crate::hot::lower::table::Draft;
use crate::model::{Expr, ExprKind, Function, Value};

pub const RECORD_SET: Structure = Structure { build, ..Structure::NONE };

fn build(scope: &mut Scope, draft: &mut Draft) {
    let zone = draft.take(scope, "zone").unwrap_or_else(Expr::gap);
    draft.set("zone_id", scope.resolve(&ZONE, Wanted::Id, zone.clone()));
    let given = draft.take(scope, "name").map_or_else(Expr::null, |name| scope.unless_empty(name));
    let comments = given.comments.clone();
    let name = if given.is_null() || given.ty().may_be_null() { given.or_else(scope.generated_name()) } else { given };
    let whole = whole_name(scope, name.uncommented(), zone.uncommented());
    draft.set("name", whole.commented(comments));
}

fn whole_name(scope: &mut Scope, name: Expr, zone: Expr) -> Expr {
    let is_whole = ends_in_dot(&name);
    if is_whole.as_bool() == Some(true) {
        return name;
    }
    let is_zone_named = scope.built_here(&ZONE, &zone).is_some() || scope.is_id(&ZONE, &zone).as_bool() == Some(false);
    if !is_zone_named && !scope.known_values(&is_whole).contains(&Value::Bool(false)) {
        let cause = "the provider cannot find the name of a zone by its id, to complete a relative name";
        let loss =
            Diagnostic::loss(Code::NameOrId, name.span, cause).cure("write the whole name, with a dot at its end");
        scope.insist(is_whole, "Must be a whole name, with a dot at its end.", loss);
        return name;
    }
    let zone_name = scope.guarded(is_whole.clone().negated(), |scope| scope.resolve(&ZONE, Wanted::Name, zone));
    is_whole.choose(name.clone(), Expr::template([name, Expr::text("."), zone_name]))
}

fn ends_in_dot(name: &Expr) -> Expr {
    let end = if let ExprKind::Template(parts) = &name.kind { parts.last().unwrap_or(name) } else { name };
    match end.as_text() {
        Some(text) => Expr::bool(text.ends_with('.')),
        None => Expr::call(Function::EndsWith, [name.clone(), Expr::text(".")]),
    }
}
