//! The functions on lists and maps.

use unicode_segmentation::UnicodeSegmentation;

use super::convert::{boolean, integer, list, map, text, uniform};
use super::operators;
use crate::eval::limits;
use crate::eval::stop::{Outcome, Stop, all, known};
use crate::model::{Function, Value};

pub fn call(function: Function, arguments: &[Value]) -> Outcome {
    use Function as F;
    match (function, arguments) {
        (F::AllTrue, [items]) => Ok(Value::Bool(truths(items)?.iter().all(|holds| *holds))),
        (F::AnyTrue, [items]) => Ok(Value::Bool(truths(items)?.iter().any(|holds| *holds))),
        (F::Coalesce, _) => uniform(arguments)?
            .into_iter()
            .find(is_filled)
            .ok_or_else(|| Stop::fault("gets only null and empty text", "end the arguments with a fallback")),
        (F::Compact, [items]) => {
            texts(list(items)?.iter().filter(|item| is_filled(item))).map(|texts| text_list(&texts))
        }
        (F::Concat, [_, ..]) => Ok(Value::List(all(arguments.iter().map(list))?.concat())),
        (F::Contains, [items, value]) => Ok(Value::Bool(position(items, value)?.is_some())),
        (F::Distinct, [items]) => distinct(items),
        (F::Element, [items, index]) => element(list(items)?, integer(index)?),
        (F::Flatten, [items]) => flatten(list(items)?).map(Value::List),
        (F::Index, [items, value]) => position(known(items)?, value)?
            .map(count)
            .ok_or_else(|| Stop::fault("does not find the value", "test with `contains` first")),
        (F::Keys, [entries]) => Ok(Value::List(sorted(entries)?.into_iter().map(|(key, _)| key).collect())),
        (F::Values, [entries]) => Ok(Value::List(sorted(entries)?.into_iter().map(|(_, value)| value).collect())),
        (F::Length, [Value::Text(text)]) => Ok(count(text.graphemes(true).count())),
        (F::Length, [Value::Map(entries)]) => Ok(count(entries.len())),
        (F::Length, [items]) => Ok(count(list(items)?.len())),
        (F::Lookup, [entries, key]) => operators::attribute(entries, &text(key)?),
        (F::Lookup, [entries, key, fallback]) => Ok(map(entries)?.get(&text(key)?).unwrap_or(fallback).clone()),
        (F::Merge, _) => {
            let maps = all(arguments.iter().filter(|argument| **argument != Value::Null).map(map))?;
            Ok(Value::Map(maps.into_iter().flat_map(Clone::clone).collect()))
        }
        (F::One, [items]) => match list(items)? {
            [] => Ok(Value::Null),
            [only] => Ok(only.clone()),
            _ => Err(Stop::fault("gets more than one item", "pick one by its index")),
        },
        (F::Reverse, [items]) => Ok(Value::List(list(items)?.iter().rev().cloned().collect())),
        (F::SetProduct, [_, _, ..]) => product(arguments),
        (F::Slice, [items, start, end]) => slice(list(items)?, integer(start)?, integer(end)?),
        (F::Sort, [items]) => {
            let mut texts = texts(list(items)?.iter())?;
            texts.sort_unstable();
            Ok(text_list(&texts))
        }
        (F::ZipMap, [keys, values]) if list(keys)?.len() != list(values)?.len() => {
            Err(Stop::fault("gets lists of different lengths", "give one value for each key"))
        }
        (F::ZipMap, [keys, values]) => {
            Ok(Value::Map(texts(list(keys)?.iter())?.into_iter().zip(list(values)?.iter().cloned()).collect()))
        }
        _ => Err(Stop::argument_count()),
    }
}

fn count(count: usize) -> Value {
    Value::from(count as i128)
}

fn is_filled(value: &Value) -> bool {
    *value != Value::Null && value.as_text() != Some("")
}

fn texts<'a>(items: impl Iterator<Item = &'a Value>) -> Outcome<Vec<String>> {
    all(items.map(text))
}

fn text_list(texts: &[String]) -> Value {
    Value::List(texts.iter().cloned().map(Value::Text).collect())
}

fn truths(items: &Value) -> Outcome<Vec<bool>> {
    all(list(items)?.iter().map(|item| if *item == Value::Null { Ok(false) } else { boolean(item) }))
}

fn sorted(entries: &Value) -> Outcome<Vec<(Value, Value)>> {
    operators::elements(Value::Map(map(entries)?.clone()))
}

fn position(items: &Value, value: &Value) -> Outcome<Option<usize>> {
    let value = known(value)?;
    match list(items)?.iter().position(|item| item == value) {
        None => known(items).map(|_| None),
        found => Ok(found),
    }
}

fn distinct(items: &Value) -> Outcome {
    let items = uniform(list(known(items)?)?)?;
    limits::allow_comparisons(items.len(), items.len())?;
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    Ok(Value::List(kept))
}

fn element(items: &[Value], index: i128) -> Outcome {
    let position = index.checked_rem_euclid(items.len() as i128).and_then(|position| usize::try_from(position).ok());
    let item = position.and_then(|position| items.get(position));
    item.cloned().ok_or_else(|| Stop::fault("gets an empty list", "give a fallback with `try`"))
}

fn flatten(items: &[Value]) -> Outcome<Vec<Value>> {
    let lists = items.iter().map(|item| match item {
        Value::List(inner) => flatten(inner),
        Value::Unknown => Err(Stop::Unknown),
        other => Ok(vec![other.clone()]),
    });
    Ok(all(lists)?.concat())
}

fn product(lists: &[Value]) -> Outcome {
    let lists = all(lists.iter().map(|items| uniform(list(items)?)))?;
    let mut size = 0;
    let rows = limits::product(&lists)?.into_iter().map(|row| {
        let row = Value::List(row.into_iter().cloned().collect());
        size = limits::allow(size + limits::size(&row)?)?;
        Ok(row)
    });
    rows.collect::<Outcome<_>>().map(Value::List)
}

fn slice(items: &[Value], start: i128, end: i128) -> Outcome {
    let bounds = usize::try_from(start).ok().zip(usize::try_from(end).ok());
    let part = bounds.and_then(|(start, end)| items.get(start..end)).map(|part| Value::List(part.to_vec()));
    part.ok_or_else(|| Stop::fault("has bounds outside the list", "keep them from 0 to the list's length"))
}
