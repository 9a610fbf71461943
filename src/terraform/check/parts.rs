//! The parts of an expression, with what becomes of a failure in each.

use crate::diagnostics::{Diagnostic, Severity};
use crate::model::{BinaryOp, Expr, ExprKind, Function};

/// The surer first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Always,
    /// In a branch or a loop, which Terraform's validation may not enter.
    Sometimes,
    /// Under `try` or `can`, where a failure may be meant.
    Caught,
}

impl Reach {
    /// What Terraform's validation may accept is a warning.
    pub fn weigh(self, error: Diagnostic) -> Diagnostic {
        if self == Self::Always { error } else { Diagnostic { severity: Severity::Warning, ..error } }
    }
}

/// `expr` and all inside it, outermost first.
pub fn parts(expr: &Expr) -> impl Iterator<Item = (&Expr, Reach)> {
    let mut pending = vec![(expr, Reach::Always)];
    std::iter::from_fn(move || {
        let (next, reach) = pending.pop()?;
        let inner = |place: usize| match &next.kind {
            ExprKind::Call(Function::Try | Function::Can, _) => Reach::Caught,
            ExprKind::Conditional(..) | ExprKind::For(_) | ExprKind::Splat(..) if place > 0 => Reach::Sometimes,
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..) => Reach::Sometimes,
            _ => Reach::Always,
        };
        let inside = next.parts().into_iter().enumerate().rev();
        pending.extend(inside.map(|(place, part)| (part, reach.max(inner(place)))));
        Some((next, reach))
    })
}
