//! Properties against their schema, at every depth.

use super::constraints;
use super::findings::{Findings, Weight, suggest};
use super::node::{Content, Node, Origin};
use crate::diagnostics::{Code, Diagnostic, Severity, Span, nearest};
use crate::eval::python;
use crate::hot::schema::{Properties, Property, Shape};
use crate::maps::IndexMap;
use crate::model::{Number, Value};

/// Checks values, and converts them as Heat does. What is wrong becomes unknown, so that it is reported once.
#[derive(Clone, Copy)]
pub struct Checker<'a> {
    findings: &'a Findings,
    weight: Weight,
    /// For a name that the schema does not have.
    names: Severity,
    constraints: Severity,
}

impl<'a> Checker<'a> {
    pub fn new(findings: &'a Findings, weight: Weight) -> Self {
        Self { findings, weight, names: weight.structure, constraints: weight.values }
    }

    /// The checker for a property's value. Heat defers all but the types of a value that refers to a resource.
    fn inside(self, node: &Node) -> Self {
        let cap = if node.origin >= Origin::ResourceId { self.weight.deferred() } else { self.weight };
        let constraints = self.constraints.min(cap.values);
        Self { names: constraints, constraints, ..self }
    }

    pub fn constraint_severity(self, node: &Node) -> Severity {
        self.inside(node).constraints
    }

    /// The map with old spellings replaced and defaults filled in. `owner` is the type or property that it belongs to.
    pub fn properties(self, owner: &str, schema: &Properties, node: &Node) -> Node {
        let Some(mut given) = self.known_entries(owner, &schema.keys().copied().collect::<Vec<_>>(), node) else {
            return node.holding(Value::Unknown);
        };
        self.replace_old_spellings(schema, &mut given);
        let mut result = IndexMap::default();
        for (name, property) in schema {
            let value = match (given.get(*name), &property.default) {
                (Some(value), _) if !property.implemented => {
                    let cause = format!("Heat does not implement the property `{name}`");
                    let diagnostic = Diagnostic::error(Code::UnknownProperty, value.key_span, cause);
                    self.findings.report(self.names, diagnostic.cure("remove it"));
                    continue;
                }
                (Some(value), _) => self.inside(value).value(name, property, value),
                (None, Some(default)) => Node::new(default.clone(), Span::NONE, Origin::Literal),
                (None, None) if property.required => {
                    self.missing(owner, name, node);
                    node.with(Content::Undecided)
                }
                (None, None) => continue,
            };
            result.insert((*name).to_owned(), value);
        }
        node.with(Content::Map(result))
    }

    /// The entries that have a known name. A misspelt one stands in for the name meant, which is then not missed.
    pub fn known_entries(self, owner: &str, known: &[&str], node: &Node) -> Option<IndexMap<String, Node>> {
        let Content::Map(entries) = self.converted("properties", &Shape::Map(None), node).content else { return None };
        let (mut given, strays): (IndexMap<_, _>, IndexMap<_, _>) =
            entries.into_iter().partition(|(name, _)| known.contains(&name.as_str()));
        for (name, value) in strays {
            // A computed key may come from a secret.
            let is_written = value.key_span != value.span;
            let shown = if is_written { format!("`{name}`") } else { "for one of this map's keys".to_owned() };
            let diagnostic =
                Diagnostic::error(Code::UnknownProperty, value.key_span, format!("`{owner}` has no property {shown}"));
            self.findings.report(self.names, diagnostic.cure(suggest(&name, known.iter().copied(), "remove it")));
            if let Some(meant) = nearest(&name, known.iter().copied()).filter(|_| self.names >= self.weight.values) {
                given.entry(meant.to_owned()).or_insert(value.with(Content::Undecided));
            }
        }
        Some(given)
    }

    pub fn missing(self, owner: &str, name: &str, map: &Node) {
        let cause = format!("`{owner}` needs the property `{name}`");
        let diagnostic = Diagnostic::error(Code::MissingProperty, map.key_span, cause).cure(format!("add `{name}`"));
        self.findings.report(map.severity(self.weight), diagnostic);
    }

    fn replace_old_spellings(self, schema: &Properties, given: &mut IndexMap<String, Node>) {
        for (old, new) in schema.iter().filter_map(|(old, property)| Some((*old, property.replaced_by?))) {
            let Some(value) = given.shift_remove(old).filter(|value| !value.is_null()) else { continue };
            match given.get(new) {
                Some(other) if other.is_filled() == Some(true) && value.is_filled() == Some(true) => {
                    let cause = format!("`{old}` is another name for `{new}`, and both are given");
                    let diagnostic = Diagnostic::error(Code::ConflictingProperties, value.key_span, cause)
                        .related(other.key_span, "also given here")
                        .cure(format!("remove `{old}`"));
                    self.findings.report(value.severity(self.weight).min(other.severity(self.weight)), diagnostic);
                }
                Some(other) if other.is_filled() != Some(false) => {}
                _ => drop(given.insert(new.to_owned(), value)),
            }
        }
    }

    fn value(self, name: &str, property: &Property, node: &Node) -> Node {
        let node = match &property.default {
            Some(default) if node.is_null() => node.holding(default.clone()),
            _ => self.converted(name, &property.shape, node),
        };
        for rule in &property.rules {
            if let Some(breach) = constraints::breach(rule, &node, &format!("`{name}`")) {
                self.findings.report(self.constraints, breach);
            }
        }
        match (&property.shape, &node.content) {
            (Shape::List(Some(item)), Content::List(items)) => {
                node.with(Content::List(items.iter().map(|each| self.inside(each).value(name, item, each)).collect()))
            }
            (Shape::Map(Some(schema)), Content::Map(_)) => self.properties(name, schema, &node),
            _ => node,
        }
    }

    /// The node as a value of this shape, without a look at its parts.
    pub fn converted(self, name: &str, shape: &Shape, node: &Node) -> Node {
        let found = match (&node.content, shape) {
            (_, Shape::Any)
            | (Content::Undecided | Content::Scalar(Value::Unknown), _)
            | (Content::Id(_), Shape::Text)
            | (Content::List(_), Shape::List(_))
            | (Content::Map(_), Shape::Map(_)) => return node.clone(),
            (Content::Scalar(value), _) => match scalar(value, shape) {
                Some(value) => return node.holding(value),
                None if matches!(value, Value::Number(Number::Float(_))) => "a number with a decimal point",
                None => value.describe(),
            },
            (Content::Id(_), _) => "a resource's id",
            (Content::List(_), _) => "a list",
            (Content::Map(_), _) => "a map",
        };
        let (wanted, cure) = match (shape, &node.content) {
            (Shape::Text | Shape::Any, Content::Scalar(_)) => ("text", "put it in quotes"),
            (Shape::Text | Shape::Any, Content::List(_)) => ("text", "give one item, or join them with `list_join`"),
            (Shape::Text | Shape::Any, _) => ("text", "give text, or a function that this template version has"),
            (Shape::Integer, Content::List(_)) if name == "count" => (
                "a whole number",
                "give the number of members, and pick each member's item by `%index%` in a nested template",
            ),
            (Shape::Integer, _) => ("a whole number", "give a number, such as `1`"),
            (Shape::Number, _) => ("a number", "give a number, such as `1`"),
            (Shape::Bool, _) => ("a boolean", "give `true` or `false`"),
            (Shape::List(_), _) => ("a list", "put the value in brackets, or start each item with `- `"),
            (Shape::Map(_), _) => ("a map", "give `key: value` pairs"),
        };
        let cause = format!("`{name}` needs {wanted}, but gets {found}");
        self.findings
            .report(node.severity(self.weight), Diagnostic::error(Code::BadValue, node.span, cause).cure(cure));
        node.holding(Value::Unknown)
    }
}

/// Null becomes the shape's empty value.
fn scalar(value: &Value, shape: &Shape) -> Option<Value> {
    match (shape, value) {
        (Shape::Text, Value::Null) => Some(Value::from("")),
        (Shape::Integer | Shape::Number, Value::Null) => Some(Value::from(0)),
        (Shape::Bool, Value::Null) => Some(Value::Bool(false)),
        (Shape::List(_), Value::Null) => Some(Value::List(Vec::new())),
        (Shape::Map(_), Value::Null) => Some(Value::Map(IndexMap::default())),
        (Shape::Text, Value::Text(_) | Value::Bool(_) | Value::Number(Number::Integer(_))) => {
            Some(Value::Text(python::text(value)))
        }
        (Shape::Integer, _) => python::integer(value).map(Value::from),
        (Shape::Number, Value::Text(text)) => python::number(text).map(Value::Number),
        (Shape::Number, Value::Number(_) | Value::Bool(_)) | (Shape::Bool, Value::Bool(_)) => Some(value.clone()),
        (Shape::Bool, Value::Text(text)) => text.to_lowercase().parse().ok().map(Value::Bool),
        _ => None,
    }
}
