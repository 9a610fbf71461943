//! What a condition tells about the expressions under it, and whether they can fail.

use super::simplify::{failure, is_object};
use crate::model::{Expr, ExprKind, Function};

/// The expression where `test` is known to hold, or known not to.
pub fn assuming(expr: Expr, test: &Expr, holds: bool) -> Expr {
    let opposite = test.clone().negated();
    if test.as_bool().is_some()
        || !test.is_closed()
        || !expr.descendants().any(|part| part == test || *part == opposite)
    {
        return expr;
    }
    let known = |part: &Expr| (part == test).then_some(holds).or((*part == opposite).then_some(!holds));
    expr.rewrite(&mut |part| match &part.kind {
        ExprKind::Conditional(inner, then, otherwise) => match known(inner) {
            Some(true) => Expr::clone(then),
            Some(false) => Expr::clone(otherwise),
            None => part,
        },
        _ => part,
    })
}

/// The parts that are evaluated whenever the whole is.
pub(super) fn strict_parts(expr: &Expr) -> impl Iterator<Item = &Expr> {
    let mut pending = vec![expr];
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        match &next.kind {
            ExprKind::Conditional(test, ..) => pending.push(test),
            ExprKind::For(each) => pending.push(&each.source),
            ExprKind::Call(Function::Try | Function::Can, _) => {}
            _ => pending.extend(next.parts()),
        }
        Some(next)
    })
}

/// A test, and the outcome of it without which the expression fails.
pub(super) fn guard_of(expr: &Expr) -> Option<(Expr, bool)> {
    strict_parts(expr).find_map(|part| match &part.kind {
        ExprKind::Conditional(test, then, otherwise)
            if test.is_closed() && (**then == failure() || **otherwise == failure()) =>
        {
            Some((Expr::clone(test), **otherwise == failure()))
        }
        _ => None,
    })
}

pub(super) fn cannot_fail(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Attribute(base, _) => {
            is_object(base) || matches!(&base.kind, ExprKind::Index(all, _) if is_object(all))
        }
        ExprKind::List(_) | ExprKind::Map(_) | ExprKind::Conditional(..) => expr.parts().into_iter().all(cannot_fail),
        _ => expr.parts().is_empty(),
    }
}
