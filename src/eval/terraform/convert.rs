//! Terraform's conversions between types, implicit and explicit.

use std::cmp::Ordering;

use indexmap::IndexMap;

use crate::eval::stop::{Outcome, Stop, known};
use crate::model::{Function, Number, Value};

const CURE: &str = "give a value of that type";

pub fn call(function: Function, arguments: &[Value]) -> Outcome {
    use Function as F;
    match (function, arguments) {
        (F::NonSensitive, [value]) | (_, [value @ Value::Null]) => Ok(value.clone()),
        (F::ToBool, [value]) => boolean(value).map(Value::Bool),
        (F::ToNumber, [value]) => number(value).map(Value::Number),
        (F::ToString, [value]) => text(value).map(Value::Text),
        (F::ToList, [value]) => uniform(list(value)?).map(Value::List),
        (F::ToSet, [value]) => set(list(known(value)?)?).map(Value::List),
        _ => Err(Stop::argument_count()),
    }
}

pub fn text(value: &Value) -> Outcome<String> {
    match value {
        Value::Text(text) => Ok(text.clone()),
        Value::Bool(value) => Ok(value.to_string()),
        Value::Number(number) => Ok(number.to_string()),
        other => Err(Stop::needs("text", other, CURE)),
    }
}

pub fn boolean(value: &Value) -> Outcome<bool> {
    match (value, value.as_text()) {
        (Value::Bool(value), _) => Ok(*value),
        (_, Some("true" | "1")) => Ok(true),
        (_, Some("false" | "0")) => Ok(false),
        _ => Err(Stop::needs("a boolean", value, CURE)),
    }
}

pub fn number(value: &Value) -> Outcome<Number> {
    match value {
        Value::Number(number) => Ok(*number),
        Value::Text(text) => match (text.parse(), text.parse::<f64>()) {
            (Ok(integer), _) => Ok(Number::Integer(integer)),
            (_, Ok(float)) if text.len() <= EXACT_DIGITS => exact(float),
            (_, Ok(_)) => Err(Stop::Unknown),
            _ => Err(Stop::needs("a number", value, CURE)),
        },
        other => Err(Stop::needs("a number", other, CURE)),
    }
}

const EXACT_DIGITS: usize = 14;

/// Terraform computes with 512 bits, so a float stands for its result only if few digits spell it.
pub fn exact(float: f64) -> Outcome<Number> {
    if !float.is_finite() || float.to_string().len() > EXACT_DIGITS {
        return Err(Stop::Unknown);
    }
    Ok(Number::Float(float).as_integer().map_or(Number::Float(float), Number::Integer))
}

pub fn integer(value: &Value) -> Outcome<i128> {
    number(value)?.as_integer().ok_or_else(|| Stop::fault("needs a whole number", "round it with `floor`"))
}

pub fn list(value: &Value) -> Outcome<&[Value]> {
    value.as_list().ok_or_else(|| Stop::needs("a list", value, CURE))
}

pub fn map(value: &Value) -> Outcome<&IndexMap<String, Value>> {
    value.as_map().ok_or_else(|| Stop::needs("a map", value, CURE))
}

/// The items, converted to one type.
pub fn uniform(items: &[Value]) -> Outcome<Vec<Value>> {
    let mut items = items.to_vec();
    unify(items.iter_mut().collect())?;
    Ok(items)
}

fn set(items: &[Value]) -> Outcome<Vec<Value>> {
    let mut items = uniform(items)?;
    // Terraform orders other values by their hashes.
    if items.len() > 1 && items.iter().any(|item| matches!(item, Value::Null | Value::List(_) | Value::Map(_))) {
        return Err(Stop::Unknown);
    }
    items.sort_by(|left, right| match (left, right) {
        (Value::Text(left), Value::Text(right)) => left.cmp(right),
        (Value::Bool(left), Value::Bool(right)) => left.cmp(right),
        (Value::Number(left), Value::Number(right)) => left.as_f64().total_cmp(&right.as_f64()),
        _ => Ordering::Equal,
    });
    items.dedup();
    Ok(items)
}

/// Converts values to the one type that holds them all. Null and unknown values fit any type.
pub fn unify(mut values: Vec<&mut Value>) -> Outcome<()> {
    values.retain(|value| !matches!(value, Value::Null | Value::Unknown));
    let is_collection = |value: &&mut Value| matches!(value, Value::List(_) | Value::Map(_));
    if !values.iter().any(is_collection) && values.iter().any(|value| value.as_text().is_some()) {
        for value in values {
            *value = Value::Text(text(value)?);
        }
        return Ok(());
    }
    let mut kinds = values.iter().map(|value| std::mem::discriminant(&**value));
    if kinds.next().is_some_and(|first| kinds.any(|kind| kind != first)) {
        return Err(Stop::fault("gets values that have no type in common", "give values of one type"));
    }
    // Collections of one shape are unified part by part, and others as lists or maps of one type.
    let count = values.len();
    let mut columns: IndexMap<String, Vec<&mut Value>> = IndexMap::new();
    for (key, part) in values.into_iter().flat_map(parts) {
        columns.entry(key).or_default().push(part);
    }
    if columns.values().all(|column| column.len() == count) {
        columns.into_values().try_for_each(unify)
    } else {
        unify(columns.into_values().flatten().collect())
    }
}

fn parts(value: &mut Value) -> Vec<(String, &mut Value)> {
    match value {
        Value::List(items) => items.iter_mut().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        Value::Map(entries) => entries.iter_mut().map(|(key, value)| (key.clone(), value)).collect(),
        _ => Vec::new(),
    }
}
