//! The functions that take regular expressions.

use fancy_regex::{Captures, Regex};

use super::convert::text;
use crate::eval::limits;
use crate::eval::stop::{Outcome, Stop, all};
use crate::model::{Function, Value};

pub fn call(function: Function, arguments: &[Value]) -> Outcome {
    match (function, all(arguments.iter().map(text))?.as_slice()) {
        (Function::Regex, [pattern, text]) => {
            let regex = compile(pattern, text)?;
            let missed = || Stop::fault("finds no match", "test with `can` first");
            Ok(groups(&regex, &regex.captures(text).map_err(|_| Stop::Unknown)?.ok_or_else(missed)?))
        }
        (Function::RegexAll, [pattern, text]) => {
            let regex = compile(pattern, text)?;
            Ok(Value::List(matches(&regex, text)?.iter().map(|found| groups(&regex, found)).collect()))
        }
        (Function::Replace, [text, from, to]) => match from.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
            Some(pattern) => replace(&compile(pattern, text)?, text, to).map(Value::Text),
            None => limits::replace(text, from, to).map(Value::Text),
        },
        _ => Err(Stop::argument_count()),
    }
}

/// Compiles a pattern only if it means in Rust what it means in Go.
fn compile(pattern: &str, text: &str) -> Outcome<Regex> {
    let has_any = |parts: &[&str]| parts.iter().any(|part| pattern.contains(part));
    let has_rust_syntax = has_any(&["&&", "--", "~~", r"\<", r"\>"]);
    // These classes are ASCII in Go and Unicode in Rust.
    let has_wide_class = !text.is_ascii() && has_any(&[r"\d", r"\D", r"\w", r"\W", r"\s", r"\S", r"\b", r"\B"]);
    if has_rust_syntax || has_wide_class || regex_syntax::ast::parse::Parser::new().parse(pattern).is_err() {
        return Err(Stop::Unknown);
    }
    Regex::new(pattern).map_err(|_| Stop::Unknown)
}

fn matches<'t>(regex: &Regex, text: &'t str) -> Outcome<Vec<Captures<'t>>> {
    let mut size = 0;
    let each = regex.captures_iter(text).map(|found| {
        let found = found.map_err(|_| Stop::Unknown)?;
        let length = found.get(0).map_or(0, |whole| whole.as_str().len());
        size = limits::allow(size + found.len() * (limits::ITEM_SIZE + length))?;
        Ok(found)
    });
    each.collect()
}

/// The matched text, or the pattern's groups as a list, or its named groups as a map.
fn groups(regex: &Regex, found: &Captures<'_>) -> Value {
    let group = |index| found.get(index).map_or(Value::Null, |part| part.as_str().into());
    let named = regex.capture_names().enumerate().filter_map(|(index, name)| Some((name?.to_owned(), group(index))));
    let named: indexmap::IndexMap<_, _> = named.collect();
    match found.len() {
        1 => group(0),
        count if named.is_empty() => Value::List((1..count).map(group).collect()),
        _ => Value::Map(named),
    }
}

fn replace(regex: &Regex, text: &str, replacement: &str) -> Outcome<String> {
    let (mut result, mut done) = (String::new(), 0);
    for found in matches(regex, text)? {
        let whole = found.get(0).ok_or(Stop::Unknown)?;
        limits::allow(result.len() + replacement.matches('$').count().saturating_mul(whole.as_str().len()))?;
        result.push_str(text.get(done..whole.start()).unwrap_or_default());
        found.expand(replacement, &mut result);
        done = whole.end();
    }
    Ok(result + text.get(done..).unwrap_or_default())
}
