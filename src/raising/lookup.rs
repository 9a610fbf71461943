//! A data source as a value. It stands where it is read, with its arguments, until a dialect's own means take its place.

use crate::model::{Address, Expr, ExprKind, ProviderCall};

#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub type_name: &'a str,
    pub label: &'a str,
    /// A map.
    pub arguments: &'a Expr,
}

impl<'a> Lookup<'a> {
    /// The model's call of a provider's function holds it: the provider reads a data source too.
    pub fn value(address: &Address, arguments: Expr) -> Expr {
        let provider = vec![address.type_name.clone(), address.label.clone()];
        let call = ProviderCall { provider, function: String::new(), arguments: vec![arguments], spread: false };
        ExprKind::ProviderCall(Box::new(call)).into()
    }

    pub fn of(expr: &'a Expr) -> Option<Self> {
        let ExprKind::ProviderCall(call) = &expr.kind else { return None };
        let ([type_name, label], [arguments]) = (call.provider.as_slice(), call.arguments.as_slice()) else {
            return None;
        };
        call.function.is_empty().then_some(Self { type_name, label, arguments })
    }

    /// The look-up that `expr` is an attribute of, and that attribute.
    pub fn read_by(expr: &'a Expr) -> Option<(Self, &'a str)> {
        let ExprKind::Attribute(base, name) = &expr.kind else { return None };
        Some((Self::of(base)?, name))
    }

    pub fn get(self, name: &str) -> Option<&'a Expr> {
        self.arguments.entry(name).map(|entry| &entry.value).filter(|value| !value.is_null())
    }

    /// Whether it has an argument beside these.
    pub fn has_other(self, names: &[&str]) -> bool {
        let entries = self.arguments.as_map().unwrap_or_default();
        entries
            .iter()
            .any(|entry| !entry.value.is_null() && entry.key.as_text().is_none_or(|key| !names.contains(&key)))
    }
}

/// The part of `value` that these keys lead to.
pub fn follow(value: Expr, path: &[Expr]) -> Expr {
    path.iter().fold(value, |value, key| match key.as_text() {
        Some(name) => value.attribute(name),
        None => value.index(key.clone()),
    })
}

/// What a chain of attributes and indexes starts from, and its keys.
pub fn chain(expr: &Expr) -> (&Expr, Vec<Expr>) {
    let (mut start, mut path) = (expr, Vec::new());
    loop {
        start = match &start.kind {
            ExprKind::Attribute(base, name) => {
                path.push(Expr::text(name));
                base
            }
            ExprKind::Index(base, key) => {
                path.push(Expr::clone(key));
                base
            }
            _ => break,
        };
    }
    path.reverse();
    (start, path)
}
