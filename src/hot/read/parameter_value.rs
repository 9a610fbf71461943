//! Converts a value to a parameter's type, as Heat does.

use crate::diagnostics::Span;
use crate::eval::python;
use crate::hot::template::ParameterType;
use crate::model::{Number, Value};
use crate::yaml;

/// Null and unknown values pass unchanged. The reason for a refusal quotes no value, and reads on from "the value".
pub fn convert(kind: ParameterType, value: Value) -> Result<Value, &'static str> {
    match (kind, value) {
        (_, value @ (Value::Null | Value::Unknown)) => Ok(value),
        (ParameterType::String, value) => Ok(text(&value)),
        (ParameterType::Number, value) => number(&value).map(Value::Number).ok_or("is not a number"),
        (ParameterType::Boolean, value) => match python::text(&value).trim().to_lowercase().as_str() {
            "1" | "t" | "true" | "on" | "y" | "yes" => Ok(Value::Bool(true)),
            "0" | "f" | "false" | "off" | "n" | "no" => Ok(Value::Bool(false)),
            _ => Err("is not a boolean"),
        },
        (ParameterType::Json, Value::Text(json)) if !json.is_empty() => {
            yaml::parse_json(&json, Span::NONE.file).map(|tree| tree.root.to_value()).map_err(|_| "is not valid JSON")
        }
        (ParameterType::Json, value) => Ok(value),
        (ParameterType::CommaDelimitedList, Value::List(items)) => Ok(Value::List(items.iter().map(text).collect())),
        (ParameterType::CommaDelimitedList, Value::Text(joined)) => {
            Ok(Value::List(joined.split(',').filter(|_| !joined.is_empty()).map(Value::from).collect()))
        }
        (ParameterType::CommaDelimitedList, _) => Err("is neither a list nor comma-delimited text"),
    }
}

/// What to write instead of a value that [`convert`] refuses.
pub(super) fn cure(kind: ParameterType) -> &'static str {
    match kind {
        ParameterType::String => "give text",
        ParameterType::Number => "give a number such as `2` or `0.5`, or change the parameter's type",
        ParameterType::Boolean => "give `true` or `false`",
        ParameterType::Json => "give a map, a list, or JSON text with double quotes",
        ParameterType::CommaDelimitedList => "give a list, or put the value in quotes",
    }
}

fn text(value: &Value) -> Value {
    if value.is_known() { Value::Text(python::text(value)) } else { Value::Unknown }
}

/// Python counts a boolean as a number.
pub(super) fn number(value: &Value) -> Option<Number> {
    match value {
        Value::Number(number) => Some(*number),
        Value::Bool(value) => Some(Number::Integer((*value).into())),
        Value::Text(text) => python::number(text).filter(|number| number.as_f64().is_finite()),
        Value::Null | Value::List(_) | Value::Map(_) | Value::Unknown => None,
    }
}
