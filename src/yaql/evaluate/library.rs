//! The functions and methods whose arguments are plain values.

use std::rc::Rc;

use super::item::{Item, Kind, Stream, check_quota};
use super::operators::{arithmetic, compare, equal, find, position};
use crate::maps::IndexMap;
use crate::model::Number;
use crate::yaql::syntax::Arithmetic;
use crate::yaql::{Outcome, failed, unsupported};

type Entries = IndexMap<String, Item>;

fn unknown<T>(name: &str, receiver: Option<&Item>, arguments: &[Item]) -> Outcome<T> {
    let kinds: Vec<_> = arguments.iter().map(Item::describe).collect();
    let receiver = receiver.map(|receiver| format!(" on {}", receiver.describe())).unwrap_or_default();
    unsupported(format!("`{name}({})`{receiver}", kinds.join(", ")))
}

pub fn function(name: &str, arguments: &[Item]) -> Outcome<Item> {
    use Item::{Bool, Float, Integer, Null, Text};
    Ok(match (name, arguments) {
        ("str", [value]) => Item::text(&to_text(value)?),
        ("bool", [value]) => Bool(value.is_true()?),
        ("int", [Null]) => Integer(0),
        ("int", [Bool(value)]) => Integer(i128::from(*value)),
        ("int", [Integer(integer)]) => Integer(*integer),
        ("int", [Float(float)]) => Item::number(Number::Integer(*float as i128))?,
        ("int", [Text(text)]) => read_number(text.trim().parse().ok().map(Number::Integer), text)?,
        ("float", [Null]) => Float(0.0),
        ("float", [Integer(integer)]) => Float(*integer as f64),
        ("float", [Float(float)]) => Float(*float),
        ("float", [Text(text)]) => read_number(text.trim().parse().ok().map(Number::Float), text)?,
        ("abs", [Integer(integer)]) => Integer(integer.abs()),
        ("abs", [Float(float)]) => Float(float.abs()),
        ("round", [Integer(integer)]) => Integer(*integer),
        ("round", [Float(float)]) => Float(float.round_ties_even()),
        ("min" | "max", [left, right]) => {
            if compare(right, left)?.is_gt() == (name == "max") { right } else { left }.clone()
        }
        ("isString", [value]) => Bool(matches!(value, Text(_))),
        ("isBoolean", [value]) => Bool(matches!(value, Bool(_))),
        ("isInteger", [value]) => Bool(matches!(value, Integer(_))),
        ("isNumber", [value]) => Bool(value.as_number().is_some()),
        ("isList", [value]) => Bool(value.as_sequence().is_some()),
        ("isDict", [value]) => Bool(matches!(value, Item::Map(..))),
        ("range", [Integer(end)]) => range(0, *end, 1),
        ("range", [Integer(start), Integer(end)]) => range(*start, *end, 1),
        ("range", [Integer(start), Integer(end), Integer(step)]) if *step != 0 => range(*start, *end, *step),
        ("list", _) => Item::list(Kind::Frozen, Item::lazy(spread(arguments.iter().cloned().map(Ok))).items()?),
        ("dict", [pairs]) => Item::map(Kind::Frozen, pairs.stream()?.into_iter().map(|pair| first_two(&pair?)))?,
        ("concat", [Text(_), ..]) if arguments.iter().all(|part| matches!(part, Text(_))) => join(arguments, "")?,
        ("concat", [first, others @ ..]) if first.is_iterable() => list_method("concat", first, others)?,
        _ => return unknown(name, None, arguments),
    })
}

/// Python also reads `_` between digits, and the digits of other scripts.
fn read_number(parsed: Option<Number>, text: &str) -> Outcome<Item> {
    match parsed {
        Some(number) => Item::number(number),
        None if text.len() < 30 && text.chars().all(|c| c != '_' && (c == ' ' || c.is_ascii_graphic())) => {
            failed("a text is not the kind of number that it is converted to")
        }
        None => unsupported("this spelling of a number"),
    }
}

fn range(start: i128, end: i128, step: i128) -> Item {
    let numbers = std::iter::successors(Some(start), |number| Some(number + step));
    Item::lazy(numbers.take_while(|number| (end - number) * step > 0).map(|number| Ok(Item::Integer(number))))
}

fn first_two(pair: &Item) -> Outcome<(Item, Item)> {
    match pair.as_sequence() {
        Some([key, value, ..]) => Ok((key.clone(), value.clone())),
        _ => unsupported("`dict` of items that are not pairs"),
    }
}

/// Puts the items of each iterator in its place.
fn spread(items: impl IntoIterator<Item = Outcome<Item>>) -> Stream {
    let inner = |item| match item {
        Ok(lazy @ Item::Lazy(_)) => lazy.unlimited_stream().map_or_else(|error| vec![Err(error)], spread),
        other => vec![other],
    };
    items.into_iter().flat_map(inner).collect()
}

/// The items of a collection, without Heat's limit, or else the one value.
pub fn items_or_itself(item: Outcome<Item>) -> Stream {
    match item {
        Ok(item) if item.is_iterable() => item.unlimited_stream().unwrap_or_else(|error| vec![Err(error)]),
        other => vec![other],
    }
}

fn flatten(item: Outcome<Item>) -> Stream {
    if item.as_ref().is_ok_and(Item::is_iterable) {
        items_or_itself(item).into_iter().flat_map(flatten).collect()
    } else {
        vec![item]
    }
}

fn to_text(value: &Item) -> Outcome<String> {
    Ok(match value {
        Item::Null => "null".to_owned(),
        Item::Bool(value) => value.to_string(),
        Item::Integer(integer) => integer.to_string(),
        Item::Float(float) if *float == 0.0 || (1e-4..1e16).contains(&float.abs()) => format!("{float:?}"),
        Item::Text(text) => text.to_string(),
        _ => return unsupported(format!("Python's spelling of {}", value.describe())),
    })
}

fn join(items: &[Item], separator: &str) -> Outcome<Item> {
    Ok(Item::text(&items.iter().map(to_text).collect::<Outcome<Vec<_>>>()?.join(separator)))
}

pub fn method(name: &str, receiver: &Item, arguments: &[Item]) -> Outcome<Item> {
    match receiver {
        Item::Text(text) => text_method(name, text, arguments),
        Item::Map(_, entries) => map_method(name, entries, arguments),
        Item::List(..) | Item::Lazy(_) => list_method(name, receiver, arguments),
        Item::Null if name == "isEmpty" && arguments.is_empty() => Ok(Item::Bool(true)),
        _ => unknown(name, Some(receiver), arguments),
    }
}

fn text_method(name: &str, text: &str, arguments: &[Item]) -> Outcome<Item> {
    use Item::{Bool, Integer, Text};
    let is_space = |c: char| c.is_whitespace() || ('\x1c'..='\x1f').contains(&c);
    let is_trimmed = |c: char| if let [Text(set)] = arguments { set.contains(c) } else { is_space(c) };
    let parts = |parts: Vec<&str>| Item::list(Kind::Mutable, parts.into_iter().map(Item::text));
    let limit = |count: &[Item]| match count {
        [Integer(count)] => usize::try_from(*count).unwrap_or(usize::MAX - 1),
        _ => usize::MAX - 1,
    };
    Ok(match (name, arguments) {
        ("len", []) => Item::count(text.chars().count()),
        ("toUpper", []) => Item::text(&text.to_uppercase()),
        ("toLower", []) => Item::text(&text.to_lowercase()),
        ("isEmpty", []) => Bool(text.chars().all(is_space)),
        ("trim", [] | [Text(_)]) => Item::text(text.trim_matches(is_trimmed)),
        ("trimLeft", [] | [Text(_)]) => Item::text(text.trim_start_matches(is_trimmed)),
        ("trimRight", [] | [Text(_)]) => Item::text(text.trim_end_matches(is_trimmed)),
        ("split", []) => parts(text.split(is_space).filter(|part| !part.is_empty()).collect()),
        ("split" | "rightSplit", [Text(separator), ..]) if separator.is_empty() => {
            return failed("a text cannot be split at an empty separator");
        }
        ("split", [Text(separator), count @ ..]) if matches!(count, [] | [Integer(_)]) => {
            parts(text.splitn(limit(count) + 1, &**separator).collect())
        }
        ("rightSplit", [Text(separator), count @ ..]) if matches!(count, [] | [Integer(_)]) => {
            parts(text.rsplitn(limit(count) + 1, &**separator).collect::<Vec<_>>().into_iter().rev().collect())
        }
        ("replace", [Text(old), Text(new), count @ ..]) if matches!(count, [] | [Integer(_)]) => {
            check_quota(text.matches(&**old).take(limit(count)).count().saturating_mul(new.len()))?;
            Item::text(&text.replacen(&**old, new, limit(count)))
        }
        ("join", [items]) => join(&items.items()?, text)?,
        ("startsWith" | "endsWith", _) if arguments.iter().all(|part| matches!(part, Text(_))) => {
            let has = |part: &str| if name == "startsWith" { text.starts_with(part) } else { text.ends_with(part) };
            Bool(arguments.iter().any(|part| matches!(part, Text(part) if has(part))))
        }
        ("indexOf", [Text(part)]) => match text.split_once(&**part) {
            Some((before, _)) => Item::count(before.chars().count()),
            None => Integer(-1),
        },
        ("substring", [Integer(start), length @ ..]) if matches!(length, [] | [Integer(_)]) => {
            let start = if *start < 0 { start + text.chars().count() as i128 } else { *start };
            let Ok(start) = usize::try_from(start) else { return unsupported("`substring` from before the start") };
            Item::text(&text.chars().skip(start).take(limit(length)).collect::<String>())
        }
        _ => return unknown(name, Some(&Item::text(text)), arguments),
    })
}

fn map_method(name: &str, entries: &Rc<Entries>, arguments: &[Item]) -> Outcome<Item> {
    use Item::{Bool, Text};
    let map = Item::Map(Kind::Frozen, Rc::clone(entries));
    let pair = |(key, value): (&String, &Item)| Item::list(Kind::Frozen, [Item::text(key), value.clone()]);
    Ok(match (name, arguments) {
        ("len", []) => Item::count(entries.len()),
        ("keys", []) => Item::list(Kind::Set, entries.keys().map(|key| Item::text(key))),
        ("values", []) => Item::list(Kind::View, entries.values().cloned()),
        ("items", []) => Item::list(Kind::Set, entries.iter().map(pair)),
        ("get", [Text(key), default @ ..]) if default.len() < 2 => {
            entries.get(&**key).or(default.first()).cloned().unwrap_or(Item::Null)
        }
        ("containsKey", [Text(key)]) => Bool(entries.contains_key(&**key)),
        ("containsValue", [wanted]) => Bool(position(entries.values().map(|value| equal(value, wanted)))?.is_some()),
        ("set", [changes @ Item::Map(..)]) => arithmetic(Arithmetic::Add, &map, changes)?,
        ("set", [key, value]) => {
            arithmetic(Arithmetic::Add, &map, &Item::map(Kind::Frozen, [Ok((key.clone(), value.clone()))])?)?
        }
        ("delete", _) if arguments.iter().all(|key| matches!(key, Text(_))) => {
            let mut kept = Entries::clone(entries);
            kept.retain(|name, _| !arguments.iter().any(|key| matches!(key, Text(key) if **key == **name)));
            Item::Map(Kind::Mutable, Rc::new(kept))
        }
        ("mergeWith", [Item::Map(_, other)]) => merge_deeply(entries, other)?,
        _ => return unknown(name, Some(&map), arguments),
    })
}

fn merge_deeply(left: &Entries, right: &Entries) -> Outcome<Item> {
    let mut merged = left.clone();
    for (key, new) in right {
        let value = match (left.get(key), new) {
            (Some(Item::Map(_, old)), Item::Map(_, new)) => merge_deeply(old, new)?,
            (Some(Item::List(Kind::Frozen, old)), Item::List(Kind::Frozen, new)) => {
                let both = old.iter().chain(new.iter()).cloned().map(Ok).collect();
                Item::list(Kind::Frozen, distinct(both, Ok).items()?)
            }
            (Some(old), Item::Map(..) | Item::List(..)) => {
                return unsupported(format!("`mergeWith` of {} and {}", old.describe(), new.describe()));
            }
            _ => new.clone(),
        };
        merged.insert(key.clone(), value);
    }
    Ok(Item::Map(Kind::Mutable, Rc::new(merged)))
}

pub fn distinct(stream: Stream, mut key_of: impl FnMut(Item) -> Outcome<Item>) -> Item {
    let mut seen = Vec::new();
    filter(stream, |item| {
        let key = key_of(item.clone())?;
        if !key.is_hashable() {
            return unsupported("`distinct` of computed collections");
        }
        let is_new = position(seen.iter().map(|earlier| equal(earlier, &key)))?.is_none();
        seen.push(key);
        Ok(is_new)
    })
}

pub fn filter(stream: Stream, mut keeps: impl FnMut(&Item) -> Outcome<bool>) -> Item {
    Item::lazy(
        stream.into_iter().filter_map(|item| item.and_then(|item| Ok(keeps(&item)?.then_some(item))).transpose()),
    )
}

pub fn reduce(stream: Stream, seed: Option<Item>, mut step: impl FnMut(Item, Item) -> Outcome<Item>) -> Outcome<Item> {
    let mut items = seed.map(Ok).into_iter().chain(stream);
    let first = items.next().unwrap_or_else(empty)?;
    items.try_fold(first, |total, item| step(total, item?))
}

fn empty<T>() -> Outcome<T> {
    failed("a list is empty where an item is needed")
}

fn list_method(name: &str, list: &Item, arguments: &[Item]) -> Outcome<Item> {
    use Item::{Integer, Text};
    let optional = arguments.first().cloned();
    Ok(match (name, arguments) {
        ("len", []) if !matches!(list, Item::List(Kind::View, _)) => {
            Item::count(list.unlimited_stream()?.into_iter().collect::<Outcome<Vec<_>>>()?.len())
        }
        ("count", []) => Item::count(list.items()?.len()),
        ("toList", []) => Item::list(Kind::Frozen, list.items()?),
        ("reverse", []) => Item::lazy(list.items()?.into_iter().rev().map(Ok)),
        ("flatten", []) => Item::lazy(list.stream()?.into_iter().flat_map(flatten)),
        ("distinct", []) => distinct(list.stream()?, Ok),
        ("first", [] | [_]) => list.stream()?.into_iter().next().or(optional.map(Ok)).unwrap_or_else(empty)?,
        ("last", [] | [_]) => list.items()?.pop().or(optional).map_or_else(empty, Ok)?,
        ("single", []) => match list.items()?.as_slice() {
            [only] => only.clone(),
            _ => return failed("`single` needs a list of exactly one item"),
        },
        ("take" | "limit", [Integer(count @ 0..)]) => {
            Item::lazy(list.stream()?.into_iter().zip(0..*count).map(|(item, _)| item))
        }
        ("skip", [Integer(count @ 0..)]) => {
            let mut positions = 0..*count;
            filter(list.stream()?, |_| Ok(positions.next().is_none()))
        }
        ("enumerate", []) => {
            let pair = |(index, item): (_, Outcome<_>)| Ok(Item::list(Kind::Mutable, [Item::count(index), item?]));
            Item::lazy(list.stream()?.into_iter().enumerate().map(pair))
        }
        ("zip", [other]) => {
            let pair = |(left, right): (Outcome<_>, Outcome<_>)| Ok(Item::list(Kind::Frozen, [left?, right?]));
            let (left, right) = (list.stream()?, other.stream()?);
            // The left list is read once more than a shorter right one.
            let beyond = left.get(right.len()).filter(|item| item.is_err()).cloned();
            Item::lazy(left.into_iter().zip(right).map(pair).chain(beyond))
        }
        ("append", _) => Item::lazy(list.stream()?.into_iter().chain(arguments.iter().cloned().map(Ok))),
        ("concat", _) => {
            Item::lazy(std::iter::once(list).chain(arguments).map(Item::stream).collect::<Outcome<Vec<_>>>()?.concat())
        }
        ("contains", [wanted]) => Item::Bool(find(wanted, list)?.is_some()),
        ("indexOf", [wanted]) => find(wanted, list)?.map_or(Integer(-1), Item::count),
        ("join", [Text(separator)]) => join(&list.items()?, separator)?,
        ("sum", [] | [_]) => {
            reduce(list.stream()?, optional, |total, item| arithmetic(Arithmetic::Add, &total, &item))?
        }
        ("min" | "max", [] | [_]) => reduce(list.stream()?, optional, |best, item| function(name, &[best, item]))?,
        _ => return unknown(name, Some(list), arguments),
    })
}
