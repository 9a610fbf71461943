//! The references in an expression, each with the instance and the attribute that it picks.

use crate::diagnostics::Span;
use crate::model::{Expr, ExprKind, Reference};

/// `reference[index].attribute`, where either step may be absent and the index may be a splat.
#[derive(Clone, Copy, Debug)]
pub struct Mention<'a> {
    pub reference: &'a Reference,
    pub index: Option<&'a Expr>,
    pub attribute: Option<&'a str>,
    pub span: Span,
}

/// In the order of the text.
pub fn mentions(expr: &Expr) -> Vec<Mention<'_>> {
    let mut found = Vec::new();
    let mut pending = vec![(expr, Span::NONE)];
    while let Some((expr, around)) = pending.pop() {
        let span = expr.span.or(around);
        let (base, attribute, mut rest) = match &expr.kind {
            ExprKind::Attribute(base, name) => (&**base, Some(name.as_str()), Vec::new()),
            ExprKind::Splat(base, each) => (&**base, each.splat_attribute(), vec![&**each]),
            _ => (expr, None, Vec::new()),
        };
        let (root, index) = match &base.kind {
            ExprKind::Index(root, index) => (&**root, Some(&**index)),
            _ => (base, None),
        };
        match root.as_reference() {
            Some(reference) => {
                found.push(Mention { reference, index, attribute, span });
                rest.extend(index);
            }
            None => rest = expr.parts(),
        }
        pending.extend(rest.into_iter().rev().map(|part| (part, span)));
    }
    found
}
