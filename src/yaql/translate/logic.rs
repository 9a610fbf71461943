//! Python's truth, equality and choice, written so that Terraform converts nothing.

use crate::model::{BinaryOp, Expr, ExprKind, For, Function, Presence, Type};
use crate::yaql::{Outcome, unsupported};

/// A config is left out: in Heat its value is an id.
pub fn is_text(ty: &Type) -> bool {
    matches!(ty, Type::Text | Type::Id)
}

pub fn describe(ty: &Type) -> &'static str {
    match ty {
        Type::Any => "a value of unknown type",
        Type::Null => "null",
        Type::Nullable(_) => "a value that may be null",
        Type::Bool => "a boolean",
        Type::Number => "a number",
        Type::Text | Type::Id => "text",
        Type::Config => "the id of a software config",
        Type::List(item) if **item == Type::Any => "a list of items of unknown type",
        Type::List(_) | Type::Set(_) | Type::Tuple(_) => "a list",
        Type::Map(_) | Type::Object(_) => "a map",
    }
}

/// Whether the type, or the type of any part of it, is one that `wanted` accepts.
pub fn holds(ty: &Type, wanted: fn(&Type) -> bool) -> bool {
    wanted(ty)
        || match ty {
            Type::List(inner) | Type::Map(inner) | Type::Nullable(inner) => holds(inner, wanted),
            Type::Object(fields) => fields.values().any(|field| holds(&field.ty, wanted)),
            _ => false,
        }
}

/// Terraform adds the fields that were left out, so such an object differs from Heat's map.
pub fn has_optional_fields(ty: &Type) -> bool {
    matches!(ty, Type::Object(fields) if fields.values().any(|field| field.presence != Presence::Required))
}

/// Whether Terraform can bring both to one type without changing either.
pub fn are_alike(left: &Type, right: &Type) -> bool {
    *left == Type::Null || *right == Type::Null || !holds(&left.join(right), |ty| *ty == Type::Any)
}

pub fn length(collection: Expr) -> Expr {
    match collection.as_list() {
        Some(items) => Expr::integer(items.len() as i128),
        None => collection.through(Function::Length),
    }
}

pub fn truth(value: Expr) -> Outcome<Expr> {
    Ok(match value.ty() {
        Type::Null => Expr::bool(false),
        Type::Bool => value,
        Type::Number => value.differs(Expr::integer(0)),
        Type::Text | Type::Id | Type::Config => value.differs(Expr::text("")),
        ty if has_optional_fields(&ty) => return unsupported("the truth of a map with optional keys"),
        Type::List(_) | Type::Set(_) | Type::Tuple(_) | Type::Map(_) | Type::Object(_) => {
            length(value).binary(BinaryOp::Greater, Expr::integer(0))
        }
        Type::Nullable(inner) if *inner == Type::Bool => value.equals(Expr::bool(true)),
        Type::Nullable(inner) => {
            let is_set = value.clone().differs(Expr::null());
            let is_true = truth(value.typed(Type::clone(&inner)))?;
            if is_text(&inner) { is_set.and(is_true) } else { is_set.choose(is_true, Expr::bool(false)) }
        }
        Type::Any => {
            let false_values = Expr::list(["null", "false", "0", "\"\"", "[]", "{}"].map(Expr::text));
            Expr::call(Function::Contains, [false_values, value.through(Function::JsonEncode)]).negated()
        }
    })
}

/// Whether Terraform's `==` is Python's, in which `true` equals 1 and collections compare by content.
pub fn compares_plainly(left: &Type, right: &Type) -> bool {
    let is_plain = |ty: &Type| *ty == Type::Null || is_text(ty.non_null());
    let is_shared = left.non_null() == right.non_null() && matches!(left.non_null(), Type::Number | Type::Bool);
    is_plain(left) || is_plain(right) || is_shared
}

pub fn equal(left: Expr, right: Expr) -> Outcome<Expr> {
    let (left_type, right_type) = (left.ty(), right.ty());
    if compares_plainly(&left_type, &right_type) {
        return Ok(left.equals(right));
    }
    if left.literal().is_some() && right.literal().is_none() {
        return equal(right, left);
    }
    let is_empty = right.as_list().is_some_and(<[_]>::is_empty) || right.as_map().is_some_and(<[_]>::is_empty);
    let has_numbers = holds(&right_type, |ty| matches!(ty, Type::Any | Type::Number | Type::Bool));
    match right.as_bool().map(i128::from).or(right.as_integer()) {
        Some(bit @ (0 | 1)) => Ok(left.clone().equals(Expr::integer(bit)).or(left.equals(Expr::bool(bit == 1)))),
        _ if matches!(right.kind, ExprKind::Number(_)) => Ok(left.equals(right)),
        _ if (is_empty || !has_numbers || are_alike(&left_type, &right_type))
            && !holds(&left_type, has_optional_fields)
            && !holds(&right_type, has_optional_fields) =>
        {
            Ok(left.through(Function::JsonEncode).equals(right.through(Function::JsonEncode)))
        }
        _ => unsupported(format!("`=` between {} and {}", describe(&left_type), describe(&right_type))),
    }
}

/// Whether Terraform evaluates this without an error, whatever the inputs.
pub fn cannot_fail(expr: &Expr) -> bool {
    use Function as F;
    let parts_are_set = || expr.parts().iter().all(|part| !part.ty().may_be_null());
    let itself = match &expr.kind {
        ExprKind::Reference(_) | ExprKind::List(_) | ExprKind::Map(_) | ExprKind::Call(F::JsonEncode, _) => true,
        ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, ..) => true,
        ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, ..) | ExprKind::Index(..) => false,
        ExprKind::Attribute(base, name) => matches!(base.ty(), Type::Object(fields) if fields.contains_key(name)),
        ExprKind::Call(function, _) => {
            [F::Contains, F::EndsWith, F::Keys, F::Length, F::Lower, F::StartsWith, F::StrContains, F::Upper]
                .contains(function)
                && parts_are_set()
        }
        ExprKind::Binary(..) | ExprKind::Unary(..) | ExprKind::Template(_) => parts_are_set(),
        _ => expr.parts().is_empty(),
    };
    itself && expr.parts().into_iter().all(cannot_fail)
}

/// Before Terraform 1.12, `&&` and `||` evaluate both sides.
pub fn both(left: Expr, right: Expr) -> Expr {
    if cannot_fail(&right) { left.and(right) } else { left.choose(right, Expr::bool(false)) }
}

pub fn either(left: Expr, right: Expr) -> Expr {
    if cannot_fail(&right) { left.or(right) } else { left.choose(Expr::bool(true), right) }
}

/// `test ? then : otherwise`, evaluating only the chosen branch and keeping its type.
pub fn choose(test: Expr, then: Expr, otherwise: Expr, variable: &mut dyn FnMut(&str) -> String) -> Expr {
    let is_empty_beside = |empty: &Expr, other: &Expr| {
        empty.as_list().is_some_and(<[_]>::is_empty)
            && matches!(other.ty().non_null(), Type::List(item) if are_alike(item, item))
    };
    if test.as_bool().is_some()
        || are_alike(&then.ty(), &otherwise.ty())
        || is_empty_beside(&then, &otherwise)
        || is_empty_beside(&otherwise, &then)
    {
        return test.choose(then, otherwise);
    }
    let ty = then.ty().join(&otherwise.ty());
    if cannot_fail(&then) && cannot_fail(&otherwise) {
        return Expr::list([then, otherwise]).index(test.choose(Expr::integer(0), Expr::integer(1))).typed(ty);
    }
    let mut only_if =
        |test, value| For::list(&variable("_"), Expr::list([Expr::integer(0)]), value).only_if(test).into();
    let first = only_if(test.clone(), then);
    let second = if cannot_fail(&otherwise) { Expr::list([otherwise]) } else { only_if(test.negated(), otherwise) };
    Expr::call(Function::Concat, [first, second]).index(Expr::integer(0)).typed(ty)
}
