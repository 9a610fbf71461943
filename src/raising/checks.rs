//! Recognises the usual tests in an input's validations. `subject` is what they test.

use crate::eval::{self, NoScope};
use crate::model::{BinaryOp as Op, Expr, ExprKind, Function as F, Number, Value};

pub fn arguments(function: F, expr: &Expr) -> Option<&[Expr]> {
    match &expr.kind {
        ExprKind::Call(called, arguments) if *called == function => Some(arguments),
        _ => None,
    }
}

pub fn only_argument(function: F, expr: &Expr) -> Option<&Expr> {
    if let [only] = arguments(function, expr)? { Some(only) } else { None }
}

pub fn operands(op: Op, expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Binary(found, left, right) if *found == op => [operands(op, left), operands(op, right)].concat(),
        _ => vec![expr],
    }
}

fn constant(expr: &Expr) -> Option<Value> {
    eval::evaluate(expr, &NoScope).ok().filter(Value::is_known)
}

pub fn number(expr: &Expr) -> Option<Number> {
    if let Value::Number(number) = constant(expr)? { Some(number) } else { None }
}

/// The tests that must all hold where the subject is not null.
pub fn tests<'a>(condition: &'a Expr, subject: &Expr) -> Vec<&'a Expr> {
    operands(Op::And, when_given(condition, subject))
}

/// The test without an exception for null.
fn when_given<'a>(test: &'a Expr, subject: &Expr) -> &'a Expr {
    let is_null = subject.clone().binary(Op::Equal, Expr::null());
    match &test.kind {
        ExprKind::Binary(Op::Or, first, rest) if **first == is_null => rest,
        ExprKind::Conditional(first, then, rest) if **first == is_null && then.as_bool() == Some(true) => rest,
        _ => test,
    }
}

pub fn allowed_values(test: &Expr, subject: &Expr) -> Option<Vec<Value>> {
    let allowed = |test: &Expr| match (&test.kind, arguments(F::Contains, test)) {
        (_, Some([list, value])) if *value == *subject => Some(constant(list)?.as_list()?.to_vec()),
        (ExprKind::Binary(Op::Equal, value, only), _) if **value == *subject => Some(vec![constant(only)?]),
        _ => None,
    };
    Some(operands(Op::Or, test).into_iter().map(allowed).collect::<Option<Vec<_>>>()?.concat())
}

/// The pattern that must be found in the subject.
pub fn pattern(test: &Expr, subject: &Expr) -> Option<String> {
    let affix = |function, before: &str, after: &str| match arguments(function, test)? {
        [value, affix] if *value == *subject => {
            Some(format!("{before}{}{after}", regex_syntax::escape(affix.as_text()?)))
        }
        _ => None,
    };
    let search = match &test.kind {
        ExprKind::Binary(Op::Greater, count, none) if none.as_integer() == Some(0) => {
            only_argument(F::Length, count).and_then(|matches| arguments(F::RegexAll, matches))
        }
        _ => only_argument(F::Can, test).and_then(|call| arguments(F::Regex, call)),
    };
    Some(match search {
        Some([pattern, value]) if *value == *subject => pattern.as_text()?.to_owned(),
        _ => affix(F::StartsWith, "^", "").or_else(|| affix(F::EndsWith, "", "$"))?,
    })
}

/// A comparison with a constant, turned so that the constant comes last.
pub fn comparison(test: &Expr) -> Option<(Op, &Expr, Number)> {
    let ExprKind::Binary(op, left, right) = &test.kind else { return None };
    Some(match (number(left), *op) {
        (None, op) => (op, left, number(right)?),
        (Some(bound), Op::Less) => (Op::Greater, right, bound),
        (Some(bound), Op::LessOrEqual) => (Op::GreaterOrEqual, right, bound),
        (Some(bound), Op::Greater) => (Op::Less, right, bound),
        (Some(bound), Op::GreaterOrEqual) => (Op::LessOrEqual, right, bound),
        (Some(bound), op) => (op, right, bound),
    })
}
