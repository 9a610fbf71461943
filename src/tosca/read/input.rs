//! The definition of an input.

use super::{secrets, sections};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Spanned};
use crate::model::{Number, Sensitivity, Value};
use crate::tosca::schema::{Form, Kind};
use crate::tosca::template::{Constraint, Input, Term, unprefixed};
use crate::yaml::{Field, Map, shape};

const KEYS: [&str; 9] =
    ["type", "default", "description", "label", "constraints", "invisible", "immutable", "required", "advanced"];

const TYPES: [(&str, Form); 10] = [
    ("string", Kind::Text.one()),
    ("integer", Kind::Integer.one()),
    ("float", Kind::Float.one()),
    ("boolean", Kind::Boolean.one()),
    ("ip", Kind::Text.one()),
    ("password", Kind::Secret.one()),
    ("secret", Kind::Secret.one()),
    ("enum", Kind::Text.one()),
    ("list", Kind::Any.list()),
    ("map", Kind::Map.one()),
];

const CONSTRAINTS: [&str; 13] = [
    "equal",
    "greater_than",
    "greater_or_equal",
    "less_than",
    "less_or_equal",
    "in_range",
    "valid_values",
    "invalid_values",
    "regex",
    "min_length",
    "max_length",
    "list_min_length",
    "list_max_length",
];

pub fn read(name: &str, field: &Field, diagnostics: &mut Diagnostics) -> Option<Input> {
    let (owner, empty) = (format!("the input `{name}`"), Map::default());
    let map = if field.value.is_null() { &empty } else { shape::map(field, &owner, diagnostics).unwrap_or(&empty) };
    shape::only_keys(map, &owner, &KEYS, diagnostics);
    let stated = map.get("type").and_then(|field| form(field, diagnostics));
    let mut flag = |key: &str| {
        let field = map.get(key)?;
        let Some(Value::Bool(value)) = Kind::Boolean.one().convert(&field.value.to_value()) else {
            diagnostics.push(shape::mismatch(&format!("`{key}`"), "true or false", field.value.describe(), field.key));
            return None;
        };
        Some(Spanned::new(value, field.key))
    };
    let [invisible, immutable, required] = ["invisible", "immutable", "required"].map(&mut flag);
    let default = map.get("default").filter(|field| !field.value.is_null());
    let default = default.map(|field| Spanned::new(field.value.to_value(), field.value.span));
    let blank = required.filter(|flag| !flag.value).map(|flag| Spanned::new(Value::Null, flag.span));
    let is_secret = invisible.is_some_and(|flag| flag.value) || secrets::names_a_password(name);
    Some(Input {
        form: stated.unwrap_or(Kind::Text.one()),
        states_type: stated.is_some(),
        default: default.or(blank),
        description: sections::prose(map, "description"),
        label: sections::prose(map, "label"),
        constraints: constraints(map, diagnostics),
        sensitivity: if is_secret { Sensitivity::Secret } else { Sensitivity::Plain },
        immutable: immutable.filter(|flag| flag.value).map(|flag| flag.span),
        comments: sections::comments(field, ""),
        span: field.key,
    })
}

fn form(field: &Field, diagnostics: &mut Diagnostics) -> Option<Form> {
    let name = shape::text(field, "a type", diagnostics)?;
    // A type such as `HuaweiCloud.ECS.Image.Id` is text that the console offers choices for.
    let picked = unprefixed(name).map(|_| Kind::Text.one());
    let form = TYPES.iter().find(|(known, _)| *known == name).map(|(_, form)| *form).or(picked);
    if form.is_none() {
        let error = Diagnostic::error(Code::UnknownType, field.value.span, format!("no input has the type `{name}`"));
        diagnostics.push(error.cure(shape::suggestion(name, &TYPES.map(|(name, _)| name))));
    }
    form
}

fn constraints(input: &Map, diagnostics: &mut Diagnostics) -> Vec<Spanned<Constraint>> {
    let written = sections::entries(input, "constraints", diagnostics);
    shape::only_keys(&written, "`constraints`", &CONSTRAINTS, diagnostics);
    let known = written.iter().filter(|(key, _)| CONSTRAINTS.contains(&key.as_str()));
    let read = known.filter_map(|(key, field)| match constraint(key, &field.value) {
        Ok(constraint) => Some(Spanned::new(constraint, field.key)),
        Err(wanted) => {
            diagnostics.push(shape::mismatch(&format!("`{key}`"), wanted, field.value.describe(), shape::place(field)));
            None
        }
    });
    read.collect()
}

/// Fails with what the key takes.
fn constraint(key: &str, term: &Term) -> Result<Constraint, &'static str> {
    let bound = || number(term).ok_or("a number");
    let values = || term.as_list().map(|items| items.iter().map(Term::to_value).collect()).ok_or("a list");
    Ok(match key {
        "equal" => Constraint::ValidValues(vec![term.to_value()]),
        "greater_than" => Constraint::GreaterThan(bound()?),
        "less_than" => Constraint::LessThan(bound()?),
        "greater_or_equal" => Constraint::Range(Some(bound()?), None),
        "less_or_equal" => Constraint::Range(None, Some(bound()?)),
        "in_range" => match term.as_list().unwrap_or_default().iter().map(number).collect::<Vec<_>>()[..] {
            [min @ Some(_), max @ Some(_)] => Constraint::Range(min, max),
            _ => return Err("a list of two numbers"),
        },
        "valid_values" => Constraint::ValidValues(values()?),
        "invalid_values" => Constraint::InvalidValues(values()?),
        "regex" => Constraint::Regex(term.as_text().ok_or("text")?.to_owned()),
        "min_length" | "list_min_length" => Constraint::Length(Some(bound()?), None),
        _ => Constraint::Length(None, Some(bound()?)),
    })
}

fn number(term: &Term) -> Option<Number> {
    if let Value::Number(number) = Kind::Float.one().convert(&term.to_value())? { Some(number) } else { None }
}
