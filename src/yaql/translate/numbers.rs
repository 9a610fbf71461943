//! Arithmetic. Python tells integers from floats and Terraform does not, so the difference is worked out from the tree.

use super::Translator;
use super::logic::{describe, is_text};
use crate::model::{BinaryOp, Expr, ExprKind, For, Function, Number, Reference, Type, UnaryOp};
use crate::yaql::syntax::Order;
use crate::yaql::{Outcome, unsupported};

/// Whether an operation that takes only numbers may be given this value.
pub fn may_be_number(value: &Expr) -> bool {
    matches!(value.ty().non_null(), Type::Number | Type::Any)
}

pub fn negate(number: Expr) -> Expr {
    match number.kind {
        ExprKind::Number(Number::Integer(integer)) => Expr::integer(integer.saturating_neg()),
        ExprKind::Number(Number::Float(float)) => ExprKind::Number(Number::Float(-float)).into(),
        _ => ExprKind::Unary(UnaryOp::Negate, Box::new(number)).into(),
    }
}

pub fn is_natural(number: &Expr) -> bool {
    matches!(number.kind, ExprKind::Call(Function::Length, _)) || number.as_integer().is_some_and(|n| n >= 0)
}

pub fn is_negative(number: Expr) -> Expr {
    match number.as_integer() {
        Some(integer) => Expr::bool(integer < 0),
        None if is_natural(&number) => Expr::bool(false),
        None => number.binary(BinaryOp::Less, Expr::integer(0)),
    }
}

/// Python rounds a fraction such as 0.7 to 64 bits and Terraform to 512, so `int(10 * 0.7)` may differ by one.
pub fn is_rounded(number: &Expr) -> bool {
    matches!(number.kind, ExprKind::Number(Number::Float(float)) if (float * 1024.0).fract() != 0.0)
}

fn has_no_fraction(number: &Expr) -> Expr {
    number.clone().through(Function::Floor).equals(number.clone())
}

/// The remainder with the sign of the divisor, where Terraform's has that of the dividend.
pub fn modulo(left: Expr, right: Expr) -> Expr {
    let is_plain = is_natural(&left) && is_natural(&right);
    let remainder = left.binary(BinaryOp::Remainder, right.clone());
    if is_plain { remainder } else { remainder.binary(BinaryOp::Add, right.clone()).binary(BinaryOp::Remainder, right) }
}

/// Null comes before every number.
pub fn order(order: Order, left: Expr, right: Expr) -> Outcome<Expr> {
    use std::cmp::Ordering::{Greater, Less};
    let (left_type, right_type) = (left.ty(), right.ty());
    let (nullable, if_null) = match (&left_type, &right_type) {
        (Type::Number, _) if may_be_number(&right) => (right.clone(), Greater),
        (_, Type::Number) if may_be_number(&left) => (left.clone(), Less),
        _ => return unsupported(format!("the order of {} and {}", describe(&left_type), describe(&right_type))),
    };
    let operator = match order {
        Order::Less => BinaryOp::Less,
        Order::LessOrEqual => BinaryOp::LessOrEqual,
        Order::Greater => BinaryOp::Greater,
        Order::GreaterOrEqual => BinaryOp::GreaterOrEqual,
    };
    Ok(nullable.equals(Expr::null()).choose(Expr::bool(order.holds(if_null)), left.binary(operator, right)))
}

impl Translator<'_> {
    /// Whether every number in the value is as it was given, and so is an integer unless it has a fraction.
    fn is_given(&self, value: &Expr) -> bool {
        use BinaryOp::{Add, Divide, Multiply, Remainder, Subtract};
        match &value.kind {
            ExprKind::Number(Number::Float(float)) => float.fract() != 0.0,
            // Adding an integer keeps a fraction.
            ExprKind::Binary(Add | Subtract, left, right) if self.is_always_integer(right) => self.is_given(left),
            ExprKind::Binary(Add | Subtract | Multiply | Divide | Remainder, ..) | ExprKind::Call(Function::Sum, _) => {
                self.is_always_integer(value)
            }
            ExprKind::Reference(Reference::Bound(name)) => self.loops.get(name).is_none_or(|items| items.are_given),
            _ => value.parts().into_iter().all(|part| self.is_given(part)),
        }
    }

    fn is_always_integer(&self, number: &Expr) -> bool {
        match &number.kind {
            ExprKind::Number(number) => matches!(number, Number::Integer(_)),
            ExprKind::Call(
                Function::Ceil | Function::Floor | Function::Index | Function::Length | Function::ParseInt,
                _,
            ) => true,
            ExprKind::Call(Function::Sum, parts) | ExprKind::SpreadCall(Function::Min | Function::Max, parts) => {
                parts.iter().all(|list| self.has_only_integers(list))
            }
            ExprKind::Binary(BinaryOp::Divide, ..) => false,
            ExprKind::Binary(..)
            | ExprKind::Unary(..)
            | ExprKind::Call(Function::Abs | Function::Min | Function::Max, _) => {
                number.parts().into_iter().all(|part| self.is_always_integer(part))
            }
            ExprKind::Conditional(_, then, otherwise) => {
                self.is_always_integer(then) && self.is_always_integer(otherwise)
            }
            ExprKind::Reference(Reference::Bound(name)) => self.loops.get(name).is_some_and(|items| items.are_integers),
            _ => false,
        }
    }

    fn has_only_integers(&self, list: &Expr) -> bool {
        match &list.kind {
            ExprKind::Call(Function::Range, _) => true,
            ExprKind::Call(Function::Concat, lists) => lists.iter().all(|list| self.has_only_integers(list)),
            ExprKind::List(items) => items.iter().all(|item| self.is_always_integer(item)),
            ExprKind::For(each) => self.is_always_integer(&each.value),
            _ => false,
        }
    }

    /// Names a variable for the items of `list`, and remembers what is known of them.
    pub(super) fn loop_variable(&mut self, list: &Expr) -> String {
        let name = (self.variable)("item");
        let items = LoopItems { are_given: self.is_given(list), are_integers: self.has_only_integers(list) };
        self.loops.insert(name.clone(), items);
        name
    }

    /// The test that Heat holds this number as an integer.
    fn is_integer(&mut self, number: &Expr) -> Outcome<Expr> {
        Ok(match &number.kind {
            _ if self.is_always_integer(number) => Expr::bool(true),
            ExprKind::Number(_) | ExprKind::Binary(BinaryOp::Divide, ..) => Expr::bool(false),
            ExprKind::Binary(_, left, right) => self.is_integer(left)?.and(self.is_integer(right)?),
            ExprKind::Unary(_, inner) => self.is_integer(inner)?,
            _ if self.is_given(number) => has_no_fraction(number),
            ExprKind::Conditional(test, then, otherwise) => {
                Expr::clone(test).choose(self.is_integer(then)?, self.is_integer(otherwise)?)
            }
            ExprKind::Call(Function::Sum, lists) if lists.iter().all(|list| self.is_given(list)) => {
                let list = lists.first().cloned().unwrap_or_else(Expr::null);
                let name = self.loop_variable(&list);
                Expr::from(For::list(&name, list, has_no_fraction(&Expr::bound(&name, Type::Number))))
                    .through(Function::AllTrue)
            }
            _ => return unsupported("a computed number that may be an integer or a float; wrap it in `int()`"),
        })
    }

    /// Rounds down where both sides are integers.
    pub(super) fn divide(&mut self, left: Expr, right: Expr) -> Outcome<Expr> {
        let are_integers = self.is_integer(&left)?.and(self.is_integer(&right)?);
        let quotient = left.binary(BinaryOp::Divide, right);
        Ok(are_integers.choose(quotient.clone().through(Function::Floor), quotient))
    }

    /// `int(value)`, which rounds towards zero.
    pub(super) fn integer(&self, value: Expr) -> Outcome<Expr> {
        let is_null = value.clone().equals(Expr::null());
        let truncated = |number: Expr| {
            is_negative(number.clone()).choose(number.clone().through(Function::Ceil), number.through(Function::Floor))
        };
        let integer = match value.ty().non_null() {
            Type::Number if self.is_always_integer(&value) => value,
            Type::Number => truncated(value),
            Type::Bool => value.choose(Expr::integer(1), Expr::integer(0)),
            ty if is_text(ty) => {
                Expr::call(Function::ParseInt, [value.through(Function::TrimSpace), Expr::integer(10)])
            }
            Type::Any => {
                let bit = value.clone().choose(Expr::integer(1), Expr::integer(0));
                truncated(value.through(Function::ToNumber).try_or(bit))
            }
            ty => return unsupported(format!("`int` of {}", describe(ty))),
        };
        Ok(is_null.choose(Expr::integer(0), integer))
    }

    /// `str(value)`.
    pub(super) fn text(&mut self, value: Expr) -> Outcome<Expr> {
        let is_null = value.clone().equals(Expr::null());
        let text = match value.ty().non_null() {
            ty if is_text(ty) || *ty == Type::Null => value,
            Type::Bool => value.through(Function::ToString),
            Type::Number | Type::Any if self.is_given(&value) => value.through(Function::ToString),
            Type::Number => match self.is_integer(&value)? {
                is_integer if is_integer.as_bool() == Some(false) => return unsupported("`str` of a computed float"),
                is_integer => {
                    let is_complete = is_integer.or(has_no_fraction(&value).negated());
                    Expr::template([value, is_complete.choose(Expr::text(""), Expr::text(".0"))])
                }
            },
            ty => return unsupported(format!("`str` of {}", describe(ty))),
        };
        Ok(is_null.choose(Expr::text("null"), text).typed(Type::Text))
    }
}

/// What holds of every value of a `for` variable.
pub struct LoopItems {
    are_given: bool,
    are_integers: bool,
}
