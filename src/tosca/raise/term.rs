//! Constructors for what a blueprint holds.

use crate::diagnostics::{Span, Spanned};
use crate::model::{Comments, Value};
use crate::tosca::template::{Function, Node, PREFIXES, Pseudo, Term};
use crate::yaml::{Field, Map, NodeKind};

/// The name of an input that no blueprint declares, and of a type that AOS lacks.
pub const UNCONVERTED: &str = "unconverted";

fn term(kind: NodeKind) -> Term {
    Term { kind, span: Span::NONE, comments: Comments::new() }
}

pub fn value(plain: &Value) -> Term {
    match plain {
        Value::List(items) => list(items.iter().map(value)),
        Value::Map(entries) => map(entries.iter().map(|(key, inner)| (key.clone(), field(value(inner)))).collect()),
        scalar => term(NodeKind::Scalar(scalar.clone())),
    }
}

pub fn text(text: &str) -> Term {
    value(&text.into())
}

pub fn list(items: impl IntoIterator<Item = Term>) -> Term {
    term(NodeKind::List(items.into_iter().collect()))
}

pub fn map(mut fields: Map) -> Term {
    fields.shrink_to_fit();
    term(NodeKind::Map(fields))
}

pub fn field(value: Term) -> Field {
    Field { key: value.span, whole: value.span, comments: Comments::new(), value }
}

pub fn call(function: Function, argument: Term) -> Term {
    map(Map::from_iter([(function.name().to_owned(), field(argument))]))
}

pub fn call_with(function: Function, arguments: impl IntoIterator<Item = Term>) -> Term {
    call(function, list(arguments))
}

pub fn input(name: &str) -> Term {
    call(Function::GetInput, text(name))
}

pub fn pseudo_name(pseudo: Pseudo) -> String {
    format!("{}{}", PREFIXES[0], pseudo.name())
}

impl Node {
    pub(super) fn new(type_name: &str, span: Span) -> Self {
        let (properties, requirements, comments) = Default::default();
        let type_name = Spanned::new(type_name.to_owned(), span);
        Self { type_name, properties, requirements, condition: None, child: None, comments, span, whole: span }
    }

    pub(super) fn unconverted(span: Span) -> Self {
        Self::new(UNCONVERTED, span)
    }
}
