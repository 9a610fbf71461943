//! `try` and `can`. Neither Heat nor yaql catches a failure, so a test stands before the value.

use super::facts::{self, Kind, choice, is_there, kind};
use super::loops::as_completion;
use crate::model::{BinaryOp, Expr, ExprKind, Function as F, Reference, Type};

const NUMBER: &str = r"^[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?$";

/// The first of the alternatives that has a value.
pub fn first_success(alternatives: &[Expr]) -> Option<Expr> {
    let (first, rest) = alternatives.split_first()?;
    let test = match rest {
        [] => return Some(first.clone()),
        // A path in `get_attr` that misses gives null by itself.
        [null] if null.is_null() && is_attribute_path(first) => has_instance(first)?,
        _ => succeeds(first)?,
    };
    if test.as_bool() == Some(true) {
        Some(first.clone())
    } else {
        Some(choice(test, first.clone(), first_success(rest)?))
    }
}

/// The test that Terraform evaluates the expression without a failure. It holds `can` only round a single `regex` or
/// a single step into a value of unknown type.
pub fn succeeds(expr: &Expr) -> Option<Expr> {
    let all = |parts: Vec<&Expr>, test: fn(&Expr) -> Option<Expr>| {
        parts.into_iter().try_fold(Expr::bool(true), |all, part| Some(all.and(test(part)?)))
    };
    Some(match &expr.kind {
        _ if is_attribute_path(expr) && has_optional_step(expr) => has_instance(expr)?.and(is_there(expr)),
        _ if is_attribute_path(expr) => has_instance(expr)?,
        ExprKind::Attribute(base, name) => succeeds(base)?.and(has(base, &Expr::text(name))),
        ExprKind::Index(base, key) => succeeds(base)?.and(is_scalar(key)?).and(has(base, key)),
        ExprKind::Conditional(test, then, otherwise) => {
            is_scalar(test)?.and(Expr::clone(test).choose(succeeds(then)?, succeeds(otherwise)?))
        }
        ExprKind::Template(_)
        | ExprKind::Call(F::Lower | F::Upper | F::TrimSpace | F::Split | F::StartsWith | F::EndsWith | F::Chomp, _) => {
            all(expr.parts(), is_scalar)?
        }
        ExprKind::Call(F::Regex, given) => all(given.iter().collect(), is_scalar)?.and(expr.clone().through(F::Can)),
        ExprKind::Call(F::Can, _) => Expr::bool(true),
        ExprKind::Call(function, given) => call_succeeds(*function, given)?,
        ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, ..) | ExprKind::List(_) | ExprKind::Map(_) => {
            all(expr.parts(), succeeds)?
        }
        ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, ..) | ExprKind::Gap => return None,
        ExprKind::Binary(..) | ExprKind::Unary(..) => all(expr.parts(), |operand| {
            is_scalar(operand).filter(|_| matches!(kind(operand), Kind::Number | Kind::Bool))
        })?,
        ExprKind::For(each) if as_completion(expr).is_some() && succeeds(&each.value)?.as_bool()? => {
            is_set(&each.source)?
        }
        _ if expr.parts().is_empty() => Expr::bool(true),
        _ => return None,
    })
}

fn call_succeeds(function: F, given: &[Expr]) -> Option<Expr> {
    let is_filled = |list: &Expr| list.clone().through(F::Length).binary(BinaryOp::Greater, Expr::integer(0));
    Some(match (function, given) {
        (F::Try, _) => given.iter().try_fold(Expr::bool(false), |any, each| Some(any.or(succeeds(each)?)))?,
        (F::ToString, [value]) if !kind(value).is_collection() && kind(value) != Kind::Unknown => succeeds(value)?,
        (F::ToNumber, [value]) if kind(value) == Kind::Number => succeeds(value)?,
        (F::ToNumber, [text]) if text.ty().is_text() => {
            succeeds(&Expr::call(F::Regex, [Expr::text(NUMBER), text.clone()]))?
        }
        (F::Length | F::ToList | F::ToSet, [value]) if kind(value) == Kind::List => is_set(value)?,
        (F::Length | F::Keys | F::Values, [value]) if kind(value) == Kind::Map => is_set(value)?,
        (F::Length, [text]) if kind(text) == Kind::Text => is_set(text)?,
        (F::Lookup, [map, key]) => succeeds(&map.clone().index(key.clone()))?,
        (F::Lookup, [map, key, default]) if kind(map) == Kind::Map => {
            is_set(map)?.and(is_scalar(key)?).and(succeeds(default)?)
        }
        (F::Element, [list, position]) if kind(list) == Kind::List => {
            is_set(list)?.and(is_scalar(position)?).and(is_filled(list))
        }
        _ => return None,
    })
}

/// Whether it has a value other than null.
fn is_set(expr: &Expr) -> Option<Expr> {
    Some(succeeds(expr)?.and(expr.clone().differs(Expr::null())))
}

/// Whether it has a value that Terraform can make text of.
fn is_scalar(expr: &Expr) -> Option<Expr> {
    match kind(expr) {
        Kind::List | Kind::Map => Some(Expr::bool(false)),
        Kind::Unknown if !facts::is_text(expr) => {
            Some(is_set(expr)?.and(expr.clone().through(F::ToString).through(F::Can)))
        }
        _ => is_set(expr),
    }
}

/// Whether a value that is there has this key or position.
fn has(base: &Expr, key: &Expr) -> Expr {
    let base = as_completion(base).map_or(base, |each| &each.source);
    let is_not_null = base.clone().differs(Expr::null());
    match (base.ty().non_null(), key.as_text()) {
        (Type::Object(fields), Some(name)) => is_not_null.and(Expr::bool(fields.contains_key(name))),
        (Type::List(_) | Type::Tuple(_), _) if kind(key) == Kind::Number => is_not_null.and(has_position(base, key)),
        (Type::Null, _) => Expr::bool(false),
        _ => Expr::from(ExprKind::Index(Box::new(base.clone()), Box::new(key.clone()))).through(F::Can),
    }
}

fn has_position(list: &Expr, position: &Expr) -> Expr {
    let is_natural = if facts::is_natural(position) {
        Expr::bool(true)
    } else {
        position.clone().binary(BinaryOp::GreaterOrEqual, Expr::integer(0))
    };
    is_natural.and(list.clone().through(F::Length).binary(BinaryOp::Greater, position.clone()))
}

fn is_attribute_path(expr: &Expr) -> bool {
    expr.root_reference().is_some_and(Reference::is_built)
}

/// Whether a path goes to an item of an attribute, which may not be there.
fn has_optional_step(path: &Expr) -> bool {
    match &path.kind {
        ExprKind::Index(base, _) => base.as_reference().is_none(),
        ExprKind::Attribute(base, _) => has_optional_step(base) || is_inside_output(base),
        _ => false,
    }
}

fn is_inside_output(base: &Expr) -> bool {
    matches!(base.kind, ExprKind::Attribute(..)) && matches!(base.root_reference(), Some(Reference::Module(_)))
}

/// Whether the instance that a path starts from exists.
fn has_instance(path: &Expr) -> Option<Expr> {
    match &path.kind {
        ExprKind::Index(all, key) if all.as_reference().is_some() => Some(is_scalar(key)?.and(match kind(key) {
            Kind::Text => Expr::call(F::Contains, [Expr::clone(all).through(F::Keys), Expr::clone(key)]),
            _ => has_position(all, key),
        })),
        ExprKind::Index(base, _) | ExprKind::Attribute(base, _) | ExprKind::Splat(base, _) => has_instance(base),
        // A resource with `enabled` is null while it is switched off.
        _ if matches!(path.ty(), Type::Nullable(_)) => Some(is_there(path)),
        _ => Some(Expr::bool(true)),
    }
}
