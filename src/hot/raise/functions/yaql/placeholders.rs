//! Heat validates a nested template before anything is built, with an empty value in each parameter that takes an
//! attribute. yaql that fails on such a value would fail the whole stack.

use super::code::{Code, DATA};
use crate::model::{BinaryOp as Op, Expr, ExprKind, Function as F, HeatFunction as Heat, Reference, Type};

/// The call of yaql that `model` became, giving null where an input is empty and Terraform would fail on that.
pub fn tolerate_empty(model: &Expr, raised: Expr) -> Expr {
    let ExprKind::Heat(Heat::Yaql, arguments) = &raised.kind else { return raised };
    let [expression, data] = arguments.as_slice() else { return raised };
    let mut needed = Vec::new();
    needed_filled(model, &mut needed);
    let entries = data.as_map().unwrap_or_default().iter().filter(|entry| needed.contains(&entry.value));
    let names = entries.filter_map(|entry| entry.key.as_text());
    let tests: Vec<_> = names.map(|name| format!("not {}", Code::variable(DATA).field(name).finish())).collect();
    match expression.as_text().filter(|_| !tests.is_empty()) {
        Some(text) => {
            let guarded = format!("switch({} => null, true => ({text}))", tests.join(" or "));
            Expr::heat(Heat::Yaql, [Expr::text(guarded), data.clone()])
        }
        None => raised,
    }
}

/// Collects the `get_param` of each input without whose content the expression always fails.
fn needed_filled(expr: &Expr, found: &mut Vec<Expr>) {
    let is_text = |operand: &&Expr| operand.ty() == Type::Text;
    let subjects: Vec<&Expr> = match &expr.kind {
        ExprKind::Index(base, _) | ExprKind::Attribute(base, _) => vec![base],
        ExprKind::Call(F::Element | F::Index | F::Sum | F::CidrHost | F::CidrSubnet | F::CidrNetmask, given)
        | ExprKind::SpreadCall(F::Min | F::Max, given) => given.iter().take(1).collect(),
        ExprKind::Binary(Op::Divide | Op::Remainder, _, divisor) => vec![divisor],
        ExprKind::Call(F::ToNumber | F::ParseInt, _) | ExprKind::Binary(Op::Add | Op::Subtract | Op::Multiply, ..) => {
            expr.parts().into_iter().filter(is_text).collect()
        }
        _ => Vec::new(),
    };
    found.extend(subjects.into_iter().filter_map(|subject| match subject.as_reference()? {
        Reference::Input(name) => Some(Expr::heat(Heat::GetParam, [Expr::text(name)])),
        _ => None,
    }));
    match &expr.kind {
        ExprKind::Conditional(first, ..) | ExprKind::Binary(Op::And | Op::Or, first, _) => needed_filled(first, found),
        ExprKind::For(each) => needed_filled(&each.source, found),
        ExprKind::Call(F::Try | F::Can, _) => {}
        _ => expr.parts().into_iter().for_each(|part| needed_filled(part, found)),
    }
}
