//! How Python, and so Heat, writes, reads and compares values.

use super::json::Style;
use crate::model::{Number, Value};

/// `str(value)`. An unknown part is written as `None`.
pub fn text(value: &Value) -> String {
    match value {
        Value::Text(text) => text.clone(),
        other => repr(other),
    }
}

/// `json.dumps(value, sort_keys=True)`. An unknown part is written as `null`.
pub fn json(value: &Value) -> String {
    let number = |number| number_text(number).replace("inf", "Infinity").replace("nan", "NaN");
    Style { comma: ", ", colon: ": ", number, escapes: |character| character > '~' }.encode(value)
}

/// `bool(value)`. An unknown value counts as true.
pub fn is_truthy(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(value) => *value,
        Value::Number(number) => number.as_f64() != 0.0,
        Value::Text(text) => !text.is_empty(),
        Value::List(items) => !items.is_empty(),
        Value::Map(entries) => !entries.is_empty(),
        Value::Unknown => true,
    }
}

/// `left == right` for known values, where `True` equals 1.
pub fn equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Bool(flag), Value::Number(number)) | (Value::Number(number), Value::Bool(flag)) => {
            *number == Number::Integer((*flag).into())
        }
        (Value::List(left), Value::List(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| equal(left, right))
        }
        (Value::Map(left), Value::Map(right)) => {
            left.len() == right.len()
                && left.iter().all(|(key, left)| right.get(key).is_some_and(|right| equal(left, right)))
        }
        _ => left == right,
    }
}

/// `int(value)`, which drops a number's fraction and refuses one in text.
pub fn integer(value: &Value) -> Option<i128> {
    match value {
        Value::Bool(flag) => Some((*flag).into()),
        Value::Number(Number::Integer(integer)) => Some(*integer),
        Value::Number(Number::Float(float)) => Number::Float(float.trunc()).as_integer(),
        Value::Text(text) => digits(text)?.parse().ok(),
        _ => None,
    }
}

/// `int(text)`, or else `float(text)`.
pub fn number(text: &str) -> Option<Number> {
    let digits = digits(text)?;
    digits.parse().map(Number::Integer).or_else(|_| digits.parse().map(Number::Float)).ok()
}

/// A numeral without the spaces round it and the underscores between its digits.
fn digits(text: &str) -> Option<String> {
    let groups: Vec<_> = text.trim().split('_').collect();
    let is_digit = |character: char| character.is_ascii_digit();
    let mut joints = groups.iter().zip(groups.iter().skip(1));
    joints.all(|(left, right)| left.ends_with(is_digit) && right.starts_with(is_digit)).then(|| groups.concat())
}

fn repr(value: &Value) -> String {
    match value {
        Value::Null | Value::Unknown => "None".to_owned(),
        Value::Bool(true) => "True".to_owned(),
        Value::Bool(false) => "False".to_owned(),
        Value::Number(number) => number_text(*number),
        Value::Text(text) => quoted(text),
        Value::List(items) => format!("[{}]", items.iter().map(repr).collect::<Vec<_>>().join(", ")),
        Value::Map(entries) => {
            let entries: Vec<_> = entries.iter().map(|(key, value)| quoted(key) + ": " + &repr(value)).collect();
            format!("{{{}}}", entries.join(", "))
        }
    }
}

fn number_text(number: Number) -> String {
    let Number::Float(float) = number else { return number.to_string() };
    // `{:?}` picks the same digits and notation as Python, but gives an exponent no sign and no padding.
    let shortest = format!("{float:?}").to_lowercase();
    match shortest.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => shortest,
    }
}

fn quoted(text: &str) -> String {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let mut written = String::from(quote);
    for character in text.chars() {
        match (character, u32::from(character)) {
            ('\\' | '\n' | '\r' | '\t', _) => written.extend(character.escape_default()),
            _ if character == quote => written.extend(['\\', quote]),
            _ if is_printable(character) => written.push(character),
            (_, code @ ..=0xff) => written.push_str(&format!("\\x{code:02x}")),
            (_, code @ ..=0xffff) => written.push_str(&format!("\\u{code:04x}")),
            (_, code) => written.push_str(&format!("\\U{code:08x}")),
        }
    }
    written.push(quote);
    written
}

fn is_printable(character: char) -> bool {
    // After a letter, `escape_debug` escapes the same Unicode categories as Python does, and quotes.
    character.is_ascii_graphic() || (character != '\0' && format!("a{character}").escape_debug().count() == 2)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::json::decode;

    #[test]
    fn writes_as_python_does() {
        for (source, as_text, as_json) in [
            ("[2.0, 1e16, 1e15, 0.00001]", "[2.0, 1e+16, 1000000000000000.0, 1e-05]", None),
            (r#"{"b": null, "a": true}"#, "{'b': None, 'a': True}", Some(r#"{"a": true, "b": null}"#)),
            (r#"["it's", "'\"\n"]"#, r#"["it's", '\'"\n']"#, Some(r#"["it's", "'\"\n"]"#)),
            (r#"["é \u00a0😀\u007f"]"#, r"['é \xa0😀\x7f']", Some(r#"["\u00e9 \u00a0\ud83d\ude00\u007f"]"#)),
        ] {
            let value = decode(source).unwrap();
            assert_eq!(text(&value), as_text);
            assert_eq!(json(&value), as_json.unwrap_or(as_text));
        }
    }

    #[test]
    fn reads_integers_as_python_does() {
        for (source, expected) in [(" -1_0 ", Some(-10)), ("010", Some(10)), ("1__0", None), ("2.5", None)] {
            assert_eq!(integer(&source.into()), expected, "{source}");
        }
    }
}
