//! Writes a bundle as a blueprint and the values of its inputs.

use super::schema::Kind;
use super::template::{
    Bundle, Call, Constraint, Input, Node as Element, Output, PREFIXES, Term, VERSION_KEY, VERSIONS,
};
use crate::eval::python;
use crate::model::{Number, Sensitivity, Value};
use crate::output::{Configuration, File, Role};
use crate::yaml::write::{Layout, Node, document, present, section};
use crate::yaml::{Map, NodeKind};

const BLUEPRINT_FILE: &str = "blueprint.yaml";
const VALUES_FILE: &str = "inputs.json";

pub fn write(bundle: &Bundle) -> Configuration {
    let template = &bundle.root;
    let nodes = section(template.nodes.iter().map(|(name, own)| (name, node(own))));
    let sections = present([
        (VERSION_KEY, Some(Node::text(VERSIONS[0]))),
        ("description", template.description.as_deref().map(Node::text)),
        ("inputs", section(template.inputs.iter().map(|(name, own)| (name, input(own))))),
        ("mappings", filled(&template.mappings)),
        ("conditions", filled(&template.conditions)),
        ("node_templates", Some(nodes.unwrap_or_else(|| map(&Map::default())))),
        ("policies", section(template.policies.iter().map(|(name, own)| (name, policy(own))))),
        ("outputs", section(template.outputs.iter().map(|(name, own)| (name, output(own))))),
    ]);
    let content = document(&template.comments, &sections, Layout::Spaced);
    let blueprint = File { path: BLUEPRINT_FILE.to_owned(), content, role: Role::Root };
    Configuration { files: [blueprint].into_iter().chain(values(bundle)).collect(), copies: Vec::new() }
}

fn values(bundle: &Bundle) -> Option<File> {
    let mut sensitivities = bundle.given.keys().filter_map(|name| Some(bundle.root.inputs.get(name)?.sensitivity));
    let role = Role::Values(sensitivities.find(|found| *found == Sensitivity::Secret).unwrap_or_default());
    let line = |(name, given): (&String, &super::template::Given)| {
        format!("  {}: {}", python::json(&name.as_str().into()), python::json(&blank_if_null(&given.value.value)))
    };
    let lines: Vec<String> = bundle.given.iter().map(line).collect();
    (!lines.is_empty()).then(|| File {
        path: VALUES_FILE.to_owned(),
        content: format!("{{\n{}\n}}\n", lines.join(",\n")),
        role,
    })
}

/// AOS has no null, and takes a blank input for one that is left out.
fn blank_if_null(value: &Value) -> Value {
    if *value == Value::Null { "".into() } else { value.clone() }
}

fn filled(fields: &Map) -> Option<Node> {
    (!fields.is_empty()).then(|| map(fields))
}

fn map(fields: &Map) -> Node {
    Node::map(fields.iter().map(|(key, field)| (key, term(&field.value).commented(&field.comments))))
}

/// A call stands on one line where it fits.
fn term(value: &Term) -> Node {
    match (&value.kind, Call::of(value)) {
        (NodeKind::Scalar(scalar), _) => scalar.into(),
        (NodeKind::List(items), _) => Node::list(items.iter().map(|item| term(item).commented(&item.comments))),
        (NodeKind::Map(fields), None) => map(fields),
        (NodeKind::Map(fields), Some(_)) => {
            let inline = |value: &Term| {
                if value.as_list().is_some() { term(value).laid_out(Layout::Inline) } else { term(value) }
            };
            Node::map(fields.iter().map(|(key, field)| (key, inline(&field.value)))).laid_out(Layout::Inline)
        }
    }
}

fn input(input: &Input) -> Node {
    let type_name = match input.form.kind {
        Kind::Secret => "password",
        Kind::Integer => "integer",
        Kind::Float => "float",
        Kind::Boolean => "boolean",
        Kind::Text | Kind::Any | Kind::Map | Kind::Secrets | Kind::Data(_) => "string",
    };
    let is_hidden = input.sensitivity == Sensitivity::Secret && input.form.kind != Kind::Secret;
    let constraints: Vec<_> =
        input.constraints.iter().flat_map(|each| constraint(&each.value, input.form.is_list)).collect();
    Node::map(present([
        ("type", input.states_type.then(|| Node::text(type_name))),
        ("description", input.description.as_deref().map(Node::text)),
        ("default", input.default.as_ref().map(|default| Node::from(&blank_if_null(&default.value)))),
        ("invisible", is_hidden.then(|| Node::from(&Value::Bool(true)))),
        ("constraints", (!constraints.is_empty()).then(|| Node::map(constraints))),
    ]))
    .commented(&input.comments)
}

fn constraint(constraint: &Constraint, is_list: bool) -> Vec<(String, Node)> {
    let number = |number: &Number| Node::from(&Value::Number(*number));
    let bounds = |[low, high]: [&'static str; 2], min: &Option<Number>, max: &Option<Number>| {
        present([(low, min.as_ref().map(number)), (high, max.as_ref().map(number))])
    };
    let (key, value) = match constraint {
        Constraint::GreaterThan(bound) => ("greater_than", number(bound)),
        Constraint::LessThan(bound) => ("less_than", number(bound)),
        Constraint::Range(Some(min), Some(max)) => ("in_range", Node::list([min, max].map(number))),
        Constraint::Range(min, max) => return bounds(["greater_or_equal", "less_or_equal"], min, max),
        Constraint::Length(min, max) if is_list => return bounds(["list_min_length", "list_max_length"], min, max),
        Constraint::Length(min, max) => return bounds(["min_length", "max_length"], min, max),
        Constraint::ValidValues(values) => ("valid_values", Node::list(values.iter().map(Node::from))),
        Constraint::InvalidValues(values) => ("invalid_values", Node::list(values.iter().map(Node::from))),
        Constraint::Regex(pattern) => ("regex", Node::text(pattern)),
    };
    vec![(key.to_owned(), value)]
}

fn element(own: &Element, last: (&str, Option<Node>)) -> Node {
    Node::map(present([
        ("type", Some(Node::text(&format!("{}{}", PREFIXES[0], own.type_name.value)))),
        ("condition", own.condition.as_ref().map(|name| Node::text(&name.value))),
        ("properties", Some(map(&own.properties))),
        last,
    ]))
    .commented(&own.comments)
}

fn node(own: &Element) -> Node {
    let target = |name: &str| Node::map([("node", Node::text(name))]).laid_out(Layout::Inline);
    let requirements = own.requirements.iter().map(|each| Node::map([(&each.key, target(&each.node.value))]));
    element(own, ("requirements", (!own.requirements.is_empty()).then(|| Node::list(requirements))))
}

fn policy(own: &Element) -> Node {
    element(own, ("targets", Some(Node::list(own.requirements.iter().map(|each| Node::text(&each.node.value))))))
}

fn output(own: &Output) -> Node {
    let value = if own.value.is_null() { Node::text("") } else { term(&own.value) };
    Node::map(present([("description", own.description.as_deref().map(Node::text)), ("value", Some(value))]))
        .commented(&own.comments)
}
