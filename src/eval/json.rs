//! JSON text, to and from values.

use serde_json::Value as Json;

use crate::model::{Number, Value};

pub fn decode(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok().map(value)
}

fn value(json: Json) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(value) => Value::Bool(value),
        Json::Number(number) => {
            let number = number.as_i128().map(Number::Integer).or(number.as_f64().map(Number::Float));
            number.map_or(Value::Unknown, Value::Number)
        }
        Json::String(text) => Value::Text(text),
        Json::Array(items) => Value::List(items.into_iter().map(value).collect()),
        Json::Object(entries) => Value::Map(entries.into_iter().map(|(key, json)| (key, value(json))).collect()),
    }
}

/// What differs between the JSON of Python and that of Terraform. Both sort keys.
pub(super) struct Style {
    pub comma: &'static str,
    pub colon: &'static str,
    pub number: fn(Number) -> String,
    /// Whether a character that JSON allows in a string is written as `\uXXXX` even so.
    pub escapes: fn(char) -> bool,
}

impl Style {
    /// An unknown part is written as null.
    pub fn encode(&self, value: &Value) -> String {
        match value {
            Value::Null | Value::Unknown => "null".to_owned(),
            Value::Bool(value) => value.to_string(),
            Value::Number(number) => (self.number)(*number),
            Value::Text(text) => quote(text, self.escapes),
            Value::List(items) => {
                format!("[{}]", items.iter().map(|item| self.encode(item)).collect::<Vec<_>>().join(self.comma))
            }
            Value::Map(entries) => {
                let mut entries: Vec<_> = entries.iter().collect();
                entries.sort_unstable_by_key(|(key, _)| *key);
                let entry =
                    |(key, value): (&String, &Value)| quote(key, self.escapes) + self.colon + &self.encode(value);
                format!("{{{}}}", entries.into_iter().map(entry).collect::<Vec<_>>().join(self.comma))
            }
        }
    }
}

/// Text as a JSON string, with `\uXXXX` also for the characters that `escapes` names.
pub(super) fn quote(text: &str, escapes: fn(char) -> bool) -> String {
    let mut quoted = String::new();
    for character in Json::from(text).to_string().chars() {
        if escapes(character) {
            quoted.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            quoted.push(character);
        }
    }
    quoted
}
