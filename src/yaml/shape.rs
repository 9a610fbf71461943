//! Checks on the shape of a node, which report what they refuse.

use super::{Field, Map, Node};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span, nearest};

pub fn mismatch(what: &str, wanted: &str, found: &str, span: Span) -> Diagnostic {
    let cure = if found == "null" { format!("give it {wanted}, or remove it") } else { format!("write {wanted} here") };
    Diagnostic::error(Code::BadStructure, span, format!("{what} must be {wanted}, but this is {found}")).cure(cure)
}

/// An empty value has no text to point at, so its key stands for it.
pub fn place(field: &Field) -> Span {
    if field.value.span.range().is_empty() { field.key } else { field.value.span }
}

fn expect<T>(found: Option<T>, field: &Field, what: &str, wanted: &str, diagnostics: &mut Diagnostics) -> Option<T> {
    if found.is_none() {
        diagnostics.push(mismatch(what, wanted, field.value.describe(), place(field)));
    }
    found
}

pub fn map<'a>(field: &'a Field, what: &str, diagnostics: &mut Diagnostics) -> Option<&'a Map> {
    expect(field.value.as_map(), field, what, "a map", diagnostics)
}

pub fn list<'a>(field: &'a Field, what: &str, diagnostics: &mut Diagnostics) -> Option<&'a [Node]> {
    expect(field.value.as_list(), field, what, "a list", diagnostics)
}

pub fn text<'a>(field: &'a Field, what: &str, diagnostics: &mut Diagnostics) -> Option<&'a str> {
    expect(field.value.as_text(), field, what, "text", diagnostics)
}

pub fn required<'a>(
    map: &'a Map,
    key: &str,
    owner: &str,
    span: Span,
    diagnostics: &mut Diagnostics,
) -> Option<&'a Field> {
    // A misspelling of the key is reported as an unknown key.
    if !map.contains_key(key) && !map.keys().any(|written| nearest(written, [key]).is_some()) {
        let error = Diagnostic::error(Code::BadStructure, span, format!("{owner} has no `{key}`"));
        diagnostics.push(error.cure(format!("add `{key}`, indented below it")));
    }
    map.get(key)
}

/// Offers the nearest of the names, or else all of them.
pub fn suggestion(written: &str, names: &[&str]) -> String {
    match nearest(written, names.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("use one of `{}`", names.join("`, `")),
    }
}

pub fn unknown_key(key: &str, span: Span, owner: &str, allowed: &[&str]) -> Diagnostic {
    Diagnostic::error(Code::UnknownKey, span, format!("`{key}` is not a key of {owner}")).cure(suggestion(key, allowed))
}

pub fn only_keys(map: &Map, owner: &str, allowed: &[&str], diagnostics: &mut Diagnostics) {
    let unknown = map.iter().filter(|(key, _)| !allowed.contains(&key.as_str()));
    diagnostics.extend(unknown.map(|(key, field)| unknown_key(key, field.key, owner, allowed)));
}
