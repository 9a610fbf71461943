//! The functions on lists and maps.

use std::collections::BTreeMap;

use super::as_text;
use crate::eval::stop::{Outcome, Stop, all, known};
use crate::eval::{limits, python};
use crate::maps::{HashMap, IndexMap};
use crate::model::Value;

fn as_list<'a>(value: &'a Value, wanted: &str) -> Outcome<&'a [Value]> {
    value.as_list().ok_or_else(|| Stop::needs(wanted, value, "put the value in brackets"))
}

fn map_or_null(value: &Value) -> Outcome<IndexMap<String, Value>> {
    match value {
        Value::Null => Ok(IndexMap::default()),
        Value::Map(entries) => Ok(entries.clone()),
        other => Err(Stop::needs("a map", other, "give a map; a parameter must be of type `json`")),
    }
}

fn holds(items: &[Value], value: &Value) -> Outcome<bool> {
    let value = known(value)?;
    let is_found = items.iter().any(|item| python::equal(item, value));
    if is_found || items.iter().all(Value::is_known) { Ok(is_found) } else { Err(Stop::Unknown) }
}

pub fn contains(value: &Value, sequence: &Value) -> Outcome {
    Ok(Value::Bool(match sequence {
        Value::Text(text) => text.contains(as_text(value, "text to look for in text")?),
        other => holds(as_list(other, "a list to search")?, value)?,
    }))
}

pub fn merge(maps: &Value) -> Outcome {
    let maps = all(as_list(maps, "a list of maps")?.iter().map(map_or_null))?;
    Ok(Value::Map(maps.into_iter().flatten().collect()))
}

pub fn map_replace(map: &Value, replacements: &Value) -> Outcome {
    let (map, replacements) = (map_or_null(map)?, map_or_null(replacements)?);
    if let Some(stray) = replacements.keys().find(|key| !matches!(key.as_str(), "keys" | "values")) {
        return Err(Stop::blaming(stray, "has an unknown kind of replacement", "use `keys` and `values` only"));
    }
    let table = |name: &str| map_or_null(replacements.get(name).unwrap_or(&Value::Null));
    let (keys, values) = (table("keys")?, table("values")?);
    let mut result = IndexMap::default();
    for (old, value) in &map {
        let new = match keys.get(old) {
            None | Some(Value::Null) => old,
            Some(Value::Text(new)) => new,
            // The model's keys are text.
            Some(_) => return Err(Stop::Unknown),
        };
        if new != old && (map.contains_key(new) || result.contains_key(new)) {
            let cure = "choose a name that no other key has";
            return Err(Stop::blaming(new, "renames a key to one that the map has already", cure));
        }
        let value = match value {
            Value::Text(text) => values.get(text).unwrap_or(value),
            // The model's keys do not tell `80` from `"80"`, and Heat's do.
            Value::Null | Value::Bool(_) | Value::Number(_)
                if values.contains_key(&python::json(value)) || values.contains_key(&python::text(value)) =>
            {
                &Value::Unknown
            }
            other => other,
        };
        result.insert(new.clone(), value.clone());
    }
    Ok(Value::Map(result))
}

pub fn concat(lists: &Value) -> Outcome<Vec<Value>> {
    let lists = as_list(lists, "a list of lists")?.iter().filter(|list| **list != Value::Null);
    Ok(all(lists.map(|list| as_list(list, "a list as each of its items")))?.concat())
}

pub fn unique(items: Vec<Value>) -> Outcome {
    limits::allow_comparisons(items.len(), items.len())?;
    let mut result = Vec::new();
    for item in items {
        if !holds(&result, &item)? {
            result.push(item);
        }
    }
    Ok(Value::List(result))
}

pub fn filter(values: &Value, sequence: &Value) -> Outcome {
    if !python::is_truthy(sequence) {
        return Ok(sequence.clone());
    }
    let items = as_list(sequence, "a list to filter")?;
    if !python::is_truthy(values) {
        return Ok(sequence.clone());
    }
    let values = as_list(values, "a list of values to drop")?;
    limits::allow_comparisons(items.len(), values.len())?;
    let mut kept = Vec::new();
    for item in items {
        if !holds(values, item)? {
            kept.push(item.clone());
        }
    }
    Ok(Value::List(kept))
}

/// Pairs up items such as `.member.0.Name=key` and `.member.0.Value=door`.
pub fn member_list_to_map(key_field: &Value, value_field: &Value, list: &Value) -> Outcome {
    let mut members: BTreeMap<u64, HashMap<&str, &str>> = BTreeMap::new();
    for item in as_list(list, "a list of members")? {
        let malformed = || Stop::fault("has an item without `=`", "write each item as `.member.0.Name=value`");
        let (path, value) = as_text(item, "text as each item")?.split_once('=').ok_or_else(malformed)?;
        if let Some((index, field)) = path.strip_prefix(".member.").and_then(|rest| rest.split_once('.'))
            && let Ok(index) = index.parse()
        {
            members.entry(index).or_default().insert(field, value);
        }
    }
    let (key, value) = (as_text(key_field, "text as a field's name")?, as_text(value_field, "text as a field's name")?);
    let pair = |fields: &HashMap<&str, &str>| Some(((*fields.get(key)?).to_owned(), Value::from(*fields.get(value)?)));
    Ok(Value::Map(members.values().filter_map(pair).collect()))
}
