//! Python's `==` and `in`.

use super::call::Call;
use super::kind::Kind;
use crate::eval::python;
use crate::model::{Expr, Function, Type};

pub(super) fn equal(left: Expr, right: Expr) -> Expr {
    match (left.literal(), right.literal()) {
        (Some(left), Some(right)) => Expr::bool(python::equal(&left, &right)),
        (Some(_), None) => equal(right, left),
        _ if right.is_null() => left.equals(right),
        _ => equal_by_kind(left, right),
    }
}

fn equal_by_kind(left: Expr, right: Expr) -> Expr {
    let is_empty = right.parts().is_empty() && right.literal().is_some();
    match (Kind::of(&left.ty()), Kind::of(&right.ty())) {
        (Some(Kind::Bool), Some(Kind::Bool)) if left.ty() == Type::Bool => match right.as_bool() {
            Some(true) => left,
            Some(false) => left.negated(),
            None => left.equals(right),
        },
        (Some(kind), Some(other)) if kind == other && kind.is_collection() && is_empty && !left.ty().may_be_null() => {
            left.through(Function::Length).equals(Expr::integer(0))
        }
        (None | Some(Kind::List), None | Some(Kind::List)) | (None | Some(Kind::Map), None | Some(Kind::Map)) => {
            // A list never equals a tuple, nor a map an object, whatever they hold.
            left.through(Function::JsonEncode).equals(right.through(Function::JsonEncode))
        }
        (None | Some(Kind::Number), Some(Kind::Bool)) => equal_to_boolean(left, right),
        (Some(Kind::Bool), None | Some(Kind::Number)) if right.literal().is_none() => equal_to_boolean(right, left),
        (None | Some(Kind::Bool), Some(Kind::Number)) => match right.as_integer() {
            Some(bit @ (0 | 1)) => equal(left, Expr::bool(bit == 1)),
            _ => left.equals(right),
        },
        _ => left.equals(right),
    }
}

/// In Python, true is 1 and false is 0.
fn equal_to_boolean(value: Expr, boolean: Expr) -> Expr {
    if boolean.ty().may_be_null() {
        return value.equals(boolean);
    }
    let as_number = value.clone().equals(boolean.clone().choose(Expr::integer(1), Expr::integer(0)));
    if value.ty() == Type::Any { value.equals(boolean).or(as_number) } else { as_number }
}

impl Call<'_> {
    pub fn contains(&mut self, value: Expr, sequence: Expr) -> Expr {
        if Kind::of(&sequence.ty()) == Some(Kind::Text) {
            return Expr::call(Function::StrContains, [sequence, self.expect(value, Kind::Text)]);
        }
        if sequence.ty() == Type::Any && value.ty().is_text() {
            let among = Expr::call(Function::Contains, [sequence.clone(), value.clone()]);
            return Kind::Text.test(&sequence).choose(Expr::call(Function::StrContains, [sequence, value]), among);
        }
        if sequence.ty() == Type::Any {
            self.restrict(Kind::List.test(&sequence), "a list to search", "search a string parameter for text");
            return self.is_among(value, sequence);
        }
        let list = self.expect(sequence, Kind::List);
        self.is_among(value, list)
    }

    pub fn is_among(&mut self, value: Expr, list: Expr) -> Expr {
        let (ty, items) = (value.ty(), list.ty().item());
        let is_plain = matches!(ty, Type::Number | Type::Bool) && Kind::of(&items) == Kind::of(&ty);
        if ty.is_text() || is_plain {
            return Expr::call(Function::Contains, [list, value]);
        }
        if let Some(items) = list.as_list() {
            return items.iter().fold(Expr::bool(false), |any, item| any.or(equal(value.clone(), item.clone())));
        }
        self.each("other", list, |_, other| equal(other, value)).through(Function::AnyTrue)
    }
}
