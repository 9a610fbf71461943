//! The spelling of one scalar.

use super::INDENT;
use crate::model::{Number, Value};
use crate::yaml::scalar::plain;

const INDICATORS: &str = "-?:,[]{}#&*!|>'\"%@`";

/// Inside brackets, more signs have a meaning.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Block,
    Flow,
}

pub fn is_break(letter: char) -> bool {
    matches!(letter, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

pub fn is_printable(letter: char) -> bool {
    letter == '\t'
        || !(letter.is_control() || is_break(letter) || matches!(letter, '\u{feff}' | '\u{fffe}' | '\u{ffff}'))
}

pub fn spelled(value: &Value, place: Place) -> String {
    match value {
        Value::Bool(value) => value.to_string(),
        Value::Number(Number::Integer(integer)) => integer.to_string(),
        Value::Number(number) => float(number.as_f64()),
        Value::Text(written) => text(written, place),
        _ => "null".to_owned(),
    }
}

/// YAML 1.1 wants a point in every float, and a sign in its exponent.
fn float(float: f64) -> String {
    let written = format!("{float:?}");
    match written.split_once('e') {
        _ if !float.is_finite() => written.replace("inf", ".inf").replace("NaN", ".nan"),
        None => written,
        Some((digits, exponent)) => {
            let point = if digits.contains('.') { "" } else { ".0" };
            format!("{digits}{point}e{}{exponent}", if exponent.starts_with('-') { "" } else { "+" })
        }
    }
}

/// Text on one line.
pub fn text(text: &str, place: Place) -> String {
    if !text.chars().all(|letter| is_printable(letter) && (letter == ' ' || !letter.is_whitespace())) {
        escaped(text)
    } else if is_plain(text, place) {
        text.to_owned()
    } else if text.contains('\'') && !text.contains(['"', '\\']) {
        format!("\"{text}\"")
    } else {
        format!("'{}'", text.replace('\'', "''"))
    }
}

fn is_plain(text: &str, place: Place) -> bool {
    let has_syntax = text.starts_with(|first| first == ' ' || INDICATORS.contains(first))
        || text.starts_with("...")
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #")
        || place == Place::Flow && text.contains([',', '[', ']', '{', '}', '?', ':']);
    !has_syntax && matches!(plain(text), Ok(Value::Text(_))) && !is_typed_elsewhere(text)
}

/// What is text to Heat, and a boolean, a number or a date to other readers of YAML.
fn is_typed_elsewhere(text: &str) -> bool {
    let is_date = text.split_once('-').is_some_and(|(year, rest)| {
        year.len() == 4 && year.parse::<u16>().is_ok() && rest.starts_with(|digit: char| digit.is_ascii_digit())
    });
    is_date || matches!(text, "y" | "Y" | "n" | "N") || text.starts_with("0o") || text.parse::<f64>().is_ok()
}

fn escaped(text: &str) -> String {
    let escape = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        '\n' => r"\n".to_owned(),
        '\r' => r"\r".to_owned(),
        '\t' => r"\t".to_owned(),
        _ if letter == ' ' || is_printable(letter) && !letter.is_whitespace() => letter.to_string(),
        _ => format!("\\u{:04X}", u32::from(letter)),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// Whether a literal block holds the text exactly, and is worth its lines.
pub fn suits_block(text: &str) -> bool {
    text.contains('\n') && !text.trim().is_empty() && text.chars().all(|letter| letter == '\n' || is_printable(letter))
}

/// A literal block, for a key or a dash at `column`.
pub fn block(text: &str, column: usize) -> String {
    let starts_blank = text.trim_start_matches('\n').starts_with([' ', '\t']);
    let indentation = if starts_blank { INDENT.to_string() } else { String::new() };
    let (body, chomping) = match text.strip_suffix('\n') {
        None => (text, "-"),
        Some(body) => (body, if body.ends_with('\n') { "+" } else { "" }),
    };
    let margin = " ".repeat(column + INDENT);
    let line = |line: &str| if line.is_empty() { "\n".to_owned() } else { format!("{margin}{line}\n") };
    format!("|{indentation}{chomping}\n{}", body.split('\n').map(line).collect::<String>())
}
