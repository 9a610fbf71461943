//! Finds the operations that fail whatever the unknown values turn out to be.

use super::parts::{Reach, parts};
use super::scope::Scope;
use crate::diagnostics::Diagnostic;
use crate::eval::{self, NoScope, Val};
use crate::model::{BinaryOp, Expr, ExprKind, For, Function, Reference};

/// Calls with too few arguments or too many, also where nothing evaluates them.
pub fn miscounted(expr: &Expr) -> impl Iterator<Item = Diagnostic> {
    parts(expr).filter_map(|(part, reach)| match &part.kind {
        ExprKind::Call(function, arguments) if !function.signature().takes(arguments.len()) => {
            Some(reach.weigh(*eval::compute(part, &NoScope).err()?))
        }
        _ => None,
    })
}

/// The value, or each failure. The evaluator stops at the first, so the operands are then tried one by one.
pub fn value(expr: &Expr, scope: &Scope) -> Result<Val, Vec<Diagnostic>> {
    eval::compute(expr, scope).map_err(|first| {
        let operands = match &expr.kind {
            ExprKind::Conditional(..) | ExprKind::For(_) | ExprKind::Splat(..) => Vec::new(),
            ExprKind::Call(Function::Try | Function::Can, _) | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..) => {
                Vec::new()
            }
            _ => expr.parts(),
        };
        let further = operands.into_iter().filter_map(|operand| value(operand, scope).err()).flatten();
        let mut failures: Vec<_> = further.filter(|failure| failure.span != first.span).collect();
        failures.insert(0, *first);
        failures
    })
}

/// A part that some values of the unknowns lead to.
pub struct Reached<'a> {
    pub expr: &'a Expr,
    pub scope: Scope,
    pub reach: Reach,
    /// Whether it is a branch, or the body of a loop, whose failure the evaluator would pass over.
    pub is_optional: bool,
}

/// Leaves out what is under `try` and `can`, branches that are never taken, and loops over nothing.
pub fn reached<'a>(expr: &'a Expr, scope: &Scope) -> impl Iterator<Item = Reached<'a>> + use<'a> {
    let mut pending = vec![Reached { expr, scope: scope.clone(), reach: Reach::Always, is_optional: false }];
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        let Reached { expr, scope, reach, .. } = &next;
        let plain = |expr| Reached { expr, scope: scope.clone(), reach: *reach, is_optional: false };
        let optional =
            |expr, scope: &Scope| Reached { expr, scope: scope.clone(), reach: Reach::Sometimes, is_optional: true };
        match &expr.kind {
            ExprKind::Call(Function::Try | Function::Can, _) => {}
            ExprKind::Splat(source, _) => pending.push(plain(source)),
            ExprKind::Conditional(test, then, otherwise) => {
                pending.push(plain(test));
                match verdict(test, scope) {
                    Some(holds) => pending.push(plain(if holds { then } else { otherwise })),
                    None => pending.extend([optional(otherwise, scope), optional(then, scope)]),
                }
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                pending.push(plain(left));
                pending.extend((verdict(left, scope) != Some(*op == BinaryOp::Or)).then(|| optional(right, scope)));
            }
            ExprKind::For(each) => {
                pending.push(plain(&each.source));
                if let Some(inner) = inside(each, scope) {
                    pending.extend(each.filter.iter().map(|filter| optional(filter, &inner)));
                    if each.filter.as_ref().and_then(|filter| verdict(filter, &inner)) != Some(false) {
                        pending.extend(each.key.iter().chain([&each.value]).map(|part| optional(part, &inner)));
                    }
                }
            }
            _ => pending.extend(expr.parts().into_iter().rev().map(plain)),
        }
        Some(next)
    })
}

fn verdict(test: &Expr, scope: &Scope) -> Option<bool> {
    scope.value(test)?.as_bool()
}

fn inside(each: &For, scope: &Scope) -> Option<Scope> {
    let [key, item] = scope.any_element(&each.source)?;
    let scope = scope.with(Reference::Bound(each.item.clone()), item);
    Some(each.index.as_ref().map_or(scope.clone(), |index| scope.with(Reference::Bound(index.clone()), key)))
}
