//! Reads and edits a live stack's template, which is JSON in HOT's or in CloudFormation's words.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use crate::diagnostics::Span;
use crate::openstack::heat::{Resource, Stack};
use crate::yaml::{self, Node};

const RETAIN: &str = "Retain";
/// Ends a circle of mappings.
const MOST_MAPPINGS: usize = 16;

/// The names of the section and of a resource's policy.
fn words(template: &Value) -> (&'static str, &'static str) {
    match template.get("heat_template_version") {
        Some(_) => ("resources", "deletion_policy"),
        None => ("Resources", "DeletionPolicy"),
    }
}

/// The resources that the stack has not let go.
pub fn held(stack: &Stack) -> impl Iterator<Item = &Resource> {
    stack.resources.iter().filter(|resource| !resource.status.is_deleted())
}

pub fn definition<'a>(stack: &'a Stack, resource: &Resource) -> Option<&'a Map<String, Value>> {
    stack.template.get(words(&stack.template).0)?.get(&resource.name)?.as_object()
}

pub fn properties<'a>(stack: &'a Stack, resource: &Resource) -> Option<&'a Value> {
    let definition = definition(stack, resource)?;
    definition.get("properties").or_else(|| definition.get("Properties"))
}

/// Only the plain word counts, which every version of template takes. A function may give anything.
pub fn is_retained(stack: &Stack, resource: &Resource) -> bool {
    let policy = definition(stack, resource).and_then(|definition| definition.get(words(&stack.template).1));
    policy.is_some_and(|policy| policy == RETAIN)
}

pub fn retain(template: &mut Value, is_chosen: impl Fn(&str) -> bool) {
    let (section, policy) = words(template);
    for (name, definition) in template.get_mut(section).and_then(Value::as_object_mut).into_iter().flatten() {
        if let Some(definition) = definition.as_object_mut().filter(|_| is_chosen(name)) {
            definition.insert(policy.to_owned(), RETAIN.into());
        }
    }
}

/// The resources whose attributes this one reads, with `None` for a name that is computed.
pub fn attribute_sources<'a>(stack: &'a Stack, resource: &Resource) -> Vec<Option<&'a str>> {
    let parts = definition(stack, resource).into_iter().flat_map(Map::values).flat_map(descendants);
    let calls = parts.filter_map(|part| part.get("get_attr").or_else(|| part.get("Fn::GetAtt")));
    calls.map(|arguments| arguments.get(0)?.as_str()).collect()
}

/// Whether a template file declares the same resources as the stack's template.
pub fn declares_as(file: &str, stack: &Stack) -> bool {
    let section = words(&stack.template).0;
    let live = stack.template.get(section).and_then(Value::as_object).into_iter().flat_map(Map::keys);
    yaml::parse_template(file, Span::NONE.file).is_ok_and(|tree| {
        let filed = tree.root.get(section).and_then(Node::as_map).into_iter().flat_map(yaml::Map::keys);
        BTreeSet::from_iter(filed) == BTreeSet::from_iter(live)
    })
}

/// The type that the stack's environment makes of the one in the template.
pub fn kind(stack: &Stack, resource: &Resource) -> String {
    let registry = stack.environment.get("resource_registry").and_then(Value::as_object);
    let mapped = |kind: &String| {
        let registry = registry?;
        let own = registry.get("resources").and_then(|all| all.get(&resource.name)?.get(kind));
        let exact = own.or_else(|| registry.get(kind)).and_then(Value::as_str).map(str::to_owned);
        exact.or_else(|| registry.iter().find_map(|(pattern, target)| by_pattern(kind, pattern, target.as_str()?)))
    };
    let kinds = std::iter::successors(Some(resource.kind.clone()), mapped);
    kinds.take(MOST_MAPPINGS).last().unwrap_or_default()
}

fn by_pattern(kind: &str, pattern: &str, target: &str) -> Option<String> {
    let rest = kind.strip_prefix(pattern.strip_suffix('*')?).filter(|_| kind != target)?;
    Some(target.strip_suffix('*').map_or_else(|| target.to_owned(), |prefix| format!("{prefix}{rest}")))
}

/// The value and all inside it.
pub fn descendants(value: &Value) -> Vec<&Value> {
    let inner: Vec<_> = match value {
        Value::Array(items) => items.iter().collect(),
        Value::Object(fields) => fields.values().collect(),
        _ => Vec::new(),
    };
    [value].into_iter().chain(inner.into_iter().flat_map(descendants)).collect()
}

/// A plain value or a parameter's as Heat prints it, and `None` for any other expression.
pub fn constant(stack: &Stack, value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => stack.parameters.get(value.get("get_param")?.as_str()?).cloned(),
    }
}
