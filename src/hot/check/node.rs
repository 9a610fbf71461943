//! Evaluated values that remember where each of their parts was written.

use super::findings::Weight;
use super::stack::Stack;
use crate::diagnostics::{Severity, Span};
use crate::eval::{self, python};
use crate::hot::template::Kind;
use crate::maps::IndexMap;
use crate::model::{Entry, Expr, ExprKind, HeatFunction, Value};

const NULL_IDS: [&str; 4] = ["OS::Neutron::", "OS::Nova::KeyPair", "OS::Heat::Stack", "OS::Heat::SwiftSignalHandle"];

#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    /// The span of its key, if it is in a map.
    pub key_span: Span,
    pub origin: Origin,
    pub content: Content,
}

/// What a value is computed from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Literal,
    Function,
    ResourceId,
    /// What is null while Heat validates, as every attribute is.
    Runtime,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// Neither a list nor a map, but perhaps unknown.
    Scalar(Value),
    /// The id of the resource of this name.
    Id(String),
    List(Vec<Node>),
    Map(IndexMap<String, Node>),
    /// It is not known whether the item or entry is there at all.
    Undecided,
}

impl Node {
    pub fn new(value: Value, span: Span, origin: Origin) -> Self {
        let part = |value| Self::new(value, span, origin);
        let content = match value {
            Value::List(items) => Content::List(items.into_iter().map(part).collect()),
            Value::Map(entries) => Content::Map(entries.into_iter().map(|(key, value)| (key, part(value))).collect()),
            scalar => Content::Scalar(scalar),
        };
        Self { span, key_span: span, origin, content }
    }

    /// A node in this one's place.
    pub fn with(&self, content: Content) -> Self {
        Self { content, ..*self }
    }

    pub fn holding(&self, value: Value) -> Self {
        self.with(Self::new(value, self.span, self.origin).content)
    }

    pub fn value(&self) -> Value {
        match &self.content {
            Content::Scalar(value) => value.clone(),
            Content::List(items) if items.iter().all(Self::is_present) => {
                Value::List(items.iter().map(Self::value).collect())
            }
            Content::Map(entries) if entries.values().all(Self::is_present) => {
                Value::Map(entries.iter().map(|(key, node)| (key.clone(), node.value())).collect())
            }
            _ => Value::Unknown,
        }
    }

    pub fn is_present(&self) -> bool {
        !matches!(self.content, Content::Undecided)
    }

    pub fn is_null(&self) -> bool {
        matches!(self.content, Content::Scalar(Value::Null))
    }

    /// Python's truth of the value, if it is known.
    pub fn is_filled(&self) -> Option<bool> {
        match (&self.content, self.value()) {
            (Content::Id(_), _) => Some(true),
            (_, Value::Unknown) => None,
            (_, value) => Some(python::is_truthy(&value)),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        if let Content::Map(entries) = &self.content { entries.get(key) } else { None }
    }

    /// Whether this is a map that certainly does not have the key.
    pub fn lacks(&self, key: &str) -> bool {
        matches!(&self.content, Content::Map(entries) if !entries.contains_key(key))
    }

    pub fn items(&self) -> &[Self] {
        if let Content::List(items) = &self.content { items } else { &[] }
    }

    pub fn text(&self) -> Option<&str> {
        if let Content::Scalar(value) = &self.content { value.as_text() } else { None }
    }

    pub fn integer(&self) -> Option<i128> {
        if let Content::Scalar(value) = &self.content { python::integer(value) } else { None }
    }

    /// The weight of a mistake in this value. Heat's validation misses what is null at that time.
    pub fn severity(&self, weight: Weight) -> Severity {
        if self.origin == Origin::Runtime { weight.deferred().values } else { weight.values }
    }
}

impl Stack<'_> {
    /// Evaluates part by part, so that each failing function is reported. `None` if an `if` removes the value.
    pub fn locate(&self, expr: &Expr, weight: Weight) -> Option<Node> {
        let node = |origin, content| Node { span: expr.span, key_span: expr.span, origin, content };
        Some(match &expr.kind {
            ExprKind::List(items) => {
                let items: Vec<_> = items.iter().filter_map(|item| self.locate(item, weight)).collect();
                node(last_origin(&items), Content::List(items))
            }
            ExprKind::Map(entries) if entries.iter().all(|entry| entry.key.literal().is_some()) => {
                let entry = |Entry { key, value }: &Entry| {
                    Some((python::text(&key.literal()?), Node { key_span: key.span, ..self.locate(value, weight)? }))
                };
                let entries: IndexMap<_, _> = entries.iter().filter_map(entry).collect();
                node(last_origin(entries.values()), Content::Map(entries))
            }
            ExprKind::Heat(HeatFunction::If, arguments) => {
                let (test, branches) = arguments.split_first()?;
                match eval::holds(test, &self.view(weight)).ok().flatten() {
                    Some(holds) => self.locate(branches.get(usize::from(!holds))?, weight)?,
                    None if eval::may_be_removed(expr) => node(origin(expr), Content::Undecided),
                    None => node(origin(expr), Content::Scalar(Value::Unknown)),
                }
            }
            ExprKind::Heat(HeatFunction::GetResource, arguments) => match arguments.first().and_then(Expr::as_text) {
                Some(name) => node(self.id_origin(name), Content::Id(name.to_owned())),
                None => node(Origin::ResourceId, Content::Scalar(Value::Unknown)),
            },
            _ => {
                let origin = origin(expr);
                let value = eval::evaluate(expr, &self.view(weight)).unwrap_or_else(|failure| {
                    let weight = if origin == Origin::Runtime { weight.deferred() } else { weight };
                    self.report(weight.values, *failure);
                    Value::Unknown
                });
                Node::new(value, expr.span, origin)
            }
        })
    }

    /// Until a resource exists, Heat takes its name for its id, or for some types null.
    fn id_origin(&self, resource: &str) -> Origin {
        match self.template.resources.get(resource).map(|resource| resource.definition.kind) {
            Some(Kind::Builtin(ty)) if NULL_IDS.iter().any(|start| ty.name.starts_with(start)) => Origin::Runtime,
            _ => Origin::ResourceId,
        }
    }
}

/// A list or a map that is written in place is there during validation, whatever it holds.
fn last_origin<'a>(parts: impl IntoIterator<Item = &'a Node>) -> Origin {
    parts.into_iter().map(|part| part.origin.min(Origin::ResourceId)).max().unwrap_or(Origin::Literal)
}

pub fn origin(expr: &Expr) -> Origin {
    let origins = expr.descendants().map(|part| match part.kind {
        ExprKind::Heat(HeatFunction::GetAttr, _) => Origin::Runtime,
        ExprKind::Heat(HeatFunction::GetResource, _) => Origin::ResourceId,
        ExprKind::Heat(..) => Origin::Function,
        _ => Origin::Literal,
    });
    origins.max().unwrap_or(Origin::Literal)
}
