//! `repeat`.

use crate::eval::stop::{Outcome, Stop, all};
use crate::eval::{limits, python};
use crate::maps::IndexMap;
use crate::model::Value;

pub fn repeat(for_each: &Value, template: &Value, permutations: &Value) -> Outcome {
    let cure = "map each placeholder to a list";
    let loops = for_each.as_map().ok_or_else(|| Stop::needs("a map as its `for_each`", for_each, cure))?;
    if loops.is_empty() {
        return Err(Stop::fault("has an empty `for_each`", cure));
    }
    let is_nested = python::is_truthy(permutations);
    let lists = all(loops.values().map(|list| match list {
        Value::Null => Ok(Vec::new()),
        Value::List(items) => Ok(items.clone()),
        Value::Map(entries) if is_nested => Ok(entries.keys().map(|key| Value::from(key.as_str())).collect()),
        other => Err(Stop::needs("a list for each placeholder", other, cure)),
    }))?;
    let rows = if is_nested { limits::product(&lists)? } else { zip(loops, &lists)? };

    let mut size = 0;
    let copies = rows.into_iter().map(|row| fill(template, &loops.keys().zip(row).collect::<Vec<_>>(), &mut size));
    copies.collect::<Outcome<_>>().map(Value::List)
}

fn zip<'a>(loops: &IndexMap<String, Value>, lists: &'a [Vec<Value>]) -> Outcome<Vec<Vec<&'a Value>>> {
    let lengths = || loops.values().filter_map(Value::as_list).map(<[Value]>::len);
    if lengths().min() != lengths().max() {
        let cure = "give lists of one length, or drop `permutations: false`";
        return Err(Stop::fault("has lists of different lengths", cure));
    }
    Ok((0..).map_while(|position| lists.iter().map(|list| list.get(position)).collect()).collect())
}

/// One copy of the template. `size` counts what all copies hold so far.
fn fill(template: &Value, row: &[(&String, &Value)], size: &mut usize) -> Outcome {
    *size = limits::allow(*size + limits::ITEM_SIZE)?;
    let filled = match template {
        Value::Text(text) => fill_text(text, row, size).map(Value::Text),
        Value::List(items) => items.iter().map(|item| fill(item, row, size)).collect::<Outcome<_>>().map(Value::List),
        Value::Map(entries) => {
            let entries = entries.iter().map(|(key, value)| Ok((fill_text(key, row, size)?, fill(value, row, size)?)));
            entries.collect::<Outcome<_>>().map(Value::Map)
        }
        other => Ok(other.clone()),
    };
    match filled {
        Err(Stop::Unknown) => Ok(Value::Unknown),
        other => other,
    }
}

fn fill_text(text: &str, row: &[(&String, &Value)], size: &mut usize) -> Outcome<String> {
    let mut text = text.to_owned();
    for (placeholder, item) in row {
        if **item != Value::Unknown || text.contains(*placeholder) {
            text = limits::replace(&text, placeholder, super::as_text(item, "text as each item in `for_each`")?)?;
        }
    }
    *size = limits::allow(*size + text.len())?;
    Ok(text)
}
