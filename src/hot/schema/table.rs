//! Reads the tables in `types/`.
//!
//! ```text
//! OS::Service::Type                     then `any-attribute` or `anything`, if the type is open
//!   @attributes one another             every type also has `show`
//!   size integer; required; range 1..   a property: its name, its shape, then facts about it
//!   rules list of map                   what is indented below belongs to the map
//!     protocol text; default "tcp"; one-of 0..255 tcp udp
//!   addresses list
//!     * text; custom ip_addr            items that have facts of their own
//! ```
//!
//! The other facts are `length MIN..MAX`, `pattern REGEX`, `unimplemented` and `replaced-by PROPERTY`. Defaults are JSON.

use std::iter::Peekable;
use std::str::Lines;

use super::{Openness, Properties, Property, ResourceType, Shape};
use crate::eval::json;
use crate::hot::template::Rule;
use crate::model::{Number, Value};

type Rest = Peekable<Lines<'static>>;

/// The name and the lines of each type in a table.
pub fn entries(table: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let mut rest = table;
    std::iter::from_fn(move || {
        let starts_type = |line: &&str| line.starts_with(|first: char| first.is_ascii_uppercase());
        let mut lines = rest.split_inclusive('\n');
        let heading = lines.next()?;
        let body: usize = lines.take_while(|line| !starts_type(line)).map(str::len).sum();
        let (entry, after) = rest.split_at_checked(heading.len() + body)?;
        rest = after;
        Some((heading.split_whitespace().next()?, entry.trim_end()))
    })
}

pub fn parse(entry: &'static str) -> Option<ResourceType> {
    let mut lines = entry.lines().peekable();
    let (name, openness) = first_word(lines.next()?);
    let openness = match openness {
        "" => Openness::Closed,
        "any-attribute" => Openness::AnyAttribute,
        "anything" => Openness::Anything,
        _ => return None,
    };
    let mut attributes = Vec::new();
    while let Some(line) = lines.next_if(|line| line.starts_with("  @attributes ")) {
        attributes.extend(line.split_whitespace().skip(1));
    }
    attributes.push("show");
    let mut properties = properties(&mut lines, 1)?;
    let update_policy = match properties.shift_remove("@update_policy").map(|policy| policy.shape) {
        Some(Shape::Map(Some(policy))) => policy,
        _ => Properties::default(),
    };
    Some(ResourceType { name, properties, attributes, openness, update_policy })
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}

fn properties(lines: &mut Rest, depth: usize) -> Option<Properties> {
    let mut found = Properties::default();
    while let Some(line) = lines.next_if(|line| line.len() - line.trim_start().len() == 2 * depth) {
        let (name, description) = first_word(line.trim_start());
        found.insert(name, property(description, properties(lines, depth + 1)?)?);
    }
    Some(found)
}

fn property(description: &'static str, mut inner: Properties) -> Option<Property> {
    let mut facts = description.split("; ");
    let shape = match facts.next()? {
        "any" => Shape::Any,
        "text" => Shape::Text,
        "integer" => Shape::Integer,
        "number" => Shape::Number,
        "bool" => Shape::Bool,
        "map" => Shape::Map((!inner.is_empty()).then_some(inner)),
        "list" => Shape::List(inner.shift_remove("*").map(Box::new)),
        other => Shape::List(Some(Box::new(property(other.strip_prefix("list of ")?, inner)?))),
    };
    let mut property =
        Property { shape, required: false, implemented: true, default: None, rules: Vec::new(), replaced_by: None };
    for fact in facts {
        match first_word(fact) {
            ("required", "") => property.required = true,
            ("unimplemented", "") => property.implemented = false,
            ("default", text) => property.default = Some(json::decode(text)?),
            ("replaced-by", name) => property.replaced_by = Some(name),
            (kind, text) => property.rules.push(rule(kind, text, &property.shape)?),
        }
    }
    Some(property)
}

fn rule(kind: &str, text: &str, shape: &Shape) -> Option<Rule> {
    let numbers = || bounds(text).map(|(min, max)| (min.map(Number::Integer), max.map(Number::Integer)));
    match kind {
        "range" => numbers().map(|(min, max)| Rule::Range { min, max }),
        "length" => numbers().map(|(min, max)| Rule::Length { min, max }),
        "pattern" => Some(Rule::AllowedPattern(text.to_owned())),
        "custom" => Some(Rule::Custom(text.to_owned())),
        "one-of" => {
            let words = text.split(' ').flat_map(|word| match bounds(word) {
                Some((Some(min), Some(max))) => (min..=max).map(|number| number.to_string()).collect(),
                _ => vec![word.to_owned()],
            });
            let value = |word: String| match shape {
                Shape::Integer => word.parse::<i128>().ok().map(Value::from),
                _ => Some(Value::Text(word)),
            };
            words.map(value).collect::<Option<_>>().map(Rule::AllowedValues)
        }
        _ => None,
    }
}

fn bounds(text: &str) -> Option<(Option<i128>, Option<i128>)> {
    text.split_once("..").map(|(min, max)| (min.parse().ok(), max.parse().ok()))
}
