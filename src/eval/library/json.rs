//! `jsonencode` and `jsondecode`, which keep every digit of a number.

use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::eval::stop::{Outcome, Stop};
use crate::eval::value::{Data, Entries, Num, Val};
use crate::eval::{json, limits};

pub fn quote(text: &str) -> String {
    json::quote(text, |character| matches!(character, '<' | '>' | '&' | '\u{2028}' | '\u{2029}'))
}

pub fn encode(value: &Val) -> Outcome<String> {
    let joined = |parts: Outcome<Vec<String>>| limits::join(&parts?, ",");
    Ok(match value.data() {
        Data::Null(_) => "null".to_owned(),
        Data::Bool(flag) => flag.to_string(),
        Data::Number(number) if number.is_finite() => number.to_string(),
        Data::Number(_) => return Err(Stop::fault("cannot write an infinity as JSON", "avoid dividing by zero")),
        Data::Text(text) => quote(text),
        Data::Sequence(items) => format!("[{}]", joined(items.iter().map(encode).collect())?),
        Data::Mapping(_) => {
            let entry = |(key, value): (&String, &Val)| Ok(format!("{}:{}", quote(key), encode(value)?));
            format!("{{{}}}", joined(value.sorted_entries().into_iter().map(entry).collect())?)
        }
        Data::Unknown(_) => return Err(Stop::Unknown),
    })
}

pub fn decode(text: &str) -> Outcome<Val> {
    let whole = serde_json::from_str(text).map_err(|error| {
        let cause = format!("gets text that is not JSON, at line {} and column {}", error.line(), error.column());
        Stop::fault(cause, "correct the text").at(0)
    })?;
    if crate::yaml::bracket_below(text, limits::DEEPEST_VALUE).is_some() {
        return Err(Stop::TooLarge);
    }
    value(whole, &mut 0)
}

fn value(json: &RawValue, size: &mut usize) -> Outcome<Val> {
    let text = json.get();
    *size = limits::allow(*size + limits::ITEM_SIZE)?;
    let broken = |_| Stop::fault("gets an escape that is half of a character", "correct the text").at(0);
    Ok(match text.chars().next() {
        Some('n') => Val::null(),
        Some('t' | 'f') => (text == "true").into(),
        Some('"') => Val::text(serde_json::from_str::<String>(text).map_err(broken)?),
        Some('[') => {
            let items: Vec<&RawValue> = serde_json::from_str(text).map_err(broken)?;
            Val::tuple(items.into_iter().map(|item| value(item, size)).collect::<Outcome<Vec<_>>>()?)
        }
        Some('{') => {
            let mut entries = Entries::default();
            for (key, json) in serde_json::Deserializer::from_str(text).deserialize_map(Pairs).map_err(broken)? {
                let later = value(json, size)?;
                let key = Val::text(key).as_text().unwrap_or_default().to_owned();
                if entries.insert(key, later.clone()).is_some_and(|earlier| earlier.ty() != later.ty()) {
                    return Err(Stop::fault("gets one key twice, with values of different types", "remove one").at(0));
                }
            }
            Val::object(entries)
        }
        _ => Num::parse(text).ok_or_else(Stop::number_too_large)?.into(),
    })
}

/// Reads an object without dropping a key that comes twice.
struct Pairs;

impl<'a> Visitor<'a> for Pairs {
    type Value = Vec<(String, &'a RawValue)>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
