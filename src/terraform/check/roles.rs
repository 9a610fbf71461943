//! Holds a value to what its place expects.

use std::cmp::Ordering;

use super::places::Role;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::eval::{Val, convert};
use crate::model::{Module, Output, Sensitivity, Type};

pub fn mistake(value: &Val, role: Role, span: Span) -> Option<Diagnostic> {
    let (cause, cure) = match role {
        Role::Count => count(value)?,
        Role::ForEach => for_each(value)?,
        Role::Collection if value.is_null() || matches!(value.ty(), Type::Bool | Type::Number | Type::Text) => {
            (format!("`for_each` needs a collection, but gets {}", value.describe()), "give a list, a set or a map")
        }
        Role::Condition if value.is_null() => ("a condition must not be null".to_owned(), "give `true` or `false`"),
        Role::Condition => {
            (format!("a condition {}", convert(value, &Type::Bool).err()?), "compare the value with `==`")
        }
        Role::Message => (format!("`error_message` {}", convert(value, &Type::Text).err()?), "give one sentence"),
        _ => return None,
    };
    Some(Diagnostic::error(Code::BadValue, span, cause).cure(cure))
}

fn count(value: &Val) -> Option<(String, &'static str)> {
    let is_whole = |count: &Val| {
        count.as_number().is_none_or(|number| number.to_i64().is_some() && number.sign() != Ordering::Less)
    };
    match convert(value, &Type::Number) {
        Err(why) if value.ty() == Type::Bool => Some((format!("`count` {why}"), "write `CONDITION ? 1 : 0`")),
        Err(why) => Some((format!("`count` {why}"), "give a number, such as `length(LIST)`")),
        Ok(count) if count.is_null() || !is_whole(&count) => {
            Some(("`count` must be a whole number from 0 up".to_owned(), "give 0 for no instances"))
        }
        Ok(_) => None,
    }
}

fn for_each(value: &Val) -> Option<(String, &'static str)> {
    let wrong = |cure| Some((format!("`for_each` needs a map or a set of text, but gets {}", value.describe()), cure));
    match value.ty() {
        _ if value.is_null() => wrong("give `{}` for no instances"),
        _ if value.is_sensitive() => Some((
            "`for_each` must not be sensitive, since its keys show in addresses".to_owned(),
            "take the keys from a value that is not, or wrap them in `nonsensitive`",
        )),
        Type::Set(item) if value.as_items().is_some_and(|items| !items.is_empty()) => {
            let cause = "`for_each` needs a set of text, but this one holds other values";
            (!matches!(*item, Type::Text | Type::Any)).then(|| (cause.to_owned(), "make a map of it with `for`"))
        }
        Type::Any | Type::Map(_) | Type::Object(_) | Type::Set(_) => None,
        Type::List(_) | Type::Tuple(_) => wrong("wrap a list of text in `toset`, or make a map of it with `for`"),
        _ => wrong("use `count` for a number of instances"),
    }
}

/// Terraform prints the outputs of the root, so it wants to be told that a secret is meant.
pub fn exposed_secret(value: &Val, output: &Output, module: &Module, root: &Module) -> Option<Diagnostic> {
    (std::ptr::eq(module, root) && value.has_sensitive() && output.sensitivity == Sensitivity::Plain).then(|| {
        let cause = format!("the output `{}` holds a sensitive value", output.name);
        Diagnostic::error(Code::BadValue, output.value.span.or(output.span), cause).cure("add `sensitive = true`")
    })
}
