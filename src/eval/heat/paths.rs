//! Reaching into lists and maps.

use crate::eval::stop::{Outcome, Stop};
use crate::eval::{json, python};
use crate::model::{Number, Value};

/// Follows the path of a `get_param`: a miss gives `""`, and digits in text index a list.
pub fn parameter_path(value: Value, path: &[Value]) -> Value {
    let step = |value, key: &Value| match (&value, key) {
        (Value::List(_) | Value::Text(_), Value::Text(_)) => step(value, &python::integer(key)?.into()),
        _ => step(value, key),
    };
    path.iter().try_fold(value, step).unwrap_or_else(|| Value::from(""))
}

/// Follows the path of a `get_attr`, where a miss gives null.
pub fn attribute_path(value: Value, path: &[Value]) -> Value {
    path.iter().try_fold(value, step).unwrap_or(Value::Null)
}

fn step(collection: Value, key: &Value) -> Option<Value> {
    match (collection, key) {
        (Value::Unknown, _) | (_, Value::Unknown) => Some(Value::Unknown),
        (Value::Map(mut entries), Value::Text(key)) => entries.swap_remove(key),
        (collection, Value::Bool(_) | Value::Number(Number::Integer(_))) => item(&collection, python::integer(key)?),
        _ => None,
    }
}

/// Python's `sequence[index]`, which counts a negative index from the end.
pub fn item(sequence: &Value, index: i128) -> Option<Value> {
    let position = |length: usize| usize::try_from(if index < 0 { index + length as i128 } else { index }).ok();
    match sequence {
        Value::List(items) => items.get(position(items.len())?).cloned(),
        Value::Text(text) => text.chars().nth(position(text.chars().count())?).map(|one| Value::Text(one.into())),
        _ => None,
    }
}

pub fn select(index: &Value, collection: &Value) -> Outcome {
    let collection = match collection {
        Value::Text(text) if text.is_empty() => Value::Null,
        Value::Text(text) => json::decode(text)
            .ok_or_else(|| Stop::fault("gets text that is not JSON", "split the text with `Fn::Split` first"))?,
        other => other.clone(),
    };
    let found = match &collection {
        Value::Null => None,
        Value::Map(entries) => entries.get(super::as_text(index, "text as the key of a map")?).cloned(),
        Value::List(_) => {
            let not_whole = || Stop::needs("a whole number as the index of a list", index, "count the items from 0");
            item(&collection, python::integer(index).ok_or_else(not_whole)?)
        }
        other => return Err(Stop::needs("a list or a map", other, "use the value as it is")),
    };
    Ok(found.unwrap_or_else(|| Value::from("")))
}
