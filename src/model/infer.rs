//! Works out an expression's type from its tree.

use super::{BinaryOp, Expr, ExprKind, Function, Type, UnaryOp};

impl Expr {
    pub fn ty(&self) -> Type {
        if let Some(declared) = &self.declared {
            return declared.clone();
        }
        match &self.kind {
            ExprKind::Null => Type::Null,
            ExprKind::Bool(_) | ExprKind::Unary(UnaryOp::Not, _) => Type::Bool,
            ExprKind::Number(_) | ExprKind::Unary(UnaryOp::Negate, _) => Type::Number,
            ExprKind::Text(_) | ExprKind::Template(_) | ExprKind::File(_) | ExprKind::TemplateFile(_) => Type::Text,
            ExprKind::List(items) => Type::list(Type::join_all(items.iter().map(Self::ty))),
            ExprKind::Map(entries) => {
                let names: Option<Vec<_>> = entries.iter().map(|entry| entry.key.as_text().map(String::from)).collect();
                let values = entries.iter().map(|entry| entry.value.ty());
                match names {
                    Some(names) => Type::object(names.into_iter().zip(values)),
                    None => Type::map(Type::join_all(values)),
                }
            }
            ExprKind::Attribute(base, name) => base.ty().field(name),
            ExprKind::Index(base, key) => match key.as_text() {
                Some(name) => base.ty().field(name),
                None => base.ty().item(),
            },
            ExprKind::Splat(_, each) => Type::list(each.ty()),
            ExprKind::Call(function, arguments) => result_of(*function, arguments),
            ExprKind::SpreadCall(Function::Merge, _) => Type::map(Type::Any),
            ExprKind::SpreadCall(Function::Concat | Function::SetProduct, _) => Type::list(Type::Any),
            ExprKind::SpreadCall(Function::Min | Function::Max, _) => Type::Number,
            ExprKind::Binary(op, ..) => match op {
                BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::Remainder => {
                    Type::Number
                }
                _ => Type::Bool,
            },
            ExprKind::Conditional(_, then, otherwise) => join_of([&**then, &**otherwise]),
            ExprKind::For(each) => match (&each.key, each.grouped) {
                (None, _) => Type::list(each.value.ty()),
                (Some(_), false) => Type::map(each.value.ty()),
                (Some(_), true) => Type::map(Type::list(each.value.ty())),
            },
            ExprKind::Reference(_)
            | ExprKind::ProviderCall(_)
            | ExprKind::SpreadCall(..)
            | ExprKind::Heat(..)
            | ExprKind::Gap => Type::Any,
        }
    }
}

/// An empty list says nothing about the items of the lists beside it.
fn join_of<'a>(alternatives: impl IntoIterator<Item = &'a Expr>) -> Type {
    let (empty, others): (Vec<_>, Vec<_>) = alternatives.into_iter().partition(|each| holds_nothing(each));
    let joined = Type::join_all(others.iter().map(|each| each.ty()));
    match joined.non_null() {
        _ if others.is_empty() => Type::list(Type::Any),
        Type::List(item) if matches!(**item, Type::List(_)) => joined,
        Type::List(_) if empty.iter().any(|list| list.as_list() != Some(&[])) => Type::list(Type::Any),
        Type::List(_) => joined,
        _ if empty.is_empty() => joined,
        _ => joined.join(&Type::list(Type::Any)),
    }
}

fn holds_nothing(expr: &Expr) -> bool {
    expr.as_list().is_some_and(|items| items.iter().all(holds_nothing))
}

fn result_of(function: Function, arguments: &[Expr]) -> Type {
    use Function as F;
    let first = || arguments.first().map_or(Type::Any, Expr::ty);
    let null_if_first_is = |ty: Type| if first().may_be_null() { ty.or_null() } else { ty };
    match function {
        F::ToBool => null_if_first_is(Type::Bool),
        F::ToNumber => null_if_first_is(Type::Number),
        F::ToString => null_if_first_is(Type::Text),
        F::Keys => Type::list(Type::Text),
        F::Compact if first().item().non_null() == &Type::Id => Type::list(Type::Id),
        F::Distinct | F::Reverse | F::Slice | F::ToList | F::ToSet | F::Values => Type::list(first().item()),
        F::Concat => Type::list(join_of(arguments).item()),
        F::Flatten | F::RegexAll => Type::list(Type::Any),
        F::SetProduct => Type::list(Type::list(Type::join_all(arguments.iter().map(|list| list.ty().item())))),
        F::Element => first().item(),
        F::One => first().item().or_null(),
        F::Coalesce => join_of(arguments).non_null().clone(),
        F::Try => join_of(arguments),
        F::NonSensitive | F::Sensitive => first(),
        F::Lookup => first().item().join(&arguments.get(2).map_or(Type::Any, Expr::ty)),
        F::Merge | F::ZipMap => Type::map(Type::Any),
        F::ToMap => Type::map(first().item()),
        _ => function.signature().result.ty(),
    }
}
