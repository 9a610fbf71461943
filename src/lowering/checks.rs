//! The usual constraints on an input, as validations.

use crate::eval::python;
use crate::model::{BinaryOp, Check, Expr, For, Function, Number, Type, Value};

pub fn range(value: &Expr, min: Option<Number>, max: Option<Number>) -> Check {
    Check::new(between(value, min, max), format!("Must be {}.", bounds(min, max)))
}

pub fn length(value: &Expr, min: Option<Number>, max: Option<Number>) -> Check {
    let length = value.clone().through(Function::Length);
    Check::new(between(&length, min, max), format!("The length must be {}.", bounds(min, max)))
}

pub fn number(number: Number) -> Expr {
    Value::Number(number).into()
}

fn between(value: &Expr, min: Option<Number>, max: Option<Number>) -> Expr {
    if let Some(only) = min.filter(|_| min == max) {
        return value.clone().equals(number(only));
    }
    let compared =
        |op, bound: Option<Number>| bound.map_or(Expr::bool(true), |bound| value.clone().binary(op, number(bound)));
    compared(BinaryOp::GreaterOrEqual, min).and(compared(BinaryOp::LessOrEqual, max))
}

fn bounds(min: Option<Number>, max: Option<Number>) -> String {
    match (min, max) {
        (Some(min), Some(max)) if min == max => min.to_string(),
        (Some(min), Some(max)) => format!("from {min} to {max}"),
        (Some(min), None) => format!("at least {min}"),
        (None, Some(max)) => format!("at most {max}"),
        (None, None) => "any number".to_owned(),
    }
}

pub fn one_of(value: &Expr, allowed: &[Value]) -> Check {
    let listed = listed(allowed);
    let is_allowed = |item| Expr::call(Function::Contains, [Value::List(allowed.to_vec()).into(), item]);
    if let Type::List(_) = value.ty() {
        let tests = For::list("item", value.clone(), is_allowed(Expr::bound("item", Type::Text)));
        Check::new(Expr::from(tests).through(Function::AllTrue), format!("Each item must be one of {listed}."))
    } else {
        Check::new(is_allowed(value.clone()), format!("Must be one of {listed}."))
    }
}

/// For a message.
pub fn listed(values: &[Value]) -> String {
    let shown = |value: &Value| match value.as_text() {
        Some(text) if !text.is_empty() => text.to_owned(),
        _ => python::json(value),
    };
    values.iter().map(shown).collect::<Vec<_>>().join(", ")
}
