//! What an expression's tree tells about its value.

use crate::model::{
    BinaryOp, Expr, ExprKind, For, Function as F, HeatFunction as Heat, Number, Reference, Type, UnaryOp,
};
pub use crate::raising::checks::{arguments, only_argument};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    Number,
    Bool,
    /// Also a set, which travels as a sorted list.
    List,
    Map,
    Unknown,
}

impl Kind {
    /// The kind of all the type's values but null.
    pub fn of(ty: &Type) -> Self {
        match ty {
            Type::Text | Type::Id | Type::Config => Self::Text,
            Type::Number => Self::Number,
            Type::Bool => Self::Bool,
            Type::List(_) | Type::Set(_) | Type::Tuple(_) => Self::List,
            Type::Map(_) | Type::Object(_) => Self::Map,
            Type::Nullable(inner) => Self::of(inner),
            Type::Any | Type::Null => Self::Unknown,
        }
    }

    pub fn is_collection(self) -> bool {
        matches!(self, Self::List | Self::Map)
    }
}

pub fn kind(expr: &Expr) -> Kind {
    Kind::of(&expr.ty())
}

pub fn item_kind(collection: &Expr) -> Kind {
    Kind::of(&collection.ty().item())
}

pub fn as_loop(expr: &Expr) -> Option<&For> {
    if let ExprKind::For(each) = &expr.kind { Some(each) } else { None }
}

/// The arguments, if this is a call of that function.
pub fn is_set(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Call(F::ToSet | F::SetUnion | F::SetIntersection | F::SetSubtract | F::FileSet, _) => true,
        ExprKind::Conditional(_, then, otherwise) if is_set(then) && is_set(otherwise) => true,
        _ => matches!(expr.ty().non_null(), Type::Set(_)),
    }
}

/// A resource in the model's form, or in HOT's if the context has put that in its place beforehand.
fn names_resource(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Heat(Heat::GetAttr | Heat::GetResource, _))
        || expr.as_reference().is_some_and(Reference::is_built)
}

pub fn reads_resources(expr: &Expr) -> bool {
    expr.descendants().any(names_resource)
}

/// Whether it is a call of Heat's that stands for an expansion, and whose arguments are still the model's.
pub fn awaits_arguments(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Heat(Heat::GetParam, path) => path.first().is_some_and(|input| input.as_text().is_none()),
        ExprKind::Heat(function, _) => {
            !matches!(function, Heat::GetAttr | Heat::GetResource | Heat::If | Heat::Condition)
        }
        _ => false,
    }
}

/// Whether it is text, or null. An attribute of unknown type counts, since the context types the others.
pub fn is_text(expr: &Expr) -> bool {
    kind(expr) == Kind::Text || expr.is_null() || expr.ty() == Type::Any && is_attribute(expr)
}

pub fn has_text_items(list: &Expr) -> bool {
    match list.as_list() {
        Some(items) => items.iter().all(is_text),
        None => item_kind(list) == Kind::Text || list.ty().item() == Type::Any && is_attribute(list),
    }
}

fn is_attribute(expr: &Expr) -> bool {
    matches!(expr.root_reference(), Some(Reference::Resource(_)))
        || matches!(expr.kind, ExprKind::Heat(Heat::GetResource, _))
}

/// `expr != null`, which the constructors would drop if the type rules null out.
pub fn is_there(expr: &Expr) -> Expr {
    expr.clone().binary(BinaryOp::NotEqual, Expr::null())
}

/// A choice that is made of parts of known types, and so converts nothing.
pub fn choice(test: Expr, then: Expr, otherwise: Expr) -> Expr {
    match test.as_bool() {
        Some(true) => then,
        Some(false) => otherwise,
        None => ExprKind::Conditional(Box::new(test), Box::new(then), Box::new(otherwise)).into(),
    }
}

/// The value and its fallback, if this is `value == null ? fallback : value` in either order.
pub fn fallback(expr: &Expr) -> Option<(&Expr, &Expr)> {
    let ExprKind::Conditional(test, then, otherwise) = &expr.kind else { return None };
    match &test.kind {
        ExprKind::Binary(BinaryOp::Equal, value, null) if null.is_null() && value == otherwise => {
            Some((otherwise, then))
        }
        ExprKind::Binary(BinaryOp::NotEqual, value, null) if null.is_null() && value == then => Some((then, otherwise)),
        _ => None,
    }
}

pub fn is_rounded(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Number(Number::Decimal(_)))
}

/// Whether it is an integer that is not negative.
pub fn is_natural(number: &Expr) -> bool {
    match &number.kind {
        ExprKind::Call(F::Length | F::Index, _) | ExprKind::Reference(Reference::CountIndex) => true,
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Multiply | BinaryOp::Remainder, left, right) => {
            is_natural(left) && is_natural(right)
        }
        _ => number.as_integer().is_some_and(|integer| integer >= 0),
    }
}

fn is_integer(number: &Expr) -> bool {
    match &number.kind {
        ExprKind::Call(F::Floor | F::Ceil | F::ParseInt, _) => true,
        ExprKind::Binary(BinaryOp::Divide, ..) => false,
        ExprKind::Binary(..) | ExprKind::Unary(..) => number.parts().into_iter().all(is_integer),
        _ => is_natural(number) || number.as_integer().is_some(),
    }
}

/// Whether Python holds the number as an integer whenever it is whole, so that it writes `2` and not `2.0`.
pub fn keeps_form(number: &Expr) -> bool {
    match &number.kind {
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, left, right) => {
            is_integer(left) && keeps_form(right) || keeps_form(left) && is_integer(right)
        }
        ExprKind::Binary(BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::Remainder, ..) => is_integer(number),
        ExprKind::Unary(UnaryOp::Negate, inner) => keeps_form(inner),
        ExprKind::Conditional(_, then, otherwise) => keeps_form(then) && keeps_form(otherwise),
        _ => true,
    }
}
