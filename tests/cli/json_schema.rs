//! Holds a document to `docs/graph.schema.json`. It knows the keywords used there, and fails on any other.

use std::cell::RefCell;
use std::collections::HashMap;

use regex::Regex;
use serde_json::Value;

use super::support::{in_repository, items, text};

pub struct Schema {
    root: Value,
    patterns: RefCell<HashMap<String, Regex>>,
}

impl Schema {
    pub fn of_graphs() -> Self {
        let root = serde_json::from_slice(&std::fs::read(in_repository("docs/graph.schema.json")).unwrap()).unwrap();
        Self { root, patterns: RefCell::default() }
    }

    pub fn accepts(&self, document: &str) -> bool {
        self.fits(&serde_json::from_str(document).unwrap(), &self.root)
    }

    fn fits(&self, value: &Value, schema: &Value) -> bool {
        let entries = || value.as_object().into_iter().flatten();
        let length = value.as_array().map(|list| list.len() as u64);
        schema.as_object().unwrap().iter().all(|(keyword, rule)| match keyword.as_str() {
            "$schema" | "$defs" | "title" | "description" => true,
            "$ref" => self.fits(value, self.root.pointer(&text(rule)[1..]).unwrap()),
            "type" => rule == kind(value) || rule.as_array().is_some_and(|kinds| kinds.contains(&kind(value).into())),
            "const" => rule == value,
            "enum" => items(rule).contains(value),
            "oneOf" => items(rule).iter().filter(|choice| self.fits(value, choice)).count() == 1,
            "required" => !value.is_object() || items(rule).iter().all(|key| value.get(text(key)).is_some()),
            "properties" => entries().all(|(key, part)| rule.get(key).is_none_or(|rule| self.fits(part, rule))),
            "additionalProperties" => entries()
                .filter(|(key, _)| schema["properties"].get(key).is_none())
                .all(|(_, part)| rule != false && self.fits(part, rule)),
            "items" => value.as_array().into_iter().flatten().all(|item| self.fits(item, rule)),
            "minItems" => length.is_none() || length >= rule.as_u64(),
            "maxItems" => length <= rule.as_u64(),
            "pattern" => value.as_str().is_none_or(|found| {
                let mut patterns = self.patterns.borrow_mut();
                patterns.entry(text(rule).to_owned()).or_insert_with(|| Regex::new(text(rule)).unwrap()).is_match(found)
            }),
            other => panic!("`{other}` is not checked"),
        })
    }
}

fn kind(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
