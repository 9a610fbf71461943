//! The sections of a template.

use super::Printer;
use super::expression::{Place, names_file};
use crate::diagnostics::Spanned;
use crate::eval::python;
use crate::hot::read::parameter::TYPES;
use crate::hot::read::recognise::VERSION_KEY;
use crate::hot::read::version;
use crate::hot::template::{Constraint, Output, Parameter, ParameterGroup, Resource, Rule, Template, Version};
use crate::model::{Expr, Number, Sensitivity, Value};
use crate::yaml::write::{Kind, Layout, Node, document, present, section};

fn text(text: Option<&String>) -> Option<Node> {
    text.map(|text| Node::text(text))
}

fn flag(is_set: bool) -> Option<Node> {
    is_set.then(|| Node::from(&Value::Bool(true)))
}

fn names(names: &[Spanned<String>]) -> Option<Node> {
    (!names.is_empty()).then(|| Node::list(names.iter().map(|name| Node::text(&name.value))))
}

fn numbers(entries: [(&str, Option<Number>); 2]) -> Node {
    let node = |number| Node::from(&Value::Number(number));
    Node::map(present(entries.map(|(key, number)| (key, number.map(node))))).laid_out(Layout::Inline)
}

impl Printer<'_> {
    pub fn template(&mut self, template: &Template) -> String {
        let parameters = section(template.parameters.iter().map(|(name, parameter)| (name, self.parameter(parameter))));
        let resources = section(template.resources.iter().map(|(name, resource)| (name, self.resource(resource))));
        let outputs = section(template.outputs.iter().map(|(name, output)| (name, self.output(output))));
        let conditions = self.conditions.0.clone();
        let conditions = section(conditions.iter().map(|(name, value, comments)| {
            self.need(Version::Newton, value.span, "a condition");
            (name, self.expression(value, Place::Condition).commented(comments))
        }));
        let groups = &template.parameter_groups;
        let sections = present([
            (VERSION_KEY, Some(Kind::Bare(version::date(self.version)).into())),
            ("description", text(template.description.as_ref())),
            ("parameter_groups", (!groups.is_empty()).then(|| Node::list(groups.iter().map(group)))),
            ("parameters", parameters),
            ("conditions", conditions),
            ("resources", resources),
            ("outputs", outputs),
        ]);
        document(&template.comments, &sections, Layout::Spaced)
    }

    fn parameter(&mut self, parameter: &Parameter) -> Node {
        let kind = TYPES.iter().find(|(_, kind)| *kind == parameter.kind).map(|(name, _)| Node::text(name));
        let constraints: Vec<_> = parameter.constraints.iter().map(|constraint| self.constraint(constraint)).collect();
        let default = parameter.environment_default.as_ref().or(parameter.default.as_ref());
        let entries = present([
            ("type", kind),
            ("label", text(parameter.label.as_ref())),
            ("description", text(parameter.description.as_ref())),
            ("default", default.map(|default| default_value(&default.value))),
            ("hidden", flag(parameter.sensitivity == Sensitivity::Secret)),
            ("immutable", flag(parameter.immutable.is_some())),
            ("constraints", (!constraints.is_empty()).then(|| Node::list(constraints))),
        ]);
        Node::map(entries).commented(&parameter.comments)
    }

    fn constraint(&mut self, constraint: &Constraint) -> Node {
        let (key, rule) = match &constraint.rule {
            Rule::Length { min, max } => ("length", numbers([("min", *min), ("max", *max)])),
            Rule::Range { min, max } => ("range", numbers([("min", *min), ("max", *max)])),
            Rule::Modulo { step, offset } => {
                self.need(Version::Ocata, constraint.span, "a `modulo` constraint");
                ("modulo", numbers([("step", Some(*step)), ("offset", Some(*offset))]))
            }
            Rule::AllowedValues(values) => ("allowed_values", Node::list(values.iter().map(Node::from))),
            Rule::AllowedPattern(pattern) => ("allowed_pattern", Node::text(pattern)),
            Rule::Custom(name) => ("custom_constraint", Node::text(name)),
        };
        Node::map(present([(key, Some(rule)), ("description", text(constraint.description.as_ref()))]))
    }

    fn resource(&mut self, resource: &Resource) -> Node {
        let definition = &resource.definition;
        if let Some(id) = &resource.external_id {
            self.need(Version::Newton, id.span.or(resource.span), "`external_id`");
        }
        if let Some(policy) = &resource.deletion_policy
            && !policy.as_text().is_some_and(|name| name.starts_with(char::is_uppercase))
        {
            self.need(Version::Newton, policy.span.or(resource.span), "this `deletion_policy`");
        }
        let condition = resource.condition.as_ref().map(|condition| self.condition_name(condition, resource.span));
        let has_properties = |properties: &&Expr| !properties.is_null() && properties.as_map() != Some(&[]);
        let mut value = |expr: Option<&Expr>| expr.map(|expr| self.value(expr));
        let entries = present([
            ("type", Some(Node::text(&definition.type_name.value))),
            ("description", text(resource.description.as_ref())),
            ("condition", condition),
            ("depends_on", names(&resource.depends_on)),
            ("external_id", value(resource.external_id.as_ref())),
            ("deletion_policy", value(resource.deletion_policy.as_ref())),
            ("update_policy", value(resource.update_policy.as_ref())),
            ("metadata", value(definition.metadata.as_ref())),
            ("properties", value(Some(&definition.properties).filter(has_properties))),
        ]);
        Node::map(entries).commented(&resource.comments)
    }

    fn output(&mut self, output: &Output) -> Node {
        let entries = present([
            ("description", text(output.description.as_ref())),
            ("condition", output.condition.as_ref().map(|condition| self.condition_name(condition, output.span))),
            ("value", Some(self.value(&output.value))),
        ]);
        Node::map(entries).commented(&output.comments)
    }
}

fn group(group: &ParameterGroup) -> Node {
    Node::map(present([
        ("label", text(group.label.as_ref())),
        ("description", text(group.description.as_ref())),
        ("parameters", names(&group.parameters)),
    ]))
}

/// Only a `json` parameter has a default that is null or holds a map, and it reads JSON text alike.
fn default_value(value: &Value) -> Node {
    if *value == Value::Null || holds_file_name(value) { Node::text(&python::json(value)) } else { value.into() }
}

fn holds_file_name(value: &Value) -> bool {
    let is_name = |key, value: &Value| value.as_text().is_some_and(|text| names_file(key, text));
    value.as_list().into_iter().flatten().any(holds_file_name)
        || value.as_map().into_iter().flatten().any(|(key, value)| is_name(key, value) || holds_file_name(value))
}
