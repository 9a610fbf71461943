//! Parameters' values against their constraints, and parameter groups.

use super::findings::{Findings, Weight, suggest};
use super::node::{Node, Origin};
use super::stack::Values;
use super::{constraints, formats};
use crate::diagnostics::{Code, Diagnostic, Severity, Spanned};
use crate::hot::template::{Bundle, Constraint, Parameter, Rule, Template};
use crate::maps::HashMap;
use crate::model::{Sensitivity, Value};

/// The values that the user gave for the root's parameters.
pub fn given(bundle: &Bundle, findings: &Findings) -> Values {
    let given = bundle.given.iter().filter_map(|(name, value)| {
        let parameter = bundle.root.parameters.get(name)?;
        let subject = format!("the value given for `{name}`");
        let node = node(value, parameter);
        Some((name.clone(), checked(&node, &subject, &parameter.constraints, Severity::Error, findings)))
    });
    given.collect()
}

/// Adds the default of each parameter that has no value.
pub fn with_defaults(template: &Template, mut values: Values, weight: Weight, findings: &Findings) -> Values {
    for (name, parameter) in &template.parameters {
        let subject = format!("the default of `{name}`");
        for constraint in &parameter.constraints {
            check_custom_name(constraint, weight, findings);
        }
        // Heat holds even a default that is not used to all constraints but the custom ones.
        if let Some(default) = &parameter.default {
            let plain = parameter.constraints.iter().filter(|constraint| !matches!(constraint.rule, Rule::Custom(_)));
            checked(&node(default, parameter), &subject, plain, weight.structure, findings);
        }
        if let Some(default) = parameter.environment_default.as_ref().or(parameter.default.as_ref())
            && !values.contains_key(name)
        {
            let value = checked(&node(default, parameter), &subject, &parameter.constraints, weight.values, findings);
            values.insert(name.clone(), value);
        }
    }
    values
}

fn node(value: &Spanned<Value>, parameter: &Parameter) -> Node {
    // Not even the nearest allowed value is named for a secret.
    let origin = if parameter.sensitivity == Sensitivity::Secret { Origin::Function } else { Origin::Literal };
    Node::new(value.value.clone(), value.span.or(parameter.span), origin)
}

/// The node's value. One that breaks a constraint becomes unknown, so that it is not reported again where it is used.
pub fn checked<'a>(
    node: &Node,
    subject: &str,
    constraints: impl IntoIterator<Item = &'a Constraint>,
    severity: Severity,
    findings: &Findings,
) -> Value {
    let mut value = node.value();
    for constraint in constraints {
        if let Some(breach) = constraints::breach(&constraint.rule, node, subject) {
            let label = constraint.description.as_deref().unwrap_or("the constraint");
            findings.report(
                severity,
                breach.related(constraint.span, label.split_whitespace().collect::<Vec<_>>().join(" ")),
            );
            value = Value::Unknown;
        }
    }
    value
}

fn check_custom_name(constraint: &Constraint, weight: Weight, findings: &Findings) {
    if let Rule::Custom(name) = &constraint.rule
        && !formats::custom_constraints().any(|known| known == name)
    {
        let cause = format!("Heat has no custom constraint `{name}`");
        let cure = suggest(name, formats::custom_constraints(), "remove the constraint");
        findings.report(weight.values, Diagnostic::error(Code::BadValue, constraint.span, cause).cure(cure));
    }
}

pub fn check_groups(template: &Template, weight: Weight, findings: &Findings) {
    let mut grouped = HashMap::default();
    for Spanned { value: name, span } in template.parameter_groups.iter().flat_map(|group| &group.parameters) {
        let diagnostic = if !template.parameters.contains_key(name) {
            Diagnostic::error(Code::UnknownParameter, *span, format!("the template has no parameter `{name}`"))
                .cure(suggest(name, template.parameters.keys().map(String::as_str), "take it out of the group"))
        } else if let Some(earlier) = grouped.insert(name, *span) {
            Diagnostic::error(Code::DuplicateKey, *span, format!("the parameter `{name}` is in a group already"))
                .related(earlier, "listed here first")
                .cure("list it once")
        } else {
            continue;
        };
        findings.report(weight.structure, diagnostic);
    }
}
