//! A choice between two values that converts neither, as Heat's `if` is.

use super::shape::are_alike;
use crate::model::{Expr, ExprKind, Function, Reference, Type};

/// `test ? then : otherwise`, or `[then, otherwise][test ? 0 : 1]` where the branches may differ in type.
pub fn choose(test: Expr, then: Expr, otherwise: Expr) -> Expr {
    if test.as_bool().is_some() || then == otherwise || are_alike([&then, &otherwise]) {
        return test.choose(then, otherwise);
    }
    let ty = test.clone().choose(then.clone(), otherwise.clone()).ty();
    // A list evaluates both items, but `?:` ignores a failure in the branch that it does not take.
    let then = if can_fail(&then) { test.clone().choose(then, Expr::null()) } else { then };
    let otherwise = if can_fail(&otherwise) { test.clone().choose(Expr::null(), otherwise) } else { otherwise };
    Expr::list([then, otherwise]).index(test.choose(Expr::integer(0), Expr::integer(1))).typed(ty)
}

/// The test, the value if it holds, and the value if it does not.
pub type Branches = (Expr, Expr, Expr);

/// Takes a choice in either form apart.
pub fn branches(choice: &Expr) -> Option<Branches> {
    match &choice.kind {
        ExprKind::Conditional(test, then, otherwise) => {
            Some((Expr::clone(test), Expr::clone(then), Expr::clone(otherwise)))
        }
        ExprKind::Index(pair, position) => {
            let (Some([then, otherwise]), Some((test, first, second))) = (pair.as_list(), branches(position)) else {
                return None;
            };
            let unguarded = |branch: &Expr| branches(branch).filter(|(guard, ..)| *guard == test);
            let then = unguarded(then).map_or_else(|| then.clone(), |(_, then, _)| then);
            let otherwise = unguarded(otherwise).map_or_else(|| otherwise.clone(), |(.., otherwise)| otherwise);
            (first.as_integer() == Some(0) && second.as_integer() == Some(1)).then_some((test, then, otherwise))
        }
        _ => None,
    }
}

/// Whether evaluating the expression could fail under a condition that its author ruled out.
fn can_fail(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Attribute(base, _) => !base.as_reference().is_some_and(Reference::is_built),
        ExprKind::Call(Function::Try | Function::Can, _) => false,
        ExprKind::Template(parts) => parts.iter().any(|part| {
            let is_input = matches!(part.as_reference(), Some(Reference::Input(_)));
            // A local or an attribute may be null while the resource behind it is switched off.
            can_fail(part)
                || !(is_input || part.literal().is_some() || part.ty() == Type::Id && part.as_reference().is_none())
        }),
        ExprKind::Index(..) | ExprKind::Call(..) | ExprKind::SpreadCall(..) | ExprKind::For(_) => true,
        ExprKind::Binary(..) | ExprKind::TemplateFile(_) => true,
        _ => expr.parts().into_iter().any(can_fail),
    }
}
