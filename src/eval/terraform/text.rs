//! The functions on text.

use unicode_segmentation::UnicodeSegmentation;

use super::convert::{integer, list, text};
use crate::eval::limits;
use crate::eval::stop::{Outcome, Stop, all};
use crate::model::{Function, Value};

pub fn call(function: Function, arguments: &[Value]) -> Outcome {
    match (function, arguments) {
        (Function::Format, [format_text, values @ ..]) => format(&text(format_text)?, values).map(Value::Text),
        (Function::Join, [delimiter, lists @ ..]) => {
            let items = all(lists.iter().map(list))?.concat();
            limits::join(&all(items.iter().map(text))?, &text(delimiter)?).map(Value::Text)
        }
        (Function::Substr, [whole, offset, length]) => Ok(substring(&text(whole)?, integer(offset)?, integer(length)?)),
        _ => on_text(function, &all(arguments.iter().map(text))?),
    }
}

fn on_text(function: Function, arguments: &[String]) -> Outcome {
    use Function as F;
    Ok(match (function, arguments) {
        (F::Chomp, [text]) => text.trim_end_matches(['\r', '\n']).into(),
        (F::EndsWith, [text, end]) => Value::Bool(text.ends_with(end)),
        (F::StartsWith, [text, start]) => Value::Bool(text.starts_with(start)),
        (F::StrContains, [text, part]) => Value::Bool(text.contains(part)),
        (F::Lower, [text]) => recase(text, char::to_lowercase)?,
        (F::Upper, [text]) => recase(text, char::to_uppercase)?,
        (F::Title, [text]) => title(text)?,
        (F::Split, [delimiter, text]) if delimiter.is_empty() => limits::list(text.split_inclusive(|_| true))?,
        (F::Split, [delimiter, text]) => limits::list(text.split(delimiter))?,
        (F::Trim, [text, unwanted]) => text.trim_matches(|character| unwanted.contains(character)).into(),
        (F::TrimPrefix, [text, prefix]) => text.strip_prefix(prefix).unwrap_or(text).into(),
        (F::TrimSuffix, [text, suffix]) => text.strip_suffix(suffix).unwrap_or(text).into(),
        (F::TrimSpace, [text]) => text.trim().into(),
        _ => return Err(Stop::argument_count()),
    })
}

/// Go maps one character to one, so Rust's longer mappings, such as `ß` to `SS`, say nothing about it.
fn recase<I: Iterator<Item = char>>(text: &str, change: fn(char) -> I) -> Outcome {
    let changed: String = text.chars().flat_map(change).collect();
    if changed.chars().count() == text.chars().count() { Ok(Value::Text(changed)) } else { Err(Stop::Unknown) }
}

fn title(text: &str) -> Outcome {
    if !text.is_ascii() {
        return Err(Stop::Unknown);
    }
    let is_in_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let pairs = std::iter::once(' ').chain(text.chars()).zip(text.chars());
    Ok(Value::Text(pairs.map(|(last, next)| if is_in_word(last) { next } else { next.to_ascii_uppercase() }).collect()))
}

fn substring(text: &str, offset: i128, length: i128) -> Value {
    let start = if offset < 0 { (offset + text.graphemes(true).count() as i128).max(0) } else { offset };
    let [start, length] = [start, length].map(|count| usize::try_from(count).unwrap_or(usize::MAX));
    Value::Text(text.graphemes(true).skip(start).take(length).collect())
}

/// Knows `%s` and `%%`, and `%d` with a width.
fn format(format: &str, values: &[Value]) -> Outcome<String> {
    let (mut rest, mut values, mut parts) = (format, values.iter(), Vec::new());
    while let Some((before, directive)) = rest.split_once('%') {
        let mut after = directive.trim_start_matches(|character: char| character.is_ascii_digit()).chars();
        let width = directive.strip_suffix(after.as_str()).unwrap_or_default();
        let columns = usize::from(if width.is_empty() { 0 } else { width.parse::<u8>().map_err(|_| Stop::Unknown)? });
        let mut value = || values.next().ok_or_else(Stop::argument_count);
        let written = match (width, after.next()) {
            ("", Some('%')) => "%".to_owned(),
            ("", Some('s')) => text(value()?)?,
            (_, Some('d')) if width.starts_with('0') => format!("{:0columns$}", integer(value()?)?),
            (_, Some('d')) => format!("{:columns$}", integer(value()?)?),
            _ => return Err(Stop::Unknown),
        };
        parts.extend([before.to_owned(), written]);
        rest = after.as_str();
    }
    if values.next().is_some() {
        return Err(Stop::argument_count());
    }
    Ok(parts.concat() + rest)
}
