//! Keystone's objects by id, by name, or as `name{domain}`.

use crate::catalog::Object;
use crate::catalog::keystone::{DEFAULT_DOMAIN, DOMAIN};
use crate::hot::lower::functions::Context;
use crate::hot::lower::scope::Scope;
use crate::model::{Expr, ExprKind, Function, Type, Value};

/// The id of the object that `value` gives, or null if `value` is null or empty.
pub fn optional_id(scope: &mut Scope, object: &'static Object, value: Expr) -> Expr {
    let ty = value.ty().non_null().clone();
    if ty == Type::Id {
        return value;
    }
    let is_set = scope.is_set(&value);
    if is_set.as_bool() == Some(false) {
        return Expr::null();
    }
    let id = scope.guarded(is_set.clone(), |scope| id(scope, object, value.typed(ty)));
    is_set.choose(id, Expr::null())
}

/// A written name never means a resource of the template: names repeat across domains, and Heat checks that the
/// object exists before it builds anything.
pub fn id(scope: &mut Scope, object: &'static Object, value: Expr) -> Expr {
    let id_of = |found: Expr| found.attribute("id").typed(Type::Id);
    if matches!(&value.kind, ExprKind::Attribute(_, name) if name == "name")
        && let Some(built) = scope.built_here(object, &value)
    {
        return id_of(built);
    }
    let is_domain = *object == DOMAIN;
    let is_default = if is_domain && value.ty() != Type::Id {
        value.clone().equals(Expr::text(DEFAULT_DOMAIN))
    } else {
        Expr::bool(false)
    };
    let is_id = is_default.or(scope.is_id(object, &value));
    if is_id.as_bool() == Some(true) {
        return value;
    }
    let (name, domain) = if is_domain { (value.clone(), Expr::null()) } else { split(scope, &value) };
    let found = scope.guarded(is_id.clone().negated(), |scope| {
        let label = scope.lookup_label(&name);
        let filter = if is_domain {
            ("is_domain", Expr::bool(true))
        } else {
            ("domain_id", optional_id(scope, &DOMAIN, domain))
        };
        scope.lookup(object.resource, &label, vec![("name", name), filter])
    });
    is_id.choose(value, id_of(found)).typed(Type::Id)
}

fn split_text(text: &str) -> Option<(&str, &str)> {
    text.strip_suffix('}')?.split_once('{')
}

/// The name and the domain of `name{domain}`. A computed value is split only if it is seen to have that form; an
/// unforeseen one matches no name, and stops the plan.
fn split(scope: &mut Scope, value: &Expr) -> (Expr, Expr) {
    if let Some((name, domain)) = value.as_text().and_then(split_text) {
        return (Expr::text(name), Expr::text(domain));
    }
    if let ExprKind::Template(parts) = &value.kind
        && let Some((last, start)) = parts.split_last()
        && let Some((end, domain)) = last.as_text().and_then(split_text)
    {
        return (Expr::template(start.iter().cloned().chain([Expr::text(end)])), Expr::text(domain));
    }
    let is_qualified = |known: &Value| matches!(known, Value::Text(text) if split_text(text).is_some());
    let ends_in_brace = matches!(&value.kind, ExprKind::Template(parts)
        if parts.last().and_then(Expr::as_text).is_some_and(|text| text.ends_with('}')));
    if !ends_in_brace && !scope.known_values(value).iter().any(is_qualified) {
        return (value.clone(), Expr::null());
    }
    let name = Expr::call(Function::Split, [Expr::text("{"), value.clone()]).index(Expr::integer(0));
    let domain = Expr::call(Function::Regex, [Expr::text("[{](.+)[}]$"), value.clone()]).index(Expr::integer(0));
    let label = format!("{}_domain", scope.lookup_label(value));
    (name.typed(Type::Text), scope.share(&label, domain.try_or(Expr::null()).typed(Type::Text.or_null())))
}
