//! Where in a module the expression in hand stands: under which conditions and inside which loops.

use super::instances::Instances;
use crate::diagnostics::{Diagnostic, Span};
use crate::model::{Check, Expr, ExprKind, For, Function, Reference, Type};

/// Lasts while one resource or one output is lowered.
#[derive(Debug)]
pub struct Frame {
    /// The name in the template.
    pub name: String,
    pub label: String,
    pub span: Span,
    pub instances: Instances,
    /// A group's `index_var`.
    pub placeholder: Option<String>,
    /// The conditions of the enclosing branches, outermost first.
    pub guards: Vec<Expr>,
    pub loops: Vec<Loop>,
    /// What must hold before the resource is built or the output shown.
    pub checks: Vec<Check>,
    /// Why a value that was lowered here is only near Heat's.
    pub inexact: Vec<Diagnostic>,
}

/// A dynamic block, a `for_each` or a group, as the expressions inside it see it.
#[derive(Clone, Debug)]
pub struct Loop {
    pub source: Expr,
    pub key: Expr,
    pub value: Expr,
}

impl Loop {
    /// The `for_each` of the resource in hand.
    pub fn for_each(source: Expr) -> Self {
        let value = Expr::from(Reference::EachValue).typed(source.ty().item());
        Self { source, key: Expr::from(Reference::EachKey).typed(Type::Text), value }
    }

    pub fn dynamic(iterator: &str, source: Expr) -> Self {
        let field = |name, ty| Expr::bound(iterator, Type::Any).attribute(name).typed(ty);
        Self { key: field("key", Type::Number), value: field("value", source.ty().item()), source }
    }

    pub fn varies(&self, expr: &Expr) -> bool {
        expr.descendants().any(|part| *part == self.key || *part == self.value)
    }

    /// `expr` with other expressions for this loop's key and value.
    pub fn rebind(&self, expr: Expr, key: &Expr, value: &Expr) -> Expr {
        expr.rewrite(&mut |part| match part {
            _ if part == self.value => value.clone().typed(part.ty()),
            _ if part == self.key => key.clone().typed(part.ty()),
            _ => part,
        })
    }

    /// `[for key, item in source : expr if filter]`.
    pub fn collect(&self, expr: Expr, filter: Expr) -> For {
        let (key, item) = (Expr::bound("key", Type::Any), Expr::bound("entry", Type::Any));
        let (value, filter) = (self.rebind(expr, &key, &item), self.rebind(filter, &key, &item));
        let reads_key = value.descendants().chain(filter.descendants()).any(|part| *part == key);
        match reads_key {
            true => For::list("entry", self.source.clone(), value).indexed("key").only_if(filter),
            false => For::list("entry", items_of(&self.source).clone(), value).only_if(filter),
        }
    }
}

/// The list that a `for_each` merely gives keys to.
fn items_of(source: &Expr) -> &Expr {
    match &source.kind {
        ExprKind::Call(Function::ToSet | Function::Distinct, list) => list.first().map_or(source, items_of),
        ExprKind::For(keyed)
            if keyed.filter.is_none() && !keyed.grouped && keyed.value == Expr::bound(&keyed.item, Type::Any) =>
        {
            items_of(&keyed.source)
        }
        _ => source,
    }
}

impl Frame {
    pub fn new(name: &str, label: &str, span: Span) -> Self {
        Self {
            name: name.to_owned(),
            label: label.to_owned(),
            span,
            instances: Instances::One,
            placeholder: None,
            guards: Vec::new(),
            loops: Vec::new(),
            checks: Vec::new(),
            inexact: Vec::new(),
        }
    }

    /// The conditions of the enclosing branches as one.
    pub fn guard(&self) -> Expr {
        self.guards.iter().cloned().fold(Expr::bool(true), Expr::and)
    }

    /// The loops that change any of these, the group's among them, outermost first.
    pub fn loops_over(&self, exprs: &[&Expr]) -> Vec<Loop> {
        let group = self.instances.key().map(|key| {
            let source = match &self.instances {
                Instances::Named(names) => names.clone().through(Function::ToSet),
                other => other.keys(),
            };
            Loop { source, value: key.clone(), key }
        });
        let mut found: Vec<Loop> = Vec::new();
        for each in self.loops.iter().rev().chain(&group) {
            if exprs.iter().any(|expr| each.varies(expr)) || found.iter().any(|inner| each.varies(&inner.source)) {
                found.insert(0, each.clone());
            }
        }
        found
    }
}
