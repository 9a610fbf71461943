//! Whether a value keeps a rule. No message quotes the value, which may be a secret.

use super::findings::either;
use super::formats;
use super::node::{Content, Node, Origin};
use crate::diagnostics::{Code, Diagnostic, nearest};
use crate::eval::python;
use crate::hot::template::Rule;
use crate::model::{Number, Value};

/// The mistake, if the value certainly breaks the rule. `subject` names the value, as in "the default of `size`".
pub fn breach(rule: &Rule, node: &Node, subject: &str) -> Option<Diagnostic> {
    if let (Rule::AllowedValues(_), Content::List(items)) = (rule, &node.content) {
        return items.iter().find_map(|item| breach(rule, item, &format!("an item of {subject}")));
    }
    let (cause, cure) = match (rule, node.value()) {
        (_, Value::Unknown) => return None,
        (Rule::Length { min, max }, value) => {
            let (length, unit) = match value {
                Value::Text(text) => (text.chars().count(), "characters"),
                Value::List(items) => (items.len(), "items"),
                Value::Map(entries) => (entries.len(), "entries"),
                _ => return None,
            };
            let bounds = outside(Number::Integer(length as i128), *min, *max)?;
            ("has the wrong length".to_owned(), format!("give {bounds} {unit}"))
        }
        (Rule::Range { min, max }, Value::Number(number)) => {
            ("is out of range".to_owned(), format!("give a number that is {}", outside(number, *min, *max)?))
        }
        (Rule::Modulo { step, offset }, Value::Number(number)) if !is_step(number, *step, *offset) => {
            ("is not on the allowed steps".to_owned(), format!("give {offset} plus a multiple of {step}"))
        }
        (Rule::AllowedValues(allowed), value) if !allowed.iter().any(|each| python::equal(each, &value)) => {
            ("is not one of the allowed values".to_owned(), choices(allowed, node))
        }
        (Rule::AllowedPattern(pattern), Value::Text(text)) if formats::matches(pattern, &text) == Some(false) => {
            ("does not match its pattern".to_owned(), format!("give text that `{pattern}` matches from end to end"))
        }
        (Rule::Custom(name), Value::Text(text)) => {
            let (kind, example) = formats::wanted(name, &text)?;
            (format!("is not {kind}"), format!("write it as in `{example}`"))
        }
        _ => return None,
    };
    Some(Diagnostic::error(Code::FailedConstraint, node.span, format!("{subject} {cause}")).cure(cure))
}

/// The bounds in words, if the number is outside them.
fn outside(number: Number, min: Option<Number>, max: Option<Number>) -> Option<String> {
    let is_outside = min.is_some_and(|min| number < min) || max.is_some_and(|max| number > max);
    let bounds = [min.map(|min| format!("at least {min}")), max.map(|max| format!("at most {max}"))];
    is_outside.then(|| bounds.into_iter().flatten().collect::<Vec<_>>().join(" and "))
}

/// Python's `%` takes the sign of the step.
fn is_step(number: Number, step: Number, offset: Number) -> bool {
    let (number, step) = (number.as_f64(), step.as_f64());
    number - step * (number / step).floor() == offset.as_f64()
}

fn choices(allowed: &[Value], node: &Node) -> String {
    let mut names: Vec<_> = allowed.iter().map(python::text).collect();
    let written = node.text().filter(|_| node.origin == Origin::Literal);
    if let Some(meant) = written.and_then(|text| nearest(text, names.iter().map(String::as_str))) {
        return format!("did you mean `{meant}`?");
    }
    // IP protocols are allowed by name and as 256 numbers.
    if names.len() > 256 && names.iter().take(256).map(|name| name.parse()).eq((0..=255_u8).map(Ok)) {
        return format!("give {}, or a number from 0 to 255", either(&names.split_off(256)));
    }
    format!("give {}", either(&names))
}
