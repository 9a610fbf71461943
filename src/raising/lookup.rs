//! A data source as a value. It stands where it is read, with its arguments, until a dialect's own means take its place.

use super::Raising;
use super::inputs::Inputs;
use super::simplify::constant;
use crate::diagnostics::Span;
use crate::eval::python;
use crate::model::{
    Address, Entry, Expr, ExprKind, Function, Input, ProviderCall, Reference, Sensitivity, Type, Value,
};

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

impl Inputs {
    /// The look-up's arguments, as far as they are known, for the person who has to find the object.
    pub fn criteria<R: Raising>(&self, lookup: Lookup) -> String {
        let criterion = |entry: &Entry| {
            let value = Some(self.shown(&entry.value)).filter(|value| value.is_known() && *value != Value::Null)?;
            Some(format!("{} = {}", entry.key.as_text()?, python::json(&value)))
        };
        // Another provider's arguments may hold credentials.
        let entries = lookup.arguments.as_map().filter(|_| lookup.type_name.starts_with(R::PROVIDER));
        let criteria: Vec<String> = entries.unwrap_or_default().iter().filter_map(criterion).collect();
        if criteria.is_empty() { String::new() } else { format!(" by {}", criteria.join(", ")) }
    }

    /// A nested template serves calls with other values too, so it names only constants.
    fn shown(&self, value: &Expr) -> Value {
        if self.is_root { self.known(value) } else { constant(value).unwrap_or(Value::Unknown) }
    }

    /// An input for the content of a file that is not at hand, and the path that tells it from others.
    pub fn for_file(&self, path: &Expr, span: Span) -> (Input, Expr) {
        let path = path.clone().rewrite(&mut |part| match part.kind {
            ExprKind::Call(Function::PathExpand, mut inner) => inner.pop().unwrap_or_else(Expr::null),
            _ => part,
        });
        let words = path.descendants().filter_map(|part| match &part.kind {
            ExprKind::Reference(Reference::Input(name)) => Some(name.as_str()),
            ExprKind::Text(text) => text.rsplit('/').next(),
            _ => None,
        });
        let words = words.flat_map(|text| text.split(|letter: char| !letter.is_alphanumeric()));
        let name: Vec<&str> = words.filter(|word| !word.is_empty()).chain(["content"]).collect();
        let description = Some(format!("The content of {}", self.shown(&path).as_text().unwrap_or("a file")));
        // It may be a private key.
        let is_public = self.known(&path).as_text().is_some_and(|path| path.ends_with(".pub"));
        let sensitivity = if is_public { Sensitivity::Plain } else { Sensitivity::Secret };
        let input = Input { description, sensitivity, ..Input::new(name.join("_"), Type::Text, span) };
        (input, path)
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
